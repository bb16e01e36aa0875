//! Reads the child's answers. `blender_addon/bridge/serve.py` describes the wire format.

use std::io::{self, BufRead, Read};

use rkyv::util::AlignedVec;

use crate::facts::Buffer;

const GREETING: &[u8] = b"\0hulken bridge\0";
/// Far more than any Blender prints as it starts.
const MAX_BYTES_BEFORE_GREETING: u64 = 1 << 20;
const MAX_FRAME_BYTES: u64 = 2_000_000_000;
/// The most bytes to allocate ahead of those received, since a frame's length may be corrupt.
const READ_AHEAD: usize = 64 << 20;

pub enum Frame {
    Buffer(Buffer),
    /// Ends an answer.
    Json(Buffer),
}

/// Reads past the greeting, and returns what came before it. With no greeting, the error holds all
/// that was read.
pub fn skip_greeting(stream: &mut impl BufRead) -> Result<Vec<u8>, Vec<u8>> {
    let mut seen = Vec::new();
    let mut stream = stream.take(MAX_BYTES_BEFORE_GREETING);
    while stream.read_until(0, &mut seen).is_ok_and(|count| count > 0) {
        if let Some(before) = seen.strip_suffix(GREETING) {
            return Ok(before.to_vec());
        }
    }
    Err(seen)
}

pub fn read(stream: &mut impl Read) -> io::Result<Frame> {
    let mut header = [0; 9];
    stream.read_exact(&mut header)?;
    let [kind, length @ ..] = header;
    let length = u64::from_le_bytes(length);
    if !b"BJ".contains(&kind) || length > MAX_FRAME_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = AlignedVec::<16>::new();
    while bytes.len() < length as usize {
        let start = bytes.len();
        let more = READ_AHEAD.min(length as usize - bytes.len());
        bytes.reserve_exact(more);
        bytes.resize(start + more, 0);
        stream.read_exact(&mut bytes[start..])?;
    }
    let buffer = Box::new(bytes);
    Ok(if kind == b'B' { Frame::Buffer(buffer) } else { Frame::Json(buffer) })
}
