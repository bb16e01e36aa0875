"""Puts level logic in a scene, and plays a baked one through the real tick."""

import json
import subprocess

import programs
import scenes


def role(made, **properties):
    for key, value in properties.items():
        made[f"hulken_{key}"] = value
    return made


def node(name, at=(0, 0, 0), into=None, **properties):
    """An Empty with `properties`, named without their prefix."""
    return role(scenes.add(name, at=at, into=into), **properties)


def step(seconds, *players):
    return {"seconds": seconds, "players": list(players)}


def rehearse(baked, *steps, name="level"):
    """How things stand after each step."""
    done = subprocess.run(
        [programs.FOLDER / "rehearse", baked, name],
        input=json.dumps(steps),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
