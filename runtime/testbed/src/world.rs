//! Builds a world file from boxes, slopes and bodies.

use glam::{Affine3A, Quat, Vec2, Vec3};
use rapier3d::parry::shape::Cuboid;
use runtime::sim::Map;
use schemas::archive::Fault;
use schemas::collision::{Collision, CollisionMesh, Moving};
use schemas::logic::{Mover, Node, Pickup, Role, Sense};
use schemas::sections::{
    Actuator, Actuators, Entities, Kinematics, Ladder, Ladders, MatchRules, Patrol, Patrols,
    Physics, Rigs, Scripts, Sections,
};
use schemas::tuning::Tuning;
use schemas::world::{Body, Marker, Setup, Shape, Water, World};
use schemas::{Archive, Bounds};

pub struct Builder {
    pub(crate) meshes: Vec<CollisionMesh>,
    placed: Vec<(usize, Affine3A)>,
    moving: Vec<Moving>,
    pub setup: Setup,
    pub kinematics: Kinematics,
    pub physics: Physics,
    pub rigs: Rigs,
    pub patrols: Vec<Patrol>,
    ladders: Vec<Ladder>,
    actuators: Actuators,
    pub tuning: Tuning,
    pub rules: Option<MatchRules>,
    pub(crate) entities: Entities,
    pub(crate) scripts: Scripts,
}

impl Default for Builder {
    /// Nothing but a spawn at the origin, facing +Y.
    fn default() -> Self {
        let spawns = vec![marker(Vec3::ZERO, 0.0)];
        let setup = Setup {
            draft: false,
            bounds: Bounds::EMPTY,
            gravity: [0.0, 0.0, -9.81],
            spawns,
            dummies: Vec::new(),
            water: Vec::new(),
            bodies: Vec::new(),
            logic: Default::default(),
        };
        Self {
            meshes: Vec::new(),
            placed: Vec::new(),
            moving: Vec::new(),
            setup,
            kinematics: Kinematics::default(),
            physics: Physics::default(),
            rigs: Rigs::default(),
            patrols: Vec::new(),
            ladders: Vec::new(),
            actuators: Actuators::default(),
            tuning: Tuning::default(),
            rules: None,
            entities: Entities::default(),
            scripts: Scripts::default(),
        }
    }
}

fn marker(at: Vec3, yaw: f32) -> Marker {
    Marker { name: String::new(), position: at.into(), yaw }
}

impl Builder {
    /// Level ground 80 m across, in squares of 2 m.
    pub fn flat() -> Self {
        Self::default().terrain(40, 2.0, |_| 0.0)
    }

    /// Ground that rises along +Y by `degrees`.
    pub fn slope(degrees: f32) -> Self {
        Self::default().terrain(40, 2.0, |at| at.y * libm::tanf(degrees.to_radians()))
    }

