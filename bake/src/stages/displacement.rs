//! Grows the boxes of meshes whose material moves their vertices, so that culling keeps them.
//!
//! How far a program may move a vertex cannot be read from it, so it is run at some of the
//! vertices, with each image at its extremes.

use glam::{Affine3A, Vec3, Vec4};
use rayon::prelude::*;
use schemas::program::input::{Quantity, Space};
use schemas::program::{self, Input, Instruction};
use schemas::render::{Chunk, Mesh};
use schemas::world::MAX_DISTANCE;

use crate::cache::Key;
use crate::facts::{Attribute, Facts, Geometry};
use crate::level::{Art, Drawn, MaterialSource};

/// How many points of each drawn selection are tried.
const TRIALS: usize = 512;
/// The factor that allows for the points that were not tried.
const MARGIN: f32 = 1.5;

/// Returns whether each mesh is displaced. `mesh_of` has the index of each drawn selection's mesh,
/// and `halves` gives a texture's 16-bit floats, if it has any.
pub fn grow_bounds<'t>(
    facts: &Facts,
    art: &Art<'_>,
    meshes: &mut [Mesh],
    mesh_of: &[usize],
    halves: impl Fn(u32) -> Option<&'t [u16]>,
) -> Vec<bool> {
    let extremes_of = |source: &MaterialSource| {
        let read =
            source.material.samplers.iter().filter(|_| source.program.displacement.is_some());
        extremes(read.filter_map(|sampler| halves(sampler.texture)).flatten())
    };
    let extremes: Vec<_> = art.materials.iter().map(extremes_of).collect();
    let reach = |drawn: &Drawn| {
        reach(facts, drawn, &art.materials[drawn.material], extremes[drawn.material])
    };
    let reaches: Vec<_> = art.drawn.par_iter().map(reach).collect();
    let mut growths: Vec<Option<f32>> = vec![None; meshes.len()];
    for (reach, mesh) in reaches.into_iter().zip(mesh_of) {
        if reach > growths[*mesh] {
            growths[*mesh] = reach;
        }
    }
    for (mesh, growth) in meshes.iter_mut().zip(&growths) {
        let Some(growth) = *growth else { continue };
        let grown = |chunk: &Chunk| Chunk { bounds: chunk.bounds.grown(growth), ..*chunk };
        mesh.chunks = mesh.chunks.iter().map(grown).collect();
        mesh.key = Key::new("grown").with(&mesh.key).with(&[growth]).finish().into();
    }
    growths.iter().map(Option::is_some).collect()
}

/// The least and the most of some 16-bit floats, and of 0 and 1.
fn extremes<'t>(halves: impl Iterator<Item = &'t u16>) -> [f32; 2] {
    let values = halves.map(|bits| half::f16::from_bits(*bits).to_f32());
    values.fold([0.0, 1.0], |[least, most], value| [least.min(value), most.max(value)])
}

/// How far the material moves a vertex, in the mesh's own units.
fn reach(facts: &Facts, drawn: &Drawn, source: &MaterialSource, extremes: [f32; 2]) -> Option<f32> {
    let mut offset = source.program.displacement?;
    let mut instructions = source.program.instructions.clone();
    program::prune(&mut instructions, vec![&mut offset]);
    let geometry = facts.geometry(drawn.selection.geometry);
    let triangles = drawn.selection.triangles(&geometry);
    let reaches = (0..TRIALS).map(|number| {
        let triangle = triangles[number * triangles.len() / TRIALS] as usize;
        let trial = Trial {
            geometry: &geometry,
            source,
            drawn,
            extremes,
            corner: geometry.triangles[triangle][number % 3],
            instance: number * drawn.instances.len() / TRIALS,
        };
        let offset = trial.run(&instructions, number)[usize::from(offset)].truncate();
        let inverse = drawn.instances[trial.instance].affine().matrix3.inverse();
        let units_per_metre = Vec3::from([0, 1, 2].map(|axis| inverse.row(axis).length()));
        let stated = units_per_metre * source.needs.max_displacement;
        stated.max(MARGIN * (inverse * offset).abs()).max_element()
    });
    // An instance that is squashed flat has no inverse.
    Some(reaches.filter(|reach| reach.is_finite()).fold(0.0, f32::max).min(MAX_DISTANCE))
}

/// One corner of one instance.
struct Trial<'a> {
    geometry: &'a Geometry<'a>,
    source: &'a MaterialSource,
    drawn: &'a Drawn,
    /// The least and the most that its images hold.
    extremes: [f32; 2],
    corner: u32,
    instance: usize,
}

impl Trial<'_> {
    /// What is not known here is at an extreme in each float, by the next bits of `number`.
    fn run(&self, instructions: &[Instruction], number: usize) -> Vec<Vec4> {
        let mut turn = 0;
        program::evaluate(instructions, |input, given| {
            self.read(input, given).unwrap_or_else(|| {
                turn += 4;
                let bit = |at: u32| self.extremes[number >> ((turn + at) % TRIALS.ilog2()) & 1];
                Vec4::from([0, 1, 2, 3].map(bit))
            })
        })
    }

    fn read(&self, input: &Input, given: &[Vec4]) -> Option<Vec4> {
        let Self { geometry, source, drawn, corner, instance, .. } = *self;
        let transform = drawn.instances[instance].affine();
        let layer = |attribute| Some(geometry.read(geometry.layer(attribute)?, corner).into());
        let position = geometry.positions[geometry.corners[corner as usize] as usize];
        let vector = match *input {
            Input::Uv => return layer(&Attribute::RenderUv),
            Input::Extra(at) => return layer(&source.attributes[usize::from(at)]),
            Input::Instance(at) => {
                let first = instance * source.needs.instance_values.len();
                return Some(drawn.instance_values[first + usize::from(at)].into());
            }
            Input::ObjectPosition => position,
            Input::Position => transform.transform_point3(position),
            Input::Origin => transform.translation.into(),
            Input::Normal | Input::TrueNormal => {
                let normal = Vec4::from(geometry.read(geometry.normals, corner));
                gradient_under(transform, normal).normalize_or_zero()
            }
            Input::ToWorld(Space::Object, quantity) | Input::FromWorld(Space::Object, quantity) => {
                let is_inverse = matches!(input, Input::FromWorld(..));
                let transform = if is_inverse { transform.inverse() } else { transform };
                match quantity {
                    Quantity::Point => transform.transform_point3(given[0].truncate()),
                    Quantity::Vector => transform.transform_vector3(given[0].truncate()),
                    Quantity::Normal => gradient_under(transform, given[0]).normalize_or_zero(),
                    Quantity::Gradient => gradient_under(transform, given[0]),
                }
            }
            _ => return None,
        };
        Some(vector.extend(1.0))
    }
}

fn gradient_under(transform: Affine3A, gradient: Vec4) -> Vec3 {
    transform.matrix3.inverse().transpose() * gradient.truncate()
}
