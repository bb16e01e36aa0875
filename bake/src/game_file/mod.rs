//! `game.toml`: a project's title, its player, its weapons and its components.
//!
//! Reading it never fails. Each problem is noted with its line, and the default stands in.

pub mod components;
mod keys;
#[cfg(test)]
mod tests;
mod values;
mod weapons;

use std::path::{Path, PathBuf};

use components::Component;
use schemas::sections::MAX_TITLE;
use schemas::tuning::{Tuning, Weapon};
use values::{Entry, Reader};
pub use weapons::{Located, WeaponEntry};

pub const FILE: &str = "game.toml";
/// What a new one holds. It changes nothing.
pub const EXAMPLE: &str = include_str!("example.toml");
const MOST_BYTES: u64 = 256 << 10;
const TOP_KEYS: [&str; 4] = ["title", "player", "weapons", "components"];

pub struct GameFile {
    pub path: PathBuf,
    pub exists: bool,
    pub title: Option<String>,
    /// Its weapons and supplies are the defaults. A level chooses its own among `weapons`.
    pub tuning: Tuning,
    /// Those that are built in, and then the project's own in the file's order.
    pub weapons: Vec<WeaponEntry>,
    pub components: Vec<Component>,
    pub problems: Vec<Problem>,
}

#[derive(Debug)]
pub struct Problem {
    /// Counted from 1. A problem of the whole file has none.
    pub line: Option<usize>,
    /// With those of the tables that it is in, as in `player.walk_speed`.
    pub key: String,
    /// A clause with no full stop.
    pub what: String,
    pub help: String,
}

impl GameFile {
    /// That of the project at `root`. With no file, it has the defaults.
    pub fn read(root: &Path) -> Self {
        let path = root.join(FILE);
        let text = match path.metadata() {
            Err(_) if path.is_symlink() => Err("it is a link to nothing".into()),
            Err(_) => return Self { exists: false, ..Self::parse(path, "") },
            Ok(file) if !file.is_file() => Err("it is not a file".into()),
            Ok(file) if file.len() > MOST_BYTES => {
                Err(format!("it has {} bytes, and the most is {MOST_BYTES}", file.len()))
            }
            Ok(_) => {
                schemas::text::read(&path).map_err(|error| format!("it cannot be read: {error}"))
            }
        };
        let mut file = Self::parse(path, text.as_deref().unwrap_or_default());
        if let Err(what) = text {
            let help = "Put a readable text file there, or remove it.".into();
            file.problems.push(Problem { line: None, key: String::new(), what, help });
        }
        file
    }

    fn parse(path: PathBuf, text: &str) -> Self {
        let mut file = Self {
            path,
            exists: true,
            title: None,
            tuning: Tuning::default(),
            weapons: Weapon::built_in().map(WeaponEntry::built_in).into(),
            components: Vec::new(),
            problems: Vec::new(),
        };
        let mut reader = Reader::new(text);
        let document = reader.document();
        let entries = values::entries_of("", &document);
        // The player's weapons may be any of the file's.
        let (players, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|it| it.name == "player");
        for entry in others.into_iter().chain(players) {
            match entry.name {
                "title" => file.title = reader.text(entry, MAX_TITLE),
                "player" => file.read_player(&mut reader, entry),
                "weapons" => weapons::read(&mut reader, entry, &mut file.weapons),
                "components" => file.components = components::read(&mut reader, entry),
                name if keys::PLAYER.iter().any(|key| key.name == name) => {
                    reader.note(entry, format!("{name} is not under [player]"), "Move it there.");
                }
                _ => reader.note_unknown(entry, TOP_KEYS),
            }
        }
        file.problems = reader.problems;
        file.problems.sort_by_key(|problem| problem.line);
        file
    }

    fn read_player(&mut self, reader: &mut Reader<'_>, table: &Entry<'_>) {
        let entries = reader.table(table);
        for entry in &entries {
            match keys::PLAYER.iter().find(|key| key.name == entry.name) {
                Some(key) => key.read(reader, entry, &mut self.tuning),
                None if entry.name == "weapons" => weapons::issue(reader, entry, &mut self.weapons),
                None if entry.name == "title" => {
                    reader.note(
                        entry,
                        "title is under [player]",
                        "Move it to the top of the file.",
                    );
                }
                None => {
                    let names = keys::PLAYER.iter().map(|key| key.name);
                    reader.note_unknown(entry, names.chain(["weapons"]));
                }
            }
        }

        let given = |name: &str| entries.iter().find(|entry| entry.name == name);
        let movement = &mut self.tuning.movement;
        let walk = movement.walk_speed;
        let mut keep_order = |name: &str, speed: &mut f32, kept: f32, how: &str| {
            if let Some(entry) = given(name).filter(|_| kept != *speed) {
                let what = format!("{} is {speed}, which is {how}", entry.key);
                reader.note(entry, what, "Change one of the two.");
            }
            *speed = kept;
        };
        let sprint = movement.sprint_speed.max(walk);
        keep_order("sprint_speed", &mut movement.sprint_speed, sprint, "slower than walk_speed");
        let crouch = movement.crouch_speed.min(walk);
        keep_order("crouch_speed", &mut movement.crouch_speed, crouch, "faster than walk_speed");
        let swim = movement.swim_sprint_speed.max(movement.swim_speed);
        keep_order(
            "swim_sprint_speed",
            &mut movement.swim_sprint_speed,
            swim,
            "slower than swim_speed",
        );
    }

    /// The files of the weapons' models, which are no scenes.
    pub fn models(&self) -> impl Iterator<Item = PathBuf> {
        let folder = crate::paths::folder_of(&self.path);
        let stored = self.weapons.iter().filter_map(|weapon| weapon.model.as_ref());
        stored.map(move |model| crate::paths::resolve(&model.stored(), folder))
    }
}
