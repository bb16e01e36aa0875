//! Several datagrams as one input: each follows its 16-bit length.

pub fn split(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let datagram;
        (datagram, bytes) = rest.split_at(usize::from(u16::from_le_bytes(*length)).min(rest.len()));
        Some(datagram)
    })
}

pub fn append(script: &mut Vec<u8>, datagram: &[u8]) {
    script.extend((datagram.len() as u16).to_le_bytes().iter().chain(datagram));
}
