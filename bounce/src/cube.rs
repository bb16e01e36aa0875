//! The six directions along the axes, ambient cubes, and cube maps.

use glam::{Vec2, Vec3};

/// A face's number is its place here. A face and its opposite differ in the lowest bit.
pub const FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
/// For each face of a cube map, the directions in which its columns and its rows are counted.
const FACE_AXES: [[Vec3; 2]; 6] = [
    [Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::Z, Vec3::NEG_Y],
    [Vec3::X, Vec3::Z],
    [Vec3::X, Vec3::NEG_Z],
    [Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::NEG_Y],
];
/// Keeps rounding from deciding the face of a wall at 45°.
const TIE_BREAK: Vec3 = Vec3::new(1.0, 1.003, 1.006);

/// The colour of a white diffuse surface that looks along each of the [`FACES`].
pub type AmbientCube = [Vec3; 6];

/// The face that a direction is nearest to.
#[inline]
pub fn face_of(way: Vec3) -> usize {
    let axis = (way.abs() * TIE_BREAK).max_position();
    2 * axis + usize::from(way[axis] < 0.0)
}

/// The three faces that light a surface, and their shares.
#[inline]
pub fn shares(normal: Vec3) -> [(usize, f32); 3] {
    [0, 1, 2].map(|axis| (2 * axis + usize::from(normal[axis] < 0.0), normal[axis] * normal[axis]))
}

/// Adds the light from one direction, weighted by its cosine on each face.
#[inline]
pub fn add_from(cube: &mut AmbientCube, way: Vec3, light: Vec3) {
    for (axis, (face, _)) in shares(way).into_iter().enumerate() {
        cube[face] += light * way[axis].abs();
    }
}

/// A picture of every direction, laid out as a GPU reads it.
#[derive(Clone)]
pub struct CubeMap {
    pub side: usize,
    pub texels: Vec<Vec3>,
}

impl CubeMap {
    /// `colour` is given the unit direction of each texel.
    pub fn new(side: usize, colour: impl Fn(Vec3) -> Vec3) -> Self {
        Self { side, texels: Self::directions(side).map(colour).collect() }
    }

    fn directions(side: usize) -> impl Iterator<Item = Vec3> {
        (0..6 * side * side).map(move |at| {
            let face = at / (side * side);
            let texel = Vec2::new((at % side) as f32, (at / side % side) as f32);
            let place = (texel + 0.5) * 2.0 / side as f32 - 1.0;
            let [across, down] = FACE_AXES[face];
            (FACES[face] + across * place.x + down * place.y).normalize()
        })
    }

    /// The nearest texel.
    #[inline]
    pub fn toward(&self, way: Vec3) -> Vec3 {
        let face = face_of(way);
        let scale = 0.5 / way.dot(FACES[face]);
        let [column, row] = FACE_AXES[face].map(|axis| {
            (((way.dot(axis) * scale + 0.5) * self.side as f32) as usize).min(self.side - 1)
        });
        self.texels[(face * self.side + row) * self.side + column]
    }

    pub fn halved(&self) -> Self {
        let rows = self.texels.chunks_exact(2 * self.side).map(|pair| pair.split_at(self.side));
        let texels = rows.flat_map(|(upper, lower)| {
            let pairs = upper.chunks_exact(2).zip(lower.chunks_exact(2));
            pairs.map(|(upper, lower)| (upper[0] + upper[1] + lower[0] + lower[1]) / 4.0)
        });
        Self { side: self.side / 2, texels: texels.collect() }
    }

    pub fn ambient(&self) -> AmbientCube {
        let mut cube = AmbientCube::default();
        let mut total = 0.0;
        for (way, texel) in Self::directions(self.side).zip(&self.texels) {
            let solid_angle = way.abs().max_element().powi(3);
            add_from(&mut cube, way, *texel * solid_angle);
            total += solid_angle;
        }
        cube.map(|face| face * 4.0 / total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cube_map_gives_back_each_texel_and_a_white_sky_lights_only_what_looks_up() {
        let map = CubeMap::new(8, |way| way);
        assert!(CubeMap::directions(8).all(|way| map.toward(way) == way));
        let lit = CubeMap::new(16, |way| Vec3::splat(f32::from(way.z > 0.0))).halved().ambient();
        for (face, expected) in lit.iter().zip([0.5, 0.5, 0.5, 0.5, 1.0, 0.0]) {
            assert!((face.x - expected).abs() < 0.01, "{lit:?}");
        }
    }
}
