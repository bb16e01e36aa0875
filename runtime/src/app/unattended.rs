//! A level as it plays with no player in it, for pictures and recordings.

use glam::Vec3;

use super::figures::Figures;
use super::frames;
use crate::client::Other;
use crate::game::systems::Systems;
use crate::game::{GameState, spawning};
use crate::net::records::{Appearance, BodyPose};
use crate::render::{Camera, Frame, Motion};
use crate::sim::posture::Posture;
use crate::sim::{Footing, Map, Scratch, State, TICKS_PER_SECOND};

/// Of a longer wait, only the last so many ticks are played: ten minutes.
const MOST_TICKS: u64 = 36_000;

pub struct Unattended<'a> {
    map: &'a Map,
    pub state: State,
    game: GameState,
    /// `None` until the first tick.
    scratch: Option<Scratch>,
    /// The time of the keyframes.
    pub seconds: f64,
}

impl<'a> Unattended<'a> {
    /// With everything where the level places it.
    pub fn new(map: &'a Map) -> Self {
        Self::with_systems(map, &Systems::default())
    }

    pub fn with_systems(map: &'a Map, systems: &Systems) -> Self {
        let game = GameState::with_systems(map, systems);
        let mut state = spawning::as_placed(game.tuning(), map);
        for character in state.players.values_mut() {
            character.footing = Footing::Ground;
        }
        Self { map, state, game, scratch: None, seconds: 0.0 }
    }

    pub(crate) fn play_until(&mut self, seconds: f64) {
        self.seconds = seconds;
        let last = (seconds * f64::from(TICKS_PER_SECOND)).round() as u64;
        while self.state.tick < last {
            let scratch = self.scratch.get_or_insert_with(|| {
                self.state = spawning::start(self.game.tuning(), self.map);
                self.state.tick = last.saturating_sub(MOST_TICKS);
                Scratch::default()
            });
            self.game.tick(self.map, &mut self.state, &[], &[], scratch);
        }
    }

    pub fn frame(&self, camera: Camera) -> (Frame, Motion) {
        let bodies = Vec::from_iter(self.state.bodies.iter().map(BodyPose::of));
        let shares = self.state.collision_world(self.map).shares();
        let mut frame = frames::frame(self.map, camera, &bodies);
        frames::place_movers(self.map, &shares, &mut frame);
        let mut motion = frames::motion(self.map, &bodies, shares, self.seconds);
        for (&id, player) in self.state.players.iter().filter(|(_, each)| each.is_alive()) {
            let posture = Posture::of(player, self.state.tick);
            let other =
                Other { id, appearance: Appearance::as_sent(player), velocity: player.velocity };
            let elapsed = if player.velocity == Vec3::ZERO { 0.0 } else { self.seconds as f32 };
            let drawn =
                Figures::default().pose(self.map, &other, Some(&posture), elapsed, (&[], 0));
            drawn.body.add_to(self.map, (id, self.game.team_of(id)), &mut frame, &mut motion);
        }
        frames::dress(
            self.map,
            &self.game.display(&self.game.view(&self.state)),
            &mut frame,
            &mut motion,
        );
        (frame, motion)
    }
}
