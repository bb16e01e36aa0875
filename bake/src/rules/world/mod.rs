//! The World: the sky, its light, and its fog.

mod light;
mod panorama;
pub mod sampling;
mod surface;
mod volume;

use std::cell::LazyCell;

use glam::Vec3;
use schemas::lighting::{Fog, Lighting, Sky};
use schemas::sections::{ReflectedSky, WorldSections, WorldVolume};

use super::properties::{FOG, GROUND_AMBIENT, SKY_AMBIENT};
use super::scene::SceneSettings;
use super::settings::Reader;
use super::{Judge, rules};
use crate::facts::{Block, Facts};
use crate::finding::Kind;
use crate::level::Level;
use light::{Harmonics, Limits};
use panorama::Panorama;

rules! {
    WORLD_VOLUME = Look "world-volume", "The World has a volume that is not an even fog",
    "The game draws a World volume whose density is the same everywhere: Volume Scatter, Volume \
     Absorption, Principled Volume, Volume Coefficients and Emission, and Add and Mix Shaders of \
     them, with constant inputs. As in EEVEE, it hides the sky and the suns, and glows around lamps. \
     The game does not draw a volume that a texture or a position shapes, Blackbody Intensity, or a \
     phase function other than Henyey-Greenstein.\n\n\
     For a fog that leaves the sky and the suns as they are, give the World the custom property \
     `hulken_fog_density`. It is per metre, and in the colour of the sky at the horizon.";
    WORLD_VIEW = Look "world-view", "The World depends on where the camera looks",
    "The game keeps the World as pictures of every direction: what the camera sees, what lights \
     the level and what is reflected, so a Light Path node may tell those apart. It cannot keep \
     one that turns with the view, through Window or Camera coordinates, Camera Data, a Vector \
     Transform with the camera's space, or Ray Length.";
}

/// The World's Surface, as each kind of ray sees it.
#[derive(Default)]
struct Surface {
    /// What it shows everywhere, if there is no picture.
    colour: Vec3,
    seen: Option<Panorama>,
    /// This and the next are given only where a Light Path node may tell them from `seen`.
    diffuse: Option<Panorama>,
    glossy: Option<Panorama>,
}

impl Surface {
    fn new(facts: &Facts, colour: Vec3) -> Self {
        let buffers = [facts.sky, facts.supplement.diffuse_sky, facts.supplement.glossy_sky];
        let [seen, diffuse, glossy] = buffers.map(|buffer| Panorama::decode(facts.bytes(buffer?)));
        Self { colour, seen, diffuse, glossy }
    }
}

pub struct World {
    /// It has no suns yet but those that the World itself gives.
    pub lighting: Lighting,
    pub sections: WorldSections,
    /// What lights the level, without those suns.
    pub sky: Sky,
}

pub fn read(judge: &mut Judge<'_>, scene: &SceneSettings) -> World {
    let facts = judge.facts;
    let mut sections = WorldSections { bloom: scene.bloom, ..Default::default() };
    let Some(world) = &facts.world else {
        return World {
            lighting: Lighting::default(),
            sections,
            sky: Panorama::graded([[0.0; 3]; 2]).sky(),
        };
    };
    let mut settings = Reader::new(facts, "world", world.block.settings);
    let viewport_colour = Vec3::from(settings.triple("color"));
    let mut limits = Limits::read(&mut settings, scene.light);
    let probe_resolution = settings.text("probe_resolution");
    settings.finish(judge, |judge| judge.subject(Kind::World, &world.block));
    let colour = world.tree.map_or(viewport_colour, |tree| surface::read(judge, world, tree));
    sections.volume = volume::read(judge, world, &scene.volume);
    let surface = match sections.volume {
        Some(volume) if hides_the_distance(&volume) => Surface::default(),
        _ => Surface::new(facts, colour),
    };

    if let Some(seen) = &surface.seen {
        sampling::check_detail(judge, &world.block, probe_resolution, seen);
    }
    let horizon = surface.seen.as_ref().map_or(surface.colour, Panorama::horizon);
    let mut lighting = Lighting {
        fog: Fog { colour: horizon.into(), density: world.block.amount_or_default(FOG) },
        sky: surface.seen.as_ref().map(Panorama::sky),
        ..Lighting::default()
    };
    let has_own_ambient =
        [SKY_AMBIENT, GROUND_AMBIENT].map(|key| world.block.colour(key).is_some());
    if scene.light.bounces {
        let lighting = surface.diffuse.as_ref().or(surface.seen.as_ref());
        limits.follow_cycles(lighting.map_or(surface.colour, |it| Harmonics::of(it).mean));
    }
    let is_even = surface.seen.is_none() && limits.allow(surface.colour);
    let sky = if has_own_ambient.contains(&true) || is_even {
        [lighting.sky_ambient, lighting.ground_ambient] = ambient_colours(&world.block, &surface);
        let reflected = surface.glossy.filter(|glossy| Some(glossy) != surface.seen.as_ref());
        sections.reflected_sky = reflected.map(|glossy| ReflectedSky(glossy.for_light().sky()));
        Panorama::graded([lighting.sky_ambient, lighting.ground_ambient])
    } else {
        let Surface { colour, seen, diffuse, glossy } = surface;
        if seen.is_none() {
            sampling::check_even(judge, &world.block, colour, limits.threshold);
        }
        let mut diffuse =
            diffuse.or(seen).map_or_else(|| Panorama::even(colour), Panorama::for_light);
        sampling::check_sun(judge, &world.block, &diffuse, limits.threshold);
        let glossy = glossy.map(Panorama::for_light);
        sections.light = Some(light::split(&mut diffuse, glossy, &limits, &mut lighting));
        diffuse.for_bounce()
    };
    World { lighting, sections, sky: sky.sky() }
}

/// Takes the suns out of a level whose World volume hides them.
pub fn hide_suns(level: &mut Level<'_>) {
    if level.world_sections.volume.as_ref().is_some_and(hides_the_distance) {
        level.lighting.suns.clear();
    }
}

/// EEVEE takes a World volume as endless when it lights a scene, whatever its range in the view.
fn hides_the_distance(volume: &WorldVolume) -> bool {
    /// Per metre.
    const LEAST_EXTINCTION: f32 = 1e-5;
    Vec3::from(volume.extinction).max_element() > LEAST_EXTINCTION
}

/// The light on a surface that faces up and on one that faces down: the designer's, or the World's.
fn ambient_colours(world: &Block, surface: &Surface) -> [[f32; 3]; 2] {
    let fitted = LazyCell::new(|| match surface.diffuse.as_ref().or(surface.seen.as_ref()) {
        Some(picture) => Harmonics::of(picture).above_and_below(),
        None => [surface.colour.into(); 2],
    });
    [
        world.colour(SKY_AMBIENT).unwrap_or_else(|| fitted[0]),
        world.colour(GROUND_AMBIENT).unwrap_or_else(|| fitted[1]),
    ]
}
