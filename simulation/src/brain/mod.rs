//! The one brain of bots and guards. It reads a [`Situation`] and makes an ordinary command.
//!
//! `perception` says what it knows, this file what it wants, `pilot` how it gets there, and `aim` how
//! it looks and shoots.

mod aim;
mod armoury;
mod errands;
mod perception;
mod pilot;
mod situation;

pub use aim::Skill;
use glam::{Vec2, Vec3};
pub use perception::Contact;
use perception::Perception;
use pilot::Pilot;
pub use pilot::{Destination, Gait, Progress};
use schemas::sections::Team;
pub use situation::{Figure, Prop, Scene, Situation};

use crate::nav::{Steering, Whim};
use crate::sim::inventory::Inventory;
use crate::sim::{Buttons, Command, Footing, Player, PlayerId, TICKS_PER_SECOND};

/// With less than this share of its health, it leaves a fight for a pickup.
const BADLY_HURT: f32 = 0.45;
/// It closes in on a rival who is further than this, in metres.
const FAR: f32 = 14.0;
/// It backs away from one who is nearer than this.
const NEAR: f32 = 4.0;
/// The ticks between the tries of one that finds no route, on average.
const LOST_PAUSE: u32 = 10;
/// It fetches no pickup from further away, in metres.
const FURTHEST_PICKUP: f32 = 60.0;
/// The same on its way to where its mode wants it: for health, and for a weapon.
const DETOURS: [f32; 2] = [20.0, 10.0];
/// For health, if it is in a hurry.
const SHORT_DETOUR: f32 = 6.0;
/// The ticks for which it passes over advice that no route led to.
const DEAF_TICKS: u32 = 4 * TICKS_PER_SECOND;
/// The most ticks before it follows new advice.
const HESITATION: u32 = TICKS_PER_SECOND / 2;
/// The same after a death. With less, attackers who come one by one stay so, and die so.
const LONG_HESITATION: u32 = 4 * TICKS_PER_SECOND;
/// Thrown this many metres off where it had arrived, it goes there again.
const THROWN_OFF: f32 = 1.0;
/// With nobody in sight, it holds the weapon that suits this many metres.
const LIKELY_RANGE: f32 = 8.0;

/// Where its mode wants it. Unlike an order, that gives way to its own needs, and to a lack of routes.
#[derive(Clone, Copy, Debug)]
pub struct Advice {
    pub destination: Destination,
    pub is_urgent: bool,
}

/// Why it is going where it goes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Purpose {
    Ordered,
    Advised,
    /// To that pickup.
    Fetching(u32),
    Pursuing(PlayerId),
    Roaming,
}

#[derive(Clone)]
pub struct Brain {
    id: PlayerId,
    pub skill: Skill,
    /// Whether it attacks, goes after those that it has lost sight of, and plays its mode.
    pub fights: bool,
    pub gait: Gait,
    pub team: Option<Team>,
    pub inventory: Inventory,
    pub advice: Option<Advice>,
    /// Ticks for which it still passes advice over.
    deaf_for: u32,
    /// Whether it has died since it last set out for its mode.
    has_died: bool,
    /// Where it stood as it last arrived.
    arrived_at: Vec3,
    /// A goal from outside. With none, it roams.
    order: Option<Destination>,
    purpose: Purpose,
    progress: Progress,
    is_fighting: bool,
    perception: Perception,
    pilot: Pilot,
    aim: aim::Aim,
    errands: errands::Errands,
    /// To which side it dodges, and for how many more ticks.
    dodge: (f32, u32),
    random: fastrand::Rng,
}

