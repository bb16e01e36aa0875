//! Rides on a platform, from each of its stations to the others. A trapdoor's ends in a fall.

use glam::Vec3;
use schemas::navigation::{Gate, Link, Move, Polygon};
use simulation::game::Solo;
use simulation::nav::Steering;
use simulation::sim::player::ride;
use simulation::sim::{DT, Footing, TICKS_PER_SECOND};

use crate::trial::{Trial, attempt, trail};

/// The most steps in which a ride is played.
const MOST_STEPS: u32 = 600;
/// The least deck that is ridden, in square metres. A door's top is less.
const LEAST_DECK: f32 = 0.2;
/// Among more platforms than this, as on an escalator, a ride goes only to the next station.
const CROWD: usize = 16;

pub fn find(trial: Trial<'_>, platform: u32) -> Vec<Link> {
    let mobile = &trial.level.mobiles[platform as usize];
    let count = mobile.stops.len();
    let is_in_a_crowd = trial.level.mobiles_in(mobile.reach).len() > CROWD;
    let is_tried = |from: usize, to: usize| {
        let is_next = (from + 1) % count == to || mobile.reverses && to + 1 == from;
        from != to && (is_next || !is_in_a_crowd)
    };
    let mut links = Vec::new();
    for from in 0..count {
        let Some((polygon, start)) = deck(trial, platform, from) else { continue };
        for to in (0..count).filter(|to| is_tried(from, *to)) {
            // A lift that its passenger holds up never takes it down.
            let needs = mobile.platform.stations[to].needs;
            let holds = |sensor: &u16| trial.level.wiring.holds_away(*sensor, [needs]);
            if !trial.assembly.terrain_of(polygon).sensors.iter().any(holds) {
                let how = Move::Ride { platform, stations: [from as u8, to as u8] };
                links.extend(play(
                    trial,
                    attempt(polygon, start, how, start, 0.0),
                    platform,
                    [from, to],
                ));
            }
        }
    }
    links
}

/// The place on a platform at a station that is nearest to the middle of its largest deck.
fn deck(trial: Trial<'_>, platform: u32, station: usize) -> Option<(u32, Vec3)> {
    let assembly = trial.assembly;
    let own = &trial.level.mobiles[platform as usize].platform;
    let region =
        own.bounds.transformed(&glam::Affine3A::from_cols_array(&own.stations[station].pose?));
    let carries = |gate: &Gate| {
        gate.platform == platform && gate.is_deck && gate.stations >> station & 1 == 1
    };
    let is_deck = |(at, _): &(u32, &Polygon)| assembly.terrain_of(*at).gates.iter().any(carries);
    let mut decks = Vec::from_iter(assembly.view().polygons_in(region.grown(0.5)).filter(is_deck));
    // A cabin's floor, and not its roof or its rails.
    let area_at = |height: f32| {
        let level = decks.iter().filter(|(_, it)| (it.centre().z - height).abs() < 0.3);
        level.map(|(_, it)| it.area()).sum::<f32>()
    };
    let mut heights =
        Vec::from_iter(decks.iter().map(|(_, it)| (it.centre().z, area_at(it.centre().z))));
    heights.sort_by(|a, b| a.0.total_cmp(&b.0));
    let most = heights.iter().map(|(_, area)| *area).fold(LEAST_DECK, f32::max);
    let (height, area) = *heights.iter().find(|(_, area)| *area >= LEAST_DECK.max(0.25 * most))?;
    decks.retain(|(_, it)| (it.centre().z - height).abs() < 0.3);
    let middle =
        decks.iter().map(|(_, it)| it.centre().truncate() * it.area()).sum::<glam::Vec2>() / area;
    let places = decks.iter().map(|(at, it)| (*at, it.nearest(middle)));
    places
        .min_by(|a, b| a.1.truncate().distance(middle).total_cmp(&b.1.truncate().distance(middle)))
}

fn play(trial: Trial<'_>, mut link: Link, platform: u32, stations: [usize; 2]) -> Option<Link> {
    let Trial { level, assembly } = trial;
    let mobile = &level.mobiles[platform as usize];
    let [from, to] = stations.map(|at| i64::from(mobile.stops[at].0));
    let period = i64::from(mobile.period);
    let length = if mobile.reverses { to - from } else { (to - from).rem_euclid(period) };
    let steps = length.abs().clamp(1, MOST_STEPS.into());
    let cells_at = |step: i64| {
        let tick = from + length * step.min(steps) / steps;
        level.posed_at(
            [(mobile, if tick > period { tick - period } else { tick } as u32)].into_iter(),
        )
    };
    // All that the same driver moves.
    let near = level.mobiles_in(mobile.reach).into_iter().map(|at| &level.mobiles[at as usize]);
    let carriers = Vec::from_iter(
        near.filter(|it| it.driver == mobile.driver).map(|it| it.platform.carrier as usize),
    );

    let mut cells = cells_at(0);
    let mut player = Solo::standing(&level.tuning, level.world(&cells), link.start.into())?.player;
    let mut film = Vec::new();
    for step in 1..=steps + i64::from(10 * TICKS_PER_SECOND) {
        if !player.is_alive() || step > steps && player.footing != Footing::Air {
            break;
        }
        let next = cells_at(step);
        player.feet = ride(&player, level.world(&cells), level.world(&next), &carriers)?;
        let mut solo = Solo::new(&level.tuning, level.world(&next), player);
        solo.player.health = player.health;
        solo.step(Steering::default());
        player = solo.player;
        film.push(player);
        cells = next;
    }
    let gate = Gate { platform, stations: 1 << stations[1], is_deck: true };
    link.to =
        if player.is_alive() { Some(assembly.polygon_under(&player, &[gate])?) } else { None };
    link.harm = level.tuning.health.full - player.health;
    link.seconds = length.abs() as f32 * DT;
    link.trail = trail(&film, player.feet);
    (link.end().distance(link.start.into()) > 0.5).then_some(link)
}
