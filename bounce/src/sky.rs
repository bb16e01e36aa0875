//! The World, as it lights the level and as it is reflected.

use glam::Vec3;
use schemas::Archive;
use schemas::lighting::Sky;
use schemas::program::input::Projection;
use schemas::render::Render;
use schemas::rgb9e5;
use schemas::sections::{ReflectedSky, WorldLight};

use crate::cube::CubeMap;
use crate::scene::project;

/// The side of the cube map that lights the level, in texels.
const LIGHT_SIDE: usize = 32;

pub fn for_light(sky: &Sky) -> CubeMap {
    resampled(sky.width as usize, &sky.texels, LIGHT_SIDE)
}

/// It is what the game reflects where there is no bounced light.
pub fn for_reflections(level: &Archive<Render>, side: usize) -> CubeMap {
    if let Some(light) = level.section::<WorldLight>() {
        let texels = bytemuck::cast_slice(light.reflection.as_slice());
        return resampled(WorldLight::WIDTH as usize, texels, side);
    }
    let lighting = level.lighting();
    match level.section::<ReflectedSky>().map(|section| section.sky()).or(lighting.sky) {
        Some(sky) => resampled(sky.width as usize, &sky.texels, side),
        None => CubeMap::new(1, |_| lighting.fog.colour.into()),
    }
}

fn resampled(width: usize, texels: &[u32], side: usize) -> CubeMap {
    let height = width / 2;
    let texel = |way: Vec3| {
        let place = project(Projection::Panorama, way);
        let column = ((place.x * width as f32) as usize).min(width - 1);
        let row = ((place.y * height as f32) as usize).min(height - 1);
        rgb9e5::unpack(texels[row * width + column])
    };
    CubeMap::new(2 * side, texel).halved()
}