    /// A grid of squares around the origin.
    pub fn terrain(self, cells: u32, cell: f32, height: impl Fn(Vec2) -> f32) -> Self {
        let side = cells + 1;
        let place = |at: u32| {
            (Vec2::new((at % side) as f32, (at / side) as f32) - cells as f32 / 2.0) * cell
        };
        let vertices = (0..side * side).map(place).map(|at| at.extend(height(at))).collect();
        let corners = (0..cells * cells).map(|at| at + at / cells);
        let faces: Vec<_> = corners
            .flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]])
            .collect();
        self.mesh((vertices, faces), [Affine3A::IDENTITY])
    }

    pub fn mesh(
        mut self,
        (vertices, faces): (Vec<Vec3>, Vec<[u32; 3]>),
        places: impl IntoIterator<Item = Affine3A>,
    ) -> Self {
        self.placed.extend(places.into_iter().map(|place| (self.meshes.len(), place)));
        self.meshes.push(CollisionMesh::new(vertices, &faces));
        self
    }

    pub fn block(self, min: [f32; 3], max: [f32; 3]) -> Self {
        let bounds = Bounds { min, max };
        self.mesh(
            Cuboid::new(bounds.size() / 2.0).to_trimesh(),
            [Affine3A::from_translation(bounds.centre())],
        )
    }

    /// Adds a block that moves by `by` in two seconds while a player is within `volume`.
    pub fn mover(self, block: Bounds, by: Vec3, volume: Bounds) -> Self {
        let volume = Affine3A::from_scale_rotation_translation(
            volume.size() / 2.0,
            Quat::IDENTITY,
            volume.centre(),
        )
        .to_cols_array();
        let sensor = Role::Sense { sense: Sense::Occupied, volume, mover: None };
        self.driven(block, sliding(by, 120), sensor)
    }

    /// Adds a block that moves as `path` says while a node with the role `signal` is on.
    pub fn driven(self, block: Bounds, path: Mover, signal: Role) -> Self {
        let input = self.setup.logic.nodes.len() as u16;
        self.node(signal, &[]).follower(block, path, input)
    }

    /// Adds a block that moves as `path` says while the node `input` is on.
    pub fn follower(self, block: Bounds, path: Mover, input: u16) -> Self {
        let place = Affine3A::from_translation(block.centre());
        self.moving_box(block.size() / 2.0, place, path, &[input])
    }

    fn moving_box(mut self, half: Vec3, place: Affine3A, path: Mover, inputs: &[u16]) -> Self {
        let (vertices, faces) = Cuboid::new(half).to_trimesh();
        let mover = self.setup.logic.movers.len() as u16;
        let transform = place.to_cols_array();
        self.moving.push(Moving { transform, mesh: self.meshes.len() as u32, mover: mover.into() });
        self.meshes.push(CollisionMesh::new(vertices, &faces));
        self.setup.logic.movers.push(path);
        self.node(Role::Move { mover }, inputs)
    }

    pub fn node(mut self, role: Role, inputs: &[u16]) -> Self {
        self.setup.logic.nodes.push(Node { name: String::new(), inputs: inputs.into(), role });
        self
    }

    /// Names the last node.
    pub fn named(mut self, name: &str) -> Self {
        self.setup.logic.nodes.last_mut().expect("there is one").name = name.into();
        self
    }

    pub fn last_node(&self) -> u16 {
        self.setup.logic.nodes.len() as u16 - 1
    }

    /// Adds a node for one that no role can hold.
    pub fn actuator(self, actuator: Actuator, inputs: &[u16]) -> Self {
        let mut world = self.node(Role::Or, inputs);
        world.actuators.0.push((world.last_node(), actuator));
        world
    }

    /// Adds a sensor of a box that stands still.
    pub fn sensor(self, sense: Sense, min: [f32; 3], max: [f32; 3]) -> Self {
        self.node(
            Role::Sense { sense, volume: cube_of(min, max).to_cols_array(), mover: None },
            &[],
        )
    }

    /// Adds the cube from -1 to 1, so placed.
    pub fn cube(self, cube: Affine3A) -> Self {
        self.mesh(Cuboid::new(Vec3::ONE).to_trimesh(), [cube])
    }

    /// The same, which moves as `path` says while any of the nodes `inputs` is on.
    pub fn moving_cube(self, cube: Affine3A, path: Mover, inputs: &[u16]) -> Self {
        self.moving_box(Vec3::ONE, cube, path, inputs)
    }

    /// Lets players climb such a cube, whose X is along the rungs. It adds nothing solid.
    pub fn ladder(mut self, cube: Affine3A) -> Self {
        let axes = [cube.x_axis, cube.y_axis, cube.z_axis];
        let half = axes.map(|axis| axis.length());
        self.ladders.push(Ladder {
            centre: cube.translation.into(),
            axes: axes.map(|axis| axis.normalize().into()),
            half,
        });
        self
    }

    /// Adds one that gives 50 health, and is back after 20 s.
    pub fn pickup(mut self, name: &str, position: [f32; 3]) -> Self {
        self.setup.logic.pickups.push(Pickup {
            name: name.into(),
            position,
            health: 50,
            ticks: 1200,
        });
        self
    }

    /// Adds one flat rectangle with no thickness, from its centre and half of each side.
    pub fn plane(self, centre: Vec3, across: Vec3, along: Vec3) -> Self {
        let corners = [-across - along, across - along, across + along, along - across];
        self.mesh(
            (corners.into(), vec![[0, 1, 2], [0, 2, 3]]),
            [Affine3A::from_translation(centre)],
        )
    }

    pub fn water(mut self, min: [f32; 3], max: [f32; 3]) -> Self {
        self.setup.water.push(Water { name: String::new(), bounds: Bounds { min, max } });
        self
    }

    pub fn bodies(mut self, bodies: impl IntoIterator<Item = Body>) -> Self {
        self.setup.bodies.extend(bodies);
        self
    }

    pub fn dummy(mut self, top: [f32; 3]) -> Self {
        self.setup.dummies.push(marker(top.into(), std::f32::consts::PI));
        self
    }

    /// Replaces the spawns. Each is a position and a yaw.
    pub fn spawns(mut self, spawns: &[([f32; 3], f32)]) -> Self {
        self.setup.spawns = spawns.iter().map(|(at, yaw)| marker((*at).into(), *yaw)).collect();
        self
    }

    pub fn root(self) -> World {
        let (collision, bounds) = Collision::new(self.meshes, self.placed);
        World {
            collision: Collision { moving: self.moving.into(), ..collision },
            setup: Setup { bounds, ..self.setup },
        }
    }

    pub fn archive(self) -> Archive<World> {
        let sections = self.sections().expect("the sections are valid");
        Archive::with_sections(&self.root(), &sections).expect("the world is valid")
    }

    fn sections(&self) -> Result<Sections, Fault> {
        let mut sections = Sections::default();
        if !self.kinematics.graph.nodes.is_empty() {
            sections.add(&self.kinematics)?;
        }
        if !self.physics.is_empty() {
            sections.add(&self.physics)?;
        }
        if self.rigs.usual.is_some() {
            sections.add(&self.rigs)?;
        }
        if !self.ladders.is_empty() {
            sections.add(&Ladders(self.ladders.clone().into()))?;
        }
        if !self.patrols.is_empty() {
            sections.add(&Patrols(self.patrols.clone()))?;
        }
        if !self.actuators.0.is_empty() {
            sections.add(&self.actuators)?;
        }
        if self.tuning != Tuning::default() {
            sections.add(&self.tuning)?;
        }
        if let Some(rules) = &self.rules {
            sections.add(rules)?;
        }
        if !self.entities.0.is_empty() {
            sections.add(&self.entities)?;
        }
        if !self.scripts.0.is_empty() {
            sections.add(&self.scripts)?;
        }
        Ok(sections)
    }

    pub fn map(self) -> Map {
        Map::new(self.archive())
    }
}

