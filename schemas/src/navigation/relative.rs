//! How a navigation file stores indices. Each is relative to something near it, so an edit renumbers
//! nothing far away, and a client that has the last file fetches little of the next.
//!
//! | field | is stored as |
//! |---|---|
//! | A tile's first polygon, and a polygon's first portal | How many the one before it has |
//! | A polygon's region | How far back the last polygon of that region is, or 0 for a new one |
//! | Where a portal leads | An index within the tile on its other side |
//! | A link's ends | The differences from the last link's start, and from its own |
//!
//! Links are in postcard's encoding, since rkyv's offsets would all change with their number. Any
//! numbers can be unpacked, and the result is checked.

use std::collections::HashMap;

use super::{Ground, GroundView, Link, Polygon, Portal, TILE, Tile};

/// The first polygon of the tile that a portal leads into.
fn base_of(tiles: &[Tile], polygon: &Polygon, portal: &Portal) -> u32 {
    let [width, depth] = polygon.size.map(i32::from);
    let along = i32::from(portal.start);
    let step = match portal.side {
        0 => [width, along],
        1 => [along, depth],
        2 => [-1, along],
        _ => [along, -1],
    };
    let tile = [0, 1].map(|axis| polygon.cell[axis].wrapping_add(step[axis]).div_euclid(TILE));
    tiles.binary_search_by_key(&tile, |tile| tile.at).map_or(0, |at| tiles[at].first_polygon)
}

pub fn pack_ground(ground: GroundView<'_>) -> Ground {
    let mut before = 0;
    let tiles = ground.tiles.iter().map(|tile| {
        let count = tile.first_polygon - std::mem::replace(&mut before, tile.first_polygon);
        Tile { first_polygon: count, ..*tile }
    });
    let tiles = tiles.collect();

    let mut polygons = Vec::new();
    let mut portals = Vec::new();
    let mut last_of_region = HashMap::new();
    let mut before = 0;
    for (polygon, at) in ground.polygons.iter().zip(0..) {
        polygons.push(Polygon {
            region: last_of_region.insert(polygon.region, at).map_or(0, |last| at - last),
            first_portal: polygon.first_portal
                - std::mem::replace(&mut before, polygon.first_portal),
            ..*polygon
        });
        portals.extend(ground.portals_of(at).map(|(_, portal)| Portal {
            to: portal.to.wrapping_sub(base_of(ground.tiles, polygon, portal)),
            ..*portal
        }));
    }
    Ground { tiles, polygons: polygons.into(), portals: portals.into() }
}

pub fn unpack_ground(stored: GroundView<'_>) -> Ground {
    let mut tiles = stored.tiles.to_vec();
    for at in 1..tiles.len() {
        tiles[at].first_polygon = tiles[at].first_polygon.wrapping_add(tiles[at - 1].first_polygon);
    }

    let mut polygons: Vec<Polygon> = Vec::with_capacity(stored.polygons.len());
    let mut regions = 0;
    for polygon in stored.polygons {
        let earlier = polygons.get(polygons.len().wrapping_sub(polygon.region as usize));
        let region = earlier.map_or(regions, |earlier| earlier.region);
        regions = regions.max(region + 1);
        let before = polygons.last().map_or(0, |last| last.first_portal);
        let first_portal = polygon.first_portal.saturating_add(before);
        polygons.push(Polygon { region, first_portal, ..*polygon });
    }

    let mut portals = stored.portals.to_vec();
    for (at, polygon) in polygons.iter().enumerate() {
        let end = polygons.get(at + 1).map_or(portals.len(), |next| next.first_portal as usize);
        for portal in portals.get_mut(polygon.first_portal as usize..end).unwrap_or_default() {
            portal.to = portal.to.wrapping_add(base_of(&tiles, polygon, portal));
        }
    }
    Ground { tiles: tiles.into(), polygons: polygons.into(), portals: portals.into() }
}

pub fn pack_links(mut links: Vec<Link>) -> Vec<u8> {
    let mut before = 0;
    for link in &mut links {
        link.to = link.to.map(|to| to.wrapping_sub(link.from));
        link.from = link.from.wrapping_sub(std::mem::replace(&mut before, link.from));
    }
    postcard::to_allocvec(&links).expect("a vector has room")
}

pub fn unpack_links(bytes: &[u8]) -> Option<Vec<Link>> {
    let mut links: Vec<Link> = postcard::from_bytes(bytes).ok()?;
    let mut before = 0;
    for link in &mut links {
        link.from = link.from.wrapping_add(before);
        link.to = link.to.map(|to| to.wrapping_add(link.from));
        before = link.from;
    }
    Some(links)
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    /// A row of tiles with a square each, which leads to the next. The first has `extra` more.
    fn row(extra: u32) -> Ground {
        let mut ground = Ground::default();
        for x in 0..4 {
            let first_polygon = ground.polygons.len() as u32;
            ground.tiles.append(&[Tile { at: [x, 0], first_polygon }]);
            let count = if x == 0 { 1 + extra } else { 1 };
            for at in first_polygon..first_polygon + count {
                let first_portal = ground.portals.len() as u32;
                let (cell, region) = ([x * TILE, 0], at.min(extra + 1));
                ground.polygons.append(&[Polygon {
                    cell,
                    size: [32; 2],
                    region,
                    first_portal,
                    ..Polygon::zeroed()
                }]);
                ground.portals.append(&[Portal {
                    to: first_polygon + count,
                    side: 0,
                    start: 0,
                    length: 32,
                }]);
            }
        }
        ground
    }

    #[test]
    fn what_is_added_to_one_tile_changes_nothing_further_on_and_all_is_unpacked_as_it_was() {
        let [few, many] = [0, 5].map(|extra| pack_ground(row(extra).view()));
        assert_eq!(few.tiles[2..], many.tiles[2..]);
        assert_eq!(few.polygons[1..], many.polygons[6..]);
        assert_eq!(few.portals[..3], many.portals[5..8]);
        let [was, is] = [row(5), unpack_ground(many.view())];
        assert_eq!((was.tiles, was.polygons, was.portals), (is.tiles, is.polygons, is.portals));
    }
}
