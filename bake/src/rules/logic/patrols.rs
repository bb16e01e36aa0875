//! A character's patrol: to an object and back, or along a curve.

use glam::Vec3;
use schemas::sections::Patrol;

use super::links::bad_link_with_help;
use super::{Reader, Site};
use crate::rules::properties::TARGET;

/// A curve is followed by points that are this far apart, or nearer at a corner. In metres.
const SPACING: f32 = 1.5;
/// The cosine of the least turn that is a corner.
const CORNER: f32 = 0.9;
const MOST_POINTS: usize = 4096;

impl Reader<'_, '_> {
    /// The patrol of the next character, if its target is a curve.
    pub fn curve_patrol(&mut self, site: &Site<'_>, target: &Site<'_>) -> Option<Patrol> {
        let splines = self.judge.facts.supplement.paths.get(&target.object)?;
        let name = &target.block.name;
        let [spline] = &splines[..] else {
            let problem = format!(
                "patrols along \"{name}\", which has {} splines and needs one",
                splines.len()
            );
            let help = "In the curve's Edit Mode, join its splines into one, or delete the others.";
            bad_link_with_help(self.judge, site.object, TARGET, problem, help);
            return None;
        };
        let placed = spline
            .points
            .iter()
            .filter_map(|point| Some(Vec3::from_slice(point.numbers()?.get(..3)?)));
        let placed = placed.map(|point| target.placement.transform.transform_point3(point));
        let points =
            thinned(&Vec::from_iter(placed.filter(|point| point.abs().max_element() < 1e6)));
        if !(2..=MOST_POINTS).contains(&points.len()) {
            let problem = format!("patrols along \"{name}\", which has no length or is too long");
            let help = "Make the curve between 1 m and 5 km long.";
            bad_link_with_help(self.judge, site.object, TARGET, problem, help);
            return None;
        }
        let character = self.wiring.logic.characters.len() as u16;
        Some(Patrol {
            character,
            points: points.into_iter().map(Into::into).collect(),
            is_loop: spline.is_cyclic,
        })
    }
}

/// Keeps the ends, the corners, and enough between them to hold the curve's shape.
fn thinned(points: &[Vec3]) -> Vec<Vec3> {
    let mut kept = Vec::from_iter(points.first().copied());
    for (at, point) in points.iter().enumerate().skip(1) {
        let last = kept[kept.len() - 1];
        let is_corner = |next: &Vec3| {
            (*point - last).normalize_or_zero().dot((*next - *point).normalize_or_zero()) < CORNER
        };
        let distance = point.distance(last);
        if distance >= SPACING || distance > 0.1 && points.get(at + 1).is_none_or(is_corner) {
            kept.push(*point);
        }
    }
    kept
}
