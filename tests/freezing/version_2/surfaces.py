"""Every layer and setting of a surface, on balls under a sky that lights them, through AgX."""

import bpy
import bmesh
import scenes
from likeness import feed, node, sun
from wiring import node as marker

from .parts import from_above, hum, match, paint, tiles

COLUMNS = 4
VIEWS = {"above": from_above(COLUMNS, 3, 56)}
ORANGE, TEAL = (0.9, 0.35, 0.1, 1), (0.1, 0.7, 0.8, 1)


def _shader(kind, inputs, thickness=None, mode="SPHERE", **settings):
    def build(material, _):
        material.thickness_mode = mode
        if thickness is not None:
            metres = node(material, "Value")
            metres.outputs[0].default_value = thickness
            feed(material.node_tree.get_output_node("EEVEE"), {"Thickness": metres})
        return node(material, kind, inputs, **settings)

    return build


def _leaf(material, _):
    """Its thickness varies."""
    height = node(material, "SeparateXYZ", {0: node(material, "TexCoord")}).outputs["Z"]
    feed(material.node_tree.get_output_node("EEVEE"), {"Thickness": height})
    halves = {
        1: node(material, "BsdfDiffuse", {"Color": ORANGE}),
        2: node(material, "BsdfTranslucent", {"Color": TEAL}),
    }
    return node(material, "MixShader", halves)


def _tinted_pane(material, _):
    material.surface_render_method = "BLENDED"
    material.use_transparent_shadow = False
    clear = node(material, "BsdfTransparent", {"Color": ORANGE})
    gloss = node(material, "BsdfAnisotropic", {"Color": (0.2, 0.2, 0.2, 1), "Roughness": 0.3})
    return node(material, "AddShader", {0: clear, 1: gloss})


def _dithered(material, _):
    material.use_transparent_shadow = False
    return node(material, "BsdfPrincipled", {"Base Color": TEAL, "Alpha": 0.4})


def _displaced(material, _):
    material.displacement_method = "DISPLACEMENT"
    inward = node(material, "Displacement", {"Height": 0, "Scale": 0.6})
    feed(material.node_tree.get_output_node("EEVEE"), {"Displacement": inward})
    return node(material, "BsdfDiffuse", {"Color": TEAL})


COATED = {"Coat Weight": 1, "Coat Tint": TEAL, "Coat Roughness": 0.2, "Roughness": 0.6}
WAX = {"Subsurface Weight": 1, "Subsurface Scale": 0.08, "Sheen Weight": 1, "Sheen Tint": TEAL}
GLASS = {"Transmission Weight": 1, "Roughness": 0.2}
TILES = (
    _shader("BsdfPrincipled", COATED),
    _shader("BsdfPrincipled", WAX | {"Base Color": ORANGE}, thickness=0.1),
    _shader("BsdfMetallic", {"Base Color": ORANGE, "Roughness": 0.4}, distribution="GGX"),
    _shader("BsdfPrincipled", {"Base Color": (0.05, 0.05, 0.05, 1), "IOR": 0.7}),
    _shader("BsdfPrincipled", GLASS),
    _shader("BsdfPrincipled", GLASS | {"Base Color": TEAL, "Thin Wall": True}),
    _shader("BsdfGlass", {"Color": ORANGE, "Roughness": 0.1}, mode="SLAB"),
    _shader("BsdfRefraction", {"Color": TEAL, "Roughness": 0.1}, thickness=0),
    _leaf,
    _tinted_pane,
    _dithered,
    _displaced,
)


def _ball(place, material):
    if "Ball" not in bpy.data.meshes:
        shape = bmesh.new()
        bmesh.ops.create_icosphere(shape, subdivisions=2, radius=0.95)
        shape.to_mesh(bpy.data.meshes.new("Ball"))
    mesh = bpy.data.meshes["Ball"].copy()
    mesh.shade_smooth()
    mesh.materials.append(material)
    material["hulken_collide"] = False
    return scenes.add("Ball", mesh, place)


def _light():
    scene = bpy.context.scene
    scene.view_settings.view_transform = "AgX"
    # Each material would take far longer to compile.
    scene.eevee.use_shadows = False
    # A sky is stored at one size whatever it is made of, and broad bands take the least room.
    bands = [[(60, 110, 220)], [(250, 230, 200)], [(60, 150, 60)], [(130, 40, 30)]]
    image = scenes.picture("sky.png", bands)
    sky = node(scene.world, "TexEnvironment", image=image, interpolation="Closest")
    feed(scene.world.node_tree.nodes["Background"], {"Color": sky})
    sun(50, 60, energy=3, angle=0.1)
    # It shows what lets light through.
    sun(150, 20, energy=5, transmission_factor=0.8)


def build():
    match("team_deathmatch", friendly_fire=True, time_limit=2, warm_up=0)
    hum("EXPONENT_CLAMPED")
    _light()
    scenes.square(at=(0, -12, 0), side=10, material=paint(0.3, 0.3, 0.3))
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    for team, x in ("red", -3), ("blue", 3):
        marker(f"{team} spawn", (x, -12, 0), spawn=True, team=team)
    tiles(TILES, COLUMNS, _ball)
