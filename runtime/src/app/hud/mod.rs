//! What is drawn over the game, and what it remembers from frame to frame.

mod feeds;
mod markers;
mod net_stats;
mod scores;
mod screen;
mod vitals;

use feeds::{Feed, Kill};
use glam::{Vec2, Vec3, vec2};
pub use net_stats::NetStats;
pub use screen::{AMBER, FAINT, MARGIN, Screen, UNITS, WHITE};
use screen::{colour_of, faded};

use super::audio::Sound;
use super::moment::Moment;
use crate::game::systems::Announcement;
use crate::game::{News, Phase, Winner};
use crate::net::records::{NARRATOR, Notice};
use crate::net::{MAX_CHAT, tidy};
use crate::render::Camera;
use crate::sim::PlayerId;
use crate::sim::player::bearing;

/// How long each of these shows, in seconds.
const HIT_MARKER: f32 = 0.25;
const DAMAGE_ARC: f32 = 1.2;
const BANNER: f32 = 3.0;
const PICKUP_LINE: f32 = 1.5;
/// Damage from nearer than this has no direction, in metres.
const POINT_BLANK: f32 = 0.5;
/// The room that the touch controls take at the right.
const TOUCH_ROOM: f32 = 330.0;

#[derive(Default)]
pub struct Hud {
    pub chat: Feed<String>,
    /// The game's own, such as that it has loaded a new bake.
    pub messages: Feed<String>,
    /// The sounds that go with what it shows, until they are played.
    pub cues: Vec<Sound>,
    seconds: f32,
    kills: Feed<Kill>,
    /// Each of these has the time at which it came.
    banner: Option<(f32, Announcement)>,
    pickup: Option<(f32, String)>,
    /// With whether it killed.
    hit: Option<(f32, bool)>,
    damage_from: Vec<(f32, Vec3)>,
    /// The player's health in the last frame, and the alpha of the red damage flash.
    hurt: (Option<u8>, f32),
    phase: Option<Phase>,
}

/// What the player asks to see.
#[derive(Clone, Copy)]
pub struct Wishes {
    pub scores: bool,
    pub uses_touch: bool,
}

impl Hud {
    /// Moves on to a frame at `seconds`.
    pub fn advance(&mut self, moment: &Moment<'_>, seconds: f32) {
        let elapsed = seconds - std::mem::replace(&mut self.seconds, seconds);
        let (health, (last, red)) = (Some(moment.shown.own.health), self.hurt);
        self.hurt = (health, if health < last { 0.35 } else { (red - elapsed).max(0.0) });
        self.damage_from.retain(|(then, _)| seconds - then < DAMAGE_ARC);

        let phase = moment.game.match_rules().map(|_| moment.view.phase());
        let team = moment.game.team_of(moment.id);
        if std::mem::replace(&mut self.phase, phase) == phase {
            return;
        }
        match (phase, moment.game.common.standing.winner) {
            (Some(Phase::Playing), _) => {
                self.kills = Feed::default();
                let side = team.map(|team| format!(" You are on the {} team", team.name()));
                self.announce(
                    Announcement::new(format!("Go!{}", side.unwrap_or_default()), team),
                    moment,
                );
            }
            (Some(Phase::Over), winner) => {
                let has_won = winner == Some(team.map_or(Winner::Player(moment.id), Winner::Team));
                self.cues.push(if has_won { Sound::GoodNews } else { Sound::BadNews });
            }
            _ => {}
        }
    }

    fn announce(&mut self, announcement: Announcement, moment: &Moment<'_>) {
        let is_bad =
            announcement.team.is_some() && announcement.team != moment.game.team_of(moment.id);
        self.cues.push(if is_bad { Sound::BadNews } else { Sound::GoodNews });
        self.banner = Some((self.seconds, announcement));
    }

    pub fn notice(&mut self, notice: &Notice, moment: &Moment<'_>) {
        let Notice::Chat { speaker, nearby, text } = notice else { return };
        let line = match (*speaker, nearby) {
            (NARRATOR, _) => text.clone(),
            (speaker, true) => format!("{} (nearby): {text}", moment.name(speaker)),
            (speaker, false) => format!("{}: {text}", moment.name(speaker)),
        };
        self.chat.add(self.seconds, line);
    }

