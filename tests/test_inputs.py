"""What the inputs of materials cost, when they are refused, and how they fare on bodies, impostors
and at the view's edge. The likeness tests compare their values with EEVEE's."""

import bpy
import numpy as np
import programs
import pytest
import scenes
from colours import BLUE, GOLD, RED, srgb
from hills import in_bands, output, scaled
from likeness import Error, Tile, feed, geometry_node, node, show
from open_level import bake, from_above, is_all
from scattering import bush, of_object, on_a_grid, random_colours, scatter
from scenes import material, principled
from shader_nodes import displace


def showing(kind, name, **settings):
    made = material()
    return show(made, output(made, kind, name, **settings))


def errors():
    findings = programs.bake_open_scene()["findings"]
    return [each["message"] for each in findings if each["level"] == "error"]


def test_only_what_a_material_reads_is_extracted_and_stored(level):
    def extras():
        seen = []
        programs.bake_open_scene(seen.append)
        layers = [each["name"] for each in seen[0]["geometries"][0]["layers"]]
        values = [each["kind"] for each in seen[0]["supplement"]["shading"]["instance_values"]]
        archive = max(level.parent.glob("baked/*.hbs"), key=lambda path: path.stat().st_mtime_ns)
        return layers, values, b"inst" in archive.read_bytes()[:256]

    made = material()
    scenes.square(material=made)
    info, normal = node(made, "ObjectInfo"), node(made, "NormalMap")
    assert extras() == (["UVMap"], [], False)
    feed(principled(made), {"Roughness": info.outputs["Random"], "Normal": normal})
    assert extras() == (["UVMap", ".hulken_tangents:"], ["random"], True)


def test_a_body_keeps_its_colour_and_the_coordinates_of_itself_and_its_child(level):
    child = scenes.add("Child", at=(1, 0.5, 0))
    made = material()
    shown = [output(made, "TexCoord", "Object", object=each) for each in (None, child)]
    in_bands(made, [*(scaled(made, each, 0.1) for each in shown), output(made, "ObjectInfo", 1)])
    child.parent = box = scenes.box(at=(2, 1, 0), size=(9, 8, 7), material=made)
    box.rotation_euler, box.scale, box.color = (0.5, 0.8, 0.3), (1, 0.7, 1.2), GOLD
    still = from_above(bake())
    scenes.rigid_body(box)
    assert len(np.unique(still)) > 50
    assert Error.between(from_above(bake()), still).mean < 0.1


def test_coordinates_from_a_body_are_refused_on_any_other_mesh(level):
    box = scenes.box("Crate", at=(0, 4, 1))
    scenes.square(material=showing("TexCoord", "Object", object=box))
    assert errors() == []
    scenes.rigid_body(box)
    [error] = errors()
    assert 'from "Crate", which moves in the game' in error


def test_a_sixth_value_of_the_object_is_refused(level):
    for count, refused in ((5, 0), (6, 1)):
        made = material()
        names = [f"value {at}" for at in range(count)]
        read = [node(made, "Attribute", attribute_type="OBJECT", attribute_name=it) for it in names]
        scenes.square(material=in_bands(made, read))
        assert len(errors()) == refused


def test_a_value_that_is_not_finite_is_refused(level):
    made = showing("Attribute", "Color", attribute_type="OBJECT", attribute_name="wear")
    scenes.square(material=made)["wear"] = float("inf")
    [error] = errors()
    assert '"wear" that is not finite' in error


def test_an_attribute_of_instances_that_share_an_id_is_refused(level):
    made = showing("Attribute", "Color", attribute_type="INSTANCER", attribute_name="tint")
    square = scenes.square(material=made, into=scenes.prefab())

    def build(tree):
        instances = on_a_grid(tree, of_object(tree, square), 50)
        same = tree.nodes.new("FunctionNodeInputInt")
        alike = geometry_node(tree, "SetID", {0: instances, "ID": same})
        return random_colours(tree, alike, "tint", 1)

    scatter(Tile(np.zeros(3), True), build)
    [error] = errors()
    assert "cannot trace to its instance" in error


