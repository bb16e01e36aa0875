//! Builds a level's sounds, and the floors that play them.

use glam::Affine3A;
use schemas::Hash;
use schemas::sections::{Floor, Sound, Sounds, Speaker};

use super::AssetBuilder;
use crate::cache::Key;
use crate::encoders;
use crate::level::{FloorSource, Level, SoundSource};
use crate::progress::Cancelled;

fn key_of(file: &[u8], is_mono: bool) -> Hash {
    Key::new("sound").with(file).with(&[is_mono]).finish()
}

impl AssetBuilder<'_> {
    /// The error is worded to follow "it".
    pub fn sound(&self, file: &[u8], is_mono: bool) -> Result<Sound, String> {
        let key = key_of(file, is_mono);
        self.cache.fetch(encoders::SOUND, [key]);
        self.decoded(key, file, is_mono)
    }

    fn decoded(&self, key: Hash, file: &[u8], is_mono: bool) -> Result<Sound, String> {
        self.cache.get_or_build(encoders::SOUND, key, || encoders::sound::build(file, is_mono))
    }

    /// `damaged` is called with each sound that cannot be decoded, and why. Nothing plays that one.
    pub fn sounds(
        &self,
        level: &Level<'_>,
        mut damaged: impl FnMut(&SoundSource<'_>, &str),
    ) -> Result<Sounds, Cancelled> {
        let mut all = Sounds::default();
        if level.sounds.is_empty() {
            return Ok(all);
        }
        let key = |it: &SoundSource<'_>| key_of(&it.file, it.is_mono);
        let (decoded, chosen) = self.build_distinct(
            ("Decoding sounds", Some(encoders::SOUND)),
            &level.sounds,
            key,
            |source, key| self.decoded(key, &source.file, source.is_mono),
        )?;
        let mut indices = Vec::new();
        for each in decoded {
            indices.push(each.map(|sound| {
                all.sounds.push(sound);
                all.sounds.len() as u32 - 1
            }));
        }
        for (source, at) in level.sounds.iter().zip(&chosen) {
            indices[*at].as_ref().inspect_err(|why| damaged(source, why)).ok();
        }

        let index = |source: u32| indices[chosen[source as usize]].clone().ok();
        for speaker in &level.speakers {
            all.speakers
                .extend(index(speaker.sound).map(|sound| Speaker { sound, ..speaker.clone() }));
        }
        for FloorSource { sound, selection, instances } in &level.floors {
            let Some(sound) = index(*sound) else { continue };
            let mesh = self.collision_mesh(selection, &Affine3A::IDENTITY);
            all.floors.push(Floor { sound, mesh, instances: instances.clone().into() });
        }
        Ok(all)
    }
}

pub fn bytes_in(sounds: &Sounds) -> usize {
    sounds.sounds.iter().map(|sound| size_of_val(&*sound.samples)).sum()
}
