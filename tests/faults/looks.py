"""The scene's settings, its objects, and what the game does not draw."""

import math
import wave
from functools import partial

import bpy
import numpy as np
import programs
import scenes
from likeness import feed, node, show

from .table import beside, crate, fault, project, textured


def scene():
    return bpy.context.scene


@fault("unit-scale")
def unit_scale(bad):
    """One unit is one metre, whatever lengths are shown in."""
    scene().unit_settings.system = "IMPERIAL"
    scene().unit_settings.scale_length = 0.01 if bad else 1


@fault("view-transform", drafts=False)
def view_transform(bad):
    """The view transform is Standard, where a project asks for that."""
    project('[rules]\nview-transform = "warning"')
    scene().view_settings.view_transform = "AgX" if bad else "Standard"
    scene().view_settings.exposure = 0.5


@fault("working-space")
def working_space(bad):
    """The working space is Linear Rec.709."""
    space = "ACEScg" if bad else "Linear Rec.709"
    bpy.ops.wm.set_working_color_space(working_space=space, convert_colors=False)


@fault("view-layers")
def two_view_layers(bad):
    """One view layer renders."""
    scene().view_layers.new("Second").use = bad


@fault("compositor")
def compositor(bad):
    """The compositor leaves the render as it is."""
    tree = scene().compositing_node_group = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("CompositorNodeRLayers", "CompositorNodeInvert", "NodeGroupOutput")
    render, invert, output = map(tree.nodes.new, kinds)
    tree.links.new(render.outputs[0], invert.inputs["Color"])
    tree.links.new((invert if bad else render).outputs[0], output.inputs[0])


def glare(kind="Bloom", source="Image", result="Image"):
    tree = scene().compositing_node_group = bpy.data.node_groups.new("Glare", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("CompositorNodeRLayers", "CompositorNodeGlare", "NodeGroupOutput")
    render, made, output = map(tree.nodes.new, kinds)
    made.inputs["Type"].default_value = kind
    tree.links.new(render.outputs[source], made.inputs["Image"])
    tree.links.new(made.outputs[result], output.inputs[0])
    return made


@fault("compositor")
def streaks(bad):
    """A Glare node is set to Bloom."""
    glare("Streaks" if bad else "Bloom")


@fault("compositor")
def bloom_of_a_pass(bad):
    """A bloom is of the render's Image."""
    glare(source="Alpha" if bad else "Image")


@fault("compositor")
def bloom_alone(bad):
    """A bloom is added to the picture."""
    glare(result="Glare" if bad else "Image")


@fault("compositor")
def bloom_by_a_mask(bad):
    """A bloom's inputs are plain values."""
    made = glare()
    alpha = made.id_data.nodes["Render Layers"].outputs["Alpha"]
    made.id_data.links.new(alpha, made.inputs["Strength"]).is_muted = not bad


@fault("not-eevee", drafts=False)
def cycles(bad):
    """A scene is judged as EEVEE renders it."""
    scene().render.engine = "CYCLES" if bad else "BLENDER_EEVEE"
    scene().cycles.samples = 7


@fault("not-eevee")
def sequencer_strip(bad):
    """No strip replaces the render."""
    strips = scene().sequence_editor_create().strips
    strips.new_effect("Title", "COLOR", channel=1, frame_start=1, length=10).mute = not bad


@fault("setting-not-drawn")
def scene_setting(bad):
    """A setting of the scene that is not drawn stays as on a new one. Output size is no fault."""
    scene().eevee.use_raytracing = bad
    scene().render.resolution_x, scene().eevee.taa_render_samples = 640, 3


@fault("setting-not-drawn")
def view_layer_setting(bad):
    """So does a view layer's."""
    bpy.context.view_layer.material_override = scenes.material("Clay") if bad else None
    bpy.context.view_layer.use_pass_z = True


@fault("setting-not-drawn")
def collection_setting(bad):
    """So does a collection's."""
    mask = scenes.prefab("Mask")
    scene().collection.children.link(mask)
    crate(into=mask)
    layer = bpy.context.view_layer.layer_collection.children["Mask"]
    layer.holdout, layer.exclude = True, not bad


@fault("setting-not-drawn")
def object_setting(bad):
    """So does an object's, if the object is rendered."""
    made = crate()
    made.is_holdout, made.hide_render = True, not bad


@fault("setting-not-drawn")
def object_unseen_by_the_camera(bad):
    """An object that the camera does not see is a proxy."""
    made = crate()
    made.visible_camera, made.visible_shadow = not bad, bad


@fault("setting-not-drawn")
def image_setting(bad):
    """So does an image's."""
    _, node = textured()
    node.image.colorspace_settings.name = "ACEScg" if bad else "Non-Color"


@fault("setting-not-drawn")
def light_linking_on_an_instancer(bad):
    """So does the setting of an Empty that places only lamps."""
    lamps, lit = scenes.prefab("Lamps"), scenes.prefab("Lit")
    scenes.add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (0, 0, 3), lamps)
    lit.objects.link(crate())
    scenes.instance(lamps).light_linking.receiver_collection = lit if bad else None


