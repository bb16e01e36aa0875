"""Makes lights, Worlds and view transforms."""

import math

from .description import node

_CONTRASTS = ("Very High Contrast", "Medium High Contrast", "Low Contrast")
LOOKS = {
    "Standard": _CONTRASTS,
    "AgX": ("AgX - Punchy", "AgX - Greyscale", "AgX - High Contrast"),
    "Filmic": _CONTRASTS,
    "Khronos PBR Neutral": ("None",),
    "Filmic Log": ("None",),
    "ACES 1.3": ("None",),
    "ACES 2.0": ("None",),
    "Raw": ("None",),
}


def view(value):
    transform = value.choice(list(LOOKS))
    return {
        "view_transform": transform,
        **value.some(
            0.3,
            look=value.choice(LOOKS[transform]),
            exposure=value.between(-1.5, 1.5),
            gamma=value.between(0.7, 1.6),
            use_white_balance=True,
            white_balance_temperature=value.randrange(3500, 10000),
        ),
    }


def _light_settings(value):
    return value.some(
        0.2,
        color=value.several(3, 0.2, 1),
        exposure=value.between(-1, 1),
        diffuse_factor=value.pick(0, 0.4, 2),
        specular_factor=value.pick(0, 0.4, 2),
        use_temperature=True,
        temperature=value.pick(1500, 3000, 12000),
    )


def sun(value, energy):
    angle = value.pick(0, 0.009, 0.05, 0.2, value.between(0, 1), value.between(0, math.pi))
    settings = _light_settings(value) | {"angle": angle} | value.some(0.1, normalize=False)
    rotation = [value.between(0, 1.3), 0, value.between(-3, 3)]
    return {"type": "SUN", "energy": energy, "rotation": rotation, "settings": settings}


def suns(value):
    count = value.pick(1, 1, 2, 4)
    return [sun(value, round(value.uniform(1.5, 3) / count, 2)) for _ in range(count)]


def lamp(value, reach):
    """With a `reach` it keeps within its tile."""
    height = value.between(0.25, 0.7) if reach else value.between(0.5, 3)
    radius = value.pick(0, 0.001, 0.05, 0.1, value.between(0, 0.5), value.between(0.3, 2))
    settings = _light_settings(value) | {"shadow_soft_size": radius}
    settings |= value.some(0.4, use_soft_falloff=False)
    energy = value.uniform(15, 50) * max(height, radius) ** 2
    if value.chance(0.15) and radius >= 0.05:
        settings["normalize"] = False
        energy /= 4 * math.pi * radius**2
    made = {
        "type": value.pick("POINT", "SPOT"),
        "energy": round(energy, 2),
        "location": [*value.several(2, -0.1, 0.1), height],
        "settings": settings,
        **value.some(0.2, scale=[value.pick(0.5, 2, -1)] * 3),
    }
    if made["type"] == "SPOT":
        settings["spot_size"] = value.pick(0.3, math.pi, *value.several(4, 0.8, 3))
        settings["spot_blend"] = value.pick(0, 1, *value.several(2, 0, 1))
        made |= value.some(0.6, rotation=[value.between(0, 0.9), 0, value.between(-3, 3)])
    if reach:
        made["reach"] = round(math.hypot(height, value.uniform(0.6, 0.88)), 3)
    return made


def plain_world(value, strength):
    return node("Background", {"Color": value.plain_colour(), "Strength": strength})


def _gradient(value):
    """It changes with height alone: how light changes around the horizon is not drawn."""
    height = node("SeparateXYZ", {"Vector": node("TexCoord", output="Generated")}, "Z")
    ends = {"From Min": -1, "From Max": 1, "To Min": 0, "To Max": 1}
    stops = [
        {"position": place, "color": value.plain_colour()}
        for place in (value.between(0, 0.3), value.between(0.4, 0.6), value.between(0.7, 1))
    ]
    return node("ValToRGB", {"Fac": node("MapRange", {"Value": height, **ends})}, ramp=stops)


def _sky_image(value, lights_things):
    image = {
        "seed": value.randrange(1000),
        "file": value.pick("Pillow/PNG/RGB", "Blender/HDR/RGB 32", "Blender/OPEN_EXR/RGB 16"),
        "size": [128, 64],
    }
    if lights_things:
        return node("TexEnvironment", image=image | {"is_banded": True})
    turned = {
        "Vector": node("TexCoord", output="Generated"),
        "Location": 0,
        "Rotation": value.several(3, -3, 3),
        "Scale": 1,
    }
    mapping = node("Mapping", turned, mode={"vector_type": "POINT"})
    return node("TexEnvironment", {"Vector": mapping}, image=image)


def world(value, lights_things):
    def background():
        colour = value.pick(
            value.plain_colour(), _gradient(value), _sky_image(value, lights_things)
        )
        return node("Background", {"Color": colour, "Strength": value.between(0.3, 1.2)})

    rays = ("Is Camera Ray",) * 3 + ("Is Diffuse Ray", "Is Glossy Ray", "Is Shadow Ray")
    pair = {"Shader": background(), "Shader_001": background()}
    return value.pick(
        background(),
        background(),
        node("RGB", value=value.plain_colour()),
        node("AddShader", pair),
        node("MixShader", pair | {"Fac": value.between(0, 1)}),
        *[node("MixShader", pair | {"Fac": node("LightPath", output=value.choice(rays))})] * 2,
    )


def camera(value):
    turn, distance = value.uniform(-3, 3), value.uniform(1.6, 2.4)
    eye = [distance * math.cos(turn), distance * math.sin(turn), value.uniform(0.1, 1.5)]
    return {"eye": [round(part, 2) for part in eye], "fov": 70}
