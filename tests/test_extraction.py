"""The bake takes what Blender renders, whatever it is made of and however the file was left."""

import math

import bpy
import bmesh
import numpy as np
import programs
import pytest
import scenes
from mathutils import Matrix
from pytest import approx


@pytest.fixture
def baked(level):
    def bake(allowed=()):
        outcome = programs.bake_open_scene()
        codes = {each["code"] for each in outcome["findings"]}
        assert codes <= {"spawn-place", *allowed}, outcome["findings"]
        return programs.inspect(level.parent / "baked") | {"encoded": outcome["encoded"]}

    return bake


def assert_spans(level, triangles, low, high):
    assert level["triangles"] == triangles
    assert np.array(level["bounds"]) == approx(np.array([low, high]), abs=1e-4)


def assert_is_as_converted(level, made):
    """Blender's own Convert to Mesh is the measure."""
    bpy.ops.object.select_all(action="DESELECT")
    made.select_set(True)
    bpy.context.view_layer.objects.active = made
    bpy.ops.object.convert(target="MESH")
    made = bpy.context.view_layer.objects.active
    points = np.array([made.matrix_world @ each.co for each in made.data.vertices])
    assert len(made.data.loop_triangles) > 10
    assert_spans(level, len(made.data.loop_triangles), points.min(0), points.max(0))


def tube():
    bpy.ops.curve.primitive_bezier_circle_add(location=(1, 2, 3))
    bpy.context.object.data.bevel_depth = 0.1


def text():
    bpy.ops.object.text_add()
    bpy.context.object.modifiers.new("Solidify", "SOLIDIFY")


def metaballs():
    bpy.ops.object.metaball_add(location=(1, 0, 0))
    bpy.context.object.data.resolution = bpy.context.object.data.render_resolution
    bpy.context.object.data.elements.new().co = (2, 0, 0)


def surface():
    bpy.ops.surface.primitive_nurbs_surface_sphere_add()


@pytest.mark.parametrize("add", [tube, text, metaballs, surface])
def test_what_blender_turns_into_a_mesh_is_drawn_once(baked, add):
    add()
    assert_is_as_converted(baked(), bpy.context.object)


def test_a_bare_curve_draws_nothing_and_still_shapes_what_follows_it(baked):
    bpy.ops.curve.primitive_nurbs_path_add()
    path, row = bpy.context.object, scenes.box().modifiers.new("Array", "ARRAY")
    path.data.splines[0].points[-1].co.x = 2.5
    row.fit_type, row.curve = "FIT_CURVE", path
    # The path is 4.5 m long.
    assert_spans(baked(), 5 * 12, (-0.5, -0.5, -0.5), (4.5, 0.5, 0.5))


def test_the_render_decides_what_is_there_and_not_the_viewport(baked):
    scenes.box("Hidden in the viewport", at=(2, 0, 0)).hide_set(True)
    scenes.box("Wire").display_type = "WIRE"
    for name, x in (("hide_viewport", 4), ("hide_render", 50)):
        group = scenes.prefab(name)
        bpy.context.scene.collection.children.link(group)
        setattr(group, name, True)
        scenes.box(at=(x, 0, 0), into=group)
    assert_spans(baked(), 36, (-0.5, -0.5, -0.5), (4.5, 0.5, 0.5))


def test_modifiers_and_nodes_are_evaluated_for_the_render(baked):
    made = scenes.square(side=2)
    cut = made.modifiers.new("Cut", "SUBSURF")
    cut.subdivision_type, cut.levels, cut.render_levels = "SIMPLE", 1, 3
    made.modifiers.new("Solidify", "SOLIDIFY").show_render = False
    tree, given, result = scenes.geometry_nodes(made)
    switch = tree.nodes.new("GeometryNodeSwitch")
    switch.input_type = "GEOMETRY"
    tree.links.new(tree.nodes.new("GeometryNodeIsViewport").outputs[0], switch.inputs["Switch"])
    tree.links.new(given, switch.inputs["False"])
    tree.links.new(switch.outputs[0], result)
    assert_spans(baked(), 2 * 4**3, (-1, -1, 0), (1, 1, 0))


