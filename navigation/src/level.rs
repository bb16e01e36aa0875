//! A map as navigation reads it: what moves in it, its sensors, and the tiles that are covered.

use glam::{Affine3A, IVec2, Vec3};
use schemas::Bounds;
use schemas::logic::{Action, Role, Sense};
use schemas::navigation::{CELL, FURTHEST_TILE, Gate, Platform, TILE, tile_of};
use schemas::player::EYE_HEIGHT;
use schemas::sections::{Entities, Team};
use simulation::game::Volume;
use simulation::nav::Wiring;
use simulation::sim::box_tree::BoxTree;
use simulation::sim::moment::TIMELINE;
use simulation::sim::{Cell, CollisionWorld, Map};
use simulation::tuning::{self, Tuning};

use crate::obstacles::{self, Obstacle};
use crate::stations::{self, Mobile};

/// Ground is made this far round the spawns, pickups, sensors and characters, in metres.
const COVERED: f32 = 256.0;
/// And in no more tiles than this, which are 4 km².
const MOST_TILES: usize = 1 << 16;

pub struct Level<'a> {
    pub map: &'a Map,
    pub tuning: Tuning,
    pub entities: Entities,
    /// The box of each entity that is a goal, with its index.
    pub landmarks: Vec<(u32, Volume)>,
    pub wiring: Wiring,
    pub mobiles: Vec<Mobile>,
    mobile_tree: BoxTree,
    pub obstacles: Vec<Obstacle>,
    pub sensors: Vec<Sensor>,
    sensor_tree: BoxTree,
}

/// One that players set off.
pub struct Sensor {
    pub node: u16,
    pub sense: Sense,
    /// The platform that it rides on.
    pub platform: Option<u32>,
    /// One for each of that one's stations, or just one.
    pub volumes: Vec<Volume>,
    /// Of them all.
    pub bounds: Bounds,
}

impl<'a> Level<'a> {
    pub fn new(map: &'a Map) -> Self {
        let mut mobiles = stations::find(map);
        let obstacles = obstacles::extract(map, &mut mobiles);
        let tree =
            |boxes: Vec<Bounds>| BoxTree::new(&Vec::from_iter(boxes.into_iter().enumerate()));
        let entities: Entities = map.world.unpacked().unwrap_or_default();
        let goals = entities.0.iter().zip(0..).filter(|(entity, _)| entity.is_goal);
        let landmarks = goals
            .map(|(it, at)| (at, Volume::new(Affine3A::from_cols_array(&it.volume))))
            .collect();
        let mut level = Self {
            map,
            tuning: tuning::of(map),
            entities,
            landmarks,
            wiring: Wiring::of(map),
            mobile_tree: tree(mobiles.iter().map(|mobile| mobile.reach).collect()),
            mobiles,
            obstacles,
            sensors: Vec::new(),
            sensor_tree: tree(Vec::new()),
        };
        level.sensors =
            (0..map.setup.logic.nodes.len()).filter_map(|node| level.sensor(node)).collect();
        level.sensor_tree = tree(level.sensors.iter().map(|sensor| sensor.bounds).collect());
        level
    }

    fn sensor(&self, node: usize) -> Option<Sensor> {
        let Role::Sense { sense, .. } = self.map.setup.logic.nodes[node].role else { return None };
        let (_, carrier) = self.map.volume_of(node).filter(|_| sense != Sense::Touched)?;
        let drivers = carrier.map(|carrier| self.map.drivers(carrier)).unwrap_or_default();
        let is_own = |mobile: &Mobile| Some(mobile.platform.carrier as usize) == carrier;
        // An Empty that is a platform's child has a carrier of its own.
        let is_alike =
            |mobile: &Mobile| drivers.contains(&mobile.driver) && mobile.driver != TIMELINE;
        let platform =
            self.mobiles.iter().position(is_own).or(self.mobiles.iter().position(is_alike));
        let platform = platform.map(|at| at as u32);
        let stations = platform.map_or(1, |at| self.mobiles[at as usize].stops.len());
        let volume = |station: usize| {
            let gate =
                platform.map(|platform| Gate { platform, stations: 1 << station, is_deck: false });
            let cells = self.posed(gate.as_slice());
            Volume::of(CollisionWorld { map: self.map, cells: &cells }, node)
        };
        let volumes: Vec<_> = (0..stations).map(volume).collect::<Option<_>>()?;
        let bounds = volumes.iter().map(Volume::bounds).reduce(Bounds::join)?;
        Some(Sensor { node: node as u16, sense, platform, volumes, bounds })
    }

