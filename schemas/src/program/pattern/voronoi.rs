//! The Voronoi texture: cellular noise (Worley, 1996), with one site in each cell of a lattice.
//! Its smooth minimum and its distance to an edge are Quilez's.

use glam::{FloatExt, IVec4, Vec4, Vec4Swizzles};

use super::hash;
use super::space::{self, neighbours, within};

/// Two sites whose squared distance is under this, in cells, have no edge between them.
const SAME_SITE: f32 = 1e-4;
/// Stands in for a smoothness or a frequency of zero, which would be divided by.
const TINY: f32 = 1e-20;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Voronoi {
    pub dimensions: u8,
    pub feature: Feature,
    pub metric: Metric,
    pub output: VoronoiOutput,
    /// The detail is clamped to this, which bounds the cost.
    pub max_detail: u8,
    pub is_normalized: bool,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    F1,
    F2,
    SmoothF1,
    DistanceToEdge,
    SphereRadius,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    Euclidean,
    Manhattan,
    Chebyshev,
    Minkowski,
}

/// An edge or a sphere has only a distance.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum VoronoiOutput {
    Distance,
    Colour,
    /// In as many floats as there are dimensions.
    Position,
}

struct Octaves {
    detail: f32,
    roughness: f32,
    lacunarity: f32,
}

/// One octave, around one point. Positions are relative to the corner of that point's cell.
struct Cells {
    voronoi: Voronoi,
    smoothness: f32,
    exponent: f32,
    randomness: f32,
    cell: IVec4,
    local: Vec4,
}

impl Voronoi {
    pub(super) fn cost(self) -> u32 {
        let dimensions = u32::from(self.dimensions.min(4));
        let visits = match self.feature {
            Feature::F1 | Feature::F2 => 3_u32.pow(dimensions),
            Feature::SmoothF1 => 5_u32.pow(dimensions),
            Feature::DistanceToEdge | Feature::SphereRadius => 2 * 3_u32.pow(dimensions),
        };
        let per_axis = if self.metric == Metric::Minkowski { 18 } else { 14 };
        (u32::from(self.max_detail) + 1) * visits * (10 + per_axis * dimensions)
    }

    pub(super) fn evaluate(self, point: Vec4, numbers: [f32; 7]) -> Vec4 {
        let [scale, detail, roughness, lacunarity, smoothness, exponent, randomness] = numbers;
        let octaves = Octaves { detail, roughness: roughness.clamp(0.0, 1.0), lacunarity };
        let smoothness = (smoothness / 2.0).clamp(0.0, 0.5);
        let randomness = randomness.clamp(0.0, 1.0);
        let point = within(point * scale, self.dimensions);
        let cells_at = |frequency: f32| {
            let (cell, local) = space::locate(point * frequency);
            Cells { voronoi: self, smoothness, exponent, randomness, cell, local }
        };
        match (self.feature, self.output) {
            (Feature::SphereRadius, _) => Vec4::splat(cells_at(1.0).sphere_radius()),
            (Feature::DistanceToEdge, _) => Vec4::splat(self.edges(&octaves, cells_at)),
            (_, VoronoiOutput::Position) if scale == 0.0 => Vec4::ZERO,
            (_, VoronoiOutput::Position) => self.positions(&octaves, cells_at) / scale,
            _ => self.sum(&octaves, cells_at),
        }
    }

    /// The frequency and the weight of each octave.
    fn octaves(self, octaves: &Octaves) -> impl Iterator<Item = (f32, f32)> {
        let mut frequency = 1.0;
        let mut amplitude = 1.0;
        space::octave_shares(octaves.detail, self.max_detail).map(move |share| {
            let octave = (if frequency == 0.0 { TINY } else { frequency }, amplitude * share);
            frequency *= octaves.lacunarity;
            amplitude *= octaves.roughness;
            octave
        })
    }

    fn sum(self, octaves: &Octaves, cells_at: impl Fn(f32) -> Cells) -> Vec4 {
        let mut total = Vec4::ZERO;
        let mut greatest = 0.0;
        for (frequency, weight) in self.octaves(octaves) {
            let cells = cells_at(frequency);
            total += weight * cells.feature();
            greatest += weight * cells.greatest();
        }
        if self.is_normalized { total / greatest } else { total }
    }

    fn positions(self, octaves: &Octaves, cells_at: impl Fn(f32) -> Cells) -> Vec4 {
        let mut position = Vec4::ZERO;
        for (frequency, weight) in self.octaves(octaves) {
            let cells = cells_at(frequency);
            position = position.lerp((cells.cell.as_vec4() + cells.feature()) / frequency, weight);
        }
        within(position, self.dimensions)
    }

    fn edges(self, octaves: &Octaves, cells_at: impl Fn(f32) -> Cells) -> f32 {
        let mut distance = 8.0_f32;
        let mut greatest = 0.0;
        for (frequency, weight) in self.octaves(octaves) {
            let cells = cells_at(frequency);
            distance = distance.lerp(distance.min(cells.distance_to_edge() / frequency), weight);
            greatest = greatest.lerp(cells.greatest_on_an_axis() / frequency, weight);
        }
        if self.is_normalized { distance / greatest } else { distance }
    }
}

