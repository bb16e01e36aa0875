//! Meshes: which triangles are drawn, which collide, and what they are attached to.

use rayon::prelude::*;
use schemas::Bounds;
use schemas::program::input::MAX_INSTANCE_VALUES;
use schemas::render::Instance;
use schemas::world::Water;

use super::markers::natural_order;
use super::motion::unstored::ANIMATION;
use super::motion::{Anchor, Carriers};
use super::objects::{NOTHING_RENDERED, Role, ZERO_SIZE, is_placed_sanely, reach_of, stray_vertex};
use super::physics::Bodies;
use super::solids::Solids;
use super::sounds::SoundBank;
use super::{Judge, Materials, attributes, subdivision, water};
use crate::facts::{Geometry, Part, Placement};
use crate::level::{Drawn, FloorSource, Level, Selection};

/// What the other rules have found.
pub struct Context<'a, 'r> {
    pub roles: &'r [Role],
    pub bodies: &'r Bodies,
    /// The placements of the Passive bodies that constraints name.
    pub jointed: &'r [usize],
    pub materials: Materials<'a>,
    pub sounds: &'r mut SoundBank<'a>,
}

pub fn read<'a>(
    judge: &mut Judge<'a>,
    placements: &[Vec<Placement>],
    mut context: Context<'a, '_>,
    carriers: &mut Carriers<'_>,
    level: &mut Level<'a>,
) {
    let facts = judge.facts;
    let roles = context.roles;
    let geometries: Vec<_> = (0..facts.geometries.len()).map(|at| facts.geometry(at)).collect();
    let reach = |(at, geometry)| facts.reaches.get(at, || reach_of(geometry));
    let reaches: Vec<_> = geometries.par_iter().enumerate().map(reach).collect();

    // Sort by name, since Blender's own order changes with things that do not affect the level.
    let mut parts: Vec<_> =
        facts.parts.iter().zip(placements).filter(|(part, _)| part.geometry.is_some()).collect();
    let name = |part: &Part| &facts.objects[part.object].block.name;
    parts.sort_by(|(a, _), (b, _)| natural_order(name(a), name(b)));

    for (part, placements) in parts {
        let Some(index) = part.geometry else { continue };
        let role = roles[part.object];
        let geometry = &geometries[index];
        let shown = |each: &&Placement| {
            role.proxy || role.seen && each.instancer.is_none_or(|by| roles[by].seen)
        };
        let placements: Vec<_> = placements
            .iter()
            .filter(|each| is_placed_sanely(&each.transform))
            .filter(shown)
            .copied()
            .collect();
        if let Some(fault) = stray_vertex(reaches[index], &placements) {
            judge.report_object(part.object, fault.instead("left it out"));
        } else if !geometry.triangles.is_empty() && !placements.is_empty() {
            let mesh = Mesh { part, index, geometry, placements: &placements };
            mesh.read(judge, &mut context, carriers, level);
        }
    }
    context.materials.finish(&mut level.art);
    if level.art.drawn.is_empty() {
        let help = "Add a mesh, or enable one and its collection in renders.";
        judge.report_scene(
            NOTHING_RENDERED
                .fault("renders nothing")
                .values("0 triangles", "at least one")
                .help(help),
        );
    }
}

/// A part that has triangles, with its visible placements.
struct Mesh<'a> {
    part: &'a Part,
    index: usize,
    geometry: &'a Geometry<'a>,
    placements: &'a [Placement],
}

/// How one placement is drawn.
#[derive(Clone, Copy)]
struct Shown {
    instance: Instance,
    /// As it would be with no skin.
    rigid: Instance,
    skin: Option<u32>,
    casts_shadows: bool,
}

