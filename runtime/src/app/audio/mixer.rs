//! Mixes the game's own sounds and the level's into stereo.

use std::sync::Arc;

use schemas::sections::{self, Kept, Sounds};

use super::synth::{RATE, Sound};

/// The most effects that sound at once, and also the most Speakers.
pub const MOST_VOICES: usize = 32;
/// The mix is linear up to this, and bends toward 1 above it.
const KNEE: f32 = 0.8;

pub type LevelSounds = Arc<Kept<Sounds>>;

#[derive(Clone)]
pub enum Source {
    Own(Sound),
    /// One of a level's.
    Level(LevelSounds, usize),
    /// One of a weapon's.
    Clip(Arc<sections::Sound>),
}

#[derive(Clone)]
pub struct Voice {
    pub source: Source,
    /// How far into its sound it is, in seconds.
    pub seconds: f64,
    pub pitch: f32,
    pub loops: bool,
    /// Left and right.
    pub gains: [f32; 2],
}

/// A Speaker's index, and a number for one start of its sound.
pub type VoiceId = (usize, u64);

pub enum Order {
    /// Plays to its end.
    Effect(Voice),
    /// All that Speakers play now. One that is playing already keeps its place in its sound.
    Speakers(Vec<(VoiceId, Voice)>),
}

struct Playing {
    id: Option<VoiceId>,
    voice: Voice,
    /// At the end of the last block. A change is spread over the next, so that it makes no click.
    last_gains: [f32; 2],
    /// It fades out within the next block.
    is_stopped: bool,
}

pub struct Mixer {
    own: [Vec<i16>; Sound::ALL.len()],
    playing: Vec<Playing>,
}

impl Voice {
    pub fn once(source: Source, gains: [f32; 2]) -> Self {
        Self { source, seconds: 0.0, pitch: 1.0, loops: false, gains }
    }
}

impl Default for Mixer {
    fn default() -> Self {
        let whole = |sample: f32| (sample * f32::from(i16::MAX)) as i16;
        let own = Sound::ALL.map(|sound| sound.samples().into_iter().map(whole).collect());
        Self { own, playing: Vec::new() }
    }
}

impl Mixer {
    pub fn obey(&mut self, order: Order) {
        let start =
            |id, voice: Voice| Playing { id, last_gains: voice.gains, voice, is_stopped: false };
        match order {
            Order::Effect(voice) => {
                let is_effect = |each: &Playing| each.id.is_none();
                if self.playing.iter().filter(|each| is_effect(each)).count() == MOST_VOICES
                    && let Some(oldest) = self.playing.iter().position(is_effect)
                {
                    self.playing.remove(oldest);
                }
                self.playing.push(start(None, voice));
            }
            Order::Speakers(voices) => {
                for each in &mut self.playing {
                    each.is_stopped = each.id.is_some();
                }
                for (id, voice) in voices {
                    match self.playing.iter_mut().find(|each| each.id == Some(id)) {
                        Some(known) => {
                            known.voice = Voice { seconds: known.voice.seconds, ..voice };
                            known.is_stopped = false;
                        }
                        None => self.playing.push(start(Some(id), voice)),
                    }
                }
            }
        }
    }

    /// The next block, with the left and the right in turn.
    pub fn mix(&mut self, frames: usize) -> Vec<f32> {
        let mut out = vec![[0.0; 2]; frames];
        self.playing.retain_mut(|playing| {
            let goes_on = playing.add_to(&mut out, &self.own);
            // A Speaker's stays after its end, or the next order would start it again.
            !playing.is_stopped && (goes_on || playing.id.is_some())
        });
        out.into_flattened().into_iter().map(limited).collect()
    }

    #[cfg(test)]
    pub fn is_idle(&self) -> bool {
        self.playing.is_empty()
    }
}

impl Playing {
    /// Returns whether there is more of it.
    fn add_to(&mut self, out: &mut [[f32; 2]], own: &[Vec<i16>]) -> bool {
        let voice = &mut self.voice;
        let (samples, rate, channels) = match &voice.source {
            Source::Own(sound) => (&own[*sound as usize][..], RATE, 1),
            Source::Clip(it) => (&it.samples[..], it.rate, 1 + usize::from(it.is_stereo)),
            Source::Level(all, at) => {
                let sound = &all.sounds[*at];
                (sound.samples(), sound.rate.into(), 1 + usize::from(sound.is_stereo))
            }
        };
        let length = samples.len() / channels;
        let step = f64::from(voice.pitch) * f64::from(rate) / f64::from(RATE);
        let mut place = voice.seconds * f64::from(rate);
        let gains = if self.is_stopped { [0.0; 2] } else { voice.gains };
        let from = std::mem::replace(&mut self.last_gains, gains);
        let count = out.len() as f32;
        for (frame, pair) in out.iter_mut().enumerate() {
            if place >= length as f64 && voice.loops {
                place %= length as f64;
            }
            // A place before the start is a wait.
            if (0.0..length as f64).contains(&place) {
                let at = place as usize;
                let next = if voice.loops { (at + 1) % length } else { (at + 1).min(length - 1) };
                for (ear, out) in pair.iter_mut().enumerate() {
                    let [a, b] =
                        [at, next].map(|at| f32::from(samples[at * channels + ear % channels]));
                    let gain = from[ear] + (gains[ear] - from[ear]) * frame as f32 / count;
                    *out += (a + (b - a) * place.fract() as f32) / 32768.0 * gain;
                }
            }
            place += step;
        }
        voice.seconds = place / f64::from(rate);
        voice.loops || place < length as f64
    }
}

fn limited(sample: f32) -> f32 {
    let over = sample.abs() - KNEE;
    if over <= 0.0 {
        return sample;
    }
    (KNEE + (1.0 - KNEE) * (over / (1.0 - KNEE)).tanh()).copysign(sample)
}
