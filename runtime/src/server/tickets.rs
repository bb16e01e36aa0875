//! Who may open a stream to the server. The gate gives tickets out, and the streams' threads check them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::net::keys::Ticket;
use crate::net::seal::SessionId;

/// A ticket lasts as long as its session holds it, so a download ends with a kick.
#[derive(Clone, Default)]
pub struct Tickets(Arc<Mutex<HashMap<SessionId, Weak<Ticket>>>>);

impl Tickets {
    pub fn add(&self, session: SessionId, ticket: &Arc<Ticket>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, ticket| ticket.strong_count() > 0);
        all.insert(session, Arc::downgrade(ticket));
    }

    pub fn get(&self, session: SessionId) -> Option<Weak<Ticket>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&session).cloned()
    }
}
