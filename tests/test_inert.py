"""What `inert.rs` says cannot matter does not: changed, it leaves EEVEE's picture as it is."""

import io
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

import bpy
import numpy as np
import programs
import pytest
import scenes
from likeness import Error, feed, node, sun
from PIL import Image
from rna_settings import CRASHES_BLENDER, read

from blender_addon.bridge import photograph

# The reasons that admit to a change in the picture, which the bake gets by another way.
DO_SHOW = {
    "EVALUATED",
    "REPORTED",
    "Blender applies it in the table that it computes for the view transform.",
    "It picks the frame of a sequence, whose file is reported.",
    "It is the camera's, or the output file's.",
}
# What is listed as inert, and yet shows.
KNOWN_TO_SHOW = {
    "active_material": "giving it a value fills a material slot, which the bake reads",
    "shadow_maximum_resolution": "texels of a metre lose the shadows",
    "eevee.shadow_pool_size": "the smallest pool has no room for every shadow",
}
# These move EEVEE's noise and the edges of its shadows, so they are held to the game's own limits.
# The others must change next to nothing.
APPROXIMATE = {"QUALITY"}
MOST_MEAN_CHANGE = 0.5
# A small thing is not lost in the whole, since each square of this many pixels is judged alone.
SQUARE = 16
# It is judged at half this size, which takes the noise out of so few samples.
VIEW = {"eye": (0, -4, 4), "look_at": (0, 0, 0.6), "fov": 55, "size": (128, 96), "samples": 2}
NEW_DATABLOCK = {
    "Collection": lambda: bpy.data.collections.new("Other"),
    "Object": lambda: scenes.add("Other"),
}

# Some of the settings are on their way out of Blender, and say so whenever they are read.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def claims():
    """Each pattern's owner and reason. A reason is a constant's name, or its own words."""
    source = (programs.ROOT / "bake/src/rules/inert.rs").read_text()
    table = source.split("pub const INERT")[1].split("\n];")[0]
    rows = re.findall(r'\(\s*"(\w+)",\s*(\w+|"[^"]+"),\s*"([^"]+)",?\s*\)', table)
    assert len(rows) == len(re.findall(r"^    \(", table, re.MULTILINE)), "a row was not read"
    return [
        (owner, reason.strip('"'), pattern)
        for owner, reason, patterns in rows
        for pattern in patterns.replace("\\", "").split()
    ]


def furnish(path):
    """Lit, textured, transparent and shadowed things under a World. Returns them by their owner."""
    scenes.new_level()
    scenes.save(path)
    scene = bpy.context.scene
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"
    height = node(scene.world, "SeparateXYZ", {0: node(scene.world, "TexCoord")}).outputs["Z"]
    sky = {0: height, 6: (0.1, 0.1, 0.05, 1), 7: (0.2, 0.3, 0.6, 1)}
    sky = node(scene.world, "Mix", sky, data_type="RGBA")
    feed(scene.world.node_tree.nodes["Background"], {"Color": sky})

    texels = np.random.default_rng(1).integers(40, 255, (4, 4, 4))
    texels[..., 3] = np.resize([255, 255, 0], (4, 4))
    image = scenes.picture("leaf.png", texels)
    leaf = scenes.material("Leaf")
    texture = scenes.texture(leaf, image)
    # A half-clear texel, or a half-clear shadow, would be noise at so few samples.
    texture.interpolation = "Closest"
    feed(scenes.principled(leaf), {"Alpha": texture.outputs["Alpha"]})
    paint = scenes.material("Paint", roughness=0.3)
    ramp = node(paint, "ValToRGB", {0: node(paint, "TexCoord").outputs["UV"]})
    ramp.color_ramp.elements[0].color = (0.7, 0.1, 0.05, 1)
    feed(scenes.principled(paint), {"Base Color": ramp})
    glass = scenes.material("Glass", base_color=(0.1, 0.4, 0.9, 1), alpha=0.5)
    glass.surface_render_method, glass.use_transparent_shadow = "BLENDED", False

    props = scenes.prefab("Props")
    scene.collection.children.link(props)
    scenes.square(side=7, material=paint)
    scenes.rigid_body(scenes.box(at=(-1.2, 0, 0.5), material=paint, into=props))
    scenes.square("Leaf", (1.2, -0.5, 0.7), 1.5, leaf)
    scenes.box("Glass", (0, 1, 0.6), material=glass)
    sun(40, 60, energy=1.5)
    scenes.light("POINT", 40, (0, -1, 1.5), shadow_soft_size=0.05)
    scenes.light("SPOT", 80, (2, 1, 2.5), shadow_soft_size=0.05, spot_size=1.5)

    layer = bpy.context.view_layer
    trees = [each.node_tree for each in (leaf, paint, glass, scene.world)]
    return {
        "scene": [scene],
        "view_layer": [layer],
        "collection": [layer.layer_collection.children[0]],
        "object": list(bpy.data.objects),
        "light": list(bpy.data.lights),
        "world": [scene.world],
        "material": [leaf, paint, glass],
        "image": [image],
        "node": [each for tree in trees for each in tree.nodes],
        "rigid_body_world": [scene.rigidbody_world],
    }


