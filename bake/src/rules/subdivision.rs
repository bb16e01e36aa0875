//! Warns of a subdivided mesh whose shading in EEVEE depends on a preference.

use super::{Judge, rules};

rules! {
    SUBDIVISION_SHARP = Advice "subdivision-sharp", "A subdivided mesh has only sharp edges",
    "Where Subdivision Surface is the last modifier and the preference GPU Subdivision is on, EEVEE \
     shades such a mesh flat. The game shades it smooth between those edges, as Cycles does, and as \
     EEVEE does without that preference.";
}

/// Modifiers that add no smooth edge.
const KEEP_SHARP: [&str; 3] = ["MIRROR", "ARRAY", "ARMATURE"];

pub fn check(judge: &mut Judge<'_>, object: usize) {
    let supplement = &judge.facts.supplement;
    let Some([earlier @ .., last]) = supplement.modifiers.get(&object).map(Vec::as_slice) else {
        return;
    };
    if last == "SUBSURF"
        && earlier.iter().all(|kind| KEEP_SHARP.contains(&kind.as_str()))
        && supplement.all_sharp.contains(&object)
    {
        let fault = SUBDIVISION_SHARP
            .fault("is subdivided, and has every edge marked sharp")
            .at("Modifier Properties", "Subdivision Surface", "modifiers")
            .help("Use Shade Flat on it, clear its sharp edges, or apply the modifier.");
        judge.report_object(object, fault.instead("shaded it smooth between those edges"));
    }
}
