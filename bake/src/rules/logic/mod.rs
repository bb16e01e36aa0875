//! Sensors, controllers and actuators and the links between them, and movers, pickups and
//! characters. Each instance of a prefab has its own.

mod carriers;
mod links;
mod nodes;
mod order;
mod patrols;
mod playing;
pub(crate) mod turn;

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::logic::{Logic, MAX_CHARACTERS, MAX_NODES};
use schemas::sections::{Actuator, Actuators, Patrol, Playback};
use schemas::world::Marker;

use super::game::modes::{Sides, team_of};
use super::limits::report_limit;
use super::markers::natural_order;
use super::objects::is_placed_sanely;
use super::physics::Bodies;
use super::properties::{ACTUATOR, CHARACTER, CONTROLLER, PICKUP, SENSOR, TARGET};
use super::{Judge, characters, rules};
use crate::facts::{Block, Facts, Placement, Value};
use links::bad_link;

rules! {
    LOGIC_LINK = Broken "logic-link", "A link is missing, or leads to the wrong thing",
    "An actuator, and any controller but a script, needs at least one input, and each is a sensor or a controller. \
     A move's target is a mesh, a lamp or a Speaker, or has one under it, a push's is an Active rigid body or is left empty, a guard's curve has one spline, and a play's \
     has an action or is a Speaker. The object must be rendered. \
     Inside a prefab a link stays within each instance, so a link into a prefab from outside is \
     ambiguous if there are several. An object has one role, and only a sensor or a pickup is a mesh.";
    LOGIC_LOOP = Broken "logic-loop", "Controllers feed each other with no delay",
    "Signals settle within one tick, so a loop has no answer unless a delay is part of it.";
    MOVER_OWNERS = Broken "mover-owners", "Two actuators move or play one object",
    "A `move` or a `play` has its target to itself. To open a door from two switches, make both inputs \
     of that actuator.";
    MOVER_OBJECT = Broken "mover-object", "A mover or a pickup is also an Active body, a character or water",
    "Forces move an Active rigid body, a character moves by its states, and water stays where it is. \
     A mover may be a Passive or an Animated body.";
    MOVER_MIRRORED = Advice "mover-mirrored", "A negative scale leaves a mover's turn unclear",
    "Two negative parts of a Scale are also a half turn, and a mirrored parent or three negative \
     parts name no axis. Where only one of the mover and its actuator has such a scale, several \
     turns fit. The game takes the least, as the overlay shows.";
    SENSOR_ON_BODY = Broken "sensor-on-body", "A sensor is an Active rigid body, or the child of one",
    "A sensor stands still, or rides on a mover or an animated object, so it would stay behind when the body moves. To \
     notice a body, put a `touched` sensor where the body is to go.";
}

/// The logic, and which placements it carries.
#[derive(Default)]
pub struct Wiring {
    pub logic: Logic,
    pub actuators: Actuators,
    pub patrols: Vec<Patrol>,
    /// The mover or the pickup that each placement is, by the placement's index.
    pub carried: HashMap<usize, Carried>,
    /// The objects that are the target of a `move`.
    pub moved: HashSet<usize>,
    /// By the placement of a `play`'s target: the mover whose progress plays its action.
    pub played: HashMap<usize, usize>,
    /// By mover. The list may end early.
    pub playbacks: Vec<Playback>,
    /// By the placement of a Speaker that a `play` starts: that one's node, and how it does so.
    pub sounded: HashMap<usize, (u16, Playback)>,
    /// By the placement of its Empty.
    pub characters: HashMap<usize, usize>,
    /// The placement of each node.
    pub sensors: HashMap<u16, Placement>,
    /// The object of each pickup.
    pub pickups: Vec<usize>,
    /// The node and the object of each script controller.
    pub scripts: Vec<(u16, usize)>,
    pub sides: Sides,
}

#[derive(Clone, Copy)]
pub enum Carried {
    Mover(usize),
    /// The entities that the game moves are numbered after the pickups, and are carried as those are.
    Pickup(usize),
}

/// One placement of an object.
pub struct Site<'a> {
    name: String,
    pub object: usize,
    pub block: &'a Block,
    geometry: Option<usize>,
    pub placement: Placement,
}

impl Site<'_> {
    fn has_link(&self, key: &str) -> bool {
        self.block.properties.get(key).is_some_and(|value| *value != Value::None)
    }
}

struct Reader<'a, 'j> {
    judge: &'j mut Judge<'a>,
    /// The sites of objects that have a role or are linked to, sorted by name.
    sites: &'j [Site<'a>],
    bodies: &'j Bodies,
    wiring: Wiring,
    /// The actuator of each mover.
    owners: Vec<usize>,
    /// See [`carriers::movable`].
    movable: HashSet<usize>,
    /// By the placement of a Speaker: that of the `play` that starts it, and how.
    sounded: HashMap<usize, (usize, Playback)>,
    /// The actuators for which format version 1 has no `Role`, by placement.
    new_actuators: HashMap<usize, Actuator>,
}

fn roles(block: &Block) -> Vec<&'static str> {
    let has = |key: &&str| block.choice(key).is_some() || *key == PICKUP && block.is(key);
    [SENSOR, CONTROLLER, ACTUATOR, CHARACTER, PICKUP].into_iter().filter(has).collect()
}

