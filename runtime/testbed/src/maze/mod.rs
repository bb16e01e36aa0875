//! Seeded mazes of two storeys, with doors, stairs, a ladder, a lift and pits, and with flaws that are
//! planted on purpose beside things that only look like them.

mod fittings;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use glam::{Affine3A, IVec3, Vec3};

use crate::Builder;
use fittings::{Passage, Pit, Shaft, Site};

/// The rooms along each side.
const ROOMS: i32 = 4;
/// A room's side, in metres.
const ROOM: f32 = 6.0;
const STOREY: f32 = 3.2;

pub struct Maze {
    pub world: Builder,
    /// The names of the pickups, switches and spawns that no route leads to.
    pub unreachable: BTreeSet<String>,
    /// The middle of each trap's floor.
    pub traps: Vec<Vec3>,
}

/// A room and the one that it is entered from, in the order in which they were joined.
type Tree = Vec<(IVec3, IVec3)>;

struct Plan {
    random: Rng,
    site: Site,
    /// By the sum of its two rooms.
    passages: BTreeMap<[i32; 3], Passage>,
    /// The rooms whose middles have something in them already.
    furnished: BTreeSet<[i32; 3]>,
    /// Those with a hole in their floor.
    holed: BTreeSet<[i32; 3]>,
    unreachable: BTreeSet<String>,
    traps: Vec<Vec3>,
}

pub fn maze(seed: u64) -> Maze {
    let mut random = Rng::with_seed(seed);
    // Half of them lie askew to every grid.
    let turn = if random.bool() { random.f32() * std::f32::consts::TAU } else { 0.0 };
    let shift = Vec3::new(random.f32(), random.f32(), random.f32()) * 10.0;
    let frame = Affine3A::from_translation(shift) * Affine3A::from_rotation_z(turn);
    let mut plan = Plan {
        random,
        site: Site::new(frame),
        passages: BTreeMap::new(),
        furnished: [[0; 3]].into(),
        holed: BTreeSet::new(),
        unreachable: BTreeSet::new(),
        traps: Vec::new(),
    };
    plan.site.spawn("Start", middle(IVec3::ZERO));
    let mut tree = plan.grow(&[IVec3::ZERO]);
    plan.plant_rooms(&mut tree);
    let mut open = Vec::from_iter(tree.iter().map(|(room, _)| *room));
    plan.random.shuffle(&mut open);
    let shafts = [Shaft::Stairs, Shaft::Ladder, plan.pick(&[Shaft::Lift, Shaft::CalledLift])];
    let heads = shafts.map(|shaft| {
        let room = open.pop().expect("most rooms are open");
        plan.site.shaft(middle(room), shaft);
        plan.furnished.extend([room.to_array(), (room + IVec3::Z).to_array()]);
        plan.holed.insert((room + IVec3::Z).into());
        room + IVec3::Z
    });
    for room in open.into_iter().take(3) {
        plan.dig(room);
    }
    tree.extend(plan.grow(&heads));
    plan.join(&tree);
    plan.finish(&tree)
}

fn middle(room: IVec3) -> Vec3 {
    room.as_vec3() * Vec3::new(ROOM, ROOM, STOREY)
}

impl Plan {
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    /// Joins every room of a storey to one of `roots`, by one way alone.
    fn grow(&mut self, roots: &[IVec3]) -> Tree {
        let mut joined = roots.to_vec();
        let mut tree = Tree::new();
        while joined.len() < (ROOMS * ROOMS) as usize {
            let from = self.pick(&joined);
            let room = from + self.pick(&[IVec3::X, IVec3::Y, IVec3::NEG_X, IVec3::NEG_Y]);
            if (0..ROOMS).contains(&room.x)
                && (0..ROOMS).contains(&room.y)
                && !joined.contains(&room)
            {
                joined.push(room);
                tree.push((room, from));
            }
        }
        tree
    }

