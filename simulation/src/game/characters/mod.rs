//! Guards and guides: stepping each character through its table of states.
//!
//! A character is a player whose commands are made here, so it walks, is shot and is drawn as any
//! other.

mod patrol;
mod replies;
mod walker;

use glam::{Quat, Vec2, Vec3};
use replies::reply;
use schemas::logic::{Action, Character, Pose, Row};
pub(super) use walker::Walker;

use super::{Tick, spawning};
use crate::brain::{Scene, Situation};
use crate::nav::{Nav, NavMesh};
use crate::sim::player::{bearing, turn_between};
use crate::sim::{
    Actor, AiState, BodyState, Buttons, Command, Event, Map, Motion, Player, PlayerId, PlayerInput,
    State, player_bit, radians, ragdoll,
};
use crate::tuning::Tuning;

/// It walks only once it faces its way to within this many radians.
const FACING: f32 = 0.6;

/// A line of chat.
#[derive(Clone, Debug)]
pub struct Speech {
    pub speaker: PlayerId,
    pub text: String,
}

/// Lets each character hear the nearest of the players who speak within its hearing.
pub fn hear(tuning: &Tuning, state: &mut State, speech: &[Speech]) {
    for (at, ai) in state.minds.iter_mut().enumerate() {
        let Some(own) = state.players.get(&Actor::Character(at).id()) else { continue };
        let mut nearest = tuning.characters.hearing;
        for Speech { speaker, text } in speech {
            let Some(player) = state.players.get(speaker) else { continue };
            let distance = player.feet.distance(own.feet);
            if distance <= nearest {
                nearest = distance;
                ai.heard = Some((*speaker, text.clone()));
            }
        }
    }
}

/// This tick's inputs for the characters that are on their feet. A prediction runs none.
pub(super) fn think(tick: &mut Tick<'_>) -> Vec<PlayerInput> {
    let mut inputs = Vec::new();
    let characters = &tick.map.setup.logic.characters;
    let characters = &characters[..characters.len().min(tick.state.minds.len())];
    let navigation = tick.navigation.filter(|_| !characters.is_empty());
    let scene =
        navigation.map(|_| Scene::of(tick.map, tick.state, tick.shooters, |id| tick.team_of(id)));
    // The last bake's routes serve for a while, but their sensors may have other numbers now.
    let is_current = navigation.is_some_and(|nav| tick.map.world.hash() == nav.archive().world);
    let navigation = navigation.map(NavMesh::view).zip(scene.as_ref());
    for (at, character) in characters.iter().enumerate() {
        if at == tick.walkers.len() {
            tick.walkers.push(Walker::new(tick.map, at));
        }
        let id = Actor::Character(at).id();
        let Some(own) = tick.state.players.get(&id).copied() else { continue };
        let team = tick.team_of(id);
        tick.walkers[at].brain.team = team;
        let allies = tick.common.roster.iter().filter(|(_, it)| team.is_some() && it.team == team);
        let mut thinker = Thinker {
            allies: allies.fold(0, |all, (id, _)| all | player_bit(*id)),
            map: tick.map,
            tuning: &tick.rules.tuning,
            ai: std::mem::take(&mut tick.state.minds[at]),
            state: tick.state,
            character,
            at,
            own,
            navigation,
            walker: &mut tick.walkers[at],
            routed: None,
            aim: None,
            fires: false,
        };
        thinker.react_to_damage();
        thinker.perceive();
        let row = &character.states[usize::from(thinker.ai.state)];
        let succeeded = thinker.act(row, &mut tick.log.events);
        if thinker.own.is_alive() && row.pose != Pose::Limp {
            inputs.push(PlayerInput {
                player: id,
                command: thinker.routed.unwrap_or_else(|| thinker.command(row.pose)),
                targets: None,
            });
        }
        if is_current && thinker.routed.is_some() {
            let serves = |sensor: &&u16| {
                let owner = tick.rules.sensor_teams.get(usize::from(**sensor)).copied().flatten();
                owner.is_none_or(|owner| Some(owner) == team)
            };
            tick.worked.extend(thinker.walker.brain.sensors_worked().iter().filter(serves));
        }
        thinker.advance(row, succeeded);

        let Thinker { own, ai, .. } = thinker;
        tick.state.minds[at] = ai;
        tick.state.players.insert(id, own);
    }
    inputs
}

/// How far forward a pose pushes the stick.
fn stick_of(pose: Pose) -> i8 {
    match pose {
        Pose::Walk => 50,
        Pose::Run => 127,
        Pose::Stand | Pose::Crouch | Pose::Limp => 0,
    }
}

/// One character's step.
struct Thinker<'a> {
    map: &'a Map,
    tuning: &'a Tuning,
    state: &'a mut State,
    character: &'a Character,
    /// Its index among the map's characters.
    at: usize,
    /// A bit for each player of its own team.
    allies: u64,
    own: Player,
    ai: AiState,
    navigation: Option<(Nav<'a>, &'a Scene)>,
    walker: &'a mut Walker,
    /// Its command, if it follows a route in this tick.
    routed: Option<Command>,
    /// The way that it wants to face, and to go if its pose walks.
    aim: Option<Vec3>,
    fires: bool,
}

