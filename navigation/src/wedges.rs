//! Traps with no ground: ditches and funnels in which a player is wedged between steep faces.

use std::f32::consts::TAU;

use foldhash::HashSet;
use glam::{IVec2, Vec2, Vec3};
use rkyv::{Archive, Deserialize, Serialize};
use schemas::Bounds;
use schemas::navigation::{Flaw, tile_of};
use schemas::player::{CROUCHED_HEIGHT, RADIUS};
use schemas::sets::components;
use simulation::game::Solo;
use simulation::nav::{Reach, Steering, UNDERFOOT};
use simulation::sim::{Buttons, Footing, Player, TICKS_PER_SECOND};

use crate::trial::{Trial, is_at_rest};

/// The headings that are tried from each place.
const HEADINGS: u32 = 12;
/// The ticks for which each is held, and then again for coming to rest.
const STRUGGLE: u32 = 3 * TICKS_PER_SECOND / 2;
/// Places that are nearer than this are one, in metres.
const APART: f32 = 2.5;
/// A ditch with more places than this may well lead somewhere, and is not reported.
const MOST_PLACES: usize = 32;
/// A ladder, a platform or a sensor that is this near may be a way out, in metres.
const NEAR: f32 = 3.0;

#[derive(Archive, Serialize, Deserialize, Clone)]
pub struct Wedge {
    /// Where the player stepped off.
    entrance: [f32; 3],
    /// Where it comes to rest, whatever it tries.
    places: Vec<[f32; 3]>,
}

impl Wedge {
    fn is_near(&self, feet: Vec3) -> bool {
        self.places.iter().any(|place| feet.distance((*place).into()) < APART)
    }
}

/// The wedge that a drop has ended in, unless it is `known` or has a way out. Adds the tiles that the
/// answer depends on to `needs`.
pub fn after(
    trial: Trial<'_>,
    film: &[Player],
    known: &[Wedge],
    needs: &mut HashSet<IVec2>,
) -> Option<Wedge> {
    let Trial { level, .. } = trial;
    let (first, last) = (film.first()?, film.last()?);
    let is_deep = first.feet.z - last.feet.z > level.tuning.movement.jump_height;
    if !is_deep || is_free(trial, last) || known.iter().any(|it| it.is_near(last.feet)) {
        return None;
    }
    let cells = level.posed_near(last.feet, &[]);
    let mut wedge = Wedge { entrance: first.feet.into(), places: vec![last.feet.into()] };
    let mut waiting = vec![*last];
    while let Some(player) = waiting.pop() {
        for steering in struggles(level.tuning.movement.sprint_speed) {
            let mut solo = Solo::new(&level.tuning, level.world(&cells), player);
            let mut film = Vec::new();
            while film.len() < 2 * STRUGGLE as usize && !is_at_rest(&film) {
                solo.step(if film.len() < STRUGGLE as usize {
                    steering
                } else {
                    Steering::default()
                });
                film.push(solo.player);
                needs.insert(tile_of(solo.player.feet.truncate()));
                if is_free(trial, &solo.player) {
                    return None;
                }
            }
            if !wedge.is_near(solo.player.feet) {
                wedge.places.push(solo.player.feet.into());
                waiting.push(solo.player);
            }
        }
        if wedge.places.len() > MOST_PLACES {
            return None;
        }
    }
    Some(wedge)
}

/// Hopping and crawling, every way.
fn struggles(speed: f32) -> impl Iterator<Item = Steering> {
    [Buttons::JUMP, Buttons::CROUCH].into_iter().flat_map(move |button| {
        let ways = (0..HEADINGS).map(|turn| Vec2::from_angle(turn as f32 * TAU / HEADINGS as f32));
        ways.map(move |way| Steering::at(way * speed).holding(button, true))
    })
}

/// Whether a player has got to some ground, is dead, or can drown.
fn is_free(Trial { level, assembly }: Trial<'_>, player: &Player) -> bool {
    !player.is_alive()
        || level.map.water_at(player.feet + Vec3::Z * (CROUCHED_HEIGHT - RADIUS)).is_some()
        || player.footing != Footing::Air && assembly.polygon_under(player, &[]).is_some()
}

/// One for each group of wedges that players get to, and where nothing else may end their stay.
pub fn traps<'a>(
    Trial { level, assembly }: Trial<'_>,
    reach: &Reach,
    wedges: impl Iterator<Item = &'a Wedge>,
) -> Vec<Flaw> {
    let is_reached = |wedge: &&Wedge| {
        let polygon = assembly.view().locate(wedge.entrance.into(), UNDERFOOT, |_| true);
        polygon.is_some_and(|it| reach.regions[assembly.region_of(it) as usize])
    };
    let may_help = |feet: &Vec3| {
        let near = Bounds::of([*feet]).grown(NEAR);
        let ends_it = |sensor: u16| {
            let wiring = &level.wiring;
            wiring.fed(sensor).iter().any(|it| wiring.hurts(*it) || wiring.displaces(*it))
        };
        level.map.ladders().iter().any(|ladder| ladder.bounds().touches(near))
            || !level.mobiles_in(near).is_empty()
            || level.sensors_in(near).iter().any(|sensor| ends_it(sensor.node))
    };
    let wedges = Vec::from_iter(wedges.filter(is_reached));
    let pairs = (0..wedges.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let joined =
        pairs.filter(|(a, b)| wedges[*a].places.iter().any(|it| wedges[*b].is_near((*it).into())));
    let groups = components(wedges.len(), joined.map(|(a, b)| (a as u32, b as u32)));
    let trap = |group: u32| {
        let own = Vec::from_iter(wedges.iter().zip(&groups).filter(|(_, it)| **it == group));
        let places =
            Vec::from_iter(own.iter().flat_map(|(it, _)| &it.places).map(|it| Vec3::from(*it)));
        if places.iter().any(may_help) || level.is_guarded(places.iter().copied()) {
            return None;
        }
        let bounds = Bounds::of(places.iter().copied());
        let position = places.iter().min_by_key(|it| it.distance(bounds.centre()).to_bits())?;
        let area = (bounds.size().truncate().length() + 2.0 * RADIUS) * 2.0 * RADIUS;
        Some(Flaw::Trap { position: (*position).into(), entrance: own[0].0.entrance, area })
    };
    (0..groups.iter().max().map_or(0, |last| last + 1)).filter_map(trap).collect()
}
