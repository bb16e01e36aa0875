//! Helpers for each archive's semantic validation.

use bytemuck::Pod;

/// The error is worded to complete the sentence "it is damaged: ...".
pub type Checked = Result<(), String>;

/// The largest magnitude of a stored number, so that products of a few of them stay finite.
pub const LARGEST: f32 = 1e9;

pub fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

/// Checks that every field of `items`, which must all be floats, is within ±[`LARGEST`].
pub fn finite<T: Pod>(items: &[T], what: &str) -> Checked {
    let floats: &[f32] = bytemuck::cast_slice(items);
    // No early exit, so that the loop is vectorised.
    let sane = floats.iter().fold(true, |sane, float| sane & (float.abs() <= LARGEST));
    if sane { Ok(()) } else { Err(format!("{what} holds a number that is not finite")) }
}

pub fn below(indices: impl IntoIterator<Item = u32>, count: usize, what: &str) -> Checked {
    match indices.into_iter().max() {
        Some(most) if most as usize >= count => Err(format!("{what} {most} does not exist")),
        _ => Ok(()),
    }
}

pub fn unit<const N: usize>(vector: [f32; N], what: &str) -> Checked {
    let square: f32 = vector.iter().map(|part| part * part).sum();
    if (square - 1.0).abs() < 1e-3 { Ok(()) } else { Err(format!("{what} is not of unit length")) }
}

/// Deserialises an archive's small, irregular part into owned values. Only allocation can fail.
pub fn unpack<T>(archived: &T::Archived) -> T
where
    T: rkyv::Archive,
    T::Archived: rkyv::Deserialize<T, rkyv::rancor::Strategy<(), rkyv::rancor::Panic>>,
{
    rkyv::rancor::ResultExt::always_ok(rkyv::api::deserialize_using(archived, &mut ()))
}
