//! Checks the properties by which objects have a project's own components, and reads their fields.

use schemas::sections::Field;
use schemas::text::slip_for;

use crate::facts::{Block, Value};
use crate::game_file::components::{Component, Declared, PREFIX};
use crate::rules::properties::check::{PROPERTY_TYPE, PROPERTY_UNKNOWN};
use crate::rules::properties::unread::PROPERTY_UNREAD;
use crate::rules::{Fault, Judge};

impl Block {
    pub(super) fn has(&self, component: &Component) -> bool {
        self.flag(&format!("{PREFIX}{}", component.name)) == Some(true)
    }

    /// A field that is absent or at fault has its default.
    pub(super) fn fields_of(&self, component: &Component) -> Vec<(String, Field)> {
        let field = |declared: &Declared| {
            let value =
                self.properties.get(&format!("{PREFIX}{}.{}", component.name, declared.name));
            let value = value.and_then(|value| converted(value, declared));
            (declared.name.clone(), value.unwrap_or_else(|| declared.default.clone()))
        };
        component.fields.iter().map(field).collect()
    }
}

fn converted(value: &Value, declared: &Declared) -> Option<Field> {
    let field = match (&declared.default, value) {
        (Field::Flag(_), Value::Flag(flag)) => Field::Flag(*flag),
        (Field::Text(_), Value::Text(text)) => Field::Text(text.clone()),
        (Field::Integer(_), Value::Integer(number)) => Field::Integer((*number).try_into().ok()?),
        (Field::Integer(_), _) => {
            Field::Integer(value.number().filter(|it| it.fract() == 0.0)? as i32)
        }
        (Field::Number(_), _) => Field::Number(value.number()?),
        _ => return None,
    };
    declared.allows(&field).then_some(field)
}

pub fn check(judge: &mut Judge<'_>, components: &[Component]) {
    for (at, object) in judge.facts.objects.iter().enumerate() {
        for (key, value) in &object.block.properties {
            let name = key.strip_prefix(PREFIX);
            if let Some(fault) = name.and_then(|it| fault_of(components, &object.block, it, value))
            {
                judge.report_object(at, fault.at_property(key));
            }
        }
    }
}

/// `name` is a component's, and perhaps a dot and a field's.
fn fault_of(components: &[Component], block: &Block, name: &str, value: &Value) -> Option<Fault> {
    let key = format!("{PREFIX}{name}");
    let (name, field) =
        name.split_once('.').map_or((name, None), |(name, field)| (name, Some(field)));
    let unknown = |what: String, typed: &str, known: Vec<&str>| {
        let hint =
            slip_for(typed, known).map(|it| format!(". Did you mean {it}?")).unwrap_or_default();
        let fault =
            PROPERTY_UNKNOWN.fault(format!("has {key}, but game.toml declares no {what}{hint}"));
        Some(fault.help("Rename it, declare it in game.toml, or remove it.").instead("ignored it"))
    };
    let mistyped = |wanted: &str, instead: &str| {
        let fault = PROPERTY_TYPE
            .fault(format!("has {key} set to {}, and it must be {wanted}", value.described()));
        Some(
            fault
                .values(value, wanted)
                .help(format!("Give it {wanted}, in the Components panel."))
                .instead(instead),
        )
    };

    let Some(component) = components.iter().find(|component| component.name == name) else {
        let known = components.iter().map(|it| it.name.as_str()).collect();
        return unknown(format!("component \"{name}\""), name, known);
    };
    let Some(field) = field else {
        let instead = block.flag(&key).map_or("ignored it".into(), |it| format!("took it as {it}"));
        return mistyped("true or false", &instead).filter(|_| !matches!(value, Value::Flag(_)));
    };
    let Some(declared) = component.fields.iter().find(|declared| declared.name == field) else {
        let known = component.fields.iter().map(|it| it.name.as_str()).collect();
        return unknown(format!("field \"{field}\" of {name}"), field, known);
    };
    if converted(value, declared).is_none() {
        return mistyped(&declared.wanted(), "used its default");
    }
    // A component that is switched off keeps its fields.
    (!block.properties.contains_key(&format!("{PREFIX}{name}"))).then(|| {
        let fault =
            PROPERTY_UNREAD.fault(format!("has {key}, which is read only beside {PREFIX}{name}"));
        fault
            .help("Add the component in the Components panel, or remove the key.")
            .instead("ignored it")
    })
}
