//! The types in which the table of properties is written.

use std::collections::BTreeMap;

use glam::Vec3;
use schemas::logic::MAX_TICKS;
use schemas::sections::Actuator;
use serde::Serialize;

pub const TICKS_PER_SECOND: f32 = simulation::sim::TICKS_PER_SECOND as f32;
/// The longest that anything in a level's logic lasts.
pub const MOST_SECONDS: f32 = MAX_TICKS as f32 / TICKS_PER_SECOND;

#[derive(Serialize)]
pub struct Property {
    pub key: &'static str,
    pub place: Place,
    pub value: Type,
    /// Its field's name in the panel.
    pub label: &'static str,
    /// Its tooltip, which is also its entry in the manual. It has no full stop at its end.
    pub help: &'static str,
    /// The kinds of a role in the level's logic. Any other property has none.
    pub role: Option<Role>,
}

/// Where a property may stand.
#[derive(Serialize, Clone, Copy)]
#[serde(tag = "on", content = "of", rename_all = "snake_case")]
pub enum Place {
    /// An object. The panel offers it on these of Blender's object types.
    Object(&'static [&'static str]),
    /// An object that has one of these keys too.
    Beside(&'static [&'static str]),
    Material,
    World,
    Scene,
    /// A bone of the dummy's model.
    Bone,
}

#[derive(Serialize, Clone, Copy)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Type {
    Flag {
        default: bool,
    },
    Number(Number),
    /// Where `automatic` and absent, the bake works it out, and `default` is only the panel's.
    Colour {
        default: [f32; 3],
        automatic: bool,
    },
    /// The word of one of its role's kinds.
    Choice,
    /// A number whose unit and default depend on the kind that reads it. See [`Setting`].
    Amount,
    Link,
    Text,
    /// One of these, of which the first is the default.
    Word {
        words: &'static [Word],
    },
    /// A file's path, or a link to a Sound.
    Sound,
    /// A file's path, or a link to a text block.
    Script,
}

#[derive(Serialize)]
pub struct Word {
    pub word: &'static str,
    pub label: &'static str,
    pub help: &'static str,
}

#[derive(Serialize, Clone, Copy)]
pub struct Number {
    pub unit: Unit,
    pub default: f32,
    /// The least that the panel offers. The bake takes any number of 0 or more.
    pub least: f32,
    /// More than this is a finding.
    pub most: Option<f32>,
}

#[derive(Serialize, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Seconds,
    Health,
    Pulses,
    Rounds,
    /// Its default depends on the mode.
    Points,
    NewtonSeconds,
    PerMetre,
}

#[derive(Serialize, Clone, Copy)]
pub struct Role {
    /// One of Blender's icons.
    pub icon: &'static str,
    pub kinds: &'static [Kind],
}

/// One kind of sensor, controller, actuator, pickup or character.
#[derive(Serialize)]
pub struct Kind {
    /// The value of its role's property, where that is a choice.
    pub word: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    /// Whether it listens to sensors and controllers.
    pub takes_inputs: bool,
    pub settings: &'static [Setting],
    /// Keys that it reads too, for which its panel has no field.
    pub also_reads: &'static [&'static str],
    /// What an actuator becomes in the world file. `move` and `play` have rules of their own.
    #[serde(skip)]
    pub lower: Option<fn(&ActuatorSource) -> Actuator>,
}

/// An actuator's Empty and its settings, once they have been checked.
pub struct ActuatorSource {
    pub position: [f32; 3],
    pub yaw: f32,
    /// The Empty's +Y axis, of length one.
    pub forward: Vec3,
    /// By the name of their setting. Durations are in ticks.
    pub numbers: BTreeMap<&'static str, f32>,
    pub text: String,
    /// The one that its link points at, if it has a link.
    pub body: Option<u16>,
}

impl ActuatorSource {
    pub fn number(&self, setting: &Setting) -> f32 {
        self.numbers[setting.name]
    }
}

/// What a property means to one kind. Several kinds share a property, each in its own way.
#[derive(Serialize)]
pub struct Setting {
    /// The add-on's field is `hulken_<name>_field`.
    pub name: &'static str,
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub value: SettingType,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SettingType {
    Link,
    Number(Number),
    /// The panel starts it as `example`. The bake has no default for it.
    Text {
        example: &'static str,
        most_bytes: Option<usize>,
    },
    Word {
        words: &'static [Word],
    },
}

impl Number {
    pub fn allows(&self, amount: f32) -> bool {
        self.most.is_none_or(|most| amount <= most)
    }

    pub const fn seconds(default: f32) -> Self {
        Self { unit: Unit::Seconds, default, least: 0.05, most: Some(MOST_SECONDS) }
    }

    pub const fn health(default: f32) -> Self {
        Self { unit: Unit::Health, default, least: 1.0, most: Some(u8::MAX as f32) }
    }

    pub const fn per_metre(default: f32) -> Self {
        Self { unit: Unit::PerMetre, default, least: 0.0, most: None }
    }
}

impl Property {
    pub fn kinds(&self) -> &'static [Kind] {
        self.role.map_or(&[], |role| role.kinds)
    }
}

impl Setting {
    pub fn number(&self) -> Number {
        match self.value {
            SettingType::Number(number) => number,
            _ => panic!("the table does not make {} a number", self.name),
        }
    }
}
