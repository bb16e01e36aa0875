"""What the rules accept goes into the world file: bodies, water, markers and collision."""

import math

import bpy
import numpy as np
import programs
import pytest
import scenes
from faults.bodies import compound_without_parts, part_of_a_compound_uneven
from faults.table import crate, proxy, water
from mathutils import Euler
from pytest import approx


@pytest.fixture
def baked(level):
    scenes.square()

    def bake(draft=False):
        outcome = programs.bake_open_scene(draft=draft)
        assert outcome["status"] == "baked", outcome["findings"]
        assert draft or outcome["findings"] == []
        return programs.inspect(level.parent / "baked")

    return bake


@pytest.mark.parametrize(
    ("shape", "size", "scale", "wanted"),
    [
        ("BOX", (1, 2, 3), (2, 1, 0.5), {"half_extents": [1, 1, 0.75]}),
        ("SPHERE", (1, 3, 2), (2, 2, 2), {"radius": 3}),
        ("SPHERE", (1, 1, 1), (1000, 1000, 1000), {"radius": 500}),
        ("CAPSULE", (1, 2, 6), (0.5, 0.5, 0.5), {"radius": 0.5, "half_length": 1}),
        ("CAPSULE", (2, 1, 1), (1, 1, 1), {"radius": 1, "half_length": 0}),
        ("CYLINDER", (3, 2, 1), (2, 2, 5), {"radius": 3, "half_length": 2.5}),
    ],
)
def test_a_shape_is_sized_as_blender_sizes_it(baked, shape, size, scale, wanted):
    made = crate(size=size)
    made.scale, made.rotation_euler = scale, (0.3, 1.1, 2.3)
    scenes.rigid_body(made, shape=shape)
    [body] = baked()["bodies"]
    assert body["shape"] == shape.lower()
    for name, value in wanted.items():
        assert body[name] == approx(value, rel=1e-5)
    assert body["position"] == approx([4, 4, 1])
    w, *axis = Euler((0.3, 1.1, 2.3)).to_quaternion()
    assert abs(np.dot(body["rotation"], [*axis, w])) == approx(1)


def test_a_hull_is_of_the_scaled_vertices_where_they_lie(baked):
    mesh = bpy.data.meshes.new("Wedge")
    corners = [(1, 0, 0), (2, 0, 0), (1, 1, 0), (1, 0, 1), (1.1, 0.1, 0.1)]
    mesh.from_pydata(
        corners, [], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 4), (2, 3, 4), (3, 1, 4)]
    )
    made = scenes.add("Wedge", mesh, at=(3, 3, 0))
    made.scale = (1, 1, 2)
    scenes.rigid_body(made, shape="CONVEX_HULL")
    [body] = baked()["bodies"]
    assert sorted(body["points"]) == [[1, 0, 0], [1, 0, 2], [1, 1, 0], [2, 0, 0]]


def test_a_body_keeps_its_values_and_is_drawn_but_is_not_map(baked):
    wanted = {"mass": 20, "friction": 0.75, "restitution": 0.25}
    wanted |= {"linear_damping": 0.5, "angular_damping": 0.125}
    settings = scenes.rigid_body(crate())
    for name, value in wanted.items():
        setattr(settings, name, value)
    scenes.rigid_body(bpy.data.objects["Ground"], "PASSIVE", "MESH")
    level = baked()
    [body] = level["bodies"]
    assert {name: body[name] for name in wanted} == wanted
    assert (level["triangles"], level["collision_triangles"]) == (14, 2)
    assert level["bounds"][1] == approx([10, 10, 1.5])


def test_a_body_may_have_a_linked_mesh(baked, tmp_path):
    prefab = scenes.prefab()
    scenes.box("Barrel", size=(1, 1, 2), into=prefab)
    mesh = scenes.link(scenes.write_library(tmp_path / "barrel.blend", prefab), "Barrel", "meshes")
    scenes.rigid_body(scenes.add("Barrel", mesh, at=(3, 0, 1)))
    assert baked()["bodies"][0]["half_extents"] == [0.5, 0.5, 1]


