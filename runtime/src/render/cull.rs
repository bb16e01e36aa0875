//! Chooses what one view draws, and at which level of detail.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Mat4, Vec2, Vec3};
use schemas::Bounds;
use schemas::material::Coverage;
use schemas::render::{Chunk, LEVELS, Level};

use super::art::{GpuArt, GpuPrefab, Impostor, Placed, RUN_INDICES};
use super::layouts::{Instance, value_rows};
use super::materials::GpuMaterial;
use super::occlusion::{Occluder, Occlusion};
use super::planes::Planes;
use super::receivers::Receivers;

/// A shadow map that takes in part of a chunk this large, in metres, draws only that part.
const LARGE_CHUNK: f32 = 16.0;

/// A camera, or one shadow map.
pub struct View {
    pub to_clip: Mat4,
    pub detail: Detail,
    pub for_shadows: bool,
    /// If set, everything outside these bounds is culled.
    pub reach: Option<Bounds>,
    /// For a cascade that serves only this frame.
    pub receivers: Option<Receivers>,
}

/// The level-of-detail error that is allowed, in metres: `per_metre` times the distance from `eye`,
/// and at least `least`.
#[derive(Clone, Copy)]
pub struct Detail {
    pub eye: Vec3,
    pub per_metre: f32,
    pub least: f32,
}

/// What a draw shows: the index of a `GpuArt`, and of a mesh and a material within it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Subject {
    pub art: usize,
    pub mesh: usize,
    pub material: usize,
}

#[derive(Clone)]
pub struct Draw {
    pub subject: Subject,
    pub indices: Range<u32>,
    pub first_vertex: u32,
    pub mirrored: bool,
    pub instances: Range<u32>,
    pub coverage: Coverage,
    /// Draws that blend go from the greatest of these to the least.
    order: [f32; 2],
}

/// Kept from frame to frame, so that culling allocates nothing.
pub struct Culler {
    /// The largest impostor texel, as a multiple of the allowed error.
    impostor_share: f32,
    /// The instance data of every view's draws: each transform, and then any rows of values.
    pub instances: Vec<Instance>,
    /// By chunk, level and handedness.
    buckets: Vec<Vec<Instance>>,
    cards: Vec<Instance>,
}

/// All that culls for one view. No view of ours culls by near or far planes.
struct Frustum<'a> {
    sides: Planes,
    reach: Option<Bounds>,
    receivers: Option<&'a Receivers>,
    occlusion: Option<&'a Occlusion>,
}

impl<'a> Frustum<'a> {
    fn of(view: &'a View, occlusion: Option<&'a Occlusion>) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| view.to_clip.row(row));
        Self {
            sides: Planes::new(&[w + x, w - x, w + y, w - y]),
            reach: view.reach,
            receivers: view.receivers.as_ref(),
            occlusion: occlusion.filter(|it| it.is_drawn()),
        }
    }

    #[inline(always)]
    fn intersects(&self, bounds: Bounds) -> bool {
        self.sides.intersect(bounds)
            && self.reach.is_none_or(|reach| reach.touches(bounds))
            && self.receivers.is_none_or(|it| it.may_shade(bounds))
    }

    #[inline(always)]
    fn hides(&self, bounds: Bounds) -> bool {
        self.occlusion.is_some_and(|it| it.hides(bounds))
    }

    fn contains(&self, bounds: Bounds) -> bool {
        self.sides.contain(bounds)
            && self.reach.is_none_or(|reach| reach.join(bounds) == reach)
            && self.receivers.is_none_or(|it| it.holds(bounds))
    }

    /// The parts of a level's `indices` whose `runs` it intersects.
    fn parts_of(&self, indices: &Range<u32>, runs: &[Bounds], at: &Placed) -> Vec<Range<u32>> {
        let mut parts: Vec<Range<u32>> = Vec::new();
        for (start, run) in indices.clone().step_by(RUN_INDICES).zip(runs) {
            if self.intersects(run.transformed(&at.transform)) {
                let end = indices.end.min(start + RUN_INDICES as u32);
                match parts.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => parts.push(start..end),
                }
            }
        }
        parts
    }
}

impl Detail {
    fn at(&self, point: Vec3) -> f32 {
        self.least.max(self.per_metre * self.eye.distance(point))
    }

    fn allowed(&self, bounds: Bounds) -> f32 {
        self.at(self.eye.max(bounds.low()).min(bounds.high()))
    }
}

impl Culler {
    pub fn new(impostor_share: f32) -> Self {
        Self { impostor_share, instances: Vec::new(), buckets: Vec::new(), cards: Vec::new() }
    }

