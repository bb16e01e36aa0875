//! Hashes, and the sequences that place samples. Nothing here has a state, so no result depends
//! on which thread asks, or when.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Vec2, Vec3};

/// How many directions a [`Spiral`] has before it repeats.
pub const LONGEST_SPIRAL: usize = 4096;
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// Mixes a word into a hash, with SplitMix64's finaliser.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    let mut mixed = (hash ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

#[inline]
pub fn mix_floats(hash: u64, floats: &[f32]) -> u64 {
    let word = |pair: &[f32]| pair.iter().fold(0, |word, it| word << 32 | u64::from(it.to_bits()));
    floats.chunks(2).map(word).fold(hash, mix)
}

/// From 0 to just under 1.
#[inline]
pub fn fraction(hash: u64) -> f32 {
    (hash >> 40) as f32 / (1 << 24) as f32
}

/// Two of those.
#[inline]
pub fn fractions(hash: u64) -> Vec2 {
    Vec2::new(fraction(hash), fraction(hash << 24))
}

/// The fractional part of a number that is not negative.
#[inline]
pub fn wrapped(number: f32) -> f32 {
    number - number as u32 as f32
}

/// The base-2 radical inverse. Any run of 2^n numbers from a multiple of that is evenly spaced.
#[inline]
pub fn stratified(number: usize) -> f32 {
    fraction((number as u64).reverse_bits())
}

/// Barycentric weights that are spread evenly if `square` is.
pub fn in_triangle(square: Vec2) -> Vec3 {
    let root = square.x.sqrt();
    Vec3::new(1.0 - root, root * (1.0 - square.y), root * square.y)
}

/// The point `number` of a sequence that fills the unit square evenly.
pub fn in_square(number: usize, offset: Vec2) -> Vec2 {
    let turn = (number as f64 * GOLDEN_RATIO).fract() as f32;
    (Vec2::new(stratified(number), turn) + offset).map(wrapped)
}

static TURNS: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    (0..LONGEST_SPIRAL).map(|at| Vec2::from_angle(TAU * in_square(at, Vec2::ZERO).y)).collect()
});

/// Directions that stay evenly spread however many are taken.
#[derive(Clone, Copy)]
pub struct Spiral {
    shift: f32,
    turn: Vec2,
}

impl Spiral {
    pub fn new(seed: u64) -> Self {
        let offset = fractions(seed);
        Self { shift: offset.x, turn: Vec2::from_angle(TAU * offset.y) }
    }

    #[inline]
    fn polar(self, number: usize) -> (f32, Vec2) {
        (wrapped(stratified(number) + self.shift), self.turn.rotate(TURNS[number % LONGEST_SPIRAL]))
    }

    /// In the unit disc.
    #[inline]
    pub fn in_disc(self, number: usize) -> Vec2 {
        let (share, way) = self.polar(number);
        way * share.sqrt()
    }

    /// With a density that is the cosine to `normal`.
    #[inline]
    pub fn about(self, normal: Vec3, number: usize) -> Vec3 {
        let (share, way) = self.polar(number);
        let (across, up) = normal.any_orthonormal_pair();
        (across * way.x + up * way.y) * share.sqrt() + normal * (1.0 - share).sqrt()
    }

    #[inline]
    pub fn in_sphere(self, number: usize) -> Vec3 {
        let (share, way) = self.polar(number);
        let height = 1.0 - 2.0 * share;
        (way * (1.0 - height * height).sqrt()).extend(height)
    }
}
