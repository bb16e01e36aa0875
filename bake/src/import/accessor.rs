//! Reads an accessor's numbers, however they are stored: interleaved, sparse or quantised.

use anyhow::{Context, Result, bail, ensure};
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::source::{Source, item, range};

/// The most elements in an accessor with no buffer view, whose count no stored data limits.
const MAX_UNSTORED: u64 = 1 << 22;

/// Reads elements of `N` components. A missing component, such as a colour's alpha, is 1.
pub fn floats<const N: usize>(source: &Source, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
    let read = || -> Result<_> {
        let (width, numbers) = numbers(source, index, |number| number as f32)?;
        ensure!(width == N || (width, N) == (3, 4), "it has {width} numbers an element, not {N}");
        ensure!(numbers.iter().all(|each| each.is_finite()), "it holds NaN or an infinity");
        let widen = |given: &[f32]| std::array::from_fn(|at| given.get(at).copied().unwrap_or(1.0));
        Ok(numbers.chunks_exact(width).map(widen).collect())
    };
    read().with_context(|| format!("accessor {}", index.value()))
}

pub fn indices(source: &Source, index: Index<Accessor>) -> Result<Vec<usize>> {
    let read = numbers(source, index, |number| number as usize);
    Ok(read.with_context(|| format!("accessor {}", index.value()))?.1)
}

/// The number of components in an element, and the components of all elements.
fn numbers<T: Copy + Default>(
    source: &Source,
    index: Index<Accessor>,
    convert: fn(f64) -> T,
) -> Result<(usize, Vec<T>)> {
    let accessor = item(&source.root.accessors, index.value(), "accessor")?;
    let (Valid(GenericComponentType(kind)), Valid(shape)) =
        (accessor.component_type, accessor.type_)
    else {
        bail!("its type is unknown");
    };
    let width = shape.multiplicity();
    let count = accessor.count.0;
    let size = width * kind.size();
    let most = match accessor.buffer_view {
        Some(view) => (source.view(view)?.len() / size) as u64,
        None => MAX_UNSTORED,
    };
    ensure!(count <= most, "it claims {count} elements, which is too many");
    let fill = |element: &mut [T], bytes: &[u8]| {
        for (slot, bytes) in element.iter_mut().zip(bytes.chunks_exact(kind.size())) {
            *slot = convert(number(kind, bytes, accessor.normalized));
        }
    };
    let mut numbers = vec![T::default(); count as usize * width];
    if let Some(view) = accessor.buffer_view.filter(|_| count > 0) {
        let stride = item(&source.root.buffer_views, view.value(), "buffer view")?.byte_stride;
        let stride = stride.map_or(size, |stride| stride.0);
        ensure!(stride >= size, "its elements of {size} bytes are only {stride} bytes apart");
        let length = (count - 1).saturating_mul(stride as u64).saturating_add(size as u64);
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let stored = range(source.view(view)?, offset, length)?.chunks(stride);
        for (to, from) in numbers.chunks_exact_mut(width).zip(stored) {
            fill(to, from);
        }
    }
    if let Some(sparse) = &accessor.sparse {
        let Valid(IndexComponentType(place_kind)) = sparse.indices.component_type else {
            bail!("the type of its sparse indices is unknown");
        };
        let list = |view, offset, size: usize| -> Result<_> {
            let length = sparse.count.0.saturating_mul(size as u64);
            Ok(range(source.view(view)?, offset, length)?.chunks_exact(size))
        };
        let places = &sparse.indices;
        let values = &sparse.values;
        let places = list(places.buffer_view, places.byte_offset.0, place_kind.size())?;
        for (place, value) in places.zip(list(values.buffer_view, values.byte_offset.0, size)?) {
            let at = number(place_kind, place, false) as usize;
            let element = numbers.chunks_exact_mut(width).nth(at);
            fill(element.with_context(|| format!("it replaces element {at} of {count}"))?, value);
        }
    }
    Ok((width, numbers))
}

fn number(kind: ComponentType, bytes: &[u8], normalised: bool) -> f64 {
    let bits = bytes.iter().rev().fold(0u32, |bits, byte| bits << 8 | u32::from(*byte));
    let (value, most): (f64, f64) = match kind {
        ComponentType::I8 => ((bits as i8).into(), i8::MAX.into()),
        ComponentType::U8 => (bits.into(), u8::MAX.into()),
        ComponentType::I16 => ((bits as i16).into(), i16::MAX.into()),
        ComponentType::U16 => (bits.into(), u16::MAX.into()),
        ComponentType::U32 => (bits.into(), u32::MAX.into()),
        ComponentType::F32 => return f32::from_bits(bits).into(),
    };
    if normalised { (value / most).max(-1.0) } else { value }
}
