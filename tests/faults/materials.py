"""Materials: their nodes, and the values that those give."""

import scenes
from likeness import feed, node, show

from .table import crate, fault, scene, textured


@fault("attribute-spelling")
def uv_map_misspelt(bad):
    """A UV map is asked for by its name."""
    material, node = textured()
    coordinates = material.node_tree.nodes.new("ShaderNodeUVMap")
    coordinates.uv_map = "UVmap" if bad else "UVMap"
    material.node_tree.links.new(coordinates.outputs[0], node.inputs["Vector"])


@fault("node-not-drawn")
def node_setting(bad):
    """So does a node's."""
    textured()[1].texture_mapping.scale.x = 2 if bad else 1


@fault("node-not-drawn")
def ambient_occlusion(bad):
    """A node that is not drawn does not reach the output."""
    material = scenes.material("Marble")
    crate(material=material)
    dirt = material.node_tree.nodes.new("ShaderNodeAmbientOcclusion")
    if bad:
        colour = scenes.principled(material).inputs["Base Color"]
        material.node_tree.links.new(dirt.outputs["Color"], colour)


@fault("material-costly")
def detailed_noise(bad):
    """A material's textures have no more Detail than a frame has time for."""
    material = scenes.material("Marble")
    crate(material=material)
    noise = material.node_tree.nodes.new("ShaderNodeTexNoise")
    noise.inputs["Detail"].default_value = 15 if bad else 4
    colour = scenes.principled(material).inputs["Base Color"]
    material.node_tree.links.new(noise.outputs["Color"], colour)


@fault("input-not-drawn")
def thin_film(bad):
    """A shader's input that is not drawn is not in use. An older Blender's IOR is fine."""
    crate(material=scenes.material("Soap", thin_film_thickness=400 if bad else 0, ior=1.45))


@fault("setting-not-drawn")
def thickness_from_shadow(bad):
    """What light passes through does not take its Thickness from the shadow maps."""
    glass = scenes.material("Glass", transmission_weight=float(bad))
    glass.use_thickness_from_shadow = True
    crate(material=glass)


@fault("glass-tint")
def smooth_glass_with_a_tint(bad):
    """Glass that has a Specular Tint is not perfectly smooth."""
    inputs = {"specular_tint": (1, 0.5, 0, 1), "roughness": 0 if bad else 0.01}
    crate(material=scenes.material("Glass", transmission_weight=1, **inputs))


@fault("ior-low")
def thin_glass_of_a_low_ior(bad):
    """A Thin Wall with Transmission has an IOR of 1 or more."""
    inputs = {"transmission_weight": 1, "thin_wall": True, "ior": 0.75 if bad else 1}
    crate(material=scenes.material("Bubble", **inputs))


@fault("ior-low")
def smooth_refraction_of_a_low_ior(bad):
    """A Refraction BSDF with an IOR under 1 is not perfectly smooth."""
    bubble = scenes.material("Bubble")
    inputs = {"IOR": 0.75, "Roughness": 0 if bad else 0.01}
    crate(material=show(bubble, node(bubble, "BsdfRefraction", inputs)))


@fault("colour-overbright")
def glass_brighter_than_white(bad):
    """Glass lets through no more light than falls on it."""
    glass = scenes.material("Glass")
    inputs = {"Color": (0, 5 if bad else 1, 0, 1)}
    crate(material=show(glass, node(glass, "BsdfGlass", inputs)))


def by_height(material, low, high):
    """From the bottom of its mesh to the top."""
    height = node(material, "SeparateXYZ", {0: node(material, "TexCoord")}).outputs["Z"]
    return node(material, "MapRange", {0: height, 3: low, 4: high})


@fault("ior-low")
def thin_glass_whose_ior_falls(bad):
    """A Thin Wall's IOR is 1 or more all over its mesh."""
    bubble = scenes.material("Bubble", transmission_weight=1, thin_wall=True)
    feed(scenes.principled(bubble), {"IOR": by_height(bubble, 0.75 if bad else 1, 1.5)})
    crate(material=bubble)


@fault("colour-overbright")
def glass_that_brightens_with_height(bad):
    """Glass lets through no more light than falls on it, all over its mesh."""
    glass = scenes.material("Glass")
    inputs = {"Color": by_height(glass, 0, 5 if bad else 1)}
    crate(material=show(glass, node(glass, "BsdfGlass", inputs)))