impl Brain {
    /// The same seed and situations give the same commands.
    pub fn new(id: PlayerId, skill: Skill, seed: u64) -> Self {
        Self {
            id,
            skill,
            fights: true,
            gait: Gait::default(),
            team: None,
            inventory: Inventory::default(),
            advice: None,
            deaf_for: 0,
            has_died: false,
            arrived_at: Vec3::ZERO,
            order: None,
            purpose: Purpose::Roaming,
            progress: Progress::Arrived,
            is_fighting: false,
            perception: Perception::default(),
            pilot: Pilot::new(id),
            aim: aim::Aim::default(),
            errands: errands::Errands::default(),
            dodge: (1.0, 0),
            random: fastrand::Rng::with_seed(seed ^ u64::from(id) << 56),
        }
    }

    /// Sends it somewhere, or with `None` leaves it to itself. It fights on the way.
    pub fn order(&mut self, destination: Option<Destination>) {
        self.order = destination;
    }

    /// How it did in the last tick, on its way to wherever it is going.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Whether it had somebody in its sights in the last tick.
    pub fn is_fighting(&self) -> bool {
        self.is_fighting
    }

    pub fn contact(&self, id: PlayerId) -> Option<&Contact> {
        self.perception.contact(id)
    }

    /// Takes note of somebody that a guard's own rules have let it see.
    pub fn notice(&mut self, figure: Figure) {
        self.perception.notice(figure);
    }

    /// The sensors that it means to set off, which a character's being there does not do.
    pub fn sensors_worked(&self) -> &[u16] {
        self.pilot.sensors_worked()
    }

    /// Drops all that it has from the navigation, since that has been replaced.
    pub fn forget_routes(&mut self) {
        self.pilot = Pilot::new(self.id);
        self.errands = errands::Errands::default();
        self.purpose = Purpose::Roaming;
        self.progress = Progress::Arrived;
    }

    /// Looks and listens.
    pub fn perceive(&mut self, situation: &Situation<'_>, own: &Player) {
        self.perception.update(situation, (self.id, self.team, own), &mut self.random);
    }

    /// One tick's command.
    pub fn think(&mut self, situation: &Situation<'_>, own: &Player) -> Command {
        self.perceive(situation, own);
        self.act(situation, own)
    }

    /// The same, for one that has perceived already.
    pub fn act(&mut self, situation: &Situation<'_>, own: &Player) -> Command {
        if !own.is_alive() {
            self.perception = Perception::default();
            self.pilot.stop();
            self.gait.whim = None;
            self.has_died = true;
            self.progress = Progress::Arrived;
            self.is_fighting = false;
            let view = aim::turned(self.skill, own, None);
            return Steering::default().command(&situation.tuning.movement, own, view);
        }
        self.errands.observe(situation, own);
        let rival = self.rival(own);
        let target = rival.filter(|rival| self.skill.has_reacted_to(rival));
        self.is_fighting = target.is_some();
        self.choose(situation, own, rival);

        let is_duel = |it: &Contact| {
            self.purpose == Purpose::Pursuing(it.figure.id)
                && it.figure.feet.distance(own.feet) < FAR
        };
        let mut steering = match target.filter(is_duel) {
            Some(target) if !self.pilot.is_committed() => self.dodge(situation, own, &target),
            _ => {
                // It stalks at a walk, and sprints elsewhere.
                let walks = matches!(self.purpose, Purpose::Pursuing(_));
                let pace = self.gait.pace.or(walks.then_some(situation.tuning.movement.walk_speed));
                let is_sent = matches!(self.purpose, Purpose::Ordered | Purpose::Advised);
                let is_restless = !is_sent && !self.is_fighting;
                let gait = Gait { pace, ..self.gait };
                let (steering, progress) =
                    self.pilot.steer(situation, own, (gait, self.team), is_restless);
                if std::mem::replace(&mut self.progress, progress) != Progress::Arrived {
                    self.arrived_at = own.feet;
                }
                steering
            }
        };
        // A link or a switch has the eyes first.
        let is_free = steering.look.is_none()
            || own.footing == Footing::Swimming && !self.pilot.is_committed();
        let weapons = &situation.tuning.weapons;
        // A switch that it shoots at may be at arm's length.
        let mut range = if steering.buttons.has(Buttons::FIRE) { 1.0 } else { LIKELY_RANGE };
        if let Some(target) = target.filter(|_| is_free) {
            let armed = (own, &weapons[self.inventory.held(weapons)]);
            let (way, fires) = self.aim.track(self.skill, armed, &target, &mut self.random);
            steering = steering.looking(way).holding(Buttons::FIRE, fires);
            range = target.figure.feet.distance(own.feet);
        }
        if let Some(weapon) = armoury::better(weapons, &self.inventory, range) {
            steering.buttons = steering.buttons.choosing(weapon);
        }
        // It turns to a sound, or to where it last saw somebody.
        let alarm = rival.filter(|it| it.age < TICKS_PER_SECOND && it.seen_for == 0);
        let alarm = alarm.map(|rival| rival.figure.chest() - own.eye());
        let ahead = (steering.velocity.length() > 0.5).then(|| steering.velocity.extend(0.0));
        let view = aim::turned(self.skill, own, steering.look.or(alarm).or(ahead));
        steering.command(&situation.tuning.movement, own, view)
    }

