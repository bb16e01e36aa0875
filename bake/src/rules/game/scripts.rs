//! Reads each script from its text block or its file, and compiles it.

use schemas::Archive;
use schemas::sections::{MAX_SCRIPT_BYTES, MAX_SCRIPTS, Script};
use schemas::world::World;
use simulation::game::script::{self, Needs};
use simulation::sim::Map;

use super::modes::{MODE_UNSET, mode_of};
use crate::facts::supplement::ScriptSource;
use crate::finding::Kind;
use crate::level::NamedScript;
use crate::paths::Lookup;
use crate::rules::properties::SCRIPT;
use crate::rules::{Judge, files, limits, rules};

rules! {
    SCRIPT_MISSING = Broken "script-missing", "A script controller has no script, or its file is missing",
    "`hulken_script` is a link to a text block, or the path of a file, which starts at the .blend that \
     holds the object. A script has at most 32,768 bytes.";
    SCRIPT_ERROR = Broken "script-error", "A script has an error",
    "The bake compiles each script, checks the functions, inputs, outputs and teams that it names, and \
     runs it for one tick with nobody in the level. [The manual](scripts.md) says what a script can do.";
}

/// `nodes` has each script controller's node and object. One that is at fault does nothing.
pub fn read(judge: &mut Judge<'_>, nodes: &[(u16, usize)]) -> Vec<NamedScript> {
    limits::report_limit(judge, "scripts", nodes.len(), MAX_SCRIPTS);
    let read = |&(node, object): &(u16, usize)| {
        let (name, source) = load(judge, object).unwrap_or_else(|(problem, help)| {
            let fault = SCRIPT_MISSING.fault(problem).at_property(SCRIPT).help(help);
            judge.report_object(object, fault.instead("left its outputs off"));
            (String::new(), "fn tick() {}".into())
        });
        NamedScript { script: Script { node, source }, object, name }
    };
    nodes.iter().take(MAX_SCRIPTS).map(read).collect()
}

/// Its name and its text, or else a problem and its help.
fn load(judge: &mut Judge<'_>, object: usize) -> Result<(String, String), (String, &'static str)> {
    let facts = judge.facts;
    let too_long = |name: &str, bytes: u64| {
        let problem =
            format!("has the script {name}, of {bytes} bytes, and the most is {MAX_SCRIPT_BYTES}");
        (problem, "Split it among several controllers.")
    };
    let (name, text) = match facts.supplement.scripts.get(&object) {
        None => {
            let help = "Choose a text block or a file in the object's Hulken Logic panel.";
            return Err(("is a script controller with no script".into(), help));
        }
        Some(ScriptSource::Block { name, text }) => (name.clone(), schemas::text::cleaned(text)),
        Some(ScriptSource::File { path, library }) => {
            let unread = |why: String| {
                (
                    format!("has the script {path}, which {why}"),
                    "Put the file there, or correct its path.",
                )
            };
            let subject = judge.subject(Kind::Object, &facts.objects[object].block);
            let (Lookup::Found(file) | Lookup::Misspelt(file)) =
                files::check_named_path(judge, &subject, path, &judge.file_of(*library))
            else {
                return Err(unread("is missing".into()));
            };
            // In UTF-16 with Windows' line ends, a file has up to four times the bytes of its text.
            let bytes = file.metadata().map_or(0, |file| file.len());
            if bytes > 4 * MAX_SCRIPT_BYTES as u64 {
                return Err(too_long(path, bytes));
            }
            let text = schemas::text::read(&file)
                .map_err(|error| unread(format!("cannot be read: {error}")))?;
            (path.trim_start_matches("//").to_owned(), text)
        }
    };
    // Blender ends each text block with a new line.
    let text = text.trim_end();
    if text.len() > MAX_SCRIPT_BYTES {
        Err(too_long(&name, text.len() as u64))
    } else {
        Ok((name, text.into()))
    }
}

/// Compiles and tries each, which needs the level's logic as the game will have it.
pub fn check(
    judge: &mut Judge<'_>,
    sources: &[NamedScript],
    world: &Archive<World>,
) -> anyhow::Result<()> {
    if sources.is_empty() {
        return Ok(());
    }
    let map = Map::new(world.shared()?);
    for (NamedScript { script, object, name }, (_, result)) in
        sources.iter().zip(script::check(&map))
    {
        let place = |line: Option<usize>| {
            line.map_or(format!("in {name}"), |line| format!("on line {line} of {name}"))
        };
        let fault = match result {
            Err(error) => {
                let typed = error.line.and_then(|line| script.source.lines().nth(line - 1));
                let is_curly = typed.is_some_and(|typed| typed.contains(['“', '”', '‘', '’']));
                let help = match typed {
                    _ if is_curly => "Use straight quotes, and not curly ones.".into(),
                    _ if error.message.contains("operations") => {
                        "Shorten its loops, or spread their work over several ticks.".into()
                    }
                    Some(typed) => format!("Correct it. That line reads: {:.120}", typed.trim()),
                    None => "Correct it. The manual's page on scripts has examples.".into(),
                };
                let fault = SCRIPT_ERROR.fault(format!(
                    "has an error {}: {}",
                    place(error.line),
                    error.message
                ));
                fault.help(help).instead("left it to be stopped as the game starts")
            }
            Ok(Needs { a_match: line @ Some(_), .. }) if mode_of(judge.facts).is_none() => {
                MODE_UNSET
                    .fault(format!(
                        "gives score or ends the match {}, but the scene has no mode",
                        place(line)
                    ))
                    .help("Choose a Mode in the Match panel. In Custom, only scripts give score.")
            }
            Ok(Needs { teams: line @ Some(_), .. })
                if mode_of(judge.facts).is_some_and(|mode| !mode.has_teams()) =>
            {
                MODE_UNSET
                    .fault(format!("names a team {}, but the scene's mode has none", place(line)))
                    .help("Choose a Mode with teams in the Match panel, such as Team Custom.")
            }
            Ok(_) => continue,
        };
        judge.report_object(*object, fault.at_property(SCRIPT));
    }
    Ok(())
}
