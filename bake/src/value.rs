//! The values of settings, sockets and custom properties.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
#[serde(untagged)]
pub enum Value {
    #[default]
    None,
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    /// One of the report's objects.
    Object {
        object: usize,
    },
    /// Any other datablock.
    Datablock {
        datablock: String,
    },
    NotFinite {
        not_finite: String,
    },
    Other {
        other: String,
    },
}

impl Value {
    /// The value as a number, if it is within the range that an archive can hold.
    pub fn number(&self) -> Option<f32> {
        match *self {
            Self::Integer(number) => Some(number as f32),
            Self::Float(number) => Some(number as f32),
            _ => None,
        }
        .filter(|number| number.abs() <= 1e9)
    }

    pub fn numbers(&self) -> Option<Vec<f32>> {
        match self {
            Self::List(parts) => parts.iter().map(Self::number).collect(),
            _ => None,
        }
    }

    /// Three numbers, or four with the last left out.
    pub fn triple(&self) -> Option<[f32; 3]> {
        self.numbers().filter(|all| all.len() <= 4)?.first_chunk().copied()
    }

    pub fn object(&self) -> Option<usize> {
        if let Self::Object { object } = self { Some(*object) } else { None }
    }

    /// Equality that ignores the rounding of floats to single precision.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_like(b))
            }
            _ => self == other || self.number().is_some_and(|own| Some(own) == other.number()),
        }
    }

    /// The type and the value, worded to follow "is" in a message: `the integer 3`.
    pub fn described(&self) -> String {
        match self {
            Self::Flag(flag) => format!("the Boolean {flag}"),
            Self::Integer(_) => format!("the integer {self}"),
            Self::Float(_) => format!("the number {self}"),
            Self::Text(_) => format!("the text {self}"),
            Self::List(_) => format!("the array {self}"),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("empty"),
            Self::Flag(flag) => out.write_str(if *flag { "on" } else { "off" }),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Float(number) if number.abs() >= 1e9 => write!(out, "{:e}", *number as f32),
            // Six figures hide the rounding of a slider, as in 0.26000005.
            Self::Float(number) => {
                write!(out, "{}", format!("{number:.5e}").parse().unwrap_or(*number))
            }
            Self::Text(text) | Self::Datablock { datablock: text } => write!(out, "\"{text}\""),
            Self::List(parts) => {
                let parts: Vec<_> = parts.iter().map(Self::to_string).collect();
                write!(out, "({})", parts.join(", "))
            }
            Self::Object { .. } => out.write_str("an object"),
            Self::NotFinite { not_finite } => out.write_str(not_finite),
            Self::Other { other } => write!(out, "a value of type {other}"),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

/// One RNA property of a datablock.
#[derive(Deserialize, Clone, Debug, Default)]
#[serde(default)]
pub struct Setting {
    /// The data path from the datablock, as Python writes it: `eevee.use_shadows`.
    pub path: String,
    /// Its name in Blender's interface.
    pub label: String,
    pub value: Value,
    /// A new datablock's value.
    pub default: Value,
    /// For an enum: each identifier's label in Blender's interface.
    pub menu: BTreeMap<String, String>,
}

impl Setting {
    /// `value` as Blender's interface shows it for this setting.
    pub fn shown(&self, value: &Value) -> String {
        match value {
            Value::Text(key) if !key.is_empty() => self.menu.get(key).unwrap_or(key).clone(),
            _ => value.to_string(),
        }
    }
}