impl Thinker<'_> {
    fn react_to_damage(&mut self) {
        match self.character.falls_to {
            // With no state to fall into, it cannot be killed.
            None if self.own.is_alive() => self.own.health = self.tuning.health.full,
            None => self.own = self.at_home(),
            // It has been killed since the last tick.
            Some(fall) if !self.own.is_alive() && self.own.respawn_in > 0 => {
                self.ai.state = fall;
                self.ai.age = 0;
                self.own.respawn_in = 0;
            }
            Some(_) => {}
        }
    }

    fn perceive(&mut self) {
        if let Some((nav, scene)) = self.navigation {
            let collision = self.state.collision_world(self.map);
            let situation = Situation { collision, nav: Some(nav), tuning: self.tuning, scene };
            self.walker.brain.perceive(&situation, &self.own);
        }
    }

    fn at_home(&self) -> Player {
        let collision = self.state.collision_world(self.map);
        spawning::at_marker(self.tuning, collision, &self.own, &self.character.home)
    }

    /// Turns toward its aim, and moves as its pose says.
    fn command(&self, pose: Pose) -> Command {
        let now = self.own.view();
        let off = self.aim.map_or(Vec2::ZERO, |way| turn_between(now, bearing(way)));
        let going = self.aim.is_some() && off.x.abs() < FACING;
        let aim = now + off.clamp_length_max(self.tuning.characters.turn);
        Command {
            forward: if going { stick_of(pose) } else { 0 },
            buttons: Buttons::default()
                .with(Buttons::CROUCH, pose == Pose::Crouch)
                .with(Buttons::FIRE, self.fires),
            ..self.own.command_to_face(aim)
        }
    }

    /// Goes to another row of its table once the action has succeeded or the time is up.
    fn advance(&mut self, row: &Row, succeeded: bool) {
        self.ai.age += 1;
        self.ai.state = match row.other {
            Some(other) if succeeded => other,
            _ if self.ai.age >= row.ticks => row.next,
            _ => return,
        };
        self.ai.age = 0;
    }

    /// Returns whether the action succeeded.
    fn act(&mut self, row: &Row, events: &mut Vec<Event>) -> bool {
        let action = row.action;
        let ticks = row.ticks;
        let living = |id| self.state.players.get(&id).filter(|each| each.is_alive());
        let quarry = self.ai.quarry.and_then(living).copied();
        // A dead quarry is forgotten, or it would be chased to a respawn that was not seen.
        self.ai.quarry = self.ai.quarry.filter(|_| quarry.is_some());
        let known = self.ai.quarry.zip(quarry).and_then(|(id, it)| self.quarry_as_known(id, it));
        let way = known.map(|each| self.way_to(&each));
        let is_in_sight = |this: &Self| quarry.is_some_and(|it| this.is_clear(this.way_to(&it)));
        let first = self.ai.age == 0;
        match action {
            Action::None => return false,
            Action::Patrol => return self.patrol(row.pose),
            Action::Face => self.aim = way,
            Action::Chase => {
                self.aim = way;
                if let Some(known) = known {
                    self.route_to(known.feet, row.pose);
                }
                let is_near = way.is_some_and(|way| way.length() < self.tuning.characters.range);
                return is_near && is_in_sight(self);
            }
            Action::Shoot => {
                // Its home tells it from the others, as its index would until one is renamed.
                let [x, y, _] = self.character.home.position.map(|part| u64::from(part.to_bits()));
                let mut random = fastrand::Rng::with_seed((self.state.tick / 30) ^ x << 32 ^ y);
                self.aim = way.map(|way| {
                    way + (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0)
                        * self.tuning.characters.aim_error
                        * way.length()
                });
                self.fires = self.ai.age + 1 == ticks && is_in_sight(self);
            }
            Action::Listen => {
                self.ai.quarry = self.ai.heard.as_ref().map(|(speaker, _)| *speaker);
                return self.ai.quarry.is_some();
            }
            Action::Answer => {
                let Some((_, heard)) = self.ai.heard.take_if(|_| first) else { return false };
                self.ai.said = reply(&self.character.lines, &heard);
                events.push(Event::Said { speaker: Actor::Character(self.at).id() });
            }
            Action::Fall | Action::Return if first => {
                self.swap_with_ragdoll(action == Action::Fall)
            }
            Action::Fall | Action::Return => {}
        }
        quarry.is_some()
    }

    fn way_to(&self, other: &Player) -> Vec3 {
        other.feet + Vec3::Z * 0.7 * other.height() - self.own.eye()
    }

    fn is_clear(&self, way: Vec3) -> bool {
        self.state.collision_world(self.map).ray(self.own.eye(), way, 1.0).is_none()
    }

    fn swap_with_ragdoll(&mut self, falls: bool) {
        let own = self.own;
        let facing = Quat::from_rotation_z(radians(self.own.yaw));
        let parts = self.map.template_of(Actor::Character(self.at).id());
        let falling = ragdoll::toppling(&parts, own.feet, facing, own.velocity);
        for (part, body) in falling.into_iter().zip(self.map.ragdolls[self.at].clone()) {
            self.state.bodies[body] =
                if falls { part } else { BodyState::at(self.map.bodies[body].start, Motion::Gone) };
        }
        self.own = if falls { Player { health: 0, respawn_in: 0, ..own } } else { self.at_home() };
        self.ai.quarry = None;
    }
}
