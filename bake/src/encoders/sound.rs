//! Decodes a sound file, by its content, to 16-bit samples.

use std::io::Cursor;

use schemas::sections::Sound;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

/// The most samples of one sound: ten minutes in stereo at 48 kHz.
pub const MAX_SAMPLES: usize = 57_600_000;
/// A compressed file may state this many more frames than it decodes to.
const PADDING: u64 = 4096;

/// `is_mono` adds its channels up, as Blender's Mono does. The error is worded to follow "it".
pub fn build(file: &[u8], is_mono: bool) -> Result<Sound, String> {
    let source = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
    let unknown = |_| "is not WAV, Ogg Vorbis, FLAC or MP3".to_owned();
    let mut format = symphonia::default::get_probe()
        .probe(&Default::default(), source, Default::default(), Default::default())
        .map_err(unknown)?;
    let track = format.default_track(TrackType::Audio).ok_or("holds no sound")?;
    let (id, stated) = (track.id, track.num_frames);
    let codec = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or("holds no sound")?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(codec, &Default::default())
        .map_err(unknown)?;

    let damaged = |error: Error| match error {
        Error::IoError(_) => "is cut short".to_owned(),
        other => format!("is damaged ({other})"),
    };
    let mut sound = Sound::default();
    let mut block: Vec<f32> = Vec::new();
    let mut frames = 0;
    while stated.is_none_or(|stated| frames < stated)
        && let Some(packet) = format.next_packet().map_err(damaged)?
    {
        if packet.track_id != id {
            continue;
        }
        let decoded = decoder.decode(&packet).map_err(damaged)?;
        let (rate, channels) = (decoded.spec().rate(), decoded.spec().channels().count());
        if channels > 2 && !is_mono {
            return Err(format!("has {channels} channels, and the most is 2"));
        }
        let is_stereo = channels == 2 && !is_mono;
        let is_alike = frames == 0 || (sound.rate, sound.is_stereo) == (rate, is_stereo);
        if !is_alike || channels == 0 || !(1..=Sound::MAX_RATE).contains(&rate) {
            return Err(format!(
                "has a sample rate that changes, or is over {} Hz",
                Sound::MAX_RATE
            ));
        }
        (sound.rate, sound.is_stereo) = (rate, is_stereo);
        decoded.copy_to_vec_interleaved(&mut block);
        frames += (block.len() / channels) as u64;
        let samples =
            block.chunks(if is_stereo { 1 } else { channels }).map(|all| all.iter().sum::<f32>());
        sound.samples.extend(samples.map(|sample| (sample * 32768.0).round() as i16));
        if sound.samples.len() > MAX_SAMPLES {
            return Err(format!("has over {MAX_SAMPLES} samples, which is ten minutes in stereo"));
        }
    }
    match stated {
        _ if frames == 0 => Err("holds no sound".into()),
        Some(stated) if frames + PADDING < stated => Err("is cut short".into()),
        _ => Ok(sound),
    }
}
