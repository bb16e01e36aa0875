//! Builds one tile's ground.
//!
//! ```text
//! triangles -> spans -> floors -> steps -> polygons, portals and rims
//! ```
//!
//! Each cell's centre is tested exactly against the player's capsule, so nothing is eroded or
//! rounded. A tile also makes a ring of its neighbours' cells, which come out the same in both.

mod floors;
mod machinery;
mod polygons;
mod rims;
mod spans;
mod steps;

use glam::{IVec2, Vec2, Vec3};
use rkyv::{Archive, Deserialize, Serialize};
use schemas::Bounds;
use schemas::navigation::{CELL, TILE, Terrain};
use schemas::player::RADIUS;
use schemas::sets::components;
use simulation::sim::player::walls;
use simulation::tuning::Tuning;

use crate::level::{Level, Sensor};

/// The cells of the ring.
const RING: i32 = 2;
const WIDTH: i32 = TILE + 2 * RING;
/// How far from a tile a triangle may matter to it, in metres.
const MARGIN: f32 = RING as f32 * CELL + RADIUS + 0.15;

/// The hash of a tile's inputs.
pub type Key = [u8; 16];

/// Places in it are relative to the tile, so tiles that are alike share one.
#[derive(Archive, Serialize, Deserialize, Default)]
pub struct TileGround {
    pub terrains: Vec<Terrain>,
    pub polygons: Vec<TilePolygon>,
    /// In the order of their polygons.
    pub portals: Vec<TilePortal>,
    /// The floors along its sides.
    pub border: Vec<BorderRun>,
    pub rims: Vec<TileRim>,
}

#[derive(Archive, Serialize, Deserialize)]
pub struct TilePolygon {
    pub cell: [u8; 2],
    pub size: [u8; 2],
    pub flags: u16,
    pub terrain: u16,
    pub heights: [f32; 4],
}

#[derive(Archive, Serialize, Deserialize, Clone, Copy)]
pub struct TilePortal {
    pub from: u32,
    /// A polygon, or in the next tile a layer.
    pub to: u32,
    pub leaves_tile: bool,
    pub side: u8,
    /// In cells, from the tile's lowest.
    pub start: u8,
    pub length: u8,
}

#[derive(Archive, Serialize, Deserialize, Clone, Copy)]
pub struct BorderRun {
    pub polygon: u32,
    /// The floors' index within their columns.
    pub layer: u32,
    pub side: u8,
    pub start: u8,
    pub length: u8,
}

/// A place at which walking ends, and from which a link may start.
#[derive(Archive, Serialize, Deserialize, Clone, Copy)]
pub struct TileRim {
    pub polygon: u32,
    /// Polygons that touch within the tile, and have one terrain, are one piece.
    pub piece: u32,
    pub height: f32,
    pub cell: [u8; 2],
    pub side: u8,
    /// Whether the way on is open air, and not a wall.
    pub is_ledge: bool,
    /// Whether that is an edge, and not where a slope gets too steep.
    pub is_sheer: bool,
}

/// All that a tile's ground and the links through it depend on.
pub struct Inputs<'a> {
    level: &'a Level<'a>,
    /// The first cell of its ring.
    corner: IVec2,
    region: Bounds,
    /// Sorted, so that two tiles meet them in one order.
    triangles: Vec<[Vec3; 3]>,
    /// Each platform's index, and its triangles at each of its stations.
    platforms: Vec<(u32, Vec<Vec<[Vec3; 3]>>)>,
    water: Vec<Bounds>,
    sensors: Vec<&'a Sensor>,
    /// The part of `region` that the map's sides let a player's middle into.
    inside: Bounds,
}

impl<'a> Inputs<'a> {
    pub fn of(level: &'a Level<'a>, at: IVec2) -> Self {
        let map = level.map;
        let [low, high] = [at * TILE, (at + 1) * TILE - 1].map(|cell| cell.as_vec2() * CELL);
        let region = Bounds::new((low - MARGIN).extend(-1e7), (high + MARGIN).extend(1e7));
        let handrails = map.handrails_in(region);
        let mut triangles = Vec::new();
        map.world.collision.triangles_in(region, |triangle| {
            if triangle.normal() != Vec3::ZERO && !handrails.include(&triangle.corners) {
                triangles.push(triangle.corners);
            }
        });
        triangles.sort_unstable_by_key(|corners| bytemuck::cast::<_, [u32; 9]>(*corners));
        let posed = |platform: u32| {
            let stations = 0..level.mobiles[platform as usize].stops.len();
            (platform, stations.map(|at| level.triangles_of(platform, at, region)).collect())
        };
        let walls = walls(map).grown(-RADIUS);
        let inside = Bounds::new(
            walls.low().max(region.low()).with_z(-1e7),
            walls.high().min(region.high()).with_z(1e7),
        );
        Self {
            level,
            corner: at * TILE - RING,
            region,
            triangles,
            platforms: level.mobiles_in(region).into_iter().map(posed).collect(),
            water: map
                .setup
                .water
                .iter()
                .map(|it| it.bounds)
                .filter(|it| it.touches(region))
                .collect(),
            sensors: level.sensors_in(region).into_iter().filter(|it| it.is_volume()).collect(),
            inside,
        }
    }

