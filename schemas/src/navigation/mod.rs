//! The navigation file, `.hbn`: where a player can go, and how. It is a slow product of the world
//! file. Only servers and bots need it.

mod drawing;
mod ground;
mod relative;

pub use drawing::{Drawing, Stroke};
pub use ground::*;
use rkyv::{Deserialize, Serialize};

use crate::archive::Kind;
use crate::check::{self, Checked};
use crate::{Bounds, Transform};

/// The most stations of one platform. A gate has a bit for each.
pub const MAX_STATIONS: usize = 8;

#[derive(rkyv::Archive, Serialize, Clone, Debug, Default)]
pub struct Navigation {
    /// The hash of the world file that it was made from.
    pub world: [u8; 32],
    /// With [`relative`] indices, as the links have.
    ground: Ground,
    ways: StoredWays,
    pub flaws: Vec<Flaw>,
}

#[derive(rkyv::Archive, Serialize, Clone, Debug, Default)]
struct StoredWays {
    terrains: Vec<Terrain>,
    platforms: Vec<Platform>,
    links: Vec<u8>,
    goals: Vec<Goal>,
}

/// All of it but the bulk. The logic's nodes that it names need not be in a later bake's world.
#[derive(Clone, Debug, Default)]
pub struct Ways {
    /// The first is plain ground.
    pub terrains: Vec<Terrain>,
    pub platforms: Vec<Platform>,
    /// In the order of the polygons that they leave.
    pub links: Vec<Link>,
    pub goals: Vec<Goal>,
}

/// What holds all over a polygon.
#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Terrain {
    /// It can be stood on only while all of these are open.
    pub gates: Vec<Gate>,
    /// The nodes of the sensors in whose volumes it lies.
    pub sensors: Vec<u16>,
}

#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    pub platform: u32,
    /// A bit for each of the platform's stations at which it is open.
    pub stations: u8,
    /// Whether the platform is the floor. If not, it is in the way at its other stations.
    pub is_deck: bool,
}

/// Something that collides and moves: a door, a lift or an animated mesh.
#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Platform {
    /// The number of its [`Carrier`](crate::motion::Carrier).
    pub carrier: u32,
    /// In the carrier's space.
    pub bounds: Bounds,
    /// The first is where it starts.
    pub stations: Vec<Station>,
}

/// A pose in which a platform stops or turns back.
#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Station {
    /// `None` if it is hidden there.
    pub pose: Option<Transform>,
    /// The node that drives it and the signal that brings it here, unless it comes by itself.
    pub needs: Option<(u16, bool)>,
}

/// A way from one polygon to another that is no plain walk. The game's own movement has made it.
#[derive(
    rkyv::Archive,
    Serialize,
    Deserialize,
    serde::Serialize,
    serde::Deserialize,
    Clone,
    Debug,
    PartialEq,
)]
pub struct Link {
    pub from: u32,
    /// `None` if it is the player's death.
    pub to: Option<u32>,
    /// Where the player stands still before it.
    pub start: [f32; 3],
    pub how: Move,
    /// What the player steers for, at no more than `speed` metres a second.
    pub aim: [f32; 3],
    pub speed: f32,
    pub crouches: bool,
    /// Some of the places that it passes through, and last where it ends.
    pub trail: Vec<[f32; 3]>,
    /// How long it takes, and more if it may fail.
    pub seconds: f32,
    /// The health that it costs.
    pub harm: u8,
}

#[derive(
    rkyv::Archive,
    Serialize,
    Deserialize,
    serde::Serialize,
    serde::Deserialize,
    Clone,
    Debug,
    PartialEq,
)]
pub enum Move {
    /// Through a gap that is too narrow for the ground's grid, by these places.
    Squeeze(Vec<[f32; 3]>),
    Drop,
    Jump {
        takeoff: [f32; 3],
    },
    /// Hop after hop, up rough ground, until it is at its end.
    Scramble,
    /// From the top of a prop that has been pushed there. Players may, and bots do not.
    FromProp,
    /// Out of the water.
    Bank,
    Ladder {
        /// Where a climber's feet are, at the heights of the start and of the aim.
        holds: [[f32; 3]; 2],
        /// The level way into its face.
        inward: [f32; 2],
    },
    /// A jump pad or a teleport.
    Trigger {
        actuator: u16,
        sensor: u16,
        touch: Touch,
    },
    /// On a platform, from one of its stations to another.
    Ride {
        platform: u32,
        stations: [u8; 2],
    },
}

/// Something that players go to.
#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Goal {
    pub what: Subject,
    pub position: [f32; 3],
    pub approaches: Vec<Approach>,
    /// Whether a route leads to it from a spawn.
    pub is_reachable: bool,
}

/// Each has its index in the world's own list.
#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Spawn(u32),
    Pickup(u32),
    /// A node of the logic.
    Sensor(u32),
    /// A character's patrol.
    Patrol(u32),
    /// A flag, a control point, or an object with a project's own component.
    Entity(u32),
}

/// A place from which a goal can be touched.
#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Approach {
    pub polygon: u32,
    pub feet: [f32; 3],
    pub touch: Touch,
    /// What must be out of the way of a look.
    pub needs: Option<Gate>,
    /// Whether it fails from a little to one side. It is taken only where no other can be.
    pub is_awkward: bool,
}

#[derive(
    rkyv::Archive,
    Serialize,
    Deserialize,
    serde::Serialize,
    serde::Deserialize,
    Clone,
    Copy,
    Debug,
    PartialEq,
)]
pub enum Touch {
    Stand,
    /// Straight up.
    Jump,
    /// Walk or swim straight there.
    Enter([f32; 3]),
    /// Look there.
    Use([f32; 3]),
    Shoot([f32; 3]),
    /// In passing, on that link.
    Link(u32),
}

