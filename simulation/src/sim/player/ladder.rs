//! Climbing ladders. A climber keeps no state of its own: it holds on while it is at a ladder's face.

use glam::{Vec2, Vec3};
use schemas::Bounds;
use schemas::player::{RADIUS, STEP_HEIGHT, WALKABLE};
use schemas::sections::Ladder;

use super::surroundings::Surroundings;
use super::walk::{Mode, slide};
use super::{Footing, Movement, Player, stick};
use crate::sim::{Buttons, Command, DT, Map, radians};

/// The widest gap between a player and a ladder that it holds, in metres.
const REACH: f32 = 0.3;
/// How far a climber's middle may be beside a ladder, in metres.
const SIDE_REACH: f32 = 0.25;
/// A wall that stands out less than this before a face is flush with it, in metres.
const FLUSH: f32 = 0.02;
/// How far above a ladder's top the feet go, in metres.
const OVERSHOOT: f32 = 0.1;
/// Within this many metres of the top, a climber leans over it.
const LIP: f32 = 0.3;
/// How much of the way that a player goes must be into a ladder, for it to get on.
const PUSHING: f32 = 0.4;
/// A climber who looks further down than this goes down by going forward, in radians.
const LOOKING_DOWN: f32 = -0.6;
/// The speed at which a climber is drawn to the rungs, or leans over the top, in metres a second.
const LEAN: f32 = 2.5;
/// The velocity of a jump off, outward and upward, in metres a second.
const KICK: [f32; 2] = [4.0, 3.0];
/// The most width and depth of a ladder whose rails may rise over its landing, in metres.
const NARROW: [f32; 2] = [1.3, 0.7];
/// The most that they rise over it, in metres.
const HANDRAILS: f32 = 1.5;

/// A side of a ladder that can be climbed.
#[derive(Clone, Copy)]
pub struct Face {
    /// The ladder's.
    pub centre: Vec3,
    pub up: Vec3,
    pub outward: Vec3,
    pub half_width: f32,
    half_depth: f32,
    /// The heights of its foot and its top.
    pub heights: [f32; 2],
}

impl Map {
    #[doc(hidden)]
    pub fn ladders(&self) -> &[Ladder] {
        self.world.ladders()
    }

    /// The ladder's front and back, and its sides too if they are wide enough to climb. A side with a
    /// landing before it is where climbers get off.
    #[doc(hidden)]
    pub fn faces_of(&self, ladder: &Ladder) -> impl Iterator<Item = Face> {
        let top = self.landing_of(ladder);
        let is_open = |face: &Face| self.floor_before(face).is_none() && !self.is_walled_off(face);
        let open = sides_of(ladder).filter(is_open);
        open.map(move |face| Face {
            heights: [face.heights[0], top.unwrap_or(face.heights[1])],
            ..face
        })
    }

    /// Whether a wall stands right before a face, and on to either side. Through a thin one, the
    /// ladder would be in reach.
    fn is_walled_off(&self, face: &Face) -> bool {
        let aside = face.up.cross(face.outward) * (face.half_width + SIDE_REACH);
        let from = face.centre + face.outward * (face.half_depth + RADIUS);
        [from, from + aside, from - aside]
            .into_iter()
            .all(|from| self.world.collision.ray(from, -face.outward, RADIUS - FLUSH).is_some())
    }

    /// The height of a floor that leads up to the upper part of a face.
    fn floor_before(&self, face: &Face) -> Option<f32> {
        let [foot, top] = face.heights;
        let from = face.hold_at(top + OVERSHOOT);
        let hit = self.world.collision.ray(
            from,
            Vec3::NEG_Z,
            OVERSHOOT + HANDRAILS.min((top - foot) / 2.0),
        )?;
        let floor = from.z - hit.distance;
        // A parapet between them is climbed over.
        let knee = face.hold_at(floor + STEP_HEIGHT);
        let is_open =
            || self.world.collision.ray(knee, face.inward().extend(0.0), RADIUS).is_none();
        (hit.normal.z.abs() >= WALKABLE && is_open()).then_some(floor)
    }

