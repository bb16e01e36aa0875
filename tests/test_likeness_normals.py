"""Tangents, normal maps, bump and displacement, beside EEVEE's picture. Most tiles show the normal
as a colour, which hides less than lighting it would."""

import bpy
import bmesh
import numpy as np
from colours import GOLD
from hills import MIRRORED, STRETCHED, TURNED, hill, in_bands, output, scaled, shared
from likeness import Sheet, cases, node, show, sun
from PIL import Image
from scenes import add, material
from shader_nodes import displace, image, mapped_uv

sheet = Sheet(lambda: sun(35, 30, energy=2.5), samples=1)
TILTED = (0.85, 0.25, 0.8, 1)


def directions(made, vectors):
    return in_bands(made, [scaled(made, each) for each in vectors])


def swirl_uvs(made, name):
    """Adds a UV map that is turned more the further along it is, and mirrored in one half."""
    uvs = np.array([each.vector for each in made.data.uv_layers[0].uv])
    u, v = np.abs(uvs[:, 1] - 0.5), uvs[:, 0]
    turned = np.stack([(u + 0.3) * np.cos(2 * v), (u + 0.3) * np.sin(2 * v)], -1)
    made.data.uv_layers.new(name=name).uv.foreach_set("vector", turned.ravel())
    return made


def mapped(tile):
    def build(made):
        inputs = {"Color": TILTED, "Strength": tile.either(1, 0)}
        return directions(
            made, [node(made, "NormalMap", inputs, uv_map=each) for each in ("Swirl", "")]
        )

    return shared("Mapped", build)


@sheet.add
def normal_map_on_few_faces(tile):
    swirl_uvs(hill(tile, mapped(tile), TURNED, cells=4), "Swirl")


@sheet.add
def normal_map_on_a_stretched_mirrored_object(tile):
    swirl_uvs(hill(tile, mapped(tile), MIRRORED, cells=4), "Swirl")


@sheet.add
def normal_map_from_behind(tile):
    swirl_uvs(hill(tile, mapped(tile), STRETCHED, cells=4, behind=True), "Swirl")


@sheet.add
def normal_map_on_ngons(tile):
    mesh = swirl_uvs(hill(tile, mapped(tile), TURNED, cells=4, height=0.4), "Swirl").data
    shape = bmesh.new()
    shape.from_mesh(mesh)
    faces = list(shape.faces)
    for at in (0, 5, 10):
        bmesh.utils.face_join(faces[at : at + 2])
    bmesh.ops.triangulate(shape, faces=faces[12:])
    shape.to_mesh(mesh)


@sheet.add
def normal_map_with_no_uv_map(tile):
    made = material()
    normal = node(made, "NormalMap", {"Color": TILTED, "Strength": tile.either(1, 0)})
    mesh = hill(tile, show(made, scaled(made, normal)), TURNED).data
    mesh.uv_layers.remove(mesh.uv_layers[0])


@sheet.add
def normal_map_with_a_missing_uv_map(tile):
    made = material()
    inputs = {"Color": TILTED, "Strength": tile.either(1, 0)}
    hill(tile, show(made, scaled(made, node(made, "NormalMap", inputs, uv_map="Absent"))))


def in_spaces(tile):
    def build(made):
        inputs = {"Color": TILTED, "Strength": tile.either(0.7, 0)}
        spaces = ("OBJECT", "WORLD", "BLENDER_OBJECT", "BLENDER_WORLD")
        shown = [node(made, "NormalMap", inputs, space=each) for each in spaces]
        shown += [
            node(made, "NormalMap", inputs, space=each, convention="DIRECTX")
            for each in spaces[1:3]
        ]
        return directions(made, shown)

    return shared("Spaces", build)


@sheet.add
def normal_maps_in_other_spaces(tile):
    hill(tile, in_spaces(tile))


@sheet.add
def normal_maps_in_other_spaces_from_behind(tile):
    hill(tile, in_spaces(tile), behind=True)


def tangents(tile):
    def build(made):
        shown = [node(made, "Tangent", axis=each) for each in "XYZ"]
        shown.append(output(made, "NewGeometry", "Tangent"))
        shown += [
            node(made, "Tangent", direction_type="UV_MAP", uv_map=each) for each in ("", "Swirl")
        ]
        return directions(made, tile.either(shown, shown[::-1]))

    return shared("Tangents", build)


@sheet.add
def tangent_nodes(tile):
    swirl_uvs(hill(tile, tangents(tile)), "Swirl")


@sheet.add
def tangent_nodes_from_behind(tile):
    swirl_uvs(hill(tile, tangents(tile), STRETCHED, behind=True), "Swirl")


def ripples(side):
    x, y = np.meshgrid(*[np.linspace(0, 2 * np.pi, side, endpoint=False)] * 2)
    return 0.5 + 0.5 * np.sin(x) * np.sin(y + 1)


def waves(made, inputs=None, **settings):
    """In sRGB, since Mesa filters other bytes to eight bits, which leaves EEVEE's bump as noise."""
    return image(made, 255 * ripples(32), inputs=inputs, **settings)


def bowl(made, name="Generated"):
    """A smooth height that needs no image. On Mesa, EEVEE's derivatives of whatever involves the
    object's matrix are wrong along each triangle's edges, so Object coordinates cannot be used."""
    place = output(made, "TexCoord", name)
    return node(made, "VectorMath", {0: place, 1: place}, operation="DOT_PRODUCT")


