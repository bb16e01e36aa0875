//! Movers and pickups, and what may be attached to them.

use std::collections::HashMap;

use glam::Vec3;
use schemas::logic::{Mover, Pickup};

use super::links::bad_link;
use super::turn::{Placed, Turn};
use super::{Carried, MOVER_MIRRORED, MOVER_OBJECT, MOVER_OWNERS, Reader, SENSOR_ON_BODY, Site};
use crate::facts::{Facts, Placement};
use crate::rules::properties::kinds::{GIFT, RETURN, STAY, TRAVEL};
use crate::rules::properties::{PICKUP, SENSOR, TARGET, WATER};
use crate::rules::{amounts, bodies};

/// For each object that has a visible child or places instances, a description of one such
/// dependant, for the finding's message.
pub fn passengers(facts: &Facts, placements: &[Vec<Placement>]) -> HashMap<usize, String> {
    let mut found = HashMap::new();
    for (part, placements) in facts.parts.iter().zip(placements) {
        if part.geometry.is_none() && part.kind != "LIGHT" {
            continue;
        }
        let instancers = placements.iter().filter_map(|each| each.instancer);
        for object in instancers.clone().chain([part.object]) {
            for ancestor in facts.ancestors(object) {
                let name = &facts.objects[object].block.name;
                found.entry(ancestor).or_insert_with(|| format!("has the child \"{name}\""));
            }
        }
        for instancer in instancers {
            found.entry(instancer).or_insert_with(|| "places instances".into());
        }
    }
    found
}

impl Reader<'_, '_> {
    /// Whether the object can move as one mesh. If not, it reports why.
    fn can_carry(&mut self, site: &Site<'_>, role: &str) -> bool {
        let (problem, help) = match self.passengers.get(&site.object) {
            Some(problem) => {
                (&**problem, "Make them one mesh, with Object > Join or Realize Instances.")
            }
            None if self.judge.facts.objects[site.object].rigid_body.is_some() => {
                ("has a rigid body", "In Physics Properties, remove its Rigid Body.")
            }
            None if site.block.is(WATER) => ("is water", "Take its hulken_water away."),
            None => return true,
        };
        let fault = MOVER_OBJECT.fault(format!("is a {role}, but {problem}"));
        let fault = fault.at("Object Properties", "Object", "").help(help);
        self.judge.report_object(site.object, fault.instead("left it standing"));
        false
    }

    /// The mover that a sensor is, or is a child of.
    pub fn mover_under(&mut self, sensor: &Site<'_>) -> Option<u16> {
        let facts = self.judge.facts;
        let mut family = std::iter::once(sensor.object).chain(facts.ancestors(sensor.object));
        if let Some(body) = family.clone().find(|at| bodies::is_active(facts, &facts.objects[*at]))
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
        self.can_carry(site, "mover").then(|| {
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
        if self.can_carry(site, "pickup") {
            let position =
                site.placement.transform.transform_point3(self.bounds(site).centre()).into();
            let health = amounts::health(self.judge, site.object, &GIFT);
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
