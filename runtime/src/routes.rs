//! Finds a map's navigation in its baked folder, where it arrives after the map. Only servers and bots
//! need it.

use std::sync::Arc;

use anyhow::Result;
use schemas::navigation::Navigation;
use simulation::nav::NavMesh;

use crate::baked::Baked;
use crate::log;
use crate::sim::Map;
use crate::watcher::{News, ProductFollower, Start, Watcher};

impl Baked {
    /// The navigation of `map`, if the folder has that of this very bake of it.
    #[doc(hidden)]
    pub fn navigation(&self, map: &Map) -> Result<Option<Arc<NavMesh>>> {
        let archive = self.folder.product::<Navigation>(&self.name)?.map(|product| product.archive);
        let archive = archive.filter(|archive| map.world.hash() == archive.world);
        Ok(archive.map(|archive| Arc::new(NavMesh::new(archive, map))))
    }
}

/// Keeps the newest navigation. After a new bake of the map, the last serves until the next is there.
pub struct Routes {
    /// Whose it is.
    pub baked: Baked,
    pub current: Option<Arc<NavMesh>>,
    watcher: Watcher<Option<Arc<NavMesh>>>,
}

impl Routes {
    /// `map` is what `baked` names.
    pub fn open(baked: &Baked, map: &Map) -> Self {
        let mut follower = ProductFollower::<Navigation>::new(baked);
        let current = baked.navigation(map).unwrap_or_else(|error| {
            log::post(format_args!("Bots and guards go in straight lines: {error:#}"));
            None
        });
        let mut loaded = current.as_ref().map(|it| it.archive().hash());
        let load = move |baked: &Baked| {
            let name = baked.folder.product_name::<Navigation>(&baked.name)?;
            if name.is_none_or(|name| Some(name.hash) == loaded) {
                return Ok(None);
            }
            let next = baked.navigation(&baked.level(None)?.map)?;
            loaded = next.as_ref().map(|it| it.archive().hash()).or(loaded);
            Ok(next)
        };
        let has_changed = move |baked: &Baked| follower.has_changed(baked);
        Self {
            baked: baked.clone(),
            current,
            watcher: Watcher::spawn_with(baked.clone(), Start::OnChange, has_changed, load),
        }
    }

    /// Returns whether there is a new one.
    pub fn follow(&mut self) -> bool {
        let mut is_new = false;
        while let Some(news) = self.watcher.poll() {
            if let News::Loaded(Some(next)) = news {
                self.current = Some(next);
                is_new = true;
            }
        }
        is_new
    }
}
