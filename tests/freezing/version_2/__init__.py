"""A project that uses all that version 2 can store, its user's files, and a record of both.

What is typed by hand is in `text/`. A level has one mode or none, so there are seven.
"""

import json
import lzma
import re
import shutil
import signal
import tempfile
import wave
from pathlib import Path

import bpy  # noqa: F401
import aud
import numpy as np
import programs
import running

from .. import inventory, layout
from ..full import save, take_pictures
from . import course, lamps, machines, models, patterns, room, surfaces, yard

LEVELS = {
    module.__name__.rpartition(".")[2]: module
    for module in (course, lamps, machines, patterns, room, surfaces, yard)
}
BLENDS = {"models/player.blend": models.player, "models/plasma.blend": models.weapon} | {
    f"levels/{name}.blend": module.build for name, module in LEVELS.items()
}
RATE = 22050
SECONDS = 0.2
# Of each tone, as a share of full scale.
AMPLITUDE = 0.1
COMPRESSED = {
    "fire.ogg": (aud.CONTAINER_OGG, aud.CODEC_VORBIS),
    "impact.flac": (aud.CONTAINER_FLAC, aud.CODEC_FLAC),
    "step.mp3": (aud.CONTAINER_MP3, aud.CODEC_MP3),
}
# A sky and its light take megabytes whatever they show. Files over this size are stored as .xz.
LARGEST_PLAIN_BYTES = 200_000


def _write_tone(folder, hertz, gains=(1,)):
    """`gains` has one for each channel."""
    tone = AMPLITUDE * np.sin(2 * np.pi * hertz * np.arange(round(SECONDS * RATE)) / RATE)
    with wave.open(str(folder / f"{hertz}.wav"), "wb") as file:
        file.setparams((len(gains), 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(np.outer(tone, gains) * 32768).astype("<i2").tobytes())


def write_text_and_sounds(project):
    shutil.copytree(Path(__file__).with_name("text"), project, dirs_exist_ok=True)
    folder = project / "sounds"
    folder.mkdir(exist_ok=True)
    for hertz in (400, 800, 1200, 1600):
        _write_tone(folder, hertz)
    _write_tone(folder, 2000, gains=(1, 0.5))
    for name, (container, codec) in COMPRESSED.items():
        beep = aud.Sound.sine(600, RATE).limit(0, SECONDS).volume(AMPLITUDE)
        beep.write(str(folder / name), RATE, 1, aud.FORMAT_S16, container, codec, 32000)


def _meet_a_server(project):
    """Has the programs write the keys, the files of bans and the known servers."""
    with tempfile.TemporaryDirectory() as scratch:
        home = running.home(Path(scratch, "baked")) | {"XDG_CONFIG_HOME": str(project / "user")}

        def serve(bans, visit, *flags):
            with running.Running("hulken-server", *flags, "--port", 0, env=home) as server:
                address = server.expect(r"Serving \w+ on ([\d.:]+)")[1]
                port = ("--port", address.partition(":")[2])
                for banned in bans:
                    command = ("--command", f"ban {banned}")
                    programs.run("hulken-server", *flags, *port, *command, env=home)
                if visit:
                    joining = ("--baked", project / "baked", "--join", address, "--seconds", 2)
                    programs.run("hulken-bots", *joining, *visit, env=home)
                assert server.finish(signal.SIGTERM) == 0

        bans = ("203.0.113.7 for camping", "2001:db8::1")
        serve(bans, ("--password", "open sesame"), "--config", project / "server.toml")
        usual = ("--baked", project / "baked", "--map", "yard", "--bind", "127.0.0.1")
        serve(["127.0.0.1 to see that a ban holds"], (), *usual)
    (project / "stats.json").unlink()
    # The port was any that was free, and only a window would say that a person has played there.
    known = project / "user/hulken/servers.toml"
    text = re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:27960", known.read_text())
    known.write_text(text.replace("played = false", "played = true"))


def _record(project):
    """Fails if the project lacks anything that today's programs can store."""
    types = layout.of_the_source()
    wanted = inventory.storable(types)
    lacking = wanted - inventory.stored(project, types)
    assert not lacking, "the project lacks:\n" + "\n".join(sorted(lacking))
    inspected = json.loads(programs.run("bake", "inspect", project / "baked", "--json").stdout)
    (project / "record").mkdir()
    for name, held in ("layout", types), ("inventory", sorted(wanted)), ("inspect", inspected):
        (project / f"record/{name}.json").write_text(json.dumps(held, indent=1) + "\n")


def _compress(project):
    for file in list(project.rglob("*.hb?")):
        if file.stat().st_size > LARGEST_PLAIN_BYTES:
            file.with_name(f"{file.name}.xz").write_bytes(lzma.compress(file.read_bytes()))
            file.unlink()


def write(project):
    write_text_and_sounds(project)
    for path, build in BLENDS.items():
        save(project / path, build)
    programs.run("bake", project)
    shutil.rmtree(project / "baked/.cache")
    _meet_a_server(project)
    _record(project)
    take_pictures(project, LEVELS)
    _compress(project)