    /// Opaque draws first, then cut-outs, then what blends from back to front.
    pub fn draws(
        &mut self,
        arts: &[GpuArt],
        view: &View,
        occlusion: Option<&Occlusion>,
    ) -> Vec<Draw> {
        let frustum = Frustum::of(view, occlusion);
        let mut draws = Vec::new();
        for (at, art) in arts.iter().enumerate() {
            for prefab in art.prefabs.iter().filter(|each| each.casts_shadows || !view.for_shadows)
            {
                // Most prefabs of a large level are one instance that is out of view.
                if !prefab.moving.is_empty()
                    || !prefab.clusters.is_empty() && frustum.intersects(prefab.bounds)
                {
                    self.add_prefab((at, art), prefab, (view, &frustum), &mut draws);
                }
            }
        }
        let layer = |draw: &Draw| draw.coverage.min(Coverage::Blended);
        draws.sort_by(|a, b| {
            let by = |key: usize| b.order[key].total_cmp(&a.order[key]);
            layer(a).cmp(&layer(b)).then_with(|| by(0)).then_with(|| by(1))
        });
        draws.dedup_by(|next, draw| {
            // Merge consecutive draws of the same geometry whose instances are contiguous.
            let shape = |of: &Draw| (of.subject, of.indices.clone(), of.first_vertex, of.mirrored);
            let joins = shape(next) == shape(draw) && next.instances.start == draw.instances.end;
            draw.instances.end = if joins { next.instances.end } else { draw.instances.end };
            joins
        });
        draws
    }

    fn add_prefab(
        &mut self,
        (art, all): (usize, &GpuArt),
        prefab: &GpuPrefab,
        (view, frustum): (&View, &Frustum<'_>),
        draws: &mut Vec<Draw>,
    ) {
        let subject = Subject { art, mesh: prefab.mesh, material: prefab.material };
        let chunks = &all.meshes[prefab.mesh].chunks;
        let material = &all.materials[prefab.material];
        let coverage = material.source.coverage;
        let sorted = coverage >= Coverage::Blended && !view.for_shadows;
        // Parts cost draws, which pays only where a map serves a small volume.
        let is_parted = (view.receivers.is_some() || view.reach.is_some())
            && material.program.displacement.is_none();
        let draw = |chunk: &Chunk, level: usize, mirrored| {
            let Level { first, count, .. } = chunk.levels[level];
            let first_vertex = chunk.first_vertex;
            let indices = first..first + count;
            let instances = 0..0;
            Draw { subject, indices, first_vertex, mirrored, instances, coverage, order: [0.0; 2] }
        };
        let rows_of = |material: usize| value_rows(all.materials[material].value_count);
        let mut add = |draw: Draw, rows: &[Instance]| {
            // A draw counts its instances in its own material's stride.
            let stride = 1 + rows_of(draw.subject.material);
            let first = self.instances.len().div_ceil(stride);
            self.instances.resize(first * stride, Instance::zeroed());
            self.instances.extend(rows);
            let instances = first as u32..(self.instances.len() / stride) as u32;
            draws.push(Draw { instances, ..draw });
        };
        let card_rows = prefab.impostor.map_or(0, |card| rows_of(card.material));
        let used = chunks.len() * LEVELS * 2;
        self.buckets.resize_with(self.buckets.len().max(used), Vec::new);
        seen(prefab, rows_of(prefab.material), view, frustum).for_each(|(placed, values)| {
            let allowed = view.detail.allowed(placed.bounds);
            if placed.bounds.size().max_element() < allowed {
                return;
            }
            if prefab
                .impostor
                .is_some_and(|card| stands_in(card, placed, view, self.impostor_share))
            {
                return append(&mut self.cards, placed, &values[..card_rows]);
            }
            // Only now, since a card costs less to draw than to test.
            if frustum.hides(placed.bounds) {
                return;
            }
            for (at, chunk) in chunks.iter().enumerate() {
                let mut bounds = placed.bounds;
                let mut allowed = allowed;
                if chunks.len() > 1 && placed.deformation == 0 {
                    bounds = chunk.bounds.transformed(&placed.transform);
                    allowed = view.detail.allowed(bounds);
                    if !frustum.intersects(bounds) || frustum.hides(bounds) {
                        continue;
                    }
                }
                let level = level_of(chunk, placed, allowed);
                if is_parted
                    && placed.deformation == 0
                    && bounds.size().max_element() > LARGE_CHUNK
                    && let runs @ [_, ..] = &all.meshes[prefab.mesh].runs[at][level][..]
                    && !frustum.contains(bounds)
                {
                    let whole = draw(chunk, level, placed.mirrored);
                    let mut rows = Vec::new();
                    append(&mut rows, placed, values);
                    for indices in frustum.parts_of(&whole.indices, runs, placed) {
                        add(Draw { indices, ..whole.clone() }, &rows);
                    }
                    continue;
                }
                let bucket =
                    &mut self.buckets[(at * LEVELS + level) * 2 + usize::from(placed.mirrored)];
                append(bucket, placed, values);
                if sorted {
                    let order = blending_order(material, placed, bounds, view);
                    add(Draw { order, ..draw(chunk, level, placed.mirrored) }, bucket);
                    bucket.clear();
                }
            }
        });
        for (at, bucket) in self.buckets[..used].iter_mut().enumerate() {
            if !bucket.is_empty() {
                add(draw(&chunks[at / 2 / LEVELS], at / 2 % LEVELS, at % 2 == 1), bucket);
                bucket.clear();
            }
        }
        if let Some(Impostor { mesh, material, .. }) = prefab.impostor
            && !self.cards.is_empty()
        {
            // This order puts them after the other cut-outs, which hide many of their pixels.
            let subject = Subject { art, mesh, material };
            let order = [-1.0; 2];
            let card = Draw {
                subject,
                indices: 0..6,
                first_vertex: 0,
                order,
                ..draw(&chunks[0], 0, false)
            };
            add(card, &self.cards);
            self.cards.clear();
        }
    }
}

/// Draws the level's occluders that are in a camera's view.
pub fn draw_occluders(
    art: &GpuArt,
    view: &View,
    (size, near): (Vec2, f32),
    occlusion: &mut Occlusion,
) {
    let frustum = &Frustum::of(view, None);
    let occluders =
        art.prefabs.iter().filter(|prefab| !prefab.patches.is_empty()).flat_map(|prefab| {
            let is_one_sided = art.materials[prefab.material].source.backface_culling;
            let rigid =
                seen(prefab, 0, view, frustum).filter(|(placed, _)| placed.deformation == 0);
            rigid.flat_map(move |(Placed { transform, .. }, _)| {
                let patches = prefab.patches.iter();
                let patches = patches.filter(move |it| {
                    prefab.patches.len() == 1
                        || frustum.intersects(it.bounds.transformed(transform))
                });
                patches.map(move |patch| Occluder { patch, transform, is_one_sided })
            })
        });
    occlusion.draw((view.to_clip, view.detail.eye, near), size, occluders);
}

#[inline(always)]
fn append(rows: &mut Vec<Instance>, placed: &Placed, values: &[Instance]) {
    rows.push(placed.transform.into());
    if !values.is_empty() {
        rows.extend(values);
    }
}

/// The instances in view, each with its `rows` of values, less clusters that are too small to see.
fn seen<'a>(
    prefab: &'a GpuPrefab,
    rows: usize,
    view: &View,
    frustum: &Frustum<'_>,
) -> impl Iterator<Item = (&'a Placed, &'a [Instance])> {
    let clusters = prefab.clusters.iter().filter(|cluster| {
        frustum.intersects(cluster.bounds)
            && cluster.largest >= view.detail.allowed(cluster.bounds)
            && !(cluster.members.len() > 1 && frustum.hides(cluster.bounds))
    });
    let clusters = clusters
        .map(|cluster| (&cluster.members, &cluster.values, frustum.contains(cluster.bounds)));
    let moving = (&prefab.moving, &prefab.moving_values, false);
    clusters.chain([moving]).flat_map(move |(members, values, whole)| {
        let members = members.iter().enumerate();
        let inside = members.filter(move |(_, placed)| whole || frustum.intersects(placed.bounds));
        inside.map(move |(at, placed)| (placed, &values[at * rows..][..rows]))
    })
}

