"""Live, and the Bake button after an edit: what they make must be what a cold bake makes."""

import json
import os
import random
import sys
import time

import bpy
import addon_utils
import hulken_bake
import numpy as np
import pytest
import running
import scenes

NAME = "blender_addon"
EDITS = int(os.environ.get("HULKEN_EDITS", "300"))


def _raise(error):
    raise error


@pytest.fixture(autouse=True)
def addon(level):
    yield addon_utils.enable(NAME, default_set=True, handle_error=_raise)
    bpy.context.window_manager.hulken.draft = False
    addon_utils.disable(NAME, default_set=True, handle_error=_raise)


def shown():
    return bpy.context.window_manager.hulken


def catch_up(addon):
    """Runs Live's timer until the game has every edit. Returns whether the scene was read again."""
    live = addon.live.running
    tracker = live.session.tracker
    deadline = time.monotonic() + running.PATIENCE
    addon.live.tick()
    while not live.is_idle():
        assert time.monotonic() < deadline, shown().result
        time.sleep(0.001)
        addon.live.tick()
    return live.session.tracker is not tracker


def settle(addon):
    live = addon.live.running
    live.settle()
    live.make_way()
    addon.follow_up.stop()


def go_live(addon):
    assert bpy.ops.hulken.live() == {"FINISHED"}
    catch_up(addon)


def named_archives(baked):
    return json.loads((baked / "manifest.json").read_text())["scenes"]["level"]