    pub fn key(&self) -> Key {
        let mut hasher = blake3::Hasher::new();
        let mut add = |bytes: &[u8]| {
            hasher.update(&bytes.len().to_le_bytes()).update(bytes);
        };
        let ladders = self.level.map.ladders().iter().filter(|it| it.bounds().touches(self.region));
        let ladders = Vec::from_iter(ladders.copied());
        let is_bare = self.platforms.is_empty()
            && self.water.is_empty()
            && self.sensors.is_empty()
            && ladders.is_empty();
        match self.level_height().filter(|_| is_bare) {
            // A vast plane is built once.
            Some(height) => add(&height.to_le_bytes()),
            None if is_bare && self.triangles.is_empty() => {}
            None => {
                add(bytemuck::bytes_of(&self.inside));
                add(bytemuck::bytes_of(&self.corner));
                add(bytemuck::cast_slice(&self.triangles));
            }
        }
        let Tuning { movement, health, .. } = &self.level.tuning;
        add(format!("{movement:?} {health:?}").as_bytes());
        add(bytemuck::cast_slice(&self.water));
        add(bytemuck::cast_slice(&ladders));
        for (platform, stations) in &self.platforms {
            add(&platform.to_le_bytes());
            for triangles in stations {
                add(bytemuck::cast_slice(triangles));
            }
        }
        for obstacle in self.level.obstacles.iter().filter(|it| it.reach.touches(self.region)) {
            add(obstacle.hash.as_bytes());
        }
        for sensor in &self.sensors {
            let wiring = &self.level.wiring;
            let effects =
                Vec::from_iter(wiring.direct(sensor.node).iter().map(|it| wiring.actuator(*it)));
            let Sensor { node, sense, platform, volumes, .. } = sensor;
            let team = wiring.team_of(*node);
            add(format!("{node} {sense:?} {team:?} {platform:?} {volumes:?} {effects:?}")
                .as_bytes());
        }
        let mut key = Key::default();
        hasher.finalize_xof().fill(&mut key);
        key
    }

    /// The height of all its triangles, if they are level and one of them covers it.
    fn level_height(&self) -> Option<f32> {
        let height = self.triangles.first()?[0].z;
        let Bounds { min, max } = self.region;
        let corners = [[min[0], min[1]], [max[0], min[1]], [max[0], max[1]], [min[0], max[1]]];
        let covers = |triangle: &[Vec3; 3]| {
            corners.iter().all(|corner| spans::is_over(triangle, (*corner).into()))
        };
        let is_level = self.triangles.iter().flatten().all(|corner| corner.z == height);
        (is_level && self.inside == self.region && self.triangles.iter().any(covers))
            .then_some(height)
    }

    /// Of a column, by its index in the grid.
    fn centre(&self, column: usize) -> Vec2 {
        (self.corner + cell_of(column)).as_vec2() * CELL
    }
}

/// In the grid with the ring.
fn cell_of(column: usize) -> IVec2 {
    IVec2::new(column as i32 % WIDTH, column as i32 / WIDTH)
}

fn column_of(cell: IVec2) -> Option<usize> {
    (cell.min_element() >= 0 && cell.max_element() < WIDTH)
        .then(|| (cell.y * WIDTH + cell.x) as usize)
}

/// Whether a column is the tile's own, and not of its ring.
fn is_own(column: usize) -> bool {
    let cell = cell_of(column);
    cell.min_element() >= RING && cell.max_element() < RING + TILE
}

pub fn build(level: &Level<'_>, inputs: &Inputs<'_>) -> TileGround {
    let mut field = floors::Field::of(inputs);
    steps::join(level, inputs, &mut field);
    let mut ground = TileGround::default();
    let owners = polygons::merge(&field, &mut ground);
    let pieces = pieces(&ground);
    ground.rims = rims::find(level, inputs, &field, &owners, &pieces);
    ground.terrains = field.terrains;
    machinery::thin(&mut ground, &pieces);
    ground
}

/// The number of each polygon's piece.
fn pieces(TileGround { polygons, portals, .. }: &TileGround) -> Vec<u32> {
    let terrain = |polygon: u32| polygons[polygon as usize].terrain;
    let within = portals.iter().filter(|it| !it.leaves_tile && terrain(it.from) == terrain(it.to));
    components(polygons.len(), within.map(|portal| (portal.from, portal.to)))
}
