"""Images of every depth, alpha mode and layout, and dithered alpha, beside EEVEE's picture."""

from pathlib import Path

import bpy
import bmesh
import numpy as np
import scenes
import stand_ins
from colours import BLUE, GOLD, GREY, PALETTE, RED
from likeness import Sheet, cases, node, show
from PIL import Image
from scenes import material
from shader_nodes import clear, glowing, mapped_uv, paint

images = Sheet(samples=1)
# EEVEE's dithering needs many samples to average out.
dithered = Sheet(samples=256)
detail = Sheet(height=12, pixels=64)
COLOURS = np.array(PALETTE) / 255


def file(suffix):
    return Path(bpy.path.abspath(f"//{len(bpy.data.images)}.{suffix}"))


def load(path, space=None, **settings):
    made = bpy.data.images.load(str(path))
    if space:
        made.colorspace_settings.name = space
    for name, value in settings.items():
        setattr(made, name, value)
    return made


def with_alpha(alphas):
    return np.dstack([COLOURS, np.resize(alphas, (4, 4))])


def deep_png(texels):
    path = file("png")
    rows = [row.tobytes() for row in (texels * 65535).astype(">u2")]
    path.write_bytes(stand_ins.png((4, 4), 16, 6, rows))
    return path


def by_blender(texels, kind, suffix):
    made = bpy.data.images.new("Saved", *texels.shape[:2], alpha=True, float_buffer=True)
    made.pixels.foreach_set(texels[::-1].astype(np.float32).ravel())
    made.file_format = kind
    made.save(filepath=str(path := file(suffix)))
    return path


def shown(tile, picture, linked=False, gain=1):
    """With `linked`, its alpha goes to the blue channel."""
    made = material()
    colour = texture = node(made, "TexImage", image=picture)
    if linked:
        red, green, _ = node(made, "SeparateColor", {0: texture}).outputs
        colour = node(made, "CombineColor", {0: red, 1: green, 2: texture.outputs["Alpha"]})
    scaled = node(made, "VectorMath", {0: colour, "Scale": gain}, operation="SCALE")
    return tile.square(show(made, scaled))


@images.add
def premultiplied_bytes(tile):
    path = file("png")
    Image.fromarray((with_alpha(0.5) * 255).astype(np.uint8)).save(path)
    shown(tile, load(path, alpha_mode=tile.either("PREMUL", "STRAIGHT")), linked=True)


@images.add
def premultiplied_16_bits(tile):
    mode = tile.either("PREMUL", "STRAIGHT")
    shown(tile, load(deep_png(with_alpha(0.5)), alpha_mode=mode), gain=0.4)


@images.add
def straight_16_bits_lose_the_colour_of_clear_texels(tile):
    mode = tile.either("STRAIGHT", "CHANNEL_PACKED")
    shown(tile, load(deep_png(with_alpha([1, 0, 0.6])), alpha_mode=mode), linked=True)


@images.add
def exr_is_filtered_premultiplied(tile):
    texels = with_alpha([1, 0.05, 0.6])
    texels[..., :3] *= texels[..., 3:]
    path = by_blender(texels, "OPEN_EXR", "exr")
    shown(tile, load(path, alpha_mode=tile.either("PREMUL", "STRAIGHT")), linked=True)


@images.add
def data_keeps_its_alpha_with_mode_none(tile):
    texels = with_alpha(tile.either(0.2, 1))
    shown(tile, load(deep_png(texels), "Non-Color", alpha_mode="NONE"), linked=True)


@images.add
def tiff_that_says_it_is_turned(tile):
    path = file("tif")
    Image.fromarray(np.array(tile.either(PALETTE, PALETTE[::-1]), np.uint8)).save(
        path, tiffinfo={274: 3}
    )
    shown(tile, load(path))


@images.add
def exr_over_one(tile):
    texels = with_alpha(1) * (8, 8, 8, 1)
    path = by_blender(tile.either(texels, texels.clip(0, 1)), "OPEN_EXR", "exr")
    shown(tile, load(path), gain=1 / 8)


@images.add
def packed_radiance_file(tile):
    picture = load(by_blender(with_alpha(1) * (4, 4, 4, 1), "HDR", "hdr"))
    picture.pack()
    shown(tile, picture, gain=tile.either(0.25, 1))


@images.add
def jpeg_2000(tile):
    # The format takes nothing smaller.
    texels = (
        np.asarray(Image.fromarray(np.array(PALETTE, np.uint8)).convert("RGBA").resize((32, 32)))
        / 255
    )
    shown(tile, load(by_blender(texels, "JPEG2000", "jp2")), gain=tile.either(1, 0.5))


@images.add
def udim_with_a_gap(tile):
    for number, texels in ((1001, PALETTE), (1002, PALETTE[::-1]), (1012, [[(9, 200, 90)]])):
        scenes.picture(f"wall.{number}.png", texels)
    picture = load(bpy.path.abspath("//wall.1001.png"))
    if tile.on:
        picture.source, picture.filepath_raw = "TILED", "//wall.<UDIM>.png"
        for number in (1002, 1012):
            picture.tiles.new(number)
    made = material()
    uv = mapped_uv(made, Scale=(2, 2, 1))
    tile.square(show(made, node(made, "TexImage", {0: uv}, image=picture, interpolation="Closest")))