def test_an_object_in_edit_mode_is_taken_as_edited_and_stays_in_it(baked):
    made = bpy.context.view_layer.objects.active = scenes.box()
    bpy.ops.object.mode_set(mode="EDIT")
    shape = bmesh.from_edit_mesh(made.data)
    bmesh.ops.translate(shape, vec=(0, 3, 0), verts=shape.verts)
    bmesh.update_edit_mesh(made.data)
    assert_spans(baked(), 12, (-0.5, 2.5, -0.5), (0.5, 3.5, 0.5))
    assert made.mode == "EDIT"


def test_particles_place_their_object_and_can_hide_their_emitter(baked):
    emitter, tuft = scenes.square(side=4), scenes.box("Tuft", into=scenes.prefab())
    settings = emitter.modifiers.new("Grass", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.display_percentage = "HAIR", 40, 10
    settings.render_type, settings.instance_object = "OBJECT", tuft
    emitter.show_instancer_for_render = False
    level = baked()
    assert (level["triangles"], level["meshes"], level["instances"]) == (40 * 12, 1, 40)


def test_children_are_instanced_on_their_parents_vertices(baked):
    parent = scenes.square(side=4)
    parent.instance_type, parent.show_instancer_for_render = "VERTS", False
    scenes.box().parent = parent
    assert_spans(baked(), 4 * 12, (-2.5, -2.5, -0.5), (2.5, 2.5, 0.5))


def test_geometry_nodes_instances_of_two_meshes_under_one_name(baked):
    tree, given, result = scenes.geometry_nodes(scenes.square(side=10))
    join = tree.nodes.new("GeometryNodeJoinGeometry")
    for kind in ("GeometryNodeMeshCube", "GeometryNodeMeshIcoSphere"):
        scatter = tree.nodes.new("GeometryNodeInstanceOnPoints")
        tree.links.new(given, scatter.inputs["Points"])
        tree.links.new(tree.nodes.new(kind).outputs[0], scatter.inputs["Instance"])
        tree.links.new(scatter.outputs[0], join.inputs[0])
    tree.links.new(given, join.inputs[0])
    tree.links.new(join.outputs[0], result)
    level = baked()
    assert (level["triangles"], level["meshes"]) == (2 + 4 * (12 + 20), 3)
    assert level["collision_triangles"] == level["triangles"]


def test_a_sheared_and_mirrored_instance_keeps_its_whole_transform(baked):
    inner, outer = scenes.prefab("Inner"), scenes.prefab("Outer")
    scenes.box(into=inner)
    inner.instance_offset = (0, 0, -1)
    scenes.instance(inner, into=outer).rotation_euler.z = math.pi / 4
    scenes.instance(outer, at=(10, 0, 0)).scale = (-3, 1, 1)
    scenes.instance(inner, at=(10, 0, -1))
    level, reach = baked(), math.sqrt(0.5)
    assert_spans(level, 24, (10 - 3 * reach, -reach, -0.5), (10 + 3 * reach, reach, 1.5))
    assert level["meshes"] == 1


def test_a_prefab_that_links_another_brings_its_meshes_markers_and_textures(baked, level):
    scenes.save(level.parent / "art/small/brick.blend")
    clay, prefab = scenes.material("Clay"), scenes.prefab("Brick")
    scenes.texture(clay, scenes.picture("../clay.png", [[(150, 60, 30)]]))
    scenes.box(material=clay, into=prefab)
    scenes.add("Hook", at=(0, 0, 3), into=prefab)["hulken_dummy"] = True
    prefab.use_fake_user = True
    brick = scenes.save()

    scenes.new_level()
    scenes.save(level.parent / "art/wall.blend")
    prefab, linked = scenes.prefab("Wall"), scenes.link(brick, "Brick")
    for x in (0, 1):
        scenes.instance(linked, at=(x, 0, 0), into=prefab)
    prefab.use_fake_user = True
    wall = scenes.save()

    scenes.new_level()
    scenes.save(level)
    scenes.instance(scenes.link(wall, "Wall"), at=(0, 5, 0))
    scenes.save()
    scenes.reopen()
    made = baked()
    assert_spans(made, 24, (-0.5, 4.5, -0.5), (1.5, 5.5, 0.5))
    assert [each["position"] for each in made["dummies"]] == [[0, 5, 3], [1, 5, 3]]
    assert (made["meshes"], made["textures"]) == (1, 1)

    brick.unlink()
    scenes.square()
    scenes.save()
    scenes.reopen()
    [finding] = programs.bake_open_scene()["findings"]
    assert finding["code"] == "library-missing"
    assert str(brick) in finding["message"]


def test_a_background_scene_is_part_of_the_level(baked):
    backdrop = bpy.context.scene.background_set = bpy.data.scenes.new("Backdrop")
    scenes.box(at=(0, 9, 0), into=backdrop.collection)
    assert_spans(baked(), 12, (-0.5, 8.5, -0.5), (0.5, 9.5, 0.5))


def test_a_local_and_a_linked_datablock_may_share_a_name(baked, tmp_path):
    prefab = scenes.prefab()
    scenes.box("Twin", material=scenes.material("Twin", base_color=(1, 0, 0, 1)), into=prefab)
    scenes.instance(scenes.link(scenes.write_library(tmp_path / "twin.blend", prefab)))
    scenes.square("Twin", material=scenes.material("Twin"))
    level = baked()
    assert (level["triangles"], level["materials"]) == (14, 2)


@pytest.mark.parametrize("name", ['a "b" \\ c/../d', "\u6728\U0001f333", "%s{0}\n\t", "x" * 200])
def test_any_name_will_do(baked, name):
    bpy.context.scene.name = bpy.context.view_layer.name = bpy.data.objects["Spawn"].name = name
    scenes.square(name, material=scenes.material(name)).data.uv_layers[0].name = name
    level = baked()
    assert level["triangles"] == 2
    assert level["spawns"][0]["name"] == name


def test_only_the_view_layer_that_renders_counts(baked):
    scene, extra = bpy.context.scene, scenes.prefab("Extra")
    scene.collection.children.link(extra)
    scenes.box(into=extra)
    scenes.square()
    scene.view_layers.new("Final").layer_collection.children["Extra"].exclude = True
    scene.view_layers[0].use = False
    assert baked()["triangles"] == 2


def test_extraction_needs_no_camera_and_leaves_the_file_as_it_was(baked):
    scene = bpy.context.scene
    scenes.square()
    strips = scene.sequence_editor_create().strips
    strips.new_effect("Title", "COLOR", channel=1, frame_start=1, length=10)

    def state():
        render = scene.render
        settings = render.engine, render.use_sequencer, render.resolution_x, scene.camera
        return settings, len(bpy.data.objects), len(bpy.data.cameras), len(bpy.data.images)

    before = state()
    assert baked(allowed=["not-eevee"])["triangles"] == 2
    assert state() == before


@pytest.mark.parametrize("reopened", [False, True])
def test_bodies_start_where_they_were_put_though_the_preview_was_played(baked, reopened):
    scenes.rigid_body(scenes.square(), "PASSIVE", "MESH")
    falling = scenes.box(at=(3, 0, 5))
    scenes.rigid_body(falling)
    for frame in range(1, 20):
        bpy.context.scene.frame_set(frame)
    assert falling.matrix_world.translation.z < 4
    if reopened:
        scenes.save()
        scenes.reopen()
    assert baked()["bodies"][0]["position"] == [3, 0, 5]


@pytest.mark.parametrize(("first", "current"), [(1, -4), (1, 9), (5, 9)])
def test_what_moves_starts_as_on_the_first_frame(baked, first, current):
    square, scene = scenes.square(), bpy.context.scene
    square.driver_add("location", 2).driver.expression = "frame"
    scene.frame_start = first
    scene.frame_set(current)
    assert baked()["bounds"][0][2] == first
    assert scene.frame_current == current


@pytest.mark.parametrize("frame", [3, 9])
def test_what_the_game_cannot_play_is_as_on_the_current_frame(baked, frame):
    row = scenes.square().modifiers.new("Row", "ARRAY")
    row.driver_add("count").driver.expression = "frame"
    bpy.context.scene.frame_end = 12
    bpy.context.scene.frame_set(frame)
    assert baked(allowed=["animation"])["triangles"] == 2 * frame


def test_scripts_in_a_file_never_run(level):
    proof = level.with_name("ran")
    code = f"open({str(proof)!r}, 'w').close()"
    script = bpy.data.texts.new("start.py")
    script.write(code)
    script.use_module = True
    scenes.square().driver_add("location", 0).driver.expression = f"{code} or 0"
    scenes.save()
    scenes.new_level()
    proof.unlink(missing_ok=True)
    assert "driver-python" in programs.run("bake", level, status=1).stderr
    programs.run("bake", level, "--draft")
    assert not proof.exists()


def furnish():
    wood = scenes.material("Wood")
    scenes.texture(wood, scenes.picture("wood.png", np.arange(192).reshape(8, 8, 3)))
    scenes.square(material=wood)
    scenes.box(at=(3, 0, 0.5)).modifiers.new("Bevel", "BEVEL")
    scenes.rigid_body(scenes.box("Crate", at=(-3, 0, 0.5), material=wood))
    scenes.light()


def test_the_command_and_the_module_give_the_same_bytes_wherever_the_file_is(baked, level):
    furnish()
    here = baked()
    moved = level.parent / "moved" / level.name
    scenes.save(moved)
    moved.with_name("wood.png").write_bytes(level.with_name("wood.png").read_bytes())
    programs.run("bake", moved, env={"RAYON_NUM_THREADS": "1"})
    there = programs.inspect(moved.parent / "baked")
    assert [there[key] for key in ("render_hash", "world_hash")] == [
        here[key] for key in ("render_hash", "world_hash")
    ]


def test_what_only_draws_leaves_the_world_file_alone(baked):
    furnish()
    ground, before = bpy.data.objects["Ground"], baked()
    changes = [
        lambda: setattr(bpy.data.lights["Sun"], "energy", 1),
        lambda: ground.data.uv_layers[0].uv.foreach_set("vector", [0.25] * 8),
        lambda: ground.data.materials.clear(),
        lambda: bpy.data.objects["Box"].data.shade_smooth(),
        lambda: bpy.data.objects["Box"].data.materials.append(scenes.material(metallic=1)),
        lambda: setattr(ground, "visible_shadow", False),
        lambda: bpy.context.scene.world.__setitem__("hulken_fog_density", 0.1),
    ]
    for change in changes:
        change()
        after = baked()
        assert after["render_hash"] != before["render_hash"]
        assert after["world_hash"] == before["world_hash"]
        before = after


def test_the_last_bit_of_a_uv_changes_nothing_and_a_tenth_of_a_texel_does(baked):
    furnish()
    layer = bpy.data.objects["Ground"].data.uv_layers[0].uv
    uvs = np.array([0, 0, 0.625, 0, 0.625, -0.3, 0, -0.3], "f")

    def baked_with(values):
        layer.foreach_set("vector", values)
        bpy.data.objects["Ground"].data.update()
        result = baked()
        return result["encoded"], result["render_hash"]

    _, first = baked_with(uvs)
    for towards in np.array([-9, 9], "f"):
        assert baked_with(np.nextafter(uvs, towards)) == (0, first)
    encoded, moved = baked_with(uvs + np.float32(0.1 / 4096))
    assert encoded == 1
    assert moved != first


def test_moving_an_object_encodes_nothing_and_editing_it_does(baked):
    furnish()
    first = baked()
    bpy.data.objects["Ground"].location.z = -0.25
    moved = baked()
    assert first["encoded"] > 0
    assert (moved["encoded"], moved["bounds"][0][2]) == (0, -0.25)
    assert moved["world_hash"] != first["world_hash"]
    bpy.data.objects["Ground"].data.transform(Matrix.Scale(2, 4))
    assert 0 < baked()["encoded"] < first["encoded"]
