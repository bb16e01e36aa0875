"""`bake import --animated` and `--character` keep a model's nodes, skins and animations."""

import math
import tomllib

import bpy
import gltf
import numpy as np
import pytest
from gltf import Model
from humanoids import humanoid
from numpy.testing import assert_allclose

RATE = 24


@pytest.fixture
def project(tmp_path):
    return gltf.new_project(tmp_path / "project")


def opened(model, project, *flags):
    """Opens the prefab, and returns what the import said."""
    done = gltf.run_import(model, project, "--licence", "CC0-1.0", *flags)
    bpy.ops.wm.open_mainfile(filepath=done.stdout.strip())
    return done.stderr


def go_to(seconds):
    frame = 1 + seconds * RATE
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def points(*names):
    """Where the vertices of these objects, or of all, are drawn."""
    graph = bpy.context.evaluated_depsgraph_get()
    models = [each for each in graph.objects if each.type == "MESH"]
    models = [each for each in models if not names or each.name in names]
    return np.array([it.matrix_world @ each.co for it in models for each in it.data.vertices])


def assert_same_points(found, meant):
    """In any order, and however often each is repeated."""
    distances = np.linalg.norm(found[:, None] - meant[None], axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-3


def about(axis, degrees):
    half = math.radians(degrees) / 2
    return [*(math.sin(half) * np.eye(3)[axis]), math.cos(half)]


def node_named(model, name):
    return [node.get("name") for node in model.json["nodes"]].index(name)


def test_the_first_animation_loops_as_gltf_interpolates_it(tmp_path, project):
    model = Model()
    mast = model.node(name="Mast", translation=[0, 2, 0])
    mesh = model.mesh()
    fan, lamp, lift = (model.node(mast, name=name, mesh=mesh) for name in ("Fan", "Lamp", "Lift"))
    # Its keys start late, and the lamp's end early. The loop is 3 s long for all three.
    still = (0, 0, 0)
    model.animation(
        "Spin",
        (fan, "rotation", [1, 2, 3, 4], [about(1, 120 * step) for step in range(4)]),
        (lamp, "scale", [1, 2], [(1, 1, 1), (2, 2, 2)], "STEP"),
        # From rest to a slope of 6 m/s, which makes the height 2 t^3 / 9.
        (lift, "translation", [1, 4], [*[still] * 3, (0, 6, 0), (0, 6, 0), still], "CUBICSPLINE"),
    )
    model.animation("Fall", (mast, "translation", [0, 1], [(0, 2, 0), still]))
    assert "warning" not in opened(model.write(tmp_path / "mill.glb"), project, "--animated")

    (collection,) = bpy.data.collections
    objects = collection.objects
    assert (collection.name, len(objects), len(bpy.data.meshes)) == ("mill", 4, 1)
    assert objects["Fan"].parent == objects["Mast"]
    for seconds in (0.25, 1.75, 30.25, 31.75):
        go_to(seconds)
        time = seconds % 3
        turn = math.radians(120 * time)
        tip = (math.cos(turn), math.sin(turn), 2)
        assert_allclose(points("Fan")[1], tip, atol=1e-3)
        assert objects["Lamp"].scale.x == (1 if time < 1 else 2)
        assert objects["Lift"].location.z == pytest.approx(2 * time**3 / 9, abs=1e-3)

    prefab = bpy.data.filepath
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(prefab, link=True) as (there, here):
        here.collections = there.collections
    assert sorted(bpy.data.actions.keys()) == ["Fall", "Spin"]
    assert all(track.mute for track in bpy.data.objects["Mast"].animation_data.nla_tracks)


def tentacle():
    """Every vertex has six weights. A shape key swells it, and a bell hangs on its last bone."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 13
    bpy.ops.object.armature_add(location=(1, 2, 0), rotation=(0.3, 0, 0.5), enter_editmode=True)
    rig = bpy.context.object
    bones = rig.data.edit_bones
    for number in range(1, 6):
        bone = bones.new(f"Bone {number}")
        bone.head, bone.tail = (0, 0, number), (0, 0, number + 1)
        bone.parent = bones[number - 1]
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 3))
    skin = bpy.context.object
    skin.parent = rig
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    for number, bone in enumerate(rig.pose.bones):
        skin.vertex_groups.new(name=bone.name).add(range(8), (number + 1) / 21, "REPLACE")
        bone.keyframe_insert("rotation_quaternion", frame=1)
        bone.rotation_quaternion = (math.cos(0.1), math.sin(0.1), 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=13)
    skin.shape_key_add()
    swell = skin.shape_key_add(name="Swell")
    swell.data[0].co *= 2
    for frame, swell.value in ((1, 0), (13, 1)):
        swell.keyframe_insert("value", frame=frame)
    bpy.ops.mesh.primitive_cone_add(vertices=3, location=(0.5, 0, 0))
    bell = bpy.context.object
    bell.parent, bell.parent_type, bell.parent_bone = rig, "BONE", "Bone 5"


@pytest.mark.parametrize("stored_at_rest", [True, False])
def test_a_skin_and_its_shape_keys_move_as_in_their_source(tmp_path, project, stored_at_rest):
    tentacle()
    meant = {}
    for frame in (2, 12, 7):
        bpy.context.scene.frame_set(frame)
        meant[frame] = points()
    source = gltf.export(
        tmp_path / "tentacle.glb",
        export_all_influences=True,
        export_animation_mode="ACTIVE_ACTIONS",
        export_rest_position_armature=stored_at_rest,
        export_current_frame=not stored_at_rest,
    )
    opened(source, project, "--animated")
    assert sorted(bpy.data.objects.keys()) == ["Armature", "Cone", "Cube"]
    assert "Swell" in bpy.data.shape_keys[0].key_blocks
    for frame, expected in meant.items():
        bpy.context.scene.frame_set(frame + 12)
        assert_same_points(points(), expected)


def test_it_has_the_materials_properties_and_centre_of_a_plain_import(tmp_path, project):
    model = Model()
    colour = {"baseColorTexture": model.texture([[(255, 0, 0)]]) | {"texCoord": 1}}
    material = {"name": "Red", "pbrMetallicRoughness": colour, "extras": {"hulken_note": 1}}
    model.tile(material=material, COLOR_0=[(0, 1, 0)] * 4)
    model.json["nodes"][0]["name"] = "Door"
    link = {"name": "Door", "type": "Object"}
    model.node(name="Open", extras={"hulken_target": link, "other": 1})
    model.animation("Slide", (0, "translation", [0, 2], [(0, 0, 0), (4, 0, 0)]))
    source = model.write(tmp_path / "door.glb")
    assert "--animated" in opened(source, project)
    plain = gltf.contents(project / "assets/textures")

    opened(source, project, "--animated", "--centre", "--replace")
    assert gltf.contents(project / "assets/textures") == plain
    door = bpy.data.objects["Door"]
    assert dict(bpy.data.objects["Open"].items()) == {"hulken_target": door}
    (material,) = bpy.data.materials
    (image,) = bpy.data.images
    assert (list(door.data.materials), material["hulken_note"]) == ([material], 1)
    assert image.filepath.startswith("//../textures/door_")
    assert not image.packed_file
    assert door.data.uv_layers.keys() == ["UVMap", "UVMap.001"]
    assert_allclose(door.data.color_attributes["Color"].data[0].color, (0, 1, 0, 1))
    go_to(0.5)
    assert_allclose(points().mean(axis=0), (1, 0, 0), atol=1e-5)


def test_a_model_with_no_animation_gets_a_warning(tmp_path, project):
    said = opened(Model().tile().write(tmp_path / "a.glb"), project, "--animated")
    assert "warning: it has no animation" in said


@pytest.mark.parametrize(
    ("track", "said"),
    [
        ((7, "scale", [0], [(1, 1, 1)]), "it uses node 7, but has only 1"),
        ((0, "scale", [1, 0], [(1, 1, 1)] * 2), "their times are out of order"),
        ((0, "scale", [0, 1], [(1, 1, 1)]), "there are 3 numbers for 2 times"),
        ((0, "scale", [0], [(1, math.nan, 1)]), "it holds NaN"),
    ],
)
def test_a_damaged_animation_is_refused(tmp_path, project, track, said):
    source = Model().tile().animation("Grow", track).write(tmp_path / "a.glb")
    refusal = gltf.refusal(source, project, "--animated")
    assert 'its animation "Grow"' in refusal
    assert said in refusal


def test_a_character_stands_at_the_origin_with_empty_hands(tmp_path, project):
    model = humanoid()
    stage = model.add("nodes", name="Stage", translation=[300, 50, 0], children=[0])
    model.json["scenes"][0]["nodes"][0] = stage
    hand, head, thigh = (node_named(model, name) for name in ("hand_r", "head", "thigh_l"))
    model.node(hand, name="Lance", mesh=model.mesh(), scale=[5, 200, 1])
    model.node(hand, name="Torch", mesh=model.mesh())
    model.node(head, name="Visor", mesh=model.mesh(), translation=[0, 10, 9])
    rest = about(0, 0)
    model.animation(
        "Walk",
        (thigh, "rotation", [0, 0.99], [about(0, -30), about(0, 30)]),
        (stage, "translation", [0, 0.99], [(300, 50, 0), (300, 50, 100)]),
    )
    model.animation("Idle", (head, "rotation", [0, 2], [rest, about(1, 20)]))
    said = opened(model.write(tmp_path / "hero.glb"), project, "--character")

    assert 'the game gives it a weapon: "Lance", "Torch"' in said
    assert 'the motion of "Stage" is left out' in said
    assert 'Chose "Idle" to stand' in said
    assert tomllib.loads((project / "bake.toml").read_text())["dummy"].endswith("/hero.blend")
    (rig,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
    assert dict(rig.items()) == {"hulken_action_stand": "Idle", "hulken_action_walk": "Walk"}
    assert rig.animation_data.action.name == "Idle"
    assert bpy.data.objects["Visor"].parent_bone == "head"
    assert_allclose(bpy.data.actions["Walk"].frame_range, (1, 1 + RATE), atol=1e-4)
    assert "Lance" not in bpy.data.objects

    # Its toes reach 0.17 m forward, and its hands 0.73 m to each side.
    assert_allclose(points().min(axis=0), (-0.73, -0.08, 0), atol=1e-4)
    assert_allclose(points().max(axis=0), (0.73, 0.17, 1.81), atol=1e-4)
    go_to(3)
    turned = rig.pose.bones["head"].rotation_quaternion.angle
    assert math.degrees(turned) == pytest.approx(20, abs=0.01)

    # Walking does not key the head, and must not leave it turned. The left knee swings forward.
    rig.animation_data.action = bpy.data.actions["Walk"]
    go_to(0)
    assert rig.pose.bones["head"].rotation_quaternion.angle == pytest.approx(0, abs=1e-3)
    knee = rig.matrix_world @ rig.pose.bones["calf_l"].head
    assert_allclose(knee, (-0.1, 0.45 / 2, 0.9 - 0.45 * math.sqrt(3) / 2), atol=1e-4)


@pytest.mark.parametrize("arm_degrees", [0, -60], ids=["bind pose", "another pose"])
def test_a_character_whose_bone_converts_units_moves_at_its_size(tmp_path, project, arm_degrees):
    model = humanoid()
    model.json["nodes"][0] |= {"translation": [0, 0.95, 0], "scale": [0.01] * 3}
    model.json["nodes"][node_named(model, "upperarm_l")]["rotation"] = about(2, arm_degrees)
    model.animation("Idle", (0, "translation", [0, 1], [(0, 0.95, 0), (0, 1.45, 0)]))
    opened(model.write(tmp_path / "hero.glb"), project, "--character")
    go_to(1)
    heights = points()[:, 2]
    assert_allclose([heights.min(), heights.max()], [0.5, 2.31], atol=1e-4)


def test_a_character_needs_one_armature(tmp_path, project):
    twins = humanoid()
    for _ in range(2):
        twins.add("skins", joints=[twins.node(twins.node(), name="Bone")])
    for model, count in ((Model().tile(), "none"), (twins, "3")):
        said = gltf.refusal(model.write(tmp_path / "a.glb"), project, "--character")
        assert f"needs exactly one armature, and it has {count}" in said


@pytest.mark.parametrize(
    "flags",
    ["--animated --character", "--animated --dummy", "--character --dummy", "--character --centre"],
)
def test_flags_that_conflict_are_refused(tmp_path, project, flags):
    done = gltf.run_import(tmp_path / "a.glb", project, *flags.split(), status=2)
    assert "cannot be used with" in done.stderr
