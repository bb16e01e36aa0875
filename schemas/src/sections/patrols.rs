//! The section of a world file that holds the curves along which characters patrol.

use super::Section;
use crate::check::{self, Checked};

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Patrol {
    /// Its index among the map's characters.
    pub character: u16,
    /// At least two.
    pub points: Vec<[f32; 3]>,
    /// Whether it goes round and round, and not back and forth.
    pub is_loop: bool,
}

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Patrols(pub Vec<Patrol>);

impl ArchivedPatrols {
    pub fn unpack(&self) -> Vec<Patrol> {
        check::unpack(&self.0)
    }
}

impl Section for Patrols {
    const TAG: [u8; 4] = *b"ptrl";
    const VERSION: u32 = 2;

    fn check(patrols: &ArchivedPatrols) -> Checked {
        for Patrol { points, .. } in patrols.unpack() {
            check::require(points.len() >= 2, "a patrol has no length")?;
            check::finite(&points, "a patrol")?;
        }
        Ok(())
    }
}
