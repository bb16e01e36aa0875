"""Objects: their kinds, their meshes and their animation."""

import math
import wave

import bpy
import scenes

from .table import beside, crate, fault, scene


@fault("speaker")
def speaker(bad):
    """A Speaker is silent in Blender too."""
    with wave.open(str(beside("hum.wav")), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160))
    made = scenes.add("Hum", bpy.data.speakers.new("Hum")).data
    made.sound, made.muted = bpy.data.sounds.load(str(beside("hum.wav"))), not bad


@fault("subdivision-sharp")
def subdivided_with_sharp_edges(bad):
    """A subdivided mesh is flat by its faces, and not by its edges alone."""
    box = crate()
    box.data.shade_smooth() if bad else box.data.shade_flat()
    box.data.attributes.new("sharp_edge", "BOOLEAN", "EDGE").data.foreach_set("value", [True] * 12)
    box.modifiers.new("Subdivision", "SUBSURF")


@fault("object-not-drawn")
def point_cloud(bad):
    """What renders is made of triangles."""
    tree, given, result = scenes.geometry_nodes(crate())
    points = tree.nodes.new("GeometryNodeMeshToPoints")
    tree.links.new(given, points.inputs["Mesh"])
    tree.links.new(points.outputs[0] if bad else given, result)


@fault("object-not-drawn")
def particle_hair(bad):
    """Particles render as objects, or not at all."""
    settings = crate().modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count = "HAIR", 3
    settings.render_type = "PATH" if bad else "NONE"


@fault("animation")
def keyframes(bad):
    """Keyframes on what is rendered are pointed out. The camera's are not."""
    made = crate()
    made.keyframe_insert("location")
    made.hide_render = not bad
    scene().camera = scenes.add("Camera", bpy.data.cameras.new("Camera"))
    scene().camera.keyframe_insert("location")


@fault("animation")
def keyframes_on_a_node(bad):
    """So are those on a material's nodes."""
    made = scenes.material()
    scenes.principled(made).inputs["Roughness"].keyframe_insert("default_value")
    scenes.box(at=(3, 3, 1), material=made if bad else None)


@fault("animation")
def keyframes_on_a_shape_key(bad):
    """And on a shape key."""
    made = crate()
    key = [made.shape_key_add() for _ in range(2)][1]
    if bad:
        key.keyframe_insert("value")


@fault("animation")
def keyframes_on_the_scene(bad):
    """And on the scene."""
    if bad:
        scene().keyframe_insert("gravity")


@fault("animation")
def driver_by_the_frame(bad):
    """And a driver that goes by the frame."""
    crate().driver_add("rotation_euler", 2).driver.expression = "frame / 10" if bad else "0.1"


@fault("nothing-rendered", drafts=False)
def nothing_rendered(bad):
    """A scene renders something."""
    ground = bpy.data.objects["Ground"]
    ground.hide_render, ground.hide_viewport = bad, not bad


@fault("not-finite")
def vertex_not_a_number(bad):
    """A vertex is finite."""
    crate().data.attributes["position"].data.foreach_set(
        "vector", [math.nan if bad else 0.0, *(at % 5 for at in range(23))]
    )


@fault("not-finite")
def object_beyond_reach(bad):
    """An object is within 1000 km."""
    crate().location.x = 2e6 if bad else 2e3


@fault("not-finite")
def scaled_beyond_reach(bad):
    """So is every vertex, once it is scaled."""
    crate(size=(1e4, 1, 1)).scale.x = 1e4 if bad else 2


@fault("zero-size")
def scaled_to_nothing(bad):
    """A mesh has an area."""
    crate().scale = (0, 0, 0) if bad else (1, 1, 0)