    /// The nearest in sight, or else the one that it has news of most lately.
    fn rival(&self, own: &Player) -> Option<Contact> {
        let rivals = self.perception.contacts.iter().filter(|it| self.fights && it.is_hostile);
        let rank = |it: &&Contact| {
            let is_current = self.purpose == Purpose::Pursuing(it.figure.id);
            let distance = it.figure.feet.distance(own.feet) * if is_current { 0.5 } else { 1.0 };
            (
                !self.skill.has_reacted_to(it),
                it.seen_for == 0,
                it.age / TICKS_PER_SECOND,
                distance.to_bits(),
            )
        };
        rivals.min_by_key(rank).copied()
    }

    fn choose(&mut self, situation: &Situation<'_>, own: &Player, rival: Option<Contact>) {
        let is_over = matches!(self.progress, Progress::Arrived | Progress::NoRoute);
        match self.purpose {
            Purpose::Fetching(pickup) if is_over => self.errands.pass_over(pickup),
            Purpose::Advised if self.progress == Progress::NoRoute => self.deaf_for = DEAF_TICKS,
            Purpose::Advised if is_over && own.feet.distance(self.arrived_at) > THROWN_OFF => {
                self.pilot.stop();
            }
            Purpose::Pursuing(id) if is_over && rival.is_some_and(|it| it.seen_for == 0) => {
                self.perception.forget(id);
                self.errands.calm_down();
            }
            _ => {}
        }
        self.deaf_for = self.deaf_for.saturating_sub(1);
        self.vary();
        let advice = self.advice.filter(|_| self.fights && self.deaf_for == 0);
        let pickup = self.wanted_pickup(situation, own, advice, rival.is_some());
        let rival = rival.filter(|it| it.seen_for > 0 || self.errands.is_keen());
        let (purpose, destination) = if let Some((pickup, goal)) = pickup {
            (Purpose::Fetching(pickup), goal)
        } else if let Some(order) = self.order {
            (Purpose::Ordered, order)
        } else if let Some(advice) = advice {
            (Purpose::Advised, advice.destination)
        } else if let Some(rival) = rival {
            (Purpose::Pursuing(rival.figure.id), Destination::Place(rival.whereabouts()))
        } else if self.purpose != Purpose::Roaming || is_over && self.is_ready_to_roam() {
            (Purpose::Roaming, self.roam(situation, own))
        } else {
            return;
        };
        self.purpose = purpose;
        self.pilot.go(destination);
    }

    /// Each time that it sets out for its mode, it does so at a moment and by a route of its own.
    /// Otherwise a team would run as one, and the same side would win each race.
    fn vary(&mut self) {
        match self.advice.filter(|_| self.fights) {
            None => self.gait.whim = None,
            Some(advice) if self.gait.whim.is_none() => {
                self.gait.whim = Some(Whim::random(&mut self.random));
                let has_died = std::mem::take(&mut self.has_died);
                let most = if has_died { LONG_HESITATION } else { HESITATION };
                if !advice.is_urgent {
                    self.deaf_for = self.deaf_for.max(self.random.u32(..=most));
                }
            }
            Some(_) => {}
        }
    }

