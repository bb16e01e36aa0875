"""Makes shapes, their modifiers, and the ways in which they are placed.

No two faces may share a plane and overlap, since which of them shows is undefined.
"""


def solid(value):
    kind = value.pick("cube", "sphere", "cone", "monkey")
    return {"kind": kind, **value.some(0.5, shading=value.pick("smooth", "by angle"))}


def dense(value):
    """Has enough triangles for levels of detail, which its shape alone would let go."""
    return {
        "kind": "square",
        "cuts": value.pick(8, 16, 40, 70),
        **value.some(0.4, bend=value.between(0.5, 2.5)),
        **value.some(0.5, uv_waves=value.between(0.03, 0.12)),
        **value.some(0.4, hills=value.pick(0.002, 0.02, 0.2)),
        **value.some(0.6, shading="smooth"),
    }


def hill(value):
    """Covers its tile, with no outline, on an object that is turned, stretched or mirrored."""
    return {
        "kind": "square",
        "cuts": value.pick(4, 6, 12),
        "height": value.between(0.3, 1),
        **value.some(0.8, shading="smooth", pose=transform(value)),
        **value.some(0.25, is_flipped=True, uv_waves=value.between(0.03, 0.1)),
    }


def traits(value):
    """What Object Info and the Attribute node read of an object."""
    settings = {"color": value.several(4, 0, 1), "pass_index": value.randrange(4)}
    held = value.pick(value.between(0, 1), 1, True, *(value.several(n, 0, 1) for n in (2, 3, 4)))
    return value.some(0.7, settings=settings, properties={"tint": held})


def blocker(value, height):
    """Casts a shadow, from under that height."""
    return {
        "kind": value.pick("cube", "sphere", "cone", "square"),
        "location": [*value.several(2, -0.25, 0.25), round(height * value.uniform(0.2, 0.5), 3)],
        "rotation": [*value.several(2, -0.4, 0.4), value.between(-3, 3)],
        "scale": [*value.several(2, 0.08, 0.22), round(height * value.uniform(0.05, 0.2), 3)],
    }


def modifiers(value):
    choices = {
        "SUBSURF": {"levels": 1, "render_levels": value.randint(1, 2)},
        "BEVEL": {
            "width": value.between(0.05, 0.2),
            "segments": value.randint(1, 3),
            **value.some(0.4, harden_normals=True),
        },
        "SOLIDIFY": {"thickness": value.pick(-0.1, 0.08)},
        "MIRROR": {"use_bisect_axis": [True, False, False], **value.some(0.5, use_mirror_u=True)},
        "ARRAY": {"count": 2, "relative_offset_displace": [1.1, 0.3, 0.2]},
        "SIMPLE_DEFORM": {
            "deform_method": value.pick("TWIST", "BEND", "TAPER"),
            "angle": value.between(-1, 1),
        },
        "DISPLACE": {"strength": value.between(-0.2, 0.4)},
        "DECIMATE": {"ratio": value.between(0.4, 0.9)},
        "TRIANGULATE": {"quad_method": value.pick("BEAUTY", "FIXED", "FIXED_ALTERNATE")},
        "CAST": {"factor": value.between(0.3, 1)},
        "SMOOTH": {"factor": 0.5},
        "WEIGHTED_NORMAL": {},
        "EDGE_SPLIT": {},
        "WELD": {"merge_threshold": 0.1},
    }
    return [
        {"type": kind, "settings": choices[kind] | value.some(0.1, show_render=False)}
        for kind in value.sample(list(choices), value.pick(0, 1, 1, 2, 3))
    ]


def transform(value):
    scale = [value.pick(1, 1, -1) * value.pick(1, value.between(0.5, 1.6)) for _ in range(3)]
    return {
        "rotation": value.several(3, -3, 3),
        **value.some(0.7, scale=scale),
        **value.some(0.5, location=value.several(3, -0.6, 0.6)),
    }


def placements(value):
    """From the inside out. An uneven scale outside a rotation shears."""
    kinds = ("parent", "parent", "collection", "collection", "nodes", "vertices", "faces")
    made = [{"kind": "parent", **transform(value)}]
    for _ in range(value.pick(0, 1, 1, 2)):
        made.append({"kind": value.choice(kinds), "traits": traits(value), **transform(value)})
    return made
