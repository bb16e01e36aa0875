//! One list of fields gives a record its encoding, its decoding and its hash.
//!
//! A record is a row of 32-bit words. [`Replicated::fields`] hands each field to a [`Codec`] in the
//! order of its words, and the codec either reads the field or overwrites it.

use glam::Vec3;

pub trait Replicated: Clone {
    /// Words past a record's end read as zero, so a new field goes last, with zero as its default.
    fn fields(&mut self, codec: &mut impl Codec);
}

/// One record after another.
impl<A: Replicated, B: Replicated> Replicated for (A, B) {
    fn fields(&mut self, codec: &mut impl Codec) {
        self.0.fields(codec);
        self.1.fields(codec);
    }
}

/// A value that is kept exactly in one word. A wider word is truncated.
pub trait Word: Copy {
    fn to_word(self) -> i32;
    fn from_word(word: i32) -> Option<Self>;
}

pub trait Codec: Sized {
    fn word(&mut self, word: &mut i32);

    /// UTF-8, four bytes to a word. It takes all the words that are left.
    fn text(&mut self, text: &mut String);

    /// Marks the record as one that no encoder could have written.
    fn reject(&mut self) {}

    /// A field with its own conversions to and from a word.
    #[inline]
    fn mapped<T: Copy>(
        &mut self,
        value: &mut T,
        encode: impl FnOnce(T) -> i32,
        decode: impl FnOnce(i32) -> Option<T>,
    ) {
        let mut word = encode(*value);
        self.word(&mut word);
        match decode(word) {
            Some(decoded) => *value = decoded,
            None => self.reject(),
        }
    }

    #[inline]
    fn exact<T: Word>(&mut self, value: &mut T) {
        self.mapped(value, T::to_word, T::from_word);
    }

    /// A word that must have this value, which tells an enum's variants apart.
    #[inline]
    fn tag(&mut self, tag: i32) {
        self.mapped(&mut (), |()| tag, |word| (word == tag).then_some(()));
    }

    #[inline]
    fn vector(&mut self, vector: &mut Vec3) {
        for part in vector.as_mut() {
            self.exact(part);
        }
    }

    /// Floats that are rounded to `steps` to a unit, a word each.
    #[inline]
    fn quantised(&mut self, parts: &mut [f32], steps: f32) {
        for part in parts {
            self.mapped(
                part,
                |part| (part * steps).round() as i32,
                |word| Some(word as f32 / steps),
            );
        }
    }

    /// One word, with the first flag as its lowest bit.
    #[inline]
    fn flags<const N: usize>(&mut self, flags: [&mut bool; N]) {
        let mut word = flags.iter().rev().fold(0, |word, flag| word << 1 | i32::from(**flag));
        self.word(&mut word);
        for (bit, flag) in flags.into_iter().enumerate() {
            *flag = word >> bit & 1 != 0;
        }
    }

    /// The 32 bits of `value` that start at `shift`.
    #[inline]
    fn half(&mut self, value: &mut u64, shift: u32) {
        let rest = *value & !(u64::from(u32::MAX) << shift);
        let joined = |word: i32| Some(rest | u64::from(word as u32) << shift);
        self.mapped(value, |value| (value >> shift) as i32, joined);
    }

    /// Whether there is a value, and then its fields if there is.
    fn optional<T: Default>(
        &mut self,
        value: &mut Option<T>,
        fields: impl FnOnce(&mut Self, &mut T),
    ) {
        let mut is_some = value.is_some();
        self.exact(&mut is_some);
        if is_some {
            fields(self, value.get_or_insert_default());
        } else {
            *value = None;
        }
    }
}

/// The first `N` words of a record.
#[inline]
pub fn encode<const N: usize>(record: &impl Replicated) -> [i32; N] {
    let mut words = [0; N];
    record.clone().fields(&mut Encoder(words.iter_mut()));
    words
}

/// Overwrites each field of `record`. Returns whether the words were valid.
#[inline]
pub fn decode(record: &mut impl Replicated, words: &[i32]) -> bool {
    let mut decoder = Decoder { words, valid: true };
    record.fields(&mut decoder);
    decoder.valid
}

/// For a record that any words are valid for.
#[inline]
pub fn decoded<T: Replicated + Default>(words: &[i32]) -> T {
    let mut record = T::default();
    decode(&mut record, words);
    record
}

/// The record as a receiver would have it, with its quantised fields rounded.
#[inline]
pub fn round_trip<T: Replicated>(mut record: T) -> T {
    record.fields(&mut Encoder([].iter_mut()));
    record
}

