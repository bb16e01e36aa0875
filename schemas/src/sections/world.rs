//! The sections that refine a render file's World: its light and its volume, and the bloom over it.

use super::{Bounce, Section, Sections, check_one};
use crate::archive::Fault;
use crate::check::{self, Checked};
use crate::lighting::Sky;

/// The World as glossy surfaces show it, where that is not what the camera sees, and there is no
/// [`WorldLight`].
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

/// The World's light from every direction, in place of the root's two ambient colours. What was
/// taken out of it as a sun is among the root's suns.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug)]
pub struct WorldLight {
    /// First-order spherical harmonics, as four colours. Weighted by a normal's X, Y and Z and by 1,
    /// they sum to the light on a white diffuse surface.
    pub harmonics: [[f32; 3]; 4],
    /// The mips of what glossy surfaces show, each laid out as a [`Sky`]. The last three are blurred
    /// for ever rougher surfaces, and have their outermost rows on the poles.
    pub reflection: Vec<u32>,
}

impl WorldLight {
    /// The width of the reflection's first mip, in texels.
    pub const WIDTH: u32 = 1024;
    pub const MIPS: u32 = 6;
}

impl ArchivedWorldLight {
    pub fn harmonics(&self) -> [[f32; 3]; 4] {
        check::unpack(&self.harmonics)
    }
}

impl Section for WorldLight {
    const TAG: [u8; 4] = *b"wlit";

    fn check(light: &ArchivedWorldLight) -> Checked {
        check::finite(&light.harmonics(), "the World's light")?;
        let texels: u32 = (0..Self::MIPS).map(|mip| (Self::WIDTH >> mip).pow(2) / 2).sum();
        let is_whole = light.reflection.len() == texels as usize;
        check::require(is_whole, "the World's reflection has the wrong size")
    }
}

/// A medium of even density that fills the view. Its colours are per metre.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, Default)]
pub struct WorldVolume {
    /// The light that is absorbed or scattered out of a ray.
    pub extinction: [f32; 3],
    pub scattering: [f32; 3],
    pub emission: [f32; 3],
    /// The Henyey-Greenstein parameter: the mean cosine by which scattered light turns.
    pub anisotropy: f32,
    /// How far ahead of the eye it starts and ends, in metres.
    pub range: [f32; 2],
    /// Whether it dims the light that it scatters on the way from a lamp that has shadows.
    pub self_shadowing: bool,
}

impl WorldVolume {
    pub const MOST_ANISOTROPY: f32 = 0.99;
}

impl ArchivedWorldVolume {
    pub fn unpack(&self) -> WorldVolume {
        check::unpack(self)
    }
}

impl Section for WorldVolume {
    const TAG: [u8; 4] = *b"wvol";

    fn check(volume: &ArchivedWorldVolume) -> Checked {
        let WorldVolume { extinction, scattering, emission, anisotropy, range, .. } =
            volume.unpack();
        let is_sane = are_amounts([extinction, scattering, emission].as_flattened())
            && are_amounts(&range)
            && range[0] <= range[1]
            && anisotropy.abs() <= Self::MOST_ANISOTROPY;
        check::require(is_sane, "the World's volume is not valid")
    }
}

/// A blur of the picture's highlights, which is added to it before the view transform.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug)]
pub struct Bloom {
    /// A pixel's highlight is what its brightest channel has over this.
    pub threshold: f32,
    /// The brightest that a highlight may be.
    pub maximum: f32,
    /// How far to either side the corners at the threshold and the maximum are rounded.
    pub smoothness: f32,
    pub saturation: f32,
    /// The tint, times the strength.
    pub gain: [f32; 3],
    /// How far it spreads, as a share of the picture's shorter side.
    pub size: f32,
    /// How many pixels across are averaged into one before the highlights are found: 1, 2 or 4.
    pub shrink: u32,
}

impl ArchivedBloom {
    pub fn unpack(&self) -> Bloom {
        check::unpack(self)
    }
}

impl Section for Bloom {
    const TAG: [u8; 4] = *b"blom";

    fn check(bloom: &ArchivedBloom) -> Checked {
        let Bloom { threshold, maximum, smoothness, saturation, gain, size, shrink } =
            bloom.unpack();
        let is_sane = are_amounts(&[threshold, maximum, smoothness, saturation])
            && are_amounts(&gain)
            && (0.0..=1.0).contains(&size)
            && [1, 2, 4].contains(&shrink);
        check::require(is_sane, "the bloom is not valid")
    }
}

fn are_amounts(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| (0.0..=check::LARGEST).contains(number))
}

/// Those of a level that is about to be written.
#[derive(Default)]
pub struct WorldSections {
    pub reflected_sky: Option<ReflectedSky>,
    pub light: Option<WorldLight>,
    pub volume: Option<WorldVolume>,
    pub bloom: Option<Bloom>,
    pub bounce: Option<Bounce>,
}

impl WorldSections {
    pub fn add_to(&self, sections: &mut Sections) -> Result<(), Fault> {
        fn add<S: Section>(sections: &mut Sections, section: Option<&S>) -> Result<(), Fault> {
            section.map_or(Ok(()), |section| sections.add(section))
        }
        add(sections, self.reflected_sky.as_ref())?;
        add(sections, self.light.as_ref())?;
        add(sections, self.volume.as_ref())?;
        add(sections, self.bounce.as_ref())?;
        add(sections, self.bloom.as_ref())
    }
}

pub(super) fn check(file: &[u8]) -> Checked {
    check_one::<ReflectedSky>(file)?;
    check_one::<WorldLight>(file)?;
    check_one::<WorldVolume>(file)?;
    check_one::<Bloom>(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Archive;
    use crate::render::Render;

    fn is_accepted<S: Section>(section: S) -> bool {
        let mut sections = Sections::default();
        sections.add(&section).unwrap();
        Archive::with_sections(&Render::default(), &sections).is_ok()
    }

    #[test]
    fn the_worlds_light_must_be_whole_and_finite() {
        let light =
            |mean, texels| WorldLight { harmonics: [[mean; 3]; 4], reflection: vec![0; texels] };
        let whole = 524_288 + 131_072 + 32_768 + 8192 + 2048 + 512;
        assert!(is_accepted(light(1.0, whole)));
        assert!(!is_accepted(light(f32::NAN, whole)));
        assert!(!is_accepted(light(1.0, whole - 1)));
    }

    #[test]
    fn a_volume_neither_amplifies_light_nor_scatters_it_all_one_way() {
        let mist = WorldVolume { extinction: [0.1; 3], range: [0.0, 9.0], ..Default::default() };
        assert!(is_accepted(mist));
        assert!(!is_accepted(WorldVolume { extinction: [-0.1; 3], ..mist }));
        assert!(!is_accepted(WorldVolume { anisotropy: 1.0, ..mist }));
        assert!(!is_accepted(WorldVolume { range: [9.0, 0.0], ..mist }));
    }

    #[test]
    fn a_blooms_loops_are_bounded() {
        let bloom = |size, shrink| Bloom {
            threshold: 1.0,
            maximum: 10.0,
            smoothness: 0.1,
            saturation: 1.0,
            gain: [1.0; 3],
            size,
            shrink,
        };
        assert!(is_accepted(bloom(1.0, 4)));
        assert!(!is_accepted(bloom(2.0, 4)));
        assert!(!is_accepted(bloom(1.0, 0)));
        assert!(!is_accepted(bloom(1.0, 4096)));
    }
}
