//! Characters: their state tables, and a guide's lines.

use schemas::logic::{Action, Character, MAX_TEXT, Pose, Row};
use schemas::text::slip_for;
use schemas::world::Marker;

use super::amounts::{check_pause, ticks};
use super::properties::types::MOST_SECONDS;
use super::properties::{STATES, TEXT};
use super::{Judge, rules};

rules! {
    STATE_TABLE = Broken "state-table", "A character's state table cannot be read",
    "`hulken_states` replaces a character's built-in table. Its rows are separated by new lines \
     or `|`, and each is `name seconds pose action next`, and then perhaps the state to go to when \
     the action succeeds. Every pose, action and state that it names must exist. Letter case \
     does not count.";
    NO_FALL_STATE = Advice "no-fall-state", "A character seems meant to be killed, and cannot be",
    "A character that is killed enters the row named `fall`, and one with no such row cannot be \
     killed. This table has a row that falls under another name, or a limp one that nothing \
     leads to.";
    CHARACTER_LINES = Broken "character-lines", "A guide's line or a message cannot be said",
    "A guide's `hulken_text` has lines such as `door, gate: Use the switch.`, separated by new \
     lines or `|`. A message's is the message. Each answer and message has 1 to 160 bytes.";
}

const GUARD: &str = "
    patrol  60   walk   patrol  patrol  alert
    alert   0.5  stand  face    chase
    chase   6    run    chase   patrol  attack
    attack  0.8  stand  shoot   chase
    fall    10   limp   fall    return
    return  0.1  stand  return  patrol";
const GUIDE: &str = "
    idle    60   stand  listen  idle    think
    think   0.5  stand  face    answer
    answer  0.5  stand  answer  idle";

const POSES: [(&str, Pose); 5] = [
    ("stand", Pose::Stand),
    ("walk", Pose::Walk),
    ("run", Pose::Run),
    ("crouch", Pose::Crouch),
    ("limp", Pose::Limp),
];
const ACTIONS: [(&str, Action); 9] = [
    ("none", Action::None),
    ("patrol", Action::Patrol),
    ("face", Action::Face),
    ("chase", Action::Chase),
    ("shoot", Action::Shoot),
    ("listen", Action::Listen),
    ("answer", Action::Answer),
    ("fall", Action::Fall),
    ("return", Action::Return),
];
const MAX_ROWS: usize = 256;
/// The state that a character enters when it is killed.
const FALL: &str = "fall";

pub fn read(
    judge: &mut Judge<'_>,
    object: usize,
    kind: &str,
    home: Marker,
    post: [f32; 3],
) -> Character {
    let block = &judge.facts.objects[object].block;
    let built_in = if kind == "guard" { GUARD } else { GUIDE };
    let states = table(block.text(STATES).unwrap_or(built_in)).or_else(|problem| {
        let fault = STATE_TABLE.fault(format!("has a state table {problem}")).at_property(STATES);
        let help = "Write each row as: name seconds pose action next, and perhaps another state.";
        judge.report_object(object, fault.help(help).instead("used the built-in table"));
        table(built_in)
    });
    let states = states.unwrap_or_default();
    let falls_to = position_of(states.iter().map(|row| row.name.as_str()), FALL);
    let is_entered = |at: usize| {
        let leads_there = |row: &Row| [Some(row.next), row.other].contains(&Some(at as u16));
        at == 0 || states.iter().enumerate().any(|(from, row)| from != at && leads_there(row))
    };
    let is_meant = |&(at, row): &(usize, &Row)| {
        row.action == Action::Fall
            || row.pose == Pose::Limp && (slip_for(&row.name, [FALL]).is_some() || !is_entered(at))
    };
    let meant = states.iter().enumerate().find(is_meant).filter(|_| falls_to.is_none());
    if let Some((_, Row { name, .. })) = meant {
        let fault = NO_FALL_STATE.fault(format!(
            "cannot be killed, since no state is named {FALL}. Did you mean that for \"{name}\"?"
        ));
        let fault =
            fault.at_property(STATES).values(name, FALL).help(format!("Rename the row to {FALL}."));
        judge.report_object(object, fault.instead("let nothing kill it"));
    }
    for row in rows(block.text(STATES).unwrap_or_default()) {
        if let Some(Ok(seconds)) = row.split_whitespace().nth(1).map(str::parse) {
            check_pause(judge, object, STATES, "a state whose seconds are", seconds, MOST_SECONDS);
        }
    }
    let mut lines = Vec::new();
    for line in rows(block.text(TEXT).unwrap_or_default()) {
        let parts = line.split_once(':').map(|(keywords, answer)| {
            let keywords = keywords
                .split(',')
                .map(|each| each.trim().to_lowercase())
                .filter(|each| !each.is_empty());
            (Vec::from_iter(keywords), answer.trim().to_owned())
        });
        match parts.filter(|(keywords, answer)| {
            !keywords.is_empty() && (1..=MAX_TEXT).contains(&answer.len())
        }) {
            Some(parts) => lines.push(parts),
            None => {
                let fault = CHARACTER_LINES.fault(format!(
                    "has the line \"{line:.40}\", which is not keywords, a colon and an answer"
                ));
                let help = format!(
                    "Write it as \"door, gate: Use the switch.\", with an answer of at most {MAX_TEXT} bytes."
                );
                judge.report_object(
                    object,
                    fault.at_property(TEXT).help(help).instead("left that line out"),
                );
            }
        }
    }
    Character { home, post, falls_to: falls_to.map(|at| at as u16), states, lines }
}

fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r', '|'])
        .map(|row| row.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}'))
        .filter(|row| !row.is_empty())
}

/// Parses a state table. The error is worded to follow "a state table".
fn table(text: &str) -> Result<Vec<Row>, String> {
    let rows: Vec<Vec<&str>> = rows(text).map(|row| row.split_whitespace().collect()).collect();
    if !(1..=MAX_ROWS).contains(&rows.len()) {
        return Err(format!("of {} rows, and it needs 1 to {MAX_ROWS}", rows.len()));
    }
    let states: Vec<_> = rows.iter().zip(0..).map(|(row, at)| (row[0], at)).collect();
    let row = |(words, at): (&Vec<&str>, u16)| {
        let [name, seconds, pose, action, next, ref other @ ..] = words[..] else {
            return Err(format!("whose row \"{}\" has fewer than five words", words.join(" ")));
        };
        let seconds =
            seconds.parse().ok().filter(|seconds: &f32| *seconds > 0.0 && other.len() < 2);
        let seconds = seconds.ok_or_else(|| {
            format!("whose row \"{name}\" has no duration above 0, or too many words")
        })?;
        if named(&states, "state", name)? != at {
            return Err(format!("with two rows named \"{name}\""));
        }
        let pose = named(&POSES, "pose", pose)?;
        let action = named(&ACTIONS, "action", action)?;
        let next = named(&states, "state", next)?;
        let other = other.first().map(|other| named(&states, "state", other)).transpose()?;
        Ok(Row { name: name.to_owned(), ticks: ticks(seconds), pose, action, next, other })
    };
    rows.iter().zip(0..).map(row).collect()
}

/// The index of `word` in `names`, preferring an exact match to a case-insensitive one.
fn position_of<'a>(mut names: impl Iterator<Item = &'a str> + Clone, word: &str) -> Option<usize> {
    let exact = names.clone().position(|name| name == word);
    exact.or_else(|| names.position(|name| name.to_lowercase() == word.to_lowercase()))
}

fn named<T: Copy>(known: &[(&str, T)], what: &str, word: &str) -> Result<T, String> {
    let names = known.iter().map(|(name, _)| *name);
    position_of(names.clone(), word).map(|at| known[at].1).ok_or_else(|| {
        match slip_for(word, names.clone()) {
            Some(meant) => format!("with the unknown {what} \"{word}\". Did you mean {meant}?"),
            None => {
                let names = Vec::from_iter(names).join(", ");
                format!("with the unknown {what} \"{word}\". Use one of: {names}")
            }
        }
    })
}
