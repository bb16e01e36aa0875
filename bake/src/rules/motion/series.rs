//! Turns what Blender evaluated on each frame into tracks.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};
use schemas::LARGEST;
use schemas::motion::{Graph, Sampled};

use crate::facts::Facts;
use crate::facts::motion::{Motion, SeriesId};

/// Blender's own rate, for a scene in which nothing moves.
const USUAL_RATE: f32 = 24.0;

/// Which frames a track has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Frames {
    /// The scene's range, or a cyclic curve's period.
    Looped,
    /// An action's first and last.
    Action([i32; 2]),
    /// The scene's first alone.
    First,
}

#[derive(Clone, Copy)]
pub struct Timeline<'a> {
    facts: &'a Facts,
    motion: &'a Motion,
    /// Frames a second.
    pub rate: f32,
    pub first: i32,
    /// How many frames the scene's range has.
    pub frames: u32,
}

/// A transform as the channels of a [`Node`](schemas::motion::Node).
#[derive(Clone, Copy)]
struct Parts {
    location: Vec3,
    rotation: Quat,
    /// The scale, and then the shears.
    stretch: [f32; 6],
}

impl<'a> Timeline<'a> {
    pub fn of(facts: &'a Facts) -> Self {
        let motion = &facts.supplement.motion;
        let [first, last] = motion.range;
        let rate = if motion.rate > 0.0 { motion.rate.min(Graph::MAX_RATE) } else { USUAL_RATE };
        Self { facts, motion, rate, first, frames: last.abs_diff(first).saturating_add(1) }
    }

    /// A series' numbers on a frame.
    pub fn row(self, series: SeriesId, frame: i32) -> &'a [f32] {
        let width = self.motion.series[series].width;
        let values = self.motion.values(self.facts, series);
        let at = frame.saturating_sub(self.motion.sampled_from).max(0) as usize;
        &values[at.min(values.len() / width - 1) * width..][..width]
    }

    pub fn transform(self, series: SeriesId, frame: i32) -> Affine3A {
        Affine3A::from_cols_slice(self.row(series, frame))
    }

    pub fn changes(self, series: SeriesId) -> bool {
        self.motion.values(self.facts, series).len() > self.motion.series[series].width
    }

    /// The frames to store, and the period in frames. `cycle` is a cyclic curve's.
    fn span(self, frames: Frames, cycle: Option<f32>) -> (std::ops::RangeInclusive<i32>, f32) {
        let (first, period) = match frames {
            Frames::Looped => {
                (self.first, cycle.filter(|it| *it > 0.0).unwrap_or(self.frames as f32))
            }
            Frames::Action([first, last]) => (first, last.abs_diff(first).max(1) as f32),
            Frames::First => return (self.first..=self.first, 1.0),
        };
        (first..=first.saturating_add(period.ceil() as i32), period)
    }

    /// A track for each number that `row` gives. It is given a way to read each of `series`.
    pub fn derived(
        self,
        series: &[SeriesId],
        frames: Frames,
        mut row: impl FnMut(&dyn Fn(SeriesId) -> &'a [f32]) -> Vec<f32>,
    ) -> Vec<Sampled> {
        let changing = series.iter().filter(|each| self.changes(**each));
        let cycles = Vec::from_iter(changing.map(|each| self.motion.series[*each].periods[0]));
        let frames = if cycles.is_empty() { Frames::First } else { frames };
        let (span, period) = self.span(frames, common_period(&cycles));
        let rows = Vec::from_iter(span.map(|frame| row(&|series| self.row(series, frame))));
        let column = |at: usize| sampled(1, rows.iter().map(|row| row[at]), period);
        (0..rows[0].len()).map(column).collect()
    }

    /// The tracks of a node's transform.
    pub fn of_transform(self, series: SeriesId, frames: Frames) -> Vec<Sampled> {
        let frames = if self.changes(series) { frames } else { Frames::First };
        let cycles = &self.motion.series[series].periods;
        let track = |cycle: usize, width: usize, read: &dyn Fn(&Parts) -> Vec<f32>| {
            let (span, period) = self.span(frames, cycles[cycle]);
            let parts = decomposed(span.map(|frame| self.transform(series, frame)));
            sampled(width, parts.iter().flat_map(read), period)
        };
        let along = |axis: usize| track(axis, 1, &|parts| vec![parts.location[axis]]);
        let rotation = track(3, 4, &|parts| parts.rotation.to_array().into());
        let stretch = track(4, 6, &|parts| parts.stretch.into());
        vec![along(0), along(1), along(2), rotation, stretch]
    }

    /// The tracks of a transform that is the identity.
    pub fn of_no_transform() -> Vec<Sampled> {
        let constant = |values: &[f32]| sampled(values.len(), values.iter().copied(), 1.0);
        let stretch = [1.0, 1.0, 1.0, 0.0, 0.0, 0.0];
        vec![
            constant(&[0.0]),
            constant(&[0.0]),
            constant(&[0.0]),
            constant(&[0.0, 0.0, 0.0, 1.0]),
            constant(&stretch),
        ]
    }

    /// The track of whether a node is shown.
    pub fn of_shown(self, series: Option<SeriesId>, frames: Frames) -> Sampled {
        let Some(series) = series else { return sampled(1, [1.0], 1.0) };
        let track = self.derived(&[series], frames, |read| read(series).to_vec()).remove(0);
        Sampled { is_stepped: true, ..track }
    }
}

