//! The client's side of the handshake: when to say hello, and with which cookie.

use std::time::Duration;

use crate::net::packet::Cookie;

const HELLO_PAUSE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Greeting {
    cookie: Cookie,
    challenged_at: Option<Duration>,
    sent_at: Option<Duration>,
}

impl Greeting {
    /// Takes a challenge's cookie, and returns whether it is a new one.
    pub fn answer(&mut self, now: Duration, cookie: Cookie) -> bool {
        let is_new = cookie != self.cookie;
        if is_new {
            *self = Self { cookie, challenged_at: Some(now), sent_at: None };
        }
        is_new
    }

    /// The time since the challenge. When the welcome comes, that is at least a round trip.
    pub fn elapsed(&self, now: Duration) -> Duration {
        now.saturating_sub(self.challenged_at.unwrap_or(now))
    }

    /// The cookie to say hello with, if it is time to.
    pub fn due(&mut self, now: Duration) -> Option<Cookie> {
        if self.sent_at.is_some_and(|then| now < then + HELLO_PAUSE) {
            return None;
        }
        self.sent_at = Some(now);
        Some(self.cookie)
    }
}
