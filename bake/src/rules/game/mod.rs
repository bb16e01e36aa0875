//! A project's own game: `game.toml`, a scene's mode and teams, and the objects with components.

pub mod arsenal;
pub mod components;
pub mod entities;
pub mod modes;
pub mod scripts;
pub mod weapon_model;

use super::logic::Wiring;
use super::{Fault, Judge, rules};
use crate::facts::Placement;
use crate::finding::{Kind, Subject};
use crate::game_file::{FILE, GameFile, Problem};
use crate::level::Game;

rules! {
    GAME_FILE = Broken "game-file", "`game.toml` has a wrong key or value",
    "Every key may be left out, but one that is there must be known, and its value must have the right \
     type and range. [The manual](game.md#gametoml) lists them. A draft goes on with the default.";
}

/// `scenes` gives the names of the project's.
pub fn read(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    (game, scenes): (&GameFile, &dyn Fn() -> Vec<String>),
    wiring: &mut Wiring,
) -> Game {
    check_file(judge, game);
    components::check(judge, &game.components);
    let entities = entities::read(judge, placements, &game.components, wiring);
    let (tuning, weapons) = arsenal::read(judge, game, &wiring.pickups);
    Game {
        matches: modes::read(judge, std::mem::take(&mut wiring.sides), &entities, scenes),
        scripts: scripts::read(judge, &wiring.scripts),
        tuning,
        weapons,
        entities,
    }
}

/// Reports what is wrong in the file itself.
fn check_file(judge: &mut Judge<'_>, game: &GameFile) {
    if game.exists {
        judge.inputs.insert(game.path.clone());
    }
    for Problem { line, key, what, help } in &game.problems {
        let fault = GAME_FILE.fault("is wrong").help(help).instead("went on with the default");
        report_line(judge, game, (*line, key), fault, what);
    }
}

/// Reports a fault of `game.toml`. `what` is a clause that follows the line's number.
pub fn report_line(
    judge: &mut Judge<'_>,
    game: &GameFile,
    (line, key): (Option<usize>, &str),
    fault: Fault,
    what: &str,
) {
    let place = line.map(|line| format!(" on line {line}")).unwrap_or_default();
    let fault = fault.ending(&format!("{place}: {what}"));
    let fault = fault.at(&line.map(|line| format!("Line {line}")).unwrap_or_default(), key, key);
    judge.report_on(
        Subject { kind: Kind::File, name: FILE.into(), library: Some(game.path.clone()) },
        fault,
    );
}
