"""Each thing that a material can do, beside EEVEE's picture of it."""

import bpy
import numpy as np
import scenes
from colours import BLACK, BLUE, GOLD, GREY, PALETTE, RED, WHITE
from likeness import Sheet, cases, feed, node, show, sun
from mathutils import Matrix
from scenes import material, principled
from shader_nodes import clear, glowing, image, mapped_uv, mix, paint

lit = Sheet(lambda: sun(35, 30, energy=2.5), samples=32)
# A colour that is wired to the output needs no light, and EEVEE compiles it sooner.
unlit = Sheet(samples=16)


@lit.add
def base_colour(tile):
    tile.dome(material(base_color=tile.either(RED, GREY)))


@lit.add
def metallic(tile):
    tile.dome(material(base_color=GOLD, metallic=tile.either(1, 0)))


@lit.add
def half_metallic(tile):
    tile.dome(material(base_color=BLUE, metallic=tile.either(0.5, 0), roughness=0.4))


@lit.add
def rough_metal(tile):
    tile.dome(material(base_color=GOLD, metallic=1, roughness=tile.either(0.9, 0.5)))


@lit.add
def rough_metal_that_scatters_once(tile):
    made = material(base_color=GOLD, metallic=1, roughness=1)
    principled(made).distribution = tile.either("GGX", "MULTI_GGX")
    tile.dome(made)


@lit.add
def smooth_metal(tile):
    tile.dome(material(base_color=GOLD, metallic=1, roughness=tile.either(0.25, 0.5)))


@lit.add
def roughness(tile):
    tile.dome(material(base_color=(0.02, 0.02, 0.1, 1), roughness=tile.either(0.3, 0.6)))


@lit.add
def ior(tile):
    tile.dome(material(base_color=(0.1, 0.02, 0.02, 1), ior=tile.either(2.5, 1.5)))


@lit.add
def specular_level(tile):
    tile.dome(material(base_color=BLACK, specular_ior_level=tile.either(1, 0.5)))


@lit.add
def emission(tile):
    tile.dome(material(base_color=GREY, emission_color=BLUE, emission_strength=tile.either(0.7, 0)))


@lit.add
def inputs_that_eevee_ignores(tile):
    """The game bakes these without a word, so EEVEE must not show them."""
    made = material(base_color=GOLD, metallic=0.5, anisotropic=1, diffuse_roughness=1)
    tile.dome(made if tile.on else material())


@lit.add
def base_colour_and_emission_from_images(tile):
    made = material(emission_strength=0.3)
    if tile.on:
        glow = image(made, PALETTE[::-1])
        feed(principled(made), {"Base Color": image(made), "Emission Color": glow})
    tile.dome(made)


@lit.add
def numbers_from_image_channels(tile):
    made = material(base_color=GOLD)
    texels = np.array(PALETTE) * (1, 0.6, 1) + (0, 90, 0)
    red, green, blue = node(made, "SeparateColor", {0: image(made, texels, data=True)}).outputs
    if tile.on:
        ior = node(made, "Math", {0: red, 1: 1.2})
        inputs = {"Specular IOR Level": red, "IOR": ior, "Roughness": green, "Metallic": blue}
        feed(principled(made), inputs)
    tile.dome(made)


