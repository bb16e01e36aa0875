//! Runs bots as real clients, each on a socket of its own.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec3;
use serde_json::{Value, json};

use super::Skill;
use super::mind::Mind;
use crate::baked::Baked;
use crate::client::connection::Connection;
use crate::client::{Client, Ended};
use crate::following::Following;
use crate::game::systems::Systems;
use crate::log;
use crate::net::link::Conditions;
use crate::net::socket;
use crate::routes::Routes;
use crate::sim::{Map, PlayerId};

/// How many of a process's bots run prediction, which is most of a bot's CPU cost.
const PREDICTING: usize = 8;
/// The sleep between polls. It is well under a tick, so that simulated delays stay accurate.
const PAUSE: Duration = Duration::from_millis(4);

pub struct Crowd {
    pub server: SocketAddr,
    pub count: u8,
    pub fight: bool,
    pub conditions: Conditions,
    pub duration: Option<Duration>,
}

struct Bot {
    name: String,
    connection: Connection,
    mind: Option<Mind>,
    /// When it joined, and when it was last in the game.
    played: Option<(Duration, Duration)>,
    /// Its last position, and the number of the life that it was in.
    last: Option<(Vec3, u8)>,
    metres: f32,
    ended: Option<Ended>,
}

impl Crowd {
    /// Returns the statistics, and what went wrong first, if anything did.
    pub fn run(&self, baked: Baked, stop: &AtomicBool) -> Result<(Value, Option<anyhow::Error>)> {
        self.run_at((Skill::default(), &Systems::default()), baked, stop)
    }

    pub(crate) fn run_at(
        &self,
        (skill, systems): (Skill, &Systems),
        baked: Baked,
        stop: &AtomicBool,
    ) -> Result<(Value, Option<anyhow::Error>)> {
        let level = baked.level(None)?;
        let map = level.map.clone();
        let mut routes = Routes::open(&baked, &map);
        let bot = |at: u8| {
            let name = format!("Bot {}", at + 1);
            let client = Client::new(
                map.clone(),
                &name,
                u64::from_le_bytes(socket::secret()?),
                usize::from(at) < PREDICTING,
            )
            .with_systems(systems);
            let connection = Connection::open(self.server, client, self.conditions, at.into())?;
            Ok(Bot {
                name,
                connection,
                mind: None,
                played: None,
                last: None,
                metres: 0.0,
                ended: None,
            })
        };
        let mut bots: Vec<Bot> = (0..self.count).map(bot).collect::<Result<_>>()?;
        let start = Instant::now();
        let mut following = Following::new(baked, level);
        let mut failure = None;
        while !stop.load(Relaxed)
            && self.duration.is_none_or(|most| start.elapsed() < most)
            && bots.iter().any(|bot| bot.ended.is_none())
            && failure.is_none()
        {
            let is_elsewhere = routes.name != following.baked.name;
            if is_elsewhere {
                routes = Routes::open(&following.baked, &following.baked.level(None)?.map);
            }
            let has_new_routes = routes.follow() || is_elsewhere;
            for bot in bots.iter_mut().filter(|bot| bot.ended.is_none()) {
                let now = start.elapsed();
                bot.mind.take_if(|_| has_new_routes);
                bot.step(now, |map, id| {
                    Mind::new(map, id, self.fight, skill, routes.current.clone())
                });
                match following.follow(now, &mut bot.connection.client) {
                    Ok(changed) => drop(bot.mind.take_if(|_| changed)),
                    Err(error) => failure = Some(error.into()),
                }
            }
            std::thread::sleep(PAUSE);
        }
        log::flush();
        let unanswered = bots.iter().all(|bot| bot.played.is_none()) && !stop.load(Relaxed);
        let ended = bots
            .iter()
            .filter_map(|bot| bot.ended.clone())
            .find(|why| *why != Ended::Stopped)
            .or(unanswered.then_some(Ended::NoAnswer));
        Ok((
            json!({"bots": Vec::from_iter(bots.iter().enumerate().map(|(at, bot)| bot.stats(at < PREDICTING)))}),
            failure.or(ended.map(Into::into)),
        ))
    }
}

impl Bot {
    fn step(&mut self, now: Duration, new_mind: impl FnOnce(Arc<Map>, PlayerId) -> Mind) {
        self.connection.receive(now);
        let client = &mut self.connection.client;
        let map = client.map().clone();
        if let Some(id) = client.id() {
            if self.played.is_none() {
                log::post(format_args!("{} joined", self.name));
            }
            self.played = Some((self.played.map_or(now, |(joined, _)| joined), now));
            self.mind.get_or_insert_with(|| new_mind(map, id)).look(now, client);
        }
        client.update(now, |own| {
            let before =
                self.last.replace((own.feet, own.life)).filter(|(_, life)| *life == own.life);
            self.metres += before.map_or(0.0, |(feet, _)| (own.feet - feet).truncate().length());
            self.mind.as_mut().map(|mind| mind.think(own)).unwrap_or_default()
        });
        if let Some(news) = client.poll_link_news() {
            log::post(format_args!("{}: {news}", self.name));
        }
        self.ended =
            client.ended().cloned().inspect(|why| log::post(format_args!("{}: {why}", self.name)));
        self.connection.send(now);
    }

    fn stats(&self, predicts: bool) -> Value {
        let stats = self.connection.client.stats;
        let seconds = self.played.map_or(0.0, |(from, to)| (to - from).as_secs_f64());
        json!({
            "joined": self.played.is_some(),
            "bytes_down_per_s": if seconds > 0.0 { stats.bytes_down as f64 / seconds } else { 0.0 },
            "predicts": predicts,
            "corrections": stats.corrections,
            "starved": stats.starved,
            "metres_walked": self.metres,
            "round_trip_ms": stats.round_trip.as_secs_f64() * 1000.0,
        })
    }
}