/// What the bake found wrong with the routes.
#[derive(rkyv::Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Flaw {
    Unreachable {
        what: Subject,
        position: [f32; 3],
        /// The nearest place that can be reached, if any can.
        nearest: Option<[f32; 3]>,
    },
    /// Somebody can get to the entity, but not this team, or not while it brings the other's flag.
    Barred { entity: u32, position: [f32; 3], team: crate::sections::Team, is_on_return: bool },
    Trap {
        position: [f32; 3],
        /// Where a player gets in from.
        entrance: [f32; 3],
        /// In square metres.
        area: f32,
    },
}

impl Link {
    pub fn end(&self) -> glam::Vec3 {
        self.trail.last().copied().unwrap_or(self.start).into()
    }

    /// Whether it can be made whatever the logic and the platforms do.
    pub fn needs_nothing(&self) -> bool {
        !matches!(self.how, Move::Trigger { .. } | Move::Ride { .. })
    }

    fn check(&self, ways: &Ways, polygons: usize) -> Checked {
        check::below(self.to.into_iter().chain([self.from]), polygons, "polygon")?;
        check::finite(&[self.start, self.aim, [self.speed, self.seconds, 0.0]], "a link")?;
        check::finite(&self.trail, "a link")?;
        check::require(self.seconds >= 0.0 && self.speed >= 0.0, "a link goes backward")?;
        match &self.how {
            Move::Squeeze(places) => check::finite(places, "a link"),
            Move::Drop | Move::Scramble | Move::FromProp | Move::Bank => Ok(()),
            Move::Jump { takeoff } => check::finite(takeoff, "a jump"),
            Move::Ladder { holds, inward } => {
                check::finite(holds, "a climb").and(check::unit(*inward, "a climb's way"))
            }
            Move::Trigger { touch: Touch::Link(_), .. } => Err("a link needs another".into()),
            Move::Trigger { touch, .. } => touch.check(ways),
            Move::Ride { platform, stations } => {
                check::below([*platform], ways.platforms.len(), "platform")?;
                let count = ways.platforms[*platform as usize].stations.len();
                check::below(stations.map(u32::from), count, "station")
            }
        }
    }
}

impl Touch {
    fn check(&self, ways: &Ways) -> Checked {
        match self {
            Self::Stand | Self::Jump => Ok(()),
            Self::Enter(at) | Self::Use(at) | Self::Shoot(at) => check::finite(at, "an approach"),
            Self::Link(link) => check::below([*link], ways.links.len(), "link"),
        }
    }
}

impl Ways {
    /// The index of the first link that leaves a polygon, and all of them.
    pub fn links_from(&self, polygon: u32) -> impl Iterator<Item = (u32, &Link)> {
        let first = self.links.partition_point(|link| link.from < polygon);
        let own = self.links[first..].iter().take_while(move |link| link.from == polygon);
        (first as u32..).zip(own)
    }

    fn check(&self, polygons: usize) -> Checked {
        let gates = self.terrains.iter().flat_map(|terrain| &terrain.gates);
        check::below(gates.map(|gate| gate.platform), self.platforms.len(), "platform")?;
        for Platform { bounds, stations, .. } in &self.platforms {
            let is_few = (1..=MAX_STATIONS).contains(&stations.len());
            check::require(is_few, "a platform has no stations, or too many")?;
            check::finite(&[*bounds], "a platform")?;
            let poses = Vec::from_iter(stations.iter().filter_map(|station| station.pose));
            check::finite(&poses, "a station")?;
        }
        check::require(self.links.is_sorted_by_key(|link| link.from), "its links are unsorted")?;
        self.links.iter().try_for_each(|link| link.check(self, polygons))?;
        for goal in &self.goals {
            check::finite(&goal.position, "a goal")?;
            for Approach { polygon, feet, touch, needs, .. } in &goal.approaches {
                check::below(needs.map(|gate| gate.platform), self.platforms.len(), "platform")?;
                check::below([*polygon], polygons, "polygon")?;
                check::finite(feet, "an approach").and(touch.check(self))?;
            }
        }
        Ok(())
    }
}

impl Navigation {
    pub fn new(world: [u8; 32], ground: &Ground, ways: Ways, flaws: Vec<Flaw>) -> Self {
        let Ways { terrains, platforms, links, goals } = ways;
        let ways = StoredWays { terrains, platforms, links: relative::pack_links(links), goals };
        Self { world, ground: relative::pack_ground(ground.view()), ways, flaws }
    }
}

impl ArchivedNavigation {
    pub fn ground(&self) -> Ground {
        relative::unpack_ground(self.ground.view())
    }

    pub fn ways(&self) -> Ways {
        self.try_ways().unwrap_or_default()
    }

    fn try_ways(&self) -> Option<Ways> {
        Some(Ways {
            terrains: check::unpack(&self.ways.terrains),
            platforms: check::unpack(&self.ways.platforms),
            links: relative::unpack_links(&self.ways.links)?,
            goals: check::unpack(&self.ways.goals),
        })
    }

    pub fn flaws(&self) -> Vec<Flaw> {
        check::unpack(&self.flaws)
    }
}

impl Kind for Navigation {
    const EXTENSION: &'static str = "hbn";

    fn check(navigation: &ArchivedNavigation) -> Checked {
        let ground = navigation.ground();
        let ways = navigation.try_ways().ok_or("its links cannot be read")?;
        ground.view().check(ways.terrains.len())?;
        ways.check(ground.polygons.len())
    }
}