@fault("setting-not-drawn")
def holdout_in_a_background_scene(bad):
    """So does a collection's in a background scene."""
    scene().background_set = background = bpy.data.scenes.new("Background")
    mask = scenes.prefab("Mask")
    background.collection.children.link(mask)
    crate(into=mask)
    background.view_layers[0].update()
    background.view_layers[0].layer_collection.children["Mask"].holdout = bad


@fault("blender-newer", drafts=False)
def blender_is_newer(bad):
    """The Blender is one that the rules know."""
    version = (5, 4 if bad else 3, 9)
    return partial(
        programs.bake_open_scene, lambda facts: facts["supplement"].update(blender=version)
    )


@fault("world-view")
def world_by_window_coordinates(bad):
    """The World does not turn with the view."""
    tree = scene().world.node_tree
    coordinates = tree.nodes.new("ShaderNodeTexCoord").outputs["Window" if bad else "Generated"]
    tree.links.new(coordinates, tree.nodes["Background"].inputs["Color"])


@fault("attribute-spelling")
def uv_map_misspelt(bad):
    """A UV map is asked for by its name."""
    material, node = textured()
    coordinates = material.node_tree.nodes.new("ShaderNodeUVMap")
    coordinates.uv_map = "UVmap" if bad else "UVMap"
    material.node_tree.links.new(coordinates.outputs[0], node.inputs["Vector"])


@fault("speaker")
def speaker(bad):
    """A Speaker is silent in Blender too."""
    with wave.open(str(beside("hum.wav")), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160))
    made = scenes.add("Hum", bpy.data.speakers.new("Hum")).data
    made.sound, made.muted = bpy.data.sounds.load(str(beside("hum.wav"))), not bad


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


@fault("subdivision-sharp")
def subdivided_with_sharp_edges(bad):
    """A subdivided mesh is flat by its faces, and not by its edges alone."""
    box = crate()
    box.data.shade_smooth() if bad else box.data.shade_flat()
    box.data.attributes.new("sharp_edge", "BOOLEAN", "EDGE").data.foreach_set("value", [True] * 12)
    box.modifiers.new("Subdivision", "SUBSURF")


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


@fault("exposure-extreme")
def exposure_of_many_stops(bad):
    """The Exposure is from -12 to 14."""
    scene().view_settings.exposure = 15 if bad else 14


def background(**inputs):
    feed(scene().world.node_tree.nodes["Background"], inputs)


@fault("sky-fine")
def sky_of_many_texels(bad):
    """A sky image with fine detail is no wider than the game keeps it."""
    texels = 255 * np.random.default_rng(1).integers(0, 2, (8, 2500 if bad else 2048, 3))
    background(Color=node(scene().world, "TexEnvironment", image=scenes.picture("sky.png", texels)))


@fault("world-bright")
def bright_world_of_one_colour(bad):
    """A World of one colour is no brighter than its sun's Threshold."""
    background(Color=(1, 1, 1, 1), Strength=12 if bad else 10)


@fault("world-sun-small")
def small_sun_of_nodes(bad):
    """A sun that the World's nodes make is at least 1° wide."""
    world = scene().world
    inputs = {0: node(world, "TexCoord"), 1: (0.6, 0, 0.8)}
    cosine = node(world, "VectorMath", inputs, operation="DOT_PRODUCT").outputs["Value"]
    rim = math.cos(math.radians(0.3 if bad else 1))
    disc = node(world, "Math", {0: cosine, 1: rim}, operation="GREATER_THAN")
    background(Color=disc, Strength=5000)


@fault("light-not-drawn")
def many_suns(bad):
    """A scene has at most four suns."""
    for _ in range(5 if bad else 4):
        scenes.light()


