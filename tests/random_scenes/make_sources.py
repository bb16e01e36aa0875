"""Makes the nodes that bring something in, with the images and attributes that they read."""

from .description import node

# The writer, the format, and its layouts. Blender's are a colour mode and a depth.
_BYTES, _DEEP = ("BW 8", "RGB 8", "RGBA 8"), ("BW 16", "RGB 16", "RGBA 16")
FILES = (
    *[("Blender", "PNG", _BYTES + _DEEP)] * 4,
    *[("Blender", "TIFF", _BYTES + _DEEP)] * 2,
    ("Blender", "JPEG", _BYTES[:2]),
    ("Blender", "TARGA", _BYTES),
    ("Blender", "TARGA_RAW", _BYTES),
    ("Blender", "BMP", _BYTES[:2]),
    ("Blender", "WEBP", _BYTES[1:]),
    *[("Pillow", "PNG", ("1", "L", "LA", "P", "P with alpha", "RGB", "RGBA", "I;16"))] * 3,
    *[("Pillow", "TIFF", ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "F"))] * 2,
    ("Pillow", "JPEG", ("L", "RGB", "CMYK")),
    ("Pillow", "TGA", ("L", "LA", "P", "RGB", "RGBA")),
    ("Pillow", "BMP", ("1", "L", "P", "RGB", "RGBA")),
    ("Pillow", "WEBP", ("RGB", "RGBA")),
)
RARE_FILES = (
    *[("Blender", "OPEN_EXR", ("BW 16", "RGB 16", "RGBA 16", "RGB 32", "RGBA 32"))] * 3,
    ("Blender", "HDR", ("RGB 32",)),
    ("Pillow", "JPEG2000", ("L", "RGB", "RGBA", "I;16")),
    ("Blender", "DPX", ("RGB 8", "RGB 10", "RGBA 12", "RGBA 16")),
    ("Blender", "CINEON", ("RGB 10",)),
    ("Blender", "IRIS", _BYTES),
    ("Blender", "AVIF", ("RGB 8", "RGBA 8", "RGB 10")),
)
ATTRIBUTE_TYPES = (
    *["FLOAT", "FLOAT_COLOR", "BYTE_COLOR"] * 2,
    "INT",
    "INT8",
    "BOOLEAN",
    "FLOAT2",
    "FLOAT_VECTOR",
    "FLOAT4",
    "INT16_2D",
    "INT32_2D",
    "QUATERNION",
    "VERTEX_GROUP",
)
DOMAINS = ("POINT", "POINT", "CORNER", "CORNER", "FACE", "EDGE")


def source(dice):
    wiring = dice.wiring
    kind = wiring.choice(
        ["uv"] * 4 + ["attribute"] * 3 + ["image"] * 2 + ["position", "normal", "value", "colour"]
    )
    match kind:
        case "uv":
            return uv(dice)
        case "attribute":
            return attribute_node(dice)
        case "image":
            output = wiring.pick("Color", "Color", "Alpha")
            return image_node(dice, plain_image(dice.value)) | {"output": output}
        case "position":
            return node("PositionInTile")
        case "normal":
            return node("NewGeometry", output="Normal")
        case "value":
            return node("Value", value=dice.value.number())
        case _:
            return node("RGB", value=dice.value.colour())


def uv(dice):
    return dice.wiring.pick(
        node("TexCoord", output="UV"), node("UVMap"), node("UVMap", attribute=uv_map(dice.value))
    )


def uv_map(value):
    """Turned or mirrored, and not quite linear."""
    corners = value.pick(
        [(0, 0), (0, 1), (1, 0), (1, 1)],
        [(1, 0), (0, 0), (1, 1), (0, 1)],
        [(1, 0), (1, 1), (0, 0), (0, 1)],
    )
    values = [[round(part + value.uniform(-0.15, 0.15), 3) for part in each] for each in corners]
    return {"type": "FLOAT2", "domain": "CORNER", "values": values}


def attribute(value, kind, domain):
    """Its `values` are those at the corners of the mesh."""
    if "INT" in kind:
        low, high = value.pick((0, 3), (-4, 4), (0, 100))
    elif kind in ("BYTE_COLOR", "VERTEX_GROUP", "BOOLEAN"):
        low, high = 0, 1
    else:
        low, high = value.pick((0, 1), (0, 1), (0, 1), (-1, 1), (0, 4), (-300, 300))
    values = [value.several(4, low, high) for _ in range(4)]
    return {"type": kind, "domain": "POINT" if kind == "VERTEX_GROUP" else domain, "values": values}


def attribute_node(dice):
    wiring, value = dice.wiring, dice.value
    kind, outputs = wiring.pick(
        *[("Attribute", ["Color", "Vector", "Fac", "Alpha"])] * 4,
        *[("VertexColor", ["Color", "Color", "Alpha"])] * 2,
        ("UVMap", ["UV"]),
    )
    types = ATTRIBUTE_TYPES
    if kind == "VertexColor" and value.chance(0.7):
        types = ("FLOAT_COLOR", "BYTE_COLOR")
    read = attribute(value, value.choice(types), value.choice(DOMAINS))
    if value.chance(0.08):
        read = {"type": "MISSING"}
    elif kind != "UVMap" and "COLOR" in read["type"] and value.chance(0.3):
        read["is_default"] = True
    return node(kind, output=wiring.choice(outputs), attribute=read)


def plain_image(value):
    """A PNG, whose pattern `seed` decides. It is smooth, and is always seen magnified."""
    layout = value.pick("RGB", "RGBA", "RGBA")
    return {
        "seed": value.randrange(1000),
        "file": f"Pillow/PNG/{layout}",
        **value.some(0.3, colour_space="Non-Color"),
    }


def any_image(value):
    writer, kind, layouts = value.choice(RARE_FILES if value.chance(0.15) else FILES)
    image = {
        "seed": value.randrange(1000),
        "file": f"{writer}/{kind}/{value.choice(layouts)}",
        **value.some(0.5, alpha_mode=value.pick("STRAIGHT", "PREMUL", "CHANNEL_PACKED", "NONE")),
        **value.some(0.5, colour_space=value.pick("sRGB", "Non-Color", "Linear Rec.709")),
        **value.some(0.3, size=value.pick([1, 1], [13, 15], [16, 1], [12, 20])),
        **value.some(0.15, packed=True),
    }
    if value.chance(0.03):
        image["udim"] = True
    elif value.chance(0.08):
        image["file"] = f"Generated/BLANK/{value.pick('byte', 'float')}"
        image.pop("packed", None)
    if image["file"].split("/")[1] in ("OPEN_EXR", "HDR") or image["file"].endswith(("F", "float")):
        image |= value.some(0.5, peak=value.pick(2, 8))
    return image


def image_node(dice, image, filters=("Linear", "Linear", "Closest", "Cubic")):
    wiring, value = dice.wiring, dice.value
    settings = {
        "interpolation": wiring.choice(filters),
        "extension": wiring.pick("REPEAT", "EXTEND", "CLIP", "MIRROR"),
    }
    inputs = {}
    if wiring.chance(0.5):
        # No more than this, since Closest from afar is a standing difference.
        scale = [value.pick(-1, 1) * value.between(0.7, 1.4) for _ in range(3)]
        moved = {
            "Vector": uv(dice),
            "Location": value.several(3, -0.3, 0.7),
            "Rotation": [0, 0, value.between(-0.7, 0.7)],
            "Scale": scale,
        }
        inputs["Vector"] = node("Mapping", moved, mode={"vector_type": "POINT"})
    return node("TexImage", inputs, image=image, settings=settings)
