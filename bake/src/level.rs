//! A scene after the rules have run: plain data that the stages build with no further decisions.

use std::borrow::Cow;

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::lighting::Lighting;
use schemas::material::Material;
use schemas::program::Program;
use schemas::render::Instance;
use schemas::sections::{
    Actuators, Animation, Deformations, Entity, Kinematics, Ladder, LampSections, MatchRules,
    Patrol, Physics, Piece, Rigs, Script, Speaker, Surface, WideViewTable, WorldSections,
};
use schemas::tuning::Tuning;
use schemas::world::Setup;

use crate::facts::shading::InstanceValue;
use crate::facts::{Attribute, Facts};
use crate::finding::Subject;
use crate::texture_source::TextureSource;

/// The largest condition number at which a transform can be inverted in single precision.
const MAX_CONDITION_NUMBER: f32 = 1e3;

pub struct Level<'a> {
    pub art: Art<'a>,
    pub solids: Vec<Solid>,
    pub lighting: Lighting,
    pub lamp_sections: LampSections,
    pub world_sections: WorldSections,
    pub wide_view_table: Option<WideViewTable>,
    pub actuators: Actuators,
    pub ladders: Vec<Ladder>,
    pub patrols: Vec<Patrol>,
    pub game: Game,
    pub animation: Animation,
    /// Its parts are filled in once the collision is built.
    pub kinematics: Kinematics,
    /// So are its surfaces, and its compounds from `compounds`.
    pub physics: Physics,
    pub compounds: Vec<Compound>,
    pub rigs: Rigs,
    /// Whether anything that is drawn goes along with a character.
    pub is_any_worn: bool,
    pub sounds: Vec<SoundSource<'a>>,
    /// Their sounds are indices into `sounds`, as are those of `floors`.
    pub speakers: Vec<Speaker>,
    pub floors: Vec<FloorSource>,
    /// The bounds, and in a draft perhaps the spawn, are filled in once the collision is built.
    pub setup: Setup,
}

impl Level<'_> {
    /// With nothing in it.
    pub fn new(draft: bool) -> Self {
        let setup = Setup {
            draft,
            bounds: Bounds::EMPTY,
            gravity: [0.0; 3],
            spawns: Vec::new(),
            dummies: Vec::new(),
            water: Vec::new(),
            bodies: Vec::new(),
            logic: Default::default(),
        };
        Self {
            art: Art::default(),
            solids: Vec::new(),
            lighting: Lighting::default(),
            lamp_sections: LampSections::default(),
            world_sections: WorldSections::default(),
            wide_view_table: None,
            actuators: Actuators::default(),
            ladders: Vec::new(),
            patrols: Vec::new(),
            game: Game::default(),
            animation: Animation::default(),
            kinematics: Kinematics::default(),
            physics: Physics::default(),
            compounds: Vec::new(),
            rigs: Rigs::default(),
            is_any_worn: false,
            sounds: Vec::new(),
            speakers: Vec::new(),
            floors: Vec::new(),
            setup,
        }
    }
}

/// What `game.toml` and the scene make of the game.
#[derive(Default)]
pub struct Game {
    pub tuning: Tuning,
    /// For each of the tuning's weapons, its index among those of `game.toml`.
    pub weapons: Vec<usize>,
    pub matches: Option<MatchRules>,
    pub entities: Vec<Entity>,
    pub scripts: Vec<NamedScript>,
}

pub struct NamedScript {
    pub script: Script,
    /// Its controller.
    pub object: usize,
    /// Its text block's name, or its path.
    pub name: String,
}

#[derive(Default)]
pub struct Art<'a> {
    pub textures: Vec<TextureSource<'a>>,
    pub materials: Vec<MaterialSource>,
    pub drawn: Vec<Drawn>,
    /// Its meshes are filled in once they are built.
    pub deformations: Deformations,
    /// The tight box around the meshes that deform, as the game starts.
    pub deformed_extent: Option<Bounds>,
}

/// A material, and the attributes that fill its meshes' extras.
pub struct MaterialSource {
    /// Its index among the facts' materials, unless it stands in for an empty slot.
    pub origin: Option<usize>,
    pub material: Material,
    pub attributes: Vec<Attribute>,
    pub needs: MeshNeeds,
    /// What is drawn. The material's own steps are for version 1's programs.
    pub program: Program,
    /// The texture that gives a dithered material its alpha. If that is crisp, the material becomes
    /// a cut-out.
    pub cutter: Option<usize>,
}

