//! The curves that the extractor has Blender sample: those of the curve nodes, of a Color Ramp
//! that is not plain, and of Blackbody.

use serde::Deserialize;

use super::{BufferId, Facts, InvalidFacts, Tree, Value, require, within};

/// The samples of each curve, which is as many as EEVEE's tables have.
pub const SAMPLES: usize = 257;

/// One node's curves. A colour has one for each channel.
#[derive(Deserialize, Debug)]
pub struct NodeCurves {
    tree: usize,
    node: usize,
    curves: Vec<Reported>,
}

/// A [`Curve`], whose numbers may not be finite.
#[derive(Deserialize, Debug)]
struct Reported {
    range: Value,
    slopes: Value,
    values: BufferId,
}

pub struct Curve<'a> {
    /// The inputs at the first and the last sample.
    pub range: [f32; 2],
    /// How it goes on before and after its range.
    pub slopes: [f32; 2],
    /// [`SAMPLES`] values, evenly spaced.
    pub values: &'a [f32],
}

impl NodeCurves {
    pub(super) fn check(&self, facts: &Facts) -> Result<(), InvalidFacts> {
        within([self.tree], facts.trees.len(), "node tree")?;
        for curve in &self.curves {
            require(facts.array::<f32>(curve.values)?.len() == SAMPLES, "a curve's size")?;
        }
        Ok(())
    }
}

impl Facts {
    /// `None` for a node that has no sampled curves, or has a number in one that is not finite.
    pub(crate) fn curves_of(&self, tree: &Tree, node: usize) -> Option<Vec<Curve<'_>>> {
        let is_wanted =
            |each: &&NodeCurves| each.node == node && std::ptr::eq(&self.trees[each.tree], tree);
        let found = self.supplement.curves.iter().find(is_wanted)?;
        found.curves.iter().map(|curve| self.curve(curve)).collect()
    }

    fn curve(&self, reported: &Reported) -> Option<Curve<'_>> {
        let values = self.array::<f32>(reported.values).ok()?;
        let range = reported.range.numbers()?.try_into().ok()?;
        let slopes = reported.slopes.numbers()?.try_into().ok()?;
        values.iter().all(|value| value.is_finite()).then_some(Curve { range, slopes, values })
    }
}
