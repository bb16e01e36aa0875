"""The extractor's account of what moves, put together again and held against Blender's own."""

import json
import math

import bpy
import hulken_bake
import keyframes
import numpy as np
import pytest
import scenes
from pytest import approx

from blender_addon.bridge import motion
from blender_addon.bridge.extract import extract

USES = {"stand": ["^idle$", "idle"], "walk": ["walk"], "run": ["run"], "swim": ["swim"]}
FRAMES = (1, 4, 9, 16, 20)


@pytest.fixture(autouse=True)
def scene(level):
    bpy.context.scene.frame_end = 20
    return bpy.context.scene


class Extracted:
    def __init__(self, **changes):
        wishes = json.loads(hulken_bake.Bake(bpy.data.filepath).wishes())
        wishes["most_frames"] = 20000
        wishes["actions"] = [
            {"use": use, "key": f"hulken_action_{use}", "names": names}
            for use, names in USES.items()
        ]
        self.buffers = []
        facts = extract(wishes | changes, self._send)
        self.facts = json.loads(json.dumps(facts, allow_nan=False))
        self.supplement = self.facts["supplement"]
        self.motion = self.supplement.get("motion")
        self.names = [each["name"] for each in self.facts["objects"]]

    def _send(self, buffer):
        self.buffers.append(bytes(memoryview(buffer)))
        return len(self.buffers) - 1

    def array(self, buffer, width, kind=np.float32):
        return np.frombuffer(self.buffers[buffer], kind).reshape(-1, width)

    def row(self, series, frame):
        series = self.motion["series"][series]
        rows = self.array(series["values"], series["width"])
        return rows[frame - self.motion["sampled_from"] if len(rows) > 1 else 0]

    def of(self, field, made):
        return self.motion[field][str(self.names.index(made.name))]

    def node(self, made):
        number = self.names.index(made.name)
        return next(each for each in self.motion["nodes"] if each["object"] == number)

    def series(self, made):
        return self.motion["series"][self.node(made)["transform"]]

    def world(self, number, frame):
        node = self.motion["nodes"][number]
        own = matrix(node["offset"]) @ matrix(self.row(node["transform"], frame))
        return own if node["parent"] is None else self.world(node["parent"], frame) @ own

    def placements(self, frame):
        placed = [matrix(each) for each in self.array(self.facts["transforms"], 12)]
        for at, attachment in self.motion["attached"].items() if frame else ():
            placed[int(at)] = self.world(attachment["node"], frame) @ matrix(
                attachment["transform"]
            )
        return np.array(placed)

    def geometry(self, made):
        number = self.names.index(made.name)
        part = next(each for each in self.facts["parts"] if each["object"] == number)
        return self.facts["geometries"][part["geometry"]]

    def vertices(self, made, frame):
        """Shape keys, and then linear skinning. The mesh and its rig are in one place."""
        deformed = self.of("deformed", made)
        points = self.array(self.geometry(made)["positions"], 3).astype(float)
        for key in deformed["keys"]:
            points += self.array(key["offsets"], 3) * self.row(key["value"], frame)
        if deformed["armature"] is None:
            return points
        bones = self.motion["skeletons"][str(deformed["armature"])]["bones"]
        poses = []
        for bone in bones:
            own = matrix(self.row(bone["pose"], frame))
            poses.append(own if bone["parent"] is None else poses[bone["parent"]] @ own)
        sums = np.zeros((len(points), 4))
        for vertex, bone, weight in self.array(deformed["weights"], 3):
            move = poses[int(bone)] @ np.linalg.inv(matrix(bones[int(bone)]["rest"]))
            sums[int(vertex)] += weight * move @ (*points[int(vertex)], 1)
        return sums[:, :3] / sums[:, 3:]

    def frozen(self):
        return {(each["name"], each.get("path", each["what"])) for each in self.motion["frozen"]}


def matrix(twelve):
    return np.vstack([np.reshape(twelve, (4, 3)).T, (0, 0, 0, 1)])


def key(holder, path, values, index=-1):
    """Keys a setting by frame, and returns its curve."""
    return keyframes.key(holder, path, values, "BEZIER", index)[0]


def spin(made, frames=48, turn=math.tau):
    curve = key(made, "rotation_euler", {1: 0, 1 + frames: turn}, 2)
    curve.extrapolation = "LINEAR"
    for point in curve.keyframe_points:
        point.interpolation = "LINEAR"
    return made


