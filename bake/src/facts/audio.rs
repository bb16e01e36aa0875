//! Speakers, and the sounds that they and materials name.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{BufferId, Facts, InvalidFacts, SettingsId, within};

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Audio {
    /// The scene's Volume.
    pub volume: f32,
    /// The identifier of the scene's Distance Model, such as `INVERSE_CLAMPED`.
    pub distance_model: String,
    pub sounds: Vec<Sound>,
    /// By object: each Speaker that has a sound and is not muted.
    pub speakers: BTreeMap<usize, Speaker>,
    /// By material: the sound that its `hulken_footsteps` links to, or whose path it is.
    pub footsteps: BTreeMap<usize, usize>,
}

#[derive(Deserialize, Debug)]
pub struct Sound {
    pub name: String,
    /// The stored path. A relative one is relative to `library`.
    pub path: String,
    pub library: Option<usize>,
    pub packed: Option<BufferId>,
    /// Its Mono setting.
    pub is_mono: bool,
}

#[derive(Deserialize, Debug)]
pub struct Speaker {
    pub sound: usize,
    /// Those of its data.
    pub settings: SettingsId,
    /// The first frame of each of its sound strips that plays. `None` if it has no strip at all.
    pub starts: Option<Vec<f32>>,
}

impl Audio {
    pub(super) fn check(&self, facts: &Facts) -> Result<(), InvalidFacts> {
        within(self.sounds.iter().filter_map(|it| it.packed), facts.buffers.len(), "buffer")?;
        within(self.sounds.iter().filter_map(|it| it.library), facts.libraries.len(), "library")?;
        within(self.speakers.keys().copied(), facts.objects.len(), "object")?;
        let settings = self.speakers.values().map(|speaker| speaker.settings);
        within(settings, facts.settings.len(), "list of settings")?;
        let played = self.speakers.values().map(|speaker| &speaker.sound);
        within(played.chain(self.footsteps.values()).copied(), self.sounds.len(), "sound")
    }
}
