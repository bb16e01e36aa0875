//! The dummy's model: one rig and the meshes that it skins, fitted to the dummy's template.

use glam::{Affine3A, Vec3};
use schemas::dummy::{DRAWN_REACH, HEIGHT, PARTS};
use schemas::render::Instance;

use super::properties::PART;
use super::{Fault, Judge, Materials, attributes, objects, rules};
use crate::facts::{Bone, Facts, Geometry, Part, Placement, Value};
use crate::level::{Art, Drawn, Selection, Triangles};
use crate::spelling::suggestion;

rules! {
    MODEL_RIG = Broken "model-rig", "The dummy's model is not one rig and the meshes that it skins",
    "The .blend that `dummy` names in `bake.toml` holds one armature. If no bone has a \
     `hulken_part`, or the armature has a `hulken_action_*` property, it is a character with its own \
     actions, and must be a humanoid. Otherwise it is cut into the template's parts, in the pose in \
     which it was saved. Each mesh then has an Armature modifier for that armature alone, is enabled \
     in renders, and is not an instance.";
    MODEL_WEIGHTS = Broken "model-weights", "A vertex or a bone of the dummy's model belongs to no part",
    "A bone's custom property `hulken_part` names the part that it belongs to: `pelvis`, \
     `abdomen`, `chest`, `head`, or `upper_arm`, `forearm`, `thigh` or `shin` with `_left` or \
     `_right`. Each triangle goes to the part whose bones weigh most on its corners, so each \
     vertex needs weight from such a bone.";
    MODEL_FIT = Broken "model-fit", "The dummy's model does not fit the template",
    "The simulation moves a template of 12 capsules that stands 1.81 m tall at the origin, faces \
     +Y and has its arms hanging. So that the model bends where the template does, a part's bones \
     lie inside its capsule, a bone whose parent is of another part starts within 1 cm of the \
     joint between the two, and every joint has such a bone. Each part has a triangle, and none \
     further than 0.25 m from its capsule. The model's top is the template's, to 1 cm. \
     `bake import --dummy` fits a rigged humanoid.";
}

/// How far a joint or the top of the head may be from the template's, in metres.
const TOLERANCE: f32 = 0.01;

/// The object of the model's armature. It is a fault to have none, or several.
pub fn only_armature(judge: &mut Judge<'_>) -> Option<usize> {
    let objects = &judge.facts.objects;
    let rigs = Vec::from_iter((0..objects.len()).filter(|at| objects[*at].kind == "ARMATURE"));
    let [rig] = rigs[..] else {
        let fault = MODEL_RIG.fault(format!("has {} armatures", rigs.len())).values(rigs.len(), 1);
        judge.report_scene(fault.help("Keep one armature, and the meshes that it skins."));
        return None;
    };
    Some(rig)
}

