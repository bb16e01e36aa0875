//! Sensors, controllers and actuators and the links between them, and movers, pickups and
//! characters. Each instance of a prefab has its own.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::logic::{
    Logic, MAX_CHARACTERS, MAX_NODES, MAX_TEXT, MAX_TICKS, Mover, Node, Pickup, Role, Sense,
};
use schemas::world::{Body, Marker};

use super::characters::{self, CHARACTER_LINES};
use super::markers::natural_order;
use super::objects::{is_placed_sanely, report_limit};
use super::properties::{
    ACTUATOR, AMOUNT, CHARACTER, CONTROLLER, INPUTS, PICKUP, SECONDS, SENSOR, TARGET, TEXT, WAIT,
    WATER,
};
use super::{Judge, rules};
use crate::facts::{Block, Placement, Value};

rules! {
    LOGIC_LINK = Broken "logic-link", "A link is missing, or leads to the wrong thing",
    "A controller or an actuator needs at least one input, and each is a sensor or a controller. \
     A move's target is a mesh, and a push's an Active rigid body. The object must be rendered. \
     Inside a prefab a link stays within each instance, so a link into a prefab from outside is \
     ambiguous if there are several. An object has one role, and only a sensor or a pickup is a mesh.";
    LOGIC_LOOP = Broken "logic-loop", "Controllers feed each other with no delay",
    "Signals settle within one tick, so a loop has no answer unless a delay is part of it.";
    MOVER_OWNERS = Broken "mover-owners", "Two actuators move one object",
    "A mover has two poses and one actuator. To open a door from two switches, make both inputs \
     of that actuator.";
    MOVER_OBJECT = Broken "mover-object", "A mover or a pickup is also a body or water, or has children",
    "It moves as one mesh, so its children would stay behind. Join them into it.";
}

/// The logic, and which placements it carries.
#[derive(Default)]
pub struct Wiring {
    pub logic: Logic,
    /// By placement.
    pub carried: HashMap<usize, Carried>,
    /// Nodes that push, each with its own object and its target's.
    pushes: Vec<(String, usize, usize)>,
}

#[derive(Clone, Copy)]
pub enum Carried {
    Mover(usize),
    Pickup(usize),
}

/// One placement of an object.
struct Site<'a> {
    name: String,
    object: usize,
    block: &'a Block,
    geometry: Option<usize>,
    placement: Placement,
}

struct Reader<'a, 'j> {
    judge: &'j mut Judge<'a>,
    /// Those of objects that have a role or are linked to, by name.
    sites: &'j [Site<'a>],
    wiring: Wiring,
    /// The actuator of each mover.
    owners: Vec<usize>,
}

pub fn ticks(seconds: f32) -> u32 {
    ((seconds * 60.0).round() as u32).clamp(1, MAX_TICKS)
}

fn roles(block: &Block) -> Vec<&'static str> {
    let has = |key: &&str| block.choice(key).is_some() || *key == PICKUP && block.is(key);
    [SENSOR, CONTROLLER, ACTUATOR, CHARACTER, PICKUP].into_iter().filter(has).collect()
}

pub fn read(judge: &mut Judge<'_>, placements: &[Vec<Placement>]) -> Wiring {
    let facts = judge.facts;
    let mut wanted: Vec<bool> =
        facts.objects.iter().map(|each| !roles(&each.block).is_empty()).collect();
    facts
        .objects
        .iter()
        .filter_map(|each| each.block.properties.get(TARGET)?.object())
        .for_each(|at| wanted[at] = true);
    let mut sites = Vec::new();
    for (part, placements) in
        facts.parts.iter().zip(placements).filter(|(part, _)| wanted[part.object])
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
    let count = |key: &str| sites.iter().filter(|site| roles(site.block).contains(&key)).count();
    report_limit(
        judge,
        "sensors, controllers and actuators",
        count(SENSOR) + count(CONTROLLER) + count(ACTUATOR),
        MAX_NODES,
    );
    report_limit(judge, "pickups", count(PICKUP), MAX_NODES);
    report_limit(judge, "characters", count(CHARACTER), MAX_CHARACTERS);
    if judge.is_hopeless() {
        return Wiring::default();
    }
    Reader { judge, sites: &sites, wiring: Wiring::default(), owners: Vec::new() }.read()
}

