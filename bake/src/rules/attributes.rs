//! What materials ask of meshes by name, such as UV maps and colours, and of their instances.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use glam::Vec3;
use schemas::text::slip_for;
use schemas::{Bounds, LARGEST};

use super::shader::NODE_NOT_DRAWN;
use super::{Judge, rules};
use crate::facts::shading::InstanceValueKind;
use crate::facts::{Attribute, Geometry, Placement};
use crate::finding::Kind;
use crate::level::{Art, MaterialSource};

rules! {
    ATTRIBUTE_SPELLING = Advice "attribute-spelling", "A material asks for an attribute by a name that is a slip away",
    "None of the meshes that have the material has a UV map or an attribute of that name, and one \
     has a name very like it. EEVEE reads a missing attribute as black, and so does the game.";
}

pub fn check(judge: &mut Judge<'_>, art: &Art<'_>) {
    let facts = judge.facts;
    for (at, source) in art.materials.iter().enumerate() {
        let asked = source.attributes.iter().chain(&source.needs.tangents);
        let asked: Vec<_> = asked.filter_map(Attribute::typed_name).collect();
        if asked.is_empty() {
            continue;
        }
        let meshes = art.drawn.iter().filter(|drawn| drawn.material == at);
        let names: BTreeSet<_> = meshes
            .flat_map(|drawn| facts.geometry(drawn.selection.geometry).layer_names())
            .collect();
        for name in asked {
            let meant = slip_for(name, names.iter().copied()).filter(|_| !names.contains(name));
            let material = source.origin.map(|at| &facts.materials[at]);
            if let Some((meant, material)) = meant.zip(material) {
                let fault = ATTRIBUTE_SPELLING
                    .fault(format!(
                        "reads \"{name}\", which none of its meshes has. Did you mean \"{meant}\"?"
                    ))
                    .at("Shader Editor", "Name", "node_tree")
                    .values(name, meant)
                    .help("Give the node the name that the mesh has.");
                judge.report(Kind::Material, &material.block, fault.instead("read it as black"));
            }
        }
    }
}

/// The values that a material reads of each of an object's placements, interleaved.
pub fn of_instances<'p>(
    judge: &mut Judge<'_>,
    source: &MaterialSource,
    object: usize,
    geometry: &Geometry<'_>,
    placements: impl IntoIterator<Item = &'p Placement>,
) -> Vec<[f32; 4]> {
    let facts = judge.facts;
    let wanted = &source.needs.instance_values;
    let mut values = Vec::new();
    if wanted.is_empty() {
        return values;
    }
    let columns: Vec<_> =
        wanted.iter().map(|value| facts.supplement.shading.column(facts, value)).collect();
    let dimensions = LazyCell::new(|| texture_space_size(geometry));
    let mut unknown = None;
    for placement in placements {
        for (column, wanted) in columns.iter().zip(wanted) {
            let value = match wanted.kind {
                InstanceValueKind::Size => size_of_instance(*dimensions, placement),
                _ => column.get(placement.index).copied().unwrap_or_default(),
            };
            if value.iter().all(|part| part.abs() <= LARGEST) {
                values.push(value);
            } else {
                unknown = Some((placement.instancer.unwrap_or(object), &wanted.name));
                values.push([0.0; 4]);
            }
        }
    }
    if let Some((owner, name)) = unknown {
        let fault = NODE_NOT_DRAWN
            .fault(format!(
                "gives the material \"{}\" a value of \"{name}\" that is not finite, or that the \
                 bake cannot trace to its instance",
                source.material.name
            ))
            .at("Spreadsheet", name, "modifiers")
            .help(
                "Give each instance an id of its own with Set ID, and take the instancer out of \
                 any instanced collection. Or realize the instances.",
            );
        judge.report_object(owner, fault.instead("read it as zero there"));
    }
    values
}

/// The size of a mesh's automatic texture space, in which Blender makes a flat side 2 m long.
fn texture_space_size(geometry: &Geometry<'_>) -> Vec3 {
    let size = Bounds::of(geometry.positions.iter().copied()).size();
    size.map(|side| if side == 0.0 { 2.0 } else { side })
}

/// The value of [`InstanceValueKind::Size`].
fn size_of_instance(dimensions: Vec3, placement: &Placement) -> [f32; 4] {
    let axes = placement.transform.matrix3;
    let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
    [(dimensions * scale).min_element(), scale.min_element(), 0.0, 0.0]
}
