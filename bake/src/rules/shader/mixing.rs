//! Mix Shader and Add Shader, which make one surface of two.

use schemas::material::{Operator, Surface};

use super::{Closure, Reducer, SHADERS_UNLIKE, Site};

/// Constant inputs that differ by less than this mix about as their shaded results would.
const ALIKE: f32 = 0.1;

impl<'a> Reducer<'a, '_> {
    /// Mixes the inputs of the two surfaces, which approximates mixing their shaded results.
    pub(super) fn mix_shaders(&mut self, site: Site<'a>) -> Closure {
        let factor = self.value(site, "Fac");
        let share = self.program.saturate(factor);
        if self.program.is(share, 0.0) || self.program.is(share, 1.0) {
            return self
                .shader(site, if self.program.is(share, 0.0) { "Shader" } else { "Shader_001" });
        }
        let Closure { surface: mut a, lit: a_lit } = self.shader(site, "Shader");
        let Closure { surface: mut b, lit: b_lit } = self.shader(site, "Shader_001");
        let faded = |surface, lit, alpha| Closure { surface: Surface { alpha, ..surface }, lit };
        // Alpha is clamped when it is drawn. Left unclamped here, it can be traced to an image.
        if self.program.is(a.alpha, 0.0) && self.program.is(b.alpha, 1.0) {
            return faded(b, b_lit, factor);
        }
        a.alpha = self.program.saturate(a.alpha);
        b.alpha = self.program.saturate(b.alpha);
        if self.program.is(a.alpha, 0.0) {
            return faded(b, b_lit, self.program.apply(Operator::Multiply, b.alpha, share));
        }
        if self.program.is(b.alpha, 0.0) {
            let rest = self.program.one_minus(share);
            return faded(a, a_lit, self.program.apply(Operator::Multiply, a.alpha, rest));
        }
        let alpha = self.program.mix(a.alpha, b.alpha, share);
        let seen = self.program.apply(Operator::Multiply, share, b.alpha);
        let weight = self.program.apply(Operator::Divide, seen, alpha);
        // A surface with no highlight does not affect the mix's roughness.
        if self.is_matt(&a) {
            a.roughness = b.roughness;
            a.ior = b.ior;
        } else if self.is_matt(&b) {
            b.roughness = a.roughness;
            b.ior = a.ior;
        }
        // A purely emissive surface affects only the mix's brightness.
        if self.program.is(a_lit, 0.0) {
            a.metallic = b.metallic;
            a.normal = b.normal;
        } else if self.program.is(b_lit, 0.0) {
            b.metallic = a.metallic;
            b.normal = a.normal;
        }
        if !self.program.is_all_or_nothing(factor) {
            self.report_unlike(site, &a, &b);
        }
        for (a, b) in a.values().into_iter().zip(b.values()) {
            *a = self.program.mix(*a, *b, weight);
        }
        faded(a, self.program.mix(a_lit, b_lit, weight), alpha)
    }

    /// Reports shaders whose inputs do not mix as their results do: half a mirror and half a matt
    /// surface is not a surface that is half as rough.
    fn report_unlike(&mut self, site: Site<'a>, a: &Surface, b: &Surface) {
        let differ = |a, b| match self.program.known(a).zip(self.program.known(b)) {
            Some((a, b)) => !a.truncate().abs_diff_eq(b.truncate(), ALIKE),
            None => a != b,
        };
        let input = if differ(a.metallic, b.metallic) && differ(a.base_colour, b.base_colour) {
            "Metallic"
        } else if differ(a.roughness, b.roughness) {
            "Roughness"
        } else if differ(a.normal, b.normal) {
            "Normal"
        } else {
            return;
        };
        let fault = SHADERS_UNLIKE
            .fault(format!("mixes two shaders that differ in {input}"))
            .at("Shader Editor", &site.node.name, "node_tree")
            .help(
                "For Blender to show what the game draws, use one Principled BSDF, and mix its \
                 inputs with Mix nodes.",
            )
            .instead("mixed their inputs");
        self.report(site, fault);
    }

    pub(super) fn add_shaders(&mut self, site: Site<'a>) -> Option<Closure> {
        let a = self.shader(site, "Shader");
        let b = self.shader(site, "Shader_001");
        let black = self.black();
        let emission = self.program.apply(Operator::Add, a.surface.emission, b.surface.emission);
        let only_shines =
            |other: Closure| Surface { emission: black.emission, ..other.surface } == black;
        let Closure { surface, lit } =
            [(a, b), (b, a)].into_iter().find(|(_, other)| only_shines(*other))?.0;
        let surface = Surface { emission, ..surface };
        (surface.alpha == black.alpha).then_some(Closure { surface, lit })
    }
}
