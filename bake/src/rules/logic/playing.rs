//! The `play` actuator. An action is played by the progress of a mover that goes nowhere, so it is
//! predicted, sent and blocked as a door is.

use glam::Quat;
use schemas::logic::{Mover, Role};
use schemas::sections::{Actuator, Playback};

use super::links::bad_link;
use super::{LOGIC_LINK, Reader, Site};
use crate::rules::amounts;
use crate::rules::motion::series::Timeline;
use crate::rules::properties::kinds::STAY;
use crate::rules::properties::types::MOST_SECONDS;
use crate::rules::properties::{PLAY, TARGET};

impl Reader<'_, '_> {
    pub fn play(&mut self, actuator: &Site<'_>) -> Option<Role> {
        let facts = self.judge.facts;
        let site = &self.sites[self.link(actuator, TARGET)?];
        let playback = match actuator.block.text(PLAY) {
            Some("back_and_forth") => Playback::BackAndForth,
            Some("while_on") => Playback::WhileOn,
            _ => Playback::Once,
        };
        if facts.objects[site.object].kind == "SPEAKER" {
            self.sound(actuator, site, playback);
            return None;
        }
        let name = &site.block.name;
        let Some([first, last]) = facts.supplement.motion.actions.get(&site.object) else {
            let problem = format!("plays \"{name}\", which has no action and is not a Speaker");
            bad_link(self.judge, actuator.object, TARGET, problem);
            return None;
        };
        let seconds = last.abs_diff(*first) as f32 / Timeline::of(facts).rate;
        if seconds > MOST_SECONDS {
            let problem =
                format!("plays \"{name}\", whose action lasts over {MOST_SECONDS} seconds");
            let fault = LOGIC_LINK.fault(problem).at_property(TARGET).help("Shorten that action.");
            self.judge.report_object(actuator.object, fault.instead("left that out"));
            return None;
        } else if !(self.is_free(actuator, site) && self.can_carry(site, "played by an actuator")) {
            return None;
        }

        let mover = self.wiring.logic.movers.len();
        self.wiring.played.insert(site.placement.index, mover);
        self.wiring.playbacks.resize(mover, Playback::BackAndForth);
        self.wiring.playbacks.push(playback);
        self.owners.push(actuator.object);
        self.wiring.logic.movers.push(Mover {
            name: site.name.clone(),
            positions: [site.placement.transform.translation.into(); 2],
            rotations: [Quat::IDENTITY.into(); 2],
            ticks: amounts::ticks(seconds),
            wait: amounts::pause(self.judge, actuator.object, &STAY),
        });
        Some(Role::Move { mover: mover as u16 })
    }

    fn sound(&mut self, actuator: &Site<'_>, speaker: &Site<'_>, playback: Playback) {
        let own = actuator.placement.index;
        if let Some((rival, _)) = self.sounded.get(&speaker.placement.index) {
            let rival = self.sites.iter().find(|site| site.placement.index == *rival);
            return self.report_rival(
                actuator,
                speaker,
                rival.map_or(actuator.object, |it| it.object),
            );
        }
        self.sounded.insert(speaker.placement.index, (own, playback));
        self.new_actuators.insert(own, Actuator::Sound);
    }
}
