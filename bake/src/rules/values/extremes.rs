//! Warns of the extreme values at which EEVEE loses light, or has no answer.

use glam::Vec4;
use schemas::material::Operator;
use schemas::program::{self, Function, Input, Instruction, Layer, LayerKind, Op, Pattern};
use schemas::program::{Program, Shader, Value};

use crate::rules::shader::undefined;
use crate::rules::{Fault, Rule, rules};
use crate::trial::Trial;

rules! {
    GLASS_TINT = Advice "glass-tint", "EEVEE darkens glass that has a Specular Tint",
    "With Transmission and a coloured Specular Tint, EEVEE loses up to half of the light if the \
     Roughness is exactly 0, and some if there is any Subsurface. The game loses none.";
    IOR_LOW = Advice "ior-low", "EEVEE darkens glass whose IOR is under 1",
    "With such an IOR, no light is refracted past a certain slant. There EEVEE draws a Refraction \
     BSDF black if its Roughness is 0, and loses the reflections of a Thin Wall that has \
     Transmission. The game draws a mirror.";
    COLOUR_OVERBRIGHT = Advice "colour-overbright", "A shader that is mixed or transmits has a colour far over 1",
    "Such a shader gives out more light than falls on it. EEVEE clips each sample of that light, \
     which darkens and tints the surface. The game clips only their average.";
    NORMAL_STEEP = Advice "normal-steep", "A mirror's normal map is so strong that it faces away from the eye",
    "With a Roughness under 0.04 and a Strength over 2, EEVEE's highlight of a wide light breaks up \
     or is lost there. The game keeps it.";
}

/// What an image is taken to hold. Few are wholly black where that would matter.
const IMAGE_EXTREMES: [f32; 2] = [0.05, 1.0];
const GUESSED_BITS: u32 = super::MOST_POINTS.ilog2();
/// EEVEE takes a lower Roughness as 0.
const LEAST_ROUGHNESS: f32 = 0.005;
/// The brightest colour that is not clipped, even when a thick object squares it.
const HARMLESS_COLOUR: f32 = 2.0;
const MIRROR_ROUGHNESS: f32 = 0.04;
const HARMLESS_STRENGTH: f32 = 2.0;

pub fn may_apply(program: &Program) -> bool {
    let is_suspect = |each: &Instruction| match each.op {
        Op::Pattern(Pattern::Brick | Pattern::Voronoi(_)) | Op::Function(Function::Logarithm) => {
            true
        }
        Op::Input(Input::NormalMap | Input::NormalMapAlong) => {
            program.known(each.inputs[1]).is_none_or(|strength| strength.x > HARMLESS_STRENGTH)
        }
        _ => false,
    };
    is_drawn_by_chance(program) || program.instructions.iter().any(is_suspect)
}

fn is_drawn_by_chance(program: &Program) -> bool {
    let surface = &program.surface;
    surface.shaders.len() > 1 || surface.refracts() || surface.is_solid_inside()
}

/// The first fault of each kind.
pub fn check(program: &Program, points: &[Trial<'_>]) -> Vec<Fault> {
    let point = |(number, trial): (usize, &Trial<'_>)| {
        // Each guess is a grey, by the next bit of the point's number.
        let mut bits = (0..GUESSED_BITS).cycle().map(|bit| number >> bit & 1);
        let guess = || Vec4::splat(IMAGE_EXTREMES[bits.next().unwrap_or(0)]);
        Point { program, values: trial.run(&program.instructions, guess) }
    };
    let points = Vec::from_iter(points.iter().enumerate().map(point));
    let of_layers = [Point::tinted_glass, Point::low_ior, Point::overbright, Point::steep_mirror];
    let mut faults = Vec::new();
    for check in of_layers {
        faults.extend(points.iter().find_map(|point| {
            point.shown_layers().find_map(|(shader, layer)| check(point, shader, layer))
        }));
    }
    faults.extend(points.iter().find_map(Point::undefined));
    faults
}

/// A program's values at one point.
struct Point<'a> {
    program: &'a Program,
    values: Vec<Vec4>,
}

