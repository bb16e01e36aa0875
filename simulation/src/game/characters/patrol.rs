//! A character's patrol and its chase: by routes where the level has navigation, and else straight.

use glam::Vec3;
use schemas::logic::Pose;

use super::{Thinker, stick_of};
use crate::brain::{Progress, Situation};
use crate::sim::{Player, PlayerId, player_bit};

/// How near to a waypoint counts as there, in metres.
const ARRIVED: f32 = 0.5;
/// Slower than this it is stuck, in metres a second.
const STUCK_SPEED: f32 = 0.2;
/// Ticks of being stuck after which its patrol turns round.
const PATIENCE: u32 = 120;

impl Thinker<'_> {
    /// Succeeds on seeing somebody.
    pub(super) fn patrol(&mut self, pose: Pose) -> bool {
        let waypoint = self.walker.waypoint(&self.ai);
        match self.route_to(waypoint, pose) {
            Some(Progress::Arrived) => {
                self.walker.pass_waypoint(&mut self.ai);
                // It does not break its stride on a curve.
                self.route_to(self.walker.waypoint(&self.ai), pose);
            }
            Some(_) => self.ai.blocked = 0,
            None => self.patrol_straight(waypoint, stick_of(pose) > 0),
        }
        self.ai.quarry = self.nearest_in_sight();
        self.ai.quarry.is_some()
    }

    /// Takes a step on a route, if its pose walks and there is one.
    pub(super) fn route_to(&mut self, place: Vec3, pose: Pose) -> Option<Progress> {
        let (nav, scene) = self.navigation.filter(|_| stick_of(pose) > 0 && self.own.is_alive())?;
        let collision = self.state.collision_world(self.map);
        let situation = Situation { collision, nav: Some(nav), tuning: self.tuning, scene };
        let pace = self.tuning.movement.walk_speed * f32::from(stick_of(pose)) / 127.0;
        let (command, progress) = self.walker.head_for(&situation, &self.own, place, pace)?;
        self.routed = Some(command);
        Some(progress)
    }

    /// Where it takes its quarry to be. With navigation, that is where it last saw or heard it.
    pub(super) fn quarry_as_known(&mut self, id: PlayerId, quarry: Player) -> Option<Player> {
        let Some((_, scene)) = self.navigation else { return Some(quarry) };
        let way = self.way_to(&quarry);
        if way.length() < 2.0 * self.tuning.characters.sight && self.is_clear(way) {
            self.walker.brain.notice(*scene.figures.iter().find(|figure| figure.id == id)?);
            return Some(quarry);
        }
        Some(Player { feet: self.walker.brain.contact(id)?.whereabouts(), ..quarry })
    }

    fn patrol_straight(&mut self, waypoint: Vec3, walks: bool) {
        let way = (waypoint - self.own.feet).with_z(0.0);
        let stuck = walks && way.length() >= ARRIVED && self.own.velocity.length() < STUCK_SPEED;
        self.ai.blocked = if stuck { self.ai.blocked + 1 } else { 0 };
        if way.length() < ARRIVED {
            self.walker.pass_waypoint(&mut self.ai);
        } else if self.ai.blocked == PATIENCE {
            self.walker.turn_round(&mut self.ai);
        }
        // A chase can end in a corner from which neither end lies straight ahead.
        if self.ai.blocked == 3 * PATIENCE {
            self.own = Player { health: self.own.health, ..self.at_home() };
        }
        self.aim = (way.length() >= ARRIVED).then_some(way);
    }

    /// Once it has been hurt, it looks behind itself too.
    fn nearest_in_sight(&mut self) -> Option<PlayerId> {
        let players = self.state.living().filter(|(id, _)| player_bit(*id) & !self.allies != 0);
        let players = players.map(|(id, each)| (id, *each, self.way_to(each)));
        let in_view = |way: Vec3| {
            self.own.health < self.tuning.health.full
                || way.dot(self.own.look()) > self.tuning.characters.field * way.length()
        };
        let seen = players.filter(|(.., way)| {
            way.length() < self.tuning.characters.sight && in_view(*way) && self.is_clear(*way)
        });
        let (id, player, _) = seen.min_by(|a, b| a.2.length().total_cmp(&b.2.length()))?;
        self.quarry_as_known(id, player);
        Some(id)
    }
}
