"""Coordinates, and what depends on the view, beside EEVEE's picture of them."""

import numpy as np
import scenes
from colours import BLUE
from hills import STRETCHED, coordinates, filled_curve, hill, in_bands, output, scaled, shared
from likeness import Sheet, cases, feed, node, show, sun
from mathutils import Matrix
from scenes import material
from shader_nodes import clear, mapped_uv

sheet = Sheet(samples=1)
near = Sheet(samples=1, height=7)
shadowed = Sheet(lambda: sun(45, 0, angle=0), samples=2, shadows=True)


def geometry(made, name):
    return output(made, "NewGeometry", name)


@sheet.add
def object_coordinates(tile):
    made = material()
    other = scenes.add("Other")
    other.matrix_world = Matrix.Translation(tile.at(x=0.4)) @ STRETCHED.inverted()
    other.hide_render = True
    shown = [
        coordinates(made, tile.either("Object", "Generated")),
        coordinates(made, "Object", object=tile.either(other, None)),
        coordinates(made, tile.either("Normal", "Object")),
    ]
    hill(tile, in_bands(made, [scaled(made, each) for each in shown]))


def generated(tile):
    name = tile.either("Generated", "Object")
    return shared(name, lambda made: show(made, coordinates(made, name)))


@sheet.add
def generated_coordinates(tile):
    hill(tile, generated(tile))


@sheet.add
def generated_on_a_flat_mesh_with_its_own_texture_space(tile):
    mesh = tile.square(generated(tile)).data
    mesh.use_auto_texspace = False
    mesh.texspace_location, mesh.texspace_size = (0.3, 0, 0.1), (1.5, -1, 0.5)


@sheet.add
def generated_on_a_flat_mesh(tile):
    tile.square(generated(tile))


@sheet.add
def generated_by_another_mesh(tile):
    other = scenes.box(size=(4, 2, 1))
    other.hide_render = True
    tile.square(generated(tile)).data.texture_mesh = other.data


@sheet.add
def generated_by_another_mesh_under_a_modifier(tile):
    other = scenes.square(side=4)
    other.hide_render = True
    other.data.vertices[0].co.x = 0
    made = tile.square(generated(tile))
    made.data.texture_mesh = other.data
    made.modifiers.new("Displace", "DISPLACE").strength = 0.01


@sheet.add
def generated_before_a_shape_key(tile):
    made = hill(tile, generated(tile), Matrix())
    made.shape_key_add()
    key = made.shape_key_add()
    key.value = 1
    for point in key.data:
        point.co = (point.co.x**3, point.co.y, -point.co.z)


@sheet.add
def generated_through_modifiers(tile):
    made = hill(tile, generated(tile), Matrix())
    for vertex in made.data.vertices:
        vertex.co.xy = (vertex.co.x / 2 + 0.5, vertex.co.y / 2 - 0.5)
    made.modifiers.new("Displace", "DISPLACE").direction = "Z"
    made.modifiers.new("Mirror", "MIRROR")
    made.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 1, 0)
    made.modifiers.new("Subdivision", "SUBSURF").subdivision_type = "SIMPLE"


def grid_of_nodes(tile):
    made = hill(tile, generated(tile), Matrix())
    tree, _, result = scenes.geometry_nodes(made)
    grid = feed(tree.nodes.new("GeometryNodeMeshGrid"), {"Size X": 2, "Size Y": 2})
    paint = feed(tree.nodes.new("GeometryNodeSetMaterial"), {0: grid, "Material": generated(tile)})
    return tree, paint, result


@sheet.add
def generated_on_a_mesh_that_nodes_make(tile):
    tree, grid, result = grid_of_nodes(tile)
    tree.links.new(grid.outputs[0], result)


@sheet.add
def generated_on_an_instance_that_nodes_make(tile):
    tree, grid, result = grid_of_nodes(tile)
    instance = feed(tree.nodes.new("GeometryNodeGeometryToInstance"), {0: grid})
    tree.links.new(instance.outputs[0], result)


@sheet.add
def generated_on_a_mesh_that_nodes_move(tile):
    made = hill(tile, generated(tile), Matrix())
    tree, given, result = scenes.geometry_nodes(made)
    inputs = {0: given, "Rotation": (0, 0, np.pi / 2), "Scale": (1, 1, 0.3)}
    tree.links.new(feed(tree.nodes.new("GeometryNodeTransform"), inputs).outputs[0], result)


@sheet.add
def generated_on_a_curve(tile):
    filled_curve(tile, generated(tile))


