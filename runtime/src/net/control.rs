//! What the two ends of a session tell each other beside the game. Each message is a zero and then
//! its postcard encoding. A client knocks again and again, and the server answers each knock.

use schemas::sections::Mode;
use serde::{Deserialize, Serialize};

use super::keys::{Proof, Ticket};
use super::listing::Listing;

/// No packet of the game starts with it.
const MARK: u8 = 0;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Control {
    Knock(Knock),
    /// From a client that is done with the session.
    Leave,
    Offer(Box<Offer>),
    /// The client has the latest offer.
    Unchanged,
    Dismissal(Dismissal),
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Knock {
    /// It is sent until the client has been let in.
    pub proof: Option<Proof>,
    /// Whether it has yet to play, and so is spared a download if there is no seat.
    pub is_new: bool,
    /// That of the offer which it has, or 0.
    pub revision: u32,
}

/// What a client is told once it has been let in, and whenever the level changes.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Offer {
    /// From 1 up.
    pub revision: u32,
    pub ticket: Ticket,
    /// That of the systems that the server's game adds.
    pub signature: i32,
    /// The word of the mode that the host chose in place of each level's own.
    pub mode: Option<String>,
    pub listing: Listing,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Dismissal {
    NeedsPassword,
    WrongPassword,
    Stopped,
    Refused(String),
}

impl Offer {
    pub fn mode(&self) -> Option<Mode> {
        Mode::named(self.mode.as_ref()?)
    }
}

impl Control {
    pub(crate) fn is_one(plain: &[u8]) -> bool {
        plain.first() == Some(&MARK)
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![MARK]).expect("a vector has room")
    }

    pub fn decode(plain: &[u8]) -> Option<Self> {
        postcard::from_bytes(plain.strip_prefix(&[MARK])?).ok()
    }
}
