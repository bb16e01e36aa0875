//! The section of the values that materials read of each instance, such as its colour.

use super::Section;
use crate::Flat;
use crate::check::{self, Checked};

/// For each of the art's prefabs, the values that its material reads, interleaved by instance.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct InstanceValues(pub Vec<Flat<[f32; 4]>>);

impl ArchivedInstanceValues {
    /// A reader takes a value that is past the end as zero.
    pub fn of(&self, prefab: usize) -> &[[f32; 4]] {
        self.0.get(prefab).map_or(&[], |values| values)
    }
}

impl Section for InstanceValues {
    const TAG: [u8; 4] = *b"inst";

    fn check(prefabs: &ArchivedInstanceValues) -> Checked {
        prefabs.0.iter().try_for_each(|values| check::finite(values, "an instance's value"))
    }
}
