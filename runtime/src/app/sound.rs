//! Positional audio. With no audio device, the game is silent and reports no error.

use std::sync::mpsc::{self, Receiver, SyncSender};

use glam::Vec3;
use sdl3::audio::{AudioCallback, AudioFormat, AudioSpec, AudioStream, AudioStreamWithCallback};
use sdl3::sys::audio::SDL_SetAudioStreamGetCallback;

use super::synth::{RATE, Sound};
use crate::render::Camera;

/// A sound this far away is half as loud, in metres.
const HALF_AS_LOUD: f32 = 8.0;
const MOST_VOICES: usize = 32;

struct Voice {
    sound: Sound,
    played: usize,
    /// Left and right.
    gains: [f32; 2],
}

struct Mixer {
    bank: [Vec<f32>; Sound::ALL.len()],
    voices: Vec<Voice>,
    started: Receiver<Voice>,
}

impl Mixer {
    fn mix(&mut self, frames: usize) -> Vec<f32> {
        self.voices.extend(self.started.try_iter());
        self.voices.drain(..self.voices.len().saturating_sub(MOST_VOICES));
        let mut out = vec![0.0f32; 2 * frames];
        self.voices.retain_mut(|voice| {
            let rest = &self.bank[voice.sound as usize][voice.played..];
            for (pair, sample) in out.chunks_mut(2).zip(rest) {
                for (out, gain) in pair.iter_mut().zip(voice.gains) {
                    *out += sample * gain;
                }
            }
            voice.played += frames;
            rest.len() > frames
        });
        out.into_iter().map(f32::tanh).collect()
    }
}

impl AudioCallback<f32> for Mixer {
    fn callback(&mut self, stream: &mut AudioStream, requested: i32) {
        stream.put_data_f32(&self.mix((requested.max(0) as usize).div_ceil(2))).ok();
    }
}

pub struct Speakers(Option<(SyncSender<Voice>, Playback<Mixer>)>);

impl Speakers {
    pub fn open(sdl: &sdl3::Sdl) -> Self {
        // ALSA complains on standard error when it has no card.
        let has_card = !cfg!(target_os = "linux") || std::path::Path::new("/dev/snd").exists();
        if !has_card {
            sdl3::hint::set("SDL_AUDIO_DRIVER", "pipewire,pulseaudio");
        }
        let open = || {
            let (start, started) = mpsc::sync_channel(MOST_VOICES);
            let mixer = Mixer { bank: Sound::ALL.map(Sound::samples), voices: Vec::new(), started };
            let format = AudioSpec {
                freq: Some(RATE as i32),
                channels: Some(2),
                format: Some(AudioFormat::f32_sys()),
            };
            let stream = sdl.audio().ok()?.open_playback_stream(&format, mixer).ok()?;
            stream.resume().ok().map(|()| (start, Playback(stream)))
        };
        Self(open())
    }

    pub fn play(&self, sound: Sound, at: Vec3, volume: f32, ears: &Camera) {
        if let Some((start, _)) = &self.0 {
            start
                .try_send(Voice {
                    sound,
                    played: 0,
                    gains: gains(at, ears).map(|gain| gain * volume),
                })
                .ok();
        }
    }
}

/// A stream that may be dropped while it plays.
struct Playback<T>(AudioStreamWithCallback<T>);

impl<T> Drop for Playback<T> {
    /// sdl3 frees a callback before it destroys the stream, so SDL must have let go of it by then.
    #[expect(unsafe_code, reason = "sdl3 cannot remove a stream's callback")]
    fn drop(&mut self) {
        // SAFETY: the stream is alive. SDL takes its lock, which a running callback holds.
        unsafe { SDL_SetAudioStreamGetCallback(self.0.raw(), None, std::ptr::null_mut()) };
    }
}

/// The left and right gains: constant-power panning, attenuated by distance.
fn gains(at: Vec3, ears: &Camera) -> [f32; 2] {
    let heard = ears.rotation.inverse() * (at - ears.eye);
    let rightward = 0.9 * heard.x / heard.length().max(1.0);
    [1.0 - rightward, 1.0 + rightward]
        .map(|share| (share / 2.0).sqrt() / (1.0 + heard.length() / HALF_AS_LOUD))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_callback_is_not_freed_while_it_runs() {
        static IS_RUNNING: AtomicBool = AtomicBool::new(false);
        static WAS_FREED_RUNNING: AtomicBool = AtomicBool::new(false);
        struct Slow;
        impl AudioCallback<f32> for Slow {
            fn callback(&mut self, _: &mut AudioStream, _: i32) {
                IS_RUNNING.store(true, SeqCst);
                std::thread::sleep(Duration::from_millis(200));
                IS_RUNNING.store(false, SeqCst);
            }
        }
        impl Drop for Slow {
            fn drop(&mut self) {
                WAS_FREED_RUNNING.store(IS_RUNNING.load(SeqCst), SeqCst);
            }
        }

        let _alone = crate::app::SDL_IN_TESTS.lock();
        sdl3::hint::set("SDL_AUDIO_DRIVER", "dummy");
        let audio = sdl3::init().unwrap().audio().unwrap();
        let format = AudioSpec::new(Some(48_000), Some(2), Some(AudioFormat::f32_sys()));
        let playback = Playback(audio.open_playback_stream(&format, Slow).unwrap());
        playback.0.resume().unwrap();
        while !IS_RUNNING.load(SeqCst) {
            std::thread::yield_now();
        }
        drop(playback);
        assert!(!WAS_FREED_RUNNING.load(SeqCst));
    }

    #[test]
    fn each_sound_is_heard_from_its_side_more_faintly_from_afar_and_then_ends() {
        for sound in Sound::ALL {
            let power = |at: Vec3| {
                let voices = vec![Voice { sound, played: 0, gains: gains(at, &Camera::default()) }];
                let mut mixer = Mixer {
                    bank: Sound::ALL.map(Sound::samples),
                    voices,
                    started: mpsc::channel().1,
                };
                let out: Vec<f32> = (0..50).flat_map(|_| mixer.mix(1000)).collect();
                assert!(mixer.voices.is_empty());
                [0, 1].map(|ear| {
                    out.iter().skip(ear).step_by(2).map(|sample| sample * sample).sum::<f32>()
                })
            };
            let [left, right] = power(Vec3::X * 3.0);
            let [_, far] = power(Vec3::X * 30.0);
            assert!(right > 0.5 && right > 5.0 * left && right > 5.0 * far, "{sound:?}");
        }
    }
}
