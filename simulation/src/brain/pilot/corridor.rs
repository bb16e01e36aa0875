//! A route's polygons as a corridor: where in it the player is, and the next corner to head for.

use glam::{Vec2, Vec3};
use schemas::navigation::{Approach, Polygon, TILE};

use crate::nav::{Entry, Leg, Nav, Route, Steering, UNDERFOOT};
use crate::sim::{Buttons, Footing, Player};

/// How many legs it looks ahead.
pub const SIGHT: usize = 24;
/// How far it keeps from the ends of a portal that has the room, in metres.
const MARGIN: f32 = 0.3;
/// A corner that is nearer than this has been rounded, in metres.
const ROUNDED: f32 = 0.12;
/// A player who is further than this from the corridor has left it, in metres.
const STRAY: f32 = 2.5;
/// How far before a gate it waits, in metres.
const BEFORE_GATE: f32 = 0.3;
/// It ducks or dives this far ahead of where it must, in metres.
const ANTICIPATION: f32 = 1.0;
/// Ground of less than this many square metres, with no way to walk off it, is a perch.
const PERCH: f32 = 20.0;

/// Why the corridor is followed no further than a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    Link(u32),
    Gate,
    End,
}

#[derive(Clone)]
pub struct Corridor {
    route: Route,
    /// The one that the player is on.
    leg: usize,
}

impl Corridor {
    pub fn new(route: Route) -> Self {
        Self { route, leg: 0 }
    }

    /// From the one that the player is on.
    pub fn legs(&self) -> &[Leg] {
        &self.route.legs[self.leg..]
    }

    /// Those of them that it can walk, before any link.
    pub fn walked(&self) -> impl Iterator<Item = &Leg> {
        let after = self.legs()[1..].iter().take_while(|leg| !matches!(leg.entry, Entry::Link(_)));
        self.legs()[..1].iter().chain(after).take(SIGHT)
    }

    pub fn end(&self) -> &Approach {
        &self.route.end
    }

    pub fn is_long(&self) -> bool {
        self.legs().len() > 4
    }

    /// Whether it is on a rock or the like, off which a sprint would carry it.
    pub fn is_on_perch(&self, nav: Nav<'_>) -> bool {
        let region = &nav.regions[nav.region_of(self.legs()[0].polygon) as usize];
        region.area < PERCH && region.neighbours.is_empty()
    }

    /// Moves on to the leg that the player is on. Returns whether it is still in the corridor.
    /// `shut` is as for [`Self::next_corner`].
    pub fn track(&mut self, nav: Nav<'_>, own: &Player, shut: Option<usize>) -> bool {
        let feet = own.feet.truncate();
        let offset = |leg: &Leg| {
            let polygon = nav.ground.polygon(leg.polygon);
            let above = own.feet.z - polygon.height_at(feet);
            let is_afloat = polygon.is(Polygon::SWIM) && own.footing == Footing::Swimming;
            (is_afloat || (-0.8..2.0).contains(&above)).then(|| polygon.distance(feet))
        };
        let offsets = self.walked().enumerate().filter_map(|(at, leg)| Some((at, offset(leg)?)));
        // At the brink, it is not yet on a bridge that is not there.
        let offsets = offsets.map(|(at, offset)| {
            (at, if shut.is_some_and(|shut| at >= shut) { offset + 0.9 * MARGIN } else { offset })
        });
        // Of two that are as near, the later.
        let nearest = offsets.reduce(|best, next| if next.1 <= best.1 { next } else { best });
        // In the air or on a heap of props, it keeps to its route until it is back on the ground.
        let is_aloft = || {
            own.footing == Footing::Air
                || nav.ground.locate(own.feet, UNDERFOOT, |_| true).is_none()
        };
        let Some((ahead, offset)) = nearest else { return is_aloft() };
        // A later leg that is near may be behind a wall.
        if offset < MARGIN {
            self.leg += ahead;
        }
        offset < STRAY || own.footing == Footing::Air
    }

