"""Writes the image that a description stands for, and opens it in Blender."""

import zlib
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from .description import text

SIZE = (16, 16)
SUFFIXES = {"TARGA": "tga", "TARGA_RAW": "tga", "OPEN_EXR": "exr", "JPEG2000": "jp2"}
SUFFIXES |= {"JPEG": "jpg", "TIFF": "tif", "CINEON": "cin", "IRIS": "rgb"}


def build(described, name):
    writer, kind, layout = described["file"].split("/")
    if writer == "Generated":
        size = described.get("size", SIZE)
        image = bpy.data.images.new(name, *size, alpha=True, float_buffer=layout == "float")
        image.generated_type, image.generated_color = kind, _texels(described)[0, 0]
    else:
        image = _opened(described, writer, kind, layout)
        image.name = name
    if described.get("is_normals"):
        image.colorspace_settings.name = "Non-Color"
    if "colour_space" in described:
        image.colorspace_settings.name = described["colour_space"]
    if "alpha_mode" in described:
        image.alpha_mode = described["alpha_mode"]
    if described.get("packed") and writer != "Generated":
        image.pack()
    return image


def _opened(described, writer, kind, layout):
    stem, suffix = f"{zlib.crc32(text(described).encode()):08x}", SUFFIXES.get(kind, kind.lower())
    numbers = (".1001", ".1002") if described.get("udim") else ("",)
    paths = [Path(bpy.path.abspath(f"//{stem}{number}.{suffix}")) for number in numbers]
    write = _write_by_blender if writer == "Blender" else _write_by_pillow
    for at, path in enumerate(paths):
        if not path.exists():
            write(_texels(described | {"seed": described["seed"] + at}), path, kind, layout)
    image = bpy.data.images.load(str(paths[0]))
    image.filepath_raw = f"//{paths[0].name}"
    if described.get("udim"):
        image.source = "TILED"
        if len(image.tiles) == 1:
            image.tiles.new(1002)
    return image


def _texels(described):
    """One wave in each channel, which joins up where the image repeats.

    A sharp edge in an alpha would show the standing difference in how it darkens a colour.
    """
    stream = np.random.default_rng(described["seed"])
    width, height = described.get("size", SIZE)
    across, up = np.meshgrid(np.arange(width) / width, np.arange(height) / height)
    ways = stream.permutation([(1, 0), (0, 1), (1, 1), (1, -1)])
    waves = np.dstack(
        [np.sin(2 * np.pi * (x * across + y * up + stream.random())) for x, y in ways]
    )
    texels = 0.52 + 0.36 * waves
    texels[..., 3] = (0.6 + 0.65 * waves[..., 3]).clip(0, 1)
    if described.get("is_mask"):
        texels = np.dstack([waves[..., 0] > 0] * 3 + [waves[..., 3] > 0]).astype(float)
    if described.get("is_normals"):
        normals = np.dstack([0.6 * waves[..., :2], np.ones((height, width))])
        texels[..., :3] = normals / np.linalg.norm(normals, axis=2, keepdims=True) / 2 + 0.5
    texels[..., :3] *= described.get("peak", 1)
    if "sun" in described:
        sun = described["sun"]
        is_inside = np.hypot(2 * (across - sun["at"][0]), up - sun["at"][1]) < sun["radius"]
        texels[is_inside, :3] = sun["colour"]
    return texels


def _write_by_blender(texels, path, kind, layout):
    height, width, _ = texels.shape
    image = bpy.data.images.new("Written", width, height, alpha=True, float_buffer=True)
    premultiplied = texels.copy()
    if layout.startswith("RGBA"):
        premultiplied[..., :3] *= texels[..., 3:]
    else:
        premultiplied[..., 3] = 1
    image.pixels.foreach_set(premultiplied.astype(np.float32).ravel())
    scene = bpy.data.scenes.new("Written")
    scene.view_settings.view_transform = "Standard"
    settings = scene.render.image_settings
    settings.file_format = kind
    settings.color_mode, settings.color_depth = layout.split()
    image.save_render(str(path), scene=scene)
    bpy.data.scenes.remove(scene)
    bpy.data.images.remove(image)


def _write_by_pillow(texels, path, kind, layout):
    full = Image.fromarray((texels.clip(0, 1) * 255).round().astype(np.uint8))
    match layout:
        case "F":
            picture = Image.fromarray(texels[..., 0].astype(np.float32))
        case "I;16":
            picture = Image.fromarray((texels[..., 0] * 65535).astype(np.uint16))
        case "P with alpha":
            picture = full.quantize()
        case "P":
            picture = full.convert("RGB").quantize()
        case "1":
            picture = full.convert("1", dither=Image.Dither.NONE)
        case _:
            picture = full.convert(layout)
    picture.save(path, kind)
