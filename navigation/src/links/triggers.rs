//! Teleports, and flights from jump pads.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec2, Vec3};
use schemas::navigation::{Approach, Goal, Link, Move, Subject, Touch};
use schemas::sections::Actuator;

use crate::assembly::Rim;
use crate::trial::{FAR, Trial, attempt};

/// The most places from which one sensor is tried.
const MOST_APPROACHES: usize = 8;
/// What is allowed for delays between a sensor and its actuator, in seconds.
const DELAYS: f32 = 3.0;
/// How far from the end of its plain arc a flight is steered, in metres.
const STEERING: f32 = 12.0;
/// How many places of one region are aimed at.
const AIMS: usize = 3;
/// Two landings in one region count as one if they are nearer in height than this, in metres.
const STOREY: f32 = 2.0;

pub fn find(trial: Trial<'_>, goal: &Goal) -> Vec<Link> {
    let wiring = &trial.level.wiring;
    let Subject::Sensor(sensor) = goal.what else { return Vec::new() };
    let sensor = sensor as u16;
    let mut links = Vec::new();
    for actuator in wiring.fed(sensor).iter().copied().filter(|node| wiring.displaces(*node)) {
        let approaches = goal.approaches.iter().filter(|it| it.touch != Touch::Stand);
        for &Approach { polygon, feet, touch, .. } in approaches.take(MOST_APPROACHES) {
            let link = attempt(
                polygon,
                feet.into(),
                Move::Trigger { actuator, sensor, touch },
                feet.into(),
                0.0,
            );
            let is_pad = matches!(wiring.actuator(actuator), Some(Actuator::Launch { .. }));
            let mut found = if is_pad {
                flights(trial, link)
            } else {
                Vec::from_iter(trial.run(link, &[]).link)
            };
            for link in found.iter_mut().filter(|_| !wiring.direct(sensor).contains(&actuator)) {
                link.seconds += DELAYS;
            }
            links.extend(found);
        }
    }
    links
}

/// The plain arc, and each other landing that a player can steer to.
fn flights(trial: Trial<'_>, plain: Link) -> Vec<Link> {
    let assembly = trial.assembly;
    let speed = trial.level.tuning.movement.sprint_speed;
    let start = Vec3::from(plain.start);
    let outcome = trial.run(plain.clone(), &[]);
    let places = || outcome.film.iter().map(|player| player.feet);
    let top = places().fold(start, |top, feet| if feet.z > top.z { feet } else { top });
    let end = places().next_back().unwrap_or(start);
    let mut links = Vec::from_iter(outcome.link.clone());
    let lands_like = |links: &[Link], polygon: u32, height: f32| {
        links.iter().any(|link| {
            link.to.map(|to| assembly.region_of(to)) == Some(assembly.region_of(polygon))
                && (link.end().z - height).abs() < STOREY
        })
    };
    let try_for = |links: &mut Vec<Link>, aim: Vec3, gates: &[_]| {
        let link = trial.run(Link { aim: aim.into(), speed, ..plain.clone() }, gates).link;
        let is_new = |link: &Link| link.to.is_some_and(|to| !lands_like(links, to, link.end().z));
        if let Some(link) =
            link.filter(is_new).filter(|link| link.harm < trial.level.tuning.health.full)
        {
            links.push(link);
        }
    };

    let effort = |rim: &Rim| (rim.feet - top.midpoint(end)).truncate().length();
    let mut rims = Vec::from_iter(
        assembly.rims_near(top.midpoint(end), STEERING).filter(|rim| rim.feet.z < top.z + 0.4),
    );
    rims.sort_by(|a, b| effort(a).total_cmp(&effort(b)));
    let mut tried = Vec::new();
    for rim in rims.iter().filter(|rim| rim.is_ledge) {
        let landing = (assembly.region_of(rim.polygon), (rim.feet.z / STOREY).round() as i32);
        if tried.iter().filter(|it| **it == landing).count() < AIMS
            && !lands_like(&links, rim.polygon, rim.feet.z)
        {
            tried.push(landing);
            try_for(
                &mut links,
                rim.feet - rim.outward.extend(0.0) * 0.5,
                &assembly.terrain_of(rim.polygon).gates,
            );
        }
    }
    for turn in 0..8 {
        try_for(
            &mut links,
            start + Vec2::from_angle(turn as f32 * FRAC_PI_4).extend(0.0) * FAR,
            &[],
        );
    }
    links
}
