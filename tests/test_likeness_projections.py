"""Image projections and cubic filtering, beside EEVEE's picture of them."""

import scenes
from colours import PALETTE
from hills import MIRRORED, STRETCHED, coordinates, hill, in_bands, scaled
from likeness import Sheet, cases, node, show
from scenes import material
from shader_nodes import image, mapped_uv

sheet = Sheet(samples=1)
# Large, since on Mesa EEVEE draws a grey line along each edge of a triangle here.
outlined = Sheet(samples=8, pixels=256)


def boxed(tile, blend, pose, **options):
    """On Mesa, EEVEE's derivatives of Object coordinates are wrong along each triangle's edges, and
    so are its mips. Cubic filtering uses neither."""
    made = material()
    inputs = {"Vector": coordinates(made, "Object")}
    settings = {"projection": tile.either("BOX", "FLAT"), "projection_blend": blend}
    shown = image(made, inputs=inputs, interpolation="Cubic", **settings)
    hill(tile, show(made, shown), pose, **options)


@sheet.add
def box_projection(tile):
    boxed(tile, 0, STRETCHED)


@sheet.add
def blended_box_on_a_mirrored_object(tile):
    boxed(tile, 0.3, MIRRORED)


@sheet.add
def wholly_blended_box_from_behind(tile):
    boxed(tile, 1, STRETCHED, behind=True)


@outlined.add
def blocked_out_with_a_linear_box(tile):
    made = material()
    inputs = {"Vector": coordinates(made, "Object")}
    shown = image(made, inputs=inputs, projection=tile.either("BOX", "FLAT"))
    block = scenes.box(at=tile.at(), size=(1.2, 0.8, 1), material=show(made, shown))
    block.rotation_euler, block.scale = (0.9, 0.5, 0.3), (1, 1.3, -0.8)
    tile.square(made, z=-0.01)


@sheet.add
def linear_box_on_generated_coordinates(tile):
    made = material()
    inputs = {"Vector": coordinates(made, "Generated")}
    shown = image(made, inputs=inputs, projection=tile.either("BOX", "FLAT"), projection_blend=0.2)
    hill(tile, show(made, shown))


@sheet.add
def sphere_and_tube_projections(tile):
    made = material()
    inputs = {"Vector": scaled(made, coordinates(made, "Object"), 0.6)}
    kinds = tile.either(("SPHERE", "TUBE"), ("TUBE", "SPHERE"))
    hill(tile, in_bands(made, [image(made, inputs=inputs, projection=each) for each in kinds]))


@sheet.add
def cubic_filtering(tile):
    made = material()
    inputs = {"Vector": mapped_uv(made, Location=(-0.2, -0.3, 0), Scale=(1.4, 1.6, 1))}
    shown = [
        image(made, inputs=inputs, interpolation=tile.either(how, "Linear"), extension=extension)
        for how, extension in (("Cubic", "REPEAT"), ("Smart", "EXTEND"), ("Cubic", "CLIP"))
    ]
    tile.square(in_bands(made, shown))


@sheet.add
def environment_textures(tile):
    made = material()
    picture = scenes.picture("around.png", PALETTE)
    inputs = {"Vector": coordinates(made, "Object")}
    kinds = ("EQUIRECTANGULAR", "MIRROR_BALL")
    shown = [
        node(made, "TexEnvironment", inputs, image=picture, projection=each)
        for each in tile.either(kinds, kinds[::-1])
    ]
    shown.append(node(made, "TexEnvironment", image=picture))
    hill(tile, in_bands(made, shown))


@cases(sheet, outlined)
def test_projection(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
