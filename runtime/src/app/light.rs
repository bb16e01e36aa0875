//! Finds a map's bounced light in its baked folder, where it arrives after the map.

use schemas::light::Light;
use schemas::sections::Bounce;
use schemas::{Archive, FolderError};

use crate::baked::Baked;
use crate::watcher::ProductFollower;

/// The map's bounced light, if it asks for any and has some yet.
pub fn open(baked: &Baked) -> Result<Option<Archive<Light>>, FolderError> {
    // A newer bake may have removed the file already. Its own level is then loaded next.
    if !baked.folder.has_section::<Bounce>(&baked.scene.render).unwrap_or(true) {
        return Ok(None);
    }
    Ok(baked.folder.product(&baked.name)?.map(|product| product.archive))
}

/// Notices a new light.
pub type Follower = ProductFollower<Light>;
