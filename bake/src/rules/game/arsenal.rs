//! The weapons that a level has, the pickups that give them, and the files that they name.

use std::path::PathBuf;

use schemas::tuning::{MAX_WEAPONS, Supply, Tuning};

use super::report_line;
use crate::game_file::{GameFile, Located, WeaponEntry};
use crate::paths::{self, Lookup};
use crate::rules::files::PATH_SPELLING;
use crate::rules::properties::kinds::ROUNDS;
use crate::rules::properties::{AMMO, WEAPON};
use crate::rules::{Judge, Rule, amounts, limits, rules};

rules! {
    WEAPON_UNKNOWN = Broken "weapon-unknown", "A pickup names a weapon that does not exist",
    "`hulken_weapon` is `rifle`, `shotgun`, `launcher`, or the NAME of a `[weapons.NAME]` in \
     `game.toml`.";
    PICKUP_USELESS = Advice "pickup-useless", "Nobody has any use for a pickup",
    "It holds rounds, and no weapon of the level needs any. Or it holds a weapon that every player \
     starts with, and that needs no rounds.";
}

/// `pickups` has the object of each of the level's. Returns its tuning, and the index of each of its
/// weapons among the game's.
pub fn read(judge: &mut Judge<'_>, game: &GameFile, pickups: &[usize]) -> (Tuning, Vec<usize>) {
    // Each with its object, and with the index of its weapon among the game's.
    let mut supplies = Vec::new();
    for (object, pickup) in pickups.iter().copied().zip(0..) {
        let block = &judge.facts.objects[object].block;
        let rounds = block.amount(AMMO).map(|_| amounts::whole(judge, object, &ROUNDS) as u16);
        let weapon = block.weapon().and_then(|name| {
            let found = WeaponEntry::find(&game.weapons, name);
            found.map_err(|why| report_unknown(judge, object, &why)).ok()
        });
        let rounds = rounds.or(weapon.map(|at| game.weapons[at].weapon.rounds));
        supplies
            .extend(rounds.map(|rounds| (object, weapon, Supply { pickup, weapon: None, rounds })));
    }

    let is_used = |at: &usize| {
        *at == 0
            || game.weapons[*at].weapon.is_issued
            || supplies.iter().any(|it| it.1 == Some(*at))
    };
    let (mut entries, others): (Vec<_>, Vec<_>) = (0..game.weapons.len()).partition(is_used);
    limits::report_limit(judge, "kinds of weapon", entries.len(), MAX_WEAPONS);
    // The game's own code may give one that lies nowhere.
    entries.extend(others.into_iter().filter(|at| game.weapons[*at].is_in_file));
    entries.truncate(MAX_WEAPONS);
    entries.sort_unstable();

    let weapons = Vec::from_iter(entries.iter().map(|at| game.weapons[*at].weapon.clone()));
    let mut tuning = Tuning { weapons, ..game.tuning.clone() };
    for (object, weapon, supply) in supplies {
        let is_of_use = match weapon.map(|at| &game.weapons[at].weapon) {
            Some(weapon) => !weapon.is_issued || weapon.needs_rounds(),
            None => supply.rounds > 0 && tuning.weapons.iter().any(|it| it.needs_rounds()),
        };
        if !is_of_use {
            report_useless(judge, object, weapon.is_some());
        }
        let slot = entries.iter().position(|at| Some(*at) == weapon);
        tuning.supplies.push(Supply { weapon: slot.map(|slot| slot as u8), ..supply });
    }
    (tuning, entries)
}

fn report_unknown(judge: &mut Judge<'_>, object: usize, why: &str) {
    let fault =
        WEAPON_UNKNOWN.fault(format!("is a pickup of a weapon, but {why}")).at_property(WEAPON);
    let help = "Choose one in the object's Hulken Logic panel, or add it to game.toml.";
    judge.report_object(object, fault.help(help).instead("gave no weapon"));
}

fn report_useless(judge: &mut Judge<'_>, object: usize, is_weapon: bool) {
    let (problem, key, help) = match is_weapon {
        true => (
            "is a pickup of a weapon that every player has, and that needs no rounds",
            WEAPON,
            "Choose another weapon.",
        ),
        false => (
            "is a pickup of rounds that no weapon can use",
            AMMO,
            "Give it some, and add a weapon that needs them, such as the shotgun.",
        ),
    };
    judge.report_object(object, PICKUP_USELESS.fault(problem).at_property(key).help(help));
}

/// The file that `game.toml` names. If there is none, that is a fault of `missing`.
pub fn locate(
    judge: &mut Judge<'_>,
    game: &GameFile,
    named: &Located,
    missing: &'static Rule,
) -> Option<PathBuf> {
    let folder = paths::folder_of(&game.path);
    let Located { typed, key, line } = named;
    judge.inputs.insert(paths::resolve(&named.stored(), folder));
    let (file, fault, what) = match paths::look_up(&named.stored(), folder) {
        Lookup::Found(file) => return Some(file),
        Lookup::Misspelt(file) => {
            let right = file.strip_prefix(folder).unwrap_or(&file).display().to_string();
            judge.inputs.insert(file.clone());
            let fault = PATH_SPELLING
                .fault("has a path that only some systems find")
                .instead("read that file");
            let what = format!("it says {typed}, but the file is {right}");
            (Some(file), fault.help(format!("Write it as {right}.")), what)
        }
        Lookup::Missing(_) => {
            let fault = missing.fault("names a missing file").instead("used the built-in one");
            let help =
                "Put the file there, or correct its path, which starts at the folder of game.toml.";
            (None, fault.help(help), format!("there is no {typed}"))
        }
    };
    report_line(judge, game, (Some(*line), key), fault, &what);
    file
}
