//! Where a player's feet can be: rectangles on a grid, in tiles, joined by portals.
//!
//! It is already shrunk by the player's radius, so a route is the path of a point.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2, Vec3};

use crate::check::{self, Checked};
use crate::{Bounds, Flat};

/// The side of a cell, in metres. Cells' centres lie on its multiples, as designers' own grids do.
pub const CELL: f32 = 0.25;
/// The cells along a tile's side.
pub const TILE: i32 = 32;
/// The ways out of a rectangle, anticlockwise.
pub const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// No tile is further from the origin, in tiles.
pub const FURTHEST_TILE: i32 = 1 << 20;

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Ground {
    /// Sorted by place.
    pub tiles: Flat<Tile>,
    /// In the order of their tiles.
    pub polygons: Flat<Polygon>,
    /// In the order of their polygons.
    pub portals: Flat<Portal>,
}

#[derive(Clone, Copy)]
pub struct GroundView<'a> {
    pub tiles: &'a [Tile],
    pub polygons: &'a [Polygon],
    pub portals: &'a [Portal],
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Tile {
    pub at: [i32; 2],
    pub first_polygon: u32,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Polygon {
    /// Its lowest cell.
    pub cell: [i32; 2],
    /// In cells.
    pub size: [u8; 2],
    pub flags: u16,
    /// Of the feet in its corner cells: those of its first row, and then those of its last.
    pub heights: [f32; 4],
    /// An index into the terrains.
    pub terrain: u32,
    /// Polygons that touch and have one terrain have one region.
    pub region: u32,
    pub first_portal: u32,
}

/// A stretch of a polygon's side that a player can walk or swim across.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Portal {
    pub to: u32,
    /// An index into [`SIDES`].
    pub side: u16,
    /// In cells, from the polygon's lowest.
    pub start: u8,
    pub length: u8,
}

impl Polygon {
    /// There is no room to stand up.
    pub const CROUCH: u16 = 1;
    pub const SWIM: u16 = 2;
    /// Under water, with no air above.
    pub const DIVE: u16 = 4;
    /// The water there is deep enough to drown in.
    pub const DROWNS: u16 = 8;
    /// The level goes on beyond it, where no ground was made or not every link was tried.
    pub const FRONTIER: u16 = 16;
    /// A route leads there from a spawn.
    pub const REACHED: u16 = 32;
    pub const TRAP: u16 = 64;
    /// Only another player can let one out of it, as by a switch that is outside.
    pub const SHUT_IN: u16 = 128;

    /// Whether it has any of those flags.
    pub fn is(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// The centres of its lowest and its highest cell.
    pub fn centres(&self) -> [Vec2; 2] {
        let low = IVec2::from(self.cell).as_vec2();
        [low * CELL, (low + Vec2::from(self.size.map(f32::from)) - 1.0) * CELL]
    }

    /// Its lowest and its highest corner.
    pub fn corners(&self) -> [Vec2; 2] {
        let [low, high] = self.centres();
        [low - CELL / 2.0, high + CELL / 2.0]
    }

    /// In square metres.
    pub fn area(&self) -> f32 {
        f32::from(self.size[0]) * f32::from(self.size[1]) * CELL * CELL
    }

    /// Of the feet at a point, or at the nearest that it has.
    pub fn height_at(&self, point: Vec2) -> f32 {
        let [low, high] = self.centres();
        let share = ((point - low) / (high - low).max(Vec2::splat(CELL))).saturate();
        let [a, b, c, d] = self.heights;
        let (first, last) = (a + (b - a) * share.x, c + (d - c) * share.x);
        first + (last - first) * share.y
    }

    /// Its place that is nearest to `point`, seen from above, where a player surely fits.
    pub fn nearest(&self, point: Vec2) -> Vec3 {
        let [low, high] = self.centres();
        let inside = point.max(low).min(high);
        inside.extend(self.height_at(inside))
    }

    pub fn centre(&self) -> Vec3 {
        let [low, high] = self.centres();
        self.nearest(low.midpoint(high))
    }

    /// From its edge to a point, seen from above. It is 0 inside.
    pub fn distance(&self, point: Vec2) -> f32 {
        let [low, high] = self.corners();
        point.distance(point.max(low).min(high))
    }

    pub fn bounds(&self) -> Bounds {
        let [low, high] = self.corners();
        let heights = glam::Vec4::from(self.heights);
        Bounds::new(low.extend(heights.min_element()), high.extend(heights.max_element()))
    }

    /// The ends of one of its portals: to the left of whoever leaves by it, and to the right.
    pub fn ends_of(&self, portal: &Portal) -> [Vec2; 2] {
        let [low, high] = self.corners();
        let from = f32::from(portal.start) * CELL;
        let to = from + f32::from(portal.length) * CELL;
        match portal.side {
            0 => [to, from].map(|along| Vec2::new(high.x, low.y + along)),
            1 => [from, to].map(|along| Vec2::new(low.x + along, high.y)),
            2 => [from, to].map(|along| Vec2::new(low.x, low.y + along)),
            _ => [to, from].map(|along| Vec2::new(low.x + along, low.y)),
        }
    }
}

/// The cell that a point is in.
pub fn cell_of(point: Vec2) -> IVec2 {
    (point / CELL + 0.5).floor().as_ivec2()
}

/// The tile that a point is in.
pub fn tile_of(point: Vec2) -> IVec2 {
    cell_of(point).div_euclid(IVec2::splat(TILE))
}

impl Ground {
    #[inline]
    pub fn view(&self) -> GroundView<'_> {
        GroundView { tiles: &self.tiles, polygons: &self.polygons, portals: &self.portals }
    }
}

