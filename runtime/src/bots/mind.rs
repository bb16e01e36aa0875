//! Drives a bot that is a client: by the game's brain where the level has navigation, and else as
//! version 1's bots did.

use std::sync::Arc;
use std::time::Duration;

use glam::{Affine3A, Vec2, Vec3};
use simulation::brain::{self, Destination, Figure, Gait, Progress, Prop, Scene, Situation};
use simulation::nav::NavMesh;

use super::{Brain, Skill};
use crate::client::{Client, InterpolatedState, Other};
use crate::game::systems::View;
use crate::game::{GameState, News};
use crate::net::records::Notice;
use crate::sim::{Cell, CollisionWorld, Command, DT, Map, Player, PlayerId};
use crate::tuning::{self, Tuning};

pub struct Mind {
    fights: bool,
    id: PlayerId,
    map: Arc<Map>,
    tuning: Tuning,
    navigation: Option<Arc<NavMesh>>,
    brain: brain::Brain,
    /// It keeps the loop, and is all that a level with no navigation has.
    looper: Brain,
    /// The loop's place, and where on the ground that is if a wall stands before it.
    leg: Option<(Vec2, Option<Vec3>)>,
    /// What the client last showed, and when.
    looked_at: Option<Duration>,
    rivals: Vec<Other>,
    cells: Vec<Cell>,
    scene: Scene,
    game: Option<(GameState, View)>,
}

impl Mind {
    pub fn new(
        map: Arc<Map>,
        id: PlayerId,
        fights: bool,
        skill: Skill,
        navigation: Option<Arc<NavMesh>>,
    ) -> Self {
        let mut brain = brain::Brain::new(id, skill, 0);
        let tuning = tuning::of(&map);
        if !fights {
            brain.fights = false;
            brain.gait = Gait { pace: Some(tuning.movement.walk_speed), pushes: true, whim: None };
        }
        Self {
            fights,
            id,
            tuning,
            game: None,
            looper: Brain::new(&map, id),
            map,
            navigation,
            brain,
            leg: None,
            looked_at: None,
            rivals: Vec::new(),
            cells: Vec::new(),
            scene: Scene::default(),
        }
    }

    /// Takes in what the client shows, about once a tick, if that is of any use.
    pub fn look(&mut self, now: Duration, client: &mut Client) {
        while let Some(notice) = client.poll_notice() {
            if let Notice::Shot { shooter, .. } = notice {
                self.scene.shooters.push(shooter);
            }
        }
        while let Some(news) = client.poll_news() {
            if let News::Fired { shooter, .. } = news {
                self.scene.shooters.push(shooter);
            }
        }
        let is_routed = self.leg.is_some_and(|(_, routed)| routed.is_some());
        let is_due = self.looked_at.is_none_or(|then| (now - then).as_secs_f32() > 0.7 * DT);
        if !(is_due && (self.fights || is_routed)) {
            return;
        }
        let Some((shown, game)) = client.interpolated_state(now).zip(client.game().cloned()) else {
            return;
        };
        let view = shown.view(&game, self.id);
        let InterpolatedState { mut others, bodies, taken, .. } = shown;
        self.brain.inventory = client.own_extras().inventory;
        self.looked_at = Some(now);
        let living = others.iter().filter(|other| other.appearance.alive);
        let figures = living.map(|&Other { id, appearance: it, velocity }| Figure {
            id,
            feet: it.feet,
            height: it.height(),
            velocity,
            footing: it.footing,
            life: it.life,
            team: game.team_of(id),
        });
        let present = bodies.iter().zip(&self.map.bodies).filter(|(pose, _)| !pose.gone);
        let props = present.map(|(pose, kind)| {
            Prop::new(kind, &Affine3A::from_rotation_translation(pose.rotation, pose.position))
        });
        let shooters = std::mem::take(&mut self.scene.shooters);
        self.scene = Scene { figures: figures.collect(), props: props.collect(), shooters, taken };
        self.cells = client.take_animated().cells;
        let team = game.team_of(self.id);
        others.retain(|other| team.is_none() || game.team_of(other.id) != team);
        self.rivals = others;
        self.game = Some((game, view));
    }

    pub fn think(&mut self, own: &Player) -> Command {
        let collision = CollisionWorld { map: &self.map, cells: &self.cells };
        let Some(nav) = self.navigation.as_deref().map(NavMesh::view) else {
            self.scene.shooters.clear();
            return self.looper.think(collision, own, &self.rivals);
        };
        let situation =
            Situation { collision, nav: Some(nav), tuning: &self.tuning, scene: &self.scene };
        if let Some((game, view)) = &self.game {
            game.brief(&situation, view, self.id, &mut self.brain);
        }
        let command = if self.fights {
            self.brain.think(&situation, own)
        } else {
            let straight = self.looper.think(collision, own, &[]);
            let place = self.looper.place();
            if self.leg.is_none_or(|(then, _)| then != place) {
                let ground = nav
                    .polygon_near(place.extend(own.feet.z))
                    .map(|it| nav.ground.polygon(it).nearest(place));
                let is_hidden = |ground: &Vec3| {
                    collision.ray(own.eye(), *ground + Vec3::Z - own.eye(), 1.0).is_some()
                };
                self.leg = Some((place, ground.filter(is_hidden)));
            }
            let routed = self.leg.and_then(|(_, routed)| routed).map(|ground| {
                self.brain.order(Some(Destination::Place(ground)));
                self.brain.think(&situation, own)
            });
            routed
                .filter(|_| matches!(self.brain.progress(), Progress::Going | Progress::Waiting))
                .unwrap_or(straight)
        };
        self.scene.shooters.clear();
        command
    }
}