def drive(made, path, index, expression, source=None, reads=""):
    driver = made.driver_add(path, index).driver
    driver.expression = expression
    if source:
        target = driver.variables.new().targets[0]
        target.id, target.data_path = source, reads


def blenders(frame):
    bpy.context.scene.frame_set(frame)
    return bpy.context.evaluated_depsgraph_get()


def assert_placed_as_in_blender(got):
    for frame in FRAMES:
        expected = np.array([each.matrix_world.copy() for each in blenders(frame).object_instances])
        assert got.placements(frame) == approx(expected, abs=1e-4)
    assert got.placements(None) == approx(got.placements(1), abs=1e-4)
    assert not got.frozen()


def assert_shaped_as_in_blender(got, made):
    for frame in FRAMES:
        expected = [each.co[:] for each in made.evaluated_get(blenders(frame)).data.vertices]
        assert got.vertices(made, frame) == approx(np.array(expected), abs=1e-4)
    assert not got.frozen()


def arm(into=None):
    """A rig of two bones along Z, and a tube that it bends."""
    rig = bpy.context.view_layer.objects.active = scenes.add("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    upper, lower = map(rig.data.edit_bones.new, ("Upper", "Lower"))
    upper.head, upper.tail, lower.head, lower.tail = (0, 0, -1), (0, 0, 0), (0, 0, 0), (0, 0, 1)
    lower.parent = upper
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Lower"].rotation_mode = "XYZ"
    bpy.ops.mesh.primitive_uv_sphere_add(segments=12, ring_count=8)
    skin = bpy.context.object
    skin.parent = rig
    groups = [skin.vertex_groups.new(name=name) for name in ("Mask", "Lower", "Upper")]
    for vertex in skin.data.vertices:
        for group, weight in zip(groups, (0.5, 0.5 + vertex.co.z / 2, 0.3), strict=True):
            group.add([vertex.index], weight, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    for made in (rig, skin) if into else ():
        bpy.context.scene.collection.objects.unlink(made)
        into.objects.link(made)
    return rig, skin


def scatter(instancer, source, *, heeds_transform):
    tree, given, result = scenes.geometry_nodes(instancer)
    info, points = map(tree.nodes.new, ("GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints"))
    info.inputs["Object"].default_value = source
    info.inputs["As Instance"].default_value = True
    if heeds_transform:
        info.transform_space = "RELATIVE"
    tree.links.new(given, points.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], points.inputs["Instance"])
    tree.links.new(points.outputs[0], result)
    return tree, points


def test_a_scene_in_which_only_the_camera_moves_is_not_sampled(monkeypatch):
    spin(scenes.add("Camera", bpy.data.cameras.new("Camera")))
    scenes.box().constraints.new("COPY_LOCATION").target = scenes.add("Still", at=(1, 2, 3))
    monkeypatch.setattr(motion, "visit_frames", None)
    assert not Extracted().frozen()


def test_parents_constraints_drivers_and_nested_prefabs_move_as_in_blender(scene):
    inner, outer = scenes.prefab("Inner"), scenes.prefab("Outer")
    inner.instance_offset = (1, 0, 2)
    scenes.box("Housing", at=(0, 0, 1), into=inner)
    blade = spin(scenes.box("Blade", at=(0, 1, 0), into=inner))
    scenes.box("Tip", at=(1, 0, 0), into=inner).parent = blade
    scenes.add("Sign", bpy.data.curves.new("Sign", "FONT"), (2, 0, 0), inner).data.body = "A"
    scenes.instance(inner, at=(3, 0, 0), into=outer)
    spin(scenes.instance(inner, at=(0, 3, 0), into=outer), 30).show_instancer_for_render = True
    scenes.instance(outer, at=(0, 0, 5))
    cart = scenes.instance(outer)
    key(cart, "location", {1: 0, 20: 4}, 0)
    key(cart, "scale", {1: (1, 1, 1), 9: (0, 0, 0), 20: (1, 2, 1)})
    rider = scenes.box("Rider", at=(1, 1, 0))
    rider.parent, rider.matrix_parent_inverse.translation = cart, (0, 0, 7)
    watcher = scenes.box("Watcher", at=(5, 5, 5))
    watcher.constraints.new("TRACK_TO").target = rider
    drive(scenes.box("Driven"), "location", 2, "frame / 10")
    scene.frame_set(9)
    got = Extracted()
    assert scene.frame_current == 9
    assert got.row(got.node(rider)["transform"], 1)[9:] == approx((1, 1, 0))
    assert got.node(watcher)["follows"] == [got.names.index("Rider")]
    assert got.series(watcher)["sources"] == [got.names.index(cart.name)]
    assert_placed_as_in_blender(got)


def test_time_stretching_is_honoured(scene):
    scene.render.frame_map_new = 200
    fan = spin(scenes.box(), 10)
    got = Extracted()
    assert got.series(fan)["periods"][3] == 20
    assert_placed_as_in_blender(got)


@pytest.mark.parametrize("heeds_transform", [False, True])
def test_a_scattered_object_moves_only_if_it_does_in_blender(heeds_transform):
    field = scenes.square()
    scatter(field, spin(scenes.box("Fan", at=(1, 0, 0))), heeds_transform=heeds_transform)
    if not heeds_transform:
        key(field, "location", {1: 0, 20: 3}, 1)
    assert_placed_as_in_blender(Extracted())


def test_a_moving_instancer_in_a_scattered_collection_carries_what_it_places():
    kit, inner = scenes.prefab("Kit"), scenes.prefab("Inner")
    scenes.box("Post", into=kit)
    scenes.box("Vane", at=(3, 0, 0), into=inner)
    spin(scenes.instance(inner, into=kit))
    tree, points = scatter(scenes.square(), None, heeds_transform=False)
    info = tree.nodes.new("GeometryNodeCollectionInfo")
    info.inputs["Collection"].default_value = kit
    tree.links.new(info.outputs[0], points.inputs["Instance"])
    assert_placed_as_in_blender(Extracted())


def test_cyclic_curves_keep_their_periods():
    fan = spin(scenes.box("Fan"), 10, turn=2)
    key(fan, "location", {1: 0, 7: 1}, 2).modifiers.new("CYCLES").mode_after = "MIRROR"
    key(fan, "location", {1: 0, 7: 1}, 0)
    wheel = spin(scenes.box("Wheel"), 8)
    key(wheel, "location", {1: 0, 4: 1, 7: 0}, 1).modifiers.new("CYCLES")
    copy, piston, rack = map(scenes.box, ("Copy", "Piston", "Rack"))
    copy.constraints.new("COPY_TRANSFORMS").target = wheel
    drive(piston, "location", 0, "sin(var)", wheel, "rotation_euler[2]")
    drive(rack, "location", 0, "var", wheel, "rotation_euler[2]")
    got = Extracted()
    assert got.series(fan)["periods"] == [None, None, 12, approx(10 * math.pi), None]
    assert got.series(copy)["periods"] == [24] * 5
    assert got.series(piston)["periods"][0] == 8
    assert got.series(rack)["periods"][0] is None
    assert len(got.array(got.series(fan)["values"], 12)) > 1 + 10 * math.pi


def test_sampling_covers_a_played_action_and_stops_at_the_limit(scene):
    door = scenes.box("Door")
    key(door, "location", {-5: 0, 40: 1}, 0)
    player = scenes.add("Play")
    player["hulken_actuator"], player["hulken_target"] = "play", door
    got = Extracted()
    assert got.of("actions", door) == [-5, 40]
    assert got.row(got.node(door)["transform"], 40)[9] == 1
    got = Extracted(most_frames=10)
    assert got.frozen() == {(scene.name, "length")}
    assert got.motion["range"] == [1, 10]


def test_what_is_hidden_for_now_is_there_and_the_file_is_left_as_found(scene):
    ghost = scenes.box("Ghost")
    curve = key(ghost, "hide_render", {1: True, 5: False, 10: True})
    key(ghost, "location", {1: 0, 20: 1}, 0)
    rig, skin = arm()
    key(rig.pose.bones["Lower"], "rotation_euler", {1: 0, 20: 1}, 0)
    blenders(12)
    ghost.location.x = rig.pose.bones["Lower"].rotation_euler.x = 7
    bpy.context.view_layer.update()
    got = Extracted()
    bpy.context.view_layer.update()
    assert [got.row(got.node(ghost)["shown"], frame)[0] for frame in (1, 5, 10)] == [0, 1, 0]
    assert 0 < got.row(got.node(ghost)["transform"], 3)[9] < 0.2
    assert (scene.frame_current, ghost.hide_render, curve.mute) == (12, True, False)
    assert skin.modifiers[0].use_vertex_groups
    assert ghost.location.x == rig.pose.bones["Lower"].rotation_euler.x == 7


def test_a_skin_with_shape_keys_and_a_mirror_deforms_as_in_blender():
    rig, skin = arm()
    rig.hide_render = True
    key(rig.pose.bones["Lower"], "rotation_euler", {1: 0, 20: 1.5}, 0)
    key(rig.pose.bones["Upper"], "scale", {1: 1, 9: 0, 20: 2}, 1)
    _, wide, wider, unused = (skin.shape_key_add(name=name) for name in "ABCD")
    for at, point in enumerate(wide.data):
        point.co.x *= 2
        wider.data[at].co = point.co * 1.5
    wider.relative_key, wider.vertex_group, wider.value, unused.value = wide, "Mask", 0.5, 0
    key(wide, "value", {1: 0, 20: 1})
    skin.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False
    skin.modifiers.move(1, 0)
    hat = scenes.box("Hat")
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Lower"
    blenders(13)
    got = Extracted()
    assert len(got.of("deformed", skin)["keys"]) == 2
    assert got.motion["nodes"][got.node(skin)["armature"]] == got.node(rig)
    assert got.node(hat)["bone"] == 1
    assert_shaped_as_in_blender(got, skin)


def test_preserve_volume_is_no_finding_and_bendy_bones_are():
    rig, skin = arm()
    skin.modifiers[0].use_deform_preserve_volume = True
    key(rig.pose.bones["Lower"], "rotation_euler", {1: 0, 20: 2.8}, 0)
    assert not Extracted().frozen()
    rig.data.bones["Lower"].bbone_segments = 8
    key(rig.pose.bones["Lower"], "bbone_curveinx", {1: 0, 20: 2})
    assert [each["cause"] for each in Extracted().motion["frozen"]] == ["Bendy Bones"]


@pytest.mark.parametrize(("is_smooth", "least_cosine"), [(False, 0.9999), (True, 0.99)])
def test_chords_give_the_normals(is_smooth, least_cosine):
    rig, skin = arm()
    key(rig.pose.bones["Lower"], "rotation_euler", {1: 0, 20: 1}, 0)
    skin.data.polygons.foreach_set("use_smooth", [is_smooth] * len(skin.data.polygons))
    got = Extracted()
    layer = next(it for it in got.geometry(skin)["layers"] if it["name"] == ".hulken_chords")
    a, b, c, d = got.vertices(skin, 20)[got.array(layer["values"], 4).astype(int).T]
    normals = np.cross(a - b, c - d)
    expected = [each.vector[:] for each in skin.evaluated_get(blenders(20)).data.corner_normals]
    cosines = (normals * expected).sum(axis=1) / np.linalg.norm(normals, axis=1)
    assert cosines.min() > least_cosine


def test_lamps_sockets_and_speakers_have_series_and_other_settings_are_frozen(scene):
    lamp = scenes.light("POINT")
    key(lamp.data, "energy", {1: 0, 20: 100})
    key(lamp.data, "temperature", {1: 2000, 20: 9000})
    paint = scenes.material()
    box = scenes.box(material=paint)
    roughness = scenes.principled(paint).inputs["Roughness"]
    key(roughness, "default_value", {1: 0, 20: 1})
    speaker = scenes.add("Speaker", bpy.data.speakers.new("Speaker"))
    key(speaker.data, "volume", {1: 0, 20: 1})
    sky = scene.world.node_tree.nodes["Background"].inputs["Strength"]
    key(sky, "default_value", {1: 0, 20: 1})
    key(box, "visible_shadow", {1: True, 5: False})
    key(scene, "gravity", {1: -9, 20: 0}, 2)
    # None of these changes the render.
    key(box, "hide_viewport", {1: False, 5: True})
    key(box, "color", {1: 1, 20: 1}, 0)
    key(paint, "roughness", {1: 0, 20: 1})
    key(paint.node_tree.nodes.new("ShaderNodeMath").inputs[0], "default_value", {1: 0, 5: 1})
    got = Extracted()
    (light,) = got.motion["lights"].values()
    assert set(light) == {"energy", "temperature", "temperature_color"}
    assert got.row(light["energy"], 20) == [100]
    (socket,) = got.motion["sockets"]
    node = got.facts["trees"][socket["tree"]]["nodes"][socket["node"]]
    assert node["inputs"][socket["socket"]]["name"] == "Roughness"
    assert got.motion["series"][socket["value"]]["sources"] == [got.names.index("Box")]
    assert set(got.of("speakers", speaker)) == {"volume"}
    assert got.frozen() == {
        ("World", sky.path_from_id("default_value")),
        ("Box", "visible_shadow"),
        (scene.name, "gravity"),
    }


def test_shapes_and_instances_that_no_track_can_hold_are_frozen():
    scenes.square("Sea", side=2).modifiers.new("Wave", "WAVE")
    scenes.box("Built").modifiers.new("Build", "BUILD").frame_duration = 10
    scenes.square("Flag").modifiers.new("Cloth", "CLOTH")
    tree, points = scatter(scenes.square("Swarm"), scenes.box("Bee"), heeds_transform=False)
    time = tree.nodes.new("GeometryNodeInputSceneTime")
    tree.links.new(time.outputs["Seconds"], points.inputs["Scale"])
    spin(scenes.box("Steady")).modifiers.new("Bevel", "BEVEL")
    assert Extracted().frozen() == {
        ("Sea", "shape"),
        ("Built", "topology"),
        ("Flag", "simulation"),
        ("Swarm", "instances"),
    }


def test_a_linked_character_gets_its_actions_and_holds_still(level):
    kit = scenes.prefab()
    rig, _ = arm(into=kit)
    for name, angle in (("Walk Back", -1), ("Walk", 1), ("Idle", 0.1)):
        key(rig.pose.bones["Lower"], "rotation_euler", {1: 0, 5: angle}, 0)
        action, rig.animation_data.action = rig.animation_data.action, None
        action.name = name
        rig.animation_data.nla_tracks.new().strips.new(name, 1, action)
    rig.pose.bones["Upper"].location.x = 3
    rig["hulken_action_stand"], rig["hulken_action_run"] = "", "Sprint"
    guard = scenes.instance(scenes.link(scenes.write_library(level.with_name("kit.blend"), kit)))
    guard["hulken_character"] = "guard"
    before = len(bpy.data.objects), len(bpy.data.scenes)
    got = Extracted()
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == before
    (skeleton,) = got.motion["skeletons"].values()
    assert {use: each["name"] for use, each in skeleton["actions"].items()} == {"walk": "Walk"}
    assert skeleton["unknown_actions"] == ["run"]
    poses = got.array(skeleton["actions"]["walk"]["poses"], 24)
    assert len(poses) == 5
    # No action keys the first bone, so it stays as it was posed.
    assert poses[-1, :12] == approx(skeleton["bones"][0]["rest"] + 3 * np.eye(12)[9])
    assert poses[-1, 15:18] == approx((0, math.cos(1), math.sin(1)), abs=1e-5)
    assert len(got.motion["deformed"]) == 1
    assert all(len(got.array(it["values"], it["width"])) == 1 for it in got.motion["series"])
    assert not got.frozen()


def test_a_model_has_motion_only_if_it_is_a_character():
    rig, _ = arm()
    assert Extracted(rigs=True).motion["skeletons"]
    rig.data.bones["Upper"]["hulken_part"] = "head"
    assert Extracted(rigs=True).motion is None


def test_each_instance_of_a_hinge_joins_its_own_bodies(scene):
    post, gate, hinge = scenes.box("Post"), scenes.box("Gate"), scenes.add("Hinge", at=(1, 2, 3))
    scenes.rigid_body(post, "PASSIVE")
    scenes.rigid_body(gate)
    bpy.context.view_layer.objects.active = hinge
    bpy.ops.rigidbody.constraint_add(type="HINGE")
    hinge.rigid_body_constraint.object1, hinge.rigid_body_constraint.object2 = post, gate
    hinge.hide_render = True
    kit = scenes.prefab()
    for made in (gate, hinge):
        scene.collection.objects.unlink(made)
        kit.objects.link(made)
    scene.rigidbody_world.constraints.objects.unlink(hinge)
    for x in (10, 20):
        scenes.instance(kit, at=(x, 0, 0))
    got = Extracted()
    constraints = got.supplement["constraints"]
    assert constraints["steps_per_second"] == 240
    places = [
        [got.world(node, 1)[0, 3] for node in (each["node"], *each["bodies"])]
        for each in constraints["all"]
    ]
    assert places == [[11, 0, 10], [21, 0, 20]]


def test_speakers_and_footsteps_name_their_sounds():
    sound = bpy.data.sounds.load("//hum.wav")
    speaker = scenes.add("Speaker", bpy.data.speakers.new("Speaker"))
    speaker.data.sound = sound
    for steps in (sound, "steps/gravel.ogg"):
        scenes.box(material=scenes.material()).active_material["hulken_footsteps"] = steps
    audio = Extracted().supplement["audio"]
    assert [each["path"] for each in audio["sounds"]] == ["//hum.wav", "//steps/gravel.ogg"]
    assert [(each["sound"], each["starts"]) for each in audio["speakers"].values()] == [(0, None)]
    assert audio["footsteps"] == {"0": 0, "1": 1}