    /// The place to head for, by the funnel algorithm, and why it must halt there if it must.
    /// `shut` is the index among [`Self::legs`] of one that it must not enter.
    pub fn next_corner(
        &self,
        nav: Nav<'_>,
        own: &Player,
        shut: Option<usize>,
    ) -> (Vec3, Option<Halt>) {
        let apex = own.feet.truncate();
        let legs = self.legs();
        // The funnel's left and right edges, as the corners that they pass through.
        let mut funnel: Option<[Vec2; 2]> = None;
        let mut last = (self.route.end.feet.into(), Some(Halt::End));
        for (at, leg) in legs.iter().enumerate().skip(1) {
            let from = nav.ground.polygon(legs[at - 1].polygon);
            let portal = match leg.entry {
                Entry::Portal(portal) => &nav.ground.portals[portal as usize],
                Entry::Link(link) => {
                    last = (nav.link(link).start.into(), Some(Halt::Link(link)));
                    if shut == Some(at) {
                        last.1 = Some(Halt::Gate);
                    }
                    break;
                }
                Entry::Start => continue,
            };
            let [left, right] = from.ends_of(portal);
            // The ends of a tile's whole side are in the open.
            let room = if i32::from(portal.length) == TILE { 0.0 } else { left.distance(right) };
            let margin = (right - left).clamp_length_max(MARGIN.min(room / 2.0));
            let [left, right] = [left + margin, right - margin];
            let outward = schemas::navigation::SIDES[usize::from(portal.side % 4)].as_vec2();
            if shut == Some(at) || at == SIGHT {
                let place = from.nearest(left.midpoint(right) - outward * BEFORE_GATE);
                last = (place, (shut == Some(at)).then_some(Halt::Gate));
                break;
            }
            let is_rounded = |corner: Vec2| corner.distance(apex) < ROUNDED;
            let is_behind = (left - apex).dot(outward) < 1e-3 && from.distance(apex) < MARGIN;
            if funnel.is_none() && (is_behind || is_rounded(left) || is_rounded(right)) {
                continue;
            }
            match narrowed(apex, funnel, [left, right]) {
                Ok(narrower) => funnel = Some(narrower),
                Err(corner) => return (corner.extend(own.feet.z), None),
            }
        }
        match narrowed(apex, funnel, [last.0.truncate(); 2]) {
            Ok(_) => last,
            Err(corner) => (corner.extend(own.feet.z), None),
        }
    }

    /// Adds the crouching and the diving that the next metre needs.
    pub fn posture(&self, nav: Nav<'_>, own: &Player, steering: Steering) -> Steering {
        let feet = own.feet.truncate();
        let polygons = self.walked().map(|leg| nav.ground.polygon(leg.polygon));
        let mut near = polygons.take_while(|polygon| polygon.distance(feet) < ANTICIPATION);
        if own.footing != Footing::Swimming {
            return steering
                .holding(Buttons::CROUCH, near.any(|polygon| polygon.is(Polygon::CROUCH)));
        }
        let dives = near.any(|it| it.is(Polygon::DIVE) && it.height_at(feet) - 0.1 < own.feet.z);
        steering.looking(steering.velocity.extend(0.0)).holding(Buttons::CROUCH, dives)
    }
}

/// The funnel once it also passes between `ends`, or the corner round which the way bends to them.
fn narrowed(apex: Vec2, funnel: Option<[Vec2; 2]>, ends: [Vec2; 2]) -> Result<[Vec2; 2], Vec2> {
    let Some([left, right]) = funnel else { return Ok(ends) };
    let is_left_of = |point: Vec2, edge: Vec2| (edge - apex).perp_dot(point - apex) > 0.0;
    let is_right_of = |point: Vec2, edge: Vec2| (edge - apex).perp_dot(point - apex) < 0.0;
    let tightens_left = !is_left_of(ends[0], left);
    let tightens_right = !is_right_of(ends[1], right);
    if tightens_right && is_left_of(ends[1], left) {
        return Err(left);
    } else if tightens_left && is_right_of(ends[0], right) {
        return Err(right);
    } else if !tightens_left && !tightens_right && ends[0] == ends[1] {
        // The end is behind the funnel's mouth.
        return Err(if left.distance(ends[0]) < right.distance(ends[0]) { left } else { right });
    }
    Ok([if tightens_left { ends[0] } else { left }, if tightens_right { ends[1] } else { right }])
}
