//! A level's own sounds: what its Speakers play at each moment, and its floors' footsteps.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use schemas::Archive;
use schemas::motion::{Clocks, GraphView};
use schemas::render::Render;
use schemas::sections::{Animation, Kept, Sounds, Speaker, Start};

use super::hearing;
use super::mixer::{LevelSounds, MOST_VOICES, Source, Voice, VoiceId};
use crate::game::times_started;
use crate::render::{Camera, Carriers};
use crate::sim::Cell;

/// A floor is underfoot from this far above the feet to this far below, in metres.
const UNDERFOOT: f32 = 0.15;
/// A start of the timeline is ordered this early, so that it falls on its own sample, in seconds.
const EARLY: f64 = 0.05;

#[derive(Clone)]
pub struct Soundscape {
    sounds: LevelSounds,
    animation: Arc<Kept<Animation>>,
    speakers: Vec<Speaker>,
    /// By Speaker that logic starts: how often that has happened, and when it last did.
    started: Vec<Option<(u32, f64)>>,
    /// It tells this bake's voices from the last one's, unless the two have the same sounds.
    bake: u64,
}

impl Soundscape {
    /// `None` for a level with no sounds.
    pub fn of(level: &Archive<Render>) -> Option<Self> {
        let sounds = Arc::new(level.keep::<Sounds>()?);
        let animation = Arc::new(level.keep::<Animation>()?);
        let speakers = sounds.speakers();
        let bake = bytemuck::pod_read_unaligned(&sounds.hash().as_bytes()[..8]);
        Some(Self { sounds, animation, started: vec![None; speakers.len()], speakers, bake })
    }

    /// The loudest that is playing now. `cells` are the logic's.
    pub fn voices(
        &mut self,
        carriers: &Carriers<'_>,
        cells: &[Cell],
        ears: &Camera,
    ) -> Vec<(VoiceId, Voice)> {
        self.note_starts(cells, carriers.seconds());
        let graph = self.animation.graph.view();
        let mut voices = Vec::new();
        for (at, speaker) in self.speakers.iter().enumerate() {
            let Some(pose) = graph.pose(speaker.carrier.into(), carriers) else { continue };
            let transform = pose.transform * Affine3A::from_cols_array(&speaker.transform);
            let sound = &self.sounds.sounds[speaker.sound as usize];
            let [volume, pitch] = graph.sample(speaker.keyed, carriers);
            let gains = match sound.is_stereo {
                true => [1.0; 2],
                false => hearing::of_speaker(&speaker.falloff, &transform, ears),
            };
            let loops = matches!(speaker.start, Start::Looped | Start::WhileOn(_));
            let frames = sound.samples().len() / (1 + usize::from(sound.is_stereo));
            let length = frames as f64 / f64::from(sound.rate.to_native());
            for (number, since) in self.starts(at, &graph, cells, carriers.seconds()) {
                let voice = Voice {
                    source: Source::Level(self.sounds.clone(), speaker.sound as usize),
                    seconds: since * f64::from(pitch),
                    pitch,
                    loops,
                    gains: gains.map(|gain| gain * volume),
                };
                // Its pitch may have been lower before, so one that seems to have ended is kept a while.
                if pose.is_shown && (loops || voice.seconds < 2.0 * length) {
                    voices.push(((at, number ^ self.bake), voice));
                }
            }
        }
        let loudness = |voice: &Voice| voice.gains[0] + voice.gains[1];
        voices.sort_by(|(_, a), (_, b)| loudness(b).total_cmp(&loudness(a)));
        voices.truncate(MOST_VOICES);
        voices
    }

    fn note_starts(&mut self, cells: &[Cell], now: f64) {
        for (speaker, started) in self.speakers.iter().zip(&mut self.started) {
            let (Start::OnceBy(node) | Start::WhileOn(node)) = speaker.start else { continue };
            let Some(count) = cells.get(usize::from(node)).map(times_started) else { continue };
            *started = Some(match *started {
                // It started before this player joined.
                None => (count, 0.0),
                Some((known, _)) if count > known => (count, now),
                // A lower count is a corrected prediction, and the sound has begun by now.
                Some((_, then)) => (count, then),
            });
        }
    }

    /// Each start of a Speaker's sound: a number for it, and how many seconds ago it was.
    fn starts(
        &self,
        at: usize,
        graph: &GraphView<'_>,
        cells: &[Cell],
        now: f64,
    ) -> Vec<(u64, f64)> {
        let by_logic = self.started[at].map(|(_, then)| (then.to_bits(), (now - then).max(0.0)));
        match &self.speakers[at].start {
            Start::Looped => vec![(0, now)],
            Start::OnceBy(_) => by_logic.filter(|(then, _)| *then != 0).into_iter().collect(),
            Start::WhileOn(node) => {
                let is_on = cells.get(usize::from(*node)).is_some_and(|cell| cell.on);
                by_logic.filter(|_| is_on).into_iter().collect()
            }
            Start::OnFrames(frames) => {
                let rate = f64::from(graph.rate);
                let period = f64::from(self.animation.frames.to_native()) / rate;
                let lap = (now / period).floor();
                let since =
                    frames.iter().map(|frame| now - lap * period - f64::from(*frame) / rate);
                let numbers = (lap as u64).wrapping_mul(frames.len() as u64)..;
                numbers.zip(since).filter(|(_, since)| *since > -EARLY).collect()
            }
        }
    }

    /// The sound of a step at `feet`, if the material there names one.
    pub fn footstep(&self, feet: Vec3, carriers: &Carriers<'_>) -> Option<Source> {
        let graph = self.animation.graph.view();
        let mut nearest = (2.0 * UNDERFOOT, None);
        for floor in self.sounds.floors.iter() {
            for instance in floor.instances.iter() {
                let pose =
                    graph.pose(instance.carrier.into(), carriers).and_then(|it| it.if_shown());
                let Some(to_mesh) = pose.map(|pose| (pose * instance.affine()).inverse()) else {
                    continue;
                };
                let from = feet + Vec3::Z * UNDERFOOT;
                if let Some(hit) = floor.mesh.ray(&to_mesh, from, Vec3::NEG_Z, nearest.0) {
                    nearest = (hit.distance, Some(floor.sound.to_native() as usize));
                }
            }
        }
        nearest.1.map(|sound| Source::Level(self.sounds.clone(), sound))
    }
}
