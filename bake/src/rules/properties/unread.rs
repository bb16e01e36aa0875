//! Keys that are spelt right and that nothing reads where they stand.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::types::Place;
use super::{PROPERTIES, TARGET, TEAM, declared};
use crate::facts::{Block, Placement, Value};
use crate::finding::{Kind, Subject};
use crate::rules::{Judge, dependencies, rules};

rules! {
    PROPERTY_UNREAD = Advice "property-unread", "A custom property is never read where it stands",
    "Each setting belongs to certain roles: a door's `hulken_seconds` is read on its actuator and \
     not on the door, and a sensor has no inputs. No key is read on a view layer or on a node.";
}

/// A key beside which a setting is read.
pub(super) struct Reader {
    pub role: &'static str,
    /// The kinds that read it. It is empty where all of them do.
    pub words: Vec<&'static str>,
}

pub(super) fn readers(key: &str, roles: &[&'static str]) -> Vec<Reader> {
    let reader = |role: &&'static str| {
        let kinds = declared(role).kinds();
        let mut words: Vec<_> =
            kinds.iter().filter(|kind| kind.reads(key)).map(|kind| kind.word).collect();
        if words.len() == kinds.len() {
            words.clear();
        }
        Reader { role, words }
    };
    roles.iter().map(reader).collect()
}

pub fn check(judge: &mut Judge<'_>, placements: &[Vec<Placement>]) {
    let facts = judge.facts;
    let instancers = LazyCell::new(|| {
        HashSet::<usize>::from_iter(placements.iter().flatten().filter_map(|it| it.instancer))
    });
    for (at, object) in facts.objects.iter().enumerate() {
        for property in PROPERTIES {
            let Place::Beside(roles) = property.place else { continue };
            let key = property.key;
            if object.block.properties.get(key).is_none_or(|value| *value == Value::None) {
                continue;
            }
            let readers = readers(key, roles);
            let is_for_its_prefab = || key == TEAM && instancers.contains(&at);
            if !readers.iter().any(|reader| is(&object.block, reader)) && !is_for_its_prefab() {
                report_setting(judge, at, key, &readers);
            }
        }
    }
    let layer = facts.scene.view_layers.first().cloned().unwrap_or_default();
    let layer = Subject { kind: Kind::ViewLayer, name: layer, library: None };
    for key in &facts.supplement.layer_keys {
        report_stray(judge, layer.clone(), key, "");
    }
    for each in &facts.supplement.node_keys {
        let subject = dependencies::subject(judge, &each.owner);
        report_stray(judge, subject, &each.key, &format!(" on {}", each.place));
    }
}

/// A role that is switched off keeps its settings, and one that is misspelt has its own finding.
fn is(block: &Block, Reader { role, words }: &Reader) -> bool {
    block.properties.contains_key(*role)
        && block.choice(role).is_none_or(|word| words.is_empty() || words.contains(&word))
}

fn report_setting(judge: &mut Judge<'_>, object: usize, key: &str, readers: &[Reader]) {
    let facts = judge.facts;
    let describe = |Reader { role, words }: &Reader| match words[..] {
        [] => (*role).to_owned(),
        _ => format!("{role} ({})", words.join(", ")),
    };
    let roles = Vec::from_iter(readers.iter().map(describe)).join(" or ");
    let owner = facts.objects.iter().map(|each| &each.block).find(|block| {
        block.properties.get(TARGET).and_then(Value::object) == Some(object)
            && readers.iter().any(|reader| is(block, reader))
    });
    let help = match owner.filter(|_| key != TARGET) {
        Some(owner) => format!("Move it to \"{}\", whose target this is.", owner.name),
        None => {
            "Give the object such a role, move the key to one that has it, or remove it.".into()
        }
    };
    let fault = PROPERTY_UNREAD.fault(format!("has {key}, which is read only beside {roles}"));
    judge.report_object(object, fault.at_property(key).help(help).instead("ignored it"));
}

fn report_stray(judge: &mut Judge<'_>, subject: Subject, key: &str, place: &str) {
    if key.trim().to_lowercase().starts_with("hulken") {
        let fault = PROPERTY_UNREAD.fault(format!("has {key}{place}, where no key is read"));
        let help = "Move it to the Custom Properties of the object, the material or the World.";
        judge.report_on(subject, fault.at_property(key).help(help).instead("ignored it"));
    }
}
