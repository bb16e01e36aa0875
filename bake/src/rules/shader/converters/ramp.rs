//! The Color Ramp: a chain of mixes from one stop to the next, or else a table that Blender sampled.

use glam::Vec4;
use schemas::material::Operator::{Divide, Less, Subtract};
use schemas::program::Value;

use super::{Reader, Reducer, Site, curves};

/// EEVEE reads a ramp of more than two stops from a table, with this many steps.
const TABLE_STEPS: f32 = 256.0;
/// Stops that are further apart than this look the same in the table as in the exact ramp.
const NARROW: f32 = 8.0 / TABLE_STEPS;

/// A position, and then a colour with alpha.
type Stop = [f32; 5];

impl<'a> Reducer<'a, '_> {
    pub(super) fn ramp(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        alpha: bool,
    ) -> Option<Value> {
        // Blender has applied it in the table.
        settings.ignore(&["color_ramp.hue_interpolation"]);
        let interpolation = settings.text("color_ramp.interpolation");
        let mode = settings.text("color_ramp.color_mode");
        let is_rgb = mode == "RGB";
        let is_plain = is_rgb && ["LINEAR", "CONSTANT"].contains(&interpolation);
        let is_one_ease = is_rgb && interpolation == "EASE" && site.node.ramp.len() == 2;
        if is_plain || is_one_ease || site.node.ramp.len() == 1 {
            return self.chain(site, interpolation, alpha);
        }
        let channels = self.curves(site)?;
        let mut along = self.value(site, "Fac");
        let program = &mut self.program;
        // Folding is exact, where the table blurs a jump. A spline does not pass through its stops.
        let is_spline = is_rgb && interpolation != "EASE";
        if let Some(known) = program.known(along).filter(|_| self.inputs_are_constant && !is_spline)
            && let Some(([_, colour @ ..], is_last)) = stop_just_before(site, known.x)
        {
            // Between stops, HSL changes a colour that is over 1. The table's next entry has that.
            if is_last || mode != "HSL" || colour.iter().all(|part| *part <= 1.0) {
                return Some(program.constant(if alpha { [colour[3]; 4] } else { colour }));
            }
            along = program.number((known.x * TABLE_STEPS).ceil() / TABLE_STEPS);
        }
        if interpolation == "CONSTANT" {
            let place = program.times(along, TABLE_STEPS);
            let entry = program.round_down(place);
            along = program.times(entry, 1.0 / TABLE_STEPS);
        }
        let colour = curves::follow(program, channels.each_ref(), along);
        Some(if alpha { program.channel(colour, 3) } else { colour })
    }

    fn chain(&mut self, site: Site<'a>, interpolation: &str, alpha: bool) -> Option<Value> {
        let stop = |each: &crate::facts::Value| {
            let stop = Stop::try_from(each.numbers()?).ok()?;
            let [position, .., opacity] = stop;
            Some(if alpha { [position, opacity, opacity, opacity, opacity] } else { stop })
        };
        let mut stops: Vec<_> = site.node.ramp.iter().map(stop).collect::<Option<_>>()?;
        let along = self.value(site, "Fac");
        // EEVEE has a shortcut for two stops, which changes colour only past the second, and
        // never if it is linear and they coincide.
        let is_late = stops.len() == 2 && !self.inputs_are_constant;
        let is_table = stops.len() > 2 && !self.inputs_are_constant;
        if is_table && interpolation == "LINEAR" {
            stops = as_in_table(&stops);
        }
        let program = &mut self.program;
        let [lowest, first @ ..] = *stops.first()?;
        // EEVEE's shortcut for a single stop loses its alpha.
        if alpha && site.node.ramp.len() == 1 && !self.inputs_are_constant {
            return Some(program.number(0.0));
        }
        let mut colour = program.constant(first);
        for &[[start, ..], [end, next @ ..]] in stops.array_windows() {
            let share = match interpolation {
                "LINEAR" | "EASE" if end > start => {
                    let past = program.apply_to(Subtract, along, [start; 4]);
                    let share = program.apply_to(Divide, past, [end - start; 4]);
                    let share = program.saturate(share);
                    if interpolation == "EASE" { program.smoothstep(share) } else { share }
                }
                "LINEAR" | "EASE" if is_late => program.number(0.0),
                "CONSTANT" if is_table => {
                    let entry =
                        (end * TABLE_STEPS).ceil().max((lowest * TABLE_STEPS).floor() + 1.0);
                    let edge = if entry > TABLE_STEPS { f32::MAX } else { entry / TABLE_STEPS };
                    let before = program.apply_to(Less, along, [edge; 4]);
                    program.one_minus(before)
                }
                // At the very first stop, its own colour wins over any others there.
                _ if is_late || end == lowest => {
                    let end = program.number(end);
                    program.apply(Less, end, along)
                }
                _ => {
                    let before = program.apply_to(Less, along, [end; 4]);
                    program.one_minus(before)
                }
            };
            let next = program.constant(next);
            colour = program.mix(colour, next, share);
        }
        Some(colour)
    }
}

/// The last stop before `along`, if it is less than a step of the table away or the last of all,
/// and whether it is that.
fn stop_just_before(site: Site<'_>, along: f32) -> Option<(Stop, bool)> {
    let stops = site.node.ramp.iter().filter_map(|each| Stop::try_from(each.numbers()?).ok());
    let (at, stop) = stops.enumerate().filter(|(_, stop)| stop[0] < along).last()?;
    let is_last = at + 1 == site.node.ramp.len();
    (is_last || along - stop[0] < 1.0 / TABLE_STEPS).then_some((stop, is_last))
}

/// Replaces stops that nearly coincide with the entries of EEVEE's table around them.
fn as_in_table(stops: &[Stop]) -> Vec<Stop> {
    let mut positions = Vec::new();
    for &[position, ..] in stops {
        if stops.iter().filter(|other| (other[0] - position).abs() < NARROW).count() < 2 {
            positions.push(position);
            continue;
        }
        let before = (position * TABLE_STEPS).ceil() - 1.0;
        let after = (position * TABLE_STEPS).floor() + 1.0;
        let entries = [before, before + 1.0, after];
        positions.extend(entries.map(|entry| (entry / TABLE_STEPS).clamp(0.0, 1.0)));
    }
    positions.sort_by(f32::total_cmp);
    positions.dedup();
    let stop = |position| {
        let [red, green, blue, alpha] = colour_at(stops, position).into();
        [position, red, green, blue, alpha]
    };
    positions.into_iter().map(stop).collect()
}

fn colour_at(stops: &[Stop], position: f32) -> Vec4 {
    let colour = |stop: &Stop| Vec4::from_slice(&stop[1..]);
    if position <= stops[0][0] {
        return colour(&stops[0]);
    }
    match stops.array_windows().find(|[_, next]| next[0] > position) {
        Some([last, next]) => {
            colour(last).lerp(colour(next), (position - last[0]) / (next[0] - last[0]))
        }
        None => colour(&stops[stops.len() - 1]),
    }
}
