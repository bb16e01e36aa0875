"""Speakers, footsteps and their sounds."""

import wave

import bpy
import scenes

from .table import beside, crate, fault, scene


def write_silence(frames=8000, channels=1, rate=8000):
    with wave.open(str(beside("hum.wav")), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(bytes(2 * channels * frames))
    return beside("hum.wav")


def speaker(**options):
    """It plays `hum.wav`, and has no sound strip."""
    made = scenes.add("Hum", bpy.data.speakers.new("Hum"))
    made.data.sound = bpy.data.sounds.load(str(write_silence(**options)))
    made.data.sound.filepath = "//hum.wav"
    return made


def speaker_with_a_strip(frame):
    scene().frame_current = frame
    bpy.ops.object.speaker_add()
    scene().frame_current = 1
    made, plain = bpy.context.active_object, speaker()
    made.data = plain.data
    bpy.data.objects.remove(plain)
    return made


def gravel(footsteps="//hum.wav"):
    write_silence()
    crate(material=scenes.material("Gravel")).active_material["hulken_footsteps"] = footsteps


@fault("speaker")
def strip_after_the_last_frame(bad):
    """A Speaker's strip starts within the scene's frame range."""
    speaker_with_a_strip(251 if bad else 250)


@fault("speaker")
def strip_muted(bad):
    """Its strips are not all muted, unless it loops."""
    made = speaker_with_a_strip(1)
    made.animation_data.nla_tracks[0].strips[0].mute = True
    made["hulken_loop"] = not bad


@fault("sound-missing")
def sound_deleted(bad):
    """A sound is a file, or is packed."""
    sound = speaker().data.sound
    if not bad:
        sound.pack()
    beside("hum.wav").unlink()


@fault("sound-missing")
def sound_of_a_speaker_that_is_not_muted(bad):
    """Only a Speaker that is muted needs none."""
    speaker().data.muted = not bad
    beside("hum.wav").unlink()


@fault("sound-missing")
def footsteps_missing(bad):
    """The sound that a material names is a file."""
    gravel("//steps.wav" if bad else "hum.wav")


@fault("property-type")
def footsteps_as_a_number(bad):
    """It names that by a path, or by a link to a Sound."""
    gravel(3 if bad else speaker().data.sound)


@fault("absolute-path", drafts=False)
def sound_by_an_absolute_path(bad):
    """A sound's path is relative."""
    speaker().data.sound.filepath = str(beside("hum.wav")) if bad else "//hum.wav"


@fault("path-spelling")
def sound_in_another_case(bad):
    """A sound's path is spelt as its file is."""
    speaker().data.sound.filepath = "//HUM.wav" if bad else "//hum.wav"


@fault("path-spelling")
def footsteps_in_another_case(bad):
    """So is that of a material's footsteps."""
    gravel("//HUM.wav" if bad else "//hum.wav")


@fault("sound-damaged")
def sound_of_another_kind(bad):
    """A sound is WAV, Ogg Vorbis, FLAC or MP3."""
    speaker()
    if bad:
        beside("hum.wav").write_text("Not a sound.\n" * 100)


@fault("sound-damaged")
def sound_cut_short(bad):
    """Its file is whole."""
    speaker(frames=40_000)
    if bad:
        beside("hum.wav").write_bytes(beside("hum.wav").read_bytes()[:40_000])


@fault("sound-damaged")
def sound_without_samples(bad):
    """It has a sample."""
    speaker(frames=0 if bad else 1)


@fault("sound-damaged")
def sound_in_surround(bad):
    """It is mono or stereo, or is set to Mono."""
    speaker(channels=6).data.sound.use_mono = not bad


@fault("sound-damaged")
def sound_at_too_high_a_rate(bad):
    """Its sample rate can be played."""
    speaker(rate=2_000_000 if bad else 192_000)


@fault("sound-damaged")
def footsteps_damaged(bad):
    """A material's footsteps are judged as a Speaker's sound is."""
    gravel()
    if bad:
        beside("hum.wav").write_bytes(b"")


@fault("limit", drafts=False)
def too_many_speakers(bad):
    """A level has at most 4,096 Speakers."""
    row = scenes.add("Row", bpy.data.meshes.new("Row"))
    row.data.from_pydata([(at, 5, 3) for at in range(4097 if bad else 4096)], [], [])
    row.instance_type = "VERTS"
    speaker().parent = row
