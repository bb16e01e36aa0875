//! What a ray meets. No result depends on the order in which triangles are tested, so one that
//! passes nothing that was edited gives the same result again.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use schemas::Bounds;

use super::triangle::{Crossing, Triangle};
use super::{Instance, Item, Scene, Spot};
use crate::cube::face_of;
use crate::random::{Spiral, mix, mix_floats};

/// Red, green and blue, a bit each.
const ALL_CHANNELS: u32 = 0b111;
/// How many rays are tried to see how slow they are, and how many tests one may usually take.
const TRIAL_RAYS: usize = 2000;
const USUAL_COST: usize = 8;

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Ray {
    pub origin: Vec3,
    /// Of unit length.
    pub direction: Vec3,
    pub reach: f32,
}

/// Where a ray ended: 26 bits of the distance, the face of a cube that the surface looks along, and
/// the channels that got so far. Tinted glass stops some channels, by chance.
#[derive(Pod, Zeroable, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct Hit(pub u32);

/// Which channels got to a ray's end, and in the next bit whether the game's shadows let it.
#[derive(Clone, Copy)]
pub struct Passage(pub u32);

/// A triangle that a ray crosses.
struct Met<'a> {
    crossing: Crossing,
    triangle: &'a Triangle,
    placement: u32,
    instance: Option<&'a Instance>,
}

impl Ray {
    #[inline]
    pub fn endless(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, reach: 1e9 }
    }

    /// It ends `short` metres before `end`.
    #[inline]
    pub fn between(origin: Vec3, end: Vec3, short: f32) -> Self {
        let (direction, length) = (end - origin).normalize_and_length();
        Self { origin, direction, reach: length - short }
    }

    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    #[inline]
    pub fn hash(&self, seed: u64) -> u64 {
        mix_floats(seed, bytemuck::cast_slice(std::slice::from_ref(self)))
    }
}

/// 1 in each channel whose bit is set.
#[inline]
pub fn channels(bits: u32) -> Vec3 {
    Vec3::new((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2 & 1) as f32)
}

impl Hit {
    const MISS: u32 = !ALL_CHANNELS;

    /// `None` if the ray left the level. It is rounded down.
    #[inline]
    pub fn distance(self) -> Option<f32> {
        (self.0 < Self::MISS).then(|| f32::from_bits(self.0 >> 6 << 5))
    }

    #[inline]
    pub fn face(self) -> usize {
        (self.0 >> 3 & 7) as usize
    }

    #[inline]
    pub fn channel_bits(self) -> u32 {
        self.0 & ALL_CHANNELS
    }
}

impl Passage {
    #[inline]
    pub fn tint(self) -> Vec3 {
        channels(self.0)
    }

    #[inline]
    pub fn is_unshadowed(self) -> bool {
        self.0 > ALL_CHANNELS
    }
}

impl Instance {
    /// A ray's origin and direction. Distances along it stay as they were.
    #[inline]
    fn in_own_space(&self, ray: &Ray) -> [Vec3; 2] {
        [
            self.from_world.transform_point3(ray.origin),
            self.from_world.transform_vector3(ray.direction),
        ]
    }
}

impl Met<'_> {
    /// On its front, unless it is mirrored. It has any length.
    #[inline]
    fn normal(&self) -> Vec3 {
        let own = self.triangle.normal();
        self.instance.map_or(own, |instance| instance.turn * own)
    }
}

