//! The spawns, pickups, sensors and entities, each with the places from which it can be touched.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;
use schemas::Bounds;
use schemas::logic::{Pickup, Sense};
use schemas::navigation::{Approach, Gate, Goal, Polygon, SIDES, Subject, Touch};
use schemas::player::{BROW, CROUCHED_HEIGHT, EYE_HEIGHT, HEIGHT, RADIUS};
use simulation::game::{Solo, Volume, pickups, spawning};
use simulation::nav::{Steering, touch};
use simulation::sim::{Footing, Player, TICKS_PER_SECOND};

use crate::assembly::Assembly;
use crate::level::{Level, Sensor};
use crate::trial::Trial;

/// How far from a target a place to shoot it from is first looked for, in metres.
pub const SHOOTING: f32 = 16.0;
/// The most polygons of one region that are tried as places to stand.
const TRIES: usize = 24;
/// How far from its place a player may stand to use a switch, in metres.
const LEEWAY: f32 = 0.1;
/// How far into a volume a player goes to set it off, in metres.
const INTO: f32 = 0.5;

pub fn find(trial: Trial<'_>) -> Vec<Goal> {
    let level = trial.level;
    let setup = &level.map.setup;
    let goal =
        |what, position, approaches| Goal { what, position, approaches, is_reachable: false };
    let spawns = setup.spawns.par_iter().enumerate().map(|(at, spawn)| {
        goal(Subject::Spawn(at as u32), spawn.position, Vec::from_iter(landing(trial, at as u32)))
    });
    let pickups = setup.logic.pickups.par_iter().enumerate().map(|(at, pickup)| {
        let target = Target::Pickup(pickup);
        goal(Subject::Pickup(at as u32), pickup.position, by_body(trial, target))
    });
    let sensors = level.sensors.par_iter().map(|sensor| {
        let approaches = match sensor.sense {
            Sense::Used => by_sight(trial, sensor, level.tuning.use_reach + 1.0, TRIES),
            Sense::Shot => by_sight(trial, sensor, SHOOTING, TRIES),
            _ => by_crossing(trial, sensor),
        };
        goal(
            Subject::Sensor(sensor.node.into()),
            sensor.volumes[0].bounds().centre().into(),
            approaches,
        )
    });
    let entities = level.landmarks.par_iter().map(|(at, volume)| {
        let position = level.entities.0[*at as usize].position;
        goal(Subject::Entity(*at), position, by_body(trial, Target::Entity(volume)))
    });
    spawns.chain(pickups).chain(sensors).chain(entities).collect()
}

