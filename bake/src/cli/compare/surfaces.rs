//! A level's visible geometry, grouped by material, for ray casts and for sampling points.

use anyhow::Result;
use glam::{Affine3A, Vec3};
use rkyv::rancor::BoxedError;
use rkyv::util::AlignedVec;
use schemas::Archive;
use schemas::collision::{ArchivedCollision, Collision, CollisionMesh};
use schemas::motion::AtStart;
use schemas::render::{ArchivedMesh, Render};
use schemas::world::Setup;

/// The fewest sample points on any material, so that the tour visits small ones too.
const FEWEST_POINTS: usize = 6;
/// The golden ratio's fraction, whose multiples form a low-discrepancy sequence.
const GOLDEN: f32 = 0.618_034;

pub struct Point {
    pub position: Vec3,
    /// The front-face normal of the triangle that the point is on.
    pub normal: Vec3,
}

pub struct Hit {
    pub material: usize,
    pub distance: f32,
}

/// One material's triangles, as an archived [`Collision`].
struct Surface {
    name: String,
    bytes: AlignedVec,
}

pub struct Surfaces {
    surfaces: Vec<Surface>,
    /// Sample points, spread over all the surfaces.
    pub points: Vec<Point>,
}

/// Casts rays at the surfaces, through a validated view of each one's archive.
pub struct Tracer<'a>(Vec<&'a ArchivedCollision>);

/// A mesh at full detail.
struct Shape {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
}

impl Surfaces {
    /// Samples about `count` points. A material's share grows with the square root of its area,
    /// since in direct proportion the ground would get them all.
    pub fn new(render: &Archive<Render>, setup: &Setup, count: usize) -> Result<Self> {
        let shapes: Vec<_> = render.art.meshes.iter().map(Shape::of).collect();
        let materials = render.art.materials();
        let mut placed = vec![Vec::new(); materials.len()];
        let bodies = setup.body_poses();
        let start = AtStart::of(render, &bodies);
        for prefab in render.art.prefabs.iter() {
            for instance in prefab.instances.iter() {
                if let Some(transform) = start.place(instance).filter(|it| it.inverse().is_finite())
                {
                    placed[prefab.material()].push((prefab.mesh(), transform));
                }
            }
        }
        let areas: Vec<_> = shapes.iter().map(Shape::areas).collect();
        let size = |(mesh, transform): &(usize, Affine3A)| {
            let stretch = transform.matrix3.determinant().abs().powf(2.0 / 3.0);
            areas[*mesh].last().copied().unwrap_or(0.0) * stretch
        };
        let sizes: Vec<_> = placed.iter().map(|all| running_sums(all.iter().map(size))).collect();
        let width = |sums: &Vec<f32>| sums.last().copied().unwrap_or(0.0).sqrt();
        let all_widths: f32 = sizes.iter().map(width).sum();

        let mut surfaces = Vec::new();
        let mut points = Vec::new();
        for ((material, placed), sizes) in materials.into_iter().zip(placed).zip(&sizes) {
            let share = (count as f32 * width(sizes) / all_widths) as usize;
            let count = if placed.is_empty() { 0 } else { share.max(FEWEST_POINTS) };
            for at in 0..count {
                let (mesh, transform) = placed[pick(sizes, (at as f32 + 0.5) / count as f32)];
                let face = pick(&areas[mesh], (at as f32 * GOLDEN).fract());
                points.push(shapes[mesh].point(face, &transform, at));
            }
            surfaces.push(Surface { name: material.name, bytes: traceable(&shapes, placed)? });
        }
        Ok(Self { surfaces, points })
    }

    pub fn name(&self, material: usize) -> &str {
        &self.surfaces[material].name
    }

    pub fn tracer(&self) -> Result<Tracer<'_>> {
        let open =
            self.surfaces.iter().map(|surface| rkyv::access::<_, BoxedError>(&surface.bytes));
        Ok(Tracer(open.collect::<Result<_, _>>()?))
    }
}

impl Tracer<'_> {
    /// The nearest hit within `reach`. Transparent surfaces count too.
    pub fn ray(&self, origin: Vec3, along: Vec3, mut reach: f32) -> Option<Hit> {
        let mut nearest = None;
        for (material, surface) in self.0.iter().enumerate() {
            if let Some(hit) = surface.ray(origin, along, reach) {
                reach = hit.distance;
                nearest = Some(Hit { material, distance: hit.distance });
            }
        }
        nearest
    }
}

impl Shape {
    fn of(mesh: &ArchivedMesh) -> Self {
        let faces = mesh.chunks.iter().flat_map(|chunk| mesh.triangles(chunk, &chunk.levels[0]));
        Self {
            vertices: mesh.vertices.iter().map(|vertex| vertex.position.into()).collect(),
            faces: faces.collect(),
        }
    }

    fn corners(&self, face: usize) -> [Vec3; 3] {
        self.faces[face].map(|corner| self.vertices[corner as usize])
    }

    /// The cumulative areas of the faces.
    fn areas(&self) -> Vec<f32> {
        let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length() / 2.0;
        running_sums((0..self.faces.len()).map(|face| area(self.corners(face))))
    }

    /// A point on a face. Each `seed` gives a different one.
    fn point(&self, face: usize, transform: &Affine3A, seed: usize) -> Point {
        let [a, b, c] = self.corners(face).map(|corner| transform.transform_point3(corner));
        let [out, across] =
            [0.754_877_7, 0.569_840_3].map(|step| (0.5 + seed as f32 * step).fract());
        let handedness = transform.matrix3.determinant().signum();
        Point {
            position: a.lerp(b.lerp(c, across), out.sqrt()),
            normal: (b - a).cross(c - a).normalize_or(Vec3::Z) * handedness,
        }
    }
}

fn traceable(shapes: &[Shape], placed: Vec<(usize, Affine3A)>) -> Result<AlignedVec> {
    let mut used: Vec<_> = placed.iter().map(|(mesh, _)| *mesh).collect();
    used.sort_unstable();
    used.dedup();
    let meshes =
        used.iter().map(|at| CollisionMesh::new(shapes[*at].vertices.clone(), &shapes[*at].faces));
    let renumber = |(mesh, transform)| (used.partition_point(|each| *each < mesh), transform);
    let (collision, _) = Collision::new(meshes.collect(), placed.into_iter().map(renumber));
    Ok(rkyv::to_bytes::<BoxedError>(&collision)?)
}

fn running_sums(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut sum = 0.0;
    let add = |value| {
        sum += value;
        sum
    };
    values.map(add).collect()
}

/// Given cumulative `sums`, the index of the item at the fraction `share` of the total.
fn pick(sums: &[f32], share: f32) -> usize {
    let wanted = share * sums[sums.len() - 1];
    sums.partition_point(|sum| *sum < wanted).min(sums.len() - 1)
}
