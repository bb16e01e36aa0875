//! How large a level may be. Each limit is checked before the work that it bounds.

use schemas::archive::MAX_BYTES;
use schemas::render::Instance;

use super::{Judge, rules};
use crate::level::{Level, copied_triangles};
use crate::texture_source::bytes_needed;

rules! {
    LIMIT = Broken "limit", "The level is larger than the game's limits",
    "A level holds at most 20 million distinct triangles, 2 million instances, 16,384 rigid \
     bodies (a dummy counts as 12) and 2 GB in each archive. An image is at most 8192 texels \
     along each side. A material's nodes are at most 200 deep, and come to at most 4096 steps, \
     a million operations for a pixel, \
     16 mixed shaders, 10 images, 14 curves or smooth ramps, 4 attributes besides the render UV map \
     and 5 values of the object. Generated coordinates count as an attribute. There are at most \
     1024 sensors, controllers and \
     actuators, 1024 pickups and 64 characters. Up to 4 suns and 4096 other lights are \
     drawn.";
}

pub const MAX_TRIANGLES: usize = 20_000_000;
pub const MAX_INSTANCES: usize = 2_000_000;

pub fn report_limit(judge: &mut Judge<'_>, what: &str, found: usize, most: usize) {
    if found > most {
        let fault =
            LIMIT.fault(format!("has {found} {what}, and the most is {most}")).values(found, most);
        judge.report_scene(fault.help("Make the level smaller, or split it."));
    }
}

/// Whether the extractor read all of it. If not, nothing else can be judged.
pub fn was_read_whole(judge: &mut Judge<'_>) -> bool {
    report_limit(judge, "distinct triangles", judge.facts.triangle_count, MAX_TRIANGLES);
    report_limit(judge, "instances", judge.facts.placement_count, MAX_INSTANCES);
    !judge.has_fatal_fault()
}

/// Checks the size in bytes of what was built for each archive.
pub fn check_sizes(judge: &mut Judge<'_>, art: usize, collision: usize) {
    report_limit(judge, "bytes of textures and meshes", art, MAX_BYTES);
    report_limit(judge, "bytes of collision", collision, MAX_BYTES);
}

/// What is known to be too large before anything is built.
pub fn check_plan(judge: &mut Judge<'_>, level: &Level<'_>) {
    let textures = level.art.textures.iter().map(bytes_needed);
    let instances =
        level.art.drawn.iter().map(|drawn| drawn.instances.len() * size_of::<Instance>());
    report_limit(
        judge,
        "bytes of textures and instances",
        textures.chain(instances).sum(),
        MAX_BYTES,
    );
    let copied = copied_triangles(judge.facts, &level.solids);
    report_limit(
        judge,
        "triangles in solid instances that are squashed flat",
        copied,
        MAX_TRIANGLES,
    );
}