    /// Spoils up to three dead ends, and takes them out of the tree.
    fn plant_rooms(&mut self, tree: &mut Tree) {
        let is_leaf = |(room, _): &&(IVec3, IVec3)| tree.iter().all(|(_, from)| from != room);
        let leaves = Vec::from_iter(tree.iter().filter(is_leaf).copied());
        for (room, from) in leaves.into_iter().take(self.random.usize(..=3)) {
            tree.retain(|(other, _)| *other != room);
            let name = format!("Prize {room}");
            let inward = (room - from).as_vec3();
            let wall = middle(room).midpoint(middle(from));
            let passage = match self.random.u8(..6) {
                0 => None,
                1 => Some(Passage { width: 0.64, heights: [0.0, 2.4], aside: 0.0 }),
                2 => Some(Passage { width: 1.5, heights: [0.0, 1.05], aside: 0.0 }),
                3 => {
                    // Its only switch is behind it.
                    let switch = self.site.switch(
                        &format!("Key {room}"),
                        middle(room) + inward * 2.8,
                        -inward,
                    );
                    self.unreachable.insert(format!("Key {room}"));
                    self.site.door(wall, inward, &[switch], 2.0);
                    Some(Passage::DOORWAY)
                }
                4 => {
                    // It opens from outside alone, which is no flaw: a friend can open it.
                    let zone = self.site.zone(&format!("Mat {room}"), wall - inward * 1.5, 0.7);
                    self.site.door(wall, inward, &[zone], 2.0);
                    self.passages.insert((room + from).into(), Passage::DOORWAY);
                    self.site.pickup(&name, middle(room));
                    continue;
                }
                _ => {
                    self.site.spawn(&format!("Cell {room}"), middle(room));
                    self.unreachable.insert(format!("Cell {room}"));
                    continue;
                }
            };
            self.passages.extend(passage.map(|passage| ((room + from).into(), passage)));
            self.site.pickup(&name, middle(room));
            self.unreachable.insert(name);
        }
    }

    fn dig(&mut self, room: IVec3) {
        let pit = self.pick(&[
            Pit::Bare,
            Pit::Bare,
            Pit::Shallow,
            Pit::Ladder,
            Pit::Lava,
            Pit::Teleport,
            Pit::Pad,
        ]);
        let floor = self.site.pit(&format!("Pit {room}"), middle(room), pit);
        if pit == Pit::Bare {
            self.traps.push(self.site.in_world(floor));
        }
        self.furnished.insert(room.into());
        self.holed.insert(room.into());
    }

    /// Gives each step of the tree a way through, which can be taken in both directions.
    fn join(&mut self, tree: &Tree) {
        for (room, from) in tree.iter().copied() {
            let inward = (room - from).as_vec3();
            let wall = middle(room).midpoint(middle(from));
            let aside = self.random.f32() * 2.0 - 1.0;
            let passage = match self.random.u8(..10) {
                0 => Passage { width: 0.76 + 0.2 * self.random.f32(), heights: [0.0, 2.2], aside },
                1 => Passage { width: 1.4, heights: [0.0, 1.2], aside },
                2 => Passage { width: 1.6, heights: [0.9, 2.9], aside },
                3 => {
                    let zone = self.site.zone(&format!("Zone {room}"), wall, 1.4);
                    self.site.door(wall, inward, &[zone], 1.0);
                    Passage::DOORWAY
                }
                4 | 5 => {
                    // The near switch may be a room back.
                    let before = tree.iter().find(|(other, _)| *other == from).map(|(_, it)| *it);
                    let near = before.filter(|_| self.random.bool()).unwrap_or(from);
                    let along = inward.cross(Vec3::Z) * 2.3;
                    let switches =
                        [("Open", near, 1.0), ("Back", room, -1.0)].map(|(name, at, side)| {
                            self.site.switch(
                                &format!("{name} {room}"),
                                middle(at) + inward * side * 2.8 + along,
                                -inward * side,
                            )
                        });
                    self.site.door(wall, inward, &switches, if near == from { 3.0 } else { 15.0 });
                    Passage::DOORWAY
                }
                _ => Passage { width: 1.1 + self.random.f32(), heights: [0.0, 2.4], aside },
            };
            self.passages.insert((room + from).into(), passage);
        }
    }

    fn finish(mut self, tree: &Tree) -> Maze {
        for (room, _) in tree {
            if !self.furnished.contains(&room.to_array()) && self.random.u8(..3) == 0 {
                self.site.pickup(&format!("Health {room}"), middle(*room));
            }
        }
        for at in 0..(ROOMS + 1).pow(2) * 3 {
            let room = IVec3::new(
                at % (ROOMS + 1),
                at / (ROOMS + 1) % (ROOMS + 1),
                at / (ROOMS + 1).pow(2),
            );
            if room.x < ROOMS && room.y < ROOMS && !self.holed.contains(&room.to_array()) {
                self.site.floor(middle(room), None);
            }
            for (way, has_wall) in [(IVec3::X, room.y < ROOMS), (IVec3::Y, room.x < ROOMS)] {
                if has_wall && room.z < 2 {
                    let passage = self.passages.get(&(room * 2 - way).to_array()).copied();
                    self.site.wall(
                        middle(room).midpoint(middle(room - way)),
                        way.as_vec3(),
                        passage,
                    );
                }
            }
        }
        Maze { world: self.site.world, unreachable: self.unreachable, traps: self.traps }
    }
}
