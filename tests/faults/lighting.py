"""Lamps, the World, bounced light and the Exposure."""

import math

import bpy
import numpy as np
import rooms
import scenes
from likeness import feed, node

from .table import crate, fault, scene


@fault("world-view")
def world_by_window_coordinates(bad):
    """The World does not turn with the view."""
    tree = scene().world.node_tree
    coordinates = tree.nodes.new("ShaderNodeTexCoord").outputs["Window" if bad else "Generated"]
    tree.links.new(coordinates, tree.nodes["Background"].inputs["Color"])


@fault("exposure-extreme")
def exposure_of_many_stops(bad):
    """The Exposure is from -12 to 14."""
    scene().view_settings.exposure = 15 if bad else 14


def background(**inputs):
    feed(scene().world.node_tree.nodes["Background"], inputs)


@fault("sky-fine")
def sky_of_many_texels(bad):
    """A sky image with fine detail is no wider than the game keeps it."""
    texels = 255 * np.random.default_rng(1).integers(0, 2, (8, 2500 if bad else 2048, 3))
    background(Color=node(scene().world, "TexEnvironment", image=scenes.picture("sky.png", texels)))


@fault("world-bright")
def bright_world_of_one_colour(bad):
    """A World of one colour is no brighter than its sun's Threshold."""
    background(Color=(1, 1, 1, 1), Strength=12 if bad else 10)


@fault("world-sun-small")
def small_sun_of_nodes(bad):
    """A sun that the World's nodes make is at least 1° wide."""
    world = scene().world
    inputs = {0: node(world, "TexCoord"), 1: (0.6, 0, 0.8)}
    cosine = node(world, "VectorMath", inputs, operation="DOT_PRODUCT").outputs["Value"]
    rim = math.cos(math.radians(0.3 if bad else 1))
    disc = node(world, "Math", {0: cosine, 1: rim}, operation="GREATER_THAN")
    background(Color=disc, Strength=5000)


@fault("light-not-drawn")
def many_suns(bad):
    """A scene has at most four suns."""
    for _ in range(5 if bad else 4):
        scenes.light()


@fault("light-wide")
def vast_lamp(bad):
    """A lamp that is several metres wide casts no shadows."""
    scenes.light("POINT", at=(0, 0, 4), shadow_soft_size=10, use_shadow=bad)


@fault("light-wide")
def vast_area_light(bad):
    """An area light that casts shadows is at most 6 m wide, at its object's scale."""
    scenes.light("AREA", at=(0, 0, 4), size=1).scale.x = 7 if bad else 6


def mist(kind="ShaderNodeVolumeScatter"):
    tree = scene().world.node_tree
    made = tree.nodes.new(kind)
    tree.links.new(made.outputs[0], tree.nodes["World Output"].inputs["Volume"])
    return made


@fault("world-volume")
def world_volume(bad):
    """The World's volume is even."""
    tree = scene().world.node_tree
    density = tree.nodes.new("ShaderNodeNewGeometry" if bad else "ShaderNodeRGB")
    tree.links.new(density.outputs[0], mist().inputs["Density"])


@fault("world-volume")
def world_volume_on_fire(bad):
    """The World's volume does not glow by its temperature."""
    mist("ShaderNodeVolumePrincipled").inputs["Blackbody Intensity"].default_value = bad


@fault("world-volume")
def world_volume_of_droplets(bad):
    """The World's volume has the one phase function that is drawn."""
    mist().phase = "MIE" if bad else "HENYEY_GREENSTEIN"


@fault("setting-not-drawn")
def clamped_glow(bad):
    """The light that the World's volume scatters is not clamped."""
    mist("ShaderNodeVolumeScatter" if bad else "ShaderNodeVolumeAbsorption")
    scene().eevee.clamp_volume_direct = 1


@fault("bounce-off")
def spawn_indoors(bad):
    """A level that is played indoors has bounced light."""
    rooms.room((-3, -3, 0), (3, 3, 3))
    scene().eevee.use_raytracing = not bad


@fault("object-not-drawn")
def sphere_probe(bad):
    """A reflection probe is used only with bounced light."""
    scenes.add("Probe", bpy.data.lightprobes.new("Probe", "SPHERE"), (0, 0, 2))
    scene().eevee.use_raytracing = not bad


@fault("cycles-differs")
def narrow_area_light(bad):
    """With bounced light, an area light has its whole Spread."""
    scenes.light("AREA", at=(0, 0, 3), spread=1)
    scene().eevee.use_raytracing = bad


@fault("cycles-differs")
def lamp_with_nodes(bad):
    """Nor do a lamp's nodes change its light."""
    lamp = scenes.light("POINT", at=(0, 0, 3)).data
    feed(lamp.node_tree.nodes["Emission"], {"Strength": 5 if bad else 1})
    scene().eevee.use_raytracing = True


@fault("cycles-differs")
def output_for_cycles(bad):
    """Nor has a material an output for Cycles alone."""
    material = crate(material=scenes.material()).active_material
    node(material, "OutputMaterial", {"Surface": node(material, "BsdfGlass")}, target="CYCLES")
    scene().eevee.use_raytracing = bad


@fault("cycles-differs")
def glow_for_the_camera_alone(bad):
    """Nor does it tell rays apart, but for shadow rays."""
    material = crate(material=scenes.material()).active_material
    ray = node(material, "LightPath").outputs["Is Camera Ray" if bad else "Is Shadow Ray"]
    feed(scenes.principled(material), {"Emission Strength": ray})
    scene().eevee.use_raytracing = True


@fault("cycles-differs")
def mesh_hidden_from_diffuse_rays(bad):
    """Nor is a mesh hidden from some rays."""
    crate().visible_diffuse = False
    scene().eevee.use_raytracing = bad
