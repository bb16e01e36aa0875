//! The section of a world file that holds its mode, and what belongs to which team.

use serde::{Deserialize, Serialize};

use super::Section;
use crate::check::Checked;

/// The most control points in a match.
pub const MOST_POINTS: usize = 16;

/// One of the two sides.
#[derive(
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
    Serialize,
    Deserialize,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
)]
#[serde(rename_all = "lowercase")]
pub enum Team {
    Red,
    Blue,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Deathmatch,
    TeamDeathmatch,
    CaptureTheFlag,
    ControlPoints,
    /// Only scripts and a game's own systems give score.
    Custom,
    TeamCustom,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct MatchRules {
    pub mode: Mode,
    /// With 0 there is none.
    pub score_limit: u32,
    /// In ticks. With 0 there is none.
    pub time_limit: u32,
    /// In ticks.
    pub warm_up: u32,
    pub friendly_fire: bool,
    /// The scene that follows a match. If empty, it is the next by name that has a mode.
    pub next_map: String,
    /// Each list has indices into the world's own, and is empty in a mode with no teams.
    pub spawns: Vec<(u32, Team)>,
    pub sensors: Vec<(u32, Team)>,
    pub characters: Vec<(u32, Team)>,
}

impl Team {
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub fn other(self) -> Self {
        match self {
            Self::Red => Self::Blue,
            Self::Blue => Self::Red,
        }
    }

    /// `red` or `blue`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Red => "red",
            Self::Blue => "blue",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::BOTH.into_iter().find(|team| team.name() == name)
    }

    /// That of the one with this index, in a list of [`MatchRules`].
    #[doc(hidden)]
    pub fn of(list: &[(u32, Self)], index: usize) -> Option<Self> {
        list.iter().find(|(at, _)| *at as usize == index).map(|(_, team)| *team)
    }
}

impl Mode {
    pub const ALL: [Self; 6] = [
        Self::Deathmatch,
        Self::TeamDeathmatch,
        Self::CaptureTheFlag,
        Self::ControlPoints,
        Self::Custom,
        Self::TeamCustom,
    ];

    /// As `hulken_mode` has it.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Deathmatch => "deathmatch",
            Self::TeamDeathmatch => "team_deathmatch",
            Self::CaptureTheFlag => "capture_the_flag",
            Self::ControlPoints => "control_points",
            Self::Custom => "custom",
            Self::TeamCustom => "team_custom",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.word() == word)
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Deathmatch => "Deathmatch",
            Self::TeamDeathmatch => "Team Deathmatch",
            Self::CaptureTheFlag => "Capture the Flag",
            Self::ControlPoints => "Control Points",
            Self::Custom => "Custom",
            Self::TeamCustom => "Team Custom",
        }
    }

    pub fn has_teams(self) -> bool {
        !matches!(self, Self::Deathmatch | Self::Custom)
    }
}

impl MatchRules {
    pub const TIME_LIMIT_SECONDS: u32 = 600;
    pub const WARM_UP_SECONDS: u32 = 5;

    /// With the mode's usual limits, and nothing that belongs to a team.
    pub fn usual(mode: Mode) -> Self {
        Self {
            mode,
            score_limit: match mode {
                Mode::Deathmatch => 20,
                Mode::TeamDeathmatch => 40,
                Mode::CaptureTheFlag => 3,
                Mode::ControlPoints => 200,
                Mode::Custom | Mode::TeamCustom => 0,
            },
            time_limit: 60 * Self::TIME_LIMIT_SECONDS,
            warm_up: 60 * Self::WARM_UP_SECONDS,
            friendly_fire: false,
            next_map: String::new(),
            spawns: Vec::new(),
            sensors: Vec::new(),
            characters: Vec::new(),
        }
    }

    /// Of `count` spawns, those of a team. A team that has none takes those of no team, or else all.
    pub fn spawns_for(&self, team: Option<Team>, count: usize) -> Vec<u32> {
        let of = |team| (0..count).filter(move |at| Team::of(&self.spawns, *at) == team);
        let lists = [of(team).collect(), of(None).collect(), Vec::from_iter(0..count)];
        let list = lists.into_iter().find(|list| !list.is_empty()).unwrap_or_default();
        list.into_iter().map(|at| at as u32).collect()
    }
}

impl Section for MatchRules {
    const TAG: [u8; 4] = *b"mtch";
    const VERSION: u32 = 2;

    fn check(_: &ArchivedMatchRules) -> Checked {
        Ok(())
    }
}