/// Cuts a model into the template's parts.
pub fn read_parts<'a>(
    judge: &mut Judge<'a>,
    rig: usize,
    placements: &[Vec<Placement>],
    roles: &[objects::Role],
) -> Art<'a> {
    let facts = judge.facts;
    let mut art = Art::default();
    for name in &facts.scene.hidden_meshes {
        let fault = MODEL_RIG.fault(format!("has the mesh \"{name}\", which is not rendered"));
        judge.report_scene(fault.help("Enable it in renders, or delete it."));
    }
    let bones = &facts.objects[rig].bones;
    let parts: Vec<_> = bones
        .iter()
        .map(|bone| part_of(bone).map_err(|fault| judge.report_object(rig, *fault)).ok()?)
        .collect();
    for fault in check_bones(bones, &parts) {
        judge.report_object(rig, fault);
    }

    let mut materials = Materials::new(judge, roles);
    let mut reach = [None::<f32>; PARTS.len()];
    let mut top = f32::MIN;
    for (mesh, placements) in facts.parts.iter().zip(placements) {
        let placed = placements.first().filter(|each| objects::is_placed_sanely(&each.transform));
        let (Some(index), Some(Placement { transform, .. })) = (mesh.geometry, placed) else {
            continue;
        };
        let geometry = facts.geometry(index);
        if let Some(fault) = objects::stray_vertex(objects::reach_of(&geometry), placements) {
            judge.report_object(mesh.object, fault);
            continue;
        }
        let owners = match skin(facts, mesh, rig, &geometry, &parts) {
            Ok(owners) => owners,
            Err(fault) => {
                judge.report_object(mesh.object, *fault);
                continue;
            }
        };
        let mut groups = std::collections::BTreeMap::<_, Vec<u32>>::new();
        for (triangle, part) in owners.into_iter().enumerate() {
            for point in geometry.points_of(triangle).map(|point| transform.transform_point3(point))
            {
                reach[part] = Some(PARTS[part].distance(point).max(reach[part].unwrap_or(0.0)));
                top = top.max(point.z);
            }
            groups
                .entry((part, geometry.slot_of(triangle, mesh.materials.len())))
                .or_default()
                .push(triangle as u32);
        }
        for ((part, slot), triangles) in groups {
            let transform =
                (Affine3A::from_translation(-PARTS[part].centre()) * *transform).to_cols_array();
            let material = mesh.materials.get(slot).copied().flatten();
            let material = materials.index_of(judge, material, mesh.object, false);
            let source = materials.source(material);
            art.drawn.push(Drawn {
                selection: Selection { geometry: index, triangles: Triangles::Listed(triangles) },
                material,
                skin: None,
                casts_shadows: roles[mesh.object].casts_shadows,
                instances: vec![Instance { transform, carrier: part as u32 }],
                instance_values: attributes::of_instances(
                    judge,
                    source,
                    mesh.object,
                    &facts.geometry(index),
                    placed,
                ),
            });
        }
    }
    materials.finish(&mut art);
    for fault in check_surface(&reach, top) {
        judge.report_object(rig, fault);
    }
    art
}

fn part_of(bone: &Bone) -> Result<Option<usize>, Box<Fault>> {
    let Some(value) = bone.properties.get(PART) else { return Ok(None) };
    let typed = if let Value::Text(text) = value { text.as_str() } else { "" };
    PARTS.iter().position(|part| part.name == typed).map(Some).ok_or_else(|| {
        let fault = MODEL_WEIGHTS.fault(format!(
            "has the bone \"{}\", whose {PART} is {value}, which is no part",
            bone.name
        ));
        fault
            .at_property(PART)
            .values(value, "a part's name")
            .help(suggestion(typed, PARTS.map(|part| part.name)))
            .into()
    })
}

fn misfit(problem: String, found: f32, wanted: f32, help: String) -> Fault {
    let fault = MODEL_FIT.fault(problem).at("Bone Properties", "Transform", "pose");
    fault.values(format!("{found:.3} m"), format!("{wanted:.3} m")).help(help)
}

fn check_bones(bones: &[Bone], parts: &[Option<usize>]) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut jointed = [false; PARTS.len()];
    for (bone, part) in bones.iter().zip(parts) {
        let Some((at, part)) = part.map(|at| (at, &PARTS[at])) else { continue };
        let name = &bone.name;
        let head = Vec3::from(bone.head);
        let outside = part.distance(head).max(part.distance(bone.tail.into()));
        if outside > 1e-3 {
            let [from, to] = part.ends;
            let help = format!("Keep it within {} m of the line from {from} to {to}.", part.radius);
            faults.push(misfit(
                format!(
                    "has the bone \"{name}\" {outside:.3} m outside the capsule of {}",
                    part.name
                ),
                outside,
                0.0,
                help,
            ));
        }
        // Find the nearest ancestor that has a part, skipping bones that have none.
        let ancestors =
            std::iter::successors(bone.parent, |at| bones[*at].parent).take(bones.len());
        let Some(parent) =
            ancestors.filter_map(|at| parts[at]).next().filter(|parent| *parent != at)
        else {
            continue;
        };
        let between = [(at, parent), (parent, at)].into_iter().find_map(|(child, parent)| {
            PARTS[child].joint.filter(|joint| joint.parent == parent).map(|joint| (child, joint.at))
        });
        let pair = format!("{} and {}", PARTS[parent].name, part.name);
        let Some((child, joint)) = between else {
            let fault = MODEL_FIT.fault(format!(
                "has the bone \"{name}\" joining {pair}, which the template does not join"
            ));
            faults.push(fault.at_property(PART).help("Give it another parent, or another part."));
            continue;
        };
        jointed[child] = true;
        let off = head.distance(joint);
        if off > TOLERANCE {
            let problem =
                format!("has the bone \"{name}\" starting {off:.3} m from the joint of {pair}");
            faults.push(misfit(problem, off, 0.0, format!("Move its head to {joint}.")));
        }
    }
    for (part, _) in PARTS.iter().zip(jointed).filter(|(_, jointed)| !jointed) {
        faults.extend(part.joint.map(|joint| {
            let name = part.name;
            let parent = PARTS[joint.parent].name;
            let fault = MODEL_FIT
                .fault(format!("has no bone at the joint of {parent} and {name}"))
                .at_property(PART);
            fault.help(format!(
                "Start a bone of {name} at {}, as a child of one of {parent}.",
                joint.at
            ))
        }));
    }
    faults
}

