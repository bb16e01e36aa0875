"""Speakers, from a scene in Blender to what `hulken --record-sound` hears.

What is expected comes from a formula. Most tests also run on Blender's own mixdown of the same
file, which shows that the formula is Blender's. Speakers that share a scene each play a tone of
their own, so that their levels can be told apart.
"""

import math
import wave

import bpy
import aud
import numpy as np
import programs
import pytest
import scenes
from keyframes import key
from open_level import bake_cleanly
from pytest import approx
from running import until
from speakers import AMPLITUDE, EAR, RATE, TONES, load, speaker, tone, write_tone
from wiring import node, rehearse, role, step

FPS = 24
# The gain in each ear of a sound that is straight ahead.
CENTRED = math.sqrt(0.5)


def samples_of(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (2, 2, RATE)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 2) / 32768


def in_the_game(seconds=1, start=0, look=(0, 1, 0)):
    """What is heard in the open level, as rows of a left and a right sample."""
    baked = bake_cleanly()
    out = baked.parent / "game.wav"
    eye, look_at = (",".join(map(str, point)) for point in (EAR, EAR + look))
    options = (f"--seconds={seconds}", f"--time={start}", f"--eye={eye}", f"--look-at={look_at}")
    programs.run("hulken", "--baked", baked, "--record-sound", out, *options)
    heard = samples_of(out)
    assert len(heard) == approx(seconds * RATE, abs=1)
    return heard


def in_blender(seconds=1, start=0, look=(0, 1, 0)):
    camera = scenes.add("Camera", bpy.data.cameras.new("Camera"), EAR)
    camera.rotation_euler = (math.pi / 2, 0, math.atan2(-look[0], look[1]))
    bpy.context.scene.camera = camera
    out = scenes.save().with_name("blender.wav")
    # Speakers are silent until their file has been opened.
    scenes.reopen()
    encoding = {"container": "WAV", "codec": "PCM", "format": "S16", "channels": "STEREO"}
    bpy.ops.sound.mixdown(filepath=str(out), mixrate=RATE, accuracy=128, **encoding)

    def is_written():
        """Another thread writes it, and puts its length in the header last."""
        written = out.read_bytes() if out.exists() else b""
        return len(written) > RATE and int.from_bytes(written[4:8], "little") == len(written) - 8

    until(is_written)
    return during(samples_of(out), start, start + seconds)


@pytest.fixture
def scene(level):
    """A level with ground, whose frame range lasts 2 s."""
    scenes.square()
    bpy.context.scene.frame_end = 2 * FPS
    return bpy.context.scene


@pytest.fixture(params=[in_the_game, in_blender], ids=["game", "blender"])
def listen(request, scene):
    return request.param


def during(heard, start, end):
    return heard[round(start * RATE) : round(end * RATE)]


def gains(heard, hertz=TONES[0], start=0.2, end=0.7):
    """The RMS level near that frequency in each ear, as a share of a tone's own."""
    heard = during(heard, start, end)
    window = np.hanning(len(heard))
    spectrum = np.fft.rfft(heard * window[:, None], axis=0)
    near = np.abs(np.fft.rfftfreq(len(heard), 1 / RATE) - hertz) < 80
    power = (np.abs(spectrum[near]) ** 2).sum(axis=0) / (len(heard) * (window**2).sum())
    return 2 * np.sqrt(power) / AMPLITUDE


def level_of(left, right=None):
    """Those gains to within 2%, or straight ahead with one gain."""
    wanted = [left * CENTRED] * 2 if right is None else [left, right]
    return approx(wanted, rel=0.02, abs=0.002)


