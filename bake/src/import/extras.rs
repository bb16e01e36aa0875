//! The `hulken_*` custom properties that a model holds in its `extras`.
//!
//! All are collected first, wherever they are in the JSON. Each stage takes those that it can copy
//! into the prefab, and the rest get a warning, so none is dropped silently.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::source::Source;

const PREFIX: &str = "hulken_";
/// Blender's limit on the length of a custom property's name.
const MAX_KEY_BYTES: usize = 63;

pub type Properties = Map<String, Value>;

pub struct Extras {
    /// Keyed by their path from the root of the JSON.
    holders: BTreeMap<Vec<String>, Holder>,
}

/// A node, a material or any other JSON object that has `hulken_*` extras.
pub struct Holder {
    /// How a warning names the holder.
    place: String,
    pub given: Properties,
    is_taken: Cell<bool>,
}

impl Extras {
    pub fn find(root: &Value) -> Self {
        let mut extras = Self { holders: BTreeMap::new() };
        extras.search(root, root, &mut Vec::new());
        extras
    }

    fn search(&mut self, root: &Value, json: &Value, path: &mut Vec<String>) {
        let mut given = json["extras"].as_object().cloned().unwrap_or_default();
        given.retain(|key, _| key.starts_with(PREFIX));
        if !given.is_empty() {
            let holder = Holder { place: describe(root, path), given, is_taken: Cell::new(false) };
            self.holders.insert(path.clone(), holder);
        }
        let mut enter = |step: String, inner: &Value| {
            path.push(step);
            self.search(root, inner, path);
            path.pop();
        };
        match json {
            Value::Object(fields) => {
                for (key, inner) in fields {
                    enter(key.clone(), inner);
                }
            }
            Value::Array(items) => {
                for (at, inner) in items.iter().enumerate() {
                    enter(at.to_string(), inner);
                }
            }
            _ => {}
        }
    }

    /// The properties of item `at` of a top-level list such as `nodes`.
    pub fn get(&self, list: &str, at: usize) -> Option<&Holder> {
        self.holders.get([list.to_owned(), at.to_string()].as_slice())
    }

    /// Like [`Self::get`], but marks them as handled: the caller must keep each or warn of it.
    pub fn take(&self, list: &str, at: usize) -> Option<&Holder> {
        let holder = self.get(list, at)?;
        holder.is_taken.set(true);
        Some(holder)
    }
}

impl Holder {
    pub fn warn(&self, source: &Source, key: &str, problem: &str) {
        source.warn(format!("{key} on {} {problem}", self.place));
    }

    pub fn leave_out(&self, source: &Source, key: &str, why: &str) {
        self.warn(source, key, &format!("is left out: {why}"));
    }

    /// Each key that links to an object, with that object's name.
    pub fn links(&self) -> impl Iterator<Item = (&str, &str)> {
        let held = self.given.iter().filter(|(key, _)| is_valid_key(key));
        held.filter_map(|(key, value)| Some((key.as_str(), linked_name(value)?)))
    }

    /// The properties other than links, converted to values that Blender can store.
    pub fn values(&self, source: &Source) -> Properties {
        let mut values = Properties::new();
        for (key, value) in &self.given {
            if !is_valid_key(key) {
                self.leave_out(source, key, "Blender takes no such name");
            } else if let Some(value) = storable(value) {
                values.insert(key.clone(), value);
            } else if linked_name(value).is_none() {
                let why = "it is not a Boolean, a number, a text, numbers or a link to an object";
                self.leave_out(source, key, why);
            }
        }
        values
    }
}

/// Takes the properties of a material or a mesh, which cannot hold links.
pub fn of_data(source: &Source, list: &str, at: usize) -> Properties {
    let Some(holder) = source.extras.take(list, at) else { return Properties::new() };
    for (key, _) in holder.links() {
        holder.leave_out(source, key, "only an object can link to another");
    }
    holder.values(source)
}

/// Warns of every property that no stage has taken.
pub fn warn_of_the_rest(source: &Source, dummy: bool) {
    for (path, holder) in &source.extras.holders {
        if holder.is_taken.get() {
            continue;
        }
        let why = match path.first().map(String::as_str) {
            _ if dummy => "a dummy's model has no use for it",
            Some("scenes") => "a level takes no scene or World from a prefab",
            _ => "that is not in the prefab",
        };
        for key in holder.given.keys() {
            holder.leave_out(source, key, why);
        }
    }
}

/// Names a JSON path for a warning, such as `the node "Door"` or `primitives/0 of mesh 2`.
fn describe(root: &Value, path: &[String]) -> String {
    let (list, at, rest) = match path {
        [] => return "the file".into(),
        [field] => return format!("the file's {field}"),
        [list, at, rest @ ..] => (list, at, rest),
    };
    let Ok(at) = at.parse::<usize>() else { return path.join("/") };
    let noun = if list == "meshes" { "mesh" } else { list.trim_end_matches('s') };
    let item = match root[list][at]["name"].as_str() {
        Some(name) => format!("the {noun} {name:?}"),
        None => format!("{noun} {at}"),
    };
    if rest.is_empty() { item } else { format!("{} of {item}", rest.join("/")) }
}

/// Blender's exporter writes a link as `{"name": "Door", "type": "Object"}`.
fn linked_name(value: &Value) -> Option<&str> {
    value["name"].as_str().filter(|_| value["type"] == "Object")
}

fn is_valid_key(key: &str) -> bool {
    key.len() <= MAX_KEY_BYTES && !key.contains('\0')
}

/// Blender's integers have 32 bits, and its arrays hold one type.
fn storable(value: &Value) -> Option<Value> {
    match value {
        Value::Null | Value::Bool(_) | Value::String(_) => Some(value.clone()),
        Value::Number(number) => match number.as_i64().map(i32::try_from) {
            Some(Ok(integer)) => Some(integer.into()),
            _ => number.as_f64().map(Value::from),
        },
        Value::Array(items) => items.iter().map(Value::as_f64).collect(),
        Value::Object(_) => None,
    }
}
