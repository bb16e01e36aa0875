//! A game of bots, and a log of it.

use foldhash::HashSet;
use glam::Vec3;
use schemas::navigation::{Polygon, Subject};
use schemas::player::HEIGHT;
use simulation::brain::{Brain, Progress};
use simulation::game::Arrival;
use simulation::nav::{Nav, UNDERFOOT};
use simulation::sim::{DT, Event, Footing, Player, Scratch, TICKS_PER_SECOND};

use super::{Fall, Options, Place, Start, Stuck, place, rounded};
use crate::{Cancelled, Watch};

/// A bot that stays within this many metres of one place is stuck, unless it is fighting, or waiting
/// for a door or a lift.
const STILL: f32 = 1.0;
/// That is reported from so many seconds on.
const STUCK: f32 = 5.0;
/// For the first of so many parts of the time, the bots only explore.
const TRUCE: u32 = 3;
/// A trail has a place for each so many ticks.
const TRAIL_TICKS: u32 = 6;

#[derive(Default)]
pub struct Log {
    pub stuck: Vec<Stuck>,
    pub longest_stuck: f32,
    pub fell: Vec<Fall>,
    pub deaths: Vec<Place>,
    pub touched: HashSet<Subject>,
    pub trails: Vec<Vec<Vec3>>,
}

struct Bot {
    brain: Brain,
    life: u8,
    trail: Vec<Vec3>,
    last_stood: Vec3,
    /// Where it has stayed near to, and for how many ticks.
    anchor: (Vec3, u32),
    is_in_trap: bool,
}

pub fn play(
    Start { map, nav, mut game, mut state }: Start<'_>,
    options: Options,
    watch: Watch<'_>,
) -> Result<Log, Cancelled> {
    let mut bots = Vec::new();
    for id in 0..options.bots {
        game.admit(map, &mut state, (id, None), Arrival::Apart);
        let Player { feet, life, .. } = state.players[&id];
        let brain = Brain::new(id, options.skill, options.seed);
        bots.push(Bot {
            brain,
            life,
            trail: Vec::new(),
            last_stood: feet,
            anchor: (feet, 0),
            is_in_trap: false,
        });
    }
    let mut log = Log::default();
    let mut scratch = Scratch::default();
    let ticks = options.seconds * TICKS_PER_SECOND;
    for tick in 0..ticks {
        if !watch(tick as f32 / ticks as f32) {
            return Err(Cancelled);
        }
        // With one spawn, a fight from the start would keep them all beside it.
        for bot in &mut bots {
            bot.brain.fights = tick >= ticks / TRUCE;
        }
        let inputs =
            game.run_brains(map, &state, (0..).zip(bots.iter_mut().map(|bot| &mut bot.brain)));
        for event in game.tick(map, &mut state, &inputs, &[], &mut scratch) {
            let Event::Death { victim, .. } = event else { continue };
            let Some(bot) = bots.get(usize::from(victim)) else { continue };
            let feet = state.players[&victim].feet;
            match feet.z + HEIGHT < map.setup.bounds.min[2] {
                true => log
                    .fell
                    .push(Fall { position: place(bot.last_stood), at: rounded(tick as f32 * DT) }),
                false => log.deaths.push(place(feet)),
            }
        }
        for (bot, id) in bots.iter_mut().zip(0..) {
            bot.observe(nav.view(), &state.players[&id], tick, &mut log);
        }
        let taken = map.pickups_taken(&state.cells).zip(0..).filter(|(is_taken, _)| *is_taken);
        log.touched.extend(taken.map(|(_, pickup)| Subject::Pickup(pickup)));
        let on = state.cells.iter().zip(0..).filter(|(cell, _)| cell.on);
        log.touched.extend(on.map(|(_, node)| Subject::Sensor(node)));
    }
    for mut bot in bots {
        bot.get_going(Vec3::ZERO, ticks, &mut log);
        log.trails.push(bot.trail);
    }
    Ok(log)
}

impl Bot {
    fn observe(&mut self, nav: Nav<'_>, own: &Player, tick: u32, log: &mut Log) {
        if std::mem::replace(&mut self.life, own.life) != own.life {
            log.trails.push(std::mem::take(&mut self.trail));
        }
        if own.footing != Footing::Air {
            self.last_stood = own.feet;
        }
        if tick.is_multiple_of(TRAIL_TICKS) && own.is_alive() {
            self.trail.push(own.feet);
        }
        // In a trap it is stuck, however it paces about.
        let is_trap = |polygon: &Polygon| polygon.is(Polygon::TRAP);
        let is_in_trap = nav
            .ground
            .locate(self.last_stood, UNDERFOOT, |_| true)
            .is_some_and(|it| is_trap(nav.ground.polygon(it)));
        let is_excused = self.brain.is_fighting() || self.brain.progress() == Progress::Waiting;
        let has_moved = {
            let off = own.feet - self.anchor.0;
            // Jumping on the spot gets it nowhere.
            off.truncate().length() > STILL || off.z.abs() > 2.0 * STILL
        };
        if !own.is_alive() || is_in_trap != self.is_in_trap || !is_in_trap && has_moved {
            self.get_going(own.feet, tick, log);
            self.is_in_trap = is_in_trap && own.is_alive();
        } else if is_in_trap || !is_excused {
            self.anchor.1 += 1;
        }
    }

    /// Ends a stay, and logs it if it was long.
    fn get_going(&mut self, feet: Vec3, tick: u32, log: &mut Log) {
        let (anchor, ticks) = std::mem::replace(&mut self.anchor, (feet, 0));
        let seconds = ticks as f32 * DT;
        log.longest_stuck = log.longest_stuck.max(seconds);
        if seconds >= STUCK {
            let at = rounded((tick - ticks) as f32 * DT);
            log.stuck.push(Stuck {
                position: place(anchor),
                at,
                seconds: rounded(seconds),
                in_trap: self.is_in_trap,
            });
        }
    }
}
