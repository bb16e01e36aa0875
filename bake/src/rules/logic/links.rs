//! Follows the links between objects, within each instance of a prefab.

use super::{LOGIC_LINK, Reader, Site, roles};
use crate::facts::Value;
use crate::rules::Judge;
use crate::rules::properties::{CONTROLLER, INPUTS, SENSOR};

pub fn bad_link(judge: &mut Judge<'_>, object: usize, key: &str, problem: String) {
    let help = "Set it right in the object's Hulken Logic panel.";
    bad_link_with_help(judge, object, key, problem, help);
}

pub fn bad_link_with_help(
    judge: &mut Judge<'_>,
    object: usize,
    key: &str,
    problem: String,
    help: &str,
) {
    let fault = LOGIC_LINK.fault(problem).at_property(key).help(help);
    judge.report_object(object, fault.instead("left that out"));
}

impl Reader<'_, '_> {
    /// An object's sites, as pairs of how many levels of instancing each shares with `from`, and
    /// its index. The nearest is last.
    pub fn by_nearness(&self, from: &Site<'_>, object: usize) -> Vec<(usize, usize)> {
        let scopes = &self.judge.facts.scopes;
        let scope = |site: &Site<'_>| scopes.get(&site.placement.index).into_iter().flatten().rev();
        let nearness = |site: &Site<'_>| match site.placement.instancer == from.placement.instancer
        {
            true => 1 + scope(site).zip(scope(from)).take_while(|(a, b)| a == b).count(),
            false => 0,
        };
        let own = self.sites.iter().enumerate().filter(|(_, site)| site.object == object);
        let mut found: Vec<_> = own.map(|(at, site)| (nearness(site), at)).collect();
        found.sort_unstable();
        found
    }

    /// The site that the link `key` points at: the linked object's site in the same instance.
    pub fn link(&mut self, from: &Site<'_>, key: &str) -> Option<usize> {
        let facts = self.judge.facts;
        let problem = match from.block.properties.get(key) {
            Some(Value::Object { object }) => {
                let name = &facts.objects[*object].block.name;
                match self.by_nearness(from, *object)[..] {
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

    pub fn inputs(&mut self, site: &Site<'_>) -> Vec<usize> {
        // An empty input is ignored if another one is set.
        let mut keys: Vec<_> = INPUTS.into_iter().filter(|key| site.has_link(key)).collect();
        if keys.is_empty() && site.block.choice(CONTROLLER) != Some("script") {
            keys.push(INPUTS[0]);
        }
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
}
