//! The sections that refine a render file's World.

use super::{Section, Sections, check_one};
use crate::archive::Fault;
use crate::check::{self, Checked};
use crate::lighting::Sky;

/// The World as glossy surfaces show it, where that is not what the camera sees.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug)]
pub struct ReflectedSky(pub Sky);

impl ArchivedReflectedSky {
    pub fn sky(&self) -> Sky {
        check::unpack(&self.0)
    }
}

impl Section for ReflectedSky {
    const TAG: [u8; 4] = *b"refl";

    fn check(reflected: &ArchivedReflectedSky) -> Checked {
        reflected.sky().check()
    }
}

/// Those of a level that is about to be written.
#[derive(Default)]
pub struct WorldSections {
    pub reflected_sky: Option<ReflectedSky>,
}

impl WorldSections {
    pub fn add_to(&self, sections: &mut Sections) -> Result<(), Fault> {
        if let Some(sky) = &self.reflected_sky {
            sections.add(sky)?;
        }
        Ok(())
    }
}

pub(super) fn check(file: &[u8]) -> Checked {
    check_one::<ReflectedSky>(file)
}