impl Mesh<'_> {
    fn material(&self, slot: usize) -> Option<usize> {
        self.part.materials.get(slot).copied().flatten()
    }

    fn read<'a>(
        &self,
        judge: &mut Judge<'a>,
        context: &mut Context<'a, '_>,
        carriers: &mut Carriers<'_>,
        level: &mut Level<'a>,
    ) {
        let at = self.part.object;
        let Context { roles, bodies, jointed, .. } = *context;
        let role = roles[at];
        self.check_area(judge, carriers);
        let used = self.geometry.used_slots(self.part.materials.len());
        let collides = |slot: usize| {
            role.proxy || !role.water && context.materials.collides(self.material(slot))
        };
        let selection = Selection::of_slots(self.index, &used, collides);
        let geometry = self.geometry;
        let mut solids = selection.as_ref().map(|selection| Solids {
            geometry,
            selection,
            bodies,
            jointed,
            found: Vec::new(),
        });

        let mut bounds = None;
        let mut shown = Vec::with_capacity(self.placements.len());
        for placement in self.placements {
            let skinned = carriers.skinned(at, geometry, placement);
            if let Some(solids) = &mut solids {
                solids.add(carriers, placement, skinned.as_ref());
            }
            let hung = carriers.of(placement);
            let mut reach = Bounds::EMPTY;
            if matches!(hung.anchor, Anchor::Node(_)) {
                let own =
                    bounds.get_or_insert_with(|| Bounds::of(geometry.positions.iter().copied()));
                reach = own.transformed(&hung.transform);
            }
            let carrier = carriers.drawn(hung.anchor, reach);
            let rigid = Instance { transform: hung.transform.to_cols_array(), carrier };
            shown.push(Shown {
                instance: skinned.as_ref().map_or(rigid, |skinned| skinned.instance),
                rigid,
                skin: skinned.map(|skinned| skinned.skin),
                casts_shadows: role.casts_shadows
                    && placement.instancer.is_none_or(|by| roles[by].casts_shadows),
            });
        }
        level.solids.extend(solids.into_iter().flat_map(|solids| solids.found));
        if role.water {
            self.read_water(judge, level);
        }
        if !role.proxy {
            subdivision::check(judge, at);
        }
        for slot in 0..used.len() {
            let Some(selection) = Selection::of_slots(self.index, &used, |each| each == slot)
            else {
                continue;
            };
            if let Some(sound) =
                self.material(slot).and_then(|it| context.sounds.footsteps(judge, it))
            {
                let instances = shown.iter().map(|each| each.rigid).collect();
                level.floors.push(FloorSource { sound, selection: selection.clone(), instances });
            }
            if !role.proxy {
                let material =
                    context.materials.index_of(judge, self.material(slot), at, role.water);
                self.draw(judge, (selection, material), &context.materials, &shown, level);
            }
        }
    }

    fn read_water(&self, judge: &mut Judge<'_>, level: &mut Level<'_>) {
        let at = self.part.object;
        let fog = water::read_fog(judge, at);
        for placement in self.placements {
            let bounds = water::read_box(judge, at, self.geometry, &placement.transform);
            let name = judge.facts.objects[at].block.name.clone();
            level.setup.water.push(Water { name, bounds });
            level.lighting.underwater.push(fog);
        }
    }

    /// Adds the triangles of one material. `shown` has one for each placement.
    fn draw(
        &self,
        judge: &mut Judge<'_>,
        (selection, material): (Selection, usize),
        materials: &Materials<'_>,
        shown: &[Shown],
        level: &mut Level<'_>,
    ) {
        let at = self.part.object;
        let source = materials.source(material);
        let mut kinds = Vec::from_iter(shown.iter().map(|each| (!each.casts_shadows, each.skin)));
        kinds.sort_unstable();
        kinds.dedup();
        for (casts_none, mut skin) in kinds {
            let is_alike = |each: &Shown| (!each.casts_shadows, each.skin) == (casts_none, skin);
            let placed =
                Vec::from_iter(self.placements.iter().zip(shown).filter(|(_, it)| is_alike(it)));
            // The shader finds an instance's pose by one more of its values.
            if skin.is_some() && source.program.instance_value_count() >= MAX_INSTANCE_VALUES {
                let problem = format!(
                    "deforms, and its material reads {MAX_INSTANCE_VALUES} values of each object"
                );
                let fault = ANIMATION.fault(problem).at(
                    "Material Properties",
                    "Material",
                    "material_slots",
                );
                let fault = fault
                    .help("Use one Object Info output or object attribute less in that material.");
                judge.report_object(at, fault.instead("drew it in Rest Position"));
                skin = None;
            }
            let instances =
                placed.iter().map(|(_, it)| if skin.is_some() { it.instance } else { it.rigid });
            let placements = placed.iter().map(|(placement, _)| *placement);
            level.art.drawn.push(Drawn {
                selection: selection.clone(),
                material,
                skin,
                casts_shadows: !casts_none,
                instances: instances.collect(),
                instance_values: attributes::of_instances(
                    judge,
                    source,
                    at,
                    self.geometry,
                    placements,
                ),
            });
        }
    }

    /// Reports a mesh with no area. Scattering hides an instance by scaling it to zero, so one
    /// placement with area is enough. One that is animated may grow from nothing.
    fn check_area(&self, judge: &mut Judge<'_>, carriers: &Carriers<'_>) {
        let deforms = judge.facts.supplement.motion.deformed.contains_key(&self.part.object);
        if deforms
            || self.placements.iter().any(|it| matches!(carriers.of(it).anchor, Anchor::Node(_)))
        {
            return;
        }
        let has_area = |placement: &Placement| {
            let spans = placement.transform.matrix3;
            let flattened = [
                spans.x_axis.cross(spans.y_axis),
                spans.y_axis.cross(spans.z_axis),
                spans.z_axis.cross(spans.x_axis),
            ];
            flattened.iter().any(|axis| axis.length_squared() > 0.0)
                && (0..self.geometry.triangles.len()).any(|triangle| {
                    let [a, b, c] = self.geometry.points_of(triangle);
                    spans.mul_vec3(b - a).cross(spans.mul_vec3(c - a)).length() > 1e-14
                })
        };
        if !self.placements.iter().any(has_area) {
            let fault = ZERO_SIZE.fault("has faces, but no area").at(
                "Object Properties > Transform",
                "Scale",
                "scale",
            );
            let fault = fault.values("no size", "a size").help("Give it a size, or delete it.");
            judge.report_object(self.part.object, fault.instead("kept it, with nothing to see"));
        }
    }
}