def bumpy(tile, strength=1, **settings):
    made = material(base_color=GREY)
    x, y = np.meshgrid(*[np.linspace(0, 2 * np.pi, 16, endpoint=False)] * 2)
    normals = np.stack([0.7 * np.sin(x), 0.7 * np.sin(y + 1), np.ones_like(x)], -1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    inputs = {"Color": image(made, normals * 127.5 + 128, data=True), "Strength": strength}
    if tile.on:
        feed(principled(made), {"Normal": node(made, "NormalMap", inputs, **settings)})
    return made


@lit.add
def normal_map(tile):
    tile.dome(bumpy(tile))


@lit.add
def weak_directx_normal_map(tile):
    tile.square(bumpy(tile, 0.6, convention="DIRECTX"))


@lit.add
def normal_map_on_a_mirrored_instance(tile):
    tile.square(bumpy(tile, 1.5)).scale.x = -1


@lit.add
def normal_map_from_behind(tile):
    tile.square(bumpy(tile)).rotation_euler.x = np.pi


@lit.add
def diffuse_shader(tile):
    made = material(base_color=(0.05, 0.01, 0.01, 1))
    if tile.on:
        show(made, node(made, "BsdfDiffuse", {"Color": (0.05, 0.01, 0.01, 1), "Roughness": 1}))
    tile.dome(made)


@lit.add
def mix_and_add_shaders(tile):
    made = material(base_color=RED)
    # EEVEE takes one of the two for each sample, so colours far apart would be noisy.
    diffuse = node(made, "BsdfDiffuse", {"Color": (0.45, 0.3, 0.1, 1)})
    mixed = node(made, "MixShader", {0: tile.either(0.6, 0), 1: principled(made), 2: diffuse})
    glow = node(made, "Emission", {"Color": GOLD, "Strength": 0.1})
    tile.dome(show(made, node(made, "AddShader", {0: mixed, 1: glow})))


@lit.add
def lit_and_blended(tile):
    tile.square(glowing(BLUE), z=-0.02)
    made = material(base_color=GOLD, alpha=tile.either(0.4, 1))
    made.surface_render_method = "BLENDED"
    tile.dome(made)


@unlit.add
def emission_shader(tile):
    made = material()
    inputs = {"Color": GOLD, "Strength": tile.either(0.4, 1)}
    tile.square(show(made, node(made, "Emission", inputs)))


@unlit.add
def colour_wired_to_the_output(tile):
    made = material()
    colour = node(made, "RGB")
    colour.outputs[0].default_value = RED
    tile.square(show(made, colour) if tile.on else made)


def filtered(tile, with_it, without):
    made = material()
    texels = np.array(PALETTE)[:2, :2]
    tile.square(show(made, image(made, texels, interpolation=tile.either(with_it, without))))


@unlit.add
def linear_filtering(tile):
    filtered(tile, "Linear", "Closest")


@unlit.add
def closest_filtering(tile):
    filtered(tile, "Closest", "Linear")


def extended(tile, with_it, without="REPEAT"):
    made = material()
    uv = mapped_uv(made, Location=(-0.5, -0.5, 0), Scale=(2, 2, 1))
    shown = image(made, inputs={"Vector": uv}, extension=tile.either(with_it, without))
    tile.square(show(made, shown))


@unlit.add
def repeat(tile):
    extended(tile, "REPEAT", "EXTEND")


@unlit.add
def extend(tile):
    extended(tile, "EXTEND")


@unlit.add
def clip(tile):
    extended(tile, "CLIP")


@unlit.add
def mirror(tile):
    extended(tile, "MIRROR")


def moved(tile, kind):
    made = material()
    uv = mapped_uv(made, kind, Location=(0.3, 0.1, 0), Rotation=(0.3, 0.2, 1), Scale=(1.2, 0.8, 1))
    tile.square(show(made, image(made, inputs=tile.either({"Vector": uv}, {}))))


@unlit.add
def point_mapping(tile):
    moved(tile, "POINT")


@unlit.add
def texture_mapping(tile):
    moved(tile, "TEXTURE")


@unlit.add
def second_uv_map(tile):
    made = material()
    uv = node(made, "UVMap", uv_map=tile.either("Second", ""))
    mesh = tile.square(show(made, image(made, inputs={"Vector": uv}))).data
    mesh.uv_layers.new(name="Second").uv.foreach_set("vector", [0.6, 0, 0.6, 1, 0, 1, 0, 0])


@unlit.add
def colour_attribute(tile):
    made = material()
    square = tile.square(show(made, node(made, "VertexColor", layer_name="Paint")))
    paint(square, "Other", [GREY] * 4)
    paint(square, "Paint", tile.either([RED, BLUE, GOLD, WHITE], [GREY] * 4))


@unlit.add
def byte_colours_on_corners(tile):
    made = material()
    square = tile.square(show(made, node(made, "VertexColor")))
    paint(square, "Paint", tile.either([BLUE, RED, GREY, GOLD], [GREY] * 4), "BYTE_COLOR", "CORNER")
    square.data.color_attributes.render_color_index = 0


def missing(tile, kind, output, **settings):
    made = material()
    absent = node(made, kind, **settings).outputs[output]
    tile.square(show(made, mix(made, 0.5, tile.either(absent, BLUE), RED)))


@unlit.add
def missing_colour_attribute(tile):
    missing(tile, "VertexColor", "Color", layer_name="Absent")


@unlit.add
def missing_default_colour_attribute(tile):
    missing(tile, "VertexColor", "Color")


@unlit.add
def alpha_of_a_missing_attribute(tile):
    missing(tile, "Attribute", "Alpha", attribute_name="Absent")


@unlit.add
def tint(tile):
    made = material()
    tile.square(show(made, mix(made, tile.either(0.9, 0), image(made), GOLD, "MULTIPLY")))


@unlit.add
def mix_by_an_attribute(tile):
    made = material()
    weight = node(made, "Attribute", attribute_name="Weight").outputs["Factor"]
    square = tile.square(show(made, mix(made, tile.either(weight, 0), image(made), BLUE)))
    square.data.attributes.new("Weight", "FLOAT", "POINT").data.foreach_set("value", [0, 1, 1, 0.2])


@unlit.add
def mix_by_an_image(tile):
    made = material()
    mask = image(made, [[0, 255], [200, 40]], data=True)
    tile.square(show(made, mix(made, tile.either(mask, 0), image(made), RED)))


@unlit.add
def blend_modes(tile):
    made = material()
    colour, other = image(made), image(made, PALETTE[::-1])
    for mode in ("OVERLAY", "SCREEN", "DIFFERENCE", "LIGHTEN", "SUBTRACT", "DARKEN", "ADD"):
        colour = mix(made, tile.either(0.3, 0), colour, other, mode)
    tile.square(show(made, colour))


@unlit.add
def arithmetic_and_ramps(tile):
    made = material()
    x, y, _ = node(made, "SeparateXYZ", {0: mapped_uv(made)}).outputs
    along = node(made, "Math", {0: x, 1: y, 2: 0.1}, operation="MULTIPLY_ADD")
    along = node(made, "MapRange", {0: along, 1: 0.1, 2: 0.8, 3: 1, 4: 0})
    ramp = node(made, "ValToRGB", {0: along})
    ramp.color_ramp.elements.new(0.6).color = RED
    colour = node(made, "Gamma", {0: node(made, "Invert", {0: 0.8, 1: ramp}), 1: 1.8})
    tile.square(show(made, tile.either(colour, ramp)))


@unlit.add
def powers_of_negative_numbers(tile):
    made = material()
    along = node(made, "SeparateXYZ", {0: mapped_uv(made, Location=(-1, 0, 0), Scale=(2, 1, 1))})
    square, cube = (node(made, "Math", {0: along, 1: by}, operation="POWER") for by in (2, 3))
    colour = node(made, "CombineColor", {0: square, 1: node(made, "Math", {0: cube, 1: 1})})
    tile.square(show(made, tile.either(colour, along)))


@unlit.add
def groups_and_reroutes(tile):
    group = bpy.data.node_groups.new("Tint", "ShaderNodeTree")
    for name, way in (("Colour", "INPUT"), ("Tint", "INPUT"), ("Tinted", "OUTPUT")):
        group.interface.new_socket(name, in_out=way, socket_type="NodeSocketColor")
    colour, by, _ = node(group, "NodeGroupInput").outputs
    tinted = mix(group, 0.5, node(group, "NodeReroute", {0: colour}), by)
    node(group, "NodeGroupOutput", {0: tinted})
    made = material()
    colour = plain = node(made, "NodeReroute", {0: image(made)})
    for by in (RED, BLUE):
        colour = node(made, "Group", {"Colour": colour, "Tint": by}, node_tree=group)
    tile.square(show(made, tile.either(colour, plain)))


@unlit.add
def muted_node(tile):
    made = material()
    tile.square(show(made, node(made, "Invert", {"Color": image(made)}, mute=tile.on)))


@unlit.add
def blended_layers_are_sorted(tile):
    heights = tile.either((0.03, 0.01, 0.02), (0.01, 0.03, 0.02))
    for colour, z in zip((RED, BLUE, GOLD), heights, strict=True):
        made = material()
        tile.square(clear(made, 0.6, node(made, "Emission", {"Color": colour}), "BLENDED"), z)


@unlit.add
def blended_layers_are_sorted_by_their_origins(tile):
    """Switched on, each origin is raised above its face, so that the lowest face is drawn last."""
    for colour, z in zip((RED, BLUE, GOLD), (0.01, 0.02, 0.03), strict=True):
        made = material()
        layer = tile.square(
            clear(made, 0.6, node(made, "Emission", {"Color": colour}), "BLENDED"), z
        )
        rise = tile.either(0.1 - 2 * z, 0)
        layer.location.z += rise
        layer.data.transform(Matrix.Translation((0, 0, -rise)))


@unlit.add
def faces_of_a_blended_mesh_keep_their_order(tile):
    """Two sheets that share an edge and fill three chunks, the upper first. Switched off, they are
    Dithered, and so in their true order."""
    made = material()
    height = node(made, "SeparateXYZ", {0: node(made, "TexCoord").outputs["Object"]}).outputs["Z"]
    is_upper = node(made, "Math", {0: height, 1: 0}, operation="GREATER_THAN")
    colour = node(made, "MixRGB", {0: is_upper, 1: BLUE, 2: RED})
    clear(made, 0.6, node(made, "Emission", {"Color": colour}), tile.either("BLENDED", "DITHERED"))
    steps = np.linspace(-1, 1, 71)
    corners = [(x, y, z * (1 + y)) for z in (0.01, -0.01) for y in steps for x in steps]
    cells = [71 * (71 * sheet + y) + x for sheet in (0, 1) for y in range(70) for x in range(70)]
    mesh = bpy.data.meshes.new("Fold")
    mesh.from_pydata(corners, [], [(at, at + 1, at + 72, at + 71) for at in cells])
    mesh.materials.append(made)
    scenes.add("Fold", mesh, tile.at())


def with_alpha(alphas):
    return np.dstack([PALETTE, np.resize(alphas, (4, 4))])


@unlit.add
def blended_by_an_images_alpha(tile):
    tile.square(glowing(GREY), z=-0.02)
    made = material()
    shown = image(made, with_alpha([255, 120, 200, 60, 160]))
    tile.square(clear(made, tile.either(shown.outputs["Alpha"], 1), shown, "BLENDED"))


@unlit.add
def image_whose_alpha_is_not_used(tile):
    made = material()
    tile.square(show(made, image(made, with_alpha(tile.either(120, 255)))))


@unlit.add
def cut_out(tile):
    tile.square(glowing(GREY), z=-0.02)
    made = material()
    shown = image(made, with_alpha([255, 0, 255]), interpolation="Closest")
    tile.square(clear(made, tile.either(shown.outputs["Alpha"], 1), shown, "DITHERED"))


@unlit.add
def backface_culling(tile):
    tile.square(glowing(BLUE), z=-0.02)
    made = glowing(RED)
    made.use_backface_culling = tile.on
    tile.square(made).rotation_euler.x = np.pi


@unlit.add
def mirrored_instance_keeps_its_front(tile):
    made = material()
    made.use_backface_culling = True
    tile.square(show(made, image(made))).scale.x = tile.either(-1, 1)


@cases(lit, unlit)
def test_material(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
