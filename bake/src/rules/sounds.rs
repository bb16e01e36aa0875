//! Speakers, and the footsteps that materials name.

use std::borrow::Cow;
use std::collections::HashMap;

use schemas::Bounds;
use schemas::sections::{DistanceModel, Falloff, Playback, Speaker, Start};

use super::logic::Wiring;
use super::motion::Carriers;
use super::motion::series::Timeline;
use super::objects::is_placed_sanely;
use super::properties::{FOOTSTEPS, LOOP};
use super::settings::Reader;
use super::{Fault, Judge, files, limits, rules};
use crate::facts::Placement;
use crate::facts::audio::{self, Audio};
use crate::finding::{Kind, Subject};
use crate::level::{Level, SoundSource};
use crate::paths::Lookup;

rules! {
    SOUND_MISSING = Broken "sound-missing", "A sound's file is missing",
    "A Speaker's sound, and the one that a material's `hulken_footsteps` names, is packed or is a file \
     that can be read. A relative path starts at the .blend that holds it.";
    SOUND_DAMAGED = Broken "sound-damaged", "A sound cannot be decoded",
    "The bake reads WAV, Ogg Vorbis, FLAC and MP3, in mono or stereo, by the file's content. One sound \
     lasts at most ten minutes in stereo at 48 kHz.";
    SPEAKER = Advice "speaker", "A Speaker is never heard",
    "Its sound strips are all muted, or all start after the scene's last frame. A Speaker that is \
     muted, has no sound or is disabled in renders is no fault.";
}

const MAX_SPEAKERS: usize = 4096;
const PANEL: &str = "Speaker Properties > Sound";

/// Reads each sound when it is first played.
#[derive(Default)]
pub struct SoundBank<'a> {
    pub sources: Vec<SoundSource<'a>>,
    /// By the facts' sound.
    known: HashMap<usize, Result<u32, Box<Fault>>>,
}

impl<'a> SoundBank<'a> {
    /// The index of the sound that a material names for its footsteps, if it names one.
    pub fn footsteps(&mut self, judge: &mut Judge<'a>, material: usize) -> Option<u32> {
        let sound = *judge.facts.supplement.audio.footsteps.get(&material)?;
        let user = judge.subject(Kind::Material, &judge.facts.materials[material].block);
        self.index_of(judge, sound, user)
    }

    fn index_of(&mut self, judge: &mut Judge<'a>, sound: usize, user: Subject) -> Option<u32> {
        let fact = &judge.facts.supplement.audio.sounds[sound];
        let found = self.known.entry(sound).or_insert_with(|| {
            let file = load(judge, fact, &user)?;
            self.sources.push(SoundSource {
                sound,
                file,
                is_mono: fact.is_mono,
                user: user.clone(),
            });
            Ok(self.sources.len() as u32 - 1)
        });
        found.clone().map_err(|fault| judge.report_on(user.clone(), placed(*fault, &user))).ok()
    }
}

/// Says where a sound's fault is, for the Speaker or the material that uses it.
fn placed(fault: Fault, user: &Subject) -> Fault {
    match user.kind {
        Kind::Material => fault.at_property(FOOTSTEPS).instead("played the game's own footsteps"),
        _ => fault.at(PANEL, "Sound", "data.sound").instead("left it silent"),
    }
}

fn load<'a>(
    judge: &mut Judge<'a>,
    sound: &audio::Sound,
    user: &Subject,
) -> Result<Cow<'a, [u8]>, Box<Fault>> {
    if let Some(packed) = sound.packed {
        return Ok(judge.facts.bytes(packed).into());
    }
    let holder = judge.file_of(sound.library);
    let unread = |why: String| {
        let fault = SOUND_MISSING.fault(format!("has the sound {}, which {why}", sound.path));
        Box::new(
            fault.values(&sound.path, "a file").help("Put the file there, or correct its path."),
        )
    };
    match files::check_named_path(judge, user, &sound.path, &holder) {
        Lookup::Found(file) | Lookup::Misspelt(file) if file.is_file() => std::fs::read(file)
            .map(Cow::Owned)
            .map_err(|error| unread(format!("cannot be read: {error}"))),
        _ => Err(unread("is missing".into())),
    }
}

