//! Buffer views that `EXT_meshopt_compression` or `KHR_meshopt_compression` has packed.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Pod;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::source::{item, range};

/// An upper bound on meshopt's compression ratio. A view that claims more is refused before memory
/// is allocated.
const BEST_RATIO: usize = 2048;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compressed {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

pub fn of(extensions: &Map<String, Value>) -> Option<&Value> {
    extensions.get("KHR_meshopt_compression").or(extensions.get("EXT_meshopt_compression"))
}

impl Compressed {
    /// The decoder aborts on strides and counts that the format forbids, so refuse those first.
    pub fn decode(&self, buffers: &[Vec<u8>]) -> Result<Vec<u8>> {
        let Self { byte_stride: stride, count, .. } = *self;
        let buffer = item(buffers, self.buffer, "buffer")?;
        let packed = range(buffer, self.byte_offset, self.byte_length)?;
        let most = packed.len().saturating_mul(BEST_RATIO).min(schemas::archive::MAX_BYTES);
        ensure!(
            count > 0 && count.saturating_mul(stride) <= most,
            "its {} compressed bytes cannot hold {count} elements",
            packed.len()
        );
        let decoded = match (self.mode.as_str(), stride) {
            ("ATTRIBUTES", _) => vertices(packed, count, stride),
            ("TRIANGLES", _) if !count.is_multiple_of(3) => None,
            ("TRIANGLES", 2) => bytes(meshopt::decode_index_buffer::<u16>(packed, count)),
            ("TRIANGLES", 4) => bytes(meshopt::decode_index_buffer::<u32>(packed, count)),
            ("INDICES", 2) => bytes(meshopt::decode_index_sequence::<u16>(packed, count)),
            ("INDICES", 4) => bytes(meshopt::decode_index_sequence::<u32>(packed, count)),
            _ => None,
        };
        let mut decoded = decoded.context("its meshopt compression is damaged")?;
        match (self.filter.as_deref().unwrap_or("NONE"), stride) {
            ("NONE", _) => {}
            (name, _) if self.mode != "ATTRIBUTES" => bail!("its indices have the filter {name}"),
            ("OCTAHEDRAL", 4) => filter(&mut decoded, meshopt::decode_filter_oct::<i8>),
            ("OCTAHEDRAL", 8) => filter(&mut decoded, meshopt::decode_filter_oct::<i16>),
            ("QUATERNION", 8) => filter(&mut decoded, meshopt::decode_filter_quat),
            ("EXPONENTIAL", _) => filter(&mut decoded, meshopt::decode_filter_exp::<1>),
            ("COLOR", 4) => filter(&mut decoded, meshopt::decode_filter_color::<u8>),
            ("COLOR", 8) => filter(&mut decoded, meshopt::decode_filter_color::<u16>),
            (name, _) => bail!("there is no meshopt filter {name} for a stride of {stride}"),
        }
        Ok(decoded)
    }
}

fn bytes<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> Option<Vec<u8>> {
    Some(bytemuck::cast_slice(&decoded.ok()?).to_vec())
}

fn filter<T: Pod>(bytes: &mut [u8], decode: fn(&mut [T])) {
    let mut aligned = vec![T::zeroed(); bytes.len() / size_of::<T>()];
    bytemuck::cast_slice_mut(&mut aligned).copy_from_slice(bytes);
    decode(&mut aligned);
    bytes.copy_from_slice(bytemuck::cast_slice(&aligned));
}

/// The crate's safe decoder takes the stride as a type, so this dispatches on every legal stride.
fn vertices(packed: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    #[derive(Clone)]
    #[repr(transparent)]
    struct Element<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Element<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    fn decode<const WORDS: usize>(packed: &[u8], count: usize) -> Option<Vec<u8>> {
        let elements = meshopt::decode_vertex_buffer::<Element<WORDS>>(packed, count).ok()?;
        Some(elements.iter().flat_map(|each| each.0).flat_map(u32::to_ne_bytes).collect())
    }

    macro_rules! by_words {
        ($($words:literal)*) => {
            match (stride / 4, stride % 4) {
                $(($words, 0) => decode::<$words>(packed, count),)*
                _ => None,
            }
        };
    }
    by_words!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
        64)
}
