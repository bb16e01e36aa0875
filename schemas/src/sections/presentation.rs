//! The section of a render file that holds what `game.toml` says of looks and sounds.

use super::{Section, Sound};
use crate::Archive;
use crate::check::{self, Checked};
use crate::model::Model;
use crate::tuning::MAX_WEAPONS;

/// The longest title, in bytes of UTF-8.
pub const MAX_TITLE: usize = 80;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Presentation {
    pub title: Option<String>,
    /// Whether figures are needed in the teams' colours.
    pub has_teams: bool,
    /// One for each of the world's weapons.
    pub weapons: Vec<WeaponLook>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct WeaponLook {
    pub model: Option<WeaponModel>,
    pub fire_sound: Option<Sound>,
    pub impact_sound: Option<Sound>,
}

/// It is held at its origin, and points along +Y.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct WeaponModel {
    /// A whole model file, whose instances all have the carrier 0.
    pub file: Vec<u8>,
    /// Where its barrel ends.
    pub muzzle: [f32; 3],
}

impl Section for Presentation {
    const TAG: [u8; 4] = *b"look";

    fn check(all: &ArchivedPresentation) -> Checked {
        check::require(all.weapons.len() <= MAX_WEAPONS, "it has too many weapons")?;
        for model in all.weapons.iter().filter_map(|weapon| weapon.model.as_ref()) {
            check::finite(&model.muzzle.map(f32::from), "a muzzle")?;
            // A model has no place for further models, so this goes no deeper.
            check::require(
                super::is_listed::<Self>(model.file.as_slice()).is_ok_and(|is| !is),
                "a weapon's model holds models",
            )?;
            Archive::<Model>::from_bytes(&model.file)
                .map_err(|fault| format!("a weapon's model is not valid, since {fault}"))?;
        }
        let sounds = all.weapons.iter().flat_map(|it| [&it.fire_sound, &it.impact_sound]);
        sounds.filter_map(|sound| sound.as_ref()).try_for_each(|sound| sound.check())
    }
}
