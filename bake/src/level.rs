//! A scene after the rules have run: plain data that the stages build with no further decisions.

use glam::Affine3A;
use schemas::lighting::Lighting;
use schemas::material::Material;
use schemas::program::Program;
use schemas::render::Instance;
use schemas::sections::{Actuators, LampSections, WideViewTable, WorldSections};
use schemas::world::Setup;

use crate::facts::shading::InstanceValue;
use crate::facts::{Attribute, Facts};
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
    /// The bounds, and in a draft perhaps the spawn, are filled in once the collision is built.
    pub setup: Setup,
}

#[derive(Default)]
pub struct Art<'a> {
    pub textures: Vec<TextureSource<'a>>,
    pub materials: Vec<MaterialSource>,
    pub drawn: Vec<Drawn>,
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
    pub casts_shadows: bool,
    pub instances: Vec<Instance>,
    /// What the material reads of each instance, interleaved.
    pub instance_values: Vec<[f32; 4]>,
}

pub struct Solid {
    pub selection: Selection,
    pub transforms: Vec<Affine3A>,
    pub mover: Option<usize>,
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
        copies * facts.geometry(solid.selection.geometry).triangles.len()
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
