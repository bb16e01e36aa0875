//! A scene's lights, sky, fog and view transform. Colours are scene-linear.

use crate::check::{self, Checked};

pub const MAX_SUNS: usize = 4;
pub const MAX_LAMPS: usize = 4096;
/// Entries along each side of the view transform's table.
pub const VIEW_TABLE_SIDE: usize = 48;
/// Entry `i` of the table is for the input `VIEW_TABLE_TOE * (2^(i * stops / (side - 1)) - 1)`: the
/// spacing is linear near black, and logarithmic above it.
pub const VIEW_TABLE_TOE: f32 = 1.0 / 1024.0;
pub const VIEW_TABLE_STOPS: f32 = 15.0;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    /// The ambient light on a surface that faces straight up.
    pub sky_ambient: [f32; 3],
    /// The ambient light on a surface that faces straight down.
    pub ground_ambient: [f32; 3],
    /// The fog's colour is also the background when there is no sky.
    pub fog: Fog,
    pub sky: Option<Sky>,
    /// Brightest first.
    pub suns: Vec<Sun>,
    pub lamps: Vec<Lamp>,
    /// The fog inside each of the world file's water volumes.
    pub underwater: Vec<Fog>,
    /// The view transform as a 3D lookup table of display colours: 10 bits each of red, green and
    /// blue, with the red input changing fastest. It is empty for the Standard view transform.
    pub view_table: Vec<u32>,
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, Default, PartialEq,
)]
pub struct Fog {
    pub colour: [f32; 3],
    /// Per metre: `exp(-density * distance)` of a surface's colour gets through.
    pub density: f32,
}

/// The World as an equirectangular image, laid out as Blender's Environment Texture reads it,
/// bottom row first.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Sky {
    /// The width in texels, which is twice the height.
    pub width: u32,
    /// RGB9E5.
    pub texels: Vec<u32>,
}

/// What suns and lamps have in common.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Glow {
    /// The colour of a white diffuse surface that faces the light: from one metre, for a lamp.
    pub colour: [f32; 3],
    /// The light's multiplier for diffuse reflection.
    pub diffuse: f32,
    /// The light's multiplier for specular reflection.
    pub specular: f32,
    pub shadows: bool,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    pub glow: Glow,
    /// The unit direction from the scene toward the sun.
    pub toward: [f32; 3],
    /// The angular radius of the sun's disc, in radians.
    pub spread: f32,
}

/// A point or a spot light.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    pub glow: Glow,
    pub position: [f32; 3],
    pub radius: f32,
    /// Blender's Soft Falloff: the light is a disc that faces the shaded point, and not a sphere.
    pub soft: bool,
    /// The range at which its light has faded to zero, in metres.
    pub reach: f32,
    /// The unit direction in which a spot light points.
    pub direction: [f32; 3],
    /// The cosines of a spot's inner and outer cone angles, measured from `direction`. Both are
    /// below -1 for a point light.
    pub cone: [f32; 2],
}

impl Glow {
    fn check(&self) -> Checked {
        check::finite(&[self.colour, [self.diffuse, self.specular, 0.0]], "a light")
    }
}

impl Sky {
    pub(crate) fn check(&self) -> Checked {
        let whole = (2..=crate::render::MAX_TEXTURE_SIDE).contains(&self.width)
            && self.texels.len() == (self.width * (self.width / 2)) as usize;
        check::require(whole, "the sky has the wrong size")
    }
}

impl Lighting {
    pub(crate) fn check(&self) -> Checked {
        check::finite(&[self.sky_ambient, self.ground_ambient], "the ambient light")?;
        for fog in self.underwater.iter().chain([&self.fog]) {
            check::finite(&[fog.colour, [fog.density; 3]], "the fog")?;
        }
        let few = self.suns.len() <= MAX_SUNS && self.lamps.len() <= MAX_LAMPS;
        check::require(few, "it has too many lights")?;
        for sun in &self.suns {
            sun.glow.check()?;
            check::finite(&[sun.spread], "a sun")?;
            check::unit(sun.toward, "a sun's direction")?;
        }
        for lamp in &self.lamps {
            lamp.glow.check()?;
            check::finite(&lamp.position, "a lamp")?;
            check::finite(&[[lamp.radius, lamp.reach], lamp.cone], "a lamp")?;
            check::require(lamp.reach > 0.0, "a lamp has no reach")?;
            check::unit(lamp.direction, "a lamp's direction")?;
        }
        self.sky.iter().try_for_each(Sky::check)?;
        let whole = [0, VIEW_TABLE_SIDE.pow(3)].contains(&self.view_table.len());
        check::require(whole, "the view transform's table has the wrong size")
    }
}