@fault("normal-steep")
def mirror_with_a_strong_normal_map(bad):
    """A mirror's normal map is no stronger than 2."""
    mirror = scenes.material("Mirror", metallic=1, roughness=0)
    inputs = {"Color": (0.7, 0.5, 1, 1), "Strength": 3 if bad else 2}
    feed(scenes.principled(mirror), {"Normal": node(mirror, "NormalMap", inputs)})
    crate(material=mirror)


@fault("value-undefined")
def bricks_of_negative_size(bad):
    """A brick is wider than nothing."""
    wall = scenes.material("Wall")
    crate(material=show(wall, node(wall, "TexBrick", {"Brick Width": -0.5 if bad else 0.5})))


@fault("value-undefined")
def voronoi_without_lacunarity(bad):
    """A Voronoi Texture with a Lacunarity of 0 has no Detail."""
    cells = scenes.material("Cells")
    crate(material=show(cells, node(cells, "TexVoronoi", {"Lacunarity": 0, "Detail": bad})))


@fault("value-undefined")
def logarithm_to_base_one(bad):
    """A logarithm's base is not 1."""
    made = scenes.material("Fade")
    inputs = {0: by_height(made, 1, 2), 1: 1 if bad else 2}
    crate(material=show(made, node(made, "Math", inputs, operation="LOGARITHM")))


@fault("value-undefined")
def logarithm_whose_base_falls_to_one(bad):
    """A logarithm's base is not 1 on any face."""
    made = scenes.material("Fade")
    inputs = {0: 1.5, 1: by_height(made, 1 if bad else 2, 3)}
    crate(material=show(made, node(made, "Math", inputs, operation="LOGARITHM")))


@fault("pattern-fine")
def fine_stripes_of_math(bad):
    """Stripes that are finer than a pixel are a Wave Texture, which the game averages."""
    cloth = scenes.material("Cloth")
    stripes = node(cloth, "Math", {0: by_height(cloth, 0, 2000)}, operation="SINE")
    wave = node(cloth, "TexWave", {"Scale": 100}, bands_direction="Z")
    crate(material=show(cloth, stripes if bad else wave))


@fault("pattern-fine")
def fine_noise_on_a_cut_out(bad):
    """A noise that is finer than a pixel is on a material that the game averages."""
    rust = scenes.material("Rust")
    noise = node(rust, "TexNoise", {"Scale": 300})
    specks = node(rust, "Math", {0: noise, 1: 0.5}, operation="GREATER_THAN")
    feed(scenes.principled(rust), {"Alpha" if bad else "Base Color": specks})
    crate(material=rust)


@fault("pattern-fine")
def steep_fine_bump(bad):
    """A fine Bump is no higher than its grains are wide."""
    plaster = scenes.material("Plaster")
    inputs = {"Height": node(plaster, "TexNoise", {"Scale": 50}), "Distance": 1 if bad else 0.005}
    feed(scenes.principled(plaster), {"Normal": node(plaster, "Bump", inputs)})
    crate(material=plaster)


@fault("subsurface-wide")
def subsurface_of_a_linked_scale(bad):
    """Light spreads no more than 10 cm under a surface, whatever gives the Scale."""
    wax = scenes.material("Wax", subsurface_weight=1)
    feed(scenes.principled(wax), {"Subsurface Scale": by_height(wax, 0, 1 if bad else 0.1)})
    crate(material=wax)


@fault("subsurface-wide")
def wide_subsurface(bad):
    """Light spreads no more than 10 cm under a surface."""
    scale = 1 if bad else 0.05
    crate(material=scenes.material("Wax", subsurface_weight=0.26, subsurface_scale=scale))


@fault("dither-exposed")
def dithered_glass_under_exposure(bad):
    """Under an Exposure, what is half transparent is Blended."""
    glass = scenes.material("Glass", alpha=0.5)
    glass.surface_render_method = "DITHERED" if bad else "BLENDED"
    crate(material=glass)
    scene().view_settings.exposure = -1


@fault("glass-exposed")
def half_glass_under_exposure(bad):
    """Under an Exposure, a material is all glass or has none."""
    crate(material=scenes.material("Glass", transmission_weight=0.5 if bad else 1))
    scene().view_settings.exposure = 1.5


@fault("limit")
def nodes_too_deep(bad):
    """A material's nodes are at most 200 deep."""
    material, node = textured()
    tree, socket = material.node_tree, node.outputs["Color"]
    for _ in range(210 if bad else 20):
        reroute = tree.nodes.new("NodeReroute")
        tree.links.new(socket, reroute.inputs[0])
        socket = reroute.outputs[0]
    tree.links.new(socket, scenes.principled(material).inputs["Base Color"])