def sounding(heard):
    """The start and the end of each stretch of sound, in seconds."""
    block = RATE // 100
    loud = np.abs(heard[: len(heard) // block * block, 0]).reshape(-1, block).max(axis=1) > 0.01
    return np.flatnonzero(np.diff([0, *loud.astype(int), 0])) / 100


def add_strip(made, frame):
    """Only the NLA editor can add a sound strip."""
    scene, window = bpy.context.scene, bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "NLA_EDITOR"
    made.animation_data.nla_tracks[0].select = True
    scene.frame_current = frame
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.nla.soundclip_add()
    scene.frame_current = scene.frame_start


MODELS = ["INVERSE", "LINEAR", "EXPONENT"]


@pytest.mark.parametrize("model", ["NONE", *MODELS, *(f"{name}_CLAMPED" for name in MODELS)])
def test_a_sound_fades_by_the_scenes_distance_model(listen, scene, model):
    reference, most, attenuation = 2, 10, 0.5
    scene.audio_distance_model = model
    distances = dict(zip(TONES, (1, 4, 8, 16, 30), strict=False))
    falloff = {"distance_reference": reference, "distance_max": most, "attenuation": attenuation}
    for hertz, distance in distances.items():
        speaker(tone(hertz), (0, distance, 0), **falloff)
    heard = listen()
    for hertz, distance in distances.items():
        if model.endswith("CLAMPED"):
            distance = np.clip(distance, reference, most)
        gain = {
            "NONE": 1,
            "INVERSE": reference / (reference + attenuation * (distance - reference)),
            "LINEAR": 1 - attenuation * (distance - reference) / (most - reference),
            "EXPONENT": (distance / reference) ** -attenuation,
        }[model.removesuffix("_CLAMPED")]
        assert gains(heard, hertz) == level_of(np.clip(gain, 0, 1)), distance


@pytest.mark.parametrize("facing", [0, 90])
def test_a_sound_is_panned_by_its_azimuth_alone(listen, facing):
    """Angles are clockwise from above. What is behind sounds like its mirror image in front."""
    directions = [(0, 0), (30, 0), (90, 0), (-45, 0), (120, 0), (180, 0), (45, 60), (-90, -45)]
    directions = dict(zip(TONES, np.radians(directions), strict=False))
    turn = math.radians(facing)
    for hertz, (azimuth, elevation) in directions.items():
        level = math.cos(elevation) * np.array([np.sin(azimuth + turn), np.cos(azimuth + turn)])
        speaker(tone(hertz), (*level, math.sin(elevation)))
    heard = listen(look=(math.sin(turn), math.cos(turn), 0))
    for hertz, (azimuth, _) in directions.items():
        angle = math.pi / 4 + math.asin(math.sin(azimuth)) / 2
        assert gains(heard, hertz) == level_of(math.cos(angle), math.sin(angle)), azimuth


def test_a_sound_at_the_ear_is_centred_and_has_no_cone(listen):
    speaker(tone(), (0, 0, 0), cone_angle_inner=10, cone_angle_outer=20, cone_volume_outer=0)
    assert gains(listen()) == level_of(1)


def test_a_cone_about_minus_z_fades_linearly_between_half_its_angles(listen):
    wanted = dict(zip(TONES, [(0, 1), (25, 1), (45, 0.8), (75, 0.4), (150, 0.2)], strict=False))
    cone = {"cone_angle_inner": 60, "cone_angle_outer": 180, "cone_volume_outer": 0.2}
    for hertz, (off_axis, _) in wanted.items():
        speaker(tone(hertz), **cone).rotation_euler.x = math.radians(off_axis - 90)
    heard = listen()
    for hertz, (off_axis, gain) in wanted.items():
        assert gains(heard, hertz) == level_of(gain), off_axis


def test_the_limits_come_after_the_distance_and_the_cone_and_before_the_volumes(listen, scene):
    scene.audio_volume = 0.8
    away = {"cone_angle_inner": 10, "cone_angle_outer": 20, "cone_volume_outer": 0}
    cases = [
        (2, {}, 0.5),
        (10, {"volume_min": 0.4}, 0.4),
        (1, {"volume_max": 0.6}, 0.6),
        (1, {"volume_min": 0.3, **away}, 0.3),
        (1, {"muted": True}, 0),
    ]
    cases = dict(zip(TONES, cases, strict=False))
    for hertz, (distance, settings, _) in cases.items():
        speaker(tone(hertz), (0, distance, 0), volume=0.5, **settings)
    heard = listen()
    for hertz, (_, settings, gain) in cases.items():
        assert gains(heard, hertz) == level_of(gain * 0.5 * 0.8), settings


@pytest.mark.parametrize(("pitch", "rate"), [(1.5, RATE), (0.5, RATE), (1, 22050), (1.25, 48000)])
def test_pitch_scales_the_frequency_and_the_length_at_any_sample_rate(listen, pitch, rate):
    speaker(tone(800, seconds=0.6, rate=rate), pitch=pitch)
    heard = listen(1.5)
    assert np.abs(np.fft.rfft(heard[:, 0])).argmax() / 1.5 == approx(800 * pitch, abs=2)
    assert gains(heard, 800 * pitch, 0.1, 0.3) == level_of(1)
    assert sounding(heard) == approx([0, 0.6 / pitch], abs=0.025)


def test_a_stereo_sound_has_a_volume_and_no_place(listen):
    away = {"cone_angle_inner": 10, "cone_angle_outer": 20, "cone_volume_outer": 0}
    speaker(tone(channels=(1, 0.5)), (5, 0, 0), volume=0.8, volume_max=0.3, **away)
    assert gains(listen()) == level_of(0.8, 0.4)


def test_a_stereo_sound_that_is_set_to_mono_is_placed_as_the_sum_of_its_channels(listen):
    sound = tone(channels=(1, 0.5))
    sound.use_mono = True
    speaker(sound, (5, 0, 0))
    assert gains(listen()) == level_of(0, 1.5 / 5)


@pytest.mark.parametrize("by_its_parent", [False, True], ids=["keyed", "carried"])
def test_a_moving_speaker_is_heard_from_where_it_is(listen, by_its_parent):
    moved = speaker(tone())
    if by_its_parent:
        moved.location = (0, 0, 0)
        moved.parent = scenes.add("Parent")
        moved = moved.parent
    path = {1: EAR + np.array((-2, 2, 0)), 1 + 2 * FPS: EAR + np.array((2, 2, 0))}
    key(moved, "location", path)
    heard = listen(1.5, start=0.25)
    for time in (0.5, 1, 1.5):
        x = 2 * time - 2
        angle = math.pi / 4 + math.atan2(x, 2) / 2
        wanted = np.array([math.cos(angle), math.sin(angle)]) / math.hypot(x, 2)
        assert gains(heard, start=time - 0.3, end=time - 0.2) == level_of(*wanted), time


def test_a_keyed_volume_is_followed(listen):
    key(speaker(tone()).data, "volume", {1: 1, 1 + FPS // 2: 0.25, 1 + FPS: 0.5}, "CONSTANT")
    heard = listen(1.5)
    for start, volume in ((0.1, 1), (0.6, 0.25), (1.1, 0.5)):
        assert gains(heard, start=start, end=start + 0.3) == level_of(volume), start


def test_each_instance_of_a_prefab_has_its_own_speaker(scene):
    prefab = scenes.prefab()
    made = speaker(tone())
    made.location = (1, 0, 0)
    scene.collection.objects.unlink(made)
    prefab.objects.link(made)
    scenes.instance(prefab, EAR + np.array((1, 0, 0)))
    scenes.instance(prefab, EAR - np.array((3, 0, 0))).rotation_euler.z = math.pi
    assert gains(in_the_game()) == level_of(1 / 4, 1 / 2)


def test_a_sound_starts_at_each_strip_and_outlasts_it(listen, scene):
    scene.frame_start, scene.frame_end = 11, 10 + 2 * FPS
    made = speaker(tone(seconds=0.6), frame=17)
    add_strip(made, 41)
    assert sounding(listen(2)) == approx([0.25, 0.85, 1.25, 1.85], abs=0.025)


def test_a_strip_starts_its_sound_in_each_loop_of_the_range(scene):
    speaker(tone(seconds=0.6), frame=7)
    # From the middle of the sound in the second loop.
    assert sounding(in_the_game(3, start=2.5)) == approx([0, 0.35, 1.75, 2.35], abs=0.025)


@pytest.mark.parametrize("has_strip", [False, True], ids=["no_strip", "hulken_loop"])
def test_a_looped_sound_has_no_seam(scene, has_strip):
    """Neither where the sound ends, every 0.3 s, nor where the scene's range does, at 2 s."""
    made = speaker(tone(410, seconds=0.3))
    if has_strip:
        role(made, loop=True)
    else:
        made.animation_data_clear()
    heard = in_the_game(2.5)
    assert gains(heard, 410, 1.5, 2.5) == level_of(1)
    left = during(heard, 0.1, 2.5)[:, 0]
    phase = 2 * np.pi * 410 * np.arange(len(left)) / RATE
    waves = np.column_stack([np.sin(phase), np.cos(phase)])
    pure = waves @ np.linalg.lstsq(waves, left)[0]
    assert np.abs(left - pure).max() < 0.02 * AMPLITUDE


@pytest.mark.parametrize("has_strip", [False, True], ids=["no_strip", "strip"])
def test_a_speaker_that_logic_plays_is_silent_until_then(scene, has_strip):
    bell = speaker(tone(400))
    if not has_strip:
        bell.animation_data_clear()
    node("Ring", actuator="play", input=node("Plate", (5, 0, 1), sensor="entered"), target=bell)
    speaker(tone(600))
    heard = in_the_game()
    assert gains(heard, 400) == level_of(0)
    assert gains(heard, 600) == level_of(1)


@pytest.mark.parametrize("play", ["once", "while_on"])
def test_a_speaker_sounds_each_time_that_logic_plays_it_or_for_as_long(scene, play):
    bell = speaker(tone(400, seconds=0.2))
    every_second = node("Clock", sensor="timer", seconds=1.0)
    # This comes on at the second pulse, and stays on.
    signal = node("Count", controller="count", input=every_second, amount=2.0)
    signal = every_second if play == "once" else signal
    node("Ring", actuator="play", play=play, input=signal, target=bell)
    wanted = [1, 1.2, 2, 2.2] if play == "once" else [2, 2.9]
    assert sounding(in_the_game(2.9)) == approx(wanted, abs=0.05)


def test_a_mover_takes_its_speaker_along(scene):
    door = scenes.box("Door", EAR + np.array((0, 1, 0)))
    speaker(tone(), -EAR).parent = door
    always = node("Always", controller="not", input=node("Plate", (5, 0, 1), sensor="entered"))
    node("Open", EAR + np.array((0, 4, 0)), actuator="move", input=always, target=door)
    assert gains(in_the_game(start=1.5)) == level_of(1 / 4)


def test_a_guard_with_no_rig_takes_its_speaker_along(scene):
    guard = node("Guard", (0, 1, 0), character="guard", target=node("Far", (0, 20, 0)))
    speaker(tone(), (0, 0, 0)).parent = guard
    [after] = rehearse(bake_cleanly(), step(3))
    distance = after["characters"][0]["feet"][1]
    assert distance > 4
    # It sways with the guard's hips.
    assert np.hypot(*gains(in_the_game(0.5, 2.75), start=0, end=0.5)) == approx(
        1 / distance, rel=0.1
    )


def test_a_step_sounds_as_the_material_under_it_says(scene):
    """A guard walks over 4 m of each, and then over ground that names no sound."""
    for hertz, y in ((800, 2), (1600, 6)):
        material = scenes.material()
        material["hulken_footsteps"] = f"//{write_tone(f'{hertz}.wav', hertz, seconds=0.1).name}"
        scenes.square(at=(0, y, 0.01), side=4, material=material)
    node("Guard", (0, 0.2, 0.02), character="guard", target=node("Far", (0, 20, 0)))
    heard = in_the_game(8)
    walked = rehearse(bake_cleanly(), *[step(0.5)] * 16)
    places = [each["characters"][0]["feet"][1] for each in walked]
    for y, wanted in ((2, [True, False]), (6, [False, True]), (10, [False, False])):
        middle = np.interp(y, places, np.arange(1, 17) / 2)
        levels = [gains(heard, hertz, middle - 0.6, middle + 0.6)[0] for hertz in (800, 1600)]
        assert [level > 0.02 for level in levels] == wanted, levels
        assert np.abs(during(heard, middle - 0.6, middle + 0.6)).max() > 0.005


FORMATS = {
    "8-bit.wav": (aud.FORMAT_U8, aud.CONTAINER_WAV, aud.CODEC_PCM),
    "16-bit.wav": (aud.FORMAT_S16, aud.CONTAINER_WAV, aud.CODEC_PCM),
    "24-bit.wav": (aud.FORMAT_S24, aud.CONTAINER_WAV, aud.CODEC_PCM),
    "float.wav": (aud.FORMAT_FLOAT32, aud.CONTAINER_WAV, aud.CODEC_PCM),
    "vorbis.ogg": (aud.FORMAT_FLOAT32, aud.CONTAINER_OGG, aud.CODEC_VORBIS),
    "lossless.flac": (aud.FORMAT_S16, aud.CONTAINER_FLAC, aud.CODEC_FLAC),
    "layer-3.mp3": (aud.FORMAT_S16, aud.CONTAINER_MP3, aud.CODEC_MP3),
}


def encode(name, hertz=TONES[0]):
    source = write_tone("source.wav", hertz, seconds=1)
    path = source.with_name(f"{hertz}-{name}")
    # At lower rates, the MP3 encoder makes a sound quieter.
    bitrate = 320_000 if name.endswith(".mp3") else 128_000
    aud.Sound(str(source)).write(str(path), RATE, aud.CHANNELS_MONO, *FORMATS[name], bitrate)
    source.unlink()
    return path


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_read_from_a_file_and_packed(listen, name):
    speaker(load(encode(name, 400)))
    path = encode(name, 600)
    speaker(load(path)).data.sound.pack()
    path.unlink()
    heard = listen(1.5)
    assert gains(heard, 400) == level_of(1)
    assert gains(heard, 600) == level_of(1)
    assert sounding(heard) == approx([0, 1], abs=0.06)


def codes():
    scenes.save()
    return [each["code"] for each in programs.bake_open_scene(check=True)["findings"]]


def test_a_missing_sound_is_a_finding(scene):
    path = write_tone("hum.wav")
    speaker(load(path))
    assert codes() == []
    path.unlink()
    assert codes() == ["sound-missing"]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        pytest.param("16-bit.wav", lambda whole: whole[: len(whole) // 2], id="wav_cut_short"),
        pytest.param("lossless.flac", lambda whole: whole[: len(whole) // 2], id="flac_cut_short"),
        pytest.param("vorbis.ogg", lambda whole: whole[:100], id="ogg_cut_short"),
        pytest.param("layer-3.mp3", lambda _: b"Not a sound.\n" * 100, id="not_a_sound"),
        pytest.param("16-bit.wav", lambda _: b"", id="empty"),
    ],
)
def test_a_damaged_sound_is_a_finding(scene, name, damage):
    path = encode(name)
    speaker(load(path))
    path.write_bytes(damage(path.read_bytes()))
    assert codes() == ["sound-damaged"]


def test_a_sound_and_its_volume_are_no_part_of_the_world_file(scene):
    made = speaker(tone(400))
    bakes = [programs.inspect(bake_cleanly())]
    made.data.sound = tone(600, seconds=1)
    bakes.append(programs.inspect(bake_cleanly()))
    made.data.volume = 0.5
    bakes.append(programs.inspect(bake_cleanly()))
    assert len({each["world_hash"] for each in bakes}) == 1
    assert len({each["render_hash"] for each in bakes}) == 3
