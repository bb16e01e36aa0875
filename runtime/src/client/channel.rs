//! The layer between a client and its socket: it gets a session from the server's gate, and seals and
//! opens datagrams. Like the client it does no I/O.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Ended, MOST_WAITING};
use crate::net::control::{Control, Dismissal, Knock, Offer};
use crate::net::keys::{Password, Proof, PublicKey};
use crate::net::packet::{Cookie, Packet};
use crate::net::seal::{self, Initiator, Met, Seal, SessionId};
use crate::net::{GOODBYES, REJOIN_TIMEOUT, TIMEOUT, tidy};

/// The interval between hellos, and between knocks until one is answered.
const RETRY_PAUSE: Duration = Duration::from_millis(200);
/// The interval between later knocks, which keep the session and ask for news of the level.
const KNOCK_PAUSE: Duration = Duration::from_millis(500);
/// After this much silence it asks for another session, in case the server has lost this one.
const RENEW_AFTER: Duration = Duration::from_secs(2);
/// Anybody on the path can forge a challenge, so each is answered, up to so many between two hellos.
const MOST_ANSWERS: u8 = 8;
/// The same goes for a refusal, so one is believed only when it has come so often, and no reply has
/// come for this much longer than the hello took.
const BELIEVED_AFTER: (u8, Duration) = (4, Duration::from_secs(1));

#[derive(Clone, Default)]
pub struct Credentials {
    pub password: Option<Password>,
    /// The only one that the server may have. With `None`, it is the first that it shows.
    pub key: Option<PublicKey>,
}

/// Why there is no session, and will be none.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Rebuff {
    #[error("the game needs a password.")]
    NeedsPassword,
    #[error("the password is wrong.")]
    WrongPassword,
    #[error(
        "the server's key has changed. Its owner may have set it up anew, or somebody is posing as it."
    )]
    KeyChanged(PublicKey),
    #[error(transparent)]
    Ended(Ended),
}

struct Attempt {
    initiator: Initiator,
    started: Duration,
    cookie: Option<Cookie>,
    next_hello: Duration,
    answers_left: u8,
    refusal: Option<Refusal>,
}

struct Refusal {
    why: String,
    count: u8,
    believed_at: Duration,
}

struct Session {
    seal: Seal,
    proof: Option<Proof>,
    /// That of its last offer, or 0 until it has been let in.
    revision: u32,
    next_knock: Duration,
}

pub struct Channel {
    credentials: Credentials,
    attempt: Option<Attempt>,
    session: Option<Session>,
    /// The latest, and the session that its ticket is for.
    offer: Option<(SessionId, Offer)>,
    rebuff: Option<Rebuff>,
    started: Option<Duration>,
    heard_at: Option<Duration>,
    /// Whether it may do without a seal, and whether it does.
    may_be_plain: bool,
    is_plain: bool,
    outbox: VecDeque<Vec<u8>>,
}

impl Rebuff {
    /// Whether the server was there, and judged us or was judged.
    pub(crate) fn is_refusal(&self) -> bool {
        !matches!(self, Self::Ended(why) if !matches!(why, Ended::Refused(_)))
    }
}

impl From<Rebuff> for Ended {
    fn from(rebuff: Rebuff) -> Self {
        match rebuff {
            Rebuff::Ended(why) => why,
            other => Self::Refused(other.to_string()),
        }
    }
}

impl From<Dismissal> for Rebuff {
    fn from(dismissal: Dismissal) -> Self {
        match dismissal {
            Dismissal::NeedsPassword => Self::NeedsPassword,
            Dismissal::WrongPassword => Self::WrongPassword,
            Dismissal::Stopped => Self::Ended(Ended::Stopped),
            Dismissal::Refused(why) => Self::Ended(Ended::Refused(tidy(&why, usize::MAX))),
        }
    }
}

impl Channel {
    pub fn new(credentials: Credentials) -> Self {
        Self {
            credentials,
            attempt: None,
            session: None,
            offer: None,
            rebuff: None,
            started: None,
            heard_at: None,
            may_be_plain: false,
            is_plain: false,
            outbox: VecDeque::new(),
        }
    }

    /// For version 1's callers, whose server may be a bare one on a socket of their own.
    pub(crate) fn or_plain() -> Self {
        Self { may_be_plain: true, ..Self::new(Credentials::default()) }
    }

    /// Whether the game's datagrams get through.
    pub(crate) fn is_open(&self) -> bool {
        self.offer.is_some() || self.is_plain
    }

    /// With the server's key, once that is known.
    pub(crate) fn credentials(&self) -> &Credentials {
        &self.credentials
    }

    /// It has one from when it is let in.
    pub fn offer(&self) -> Option<&(SessionId, Offer)> {
        self.offer.as_ref()
    }

    pub fn rebuff(&self) -> Option<&Rebuff> {
        self.rebuff.as_ref()
    }

    /// Why it has not got in, for one who will wait no longer.
    pub(crate) fn give_up(&self) -> Rebuff {
        match self.attempt.as_ref().and_then(|attempt| attempt.refusal.as_ref()) {
            Some(refusal) => Dismissal::Refused(refusal.why.clone()).into(),
            None if self.offer.is_some() => Rebuff::Ended(Ended::Silence),
            None => Rebuff::Ended(Ended::NoAnswer),
        }
    }

