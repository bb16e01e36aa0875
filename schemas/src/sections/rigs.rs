//! The section of a world or a model file that holds the rigs of its players and characters.

use super::Section;
use crate::check::{self, Checked};
use crate::rig::{ArchivedRig, Rig};

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Rigs {
    /// That of the project's model: for players, dummies, and characters that have none.
    pub usual: Option<Rig>,
    pub own: Vec<Rig>,
    /// By character, an index into `own`. The list may end early.
    pub of_characters: Vec<Option<u32>>,
}

impl ArchivedRigs {
    /// The rig that the level gives a character.
    pub fn own_of(&self, character: usize) -> Option<&ArchivedRig> {
        self.own.get(self.of_characters.get(character)?.as_ref()?.to_native() as usize)
    }
}

impl Section for Rigs {
    const TAG: [u8; 4] = *b"rigs";
    const VERSION: u32 = 2;

    fn check(rigs: &ArchivedRigs) -> Checked {
        rigs.own.iter().chain(rigs.usual.as_ref()).try_for_each(ArchivedRig::check)?;
        let named = rigs.of_characters.iter().filter_map(|at| Some(at.as_ref()?.to_native()));
        check::below(named, rigs.own.len(), "rig")
    }
}
