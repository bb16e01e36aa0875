//! For each column, the heights at which a crouched player would overlap a triangle.
//!
//! A sphere is dropped onto each triangle, and raised against it. That is exact, and it gives the
//! contact by which the game decides whether a player can stand.

use glam::{IVec2, Vec2, Vec3};
use schemas::navigation::CELL;
use schemas::player::{CROUCHED_HEIGHT, RADIUS, WALKABLE};
use simulation::sim::player::{LEDGE, SKIN};
use smallvec::SmallVec;

use super::WIDTH;

/// The capsule keeps half of its skin from everything.
const REACH: f32 = RADIUS + SKIN / 2.0;
/// Tops that are this near are one contact, as an edge's is with its two triangles. In metres.
const TIE: f32 = 0.001;

/// Heights are of the feet.
#[derive(Clone, Copy)]
pub struct Span {
    pub low: f32,
    pub high: f32,
    /// The height of the point that a player at `high` touches.
    pub ground: f32,
    /// The normal there.
    pub normal: Vec3,
    /// Whether that point is on an edge.
    pub is_on_edge: bool,
    /// Whether a player can stand there.
    pub holds: bool,
}

/// Each has its spans from the lowest up.
pub type Columns = Vec<SmallVec<[Span; 2]>>;

/// `corner` is the cell of the first column.
pub fn rasterise(corner: IVec2, triangles: &[[Vec3; 3]]) -> Columns {
    let mut columns = vec![SmallVec::new(); (WIDTH * WIDTH) as usize];
    for triangle in triangles {
        let [a, b, c] = triangle.map(Vec3::truncate);
        let first = ((a.min(b).min(c) - REACH) / CELL).ceil().as_ivec2().max(corner);
        let last = ((a.max(b).max(c) + REACH) / CELL).floor().as_ivec2().min(corner + WIDTH - 1);
        let prepared = Prepared::new(triangle);
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                if let Some(span) = prepared.span(IVec2::new(x, y).as_vec2() * CELL) {
                    insert(&mut columns[((y - corner.y) * WIDTH + x - corner.x) as usize], span);
                }
            }
        }
    }
    columns
}

fn insert(spans: &mut SmallVec<[Span; 2]>, mut new: Span) {
    let at = spans.iter().position(|span| span.high >= new.low).unwrap_or(spans.len());
    let overlapping = spans[at..].iter().take_while(|span| span.low <= new.high).count();
    for old in &spans[at..at + overlapping] {
        let is_tie = (old.high - new.high).abs() <= TIE;
        let rank = |span: &Span| (span.holds, !span.is_on_edge);
        let keeps_old = if is_tie && rank(old) != rank(&new) {
            rank(old) > rank(&new)
        } else {
            old.high > new.high
        };
        let top = if keeps_old { *old } else { new };
        new = Span { low: old.low.min(new.low), high: old.high.max(new.high), ..top };
    }
    match overlapping {
        0 => spans.insert(at, new),
        1 => spans[at] = new,
        _ => {
            spans[at] = new;
            spans.drain(at + 1..at + overlapping);
        }
    }
}

/// Whether a point is in a triangle, seen from above.
pub fn is_over(triangle: &[Vec3; 3], point: Vec2) -> bool {
    let [a, b, c] = triangle.map(|corner| corner.truncate() - point);
    let sides = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
    sides.iter().all(|side| *side >= 0.0) || sides.iter().all(|side| *side <= 0.0)
}

struct Prepared<'a> {
    corners: &'a [Vec3; 3],
    /// The one that points up.
    normal: Vec3,
    edges: [Edge; 3],
}

struct Edge {
    /// The lower end.
    from: Vec3,
    /// Seen from above: its direction and its length.
    along: Vec2,
    length: f32,
    rise: f32,
    /// The sine of its slope.
    sine: f32,
}

impl<'a> Prepared<'a> {
    fn new(corners: &'a [Vec3; 3]) -> Self {
        let [a, b, c] = *corners;
        let normal = (b - a).cross(c - a).normalize_or(Vec3::X);
        let edges = [[a, b], [b, c], [c, a]].map(|[one, other]| {
            let (from, to) = if one.z <= other.z { (one, other) } else { (other, one) };
            let way = to - from;
            let along = way.truncate().normalize_or(Vec2::X);
            let sine = way.normalize_or(Vec3::Z).z;
            Edge { from, along, length: way.truncate().length(), rise: way.z, sine }
        });
        Self { corners, normal: if normal.z < 0.0 { -normal } else { normal }, edges }
    }

    fn span(&self, column: Vec2) -> Option<Span> {
        let [top, bottom] = [1.0, -1.0].map(|up| self.on_face(column, up));
        let mut top = top.map(|(centre, point)| (centre, point, false));
        let mut bottom = bottom.map(|(centre, _)| centre);
        if top.is_none() || bottom.is_none() {
            for [over, under] in self.edges.iter().filter_map(|edge| edge.touches(column)) {
                if top.is_none_or(|(centre, _, is_on_edge)| is_on_edge && over.0 > centre) {
                    top = Some((over.0, over.1, true));
                }
                bottom = Some(bottom.map_or(under.0, |centre| centre.min(under.0)));
            }
        }
        let (centre, point, is_on_edge) = top?;
        let normal = (column.extend(centre) - point) / REACH;
        let holds = normal.z >= WALKABLE || normal.z > LEDGE && self.normal.z >= WALKABLE;
        let low = bottom.unwrap_or(point.z) + RADIUS - CROUCHED_HEIGHT;
        Some(Span { low, high: centre - RADIUS, ground: point.z, normal, is_on_edge, holds })
    }

    /// The height of the centre of a sphere that touches the face from above (1) or from below (-1),
    /// and the point that it touches.
    fn on_face(&self, column: Vec2, up: f32) -> Option<(f32, Vec3)> {
        let (corner, normal) = (self.corners[0], self.normal);
        let point = column - normal.truncate() * up * REACH;
        if normal.z < 0.01 || !is_over(self.corners, point) {
            return None;
        }
        let height = corner.z - normal.truncate().dot(point - corner.truncate()) / normal.z;
        Some((height + normal.z * up * REACH, point.extend(height)))
    }
}

impl Edge {
    /// As [`Prepared::on_face`], from above and from below.
    fn touches(&self, column: Vec2) -> Option<[(f32, Vec3); 2]> {
        let off = column - self.from.truncate();
        let (along, aside) = (off.dot(self.along), off.perp_dot(self.along));
        // The sphere cuts the edge's upright plane in a circle.
        let squared = REACH * REACH - aside * aside;
        let beyond = along - along.clamp(0.0, self.length);
        if squared <= beyond * beyond {
            return None;
        }
        let lead = squared.sqrt() * self.sine;
        Some([1.0, -1.0].map(|up: f32| {
            let metres = (along + up * lead).clamp(0.0, self.length);
            let share = if self.length > 1e-5 { metres / self.length } else { up.max(0.0) };
            let point = (self.from.truncate() + self.along * metres)
                .extend(self.from.z + self.rise * share);
            (point.z + up * (squared - (along - metres).powi(2)).max(0.0).sqrt(), point)
        }))
    }
}