impl Cells {
    fn neighbours(&self, reach: i32) -> impl Iterator<Item = IVec4> {
        neighbours(reach, self.voronoi.dimensions)
    }

    /// The site of the cell at `offset`.
    fn site(&self, offset: IVec4) -> Vec4 {
        let jitter = match self.voronoi.dimensions {
            1 => Vec4::splat(hash::number((self.cell + offset).as_vec4(), 1)),
            dimensions => hash::pcg(self.cell + offset, dimensions),
        };
        within(offset.as_vec4() + self.randomness * jitter, self.voronoi.dimensions)
    }

    fn length(&self, vector: Vec4) -> f32 {
        let sizes = vector.abs();
        match self.voronoi.metric {
            Metric::Euclidean => sizes.length(),
            Metric::Manhattan => sizes.element_sum(),
            Metric::Chebyshev => sizes.max_element(),
            Metric::Minkowski => {
                let powers = within(sizes.powf(self.exponent), self.voronoi.dimensions);
                libm::powf(powers.element_sum(), self.exponent.recip())
            }
        }
    }

    fn greatest_on_an_axis(&self) -> f32 {
        0.5 + 0.5 * self.randomness
    }

    /// The greatest value of the feature, which normalizes it.
    fn greatest(&self) -> f32 {
        if self.voronoi.output != VoronoiOutput::Distance {
            return 1.0;
        }
        let diagonal = within(Vec4::splat(self.greatest_on_an_axis()), self.voronoi.dimensions);
        self.length(diagonal) * if self.voronoi.feature == Feature::F2 { 2.0 } else { 1.0 }
    }

    fn feature(&self) -> Vec4 {
        if self.voronoi.feature == Feature::SmoothF1 {
            return self.smooth();
        }
        let offsets = self.nearest_two(IVec4::ZERO, |site| self.length(site - self.local));
        self.output(offsets[usize::from(self.voronoi.feature == Feature::F2)])
    }

    /// The output, as the cell at `offset` alone would give it.
    fn output(&self, offset: IVec4) -> Vec4 {
        match (self.voronoi.output, self.voronoi.dimensions) {
            (VoronoiOutput::Distance, _) => {
                Vec4::splat(self.length(self.site(offset) - self.local))
            }
            (VoronoiOutput::Position, _) => self.site(offset),
            (VoronoiOutput::Colour, 1) => {
                hash::colour((self.cell + offset).as_vec4(), 1).extend(1.0)
            }
            (VoronoiOutput::Colour, dimensions) => {
                hash::pcg(self.cell + offset, dimensions.max(3)).xyz().extend(1.0)
            }
        }
    }

    /// The offsets of the two cells at or next to `centre` whose sites have the least `distance`.
    fn nearest_two(&self, centre: IVec4, distance: impl Fn(Vec4) -> f32) -> [IVec4; 2] {
        let mut first = (f32::MAX, centre);
        let mut second = first;
        for step in self.neighbours(1) {
            let this = (distance(self.site(centre + step)), centre + step);
            if this.0 < first.0 {
                second = first;
                first = this;
            } else if this.0 < second.0 {
                second = this;
            }
        }
        [first.1, second.1]
    }

    fn nearest(&self) -> IVec4 {
        self.nearest_two(IVec4::ZERO, |site| site.distance(self.local))[0]
    }

    fn smooth(&self) -> Vec4 {
        let is_distance = self.voronoi.output == VoronoiOutput::Distance;
        let damping = if is_distance { 1.0 } else { 1.0 + 3.0 * self.smoothness };
        let mut least = f32::MAX;
        let mut blend = Vec4::ZERO;
        for offset in self.neighbours(2) {
            let distance = self.length(self.site(offset) - self.local);
            let share =
                space::smoothstep(0.5 + 0.5 * (least - distance) / self.smoothness.max(TINY));
            let dip = self.smoothness * share * (1.0 - share);
            least = least * (1.0 - share) + distance * share - dip;
            blend = blend * (1.0 - share) + self.output(offset) * share - dip / damping;
        }
        blend
    }

    fn distance_to_edge(&self) -> f32 {
        let nearest = self.site(self.nearest());
        let sites = self.neighbours(1).map(|offset| self.site(offset));
        sites
            .filter(|site| site.distance_squared(nearest) > SAME_SITE)
            .map(|site| (site.midpoint(nearest) - self.local).dot((site - nearest).normalize()))
            .fold(f32::MAX, f32::min)
    }

    /// Half the distance from the nearest site to its own nearest neighbour.
    fn sphere_radius(&self) -> f32 {
        let offset = self.nearest();
        let nearest = self.site(offset);
        let [_, neighbour] = self.nearest_two(offset, |site| site.distance(nearest));
        self.site(neighbour).distance(nearest) / 2.0
    }
}
