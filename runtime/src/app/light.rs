//! Finds a map's bounced light in its baked folder, where it arrives after the map.

use schemas::light::Light;
use schemas::sections::Bounce;
use schemas::{Archive, FolderError, Hash};

use crate::baked::Baked;
use crate::watcher::ProductFollower;

fn is_wanted(baked: &Baked) -> bool {
    // A newer bake may have removed the file already. Its own level is then loaded next.
    baked.folder.has_section::<Bounce>(&baked.scene.render).unwrap_or(true)
}

/// The map's bounced light, if it asks for any and has some yet.
pub fn open(baked: &Baked) -> Result<Option<Archive<Light>>, FolderError> {
    if !is_wanted(baked) {
        return Ok(None);
    }
    Ok(baked.folder.product(&baked.name)?.map(|product| product.archive))
}

/// The hash of what [`open`] would give.
pub fn name(baked: &Baked) -> Option<Hash> {
    Some(baked.folder.product_name::<Light>(&baked.name).ok()??.hash).filter(|_| is_wanted(baked))
}

/// Notices a new light.
pub type Follower = ProductFollower<Light>;
