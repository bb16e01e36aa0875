"""Makes the nodes that read the point's coordinates, its object or the view, and projections."""

from . import make_meshes
from .description import node
from .make_nodes import fitted, vector_math
from .make_sources import plain_image, uv_map

SPACES = ("WORLD", "OBJECT", "CAMERA")
# Outputs that may be many metres.
FAR = ("Camera", "Position", "Location", "View Z Depth", "View Distance", "Ray Length")


def coordinates(dice):
    kind, outputs = dice.wiring.pick(
        *[("TexCoord", ("Generated", "Object", "Normal", "Camera", "Window", "Reflection"))] * 3,
        *[("NewGeometry", ("Position", "Normal", "True Normal", "Incoming", "Backfacing"))] * 2,
        ("CameraData", ("View Vector", "View Z Depth", "View Distance")),
    )
    return node(kind, output=dice.wiring.choice(outputs))


def of_another_object(dice):
    return node("TexCoord", output="Object", object=make_meshes.transform(dice.value))


def of_object(dice):
    wiring = dice.wiring
    outputs = ("Location", "Color", "Alpha", "Object Index", "Material Index", *["Random"] * 3)
    mode = {
        "attribute_type": wiring.pick("OBJECT", "INSTANCER"),
        "attribute_name": wiring.pick("tint", "tint", "tint", "color", "absent"),
    }
    return _in_sight(
        wiring.pick(
            node("ObjectInfo", output=wiring.choice(outputs)),
            node("Attribute", output=wiring.pick("Color", "Vector", "Fac", "Alpha"), mode=mode),
        )
    )


def glancing(dice):
    wiring, value = dice.wiring, dice.value
    other = vector_math("ADD", node("NewGeometry", output="Normal"), value.several(3, -0.5, 0.5))
    normal = wiring.some(0.4, Normal=other)
    ior = value.pick(0, 1, 0.7, -1, 100, *value.several(6, 1.1, 4))
    return wiring.pick(
        node("Fresnel", {"IOR": ior, **normal}),
        node("LayerWeight", {"Blend": value.number(), **normal}, "Fresnel"),
        node("LayerWeight", {"Blend": value.number(), **normal}, "Facing"),
    )


def transformed(dice):
    wiring = dice.wiring
    mode = {
        "vector_type": wiring.pick("POINT", "VECTOR", "NORMAL"),
        "convert_from": wiring.choice(SPACES),
        "convert_to": wiring.choice(SPACES),
    }
    given = vector_math("ADD", node("TexCoord", output="UV"), dice.value.several(3, -1, 1))
    return vector_math("SINE", node("VectorTransform", {"Vector": given}, mode=mode))


def tangent(dice):
    wiring = dice.wiring
    along_uvs = {"direction_type": "UV_MAP"}
    return wiring.pick(
        node("Tangent", mode={"axis": wiring.choice("XYZ")}),
        node("Tangent", mode=along_uvs),
        node("Tangent", mode=along_uvs, attribute=uv_map(dice.value)),
        node("NewGeometry", output="Tangent"),
    )


def projected(dice):
    wiring, value = dice.wiring, dice.value
    settings = {
        "projection": wiring.pick("BOX", "BOX", "SPHERE", "TUBE", "FLAT"),
        "projection_blend": value.pick(0, 1, *value.several(2, 0, 1)),
        "interpolation": wiring.pick("Linear", "Cubic", "Cubic"),
        "extension": wiring.pick("REPEAT", "REPEAT", "EXTEND", "MIRROR"),
    }
    place = node("TexCoord", output=wiring.pick("Generated", "Object"))
    moved = vector_math("MULTIPLY_ADD", place, value.between(0.4, 1), value.several(3, -0.3, 0.3))
    output = wiring.pick("Color", "Color", "Alpha")
    return node("TexImage", {"Vector": moved}, output, image=plain_image(value), settings=settings)


def _in_sight(read):
    """A sine shows a value whose size depends on where its tile is."""
    is_large = read.get("output") in (*FAR, "Object Index", "Material Index")
    return vector_math("SINE", read) if is_large else read


def shown(dice):
    makers = (*[coordinates, projected] * 3, *[of_object, glancing] * 2)
    make = dice.wiring.pick(*makers, of_another_object, transformed, tangent)
    return fitted(_in_sight(make(dice)))