    /// The height of the floor that a narrow ladder's rails rise over, if they do.
    fn landing_of(&self, ladder: &Ladder) -> Option<f32> {
        let is_narrow = 2.0 * ladder.half[0] <= NARROW[0] && sides_of(ladder).count() == 2;
        sides_of(ladder)
            .filter(|_| is_narrow)
            .filter_map(|face| self.floor_before(&face))
            .reduce(f32::max)
    }

    /// The rails in `region` that rise over a landing. They are too close together for a player, so
    /// it passes through them.
    #[doc(hidden)]
    pub fn handrails_in(&self, region: Bounds) -> Handrails {
        let near = self.ladders().iter().filter(|ladder| ladder.bounds().touches(region));
        Handrails(near.filter_map(|ladder| Some((*ladder, self.landing_of(ladder)?))).collect())
    }
}

fn sides_of(ladder: &Ladder) -> impl Iterator<Item = Face> + use<> {
    let Bounds { min, max } = ladder.bounds();
    let [across, outward, up] = ladder.axes.map(Vec3::from);
    let [width, depth, _] = ladder.half;
    let face = |outward, half_width, half_depth| Face {
        centre: ladder.centre.into(),
        up,
        outward,
        half_width,
        half_depth,
        heights: [min[2], max[2]],
    };
    let faces = [
        face(outward, width, depth),
        face(-outward, width, depth),
        face(across, depth, width),
        face(-across, depth, width),
    ];
    let is_a_block = depth >= 0.7 * width || 2.0 * depth > NARROW[1];
    faces.into_iter().take(if is_a_block { 4 } else { 2 })
}

/// Ladders, each with the height of its landing.
pub struct Handrails(Vec<(Ladder, f32)>);

impl Handrails {
    pub fn include(&self, triangle: &[Vec3; 3]) -> bool {
        self.0.iter().any(|(ladder, landing)| {
            let is_inside = |corner: &Vec3| {
                let off = *corner - Vec3::from(ladder.centre);
                (0..3).all(|at| off.dot(ladder.axes[at].into()).abs() <= ladder.half[at] + 0.01)
            };
            triangle.iter().any(|corner| corner.z > landing + 0.05)
                && triangle.iter().all(is_inside)
        })
    }
}

impl Face {
    /// The level way into it.
    pub fn inward(&self) -> Vec2 {
        -self.outward.truncate().normalize_or(Vec2::X)
    }

    /// Through the ladder, in metres.
    pub fn depth(&self) -> f32 {
        2.0 * self.half_depth.min(0.35)
    }

    /// Where the feet of a climber are at that height.
    pub fn hold_at(&self, height: f32) -> Vec3 {
        let middle = self.centre + self.outward * (self.half_depth + RADIUS + 0.05);
        (middle + self.up * (height + RADIUS - middle.z) / self.up.z).with_z(height)
    }

    /// How far a player is from the ladder's middle plane, if it is in reach of this face.
    fn distance(&self, player: &Player) -> Option<f32> {
        let ends = [RADIUS, player.height() - RADIUS].map(|up| player.feet + Vec3::Z * up);
        let [low, high] = ends.map(|end| (end - self.centre).dot(self.outward));
        let aside = (ends[0] - self.centre).dot(self.up.cross(self.outward)).abs();
        let distance = low.min(high);
        // Whoever is further in stands on top of a thick one.
        let innermost = self.half_depth - self.depth() / 2.0;
        let is_in_reach = (innermost..=self.half_depth + RADIUS + REACH).contains(&distance)
            && aside <= self.half_width + SIDE_REACH
            && player.feet.z < self.heights[1] + OVERSHOOT
            && ends[1].z > self.heights[0];
        is_in_reach.then_some(distance)
    }
}

/// A player at a ladder.
pub(crate) struct Grip {
    face: Face,
    distance: f32,
    /// The way that the player wants to go, no longer than 1.
    wish: Vec2,
}

