//! What one frame of the game shows, and the sounds that go with it.

use std::time::Duration;

use glam::{Vec2, Vec3, vec2};

use super::{Focus, Playing};
use crate::app::audio::{self, Source};
use crate::app::bindings::{Action, Bindings, Input};
use crate::app::frames;
use crate::app::hud::{AMBER, Screen, WHITE, Wishes};
use crate::app::local_player::LocalPlayer;
use crate::app::moment::Moment;
use crate::app::settings::Settings;
use crate::app::unattended::Unattended;
use crate::client::InterpolatedState;
use crate::client::connection::Connection;
use crate::fetch::Fetcher;
use crate::render::{Camera, Carriers, Frame, Motion};
use crate::sim::player::look;
use crate::sim::{Cell, Footing, Map, TICKS_PER_SECOND, radians};

/// The time constant with which the camera's height follows a step or a crouch, in seconds.
const EYE_LAG: f32 = 0.05;
/// The largest change of height that is smoothed, in metres. The camera snaps to a larger one.
const MOST_EYE_LAG: f32 = 0.75;

/// The level as it starts, from its first spawn.
pub fn before_joining(map: &Map, settings: &Settings) -> (Frame, Motion) {
    let (eye, way) = frames::first_view(map);
    Unattended::new(map).frame(Camera::facing(eye, way, settings.field_of_view.to_radians() as f32))
}

/// What a new player is told of the keys.
fn hint(bindings: &Bindings) -> String {
    let key = |action| {
        bindings
            .inputs(action)
            .find(|it| !it.is_on_pad())
            .and_then(Input::name)
            .unwrap_or("nothing")
    };
    let walk = [Action::Forward, Action::Left, Action::Back, Action::Right].map(key).join(" ");
    let [jump, sprint, crouch, work, weapon] =
        [Action::Jump, Action::Sprint, Action::Crouch, Action::Use, Action::NextWeapon].map(key);
    format!(
        "Click to play.  {walk} walk,  {jump} jumps,  {sprint} sprints,  {crouch} crouches,  {work} uses,  \
         {weapon} changes weapon,  Escape opens the menu."
    )
}

