//! The one thinker that steps every character through its table of states.
//!
//! A character is a player that the thinker makes commands for, so it walks, is shot and is drawn
//! as any other. Its id is [`FIRST_CHARACTER`] and up.

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose as BodyPose;
use schemas::dummy::PARTS;
use schemas::logic::{Action, Character, Pose, Row};

use super::movers::CollisionWorld;
use super::replies::reply;
use crate::replication::{Codec, Replicated};
use crate::sim::player::{FULL_HEALTH, bearing};
use crate::sim::{
    BodyState, Buttons, Command, Event, Map, Motion, Player, PlayerId, PlayerInput, State, angle,
    radians,
};

#[allow(deprecated)]
pub use crate::compat::Mind;

pub const FIRST_CHARACTER: PlayerId = 64;
/// In metres: how far it sees, hears, and likes to shoot from, and how near is there.
const SIGHT: f32 = 25.0;
const HEARING: f32 = 6.0;
const RANGE: f32 = 12.0;
const ARRIVED: f32 = 0.5;
/// Slower than this, in metres a second, for this many ticks, and its patrol turns round.
const STUCK_SPEED: f32 = 0.2;
const PATIENCE: u32 = 120;
/// The cosine of half of its field of view.
const FIELD: f32 = 0.2;
/// In radians: how fast it turns each tick, and how far off its shots are at most.
const TURN: f32 = 0.1;
const AIM_ERROR: f32 = 0.04;
/// How fast its chest goes over backward as it falls, in metres a second.
const TOPPLE: f32 = 1.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AiState {
    pub state: u16,
    /// Ticks in that state.
    pub age: u32,
    pub homeward: bool,
    /// Ticks for which its patrol has got nowhere.
    pub blocked: u32,
    pub quarry: Option<PlayerId>,
    /// What it has been told and not answered, and by whom.
    pub heard: Option<(PlayerId, String)>,
    pub said: String,
}

impl Replicated for AiState {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.state);
        codec.exact(&mut self.age);
        codec.exact(&mut self.homeward);
        codec.exact(&mut self.blocked);
        codec.optional(&mut self.quarry, Codec::exact);
        codec.optional(&mut self.heard, |codec, (speaker, text)| {
            codec.exact(speaker);
            codec.text(text);
        });
        codec.text(&mut self.said);
    }
}

pub fn body_of(collision: CollisionWorld<'_>, character: &Character, last: &Player) -> Player {
    last.placed(collision, character.home.position.into(), character.home.yaw)
}

impl State {
    /// Lets the characters near a player hear what it says.
    pub fn speak(&mut self, speaker: PlayerId, text: &str) {
        let Some(from) = self.players.get(&speaker) else { return };
        for (ai, id) in self.minds.iter_mut().zip(FIRST_CHARACTER..) {
            if self.players.get(&id).is_some_and(|own| own.feet.distance(from.feet) <= HEARING) {
                ai.heard = Some((speaker, text.to_owned()));
            }
        }
    }
}

/// This tick's orders for the characters that are on their feet.
pub(in crate::sim) fn think(
    map: &Map,
    state: &mut State,
    events: &mut Vec<Event>,
) -> Vec<PlayerInput> {
    let mut inputs = Vec::new();
    for (at, character) in map.setup.logic.characters.iter().enumerate().take(state.minds.len()) {
        let id = FIRST_CHARACTER + at as PlayerId;
        let Some(mut own) = state.players.get(&id).copied() else { continue };
        let mut ai = std::mem::take(&mut state.minds[at]);
        match character.falls_to {
            None => {
                own = if own.is_alive() {
                    Player { health: FULL_HEALTH, ..own }
                } else {
                    body_of(state.collision_world(map), character, &own)
                }
            }
            // It has been killed since the last tick.
            Some(fall) if !own.is_alive() && own.respawn_in > 0 => {
                (ai.state, ai.age, own.respawn_in) = (fall, 0, 0)
            }
            Some(_) => {}
        }
        let row = &character.states[usize::from(ai.state)];
        let mut turn = Thought { map, state, character, at, own, ai, aim: None, fires: false };
        let succeeded = turn.act(row, events);
        let Thought { own, mut ai, aim, fires, .. } = turn;

        let now = glam::Vec2::new(radians(own.yaw), radians(own.pitch as u16));
        let off =
            aim.map_or(glam::Vec2::ZERO, |way| (bearing(way) - now).map(|off| radians(angle(off))));
        let going = aim.is_some() && off.x.abs() < 0.6;
        let aim = now + off.clamp_length_max(TURN);
        let forward = match row.pose {
            Pose::Walk if going => 50,
            Pose::Run if going => 127,
            _ => 0,
        };
        let buttons = Buttons::default()
            .with(Buttons::CROUCH, row.pose == Pose::Crouch)
            .with(Buttons::FIRE, fires);
        let command = Command {
            yaw: angle(aim.x).wrapping_sub(own.yaw_offset),
            pitch: angle(aim.y) as i16,
            forward,
            right: 0,
            buttons,
        };
        inputs.extend((own.is_alive() && row.pose != Pose::Limp).then_some(PlayerInput {
            player: id,
            command,
            targets: None,
        }));

        ai.age += 1;
        if let Some(next) =
            row.other.filter(|_| succeeded).or((ai.age >= row.ticks).then_some(row.next))
        {
            ai.state = next;
            ai.age = 0;
        }
        state.minds[at] = ai;
        state.players.insert(id, own);
    }
    inputs
}

