"""What a material reads of each object and instance, beside EEVEE's picture of it."""

import bpy
import scenes
from colours import BLUE, GOLD, GREY, RED
from hills import filled_curve, in_bands, output, scaled, shared
from likeness import Sheet, cases, geometry_node, node, show
from scattering import of_object, on_a_grid, random_colours, scatter
from scenes import material

sheet = Sheet(samples=1)
QUARTERS = [(x, y) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]


def object_info(tile):
    def build(made):
        made.pass_index = 6
        shown = [
            scaled(made, output(made, "ObjectInfo", "Location"), 0.1),
            output(made, "ObjectInfo", "Color"),
            output(made, "ObjectInfo", "Alpha"),
            scaled(made, output(made, "ObjectInfo", "Object Index"), 0.1, 0),
            scaled(made, output(made, "ObjectInfo", "Material Index"), 0.1, 0),
            output(made, "ObjectInfo", "Random"),
        ]
        return in_bands(made, tile.either(shown, shown[::-1]))

    return shared("Info", build)


def prefab_square(made, side=1):
    prefab = scenes.prefab()
    return prefab, scenes.square(side=side, material=made, into=prefab)


@sheet.add
def info_of_objects(tile):
    mesh = prefab_square(object_info(tile))[1].data
    for at, name in enumerate(("A", "Pillar.001", "Fenêtre", "柱")):
        made = scenes.add(name, mesh, tile.at(*QUARTERS[at]))
        made.color, made.pass_index = (*RED[:2], at / 3, at / 4), 2 * at


@sheet.add
def info_of_collection_instances(tile):
    prefab, square = prefab_square(object_info(tile))
    square.color, square.pass_index = GOLD, 7
    for at, place in enumerate(QUARTERS):
        made = scenes.instance(prefab, tile.at(*place))
        made.color, made.pass_index = (*BLUE[:2], at / 3, at / 4), 2 * at


@sheet.add
def random_of_a_curve(tile):
    made = material()
    filled_curve(tile, show(made, output(made, "ObjectInfo", tile.either("Random", "Alpha"))))


@sheet.add
def info_of_scattered_instances(tile):
    _, square = prefab_square(object_info(tile))
    square.color, square.pass_index = GOLD, 7
    scatter(tile, lambda tree: on_a_grid(tree, of_object(tree, square), 1)).color = BLUE


def attributes(tile, kind, names=("tint", "wear")):
    def build(made):
        read = [node(made, "Attribute", attribute_type=kind, attribute_name=each) for each in names]
        shown = [each.outputs[name] for each in read for name in ("Color", "Factor", "Alpha")]
        return in_bands(made, tile.either(shown, shown[::-1]))

    return shared(kind + names[0], build)


def with_properties(tile, made, rows):
    for place, (own, of_mesh) in zip(QUARTERS, rows, strict=True):
        square = scenes.square(at=tile.at(*place), side=1, material=made)
        for holder, values in ((square, own), (square.data, of_mesh)):
            for key, value in values.items():
                holder[key] = value


@sheet.add
def attributes_of_objects(tile):
    rows = [
        ({"tint": (0.9, 0.2, 0.1, 0.4), "wear": 0.3}, {"tint": BLUE}),
        ({"tint": (0.2, 0.7), "wear": True}, {}),
        ({"wear": "text"}, {"tint": BLUE[:3], "wear": 0.5}),
        ({"tint": (1, 0, 1), "wear": [0.5] * 5}, {}),
    ]
    with_properties(tile, attributes(tile, "OBJECT"), rows)


@sheet.add
def settings_as_attributes(tile):
    square = tile.square(attributes(tile, "OBJECT", ("color", 'data["wear"]')))
    square.color, square.data["wear"] = (*GOLD[:3], 0.5), 0.2


@sheet.add
def attributes_of_the_view_layer(tile):
    scene = bpy.context.scene
    bpy.context.view_layer["tint"], scene["tint"], scene.world["wear"] = RED, BLUE, 0.3
    tile.square(attributes(tile, "VIEW_LAYER"))


@sheet.add
def attributes_of_instancers(tile):
    prefab, square = prefab_square(attributes(tile, "INSTANCER"))
    square["tint"], square["wear"] = GREY, 0.6
    for place, tint in zip(QUARTERS, (RED, BLUE, GOLD, None), strict=True):
        made = scenes.instance(prefab, tile.at(*place))
        if tint:
            made["tint"] = tint


@sheet.add
def attributes_of_particles(tile):
    _, square = prefab_square(attributes(tile, "INSTANCER"))
    emitter = scenes.square(at=tile.at(), side=1)
    emitter.show_instancer_for_render = False
    settings = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.particle_size = 4, 1, 1
    settings.emit_from, settings.use_emit_random, settings.physics_type = "VERT", False, "NO"
    settings.render_type, settings.instance_object = "OBJECT", square
    settings.use_rotations, settings.rotation_mode = True, "GLOB_X"
    settings["tint"], emitter["tint"], emitter["wear"] = RED, BLUE, 0.3


@sheet.add
def object_attributes_of_instances(tile):
    prefab, square = prefab_square(attributes(tile, "OBJECT"), side=2)
    square["tint"] = GOLD
    made = scenes.instance(prefab, tile.at())
    made["tint"], made["wear"] = RED, 0.5


@sheet.add
def attributes_that_nodes_store(tile):
    _, square = prefab_square(attributes(tile, "INSTANCER"))

    def build(tree):
        return random_colours(
            tree, on_a_grid(tree, of_object(tree, square), 1, ids=True), "tint", 1
        )

    scatter(tile, build)["wear"] = 0.4


@sheet.add
def attributes_of_nested_instances(tile):
    _, square = prefab_square(attributes(tile, "INSTANCER"), side=0.5)

    def build(tree):
        mesh = geometry_node(tree, "ObjectInfo", {0: square}).outputs["Geometry"]
        inner = random_colours(tree, on_a_grid(tree, mesh, 0.5), "tint", 2)
        outer = random_colours(tree, on_a_grid(tree, inner, 1, ids=True), "wear", 3)
        return random_colours(tree, outer, "tint", 4)

    scatter(tile, build)


@sheet.add
def attributes_of_a_scatter_in_a_prefab(tile):
    squares, _ = prefab_square(attributes(tile, "INSTANCER"))

    def build(tree):
        source = geometry_node(tree, "CollectionInfo", {0: squares})
        return random_colours(tree, on_a_grid(tree, source, 1), "tint", 5)

    prefab = scenes.prefab()
    scenes.add("Marker", into=prefab)
    scatter(tile, build, prefab).location = (0, 0, 0)
    scenes.instance(prefab, tile.at())


@cases(sheet)
def test_instance_value(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
