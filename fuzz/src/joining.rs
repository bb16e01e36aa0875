//! The fuzzers of what comes before a game: sessions, downloads and the server's console.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::time::Duration;

use runtime::client::channel::{Channel, Credentials};
use runtime::net::control::{Control, Dismissal, Knock, Offer};
use runtime::net::keys::{ServerKey, Ticket};
use runtime::net::listing::{FileKind, ListedFile, Listing};
use runtime::net::packet::Packet;
use runtime::net::seal::{self, Initiator, Seal};
use runtime::net::status::{Query, Status};
use runtime::net::stream::SealedStream;
use runtime::net::transfer::{self, Availability, Chunk, Source};
use runtime::server::bans::Bans;
use runtime::server::gate::Policy;
use runtime::server::orders::Order;
use testbed::Builder;
use testbed::lan::{self, Lan, PERFECT};

use crate::framing;

const KEY: ServerKey = ServerKey([4; 32]);
const TICKET: Ticket = [0; 32];
const MOST_DATAGRAMS: usize = 32;

/// A channel that has a session, and the server's end of that.
fn session() -> (Channel, Seal) {
    let mut channel = Channel::new(Credentials::default());
    channel.update(Duration::ZERO);
    let hello = channel.poll_transmit().and_then(|datagram| Packet::decode(&datagram));
    let Some((_, Packet::Hello { world, .. })) = hello else { panic!("it says hello first") };
    let (seal, reply) = seal::respond(&KEY, &world, 1, false).expect("it is a real hello");
    channel.receive(Duration::ZERO, &reply);
    (channel, seal)
}

/// Returns whether the channel was offered a level.
pub fn sealed(bytes: &[u8]) -> bool {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8).sealed(Policy::open(KEY));
    lan.add_bots(2, PERFECT);
    lan.run(0.15);
    let (mut channel, mut seal) = session();
    let mut stranger = Channel::new(Credentials::default());
    for datagram in framing::split(bytes).take(MOST_DATAGRAMS) {
        let seat = &mut lan.seats[0];
        seat.up.send(lan.now, datagram.into());
        seat.down.send(lan.now, datagram.into());
        seat.channel.as_mut().expect("it is sealed").send(datagram);
        lan.tick();

        stranger.update(lan.now);
        stranger.receive(lan.now, datagram);
        channel.receive(lan.now, &seal.seal(datagram).unwrap_or_default());
        if let Some((_, offer)) = channel.offer() {
            let name = offer.listing.file_name(FileKind::World, offer.listing.world.hash());
            assert_eq!(Path::new(name.as_str()).components().count(), 1);
        }
        if let Some((_, status)) = Status::decode(datagram) {
            assert!(!status.name.contains(char::is_control));
        }
    }
    assert!(lan.seats[1].client.ended().is_none() && lan.player(1).feet.is_finite());
    channel.offer().is_some()
}

pub fn recorded_session() -> Vec<u8> {
    let file = ListedFile { hash: [5; 32], bytes: Some(70_000) };
    let mut listing = Listing::new("yard", file, file);
    listing.navigation = Some(file);
    let offer = Offer {
        revision: 1,
        ticket: [6; 32],
        signature: 0,
        mode: Some("deathmatch".into()),
        listing,
    };
    let datagrams = [
        Control::Offer(offer.into()).encode(),
        Control::Knock(Knock { proof: Some([7; 32]), is_new: true, revision: 0 }).encode(),
        Initiator::new().expect("there are random numbers").hello([0; 16]),
        Query { nonce: 1, is_broadcast: true }.encode(),
        Status { name: "Ada's game".into(), ..Status::default() }.encode(1),
        Control::Dismissal(Dismissal::Refused("no".into())).encode(),
        Control::Leave.encode(),
    ];
    let mut script = Vec::new();
    for datagram in datagrams {
        framing::append(&mut script, &datagram);
    }
    script
}

/// The other end says what it is given, whatever it is told.
struct Scripted<'a>(&'a [u8], Vec<u8>);

impl Read for Scripted<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into)
    }
}

impl Write for Scripted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct InMemory(Vec<u8>, Vec<Chunk>);

impl Source for InMemory {
    fn chunks(&self) -> &[Chunk] {
        &self.1
    }

    fn read(&self, chunk: &Chunk) -> io::Result<Vec<u8>> {
        chunk.read_from(&mut Cursor::new(&self.0))
    }
}

/// Of several chunks, which deflate to little.
fn small_file(_: schemas::Hash) -> Result<InMemory, Availability> {
    let bytes = Vec::from_iter((0..70_000u32).map(|at| (at / 1000) as u8));
    let (chunks, _) = transfer::cut(&bytes[..]).expect("memory can be read");
    Ok(InMemory(bytes, chunks))
}

/// No mutant could pass the handshake, so these follow a real one.
fn read_frames(bytes: &[u8]) {
    let mut first = Scripted(&[], Vec::new());
    SealedStream::connect(&mut first, 1, &TICKET).ok();
    let sent = [&first.1, bytes].concat();
    let accepted = SealedStream::accept(Scripted(&sent, Vec::new()), |_| Some(TICKET));
    let (mut stream, _) = accepted.expect("it is a real first message");
    io::copy(&mut stream, &mut io::sink()).ok();
}

/// Returns whether the client got as far as asking for chunks.
pub fn transfer(bytes: &[u8]) -> bool {
    SealedStream::accept(Scripted(bytes, Vec::new()), |_| Some(TICKET)).ok();
    SealedStream::connect(Scripted(bytes, Vec::new()), 1, &TICKET).ok();
    read_frames(bytes);
    transfer::answer(&mut Scripted(bytes, Vec::new()), small_file).ok();

    let Some((size, rest)) = bytes.split_first_chunk() else { return false };
    let size = u32::from_le_bytes(*size).into();
    let mut server = Scripted(rest, Vec::new());
    let Ok(Ok(chunks)) = transfer::request_index(&mut server, ([0; 32].into(), size), |_| ())
    else {
        return false;
    };
    let take = |chunk: &Chunk, piece: &[u8]| {
        assert!(chunk.offset + piece.len() as u64 <= size && chunk.is(piece));
        Ok(())
    };
    transfer::request_chunks(&mut server, (&chunks, &vec![true; chunks.len()]), take).ok();
    true
}

pub fn recorded_transfer() -> Vec<u8> {
    let mut client = Scripted(&[0xff; 64], 70_000u32.to_le_bytes().into());
    transfer::answer(&mut client, small_file).expect("it wants every chunk");
    client.1
}

pub fn orders(text: &str) -> bool {
    let bans = Bans::parse(text);
    if let Ok(bans) = &bans {
        let saved = Bans::parse(&bans.lines()).expect("what is saved can be read");
        assert_eq!(saved.lines().lines().count(), bans.lines().lines().count());
    }
    Order::parse(text).is_ok() || bans.is_ok()
}
