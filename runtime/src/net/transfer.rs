//! How one file crosses a stream. Both ends cut files by their content, so an edit changes few chunks.
//!
//! | from | sends |
//! |---|---|
//! | client | the file's hash |
//! | server | an [`Availability`] as a byte, and then for each chunk its length as a u16 and its digest |
//! | client | a bit for each chunk that it wants, lowest first |
//! | server | those chunks, as one stream of deflate |

use std::io::{self, ErrorKind, Read, Write};

use fastcdc::v2020::StreamCDC;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use schemas::Hash;

use super::stream::read_array;

/// The least, the usual and the greatest length of a chunk, in bytes. The last may be shorter.
const CHUNK_BYTES: [usize; 3] = [1024, 4096, 16_384];

/// The start of a chunk's hash. The whole file's hash is what is trusted.
pub type Digest = [u8; 8];
/// What one chunk takes of the index.
pub(crate) const ENTRY_BYTES: u32 = 2 + size_of::<Digest>() as u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chunk {
    pub offset: u64,
    pub length: u16,
    pub digest: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Availability {
    Here,
    /// It is no file of the level that the server plays now.
    NotOffered,
    Damaged,
}

fn digest(bytes: &[u8]) -> Digest {
    *blake3::hash(bytes).as_bytes().first_chunk().expect("a hash is longer")
}

fn invalid(why: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why)
}

impl Chunk {
    pub fn is(&self, bytes: &[u8]) -> bool {
        digest(bytes) == self.digest
    }

    pub fn read_from(&self, file: &mut (impl Read + io::Seek)) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length.into()];
        file.seek(io::SeekFrom::Start(self.offset))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }
}

/// A file's chunks, and its hash.
pub fn cut(file: impl Read) -> io::Result<(Vec<Chunk>, Hash)> {
    let [least, usual, most] = CHUNK_BYTES;
    let mut hasher = blake3::Hasher::new();
    let mut chunks = Vec::new();
    for piece in StreamCDC::new(file, least, usual, most) {
        let piece = piece?;
        hasher.update(&piece.data);
        let length = piece.length as u16;
        chunks.push(Chunk { offset: piece.offset, length, digest: digest(&piece.data) });
    }
    Ok((chunks, hasher.finalize()))
}

/// Asks for a file that has so many bytes, and returns its chunks. `on_each` hears of every one.
pub fn request_index(
    stream: &mut (impl Read + Write),
    (hash, bytes): (Hash, u64),
    mut on_each: impl FnMut(&Chunk),
) -> io::Result<Result<Vec<Chunk>, Availability>> {
    stream.write_all(hash.as_bytes())?;
    stream.flush()?;
    match read_array(stream)? {
        [answer] if answer == Availability::Here as u8 => {}
        [answer] if answer == Availability::Damaged as u8 => return Ok(Err(Availability::Damaged)),
        _ => return Ok(Err(Availability::NotOffered)),
    }
    let [least, _, most] = CHUNK_BYTES;
    let mut chunks = Vec::new();
    let mut offset = 0;
    while offset < bytes {
        let length = u16::from_le_bytes(read_array(stream)?);
        let end = offset + u64::from(length);
        if end > bytes || usize::from(length) > most || usize::from(length) < least && end < bytes {
            return Err(invalid("its pieces do not add up to the size that the server gave"));
        }
        let chunk = Chunk { offset, length, digest: read_array(stream)? };
        on_each(&chunk);
        chunks.push(chunk);
        offset = end;
    }
    Ok(Ok(chunks))
}

/// Follows [`request_index`]. `take` is given each chunk that is `wanted`, once it has been checked.
/// Nothing that the server sends beyond those is read.
pub fn request_chunks(
    stream: &mut (impl Read + Write),
    (chunks, wanted): (&[Chunk], &[bool]),
    mut take: impl FnMut(&Chunk, &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let byte = |bits: &[bool]| bits.iter().rev().fold(0, |all, bit| all << 1 | u8::from(*bit));
    stream.write_all(&Vec::from_iter(wanted.chunks(8).map(byte)))?;
    stream.flush()?;
    let mut inflated = DeflateDecoder::new(stream);
    for (chunk, _) in chunks.iter().zip(wanted).filter(|(_, is_wanted)| **is_wanted) {
        let mut bytes = vec![0; chunk.length.into()];
        inflated.read_exact(&mut bytes)?;
        if !chunk.is(&bytes) {
            return Err(invalid("a piece of it does not match its hash"));
        }
        take(chunk, &bytes)?;
    }
    Ok(())
}

/// A file, as a server sends it.
pub trait Source {
    fn chunks(&self) -> &[Chunk];
    fn read(&self, chunk: &Chunk) -> io::Result<Vec<u8>>;
}

/// The server's side of it all.
pub fn answer<S: Source>(
    stream: &mut (impl Read + Write),
    find: impl FnOnce(Hash) -> Result<S, Availability>,
) -> io::Result<()> {
    let source = match find(read_array(stream)?.into()) {
        Ok(source) => source,
        Err(why) => return stream.write_all(&[why as u8]).and_then(|()| stream.flush()),
    };
    let chunks = source.chunks();
    stream.write_all(&[Availability::Here as u8])?;
    for chunk in chunks {
        stream.write_all(&chunk.length.to_le_bytes())?;
        stream.write_all(&chunk.digest)?;
    }
    stream.flush()?;

    let mut wanted = vec![0; chunks.len().div_ceil(8)];
    stream.read_exact(&mut wanted)?;
    let mut deflated = DeflateEncoder::new(stream, Compression::new(2));
    for (at, chunk) in chunks.iter().enumerate() {
        if wanted[at / 8] >> (at % 8) & 1 == 1 {
            deflated.write_all(&source.read(chunk)?)?;
        }
    }
    deflated.finish()?.flush()
}