impl Scene<'_> {
    /// Visits what a ray crosses, as [`Bvh::along`](crate::bvh::Bvh::along) does.
    #[inline]
    fn walk<'s>(&'s self, ray: &Ray, mut visit: impl FnMut(Met<'s>, &mut f32)) {
        let Ray { origin, direction, mut reach } = *ray;
        self.items.along(origin, direction, &mut reach, |item, reach| match item {
            Item::Triangle { triangle, placement } => {
                if let Some(crossing) = triangle.crossing(origin, direction, *reach) {
                    visit(Met { crossing, triangle, placement: *placement, instance: None }, reach);
                }
            }
            Item::Instance(at) => {
                let instance = &self.instances[*at as usize];
                let placement = instance.placement;
                let [origin, direction] = instance.in_own_space(ray);
                self.instanced[instance.mesh].along(origin, direction, reach, |triangle, reach| {
                    if let Some(crossing) = triangle.crossing(origin, direction, *reach) {
                        visit(
                            Met { crossing, triangle, placement, instance: Some(instance) },
                            reach,
                        );
                    }
                });
            }
        });
    }

    /// The bits of a [`Passage`] that get through one triangle.
    #[inline]
    fn let_through(&self, ray: &Ray, met: &Met<'_>) -> u32 {
        let Some(stencil) = met.triangle.stencil else { return 0 };
        match self.stencils[stencil as usize].at(met.crossing.place) {
            [0, 0, 0, 0] => 0,
            [255, 255, 255, 255] => 0b1111,
            texel => {
                let hash = mix(ray.hash(0), met.crossing.distance.to_bits().into());
                let chance = (((hash >> 32) * 255) >> 32) as u8;
                (0..4).map(|at| u32::from(texel[at] > chance) << at).sum()
            }
        }
    }

    pub fn hit(&self, ray: &Ray) -> Hit {
        let mut ends = [Hit::MISS; 3];
        self.walk(ray, |met, reach| {
            let passed = self.let_through(ray, &met);
            let normal = met.normal();
            let face = face_of(normal * -normal.dot(ray.direction).signum()) as u32;
            let end = met.crossing.distance.to_bits() >> 5 << 6 | face << 3;
            for (channel, old) in ends.iter_mut().enumerate() {
                if passed >> channel & 1 == 0 {
                    *old = end.min(*old);
                }
            }
            if let Some(last) = Hit(ends[0].max(ends[1]).max(ends[2])).distance() {
                // Whatever rounds to the same distance must be visited too.
                *reach = reach.min(last * 1.000_01);
            }
        });
        let last = ends[0].max(ends[1]).max(ends[2]);
        Hit(last | (0..3).map(|channel| u32::from(ends[channel] == last) << channel).sum::<u32>())
    }

    /// About how many times slower its rays are than those of bare rooms, as they are in a forest.
    pub fn slowness(&self) -> usize {
        let cost = |(number, (_, bounds)): (usize, &(u64, Bounds))| {
            self.cost(&Ray::endless(bounds.centre(), Spiral::new(0).in_sphere(number)))
        };
        let starts = self.obstacles.iter().step_by(self.obstacles.len() / TRIAL_RAYS + 1);
        let costs: Vec<_> = starts.enumerate().map(cost).collect();
        (costs.iter().sum::<usize>() / (USUAL_COST * costs.len().max(1))).max(1)
    }

    /// How many triangles and instances a ray must be tested against to get as far as it does.
    fn cost(&self, ray: &Ray) -> usize {
        let Ray { origin, direction, reach } = *ray;
        let mut reach = self.hit(ray).distance().unwrap_or(reach);
        let mut tests = 0;
        self.items.along(origin, direction, &mut reach, |item, reach| {
            tests += 1;
            if let Item::Instance(at) = item {
                let instance = &self.instances[*at as usize];
                let [origin, direction] = instance.in_own_space(ray);
                self.instanced[instance.mesh].along(origin, direction, reach, |_, _| tests += 1);
            }
        });
        tests
    }

    /// For a ray toward a source of light.
    pub fn passage(&self, ray: &Ray) -> Passage {
        let mut passed = 0b1111;
        self.walk(ray, |met, reach| {
            if met.triangle.casts_shadows {
                passed &= self.let_through(ray, &met);
            }
            if passed == 0 {
                *reach = -1.0;
            }
        });
        Passage(passed)
    }

    /// Whether no wall lies between two points, or within a hair of either.
    pub fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        let hair = 1e-4 + 5e-7 * from.abs().max_element();
        let mut ray = Ray::between(from, to, -2.0 * hair);
        ray.origin = ray.at(-hair);
        let mut is_open = true;
        self.walk(&ray, |met, reach| {
            if met.triangle.stencil.is_none() {
                is_open = false;
                *reach = -1.0;
            }
        });
        is_open
    }

    /// The first surface that stops most of a ray: its distance, its unit normal on the side that
    /// is seen, and the spot.
    pub fn sight(&self, ray: &Ray) -> Option<(f32, Vec3, Spot)> {
        let mut nearest = None;
        self.walk(ray, |met, reach| {
            let stencil = met.triangle.stencil.map(|at| &self.stencils[at as usize]);
            let texel = stencil.map_or([0; 4], |stencil| stencil.at(met.crossing.place));
            if texel[..3].iter().all(|share| *share < 128) {
                *reach = met.crossing.distance;
                nearest = Some(met);
            }
        });
        let met = nearest?;
        let Crossing { distance, place } = met.crossing;
        let handedness = if met.instance.is_some() { 1.0 } else { self.handedness(met.placement) };
        let front = met.normal().normalize_or_zero() * handedness;
        let is_back = front.dot(ray.direction) > 0.0;
        let weights = Vec3::new(1.0 - place.x - place.y, place.x, place.y);
        let spot =
            Spot { placement: met.placement, triangle: met.triangle.index, weights, is_back };
        Some((distance, if is_back { -front } else { front }, spot))
    }
}