@images.add
def frame_of_a_sequence(tile):
    picture = scenes.picture("film_001.png", PALETTE)
    scenes.picture("film_002.png", PALETTE[::-1])
    picture.source = "SEQUENCE"
    made = material()
    texture = node(made, "TexImage", image=picture)
    texture.image_user.frame_duration, texture.image_user.frame_offset = 2, int(tile.on)
    tile.square(show(made, texture))


def cards(tile, alpha_of, slopes=(0, 0, 0)):
    """One mesh of three cards, each of its own colour. The top one comes first."""
    tile.square(glowing(GREY), z=-0.5)
    made = material()
    tint = node(made, "Emission", {"Color": node(made, "VertexColor", layer_name="Tint")})
    clear(made, alpha_of(made), tint, tile.either("DITHERED", "BLENDED"))
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    points = [(x, y, slope * x - 0.02 * at) for at, slope in enumerate(slopes) for x, y in corners]
    mesh = bpy.data.meshes.new("Cards")
    mesh.from_pydata(points, [], np.arange(12).reshape(3, 4).tolist())
    mesh.uv_layers.new().uv.foreach_set("vector", np.ravel(corners * 3) / 2 + 0.5)
    mesh.materials.append(made)
    paint(scenes.add("Cards", mesh, tile.at()), "Tint", np.repeat([RED, BLUE, GOLD], 4, axis=0))


def disc(fade):
    rows, columns = np.indices((64, 64)) - 31.5
    return (255 * (0.5 + (26 - np.hypot(rows, columns)) / fade).clip(0, 1)).round()


def mask(made, texels):
    picture = scenes.picture(f"{len(bpy.data.images)}.png", texels)
    picture.colorspace_settings.name = "Non-Color"
    return node(made, "TexImage", image=picture)


@dithered.add
def grey_opacity_map(tile):
    cards(tile, lambda made: mask(made, disc(1)))


@dithered.add
def soft_alpha_of_an_image(tile):
    cards(tile, lambda made: mask(made, np.dstack([disc(40)] * 4)).outputs["Alpha"])


@dithered.add
def alpha_through_arithmetic(tile):
    cards(tile, lambda made: node(made, "Invert", {"Color": mask(made, 255 - disc(3))}))


@dithered.add
def half_clear_cards_that_cross(tile):
    cards(tile, lambda _: 0.5, slopes=(0.3, 0, -0.3))


@dithered.add
def blended_behind_dithered(tile):
    made = material()
    cards(tile, lambda _: 0.3)
    veil = clear(made, 0.6, node(made, "Emission", {"Color": (0, 0.8, 0, 1)}), "BLENDED")
    tile.square(veil, z=tile.either(-0.2, 0.2))


def flat_grid(tile, made):
    """Dense enough for levels of detail, which its shape alone would not tell apart."""
    mesh, shape = bpy.data.meshes.new("Grid"), bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    bmesh.ops.create_grid(shape, x_segments=24, y_segments=24, size=1, calc_uvs=True)
    shape.to_mesh(mesh)
    mesh.materials.append(made)
    corners = np.array([mesh.vertices[loop.vertex_index].co[:2] for loop in mesh.loops])
    return scenes.add("Grid", mesh, tile.at()), corners


def lanes(tile, name):
    made = material()
    stripes = scenes.picture(
        f"{len(bpy.data.images)}.png", [[(250, 200, 0)] * 2 + [(40, 40, 40)] * 2] * 2
    )
    uv = node(made, "UVMap", uv_map=name)
    road, corners = flat_grid(tile, show(made, node(made, "TexImage", {0: uv}, image=stripes)))
    x, y = corners.T
    across = 1.5 * x + tile.either(0.5, 0.3) * np.sin(3 * y)
    layer = road.data.uv_layers.new(name=name) if name else road.data.uv_layers[0]
    layer.uv.foreach_set("vector", np.stack([across, y], -1).ravel())


@detail.add
def lanes_of_a_flat_bend(tile):
    lanes(tile, "")


@detail.add
def lanes_by_a_second_uv_map(tile):
    lanes(tile, "Lanes")


@detail.add
def paint_on_flat_ground(tile):
    made = material()
    ground, corners = flat_grid(tile, show(made, node(made, "VertexColor", layer_name="Paint")))
    share = (np.sin(tile.either(7, 6) * np.hypot(*corners.T))[:, None] + 1) / 2
    paint(ground, "Paint", share * RED + (1 - share) * BLUE, domain="CORNER")


@detail.add
def custom_normals_on_flat_ground(tile):
    made = material()
    normal = node(made, "NewGeometry").outputs["Normal"]
    halved = {0: normal, 1: (0.5, 0.5, 0.5), 2: (0.5, 0.5, 0.5)}
    shown = show(made, node(made, "VectorMath", halved, operation="MULTIPLY_ADD"))
    ground, corners = flat_grid(tile, shown)
    tilt = 0.6 * np.sin(tile.either(7, 6) * np.hypot(*corners.T))
    ground.data.shade_smooth()
    ground.data.normals_split_custom_set(np.stack([np.sin(tilt), 0 * tilt, np.cos(tilt)], -1))


@cases(images, dithered, detail)
def test_images(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
