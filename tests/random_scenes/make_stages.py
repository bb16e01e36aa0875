"""Makes lights, cameras, view transforms and bloom."""

import math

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
        transmission_factor=value.pick(0, 0.4, 2),
        use_temperature=True,
        temperature=value.pick(1500, 3000, 12000),
    )


def sun(value, energy):
    angle = value.pick(0, 0.009, 0.05, 0.2, value.between(0, 1), value.between(0, math.pi))
    settings = _light_settings(value) | {"angle": angle} | value.some(0.1, normalize=False)
    rotation = [value.between(0, 1.3), 0, value.between(-3, 3)]
    return {"type": "SUN", "energy": energy, "rotation": rotation, "settings": settings}


def suns(value):
    count = value.pick(1, 2, 2, 4)
    made = [sun(value, round(value.uniform(1.5, 3) / count, 2)) for _ in range(count)]
    if count > 1:
        # From behind, for what transmits.
        made[-1]["rotation"][0] = value.between(2, 3)
    return made


def lamp(value, reach):
    """With a `reach` it keeps within its tile."""
    height = value.between(0.25, 0.7) if reach else value.between(0.5, 3)
    made = value.pick(_point, _spot, _area)(value, height)
    made["location"] = [*value.several(2, -0.1, 0.1), height]
    made["settings"] |= _light_settings(value)
    if made["type"] != "POINT":
        made |= value.some(0.6, rotation=[value.between(0, 0.9), 0, value.between(-3, 3)])
    uneven = [value.pick(1, -1) * value.between(0.5, 2) for _ in range(3)]
    made |= value.some(0.35, scale=value.pick([value.pick(0.5, 2, -1)] * 3, uneven, uneven))
    if reach:
        made["reach"] = round(math.hypot(height, value.uniform(0.6, 0.88)), 3)
    return made


def from_behind(made):
    """The lamp, turned half way about its tile's X axis."""
    (x, y, z), (tilt, _, turn) = made["location"], made.get("rotation", (0, 0, 0))
    return made | {"location": [x, -y, -z], "rotation": [round(tilt + math.pi, 3), 0, -turn]}


def _point(value, height):
    radius = value.pick(0, 0.001, 0.05, 0.1, value.between(0, 0.5), value.between(0.3, 2))
    settings = {"shadow_soft_size": radius} | value.some(0.4, use_soft_falloff=False)
    energy = value.uniform(15, 50) * max(height, radius) ** 2
    if value.chance(0.15) and radius >= 0.05:
        settings["normalize"] = False
        energy /= 4 * math.pi * radius**2
    return {"type": "POINT", "energy": round(energy, 2), "settings": settings}


def _spot(value, height):
    made = _point(value, height)
    made["settings"]["spot_size"] = value.pick(0.3, math.pi, *value.several(4, 0.8, 3))
    made["settings"]["spot_blend"] = value.pick(0, 1, *value.several(2, 0, 1))
    return made | {"type": "SPOT"}


def _area(value, height):
    size, size_y = (value.pick(0.02, 3, *value.several(5, 0.1, 1.2)) for _ in range(2))
    shape = value.pick("SQUARE", "RECTANGLE", "DISK", "ELLIPSE")
    settings = {"shape": shape, "size": size, "size_y": size_y} | value.some(0.2, spread=1)
    energy = value.uniform(4, 12) * max(height, size / 2) ** 2
    if value.chance(0.15):
        settings["normalize"] = False
        energy /= size * (size if shape in ("SQUARE", "DISK") else size_y)
    return {"type": "AREA", "energy": round(energy, 2), "settings": settings}


def shadowing_lamp(value):
    """It is above its tile's blockers, and smaller than they are far."""
    size = value.pick(0, *value.several(4, 0.02, 0.2))
    area = {"shape": value.pick("SQUARE", "RECTANGLE", "DISK", "ELLIPSE"), "size": 2 * size + 0.02}
    kind, energy, settings = value.pick(
        ("POINT", 25, {"shadow_soft_size": size}),
        ("SPOT", 25, {"shadow_soft_size": size, "spot_size": value.between(1.8, 2.8)}),
        ("AREA", 7, area | {"size_y": value.between(0.05, 0.4)}),
    )
    return {
        "type": kind,
        "energy": energy,
        "settings": settings,
        "location": [*value.several(2, -0.2, 0.2), value.between(0.6, 0.75)],
        "rotation": [value.between(0, 0.3), 0, value.between(-3, 3)],
        "reach": 1.1,
    }


def shadowing_sun(value):
    rotation = [value.between(0.4, 0.9), 0, value.between(-3, 3)]
    settings = {"angle": value.pick(0, 0.009, *value.several(4, 0.03, 0.35))}
    return {"type": "SUN", "energy": 2.5, "rotation": rotation, "settings": settings}


def camera(value):
    turn, distance = value.uniform(-3, 3), value.uniform(1.6, 2.4)
    eye = [distance * math.cos(turn), distance * math.sin(turn), value.uniform(0.1, 1.5)]
    return {"eye": [round(part, 2) for part in eye], "fov": 70}


def bloom(value):
    """The inputs of a Glare node."""
    return {"Quality": value.pick("High", "Medium", "Low")} | value.some(
        0.5,
        Threshold=value.between(0, 3),
        Smoothness=value.between(0, 1),
        Clamp=True,
        Maximum=value.between(1, 8),
        Strength=value.between(0.2, 2),
        Saturation=value.between(0, 1),
        Tint=value.plain_colour(),
        Size=value.between(0.1, 1),
    )
