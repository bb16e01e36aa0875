//! A level's surfaces, ready to be traced.
//!
//! Most triangles lie in one hierarchy, in world space. A mesh with many instances has a hierarchy
//! of its own, which each of them refers to.

mod faces;
mod material;
mod rays;
mod shape;
mod texture;
mod triangle;

use std::ops::Range;

pub use faces::Face;
use glam::{Affine3A, Mat3A, Vec3};
pub use material::Look;
use material::Material;
pub use rays::{Hit, Passage, Ray, channels};
use schemas::motion::AtStart;
use schemas::program::Program;
use schemas::render::{ArchivedPrefab, FIXED, Render};
use schemas::sections::{FloatTextures, InstanceValues, Programs};
use schemas::{Archive, Bounds};
pub use shape::Spot;
use shape::{Placement, Shape};
use texture::Texture;
pub use texture::project;
use triangle::{Stencil, Triangle};

use crate::bvh::Bvh;
use crate::meter::{Cancelled, Meter};
use crate::random::{mix, mix_floats};
use crate::{Effort, Level};

/// A mesh whose instances have more triangles than this in all is not copied for each.
const MOST_COPIED: usize = 100_000;
/// Nor is any, once the level has this many triangles in world space.
const MOST_ITEMS: usize = 2_000_000;

pub struct Scene<'a> {
    textures: Vec<Texture>,
    materials: Vec<Material>,
    shapes: Vec<Shape<'a>>,
    placements: Vec<Placement<'a>>,
    stencils: Vec<Stencil>,
    /// The most texels in the stencils of one mesh, or of all the copies of one.
    stencil_texels: usize,
    instanced: Vec<Bvh<Triangle>>,
    instances: Vec<Instance>,
    items: Bvh<Item>,
    /// Each thing that stops rays, by a hash of all that decides how.
    pub obstacles: Vec<(u64, Bounds)>,
}

enum Item {
    Triangle { triangle: Triangle, placement: u32 },
    Instance(u32),
}

struct Instance {
    from_world: Affine3A,
    /// Takes a triangle's normal to world space.
    turn: Mat3A,
    /// Its index in [`Scene::instanced`].
    mesh: usize,
    placement: u32,
    hash: u64,
}

impl<'a> Scene<'a> {
    pub fn new(given: &Level<'a>, effort: &Effort, meter: &Meter<'_>) -> Result<Self, Cancelled> {
        let Level { render: level, bounce, bodies } = *given;
        let art = &level.art;
        let floats = level.section::<FloatTextures>();
        let texture = |at: usize| {
            let float = floats.and_then(|all| all.0.iter().find(|it| it.texture == at as u32));
            Texture::new(&art.textures[at], float.map(|float| float.halves()))
        };
        let programs = level.section::<Programs>();
        let material = |(at, source)| {
            let program = programs.and_then(|programs| programs.of(at, source));
            Material::new(
                source,
                &program.unwrap_or_else(|| Program::from(source)),
                bounce.glossy_share,
            )
        };
        let mut scene = Self {
            textures: meter.part(0.0..0.2).map(art.textures.len(), texture)?,
            materials: art.materials().iter().enumerate().map(material).collect(),
            shapes: Vec::new(),
            placements: Vec::new(),
            stencils: Vec::new(),
            stencil_texels: 0,
            instanced: Vec::new(),
            instances: Vec::new(),
            items: Bvh::new(Vec::new()),
            obstacles: Vec::new(),
        };
        let is_patterned =
            |prefab: &&ArchivedPrefab| scene.materials[prefab.material()].has_pattern_of_holes();
        let patterned = art.prefabs.iter().filter(is_patterned).count();
        scene.stencil_texels = effort.stencil_texels / patterned.next_power_of_two();
        let mut items = Vec::new();
        for prefab in 0..art.prefabs.len() {
            let placed = scene.place(level, prefab, bodies);
            let share = 0.2 + 0.6 * prefab as f32 / art.prefabs.len() as f32;
            scene.add_obstacles(placed, &mut items, &meter.part(share..share))?;
        }
        scene.items = Bvh::new(items);
        Ok(scene)
    }

    /// Adds a prefab's shape, and returns the range of its placements.
    fn place(
        &mut self,
        level: &'a Archive<Render>,
        at: usize,
        bodies: &[Affine3A],
    ) -> Range<usize> {
        let prefab = &level.art.prefabs[at];
        let material = &self.materials[prefab.material()];
        let values = level.section::<InstanceValues>().map_or(&[][..], |all| all.of(at));
        let first = self.placements.len();
        let start = AtStart::of(level, bodies);
        for (number, instance) in prefab.instances.iter().enumerate() {
            let Some(transform) = start.place(instance) else { continue };
            self.placements.push(Placement {
                shape: at,
                transform,
                values: values.get(number * material.instance_values..).unwrap_or_default(),
                moves: instance.carrier != FIXED,
            });
        }
        let scale = self.placements[first..].iter().map(|it| scale_of(&it.transform));
        let scale = scale.fold(0.0, f32::max);
        let mesh = &level.art.meshes[prefab.mesh()];
        self.shapes.push(Shape::new(mesh, prefab.material(), prefab.casts_shadows, scale));
        first..self.placements.len()
    }

