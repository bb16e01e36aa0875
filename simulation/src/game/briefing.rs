//! What the game tells a bot's brain: the scene, its side, its weapons, and where its mode wants it.

use schemas::navigation::Subject;

use super::GameState;
use super::systems::{Aim, View};
use crate::brain::{Advice, Brain, Destination, Scene, Situation};
use crate::nav::NavMesh;
use crate::sim::{Map, PlayerId, PlayerInput, State};

impl GameState {
    /// What moves, as every bot's brain is given it in this tick.
    pub fn scene(&self, map: &Map, state: &State) -> Scene {
        Scene::of(map, state, &self.shooters, |id| self.team_of(id))
    }

    pub fn situation<'a>(
        &'a self,
        map: &'a Map,
        state: &'a State,
        scene: &'a Scene,
    ) -> Situation<'a> {
        let nav = self.navigation.as_deref().map(NavMesh::view);
        Situation { collision: state.collision_world(map), nav, tuning: self.tuning(), scene }
    }

    pub fn brief(&self, situation: &Situation<'_>, view: &View, id: PlayerId, brain: &mut Brain) {
        brain.team = self.team_of(id);
        brain.advice = self.goal_of(view, id).map(|goal| {
            let destination = match goal.aim {
                Aim::Place(place) => Destination::Place(place),
                Aim::Entity(index, place) => {
                    let goals = situation.nav.map_or(&[][..], |nav| &nav.ways.goals);
                    let at = goals.iter().position(|it| it.what == Subject::Entity(index));
                    at.map_or(Destination::Place(place), |at| Destination::Goal(at as u32))
                }
            };
            Advice { destination, is_urgent: goal.is_urgent }
        });
    }

    /// This tick's input of each bot that plays on the server's own state.
    pub fn run_brains<'a>(
        &self,
        map: &Map,
        state: &State,
        brains: impl IntoIterator<Item = (PlayerId, &'a mut Brain)>,
    ) -> Vec<PlayerInput> {
        let scene = self.scene(map, state);
        let situation = self.situation(map, state, &scene);
        let view = self.view(state);
        let think = |(player, brain): (PlayerId, &mut Brain)| {
            brain.inventory = self.extras(player).inventory;
            self.brief(&situation, &view, player, brain);
            let command = brain.think(&situation, &state.players[&player]);
            PlayerInput { player, command, targets: None }
        };
        brains.into_iter().map(think).collect()
    }
}
