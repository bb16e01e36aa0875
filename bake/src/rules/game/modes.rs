//! A scene's mode, its limits and its teams, and whether it can be played in that mode.

use glam::Vec3;
use schemas::sections::{CONTROL_POINT, Entity, FLAG, MOST_POINTS, MatchRules, Mode, Team};

use crate::facts::{Block, Facts, Placement};
use crate::rules::properties::types::TICKS_PER_SECOND;
use crate::rules::properties::{
    self, FRIENDLY_FIRE, MODE, NEXT_MAP, SCORE_LIMIT, TEAM, TIME_LIMIT, WARM_UP,
};
use crate::rules::{Judge, amounts, limits, rules};

rules! {
    MODE_SPAWNS = Broken "mode-spawns", "A team has no spawn",
    "In a mode with teams, a team starts at its own spawns, or else at those that have no team.";
    MODE_FLAGS = Broken "mode-flags", "Capture the flag lacks a flag, or has one too many",
    "It needs one red flag and one blue, at least 3 m apart. A flag is a mesh or an Empty whose \
     `hulken_flag` is its team.";
    MODE_POINTS = Broken "mode-points", "Control points has no point",
    "It needs 1 to 16 of them. A point is a mesh, a prefab's instance or an Empty with \
     `hulken_control_point`.";
    MODE_UNSET = Advice "mode-unset", "A level has what only a match uses, and no mode",
    "Teams, flags, control points, limits and scores count only in a scene whose `hulken_mode` is set. \
     What belongs to another mode than the scene's is no fault, so one level can serve several.";
    NEXT_MAP_MISSING = Broken "next-map-missing", "The next map is no scene of the project",
    "`hulken_next_map` is the name of a scene's .blend, with no folder and no extension.";
}

/// In metres.
const FLAGS_APART: f32 = 3.0;

/// Each of the level's spawns, logic nodes and characters, by its team.
#[derive(Default)]
pub struct Sides {
    pub spawns: Vec<Option<Team>>,
    pub sensors: Vec<(u32, Team)>,
    pub characters: Vec<(u32, Team)>,
}

impl Block {
    pub(in crate::rules) fn team(&self, key: &str) -> Option<Team> {
        Team::named(self.text(key)?)
    }
}

/// An object's own team, or else that of the instance of a prefab that it stands in.
pub fn team_of(facts: &Facts, object: usize, placement: &Placement) -> Option<Team> {
    let team = |object: usize| facts.objects[object].block.team(TEAM);
    team(object).or_else(|| team(placement.instancer?))
}

pub fn mode_of(facts: &Facts) -> Option<Mode> {
    let word = facts.scene.block.text(MODE)?;
    Mode::ALL.into_iter().find(|mode| mode.word() == word)
}

/// `scenes` gives the names of the project's.
pub fn read(
    judge: &mut Judge<'_>,
    sides: Sides,
    entities: &[Entity],
    scenes: &dyn Fn() -> Vec<String>,
) -> Option<MatchRules> {
    let block = &judge.facts.scene.block;
    let Some(mode) = mode_of(judge.facts) else {
        check_unused(judge, &sides, entities);
        return None;
    };
    let usual = MatchRules::usual(mode);
    let ticks = |key: &str| (block.amount_or_default(key) * TICKS_PER_SECOND).ceil() as u32;
    let mut rules = MatchRules {
        score_limit: score_limit(judge).unwrap_or(usual.score_limit),
        time_limit: ticks(TIME_LIMIT),
        warm_up: ticks(WARM_UP),
        friendly_fire: block.is(FRIENDLY_FIRE),
        next_map: next_map(judge, scenes).unwrap_or_default(),
        ..usual
    };
    if mode.has_teams() {
        check_spawns(judge, mode, &sides.spawns);
        rules.spawns = (0..).zip(sides.spawns).filter_map(|(at, team)| Some((at, team?))).collect();
        rules.sensors = sides.sensors;
        rules.characters = sides.characters;
    }
    let is_playable = match mode {
        Mode::CaptureTheFlag => check_flags(judge, entities),
        Mode::ControlPoints => check_points(judge, entities),
        _ => true,
    };
    if !is_playable {
        rules.mode = Mode::TeamDeathmatch;
    }
    Some(rules)
}

fn score_limit(judge: &mut Judge<'_>) -> Option<u32> {
    let limit = judge.facts.scene.block.amount(SCORE_LIMIT)?;
    if limit.fract() != 0.0 {
        let fault = amounts::AMOUNT_ROUNDED
            .fault(format!(
                "has {SCORE_LIMIT} set to {limit}, which would play as {}",
                limit.ceil()
            ))
            .at_property(SCORE_LIMIT);
        judge.report_scene(fault.values(limit, "a whole number").help("Make it a whole number."));
    }
    Some(limit.ceil() as u32)
}

