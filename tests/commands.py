"""Runs `bake` on a level on disk, to its end or in the background."""

import json
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import programs

# With this, a bake that starts Blender fails.
NO_BLENDER = {"HULKEN_BLENDER": "no-such-blender"}


def bake(*arguments, **options):
    """What `--json` says of each scene."""
    return json.loads(programs.run("bake", *arguments, "--json", **options).stdout)["scenes"]


def status(level, *arguments, **options):
    return bake(level, *arguments, **options)[level.stem]["status"]


def complaint(*arguments, status=2, **options):
    """All that it says when it fails, which is on standard error."""
    done = programs.run("bake", *arguments, status=status, **options)
    assert done.stdout == ""
    return done.stderr


def published(baked):
    return {file.name: file.read_bytes() for file in baked.iterdir() if file.is_file()}


@contextmanager
def started(*arguments, **options):
    command = [programs.FOLDER / "bake", *map(str, arguments)]
    # Tests that run in a shell's background would hand on its deafness to Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, env=programs.ENVIRONMENT, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def has_ended(process_id):
    command = ["ps", "-o", "stat=", "-p", str(process_id)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z")


def text_of(file):
    return Path(file).read_text() if Path(file).exists() else ""
