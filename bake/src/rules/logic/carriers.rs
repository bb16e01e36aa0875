//! Movers and pickups, and what may be attached to them.

use std::collections::HashSet;

use glam::Vec3;
use schemas::logic::{Mover, Pickup};

use super::links::bad_link;
use super::turn::{Placed, Turn};
use super::{Carried, MOVER_MIRRORED, MOVER_OBJECT, MOVER_OWNERS, Reader, SENSOR_ON_BODY, Site};
use crate::facts::{Facts, Placement};
use crate::rules::properties::kinds::{GIFT, RETURN, STAY, TRAVEL};
use crate::rules::properties::{AMMO, CHARACTER, PICKUP, SENSOR, TARGET, WATER};
use crate::rules::{amounts, physics};

/// The objects that are drawn, shine or sound, or have something under them that does.
pub fn movable(facts: &Facts, placements: &[Vec<Placement>]) -> HashSet<usize> {
    let mut found = HashSet::new();
    for (part, placements) in facts.parts.iter().zip(placements) {
        if part.geometry.is_some() || ["LIGHT", "SPEAKER"].contains(&&*part.kind) {
            let instancers =
                HashSet::<_>::from_iter(placements.iter().filter_map(|it| it.instancer));
            for object in instancers.iter().chain([&part.object]) {
                found.extend(facts.ancestors(*object));
            }
            found.extend(instancers.into_iter().chain([part.object]));
        }
    }
    found
}

fn is_character(facts: &Facts, object: usize) -> bool {
    let is_marked = |at: usize| facts.objects[at].block.choice(CHARACTER).is_some();
    is_marked(object)
        || facts.objects[object].kind == "ARMATURE" && facts.ancestors(object).any(is_marked)
}

impl Reader<'_, '_> {
    /// Whether the logic can move the object. If not, it reports why.
    pub fn can_carry(&mut self, site: &Site<'_>, role: &str) -> bool {
        let facts = self.judge.facts;
        let (problem, help) = if physics::is_active(facts, &facts.objects[site.object]) {
            (
                "is an Active rigid body",
                "In Physics Properties, remove its Rigid Body, or make it Animated.",
            )
        } else if site.block.is(WATER) {
            ("is water", "Take its hulken_water away.")
        } else if is_character(facts, site.object) {
            ("is a character or its rig", "Choose another target. A character moves by its states.")
        } else {
            return true;
        };
        let fault = MOVER_OBJECT.fault(format!("is {role}, but {problem}"));
        let fault = fault.at("Object Properties", "Object", "").help(help);
        self.judge.report_object(site.object, fault.instead("left it standing"));
        false
    }

    /// Whether no other actuator moves or plays the site. If one does, it reports that.
    pub fn is_free(&mut self, actuator: &Site<'_>, site: &Site<'_>) -> bool {
        let placement = site.placement.index;
        let mover = match self.wiring.carried.get(&placement) {
            Some(Carried::Mover(at)) => Some(at),
            _ => self.wiring.played.get(&placement),
        };
        let Some(at) = mover else { return true };
        self.report_rival(actuator, site, self.owners[*at]);
        false
    }

    /// `owner` is the object of the other actuator.
    pub fn report_rival(&mut self, actuator: &Site<'_>, site: &Site<'_>, owner: usize) {
        let owner = &self.judge.facts.objects[owner].block.name;
        let problem =
            format!("has the same target as \"{owner}\", which is \"{}\"", site.block.name);
        let fault = MOVER_OWNERS.fault(problem).at_property(TARGET);
        let fault = fault.help("Keep one actuator, and give it the inputs of both.");
        self.judge.report_object(actuator.object, fault.instead("left this one out"));
    }

    /// The mover that a sensor is, or is a child of.
    pub fn mover_under(&mut self, sensor: &Site<'_>) -> Option<u16> {
        let facts = self.judge.facts;
        let mut family = std::iter::once(sensor.object).chain(facts.ancestors(sensor.object));
        if let Some(body) = family.clone().find(|at| physics::is_active(facts, &facts.objects[*at]))
        {
            let name = &facts.objects[body].block.name;
            let fault =
                SENSOR_ON_BODY.fault(format!("is a sensor on the Active rigid body \"{name}\""));
            let help = "Put the sensor on an Empty that has no parent, or make the body a mover.";
            let fault = fault.at_property(SENSOR).help(help);
            self.judge.report_object(sensor.object, fault.instead("left it where it starts"));
        }
        family.find_map(|object| {
            let (_, nearest) = self.by_nearness(sensor, object).pop()?;
            match self.wiring.carried.get(&self.sites[nearest].placement.index)? {
                Carried::Mover(at) => Some(*at as u16),
                Carried::Pickup(_) => None,
            }
        })
    }

    pub fn mover(&mut self, actuator: &Site<'_>) -> Option<u16> {
        let site = &self.sites[self.link(actuator, TARGET)?];
        let name = &site.block.name;
        let is_empty = !self.movable.contains(&site.object) && site.geometry.is_none();
        if is_empty || site.block.is(PICKUP) {
            let why =
                if is_empty { "has nothing to show, and no child that has" } else { "is a pickup" };
            bad_link(self.judge, actuator.object, TARGET, format!("moves \"{name}\", which {why}"));
            return None;
        } else if !self.is_free(actuator, site) {
            return None;
        }
        self.can_carry(site, "a mover").then(|| {
            let signs = &self.judge.facts.supplement.scale_signs;
            let [from, to] = [site, actuator].map(|each| Placed {
                transform: each.placement.transform,
                signs: signs
                    .get(&each.object)
                    .map_or(Vec3::ONE, |signs| Vec3::from(*signs).signum()),
            });
            let turn = Turn::between(from, to);
            if turn.is_guess {
                self.report_guess(actuator, name, &turn);
            }
            let movers = &mut self.wiring.logic.movers;
            self.wiring.carried.insert(site.placement.index, Carried::Mover(movers.len()));
            self.wiring.moved.insert(site.object);
            self.owners.push(actuator.object);
            movers.push(Mover {
                name: site.name.clone(),
                positions: [from, to].map(|each| each.transform.translation.into()),
                rotations: turn.rotations.map(Into::into),
                ticks: amounts::duration(self.judge, actuator.object, &TRAVEL),
                wait: amounts::pause(self.judge, actuator.object, &STAY),
            });
            movers.len() as u16 - 1
        })
    }

    fn report_guess(&mut self, actuator: &Site<'_>, mover: &str, turn: &Turn) {
        let fault = MOVER_MIRRORED
            .fault(format!("moves \"{mover}\", and a negative scale leaves its turn unclear"))
            .at_property(TARGET)
            .help(
                "Give both a positive Scale, and their parents too. For a mesh, use Object > Apply \
                 > Scale.",
            )
            .instead(format!("turned it by {:.0}°, the least that fits", turn.degrees()));
        self.judge.report_object(actuator.object, fault);
    }

    pub fn pickup(&mut self, site: &Site<'_>) {
        if self.can_carry(site, "a pickup") {
            let position =
                site.placement.transform.transform_point3(self.bounds(site).centre()).into();
            let is_supply = site.block.weapon().is_some() || site.block.amount(AMMO).is_some();
            let heals = !is_supply || site.block.amount(GIFT.key).is_some();
            let health = if heals { amounts::health(self.judge, site.object, &GIFT) } else { 0 };
            self.wiring.pickups.push(site.object);
            let ticks = amounts::pause(self.judge, site.object, &RETURN);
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
}
