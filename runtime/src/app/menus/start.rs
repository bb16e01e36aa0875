//! Play and Host: the choice of a map, a mode, bots and a password.

use anyhow::Result;
use schemas::folder::DEFAULT_MAP;
use schemas::render::Render;
use schemas::sections::{MAX_TITLE, MatchRules, Mode, Presentation};
use schemas::{Folder, FolderError};

use super::{PASSWORD, capitalised};
use crate::app::gui::{Field, GREY, RED, Rows};
use crate::app::settings::Settings;
use crate::baked::Baked;
use crate::bots::Skill;
use crate::game::can_play;
use crate::net::tidy;

/// How many bots a match is offered with, when nobody else will come.
const USUAL_BOTS: f64 = 3.0;
const MOST_BOTS: f64 = 15.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub map: String,
    /// In place of the level's own.
    pub mode: Option<Mode>,
    pub bots: u8,
    pub skill: Skill,
    /// Whether others can join.
    pub is_public: bool,
    pub password: String,
}

pub struct StartMenu {
    /// The game's own.
    pub title: Option<String>,
    folder: Folder,
    maps: Vec<String>,
    map: String,
    /// What the map can be played as. The first is its own, or an endless fight.
    modes: Vec<Option<Mode>>,
    mode: Option<Mode>,
    /// By oneself, and with others.
    bots: [f64; 2],
    skill: &'static str,
    password: String,
    /// Why the map cannot be played.
    fault: Option<String>,
}

fn title_of(baked: &Baked) -> Option<String> {
    let render = &baked.scene.render;
    baked.folder.has_section::<Presentation>(render).ok().filter(|has| *has)?;
    let archive = baked.folder.open::<Render>(render).ok()?;
    Some(tidy(archive.section::<Presentation>()?.title.as_ref()?, MAX_TITLE))
}

fn modes_of(baked: &Baked) -> Result<Vec<Option<Mode>>, FolderError> {
    let map = baked.level(None)?.map;
    let own = map.world.unpacked::<MatchRules>().map(|rules| rules.mode);
    let others = Mode::ALL.into_iter().filter(|mode| Some(*mode) != own && can_play(&map, *mode));
    Ok([own].into_iter().chain(others.map(Some)).collect())
}

impl StartMenu {
    pub fn new(folder: Folder, password: String) -> Self {
        let maps = Vec::from_iter(folder.manifest().unwrap_or_default().scenes.into_keys());
        let map = maps.iter().find(|name| *name == DEFAULT_MAP).or(maps.first());
        let map = map.cloned().unwrap_or_default();
        let mut menu = Self {
            title: Baked::open(folder.clone(), Some(&map)).ok().as_ref().and_then(title_of),
            folder,
            maps,
            map,
            modes: Vec::new(),
            mode: None,
            bots: [0.0; 2],
            skill: "normal",
            password,
            fault: None,
        };
        menu.read_map();
        menu
    }

    fn read_map(&mut self) {
        let modes = Baked::open(self.folder.clone(), Some(&self.map)).and_then(|it| modes_of(&it));
        self.fault = modes.as_ref().err().map(|error| match error {
            FolderError::Empty(_) => {
                "This copy of the game has no levels of its own. Join a game, and its level is fetched.".into()
            }
            other => other.to_string(),
        });
        self.modes = modes.unwrap_or_default();
        self.mode = self.modes.first().copied().flatten();
        self.bots[0] = if self.mode.is_some() { USUAL_BOTS } else { 0.0 };
    }

    /// The plan for Play, if there is only one map and it is no match.
    pub fn only_plan(&self) -> Option<Plan> {
        (self.maps.len() == 1 && self.modes.first() == Some(&None)).then(|| Plan {
            mode: None,
            bots: 0,
            ..self.plan(false)
        })
    }

    fn plan(&self, is_public: bool) -> Plan {
        Plan {
            map: self.map.clone(),
            mode: self.mode.filter(|_| self.modes.first() != Some(&self.mode)),
            bots: self.bots[usize::from(is_public)] as u8,
            skill: Skill::named(self.skill).unwrap_or_default(),
            is_public,
            password: if is_public { self.password.clone() } else { String::new() },
        }
    }

    pub fn show(
        &mut self,
        rows: &mut Rows<'_>,
        is_public: bool,
        settings: &mut Settings,
    ) -> Option<Plan> {
        if let Some(fault) = &self.fault {
            rows.note(fault, if self.maps.is_empty() { GREY } else { RED });
        }
        if self.maps.is_empty() {
            return None;
        }
        let mut starts = rows.main_button("Start");
        if rows.choice("Map", (&mut self.map, &self.maps), |name| tidy(name, 80)) {
            self.read_map();
        }
        let label = |mode: &Option<Mode>| mode.map_or("Endless fight", Mode::label).to_owned();
        rows.choice("Mode", (&mut self.mode, &self.modes), label);
        let bots = &mut self.bots[usize::from(is_public)];
        rows.slider("Bots", (bots, 0.0..=MOST_BOTS, 1.0), |count| count.to_string());
        rows.choice("Their skill", (&mut self.skill, &Skill::NAMES), |name| capitalised(name));
        if is_public {
            starts |= rows.field(
                "Password",
                &mut self.password,
                Field { hint: "None", is_all: false, ..PASSWORD },
            );
            starts |= super::settings::name(rows, settings);
        }
        starts.then(|| self.plan(is_public))
    }
}
