//! The section of a world file that holds the source of its scripts.

use super::Section;
use crate::check::{self, Checked};

/// The most controllers that are scripts, in one level.
pub const MAX_SCRIPTS: usize = 64;
pub const MAX_SCRIPT_BYTES: usize = 32_768;

/// A controller whose node has `Role::Or` in the root.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Script {
    pub node: u16,
    pub source: String,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Scripts(pub Vec<Script>);

impl Section for Scripts {
    const TAG: [u8; 4] = *b"scrp";
    const VERSION: u32 = 2;

    fn check(scripts: &ArchivedScripts) -> Checked {
        let is_small = scripts.0.len() <= MAX_SCRIPTS
            && scripts.0.iter().all(|script| script.source.len() <= MAX_SCRIPT_BYTES);
        check::require(is_small, "it has too many scripts, or one that is too long")
    }
}
