//! The sections that refine a render file's suns and lamps.

use super::Sections;
use crate::archive::Fault;
use crate::check::Checked;

/// Those of a level that is about to be written.
#[derive(Default)]
pub struct LampSections {}

impl LampSections {
    pub fn add_to(&self, _sections: &mut Sections) -> Result<(), Fault> {
        Ok(())
    }
}

pub(super) fn check(_file: &[u8]) -> Checked {
    Ok(())
}
