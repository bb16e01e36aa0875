//! Keeps clients on their server's level, as it is baked again and as the server goes on to others.

use crate::baked::Baked;
use crate::client::Client;
use crate::client::uplink::Uplink;
use crate::fetch::Fetcher;
use crate::level::Level;
use crate::program::Refusal;

pub struct Following {
    /// Where the newest level that we have lies: in our own folder, or in the cache.
    pub baked: Baked,
    pub level: Level,
    pub fetcher: Fetcher,
}

impl Following {
    /// `None` until the fetcher has a level.
    pub fn new(fetcher: Fetcher) -> Option<Self> {
        let (baked, level) = fetcher.current.clone()?;
        Some(Self { baked, level, fetcher })
    }

    /// Call it often, with a link that has the server's offer.
    pub fn follow(&mut self, uplink: &Uplink) -> Result<(), Refusal> {
        if self.fetcher.follow(uplink)?
            && let Some(newest) = self.fetcher.current.clone()
        {
            (self.baked, self.level) = newest;
        }
        Ok(())
    }

    /// The name of another map, if the server has gone on to one that is not here yet.
    #[cfg(feature = "app")]
    pub fn coming_map(&self, client: &Client, uplink: &Uplink) -> Option<String> {
        client.wanted_level()?;
        let (_, offer) = uplink.channel.offer()?;
        Some(offer.listing.map()).filter(|name| *name != self.baked.name)
    }

    /// Gives a client the level if that is the one it wants, and returns whether it did.
    pub fn supply(&self, client: &mut Client) -> bool {
        let is_wanted = client.wanted_level().is_some_and(|it| it.world == self.level.id().world);
        if is_wanted {
            client.change_map(self.level.map.clone());
        }
        is_wanted
    }
}
