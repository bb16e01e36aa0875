//! The `hulken_*` custom properties: the table of them, reading them, and their rules.

pub mod check;
pub mod kinds;
#[cfg(test)]
mod manual_page;
mod table;
pub mod types;
pub mod unread;

pub use table::*;
use types::{Kind, Number, Property, Setting, Type};

use crate::facts::{Block, Value};

pub fn find(key: &str) -> Option<&'static Property> {
    PROPERTIES.iter().find(|property| property.key == key)
}

/// For one of the table's own keys.
fn declared(key: &str) -> &'static Property {
    find(key).expect("the key is in the table")
}

pub fn number_of(key: &str) -> Number {
    match declared(key).value {
        Type::Number(number) => number,
        _ => panic!("the table does not make {key} a number"),
    }
}

pub fn default_colour(key: &str) -> [f32; 3] {
    match declared(key).value {
        Type::Colour { default, .. } => default,
        _ => panic!("the table does not make {key} a colour"),
    }
}

impl Kind {
    fn reads(&self, key: &str) -> bool {
        self.takes_inputs && INPUTS.contains(&key)
            || self.also_reads.contains(&key)
            || self.settings.iter().any(|setting| setting.key == key)
    }
}

impl Block {
    /// A flag, or what a value of another type plainly means.
    pub(in crate::rules) fn flag(&self, key: &str) -> Option<bool> {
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

    /// A flag, or else its default.
    pub(in crate::rules) fn is(&self, key: &str) -> bool {
        self.flag(key)
            .unwrap_or_else(|| matches!(declared(key).value, Type::Flag { default: true }))
    }

    pub(in crate::rules) fn text(&self, key: &str) -> Option<&str> {
        if let Value::Text(text) = self.properties.get(key)? { Some(text) } else { None }
    }

    /// Its word, if that is one of those that the key takes.
    pub(in crate::rules) fn choice(&self, key: &str) -> Option<&str> {
        let word = self.text(key)?;
        let property = declared(key);
        let is_known = matches!(property.value, Type::Choice)
            && property.kinds().iter().any(|kind| kind.word == word);
        is_known.then_some(word)
    }

    /// The name of the weapon that a pickup gives.
    pub(in crate::rules) fn weapon(&self) -> Option<&str> {
        self.text(WEAPON).filter(|name| !name.trim().is_empty())
    }

    pub(in crate::rules) fn amount(&self, key: &str) -> Option<f32> {
        self.properties.get(key)?.number().filter(|amount| *amount >= 0.0)
    }

    pub(in crate::rules) fn colour(&self, key: &str) -> Option<[f32; 3]> {
        self.properties.get(key)?.triple().filter(|colour| colour.iter().all(|part| *part >= 0.0))
    }

    pub(in crate::rules) fn amount_or_default(&self, key: &str) -> f32 {
        let number = number_of(key);
        self.amount(key).filter(|amount| number.allows(*amount)).unwrap_or(number.default)
    }

    /// The number that a setting has here, or else its default.
    pub(in crate::rules) fn setting(&self, setting: &Setting) -> f32 {
        self.amount(setting.key).unwrap_or(setting.number().default)
    }
}

#[cfg(test)]
mod tests {
    use super::types::{Place, SettingType, Unit};
    use super::*;

    #[test]
    fn each_setting_is_of_a_property_that_has_its_type_and_may_stand_beside_its_role() {
        for role in PROPERTIES {
            for setting in role.kinds().iter().flat_map(|kind| kind.settings) {
                let property = declared(setting.key);
                let may_stand =
                    matches!(property.place, Place::Beside(roles) if roles.contains(&role.key));
                let has_type = matches!(
                    (property.value, &setting.value),
                    (Type::Amount, SettingType::Number(_))
                        | (Type::Link, SettingType::Link)
                        | (Type::Text, SettingType::Text { .. })
                        | (Type::Word { .. }, SettingType::Word { .. })
                );
                // `amounts.rs` checks no other unit's limit.
                let limit_is_checked = !matches!(
                    setting.value,
                    SettingType::Number(Number {
                        unit: Unit::NewtonSeconds | Unit::PerMetre,
                        most: Some(_),
                        ..
                    })
                );
                assert!(
                    may_stand && has_type && limit_is_checked,
                    "{} of {}",
                    setting.name,
                    role.key
                );
            }
        }
    }

    #[test]
    fn each_actuator_but_those_that_move_says_how_it_is_lowered() {
        let unlowered = kinds::ACTUATORS.iter().filter(|kind| kind.lower.is_none());
        assert_eq!(Vec::from_iter(unlowered.map(|kind| kind.word)), ["move", "play"]);
    }
}
