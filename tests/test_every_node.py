"""Every output of every shader node is drawn, or refused by name."""

import bpy
import programs
import scenes
from likeness import feed, node

REFUSED = {
    *("Ambient Occlusion", "Raycast", "Shader to RGB", "Wireframe", "Radial Tiling"),
    *("Sky Texture", "IES Texture", "Point Info", "UV Along Stroke", "Geometry"),
    *("Holdout", "Ray Portal BSDF", "Hair BSDF", "Principled Hair BSDF", "Volume Info"),
    *("Principled Volume", "Volume Absorption", "Volume Coefficients", "Volume Scatter"),
}


def outputs(tree):
    """Each output of a new node of each kind, which is removed afterwards."""
    image = scenes.picture("grey.png", [[(9, 9, 9)]])
    for kind in dir(bpy.types):
        if not kind.startswith("ShaderNode"):
            continue
        try:
            made = tree.nodes.new(kind)
        except RuntimeError:
            continue
        if hasattr(made, "image"):
            made.image = image
        yield from (each for each in made.outputs if each.enabled)
        tree.nodes.remove(made)


def errors():
    findings = programs.bake_open_scene(check=True)["findings"]
    return {each["code"] for each in findings if each["level"] == "error"}


def test_a_material_is_refused_only_for_the_nodes_that_the_manual_lists(level):
    made = scenes.material()
    scenes.square(material=made)
    refused = set()
    for output in outputs(made.node_tree):
        feed(made.node_tree.get_output_node("EEVEE"), {"Surface": output})
        if codes := errors():
            assert codes == {"node-not-drawn"}, output.node.bl_label
            refused.add(output.node.bl_label)
    assert sorted(refused) == sorted(REFUSED)


def test_a_world_volume_takes_any_node_or_refuses_it(level):
    scenes.square()
    world = bpy.context.scene.world
    mist = node(world, "VolumeScatter")
    for output in outputs(world.node_tree):
        if output.type != "SHADER":
            output = feed(mist, {"Density": output})
        feed(world.node_tree.get_output_node("EEVEE"), {"Volume": output})
        assert errors() <= {"node-not-drawn", "world-view", "world-volume"}
