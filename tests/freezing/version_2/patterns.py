"""Every instruction of a material, on tiles that glow, under a World with a reflection of its own.

Most tiles show three things, in red, green and blue, since each material is a shader to compile.
"""

import bpy
import numpy as np
import scenes
from likeness import Tile, feed, node
from wiring import role

from .parts import channels, from_above, hum, match, math, tiles, vector_math

COLUMNS = 6
VIEWS = {"above": from_above(COLUMNS, 5, 40)}


def _coordinates(material, name="UV"):
    return node(material, "TexCoord").outputs[name]


def _centred(material):
    """From -1 to 1, with a Z that changes too."""
    tilted = {"Vector": _coordinates(material, "Object"), "Rotation": (0.6, 0.4, 0)}
    return node(material, "Mapping", tilted)


def _textures(*wanted):
    """Each is a kind of texture, an output's name, inputs and settings."""

    def build(material, _):
        place = _centred(material)
        return channels(
            material,
            *(
                node(material, kind, {"Vector": place} | inputs, **settings).outputs[output]
                for kind, output, inputs, settings in wanted
            ),
        )

    return build


def _gradient(kind):
    return "TexGradient", "Fac", {}, {"gradient_type": kind}


def _wave(kind, direction, profile):
    settings = {"wave_type": kind, f"{kind.lower()}_direction": direction, "wave_profile": profile}
    return "TexWave", "Fac", {"Scale": 0.4}, settings


def _noise(kind, dimensions, output="Fac", normalize=False, **inputs):
    settings = {"noise_type": kind, "noise_dimensions": f"{dimensions}D", "normalize": normalize}
    return "TexNoise", output, {"Scale": 1.5, "Detail": 1} | inputs, settings


def _voronoi(feature, output, distance="EUCLIDEAN", dimensions=2, normalize=False):
    settings = {"feature": feature, "distance": distance, "normalize": normalize}
    return "TexVoronoi", output, {"Scale": 1.5}, settings | {"voronoi_dimensions": f"{dimensions}D"}


def _gabor(output):
    return "TexGabor", output, {"Scale": 0.7}, {"gabor_type": "2D"}


def _bright_fractals(material, tile):
    fractals = _textures(
        _noise("MULTIFRACTAL", 2),
        _noise("HYBRID_MULTIFRACTAL", 3, Offset=0.6),
        _noise("RIDGED_MULTIFRACTAL", 2, Offset=1),
    )
    return vector_math(material, "MULTIPLY", fractals(material, tile), (0.4, 0.5, 0.4))


def _white_noise(material, _):
    """Of whole numbers, whose bits are the same on every GPU."""
    cells = vector_math(material, "MULTIPLY", _coordinates(material), (4, 4, 0))
    place = {"Vector": vector_math(material, "FLOOR", cells)}
    colour = node(material, "TexWhiteNoise", place, noise_dimensions="2D").outputs["Color"]
    number = node(material, "TexWhiteNoise", place, noise_dimensions="3D")
    return vector_math(material, "MULTIPLY", colour, number)


def _noise_in_a_cut_out(material, _):
    """There no pattern is averaged over the pixel."""
    inputs = {"Vector": _centred(material), "Scale": 1.5, "Detail": 0}
    noise = node(material, "TexNoise", inputs)
    glow = node(material, "Emission", {"Color": noise.outputs["Color"]})
    shaders = {1: node(material, "BsdfTransparent"), 2: glow}
    return node(material, "MixShader", shaders | {0: math(material, "LESS_THAN", noise, 0.7)})


def _uv(material):
    return node(material, "SeparateXYZ", {0: _coordinates(material)}).outputs[:2]


def _trigonometry(material, _):
    u, v = _uv(material)
    return channels(
        material,
        math(material, "SINE", math(material, "MULTIPLY", u, 3)),
        math(material, "COSINE", math(material, "MULTIPLY", v, 1.5)),
        math(material, "DIVIDE", math(material, "ARCTAN2", v, u), math(material, "ADD", u, 2)),
    )


def _powers(material, _):
    u, v = _uv(material)
    return channels(
        material,
        math(material, "LOGARITHM", math(material, "ADD", u, 1), 2),
        math(material, "POWER", math(material, "MAXIMUM", u, v), 3.5),
        math(material, "MINIMUM", u, v),
    )


