//! The real `hulken-bots`, with no files, against a server that lies about its level.

use std::io::{self, Cursor, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use runtime::net::control::{Control, Offer};
use runtime::net::keys::{ServerKey, Ticket};
use runtime::net::listing::{ListedFile, Listing};
use runtime::net::packet::Packet;
use runtime::net::seal;
use runtime::net::stream::SealedStream;
use runtime::net::transfer::{self, Chunk, Source};
use testbed::Builder;

const TICKET: Ticket = [1; 32];

type Stream = SealedStream<TcpStream>;

struct Sent {
    bytes: Vec<u8>,
    chunks: Vec<Chunk>,
}

impl Source for Sent {
    fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    fn read(&self, chunk: &Chunk) -> io::Result<Vec<u8>> {
        chunk.read_from(&mut Cursor::new(&self.bytes))
    }
}

fn noise(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 100_000];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn listed(bytes: &[u8]) -> ListedFile {
    ListedFile { hash: blake3::hash(bytes).into(), bytes: Some(bytes.len() as u64) }
}

/// Sends `bytes`, under the index of `indexed`.
fn sending(indexed: Vec<u8>, bytes: Vec<u8>) -> impl Fn(&mut Stream) -> io::Result<()> {
    move |stream| {
        let (chunks, _) = transfer::cut(&indexed[..])?;
        transfer::answer(stream, |_| Ok(Sent { bytes: bytes.clone(), chunks }))
    }
}

/// Lets in one client, and answers all that it says with the offer.
fn offer(socket: &UdpSocket, listing: Listing) -> Option<()> {
    let offer = Offer { revision: 1, ticket: TICKET, signature: 0, mode: None, listing };
    let offer = Control::Offer(offer.into()).encode();
    let mut buffer = [0; 1200];
    let (length, from) = socket.recv_from(&mut buffer).ok()?;
    let (_, Packet::Hello { world, .. }) = Packet::decode(&buffer[..length])? else { return None };
    let (mut seal, reply) = seal::respond(&ServerKey([2; 32]), &world, 1, false)?;
    socket.send_to(&reply, from).ok()?;
    loop {
        socket.recv(&mut buffer).ok()?;
        socket.send_to(&seal.seal(&offer)?, from).ok()?;
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// What the bots say, once it is seen that they wrote little, and only where they may.
fn fetch(
    (map, world): (&str, ListedFile),
    answer: impl Fn(&mut Stream) -> io::Result<()> + Send + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let socket = UdpSocket::bind(address).unwrap();
    let listing = Listing::new(map, world, ListedFile::default());
    thread::spawn(move || offer(&socket, listing));
    thread::spawn(move || {
        for caller in listener.incoming() {
            SealedStream::accept(caller.unwrap(), |_| Some(TICKET))
                .and_then(|mut it| answer(&mut it.0))
                .ok();
        }
    });
    let outer = tempfile::tempdir().unwrap();
    let home = outer.path().join("a/b/c/d");
    std::fs::create_dir_all(&home).unwrap();
    let ran = Command::new(env!("CARGO_BIN_EXE_hulken-bots"))
        .args(["--join", &address.to_string(), "--seconds", "2"])
        .current_dir(&home)
        .env("HOME", &home)
        .envs(["XDG_CACHE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, &home)))
        .output()
        .unwrap();
    for file in files_in(outer.path()) {
        let is_cached = file.ancestors().any(|it| it.ends_with("hulken/levels"));
        assert!(is_cached || file.ends_with("hulken/servers.toml"), "{file:?}");
        assert!(
            file.metadata().unwrap().len()
                <= world.bytes.filter(|it| *it < 1 << 30).unwrap_or(1000)
        );
    }
    let said = String::from_utf8(ran.stderr).unwrap();
    assert_eq!(ran.status.code() == Some(1), said.contains("error: cannot fetch"), "{said}");
    said
}

#[track_caller]
fn assert_says(said: &str, words: &str) {
    assert!(said.contains(words), "{said}");
}

#[test]
fn no_name_of_a_map_leads_out_of_the_cache() {
    let world = Builder::flat().map().world.bytes().to_vec();
    let named = |name: &'static str| {
        let world = world.clone();
        thread::spawn(move || fetch((name, listed(&world)), sending(world.clone(), world)))
    };
    for thread in ["../../../../../x", "/tmp/x", "..", "", "a\0\n::error::b"].map(named) {
        assert_says(&thread.join().unwrap(), "Fetched");
    }
}

#[test]
fn a_level_that_could_never_fit_is_refused_before_a_byte_of_it() {
    let endless = ListedFile { bytes: Some(u64::MAX), ..ListedFile::default() };
    assert_says(&fetch(("big", endless), |_| panic!("it was asked for")), "--cache-megabytes");
}

#[test]
fn an_index_without_end_is_cut_off_at_the_size_that_was_listed() {
    let endless = |stream: &mut Stream| {
        stream.read_exact(&mut [0; 32])?;
        stream.write_all(&[0])?;
        loop {
            stream.write_all(&[0x30; 16])?;
        }
    };
    assert_says(&fetch(("long", listed(&noise(1))), endless), "do not add up");
}

#[test]
fn a_piece_that_is_not_what_the_index_says_is_refused() {
    let said = fetch(("odd", listed(&noise(1))), sending(noise(1), noise(2)));
    assert_says(&said, "a piece of it does not match its hash");
}

#[test]
fn a_file_is_held_to_its_hash_and_then_opened_as_strictly_as_any() {
    let world = Builder::flat().map().world.bytes().to_vec();
    let mut broken = world.clone();
    broken.iter_mut().rev().take(64).for_each(|byte| *byte = 0x7f);
    let said = fetch(("other", listed(&world)), sending(broken.clone(), broken.clone()));
    assert_says(&said, "does not match the hash");
    let said = fetch(("broken", listed(&broken)), sending(broken.clone(), broken));
    assert_says(&said, "its structure is not valid");
}
