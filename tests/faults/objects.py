"""Objects: their kinds and their meshes."""

import math

import bpy
import scenes

from .table import crate, fault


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
