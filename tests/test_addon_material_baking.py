"""The fix that bakes a procedural material to images."""

import bpy
import numpy as np
import programs
import pytest
import scenes
from PIL import Image

from blender_addon.bridge import fixes


def findings():
    return programs.bake_open_scene()["findings"]


def procedural(material, feeds="Base Color", kind="ShaderNodeTexChecker", output=0):
    node = material.node_tree.nodes.new(kind)
    given = scenes.costly(node.outputs[output]) if feeds != "Normal" else node.outputs[output]
    material.node_tree.links.new(given, scenes.principled(material).inputs[feeds])
    return node


@pytest.mark.parametrize("uvs", ["good", "none", "overlapping"])
def test_a_procedural_material_is_baked_and_looks_the_same(level, uvs):
    ground, paint = scenes.square(), scenes.material("Paint")
    ground.data.materials.append(paint)
    checker = procedural(paint)
    checker.inputs["Color1"].default_value = (0.5, 0, 0, 1)
    checker.inputs["Color2"].default_value = (0, 0, 0.2, 1)
    checker.inputs["Scale"].default_value = 2
    if uvs == "none":
        ground.data.uv_layers.remove(ground.data.uv_layers[0])
        bpy.context.view_layer.objects.active = ground
        bpy.ops.object.mode_set(mode="EDIT")
    if uvs == "overlapping":
        scenes.box(at=(30, 0, 0), material=paint).data.materials.append(None)
    taken = level.parent / "textures" / "paint_base_color.png"
    taken.parent.mkdir()
    taken.write_text("someone else's")
    before = set(bpy.data.user_map())
    for fix in findings()[0]["fixes"] * 2:
        fixes.apply(fix)
    assert (findings(), taken.read_text()) == ([], "someone else's")
    added = [each.filepath for each in set(bpy.data.user_map()) - before]
    assert added == ["//textures/paint_base_color_2.png"]
    assert (bpy.context.mode == "EDIT_MESH") == (uvs == "none")
    assert ("Baked" in ground.data.uv_layers) == (uvs != "good")
    view = {"eye": (0, 0, 8), "look_at": (0, 0, 0)}
    picture = programs.screenshot(level.parent / "baked", "--view", "albedo", **view)
    red, blue = (188, 0, 0), (0, 0, 124)
    corners = picture[16::32, 16::32]
    assert (
        min(np.abs(corners - [pair, pair[::-1]]).max() for pair in ([red, blue], [blue, red])) < 6
    )


def test_the_command_bakes_values_normals_and_inputs_inside_groups(level):
    paint = scenes.material("Paint")
    scenes.square()
    crate = scenes.box(at=(3, 0, 1), material=paint)
    crate.data.uv_layers.remove(crate.data.uv_layers[0])
    scenes.rigid_body(crate)
    nodes, links = paint.node_tree.nodes, paint.node_tree.links
    noise = procedural(paint, "Roughness", "ShaderNodeTexNoise")
    bump = procedural(paint, "Normal", "ShaderNodeBump")
    bump.inputs["Distance"].default_value = 0.1
    links.new(noise.outputs[0], bump.inputs["Height"])
    scenes.texture(paint, scenes.picture("kept.png", np.zeros((4, 4, 3))))
    glow = bpy.data.node_groups.new("Glow", "ShaderNodeTree")
    glow.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    kinds = ("ShaderNodeTexChecker", "ShaderNodeEmission", "NodeGroupOutput")
    checker, emission, output = map(glow.nodes.new, kinds)
    checker.inputs["Color1"].default_value = (4, 4, 4, 1)
    glow.links.new(checker.outputs[0], emission.inputs[0])
    glow.links.new(emission.outputs[0], output.inputs[0])
    group, both = nodes.new("ShaderNodeGroup"), nodes.new("ShaderNodeAddShader")
    group.node_tree = glow
    links.new(scenes.principled(paint).outputs[0], both.inputs[0])
    links.new(group.outputs[0], both.inputs[1])
    links.new(both.outputs[0], nodes["Material Output"].inputs["Surface"])
    bpy.ops.object.mode_set(mode="EDIT")
    programs.run("bake", "fix", scenes.save())
    files = {each.stem: np.asarray(Image.open(each)) for each in level.parent.glob("textures/*")}
    assert sorted(files) == ["paint_color", "paint_normal", "paint_roughness"]
    assert np.median(files["paint_normal"], axis=(0, 1)) == pytest.approx([128, 128, 255], abs=8)
    assert all(each.std(axis=(0, 1))[0] > 5 for each in files.values())
    bpy.ops.wm.open_mainfile(filepath=str(level))
    assert findings() == []
    gain = bpy.data.node_groups["Glow"].nodes["Vector Math"].inputs["Scale"].default_value
    assert gain == pytest.approx(4)