class ColdBaker:
    """Bakes a saved copy of the open file in another Blender, with no cache."""

    def __init__(self, level):
        self.level, self.out = level, level.parent / "cold"
        self.baker = hulken_bake._Session(sys.executable)
        # It then keeps its Blender.
        self.baker.go_live(self._job())

    def _job(self):
        return hulken_bake.Bake(self.level, out=self.out, draft=shown().draft, force=True)

    def bake(self):
        copy = self.level.with_name(".cold.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, relative_remap=False)
        return json.loads(self.baker.bake_copy(self._job(), copy, True))

    def assert_agrees(self):
        assert self.compare(""), "it is refused"

    def compare(self, why):
        """Returns whether it was baked. If not, there are only findings to compare."""
        outcome = self.bake()
        routes = ("unreachable", "trap")
        listed = [each.read() for each in shown().findings if each.read()["code"] not in routes]
        assert listed == outcome["findings"], why
        if outcome["status"] == "baked":
            assert named_archives(self.level.parent / "baked") == named_archives(self.out), why
        return outcome["status"] == "baked"


@pytest.fixture
def cold(level):
    baker = ColdBaker(level)
    yield baker
    baker.baker.end_live()


def furnish():
    """Some of everything that an edit can move, and some things that it cannot."""
    paints = [scenes.material(f"Paint {at}", base_color=(at / 3, 0.5, 0.2, 1)) for at in range(3)]
    scenes.texture(paints[2], scenes.picture("wood.png", np.full((4, 4, 3), 120)))
    ramp = paints[1].node_tree.nodes.new("ShaderNodeValToRGB")
    paints[1].node_tree.links.new(
        ramp.outputs[0], scenes.principled(paints[1]).inputs["Emission Color"]
    )
    scenes.square(side=60, material=paints[0])
    for at in range(5):
        scenes.box(f"Box {at}", at=(4 + 2 * at, 5, 0.5), material=paints[at % 3])
    bpy.data.objects["Box 1"].parent = bpy.data.objects["Box 0"]
    bpy.data.objects["Box 2"].modifiers.new("Array", "ARRAY")
    mirror = bpy.data.objects["Box 3"].modifiers.new("Mirror", "MIRROR")
    mirror.mirror_object = scenes.add("Mirror", at=(12, 9, 0))
    for at in range(3):
        scenes.rigid_body(scenes.box(f"Crate {at}", at=(-4 - 2 * at, 5, 0.5), material=paints[0]))
    hut, yard = scenes.prefab("Hut"), scenes.prefab("Yard")
    scenes.box("Wall", at=(0.3, 0.1, 1), material=paints[1], into=hut).rotation_euler.z = 0.4
    hut.instance_offset = (0.1, 0.2, 0)
    scenes.instance(hut, at=(1.7, 0.3, 0), into=yard).rotation_euler.x = 0.1
    for at, prefab in enumerate((hut, hut, yard)):
        scenes.instance(prefab, at=(-9 + 5 * at, -9, 0))
    scenes.light("SUN").rotation_euler.x = 0.5
    scenes.light("SPOT", 100, at=(3, 3, 4))
    scenes.light("AREA", 50, at=(-3, 3, 4))
    scenes.box("Pickup", at=(0, 9, 0.5), size=(0.3,) * 3)["hulken_pickup"] = True
    spinner = scenes.box("Spinner", at=(9, -4, 1))
    bpy.context.scene.frame_end = 4
    for frame in (1, 4):
        spinner.rotation_euler.z = frame
        spinner.keyframe_insert("rotation_euler", frame=frame)


class Designer:
    """Makes random edits. Each returns the name of what it changed."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.undoable = 0
        bpy.ops.ed.undo_push()

    def edit(self):
        weighted = [self.move] * 8 + [self.turn, self.scale, self.lamp, self.colour] * 3
        weighted += [self.rename, self.relink, self.delete, self.duplicate, self.hide, self.parent]
        weighted += [self.key, self.undo, self.undo, self.reshape, self.ramp, self.world, self.mark]
        edit = self.dice.choice(weighted)
        subject = edit()
        if edit != self.undo:
            bpy.context.view_layer.update()
            bpy.ops.ed.undo_push()
            self.undoable += 1
        return f"{edit.__name__} {subject}"

    def _any(self, kind=None):
        fit = (each for each in bpy.data.objects if each.name not in ("Ground", "Spawn"))
        return self.dice.choice([each for each in fit if kind in (None, each.type)])

    def move(self):
        source = self._any()
        source.location[self.dice.randrange(3)] += self.dice.uniform(-0.3, 0.4)
        return source.name

    def turn(self):
        source = self._any()
        source.rotation_euler[self.dice.randrange(3)] += self.dice.uniform(-1, 1)
        return source.name

    def scale(self):
        source = self._any()
        source.scale[self.dice.randrange(3)] *= self.dice.choice((-1, 0.8, 1.2))
        return source.name

    def lamp(self):
        lamp = self.dice.choice(bpy.data.lights)
        lamp.energy *= self.dice.uniform(0.5, 2)
        lamp.color[self.dice.randrange(3)] = self.dice.random()
        if self.dice.random() < 0.2:
            lamp.type = self.dice.choice(("POINT", "SPOT", "AREA"))
        return lamp.name

    def colour(self):
        material = self.dice.choice(bpy.data.materials)
        inputs = scenes.principled(material).inputs
        inputs["Base Color"].default_value[self.dice.randrange(3)] = self.dice.random()
        inputs[
            self.dice.choice(("Roughness", "Alpha", "Emission Strength"))
        ].default_value = self.dice.choice((0.5, 1))
        return material.name

    def ramp(self):
        nodes = (node for each in bpy.data.materials for node in each.node_tree.nodes)
        for node in (each for each in nodes if each.type == "VALTORGB"):
            node.color_ramp.elements[0].color[1] = self.dice.random()
            node.color_ramp.interpolation = self.dice.choice(("LINEAR", "LINEAR", "EASE"))

    def world(self):
        background = bpy.context.scene.world.node_tree.nodes["Background"]
        background.inputs["Color"].default_value[self.dice.randrange(3)] = self.dice.random()

    def rename(self):
        block = self.dice.choice([self._any(), self.dice.choice(bpy.data.materials)])
        block.name = f"Renamed {self.dice.randrange(1000)}"
        return block.name

    def relink(self):
        source = self._any("MESH")
        if self.dice.random() < 0.5 or not source.material_slots:
            source.data = self._any("MESH").data
        else:
            source.material_slots[0].material = self.dice.choice(bpy.data.materials)
        return source.name

    def delete(self):
        if sum(each.type == "MESH" for each in bpy.data.objects) > 8:
            bpy.data.objects.remove(self._any())

    def duplicate(self):
        copy = self._any().copy()
        copy.location.y += 2.5
        bpy.context.scene.collection.objects.link(copy)
        return copy.name

    def hide(self):
        source = self._any()
        source.hide_render = not source.hide_render
        return source.name

    def parent(self):
        child, parent = self._any(), self._any()
        child.parent = None if child.children or child == parent else parent
        return child.name

    def reshape(self):
        source = self._any("MESH")
        source.data.vertices[0].co.z += 0.1
        return source.name

    def mark(self):
        material = self.dice.choice(bpy.data.materials)
        material["hulken_collide"] = self.dice.random() < 0.5
        # As the field in Blender's own panel does.
        material.update_tag()
        return material.name

    def key(self):
        for curve in bpy.data.actions[0].layers[0].strips[0].channelbags[0].fcurves:
            curve.keyframe_points[1].co.y += 0.1
            curve.update()

    def undo(self):
        if self.undoable:
            self.undoable -= 1
            bpy.ops.ed.undo()


def test_after_each_of_many_random_edits_live_has_what_a_cold_bake_gives(addon, cold):
    furnish()
    shown().draft = True
    go_live(addon)
    designer = Designer(int(os.environ.get("HULKEN_SEED", "1")))
    in_place = baked = 0
    for number in range(EDITS):
        what = designer.edit()
        in_place += not catch_up(addon)
        # Sometimes one edit is made on top of another that was never written whole.
        if number % 5 == 0:
            what += f" and {designer.edit()}"
            catch_up(addon)
        settle(addon)
        if cold.compare(f"edit {number}: {what}"):
            baked += 1
        else:
            designer.undo()
            catch_up(addon)
    assert baked > EDITS * 0.8
    assert EDITS / 3 < in_place < EDITS * 3 / 4


@pytest.mark.parametrize(
    "name", ["Box 0", "Box 2", "Crate 1", "Instance.001", "Instance.003", "Sun", "Pickup", "Spawn"]
)
def test_a_move_is_not_read_again_and_only_its_difference_is_written(addon, level, cold, name):
    furnish()
    go_live(addon)
    before = named_archives(level.parent / "baked")
    bpy.data.objects[name].location.x += 0.37
    bpy.data.objects[name].rotation_euler.z += 0.37
    assert not catch_up(addon)
    assert named_archives(level.parent / "baked") == before
    assert len(list((level.parent / "baked/.cache/live").glob(".live-*"))) == 2
    settle(addon)
    assert named_archives(level.parent / "baked") != before
    cold.assert_agrees()


def wait_until(addon, is_so):
    deadline = time.monotonic() + running.PATIENCE
    while not is_so():
        assert time.monotonic() < deadline, shown().result
        time.sleep(0.005)
        addon.live.tick()


def test_changes_of_which_blender_gives_no_notice_are_found_too(addon, level, cold):
    furnish()
    bpy.data.objects["Box 4"].hide_viewport = True
    go_live(addon)
    for change in (
        lambda: setattr(bpy.data.objects["Box 4"], "location", (1, 20, 1)),
        lambda: bpy.data.objects["Pickup"].__setitem__("hulken_amount", 50.0),
        lambda: scenes.picture("wood.png", np.full((4, 4, 3), 30)),
    ):
        before = named_archives(level.parent / "baked")
        change()
        wait_until(addon, lambda before=before: named_archives(level.parent / "baked") != before)
        catch_up(addon)
        cold.assert_agrees()


def test_a_refused_edit_is_listed_and_the_next_good_one_clears_it(addon, level):
    furnish()
    go_live(addon)
    bpy.data.objects["Box 4"].scale = (0, 0, 0)
    catch_up(addon)
    assert shown().result == "The game keeps its last level: 1 error"
    assert [each.read()["code"] for each in shown().findings] == ["zero-size"]
    bpy.data.objects["Box 4"].scale = (2, 1, 1)
    assert not catch_up(addon)
    assert shown().result.startswith("Live: ")
    assert not shown().findings
    assert not list(level.parent.glob(".hulken-live*"))


def test_the_edit_before_a_refused_one_is_not_lost(addon, level, cold):
    furnish()
    go_live(addon)
    bpy.data.objects["Box 0"].location.x += 1
    catch_up(addon)
    cold.bake()
    bpy.data.objects["Box 4"].scale = (0, 0, 0)
    catch_up(addon)
    bpy.ops.hulken.live(on=False)
    assert named_archives(level.parent / "baked") == named_archives(cold.out)


def test_a_cutter_in_a_collection_takes_its_hole_along(addon, cold):
    furnish()
    cutters = bpy.data.collections.new("Cutters")
    bpy.context.scene.collection.children.link(cutters)
    cutter = scenes.box("Cutter", at=(12.4, 5.3, 0.9), into=cutters)
    wall = bpy.data.objects["Box 4"]
    boolean = wall.modifiers.new("Boolean", "BOOLEAN")
    boolean.operand_type, boolean.collection = "COLLECTION", cutters
    wall.hide_viewport = True
    go_live(addon)
    cutter.location.x -= 0.2
    assert catch_up(addon)
    cold.assert_agrees()


def test_the_sweep_outlives_an_undo(addon):
    furnish()
    bpy.ops.ed.undo_push()
    scenes.box("Mistake")
    bpy.ops.ed.undo_push()
    sweep = addon.changes.tracker.batches()
    next(sweep)
    bpy.ops.ed.undo()
    swept = {each for batch in sweep for each in batch if each.id_type == "OBJECT"}
    assert swept == set(bpy.data.objects)


def test_a_read_that_failed_leaves_no_facts_for_the_next_edit(addon, cold, monkeypatch):
    furnish()
    go_live(addon)
    scenes.box("Late", at=(0, -5, 0.5))
    with monkeypatch.context() as patch:
        patch.setattr(addon.live, "_save_copy", lambda _: _raise(addon.state.UserError("Full")))
        catch_up(addon)
    assert shown().result == "Full"
    bpy.data.objects["Box 4"].location.x += 1
    assert catch_up(addon)
    cold.assert_agrees()


def test_turning_live_off_keeps_the_last_edit_and_leaves_no_delta(addon, level, cold):
    furnish()
    go_live(addon)
    with pytest.raises(hulken_bake.BakeError, match="Another Blender has Live on"):
        hulken_bake._Session(sys.executable).go_live(hulken_bake.Bake(level))
    bpy.data.objects["Box 4"].location.x += 1
    catch_up(addon)
    bpy.ops.hulken.live(on=False)
    cold.assert_agrees()
    assert [each.suffix for each in (level.parent / "baked/.cache/live").iterdir()] == [".lock"]


def lift_a_vertex_silently():
    positions = bpy.data.meshes["Box 4"].attributes["position"].data
    values = np.empty(3 * len(positions), np.float32)
    positions.foreach_get("vector", values)
    positions.foreach_set("vector", values * 2)


def ease_the_spinner_otherwise():
    for curve in bpy.data.actions[0].layers[0].strips[0].channelbags[0].fcurves:
        curve.keyframe_points[0].interpolation = "CONSTANT"


@pytest.mark.parametrize(
    ("also", "is_read_again"),
    [
        (lambda: None, False),
        (lambda: setattr(bpy.data.lights["Spot"], "energy", 7), False),
        (lambda: bpy.data.materials["Paint 2"].__setitem__("hulken_collide", False), True),
        (lambda: scenes.picture("wood.png", np.full((4, 4, 3), 30)), True),
        (lift_a_vertex_silently, True),
        (ease_the_spinner_otherwise, True),
    ],
)
def test_the_bake_button_reads_only_what_changed(addon, cold, also, is_read_again):
    furnish()
    bpy.ops.hulken.bake()
    tracker = addon.session.current().tracker
    bpy.data.objects["Box 4"].location.x += 1
    also()
    bpy.ops.hulken.bake()
    assert (addon.session.current().tracker is not tracker) == is_read_again
    cold.assert_agrees()


@pytest.mark.real_time
def test_a_running_game_follows_a_drag_and_drops_the_edits_of_a_blender_that_died(addon, level):
    scenes.square()
    paint = scenes.material(
        base_color=(0, 0, 0, 1), emission_color=(1, 0, 0, 1), emission_strength=1
    )
    wall = scenes.box("Wall", at=(40, 4, 2), size=(6, 0.2, 4), material=paint)
    go_live(addon)

    def middle_becomes(game, colour):
        deadline = time.monotonic() + running.PATIENCE
        while np.abs(game.picture()[40, 100] - colour).max() > 30:
            assert time.monotonic() < deadline

    with running.display() as env, running.Game(env, level.parent / "baked") as game:
        before = named_archives(level.parent / "baked")
        for x in np.linspace(8, 0, 20):
            wall.location.x = x
            assert not catch_up(addon)
        middle_becomes(game, (255, 0, 0))
        scenes.principled(paint).inputs["Emission Color"].default_value = (0, 1, 0, 1)
        assert not catch_up(addon)
        middle_becomes(game, (0, 255, 0))
        game.expect("Live: loaded level again. New textures and meshes: 0")
        assert named_archives(level.parent / "baked") == before
        addon.live.running.session.baker.end_live()
        middle_becomes(game, (0, 0, 0))
        assert not any("Keeping" in line or "keeps" in line for line in game.said)


@pytest.mark.real_time
def test_with_a_friend_in_the_game_edits_arrive_once_they_are_written_whole(addon, level):
    scenes.square()
    wall = scenes.box("Wall", at=(5, 4, 2))
    go_live(addon)
    baked = level.parent / "baked"
    with running.display() as env, running.Game(env, baked) as game:
        address = next(line for line in game.said if "Hosting" in line).split()[-1]
        wall.location.x = 6
        catch_up(addon)
        game.expect("Live: loaded")
        empty = level.parent / "friend" / "baked"
        with running.bots(empty, address, "--seconds", 100) as friend:
            friend.expect("Fetched level")
            game.expect("Bot.* joined")
            settle(addon)
            friend.expect("Fetched level")
            assert friend.process.poll() is None
