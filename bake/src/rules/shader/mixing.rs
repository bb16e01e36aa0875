//! Mix Shader and Add Shader, which weight and sum the light of two closures.

use schemas::material::Operator::{Add, Divide, Dot, Multiply};
use schemas::program::{MAX_SHADERS, Shader, Value};

use super::{Closure, Reducer, Site};

impl<'a> Reducer<'a, '_> {
    pub(super) fn mix_shaders(&mut self, site: Site<'a>) -> Closure {
        let factor = self.value(site, "Fac");
        let share = self.program.saturate(factor);
        if self.program.is(share, 0.0) {
            return self.shader(site, "Shader");
        } else if self.program.is(share, 1.0) {
            return self.shader(site, "Shader_001");
        }
        let mut a = self.shader(site, "Shader");
        let mut b = self.shader(site, "Shader_001");
        let mut transmittance = None;
        if a.transmittance.is_some() || b.transmittance.is_some() {
            let [through_a, through_b] = [&a, &b].map(|each| self.transmittance_of(each));
            transmittance = Some(self.program.mix(through_a, through_b, share));
        }
        // Left unclamped, an alpha can be traced to an image.
        if self.program.is(a.alpha, 0.0) && self.program.is(b.alpha, 1.0) {
            return Closure { alpha: factor, transmittance, ..b };
        }
        a.alpha = self.program.saturate(a.alpha);
        b.alpha = self.program.saturate(b.alpha);
        let seen_of_b = self.program.apply(Multiply, b.alpha, share);
        if self.program.is(a.alpha, 0.0) {
            return Closure { alpha: seen_of_b, transmittance, ..b };
        }
        if self.program.is(b.alpha, 0.0) {
            let rest = self.program.one_minus(share);
            return Closure {
                alpha: self.program.apply(Multiply, a.alpha, rest),
                transmittance,
                ..a
            };
        }
        let alpha = self.program.mix(a.alpha, b.alpha, share);
        let weight_of_b = self.program.apply(Divide, seen_of_b, alpha);
        let weight_of_a = self.program.one_minus(weight_of_b);
        let shaders = self.summed([(a.shaders, weight_of_a), (b.shaders, weight_of_b)]);
        let mut nearest = a.nearest;
        for (a, b) in nearest.values().into_iter().zip(b.nearest.values()) {
            *a = self.program.mix(*a, *b, weight_of_b);
        }
        Closure { shaders, alpha, transmittance, nearest }
    }

    pub(super) fn add_shaders(&mut self, site: Site<'a>) -> Closure {
        let a = self.shader(site, "Shader");
        let b = self.shader(site, "Shader_001");
        let [through_a, through_b] = [&a, &b].map(|each| self.transmittance_of(each));
        let through = self.program.apply(Add, through_a, through_b);
        let [cover_a, cover_b] = [a.alpha, b.alpha].map(|alpha| self.program.saturate(alpha));
        let mut nearest =
            if self.program.is(a.nearest.base_colour, 0.0) { b.nearest } else { a.nearest };
        nearest.emission = self.program.apply(Add, a.nearest.emission, b.nearest.emission);
        Closure {
            shaders: self.summed([(a.shaders, cover_a), (b.shaders, cover_b)]),
            alpha: self.program.number(1.0),
            transmittance: Some(through).filter(|through| !self.program.is(*through, 0.0)),
            nearest,
        }
    }

    /// The closure as EEVEE dithers it: light from behind passes by its mean, and is not tinted.
    pub(super) fn untinted(&mut self, closure: Closure) -> Closure {
        let Some(through) = closure.transmittance else { return closure };
        let mean = self.program.apply_to(Dot, through, [1.0 / 3.0; 4]);
        let stopped = self.program.one_minus(mean);
        let alpha = self.program.saturate(stopped);
        let cover = self.program.saturate(closure.alpha);
        let gain = self.program.apply(Divide, cover, alpha);
        let shaders = self.summed([(closure.shaders, gain)]);
        Closure { shaders, alpha, transmittance: None, ..closure }
    }

    fn transmittance_of(&mut self, closure: &Closure) -> Value {
        closure.transmittance.unwrap_or_else(|| {
            let alpha = self.program.saturate(closure.alpha);
            self.program.one_minus(alpha)
        })
    }

    /// The shaders of each list, times that list's weight. One that is in both is kept once.
    fn summed<const N: usize>(&mut self, lists: [(Vec<Shader>, Value); N]) -> Vec<Shader> {
        let mut sum: Vec<Shader> = Vec::new();
        for (shaders, gain) in lists {
            for Shader { weight, layers } in shaders {
                let weight = self.program.apply(Multiply, weight, gain);
                if let Some(same) = sum.iter_mut().find(|each| each.layers == layers) {
                    same.weight = self.program.apply(Add, same.weight, weight);
                } else if !self.program.is(weight, 0.0) {
                    sum.push(Shader { weight, layers });
                }
            }
        }
        if sum.len() > MAX_SHADERS {
            self.program.overflowed = true;
            sum.clear();
        }
        sum
    }
}
