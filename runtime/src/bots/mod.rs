//! Bots that are clients. This file has their loops through the map's props and dummies, and the
//! straight-line fighting that is all they can do in a level with no navigation.

mod company;
pub mod crowd;
mod mind;

pub(crate) use company::{Company, skill_parser};
use glam::{Vec2, Vec3};
pub(crate) use simulation::brain::Skill;

use crate::client::Other;
use crate::net::DEFAULT_PLAYERS;
use crate::sim::player::{bearing, turn_between};
use crate::sim::{
    Actor, Buttons, CollisionWorld, Command, Map, Player, PlayerId, TICKS_PER_SECOND,
};

/// A waypoint that has not been reached in this many ticks is skipped.
const PATIENCE: u32 = 6 * TICKS_PER_SECOND;
/// The distance within which a waypoint counts as reached, in metres.
const ARRIVED: f32 = 0.3;
/// The radius of the loop around the spawn that is walked on a map with no props, in metres.
const RING: f32 = 6.0;
/// A fighting bot keeps about this far from its target, in metres.
const RANGE: f32 = 10.0;
/// The ticks from seeing a target to the first shot, and also between changes of the aim error.
const REACTION: u32 = 20;
/// The fastest turn, in radians per tick.
const TURN: f32 = 0.12;
/// The largest aim error in yaw and in pitch, in radians.
const AIM_ERROR: f32 = 0.06;

pub struct Brain {
    places: Vec<Vec2>,
    next: usize,
    ticks_on_the_way: u32,
    random: fastrand::Rng,
    /// Yaw and pitch.
    aim: Vec2,
    error: Vec2,
    ticks_in_sight: u32,
}

/// A bot's waypoints. The starting positions of bodies and dummies are sorted by bearing from their
/// centroid, and dealt round-robin into eight loops.
pub fn route(map: &Map, player: PlayerId) -> Vec<Vec2> {
    let setup = &map.setup;
    let loops = usize::from(DEFAULT_PLAYERS);
    let starts = setup
        .bodies
        .iter()
        .map(|body| body.position)
        .chain(setup.dummies.iter().map(|dummy| dummy.position));
    let mut places: Vec<_> = starts.map(|at| Vec3::from(at).truncate()).collect();
    let spawn = Vec3::from(setup.spawns[0].position).truncate();
    let centre = places.iter().sum::<Vec2>() / places.len().max(1) as f32;
    places.sort_by(|a, b| (*a - centre).to_angle().total_cmp(&(*b - centre).to_angle()));
    let mut route: Vec<_> =
        places.into_iter().skip(usize::from(player) % loops).step_by(loops).collect();
    // With too few waypoints for a loop, the bot circles the spawn.
    let ring =
        [0.0, 2.1, 4.2].map(|turn| spawn + Vec2::from_angle(turn + f32::from(player)) * RING);
    if route.len() < 2 {
        route.extend(ring);
    }
    route
}

impl Brain {
    pub fn new(map: &Map, player: PlayerId) -> Self {
        let random = fastrand::Rng::with_seed(player.into());
        Self {
            places: route(map, player),
            next: 0,
            ticks_on_the_way: 0,
            random,
            aim: Vec2::ZERO,
            error: Vec2::ZERO,
            ticks_in_sight: 0,
        }
    }

    /// One tick's command: attack the nearest living player in `rivals`, or else walk the loop.
    pub fn think(
        &mut self,
        collision: CollisionWorld<'_>,
        own: &Player,
        rivals: &[Other],
    ) -> Command {
        let chests = rivals
            .iter()
            .filter(|each| each.appearance.alive && Actor::of(each.id).is_player())
            .map(|each| each.appearance.feet + Vec3::Z * 0.65 * each.appearance.height());
        let mut command = match chests
            .map(|chest| chest - own.eye())
            .min_by(|a, b| a.length().total_cmp(&b.length()))
        {
            Some(way) => self.hunt(collision, own, way),
            None => self.walk(own),
        };
        // Holding jump keeps a swimming bot afloat.
        command.buttons = command.buttons.with(
            Buttons::JUMP,
            command.buttons.has(Buttons::JUMP) || own.footing == crate::sim::Footing::Swimming,
        );
        let Command { yaw, pitch, .. } = own.command_to_face(self.aim);
        Command { yaw, pitch, ..command }
    }

    /// The one of its loop that it heads for.
    fn place(&self) -> Vec2 {
        self.places[self.next]
    }

    fn walk(&mut self, own: &Player) -> Command {
        self.ticks_on_the_way += 1;
        if self.places[self.next].distance(own.feet.truncate()) < ARRIVED
            || self.ticks_on_the_way > PATIENCE
        {
            self.next = (self.next + 1) % self.places.len();
            self.ticks_on_the_way = 0;
        }
        self.aim = bearing((self.places[self.next] - own.feet.truncate()).extend(0.0));
        Command { forward: 127, ..Command::default() }
    }

    fn hunt(&mut self, collision: CollisionWorld<'_>, own: &Player, way: Vec3) -> Command {
        let in_sight = collision.ray(own.eye(), way, 1.0).is_none();
        self.ticks_in_sight = if in_sight { self.ticks_in_sight + 1 } else { 0 };
        self.ticks_on_the_way += 1;
        if self.ticks_on_the_way.is_multiple_of(REACTION) {
            self.error = (Vec2::new(self.random.f32(), self.random.f32()) * 2.0 - 1.0) * AIM_ERROR;
        }
        let off = turn_between(self.aim, bearing(way) + self.error);
        self.aim += off.clamp_length_max(TURN);
        let side = if (self.ticks_on_the_way / 70).is_multiple_of(2) { 90 } else { -90 };
        let forward = if !in_sight || way.length() > RANGE {
            127
        } else if way.length() < RANGE / 2.0 {
            -90
        } else {
            0
        };
        let stuck = forward > 0 && own.velocity.length() < 1.0;
        let fires =
            self.ticks_in_sight > REACTION && off.length() < TURN && self.random.u8(..8) == 0;
        Command {
            forward,
            right: side,
            buttons: Buttons::default().with(Buttons::JUMP, stuck).with(Buttons::FIRE, fires),
            ..Command::default()
        }
    }
}