def bumps(tile):
    def build(made):
        def bump(height, invert=False, **inputs):
            inputs = {"Height": height, "Distance": tile.either(0.5, 0), **inputs}
            return node(made, "Bump", inputs, invert=invert)

        shown = [
            bump(bowl(made)),
            bump(bowl(made), invert=True, Strength=0.6),
            bump(bowl(made, "UV"), Normal=node(made, "NormalMap", {"Color": TILTED})),
            node(made, "Bevel", {"Normal": bump(bowl(made, "UV"), Normal=bump(bowl(made)))}),
        ]
        return directions(made, shown)

    return shared("Bumps", build)


@sheet.add
def bump(tile):
    hill(tile, bumps(tile))


@sheet.add
def bump_from_behind(tile):
    hill(tile, bumps(tile), STRETCHED, behind=True)


def bumped(tile, width, height, distance=0.3):
    made = material()
    inputs = {"Height": height(made), "Distance": tile.either(distance, 0), "Filter Width": width}
    hill(tile, show(made, scaled(made, node(made, "Bump", inputs))))


@sheet.add
def bump_from_an_image(tile):
    bumped(tile, 0.1, waves)


@sheet.add
def bump_from_a_large_image_of_sixteen_bits(tile):
    """It spans so few levels that eight bits would leave terraces."""
    path = bpy.path.abspath("//deep.png")
    Image.fromarray((ripples(256) * 1000).astype(np.uint16)).save(path)
    picture = bpy.data.images.load(path)
    picture.colorspace_settings.name = "Non-Color"
    bumped(tile, 0.1, lambda made: node(made, "TexImage", image=picture), distance=20)


@sheet.add
def wide_bump_from_a_box_projection(tile):
    def height(made):
        place = output(made, "TexCoord", "Generated")
        return waves(made, {"Vector": place}, projection="BOX", projection_blend=0.4)

    bumped(tile, 1.5, height)


@sheet.add
def bump_from_noise(tile):
    """With no Vector linked, a texture takes Generated coordinates."""
    inputs = {"Scale": 3, "Detail": 1}
    bumped(tile, 0.1, lambda made: node(made, "TexNoise", inputs), distance=0.6)


@sheet.add
def displacement_as_lit_bump(tile):
    made = material(base_color=GOLD)
    inputs = {"Height": bowl(made), "Scale": tile.either(1, 0)}
    offset = node(made, "Displacement", inputs, space="WORLD")
    hill(tile, displace(made, offset, "BUMP"))


def normals_and_places(made):
    shown = [
        output(made, "NewGeometry", "Normal"),
        node(made, "NormalMap", {"Color": TILTED}),
        node(made, "NormalMap", {"Color": TILTED}, base="ORIGINAL"),
        output(made, "TexCoord", "Object"),
    ]
    return directions(made, shown)


@sheet.add
def displacement_as_bump_from_behind(tile):
    made = normals_and_places(material())
    inputs = {"Height": bowl(made), "Scale": tile.either(1, 0)}
    offset = node(made, "Displacement", inputs, space="WORLD")
    hill(tile, displace(made, offset, "BUMP"), behind=True)


def cushion(made):
    """From 0 at the tile's edges, which must stay in place, to 1 in its middle."""
    u, v, _ = node(made, "SeparateXYZ", {0: mapped_uv(made)}).outputs
    height = 16
    for each in (u, v):
        rest = node(made, "Math", {0: 1, 1: each}, operation="SUBTRACT")
        for factor in (each, rest):
            height = node(made, "Math", {0: height, 1: factor}, operation="MULTIPLY")
    return height


def moved(tile, method, height, space):
    made = normals_and_places(material())
    offset = node(made, "Displacement", {"Height": height, "Scale": cushion(made)}, space=space)
    hill(tile, displace(made, offset, tile.either(method, "BUMP")), cells=12, height=0.3)


@sheet.add
def true_displacement(tile):
    moved(tile, "BOTH", 1, "OBJECT")


@sheet.add
def true_displacement_in_world_space(tile):
    moved(tile, "DISPLACEMENT", 0, "WORLD")


def moved_by_a_vector(tile, space):
    made = normals_and_places(material())
    colour = node(made, "RGB")
    colour.outputs[0].default_value = (0.35, 0.6, 0, 1)
    inputs = {"Vector": colour, "Midlevel": 0.2, "Scale": cushion(made)}
    offset = node(made, "VectorDisplacement", inputs, space=space)
    hill(tile, displace(made, offset, tile.either("BOTH", "BUMP")), cells=12, height=0.3)


@sheet.add
def vector_displacement_in_tangent_space(tile):
    moved_by_a_vector(tile, "TANGENT")


@sheet.add
def vector_displacement_in_object_space(tile):
    moved_by_a_vector(tile, "OBJECT")


alone = Sheet(samples=1)


@alone.add
def bump_on_object_coordinates(tile):
    """It is one triangle, since EEVEE on Mesa draws lines along the edges of those."""
    made = material()
    height = node(made, "TexNoise", {"Vector": output(made, "TexCoord", "Object"), "Scale": 1})
    inputs = {"Height": height, "Distance": tile.either(0.5, 0)}
    mesh = bpy.data.meshes.new("Triangle")
    mesh.from_pydata([(-9, -5, 0), (9, -5, 0), (0, 9, 0)], [], [(0, 1, 2)])
    mesh.materials.append(show(made, scaled(made, node(made, "Bump", inputs))))
    triangle = add("Triangle", mesh, tile.at())
    triangle.rotation_euler, triangle.scale = (0.3, 0.2, 0.5), (1.5, 0.8, 1)


@cases(sheet, alone)
def test_normal(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
