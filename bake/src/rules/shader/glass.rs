//! Warns of the glass on which EEVEE loses light.

use schemas::program::Layer;

use super::{Reducer, Site};
use crate::rules::{Rule, rules};

rules! {
    GLASS_TINT = Advice "glass-tint", "EEVEE darkens glass that has a Specular Tint",
    "With Transmission and a coloured Specular Tint, EEVEE loses up to half of the light if the \
     Roughness is exactly 0, and some if there is any Subsurface. The game loses none.";
    IOR_LOW = Advice "ior-low", "EEVEE darkens glass whose IOR is under 1",
    "With such an IOR, no light is refracted past a certain slant. There EEVEE draws a Refraction \
     BSDF black if its Roughness is 0, and loses the reflections of a Thin Wall that has \
     Transmission. The game draws a mirror.";
}

/// EEVEE takes a lower Roughness as 0.
const LEAST_ROUGHNESS: f32 = 0.005;

impl<'a> Reducer<'a, '_> {
    pub(super) fn check_glass_tint(&mut self, site: Site<'a>, glass: &Layer) {
        if self.program.known(glass.tint).is_some_and(|tint| self.program.is(glass.tint, tint.x)) {
            return;
        }
        let what = "Transmission, a coloured Specular Tint";
        if self.program.known(glass.roughness).is_some_and(|known| known.x <= 0.0) {
            self.warn_of_loss(site, &GLASS_TINT, what, ["Roughness", "0", "0.01"]);
        } else if self.amount(site, "Subsurface Weight").is_some() {
            self.warn_of_loss(site, &GLASS_TINT, what, ["Subsurface Weight", "over 0", "0"]);
        }
    }

    pub(super) fn check_refraction(&mut self, site: Site<'a>, layer: &Layer) {
        let roughness = self.program.known(layer.roughness).filter(|it| it.x < LEAST_ROUGHNESS);
        if let (Some(roughness), Some(ior)) = (roughness, self.low_ior(layer)) {
            let change = ["Roughness", &roughness.x.to_string(), "0.01"];
            self.warn_of_loss(site, &IOR_LOW, &format!("IOR {ior}"), change);
        }
    }

    pub(super) fn check_thin_glass(&mut self, site: Site<'a>, layer: &Layer) {
        if let Some(ior) = self.low_ior(layer) {
            let what = "Transmission, a Thin Wall";
            self.warn_of_loss(site, &IOR_LOW, what, ["IOR", &ior.to_string(), "1 or more"]);
        }
    }

    fn low_ior(&self, layer: &Layer) -> Option<f32> {
        self.program.known(layer.ior).map(|known| known.x).filter(|ior| *ior < 1.0)
    }

    /// `what` is the rest of the cause, beside the input that should change.
    fn warn_of_loss(
        &mut self,
        site: Site<'a>,
        rule: &'static Rule,
        what: &str,
        [input, found, wanted]: [&str; 3],
    ) {
        let fault = rule
            .fault(format!("has {what} and {input} {found}"))
            .at("Shader Editor", input, "node_tree")
            .values(found, wanted)
            .help(format!("For Blender to show what the game draws, set {input} to {wanted}."))
            .instead("drew it brighter than EEVEE does");
        self.report(site, fault);
    }
}
