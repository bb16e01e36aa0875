"""All that a material can hold, on tiles that each fill a good part of a picture."""

import bpy
import numpy as np
import scenes
from likeness import SIDE, feed, node, sun
from scenes import principled
from wiring import role

COLUMNS = 5
VIEWS = {
    "lit": "--size=240x192 --eye=0,0,40 --look-at=0,0,0 --fov=11.42",
    "albedo": "--size=240x192 --eye=0,0,40 --look-at=0,0,0 --fov=11.42 --view=albedo",
    "shadows": "--size=240x64 --eye=0,-3,20 --look-at=0,-3,0 --fov=7.6",
}
QUARTERS = [[(230, 40, 30), (40, 200, 60)], [(30, 60, 220), (240, 220, 60)]]


def _tile(at, name, z=0, side=SIDE):
    made = scenes.material(name)
    return made, scenes.square(name, (*at, z), side, made)


def _image(made, name, texels, space="sRGB", **settings):
    image = bpy.data.images.get(name) or scenes.picture(name, texels)
    image.colorspace_settings.name = space
    return node(made, "TexImage", image=image, **settings)


def _colour(made, source):
    feed(principled(made), {"Base Color": source})


def _uv(made):
    return node(made, "SeparateXYZ", {0: node(made, "TexCoord").outputs["UV"]}).outputs


def _math(made, operation, a, b):
    return node(made, "Math", {0: a, 1: b}, operation=operation)