/// Those of the objects that `is_wanted`, sorted by name.
pub fn sites_of<'a>(
    facts: &'a Facts,
    placements: &[Vec<Placement>],
    is_wanted: &dyn Fn(usize) -> bool,
) -> Vec<Site<'a>> {
    let mut sites = Vec::new();
    for (part, placements) in
        facts.parts.iter().zip(placements).filter(|(part, _)| is_wanted(part.object))
    {
        let object = &facts.objects[part.object];
        // Text and curves come twice: as themselves, and as their meshes.
        let own = |each: &&Placement| {
            is_placed_sanely(&each.transform)
                && part.kind == object.kind
                && each.instancer != Some(part.object)
        };
        sites.extend(placements.iter().filter(own).map(|placement| {
            let by = placement
                .instancer
                .map(|at| format!("{}/", facts.objects[at].block.name))
                .unwrap_or_default();
            Site {
                name: by + &object.block.name,
                object: part.object,
                block: &object.block,
                geometry: part.geometry,
                placement: *placement,
            }
        }));
    }
    sites.sort_by(|a, b| natural_order(&a.name, &b.name));
    sites
}

pub fn read(judge: &mut Judge<'_>, placements: &[Vec<Placement>], bodies: &Bodies) -> Wiring {
    let facts = judge.facts;
    let mut wanted: Vec<bool> =
        facts.objects.iter().map(|each| !roles(&each.block).is_empty()).collect();
    for at in facts.objects.iter().filter_map(|each| each.block.properties.get(TARGET)?.object()) {
        wanted[at] = true;
    }
    let sites = sites_of(facts, placements, &|object| wanted[object]);
    let count = |key: &str| sites.iter().filter(|site| roles(site.block).contains(&key)).count();
    report_limit(
        judge,
        "sensors, controllers and actuators",
        count(SENSOR) + count(CONTROLLER) + count(ACTUATOR),
        MAX_NODES,
    );
    report_limit(judge, "pickups", count(PICKUP), MAX_NODES);
    report_limit(judge, "characters", count(CHARACTER), MAX_CHARACTERS);
    if judge.has_fatal_fault() || sites.is_empty() {
        return Wiring::default();
    }
    Reader {
        judge,
        sites: &sites,
        wiring: Wiring::default(),
        owners: Vec::new(),
        bodies,
        movable: carriers::movable(facts, placements),
        sounded: HashMap::new(),
        new_actuators: HashMap::new(),
    }
    .read()
}

impl Reader<'_, '_> {
    fn read(mut self) -> Wiring {
        let sites = self.sites;
        // Each node's site, its role, and the sites of its inputs.
        let mut nodes = Vec::new();
        for (at, site) in sites.iter().enumerate() {
            let is_empty = self.judge.facts.objects[site.object].kind == "EMPTY";
            match (&roles(site.block)[..], is_empty, site.geometry) {
                ([], ..) => {}
                ([PICKUP], _, Some(_)) => self.pickup(site),
                ([CHARACTER], true, _) => self.character(site),
                ([SENSOR], true, _) | ([SENSOR], _, Some(_)) => nodes.push((at, None, Vec::new())),
                ([CONTROLLER | ACTUATOR], true, _) => {
                    nodes.push((at, Some(self.role(site)), self.inputs(site)))
                }
                ([key], ..) => {
                    let wanted = if *key == PICKUP { "a mesh" } else { "an Empty" };
                    bad_link(
                        self.judge,
                        site.object,
                        key,
                        format!("has {key}, but is not {wanted}"),
                    );
                }
                (keys, ..) => bad_link(
                    self.judge,
                    site.object,
                    keys[0],
                    format!("has several roles: {}", keys.join(", ")),
                ),
            }
        }
        // Sensors last, since one may ride on a mover.
        let nodes: Vec<_> = nodes
            .into_iter()
            .map(|(at, role, inputs)| (at, role.unwrap_or_else(|| self.sensor(&sites[at])), inputs))
            .collect();
        self.wiring.logic.nodes = self.ordered(nodes);
        self.wiring
    }

    /// A site's bounds, in its local space.
    fn bounds(&self, site: &Site<'_>) -> Bounds {
        let of_mesh = site
            .geometry
            .map(|at| Bounds::of(self.judge.facts.geometry(at).positions.iter().copied()));
        of_mesh
            .filter(|bounds| bounds.size().abs().max_element() < 1e6)
            .unwrap_or(Bounds::around(Vec3::ZERO, Vec3::ONE))
    }

    fn character(&mut self, site: &Site<'_>) {
        let target = site
            .has_link(TARGET)
            .then(|| self.link(site, TARGET))
            .flatten()
            .map(|at| &self.sites[at]);
        let patrol = target.and_then(|target| self.curve_patrol(site, target));
        let post = patrol.as_ref().and_then(|patrol| patrol.points.last().copied());
        let post = post.unwrap_or(marker(target.unwrap_or(site)).position);
        self.wiring.patrols.extend(patrol);
        let kind = site.block.choice(CHARACTER).unwrap_or_default();
        let character = characters::read(self.judge, site.object, kind, marker(site), post);
        let team = team_of(self.judge.facts, site.object, &site.placement);
        let index = self.wiring.logic.characters.len() as u32;
        self.wiring.sides.characters.extend(team.map(|team| (index, team)));
        self.wiring.characters.insert(site.placement.index, self.wiring.logic.characters.len());
        self.wiring.logic.characters.push(character);
    }
}

pub fn marker(site: &Site<'_>) -> Marker {
    let Affine3A { matrix3, translation } = site.placement.transform;
    Marker {
        name: site.name.clone(),
        position: translation.into(),
        yaw: libm::atan2f(0.0 - matrix3.y_axis.x, matrix3.y_axis.y),
    }
}
