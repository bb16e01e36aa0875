"""`bake import` carries a model's `hulken_*` extras, so that its prefab plays as the original."""

import math

import bpy
import gltf
import numpy as np
import programs
import pytest
import scenes
from gltf import Model
from humanoids import NAMES, humanoid, points_of
from numpy.testing import assert_allclose
from pytest import approx
from wiring import node, role


@pytest.fixture
def project(tmp_path):
    return gltf.new_project(tmp_path / "project")


def link(name):
    return {"name": name, "type": "Object"}


def open_objects(prefab):
    bpy.ops.wm.open_mainfile(filepath=str(prefab))
    return bpy.context.scene.objects


def build_yard():
    """Something of each kind, in a scene that has no spawn but its own."""
    scenes.new_level()
    bpy.data.objects["Spawn"].rotation_euler.z = 1
    scenes.square(side=60, material=scenes.material("Grass"))
    leaves = scenes.material("Leaves")
    leaves["hulken_collide"] = False
    scenes.box("Bush", (-5, 0, 1), material=leaves)
    proxy = role(scenes.box("Trunk", (-5, 0, 1), (0.2, 0.2, 2)), collision=True)
    for ray in scenes.RAYS:
        setattr(proxy, f"visible_{ray}", False)
    # With an alpha of 1, the exporter calls it opaque.
    blue = scenes.material("Blue")
    blue.surface_render_method = "BLENDED"
    pond = scenes.box("Pond", (0, -10, 1), (2, 4, 6), blue)
    pond.rotation_euler.y = math.pi / 2
    role(pond, water=True, underwater_color=(0.0, 0.25, 1.0), underwater_fog_density=0.5)
    role(scenes.box("Flask", (8, 0, 1), (0.2, 0.2, 0.4)), pickup=True, amount=30)
    node("Dummy", (3, 3, 2), dummy=True).rotation_euler.z = -2
    node("Guard", (0, 20, 0), character="guard", target=node("Post", (6, 20, 0)))

    lift = scenes.box("Lift", (10, 10, 0.5), (3, 2, 1))
    lift.rotation_euler.z = 0.5
    lift.scale = (1, 2, 1)
    plate = node("Plate", (0, 0, 1), sensor="occupied")
    plate.parent = lift
    plate.rotation_euler = (0.1, 0.2, 0.3)
    switch = role(scenes.box("Switch", (5, 5, 1), (0.2, 0.4, 0.6)), sensor="used")
    switch.scale.x = -2
    either = node("Either", controller="or", input=plate, input_2=switch)
    node("Raise", (10, 10, 5), actuator="move", input=either, target=lift, seconds=2.5)
    node("Greet", actuator="message", input=plate, text="Grüß dich")


