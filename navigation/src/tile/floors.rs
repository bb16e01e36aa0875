//! For each column, where a player can stand or swim, and what holds there.

use glam::{Vec2, Vec3};
use schemas::navigation::{CELL, Gate, Polygon, Terrain};
use schemas::player::{BROW, CROUCHED_HEIGHT, EYE_HEIGHT, HEIGHT, RADIUS};
use simulation::sim::player::{DEEP, FLOATING};

use super::spans::{Columns, Span, rasterise};
use super::{Inputs, WIDTH};

/// The most floors that platforms give one column.
const MOST_DECKS: usize = 24;
/// A deck within this of another floor is in its place, in metres.
const FLUSH: f32 = 0.01;
/// How much more room standing takes than crouching, in metres.
const RISING: f32 = HEIGHT - CROUCHED_HEIGHT;
/// In [`Floor::next`].
pub const NONE: u32 = u32::MAX;

/// Heights are of the feet.
#[derive(Clone, Copy)]
pub struct Floor {
    pub column: usize,
    pub height: f32,
    /// The height of the point that it rests on.
    pub ground: f32,
    /// How high a crouched player can get over it, and how low a swimmer.
    pub room: [f32; 2],
    /// For one that hangs on a ledge's edge: the way away from that.
    pub overhang: Option<Vec2>,
    /// Whether it is on a slope that is nearly too steep.
    pub is_steep: bool,
    pub flags: u16,
    pub terrain: u16,
    /// By side, the floors that a step leads to.
    pub next: [[u32; 2]; 4],
    pub is_dropped: bool,
}

pub struct Field {
    /// By column, from the lowest up.
    pub floors: Vec<Floor>,
    /// Where each column's start, and where the last one's end.
    starts: Vec<u32>,
    /// The first is plain ground.
    pub terrains: Vec<Terrain>,
    pub fixed: Columns,
}

/// A platform's spans in one column, by station.
struct Posed<'a> {
    platform: u32,
    stations: Vec<&'a [Span]>,
}

impl Floor {
    pub fn is(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    pub fn neighbours(&self, side: usize) -> impl Iterator<Item = usize> + use<> {
        self.next[side].into_iter().filter(|next| *next != NONE).map(|next| next as usize)
    }
}

impl Field {
    pub fn of(inputs: &Inputs<'_>) -> Self {
        let rasterised = |triangles: &Vec<[Vec3; 3]>| rasterise(inputs.corner, triangles);
        let platforms = inputs.platforms.iter();
        let platforms =
            platforms.map(|(at, stations)| (*at, Vec::from_iter(stations.iter().map(rasterised))));
        let platforms = Vec::from_iter(platforms);
        let fixed = rasterised(&inputs.triangles);
        let terrains = vec![Terrain::default()];
        let mut field = Self { floors: Vec::new(), starts: vec![0], terrains, fixed: Vec::new() };
        for column in 0..(WIDTH * WIDTH) as usize {
            if inputs.inside.holds(inputs.centre(column).extend(0.0)) {
                let here =
                    platforms.iter().filter(|(_, all)| all.iter().any(|it| !it[column].is_empty()));
                let posed = here.map(|(platform, stations)| Posed {
                    platform: *platform,
                    stations: stations.iter().map(|columns| &columns[column][..]).collect(),
                });
                field.add_column(inputs, column, &fixed[column], &Vec::from_iter(posed));
            }
            field.starts.push(field.floors.len() as u32);
        }
        Self { fixed, ..field }
    }

    pub fn column(&self, column: usize) -> std::ops::Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    pub fn terrain_of(&self, floor: &Floor) -> &Terrain {
        &self.terrains[usize::from(floor.terrain)]
    }

