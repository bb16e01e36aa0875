//! Joins the tiles into one ground.

use foldhash::HashMap;
use glam::{IVec2, Vec2, Vec3};
use schemas::navigation::{
    CELL, Gate, Ground, GroundView, Polygon, Portal, SIDES, TILE, Terrain, Tile,
};
use schemas::sets::components;
use simulation::sim::{Footing, Player};

use crate::level::station_of;
use crate::tile::{Key, TileGround, TilePortal};

pub struct PlacedTile<'a> {
    pub at: IVec2,
    pub key: Key,
    pub ground: &'a TileGround,
}

pub struct Assembly<'a> {
    /// In the order of the ground's.
    pub tiles: Vec<PlacedTile<'a>>,
    pub ground: Ground,
    pub terrains: Vec<Terrain>,
}

/// A place at which walking ends.
#[derive(Clone, Copy)]
pub struct Rim {
    pub polygon: u32,
    /// Within its tile.
    pub piece: u32,
    pub feet: Vec3,
    pub outward: Vec2,
    /// Whether the way on is open air, and not a wall.
    pub is_ledge: bool,
    /// Whether that is an edge, and not where a slope gets too steep.
    pub is_sheer: bool,
}

impl<'a> Assembly<'a> {
    /// `tiles` are sorted by place.
    pub fn new(tiles: Vec<PlacedTile<'a>>) -> Self {
        let mut count = 0;
        let heads = Vec::from_iter(tiles.iter().map(|tile| {
            let first_polygon = count;
            count += tile.ground.polygons.len() as u32;
            Tile { at: tile.at.into(), first_polygon }
        }));
        let ground = Ground { tiles: heads.clone().into(), ..Ground::default() };
        let mut assembly = Self { tiles, ground, terrains: vec![Terrain::default()] };
        let mut numbers = HashMap::from_iter([(Terrain::default(), 0)]);
        let mut polygons = Vec::with_capacity(count as usize);
        let mut portals = Vec::with_capacity(4 * count as usize);
        for (index, head) in heads.iter().enumerate() {
            let PlacedTile { at, ground, .. } = assembly.tiles[index];
            let terrains = Vec::from_iter(ground.terrains.iter().map(|terrain| {
                *numbers.entry(terrain.clone()).or_insert_with(|| {
                    assembly.terrains.push(terrain.clone());
                    assembly.terrains.len() as u32 - 1
                })
            }));
            let neighbours = SIDES.map(|side| assembly.index_of(at + side));
            let mut own = ground.portals.iter().peekable();
            for (polygon, from) in ground.polygons.iter().zip(0..) {
                let first_portal = portals.len() as u32;
                let mut flags = polygon.flags;
                while let Some(portal) = own.next_if(|portal| portal.from == from) {
                    let TilePortal { to, side, start, length, .. } = *portal;
                    let offset = polygon.cell[1 - usize::from(side) % 2];
                    let mut add = |to, start: u8, length| {
                        portals.push(Portal {
                            to,
                            side: side.into(),
                            start: start - offset,
                            length,
                        });
                    };
                    match neighbours[usize::from(side)] {
                        _ if !portal.leaves_tile => add(head.first_polygon + to, start, length),
                        None => flags |= Polygon::FRONTIER,
                        Some(next) => {
                            let border = assembly.tiles[next].ground.border.iter();
                            for run in
                                border.filter(|run| run.side == (side + 2) % 4 && run.layer == to)
                            {
                                let (from, until) = (
                                    start.max(run.start),
                                    (start + length).min(run.start + run.length),
                                );
                                if from < until {
                                    add(
                                        heads[next].first_polygon + run.polygon,
                                        from,
                                        until - from,
                                    );
                                }
                            }
                        }
                    }
                }
                polygons.push(Polygon {
                    cell: (at * TILE + IVec2::from(polygon.cell.map(i32::from))).into(),
                    size: polygon.size,
                    flags,
                    heights: polygon.heights,
                    terrain: terrains[usize::from(polygon.terrain)],
                    region: 0,
                    first_portal,
                });
            }
        }
        let view = GroundView { tiles: &heads, polygons: &polygons, portals: &portals };
        let regions = components(
            polygons.len(),
            (0..count).flat_map(|at| alike_neighbours(view, at).map(move |to| (at, to))),
        );
        for (polygon, region) in polygons.iter_mut().zip(regions) {
            polygon.region = region;
        }
        assembly.ground =
            Ground { tiles: heads.into(), polygons: polygons.into(), portals: portals.into() };
        assembly
    }

    pub fn view(&self) -> GroundView<'_> {
        self.ground.view()
    }

    fn index_of(&self, tile: IVec2) -> Option<usize> {
        self.ground.tiles.binary_search_by_key(&tile.to_array(), |each| each.at).ok()
    }

    /// Zeros for a tile that is not covered.
    pub fn key_of(&self, tile: IVec2) -> Key {
        self.index_of(tile).map_or_else(Key::default, |index| self.tiles[index].key)
    }

    pub fn terrain_of(&self, polygon: u32) -> &Terrain {
        &self.terrains[self.view().polygon(polygon).terrain as usize]
    }

    pub fn region_of(&self, polygon: u32) -> u32 {
        self.view().polygon(polygon).region
    }

    pub fn rims_of(&self, tile: IVec2) -> impl Iterator<Item = Rim> {
        let first = self.view().polygons_of(tile).start;
        let rims = self.index_of(tile).into_iter().flat_map(|index| &self.tiles[index].ground.rims);
        rims.map(move |rim| Rim {
            polygon: first + rim.polygon,
            feet: ((tile * TILE + IVec2::from(rim.cell.map(i32::from))).as_vec2() * CELL)
                .extend(rim.height),
            piece: rim.piece,
            outward: SIDES[usize::from(rim.side)].as_vec2(),
            is_ledge: rim.is_ledge,
            is_sheer: rim.is_sheer,
        })
    }

    /// The rims within `reach` metres of a place, seen from above.
    pub fn rims_near(&self, place: Vec3, reach: f32) -> impl Iterator<Item = Rim> {
        let [low, high] =
            [-reach, reach].map(|by| schemas::navigation::tile_of(place.truncate() + by));
        let tiles =
            (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| IVec2::new(x, y)));
        tiles
            .flat_map(|tile| self.rims_of(tile))
            .filter(move |rim| (rim.feet - place).truncate().length() <= reach)
    }

    /// The polygon that a player is on, with the platforms as those gates have them.
    pub fn polygon_under(&self, player: &Player, gates: &[Gate]) -> Option<u32> {
        let swims = player.footing == Footing::Swimming;
        let is_there = |polygon: &Polygon| {
            let own = &self.terrains[polygon.terrain as usize].gates;
            own.iter().all(|gate| gate.stations >> station_of(gates, gate.platform) & 1 == 1)
                && (!swims || polygon.is(Polygon::SWIM))
        };
        self.view().locate(player.feet, [0.25, if swims { 20.0 } else { 0.45 }, 0.45], is_there)
    }
}

/// The polygons of the same terrain that a step leads to.
pub fn alike_neighbours(ground: GroundView<'_>, polygon: u32) -> impl Iterator<Item = u32> {
    let terrain = ground.polygon(polygon).terrain;
    let next = ground.portals_of(polygon).map(|(_, portal)| portal.to);
    next.filter(move |next| ground.polygon(*next).terrain == terrain)
}
