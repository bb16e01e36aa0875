"""Runs the built programs, as their users do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
FOLDER = Path(os.environ.get("HULKEN_PROGRAMS", ROOT / "target" / "debug"))
# Other people's levels and models, where a checkout has them beside it.
SHARED = ROOT.parent / "shared"
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "GITHUB_ACTIONS"} | {
    "HULKEN_BLENDER": sys.executable
}


def run(program, *arguments, status=0, env=None, cwd=None, timeout=300):
    """Runs it to its end, and checks its exit status unless that is None."""
    command = [FOLDER / program, *map(str, arguments)]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        env=ENVIRONMENT | (env or {}),
        cwd=cwd,
        timeout=timeout,
    )
    assert "panicked" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stderr
    return done


def made_by(script, folder):
    """Has one of the shared scripts write its scenes to `folder`."""
    command = [sys.executable, SHARED / "scenes" / script, folder]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return folder


def bake_open_scene(edit=None, **options):
    """Bakes what this Blender has open, in process. Returns what `bake --json` gives a scene.
    `edit` may change the facts on their way."""
    import bpy
    import hulken_bake

    from blender_addon.bridge.extract import extract_in_memory

    job = hulken_bake.Bake(bpy.data.filepath, **options)
    report, buffers = extract_in_memory(json.loads(job.wishes()))
    if edit:
        facts = json.loads(report)
        edit(facts)
        report = json.dumps(facts)
    return json.loads(job.run(report, buffers))


def inspect(baked, name="level"):
    return json.loads(run("bake", "inspect", baked, "--json").stdout)["scenes"][name]


def screenshot(baked, *arguments, eye=None, look_at=None, size=(64, 64), env=None):
    """The game's picture, as rows of sRGB triples."""
    out = Path(baked).parent / "screenshot.png"
    if eye is not None:
        arguments += (f"--eye={_triple(eye)}", f"--look-at={_triple(look_at)}")
    size = "x".join(map(str, size))
    run("hulken", "--baked", baked, "--screenshot", out, "--size", size, *arguments, env=env)
    return np.asarray(Image.open(out).convert("RGB")).astype(int)


def _triple(point):
    return ",".join(map(str, point))