/// The ladder that the player holds in this tick. One in the air holds any in reach, and any
/// other must be going into it.
pub(crate) fn grip(
    map: &Map,
    player: &Player,
    command: &Command,
    is_in_water: bool,
) -> Option<Grip> {
    let near = map.ladders().iter().filter(|it| it.bounds().grown(2.0).holds(player.feet));
    let grips = near.flat_map(|ladder| map.faces_of(ladder)).filter_map(|face| {
        let wish = Vec2::from_angle(radians(player.yaw)).rotate(stick(command));
        let grip = Grip { face, distance: face.distance(player)?, wish };
        let is_leaving = player.velocity.dot(face.outward) > 1.0 && player.velocity.z > 0.0;
        let holds = match player.footing == Footing::Air && !is_in_water {
            true => !is_leaving,
            false => grip.pushing() > PUSHING * wish.length() && grip.rise(player) > 0.0,
        };
        holds.then_some(grip)
    });
    let gap = |grip: &Grip| grip.distance - grip.face.half_depth;
    // At a corner, the face that the player is furthest out from is the one that it is before.
    grips.max_by(|a, b| gap(a).total_cmp(&gap(b)))
}

impl Grip {
    fn pushing(&self) -> f32 {
        self.wish.dot(self.face.inward())
    }

    /// From -1 for down at full speed, to 1 for up.
    fn rise(&self, player: &Player) -> f32 {
        let looks_down = radians(player.pitch as u16) < LOOKING_DOWN;
        if looks_down { -self.pushing().abs() } else { self.pushing() }
    }

    /// Climbs for one tick.
    pub fn climb(
        &self,
        tuning: &Movement,
        player: &mut Player,
        command: &Command,
        around: &Surroundings<'_>,
    ) {
        let Face { up, outward, half_depth, heights, .. } = self.face;
        let inward = self.face.inward();
        player.fallen = 0.0;
        if command.buttons.has(Buttons::JUMP) && self.pushing() < PUSHING {
            player.velocity = (-inward * KICK[0]).extend(KICK[1]);
            player.feet = slide(around, player.feet, player.velocity, Mode::Free).feet;
            player.footing = Footing::Air;
            return;
        }
        let rise = self.rise(player);
        // A climber who is nearly square to the ladder does not drift off its side.
        let aside = self.wish.dot(inward.perp());
        let aside = if aside.abs() > self.pushing().abs() { aside / 2.0 } else { 0.0 };
        let along = (up * rise + inward.perp().extend(0.0) * aside) * tuning.climb_speed;
        let lean = match rise > 0.0 && player.feet.z > heights[1] - LIP {
            true => inward.extend(0.0) * LEAN,
            false => {
                // Rungs are at the middle, but a solid one's edge must be cleared on the way down.
                let clears_edge = rise < 0.0 && player.feet.z > heights[1] - 2.0 * LIP;
                let is_block = 2.0 * half_depth > NARROW[1];
                let rungs = if is_block || clears_edge { half_depth } else { half_depth.min(0.05) };
                let slack = self.distance - RADIUS - rungs - 0.01;
                -outward * (slack / DT).clamp(-LEAN, LEAN)
            }
        };
        // Whoever is under a ledge's lip is not drawn in against it.
        let slid = slide(around, player.feet, along, Mode::Falling);
        let is_deflected = slid.turns > 0 && player.feet.z <= heights[1] - LIP;
        let lean = if is_deflected { Vec3::ZERO } else { lean };
        player.feet = slide(around, slid.feet, lean, Mode::Walking).feet;
        player.velocity = along + if lean.dot(outward) < -0.99 * LEAN { lean } else { Vec3::ZERO };
        let has_landed = slid.landed && rise < 0.0 && player.feet.z < heights[1] - 2.0 * LIP;
        player.footing = if has_landed { Footing::Ground } else { Footing::Air };
        if has_landed {
            player.velocity = Vec3::ZERO;
        }
    }
}