    pub fn news(&mut self, news: &News, moment: &Moment<'_>) {
        let own = Some(moment.id);
        match *news {
            News::Hurt { victim, from: Some(from), .. } if victim == moment.id => {
                self.damage_from.push((self.seconds, from.into()));
            }
            News::Hurt { victim, by, .. } if by == own && Some(victim) != own => {
                self.hit = Some((self.seconds, false));
                self.cues.push(Sound::Hit);
            }
            News::Killed { victim, by, weapon } => {
                let named = |id: PlayerId| (moment.name(id), colour_of(moment.game.team_of(id)));
                let means =
                    weapon.map_or("died".into(), |it| vitals::titled(&moment.weapon(it).1.name));
                let killer = by.filter(|by| *by != victim).map(named);
                self.kills.add(self.seconds, Kill { killer, means, victim: named(victim) });
                if by == own && Some(victim) != own {
                    self.hit = Some((self.seconds, true));
                }
            }
            News::Took { pickup, .. } => {
                let what = match moment.game.tuning().supply_of(pickup.into()).map(|it| it.weapon) {
                    Some(Some(weapon)) => vitals::titled(&moment.weapon(weapon).1.name),
                    Some(None) => "Ammunition".into(),
                    None => "Health".into(),
                };
                self.pickup = Some((self.seconds, what));
                self.cues.push(Sound::Pickup);
            }
            News::Announced(ref text) => self.announce(Announcement::new(text, None), moment),
            News::Emitted { system, ref bytes } => {
                if let Some(announcement) = moment.game.reaction(&moment.view, system, bytes) {
                    self.announce(announcement, moment);
                }
            }
            News::Stopped(ref why) => self.messages.add(self.seconds, why.clone()),
            News::TeamChat { speaker, ref text } => {
                self.chat.add(self.seconds, format!("{} (team): {text}", moment.name(speaker)));
            }
            _ => {}
        }
    }

    /// All but the chat.
    pub fn draw(
        &self,
        screen: &mut Screen<'_>,
        moment: &Moment<'_>,
        camera: &Camera,
        wishes: Wishes,
    ) {
        let own = &moment.shown.own;
        let tuning = moment.game.tuning();
        let is_over = self.phase == Some(Phase::Over);
        if self.hurt.1 > 0.0 {
            screen.redden(self.hurt.1);
        }
        if !is_over && !wishes.scores {
            screen.name_tags(camera, moment);
            for marker in &moment.display.markers {
                screen.marker(camera, marker);
            }
        }
        screen.vitals(own, moment.extras.respawn_in(own), &tuning.health);
        if own.is_alive() {
            let right = screen.size.x - if wishes.uses_touch { TOUCH_ROOM } else { MARGIN };
            screen.arms(&tuning.weapons, &moment.extras.inventory, right);
        }
        self.draw_hits(screen, camera);

        let middle = screen.size.x / 2.0;
        let bar = moment.game.match_rules().map(|rules| screen.match_bar(moment, rules));
        let lines = moment.display.lines.iter().filter(|_| !is_over && !wishes.scores);
        for ((text, team), row) in lines.zip(0..4u8) {
            let centre = vec2(middle, bar.unwrap_or(MARGIN) + 14.0 + 27.0 * f32::from(row));
            screen.caption(centre, 18.0, colour_of(*team), &tidy(text, MAX_CHAT));
        }
        let top = screen.kill_feed(self.kills.fresh(self.seconds));
        let column = [vec2(screen.size.x * 0.7, top), screen.size - MARGIN];
        screen.text(column, Vec2::X, 19.0, WHITE, &self.messages.text(self.seconds));

        if is_over {
            let (text, colour) = scores::result(moment);
            screen.caption(vec2(middle, 134.0), 40.0, colour, &text);
        }
        if is_over || wishes.scores {
            screen.scoreboard(moment);
        } else if let Some((then, Announcement { text, team, .. })) = &self.banner {
            let colour = faded(colour_of(*team), 2.0 * (then + BANNER - self.seconds));
            screen.caption(vec2(middle, 215.0), 32.0, colour, &tidy(text, MAX_CHAT));
        }
    }

    fn draw_hits(&self, screen: &mut Screen<'_>, camera: &Camera) {
        if let Some((_, is_kill)) = self.hit.filter(|(then, _)| self.seconds - then < HIT_MARKER) {
            screen.hit_marker(is_kill);
        }
        for (then, from) in &self.damage_from {
            let way = (*from - camera.eye).with_z(0.0);
            if way.length() > POINT_BLANK {
                let strength = 1.0 - (self.seconds - then) / DAMAGE_ARC;
                screen.damage_arc(bearing(way).x - bearing(camera.forward()).x, strength);
            }
        }
        if let Some((then, what)) = &self.pickup {
            let colour = faded(WHITE, 2.0 * (then + PICKUP_LINE - self.seconds));
            screen.caption(screen.size / 2.0 + Vec2::Y * 150.0, 20.0, colour, what);
        }
    }
}
