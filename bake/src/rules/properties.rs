//! The `hulken_*` custom properties: which exist, where each belongs, and of what type.

use super::{Judge, rules};
use crate::facts::{Block, Value};
use crate::finding::{Action, Kind};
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

pub const SPAWN: &str = "hulken_spawn";
pub const DUMMY: &str = "hulken_dummy";
pub const COLLISION: &str = "hulken_collision";
pub const WATER: &str = "hulken_water";
pub const UNDERWATER_COLOUR: &str = "hulken_underwater_color";
pub const UNDERWATER_FOG: &str = "hulken_underwater_fog_density";
pub const COLLIDE: &str = "hulken_collide";
pub const SKY_AMBIENT: &str = "hulken_sky_ambient";
pub const GROUND_AMBIENT: &str = "hulken_ground_ambient";
pub const FOG: &str = "hulken_fog_density";

pub const SENSOR: &str = "hulken_sensor";
pub const CONTROLLER: &str = "hulken_controller";
pub const ACTUATOR: &str = "hulken_actuator";
pub const CHARACTER: &str = "hulken_character";
pub const PICKUP: &str = "hulken_pickup";
pub const INPUTS: [&str; 4] =
    ["hulken_input", "hulken_input_2", "hulken_input_3", "hulken_input_4"];
pub const TARGET: &str = "hulken_target";
pub const SECONDS: &str = "hulken_seconds";
pub const WAIT: &str = "hulken_wait";
pub const AMOUNT: &str = "hulken_amount";
pub const TEXT: &str = "hulken_text";
pub const STATES: &str = "hulken_states";

#[derive(Clone, Copy)]
enum Type {
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    Link,
    Flag,
    Amount,
    Colour,
}

const KNOWN: &[(&str, Kind, Type)] = &[
    (SPAWN, Kind::Object, Type::Flag),
    (DUMMY, Kind::Object, Type::Flag),
    (COLLISION, Kind::Object, Type::Flag),
    (WATER, Kind::Object, Type::Flag),
    (UNDERWATER_COLOUR, Kind::Object, Type::Colour),
    (UNDERWATER_FOG, Kind::Object, Type::Amount),
    (
        SENSOR,
        Kind::Object,
        Type::Choice(&["entered", "left", "occupied", "used", "shot", "touched", "timer"]),
    ),
    (CONTROLLER, Kind::Object, Type::Choice(&["and", "or", "not", "once", "delay", "count"])),
    (
        ACTUATOR,
        Kind::Object,
        Type::Choice(&["move", "hurt", "heal", "teleport", "push", "message"]),
    ),
    (CHARACTER, Kind::Object, Type::Choice(&["guard", "guide"])),
    (PICKUP, Kind::Object, Type::Flag),
    (INPUTS[0], Kind::Object, Type::Link),
    (INPUTS[1], Kind::Object, Type::Link),
    (INPUTS[2], Kind::Object, Type::Link),
    (INPUTS[3], Kind::Object, Type::Link),
    (TARGET, Kind::Object, Type::Link),
    (SECONDS, Kind::Object, Type::Amount),
    (WAIT, Kind::Object, Type::Amount),
    (AMOUNT, Kind::Object, Type::Amount),
    (TEXT, Kind::Object, Type::Text),
    (STATES, Kind::Object, Type::Text),
    (COLLIDE, Kind::Material, Type::Flag),
    (SKY_AMBIENT, Kind::World, Type::Colour),
    (GROUND_AMBIENT, Kind::World, Type::Colour),
    (FOG, Kind::World, Type::Amount),
];

impl Block {
    /// A flag, or what a value of another type plainly means.
    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        match self.properties.get(key)? {
            Value::Flag(flag) => Some(*flag),
            Value::Text(text) => match text.trim().to_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Some(true),
                "false" | "no" | "off" | "0" => Some(false),
                _ => None,
            },
            other => {
                other.number().filter(|number| [0.0, 1.0].contains(number)).map(|one| one == 1.0)
            }
        }
    }

    pub(super) fn is(&self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        if let Value::Text(text) = self.properties.get(key)? { Some(text) } else { None }
    }

    /// Its word, if that is one of those that the key takes.
    pub(super) fn choice(&self, key: &str) -> Option<&str> {
        let word = self.text(key)?;
        let takes = |(known, _, kind): &(&str, Kind, Type)| {
            *known == key && matches!(kind, Type::Choice(words) if words.contains(&word))
        };
        KNOWN.iter().any(takes).then_some(word)
    }

    pub(super) fn amount(&self, key: &str) -> Option<f32> {
        self.properties.get(key)?.number().filter(|amount| *amount >= 0.0)
    }

    pub(super) fn colour(&self, key: &str) -> Option<[f32; 3]> {
        self.properties.get(key)?.triple().filter(|colour| colour.iter().all(|part| *part >= 0.0))
    }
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
            match KNOWN.iter().find(|(known, ..)| known == key) {
                Some(&(_, home, wanted)) if home == kind => {
                    check_type(judge, kind, block, key, value, wanted)
                }
                Some((_, home, _)) => {
                    let home = home.noun().to_lowercase();
                    let fault = PROPERTY_UNKNOWN
                        .fault(format!("has {key}, which is read only on the {home}"));
                    let fault = fault
                        .at_property(key)
                        .help(format!("Move it to the {home}'s Custom Properties."));
                    judge.report(kind, block, fault.instead("ignored it"));
                }
                None => check_spelling(judge, kind, block, key),
            }
        }
    }
}

fn check_spelling(judge: &mut Judge<'_>, kind: Kind, block: &Block, key: &str) {
    let Some(meant) = nearest(key, KNOWN.iter().map(|(known, ..)| *known)) else { return };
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
    key: &str,
    value: &Value,
    wanted: Type,
) {
    let words = if let Type::Choice(words) = wanted { words } else { &[] };
    let choices;
    let (fits, wanted, how) = match wanted {
        Type::Text => (block.text(key).is_some(), "a text", "String"),
        Type::Choice(words) => {
            choices = format!("one of {}", words.join(", "));
            (block.choice(key).is_some(), choices.as_str(), "String")
        }
        Type::Link => (
            matches!(value, Value::None | Value::Object { .. } | Value::Datablock { .. }),
            "an object",
            "Data-Block",
        ),
        Type::Flag => (matches!(value, Value::Flag(_)), "true or false", "Boolean"),
        Type::Amount => (block.amount(key).is_some(), "a number of 0 or more", "Float"),
        Type::Colour => (block.colour(key).is_some(), "three numbers of 0 or more", "Float Array"),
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
