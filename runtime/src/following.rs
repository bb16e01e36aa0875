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
    source: Source,
}

enum Source {
    Fetcher(Box<Fetcher>),
    /// The server in this process, which hands over each level that it goes on to.
    #[cfg(feature = "app")]
    Host(std::sync::mpsc::Receiver<(Baked, Level)>),
}

impl Following {
    /// `None` until the fetcher has a level.
    pub fn new(fetcher: Fetcher) -> Option<Self> {
        let (baked, level) = fetcher.current.clone()?;
        Some(Self { baked, level, source: Source::Fetcher(fetcher.into()) })
    }

    #[cfg(feature = "app")]
    pub fn hosted(
        baked: Baked,
        level: Level,
        levels: std::sync::mpsc::Receiver<(Baked, Level)>,
    ) -> Self {
        Self { baked, level, source: Source::Host(levels) }
    }

    /// A host has none.
    pub fn fetcher(&self) -> Option<&Fetcher> {
        match &self.source {
            Source::Fetcher(fetcher) => Some(fetcher),
            #[cfg(feature = "app")]
            Source::Host(_) => None,
        }
    }

    /// Call it often, with a link that has the server's offer.
    pub fn follow(&mut self, uplink: &Uplink) -> Result<(), Refusal> {
        let newest = match &mut self.source {
            Source::Fetcher(fetcher) => {
                fetcher.follow(uplink)?.then(|| fetcher.current.clone()).flatten()
            }
            #[cfg(feature = "app")]
            Source::Host(levels) => levels.try_iter().last(),
        };
        if let Some(newest) = newest {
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