/// What a material needs of its meshes and their instances, besides attributes.
#[derive(Default)]
pub struct MeshNeeds {
    /// The layer of tangents that the vertices hold, if the program reads them.
    pub tangents: Option<Attribute>,
    pub instance_values: Vec<InstanceValue>,
    /// The material's own bound on how far it moves a vertex, in metres. It is seldom set.
    pub max_displacement: f32,
}

/// Some of a geometry's triangles.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub geometry: usize,
    pub triangles: Triangles,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Triangles {
    All,
    /// Those whose material slot is marked here.
    InSlots(Vec<bool>),
    Listed(Vec<u32>),
}

pub struct Drawn {
    pub selection: Selection,
    pub material: usize,
    /// An index into the deformations' skins.
    pub skin: Option<u32>,
    pub casts_shadows: bool,
    pub instances: Vec<Instance>,
    /// What the material reads of each instance, interleaved.
    pub instance_values: Vec<[f32; 4]>,
}

pub struct Solid {
    pub shape: SolidShape,
    /// Relative to the carrier.
    pub transforms: Vec<Affine3A>,
    /// Its number in the world file.
    pub carrier: u32,
    pub surface: Surface,
    /// For one that is animated: all that it ever passes through.
    pub reach: Bounds,
}

#[derive(PartialEq)]
pub enum SolidShape {
    Selected(Selection),
    /// Vertices and faces that are no geometry's.
    Made(Vec<Vec3>, Vec<[u32; 3]>),
}

/// A body that may have several convex pieces.
#[derive(Clone)]
pub struct Compound {
    pub body: u32,
    pub pieces: Vec<PieceSource>,
}

#[derive(Clone)]
pub struct PieceSource {
    pub whole: Piece,
    /// For one that is to be cut into convex pieces: its geometry, and the scale of that.
    pub cut: Option<(usize, Vec3)>,
}

pub struct SoundSource<'a> {
    /// Its index among the facts' sounds.
    pub sound: usize,
    pub file: Cow<'a, [u8]>,
    pub is_mono: bool,
    /// The first Speaker or material that plays it.
    pub user: Subject,
}

/// Triangles whose material names its footsteps.
pub struct FloorSource {
    pub sound: u32,
    pub selection: Selection,
    pub instances: Vec<Instance>,
}

impl Selection {
    /// Selects the triangles of the material slots that are both `used` and `wanted`.
    pub fn of_slots(
        geometry: usize,
        used: &[bool],
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let chosen: Vec<bool> = (0..used.len()).map(|slot| used[slot] && wanted(slot)).collect();
        chosen.contains(&true).then(|| {
            let triangles =
                if chosen == used { Triangles::All } else { Triangles::InSlots(chosen) };
            Self { geometry, triangles }
        })
    }

    pub fn triangles(&self, geometry: &crate::facts::Geometry<'_>) -> Vec<u32> {
        let all = 0..geometry.triangles.len() as u32;
        match &self.triangles {
            Triangles::All => all.collect(),
            Triangles::InSlots(slots) => {
                all.filter(|at| slots[geometry.slot_of(*at as usize, slots.len())]).collect()
            }
            Triangles::Listed(listed) => listed.clone(),
        }
    }
}

/// An upper bound on the triangles that are built for placements that need a mesh of their own.
pub fn copied_triangles(facts: &Facts, solids: &[Solid]) -> usize {
    let copied = |solid: &Solid| {
        let copies = solid.transforms.iter().filter(|each| !is_invertible(each)).count();
        match &solid.shape {
            SolidShape::Selected(all) => copies * facts.geometry(all.geometry).triangles.len(),
            SolidShape::Made(_, faces) => faces.len(),
        }
    };
    solids.iter().map(copied).sum()
}

/// Whether queries can be transformed into the mesh's local space. If not, the transform is applied
/// to a copy of the mesh.
pub fn is_invertible(transform: &Affine3A) -> bool {
    let size = |matrix: glam::Mat3A| {
        matrix.to_cols_array().iter().fold(0.0, |most: f32, part| most.max(part.abs()))
    };
    let inverse = transform.inverse();
    inverse.to_cols_array().iter().all(|part| part.abs() < 1e9)
        && size(transform.matrix3) * size(inverse.matrix3) < MAX_CONDITION_NUMBER
}