/// The transform of the cube from -1 to 1 to a box.
pub fn cube_of(min: [f32; 3], max: [f32; 3]) -> Affine3A {
    let bounds = Bounds { min, max };
    Affine3A::from_translation(bounds.centre()) * Affine3A::from_scale(bounds.size() / 2.0)
}

/// With no inputs, it is on from the first tick.
pub const ALWAYS: Role = Role::Not;

/// A path that goes `by` in `ticks`, and waits half a second at its end.
pub fn sliding(by: Vec3, ticks: u32) -> Mover {
    let positions = [Vec3::ZERO.into(), by.into()];
    Mover { name: String::new(), positions, rotations: [Quat::IDENTITY.into(); 2], ticks, wait: 30 }
}

/// A path that turns about `hinge` in `ticks`.
pub fn swinging(hinge: Vec3, turn: Quat, ticks: u32) -> Mover {
    let rotations = [Quat::IDENTITY.into(), turn.into()];
    Mover { positions: [hinge.into(); 2], rotations, ..sliding(Vec3::ZERO, ticks) }
}

/// An upright cube.
pub fn cube(side: f32, mass: f32, at: Vec3) -> Body {
    body(Shape::Box { half_extents: [side / 2.0; 3] }, mass, at.into(), Quat::IDENTITY)
}

/// A body with the defaults of a new rigid body in Blender.
pub fn body(shape: Shape, mass: f32, at: [f32; 3], rotation: Quat) -> Body {
    let name = String::new();
    let rotation = rotation.into();
    Body {
        name,
        shape,
        position: at,
        rotation,
        mass,
        friction: 0.5,
        restitution: 0.0,
        linear_damping: 0.04,
        angular_damping: 0.1,
    }
}

/// 0.8 m each way, and 20 kg.
pub fn wooden_crate(at: [f32; 3]) -> Body {
    body(Shape::Box { half_extents: [0.4; 3] }, 20.0, at, Quat::IDENTITY)
}

/// 0.2 m in radius, and 30 kg.
pub fn ball(at: [f32; 3]) -> Body {
    body(Shape::Sphere { radius: 0.2 }, 30.0, at, Quat::IDENTITY)
}

/// A bulging hull of 12 staves, 1 m long, 0.4 m in radius and 60 kg.
pub fn barrel(at: [f32; 3], rotation: Quat) -> Body {
    let ring = |(radius, z): (f32, f32)| {
        (0..12).map(move |at| {
            (Vec2::from_angle((at as f32 + 0.5) * std::f32::consts::TAU / 12.0) * radius)
                .extend(z)
                .into()
        })
    };
    let points =
        [(0.33, -0.5), (0.4, -0.17), (0.4, 0.17), (0.33, 0.5)].into_iter().flat_map(ring).collect();
    body(Shape::ConvexHull { points }, 60.0, at, rotation)
}
