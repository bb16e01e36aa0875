//! The server's own bots. They fill seats that no person wants, and need no network.

use std::collections::BTreeMap;
use std::sync::Arc;

use simulation::brain::{Brain, Skill};
use simulation::nav::NavMesh;

use super::Server;
use crate::game::Arrival;
use crate::net::records::{Kind, Standing};
use crate::net::snapshot::{Key, Record};
use crate::sim::{Change, EntityId, PlayerId, PlayerInput, Score};

#[derive(Default)]
pub struct Bots {
    wanted: u8,
    skill: Skill,
    seated: BTreeMap<PlayerId, Bot>,
}

struct Bot {
    name: String,
    brain: Brain,
    /// Its row of the scoreboard, which snapshots compare by pointer while it stays the same.
    standing: Option<(Score, Record)>,
}

impl Bots {
    pub fn count(&self) -> usize {
        self.seated.len()
    }

    pub fn name_of(&self, id: PlayerId) -> Option<&str> {
        self.seated.get(&id).map(|bot| bot.name.as_str())
    }

    pub fn standings(&mut self, scores: &BTreeMap<PlayerId, Score>) -> Vec<(Key, Record)> {
        let standing = |(id, bot): (&PlayerId, &mut Bot)| {
            let score @ Score { kills, deaths } = scores.get(id).copied().unwrap_or_default();
            bot.standing.take_if(|(then, _)| *then != score);
            let record = || (score, Standing { name: bot.name.clone(), kills, deaths }.record());
            (Kind::Standing.key((*id).into()), bot.standing.get_or_insert_with(record).1.clone())
        };
        self.seated.iter_mut().map(standing).collect()
    }
}

impl Server {
    /// Keeps so many bots in the game, as far as people leave room for them.
    #[doc(hidden)]
    pub fn set_bots(&mut self, count: u8, skill: Skill) {
        self.bots.wanted = count;
        self.bots.skill = skill;
    }

    /// Gives the guards and the bots new routes.
    #[doc(hidden)]
    pub fn set_navigation(&mut self, navigation: Option<Arc<NavMesh>>) {
        self.game.set_navigation(navigation);
        for bot in self.bots.seated.values_mut() {
            bot.brain.forget_routes();
        }
    }

    /// A seat that neither a person nor a bot has.
    fn empty_seat(&self) -> Option<PlayerId> {
        (0..self.max_players)
            .find(|id| !self.peers.contains_key(id) && !self.bots.seated.contains_key(id))
    }

    /// An empty seat, or else that of a bot, which leaves.
    pub(super) fn seat_for_person(&mut self) -> Option<PlayerId> {
        self.empty_seat().or_else(|| {
            let (id, _) = self.bots.seated.pop_last()?;
            self.game.apply(
                &self.level.map,
                &mut self.state,
                vec![Change::Remove(EntityId::Player(id))],
            );
            self.lag_compensation.forget(id);
            Some(id)
        })
    }

    /// Seats the bots that there is room for, and returns the input of each.
    pub(super) fn run_bots(&mut self) -> Vec<PlayerInput> {
        while self.bots.count() < self.bots.wanted.into()
            && let Some(id) = self.empty_seat()
        {
            let names = (1..).map(|number| format!("Bot {number}"));
            let mut free =
                names.filter(|name| self.bots.seated.values().all(|bot| bot.name != *name));
            let brain = Brain::new(id, self.bots.skill, self.state.tick);
            let bot = Bot { name: free.next().unwrap_or_default(), brain, standing: None };
            self.bots.seated.insert(id, bot);
            self.game.admit(&self.level.map, &mut self.state, (id, None), Arrival::Apart);
        }
        if self.bots.seated.is_empty() {
            return Vec::new();
        }
        let brains = self.bots.seated.iter_mut().map(|(id, bot)| (*id, &mut bot.brain));
        self.game.run_brains(&self.level.map, &self.state, brains)
    }
}
