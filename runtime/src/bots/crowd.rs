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
use crate::client::connection::Connection;
use crate::client::uplink::Uplink;
use crate::client::{Client, Ended, Stats};
use crate::fetch::{Fetcher, Sources};
use crate::following::Following;
use crate::game::systems::Systems;
use crate::joining::{Destination, Joining};
use crate::log;
use crate::net::link::Conditions;
use crate::net::socket;
use crate::routes::Routes;
use crate::sim::{Map, PlayerId};

/// How many of a process's bots run prediction, which is most of a bot's CPU cost.
const PREDICTING: u8 = 8;
/// The sleep between polls. It is well under a tick, so that simulated delays stay accurate.
const PAUSE: Duration = Duration::from_millis(4);
/// The interval between lines on how far a download is.
const REPORT_PAUSE: Duration = Duration::from_secs(2);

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

/// What the released [`Crowd`] has no fields for.
pub(crate) struct Errand<'a> {
    pub destination: Destination,
    pub sources: Sources,
    pub skill: Skill,
    pub systems: &'a Systems,
}

impl Crowd {
    /// Returns the statistics, and what went wrong first, if anything did.
    pub(crate) fn run_at(
        &self,
        Errand { destination, sources, skill, systems }: Errand<'_>,
        stop: &AtomicBool,
    ) -> Result<(Value, Option<anyhow::Error>)> {
        let mut joining = Joining::start(destination, sources, systems)?;
        let failure = self.wait_for_level(&mut joining, stop).err();
        let fetched = joining.fetcher.fetched();
        let Some((uplink, mut following)) = joining.finish().filter(|_| failure.is_none()) else {
            let absent = (0..self.count).map(|at| stats(at, Stats::default(), None, 0.0));
            return Ok((
                json!({"bots": Vec::from_iter(absent), "bytes_fetched": fetched}),
                failure,
            ));
        };
        let mut bots = self.seat(uplink, &following, systems)?;
        let failure = self.play(&mut bots, &mut following, skill, stop).err();
        log::flush();

        let unanswered = bots.iter().all(|bot| bot.played.is_none()) && !stop.load(Relaxed);
        let ended = bots
            .iter()
            .filter_map(|bot| bot.ended.clone())
            .find(|why| *why != Ended::Stopped)
            .or(unanswered.then_some(Ended::NoAnswer));
        let each = bots.iter().zip(0..);
        let each =
            each.map(|(bot, at)| stats(at, bot.connection.client.stats, bot.played, bot.metres));
        Ok((
            json!({"bots": Vec::from_iter(each), "bytes_fetched": following.fetcher().map(Fetcher::fetched)}),
            failure.or(ended.map(Into::into)),
        ))
    }

    /// A download takes none of the crowd's time.
    fn wait_for_level(&self, joining: &mut Joining, stop: &AtomicBool) -> Result<()> {
        let start = Instant::now();
        let mut next_report = REPORT_PAUSE;
        while !stop.load(Relaxed) && !joining.poll()? {
            let channel = &joining.uplink.channel;
            if channel.offer().is_none() && self.duration.is_some_and(|most| start.elapsed() > most)
            {
                return Err(channel.give_up().into());
            }
            if let Some(progress) =
                joining.fetcher.progress().filter(|_| start.elapsed() > next_report)
            {
                next_report = start.elapsed() + REPORT_PAUSE;
                log::post(progress);
            }
            std::thread::sleep(PAUSE);
        }
        Ok(())
    }

    /// The first bot takes the link by which the level came.
    fn seat(&self, first: Uplink, following: &Following, systems: &Systems) -> Result<Vec<Bot>> {
        let credentials = first.channel.credentials().clone();
        let mut uplinks = vec![first];
        for at in 1..self.count {
            uplinks.push(Uplink::open(
                self.server,
                credentials.clone(),
                self.conditions,
                at.into(),
            )?);
        }
        let bot = |(uplink, at): (Uplink, u8)| {
            let name = format!("Bot {}", at + 1);
            let nonce = u64::from_le_bytes(socket::secret()?);
            let client = Client::new(following.level.map.clone(), &name, nonce, at < PREDICTING);
            let connection = Connection::over(uplink, client.with_systems(systems).following());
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
        uplinks.into_iter().zip(0..self.count).map(bot).collect()
    }

    fn play(
        &self,
        bots: &mut [Bot],
        following: &mut Following,
        skill: Skill,
        stop: &AtomicBool,
    ) -> Result<()> {
        let mut routes = Routes::open(&following.baked, &following.level.map);
        let start = Instant::now();
        while !stop.load(Relaxed)
            && self.duration.is_none_or(|most| start.elapsed() < most)
            && let Some(first) = bots.iter().find(|bot| bot.ended.is_none())
        {
            following.follow(&first.connection.uplink)?;
            let is_elsewhere = !routes.baked.is_beside(&following.baked);
            if is_elsewhere {
                routes = Routes::open(&following.baked, &following.level.map);
            }
            let has_new_routes = routes.follow() || is_elsewhere;
            for bot in bots.iter_mut().filter(|bot| bot.ended.is_none()) {
                if following.supply(&mut bot.connection.client) || has_new_routes {
                    bot.mind = None;
                }
                bot.step(start.elapsed(), |map, id| {
                    Mind::new(map, id, self.fight, skill, routes.current.clone())
                });
            }
            std::thread::sleep(PAUSE);
        }
        Ok(())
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
}

fn stats(at: u8, stats: Stats, played: Option<(Duration, Duration)>, metres: f32) -> Value {
    let seconds = played.map_or(0.0, |(from, to)| (to - from).as_secs_f64());
    json!({
        "joined": played.is_some(),
        "bytes_down_per_s": if seconds > 0.0 { stats.bytes_down as f64 / seconds } else { 0.0 },
        "predicts": at < PREDICTING,
        "corrections": stats.corrections,
        "starved": stats.starved,
        "metres_walked": metres,
        "round_trip_ms": stats.round_trip.as_secs_f64() * 1000.0,
    })
}