    /// How far the weapons that every player has can shoot, in metres.
    pub fn shot_reach(&self) -> f32 {
        let issued = self.tuning.weapons.iter().filter(|weapon| weapon.is_issued);
        issued.map(|weapon| weapon.reach).fold(0.0, f32::max)
    }

    pub fn platforms(&self) -> Vec<Platform> {
        self.mobiles.iter().map(|mobile| mobile.platform.clone()).collect()
    }

    /// The indices of the platforms that ever touch `region`, in order.
    pub fn mobiles_in(&self, region: Bounds) -> Vec<u32> {
        let mut found = Vec::new();
        self.mobile_tree.touching(region, |at| found.push(at as u32));
        found.sort_unstable();
        found
    }

    /// In the order of their nodes.
    pub fn sensors_in(&self, region: Bounds) -> Vec<&Sensor> {
        let mut found = Vec::new();
        self.sensor_tree.touching(region, |at| found.push(&self.sensors[at]));
        found.sort_unstable_by_key(|sensor| sensor.node);
        found
    }

    /// The logic's cells with those gates open, and every other platform where it starts.
    pub fn posed(&self, gates: &[Gate]) -> Vec<Cell> {
        let tick_of = |gate: &Gate| {
            let mobile = &self.mobiles[gate.platform as usize];
            (mobile, mobile.stops[station_of(gates, gate.platform)].0)
        };
        self.posed_at(gates.iter().map(tick_of))
    }

    /// The same, with each of those platforms at a tick of its motion.
    pub fn posed_at<'m>(&self, ticks: impl Iterator<Item = (&'m Mobile, u32)>) -> Vec<Cell> {
        let mut shares = vec![0.0; self.map.owners.len()];
        let mut clock = 0;
        for (mobile, tick) in ticks {
            match shares.get_mut(mobile.driver) {
                Some(share) => *share = tick as f32 / mobile.period as f32,
                None => clock = tick.into(),
            }
        }
        CollisionWorld::cells_at(self.map, &shares, clock)
    }

    /// As [`Self::posed`], but with none where nothing moves near `place`, which is faster.
    pub fn posed_near(&self, place: Vec3, gates: &[Gate]) -> Vec<Cell> {
        let near = Bounds::around(place, Vec3::new(24.0, 24.0, 1e4));
        if self.mobiles_in(near).is_empty() { Vec::new() } else { self.posed(gates) }
    }

    pub fn world<'c>(&'c self, cells: &'c [Cell]) -> CollisionWorld<'c> {
        CollisionWorld { map: self.map, cells }
    }

    /// A platform's triangles at one of its stations.
    pub fn triangles_of(&self, platform: u32, station: usize, region: Bounds) -> Vec<[Vec3; 3]> {
        let mobile = &self.mobiles[platform as usize];
        let mut found = Vec::new();
        let Some(pose) = mobile.platform.stations[station].pose else { return found };
        for moving in &mobile.meshes {
            let Some(mesh) = self.map.world.collision.meshes.get(moving.mesh as usize) else {
                continue;
            };
            let transform =
                Affine3A::from_cols_array(&pose) * Affine3A::from_cols_array(&moving.transform);
            mesh.triangles_in(&transform, &transform.inverse(), region, &mut |it| {
                found.push(it.corners)
            });
        }
        found
    }

    /// Whether a guard would shoot a player who stands at one of those places.
    pub fn is_guarded(&self, mut places: impl Iterator<Item = Vec3>) -> bool {
        let map = self.map;
        let guards = map.setup.logic.characters.iter().enumerate();
        let guards =
            guards.filter(|(_, it)| it.states.iter().any(|row| row.action == Action::Shoot));
        let posts = guards.flat_map(|(at, _)| map.patrol_of(at).points);
        let eyes = Vec::from_iter(posts.map(|it| Vec3::from(it) + Vec3::Z * EYE_HEIGHT));
        let cells = self.posed(&[]);
        let is_seen = |feet: Vec3| {
            let chest = feet + Vec3::Z * 1.2;
            eyes.iter().any(|eye| {
                eye.distance(chest) < self.tuning.characters.sight
                    && self.world(&cells).ray(*eye, chest - *eye, 1.0).is_none()
            })
        };
        !eyes.is_empty() && places.any(is_seen)
    }

    /// The tiles that get ground, sorted.
    pub fn tiles(&self) -> Vec<IVec2> {
        let setup = &self.map.setup;
        let logic = &setup.logic;
        let spawns = setup.spawns.iter().map(|spawn| spawn.position);
        let places = spawns.chain(logic.pickups.iter().map(|pickup| pickup.position));
        let places =
            places.chain(logic.characters.iter().flat_map(|it| [it.home.position, it.post]));
        let places = places.chain(self.sensors.iter().map(|sensor| sensor.bounds.centre().into()));
        let places = places.chain(self.landmarks.iter().map(|(_, it)| it.bounds().centre().into()));
        let places = places.chain(logic.nodes.iter().filter_map(|node| match node.role {
            Role::Teleport { position, .. } => Some(position),
            _ => None,
        }));
        let [low, high] = [setup.bounds.low(), setup.bounds.high()]
            .map(|it| tile_of(it.truncate()).map(|at| at.clamp(-FURTHEST_TILE, FURTHEST_TILE)));
        let mut centres =
            Vec::from_iter(places.map(|at| tile_of(Vec3::from(at).truncate()).clamp(low, high)));
        centres.sort_unstable_by_key(IVec2::to_array);
        centres.dedup();
        // Ring by ring, so that the limit cuts off what is furthest from them all.
        let mut seen = foldhash::HashSet::from_iter(centres.iter().copied());
        let mut tiles = centres.clone();
        for _ in 0..(COVERED / (TILE as f32 * CELL)) as usize {
            let around = centres.iter().flat_map(|at| neighbourhood(*at));
            let inside = around.filter(|at| at.clamp(low, high) == *at && seen.insert(*at));
            centres = inside.collect();
            if tiles.len() + centres.len() > MOST_TILES {
                break;
            }
            tiles.extend(&centres);
        }
        tiles.sort_unstable_by_key(IVec2::to_array);
        tiles
    }
}

