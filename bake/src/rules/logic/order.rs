//! Sorts the nodes topologically, so that one pass settles every signal.

use std::collections::HashMap;

use schemas::logic::{Node, Role, Sense};

use super::{LOGIC_LOOP, Reader, Site};
use crate::rules::game::modes::team_of;
use crate::rules::properties::{CONTROLLER, INPUTS};

impl Reader<'_, '_> {
    /// Puts each node after its inputs, and reports the loops that prevent it.
    pub fn ordered(&mut self, mut waiting: Vec<(usize, Role, Vec<usize>)>) -> Vec<Node> {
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
            // Every node waits for another, so following inputs for long enough ends in a cycle.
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
        let mut nodes = HashMap::new();
        for (site, role, _) in &done {
            let Site { object, block, placement, .. } = self.sites[*site];
            if block.choice(CONTROLLER) == Some("script") {
                self.wiring.scripts.push((places[site], object));
            } else if matches!(role, Role::Sense { sense, .. } if *sense != Sense::Touched) {
                let team = team_of(self.judge.facts, object, &placement);
                self.wiring.sides.sensors.extend(team.map(|team| (places[site].into(), team)));
            }
            nodes.insert(self.sites[*site].placement.index, places[site]);
            self.wiring.sensors.insert(places[site], self.sites[*site].placement);
            if let Some(actuator) = self.new_actuators.remove(&self.sites[*site].placement.index) {
                self.wiring.actuators.0.push((places[site], actuator));
            }
        }
        for (speaker, (actuator, playback)) in &self.sounded {
            self.wiring.sounded.insert(*speaker, (nodes[actuator], *playback));
        }
        let node = |(site, role, inputs): (usize, Role, Vec<usize>)| Node {
            name: self.sites[site].name.clone(),
            inputs: inputs.iter().filter_map(|input| places.get(input).copied()).collect(),
            role,
        };
        done.into_iter().map(node).collect()
    }
}
