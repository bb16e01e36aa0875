//! Merges a tile's floors into rectangles, and finds the portals between them.

use glam::Vec2;
use schemas::navigation::TILE;

use super::floors::{Field, Floor, NONE};
use super::{BorderRun, RING, TileGround, TilePolygon, TilePortal, cell_of, is_own};

/// The most that a polygon's height may be off at any of its floors, in metres.
const FLATNESS: f32 = 0.25;

/// The indices of a rectangle's floors, in rows.
type Rows = Vec<Vec<usize>>;

/// Fills in the polygons, portals and border. Returns each floor's polygon.
pub fn merge(field: &Field, ground: &mut TileGround) -> Vec<u32> {
    let mut owners = vec![NONE; field.floors.len()];
    let mut rectangles = Vec::new();
    for (seed, floor) in field.floors.iter().enumerate() {
        if owners[seed] == NONE && is_own(floor.column) && !floor.is_dropped {
            let rows = flattened(field, grow(field, seed, &owners));
            for floor in rows.iter().flatten() {
                owners[*floor] = rectangles.len() as u32;
            }
            ground.polygons.push(polygon(field, &rows));
            rectangles.push(rows);
        }
    }
    for (rows, from) in rectangles.iter().zip(0..) {
        for side in 0..4 {
            add_side(field, &owners, (from, side), &side_of(rows, side), ground);
        }
    }
    owners
}

/// Adds a column and a row by turns, which keeps it near to a square.
fn grow(field: &Field, seed: usize, owners: &[u32]) -> Rows {
    let first = &field.floors[seed];
    let step = |from: usize, side: usize| {
        field.floors[from].neighbours(side).find(|next| {
            let floor = &field.floors[*next];
            owners[*next] == NONE
                && is_own(floor.column)
                && (floor.flags, floor.terrain) == (first.flags, first.terrain)
        })
    };
    // The floors past one side, if each is free and they are joined to each other.
    let beyond = |rows: &Rows, side: usize| {
        let line: Vec<_> =
            side_of(rows, side).into_iter().map(|it| step(it, side)).collect::<Option<_>>()?;
        line.windows(2).all(|pair| step(pair[0], 1 - side) == Some(pair[1])).then_some(line)
    };
    let mut rows = vec![vec![seed]];
    let (mut widens, mut deepens) = (true, true);
    while widens || deepens {
        match widens.then(|| beyond(&rows, 0)).flatten() {
            Some(column) => rows.iter_mut().zip(column).for_each(|(row, floor)| row.push(floor)),
            None => widens = false,
        }
        match deepens.then(|| beyond(&rows, 1)).flatten() {
            Some(row) => rows.push(row),
            None => deepens = false,
        }
    }
    rows
}

/// Halves it until its corners tell the height of all of its floors.
fn flattened(field: &Field, mut rows: Rows) -> Rows {
    loop {
        let [a, b, c, d] = polygon(field, &rows).heights;
        let last = Vec2::new(rows[0].len() as f32 - 1.0, rows.len() as f32 - 1.0).max(Vec2::ONE);
        let is_flat = rows.iter().enumerate().all(|(y, row)| {
            let [from, to] =
                [(a, c), (b, d)].map(|(low, high)| low + (high - low) * y as f32 / last.y);
            let height_at = |x: usize| from + (to - from) * x as f32 / last.x;
            row.iter()
                .enumerate()
                .all(|(x, at)| (field.floors[*at].height - height_at(x)).abs() <= FLATNESS)
        });
        if is_flat {
            return rows;
        } else if rows.len() >= rows[0].len() {
            rows.truncate(rows.len().div_ceil(2));
        } else {
            rows.iter_mut().for_each(|row| row.truncate(row.len().div_ceil(2)));
        }
    }
}

fn polygon(field: &Field, rows: &Rows) -> TilePolygon {
    let (width, depth) = (rows[0].len(), rows.len());
    let corners = [(0, 0), (width - 1, 0), (0, depth - 1), (width - 1, depth - 1)];
    let first = &field.floors[rows[0][0]];
    TilePolygon {
        cell: own_cell(first),
        size: [width as u8, depth as u8],
        flags: first.flags,
        terrain: first.terrain,
        heights: corners.map(|(x, y)| field.floors[rows[y][x]].height),
    }
}

/// From the tile's own lowest cell.
pub fn own_cell(floor: &Floor) -> [u8; 2] {
    (cell_of(floor.column) - RING).to_array().map(|it| it as u8)
}

/// The floors along one side, from the lowest cell.
fn side_of(rows: &Rows, side: usize) -> Vec<usize> {
    match side {
        0 => rows.iter().map(|row| row[row.len() - 1]).collect(),
        1 => rows[rows.len() - 1].clone(),
        2 => rows.iter().map(|row| row[0]).collect(),
        _ => rows[0].clone(),
    }
}

fn add_side(
    field: &Field,
    owners: &[u32],
    (from, side): (u32, usize),
    line: &[usize],
    ground: &mut TileGround,
) {
    let layer_of = |at: usize| (at - field.column(field.floors[at].column).start) as u32;
    let (first_portal, first_run) = (ground.portals.len(), ground.border.len());
    for at in line.iter().copied() {
        let floor = &field.floors[at];
        let cell = own_cell(floor);
        let start = cell[1 - side % 2];
        let leaves_tile = cell[side % 2] == if side < 2 { TILE as u8 - 1 } else { 0 };
        for next in floor.neighbours(side) {
            let to = if leaves_tile { layer_of(next) } else { owners[next] };
            let goes_on = |it: &&mut TilePortal| it.to == to && it.start + it.length == start;
            match ground.portals[first_portal..].iter_mut().find(goes_on) {
                Some(portal) => portal.length += 1,
                None if to == NONE => {}
                None => ground.portals.push(TilePortal {
                    from,
                    to,
                    leaves_tile,
                    side: side as u8,
                    start,
                    length: 1,
                }),
            }
        }
        if leaves_tile {
            let layer = layer_of(at);
            match ground.border[first_run..].last_mut().filter(|run| run.layer == layer) {
                Some(run) => run.length += 1,
                None => ground.border.push(BorderRun {
                    polygon: from,
                    layer,
                    side: side as u8,
                    start,
                    length: 1,
                }),
            }
        }
    }
}
