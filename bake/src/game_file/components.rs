//! The `[components.NAME]` tables: the properties that a project gives to objects, for its own code.

use schemas::sections::{CONTROL_POINT, FLAG, Field};
use serde::Serialize;
use toml::de::DeValue;

use super::values::{Entry, Reader};

/// A component is the property with this and its name, and a field adds a dot and its own.
pub const PREFIX: &str = "hulken.";
/// The longest text in a field, in bytes.
pub const MOST_TEXT: usize = 1024;
const MOST_COMPONENTS: usize = 64;
const MOST_FIELDS: usize = 32;
const COMPONENT_KEYS: [&str; 4] = ["help", "dynamic", "goal", "fields"];
const FIELD_KEYS: [&str; 5] = ["default", "min", "max", "choices", "help"];

#[derive(Serialize)]
pub struct Component {
    pub name: String,
    pub help: String,
    /// Whether the game moves or hides its objects, which then do not collide.
    pub is_dynamic: bool,
    pub is_goal: bool,
    pub fields: Vec<Declared>,
}

#[derive(Serialize)]
pub struct Declared {
    pub name: String,
    pub help: String,
    /// Its type is the field's.
    pub default: Field,
    pub least: Option<f64>,
    pub most: Option<f64>,
    /// For a text, all that it may be. With none it may be any.
    pub choices: Vec<String>,
}

impl Declared {
    pub fn allows(&self, value: &Field) -> bool {
        let is_in_range = |number: f64| {
            self.least.is_none_or(|least| number as f32 >= least as f32)
                && self.most.is_none_or(|most| number as f32 <= most as f32)
        };
        match value {
            Field::Flag(_) => true,
            Field::Integer(number) => is_in_range((*number).into()),
            Field::Number(number) => is_in_range((*number).into()),
            Field::Text(text) if self.choices.is_empty() => text.len() <= MOST_TEXT,
            Field::Text(text) => self.choices.contains(text),
        }
    }

    /// What it must be, in words.
    pub fn wanted(&self) -> String {
        let kind = match self.default {
            Field::Flag(_) => return "true or false".into(),
            Field::Text(_) if self.choices.is_empty() => {
                return format!("a text of up to {MOST_TEXT} bytes");
            }
            Field::Text(_) => return format!("one of {}", self.choices.join(", ")),
            Field::Integer(_) => "a whole number",
            Field::Number(_) => "a number",
        };
        match (self.least, self.most) {
            (Some(least), Some(most)) => format!("{kind} from {least} to {most}"),
            (Some(least), None) => format!("{kind} of {least} or more"),
            (None, Some(most)) => format!("{kind} of {most} or less"),
            (None, None) => kind.into(),
        }
    }
}

pub fn read(reader: &mut Reader<'_>, table: &Entry<'_>) -> Vec<Component> {
    let mut components = Vec::new();
    for entry in named(reader, table, MOST_COMPONENTS) {
        if [FLAG, CONTROL_POINT].contains(&entry.name) {
            reader.note(
                &entry,
                format!("the component {} is built in", entry.name),
                "Give yours another name.",
            );
        } else {
            components.push(read_component(reader, &entry));
        }
    }
    components
}

/// The entries of a table whose keys are names that the project has chosen.
fn named<'e>(reader: &mut Reader<'_>, table: &Entry<'e>, most: usize) -> Vec<Entry<'e>> {
    let mut entries = reader.table(table);
    if let Some(extra) = entries.get(most) {
        reader.note(extra, format!("{} has more than {most} entries", table.key), "Remove some.");
    }
    entries.truncate(most);
    entries.retain(|entry| reader.is_name(entry));
    entries
}

fn read_component(reader: &mut Reader<'_>, table: &Entry<'_>) -> Component {
    let name = table.name.into();
    let mut component = Component {
        name,
        help: String::new(),
        is_dynamic: false,
        is_goal: false,
        fields: Vec::new(),
    };
    for entry in reader.table(table) {
        match entry.name {
            "help" => component.help = reader.text(&entry, MOST_TEXT).unwrap_or_default(),
            "dynamic" => component.is_dynamic = reader.flag(&entry).unwrap_or_default(),
            "goal" => component.is_goal = reader.flag(&entry).unwrap_or_default(),
            "fields" => {
                let fields = named(reader, &entry, MOST_FIELDS);
                component.fields = fields.iter().filter_map(|it| read_field(reader, it)).collect();
            }
            _ => reader.note_unknown(&entry, COMPONENT_KEYS),
        }
    }
    component
}

/// From its default alone, or from a table.
fn read_field(reader: &mut Reader<'_>, field: &Entry<'_>) -> Option<Declared> {
    let is_table = field.value.get_ref().is_table();
    let entries = if is_table { reader.table(field) } else { Vec::new() };
    for entry in entries.iter().filter(|entry| !FIELD_KEYS.contains(&entry.name)) {
        reader.note_unknown(entry, FIELD_KEYS);
    }
    let given = |name: &str| entries.iter().find(|entry| entry.name == name);
    let choices = given("choices").and_then(|entry| reader.texts(entry)).unwrap_or_default();
    let stated = if is_table { given("default") } else { Some(field) };
    let default = match (stated, choices.first()) {
        (Some(entry), _) => plain_value(entry)
            .or_else(|| reader.refuse(entry, "a number, true, false or a text"))?,
        (None, Some(first)) => Field::Text(first.clone()),
        (None, None) => {
            reader.note(
                field,
                format!("{} has no default", field.key),
                "Give it one, which sets its type too.",
            );
            return None;
        }
    };
    let is_number = matches!(default, Field::Integer(_) | Field::Number(_));
    let is_text = matches!(default, Field::Text(_));
    for (name, suits) in [("min", is_number), ("max", is_number), ("choices", is_text)] {
        if let Some(entry) = given(name).filter(|_| !suits) {
            reader.note(
                entry,
                format!("{} does not suit the type of its default", entry.key),
                "Leave it out.",
            );
        }
    }
    let [least, most] = ["min", "max"].map(|name| {
        let entry = given(name)?;
        entry.as_number().filter(|it| it.abs() <= 1e9).or_else(|| reader.refuse(entry, "a number"))
    });
    let help = given("help").and_then(|entry| reader.text(entry, MOST_TEXT)).unwrap_or_default();
    let declared = Declared { name: field.name.into(), help, default, least, most, choices };
    if declared.allows(&declared.default) {
        Some(declared)
    } else {
        reader.refuse(stated.unwrap_or(field), &declared.wanted())
    }
}

fn plain_value(entry: &Entry<'_>) -> Option<Field> {
    let number = entry.as_number().filter(|number| number.abs() <= 1e9);
    match entry.value.get_ref() {
        DeValue::Boolean(flag) => Some(Field::Flag(*flag)),
        DeValue::String(text) => Some(Field::Text(text.to_string())),
        DeValue::Integer(_) => Some(Field::Integer(number? as i32)),
        _ => Some(Field::Number(number? as f32)),
    }
}
