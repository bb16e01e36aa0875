//! The game's own models for weapons, teams and modes, beyond the released [`Prop`](super::Prop)s.

use glam::{Affine3A, Vec3, vec3};
use schemas::sections::Team;

use super::mesh_builder::{MeshBuilder, Shape, glowing, paint};

/// The carriers below this are those of `Prop`.
const FIRST_CARRIER: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gear {
    /// Each weapon is held at its origin, and points along +Y.
    Shotgun,
    Launcher,
    /// The model that `game.toml` gives the weapon with this index.
    Model(u8),
    /// It flies along +Y.
    Rocket,
    /// A projectile that does not splash.
    Bolt,
    /// Balls of radius 1.
    Fireball,
    Smoke,
    /// It stands on its origin.
    Flag(Team),
    /// It floats over a head.
    Badge(Team),
    /// A glowing bar from the origin to 1 along Y.
    Edge(Option<Team>),
}

/// Scene-linear.
pub fn colour_of(team: Option<Team>) -> [f32; 3] {
    match team {
        Some(Team::Red) => [0.9, 0.03, 0.02],
        Some(Team::Blue) => [0.02, 0.16, 1.0],
        None => [0.7, 0.7, 0.7],
    }
}

impl Gear {
    /// Where a built-in weapon's barrel ends.
    pub const SHOTGUN_MUZZLE: Vec3 = vec3(0.0, 0.4, 0.055);
    pub const LAUNCHER_MUZZLE: Vec3 = vec3(0.0, 0.42, 0.075);

    /// Among the props' art. A model has art of its own.
    pub(super) fn carrier(self) -> Option<usize> {
        let at = match self {
            Self::Model(_) => return None,
            Self::Shotgun => 0,
            Self::Launcher => 1,
            Self::Rocket => 2,
            Self::Bolt => 3,
            Self::Fireball => 4,
            Self::Smoke => 5,
            Self::Flag(team) => 6 + team as usize,
            Self::Badge(team) => 8 + team as usize,
            Self::Edge(team) => team.map_or(12, |team| 10 + team as usize),
        };
        Some(FIRST_CARRIER + at)
    }
}

pub fn add_to(builder: &mut MeshBuilder) {
    let mut add = |gear: Gear, shape: Shape, material| {
        builder.carried(&shape, material, gear.carrier().expect("it is no model"));
    };
    let along = |x: f32, [from, to]: [f32; 2], z: f32, radius: f32| {
        Shape::cylinder(vec3(x, from, z), vec3(x, to, z), radius)
    };
    let tilted = |shape: Shape, angle: f32| shape.moved(Affine3A::from_rotation_x(angle));
    let grip = || tilted(Shape::block(vec3(0.0, -0.02, -0.02), vec3(0.016, 0.022, 0.055)), -0.3);
    let (steel, wood) = (paint([0.07, 0.075, 0.085]), paint([0.24, 0.09, 0.03]));

    let barrels =
        along(-0.016, [0.1, 0.4], 0.055, 0.016).and(along(0.016, [0.1, 0.4], 0.055, 0.016));
    add(
        Gear::Shotgun,
        barrels.and(Shape::block(vec3(0.0, 0.05, 0.048), vec3(0.033, 0.06, 0.026))),
        steel.clone(),
    );
    let stock = tilted(Shape::block(vec3(0.0, -0.11, 0.04), vec3(0.02, 0.1, 0.026)), 0.18);
    add(
        Gear::Shotgun,
        Shape::block(vec3(0.0, 0.2, 0.032), vec3(0.03, 0.08, 0.014)).and(stock).and(grip()),
        wood,
    );

    add(Gear::Launcher, along(0.0, [-0.2, 0.38], 0.075, 0.042), paint([0.09, 0.14, 0.06]));
    let collars =
        along(0.0, [0.35, 0.42], 0.075, 0.052).and(along(0.0, [-0.24, -0.18], 0.075, 0.05));
    let sight = Shape::block(vec3(-0.04, 0.18, 0.125), vec3(0.004, 0.02, 0.018));
    add(Gear::Launcher, collars.and(sight).and(grip()), steel.clone());
    add(Gear::Launcher, along(0.0, [0.26, 0.29], 0.075, 0.044), paint([0.8, 0.5, 0.03]));

    add(Gear::Rocket, Shape::capsule(Vec3::Y * -0.25, Vec3::ZERO, 0.06), steel.clone());
    add(
        Gear::Rocket,
        Shape::capsule(Vec3::Y * -0.5, Vec3::Y * -0.3, 0.075),
        glowing([8.0, 3.0, 0.5]),
    );
    add(Gear::Bolt, Shape::capsule(Vec3::Y * -0.3, Vec3::ZERO, 0.05), glowing([1.0, 6.0, 4.0]));
    let ball = || Shape::capsule(Vec3::ZERO, Vec3::ZERO, 1.0);
    add(Gear::Fireball, ball(), glowing([4.0, 0.45, 0.03]));
    add(Gear::Smoke, ball(), paint([0.25, 0.24, 0.23]));

    for team in [None, Some(Team::Red), Some(Team::Blue)] {
        let glow = || glowing(colour_of(team).map(|part| 2.0 * part));
        add(Gear::Edge(team), Shape::block(Vec3::Y * 0.5, vec3(0.04, 0.5, 0.02)), glow());
        let Some(team) = team else { continue };
        add(Gear::Flag(team), Shape::cylinder(Vec3::ZERO, Vec3::Z * 2.1, 0.025), steel.clone());
        add(Gear::Flag(team), Shape::block(vec3(0.0, -0.45, 1.75), vec3(0.008, 0.43, 0.3)), glow());
        add(Gear::Badge(team), badge(team), glow());
    }
}

/// Red's is a point downward and blue's a ball, so that they differ in more than colour.
fn badge(team: Team) -> Shape {
    if team == Team::Blue {
        return Shape::capsule(Vec3::ZERO, Vec3::ZERO, 0.085);
    }
    let corner = |at: u8| {
        glam::Vec2::from_angle(f32::from(at) * std::f32::consts::FRAC_PI_2).extend(0.6) * 0.14
    };
    let sides = (0..4).map(|at| [corner(at + 1), corner(at), Vec3::Z * -0.1]);
    Shape::faceted(sides.chain([[0, 1, 2].map(corner), [0, 2, 3].map(corner)]))
}
