//! Cuts one cell into convex regions, by the planes of the walls in it (a BSP tree).

use glam::{Vec3, Vec4};
use schemas::light::{Link, MAX_SPLITS, Split, TOLERANCE, Target};

use super::cell::{Cell, Fragment};
use crate::polygon::{Polygon, UNIT_CUBE, height};
use crate::scene::{Ray, Scene};

/// In metres: a face that is further than this from its plane does not lie in it.
const EXACT: f32 = 5e-4;
/// In metres: a plane that would cut off less than this makes no split.
const THINNEST: f32 = 1e-3;
/// In metres: how far beyond a region's side its neighbour is looked for.
const STEP: f32 = 4e-4;
/// What a hidden wall's area counts for, where there are too few planes for all.
const HIDDEN_RANK: f32 = 0.01;
/// How far before a wall another may lie and hide it, in metres.
const HIDING: f32 = 2.0;

pub struct Division {
    /// Its "pockets" are the regions.
    pub root: Link,
    pub splits: Vec<Split>,
    pub regions: Vec<Region>,
    /// Whether each wall lies in one of the planes.
    pub is_exact: bool,
    /// Whether each wall lies at least near one.
    pub is_complete: bool,
    pub has_walls: bool,
}

pub struct Region {
    /// A point inside it, in world space.
    pub anchor: Vec3,
    /// In cubic metres.
    pub volume: f32,
    /// The area of the walls that turn their fronts to it, and their backs, in square metres.
    pub walls: [f32; 2],
    /// A point just beyond the middle of each side, in world space.
    pub exits: Vec<Vec3>,
}

/// A region while it may still be split.
struct Piece<'a> {
    /// Each side's plane has its front inward.
    sides: Vec<(Vec4, Polygon)>,
    /// The walls that lie within it.
    walls: Vec<Wall<'a>>,
    /// The split that leads to it, and on which side.
    parent: Option<(usize, usize)>,
}

#[derive(Clone)]
struct Wall<'a> {
    part: Fragment<'a>,
    /// Whether its front seems to lie against another wall, or inside one.
    is_hidden: bool,
}

/// The wall that most needs a plane.
fn foremost<'w, 'a>(walls: impl Iterator<Item = &'w Wall<'a>>) -> Option<&'w Wall<'a>> {
    walls.max_by(|a, b| a.rank().total_cmp(&b.rank()))
}

impl Wall<'_> {
    fn rank(&self) -> f32 {
        self.part.area * if self.is_hidden { HIDDEN_RANK } else { 1.0 }
    }
}

fn is_hidden(scene: &Scene<'_>, cell: Cell, part: &Fragment<'_>) -> bool {
    let normal = part.face.normal;
    let ray = Ray {
        origin: cell.point(part.centroid) + normal * THINNEST,
        direction: normal,
        reach: HIDING,
    };
    let gap = 4.0 * TOLERANCE * cell.side();
    scene
        .sight(&ray)
        .is_some_and(|(distance, _, spot)| scene.is_solid(spot) && (distance < gap || spot.is_back))
}

impl Division {
    pub fn new(scene: &Scene<'_>, cell: Cell) -> Self {
        let faces = cell.faces(scene);
        let walls = faces.iter().filter(|face| face.is_wall);
        let walls: Vec<_> =
            walls.filter_map(|face| Fragment::within(face, cell.bounds())).collect();
        let mut division = Self {
            root: Link::to(Target::Pocket(0)),
            splits: Vec::new(),
            regions: Vec::new(),
            is_exact: true,
            is_complete: true,
            has_walls: !walls.is_empty(),
        };
        let side = |plane| (plane, Polygon::across_unit_cube(plane).clipped(UNIT_CUBE));
        let sides = UNIT_CUBE.map(side).into();
        let hides = |part: &Fragment<'_>| walls.len() > MAX_SPLITS && is_hidden(scene, cell, part);
        let ranked = walls.iter().map(|part| Wall { part: part.clone(), is_hidden: hides(part) });
        let mut pieces = vec![Piece { sides, walls: ranked.collect(), parent: None }];
        for _ in 0..MAX_SPLITS {
            let each = pieces.iter().enumerate();
            let each = each.filter_map(|(at, piece)| Some((at, foremost(piece.walls.iter())?)));
            let Some((at, wall)) = each.max_by(|a, b| a.1.rank().total_cmp(&b.1.rank())) else {
                break;
            };
            division.split(wall.part.plane(), at, &mut pieces, cell.side());
        }
        division.is_complete = pieces.iter().all(|piece| piece.walls.is_empty());
        division.is_exact &= division.is_complete;
        division.regions = pieces.iter().map(|piece| piece.region(cell)).collect();
        for wall in &walls {
            for (at, way) in [wall.face.normal, -wall.face.normal].into_iter().enumerate() {
                let beside = division.region_at(wall.centroid + way * 1.5 * TOLERANCE);
                division.regions[beside].walls[at] += wall.area * cell.side().powi(2);
            }
        }
        division
    }