fn next_map(judge: &mut Judge<'_>, scenes: &dyn Fn() -> Vec<String>) -> Option<String> {
    let name = judge.facts.scene.block.text(NEXT_MAP).map(str::trim).filter(|it| !it.is_empty())?;
    let name = name.strip_suffix(".blend").unwrap_or(name);
    let scenes = scenes();
    if scenes.iter().any(|scene| scene == name) {
        return Some(name.to_owned());
    }
    let meant = schemas::text::slip_for(name, scenes.iter().map(String::as_str));
    let hint = meant.map(|meant| format!(". Did you mean {meant}?")).unwrap_or_default();
    let fault = NEXT_MAP_MISSING
        .fault(format!("has the next map \"{name:.80}\", which is no scene of the project{hint}"))
        .at_property(NEXT_MAP)
        .help(format!("Name one of: {}. Or leave it empty.", scenes.join(", ")));
    judge.report_scene(fault.instead("took the next by name"));
    None
}

fn check_unused(judge: &mut Judge<'_>, sides: &Sides, entities: &[Entity]) {
    let block = &judge.facts.scene.block;
    let has = |component: &str| entities.iter().any(|entity| entity.component == component);
    let has_teams = sides.spawns.iter().any(Option::is_some)
        || !sides.sensors.is_empty()
        || !sides.characters.is_empty();
    let limits = [SCORE_LIMIT, TIME_LIMIT, WARM_UP, NEXT_MAP]
        .iter()
        .any(|key| block.properties.contains_key(*key));
    let found = [
        (has(FLAG), "a flag"),
        (has(CONTROL_POINT), "a control point"),
        (has_teams, "teams"),
        (limits, "a match's settings"),
    ];
    // A mode that is mistyped has its own finding.
    if let Some((_, what)) = found.into_iter().find(|(is_there, _)| *is_there)
        && !block.properties.contains_key(MODE)
    {
        let fault = MODE_UNSET.fault(format!("has {what}, but no mode")).at_property(MODE);
        judge.report_scene(
            fault.help("Choose a Mode in the Match panel, or set hulken_mode on the scene."),
        );
    }
}

fn check_spawns(judge: &mut Judge<'_>, mode: Mode, spawns: &[Option<Team>]) {
    let is_served =
        |team: &Team| spawns.is_empty() || spawns.iter().any(|it| it.is_none_or(|it| it == *team));
    for team in Team::BOTH.iter().filter(|team| !is_served(team)) {
        let team = team.name();
        let fault =
            MODE_SPAWNS.fault(format!("is {}, and has no spawn for the {team} team", mode.label()));
        let help =
            format!("Add a spawn whose hulken_team is {team}, as Add > Hulken > Team Spawn does.");
        judge.report_scene(
            fault.at_property(TEAM).help(help).instead("let both teams share the spawns"),
        );
    }
}

fn check_flags(judge: &mut Judge<'_>, entities: &[Entity]) -> bool {
    let of_team = |team| Vec::from_iter(entities.iter().filter(|it| it.is_flag_of(team)));
    let flags = Team::BOTH.map(of_team);
    let mut faults = Vec::new();
    for (team, own) in Team::BOTH.map(Team::name).into_iter().zip(&flags) {
        match &own[..] {
            [] => faults.push((
                format!("has no {team} flag"),
                format!("Add one with Add > Hulken > Flags, or set hulken_flag to {team} on a mesh or an Empty."),
            )),
            [first, second, ..] => faults.push((
                format!("has {} {team} flags, such as \"{}\" and \"{}\"", own.len(), first.name, second.name),
                "Keep one. For a flag of several parts, mark only their parent.".into(),
            )),
            [_] => {}
        }
    }
    if let [[red], [blue]] = flags.each_ref().map(Vec::as_slice)
        && Vec3::from(red.position).distance(blue.position.into()) < FLAGS_APART
    {
        let problem =
            format!("has \"{}\" and \"{}\" less than {FLAGS_APART} m apart", red.name, blue.name);
        faults.push((problem, "Move each to its team's base.".into()));
    }
    for (problem, help) in &faults {
        let fault = MODE_FLAGS
            .fault(format!("is Capture the Flag, and {problem}"))
            .at_property(properties::FLAG);
        judge.report_scene(fault.help(help).instead("made it Team Deathmatch"));
    }
    faults.is_empty()
}

fn check_points(judge: &mut Judge<'_>, entities: &[Entity]) -> bool {
    let count = entities.iter().filter(|entity| entity.component == CONTROL_POINT).count();
    limits::report_limit(judge, "control points", count, MOST_POINTS);
    if count == 0 {
        let fault = MODE_POINTS.fault("is Control Points, and has no control point");
        let help = "Add one with Add > Hulken > Control Point, or switch hulken_control_point on for an object.";
        judge.report_scene(
            fault
                .at_property(properties::CONTROL_POINT)
                .help(help)
                .instead("made it Team Deathmatch"),
        );
    }
    count > 0
}