/// `why` is worded to follow "it".
pub fn report_damage(judge: &mut Judge<'_>, source: &SoundSource<'_>, why: &str) {
    let name = &judge.facts.supplement.audio.sounds[source.sound].name;
    let fault = SOUND_DAMAGED.fault(format!("has the sound \"{name}\", which {why}"));
    let fault = fault.help("Save it again as WAV, Ogg Vorbis, FLAC or MP3, in mono or stereo.");
    judge.report_on(source.user.clone(), placed(fault, &source.user));
}

pub fn read_speakers<'a>(
    judge: &mut Judge<'a>,
    placements: &[Vec<Placement>],
    wiring: &Wiring,
    carriers: &mut Carriers<'_>,
    (bank, level): (&mut SoundBank<'a>, &mut Level<'a>),
) {
    let facts = judge.facts;
    let audio = &facts.supplement.audio;
    for (part, placements) in facts.parts.iter().zip(placements) {
        let Some(fact) = audio.speakers.get(&part.object).filter(|_| part.kind == "SPEAKER") else {
            continue;
        };
        let user = judge.subject(Kind::Object, &facts.objects[part.object].block);
        let mut settings = Reader::new(facts, "speaker", fact.settings);
        let falloff = falloff(audio, &mut settings);
        let still = ["volume", "pitch"].map(|path| (path, settings.number(path)));
        settings.finish(judge, |_| user.clone());
        let Some(sound) = bank.index_of(judge, fact.sound, user) else { continue };

        let keys = facts.supplement.motion.speakers.get(&part.object);
        let series = Vec::from_iter(keys.into_iter().flatten().map(|(_, series)| *series));
        for placement in placements.iter().filter(|each| is_placed_sanely(&each.transform)) {
            let keyed = carriers.keyed(Some(placement), &series, |read| {
                let [volume, pitch] = still.map(|(path, value)| {
                    keys.and_then(|keys| keys.get(path)).map_or(value, |series| read(*series)[0])
                });
                vec![volume * audio.volume, pitch]
            });
            let start = match wiring.sounded.get(&placement.index) {
                Some((node, Playback::WhileOn)) => Start::WhileOn(*node),
                Some((node, _)) => Start::OnceBy(*node),
                None => by_timeline(judge, part.object, fact),
            };
            let hung = carriers.of(placement);
            let carrier = carriers.drawn(hung.anchor, Bounds::EMPTY);
            let transform = hung.transform.to_cols_array();
            level.speakers.push(Speaker { sound, start, carrier, transform, keyed, falloff });
        }
    }
    limits::report_limit(judge, "Speakers", level.speakers.len(), MAX_SPEAKERS);
}

fn by_timeline(judge: &mut Judge<'_>, object: usize, speaker: &audio::Speaker) -> Start {
    let loops = judge.facts.objects[object].block.is(LOOP);
    let Some(starts) = speaker.starts.as_ref().filter(|_| !loops) else { return Start::Looped };
    let timeline = Timeline::of(judge.facts);
    let frames = starts.iter().map(|frame| frame - timeline.first as f32);
    let frames =
        Vec::from_iter(frames.filter(|frame| (-1e6..timeline.frames as f32).contains(frame)));
    if frames.is_empty() {
        let fault =
            SPEAKER.fault("is a Speaker with no sound strip that plays in the scene's frame range");
        let fault = fault.at("Nonlinear Animation", "Sound strip", "animation_data.nla_tracks");
        let help =
            format!("Unmute a strip, move one into the range, or set {LOOP} to loop its sound.");
        judge.report_object(object, fault.help(help).instead("left it silent"));
    }
    Start::OnFrames(frames)
}

fn falloff(audio: &Audio, settings: &mut Reader<'_>) -> Falloff {
    // A new Speaker's is the largest float.
    let maximum = settings.take("distance_max").and_then(|setting| setting.value.number());
    let mut number = |path: &str| settings.number(path).min(schemas::LARGEST);
    let model = match audio.distance_model.trim_end_matches("_CLAMPED") {
        "INVERSE" => DistanceModel::Inverse,
        "LINEAR" => DistanceModel::Linear,
        "EXPONENT" => DistanceModel::Exponent,
        _ => DistanceModel::None,
    };
    Falloff {
        model,
        is_clamped: audio.distance_model.ends_with("_CLAMPED"),
        reference: number("distance_reference"),
        maximum: maximum.unwrap_or(f32::MAX).min(schemas::LARGEST),
        attenuation: number("attenuation"),
        cone: ["cone_angle_inner", "cone_angle_outer"].map(|path| number(path).to_radians()),
        outer_volume: number("cone_volume_outer"),
        limits: ["volume_min", "volume_max"].map(number),
    }
}