/// Bytes as words: their count, and then four to a word.
pub fn pack(bytes: &[u8]) -> Vec<i32> {
    let mut words = vec![0; 1 + bytes.len().div_ceil(4)];
    words[0] = bytes.len() as i32;
    bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
    words
}

/// The bytes that were packed, up to `most`. Words past the end read as zero.
pub fn unpack(words: &[i32], most: usize) -> Vec<u8> {
    let Some((count, rest)) = words.split_first() else { return Vec::new() };
    let mut bytes = bytemuck::cast_slice(rest).to_vec();
    bytes.resize((*count as u32 as usize).min(most), 0);
    bytes
}

pub fn hash(record: &impl Replicated, hasher: &mut blake3::Hasher) {
    record.clone().fields(hasher);
}

struct Encoder<'a>(std::slice::IterMut<'a, i32>);

impl Codec for Encoder<'_> {
    #[inline]
    fn word(&mut self, word: &mut i32) {
        if let Some(slot) = self.0.next() {
            *slot = *word;
        }
    }

    fn text(&mut self, text: &mut String) {
        for bytes in text.as_bytes().chunks(4) {
            self.word(&mut bytes.iter().rev().fold(0, |word, byte| word << 8 | i32::from(*byte)));
        }
    }
}

struct Decoder<'a> {
    words: &'a [i32],
    valid: bool,
}

impl Codec for Decoder<'_> {
    #[inline]
    fn word(&mut self, word: &mut i32) {
        *word = self.words.split_off_first().copied().unwrap_or(0);
    }

    fn text(&mut self, text: &mut String) {
        let bytes = bytemuck::cast_slice(std::mem::take(&mut self.words));
        *text = String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned();
    }

    fn reject(&mut self) {
        self.valid = false;
    }
}

impl Codec for blake3::Hasher {
    fn word(&mut self, word: &mut i32) {
        self.update(&word.to_le_bytes());
    }

    /// The length keeps two texts from running into each other.
    fn text(&mut self, text: &mut String) {
        self.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
    }
}

macro_rules! integer_words {
    ($($type:ty),+) => {$(
        impl Word for $type {
            fn to_word(self) -> i32 {
                self as i32
            }

            fn from_word(word: i32) -> Option<Self> {
                Some(word as Self)
            }
        }
    )+};
}
integer_words!(u8, u16, u32, i16, i32);

impl Word for f32 {
    fn to_word(self) -> i32 {
        self.to_bits() as i32
    }

    fn from_word(word: i32) -> Option<Self> {
        Some(Self::from_bits(word as u32))
    }
}

impl Word for bool {
    fn to_word(self) -> i32 {
        self.into()
    }

    fn from_word(word: i32) -> Option<Self> {
        Some(word != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Debug, Default, PartialEq)]
    struct Sample {
        low: bool,
        high: bool,
        wide: u64,
        length: f32,
        rival: Option<u8>,
        name: String,
    }

    impl Replicated for Sample {
        fn fields(&mut self, codec: &mut impl Codec) {
            codec.flags([&mut self.low, &mut self.high]);
            codec.half(&mut self.wide, 32);
            codec.half(&mut self.wide, 0);
            codec.quantised(std::slice::from_mut(&mut self.length), 4.0);
            codec.optional(&mut self.rival, Codec::exact);
            codec.text(&mut self.name);
        }
    }

    fn sample() -> Sample {
        let name = "abcde".into();
        Sample { low: false, high: true, wide: 5 << 32 | 6, length: 1.25, rival: Some(9), name }
    }

    #[test]
    fn one_list_of_fields_encodes_and_decodes() {
        let words: [i32; 9] = encode(&sample());
        assert_eq!(words, [0b10, 5, 6, 5, 1, 9, 0x6463_6261, 0x65, 0]);
        assert_eq!(decoded::<Sample>(&words), sample());
        assert_eq!(decoded::<Sample>(&[1]), Sample { low: true, ..Sample::default() });
    }

    #[test]
    fn the_hash_covers_each_field() {
        let hashes = [
            sample(),
            Sample { low: true, ..sample() },
            Sample { wide: 6, ..sample() },
            Sample { length: 1.5, ..sample() },
            Sample { rival: None, ..sample() },
            Sample { name: "abcdf".into(), ..sample() },
        ]
        .map(|record| {
            let mut hasher = blake3::Hasher::new();
            hash(&record, &mut hasher);
            hasher.finalize()
        });
        assert_eq!(std::collections::HashSet::from(hashes).len(), hashes.len());
    }
}
