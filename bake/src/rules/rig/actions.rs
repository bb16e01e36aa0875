//! Which of a rig's actions is for what.

use schemas::rig::Use;
use serde_json::json;

use super::CHARACTER_ACTIONS;
use crate::rules::Judge;
use crate::rules::properties::ACTIONS;

/// By [`Use`]: its word, and patterns of an action's name in lower case, the likeliest first.
const USES: [(&str, &[&str]); Use::ALL.len()] = [
    ("stand", &["^(?!.*(crouch|jump|sit|lie|swim|fall|climb)).*(idle|stand(?!.?up))"]),
    ("walk", &["^(?!.*(crouch|back|left|right|strafe|sneak)).*walk"]),
    ("run", &["^(?!.*(crouch|back|left|right|strafe|jump)).*((?<![a-z])run|jog)", "sprint"]),
    ("crouch", &["^(?!.*(walk|run|forward|fwd)).*(crouch|duck)"]),
    (
        "sneak",
        &["^(?!.*(back|left|right|strafe)).*(crouch.*(walk|forward|fwd)|walk.*crouch|sneak)"],
    ),
    ("jump", &["jump.*(idle|loop)|falling|in.?air", "^(?!.*(land|start)).*jump", "(?<![a-z])fall"]),
    ("swim", &["^(?!.*idle).*swim", "swim|tread"]),
    ("fire", &["shoot|(?<![a-z])fir(e|ing)", "attack"]),
];

pub fn word(used: Use) -> &'static str {
    USES[used as usize].0
}

/// For the extractor, which samples only the actions that are used.
pub fn wishes() -> serde_json::Value {
    let wish = |((word, names), key): (&(&str, &[&str]), &str)| json!({"use": word, "key": key, "names": names});
    USES.iter().zip(ACTIONS).map(wish).collect()
}

pub fn check(judge: &mut Judge<'_>, armature: usize, is_model: bool) {
    let facts = judge.facts;
    let block = &facts.objects[armature].block;
    let skeleton = &facts.supplement.motion.skeletons[&armature];
    let key = |used: Use| ACTIONS[used as usize];
    for used in Use::ALL
        .into_iter()
        .filter(|it| skeleton.unknown_actions.iter().any(|word| word == self::word(*it)))
    {
        let name = block.text(key(used)).unwrap_or_default();
        let fault = CHARACTER_ACTIONS
            .fault(format!("has {} set to \"{name}\", and there is no such action", key(used)))
            .at_property(key(used))
            .help("Type the action's name. Keep it in an NLA track, so that it is linked with the rig.");
        judge.report_object(armature, fault.instead("treated it as having none"));
    }

    // A level's characters only stand and walk, unless their tables say otherwise.
    let needed = if is_model { &Use::ALL[..] } else { &[Use::Stand, Use::Walk] };
    let has = |used: Use| {
        skeleton.actions.contains_key(word(used)) || block.properties.contains_key(key(used))
    };
    let lacking =
        needed.iter().filter(|it| !has(**it) && !super::clips::understudy(**it).is_some_and(has));
    let lacking = Vec::from_iter(lacking.copied());
    let Some(first) = lacking.first() else { return };
    let words = listed(lacking.iter().map(|used| word(*used)), "or");
    let keys = listed(lacking.iter().map(|used| key(*used)), "and");
    let fault = CHARACTER_ACTIONS
        .fault(format!("is a character's rig with no action to {words}"))
        .at_property(key(*first))
        .help(format!("Set {keys} to an action's name, or to an empty text for none."));
    judge.report_object(armature, fault.instead("used the game's own animation for that"));
}

/// As in "crouch, sneak or swim".
fn listed<'a>(words: impl Iterator<Item = &'a str>, conjunction: &str) -> String {
    match Vec::from_iter(words).split_last() {
        Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
        only => only.map(|(word, _)| word.to_string()).unwrap_or_default(),
    }
}
