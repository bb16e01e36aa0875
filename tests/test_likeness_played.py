"""What actuators play and move, at several times in the game, beside EEVEE's pictures."""

import numpy as np
import pytest
import scenes
import wiring
from film_props import (
    BETWEEN,
    BLUE,
    END,
    ORANGE,
    PERIOD,
    arm,
    backdrop,
    flag,
    matt,
    morph,
    sweep,
    turning,
    unlit,
)
from films import FIRST, FPS, Film
from keyframes import key


def test_the_keys_on_a_move_actuators_target_are_only_a_preview(tmp_path):
    film = Film(backdrop, frames=(FIRST, END))

    @film.add
    def door(tile):
        made = flag()
        sweep(made, "location", tile.at(-0.4), tile.at(0.4))
        plate = wiring.node("Plate", (20, 0, 0), sensor="entered")
        wiring.node("Open", tile.at(0.4), actuator="move", input=plate, target=made)

    shut, opened = film.in_eevee(tmp_path)
    later = film.in_the_game(tmp_path, END, saved_on=BETWEEN)
    assert film.error(door, later, shut).is_alike
    assert not film.error(door, later, opened).is_alike


# In frames. A timer sets each of these off then.
DELAY = 10
played = Film(backdrop, frames=(FIRST, 15, END))


def play(target, into=None):
    clock = wiring.node("Clock", into=into, sensor="timer", seconds=DELAY / FPS)
    first = wiring.node("First", into=into, controller="once", input=clock)
    wiring.node("Play", into=into, actuator="play", input=first, target=target)


@played.add
def played_object_with_a_child(tile):
    made = turning(flag(tile.at(), 0.6), 1)
    flag((0.5, 0, 0.1), 0.4).parent = made
    play(made)


@played.add
def played_rig(tile):
    skin, forearm = arm(tile.at())
    turning(forearm, 1.2)
    play(skin.parent)


@played.add
def played_shape_keys(tile):
    play(morph(flag(tile.at())))


@played.add
def played_material(tile):
    made, emission = unlit()
    sweep(emission.inputs["Color"], "default_value", ORANGE, BLUE)
    play(tile.square(made))


@played.add
def played_in_each_instance(tile):
    prefab = scenes.prefab()
    play(turning(flag(scale=0.6, into=prefab), 1), prefab)
    for x in (-0.5, 0.5):
        scenes.instance(prefab, tile.at(x))


@played.add
def played_rig_with_shape_keys(tile):
    skin, forearm = arm(tile.at())
    turning(forearm, 0.3)
    morph(skin)
    play(skin.parent)


@played.add
def played_instance(tile):
    prefab = scenes.prefab()
    turning(flag(into=prefab))
    play(scenes.instance(prefab, tile.at()))


@played.add
def played_parent(tile):
    parent = scenes.add("Parent", at=tile.at())
    for x, angle in ((-0.5, 1), (0.5, -1)):
        turning(flag((x, 0, 0), 0.6), angle).parent = parent
    play(parent)


@played.add
def played_material_that_outlasts_the_motion(tile):
    material, emission = unlit()
    sweep(emission.inputs["Color"], "default_value", ORANGE, BLUE)
    made = tile.square(material, side=1.2)
    key(made, "rotation_euler", {FIRST: 0, FIRST + 3: 0.5}, index=2)
    play(made)


@pytest.mark.parametrize("feature", played.features, ids=lambda each: each.__name__)
def test_a_played_action_waits_runs_as_in_eevee_and_stays_at_its_end(feature, tmp_path):
    # The first tick of its run is the timer's own.
    delay = DELAY - FPS / 60
    frames = (FIRST + DELAY / 2, 15 + delay, END + delay + 2 * PERIOD)
    shots = [played.in_the_game(tmp_path, frame) for frame in frames]
    truths = played.in_eevee(tmp_path)
    alike = [[played.error(feature, a, b).is_alike for b in truths] for a in shots]
    assert alike == np.eye(3, dtype=bool).tolist()


def test_a_mover_takes_its_lamp_along_and_its_materials_keys_still_loop(tmp_path):
    film = Film(lambda: None, frames=(END,))

    @film.add
    def door(tile):
        tile.square(matt())
        material, emission = unlit()
        sweep(emission.inputs["Color"], "default_value", ORANGE, BLUE)
        made = scenes.square(side=0.7, material=material)
        sweep(made, "location", tile.at(-0.5, z=0.1), tile.at(0.5, z=0.1))
        scenes.light("POINT", 8, (0, 0.6, 0.4)).parent = made
        never = wiring.node("Plate", (20, 0, 0), sensor="entered")
        always = wiring.node("Always", controller="not", input=never)
        to = tile.at(0.5, z=0.1)
        wiring.node("Open", to, actuator="move", input=always, target=made, seconds=0.5)

    [opened] = film.in_eevee(tmp_path)
    assert film.error(door, film.in_the_game(tmp_path, END), opened).is_alike
    assert not film.error(door, film.in_the_game(tmp_path, FIRST), opened).is_alike