impl Sensor {
    /// Whether it is set off by being in its volume, or by leaving that.
    pub fn is_volume(&self) -> bool {
        matches!(self.sense, Sense::Entered | Sense::Left | Sense::Occupied)
    }

    /// Whether a player with its eye there can use it or shoot it, as the sensor asks.
    pub fn is_seen_from(&self, level: &Level<'_>, cells: &[Cell], eye: Vec3) -> bool {
        let reach = match self.sense {
            Sense::Used => level.tuning.use_reach,
            Sense::Shot => level.shot_reach(),
            _ => return false,
        };
        let volume = self.volume(&[]);
        let way = (volume.bounds().centre() - eye).normalize_or(Vec3::X);
        volume.seen(level.world(cells), eye, way, reach).is_some()
    }

    /// Where it is while those gates are open.
    pub fn volume(&self, gates: &[Gate]) -> &Volume {
        &self.volumes[self.platform.map_or(0, |platform| station_of(gates, platform))]
    }
}

/// The index of a team's flag among the entities.
pub fn flag_of(entities: &Entities, team: Team) -> Option<u32> {
    entities.0.iter().position(|it| it.is_flag_of(team)).map(|at| at as u32)
}

/// The first station of a platform at which all of those gates are open.
pub fn station_of(gates: &[Gate], platform: u32) -> usize {
    let own = gates.iter().filter(|gate| gate.platform == platform);
    own.fold(u8::MAX, |open, gate| open & gate.stations).trailing_zeros() as usize % 8
}

/// Whether two sets of gates can be open at once.
pub fn agree(some: &[Gate], others: &[Gate]) -> bool {
    let clashes = |a: &Gate, b: &Gate| a.platform == b.platform && a.stations & b.stations == 0;
    !some.iter().any(|a| others.iter().any(|b| clashes(a, b)))
}

/// A tile and the eight round it.
pub fn neighbourhood(at: IVec2) -> impl Iterator<Item = IVec2> {
    (0..9).map(move |index| at + IVec2::new(index / 3 - 1, index % 3 - 1))
}