    pub fn region_at(&self, place: Vec3) -> usize {
        self.root.pocket(&self.splits, place)
    }

    /// The piece keeps what lies behind the plane, and a new one gets the rest. `side` is the cell's.
    fn split(&mut self, plane: Vec4, at: usize, pieces: &mut Vec<Piece<'_>>, side: f32) {
        let count = pieces.len();
        let piece = &mut pieces[at];
        let mut lowest: f32 = 0.0;
        piece.walls.retain(|Wall { part: wall, .. }| {
            let [low, high] = wall.polygon.heights(plane);
            let distance = high.max(-low);
            let is_in_it = distance * side <= EXACT;
            let is_near = distance <= TOLERANCE && wall.face.normal.dot(plane.truncate()) > -0.5;
            if is_near && !is_in_it {
                self.is_exact = false;
                lowest = lowest.min(low);
            }
            !is_near && !is_in_it
        });
        // Behind all that it stands for, so that the grass on uneven ground is never under it.
        let plane = plane - Vec4::W * lowest;
        let reaches = |plane| piece.sides.iter().any(|it| it.1.heights(plane)[1] * side > THINNEST);
        if !(reaches(plane) && reaches(-plane)) {
            self.is_exact = false;
            return;
        }
        let link = Link::to(Target::Split(self.splits.len()));
        match piece.parent {
            Some((split, side)) => self.splits[split].sides[side] = link,
            None => self.root = link,
        }
        let section = Polygon::across_unit_cube(plane).clipped(piece.sides.iter().map(|it| it.0));
        let front = piece.before(plane, &section, (self.splits.len(), 1));
        *piece = piece.before(-plane, &section, (self.splits.len(), 0));
        pieces.push(front);
        let sides = [at, count].map(|region| Link::to(Target::Pocket(region)));
        self.splits.push(Split { plane: plane.into(), sides });
    }
}

impl<'a> Piece<'a> {
    /// Its part in front of a plane, which cuts it in `section`.
    fn before(&self, plane: Vec4, section: &Polygon, parent: (usize, usize)) -> Self {
        let sides =
            self.sides.iter().map(|(own, polygon)| (*own, polygon.clone().clipped([plane])));
        let sides = sides.filter(|(_, polygon)| !polygon.is_empty());
        let wall = |Wall { part, is_hidden }: &Wall<'a>| {
            let part = Fragment::new(part.face, part.polygon.clone().clipped([plane]))?;
            Some(Wall { part, is_hidden: *is_hidden })
        };
        Self {
            sides: sides.chain([(plane, section.clone())]).collect(),
            walls: self.walls.iter().filter_map(wall).collect(),
            parent: Some(parent),
        }
    }

    /// Where walls are left in it, its middle may be inside one. This is a place before one.
    fn before_a_wall(&self) -> Option<Vec3> {
        let before = |wall: &Wall<'_>| wall.part.centroid + wall.part.face.normal * 2.0 * TOLERANCE;
        let is_inside = |wall: &&Wall<'_>| {
            self.sides.iter().all(|(plane, _)| height(*plane, before(wall)) > 0.0)
        };
        foremost(self.walls.iter().filter(is_inside)).map(before)
    }

    fn region(&self, cell: Cell) -> Region {
        let sides = self.sides.iter().map(|(plane, it)| (*plane, it.centroid_and_area()));
        let sides: Vec<_> = sides.filter(|(_, (_, area))| *area > 0.0).collect();
        let total: f32 = sides.iter().map(|(_, (_, area))| area).sum();
        let middle: Vec3 =
            sides.iter().map(|(_, (centroid, area))| centroid * (area / total)).sum();
        let volume: f32 =
            sides.iter().map(|(plane, (_, area))| height(*plane, middle) * area).sum();
        let step = STEP + 2.0 * cell.rounding();
        let exit =
            |(plane, (centroid, _)): &(Vec4, _)| cell.point(*centroid) - plane.truncate() * step;
        Region {
            anchor: cell.point(self.before_a_wall().unwrap_or(middle)),
            volume: volume / 3.0 * cell.side().powi(3),
            walls: [0.0; 2],
            exits: sides.iter().map(exit).collect(),
        }
    }
}
