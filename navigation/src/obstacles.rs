//! Tells animated figures from platforms. A figure gets no ground, since trials among its limbs would
//! take minutes and find nothing that a level needs. Bots steer round it as round a prop.

use glam::Affine3A;
use schemas::Bounds;
use schemas::collision::ArchivedCollisionMesh;
use schemas::sets::components;
use simulation::sim::Map;
use simulation::sim::box_tree::BoxTree;
use simulation::sim::moment::TIMELINE;

use crate::stations::Mobile;

/// A figure has at least so many pieces that touch and move each by itself.
const LEAST_LIMBS: usize = 6;
/// And at least so many triangles in them.
const LEAST_TRIANGLES: usize = 1000;
/// It is no wider or longer than this, in metres. A bridge of planks is.
const WIDEST: f32 = 4.0;
/// Pieces that are this near to each other touch, in metres.
const TOUCHING: f32 = 0.05;

pub struct Obstacle {
    /// All that it passes through.
    pub reach: Bounds,
    /// Of its shape and its motion, since a trial may run into it.
    pub hash: blake3::Hash,
}

/// Takes the limbs of figures out of `mobiles`.
pub fn extract(map: &Map, mobiles: &mut Vec<Mobile>) -> Vec<Obstacle> {
    let boxes = mobiles.iter().map(|mobile| at_start(mobile).grown(TOUCHING));
    let mut pairs = Vec::new();
    BoxTree::new(&Vec::from_iter(boxes.enumerate())).pairs(|a, b| {
        if mobiles[a].driver == mobiles[b].driver {
            pairs.push((a as u32, b as u32));
        }
    });
    let numbers = components(mobiles.len(), pairs.into_iter());
    let mut groups = vec![Vec::new(); mobiles.len()];
    for (mobile, number) in mobiles.iter().zip(&numbers) {
        groups[*number as usize].push(mobile);
    }
    let figures = Vec::from_iter(groups.iter().map(|limbs| figure(map, limbs)));
    let mut is_limb = numbers.iter().map(|number| figures[*number as usize].is_some());
    mobiles.retain(|_| is_limb.next() == Some(false));
    figures.into_iter().flatten().collect()
}

/// Its box at the first station at which it is shown.
fn at_start(Mobile { platform, reach, .. }: &Mobile) -> Bounds {
    let pose = platform.stations.iter().find_map(|station| station.pose);
    pose.map_or(*reach, |pose| platform.bounds.transformed(&Affine3A::from_cols_array(&pose)))
}

fn figure(map: &Map, limbs: &[&Mobile]) -> Option<Obstacle> {
    let size = limbs.iter().map(|limb| at_start(limb)).reduce(Bounds::join)?.size();
    let meshes: Vec<&ArchivedCollisionMesh> = (limbs.iter().flat_map(|limb| &limb.meshes))
        .filter_map(|moving| map.world.collision.meshes.get(moving.mesh as usize))
        .collect();
    let triangles: usize = meshes.iter().map(|mesh| mesh.faces.len()).sum();
    // What logic moves, such as stairs that rise, is there to be used.
    let is_wired = limbs[0].driver != TIMELINE;
    if is_wired
        || limbs.len() < LEAST_LIMBS
        || triangles < LEAST_TRIANGLES
        || size.x.max(size.y) > WIDEST
    {
        return None;
    }
    let mut hasher = blake3::Hasher::new();
    for mesh in meshes {
        hasher.update(bytemuck::cast_slice(&mesh.vertices));
    }
    for limb in limbs {
        let poses = limb.platform.stations.iter().filter_map(|station| station.pose);
        for transform in limb.meshes.iter().map(|moving| moving.transform).chain(poses) {
            hasher.update(bytemuck::bytes_of(&transform));
        }
    }
    let reach = limbs.iter().map(|limb| limb.reach).reduce(Bounds::join)?;
    Some(Obstacle { reach, hash: hasher.finalize() })
}