impl Point<'_> {
    fn number(&self, value: Value) -> f32 {
        self.values[usize::from(value)].x
    }

    fn shown_layers(&self) -> impl Iterator<Item = (&Shader, &Layer)> {
        let shaders = self.program.surface.shaders.iter();
        let shaders = shaders.filter(|shader| self.number(shader.weight) != 0.0);
        let layers = shaders.flat_map(|shader| shader.layers.iter().map(move |it| (shader, it)));
        layers.filter(|(_, layer)| self.number(layer.amount) > 0.0)
    }

    fn tinted_glass(&self, shader: &Shader, layer: &Layer) -> Option<Fault> {
        let tint = self.values[usize::from(layer.tint)].truncate();
        if !matches!(layer.kind, LayerKind::Glass | LayerKind::ThinGlass)
            || tint.min_element() == tint.max_element()
        {
            return None;
        }
        let what = "Transmission, a coloured Specular Tint";
        if self.number(layer.roughness) <= 0.0 {
            return Some(loss(&GLASS_TINT, what, ["Roughness", "0", "0.01"]));
        }
        let has_subsurface = shader.layers.iter().any(|it| it.kind == LayerKind::Subsurface);
        has_subsurface.then(|| loss(&GLASS_TINT, what, ["Subsurface Weight", "over 0", "0"]))
    }

    fn low_ior(&self, _: &Shader, layer: &Layer) -> Option<Fault> {
        let [ior, roughness] = [layer.ior, layer.roughness].map(|value| self.number(value));
        match layer.kind {
            LayerKind::Refraction if ior < 1.0 && roughness < LEAST_ROUGHNESS => {
                let what = format!("a Refraction BSDF with IOR {}", rounded(ior));
                Some(loss(&IOR_LOW, &what, ["Roughness", &rounded(roughness), "0.01"]))
            }
            LayerKind::ThinGlass if ior < 1.0 => {
                let change = ["IOR", &rounded(ior), "1 or more"];
                Some(loss(&IOR_LOW, "Transmission, a Thin Wall", change))
            }
            _ => None,
        }
    }

    fn overbright(&self, _: &Shader, layer: &Layer) -> Option<Fault> {
        let brightest = self.values[usize::from(layer.colour)].truncate().max_element();
        let is_clipped = layer.kind != LayerKind::Emission && brightest > HARMLESS_COLOUR;
        (is_clipped && is_drawn_by_chance(self.program)).then(|| {
            COLOUR_OVERBRIGHT
                .fault(format!("mixes or transmits light with a colour of {}", rounded(brightest)))
                .at("Shader Editor", "Color", "node_tree")
                .values(rounded(brightest), "at most 1")
                .help("Lower the colour to 1 or less. For a surface that glows, add Emission.")
                .instead("drew it brighter than EEVEE may")
        })
    }

    fn steep_mirror(&self, _: &Shader, layer: &Layer) -> Option<Fault> {
        use LayerKind::{AnySpecular, Coat, Glass, Glossy, Metal, Specular, TintedGlass};
        let reflects = matches!(
            layer.kind,
            AnySpecular | Coat | Glass | Glossy | Metal | Specular | TintedGlass
        );
        let roughness = self.number(layer.roughness);
        if !reflects || roughness >= MIRROR_ROUGHNESS {
            return None;
        }
        let instructions = &self.program.instructions;
        let needed = instructions.iter().zip(program::needed(instructions, [layer.normal]));
        let maps = needed.filter(|(each, is_needed)| {
            *is_needed && matches!(each.op, Op::Input(Input::NormalMap | Input::NormalMapAlong))
        });
        let mut strengths = maps.map(|(map, _)| self.number(map.inputs[1]));
        let strength = strengths.find(|strength| *strength > HARMLESS_STRENGTH)?;
        let what = format!("Roughness {}", rounded(roughness));
        Some(loss(&NORMAL_STEEP, &what, ["Normal Map Strength", &rounded(strength), "2 or less"]))
    }

    fn undefined(&self) -> Option<Fault> {
        self.program.instructions.iter().find_map(|Instruction { op, inputs }| {
            let input = |at: usize| self.number(inputs[at]);
            match op {
                Op::Pattern(pattern) => undefined::in_pattern(pattern, input),
                Op::Arithmetic(Operator::Divide) => {
                    let divisor = self.program.instruction(inputs[1]);
                    let is_base = divisor.op == Op::Function(Function::Logarithm);
                    (is_base && self.number(divisor.inputs[0]) == 1.0).then(undefined::base_of_one)
                }
                _ => None,
            }
        })
    }
}

fn rounded(number: f32) -> String {
    ((number * 1000.0).round() / 1000.0).to_string()
}

/// `what` is the rest of the cause, beside the input that should change.
fn loss(rule: &'static Rule, what: &str, [input, found, wanted]: [&str; 3]) -> Fault {
    rule.fault(format!("has {what} and {input} {found}"))
        .at("Shader Editor", input, "node_tree")
        .values(found, wanted)
        .help(format!("For Blender to show what the game draws, set {input} to {wanted}."))
        .instead("drew it brighter than EEVEE does")
}
