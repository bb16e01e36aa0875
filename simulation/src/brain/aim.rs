//! Turning and shooting as a person does: late, a little off, and no faster than a hand.

use glam::{Vec2, Vec3};

use super::armoury;
use super::perception::Contact;
use crate::sim::player::{bearing, turn_between};
use crate::sim::{DT, Player};
use crate::tuning::Weapon;

/// The share of what is left of a turn that one tick makes.
const TURN_EASING: f32 = 0.3;
/// The seconds in which the aim at somebody new settles.
const SETTLING: f32 = 0.6;
/// The seconds between changes of the way in which it is off.
const WOBBLE: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Skill {
    Easy,
    #[default]
    Normal,
    Hard,
}

/// Times are in seconds, and angles in radians.
struct Hand {
    /// From seeing somebody to turning on them.
    reaction: f32,
    /// The fastest turn, in a second.
    turn: f32,
    /// How far off a settled aim is at most.
    error: f32,
    /// How far its aim trails a moving target.
    lag: f32,
    /// From one shot to the next, on average.
    cadence: f32,
}

impl Skill {
    pub const NAMES: [&str; 3] = ["easy", "normal", "hard"];

    pub fn named(name: &str) -> Option<Self> {
        let at = Self::NAMES.iter().position(|each| *each == name)?;
        Some([Self::Easy, Self::Normal, Self::Hard][at])
    }

    fn hand(self) -> Hand {
        match self {
            Self::Easy => Hand { reaction: 0.6, turn: 5.0, error: 0.07, lag: 0.12, cadence: 0.7 },
            Self::Normal => {
                Hand { reaction: 0.35, turn: 8.0, error: 0.04, lag: 0.07, cadence: 0.4 }
            }
            Self::Hard => {
                Hand { reaction: 0.2, turn: 12.0, error: 0.018, lag: 0.03, cadence: 0.25 }
            }
        }
    }

    /// Whether somebody has been in sight for long enough to be acted on.
    pub(super) fn has_reacted_to(self, contact: &Contact) -> bool {
        contact.seen_for as f32 * DT >= self.hand().reaction
    }
}

#[derive(Clone, Default)]
pub struct Aim {
    /// In yaw and pitch, each from -1 to 1.
    error: Vec2,
    next_wobble: f32,
    next_shot: f32,
}

/// The yaw and the pitch of this tick, on the way to looking along `way`.
pub fn turned(skill: Skill, own: &Player, way: Option<Vec3>) -> Vec2 {
    let view = own.view();
    let Some(way) = way.filter(|way| *way != Vec3::ZERO) else { return view };
    let off = turn_between(view, bearing(way));
    let step = if off.length() < 0.02 { off } else { off * TURN_EASING };
    view + step.clamp_length_max(skill.hand().turn * DT)
}

impl Aim {
    /// The way to look at somebody in sight, and whether to fire.
    pub fn track(
        &mut self,
        skill: Skill,
        (own, weapon): (&Player, &Weapon),
        target: &Contact,
        random: &mut fastrand::Rng,
    ) -> (Vec3, bool) {
        let hand = skill.hand();
        self.next_wobble -= DT;
        if self.next_wobble <= 0.0 {
            self.next_wobble = WOBBLE;
            self.error = Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0;
        }
        let unsettled = 1.0 - (target.seen_for as f32 * DT - hand.reaction) / SETTLING;
        let error = self.error * hand.error * (1.0 + 2.0 * unsettled.clamp(0.0, 1.0));
        let point = armoury::aiming_point(weapon, own.eye(), &target.figure);
        let place = point - target.figure.velocity * hand.lag;
        let angles = bearing(place - own.eye()) + error;
        let way = crate::sim::player::look(angles.x, angles.y);

        self.next_shot -= DT;
        let fires = (self.next_shot <= 0.0 || weapon.is_automatic)
            && own.look().dot(way) > 0.998
            && own.eye().distance(point) < weapon.reach;
        if fires {
            self.next_shot = hand.cadence * (0.6 + 0.8 * random.f32());
        }
        (way, fires)
    }
}
