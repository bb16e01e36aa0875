//! Makes a link with the game's own movement, and sees where it ends.

use glam::Vec3;
use schemas::Bounds;
use schemas::logic::Sense;
use schemas::navigation::{Gate, Link, Move};
use schemas::player::RADIUS;
use schemas::sections::Actuator;
use simulation::game::Solo;
use simulation::nav::Manoeuvre;
use simulation::sim::{Buttons, DT, Footing, Player, TICKS_PER_SECOND};

use crate::assembly::Assembly;
use crate::level::Level;

/// No link takes longer.
const MOST_TICKS: u32 = 30 * TICKS_PER_SECOND;
/// Nor does one that is no climb or squeeze.
const MOST_FLIGHT: u32 = 10 * TICKS_PER_SECOND;
/// An aim that is this far away is only a heading, in metres.
pub const FAR: f32 = 200.0;
/// A jump that falls this far below both its start and its aim has missed, in metres.
const MISSED: f32 = 1.6;
/// A player who has not moved for so many ticks is at rest, whatever its footing says.
const AT_REST: usize = 20;
/// A link's trail has a place for each so many ticks.
const TRAIL_TICKS: usize = 8;

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub level: &'a Level<'a>,
    pub assembly: &'a Assembly<'a>,
}

pub struct Outcome {
    /// With its end filled in, if it has one on the ground or in death.
    pub link: Option<Link>,
    /// The player after each tick.
    pub film: Vec<Player>,
}

/// A link that has yet to be tried.
pub fn attempt(from: u32, start: Vec3, how: Move, aim: Vec3, speed: f32) -> Link {
    Link {
        from,
        to: None,
        start: start.into(),
        how,
        aim: aim.into(),
        speed,
        crouches: false,
        trail: Vec::new(),
        seconds: 0.0,
        harm: 0,
    }
}

impl Trial<'_> {
    /// The platforms stand as its start needs them, and as `gates` do.
    pub fn run(&self, mut link: Link, gates: &[Gate]) -> Outcome {
        let Self { level, assembly } = *self;
        let gates = [&assembly.terrain_of(link.from).gates, gates].concat();
        let start = Vec3::from(link.start);
        let goes_far = matches!(link.how, Move::Trigger { .. });
        let cells = if goes_far { level.posed(&gates) } else { level.posed_near(start, &gates) };
        let mut film = Vec::new();
        let solo = match link.how {
            Move::FromProp => {
                let player = Player { feet: start, footing: Footing::Ground, ..Player::default() };
                Some(Solo::new(&level.tuning, level.world(&cells), player))
            }
            _ => Solo::standing(&level.tuning, level.world(&cells), start),
        };
        let Some(mut solo) = solo else { return Outcome { link: None, film } };

        let mut manoeuvre = Manoeuvre::new(&solo.player);
        let mut inside = self.sensors_round(&solo.player, &gates);
        let most = if matches!(link.how, Move::Ladder { .. } | Move::Squeeze(_)) {
            MOST_TICKS
        } else {
            MOST_FLIGHT
        };
        let is_aimed = matches!(link.how, Move::Jump { .. } | Move::Drop | Move::Squeeze(_))
            && start.distance(link.aim.into()) < FAR / 2.0;
        let missed_below = if is_aimed { start.z.min(link.aim[2]) - MISSED } else { f32::MIN };
        while solo.player.is_alive()
            && let Some(steering) = manoeuvre.steer(&link, &level.tuning, &solo.player)
        {
            let is_hung_up = !manoeuvre.is_starting()
                && is_at_rest(&film)
                && (solo.player.footing == Footing::Air
                    || assembly.polygon_under(&solo.player, &gates).is_none());
            if film.len() as u32 == most || solo.player.feet.z < missed_below || is_hung_up {
                return Outcome { link: None, film };
            }
            solo.step(steering);
            film.push(solo.player);
            let now = self.sensors_round(&solo.player, &gates);
            let mut fired = Vec::from_iter(
                level.wiring.crossed(&inside, &now).flat_map(|it| level.wiring.direct(it)).copied(),
            );
            // The link's own actuator answers its sensor, whatever logic lies between them.
            if let Move::Trigger { actuator, sensor, .. } = link.how {
                let presses =
                    steering.buttons.has(Buttons::USE) || steering.buttons.has(Buttons::FIRE);
                if manoeuvre.is_starting()
                    && (presses || level.wiring.crossed(&inside, &now).any(|it| it == sensor))
                {
                    fired.push(actuator);
                }
            }
            fired.sort_unstable();
            fired.dedup();
            for actuator in fired.into_iter().filter_map(|node| level.wiring.actuator(node)) {
                apply(actuator, &mut solo);
            }
            inside = now;
        }

        let player = solo.player;
        link.to = assembly.polygon_under(&player, &gates).filter(|_| player.is_alive());
        link.harm = level.tuning.health.full - player.health;
        link.seconds = film.len() as f32 * DT;
        link.trail = trail(&film, player.feet);
        let has_ended = !player.is_alive() || link.to.is_some() && player.footing != Footing::Air;
        let never_left =
            manoeuvre.is_starting() && matches!(link.how, Move::Drop | Move::Jump { .. });
        let has_ended = has_ended && !never_left;
        Outcome { link: has_ended.then_some(link), film }
    }

    /// The sensors that a player is in.
    fn sensors_round(&self, player: &Player, gates: &[Gate]) -> Vec<u16> {
        let near = self.level.sensors_in(Bounds::of([player.feet, player.eye()]).grown(RADIUS));
        let inside = near.into_iter().filter(|sensor| {
            matches!(sensor.sense, Sense::Entered | Sense::Occupied | Sense::Left)
                && sensor.volume(gates).touches_player(player.feet, player.height())
        });
        inside.map(|sensor| sensor.node).collect()
    }
}

pub fn is_at_rest(film: &[Player]) -> bool {
    film.last_chunk::<AT_REST>()
        .is_some_and(|last| last.iter().all(|it| it.feet.distance(last[0].feet) < 0.01))
}

fn apply(actuator: &Actuator, solo: &mut Solo<'_>) {
    match *actuator {
        Actuator::Hurt { health } => solo.player.health = solo.player.health.saturating_sub(health),
        Actuator::Launch { velocity } => solo.launch(velocity.into()),
        Actuator::Teleport { position, yaw } => solo.teleport(position.into(), yaw),
        _ => {}
    }
}

/// In millimetres, since the order of the map's triangles may move the last bits.
pub fn trail(film: &[Player], end: Vec3) -> Vec<[f32; 3]> {
    let places = film.iter().skip(TRAIL_TICKS / 2).step_by(TRAIL_TICKS).map(|player| player.feet);
    places.chain([end]).map(|place| ((place * 1000.0).round() / 1000.0).into()).collect()
}