def _colours(material, _):
    u, v = _uv(material)
    ramp = node(material, "ValToRGB", {"Fac": u})
    ramp.color_ramp.interpolation = "B_SPLINE"
    for place, colour in (0.3, (1, 0, 0, 1)), (0.6, (0, 0.4, 1, 1)):
        ramp.color_ramp.elements.new(place).color = colour
    return node(material, "HueSaturation", {"Hue": v, "Color": ramp})


def _image(material, kind="TexImage", vector=None, **settings):
    y, x = np.mgrid[:16, :16] * 16
    texels = np.dstack([x, y, np.where((x // 64 + y // 64) % 2, 220, 30)])
    image = bpy.data.images.get("waves.png") or scenes.picture("waves.png", texels)
    return node(material, kind, {"Vector": vector} if vector else {}, image=image, **settings)


def _projections(material, _):
    place = vector_math(material, "MULTIPLY_ADD", _centred(material), (0.5,) * 3, (0.5,) * 3)
    sphere, tube = (_image(material, vector=place, projection=each) for each in ("SPHERE", "TUBE"))
    box = _image(material, vector=place, projection="BOX", projection_blend=0.5)
    return channels(material, sphere, tube, box)


def _panoramas(material, _):
    way = _coordinates(material, "Normal")
    panorama = _image(material, "TexEnvironment", way)
    ball = _image(material, "TexEnvironment", way, projection="MIRROR_BALL")
    return channels(material, panorama, ball, _image(material, interpolation="Cubic"))


def _bright_image(material, _):
    """Eight bits would clip it at 1."""
    image = bpy.data.images.new("bright.exr", 4, 4, float_buffer=True)
    image.pixels = np.ravel([(x + 1, y + 1, 2, 1) for y in range(4) for x in range(4)])
    image.file_format, image.filepath_raw = "OPEN_EXR", "//bright.exr"
    image.save()
    return vector_math(material, "MULTIPLY", node(material, "TexImage", image=image), (0.25,) * 3)


def _as_colour(material, vector):
    return vector_math(material, "MULTIPLY_ADD", vector, (0.5,) * 3, (0.5,) * 3)


def _geometry(material, tile):
    tile.rotation_euler.y = 0.2
    geometry = node(material, "NewGeometry").outputs
    slant = vector_math(material, "DOT_PRODUCT", geometry["True Normal"], geometry["Normal"])
    ways = vector_math(material, "ADD", geometry["Incoming"], geometry["Backfacing"])
    return channels(material, slant.outputs["Value"], node(material, "Fresnel", {"IOR": 3}), ways)


def _view(material, _):
    seen = node(material, "LightPath").outputs["Is Shadow Ray"]
    window = vector_math(material, "ADD", _coordinates(material, "Window"), seen)
    depth = math(material, "SUBTRACT", node(material, "CameraData").outputs["View Distance"], 40)
    return vector_math(material, "ADD", window, channels(material, 0, 0, depth))


def _transforms(material, tile):
    tile.rotation_euler.z = np.pi / 2
    way = _coordinates(material, "Normal")
    for kind, start, end in ("VECTOR", "OBJECT", "CAMERA"), ("NORMAL", "CAMERA", "OBJECT"):
        spaces = {"vector_type": kind, "convert_from": start, "convert_to": end}
        way = vector_math(material, "MULTIPLY", way, (1, -0.5, 0.5))
        way = node(material, "VectorTransform", {0: way}, **spaces)
    return _as_colour(material, way)


def _instance_and_attribute(material, tile):
    tile.color = (0.9, 0.1, 0.5, 1)
    shares = tile.data.attributes.new("Share", "FLOAT", "POINT")
    shares.data.foreach_set("value", np.linspace(0, 1, len(tile.data.vertices)))
    about = node(material, "ObjectInfo").outputs
    position = node(material, "NewGeometry").outputs["Position"]
    offset = vector_math(material, "DISTANCE", position, about["Location"]).outputs["Value"]
    share = node(material, "Attribute", attribute_name="Share").outputs["Fac"]
    return channels(material, about["Color"], math(material, "MULTIPLY", offset, 0.5), share)


def _tangents(material, tile):
    """The vertices hold those of one UV map, so the other's are an attribute."""
    turned = np.array([each.vector[::-1] for each in tile.data.uv_layers[0].uv])
    tile.data.uv_layers.new(name="Turned").uv.foreach_set("vector", turned.ravel())
    colour = {"Color": _as_colour(material, channels(material, *_uv(material), 1))}
    own = node(material, "NormalMap", colour)
    other = node(material, "NormalMap", colour, uv_map="Turned")
    return vector_math(material, "MULTIPLY", own, other)


def _object_normals(material, _):
    tangent = node(material, "Tangent", direction_type="UV_MAP")
    normal = node(material, "NormalMap", {"Color": _image(material)}, space="OBJECT")
    return _as_colour(material, vector_math(material, "CROSS_PRODUCT", normal, tangent))


def _bump(material, _):
    height = {"Height": _image(material), "Distance": 0.2, "Filter Width": 1}
    return _as_colour(material, node(material, "Bump", height))


def _mirror(material, _):
    """It shows the World that only reflections see."""
    return node(material, "BsdfAnisotropic", {"Roughness": 0})


TILES = (
    _textures(*map(_gradient, ("LINEAR", "QUADRATIC", "EASING"))),
    _textures(*map(_gradient, ("DIAGONAL", "SPHERICAL", "QUADRATIC_SPHERE"))),
    _textures(
        _gradient("RADIAL"), _wave("BANDS", "DIAGONAL", "SIN"), _wave("RINGS", "SPHERICAL", "SIN")
    ),
    _textures(_wave("BANDS", "X", "SIN"), _wave("BANDS", "Y", "SAW"), _wave("BANDS", "Z", "TRI")),
    _textures(_wave("RINGS", "X", "TRI"), _wave("RINGS", "Y", "SIN"), _wave("RINGS", "Z", "SAW")),
    _textures(
        ("TexBrick", "Color", {"Scale": 0.6, "Mortar Size": 0.04}, {}),
        ("TexChecker", "Fac", {"Scale": 1.5}, {}),
        ("TexMagic", "Color", {"Scale": 1.5}, {"turbulence_depth": 3}),
    ),
    _textures(
        _noise("FBM", 2),
        _noise("FBM", 3, "Color", normalize=True, Distortion=0.5),
        _noise("HETERO_TERRAIN", 2, Offset=0.3),
    ),
    _bright_fractals,
    _textures(
        _voronoi("F1", "Color", "MANHATTAN"),
        _voronoi("F2", "Distance", "CHEBYCHEV", normalize=True),
        _voronoi("SMOOTH_F1", "Distance", "MINKOWSKI"),
    ),
    _textures(
        _voronoi("DISTANCE_TO_EDGE", "Distance"),
        _voronoi("N_SPHERE_RADIUS", "Radius"),
        _voronoi("F1", "Position", dimensions=3),
    ),
    _textures(*map(_gabor, ("Value", "Phase", "Intensity"))),
    _white_noise,
    _noise_in_a_cut_out,
    _trigonometry,
    _powers,
    _colours,
    _projections,
    _panoramas,
    _bright_image,
    _geometry,
    _view,
    _transforms,
    _instance_and_attribute,
    _tangents,
    _object_normals,
    _bump,
    _mirror,
)


def _world():
    world = bpy.context.scene.world
    is_reflected = node(world, "LightPath").outputs["Is Glossy Ray"]
    colours = {"Fac": is_reflected, "Color1": (0, 0.05, 0.1, 1), "Color2": (1, 0.4, 0, 1)}
    feed(world.node_tree.nodes["Background"], {"Color": node(world, "MixRGB", colours)})
    role(world, sky_ambient=(0.2, 0.2, 0.3), ground_ambient=(0.1, 0.05, 0), fog_density=0.001)


def _dome(place, material):
    material["hulken_collide"] = False
    return Tile(np.array(place), on=True).dome(material)


def build():
    match("deathmatch", score_limit=7, time_limit=90, warm_up=0, next_map="surfaces")
    hum("LINEAR")
    _world()
    scenes.square(at=(0, -12, 0), side=10)
    # Navigation ends 256 m along it.
    scenes.box("Causeway", (155, -12, -0.5), (300, 2, 1))
    bpy.data.objects["Spawn"].location.y = -12
    tiles(TILES, COLUMNS, _dome)
