//! Fills one file from the pieces that are here already, and from the server for the rest.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use schemas::Hash;

use super::{Lasting, Request, Shared};
use crate::net::stream::SealedStream;
use crate::net::transfer::{self, Availability, Chunk, Digest};

const CONNECTING: Duration = Duration::from_secs(4);
/// How long the server may send nothing.
const SILENCE: Duration = Duration::from_secs(10);
/// In bytes a second, and how far a download may fall behind that.
const LEAST_RATE: u32 = 1000;
const SLACK: Duration = Duration::from_secs(30);
/// The interval at which a wait looks whether it is still wanted.
const GRAIN: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
#[error("the server's own copy is damaged")]
pub struct Damaged;

/// Files that may have some of the same pieces.
struct Likenesses {
    files: Vec<File>,
    chunks: HashMap<Digest, (usize, Chunk)>,
}

/// A socket whose waits are limited, and end when the download is no longer wanted.
struct Wire<'a> {
    socket: TcpStream,
    shared: &'a Shared,
    request: &'a Request,
    /// For the next piece.
    deadline: &'a Cell<Instant>,
}

impl Likenesses {
    fn read(paths: &[PathBuf]) -> Self {
        let files = Vec::from_iter(paths.iter().filter_map(|path| File::open(path).ok()));
        let mut chunks = HashMap::new();
        for (at, file) in files.iter().enumerate() {
            let found = transfer::cut(file).map(|(found, _)| found).unwrap_or_default();
            chunks.extend(found.into_iter().map(|chunk| (chunk.digest, (at, chunk))));
        }
        Self { files, chunks }
    }

    fn find(&mut self, wanted: &Chunk) -> Option<Vec<u8>> {
        let (at, chunk) =
            self.chunks.get(&wanted.digest).filter(|it| it.1.length == wanted.length)?;
        chunk.read_from(&mut self.files[*at]).ok().filter(|bytes| wanted.is(bytes))
    }
}

/// Whatever `path` holds of the file from an earlier try is kept. The whole has yet to be checked
/// against its hash.
pub fn fill(
    (shared, request): (&Shared, &Request),
    (hash, bytes): (Hash, u64),
    (path, alike): (&Path, &[PathBuf]),
) -> Result<()> {
    let unwritable =
        |error: io::Error| io::Error::other(format!("cannot write {}: {error}", path.display()));
    let mut likenesses = Likenesses::read(alike);
    let socket = connect(request).with_context(|| {
        format!(
            "nothing answers at TCP port {}, which must be open as the UDP one is",
            request.address.port()
        )
    })?;
    let deadline = Cell::new(Instant::now() + SLACK);
    let earn = |bytes: u32| {
        let earned = Duration::from_secs(bytes.into()) / LEAST_RATE;
        deadline.set((deadline.get() + earned).min(Instant::now() + SLACK));
    };
    let wire = Wire { socket, shared, request, deadline: &deadline };
    let mut stream =
        SealedStream::connect(wire, request.session, &request.ticket).map_err(plain)?;
    let index =
        transfer::request_index(&mut stream, (hash, bytes), |_| earn(transfer::ENTRY_BYTES));
    let chunks = match index.map_err(plain)? {
        Ok(chunks) => chunks,
        Err(Availability::Damaged) => bail!(Damaged),
        Err(_) => bail!("the server no longer offers it"),
    };

    let mut options = File::options();
    let file = options.read(true).write(true).create(true).truncate(false).open(path);
    let mut file = file.map_err(unwritable)?;
    let had = file.metadata()?.len();
    // At once, so that other programs count it against the cache's limit.
    file.set_len(bytes).map_err(unwritable)?;
    let put = |file: &mut File, chunk: &Chunk, piece: &[u8]| {
        file.seek(SeekFrom::Start(chunk.offset))
            .and_then(|_| file.write_all(piece))
            .map_err(unwritable)
    };
    let mut wanted = Vec::new();
    for chunk in &chunks {
        let mut is_here = chunk.offset < had && chunk.is(&chunk.read_from(&mut file)?);
        if !is_here && let Some(piece) = likenesses.find(chunk) {
            put(&mut file, chunk, &piece)?;
            is_here = true;
        }
        if is_here {
            shared.advance(chunk.length.into());
        }
        wanted.push(!is_here);
    }
    deadline.set(Instant::now() + SLACK);
    let received = transfer::request_chunks(&mut stream, (&chunks, &wanted), |chunk, piece| {
        earn(chunk.length.into());
        shared.state().pieces += 1;
        put(&mut file, chunk, piece).map(|()| shared.advance(chunk.length.into()))
    });
    received.map_err(plain)
}

fn connect(request: &Request) -> io::Result<TcpStream> {
    let socket = TcpStream::connect_timeout(&request.address, CONNECTING)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(GRAIN))?;
    socket.set_write_timeout(Some(SILENCE))?;
    Ok(socket)
}

/// In words that a player knows.
fn plain(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
            anyhow!("the connection was cut")
        }
        // The seal was whole, so the server itself is at fault.
        ErrorKind::InvalidData | ErrorKind::InvalidInput => Lasting(error.into()).into(),
        _ => error.into(),
    }
}

impl Read for Wire<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        loop {
            if !self.shared.state().still_wants(self.request) {
                return Err(io::Error::other("it is no longer wanted"));
            } else if start.elapsed() > SILENCE {
                return Err(io::Error::other("nothing has arrived for 10 s"));
            } else if Instant::now() > self.deadline.get() {
                let why = "it arrives at under 1 KB a second";
                return Err(io::Error::new(ErrorKind::InvalidData, why));
            }
            match self.socket.read(into) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                read => return read.inspect(|count| self.shared.state().fetched += *count as u64),
            }
        }
    }
}

impl Write for Wire<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
