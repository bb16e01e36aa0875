//! What an Exposure does to EEVEE's picture and not to the game's. EEVEE weights its samples by it,
//! which biases whatever it draws by chance.

use std::ops::RangeInclusive;

use schemas::program::{LayerKind, Surface};

use super::settings::Reader;
use super::{Judge, rules};
use crate::facts::Block;
use crate::finding::Kind;

rules! {
    DITHER_EXPOSED = Advice "dither-exposed", "A half transparent Dithered material is seen under an Exposure",
    "With an Exposure other than 0 under Color Management, EEVEE counts dark samples for more \
     than bright ones. A Dithered surface then looks clearer over what is darker than it, and \
     more solid over what is brighter. The game keeps to the Alpha.";
    GLASS_EXPOSED = Advice "glass-exposed", "A material that is partly glass is seen under an Exposure",
    "EEVEE draws such a material by chance, as glass in some samples and as a matt surface in the \
     others. With an Exposure other than 0 under Color Management it counts the darker of those \
     for more. The game keeps to the mix.";
    EXPOSURE_EXTREME = Advice "exposure-extreme", "The Exposure is beyond what 16-bit light can serve",
    "EEVEE and the game both keep light in 16-bit floats. With an Exposure over 14 or under -12, the \
     light that shows is near the ends of those, where each loses a different part of it.";
}

/// The largest Exposure, in stops, that changes 50% white over black by no more than 2/255.
const HARMLESS_TO_DITHER: f32 = 0.2;
/// The same for half glass and half matt, which at 1.5 stops is 9/255 off.
const HARMLESS_TO_GLASS: f32 = 0.7;
const HARMLESS_EXPOSURES: RangeInclusive<f32> = -12.0..=14.0;

/// For a material that is Dithered and half transparent.
pub fn check_dither(judge: &mut Judge<'_>, material: &Block) {
    if exposure(judge).abs() > HARMLESS_TO_DITHER {
        let fault = DITHER_EXPOSED
            .fault("is Dithered and half transparent, and the scene's Exposure is not 0")
            .at("Material Properties > Settings", "Render Method", "surface_render_method")
            .values("Dithered", "Blended")
            .help("Set Render Method to Blended, or set Exposure to 0 and change the lights.")
            .instead("drew it as clear as its Alpha says");
        judge.report(Kind::Material, material, fault);
    }
}

pub fn check_glass(judge: &mut Judge<'_>, material: &Block, surface: &Surface) {
    use LayerKind::{Diffuse, Translucent};
    let is_matt_too = surface.layers().any(|layer| matches!(layer.kind, Diffuse | Translucent));
    if surface.refracts() && is_matt_too && exposure(judge).abs() > HARMLESS_TO_GLASS {
        let fault = GLASS_EXPOSED
            .fault("is partly glass and partly matt, and the scene's Exposure is not 0")
            .help(
                "For Blender to show what the game draws, set Exposure to 0 under Render \
                 Properties > Color Management and change the lights, or make it all glass.",
            )
            .instead("drew it brighter than EEVEE does");
        judge.report(Kind::Material, material, fault);
    }
}

pub fn check_exposure(judge: &mut Judge<'_>) {
    let exposure = exposure(judge);
    if !HARMLESS_EXPOSURES.contains(&exposure) {
        let wanted = format!("from {} to {}", HARMLESS_EXPOSURES.start(), HARMLESS_EXPOSURES.end());
        let fault = EXPOSURE_EXTREME
            .fault(format!("has an Exposure of {exposure}"))
            .at("Render Properties > Color Management", "Exposure", "view_settings.exposure")
            .values(exposure.to_string(), wanted)
            .help("Bring Exposure nearer to 0, and change the lights' strengths to match.")
            .instead("kept it");
        judge.report_scene(fault);
    }
}

fn exposure(judge: &Judge<'_>) -> f32 {
    let mut scene = Reader::new(judge.facts, "scene", judge.facts.scene.block.settings);
    scene.number("view_settings.exposure")
}
