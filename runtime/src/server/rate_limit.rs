//! Limits how often something may happen: by the clock for each address, or by ticks within a game.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

const MINUTE: Duration = Duration::from_secs(60);

/// What stands for one user's addresses. With IPv6, each has all that share the first 64 bits.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(long) if !long.is_loopback() => {
            Ipv6Addr::from_bits(long.to_bits() >> 64 << 64).into()
        }
        address => address,
    }
}

/// On what comes from each address. A minute's worth may come at once.
pub struct RateLimit {
    cost: Duration,
    /// When each address will have fully recovered.
    paid_at: HashMap<IpAddr, Duration>,
    next_sweep: Duration,
}

impl RateLimit {
    pub fn per_minute(count: u32) -> Self {
        Self { cost: MINUTE / count.max(1), paid_at: HashMap::new(), next_sweep: Duration::ZERO }
    }

    pub fn is_spent(&self, now: Duration, from: IpAddr) -> bool {
        self.paid_at.get(&network_of(from)).is_some_and(|then| *then + self.cost > now + MINUTE)
    }

    pub fn spend(&mut self, now: Duration, from: IpAddr) {
        if now >= self.next_sweep {
            self.next_sweep = now + MINUTE;
            self.paid_at.retain(|_, then| *then > now);
        }
        let then = self.paid_at.entry(network_of(from)).or_default();
        *then = (now.max(*then) + self.cost).min(now + MINUTE);
    }
}

#[derive(Clone, Copy, Default)]
pub struct TickLimit {
    /// The tick at which it will have fully recovered.
    paid_at: u64,
}

impl TickLimit {
    /// Counts one more if that is allowed: one in each `interval` on average, and `burst` at once.
    pub fn try_spend(&mut self, tick: u64, interval: u64, burst: u64) -> bool {
        let paid_at = self.paid_at.max(tick) + interval;
        let is_allowed = paid_at <= tick + burst * interval;
        if is_allowed {
            self.paid_at = paid_at;
        }
        is_allowed
    }
}