    /// Health if it is hurt, and else a weapon or rounds if it has the leisure.
    fn wanted_pickup(
        &mut self,
        situation: &Situation<'_>,
        own: &Player,
        advice: Option<Advice>,
        has_rival: bool,
    ) -> Option<(u32, Destination)> {
        if !self.fights {
            return None;
        }
        let tuning = situation.tuning;
        let [for_health, for_weapons] = match advice {
            Some(advice) if advice.is_urgent => [SHORT_DETOUR, 0.0],
            Some(_) => DETOURS,
            None => [FURTHEST_PICKUP; 2],
        };
        let share = f32::from(own.health) / f32::from(tuning.health.full);
        let is_idle = self.order.is_none() && !has_rival;
        if share < BADLY_HURT || share < 1.0 && is_idle && advice.is_none() {
            let pickups = &situation.collision.map.setup.logic.pickups;
            let heals = |at: usize| pickups.get(at).is_some_and(|it| it.health > 0);
            if let Some(found) = self.errands.nearest_pickup(situation, own, for_health, heals) {
                return Some(found);
            }
        }
        let arms = |at: usize| {
            let supply = tuning.supply_of(at).filter(|_| is_idle);
            supply.is_some_and(|supply| {
                let slot = self.inventory.use_for(&tuning.weapons, supply);
                // It goes for a weapon that it lacks, and for rounds that it is short of.
                slot.is_some_and(|slot| match self.inventory.has(&tuning.weapons, slot) {
                    true => {
                        self.inventory.rounds(&tuning.weapons, slot)
                            < Some(tuning.weapons[slot].rounds / 2 + 1)
                    }
                    false => supply.weapon.is_some(),
                })
            })
        };
        self.errands.nearest_pickup(situation, own, for_weapons, arms)
    }

    fn roam(&mut self, situation: &Situation<'_>, own: &Player) -> Destination {
        let is_lost = self.progress == Progress::NoRoute;
        let near = is_lost.then(|| errands::somewhere_near(situation, own, &mut self.random));
        near.flatten().unwrap_or_else(|| errands::somewhere(situation, own, &mut self.random))
    }

    /// One that has found no route pauses before it tries another place, as each try floods the level.
    fn is_ready_to_roam(&mut self) -> bool {
        self.progress != Progress::NoRoute || self.random.u32(..LOST_PAUSE) == 0
    }

    /// Steps from side to side, keeps its distance, and stays on safe ground.
    fn dodge(&mut self, situation: &Situation<'_>, own: &Player, target: &Contact) -> Steering {
        self.pilot.stop();
        self.progress = Progress::Going;
        let way = (target.figure.feet - own.feet).truncate();
        let toward = way.normalize_or(Vec2::X);
        let (side, ticks) = &mut self.dodge;
        if *ticks == 0 {
            *side = if self.random.bool() { 1.0 } else { -1.0 };
            *ticks = self.random.u32(25..70);
        }
        *ticks -= 1;
        let closing = if way.length() < NEAR { -0.7 } else { 0.2 };
        let ways =
            [*side, -*side].map(|side| (toward.perp() * side + toward * closing).normalize());
        let ways = ways.into_iter().chain([toward, -toward]);
        let free = ways.enumerate().find(|(_, way)| pilot::is_safe(situation, own, *way));
        if free.is_some_and(|(at, _)| at == 1) {
            *side = -*side;
        }
        let velocity =
            free.map_or(Vec2::ZERO, |(_, way)| way * situation.tuning.movement.walk_speed);
        Steering::at(velocity).holding(Buttons::JUMP, own.footing == Footing::Swimming)
    }
}
