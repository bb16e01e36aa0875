//! Questions about a level's baked navigation: what can be reached, by which route, and how each
//! link is made. The bake and the brains ask the same ones.

mod manoeuvre;
mod platforms;
mod reach;
mod search;
mod steering;
mod wiring;

use glam::Vec3;
pub use manoeuvre::{Manoeuvre, touch};
pub use platforms::{pose_of, station_of};
pub use reach::{Reach, Region, Traveller, regions};
use schemas::Archive;
use schemas::navigation::{Gate, Ground, GroundView, Link, Move, Navigation, Terrain, Ways};
pub use search::{Entry, Leg, Route, Search, Whim};
pub use steering::Steering;
pub use wiring::{Levers, Wiring};

use crate::sim::Map;

/// How far from a standing player its polygon may be: aside, above and below, in metres.
pub const UNDERFOOT: [f32; 3] = [0.4, 0.6, 0.6];

/// A navigation file that is ready to be searched.
pub struct NavMesh {
    archive: Archive<Navigation>,
    ground: Ground,
    ways: Ways,
    regions: Vec<Region>,
    wiring: Wiring,
}

/// A level's navigation, whether it is in a file or still in the bake.
#[derive(Clone, Copy)]
pub struct Nav<'a> {
    pub ground: GroundView<'a>,
    pub ways: &'a Ways,
    pub regions: &'a [Region],
    pub wiring: &'a Wiring,
}

/// A platform, and a bit for each station of it that would do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Need {
    pub platform: u32,
    pub stations: u8,
}

impl NavMesh {
    /// `map` is the one that it was made from. It may then serve a later bake of that map for a while.
    pub fn new(archive: Archive<Navigation>, map: &Map) -> Self {
        let ground = archive.ground();
        let ways = archive.ways();
        let wiring = Wiring::of(map);
        let regions = regions(ground.view(), &ways);
        Self { archive, ground, ways, regions, wiring }
    }

    pub fn archive(&self) -> &Archive<Navigation> {
        &self.archive
    }

    pub fn view(&self) -> Nav<'_> {
        let Self { ground, ways, regions, wiring, .. } = self;
        Nav { ground: ground.view(), ways, regions, wiring }
    }
}

impl<'a> Nav<'a> {
    pub fn terrain_of(&self, polygon: u32) -> &'a Terrain {
        &self.ways.terrains[self.ground.polygon(polygon).terrain as usize]
    }

    pub fn region_of(&self, polygon: u32) -> u32 {
        self.ground.polygon(polygon).region
    }

    pub fn link(&self, link: u32) -> &'a Link {
        &self.ways.links[link as usize]
    }

    /// The polygon that a marker stands for, though it floats or is sunk.
    pub fn polygon_near(&self, point: Vec3) -> Option<u32> {
        let boxes = [UNDERFOOT, [1.0, 0.6, 3.0], [0.4, 0.6, 50.0], [1.0, 50.0, 0.6]];
        boxes.into_iter().find_map(|reach| self.ground.locate(point, reach, |_| true))
    }
}

impl Need {
    /// What a link needs of a platform once it has begun.
    pub fn of_link(link: &Link) -> Option<Self> {
        let Move::Ride { platform, stations: [_, to] } = link.how else { return None };
        Some(Self { platform, stations: 1 << to })
    }

    /// The signals that would each bring the platform to such a station. `None` is a station that
    /// it comes to by itself.
    pub fn signals(self, ways: &Ways) -> impl Iterator<Item = Option<(u16, bool)>> {
        let stations = ways.platforms[self.platform as usize].stations.iter().enumerate();
        stations.filter(move |(at, _)| self.stations >> at & 1 == 1).map(|(_, each)| each.needs)
    }
}

impl From<&Gate> for Need {
    fn from(gate: &Gate) -> Self {
        Self { platform: gate.platform, stations: gate.stations }
    }
}