impl ArchivedGround {
    pub(super) fn view(&self) -> GroundView<'_> {
        GroundView { tiles: &self.tiles, polygons: &self.polygons, portals: &self.portals }
    }
}

impl<'a> GroundView<'a> {
    #[inline]
    pub fn polygon(&self, polygon: u32) -> &'a Polygon {
        &self.polygons[polygon as usize]
    }

    /// Each with its index.
    #[inline]
    pub fn portals_of(&self, polygon: u32) -> impl Iterator<Item = (u32, &'a Portal)> + use<'a> {
        let first = self.polygon(polygon).first_portal;
        let next = self.polygons.get(polygon as usize + 1);
        let end = next.map_or(self.portals.len(), |next| next.first_portal as usize);
        (first..).zip(&self.portals[first as usize..end])
    }

    pub fn polygons_of(&self, tile: IVec2) -> Range<u32> {
        let found = self.tiles.binary_search_by_key(&tile.to_array(), |tile| tile.at);
        found.map_or(0..0, |at| self.polygons_at(at))
    }

    /// Of the tile with that index.
    fn polygons_at(&self, at: usize) -> Range<u32> {
        let next = self.tiles.get(at + 1);
        self.tiles[at].first_polygon..next.map_or(self.polygons.len() as u32, |it| it.first_polygon)
    }

    /// The tiles from `low` to `high` that it has.
    fn tiles_in(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = usize> + use<'a> {
        let tiles = self.tiles;
        let first_from = move |x: i32| tiles.partition_point(|tile| tile.at < [x, low.y]);
        let mut next = first_from(low.x);
        std::iter::from_fn(move || {
            loop {
                let [x, y] = tiles.get(next).filter(|tile| tile.at[0] <= high.x)?.at;
                if (low.y..=high.y).contains(&y) {
                    next += 1;
                    return Some(next - 1);
                }
                next = first_from(if y < low.y { x } else { x.checked_add(1)? });
            }
        })
    }

    /// The polygons whose boxes touch `region`.
    pub fn polygons_in(
        &self,
        region: Bounds,
    ) -> impl Iterator<Item = (u32, &'a Polygon)> + use<'a> {
        let [low, high] = [region.low(), region.high()].map(|corner| tile_of(corner.truncate()));
        let ground = *self;
        let all = self.tiles_in(low, high).flat_map(move |tile| ground.polygons_at(tile));
        all.map(move |at| (at, ground.polygon(at)))
            .filter(move |(_, polygon)| polygon.bounds().touches(region))
    }

    /// Of the polygons that are `wanted`, the nearest to `feet` within `reach` to the side, `rise`
    /// above and `fall` below, in metres.
    pub fn locate(
        &self,
        feet: Vec3,
        [reach, rise, fall]: [f32; 3],
        wanted: impl Fn(&Polygon) -> bool,
    ) -> Option<u32> {
        let region =
            Bounds::new(feet - Vec3::new(reach, reach, fall), feet + Vec3::new(reach, reach, rise));
        let near = self.polygons_in(region).filter_map(|(at, polygon)| {
            let aside = polygon.distance(feet.truncate());
            let above = polygon.height_at(feet.truncate()) - feet.z;
            let is_near = aside <= reach && (-fall..=rise).contains(&above) && wanted(polygon);
            is_near.then_some((2.0 * aside + above.abs(), at))
        });
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
    }

    pub(super) fn check(&self, terrains: usize) -> Checked {
        let Self { tiles, polygons, portals } = self;
        let is_near = |at: [i32; 2], most: u32| at.iter().all(|it| it.unsigned_abs() <= most);
        let is_in_order = tiles.is_sorted_by(|a, b| a.at < b.at)
            && tiles.is_sorted_by_key(|tile| tile.first_polygon)
            && polygons.is_sorted_by_key(|polygon| polygon.first_portal);
        check::require(is_in_order, "its ground is out of order")?;
        check::below(tiles.iter().map(|it| it.first_polygon), polygons.len() + 1, "polygon")?;
        check::below(portals.iter().map(|it| it.to), polygons.len(), "polygon")?;
        check::below(polygons.iter().map(|it| it.first_portal), portals.len() + 1, "portal")?;
        check::below(polygons.iter().map(|it| it.terrain), terrains, "terrain")?;
        check::below(polygons.iter().map(|it| it.region), polygons.len(), "region")?;
        for polygon in *polygons {
            check::finite(&polygon.heights, "a polygon")?;
            let is_sane = polygon.size.iter().all(|cells| (1..=TILE as u8).contains(cells))
                && is_near(polygon.cell, ((FURTHEST_TILE + 1) * TILE) as u32);
            check::require(is_sane, "a polygon has no size, or is too far away")?;
        }
        Ok(())
    }
}
