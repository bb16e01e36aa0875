//! The built-in modes, each a few [systems](super::systems).

mod control_points;
mod flags;
mod frags;

use schemas::sections::{CONTROL_POINT, Entities, MOST_POINTS, MatchRules, Mode, Team};

use super::systems::Systems;
use crate::sim::Map;

/// Whether a level has what a mode needs.
pub fn can_play(map: &Map, mode: Mode) -> bool {
    let Entities(entities) = map.world.unpacked().unwrap_or_default();
    let has_one_flag = |team| entities.iter().filter(|it| it.is_flag_of(team)).count() == 1;
    let points = entities.iter().filter(|it| it.component == CONTROL_POINT).count();
    match mode {
        _ if map.world.unpacked::<MatchRules>().is_some_and(|own| own.mode == mode) => true,
        Mode::Deathmatch | Mode::TeamDeathmatch => true,
        Mode::CaptureTheFlag => Team::BOTH.into_iter().all(has_one_flag),
        Mode::ControlPoints => (1..=MOST_POINTS).contains(&points),
        Mode::Custom | Mode::TeamCustom => false,
    }
}

/// The level's own, or those of the `chosen` mode if it can be played there.
pub fn rules(map: &Map, chosen: Option<Mode>) -> Option<MatchRules> {
    let own: Option<MatchRules> = map.world.unpacked();
    let Some(mode) = chosen.filter(|mode| can_play(map, *mode)) else { return own };
    let usual = MatchRules::usual(mode);
    Some(match own {
        None => usual,
        Some(own) if own.mode == mode => own,
        Some(own) if mode.has_teams() => MatchRules { mode, score_limit: usual.score_limit, ..own },
        Some(MatchRules { time_limit, warm_up, next_map, .. }) => {
            MatchRules { time_limit, warm_up, next_map, ..usual }
        }
    })
}

pub fn systems(mode: Mode) -> Systems {
    let frags = Systems::new().with::<frags::Frags>();
    match mode {
        Mode::Deathmatch | Mode::TeamDeathmatch => frags,
        Mode::CaptureTheFlag => frags.with::<flags::Flags>(),
        Mode::ControlPoints => frags.with::<control_points::ControlPoints>(),
        Mode::Custom | Mode::TeamCustom => Systems::new(),
    }
}