    /// Returns the game's datagram that it holds, if it holds one.
    pub fn receive(&mut self, now: Duration, datagram: &[u8]) -> Option<Vec<u8>> {
        if self.rebuff.is_some() {
            return None;
        } else if self.is_plain {
            return Some(datagram.into());
        }
        let Some(plain) = self.session.as_mut().and_then(|it| it.seal.open(datagram)) else {
            self.shake_hands(now, datagram);
            return None;
        };
        self.heard_at = Some(now);
        self.attempt = None;
        if !Control::is_one(&plain) {
            return Some(plain);
        }
        let session = self.session.as_mut()?;
        match Control::decode(&plain)? {
            Control::Offer(offer) if offer.revision > session.revision => {
                session.revision = offer.revision;
                self.offer = Some((session.seal.id(), *offer));
            }
            Control::Dismissal(why) => self.rebuff = Some(why.into()),
            _ => {}
        }
        None
    }

    fn shake_hands(&mut self, now: Duration, datagram: &[u8]) {
        let Some(attempt) = &mut self.attempt else { return };
        if let Some(Met { seal, key, needs_password }) = attempt.initiator.finish(datagram) {
            self.attempt = None;
            // Before any proof of the password has been sent.
            if *self.credentials.key.get_or_insert(key) != key {
                self.rebuff = Some(Rebuff::KeyChanged(key));
                return;
            }
            let password = self.credentials.password.as_ref().filter(|_| needs_password);
            let proof = password.map(|password| password.proof(key, &seal.binding));
            self.session = Some(Session { seal, proof, revision: 0, next_knock: now });
            self.heard_at = Some(now);
            return;
        }
        match Packet::decode(datagram).filter(|(nonce, _)| *nonce == attempt.initiator.nonce()) {
            Some((_, Packet::Challenge(cookie))) if attempt.answers_left > 0 => {
                if attempt.cookie.replace(cookie).is_none() && self.session.is_none() {
                    self.heard_at = Some(now);
                }
                attempt.answers_left -= 1;
                let hello = attempt.initiator.hello(cookie);
                self.post(hello);
            }
            Some((_, Packet::Refusal(why)))
                if why == seal::UNSEALED_SERVER && self.may_be_plain =>
            {
                self.is_plain = self.session.is_none();
            }
            Some((_, Packet::Refusal(why))) => match &mut attempt.refusal {
                Some(earlier) if earlier.why == why => {
                    earlier.count = earlier.count.saturating_add(1)
                }
                other => {
                    let believed_at = now + now.saturating_sub(attempt.started) + BELIEVED_AFTER.1;
                    *other = Some(Refusal { why, count: 1, believed_at });
                }
            },
            _ => {}
        }
    }

    /// Call it often. It sends whatever is due.
    pub fn update(&mut self, now: Duration) {
        if self.rebuff.is_some() || self.is_plain {
            return;
        }
        let waited = now.saturating_sub(*self.started.get_or_insert(now));
        let silence = now.saturating_sub(*self.heard_at.get_or_insert(now));
        let refusal = self.attempt.as_ref().and_then(|attempt| attempt.refusal.as_ref());
        let is_refused =
            refusal.is_some_and(|it| it.count >= BELIEVED_AFTER.0 && now >= it.believed_at);
        let is_too_late = match self.offer {
            Some(_) => silence > REJOIN_TIMEOUT,
            None => silence > TIMEOUT || waited > 2 * TIMEOUT,
        };
        if is_refused || is_too_late {
            self.rebuff = Some(self.give_up());
            return;
        }
        if self.attempt.is_none() && (self.session.is_none() || silence > RENEW_AFTER) {
            self.attempt = Attempt::new(now);
        }
        if let Some(attempt) = self.attempt.as_mut().filter(|it| now >= it.next_hello) {
            attempt.next_hello = now + RETRY_PAUSE;
            attempt.answers_left = MOST_ANSWERS;
            let hello = attempt.initiator.hello(attempt.cookie.unwrap_or_default());
            self.post(hello);
        }
        if let Some(session) = self.session.as_mut().filter(|it| now >= it.next_knock) {
            let is_in = session.revision > 0;
            session.next_knock = now + if is_in { KNOCK_PAUSE } else { RETRY_PAUSE };
            let knock = Knock {
                proof: session.proof.filter(|_| !is_in),
                is_new: self.offer.is_none(),
                revision: session.revision,
            };
            self.send(&Control::Knock(knock).encode());
        }
    }

    /// With no session, it is lost.
    pub fn send(&mut self, plain: &[u8]) {
        if self.is_plain {
            self.post(plain.into());
        } else if let Some(datagram) = self.session.as_mut().and_then(|it| it.seal.seal(plain)) {
            self.post(datagram);
        }
    }

    fn post(&mut self, datagram: Vec<u8>) {
        if self.outbox.len() < 2 * MOST_WAITING {
            self.outbox.push_back(datagram);
        }
    }

    pub fn leave(&mut self) {
        for _ in 0..GOODBYES {
            self.send(&Control::Leave.encode());
        }
        self.rebuff.get_or_insert(Rebuff::Ended(Ended::Left));
    }

    pub fn poll_transmit(&mut self) -> Option<Vec<u8>> {
        self.outbox.pop_front()
    }
}

impl Attempt {
    fn new(now: Duration) -> Option<Self> {
        Some(Self {
            initiator: Initiator::new().ok()?,
            started: now,
            cookie: None,
            next_hello: now,
            answers_left: 0,
            refusal: None,
        })
    }
}
