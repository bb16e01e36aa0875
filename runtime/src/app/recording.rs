//! `hulken --record-sound`: mixes what is heard from one place into a file, with no audio device.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use glam::Vec3;

use super::audio::{self, Mixer, Order, RATE, Soundscape, Steps};
use super::frames;
use super::unattended::Unattended;
use crate::baked::Baked;
use crate::render::{Camera, Carriers};
use crate::sim::{DT, PlayerId, TICKS_PER_SECOND};

pub struct Recording {
    /// An eye position and a view direction. The default is a player's at the first spawn.
    pub from: Option<(Vec3, Vec3)>,
    /// When it starts, in seconds since the game did.
    pub start: f64,
    pub seconds: f64,
}

impl Recording {
    pub fn save(&self, baked: &Baked, out: &Path) -> Result<()> {
        let map = baked.level(None)?.map;
        let mut soundscape = Soundscape::of(&baked.folder.open(&baked.scene.render)?);
        let (eye, way) = self.from.unwrap_or_else(|| frames::first_view(&map));
        let ears = Camera::facing(eye, way, 1.0);
        let mut game = Unattended::new(&map);
        let mut mixer = Mixer::default();
        let mut steps: BTreeMap<PlayerId, Steps> = BTreeMap::new();

        let format = hound::WavSpec {
            channels: 2,
            sample_rate: RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let failed = || format!("cannot write {}", out.display());
        let mut file = hound::WavWriter::create(out, format).with_context(failed)?;
        let frames = (self.seconds * f64::from(RATE)).round() as u32;
        let block = RATE / TICKS_PER_SECOND;
        for first in (0..frames).step_by(block as usize) {
            game.play_until(self.start + f64::from(first) / f64::from(RATE));
            let (frame, motion) = game.frame(ears);
            let carriers = Carriers { motion: &motion, simulated: &frame.carriers, figure: None };
            if let Some(soundscape) = &mut soundscape {
                mixer.obey(Order::Speakers(soundscape.voices(&carriers, &game.state.cells, &ears)));
            }
            for (id, walker) in game.state.living() {
                let metres = walker.velocity.length() * DT;
                let own = steps.entry(id).or_default();
                if let Some((sound, at, loudness)) =
                    own.advance(&map, walker.feet, walker.footing, metres)
                {
                    mixer.obey(audio::effect(
                        (audio::Source::Own(sound), at, loudness),
                        (soundscape.as_ref(), &carriers),
                        &ears,
                    ));
                }
            }
            for sample in mixer.mix(block.min(frames - first) as usize) {
                file.write_sample((sample * 32768.0).round() as i16).with_context(failed)?;
            }
        }
        file.finalize().with_context(failed)
    }
}
