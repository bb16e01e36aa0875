//! One player, alone in a level that stands still. The bake tries its routes with it.

use glam::Vec3;

use super::health;
use crate::nav::Steering;
use crate::sim::player::{self, PlayerMove, bearing};
use crate::sim::{CollisionWorld, Player};
use crate::tuning::Tuning;

#[derive(Clone)]
pub struct Solo<'a> {
    pub collision: CollisionWorld<'a>,
    tuning: &'a Tuning,
    pub player: Player,
    is_thrown: bool,
}

impl<'a> Solo<'a> {
    pub fn new(tuning: &'a Tuning, collision: CollisionWorld<'a>, player: Player) -> Self {
        let player = Player { health: tuning.health.full, ..player };
        Self { collision, tuning, player, is_thrown: false }
    }

    /// At rest on the ground or in the water about `feet`, if there is room.
    pub fn standing(tuning: &'a Tuning, collision: CollisionWorld<'a>, feet: Vec3) -> Option<Self> {
        Some(Self::new(tuning, collision, player::at_rest(collision, feet)?))
    }

    /// One tick, in which it looks where it must at once.
    pub fn step(&mut self, steering: Steering) {
        let Self { collision, tuning, player, is_thrown } = self;
        let view = steering.look.filter(|way| *way != Vec3::ZERO).map_or(player.view(), bearing);
        let command = steering.command(&tuning.movement, player, view);
        player.turn(&command);
        let mut player_move = PlayerMove {
            id: 0,
            tuning: &tuning.movement,
            collision: *collision,
            bodies: &[],
            is_thrown,
            events: &mut Vec::new(),
            pushes: &mut Vec::new(),
        };
        let fall = player_move.run(player, &command);
        for amount in health::hazards(&tuning.health, collision.map, player, fall) {
            player.health = player.health.saturating_sub(amount);
        }
    }

    pub fn launch(&mut self, velocity: Vec3) {
        self.player.launch(velocity);
        self.is_thrown = true;
    }

    pub fn teleport(&mut self, to: Vec3, yaw: f32) {
        self.player = self.player.teleported(self.collision, to, yaw);
    }
}
