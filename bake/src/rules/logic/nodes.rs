//! Reads each sensor, controller and actuator into a node's role.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use schemas::logic::{MAX_TEXT, Role, Sense};
use schemas::player::{FASTEST_LAUNCH, MASS};
use schemas::sections::Actuator;

use super::links::bad_link;
use super::{Reader, Site, marker};
use crate::rules::amounts;
use crate::rules::characters::CHARACTER_LINES;
use crate::rules::properties::kinds::{ACTUATORS, DELAY, IMPULSE, PERIOD, PULSES};
use crate::rules::properties::types::{ActuatorSource, SettingType};
use crate::rules::properties::{ACTUATOR, CONTROLLER, INPUTS, SENSOR, TARGET, TEXT};

impl Reader<'_, '_> {
    /// Of a controller or an actuator. One that is at fault does nothing.
    pub fn role(&mut self, site: &Site<'_>) -> Role {
        let block = site.block;
        match block.choice(CONTROLLER).or(block.choice(ACTUATOR)).unwrap_or_default() {
            "and" => Role::And,
            "or" | "script" => Role::Or,
            "not" => Role::Not,
            "once" => Role::Once,
            "delay" => Role::Delay { ticks: amounts::duration(self.judge, site.object, &DELAY) },
            "count" => Role::Count { pulses: amounts::whole(self.judge, site.object, &PULSES) },
            "move" => self.mover(site).map_or(Role::Or, |mover| Role::Move { mover }),
            "play" => self.play(site).unwrap_or(Role::Or),
            word => match self.actuator(site, word) {
                Some(actuator) => actuator.to_role().unwrap_or_else(|| {
                    self.new_actuators.insert(site.placement.index, actuator);
                    Role::Or
                }),
                None => Role::Or,
            },
        }
    }

    /// Checks each of its kind's settings, and lowers it as the table says.
    fn actuator(&mut self, site: &Site<'_>, word: &str) -> Option<Actuator> {
        let kind = ACTUATORS.iter().find(|kind| kind.word == word)?;
        let place = marker(site);
        let mut source = ActuatorSource {
            position: place.position,
            yaw: place.yaw,
            forward: Vec3::from(site.placement.transform.y_axis).normalize_or_zero(),
            numbers: BTreeMap::new(),
            text: String::new(),
            body: None,
        };
        for setting in kind.settings {
            match setting.value {
                SettingType::Number(_) => {
                    let number = amounts::number(self.judge, site.object, setting);
                    source.numbers.insert(setting.name, number);
                }
                SettingType::Text { .. } => source.text = self.message(site)?,
                SettingType::Link if !site.has_link(setting.key) => self.check_pad(site),
                SettingType::Link => source.body = Some(self.body(site, setting.key)?),
                SettingType::Word { .. } => {}
            }
        }
        Some(kind.lower?(&source))
    }

    fn check_pad(&mut self, site: &Site<'_>) {
        if !self.is_set_off_by_players(site.object) {
            let problem = format!(
                "has {TARGET} linked to nothing, so it is a jump pad, but no player sets it off"
            );
            let help = "Give it a body to push, or an input that players set off, such as an Entered sensor.";
            super::links::bad_link_with_help(self.judge, site.object, TARGET, problem, help);
        }
        let (amount, most) = (site.block.setting(&IMPULSE), MASS * FASTEST_LAUNCH);
        if amount > most {
            let fault = amounts::AMOUNT_RANGE
                .fault(format!("is a jump pad of {amount} newton seconds, and the most is {most}"))
                .at_property(IMPULSE.key)
                .values(amount, format!("at most {most}"))
                .help(format!("Make it {most} or less. A player weighs {MASS} kg."));
            self.judge.report_object(site.object, fault.instead(format!("took it as {most}")));
        }
    }

    /// Whether a sensor that tells who set it off is among its inputs, or among theirs. One with no
    /// input has another finding.
    fn is_set_off_by_players(&self, object: usize) -> bool {
        let objects = &self.judge.facts.objects;
        let mut found = vec![object];
        let mut next = 0;
        while let Some(block) = found.get(next).map(|at| &objects[*at].block) {
            let inputs = INPUTS.iter().filter_map(|key| block.properties.get(*key)?.object());
            found.extend(Vec::from_iter(inputs.filter(|input| !found.contains(input))));
            next += 1;
        }
        let mut senses = found.iter().filter_map(|at| objects[*at].block.choice(SENSOR)).peekable();
        let has_script =
            found.iter().any(|at| objects[*at].block.choice(CONTROLLER) == Some("script"));
        has_script
            || senses.peek().is_none()
            || senses.any(|sense| !matches!(sense, "timer" | "touched"))
    }

    /// The body that a link points at.
    fn body(&mut self, site: &Site<'_>, key: &str) -> Option<u16> {
        let target = &self.sites[self.link(site, key)?];
        let body = self.bodies.of_placement.get(&target.placement.index);
        if body.is_none() {
            let problem =
                format!("pushes \"{}\", which is not an Active rigid body", target.block.name);
            bad_link(self.judge, site.object, key, problem);
        }
        body.map(|body| *body as u16)
    }

    fn message(&mut self, site: &Site<'_>) -> Option<String> {
        let text = site.block.text(TEXT).unwrap_or_default().trim();
        if (1..=MAX_TEXT).contains(&text.len()) {
            return Some(text.to_owned());
        }
        let fault = CHARACTER_LINES
            .fault("is a message whose text is missing or too long")
            .at_property(TEXT)
            .help(format!("Give it a {TEXT} of 1 to {MAX_TEXT} bytes."));
        self.judge.report_object(site.object, fault.instead("left it out"));
        None
    }

    pub fn sensor(&mut self, site: &Site<'_>) -> Role {
        let sense = match site.block.choice(SENSOR).unwrap_or_default() {
            "entered" => Sense::Entered,
            "left" => Sense::Left,
            "occupied" => Sense::Occupied,
            "used" => Sense::Used,
            "shot" => Sense::Shot,
            "touched" => Sense::Touched,
            _ => return Role::Timer { ticks: amounts::duration(self.judge, site.object, &PERIOD) },
        };
        let bounds = self.bounds(site);
        let cube =
            Affine3A::from_translation(bounds.centre()) * Affine3A::from_scale(bounds.size() / 2.0);
        let mover = self.mover_under(site);
        Role::Sense { sense, volume: (site.placement.transform * cube).to_cols_array(), mover }
    }
}