@pytest.mark.parametrize("method", ["DITHERED", "BLENDED"])
def test_each_of_many_instances_keeps_its_own_colour(level, method):
    made = material(base_color=(0, 0, 0, 1), specular_ior_level=0, emission_strength=1, alpha=0.999)
    made.surface_render_method = method
    feed(principled(made), {"Emission Color": output(made, "ObjectInfo", "Color")})
    mesh = scenes.square(side=1, material=made, into=scenes.prefab()).data
    # With an odd number of plain instances before them, their own do not start on a whole stride.
    scenes.square(at=(0, 0, -1), side=1)
    colours = np.random.default_rng(1).uniform(0.1, 1, (20, 20, 3))
    for row, column in np.ndindex(20, 20):
        square = scenes.add("Square", mesh, (column - 9.5, 9.5 - row, 0))
        square.color = (*colours[row, column], 1)
        square.scale.x = (-1) ** row
    assert is_all(from_above(bake(), size=(80, 80))[1::4, 1::4], srgb(colours))


def test_a_mesh_that_is_displaced_into_view_is_drawn_and_collides_where_it_was(level):
    made = material()
    show(made, node(made, "Emission", {"Color": RED}))
    mask = node(made, "TexImage", image=scenes.picture("white.png", [[(255, 255, 255)]]))
    mask.interpolation = "Cubic"
    push = node(made, "CombineXYZ", {0: mask})
    inputs = {"Vector": push, "Midlevel": 0, "Scale": -50}
    displace(made, node(made, "VectorDisplacement", inputs, space="OBJECT"), "BOTH")
    scenes.square(at=(100, 0, 0), side=11, material=made).scale = (2, 2, 2)
    baked = bake()
    assert is_all(from_above(baked), srgb(RED[:3]))
    solid = from_above(baked, "--view=collision")
    assert is_all(solid, solid[0, 0])
    assert not is_all(
        programs.screenshot(baked, "--view=collision", eye=(100, 0, 10), look_at=(100, 0, 0))[
            32, 32
        ],
        solid[0, 0],
    )


def test_a_mesh_that_a_float_image_displaces_into_view_is_drawn(level):
    image = bpy.data.images.new("Far", 1, 1, float_buffer=True)
    image.generated_color = (5, 0, 0, 1)
    red = image.pixels[0]
    assert red >= 5
    made = material()
    show(made, node(made, "Emission", {"Color": RED}))
    inputs = {"Vector": node(made, "TexImage", image=image), "Midlevel": 0, "Scale": -20}
    displace(made, node(made, "VectorDisplacement", inputs, space="WORLD"), "BOTH")
    scenes.square(at=(20 * red, 0, 0), side=22, material=made)
    assert is_all(from_above(bake()), srgb(RED[:3]))


def thicket(glow):
    """Pictures of 15 bushes, with and without a sixteenth out of view that earns them impostors."""
    mesh = bush()
    made = mesh.materials[0]
    # So small an image is a cut-out only if it is not filtered.
    made.node_tree.nodes["Image Texture"].interpolation = "Closest"
    feed(principled(made), {"Emission Color": glow(made), "Emission Strength": 1})
    for at in range(15):
        plant = scenes.add("Bush", mesh, (at % 4 * 5 - 7.5, at // 4 * 5 - 7.5, 0))
        plant.color = (RED, BLUE, GOLD)[at % 3]
    view = {"eye": (0, 0, 100), "look_at": (0, 0, 0), "size": (96, 96)}
    meshes = programs.screenshot(bake(), "--fov=11.5", **view)
    scenes.add("Bush", mesh, (50, 0, 0))
    return meshes, programs.screenshot(bake(), "--fov=11.5", **view)


def test_impostors_are_tinted_by_their_instances(level):
    def glow(made):
        info = node(made, "ObjectInfo").outputs
        inputs = {0: info["Random"], 6: info["Color"], 7: scaled(made, info["Location"], 0.05)}
        return node(made, "Mix", inputs, data_type="RGBA")

    meshes, cards = thicket(glow)
    assert np.abs(meshes - cards).max() > 24, "they are not impostors"
    cells = [each.reshape(4, 24, 4, 24, 3).mean(axis=(1, 3)) for each in (meshes, cards)]
    assert np.ptp(cells[0][1:], axis=(0, 1)).min() > 8
    assert np.abs(cells[0] - cells[1]).max() < 4


def test_a_plant_that_reads_what_no_picture_holds_stays_a_mesh(level):
    meshes, others = thicket(lambda made: output(made, "NewGeometry", "True Normal"))
    assert meshes.max() > 100
    assert np.array_equal(meshes, others)