@sheet.add
def constants_of_eevee(tile):
    made = material()
    shown = [
        geometry(made, "Pointiness"),
        geometry(made, "Random Per Island"),
        output(made, "LightPath", "Is Camera Ray"),
        output(made, "LightPath", "Is Glossy Ray"),
        output(made, "ParticleInfo", "Random"),
        output(made, "HairInfo", "Is Strand"),
    ]
    tile.square(in_bands(made, tile.either(shown, shown[::-1])))


@near.add
def camera_coordinates(tile):
    made = material()
    shown = [
        scaled(made, coordinates(made, "Camera"), (0.15, 0.15, 0.7), (0.5, 0.5, -4.1)),
        coordinates(made, "Window"),
        scaled(made, coordinates(made, "Reflection")),
        scaled(made, geometry(made, "Incoming"), (1, 1, 0.5)),
    ]
    hill(tile, in_bands(made, tile.either(shown, shown[::-1])))


@near.add
def camera_data(tile):
    made = material()
    shown = [
        scaled(made, output(made, "CameraData", "View Vector"), (1, 1, 0.3)),
        scaled(made, output(made, "CameraData", "View Z Depth"), 0.5, -2.9),
        scaled(made, output(made, "CameraData", "View Distance"), 0.5, -2.9),
        scaled(made, output(made, "LightPath", "Ray Length"), 0.5, -2.9),
    ]
    hill(tile, in_bands(made, tile.either(shown, shown[::-1])))


def sides(tile):
    def build(made):
        shown = [
            scaled(made, geometry(made, tile.either("True Normal", "Normal"))),
            scaled(made, coordinates(made, "Normal")),
            geometry(made, tile.either("Backfacing", "Pointiness")),
        ]
        return in_bands(made, shown)

    return shared("Sides", build)


@near.add
def geometry_from_the_front(tile):
    hill(tile, sides(tile), cells=2)


@near.add
def geometry_from_behind(tile):
    hill(tile, sides(tile), cells=2, behind=True)


def glancing(tile):
    def build(made):
        shown = [
            output(made, "Fresnel", 0, {"IOR": tile.either(1.8, 4)}),
            output(made, "Fresnel", 0, {"IOR": 0.7, "Normal": coordinates(made, "Object")}),
            output(made, "LayerWeight", "Fresnel", {"Blend": tile.either(0.3, 0.8)}),
            output(made, "LayerWeight", "Facing", {"Blend": 0.2}),
            output(made, "LayerWeight", "Facing", {"Blend": 0.5}),
            output(made, "LayerWeight", "Facing", {"Blend": tile.either(0.8, 0.5)}),
        ]
        return in_bands(made, shown)

    return shared("Glancing", build)


@near.add
def fresnel_and_layer_weight(tile):
    hill(tile, glancing(tile))


@near.add
def fresnel_and_layer_weight_from_behind(tile):
    hill(tile, glancing(tile), behind=True)


def transformed(tile, kind, gain):
    made = material()
    given = mapped_uv(made, Location=(-0.4, -0.5, 0.5))
    spaces = ("WORLD", "OBJECT", "CAMERA")
    pairs = [(a, b) for a in spaces for b in spaces if a != b]
    shown = [
        node(made, "VectorTransform", {0: given}, vector_type=kind, convert_from=a, convert_to=b)
        for a, b in tile.either(pairs, pairs[::-1])
    ]
    hill(tile, in_bands(made, [scaled(made, each, gain) for each in shown]))


@near.add
def transformed_points(tile):
    transformed(tile, "POINT", 0.06)


@near.add
def transformed_vectors(tile):
    transformed(tile, "VECTOR", 0.4)


@near.add
def transformed_normals(tile):
    transformed(tile, "NORMAL", 0.5)


def under_a_roof(tile, alpha):
    """The roof covers half of the tile, and its shadow would fall on the other half."""
    tile.square(shared("Floor", lambda made: show(made, node(made, "BsdfDiffuse"))))
    made = material()
    glow = node(made, "Emission", {"Color": BLUE})
    roof = tile.square(clear(made, alpha(made), glow, "DITHERED"), z=1)
    roof.location.y -= 0.5
    roof.scale.y = 0.5


@shadowed.add
def no_shadow_by_light_path(tile):
    ray = "Is Camera Ray"
    under_a_roof(tile, lambda made: tile.either(output(made, "LightPath", ray), 1))


@shadowed.add
def only_a_shadow_by_light_path(tile):
    ray = "Is Shadow Ray"
    under_a_roof(tile, lambda made: tile.either(output(made, "LightPath", ray), 0))


@cases(sheet, near, shadowed)
def test_input(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
