//! The World's volume, which the game draws if it is even.

use glam::Vec3;
use schemas::LARGEST;
use schemas::sections::WorldVolume;

use super::WORLD_VOLUME;
use crate::facts::Shaded;
use crate::finding::Kind;
use crate::rules::properties::FOG;
use crate::rules::scene::VolumeSettings;
use crate::rules::shader::volumes::{self, Uneven};
use crate::rules::{Fault, Judge};

pub fn read(judge: &mut Judge<'_>, world: &Shaded, scene: &VolumeSettings) -> Option<WorldVolume> {
    let medium = match volumes::medium(judge, world.tree?) {
        Ok(medium) => medium,
        Err(uneven) => {
            judge.report(Kind::World, &world.block, fault(uneven));
            return None;
        }
    };
    if let Some(fault) = scene.clamped.clone().filter(|_| medium.scattering != Vec3::ZERO) {
        judge.report_scene(fault.instead("left the glow around lamps unclamped"));
    }
    let colours = [medium.absorption + medium.scattering, medium.scattering, medium.emission];
    let [extinction, scattering, emission] =
        colours.map(|colour| colour.min(Vec3::splat(LARGEST)).into());
    let most = WorldVolume::MOST_ANISOTROPY;
    (colours != [Vec3::ZERO; 3]).then_some(WorldVolume {
        extinction,
        scattering,
        emission,
        anisotropy: medium.anisotropy.clamp(-most, most),
        range: scene.range,
        self_shadowing: scene.self_shadowing,
    })
}

fn fault(Uneven { node, setting, found, wanted }: Uneven<'_>) -> Fault {
    WORLD_VOLUME
        .fault(format!("has a volume whose {setting} is {found}"))
        .in_node(node)
        .at("World Properties > Volume", setting, "node_tree")
        .values(found, wanted)
        .help(format!("Make {setting} {wanted}, or unlink the Volume and set {FOG} for fog."))
        .instead("left it out")
}
