//! Sound. With no audio device, the game is silent and reports no error.

mod hearing;
mod mixer;
mod soundscape;
mod steps;
mod synth;

use std::sync::mpsc::{self, Receiver, SyncSender};

use glam::Vec3;
use mixer::MOST_VOICES;
pub use mixer::{Mixer, Order, Source, Voice, VoiceId};
use sdl3::audio::{AudioCallback, AudioFormat, AudioSpec, AudioStream, AudioStreamWithCallback};
use sdl3::sys::audio::SDL_SetAudioStreamGetCallback;
pub use soundscape::Soundscape;
pub use steps::Steps;
pub use synth::{RATE, Sound};

use crate::render::{Camera, Carriers};

/// Plays a sound at a place. A step is that of the floor's material, if it has one.
pub fn effect(
    (source, at, loudness): (Source, Vec3, f32),
    (soundscape, carriers): (Option<&Soundscape>, &Carriers<'_>),
    ears: &Camera,
) -> Order {
    let floors = soundscape.filter(|_| matches!(source, Source::Own(Sound::Step)));
    let source = floors.and_then(|it| it.footstep(at, carriers)).unwrap_or(source);
    Order::Effect(Voice::once(source, hearing::of_effect(at, ears).map(|gain| gain * loudness)))
}

/// What runs on the device's thread.
struct Feed {
    mixer: Mixer,
    orders: Receiver<Order>,
}

impl AudioCallback<f32> for Feed {
    fn callback(&mut self, stream: &mut AudioStream, requested: i32) {
        for order in self.orders.try_iter() {
            self.mixer.obey(order);
        }
        stream.put_data_f32(&self.mixer.mix((requested.max(0) as usize).div_ceil(2))).ok();
    }
}

pub struct Speakers(Option<(SyncSender<Order>, Playback<Feed>)>);

impl Speakers {
    pub fn open(sdl: &sdl3::Sdl) -> Self {
        // ALSA complains on standard error when it has no card.
        let has_card = !cfg!(target_os = "linux") || std::path::Path::new("/dev/snd").exists();
        if !has_card {
            sdl3::hint::set("SDL_AUDIO_DRIVER", "pipewire,pulseaudio");
        }
        let open = || {
            let (start, orders) = mpsc::sync_channel(4 * MOST_VOICES);
            let feed = Feed { mixer: Mixer::default(), orders };
            let format = AudioSpec {
                freq: Some(RATE as i32),
                channels: Some(2),
                format: Some(AudioFormat::f32_sys()),
            };
            let stream = sdl.audio().ok()?.open_playback_stream(&format, feed).ok()?;
            stream.resume().ok().map(|()| (start, Playback(stream)))
        };
        Self(open())
    }

    /// Sets all that the level's Speakers play.
    pub fn hold(&self, mut voices: Vec<(VoiceId, Voice)>, volume: f32) {
        for (_, voice) in &mut voices {
            voice.gains = voice.gains.map(|gain| gain * volume);
        }
        self.send(Order::Speakers(voices));
    }

    pub fn send(&self, order: Order) {
        if let Some((orders, _)) = &self.0 {
            orders.try_send(order).ok();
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
                let mut mixer = Mixer::default();
                let gains = hearing::of_effect(at, &Camera::default());
                mixer.obey(Order::Effect(Voice::once(Source::Own(sound), gains)));
                let out: Vec<f32> = (0..50).flat_map(|_| mixer.mix(1000)).collect();
                assert!(mixer.is_idle());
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