impl Wiring {
    /// Finds the bodies that are pushed, once they are known.
    pub fn finish(mut self, judge: &mut Judge<'_>, bodies: &[Body]) -> Logic {
        for (name, object, target) in self.pushes {
            let target = &judge.facts.objects[target].block.name;
            let found = bodies.iter().position(|body| body.name == *target);
            if found.is_none() {
                bad_link(
                    judge,
                    object,
                    TARGET,
                    format!("pushes \"{target}\", which is not an Active rigid body"),
                );
            }
            for node in self.logic.nodes.iter_mut().filter(|node| node.name == name) {
                if let Role::Push { impulse, .. } = node.role {
                    node.role =
                        found.map_or(Role::Or, |body| Role::Push { body: body as u16, impulse });
                }
            }
        }
        self.logic
    }
}

fn bad_link(judge: &mut Judge<'_>, object: usize, key: &str, problem: String) {
    let fault = LOGIC_LINK
        .fault(problem)
        .at_property(key)
        .help("Set it right in the object's Hulken Logic panel.");
    judge.report_object(object, fault.instead("left that out"));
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

    /// The site that `key` leads to: of its object's, the one in the same instance.
    fn link(&mut self, from: &Site<'_>, key: &str) -> Option<usize> {
        let facts = self.judge.facts;
        let problem = match from.block.properties.get(key) {
            Some(Value::Object { object }) => {
                let scope = |site: &Site<'_>| {
                    facts.scopes.get(&site.placement.index).into_iter().flatten().rev()
                };
                let nearness = |site: &Site<'_>| match site.placement.instancer
                    == from.placement.instancer
                {
                    true => 1 + scope(site).zip(scope(from)).take_while(|(a, b)| a == b).count(),
                    false => 0,
                };
                let mut found: Vec<_> = (0..self.sites.len())
                    .filter(|at| self.sites[*at].object == *object)
                    .map(|at| (nearness(&self.sites[at]), at))
                    .collect();
                found.sort_unstable();
                let name = &facts.objects[*object].block.name;
                match found[..] {
                    [] => format!(
                        "has {key} linked to \"{name}\", which is neither a sensor nor a controller"
                    ),
                    [.., (a, _), (b, _)] if a == b => {
                        format!("has {key} linked to \"{name}\", which stands in several instances")
                    }
                    [.., (_, nearest)] => return Some(nearest),
                }
            }
            Some(Value::Datablock { datablock }) => format!(
                "has {key} linked to \"{datablock}\", which is not an object that is rendered"
            ),
            _ => format!("has {key} linked to nothing"),
        };
        bad_link(self.judge, from.object, key, problem);
        None
    }

    fn inputs(&mut self, site: &Site<'_>) -> Vec<usize> {
        // An empty picker beside a filled one is no link.
        let mut keys: Vec<_> = INPUTS
            .into_iter()
            .filter(|key| {
                site.block.properties.get(*key).is_some_and(|value| *value != Value::None)
            })
            .collect();
        keys.extend(keys.is_empty().then_some(INPUTS[0]));
        let input = |key| {
            let at = self.link(site, key)?;
            let signals = matches!(roles(self.sites[at].block)[..], [SENSOR | CONTROLLER]);
            if !signals {
                let problem = format!(
                    "has {key} linked to \"{}\", which is neither a sensor nor a controller",
                    self.sites[at].block.name
                );
                bad_link(self.judge, site.object, key, problem);
            }
            signals.then_some(at)
        };
        keys.into_iter().filter_map(input).collect()
    }

    /// One that is at fault does nothing.
    fn role(&mut self, site: &Site<'_>) -> Role {
        let (block, place) = (site.block, marker(site));
        let amount = |default: f32| block.amount(AMOUNT).unwrap_or(default).round();
        match block.choice(CONTROLLER).or(block.choice(ACTUATOR)).unwrap_or_default() {
            "and" => Role::And,
            "not" => Role::Not,
            "once" => Role::Once,
            "delay" => Role::Delay { ticks: ticks(block.amount(SECONDS).unwrap_or(1.0)) },
            "count" => Role::Count { pulses: amount(2.0) as u32 },
            "move" => self.mover(site).map_or(Role::Or, |mover| Role::Move { mover }),
            "hurt" => Role::Hurt { health: amount(20.0) as u8 },
            "heal" => Role::Heal { health: amount(20.0) as u8 },
            "teleport" => Role::Teleport { position: place.position, yaw: place.yaw },
            "push" => self.link(site, TARGET).map_or(Role::Or, |target| {
                self.wiring.pushes.push((
                    site.name.clone(),
                    site.object,
                    self.sites[target].object,
                ));
                let way = Vec3::from(site.placement.transform.y_axis).normalize_or_zero();
                Role::Push {
                    body: 0,
                    impulse: (way * block.amount(AMOUNT).unwrap_or(100.0)).into(),
                }
            }),
            "message" => match block
                .text(TEXT)
                .map(str::trim)
                .filter(|text| (1..=MAX_TEXT).contains(&text.len()))
            {
                Some(text) => Role::Message { text: text.to_owned() },
                None => {
                    let fault = CHARACTER_LINES
                        .fault("is a message whose text is missing or too long")
                        .at_property(TEXT);
                    self.judge.report_object(
                        site.object,
                        fault
                            .help(format!("Give it a {TEXT} of 1 to {MAX_TEXT} bytes."))
                            .instead("left it out"),
                    );
                    Role::Or
                }
            },
            _ => Role::Or,
        }
    }

    fn sensor(&self, site: &Site<'_>) -> Role {
        let sense = match site.block.choice(SENSOR).unwrap_or_default() {
            "entered" => Sense::Entered,
            "left" => Sense::Left,
            "occupied" => Sense::Occupied,
            "used" => Sense::Used,
            "shot" => Sense::Shot,
            "touched" => Sense::Touched,
            _ => return Role::Timer { ticks: ticks(site.block.amount(SECONDS).unwrap_or(1.0)) },
        };
        let bounds = self.bounds(site);
        let cube =
            Affine3A::from_translation(bounds.centre()) * Affine3A::from_scale(bounds.size() / 2.0);
        let mover = match self.wiring.carried.get(&site.placement.index) {
            Some(Carried::Mover(at)) => Some(*at as u16),
            _ => None,
        };
        Role::Sense { sense, volume: (site.placement.transform * cube).to_cols_array(), mover }
    }

    /// In its own space.
    fn bounds(&self, site: &Site<'_>) -> Bounds {
        let of_mesh = site
            .geometry
            .map(|at| Bounds::of(self.judge.facts.geometry(at).positions.iter().copied()));
        of_mesh
            .filter(|bounds| bounds.size().abs().max_element() < 1e6)
            .unwrap_or(Bounds::around(Vec3::ZERO, Vec3::ONE))
    }

    /// Whether it can move as one mesh.
    fn can_carry(&mut self, site: &Site<'_>) -> bool {
        let facts = self.judge.facts;
        let child = facts
            .objects
            .iter()
            .find(|each| each.parent == Some(site.object) && each.kind != "EMPTY");
        let problem = match child {
            Some(child) => format!("has the child \"{}\"", child.block.name),
            None if facts.objects[site.object].rigid_body.is_some() => "has a rigid body".into(),
            None if site.block.is(WATER) => "is water".into(),
            None => return true,
        };
        let fault = MOVER_OBJECT.fault(format!("is a mover or a pickup, but {problem}")).at(
            "Object Properties",
            "Object",
            "",
        );
        let help = "Join its children into it, and take its rigid body or hulken_water away.";
        self.judge.report_object(site.object, fault.help(help).instead("left it standing"));
        false
    }

    fn mover(&mut self, actuator: &Site<'_>) -> Option<u16> {
        let site = &self.sites[self.link(actuator, TARGET)?];
        let name = &site.block.name;
        if site.geometry.is_none() || site.block.is(PICKUP) {
            bad_link(
                self.judge,
                actuator.object,
                TARGET,
                format!("moves \"{name}\", which is not a mesh, or is a pickup"),
            );
            return None;
        } else if let Some(Carried::Mover(at)) = self.wiring.carried.get(&site.placement.index) {
            let owner = &self.judge.facts.objects[self.owners[*at]].block.name;
            let fault = MOVER_OWNERS
                .fault(format!("moves \"{name}\", which \"{owner}\" moves too"))
                .at_property(TARGET);
            self.judge.report_object(
                actuator.object,
                fault
                    .help("Keep one actuator, and give it the inputs of both.")
                    .instead("left this one out"),
            );
            return None;
        }
        self.can_carry(site).then(|| {
            let poses = [site, actuator]
                .map(|each| each.placement.transform.to_scale_rotation_translation());
            let movers = &mut self.wiring.logic.movers;
            self.wiring.carried.insert(site.placement.index, Carried::Mover(movers.len()));
            self.owners.push(actuator.object);
            movers.push(Mover {
                name: site.name.clone(),
                positions: poses.map(|(.., position)| position.into()),
                rotations: poses.map(|(_, rotation, _)| {
                    glam::Vec4::from(rotation).normalize_or(glam::Vec4::W).into()
                }),
                ticks: ticks(actuator.block.amount(SECONDS).unwrap_or(1.0)),
                wait: ticks(actuator.block.amount(WAIT).unwrap_or(2.0)),
            });
            movers.len() as u16 - 1
        })
    }

    fn pickup(&mut self, site: &Site<'_>) {
        if self.can_carry(site) {
            let position =
                site.placement.transform.transform_point3(self.bounds(site).centre()).into();
            let (health, ticks) = (
                site.block.amount(AMOUNT).unwrap_or(25.0).round() as u8,
                ticks(site.block.amount(SECONDS).unwrap_or(20.0)),
            );
            self.wiring
                .carried
                .insert(site.placement.index, Carried::Pickup(self.wiring.logic.pickups.len()));
            self.wiring.logic.pickups.push(Pickup {
                name: site.name.clone(),
                position,
                health,
                ticks,
            });
        }
    }

    fn character(&mut self, site: &Site<'_>) {
        let has_post = site.block.properties.get(TARGET).is_some_and(|value| *value != Value::None);
        let post =
            has_post.then(|| self.link(site, TARGET)).flatten().map_or(site, |at| &self.sites[at]);
        let kind = site.block.choice(CHARACTER).unwrap_or_default();
        let character =
            characters::read(self.judge, site.object, kind, marker(site), marker(post).position);
        self.wiring.logic.characters.push(character);
    }

    /// Puts each node after its inputs, and reports the loops that prevent it.
    fn ordered(&mut self, mut waiting: Vec<(usize, Role, Vec<usize>)>) -> Vec<Node> {
        let mut done: Vec<(usize, Role, Vec<usize>)> = Vec::new();
        while !waiting.is_empty() {
            let unplaced: HashMap<usize, usize> =
                waiting.iter().enumerate().map(|(place, (site, ..))| (*site, place)).collect();
            let waits_for = |(_, role, inputs): &(usize, Role, Vec<usize>)| {
                inputs
                    .iter()
                    .find_map(|input| unplaced.get(input).copied())
                    .filter(|_| !matches!(role, Role::Delay { .. }))
            };
            if waiting.iter().any(|node| waits_for(node).is_none()) {
                done.extend(waiting.extract_if(.., |node| waits_for(node).is_none()));
                continue;
            }
            // Every one waits for another, so following them for long enough ends on a loop.
            let follow =
                |from: usize| std::iter::successors(Some(from), |at| waits_for(&waiting[*at]));
            let start = follow(0).nth(waiting.len()).unwrap_or(0);
            let members = follow(start).skip(1).take_while(|at| *at != start);
            let names: Vec<_> = members
                .chain([start])
                .map(|at| format!("\"{}\"", self.sites[waiting[at].0].block.name))
                .collect();
            let fault = LOGIC_LOOP.fault(format!(
                "is in a loop with no delay: it takes its input from {}",
                names.join(", which takes it from ")
            ));
            let fault = fault
                .at_property(INPUTS[0])
                .help("Put a delay controller into the loop, or take a link out of it.");
            self.judge.report_object(
                self.sites[waiting[start].0].object,
                fault.instead("left its inputs out"),
            );
            waiting[start].2.clear();
        }
        let places: HashMap<usize, u16> = done.iter().map(|(site, ..)| *site).zip(0..).collect();
        let node = |(site, role, inputs): (usize, Role, Vec<usize>)| Node {
            name: self.sites[site].name.clone(),
            inputs: inputs.iter().filter_map(|input| places.get(input).copied()).collect(),
            role,
        };
        done.into_iter().map(node).collect()
    }
}

fn marker(site: &Site<'_>) -> Marker {
    let Affine3A { matrix3, translation } = site.placement.transform;
    Marker {
        name: site.name.clone(),
        position: translation.into(),
        yaw: libm::atan2f(0.0 - matrix3.y_axis.x, matrix3.y_axis.y),
    }
}
