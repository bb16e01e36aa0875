//! Keys that are misspelt, on the wrong datablock, or of the wrong type.

use super::PROPERTIES;
use super::types::{Place, Property, Type};
use crate::facts::{Block, Value};
use crate::finding::{Action, Kind};
use crate::game_file::components::PREFIX;
use crate::rules::{Judge, rules};
use crate::spelling::nearest;

rules! {
    PROPERTY_UNKNOWN = Broken "property-unknown", "A custom property is misspelt or on the wrong datablock",
    "A key that starts with `hulken`, or is a slip away from one of ours, must be one that the \
     bake reads, on the kind of datablock where it reads it. Otherwise it would do nothing, and \
     nothing would say so. Other custom properties are left alone.";
    PROPERTY_TYPE = Broken "property-type", "A custom property has the wrong type or range",
    "A flag must be a Boolean: the text \"false\" and the number 0 are not. A colour is three \
     scene-linear numbers, or four with the last ignored. Colours and amounts are never \
     negative. A flag whose meaning is plain can be fixed for you.";
}

/// Each property and the kind of datablock that it belongs on. Bones have the model's own rules.
fn known() -> impl Iterator<Item = (&'static Property, Kind)> {
    PROPERTIES.iter().filter_map(|property| match property.place {
        Place::Object(_) | Place::Beside(_) => Some((property, Kind::Object)),
        Place::Material => Some((property, Kind::Material)),
        Place::World => Some((property, Kind::World)),
        Place::Scene => Some((property, Kind::Scene)),
        Place::Bone => None,
    })
}

pub fn check_keys(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let blocks = (facts.objects.iter().map(|each| (Kind::Object, &each.block)))
        .chain(
            facts.objects.iter().filter_map(|each| Some((Kind::ObjectData, each.data.as_ref()?))),
        )
        .chain(facts.drawn_materials().map(|each| (Kind::Material, &each.block)))
        .chain(facts.world.iter().map(|each| (Kind::World, &each.block)))
        .chain(facts.images.iter().map(|each| (Kind::Image, &each.block)))
        .chain(facts.scene.collections.iter().map(|each| (Kind::Collection, each)))
        .chain(facts.scene.prefabs.iter().map(|each| (Kind::Collection, each)))
        .chain([(Kind::Scene, &facts.scene.block)]);
    for (kind, block) in blocks {
        for (key, value) in &block.properties {
            match known().find(|(property, _)| property.key == key) {
                Some((property, home)) if home == kind => {
                    check_type(judge, kind, block, property, value)
                }
                Some((_, home)) => {
                    let home = home.noun().to_lowercase();
                    let fault = PROPERTY_UNKNOWN
                        .fault(format!("has {key}, which is read only on the {home}"));
                    let fault = fault
                        .at_property(key)
                        .help(format!("Move it to the {home}'s Custom Properties."));
                    judge.report(kind, block, fault.instead("ignored it"));
                }
                // Those of a project's own components have their own check.
                None if kind == Kind::Object && key.starts_with(PREFIX) => {}
                None => check_spelling(judge, kind, block, key),
            }
        }
    }
}

fn check_spelling(judge: &mut Judge<'_>, kind: Kind, block: &Block, key: &str) {
    let Some(meant) = nearest(key, known().map(|(property, _)| property.key)) else { return };
    let lower = key.trim().to_lowercase();
    if lower.starts_with("hulken") || strsim::damerau_levenshtein(&lower, meant) <= 2 {
        let fault = PROPERTY_UNKNOWN
            .fault(format!("has the unknown custom property \"{key}\". Did you mean {meant}?"));
        let fault = fault
            .at_property(key)
            .values(key, meant)
            .help(format!("Rename it to {meant}, or remove it."));
        judge.report(kind, block, fault.instead("ignored it"));
    }
}

fn check_type(
    judge: &mut Judge<'_>,
    kind: Kind,
    block: &Block,
    property: &Property,
    value: &Value,
) {
    let key = property.key;
    let words: Vec<_> = match property.value {
        Type::Choice => property.kinds().iter().map(|kind| kind.word).collect(),
        Type::Word { words } => words.iter().map(|each| each.word).collect(),
        _ => Vec::new(),
    };
    let worded;
    let (fits, wanted, how) = match property.value {
        Type::Text => (block.text(key).is_some(), "a text", "String"),
        Type::Sound => (
            matches!(value, Value::Text(_) | Value::None | Value::Datablock { .. }),
            "a path or a Sound",
            "String",
        ),
        Type::Script => (
            matches!(value, Value::Text(_) | Value::None | Value::Datablock { .. }),
            "a path or a text block",
            "Data-Block",
        ),
        Type::Choice | Type::Word { .. } => {
            worded = format!("one of {}", words.join(", "));
            (block.text(key).is_some_and(|typed| words.contains(&typed)), worded.as_str(), "String")
        }
        Type::Link => (
            matches!(value, Value::None | Value::Object { .. } | Value::Datablock { .. }),
            "an object",
            "Data-Block",
        ),
        Type::Flag { .. } => (matches!(value, Value::Flag(_)), "true or false", "Boolean"),
        Type::Number(number) if let Some(most) = number.most => {
            worded = format!("a number from 0 to {most}");
            (
                block.amount(key).is_some_and(|amount| number.allows(amount)),
                worded.as_str(),
                "Float",
            )
        }
        Type::Number(_) | Type::Amount => {
            (block.amount(key).is_some(), "a number of 0 or more", "Float")
        }
        Type::Colour { .. } => {
            (block.colour(key).is_some(), "three numbers of 0 or more", "Float Array")
        }
    };
    if fits {
        return;
    }
    let meant = block.flag(key).filter(|_| how == "Boolean");
    let slip =
        block.text(key).and_then(|typed| schemas::text::slip_for(typed, words.iter().copied()));
    let slip = slip.map(|word| format!(". Did you mean {word}?")).unwrap_or_default();
    let fault = PROPERTY_TYPE
        .fault(format!("has {key} set to {}, and it must be {wanted}{slip}", value.described()))
        .at_property(key)
        .values(value, wanted)
        .help(format!("Click the gear beside it, see that Type is {how}, and give it {wanted}."))
        .instead(meant.map_or("ignored it".into(), |meant| format!("took it as {meant}")))
        .fix(meant.map(|meant| Action::SetProperty { key: key.into(), value: meant.into() }));
    judge.report(kind, block, fault);
}