def settings(struct, prefix=""):
    """The holder, path and RNA of each setting that can be changed, however deep it is."""
    of_every_datablock = bpy.types.ID.bl_rna.properties if isinstance(struct, bpy.types.ID) else ()
    for rna in struct.bl_rna.properties:
        name = rna.identifier
        if name == "rna_type" or name in of_every_datablock or rna.is_runtime:
            continue
        # These describe a kind of node, not a node, and Blender crashes once they are changed.
        if name.startswith("bl_") or name == "socket_idname":
            continue
        inner = getattr(struct, name) if rna.type == "POINTER" else None
        if not rna.is_readonly and rna.type != "COLLECTION":
            yield struct, prefix + name, rna
        elif inner is not None and not isinstance(inner, bpy.types.ID) and prefix.count(".") < 3:
            yield from settings(inner, f"{prefix}{name}.")


def reasons_for(owner, path, claimed):
    return {
        reason
        for each, reason, pattern in claimed
        if each == owner and (fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}.*"))
    }


def other_values(rna, value):
    """Well away from `value`, the likeliest to show first."""
    match rna.type:
        case "POINTER":
            make = NEW_DATABLOCK.get(rna.fixed_type.identifier)
            return [None] if value else [make()] if make else []
        case "ENUM":
            names = [each.identifier for each in rna.enum_items]
            return [{name} for name in names] if rna.is_enum_flag else names
        case "STRING":
            return [value + "other"]
    if getattr(rna, "is_array", False):
        if rna.array_dimensions[1]:
            return []
        return list(zip(*map(other_numbers, value), strict=True))
    return other_numbers(value)


def other_numbers(value):
    if isinstance(value, bool):
        return [not value]
    return [type(value)(each) for each in (2 * value + 1, value / 4, value - 1)]


def change(holder, rna):
    """Some settings take no other value here, as a menu of one choice does not."""
    before = read(holder, rna)
    for value in other_values(rna, before):
        try:
            setattr(holder, rna.identifier, value)
        except (TypeError, AttributeError, RuntimeError):
            continue
        if read(holder, rna) != before:
            return


def change_only(struct, paths):
    """An old setting may mirror one that the bake reads, which is therefore put back."""
    found = list(settings(struct))
    kept = [(holder, rna, read(holder, rna)) for holder, path, rna in found if path not in paths]
    for holder, path, rna in found:
        if path in paths:
            change(holder, rna)
    for holder, rna, value in kept:
        if read(holder, rna) != value:
            setattr(holder, rna.identifier, value)


@dataclass
class Studio:
    path: object
    plain: np.ndarray = None

    def picture(self, changed):
        """`changed` holds owners and paths. The scene is new each time, so nothing is undone."""
        for owner, structs in furnish(self.path).items():
            for struct in structs:
                change_only(struct, {path for each, path in changed if each == owner})
        drawn = Image.open(io.BytesIO(photograph.render(**VIEW)))
        return np.asarray(drawn.convert("RGB").reduce(2)).astype(int)

    def errors(self, changed):
        picture = self.picture(changed)
        height, width, _ = picture.shape
        squares = [
            np.s_[top : top + SQUARE, left : left + SQUARE]
            for top in range(0, height, SQUARE)
            for left in range(0, width, SQUARE)
        ]
        return [Error.between(picture[each], self.plain[each]) for each in squares]

    def culprits(self, changed, is_same):
        """Those that show, found by halving. Some show only together."""
        if all(map(is_same, self.errors(changed))):
            return []
        if len(changed) == 1:
            return changed
        middle = len(changed) // 2
        halves = changed[:middle], changed[middle:]
        return [each for half in halves for each in self.culprits(half, is_same)] or changed

    def claimed(self, is_wanted):
        """The owner and path of each setting whose reasons are wanted."""
        claimed, found = claims(), {}
        for owner, structs in furnish(self.path).items():
            for path in {path for struct in structs for _, path, _ in settings(struct)}:
                found[owner, path] = reasons_for(owner, path, claimed)
        return sorted(
            (owner, path)
            for (owner, path), reasons in found.items()
            if reasons
            and not reasons & DO_SHOW
            and path not in CRASHES_BLENDER | KNOWN_TO_SHOW.keys()
            if is_wanted(reasons)
        )


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    made = Studio(tmp_path_factory.mktemp("inert") / "level.blend")
    made.plain = made.picture([])
    return made


def is_unchanged(error):
    return error.mean <= MOST_MEAN_CHANGE


def test_inert_settings_leave_the_picture_as_it_is(studio):
    changed = studio.claimed(lambda reasons: not reasons & APPROXIMATE)
    assert len(changed) > 400
    assert studio.culprits(changed, is_unchanged) == []


def test_quality_settings_leave_the_picture_alike(studio):
    changed = studio.claimed(lambda reasons: reasons & APPROXIMATE)
    assert len(changed) > 20
    assert studio.culprits(changed, lambda error: error.is_alike) == []


def test_a_setting_that_shows_is_found_among_those_that_do_not(studio):
    changed = [("light", "show_cone"), ("material", "use_transparent_shadow")]
    assert studio.culprits(changed, is_unchanged) == [("material", "use_transparent_shadow")]


def test_the_reasons_that_are_set_apart_are_in_use():
    assert {reason for _, reason, _ in claims()} >= DO_SHOW | APPROXIMATE
