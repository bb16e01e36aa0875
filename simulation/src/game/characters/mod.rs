//! Guards and guides: stepping each character through its table of states.
//!
//! A character is a player whose commands are made here, so it walks, is shot and is drawn as any
//! other.

mod replies;

use glam::{Quat, Vec2, Vec3};
use replies::reply;
use schemas::logic::{Action, Character, Pose, Row};

use super::tuning::Tuning;
use super::{Tick, spawning};
use crate::sim::player::bearing;
use crate::sim::{
    Actor, AiState, BodyState, Buttons, Command, Event, Map, Motion, Player, PlayerId, PlayerInput,
    State, angle, radians, ragdoll,
};

/// How near to an end of its patrol counts as there, in metres.
const ARRIVED: f32 = 0.5;
/// Slower than this it is stuck, in metres a second.
const STUCK_SPEED: f32 = 0.2;
/// Ticks of being stuck after which its patrol turns round.
const PATIENCE: u32 = 120;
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
    for (at, character) in characters.iter().enumerate().take(tick.state.minds.len()) {
        let id = Actor::Character(at).id();
        let Some(own) = tick.state.players.get(&id).copied() else { continue };
        let mut thinker = Thinker {
            map: tick.map,
            tuning: &tick.rules.tuning,
            ai: std::mem::take(&mut tick.state.minds[at]),
            state: tick.state,
            character,
            at,
            own,
            aim: None,
            fires: false,
        };
        thinker.react_to_damage();
        let row = &character.states[usize::from(thinker.ai.state)];
        let succeeded = thinker.act(row, &mut tick.log.events);
        if thinker.own.is_alive() && row.pose != Pose::Limp {
            inputs.push(PlayerInput {
                player: id,
                command: thinker.command(row.pose),
                targets: None,
            });
        }
        thinker.advance(row, succeeded);

        let Thinker { own, ai, .. } = thinker;
        tick.state.minds[at] = ai;
        tick.state.players.insert(id, own);
    }
    inputs
}

/// One character's step.
struct Thinker<'a> {
    map: &'a Map,
    tuning: &'a Tuning,
    state: &'a mut State,
    character: &'a Character,
    /// Its index among the map's characters.
    at: usize,
    own: Player,
    ai: AiState,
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

    fn at_home(&self) -> Player {
        let collision = self.state.collision_world(self.map);
        spawning::at_marker(self.tuning, collision, &self.own, &self.character.home)
    }

    /// Turns toward its aim, and moves as its pose says.
    fn command(&self, pose: Pose) -> Command {
        let now = Vec2::new(radians(self.own.yaw), radians(self.own.pitch as u16));
        let off =
            self.aim.map_or(Vec2::ZERO, |way| (bearing(way) - now).map(|off| radians(angle(off))));
        let going = self.aim.is_some() && off.x.abs() < FACING;
        let aim = now + off.clamp_length_max(self.tuning.characters.turn);
        Command {
            yaw: angle(aim.x).wrapping_sub(self.own.yaw_offset),
            pitch: angle(aim.y) as i16,
            forward: match pose {
                Pose::Walk if going => 50,
                Pose::Run if going => 127,
                _ => 0,
            },
            right: 0,
            buttons: Buttons::default()
                .with(Buttons::CROUCH, pose == Pose::Crouch)
                .with(Buttons::FIRE, self.fires),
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
        let quarry = self.ai.quarry.and_then(living);
        // A dead quarry is forgotten, or it would be chased to a respawn that was not seen.
        self.ai.quarry = self.ai.quarry.filter(|_| quarry.is_some());
        let way = quarry.map(|each| self.way_to(each));
        let first = self.ai.age == 0;
        match action {
            Action::None => return false,
            Action::Patrol => return self.patrol(matches!(row.pose, Pose::Walk | Pose::Run)),
            Action::Face => self.aim = way,
            Action::Chase => {
                self.aim = way;
                return way.is_some_and(|way| {
                    way.length() < self.tuning.characters.range && self.is_clear(way)
                });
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
                self.fires = self.ai.age + 1 == ticks && way.is_some_and(|way| self.is_clear(way));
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
        way.is_some()
    }

    fn way_to(&self, other: &Player) -> Vec3 {
        other.feet + Vec3::Z * 0.7 * other.height() - self.own.eye()
    }

    fn is_clear(&self, way: Vec3) -> bool {
        self.state.collision_world(self.map).ray(self.own.eye(), way, 1.0).is_none()
    }

    /// Succeeds on seeing somebody. Once it has been hurt, it looks behind itself too.
    fn patrol(&mut self, walks: bool) -> bool {
        let ends = [self.character.post, self.character.home.position];
        let way = (Vec3::from(ends[usize::from(self.ai.homeward)]) - self.own.feet).with_z(0.0);
        let stuck = walks && way.length() >= ARRIVED && self.own.velocity.length() < STUCK_SPEED;
        self.ai.blocked = if stuck { self.ai.blocked + 1 } else { 0 };
        self.ai.homeward ^= way.length() < ARRIVED || self.ai.blocked == PATIENCE;
        // A chase can end in a corner from which neither end lies straight ahead.
        if self.ai.blocked == 3 * PATIENCE {
            self.own = Player { health: self.own.health, ..self.at_home() };
        }
        self.aim = (way.length() >= ARRIVED).then_some(way);
        let players = self
            .state
            .living()
            .filter(|(id, _)| Actor::of(*id).is_player())
            .map(|(id, each)| (id, self.way_to(each)));
        let in_view = |way: Vec3| {
            self.own.health < self.tuning.health.full
                || way.dot(self.own.look()) > self.tuning.characters.field * way.length()
        };
        let seen = players.filter(|(_, way)| {
            way.length() < self.tuning.characters.sight && in_view(*way) && self.is_clear(*way)
        });
        self.ai.quarry =
            seen.min_by(|a, b| a.1.length().total_cmp(&b.1.length())).map(|(id, _)| id);
        self.ai.quarry.is_some()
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