    fn add_column(
        &mut self,
        inputs: &Inputs<'_>,
        column: usize,
        fixed: &[Span],
        posed: &[Posed<'_>],
    ) {
        let centre = inputs.centre(column);
        let first = self.floors.len();
        // The height of the surface, if a player with its feet there swims.
        let surface_over = |feet: f32| {
            let water =
                inputs.water.iter().find(|water| water.holds(centre.extend(feet + DEEP)))?;
            Some(water.max[2])
        };
        let ceiling_over =
            |feet: f32| fixed.iter().map(|it| it.low).find(|low| *low > feet).unwrap_or(f32::MAX);
        let floor = |height: f32, ground: f32| Floor {
            column,
            height,
            ground,
            room: [height, ceiling_over(height)],
            overhang: None,
            is_steep: false,
            flags: 0,
            terrain: 0,
            next: [[NONE; 2]; 4],
            is_dropped: false,
        };
        let standing = |span: &Span| {
            let hangs = span.is_on_edge && span.normal.z < 0.9;
            let eye = centre.extend(span.high + CROUCHED_HEIGHT - BROW);
            let drowns = inputs.water.iter().any(|water| water.holds(eye));
            Floor {
                overhang: hangs.then(|| span.normal.truncate()),
                is_steep: span.normal.z < 0.87,
                flags: if drowns { Polygon::DROWNS } else { 0 },
                ..floor(span.high, span.ground)
            }
        };
        let is_dry = |span: &&Span| span.holds && surface_over(span.high).is_none();
        for span in fixed.iter().filter(is_dry) {
            self.add(inputs, standing(span), None, posed);
        }
        for (deck, span) in decks(posed).iter().filter(|(_, span)| is_dry(&span)).take(MOST_DECKS) {
            let is_buried = fixed.iter().any(|it| (it.low..it.high - FLUSH).contains(&span.high));
            if !is_buried {
                self.add(inputs, standing(span), Some(*deck), posed);
            }
        }
        // A swimmer floats as high as it can in each stretch of open water.
        for water in inputs.water.iter().filter(|water| water.holds(centre.extend(water.max[2]))) {
            let floating = water.max[2] + FLOATING - EYE_HEIGHT;
            for bottom in
                [water.min[2] - DEEP].into_iter().chain(fixed.iter().map(|span| span.high))
            {
                let is_free = fixed.iter().all(|span| !(span.low..span.high).contains(&bottom));
                let top = ceiling_over(bottom) - RISING;
                // Water's box goes on under its shores, where it has a lid and no bed.
                let is_underground = top < floating && fixed.iter().all(|span| span.high > bottom);
                if is_free
                    && !is_underground
                    && top >= bottom
                    && surface_over(bottom + 1e-3) == Some(water.max[2])
                {
                    let height = floating.min(top).max(bottom);
                    let dives = if top < floating { Polygon::DIVE } else { 0 };
                    let flags = Polygon::SWIM | Polygon::DROWNS | dives;
                    let room = [bottom, top + RISING];
                    self.add(inputs, Floor { flags, room, ..floor(height, height) }, None, posed);
                }
            }
        }
        self.floors[first..].sort_by(|a, b| a.height.total_cmp(&b.height));
    }

    /// Adds a floor with its terrain, unless a platform is always in its way.
    fn add(
        &mut self,
        inputs: &Inputs<'_>,
        mut floor: Floor,
        deck: Option<Gate>,
        posed: &[Posed<'_>],
    ) {
        let mut gates = Vec::from_iter(deck);
        let mut ceiling = floor.room[1];
        for Posed { platform, stations } in posed {
            let own = deck.filter(|deck| deck.platform == *platform);
            let is_open = |at: &usize| match own {
                Some(deck) => deck.stations >> at & 1 == 1,
                None => !stations[*at].iter().any(|span| {
                    // Of two decks that are flush, the first is the floor.
                    let yields = deck.is_some_and(|deck| deck.platform < *platform);
                    (span.low..span.high + if yields { -FLUSH } else { FLUSH })
                        .contains(&floor.height)
                }),
            };
            let open = (0..stations.len()).filter(is_open);
            let mask = open.clone().fold(0u8, |mask, at| mask | 1 << at);
            let over = open.flat_map(|at| stations[at]).map(|span| span.low);
            ceiling = over.filter(|low| *low > floor.height).fold(ceiling, f32::min);
            if mask == 0 {
                return;
            } else if own.is_none() && mask.count_ones() as usize != stations.len() {
                gates.push(Gate { platform: *platform, stations: mask, is_deck: false });
            }
        }
        if ceiling < floor.height + RISING && !floor.is(Polygon::SWIM) {
            floor.flags |= Polygon::CROUCH;
        }
        let sensors = sensors_at(inputs, &floor, &gates);
        if !(gates.is_empty() && sensors.is_empty()) {
            let terrain = Terrain { gates, sensors };
            let known = self.terrains.iter().position(|each| *each == terrain);
            floor.terrain = known.unwrap_or(self.terrains.len()) as u16;
            if known.is_none() {
                self.terrains.push(terrain);
            }
        }
        self.floors.push(floor);
    }
}

/// The tops of platforms, each with the stations at which it is at that height.
fn decks(posed: &[Posed<'_>]) -> Vec<(Gate, Span)> {
    let mut decks: Vec<(Gate, Span)> = Vec::new();
    for Posed { platform, stations } in posed {
        for (station, spans) in stations.iter().enumerate() {
            for span in spans.iter().filter(|span| span.holds) {
                let is_same = |(gate, other): &&mut (Gate, Span)| {
                    gate.platform == *platform && (other.high - span.high).abs() < FLUSH
                };
                match decks.iter_mut().find(is_same) {
                    Some((gate, _)) => gate.stations |= 1 << station,
                    None => decks.push((
                        Gate { platform: *platform, stations: 1 << station, is_deck: true },
                        *span,
                    )),
                }
            }
        }
    }
    decks
}

fn sensors_at(inputs: &Inputs<'_>, floor: &Floor, gates: &[Gate]) -> Vec<u16> {
    let wiring = &inputs.level.wiring;
    let feet = inputs.centre(floor.column).extend(floor.height);
    let height = if floor.is(Polygon::CROUCH) { CROUCHED_HEIGHT } else { HEIGHT };
    let within = inputs.sensors.iter().filter(|sensor| {
        // A route may run along a polygon's edge, and must not graze what throws or hurts.
        let is_shunned = wiring.bars(&[], &[sensor.node], 1);
        let reach = RADIUS + if is_shunned { CELL / 2.0 } else { 0.0 };
        sensor.volume(gates).distance_to_spine(feet, height) <= reach
    });
    within.map(|sensor| sensor.node).collect()
}
