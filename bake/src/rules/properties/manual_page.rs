//! Writes `docs/properties.md` from the table, and tests that the file is up to date.

use super::PROPERTIES;
use super::types::{Number, Place, Property, SettingType, Type, Unit, Word};
use super::unread::readers;

const INTRODUCTION: &str = "# Properties

The Logic panel and the Hulken panels in the Object, Material, World and Scene tabs edit these. They are
ordinary custom properties, so a file that has them opens and bakes without the add-on. Colours are
scene-linear, and no number is negative. A key that is mistyped, or stands where nothing reads it, is
a finding. Water must have both of its own, which the panel sets to their defaults.
[Logic and characters](logic.md) says how the roles play, and [Your own game](game.md) how matches do.

This page is written from the table in `bake/src/rules/properties/table.rs`.

| Property | On | Type | Default | Meaning |
|---|---|---|---|---|
";

const SETTINGS: &str = "
## Settings

What a shared property means depends on the kind that reads it.

| Read by | Property | Field | Type | Default | Meaning |
|---|---|---|---|---|---|
";

fn page() -> String {
    let mut page = String::from(INTRODUCTION);
    for property in PROPERTIES {
        let (kind, default) = value(property);
        let key = format!("`{}`", property.key);
        page += &row(&[&key, &place(property), &kind, &default, &format!("{}.", property.help)]);
    }
    page += SETTINGS;
    for role in PROPERTIES {
        for kind in role.kinds() {
            let reader = match role.value {
                Type::Choice => format!("`{}`", kind.word),
                _ => role.label.into(),
            };
            for setting in kind.settings {
                let (kind, default) = match setting.value {
                    SettingType::Word { words } => choice(words),
                    SettingType::Link => ("Object".into(), String::new()),
                    SettingType::Number(each) => number(each),
                    SettingType::Text { .. } => ("String".into(), String::new()),
                };
                let key = format!("`{}`", setting.key);
                let help = format!("{}.", setting.help);
                page += &row(&[&reader, &key, setting.label, &kind, &default, &help]);
            }
        }
    }
    page
}

fn row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn place(property: &Property) -> String {
    match property.place {
        Place::Object(types) => {
            let name = |kind: &&str| format!("{}{}", &kind[..1], kind[1..].to_lowercase());
            Vec::from_iter(types.iter().map(name)).join(" or ")
        }
        Place::Beside(roles) => {
            let mut names = Vec::new();
            for reader in readers(property.key, roles) {
                if reader.words.is_empty() {
                    names.push(super::declared(reader.role).label.to_owned());
                }
                names.extend(reader.words.iter().map(|word| format!("`{word}`")));
            }
            names.join(", ")
        }
        Place::Material => "Material".into(),
        Place::World => "World".into(),
        Place::Scene => "Scene".into(),
        Place::Bone => "Bone".into(),
    }
}

/// The type and the default.
fn value(property: &Property) -> (String, String) {
    match property.value {
        Type::Flag { default } => ("Boolean".into(), default.to_string()),
        Type::Number(each) => number(each),
        Type::Colour { automatic: true, .. } => ("Colour".into(), "From the World".into()),
        Type::Colour { default: [r, g, b], .. } => ("Colour".into(), format!("{r}, {g}, {b}")),
        Type::Choice => {
            let words = property.kinds().iter().map(|kind| format!("`{}`", kind.word));
            (format!("One of {}", Vec::from_iter(words).join(", ")), String::new())
        }
        Type::Amount => ("Float".into(), "[By kind](#settings)".into()),
        Type::Link => ("Object".into(), String::new()),
        Type::Word { words } => choice(words),
        Type::Sound => ("Path, or Sound".into(), String::new()),
        Type::Script => ("Path, or Text".into(), String::new()),
        Type::Text => ("String".into(), String::new()),
    }
}

/// Its type and its default.
fn choice(words: &[Word]) -> (String, String) {
    let quoted = Vec::from_iter(words.iter().map(|each| format!("`{}`", each.word)));
    (quoted.join(", "), quoted[0].clone())
}

fn number(number: Number) -> (String, String) {
    let unit = match number.unit {
        Unit::Seconds => "seconds",
        Unit::Health => "health",
        Unit::Pulses => "pulses",
        Unit::Rounds => return ("Float, rounds, up to 999".into(), String::new()),
        Unit::Points => return ("Float, points".into(), "[By mode](game.md#modes)".into()),
        Unit::NewtonSeconds => "newton seconds",
        Unit::PerMetre => "per metre",
    };
    let most = number.most.map(|most| format!(", up to {most}")).unwrap_or_default();
    (format!("Float, {unit}{most}"), number.default.to_string())
}

#[test]
fn the_manuals_page_is_the_tables() {
    expect_test::expect_file!["../../../../docs/properties.md"].assert_eq(&page());
}