impl Playing<'_> {
    pub(super) fn frame(
        &mut self,
        local: &mut LocalPlayer,
        size: Vec2,
        now: Duration,
        elapsed: f32,
    ) -> (Frame, Motion) {
        let map = local.connection.client.map().clone();
        let seconds = now.as_secs_f32();
        let Connection { client, uplink } = &mut local.connection;
        let coming = (self.following.coming_map(client, uplink))
            .or_else(|| self.graphics.is_changing_map.then(|| self.following.baked.name.clone()));
        let Some(moment) = Moment::of(&map, client, now).filter(|_| coming.is_none()) else {
            return self.waiting_frame(&map, size, coming);
        };
        let shown = &moment.shown;
        local.controls.set_weapons(&moment.game.tuning().weapons, &moment.extras.inventory);
        if std::mem::replace(&mut self.was_dead, !shown.own.is_alive()) && shown.own.is_alive() {
            // A respawn resets the pitch.
            local.controls.look.y = 0.0;
        }
        self.aim_camera(local.controls.look, shown, elapsed);
        let mut frame = Frame { seconds, ..frames::frame(&map, self.camera, &shown.bodies) };
        frames::animate(&map, shown, &mut frame);
        let time = moment.animated.ticks / f64::from(TICKS_PER_SECOND);
        let mut motion = frames::motion(&map, &shown.bodies, shown.movers.clone(), time);
        frames::dress(&map, &moment.display, &mut frame, &mut motion);

        let outfit = &self.graphics.outfit;
        self.effects.advance(elapsed, (&moment, outfit), (&mut frame, &mut motion));
        self.hud.advance(&moment, seconds);
        while let Some(notice) = client.poll_notice() {
            self.effects.notice(&notice, &moment, outfit);
            self.hud.notice(&notice, &moment);
        }
        while let Some(news) = client.poll_news() {
            self.effects.news(&news, &moment, outfit);
            self.hud.news(&news, &moment);
        }
        let carriers = Carriers { motion: &motion, simulated: &frame.carriers, figure: None };
        self.play_sounds(&carriers, &moment.animated.cells);
        self.draw_overlay(local, &mut Screen::new(size, &mut frame.overlay), &moment, seconds);
        (frame, motion)
    }

    /// Before the client has joined, and while the `coming` map is fetched and loaded.
    fn waiting_frame(&self, map: &Map, size: Vec2, coming: Option<String>) -> (Frame, Motion) {
        let (mut frame, motion) = before_joining(map, &self.shell.settings);
        let mut screen = Screen::new(size, &mut frame.overlay);
        let mut text = "Joining…".to_owned();
        if let Some(name) = coming {
            screen.panel([Vec2::ZERO, screen.size], 0.0, [0.0, 0.0, 0.0, 1.0]);
            let progress = self.following.fetcher().and_then(Fetcher::progress);
            text = progress.map_or(format!("Loading {name}…"), |it| it.to_string());
        }
        screen.aside(Vec2::splat(0.5), 1.0, WHITE, &text);
        (frame, motion)
    }

    fn play_sounds(&mut self, carriers: &Carriers<'_>, cells: &[Cell]) {
        let Settings { volume, effects_volume, ambience_volume, .. } = self.shell.settings;
        let [volume, ambience] =
            [effects_volume, ambience_volume].map(|share| (volume * share) as f32);
        let soundscape = &mut self.graphics.soundscape;
        let cues = self.hud.cues.drain(..).map(|cue| (Source::Own(cue), self.camera.eye, 1.0));
        for (sound, at, loudness) in self.effects.sounds.drain(..).chain(cues) {
            let level = (soundscape.as_ref(), carriers);
            self.shell.speakers.send(audio::effect(
                (sound, at, loudness * volume),
                level,
                &self.camera,
            ));
        }
        let voices = soundscape.as_mut().map(|it| it.voices(carriers, cells, &self.camera));
        self.shell.speakers.hold(voices.unwrap_or_default(), ambience);
    }

    /// The view angles come straight from the input, and never wait for a tick.
    fn aim_camera(&mut self, angles: Vec2, shown: &InterpolatedState, elapsed: f32) {
        let own = &shown.own;
        let eye = shown.own.eye();
        let lag = Some(self.camera.eye.z - eye.z)
            .filter(|lag| lag.abs() < MOST_EYE_LAG && own.footing == Footing::Ground);
        let way = look(angles.x + radians(own.yaw_offset), angles.y);
        let eye = eye + Vec3::Z * lag.unwrap_or(0.0) * (-elapsed / EYE_LAG).exp();
        self.camera =
            Camera::facing(eye, way, self.shell.settings.field_of_view.to_radians() as f32);
    }

    fn draw_overlay(
        &mut self,
        local: &LocalPlayer,
        screen: &mut Screen<'_>,
        moment: &Moment<'_>,
        seconds: f32,
    ) {
        let touch = &local.controls.touch;
        let wishes = Wishes { scores: local.controls.wants_scores(), uses_touch: touch.in_use };
        self.hud.draw(screen, moment, &self.camera, wishes);
        let mut chat = self.hud.chat.text(seconds);
        match &self.focus {
            Focus::Chat(draft) => {
                chat += &format!("\n{}", draft.shown(moment.game.team_of(moment.id).is_some()))
            }
            Focus::Game if touch.in_use => {
                touch.draw(screen, moment.game.tuning().weapons.len() > 1)
            }
            Focus::Game if !local.controls.pointer_locked && self.shell.gamepads.is_empty() => {
                screen.aside(vec2(0.5, 1.0), 1.0, WHITE, &hint(&local.controls.bindings))
            }
            Focus::Game | Focus::Menu(_) => {}
        }
        // The menu covers the chat's own corner.
        let corner = if matches!(self.focus, Focus::Menu(_)) { Vec2::ONE } else { Vec2::Y };
        screen.aside(corner, 0.45, WHITE, &chat);
        let fetcher = self.following.fetcher();
        let link = self.link_trouble.map(|news| news.to_string());
        let download = fetcher.and_then(Fetcher::progress).map(|progress| progress.to_string());
        let lacking = fetcher.and_then(|it| it.warning.clone());
        if let Some(why) = &link.or(download).or(lacking).or(self.warning.clone()) {
            // A match has its bar at the top.
            let anchor = if moment.game.match_rules().is_some() { 0.8 } else { 0.0 };
            screen.aside(vec2(0.5, anchor), 0.4, AMBER, why);
        }
        if let Some(net_stats) = &mut self.net_stats {
            net_stats.update(seconds, local.connection.client.stats);
            screen.aside(Vec2::ZERO, 0.4, WHITE, &net_stats.text);
        }
    }
}
