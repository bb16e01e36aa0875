"""Builds levels with logic, and reads what rehearsing them gives."""

import programs
import pytest
import scenes
from wiring import node, rehearse, step

TICK = 1 / 60
RADIUS = 0.35
# Places for feet: in each of two sensors, and in neither.
A, B, AWAY = (10, 0, 0), (20, 0, 0), (-10, 0, 0)
ABOARD = (0, 10, 1.05)


@pytest.fixture
def play(level, tmp_path):
    """Bakes the open level, which has ground, and rehearses it."""
    scenes.square(side=200)

    def play(*steps):
        scenes.save()
        outcome = programs.bake_open_scene()
        assert (outcome["status"], outcome["findings"]) == ("baked", [])
        return rehearse(tmp_path / "baked", *steps)

    return play


def at(place, **more):
    return {"at": place, **more}


def volume(kind="occupied", place=A, name="Plate", into=None):
    return node(name, (place[0], place[1], 1), into, sensor=kind)


def tally(source):
    """A pulse may be over before a step ends, so each takes 1 health from who set it off."""
    node("Tally", actuator="hurt", input=source, amount=1)


def latch(source, amount=1, name="Seen"):
    return node(name, controller="count", input=source, amount=amount)


def move(target, to, source, **more):
    return node("Move", to, actuator="move", input=source, target=target, **more)


def signal(after, name):
    return [each["signals"][name] for each in after]


def health(after, player=0):
    return [each["players"][player]["health"] for each in after]


def feet(moment, player=0):
    return moment["players"][player]["feet"]


def visits(*places, seconds=0.2):
    return [step(seconds, at(place)) for place in places]


def guard(**more):
    return node("Guard", (0, 40, 0), character="guard", **more)


def guide():
    lines = "door, gate: Use the switch.|lift: Stand on it.\nkey: There is none."
    node("Guide", (0, 10, 0), character="guide", text=lines)