/// Whether the impostor replaces the mesh. At a low resolution the texel test passes even from
/// among the leaves, where a card cannot work, so the distance is tested too.
fn stands_in(card: Impostor, placed: &Placed, view: &View, share: f32) -> bool {
    let centre = placed.bounds.centre();
    let size = placed.bounds.size().max_element();
    card.texel * placed.scale <= view.detail.at(centre) * share
        && view.detail.eye.distance(centre) > 2.0 * size
        && placed.transform.matrix3.determinant().is_normal()
}

/// The coarsest level of detail whose error is within `allowed`.
fn level_of(chunk: &Chunk, placed: &Placed, allowed: f32) -> usize {
    // Errors only rise from level to level, and a chunk with few levels repeats its last.
    let passes = |[finer, level]: &&[Level; 2]| {
        (level.error * placed.scale <= allowed) & (level.first != finer.first)
    };
    chunk.levels.array_windows().filter(passes).count()
}

/// As in EEVEE, how far ahead the object's origin is, with its chunks in their own order. The
/// distance to its centre breaks ties. Water and version 1 go by the centre of the `chunk`.
fn blending_order(material: &GpuMaterial, placed: &Placed, chunk: Bounds, view: &View) -> [f32; 2] {
    let distance = |bounds: Bounds| view.detail.eye.distance(bounds.centre());
    if material.source.coverage == Coverage::Water {
        // It is vast, and lies behind whatever is out of it when seen from the air.
        [f32::INFINITY, distance(chunk)]
    } else if material.program.surface.as_version_1 {
        [distance(chunk); 2]
    } else {
        let ahead = view.to_clip.row(3).dot(placed.transform.translation.extend(1.0));
        [ahead, distance(placed.bounds)]
    }
}