@fault("light-wide")
def vast_lamp(bad):
    """A lamp that is several metres wide casts no shadows."""
    scenes.light("POINT", at=(0, 0, 4), shadow_soft_size=10, use_shadow=bad)


@fault("light-wide")
def vast_area_light(bad):
    """An area light that casts shadows is at most 6 m wide, at its object's scale."""
    scenes.light("AREA", at=(0, 0, 4), size=1).scale.x = 7 if bad else 6


def mist(kind="ShaderNodeVolumeScatter"):
    tree = scene().world.node_tree
    made = tree.nodes.new(kind)
    tree.links.new(made.outputs[0], tree.nodes["World Output"].inputs["Volume"])
    return made


@fault("world-volume")
def world_volume(bad):
    """The World's volume is even."""
    tree = scene().world.node_tree
    density = tree.nodes.new("ShaderNodeNewGeometry" if bad else "ShaderNodeRGB")
    tree.links.new(density.outputs[0], mist().inputs["Density"])


@fault("world-volume")
def world_volume_on_fire(bad):
    """The World's volume does not glow by its temperature."""
    mist("ShaderNodeVolumePrincipled").inputs["Blackbody Intensity"].default_value = bad


@fault("world-volume")
def world_volume_of_droplets(bad):
    """The World's volume has the one phase function that is drawn."""
    mist().phase = "MIE" if bad else "HENYEY_GREENSTEIN"


@fault("setting-not-drawn")
def clamped_glow(bad):
    """The light that the World's volume scatters is not clamped."""
    mist("ShaderNodeVolumeScatter" if bad else "ShaderNodeVolumeAbsorption")
    scene().eevee.clamp_volume_direct = 1


@fault("object-not-drawn")
def point_cloud(bad):
    """What renders is made of triangles."""
    tree, given, result = scenes.geometry_nodes(crate())
    points = tree.nodes.new("GeometryNodeMeshToPoints")
    tree.links.new(given, points.inputs["Mesh"])
    tree.links.new(points.outputs[0] if bad else given, result)


@fault("object-not-drawn")
def particle_hair(bad):
    """Particles render as objects, or not at all."""
    settings = crate().modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count = "HAIR", 3
    settings.render_type = "PATH" if bad else "NONE"


@fault("animation")
def keyframes(bad):
    """Keyframes on what is rendered are pointed out. The camera's are not."""
    made = crate()
    made.keyframe_insert("location")
    made.hide_render = not bad
    scene().camera = scenes.add("Camera", bpy.data.cameras.new("Camera"))
    scene().camera.keyframe_insert("location")


@fault("animation")
def keyframes_on_a_node(bad):
    """So are those on a material's nodes."""
    made = scenes.material()
    scenes.principled(made).inputs["Roughness"].keyframe_insert("default_value")
    scenes.box(at=(3, 3, 1), material=made if bad else None)


@fault("animation")
def keyframes_on_a_shape_key(bad):
    """And on a shape key."""
    made = crate()
    key = [made.shape_key_add() for _ in range(2)][1]
    if bad:
        key.keyframe_insert("value")


@fault("animation")
def keyframes_on_the_scene(bad):
    """And on the scene."""
    if bad:
        scene().keyframe_insert("gravity")


@fault("animation")
def driver_by_the_frame(bad):
    """And a driver that goes by the frame."""
    crate().driver_add("rotation_euler", 2).driver.expression = "frame / 10" if bad else "0.1"


@fault("nothing-rendered", drafts=False)
def nothing_rendered(bad):
    """A scene renders something."""
    ground = bpy.data.objects["Ground"]
    ground.hide_render, ground.hide_viewport = bad, not bad


@fault("not-finite")
def vertex_not_a_number(bad):
    """A vertex is finite."""
    crate().data.attributes["position"].data.foreach_set(
        "vector", [math.nan if bad else 0.0, *(at % 5 for at in range(23))]
    )


@fault("not-finite")
def object_beyond_reach(bad):
    """An object is within 1000 km."""
    crate().location.x = 2e6 if bad else 2e3


@fault("not-finite")
def scaled_beyond_reach(bad):
    """So is every vertex, once it is scaled."""
    crate(size=(1e4, 1, 1)).scale.x = 1e4 if bad else 2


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


@fault("zero-size")
def scaled_to_nothing(bad):
    """A mesh has an area."""
    crate().scale = (0, 0, 0) if bad else (1, 1, 0)
