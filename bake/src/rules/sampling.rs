//! EEVEE weights its samples under an Exposure, and clips the brightest. That biases whatever it
//! draws by chance, where the game draws the plain average.

use schemas::program::{LayerKind, Program, Surface};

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
    COLOUR_OVERBRIGHT = Advice "colour-overbright", "A shader that is mixed or transmits has a colour far over 1",
    "Such a shader gives out more light than falls on it. EEVEE clips each sample of that light, \
     which darkens and tints the surface. The game clips only their average.";
}

/// The largest Exposure, in stops, that changes 50% white over black by no more than 2/255.
const HARMLESS_TO_DITHER: f32 = 0.2;
/// The same for half glass and half matt, which at 1.5 stops is 9/255 off.
const HARMLESS_TO_GLASS: f32 = 0.7;
/// The brightest colour that is not clipped, even when a thick object squares it.
const HARMLESS_COLOUR: f32 = 2.0;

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

pub fn check_colours(judge: &mut Judge<'_>, material: &Block, program: &Program) {
    let surface = &program.surface;
    if surface.shaders.len() < 2 && !surface.refracts() && !surface.is_solid_inside() {
        return;
    }
    let lit = surface.layers().filter(|layer| layer.kind != LayerKind::Emission);
    let colours = lit.filter_map(|layer| program.known(layer.colour));
    let brightest = colours.map(|colour| colour.truncate().max_element()).fold(0.0, f32::max);
    if brightest > HARMLESS_COLOUR {
        let fault = COLOUR_OVERBRIGHT
            .fault(format!("mixes or transmits light with a colour of {brightest}"))
            .at("Shader Editor", "Color", "node_tree")
            .values(brightest.to_string(), "at most 1")
            .help("Lower the colour to 1 or less. For a surface that glows, add Emission.")
            .instead("drew it brighter than EEVEE may");
        judge.report(Kind::Material, material, fault);
    }
}

fn exposure(judge: &Judge<'_>) -> f32 {
    let mut scene = Reader::new(judge.facts, "scene", judge.facts.scene.block.settings);
    scene.number("view_settings.exposure")
}
