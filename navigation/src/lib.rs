//! Bakes a world file's navigation, and finds what is wrong with its routes.
//!
//! ```text
//! world -> level -> tiles -> ground -> links -> goals -> audit
//! ```
//!
//! Tiles and their links are remembered by their inputs, so an edit rebuilds only what it touched.
//! Nothing here is offered: only `bake` uses it.

#![doc(hidden)]

mod assembly;
mod audit;
mod doubt;
mod goals;
mod level;
mod links;
mod obstacles;
pub mod playtest;
mod stations;
mod team_audit;
mod tile;
mod trial;
mod wedges;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use assembly::{Assembly, PlacedTile};
use foldhash::{HashMap, HashSet};
use level::Level;
use links::explorer::Explorer;
use links::local::PieceLinks;
use rayon::prelude::*;
use schemas::navigation::{Navigation, Ways};
use simulation::sim::Map;
use tile::{Inputs, Key, TileGround};
use trial::Trial;

/// What one build hands to the next.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Default)]
pub struct Memory {
    grounds: Vec<(Key, TileGround)>,
    links: Vec<PieceLinks>,
    /// The height at which those of the links that fall out of the world end.
    bottom: f32,
}

pub struct Built {
    pub navigation: Navigation,
    pub memory: Memory,
    pub tiles: usize,
    /// How many of those the memory did not have.
    pub new_tiles: usize,
}

#[derive(Debug)]
pub struct Cancelled;

/// Is told the share of the work that is done, and says whether to go on.
pub type Watch<'a> = &'a (dyn Fn(f32) -> bool + Sync);

pub fn build(map: &Map, memory: Memory, watch: Watch<'_>) -> Result<Built, Cancelled> {
    let level = Level::new(map);
    let keys = Vec::from_par_iter(
        level.tiles().into_par_iter().map(|at| (at, Inputs::of(&level, at).key())),
    );
    let mut grounds = HashMap::from_iter(memory.grounds);
    let mut wanted = HashSet::default();
    let new = keys.iter().filter(|(_, key)| wanted.insert(*key) && !grounds.contains_key(key));
    let new = Vec::from_iter(new);
    let new_tiles = new.len();
    grounds.retain(|key, _| wanted.contains(key));
    let done = AtomicUsize::new(0);
    let built = new.par_iter().with_max_len(8).map(|(at, key)| {
        let goes_on = watch(0.5 * done.fetch_add(1, Relaxed) as f32 / new_tiles as f32);
        goes_on.then(|| (*key, tile::build(&level, &Inputs::of(&level, *at)))).ok_or(Cancelled)
    });
    grounds.extend(built.collect::<Result<Vec<_>, _>>()?);

    let tiles =
        keys.iter().map(|(at, key)| PlacedTile { at: *at, key: *key, ground: &grounds[key] });
    let assembly = Assembly::new(tiles.collect());
    let trial = Trial { level: &level, assembly: &assembly };
    let goals = goals::find(trial);
    let links = links::special(trial, &goals);
    let ways =
        Ways { terrains: assembly.terrains.clone(), platforms: level.platforms(), links, goals };
    let bottom = map.setup.bounds.min[2];
    let known = if memory.bottom == bottom { memory.links } else { Vec::new() };
    let mut explorer = Explorer::new(trial, known);
    let (mut verdict, ways) = doubt::settle(trial, &mut explorer, ways, watch)?;
    let links = explorer.done;
    let wedges = links.iter().flat_map(|it| &it.wedges);
    verdict.flaws.extend(wedges::traps(trial, &verdict.reach, wedges));
    let mut ground = assembly.ground;
    ground.polygons = verdict.marked(&ground.polygons).into();

    let navigation = Navigation::new(map.world.hash().into(), &ground, ways, verdict.flaws);
    let mut grounds = Vec::from_iter(grounds);
    grounds.sort_unstable_by_key(|(key, _)| *key);
    Ok(Built {
        navigation,
        memory: Memory { grounds, links, bottom },
        tiles: keys.len(),
        new_tiles,
    })
}
