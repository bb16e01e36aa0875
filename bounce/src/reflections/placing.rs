//! Where the pictures for reflections are taken: at the scene's probes, and then in the most open
//! place of each room that has none.

use glam::{Vec2, Vec3};
use schemas::light::MAX_CAPTURES;
use schemas::sections::ReflectionProbe;

use crate::cube::{FACES, face_of};
use crate::random::Spiral;
use crate::scene::{Ray, Scene};
use crate::space::Space;
use crate::transport::Surroundings;

/// How many rays measure a room.
const RAYS: usize = 512;
/// Where no more than this share of the directions ends in walls, the World is reflected.
pub const OPEN_AIR: f32 = 0.65;
/// Where more than this share does, a place is a room, and comes first.
const INDOORS: f32 = 0.85;
/// How many pictures are taken in places that are not plainly rooms.
const MOST_ELSEWHERE: usize = 10;
/// In metres: the least side of a cell in which a picture is taken, and its least clearance.
const LEAST_ROOM: f32 = 0.5;
/// A place with less light than this has nothing to reflect.
const DARK: f32 = 3e-3;
/// How far one picture serves, in metres.
const RANGE: f32 = 9.0;
/// In metres: the reach of a box on a side that is open, and how far past its sides it still serves.
const ENDLESS: f32 = 1000.0;
const SLACK: f32 = 0.3;
/// How far a line of sight may step aside, in metres.
const DETOUR: f32 = 1.5;

pub struct Site {
    pub position: Vec3,
    /// The cosine and sine of its box's turn about Z.
    pub turn: Vec2,
    /// How far the box reaches along each of the [`FACES`].
    pub reach: [f32; 6],
    /// As in a [`ReflectionProbe`]. Both are 0 unless it is the scene's own.
    pub influence: f32,
    pub near: f32,
    /// Whether it sees many back faces, as it does underground.
    sees_backs: bool,
}

impl Site {
    /// Fits a box to the walls that are seen from there.
    fn new(
        scene: &Scene<'_>,
        ReflectionProbe { position, influence, near }: ReflectionProbe,
    ) -> Self {
        let position = Vec3::from(position);
        let mut backs = 0;
        let see = |number| {
            let way = Spiral::new(0).in_sphere(number);
            let (distance, normal, spot) =
                scene.sight(&Ray::endless(position + way * near, way))?;
            backs += usize::from(spot.is_back && scene.is_solid(spot));
            Some((way * (near + distance), normal))
        };
        let seen: Vec<_> = (0..RAYS).filter_map(see).collect();
        // Four times a wall's bearing is the same for every wall of a box.
        let doubled = |way: Vec2| way.rotate(way);
        let bearing: Vec2 =
            seen.iter().map(|(_, normal)| doubled(doubled(normal.truncate()))).sum();
        let turn = Vec2::from_angle(bearing.to_angle() / 4.0);
        let mut site = Self {
            position,
            turn,
            reach: [ENDLESS; 6],
            influence,
            near,
            sees_backs: backs > RAYS / 8,
        };
        let mut distances: [Vec<f32>; 6] = Default::default();
        for (offset, normal) in seen {
            let outward = site.in_box_axes(-normal);
            let face = face_of(outward);
            if outward.dot(FACES[face]) > 0.8 {
                distances[face].push(site.in_box_axes(offset).dot(FACES[face]).max(0.05));
            }
        }
        for (reach, mut distances) in site.reach.iter_mut().zip(distances) {
            distances.sort_by(f32::total_cmp);
            // Past the middle, since furniture stands before walls.
            *reach = distances.get(distances.len() * 2 / 3).copied().unwrap_or(ENDLESS);
        }
        site
    }

    fn in_box_axes(&self, way: Vec3) -> Vec3 {
        Vec2::new(self.turn.x, -self.turn.y).rotate(way.truncate()).extend(way.z)
    }

    /// Whether a point lies in its box, or within its influence.
    pub fn holds(&self, point: Vec3) -> bool {
        let offset = self.in_box_axes(point - self.position);
        offset.length() < self.influence
            || FACES.iter().zip(self.reach).all(|(way, reach)| offset.dot(*way) < reach + SLACK)
    }

    fn serves(&self, scene: &Scene<'_>, point: Vec3) -> bool {
        let from = self.position.move_towards(point, self.near);
        // What stands behind a pillar is still in the room.
        let round = |way: &Vec3| {
            let beside = point + way * DETOUR;
            scene.is_open(point, beside) && scene.is_open(beside, from)
        };
        self.position.distance(point) < RANGE.max(self.influence)
            && self.holds(point)
            && (scene.is_open(from, point) || FACES.iter().any(round))
    }
}

pub fn place(
    scene: &Scene<'_>,
    space: &Space,
    pockets: &[Surroundings],
    own: &[ReflectionProbe],
) -> Vec<Site> {
    let mut sites: Vec<_> = own.iter().map(|probe| Site::new(scene, *probe)).collect();
    let suits = |at: &usize| {
        let Surroundings { light, enclosure, clearance, .. } = pockets[*at];
        let is_lit = light.iter().any(|face| face.max_element() > DARK);
        is_lit
            && enclosure > OPEN_AIR
            && clearance.min(space.pockets[*at].cell.side()) >= LEAST_ROOM
    };
    let is_room = |at: usize| space.pockets[at].cover.is_none() && pockets[at].enclosure > INDOORS;
    let mut places: Vec<usize> = (0..pockets.len()).filter(suits).collect();
    let rank = |at: usize| (is_room(at), pockets[at].enclosure > INDOORS);
    let clearance = |at: usize| pockets[at].clearance;
    places.sort_by(|a, b| rank(*b).cmp(&rank(*a)).then(clearance(*b).total_cmp(&clearance(*a))));
    let mut elsewhere = 0;
    let mut passed_over = Vec::new();
    for at in places {
        if sites.len() == MAX_CAPTURES || elsewhere == MOST_ELSEWHERE && !is_room(at) {
            break;
        }
        let point = space.pockets[at].anchor;
        if sites.iter().chain(&passed_over).any(|site| site.serves(scene, point)) {
            continue;
        }
        let site =
            Site::new(scene, ReflectionProbe { position: point.into(), influence: 0.0, near: 0.0 });
        if is_room(at) && site.sees_backs && elsewhere == MOST_ELSEWHERE {
            passed_over.push(site);
        } else {
            elsewhere += usize::from(!is_room(at) || site.sees_backs);
            sites.push(site);
        }
    }
    sites
}
