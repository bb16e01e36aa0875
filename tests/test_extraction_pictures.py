"""Images, UV maps, slots and normals reach the game's picture as Blender has them."""

import io
import math

import bpy
import numpy as np
import programs
import pytest
import scenes
from PIL import Image
from pytest import approx
from stand_ins import png

TEAL, GREY, WHITE = (20, 140, 160), (85, 85, 85), (255, 255, 255)


def wide(*channels):
    return b"".join((each * 257).to_bytes(2) for each in channels)


def saved_as(kind, **options):
    file = io.BytesIO()
    Image.new("RGB", (16, 16), TEAL).save(file, kind, **options)
    return file.getvalue()


PALETTE = {"PLTE": bytes((0, 0, 0, *TEAL))}
# Each file, and the colour of all of its texels.
FILES = {
    "grey 1": (png((1, 1), 1, 0, [b"\x80"]), WHITE),
    "grey 2": (png((1, 1), 2, 0, [b"\x40"]), GREY),
    "grey 4": (png((1, 1), 4, 0, [b"\x50"]), GREY),
    "grey 8": (png((3, 1), 8, 0, [bytes(GREY)]), GREY),
    "grey 16": (png((1, 1), 16, 0, [wide(85)]), GREY),
    "grey and alpha 8": (png((1, 1), 8, 4, [bytes((85, 255))]), GREY),
    "grey and alpha 16": (png((1, 1), 16, 4, [wide(85, 255)]), GREY),
    "colour 8": (png((1, 5), 8, 2, [bytes(TEAL)] * 5), TEAL),
    "colour 16": (png((1, 1), 16, 2, [wide(*TEAL)]), TEAL),
    "colour and alpha 8": (png((1, 1), 8, 6, [bytes((*TEAL, 255))]), TEAL),
    "colour and alpha 16": (png((1, 1), 16, 6, [wide(*TEAL, 255)]), TEAL),
    **{
        f"palette {bits}": (png((1, 1), bits, 3, [bytes([1 << 8 - bits])], **PALETTE), TEAL)
        for bits in (1, 2, 4, 8)
    },
    "palette with a hole": (png((1, 1), 8, 3, [b"\1"], **PALETTE, tRNS=b"\0\xff"), TEAL),
    "interlaced": (png((2, 2), 8, 2, [bytes(TEAL), bytes(TEAL), bytes(TEAL * 2)], True), TEAL),
    "jpeg": (saved_as("JPEG", quality=100), TEAL),
    "progressive jpeg": (saved_as("JPEG", quality=100, progressive=True), TEAL),
    **{kind: (saved_as(kind), TEAL) for kind in ("TGA", "BMP", "TIFF")},
    "webp": (saved_as("WEBP", lossless=True), TEAL),
}


def tile(at, material):
    return scenes.square(at=(at, 0, 0), side=1, material=material)


def row_of_tiles(level, count, view="albedo"):
    """Bakes, and gives the colour of each of `count` tiles that lie along X from the origin."""
    outcome = programs.bake_open_scene()
    assert outcome["status"] == "baked", outcome["findings"]
    middle, fov = (count - 1) / 2, 2 * math.degrees(math.atan(0.5 / 5))
    picture = programs.screenshot(
        level.parent / "baked",
        *("--view", view, "--fov", fov),
        eye=(middle, -0.01, 5),
        look_at=(middle, 0, 0),
        size=(16 * count, 16),
    )
    return picture[8, 8::16]


@pytest.mark.parametrize("packed", [False, True])
def test_every_layout_of_picture_is_read_by_its_content(level, packed):
    for at, (name, (content, _)) in enumerate(FILES.items()):
        file = level.with_name(f"{name}.png")
        file.write_bytes(content)
        material, image = scenes.material(name), bpy.data.images.load(str(file))
        scenes.texture(material, image)
        tile(at, material)
        if packed:
            image.pack()
            file.unlink()
    for name, colour in zip(FILES, row_of_tiles(level, len(FILES)), strict=True):
        assert colour == approx(FILES[name][1], abs=3), name


def test_slots_uv_maps_and_mirrors(level):
    red, blue = (scenes.material(base_color=(each, 0, 1 - each, 1)) for each in (1, 0))
    shared = tile(0, red)
    slot = scenes.add("Overridden", shared.data, at=(1, 0, 0)).material_slots[0]
    slot.link = "OBJECT"
    slot.material = blue

    halves = scenes.material()
    scenes.texture(halves, scenes.picture("halves.png", [[TEAL] * 8 + [GREY] * 8]))
    maps = tile(2, halves).data.uv_layers
    maps.new(name="Rendered").uv.foreach_set("vector", [0.25, 0.5] * 4)
    maps.new(name="Selected").uv.foreach_set("vector", [0.75, 0.5] * 4)
    maps["Rendered"].active_render, maps.active = True, maps["Selected"]

    culled = scenes.material(base_color=(0, 1, 0, 1))
    culled.use_backface_culling = True
    tile(3, culled).scale.y = -1
    tile(4, culled).rotation_euler.x = math.pi
    scenes.square(at=(4, 0, -0.05), side=1, material=red)
    tile(5, None)

    # Blender's default surface is 0.8, which is 231 in sRGB.
    wanted = [(255, 0, 0), (0, 0, 255), TEAL, (0, 255, 0), (255, 0, 0), (231, 231, 231)]
    assert row_of_tiles(level, 6) == approx(np.array(wanted), abs=3)


def test_custom_normals_are_lit_and_follow_a_stretched_instance(level):
    scenes.light()
    white = scenes.material(base_color=(1, 1, 1, 1), specular_ior_level=0)
    tile(0, white)
    leaning = tile(1, white).data
    leaning.normals_split_custom_set([(math.sin(math.pi / 3), 0, 0.5)] * 4)
    scenes.add("Stretched", leaning, at=(2, 0, 0)).scale.z = 1 / math.sqrt(3)
    # The cosines of 0, 60 and 45 degrees, in sRGB.
    wanted = [255 * (1.055 * each ** (1 / 2.4) - 0.055) for each in (1, 0.5, math.sqrt(0.5))]
    assert row_of_tiles(level, 3, "lit")[:, 0] == approx(wanted, abs=4)