@pytest.mark.parametrize(("falls", "wanted"), [(True, [1, 0, -2]), (False, [0, 0, 0])])
def test_gravity_is_the_scenes(baked, falls, wanted):
    bpy.context.scene.gravity, bpy.context.scene.use_gravity = (1, 0, -2), falls
    assert baked()["gravity"] == wanted


def test_a_draft_makes_a_refused_body_part_of_the_map(baked):
    scenes.rigid_body(crate(), shape="SPHERE").id_data.scale.z = 2
    level = baked(draft=True)
    assert (level["draft"], level["bodies"], level["collision_triangles"]) == (True, [], 14)


@pytest.mark.parametrize("build", [compound_without_parts, part_of_a_compound_uneven])
def test_a_draft_makes_a_refused_compound_part_of_the_map(baked, build):
    build(bad=True)
    level = baked(draft=True)
    assert (level["bodies"], level["collision_triangles"]) == ([], 2 + 2 * 12)


def test_water_is_its_box_and_does_not_collide(baked):
    made = water(at=(6, -6, 0), size=(4, 2, 2))
    made.rotation_euler.z, made.scale.z = math.pi / 2, 2
    level = baked()
    [pond] = level["water"]
    assert np.array(pond["bounds"]) == approx(np.array([[5, -8, -2], [7, -4, 2]]))
    assert (pond["color"], pond["fog_density"]) == (approx([0, 0.1, 0.2]), 0.25)
    assert (level["triangles"], level["collision_triangles"]) == (14, 2)


def test_a_prefab_draws_its_passable_leaves_and_collides_by_its_proxy(baked):
    leaves, prefab = scenes.material("Leaves"), scenes.prefab()
    leaves["hulken_collide"] = False
    scenes.square("Crown", at=(0, 0, 3), side=2, material=leaves, into=prefab)
    proxy(scenes.box("Trunk", into=prefab))
    for x in (3, 5, 7):
        scenes.instance(prefab, at=(x, 0, 0))
    level = baked()
    assert (level["triangles"], level["collision_triangles"]) == (2 + 3 * 2, 2 + 3 * 12)


def test_markers_face_along_their_levelled_y_axis_in_the_outliners_order(baked):
    for name, turn in (("Spawn 10", 0.5), ("Spawn 2", -2)):
        marker = scenes.add(name, at=(turn, 1, 0))
        marker["hulken_spawn"], marker.rotation_euler = True, (0.7, 0, turn)
    scenes.add("Hook", at=(1, 2, 3))["hulken_dummy"] = True
    level = baked()
    assert [each["name"] for each in level["spawns"]] == ["Spawn", "Spawn 2", "Spawn 10"]
    assert [each["yaw"] for each in level["spawns"]] == approx([0, -2, 0.5])
    assert [each["position"] for each in level["dummies"]] == [[1, 2, 3]]


def test_a_draft_spawns_on_top_of_thick_ground_and_not_inside_it(baked):
    bpy.data.batch_remove(list(bpy.data.objects))
    scenes.box("Ground", at=(0, 0, -3), size=(30, 30, 6))
    scenes.box("Pillar", at=(0, 0, 1), size=(6, 6, 8))
    [spawn] = baked(draft=True)["spawns"]
    x, y, z = spawn["position"]
    assert z == approx(0, abs=1e-4)
    assert 3.35 < max(abs(x), abs(y)) < 14


def test_a_draft_spawns_in_a_maze_and_not_on_its_walls(baked):
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    for x in (-7, 0, 7):
        for y in (-7, 0, 7):
            scenes.box(at=(x, y, 1.25), size=(3.5, 3.5, 2.5))
    assert baked(draft=True)["spawns"][0]["position"][2] == approx(0, abs=1e-4)


def test_a_draft_spawns_among_the_furniture_and_not_on_the_roof(baked):
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    scenes.square("Roof", at=(0, 0, 4))
    for x in (-8, -4, 0, 4, 8):
        scenes.box(at=(x, 8, 0.5))
    [spawn] = baked(draft=True)["spawns"]
    assert spawn["position"][2] == approx(0, abs=1e-4)
    assert abs(spawn["yaw"]) < math.pi / 2
