//! How a player makes a link, from rest at its start. The bake confirms each link with this same code.

use glam::{Vec2, Vec3};
use schemas::navigation::{Link, Move, Touch};

use super::Steering;
use crate::sim::{Buttons, Footing, Player, TICKS_PER_SECOND, radians};
use crate::tuning::Tuning;

/// How near to a place counts as there, in metres.
const THERE: f32 = 0.15;
/// After landing, a player walks on to an aim that is this near, in metres.
const LAST_STEPS: f32 = 1.5;
/// The ticks that it has for that.
const SETTLING: u32 = 40;
/// The most ticks before it leaves the ground, other than by a trigger or a squeeze.
const RUN_UP: u32 = 2 * TICKS_PER_SECOND;
/// In the air, no keys at all keep the speed. This is the least that does not, in metres a second.
const LEAST_WISH: f32 = 0.1;
/// At the edge of a drop and at a ladder, in metres a second.
const CAREFUL: f32 = 2.5;
/// A ladder that is not gripped from the ground in so many ticks is jumped for.
const GRIPPING: u32 = 20;
/// How far a climber goes past a floor before it gets off to the side or to the back, in metres.
const ABOVE_FLOOR: f32 = 0.35;
/// A look is true within this cosine.
const TRUE_LOOK: f32 = 0.99995;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Starting,
    Climbing,
    Flying,
    Landed,
}

#[derive(Clone, Debug)]
pub struct Manoeuvre {
    stage: Stage,
    /// In this stage.
    ticks: u32,
    /// The player's, which a teleport changes.
    life: u8,
    is_teleported: bool,
    /// How many of a squeeze's places it has passed.
    passed: usize,
    /// The ticks for which it has pressed against the foot of a ladder.
    ticks_at_ladder: u32,
}

impl Manoeuvre {
    pub fn new(player: &Player) -> Self {
        Self {
            stage: Stage::Starting,
            ticks: 0,
            life: player.life,
            is_teleported: false,
            passed: 0,
            ticks_at_ladder: 0,
        }
    }

    /// Whether the player has yet to leave the ground.
    pub fn is_starting(&self) -> bool {
        self.stage == Stage::Starting
    }

    /// This tick's steering, or none once it is over, wherever that is.
    pub fn steer(&mut self, link: &Link, tuning: &Tuning, player: &Player) -> Option<Steering> {
        self.ticks += 1;
        let is_aloft = player.footing == Footing::Air;
        match self.stage {
            _ if std::mem::replace(&mut self.life, player.life) != player.life => {
                self.enter(Stage::Flying);
                self.is_teleported = true;
            }
            Stage::Flying if !is_aloft => self.enter(Stage::Landed),
            Stage::Landed if is_aloft => self.enter(Stage::Flying),
            _ => {}
        }
        let steering = match self.stage {
            Stage::Starting => self.start(link, tuning, player)?,
            Stage::Climbing => self.climb(link, tuning, player),
            // After a teleport, its aim is far behind.
            Stage::Flying if self.is_teleported => Steering::default(),
            Stage::Flying => fly(link, tuning, player),
            Stage::Landed => self.settle(link, tuning, player)?,
        };
        let is_squeeze = matches!(link.how, Move::Squeeze(_));
        Some(
            steering.holding(Buttons::CROUCH, link.crouches && (is_squeeze || !self.is_starting())),
        )
    }

    fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        self.ticks = 0;
    }

    fn start(&mut self, link: &Link, tuning: &Tuning, player: &Player) -> Option<Steering> {
        let aim = Vec3::from(link.aim);
        let toward = |place: Vec3| (place - player.feet).truncate().normalize_or_zero();
        let is_at = |place: Vec3| (place - player.feet).truncate().length() < THERE;
        let is_aloft = player.footing == Footing::Air;
        let in_time = (self.ticks <= RUN_UP).then_some(());
        match &link.how {
            Move::Squeeze(places) => {
                while places.get(self.passed).is_some_and(|place| is_at((*place).into())) {
                    self.passed += 1;
                    self.ticks = 0;
                }
                let next = places.get(self.passed).map_or(aim, |place| (*place).into());
                in_time.filter(|()| !is_at(next)).map(|()| Steering::at(toward(next) * link.speed))
            }
            Move::Drop if is_aloft => self.take_off(fly(link, tuning, player)),
            Move::Drop => (self.ticks <= RUN_UP / 3 && !is_at(aim))
                .then(|| Steering::at(toward(aim) * link.speed)),
            Move::Jump { takeoff } => {
                let way = (aim - Vec3::from(link.start)).truncate().normalize_or_zero();
                let has_passed = (player.feet - Vec3::from(*takeoff)).truncate().dot(way) > -0.02;
                let is_standing_jump = *takeoff == link.start;
                if has_passed || is_standing_jump || is_aloft {
                    let run = Steering::at(toward(aim) * link.speed);
                    return self.take_off(run.holding(Buttons::JUMP, true));
                }
                in_time.map(|()| Steering::at(toward(aim) * link.speed))
            }
            Move::FromProp => self.take_off(Steering::at(toward(aim)).holding(Buttons::JUMP, true)),
            Move::Scramble => {
                let has_end = !link.trail.is_empty();
                let is_there = has_end && !is_aloft && player.feet.distance(link.end()) < 0.5;
                let hop = Steering::at(toward(aim) * link.speed).holding(Buttons::JUMP, true);
                (self.ticks <= 2 * RUN_UP && !is_there).then_some(hop)
            }
            Move::Bank if player.footing == Footing::Ground => self.take_off(Steering::default()),
            Move::Bank => {
                let ahead = toward(aim).extend(0.0);
                let is_facing =
                    player.look().truncate().normalize_or_zero().dot(toward(aim)) > 0.98;
                let stroke = Steering::at(toward(aim) * if is_facing { link.speed } else { 0.0 });
                let floats = player.footing == Footing::Swimming;
                (self.ticks <= 2 * RUN_UP)
                    .then(|| stroke.holding(Buttons::JUMP, floats).looking(ahead))
            }
            Move::Ladder { holds, inward } => {
                let steering = self.mount(holds.map(Vec3::from), (*inward).into(), player);
                (self.ticks <= 2 * RUN_UP).then_some(steering)
            }
            Move::Trigger { touch: how, .. } => {
                let velocity = player.velocity;
                let is_thrown =
                    velocity.z > 0.5 || velocity.truncate().length() > tuning.movement.sprint_speed;
                if is_aloft && is_thrown {
                    return self.take_off(fly(link, tuning, player));
                }
                Some(touch(*how, tuning, player, self.ticks))
            }
            Move::Ride { .. } => None,
        }
    }

    fn take_off(&mut self, steering: Steering) -> Option<Steering> {
        self.enter(Stage::Flying);
        Some(steering)
    }

    /// Gets onto a ladder.
    fn mount(&mut self, [from, to]: [Vec3; 2], inward: Vec2, player: &Player) -> Steering {
        let look = ladder_look(to.z > from.z, inward);
        let off = (from - player.feet).truncate();
        if to.z <= from.z {
            if player.footing == Footing::Air {
                self.enter(Stage::Climbing);
            }
            // It leans out backward only once it looks down, since a forward key then takes it down.
            let speed = if radians(player.pitch as u16) < -0.8 { CAREFUL } else { 0.0 };
            let way = if off.length() < THERE { -inward } else { off.normalize() };
            return Steering::at(way * speed).looking(look);
        }
        if off.dot(inward.perp()).abs() > THERE
            || off.dot(inward).abs() > 2.0 * THERE && self.ticks_at_ladder == 0
        {
            return Steering::at(off.normalize_or_zero() * CAREFUL).looking(look);
        }
        self.ticks_at_ladder += 1;
        if player.footing == Footing::Air {
            self.enter(Stage::Climbing);
        }
        let hangs_too_high = self.ticks_at_ladder > GRIPPING;
        Steering::at(inward * CAREFUL).looking(look).holding(Buttons::JUMP, hangs_too_high)
    }

    fn climb(&mut self, link: &Link, tuning: &Tuning, player: &Player) -> Steering {
        let Move::Ladder { holds: [from, to], inward } = link.how else {
            return Steering::default();
        };
        let (inward, goes_up) = (Vec2::from(inward), to[2] > from[2]);
        let off = (Vec3::from(link.aim) - Vec3::from(to)).truncate().normalize_or_zero();
        let is_over_top = goes_up && off.dot(inward) > 0.5;
        let exit = to[2] + if is_over_top { 0.0 } else { ABOVE_FLOOR };
        let is_there = match goes_up {
            true => player.feet.z >= exit,
            // At the foot of a ladder, the floor is right below.
            false => player.feet.z <= exit && Vec3::from(link.aim).distance(to.into()) > 0.6,
        };
        if is_there || player.footing != Footing::Air {
            self.enter(Stage::Flying);
            let kicks_off = is_there && off.dot(inward) < -0.5;
            if kicks_off {
                return Steering::default().holding(Buttons::JUMP, true);
            }
        }
        let speed = tuning.movement.walk_speed;
        Steering::at(inward * speed).looking(ladder_look(goes_up, inward))
    }

    fn settle(&self, link: &Link, tuning: &Tuning, player: &Player) -> Option<Steering> {
        let off = Vec3::from(link.aim) - player.feet;
        let distance = off.truncate().length();
        let goes_on = (THERE..LAST_STEPS).contains(&distance) && off.z.abs() < 0.6;
        let is_moving = player.velocity.length() > 1.0 && player.footing == Footing::Ground;
        if self.ticks > SETTLING || !goes_on && !is_moving {
            return None;
        }
        let place = if goes_on { link.aim.into() } else { player.feet };
        Some(Steering::to_stop_at(place, player, tuning.movement.walk_speed))
    }
}

