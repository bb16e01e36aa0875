//! Warns of a World whose picture or whose sun depends on the grid that samples it.

use glam::Vec3;

use super::panorama::Panorama;
use crate::facts::Block;
use crate::finding::Kind;
use crate::rules::settings::set_all;
use crate::rules::{Judge, rules};

rules! {
    SKY_FINE = Advice "sky-fine", "The sky has finer detail than the game keeps",
    "The game keeps the World as a panorama that is 1024 texels around, or 2048 if it has a wider \
     image. A higher Resolution, under World Properties > Settings > Light Probe, makes it that \
     wide. At 4096 a texel is about a pixel at 1080p, and each bake takes a few seconds longer.";
    WORLD_SUN_SMALL = Advice "world-sun-small", "The World's nodes make a sun that is too small to measure",
    "EEVEE and the game both find the World's sun by sampling the sky on a grid. One that is under \
     1° wide falls on a few samples, so its strength differs between them by chance. A sun in a \
     float Environment Texture keeps its energy.";
    WORLD_BRIGHT = Advice "world-bright", "A World of one colour is brighter than its sun's Threshold",
    "EEVEE gathers what is over the Threshold into one sun. Even light has no direction, so rounding \
     gives it one, which changes with the World's Resolution. The game's shines from below, as \
     EEVEE's does by default.";
}

const WIDEST: usize = 4096;
/// A sky is fine if halving it changes this share of its upper half by more than `FAR_OFF`.
const MOST_FAR_OFF: f32 = 0.02;
/// Of 1, as it is displayed.
const FAR_OFF: f32 = 0.1;
/// The share of the sphere that a disc of 1° covers.
const LEAST_SUN: f32 = 1.9e-5;
/// A sun that gives a white surface less light than this does not show.
const FAINTEST_SUN: f32 = 0.02;

pub fn check_detail(judge: &mut Judge<'_>, world: &Block, resolution: &str, sky: &Panorama) {
    let width = sky.width();
    let is_whole = judge.facts.supplement.sky_image_width.is_some_and(|image| image <= width);
    if width >= WIDEST || is_whole || share_lost_by_halving(sky) <= MOST_FAR_OFF {
        return;
    }
    let fault = SKY_FINE
        .fault(format!("has detail that is blurred at {width} texels around"))
        .at("World Properties > Settings > Light Probe", "Resolution", "probe_resolution")
        .values(resolution, WIDEST)
        .help(format!("Set Resolution to {WIDEST}."))
        .fix(set_all(&["probe_resolution"], &WIDEST.to_string().as_str().into()));
    judge.report(Kind::World, world, fault.instead("drew it blurred"));
}

/// That tells how much was lost in the last halving too, since a sky's detail seldom ends abruptly.
fn share_lost_by_halving(sky: &Panorama) -> f32 {
    let shown = |colour: Vec3| (colour / (colour + 1.0)).map(f32::sqrt);
    let upper = sky.texels[sky.texels.len() / 2..].chunks_exact(2);
    let count = upper.len();
    let is_far_off = |pair: &&[Vec3]| {
        let mean = shown(pair[0].midpoint(pair[1]));
        pair.iter().any(|texel| !shown(*texel).abs_diff_eq(mean, FAR_OFF))
    };
    upper.filter(is_far_off).count() as f32 / count as f32
}

pub fn check_even(judge: &mut Judge<'_>, world: &Block, colour: Vec3, threshold: f32) {
    if colour.max_element() > threshold {
        let fault = WORLD_BRIGHT
            .fault(format!("has an even brightness of {}", colour.max_element()))
            .at("World Properties > Settings > Sun", "Threshold", "sun_threshold")
            .values(threshold, 0)
            .help("Set Threshold to 0, so that none of it becomes a sun.");
        judge.report(Kind::World, world, fault.instead("made a sun of the excess, from below"));
    }
}

/// What is over `threshold` is the sun.
pub fn check_sun(judge: &mut Judge<'_>, world: &Block, sky: &Panorama, threshold: f32) {
    if judge.facts.supplement.sky_image_width.is_some()
        || sky.texels.iter().all(|colour| colour.max_element() <= threshold)
    {
        return;
    }
    let [mut light, mut squares] = [0.0; 2];
    sky.for_each(|_, share, colour| {
        let over = (colour.max_element() - threshold).max(0.0);
        light += over * share;
        squares += over * over * share;
    });
    // For an even disc, this is its share of the sphere.
    let size = light * light / squares;
    if 4.0 * light > FAINTEST_SUN && size < LEAST_SUN {
        let fault = WORLD_SUN_SMALL
            .fault("has a sun that is under 1° wide")
            .at("Shader Editor > World", "Nodes", "node_tree")
            .help("Make it wider and dimmer, or light the level with a Sun lamp.");
        judge.report(Kind::World, world, fault.instead("took the strength that its samples gave"));
    }
}