def leaves_of(value, path=""):
    """Every number and text in it, with the instance's name taken off the names."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, each in items for k, v in leaves_of(each, f"{path}/{key}").items()}
    return {path: value.removeprefix("yard/") if isinstance(value, str) else value}


def test_a_prefab_bakes_to_what_its_scene_did(tmp_path, project):
    build_yard()
    source = gltf.export(tmp_path / "yard.glb")
    programs.run("bake", scenes.save(tmp_path / "original/level.blend"))
    meant = programs.inspect(tmp_path / "original/baked")

    done = gltf.run_import(source, project, "--licence", "CC0")
    assert "warning" not in done.stderr
    found = programs.inspect(gltf.bake_level(project, [project / "assets/prefabs/yard.blend"]))
    # The first is the level's own.
    del found["spawns"][0]
    keys = ["spawns", "dummies", "water", "triggers", "movers", "pickups", "characters"]
    keys += ["triangles", "collision_triangles", "bounds"]
    assert all(meant[key] for key in keys)
    found, meant = (leaves_of({key: each[key] for key in keys}) for each in (found, meant))
    assert found == approx(meant, abs=1e-4)


def shapes():
    """By object: its matrix, and the bounds of its mesh in its own space."""
    bpy.context.view_layer.update()
    objects = bpy.context.scene.objects
    return {each.name: (np.array(each.matrix_world), np.array(each.bound_box)) for each in objects}


def test_centring_moves_every_object_alike_and_each_keeps_its_own_space(tmp_path, project):
    build_yard()
    bpy.data.objects["Ground"].location = (1, 2, 0)
    meant = shapes()
    objects = open_objects(gltf.imported(gltf.export(tmp_path / "yard.glb"), project, "--centre"))
    found = shapes()

    assert set(found) == set(meant) - {"Ground", "Bush"} | {"yard"}
    assert objects["yard"].data.materials.keys() == ["Leaves", "Grass"]
    # The ground spans the bounds, and the pond and the trunk reach from 0 m to 2 m.
    centre = (1, 2, 1)
    assert_allclose(found.pop("yard")[1][0], (-30, -30, -1), atol=1e-5)
    for name, (matrix, bounds) in found.items():
        matrix[:3, 3] += centre
        assert_allclose(matrix, meant[name][0], atol=1e-5, err_msg=name)
        assert_allclose(bounds, meant[name][1], atol=1e-5, err_msg=name)
    assert objects["Plate"].parent == objects["Lift"]
    # Its faces point outward in its own space, though it is mirrored.
    assert all(face.normal.dot(face.center) > 0 for face in objects["Switch"].data.polygons)


def test_a_link_stays_within_its_instance(tmp_path, project):
    scenes.new_level()
    gate = scenes.prefab()
    door = scenes.box("Door", into=gate)
    node("Open", (0, 0, 3), gate, actuator="move", target=door)
    for x in (10, 20, 30):
        scenes.instance(gate, (x, 0, 0))
    node("Outside", actuator="move", target=door)
    done = gltf.run_import(gltf.export(tmp_path / "gates.glb"), project)

    objects = open_objects(done.stdout.strip())
    moves = [each for each in objects if "hulken_target" in each]
    places = [[end.matrix_world[0][3] for end in (each, each["hulken_target"])] for each in moves]
    assert sorted(places) == [[10, 10], [20, 20], [30, 30]]
    assert 'node "Outside" is left out: it links to "Door", and several have' in done.stderr


def test_values_keep_their_types_and_need_no_triangles(tmp_path, project):
    given = {"hulken_a": True, "hulken_b": False, "hulken_c": 1, "hulken_d": 1.0, "hulken_e": "1"}
    model = Model()
    model.node(name="Mark", extras=given | {"hulken_f": [0, 0.5, 1], "hulken_g": 2**40, "other": 1})
    (mark,) = open_objects(gltf.imported(model.write(tmp_path / "a.gltf"), project, "--centre"))

    assert {key: repr(mark[key]) for key in given} == {key: repr(given[key]) for key in given}
    assert (list(mark["hulken_f"]), mark["hulken_g"]) == ([0, 0.5, 1], 2**40)
    assert "other" not in mark
    assert tuple(mark.location) == (0, 0, 0)


def test_what_the_bake_would_refuse_is_not_hidden_by_joining(tmp_path, project):
    model = Model().tile()
    door = model.node(name="Door", mesh=model.mesh())
    model.node(door, name="Handle", mesh=model.mesh())
    model.node(name="Open", extras={"hulken_actuator": "move", "hulken_target": link("Door")})
    model.node(name="Wall", mesh=model.mesh())
    model.json["meshes"][-1]["extras"] = {"hulken_collision": True}
    objects = open_objects(gltf.imported(model.write(tmp_path / "a.glb"), project))

    assert (objects["Handle"].type, objects["Handle"].parent) == ("MESH", objects["Door"])
    assert objects["Wall"].data["hulken_collision"] is True


def test_a_skinned_mesh_with_properties_stays_where_its_bones_put_it(tmp_path, project):
    model = Model()
    skin = model.add("skins", joints=[model.node(translation=[0, 5, 0])])
    joints = model.accessor([(0, 0, 0, 0)] * 3, "uint8")
    mesh = model.mesh(JOINTS_0=joints, WEIGHTS_0=[(1, 0, 0, 0)] * 3)
    place = {"translation": [50, 0, 0], "scale": [1, 2, 3]}
    model.node(mesh=mesh, skin=skin, extras={"hulken_sensor": "shot"}, **place)
    (sail,) = open_objects(gltf.imported(model.write(tmp_path / "a.glb"), project))
    found = [sail.matrix_world @ vertex.co for vertex in sail.data.vertices]
    assert_allclose(found, [(0, 0, 5), (1, 0, 5), (0, 0, 6)], atol=1e-5)


def test_what_cannot_be_carried_is_named_with_its_place(tmp_path, project):
    model = Model().tile(material={"name": "Tin", "extras": {"hulken_target": link("Odd")}})
    model.json["extras"] = {"hulken_sky_ambient": [1, 1, 1]}
    model.json["scenes"][0] |= {"name": "Yard", "extras": {"hulken_fog_density": 0.1}}
    model.json["meshes"][0]["primitives"][0]["extras"] = {"hulken_collide": False}
    model.add("materials", name="Spare", extras={"hulken_collide": False})
    model.add("cameras", extras={"hulken_spawn": True})
    model.add("nodes", name="Away", extras={"hulken_spawn": True})
    model.add("skins", joints=[model.node(name="Hip", extras={"hulken_part": "pelvis"})])
    long = "hulken_" + "x" * 57
    odd = {"hulken_input": link("Away"), "hulken_text": {"a": 1}, long: 1}
    model.node(name="Odd", extras=odd | {"hulken_actuator": "push"})
    done = gltf.run_import(model.write(tmp_path / "a.glb"), project, "--licence", "CC0")

    warnings = [line for line in done.stderr.splitlines() if line.startswith("warning: ")]
    assert {line.removeprefix("warning: ").split(" is left out: ")[0] for line in warnings} == {
        "hulken_sky_ambient on the file",
        'hulken_fog_density on the scene "Yard"',
        "hulken_collide on primitives/0 of mesh 0",
        'hulken_target on the material "Tin"',
        'hulken_collide on the material "Spare"',
        "hulken_spawn on camera 0",
        'hulken_spawn on the node "Away"',
        'hulken_part on the node "Hip"',
        'hulken_input on the node "Odd"',
        'hulken_text on the node "Odd"',
        f'{long} on the node "Odd"',
        'hulken_target on the node "Odd" must be an Active rigid body, and glTF holds none',
    }
    assert list(open_objects(done.stdout.strip())["Odd"].keys()) == ["hulken_actuator"]


def test_a_marker_that_is_too_far_away_is_refused(tmp_path, project):
    model = Model().tile()
    model.node(name="Lost", translation=[1e30, 0, 0], extras={"hulken_spawn": True})
    assert '"Lost" reaches further than' in gltf.refusal(model.write(tmp_path / "a.glb"), project)


def test_a_dummy_takes_its_bones_parts_and_warns_of_the_rest(tmp_path, project):
    model = humanoid(NAMES["unreal"].replace("calf", "peg"))
    nodes = {each.get("name"): each for each in model.json["nodes"]}
    parts = {"peg_l": "shin_left", "peg_r": "shin_right", "spine_02": "abdomen", "head": "hat"}
    for name, part in parts.items():
        nodes[name]["extras"] = {"hulken_part": part}
    head = model.json["nodes"].index(nodes["head"])
    model.node(head, name="Hitbox", mesh=model.mesh(), extras={"hulken_collision": True})
    done = gltf.run_import(model.write(tmp_path / "hero.glb"), project, "--dummy")

    assert 'hulken_part on the node "head" is left out: there is no part "hat"' in done.stderr
    assert 'hulken_collision on the node "Hitbox" is left out' in done.stderr
    assert set(open_objects(done.stdout.strip()).keys()) == {"hero", "hero rig"}
    assert bpy.data.armatures[0].bones["shin_left"]["gltf_bone"] == "peg_l"
    # The boxes of the neck and the head, and not the proxy's triangle.
    assert len(points_of("head")) == 16
    # By its height alone, this box would be the chest's.
    assert points_of("abdomen")[:, 2].max() > 1.2