fn ladder_look(goes_up: bool, inward: Vec2) -> Vec3 {
    inward.extend(if goes_up { 0.5 } else { -2.0 })
}

/// Steers in the air, so as to come down on the link's aim.
fn fly(link: &Link, tuning: &Tuning, player: &Player) -> Steering {
    if link.speed == 0.0 {
        return Steering::default();
    }
    let off = Vec3::from(link.aim) - player.feet;
    let rising = player.velocity.z;
    // If it will not get so high, that is the time to the top of its arc.
    let falling = (rising * rising - 2.0 * tuning.movement.gravity * off.z).max(0.0).sqrt();
    let seconds = ((rising + falling) / tuning.movement.gravity).max(0.05);
    let wish = (off.truncate() / seconds).clamp_length(LEAST_WISH, link.speed.max(LEAST_WISH));
    let wish = if wish.is_finite() { wish } else { Vec2::ZERO };
    let velocity = player.velocity.truncate();
    match link.how {
        // A pad's throw is slowed only by pulling back.
        Move::Trigger { .. }
            if velocity.dot(off.truncate()) > (off.truncate() / seconds).dot(off.truncate()) =>
        {
            Steering::at((wish - velocity).normalize_or_zero() * link.speed)
        }
        Move::Ladder { .. } => Steering::at(wish).looking(off.with_z(0.0)),
        _ => Steering::at(wish),
    }
}

/// Sets a sensor off or takes a pickup, from where its approach ends. `ticks` have passed since.
pub fn touch(how: Touch, tuning: &Tuning, player: &Player, ticks: u32) -> Steering {
    let aim_at = |place: [f32; 3], button: Buttons| {
        let way = (Vec3::from(place) - player.eye()).normalize_or(Vec3::X);
        Steering::default().looking(way).holding(button, player.look().dot(way) > TRUE_LOOK)
    };
    match how {
        Touch::Stand | Touch::Link(_) => Steering::default(),
        Touch::Jump => Steering::default().holding(Buttons::JUMP, ticks <= 1),
        Touch::Enter(place) => {
            let rise = place[2] - player.feet.z;
            let swims = player.footing == Footing::Swimming;
            let steering = Steering::to_stop_at(place.into(), player, tuning.movement.walk_speed);
            let steering =
                Steering { look: swims.then_some(player.look().with_z(0.0)), ..steering };
            steering.holding(if rise < 0.0 { Buttons::CROUCH } else { Buttons::JUMP }, swims)
        }
        Touch::Use(place) => {
            // One that is too high is jumped for.
            let is_near = player.eye().distance(place.into()) < tuning.use_reach;
            let steering = aim_at(place, Buttons::USE);
            if is_near { steering } else { Steering { buttons: Buttons::JUMP, ..steering } }
        }
        Touch::Shoot(place) => aim_at(place, Buttons::FIRE),
    }
}