/// The part that each triangle is attached to.
fn skin(
    facts: &Facts,
    mesh: &Part,
    rig: usize,
    geometry: &Geometry<'_>,
    parts: &[Option<usize>],
) -> Result<Vec<usize>, Box<Fault>> {
    let object = &facts.objects[mesh.object];
    let armature = &facts.objects[rig];
    if mesh.instanced {
        return Err(MODEL_RIG
            .fault("is drawn as an instance")
            .help("Make it a mesh of the scene itself.")
            .into());
    } else if object.armatures != [Some(rig)] {
        let fault = MODEL_RIG.fault(format!("is not skinned by \"{}\" alone", armature.block.name));
        return Err(fault
            .at("Modifier Properties", "Armature", "modifiers")
            .help("Give it one Armature modifier, for that armature.")
            .into());
    }
    let part_of_group =
        |name: &String| parts[armature.bones.iter().position(|bone| bone.name == *name)?];
    let groups: Vec<_> = object.vertex_groups.iter().map(part_of_group).collect();
    let mut weights = vec![[0.0f32; PARTS.len()]; geometry.positions.len()];
    for &[vertex, group, weight] in geometry.weights {
        if let (Some(weights), Some(Some(part))) =
            (weights.get_mut(vertex as usize), groups.get(group as usize))
        {
            weights[*part] += weight;
        }
    }
    let loose = weights.iter().filter(|each| !each.iter().any(|weight| *weight > 0.0)).count();
    if loose > 0 {
        let fault = MODEL_WEIGHTS.fault("has vertices that no bone with a part weighs");
        let fault =
            fault.at("Object Data Properties", "Vertex Groups", "vertex_groups").values(loose, 0);
        return Err(fault
            .help(format!("Paint weights on them, or give their bones a {PART}."))
            .into());
    }
    let heaviest = |triangle| {
        let sum = |part: &usize| {
            geometry
                .vertices_of(triangle)
                .iter()
                .map(|at| weights[*at as usize][*part])
                .sum::<f32>()
        };
        (0..PARTS.len()).max_by(|a, b| sum(a).total_cmp(&sum(b))).unwrap_or(0)
    };
    Ok((0..geometry.triangles.len()).map(heaviest).collect())
}

fn check_surface(reach: &[Option<f32>], top: f32) -> Vec<Fault> {
    let bare: Vec<_> = PARTS
        .iter()
        .zip(reach)
        .filter(|(_, reach)| reach.is_none())
        .map(|(part, _)| part.name)
        .collect();
    let mut faults = Vec::new();
    if !bare.is_empty() {
        let fault = MODEL_FIT.fault(format!("has no triangle on {}", bare.join(", ")));
        faults.push(fault.help("Weigh some of the mesh to the bones of each part."));
    }
    for (part, reach) in PARTS.iter().zip(reach) {
        faults.extend(reach.filter(|reach| *reach > DRAWN_REACH).map(|reach| {
            let problem = format!("has triangles of {} {reach:.3} m from its capsule", part.name);
            misfit(
                problem,
                reach,
                DRAWN_REACH,
                "Make that part slimmer, or remove what it holds.".into(),
            )
        }));
    }
    if bare.len() < PARTS.len() && (top - HEIGHT).abs() > TOLERANCE {
        let help = format!("Scale it so that the top of its head is at Z = {HEIGHT}.");
        faults.push(misfit(format!("has its highest point at {top:.3} m"), top, HEIGHT, help));
    }
    faults
}
