//! Light that spreads under a surface. What comes back out is drawn as diffuse, so these layers are
//! for what leaves by the far side.

use std::f32::consts::PI;

use schemas::material::Operator;
use schemas::program::{Layer, LayerKind, Value};

use super::builder::typical_values;
use super::{Reducer, Site};
use crate::rules::rules;

rules! {
    SUBSURFACE_WIDE = Advice "subsurface-wide", "Light spreads far under a surface",
    "The game draws Subsurface as the surface's colour, with the light that comes through thin \
     objects. That is what EEVEE shows until light spreads over many pixels. With a Radius times \
     Scale of more than 10 cm, EEVEE also blurs the edges of shadows, and the game does not.";
}

/// How far light may spread under a surface without a finding, in metres.
const WIDEST_SUBSURFACE: f32 = 0.1;
/// EEVEE stores a reach so that it comes back this much shorter, in metres.
const REACH_LOST: f32 = 8e-5;

impl<'a> Reducer<'a, '_> {
    /// The share that crosses the object's thickness. `names` are those of the Radius and the Scale.
    pub(super) fn crossing(&mut self, site: Site<'a>, names: [&str; 2], method: &str) -> Value {
        let [radius, scale] = names.map(|name| self.value(site, name));
        let reach = self.program.apply(Operator::Multiply, radius, scale);
        self.check_reach(site, reach, names[1]);
        let shortening = if method == "RANDOM_WALK" { 1.0 } else { 1.0 / (4.0 * PI) };
        let reach = self.program.times(reach, shortening);
        self.share_crossing(reach)
    }

    /// `layer` as it shows on the far side, where it is of that `kind`.
    pub(super) fn crossed(&mut self, layer: Layer, kind: LayerKind, share: Value) -> Layer {
        let colour = self.program.apply(Operator::Multiply, layer.colour, share);
        Layer { kind, colour, ..layer }
    }

    /// A thin wall sends on half of that light, or more by its Anisotropy.
    pub(super) fn thin_subsurface(&mut self, site: Site<'a>, layer: Layer) -> Layer {
        let anisotropy = self.value(site, "Subsurface Anisotropy");
        let [half, one] = [0.5, 1.0].map(|each| self.program.number(each));
        let onward = self.program.mix(half, one, anisotropy);
        let onward = self.program.saturate(onward);
        let amount = self.program.apply(Operator::Multiply, layer.amount, onward);
        Layer { kind: LayerKind::Translucent, amount, ..layer }
    }

    /// It is exp(-x² / (2.6 + 3.25 x)) for a thickness of x reaches, which fits EEVEE's to 0.02.
    fn share_crossing(&mut self, reach: Value) -> Value {
        let depth = self.depth();
        let program = &mut self.program;
        let depth = program.floored(depth);
        let reach = program.plus(reach, -REACH_LOST);
        let spreads = program.is_positive(reach);
        let reach = program.floored(reach);
        let reaches = program.apply(Operator::Divide, depth, reach);
        let squared = program.apply(Operator::Multiply, reaches, reaches);
        let divisor = program.times(reaches, -3.25);
        let divisor = program.plus(divisor, -2.6);
        let exponent = program.apply(Operator::Divide, squared, divisor);
        let share = program.exponential(exponent);
        program.apply(Operator::Multiply, share, spreads)
    }

    fn check_reach(&mut self, site: Site<'a>, reach: Value, scale_name: &str) {
        let reach = typical_values(&self.program.instructions)[usize::from(reach)];
        let reach = reach.truncate().max_element();
        if reach > WIDEST_SUBSURFACE {
            let fault = SUBSURFACE_WIDE
                .fault(format!("spreads light {reach:.2} m under its surface"))
                .at("Shader Editor", scale_name, "node_tree")
                .values(format!("{reach:.2} m"), format!("at most {WIDEST_SUBSURFACE} m"))
                .help(format!("For Blender to show what the game draws, lower {scale_name}."))
                .instead("drew it with no spread");
            self.report(site, fault);
        }
    }
}