    fn add_obstacles(
        &mut self,
        placed: Range<usize>,
        items: &mut Vec<(Bounds, Item)>,
        meter: &Meter<'_>,
    ) -> Result<(), Cancelled> {
        let fixed: Vec<_> = placed.filter(|at| !self.placements[*at].moves).collect();
        let Some(&first) = fixed.first() else { return Ok(()) };
        let shape = &self.shapes[self.placements[first].shape];
        if self.materials[shape.material].is_water {
            return Ok(());
        }
        let count = shape.triangles.len();
        let most_copies = MOST_COPIED.min(MOST_ITEMS.saturating_sub(items.len())) / count.max(1);
        let is_copied = fixed.len() <= most_copies.max(1);
        let is_flat = |at: &&usize| !self.placements[**at].transform.inverse().is_finite();
        let (mut copied, shared): (Vec<_>, Vec<_>) =
            fixed.iter().partition(|at| is_copied || is_flat(at));
        // Too many that are squashed flat stop no light.
        copied.truncate(most_copies.max(1));
        for &placement in &copied {
            for triangle in self.triangles(placement, Some(copied.len()), meter)? {
                let bounds = triangle.bounds(2.0);
                self.obstacles.push((self.hash_of(&triangle), bounds));
                items.push((bounds, Item::Triangle { triangle, placement: placement as u32 }));
            }
        }
        let Some(&first) = shared.first() else { return Ok(()) };
        let triangles = self.triangles(first, None, meter)?;
        let hash = triangles.iter().fold(0, |hash, it| mix(hash, self.hash_of(it)));
        let mesh = Bvh::new(triangles.into_iter().map(|it| (it.bounds(2.0), it)).collect());
        for placement in shared.into_iter().filter(|_| !mesh.bounds.is_empty()) {
            let transform = self.placements[placement].transform;
            let hash = mix_floats(hash, &transform.to_cols_array());
            let from_world = transform.inverse();
            let bounds = mesh.bounds.transformed(&transform);
            let bounds = bounds.grown(1e-3 + 4e-6 * bounds.centre().abs().max_element());
            self.obstacles.push((hash, bounds));
            items.push((bounds, Item::Instance(self.instances.len() as u32)));
            self.instances.push(Instance {
                from_world,
                turn: from_world.matrix3.transpose(),
                mesh: self.instanced.len(),
                placement: placement as u32,
                hash,
            });
        }
        self.instanced.push(mesh);
        Ok(())
    }

    /// A placement's triangles: in world space if it is one of that many `copies`, and otherwise in
    /// its mesh's own. Their stencils are added to the scene's.
    fn triangles(
        &mut self,
        placement: usize,
        copies: Option<usize>,
        meter: &Meter<'_>,
    ) -> Result<Vec<Triangle>, Cancelled> {
        let shape = &self.shapes[self.placements[placement].shape];
        let count = shape.triangles.len();
        let material = &self.materials[shape.material];
        let texels = if material.has_pattern_of_holes() { self.stencil_texels } else { 0 };
        let most_side = (texels / (count * copies.unwrap_or(1)).max(1)).isqrt().max(1);
        let made = meter.map(count, |at| {
            let placed = self.corners(placement, at);
            let look = |weights| {
                let spot = Spot {
                    placement: placement as u32,
                    triangle: at as u32,
                    weights,
                    is_back: false,
                };
                self.look(spot)
            };
            let size = Bounds::of(placed).size().max_element();
            let stencil =
                material.may_be_clear.then(|| Stencil::new(size, most_side, look)).flatten();
            (if copies.is_some() { placed } else { shape.corners(at) }, stencil)
        })?;
        let mut triangles = Vec::with_capacity(count);
        for ((corners, stencil), index) in made.into_iter().zip(0..) {
            let number = stencil.as_ref().map(|_| self.stencils.len() as u32);
            self.stencils.extend(stencil);
            triangles.push(Triangle::new(corners, index, number, shape.casts_shadows));
        }
        triangles.retain(|triangle| triangle.normal().try_normalize().is_some());
        Ok(triangles)
    }

    fn hash_of(&self, triangle: &Triangle) -> u64 {
        mix(triangle.hash(), triangle.stencil.map_or(0, |at| self.stencils[at as usize].hash))
    }

    /// In world space, and moved as its material moves them.
    fn corners(&self, placement: usize, triangle: usize) -> [Vec3; 3] {
        let placed = &self.placements[placement];
        let shape = &self.shapes[placed.shape];
        let material = &self.materials[shape.material];
        let mut corners = shape.corners(triangle).map(|it| placed.transform.transform_point3(it));
        for (corner, weights) in corners.iter_mut().zip(Vec3::AXES) {
            if material.is_displaced() {
                let (placement, triangle) = (placement as u32, triangle as u32);
                let spot = Spot { placement, triangle, weights, is_back: false };
                let point = shape.point(spot, placed, material.extras);
                *corner += material.displacement(&point, &self.textures);
            }
        }
        corners
    }

    fn material_of(&self, placement: u32) -> &Material {
        &self.materials[self.shapes[self.placements[placement as usize].shape].material]
    }

    pub fn look(&self, spot: Spot) -> Look {
        let placement = &self.placements[spot.placement as usize];
        let material = self.material_of(spot.placement);
        let point = self.shapes[placement.shape].point(spot, placement, material.extras);
        material.look(&point, &self.textures)
    }

    /// The box around all that stands still.
    pub fn bounds(&self) -> Bounds {
        self.items.bounds
    }

    pub fn may_glow(&self, spot: Spot) -> bool {
        self.material_of(spot.placement).may_glow
    }

    /// Whether its material stops all light.
    pub fn is_solid(&self, spot: Spot) -> bool {
        !self.material_of(spot.placement).may_be_clear
    }

    pub fn moves(&self, placement: u32) -> bool {
        self.placements[placement as usize].moves
    }
}

fn scale_of(transform: &Affine3A) -> f32 {
    (0..3).map(|axis| transform.matrix3.col(axis).length()).fold(0.0, f32::max)
}
