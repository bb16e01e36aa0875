//! The `[weapons.NAME]` tables, and the weapons that a player starts with.

use schemas::text::slip_for;
use schemas::tuning::{MAX_ROUNDS, MAX_WEAPONS, Weapon};

use super::keys;
use super::values::{Entry, Reader};

/// The most that one file defines. A level has those that it uses.
const MOST_DEFINED: usize = 64;
const OTHER_KEYS: [&str; 5] = ["like", "automatic", "model", "fire_sound", "impact_sound"];
/// A weapon that is given only `ammo` holds so many times that.
const POCKETS: u16 = 4;

pub struct WeaponEntry {
    pub weapon: Weapon,
    pub is_in_file: bool,
    pub model: Option<Located>,
    pub fire_sound: Option<Located>,
    pub impact_sound: Option<Located>,
}

/// A path as it was typed, and where.
pub struct Located {
    pub typed: String,
    pub key: String,
    pub line: usize,
}

impl Located {
    /// As Blender would store it, from the folder of `game.toml`.
    pub fn stored(&self) -> String {
        let is_rooted = self.typed.starts_with('/') || self.typed.get(1..2) == Some(":");
        if is_rooted { self.typed.clone() } else { format!("//{}", self.typed) }
    }
}

impl WeaponEntry {
    pub(super) fn built_in(weapon: Weapon) -> Self {
        Self { weapon, is_in_file: false, model: None, fire_sound: None, impact_sound: None }
    }

    /// The index of the one with that name, in any letter case, or else a clause on why there is none.
    pub fn find(all: &[Self], name: &str) -> Result<usize, String> {
        let names = all.iter().map(|entry| entry.weapon.name.as_str());
        names.clone().position(|it| it.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            match slip_for(&name.chars().take(64).collect::<String>(), names.clone()) {
                Some(meant) => format!("there is no weapon \"{name:.60}\". Did you mean {meant}?"),
                None => format!(
                    "there is no weapon \"{name:.60}\", only {}",
                    Vec::from_iter(names).join(", ")
                ),
            }
        })
    }
}

pub fn read(reader: &mut Reader<'_>, table: &Entry<'_>, all: &mut Vec<WeaponEntry>) {
    for entry in reader.table(table) {
        let known = WeaponEntry::find(all, entry.name).ok();
        if !reader.is_name(&entry) {
            continue;
        } else if known.is_some_and(|at| all[at].is_in_file) {
            reader.note(
                &entry,
                format!("{} is there twice, in another letter case", entry.name),
                "Rename one.",
            );
        } else if let Some(at) = known {
            all[at] = read_one(reader, &entry, all, &all[at].weapon);
        } else if all.len() < MOST_DEFINED {
            let blank = Weapon { name: entry.name.into(), is_issued: false, ..Weapon::rifle() };
            all.push(read_one(reader, &entry, all, &blank));
        } else {
            return reader.note(
                &entry,
                format!("there are more than {MOST_DEFINED} weapons"),
                "Remove some.",
            );
        }
    }
}

/// `first` is what it is with no keys.
fn read_one(
    reader: &mut Reader<'_>,
    table: &Entry<'_>,
    earlier: &[WeaponEntry],
    first: &Weapon,
) -> WeaponEntry {
    let entries = reader.table(table);
    let given = |name: &str| entries.iter().find(|entry| entry.name == name);
    let base = given("like").and_then(|entry| {
        let found = WeaponEntry::find(earlier, &reader.text(entry, 64)?);
        found
            .map_err(|what| {
                reader.note(entry, what, "Name one that is built in, or that stands above.")
            })
            .ok()
    });
    let base = base.map_or(first, |at| &earlier[at].weapon).clone();
    let weapon = Weapon { name: first.name.clone(), is_issued: first.is_issued, ..base };
    let mut own = WeaponEntry { is_in_file: true, ..WeaponEntry::built_in(weapon) };

    for entry in &entries {
        let mut path = || {
            let typed = reader.text(entry, 1024)?;
            Some(Located { typed, key: entry.key.clone(), line: reader.line_of(entry) })
        };
        match entry.name {
            "like" => {}
            "model" => own.model = path(),
            "fire_sound" => own.fire_sound = path(),
            "impact_sound" => own.impact_sound = path(),
            "automatic" => {
                own.weapon.is_automatic = reader.flag(entry).unwrap_or(own.weapon.is_automatic)
            }
            name => match keys::WEAPON.iter().find(|key| key.name == name) {
                Some(key) => key.read(reader, entry, &mut own.weapon),
                None => reader
                    .note_unknown(entry, keys::WEAPON.iter().map(|it| it.name).chain(OTHER_KEYS)),
            },
        }
    }
    complete(reader, &given, &mut own.weapon);
    own
}

/// Fills in what follows from the keys that are given, and notes those that would do nothing.
fn complete<'e>(
    reader: &mut Reader<'_>,
    given: &dyn Fn(&str) -> Option<&'e Entry<'e>>,
    weapon: &mut Weapon,
) {
    if given("splash_damage").is_none() && weapon.splash_damage == 0 && weapon.splash_radius > 0.0 {
        weapon.splash_damage = weapon.damage;
    }
    match (given("ammo"), given("max_ammo")) {
        (Some(_), None) => {
            weapon.most_rounds = (POCKETS * weapon.rounds).min(MAX_ROUNDS);
        }
        (None, Some(_)) if weapon.rounds == 0 => weapon.rounds = weapon.most_rounds,
        (Some(entry), Some(_)) if weapon.rounds > weapon.most_rounds => {
            reader.note(
                entry,
                format!("{} is more than max_ammo", entry.key),
                "Change one of the two.",
            );
        }
        _ => {}
    }
    weapon.rounds = weapon.rounds.min(weapon.most_rounds);

    let idle = [
        ("gravity", weapon.gravity > 0.0 && weapon.is_hit_scan(), "speed"),
        ("splash_damage", weapon.splash_damage > 0 && weapon.splash_radius == 0.0, "splash_radius"),
    ];
    for (name, is_idle, needed) in idle {
        if let Some(entry) = given(name).filter(|_| is_idle) {
            let what = format!("{} does nothing, since the weapon has no {needed}", entry.key);
            reader.note(entry, what, format!("Give it a {needed}, or leave this out."));
        }
    }
}

/// Reads `player.weapons`.
pub fn issue(reader: &mut Reader<'_>, entry: &Entry<'_>, all: &mut [WeaponEntry]) {
    let names = reader.texts(entry).unwrap_or_default();
    let found: Result<Vec<usize>, _> =
        names.iter().map(|name| WeaponEntry::find(all, name)).collect();
    match found {
        Ok(slots) if slots.iter().filter(|slot| **slot > 0).count() >= MAX_WEAPONS => {
            let what =
                format!("a level has at most {MAX_WEAPONS} weapons, and the rifle is always one");
            reader.note(entry, what, "Start with fewer.");
        }
        Ok(slots) if slots.is_empty() => {}
        Ok(slots) => {
            for (slot, entry) in all.iter_mut().enumerate() {
                entry.weapon.is_issued = slots.contains(&slot);
                entry.weapon.is_preferred = slot == slots[0] && slots.iter().any(|it| *it < slot);
            }
        }
        Err(what) => reader.note(entry, what, "Name one that is built in, or add [weapons.NAME]."),
    }
}