/// What a player touches with its body.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Pickup(&'a Pickup),
    Volume(&'a Sensor),
    Entity(&'a Volume),
}

impl<'a> Target<'a> {
    pub fn of(level: &'a Level<'a>, what: Subject) -> Option<Self> {
        match what {
            Subject::Pickup(at) => Some(Self::Pickup(&level.map.setup.logic.pickups[at as usize])),
            Subject::Entity(at) => {
                level.landmarks.iter().find(|(each, _)| *each == at).map(|(_, it)| Self::Entity(it))
            }
            _ => sensor_of(level, what)
                .filter(|it| it.is_volume() && it.sense != Sense::Left)
                .map(Self::Volume),
        }
    }

    pub fn bounds(self) -> Bounds {
        match self {
            Self::Pickup(pickup) => Bounds::of([pickup.position.into()]),
            Self::Volume(sensor) => sensor.bounds,
            Self::Entity(volume) => volume.bounds(),
        }
    }

    pub fn is_touched(self, level: &Level<'_>, player: &Player, gates: &[Gate]) -> bool {
        match self {
            Self::Pickup(pickup) => pickups::reaches(player, pickup, level.tuning.pickup_reach),
            Self::Entity(it) => it.touches_player(player.feet, player.height()),
            Self::Volume(it) => it.volume(gates).touches_player(player.feet, player.height()),
        }
    }
}

pub fn sensor_of<'a>(level: &'a Level<'_>, what: Subject) -> Option<&'a Sensor> {
    level.sensors.iter().find(|sensor| what == Subject::Sensor(sensor.node.into()))
}

fn approach(polygon: u32, feet: Vec3, touch: Touch) -> Approach {
    Approach { polygon, feet: feet.into(), touch, needs: None, is_awkward: false }
}

/// Where a player who starts at a spawn comes to stand.
fn landing(Trial { level, assembly }: Trial<'_>, spawn: u32) -> Option<Approach> {
    let cells = level.posed(&[]);
    let player = spawning::at_spawn(&level.tuning, level.world(&cells), &Player::default(), spawn);
    let mut solo = Solo::new(&level.tuning, level.world(&cells), player);
    for _ in 0..10 * TICKS_PER_SECOND {
        solo.step(Steering::default());
        if solo.player.footing != Footing::Air || !solo.player.is_alive() {
            break;
        }
    }
    let feet = solo.player.feet;
    let beside = || assembly.view().locate(feet, [0.7, 0.6, 0.6], |_| true);
    let polygon = assembly
        .polygon_under(&solo.player, &[])
        .or_else(beside)
        .filter(|_| solo.player.is_alive())?;
    Some(approach(polygon, assembly.view().polygon(polygon).nearest(feet.truncate()), Touch::Stand))
}

/// For each region with polygons in `region`, the first approach that `attempt` finds among its
/// `tries` polygons that are nearest to `centre`.
fn by_region(
    assembly: &Assembly<'_>,
    (region, centre): (Bounds, Vec3),
    tries: usize,
    attempt: impl Fn(u32, &Polygon) -> Option<Approach>,
) -> Vec<Approach> {
    let mut regions: BTreeMap<u32, Vec<(u32, &Polygon)>> = BTreeMap::new();
    for (at, polygon) in assembly.view().polygons_in(region) {
        regions.entry(polygon.region).or_default().push((at, polygon));
    }
    let first = |mut polygons: Vec<(u32, &Polygon)>| {
        polygons.sort_by_key(|(_, it)| {
            (it.nearest(centre.truncate()) + Vec3::Z).distance(centre).to_bits()
        });
        let mut found =
            polygons.into_iter().take(tries).filter_map(|(at, polygon)| attempt(at, polygon));
        let first = found.next()?;
        let better = first.is_awkward.then(|| found.take(TRIES).find(|next| !next.is_awkward));
        better.flatten().or(Some(first))
    };
    regions.into_values().filter_map(first).collect()
}

/// By walking up to it, by jumping under it, or by diving for it.
fn by_body(Trial { level, assembly }: Trial<'_>, target: Target<'_>) -> Vec<Approach> {
    let bounds = target.bounds();
    let reach = level.tuning.pickup_reach + RADIUS + 0.4;
    let over = HEIGHT + level.tuning.movement.jump_height + reach;
    let is_sunken = level.map.water_at(bounds.centre()).is_some();
    let region = Bounds::new(
        bounds.low() - Vec3::new(reach, reach, over),
        bounds.high() + Vec3::new(reach, reach, if is_sunken { 100.0 } else { reach }),
    );
    let region = Bounds::new(
        region.low().max(bounds.centre() - 64.0),
        region.high().min(bounds.centre() + 64.0),
    );
    by_region(assembly, (region, bounds.centre()), 4, |at, polygon| {
        let feet = polygon.nearest(bounds.centre().truncate());
        let gates = &assembly.terrain_of(at).gates;
        let cells = level.posed_near(feet, gates);
        let start = Solo::standing(&level.tuning, level.world(&cells), feet)?;
        let nearest = feet.clamp(bounds.low(), bounds.high());
        let (ticks, toward) = match polygon.is(Polygon::SWIM) {
            true => (12 * TICKS_PER_SECOND, nearest - Vec3::Z * 0.5),
            false => (TICKS_PER_SECOND, nearest.with_z(feet.z)),
        };
        let works = |how: &Touch| {
            let mut solo = start.clone();
            let mut has_touched = false;
            for tick in 1..ticks {
                solo.step(touch(*how, &level.tuning, &solo.player, tick));
                has_touched |= target.is_touched(level, &solo.player, gates);
                if has_touched && (tick > TICKS_PER_SECOND / 2 || polygon.is(Polygon::SWIM)) {
                    break;
                }
            }
            // Not by walking off a ledge.
            has_touched && (*how == Touch::Jump || solo.player.footing != Footing::Air)
        };
        let how = [Touch::Enter(feet.into()), Touch::Enter(toward.into()), Touch::Jump]
            .into_iter()
            .find(works)?;
        Some(approach(at, feet, how))
    })
}

/// By walking into its volume, or out of that.
fn by_crossing(trial: Trial<'_>, sensor: &Sensor) -> Vec<Approach> {
    let assembly = trial.assembly;
    let ground = assembly.view();
    let is_in = |polygon: u32| assembly.terrain_of(polygon).sensors.contains(&sensor.node);
    let terrains =
        Vec::from_iter(assembly.terrains.iter().map(|it| it.sensors.contains(&sensor.node)));
    let centre = sensor.volumes[0].bounds().centre();
    let is_small = sensor.bounds.size().max_element() < 64.0;
    let candidates: Vec<u32> = match is_small {
        true => ground.polygons_in(sensor.bounds.grown(HEIGHT + 0.5)).map(|(at, _)| at).collect(),
        false => (0..ground.polygons.len() as u32).collect(),
    };
    // By the regions and the side: the widest way across. By region: its innermost place.
    let mut crossings: BTreeMap<(u32, u32, u16), (u8, Approach)> = BTreeMap::new();
    let mut insides: BTreeMap<u32, (f32, Approach)> = BTreeMap::new();
    for (at, polygon) in candidates.into_iter().map(|at| (at, ground.polygon(at))) {
        let is_inside = terrains[polygon.terrain as usize];
        let nearest = polygon.nearest(centre.truncate());
        let distance = nearest.distance(centre);
        if is_inside && insides.get(&polygon.region).is_none_or(|(least, _)| distance < *least) {
            insides.insert(polygon.region, (distance, approach(at, nearest, Touch::Stand)));
        }
        if is_inside != (sensor.sense == Sense::Left) {
            continue;
        }
        for (_, portal) in ground.portals_of(at).filter(|(_, portal)| is_in(portal.to) != is_inside)
        {
            let [left, right] = polygon.ends_of(portal);
            let across = SIDES[usize::from(portal.side)].as_vec2() * INTO;
            let beyond = ground.polygon(portal.to);
            let middle = left.midpoint(right);
            let inside = (middle + across).extend(beyond.height_at(middle));
            let inside = if ground.locate(inside, [0.0, 0.5, 0.5], |_| true).is_some() {
                inside
            } else {
                beyond.nearest(middle + across)
            };
            // The ground that counts as in it is a little larger than it is.
            let volume = sensor.volume(&assembly.terrain_of(portal.to).gates);
            let falls_short = !is_inside && volume.distance_to_spine(inside, HEIGHT) > RADIUS / 2.0;
            let inside = if falls_short { volume.nearest(inside).with_z(inside.z) } else { inside };
            let key = (polygon.region, beyond.region, portal.side);
            if crossings.get(&key).is_none_or(|(length, _)| *length < portal.length) {
                let feet = polygon.nearest(middle - across);
                crossings
                    .insert(key, (portal.length, approach(at, feet, Touch::Enter(inside.into()))));
            }
        }
    }
    let mut approaches = Vec::from_iter(crossings.into_values().map(|(_, approach)| approach));
    if sensor.sense != Sense::Left {
        approaches.extend(insides.into_values().map(|(_, approach)| approach));
        if approaches.is_empty() {
            return by_body(trial, Target::Volume(sensor));
        }
    }
    approaches
}

/// By looking at it, and using it or shooting, from within `range` metres.
pub fn by_sight(
    Trial { level, assembly }: Trial<'_>,
    sensor: &Sensor,
    range: f32,
    tries: usize,
) -> Vec<Approach> {
    let is_used = sensor.sense == Sense::Used;
    let reach = if is_used { level.tuning.use_reach - 0.1 } else { level.shot_reach() };
    let centre = sensor.bounds.centre();
    let region = Bounds::around(
        centre,
        (sensor.bounds.size() / 2.0).min(Vec3::splat(32.0)) + range + Vec3::Z * HEIGHT,
    );
    by_region(assembly, (region, centre), tries, |at, polygon| {
        let gates = &assembly.terrain_of(at).gates;
        // From a lift that leaves as soon as it is stood on.
        let is_carried_off = sensor.platform.is_none()
            && gates.iter().any(|gate| gate.is_deck)
            && !assembly.terrain_of(at).sensors.is_empty();
        let volume = sensor.volume(gates);
        let middle = volume.bounds().centre();
        let brow = if polygon.is(Polygon::CROUCH) { CROUCHED_HEIGHT - BROW } else { EYE_HEIGHT };
        let nearest = polygon.nearest(middle.truncate());
        // A step back from the wall that it is on, if there is room.
        let back = nearest + (polygon.centre() - nearest).clamp_length_max(0.4);
        let [low, high] = polygon.centres();
        let corners =
            [low, high, low.with_x(high.x), low.with_y(high.y)].map(|it| polygon.nearest(it));
        let seen_from = |feet: Vec3, rise: f32, more: Option<Gate>| {
            let cells = level.posed_near(middle, &[gates, more.as_slice()].concat());
            let eye = feet + Vec3::Z * (brow + rise);
            let has_room = rise == 0.0
                || level.world(&cells).ray(eye - Vec3::Z * rise, Vec3::Z, rise + BROW).is_none();
            let aims = [
                middle,
                volume.nearest(eye).lerp(middle, 0.2),
                volume.nearest(eye + Vec3::Z * 1e3).lerp(middle, 0.1),
            ];
            let point = aims.into_iter().find_map(|aim| {
                volume.seen(level.world(&cells), eye, (aim - eye).try_normalize()?, reach)
            });
            let point: [f32; 3] = point.filter(|_| has_room)?.into();
            let how = if is_used { Touch::Use(point) } else { Touch::Shoot(point) };
            let sees_from = |eye: Vec3| {
                let way = (Vec3::from(point) - eye).normalize_or(Vec3::X);
                volume.seen(level.world(&cells), eye, way, reach + LEEWAY).is_some()
            };
            let is_awkward = is_carried_off
                || rise > 0.0
                || !SIDES.iter().all(|side| sees_from(eye + side.as_vec2().extend(0.0) * LEEWAY));
            Some(Approach { needs: more, is_awkward, ..approach(at, feet, how) })
        };
        let places = || {
            [back, nearest, polygon.centre()]
                .into_iter()
                .chain(corners.into_iter().filter(|_| !is_used))
        };
        // A panel or a door may hide it until that is opened.
        let panels = level.mobiles_in(Bounds::of([nearest + Vec3::Z * brow, middle])).into_iter();
        let mut openings = panels.flat_map(|platform| {
            let stations = 1..level.mobiles[platform as usize].stops.len();
            stations.map(move |station| Gate { platform, stations: 1 << station, is_deck: false })
        });
        let jump = 0.9 * level.tuning.movement.jump_height;
        places()
            .filter_map(|feet| seen_from(feet, 0.0, None))
            .min_by_key(|approach| approach.is_awkward)
            .or_else(|| seen_from(nearest, jump, None).filter(|_| is_used))
            .or_else(|| {
                openings.find_map(|gate| {
                    seen_from(nearest, 0.0, Some(gate))
                        .filter(|_| crate::level::agree(gates, &[gate]))
                })
            })
    })
}
