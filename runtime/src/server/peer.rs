//! What the server keeps for one client: its commands, and what it has been told.

use std::collections::VecDeque;
use std::time::Duration;

use super::admission::Claim;
use super::rate_limit::TickLimit;
use super::sent::SentSnapshot;
use super::snapshot::Interest;
use crate::net::packet::{Chat, Input, Sent};
use crate::net::records::{Kind, Standing, Status};
use crate::net::server_socket::Route;
use crate::net::snapshot::Record;
use crate::net::{COMMAND_WINDOW, HISTORY, INTERPOLATION_TICKS, widen};
use crate::sim::{Command, Score, TICKS_PER_SECOND};

/// After this many ticks with no command, the player is stepped with an idle one.
const PATIENCE: u32 = TICKS_PER_SECOND / 2;
/// The furthest that lag compensation rewinds a shot, in ticks.
const MOST_REWIND: f64 = TICKS_PER_SECOND as f64 / 2.0;
/// The rewind that is allowed beyond the measured latency, in ticks.
const REWIND_SLACK: f64 = 6.0;
const MOST_NOTICES: usize = 32;
/// The most lines of chat that may come in one burst.
const CHAT_BURST: u64 = 4;

pub struct Peer {
    pub route: Route,
    pub claim: Claim,
    pub joined: u64,
    pub heard_at: Duration,
    pub resident: bool,
    pub name: String,
    last_standing: Record,
    pub status: Status,
    pub interest: Interest,
    /// The snapshots from the newest acknowledged one on, oldest first.
    pub sent: VecDeque<(u64, SentSnapshot)>,
    pub acked: Option<u64>,
    /// The time from sending a snapshot to its acknowledgement, in ticks. It rises at once and
    /// decays slowly.
    pub round_trip: f32,
    /// That time as it was last measured, and the least that it has been.
    measured: Option<(u64, u64)>,
    /// Unacknowledged notices, numbered from `first_notice`.
    pub notices: VecDeque<Record>,
    pub first_notice: u16,
    commands: VecDeque<Sent>,
    last: Command,
    silent_ticks: u32,
    chat_limit: TickLimit,
}

impl Peer {
    pub fn new(now: Duration, route: Route, claim: Claim, name: String, tick: u64) -> Self {
        Self {
            route,
            claim,
            joined: tick,
            heard_at: now,
            resident: false,
            name,
            last_standing: Record::default(),
            status: Status { next_command: tick as u16, ..Status::default() },
            interest: Interest::default(),
            sent: VecDeque::new(),
            acked: None,
            round_trip: 0.0,
            measured: None,
            notices: VecDeque::new(),
            first_notice: 0,
            commands: VecDeque::new(),
            last: Command::default(),
            silent_ticks: 0,
            chat_limit: TickLimit::default(),
        }
    }

    /// Takes over from the same client's last connection. Its limits go on, or joining again would
    /// be a way round them.
    pub fn succeed(&mut self, old: &Self) {
        self.name.clone_from(&old.name);
        self.resident = old.resident;
        self.last = old.last;
        self.silent_ticks = old.silent_ticks;
        self.chat_limit = old.chat_limit;
    }

    /// Takes in an input packet, and returns its line of chat if that is new and within the rate
    /// limit. A packet with nothing new in it, such as a replayed one, changes nothing.
    pub fn take_input(
        &mut self,
        now: Duration,
        (tick, chat_ticks): (u64, u64),
        input: Input,
    ) -> Option<Chat> {
        let known = self
            .status
            .next_command
            .wrapping_add(self.commands.len() as u16)
            .wrapping_sub(input.first);
        let waiting = self.commands.len();
        self.commands
            .extend(input.commands.into_iter().skip(known.into()).take(COMMAND_WINDOW - waiting));
        let ack = input
            .ack
            .map(|ack| widen(ack, tick))
            .filter(|ack| Some(*ack) > self.acked && *ack <= tick);
        if ack.is_none() && self.commands.len() == waiting {
            return None;
        }
        self.heard_at = now;
        self.interest.hear(input.predicts, input.wanted);
        if let Some(ack) = ack {
            self.acknowledge(ack, tick);
        }
        let chat = input.chat.filter(|chat| chat.number == self.status.heard.wrapping_add(1))?;
        self.status.heard = chat.number;
        self.chat_limit.try_spend(tick, chat_ticks, CHAT_BURST).then_some(chat)
    }

    fn acknowledge(&mut self, ack: u64, tick: u64) {
        let measured = (tick - ack).min(HISTORY);
        self.measured =
            Some((measured, self.measured.map_or(measured, |(_, it)| it.min(measured))));
        self.acked = Some(ack);
        self.round_trip = (measured as f32).max(self.round_trip * 0.98);
        while self.sent.pop_front_if(|(sent, _)| *sent < ack).is_some() {}
        if let Some((_, snapshot)) = self.sent.front().filter(|(sent, _)| *sent == ack) {
            while !self.notices.is_empty()
                && snapshot.own.records.get(Kind::Notice.key(self.first_notice)).is_some()
            {
                self.notices.pop_front();
                self.first_notice = self.first_notice.wrapping_add(1);
            }
        }
    }

    /// In ticks.
    pub fn queueing_delay(&self) -> Option<u64> {
        self.measured.map(|(last, least)| last - least)
    }

    /// The command for this tick. A missing one is never guessed.
    pub fn next_command(&mut self) -> Option<Sent> {
        self.status.waiting = self.commands.len() as u8;
        if let Some(sent) = self.commands.pop_front() {
            self.status.next_command = self.status.next_command.wrapping_add(1);
            // Each command cancels only one tick of silence, so a client that trickles commands can
            // slow its fall by half at most.
            self.last = sent.command;
            self.silent_ticks = self.silent_ticks.saturating_sub(1);
            return Some(sent);
        }
        self.status.starved = self.status.starved.wrapping_add(1);
        self.interest.mark_all_mispredicted();
        let idle = self.silent_ticks == PATIENCE;
        self.silent_ticks = (self.silent_ticks + 1).min(PATIENCE);
        let command = Command { yaw: self.last.yaw, pitch: self.last.pitch, ..Command::default() };
        idle.then_some(Sent { command, ..Sent::default() })
    }

    /// The scoreboard's record. It reuses one `Arc` while unchanged, so snapshots compare pointers.
    pub fn standing_record(&mut self, Score { kills, deaths }: Score) -> Record {
        let record = Standing { name: self.name.clone(), kills, deaths }.record();
        if record != self.last_standing {
            self.last_standing = record;
        }
        self.last_standing.clone()
    }

    /// The furthest that this client's shots may be rewound, in ticks.
    pub fn most_rewind(&self) -> f64 {
        (f64::from(self.round_trip)
            + f64::from(self.status.waiting)
            + INTERPOLATION_TICKS
            + REWIND_SLACK)
            .min(MOST_REWIND)
    }

    pub fn notify(&mut self, notice: Record) {
        if self.notices.len() == MOST_NOTICES {
            self.notices.pop_front();
            self.first_notice = self.first_notice.wrapping_add(1);
        }
        self.notices.push_back(notice);
    }

    /// Resets for a new world, in which no earlier snapshot can be a baseline.
    pub fn forget_bodies(&mut self) {
        self.sent.clear();
        self.interest = Interest::default();
    }
}
