//! What a brain knows of the others: only what a player in its place could see, hear and remember.

use glam::Vec3;
use schemas::Bounds;
use schemas::sections::Team;

use super::{Figure, Prop, Situation};
use crate::sim::{Actor, DT, Footing, Player, PlayerId, TICKS_PER_SECOND};

/// The cosine of half of the field of view, which is that of a wide screen.
const FIELD: f32 = 0.6;
/// How far a figure can be made out, in metres.
const SIGHT: f32 = 80.0;
/// How far footsteps carry, in metres. Nobody hears those of a player who crouches.
const STEPS_CARRY: f32 = 14.0;
/// The least speed at which they are heard, in metres a second.
const LOUD_SPEED: f32 = 3.0;
const SHOTS_CARRY: f32 = 60.0;
/// A sound is placed to within this share of its distance.
const EAR_ERROR: f32 = 0.1;
/// The ticks after which somebody is forgotten.
const MEMORY: u32 = 8 * TICKS_PER_SECOND;
/// It looks for somebody new in one of this many ticks.
const GLANCE: u32 = 6;

/// Somebody that it knows of.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// As it was last seen or heard.
    pub figure: Figure,
    /// Ticks since then.
    pub age: u32,
    /// Ticks for which it has been in sight, or 0.
    pub seen_for: u32,
    /// A character is left alone until it fires.
    pub is_hostile: bool,
}

#[derive(Clone, Default)]
pub struct Perception {
    pub contacts: Vec<Contact>,
    ticks: u32,
}

impl Contact {
    /// Where it would look for that one: a little way on from where it was.
    pub fn whereabouts(&self) -> Vec3 {
        let seconds = (self.age as f32 * DT).min(0.3);
        self.figure.feet + self.figure.velocity.with_z(0.0) * seconds
    }
}

impl Perception {
    pub fn contact(&self, id: PlayerId) -> Option<&Contact> {
        self.contacts.iter().find(|contact| contact.figure.id == id)
    }

    pub fn forget(&mut self, id: PlayerId) {
        self.contacts.retain(|contact| contact.figure.id != id);
    }

    pub fn update(
        &mut self,
        situation: &Situation<'_>,
        (id, team, own): (PlayerId, Option<Team>, &Player),
        random: &mut fastrand::Rng,
    ) {
        self.ticks += 1;
        let scene = situation.scene;
        // The kill feed tells everybody of a death.
        let rivals =
            || scene.figures.iter().filter(|it| it.id != id && (team.is_none() || it.team != team));
        let is_alive = |known: &Figure| rivals().any(|each| each.id == known.id);
        self.contacts.retain_mut(|contact| {
            contact.age += 1;
            contact.age < MEMORY && is_alive(&contact.figure)
        });
        for figure in rivals() {
            let known = self.contacts.iter().position(|contact| contact.figure.id == figure.id);
            let seen_for = known.map_or(0, |at| self.contacts[at].seen_for);
            let looks = (self.ticks + u32::from(id) + u32::from(figure.id)).is_multiple_of(GLANCE);
            let is_same = known.is_none_or(|at| self.contacts[at].figure.life == figure.life);
            let is_seen = match looks {
                true => sees(situation, own, figure),
                false => seen_for > 0 && is_same,
            };
            let distance = figure.feet.distance(own.feet);
            let fires = scene.shooters.contains(&figure.id) && distance < SHOTS_CARRY;
            let is_loud = figure.footing != Footing::Air && figure.velocity.length() > LOUD_SPEED;
            let is_heard = fires || looks && is_loud && distance < STEPS_CARRY;
            if !is_seen && !is_heard {
                if let Some(at) = known {
                    self.contacts[at].seen_for = 0;
                }
                continue;
            }
            let mut figure = *figure;
            if !is_seen {
                let off = Vec3::new(random.f32() - 0.5, random.f32() - 0.5, 0.0);
                figure.feet += off * 2.0 * EAR_ERROR * distance;
            }
            let was_hostile = known.is_some_and(|at| self.contacts[at].is_hostile);
            let contact = Contact {
                figure,
                age: 0,
                seen_for: if is_seen { seen_for + 1 } else { 0 },
                is_hostile: was_hostile || fires || Actor::of(figure.id).is_player(),
            };
            match known {
                Some(at) => self.contacts[at] = contact,
                None => self.contacts.push(contact),
            }
        }
    }

    /// Takes note of somebody that its owner has seen by other means.
    pub fn notice(&mut self, figure: Figure) {
        self.forget(figure.id);
        self.contacts.push(Contact { figure, age: 0, seen_for: 1, is_hostile: true });
    }
}

fn sees(situation: &Situation<'_>, own: &Player, figure: &Figure) -> bool {
    let head = figure.feet + Vec3::Z * (figure.height - 0.15);
    [figure.chest(), head].into_iter().any(|point| sees_point(situation, own, point))
}

pub fn sees_point(situation: &Situation<'_>, own: &Player, point: Vec3) -> bool {
    let way = point - own.eye();
    let distance = way.length();
    distance < SIGHT
        && way.dot(own.look()) > FIELD * distance
        && is_clear(situation, own.eye(), way)
}

/// Whether neither the level nor a prop is between `from` and the end of `way`.
pub fn is_clear(situation: &Situation<'_>, from: Vec3, way: Vec3) -> bool {
    let inverse = Bounds::ray_inverse(way);
    // A prop's box is larger than the prop, so only its middle hides anything.
    let hides = |Prop { bounds: prop, .. }: &Prop| {
        let core = Bounds::around(prop.centre(), prop.size() * 0.4);
        !core.holds(from) && core.ray_entry(from, inverse, 0.99).is_some()
    };
    situation.collision.ray(from, way, 1.0).is_none() && !situation.scene.props.iter().any(hides)
}