def _waves(side):
    y, x = np.mgrid[:side, :side] * 256 // side
    return np.dstack([x, y, np.where((x // 64 + y // 64) % 2, 220, 30)])


def _extension(extension):
    def build(at):
        made, _ = _tile(at, extension.title())
        texels = np.kron(QUARTERS, np.ones((4, 4, 1)))
        shown = _image(made, "quarters.png", texels, extension=extension)
        uv = node(made, "TexCoord").outputs["UV"]
        place = {"Vector": uv, "Location": (-1, -1, 0), "Scale": (3, 3, 1)}
        _colour(made, feed(shown, {"Vector": node(made, "Mapping", place)}))

    return build


def _encoding(side, space):
    def build(at):
        name = f"waves-{side}-{space.lower()}"
        made, _ = _tile(at, name)
        _colour(made, _image(made, f"{name}.png", _waves(side), space))

    return build


def _closest(at):
    made, _ = _tile(at, "Closest")
    _colour(made, _image(made, "four.png", QUARTERS, interpolation="Closest"))


def _sums(at):
    made, _ = _tile(at, "Sums")
    u, v, _ = _uv(made)
    parts = (
        _math(made, "MULTIPLY", _math(made, "ADD", u, v), 0.5),
        _math(made, "SUBTRACT", u, v),
        _math(made, "DIVIDE", v, _math(made, "ADD", u, 1)),
    )
    _colour(made, node(made, "CombineColor", dict(enumerate(parts))))


def _comparisons(at):
    made, _ = _tile(at, "Comparisons")
    u, v, _ = _uv(made)
    parts = (
        _math(made, "MINIMUM", u, v),
        _math(made, "POWER", _math(made, "MAXIMUM", u, v), 3.5),
        _math(made, "LESS_THAN", u, 0.5),
    )
    _colour(made, node(made, "CombineColor", dict(enumerate(parts))))


def _geometry(at):
    made, _ = _tile(at, "Geometry")
    geometry = node(made, "NewGeometry").outputs
    local = node(made, "VectorMath", {0: geometry["Position"], 1: (*at, 0)}, operation="SUBTRACT")
    along = node(made, "VectorMath", {0: local, 1: (0.6, 0.4, 0)}, operation="DOT_PRODUCT")
    ends = {"Fac": along.outputs["Value"], "Color1": geometry["Normal"], "Color2": (1, 0.5, 0, 1)}
    _colour(made, node(made, "MixRGB", ends))


def _extras(at):
    """As many attributes as a vertex can carry: two colours, a number and a second UV map."""
    made, tile = _tile(at, "Extras")
    mesh = tile.data
    for name, domain, first in ("Points", "POINT", 0), ("Corners", "CORNER", 2):
        colours = np.roll([(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)], first, axis=0)
        layer = mesh.color_attributes.new(name, "FLOAT_COLOR", domain)
        layer.data.foreach_set("color", colours.ravel().astype(float))
    mesh.attributes.new("Share", "FLOAT", "POINT").data.foreach_set("value", (0, 0, 1, 1))
    mesh.uv_layers.new(name="Second").uv.foreach_set("vector", (0.4, 0, 0, 0, 0, 0.4, 0, 0))
    mixed = {
        "Fac": node(made, "Attribute", attribute_name="Share").outputs["Fac"],
        "Color1": node(made, "VertexColor", layer_name="Points"),
        "Color2": node(made, "VertexColor", layer_name="Corners"),
    }
    _colour(made, node(made, "MixRGB", mixed))
    glow = {"Emission Color": node(made, "UVMap", uv_map="Second"), "Emission Strength": 1}
    feed(principled(made), glow)


def _normal_map(at):
    made, _ = _tile(at, "Normal map")
    y, x = np.sin(np.mgrid[:32, :32] * np.pi / 8) * 0.6
    normals = np.dstack([x, y, np.sqrt(1 - x * x - y * y)]) * 127 + 128
    bumps = {"Color": _image(made, "normals.png", normals, "Non-Color"), "Strength": 0.8}
    surface = {"Normal": node(made, "NormalMap", bumps), "IOR": 1.8, "Specular IOR Level": 0.8}
    feed(principled(made), surface | {"Base Color": (0.5, 0.2, 0.1, 1), "Metallic": 0.3})


def _canopy(at, name):
    """A small blue square over a white tile, on which its shadow falls beside it."""
    _tile(at, f"Under {name}")
    made, canopy = _tile((at[0] - 0.45, at[1]), name, z=1, side=0.9)
    canopy.scale.y = 2
    _colour(made, (0.05, 0.2, 0.8, 1))
    return made, canopy


def _cut_out(transparent_shadow):
    def build(at):
        made, _ = _canopy(at, f"Cut out {transparent_shadow}")
        holes = np.kron([[255, 0], [0, 255]], np.ones((8, 8)))
        shown = _image(made, "holes.png", np.dstack([np.full((16, 16, 3), 255), holes]))
        shown.extension = "EXTEND"
        feed(principled(made), {"Alpha": shown.outputs["Alpha"]})
        made.use_transparent_shadow = transparent_shadow

    return build


def _blended(at):
    made, _ = _canopy(at, "Blended")
    made.surface_render_method = "BLENDED"
    # A half-clear shadow is a pattern of texels, which no later renderer need repeat.
    made.use_transparent_shadow = False
    feed(principled(made), {"Alpha": 0.7})


def _turned_away(flag):
    def build(at):
        made, canopy = _canopy(at, flag)
        canopy.rotation_euler.x = np.pi
        setattr(made, flag, True)

    return build


TILES = (
    _extension("REPEAT"),
    _extension("EXTEND"),
    _extension("CLIP"),
    _extension("MIRROR"),
    _closest,
    _encoding(16, "sRGB"),
    _encoding(16, "Non-Color"),
    _encoding(256, "sRGB"),
    _encoding(256, "Non-Color"),
    _normal_map,
    _sums,
    _comparisons,
    _geometry,
    _extras,
    lambda at: _canopy(at, "Opaque"),
    _cut_out(transparent_shadow=True),
    _cut_out(transparent_shadow=False),
    _blended,
    _turned_away("use_backface_culling"),
    _turned_away("use_backface_culling_shadow"),
)


def build():
    role(bpy.context.scene.world, sky_ambient=(0.1, 0.1, 0.1))
    sun(45, -90, energy=4)
    for at, tile in enumerate(TILES):
        row, column = divmod(at, COLUMNS)
        tile((SIDE * (column - 2), SIDE * (1.5 - row)))
