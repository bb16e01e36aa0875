"""Makes Worlds: their surfaces, their volumes, and the limits on their light."""

from .description import node

WAY = node("TexCoord", output="Generated")
# A coarser probe would add a blur of its own.
FINE_PROBES = {"eevee.gi_cubemap_resolution": "512", "world.probe_resolution": "512"}


def plain(value, strength):
    return node("Background", {"Color": value.plain_colour(), "Strength": strength})


def graded(value, strength):
    return node("Background", {"Color": _gradient(value), "Strength": strength})


def _gradient(value):
    along = node("SeparateXYZ", {"Vector": WAY}, value.choice("XYZZ"))
    ends = {"From Min": -1, "From Max": 1, "To Min": 0, "To Max": 1}
    stops = [
        {"position": place, "color": value.plain_colour()}
        for place in (value.between(0, 0.3), value.between(0.4, 0.6), value.between(0.7, 1))
    ]
    return node("ValToRGB", {"Fac": node("MapRange", {"Value": along, **ends})}, ramp=stops)


def _sky_image(value):
    image = {
        "seed": value.randrange(1000),
        "file": value.pick("Pillow/PNG/RGB", "Blender/HDR/RGB 32", "Blender/OPEN_EXR/RGB 16"),
        "size": [256, 128],
    }
    if image["file"].startswith("Blender") and value.chance(0.7):
        radius = value.between(0.02, 0.06)
        colour = [round(each / radius**2 / 15, 1) for each in value.several(3, 0.3, 1)]
        image["sun"] = {"at": value.several(2, 0.2, 0.8), "radius": radius, "colour": colour}
    turned = {"Vector": WAY, "Location": 0, "Rotation": value.several(3, -3, 3), "Scale": 1}
    mapping = node("Mapping", turned, mode={"vector_type": "POINT"})
    return node("TexEnvironment", value.some(0.6, Vector=mapping), image=image)


def shadowing_sky(value):
    """A stage's World, whose image has a sun high up, and the settings that go with it."""
    place = [value.between(0.1, 0.9), value.between(0.72, 0.85)]
    sun = {"at": place, "radius": 0.04, "colour": value.several(3, 200, 400)}
    image = {"seed": value.randrange(1000), "file": "Blender/HDR/RGB 32", "size": [256, 128]}
    sky = node("TexEnvironment", image=image | {"peak": 0.2, "sun": sun})
    settings = FINE_PROBES | {
        "world.use_sun_shadow": True,
        "world.sun_angle": value.between(0, 0.3),
        "world.sun_shadow_filter_radius": 0,
    }
    return {"world": node("Background", {"Color": sky}), "settings": settings}


def world(value):
    def background():
        clouds = node("TexNoise", {"Scale": value.between(1, 3), "Detail": 1}, "Color")
        colours = (value.plain_colour(), _gradient(value), clouds, *[_sky_image(value)] * 3)
        return node(
            "Background", {"Color": value.choice(colours), "Strength": value.between(0.3, 1.2)}
        )

    rays = ("Is Camera Ray",) * 3 + ("Is Diffuse Ray", "Is Glossy Ray", "Is Shadow Ray")
    pair = {"Shader": background(), "Shader_001": background()}
    return value.pick(
        *[background()] * 3,
        node("RGB", value=value.plain_colour()),
        node("AddShader", pair),
        node("MixShader", pair | {"Fac": value.between(0, 1)}),
        *[node("MixShader", pair | {"Fac": node("LightPath", output=value.choice(rays))})] * 2,
    )


def limits(value):
    """Settings of the scene."""
    choices = {
        "world.sun_threshold": value.pick(0, 1, 3, 30),
        "world.sun_angle": value.between(0, 0.8),
        "eevee.clamp_surface_indirect": value.pick(0, 0.7, 3),
    }
    return FINE_PROBES | value.some(0.25, **choices)


def _volume(value):
    medium = {"Color": value.plain_colour(), "Density": value.between(0.01, 0.3)}
    lean = value.some(0.6, Anisotropy=value.between(-0.6, 0.7))
    glow = {"Emission Color": value.plain_colour(), "Emission Strength": value.between(0, 0.04)}
    smoke = medium | lean | glow | {"Absorption Color": value.plain_colour()}
    return value.pick(
        *[node("VolumeScatter", medium | lean), node("VolumePrincipled", smoke)] * 2,
        node("VolumeAbsorption", medium),
        node("Emission", {"Color": value.plain_colour(), "Strength": value.between(0, 0.02)}),
    )


def fog(value):
    """A stage's volume, and the settings that go with it."""
    pair = {"Shader": _volume(value), "Shader_001": _volume(value)}
    mixed = node("MixShader", pair | {"Fac": value.between(0, 1)})
    settings = {
        "eevee.use_volume_custom_range": True,
        "eevee.volumetric_start": value.pick(0.1, value.between(0.1, 2)),
        "eevee.volumetric_end": value.between(5, 30),
    }
    volume = value.pick(*pair.values(), mixed, node("AddShader", pair))
    return {"volume": volume, "settings": settings}
