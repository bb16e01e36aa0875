//! How a character gets about: the brain that finds its routes, and its place along its patrol.

use glam::Vec3;
use schemas::sections::Patrol;

use crate::brain::{Brain, Destination, Gait, Progress, Situation, Skill};
use crate::sim::{Actor, AiState, Command, Map, Player};

#[derive(Clone)]
pub struct Walker {
    pub brain: Brain,
    patrol: Patrol,
    /// The index of the point that it heads for.
    next: usize,
}

impl Walker {
    pub fn new(map: &Map, character: usize) -> Self {
        let mut brain = Brain::new(Actor::Character(character).id(), Skill::Normal, 0);
        brain.fights = false;
        let patrol = map.patrol_of(character);
        // It joins a curve where that is nearest, and goes to a far end first.
        let home = Vec3::from(map.setup.logic.characters[character].home.position);
        let away = |at: &usize| home.distance(patrol.points[*at].into()).to_bits();
        let count = patrol.points.len();
        let next = if count > 2 { (0..count).min_by_key(away).unwrap_or(0) } else { 0 };
        Self { brain, patrol, next }
    }

    /// Where its patrol leads now.
    pub fn waypoint(&self, ai: &AiState) -> Vec3 {
        let is_curve = self.patrol.points.len() > 2;
        self.patrol.points[if is_curve { self.next } else { ai.homeward.into() }].into()
    }

    pub fn pass_waypoint(&mut self, ai: &mut AiState) {
        let last = self.patrol.points.len() - 1;
        if self.patrol.is_loop && last > 1 {
            self.next = (self.next + if ai.homeward { last } else { 1 }) % (last + 1);
        } else if last == 1 {
            ai.homeward ^= true;
        } else {
            ai.homeward = self.next == last || ai.homeward && self.next > 0;
            self.next = if ai.homeward { self.next - 1 } else { self.next + 1 };
        }
    }

    /// Heads back, since the way on is blocked.
    pub fn turn_round(&mut self, ai: &mut AiState) {
        ai.homeward ^= true;
        if self.patrol.points.len() > 2 {
            self.pass_waypoint(ai);
        }
    }

    /// One tick on a route to `place`, at `pace` metres a second. `None` if there is no route.
    pub fn head_for(
        &mut self,
        situation: &Situation<'_>,
        own: &Player,
        place: Vec3,
        pace: f32,
    ) -> Option<(Command, Progress)> {
        self.brain.gait = Gait { pace: Some(pace), ..Gait::default() };
        self.brain.order(Some(Destination::Place(place)));
        let command = self.brain.act(situation, own);
        let progress = self.brain.progress();
        (progress != Progress::NoRoute).then_some((command, progress))
    }
}
