//! Adds keyframed blocks, constraints and a rig to a world.

use glam::{Affine3A, Quat, Vec3};
use rapier3d::parry::shape::Cuboid;
use schemas::Bounds;
use schemas::collision::{CollisionMesh, Face, Moving};
use schemas::dummy::PARTS;
use schemas::logic::Role;
use schemas::motion::{Carrier, Keyed, Node, SCENE_CLOCK, Sampled};
use schemas::render::FIXED;
use schemas::rig::{Bone, Clip, FittedPart, Rig, Use};
use schemas::sections::{Constraint, Freedom, KeyedPart, NONE, Playback, Side};

use crate::{Builder, sliding};

/// Frames a second.
const RATE: f32 = 24.0;

/// Where something is and how it is turned, on each frame of so many seconds.
pub struct Action {
    frames: Vec<(Vec3, Quat)>,
    shown: Vec<f32>,
}

impl Action {
    pub fn new(seconds: f32, pose: impl Fn(f32) -> (Vec3, Quat)) -> Self {
        let frames = (0..=(seconds * RATE).round() as u32).map(|at| pose(at as f32 / RATE));
        Self { frames: frames.collect(), shown: vec![1.0] }
    }

    pub fn sliding(seconds: f32, place: impl Fn(f32) -> Vec3) -> Self {
        Self::new(seconds, |time| (place(time), Quat::IDENTITY))
    }

    pub fn shown_while(self, is_shown: impl Fn(f32) -> bool) -> Self {
        let shown = (0..self.frames.len()).map(|at| is_shown(at as f32 / RATE).into());
        Self { shown: shown.collect(), ..self }
    }

    fn length(&self) -> f32 {
        (self.frames.len() - 1) as f32
    }

    fn track(&self, width: usize, rows: Vec<f32>) -> Sampled {
        Sampled { width, rows, period: self.length(), is_stepped: false }
    }

    /// A location, a quaternion and a scale.
    fn tracks(&self) -> Vec<Sampled> {
        let along = |axis: usize| self.track(1, self.frames.iter().map(|it| it.0[axis]).collect());
        vec![
            along(0),
            along(1),
            along(2),
            self.track(4, self.frames.iter().flat_map(|it| it.1.to_array()).collect()),
            self.track(3, vec![1.0; 3]),
        ]
    }
}

impl Builder {
    /// Adds a block that the scene's timeline moves. `block` is in the action's space.
    pub fn keyed(self, block: Bounds, action: &Action) -> Self {
        self.on_clock(block, action, SCENE_CLOCK)
    }

    /// Gives the last mesh 4 times its triangles, so many times over.
    pub fn subdivided(mut self, times: u32) -> Self {
        let mesh = self.meshes.pop().unwrap();
        let corners = |face: &Face| face.corners.map(|at| Vec3::from(mesh.vertices[at as usize]));
        let mut triangles = Vec::from_iter(mesh.faces.iter().map(corners));
        for _ in 0..times {
            let quarters = |[a, b, c]: [Vec3; 3]| {
                let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
                [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
            };
            triangles = triangles.into_iter().flat_map(quarters).collect();
        }
        let faces =
            Vec::from_iter((0..triangles.len() as u32).map(|at| [0, 1, 2].map(|it| 3 * at + it)));
        self.meshes.push(CollisionMesh::new(triangles.concat(), &faces));
        self
    }

    /// Adds a block whose action an actuator plays by the node `input`.
    pub fn played(mut self, block: Bounds, action: &Action, how: Playback, input: u16) -> Self {
        let mover = self.setup.logic.movers.len();
        self.setup.logic.movers.push(sliding(Vec3::ZERO, (action.length() / RATE * 60.0) as u32));
        self.kinematics.playbacks.resize(mover, Playback::BackAndForth);
        self.kinematics.playbacks.push(how);
        self.node(Role::Move { mover: mover as u16 }, &[input]).on_clock(
            block,
            action,
            mover as u32,
        )
    }

    fn on_clock(mut self, block: Bounds, action: &Action, clock: u32) -> Self {
        let mut tracks = action.tracks();
        tracks.push(action.track(3, vec![0.0; 3]));
        tracks.push(Sampled { is_stepped: true, ..action.track(1, action.shown.clone()) });
        let graph = &mut self.kinematics.graph;
        let own = Keyed { channels: graph.tracks.add(&tracks), clock };
        let carrier = Carrier::Node(graph.nodes.len() as u32).into();
        let offset = Affine3A::IDENTITY.to_cols_array();
        graph.rate = RATE;
        graph.nodes.append(&[Node {
            parent: FIXED,
            follows: FIXED,
            instancer: FIXED,
            offset,
            own,
        }]);

        let radius = block.low().abs().max(block.high().abs()).length();
        let reach = Bounds::of(action.frames.iter().map(|(place, _)| *place)).grown(radius);
        let transform = Affine3A::from_translation(block.centre()).to_cols_array();
        let moving = Moving { transform, mesh: self.meshes.len() as u32, mover: carrier };
        self.kinematics.parts.append(&[KeyedPart { moving, reach }]);
        let (vertices, faces) = Cuboid::new(block.size() / 2.0).to_trimesh();
        self.meshes.push(CollisionMesh::new(vertices, &faces));
        self
    }

    /// Joins two bodies, or with `None` a body to the map, at a place. Its axes are the world's.
    pub fn constrained(mut self, bodies: [Option<usize>; 2], at: Vec3, axes: [Freedom; 6]) -> Self {
        let side = |body: Option<usize>| {
            let origin = body.map_or(Vec3::ZERO, |at| self.setup.bodies[at].position.into());
            Side {
                body: body.map_or(NONE, |at| at as u32),
                carrier: FIXED,
                passive: NONE,
                position: (at - origin).into(),
                rotation: Quat::IDENTITY.into(),
            }
        };
        let constraint = Constraint {
            sides: bodies.map(side),
            axes,
            breaking_force: 0.0,
            breaking_impulse: 0.0,
            collides: 0,
        };
        self.physics.constraints.append(&[constraint]);
        self
    }

    /// Changes the constraint that was added last.
    pub fn with_constraint(mut self, change: impl FnOnce(&mut Constraint)) -> Self {
        let mut all = self.physics.constraints.to_vec();
        change(all.last_mut().expect("there is a constraint"));
        self.physics.constraints = all.into();
        self
    }

    /// Gives the players a rig of the dummy's shape. Its one bone does `action`, whatever they do.
    pub fn rigged(mut self, action: &Action) -> Self {
        let bone = Bone { parent: NONE, part: 0, standing: Affine3A::IDENTITY.to_cols_array() };
        let parts = PARTS.map(|part| FittedPart {
            bone: 0,
            ends: part.ends.map(Into::into),
            radius: part.radius,
            joint: part.joint.map_or(part.centre(), |joint| joint.at).into(),
        });
        let mut rig =
            Rig { bones: vec![bone].into(), parts: parts.to_vec().into(), ..Rig::default() };
        let channels = rig.tracks.add(&action.tracks());
        rig.clips =
            vec![Clip { channels, rate: RATE, frames: action.length() }; Use::ALL.len()].into();
        self.rigs.usual = Some(rig);
        self
    }
}