struct Thought<'a> {
    map: &'a Map,
    state: &'a mut State,
    character: &'a Character,
    at: usize,
    own: Player,
    ai: AiState,
    /// The way that it wants to face, and to go if its pose walks.
    aim: Option<Vec3>,
    fires: bool,
}

impl Thought<'_> {
    /// Returns whether the action succeeded.
    fn act(&mut self, row: &Row, events: &mut Vec<Event>) -> bool {
        let action = row.action;
        let ticks = row.ticks;
        let living = |id| self.state.players.get(&id).filter(|each| each.is_alive());
        let quarry = self.ai.quarry.and_then(living);
        // Or it would run after a respawn, which it has not seen.
        self.ai.quarry = self.ai.quarry.filter(|_| quarry.is_some());
        let way = quarry.map(|each| self.way_to(each));
        let first = self.ai.age == 0;
        match action {
            Action::None => return false,
            Action::Patrol => return self.patrol(matches!(row.pose, Pose::Walk | Pose::Run)),
            Action::Face => self.aim = way,
            Action::Chase => {
                self.aim = way;
                return way.is_some_and(|way| way.length() < RANGE && self.is_clear(way));
            }
            Action::Shoot => {
                let mut random = fastrand::Rng::with_seed(self.state.tick / 30 + self.at as u64);
                self.aim = way.map(|way| {
                    way + (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0)
                        * AIM_ERROR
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
                events.push(Event::Said { speaker: FIRST_CHARACTER + self.at as PlayerId });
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
            let home = body_of(self.state.collision_world(self.map), self.character, &self.own);
            self.own = Player { health: self.own.health, ..home };
        }
        self.aim = (way.length() >= ARRIVED).then_some(way);
        let players = self
            .state
            .players
            .range(..FIRST_CHARACTER)
            .filter(|(_, each)| each.is_alive())
            .map(|(id, each)| (*id, self.way_to(each)));
        let in_view = |way: Vec3| {
            self.own.health < FULL_HEALTH || way.dot(self.own.look()) > FIELD * way.length()
        };
        let seen =
            players.filter(|(_, way)| way.length() < SIGHT && in_view(*way) && self.is_clear(*way));
        self.ai.quarry =
            seen.min_by(|a, b| a.1.length().total_cmp(&b.1.length())).map(|(id, _)| id);
        self.ai.quarry.is_some()
    }

    fn swap_with_ragdoll(&mut self, falls: bool) {
        let own = self.own;
        let facing = Quat::from_rotation_z(radians(self.own.yaw));
        for (part, body) in PARTS.iter().zip(self.map.ragdolls[self.at].clone()) {
            let pose = BodyPose::from_parts(own.feet + facing * part.centre(), facing);
            let velocity = own.velocity + facing * Vec3::NEG_Y * TOPPLE * (part.centre().z - 0.5);
            self.state.bodies[body] = if falls {
                BodyState { velocity, ..BodyState::at(pose, Motion::Awake) }
            } else {
                BodyState::at(self.map.bodies[body].start, Motion::Gone)
            };
        }
        self.own = if falls {
            Player { health: 0, respawn_in: 0, ..own }
        } else {
            body_of(self.state.collision_world(self.map), self.character, &own)
        };
        self.ai.quarry = None;
    }
}