pub fn is_storable(value: f32) -> bool {
    value.abs() <= LARGEST / 2.0
}

/// A number that an archive cannot hold becomes 0.
pub fn sampled(width: usize, values: impl IntoIterator<Item = f32>, period: f32) -> Sampled {
    let rows = values.into_iter().map(|value| if is_storable(value) { value } else { 0.0 });
    Sampled { width, rows: rows.collect(), period, is_stepped: false }
}

/// The longest, if each is cyclic and goes into it.
fn common_period(cycles: &[Option<f32>]) -> Option<f32> {
    let cycles: Vec<f32> = cycles.iter().copied().collect::<Option<_>>()?;
    let longest = cycles.iter().copied().reduce(f32::max)?;
    let goes_in = |cycle: &f32| ((longest / cycle).round() - longest / cycle).abs() < 1e-4;
    cycles.iter().all(goes_in).then_some(longest)
}

/// Splits each transform into a rotation after an upper triangular matrix. Each rotation is the one
/// nearest to the last, so a scale that passes through zero turns nothing round.
fn decomposed(transforms: impl Iterator<Item = Affine3A>) -> Vec<Parts> {
    let transforms = Vec::from_iter(transforms);
    let first = transforms.iter().find_map(|each| orthonormal(Mat3::from(each.matrix3)));
    let mut last = first.unwrap_or(Mat3::IDENTITY);
    let mut last_rotation = Quat::from_mat3(&last);
    let mut last_signs = None;
    let mut all = Vec::new();
    for transform in transforms {
        let matrix = Mat3::from(transform.matrix3);
        let is_mirrored = matrix.determinant() < 0.0;
        let mut axes = last;
        if let Some(found) = orthonormal(matrix) {
            // Which axes are negative can change only where the mirroring does, or through zero.
            let signs = match last_signs {
                Some((was_mirrored, signs)) if was_mirrored == is_mirrored => signs,
                _ => nearest_signs(found, last),
            };
            axes = found * Mat3::from_diagonal(signs);
            last_signs = Some((is_mirrored, signs));
        } else {
            last_signs = None;
        }
        let rotation = Quat::from_mat3(&axes).normalize();
        let rotation = if rotation.dot(last_rotation) < 0.0 { -rotation } else { rotation };
        let Mat3 { x_axis, y_axis, z_axis } = axes.transpose() * matrix;
        let stretch = [x_axis.x, y_axis.y, z_axis.z, y_axis.x, z_axis.x, z_axis.y];
        all.push(Parts { location: transform.translation.into(), rotation, stretch });
        (last, last_rotation) = (axes, rotation);
    }
    all
}

/// The rotation whose X is the matrix's, and whose XY plane is too. One axis may have no length.
fn orthonormal(matrix: Mat3) -> Option<Mat3> {
    let Mat3 { x_axis, y_axis, z_axis } = matrix;
    let x = x_axis.try_normalize().or(y_axis.cross(z_axis).try_normalize())?;
    let y = y_axis.reject_from_normalized(x).try_normalize().or(z_axis.cross(x).try_normalize())?;
    Some(Mat3::from_cols(x, y, x.cross(y)))
}

/// The half turn, if any, that brings `axes` nearest to `to`, as the sign of each axis.
fn nearest_signs(axes: Mat3, to: Mat3) -> Vec3 {
    let alike = Vec3::from_array([0, 1, 2].map(|at| axes.col(at).dot(to.col(at))));
    let choices = Vec3::AXES.map(|axis| 2.0 * axis - 1.0).into_iter().chain([Vec3::ONE]);
    choices.max_by(|a, b| a.dot(alike).total_cmp(&b.dot(alike))).unwrap_or(Vec3::ONE)
}

/// The tracks of a bone in a rig's clip, which has no shear.
pub fn of_bone(poses: impl Iterator<Item = Affine3A>, period: f32) -> [Sampled; 3] {
    let parts = decomposed(poses);
    [
        sampled(3, parts.iter().flat_map(|each| each.location.to_array()), period),
        sampled(4, parts.iter().flat_map(|each| Vec4::from(each.rotation).to_array()), period),
        sampled(3, parts.iter().flat_map(|each| each.stretch.into_iter().take(3)), period),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_that_passes_through_zero_keeps_its_rotation() {
        let turn = Quat::from_rotation_z(0.7);
        for axes in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE] {
            let scales = [1.0, 0.5, 0.0, -0.5, -1.0].map(|size| Vec3::ONE + axes * (size - 1.0));
            let placed = |scale| Affine3A::from_scale_rotation_translation(scale, turn, Vec3::ZERO);
            for (parts, scale) in decomposed(scales.map(placed).into_iter()).iter().zip(scales) {
                assert!(parts.rotation.abs_diff_eq(turn, 1e-5), "{axes}: {}", parts.rotation);
                assert!(Vec3::from_slice(&parts.stretch).abs_diff_eq(scale, 1e-5));
            }
        }
    }
}
