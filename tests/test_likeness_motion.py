"""What moves, at several times in the game, beside EEVEE's pictures of those frames."""

import json
import math

import bpy
import numpy as np
import programs
import pytest
import scenes
from film_props import (
    BETWEEN,
    BLUE,
    END,
    GREY,
    ORANGE,
    PERIOD,
    arm,
    armature,
    backdrop,
    bind,
    flag,
    matt,
    morph,
    paint,
    sweep,
    tube,
    turning,
    unlit,
)
from films import FIRST, Film
from keyframes import key
from likeness import cases, feed, node, sun
from PIL import Image

moving = Film(backdrop)


@moving.add
def location(tile):
    sweep(flag(), "location", tile.at(-0.4, -0.3), tile.at(0.35, 0.3), interpolation="BEZIER")


@moving.add
def rotation_by_more_than_a_turn(tile):
    sweep(flag(tile.at()), "rotation_euler", (0, 0, 0), (0.6, 0.3, 8))


@moving.add
def rotation_by_a_quaternion(tile):
    made = flag(tile.at())
    made.rotation_mode = "QUATERNION"
    sweep(made, "rotation_quaternion", (1, 0, 0, 0), (0.2, 0.2, 0, 0.96))


@moving.add
def scale_to_zero(tile):
    sweep(flag(tile.at()), "scale", (1.5, 1.5, 1.5), (0, 0, 0))


@moving.add
def scale_from_zero(tile):
    sweep(flag(tile.at()), "scale", (0, 0, 0), (1.5, 1.5, 1.5))


@moving.add
def scale_to_a_mirror_image(tile):
    """With its back faces culled, it vanishes unless the mirror also turns its winding."""
    made = flag(tile.at())
    made.data.materials[0] = unlit()[0]
    made.data.materials[0].use_backface_culling = True
    sweep(made, "scale", 1.5, -1.5, index=0)


@moving.add
def shear_from_a_parent(tile):
    made = turning(flag(), 0.8)
    made.parent = scenes.add("Parent", at=tile.at())
    sweep(made.parent, "scale", (1, 1, 1), (1.25, 0.5, 1))


@moving.add
def track_to(tile):
    target = scenes.add("Target")
    sweep(target, "location", tile.at(-3, 1), tile.at(3, -0.2))
    constraint = flag(tile.at()).constraints.new("TRACK_TO")
    constraint.target, constraint.track_axis, constraint.up_axis = target, "TRACK_Y", "UP_Z"


@moving.add
def follow_path(tile):
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.3, location=tile.at())
    constraint = flag(scale=0.8).constraints.new("FOLLOW_PATH")
    constraint.target = bpy.context.object
    constraint.use_fixed_location = constraint.use_curve_follow = True
    sweep(constraint, "offset_factor", 0, 0.6)


@moving.add
def driver_of_the_frame(tile):
    flag(tile.at()).driver_add("rotation_euler", 2).driver.expression = "frame / 8"


@moving.add
def driver_of_another_object(tile):
    driver = flag(tile.at()).driver_add("scale", 0).driver
    source = driver.variables.new().targets[0]
    source.id, source.data_path = turning(scenes.add("Dial")), "rotation_euler[2]"
    driver.expression = "0.4 + var / 2"


@moving.add
def nla_strip(tile):
    animation = turning(flag(tile.at())).animation_data
    strip = animation.nla_tracks.new().strips.new("Turn", FIRST + 4, animation.action)
    strip.scale, strip.use_reverse = 0.6, True
    animation.action = None


@moving.add
def constant_interpolation(tile):
    key(flag(tile.at()), "rotation_euler", {FIRST: 0, 11: 2, 22: 4}, "CONSTANT", index=2)


@moving.add
def bone_parent(tile):
    made = flag(scale=0.7)
    made.parent = armature(tile.at(), ((0, -0.3, 0), (0, 0.2, 0)))
    made.parent_type, made.parent_bone = "BONE", "0"
    turning(made.parent.pose.bones[0], 0.9)


@moving.add
def keyed_contents_of_a_prefab(tile):
    prefab = scenes.prefab()
    turning(flag(scale=0.6, into=prefab))
    scenes.instance(prefab, tile.at(-0.45, -0.45))
    scenes.instance(prefab, tile.at(0.45, 0.45)).rotation_euler.z = 1


@moving.add
def keyed_instancers_within_each_other(tile):
    inner, outer = scenes.prefab("Inner"), scenes.prefab("Outer")
    sweep(flag(into=inner), "scale", (0.5, 0.5, 1), (0.8, 0.8, 1))
    sweep(scenes.instance(inner, into=outer), "location", (-0.3, 0, 0), (0.3, 0, 0))
    turning(scenes.instance(outer, tile.at()))


@moving.add
def text(tile):
    letters = bpy.data.curves.new("Text", "FONT")
    letters.body, letters.size, letters.offset = "L", 1.6, 0.08
    letters.align_x = letters.align_y = "CENTER"
    letters.materials.append(paint())
    turning(scenes.add("Text", letters, tile.at()))


@moving.add
def hidden_for_a_while(tile):
    key(flag(tile.at()), "hide_render", {FIRST: False, 10: True, 22: False}, "CONSTANT")


@moving.add
def shown_for_a_while(tile):
    """It is hidden on each frame that its file is saved on."""
    key(flag(tile.at()), "hide_render", {FIRST: True, 10: False, 16: True}, "CONSTANT")


@moving.add
def hidden_instancer(tile):
    prefab = scenes.prefab()
    flag(into=prefab)
    made = scenes.instance(prefab, tile.at())
    key(made, "hide_render", {FIRST: True, 10: False, 22: True}, "CONSTANT")


@moving.add
def sawtooth_with_keys_between_frames(tile):
    ends = {3.5: tile.at(-0.4)[0], 10.2: tile.at(0.4)[0]}
    [curve] = key(flag(tile.at()), "location", ends, index=0)
    curve.modifiers.new("CYCLES")


@moving.add
def spin_whose_scale_holds_at_zero(tile):
    made = flag(tile.at())
    turn = key(made, "rotation_euler", {FIRST: 0, FIRST + 16: 2 * math.pi}, index=2)
    sizes = {FIRST: 1, FIRST + 2: 0, FIRST + 6: 0, FIRST + 8: 1, FIRST + 26: 1}
    for curve in (*turn, *key(made, "scale", {at: (it,) * 3 for at, it in sizes.items()})):
        curve.modifiers.new("CYCLES")


@moving.add
def shape_keys(tile):
    morph(flag(tile.at()))


@moving.add
def shape_keys_under_a_subdivision(tile):
    modifier = morph(flag(tile.at(), 1.1)).modifiers.new("Subdivision", "SUBSURF")
    modifier.levels = modifier.render_levels = 2


@moving.add
def material_colour(tile):
    made, emission = unlit()
    sweep(emission.inputs["Color"], "default_value", ORANGE, BLUE)
    tile.square(made)


@moving.add
def emission_strength_from_zero(tile):
    made = scenes.material(base_color=GREY, specular_ior_level=0, emission_color=ORANGE)
    sweep(scenes.principled(made).inputs["Emission Strength"], "default_value", 0, 1.5)
    tile.square(made)


@moving.add
def mapping_location(tile):
    made, emission = unlit()
    mapping = node(made, "Mapping", {"Vector": node(made, "TexCoord").outputs["UV"]})
    sweep(mapping.inputs["Location"], "default_value", (0, 0, 0), (0.6, 0.3, 0))
    image = scenes.picture("tiles.png", [[(200, 60, 40), (40, 160, 60)], [(40, 60, 200)] * 2])
    feed(emission, {"Color": node(made, "TexImage", {"Vector": mapping}, image=image)})
    tile.square(made)


@moving.add
def value_in_a_group(tile):
    group = bpy.data.node_groups.new("Pulse", "ShaderNodeTree")
    group.interface.new_socket("Value", in_out="OUTPUT", socket_type="NodeSocketFloat")
    value = node(group, "Value")
    node(group, "NodeGroupOutput", {0: value})
    sweep(value.outputs[0], "default_value", 0.2, 1.5)
    made, emission = unlit()
    feed(emission, {"Strength": node(made, "Group", node_tree=group)})
    tile.square(made)


@moving.add
def alpha_from_opaque(tile):
    glow = {"emission_color": BLUE, "emission_strength": 1}
    made = scenes.material(base_color=(0, 0, 0, 1), specular_ior_level=0, **glow)
    made.surface_render_method = "BLENDED"
    sweep(scenes.principled(made).inputs["Alpha"], "default_value", 1, 0.1)
    tile.square(made)


@moving.add
def skin_with_two_weights(tile):
    skin, forearm = arm(tile.at())
    turning(forearm, 1.2)
    turning(skin.parent.pose.bones[0], -0.4)


@moving.add
def skin_with_six_weights(tile):
    """They add up to more than 1, and only the two lightest bones move."""
    rig = armature(tile.at(), *[((0, 0, 0), (0, 0.5, 0))] * 6, chained=False)
    bind(tube(), rig, lambda _: (0.4, 0.6, 0.6, 0.5, 0.5, 0.4))
    sweep(rig.pose.bones[0], "location", -3, 3, index=0)
    sweep(rig.pose.bones[5], "location", -1, 1, index=1)


def twisted(tile):
    skin, forearm = arm(tile.at())
    sweep(forearm, "rotation_euler", (0, 0, 0), (0, 2.8, 0.5))
    return skin


@moving.add
def twist_that_collapses(tile):
    twisted(tile)


@moving.add
def twist_that_preserves_volume(tile):
    twisted(tile).modifiers["Armature"].use_deform_preserve_volume = True


@moving.add
def scaled_bone(tile):
    sweep(arm(tile.at())[1], "scale", (0.5, 1, 0.5), (2.2, 0.7, 1))


@moving.add
def scaled_bone_that_preserves_volume(tile):
    skin, forearm = arm(tile.at())
    skin.modifiers["Armature"].use_deform_preserve_volume = True
    sweep(turning(forearm, 0.7), "scale", (0.5, 1, 0.5), (1.8, 0.8, 1))


@moving.add
def shape_keys_on_a_skin(tile):
    skin, forearm = arm(tile.at())
    morph(skin)
    turning(forearm, 0.8)


def bent_in_the_sun(tile):
    skin, forearm = arm(tile.at(), matt(), sides=6, rings=4)
    sweep(forearm, "rotation_euler", (0, 0, 0), (0.7, 0.8, 0.7))
    return skin


@moving.add
def flat_skin(tile):
    bent_in_the_sun(tile)


@moving.add
def smooth_skin(tile):
    bent_in_the_sun(tile).data.shade_smooth()


@moving.add
def rig_in_a_prefab(tile):
    skin, forearm = arm((0, 0, 0))
    turning(forearm, 1.2)
    prefab = scenes.prefab()
    for each in (skin, skin.parent):
        bpy.context.scene.collection.objects.unlink(each)
        prefab.objects.link(each)
    for x, turn in ((-0.35, 0), (0.35, math.pi)):
        made = scenes.instance(prefab, tile.at(x))
        made.scale, made.rotation_euler.z = (0.7, 0.7, 0.7), turn


def ground_under_a_circling_sun():
    """The sun keeps its height, so only its shadows show that it turns."""
    scenes.square(side=60, material=matt())
    turning(sun(45, energy=0.6, angle=0, shadow_filter_radius=0), 2.5)


lit = Film(ground_under_a_circling_sun, height=30, pixels=96, samples=4, shadows=True, averaged=2)


def lamp(tile, kind="POINT", energy=10, at=(0, 0, 0.6)):
    """Its light ends short of the next tile."""
    hard = {"shadow_soft_size": 0, "shadow_filter_radius": 0}
    reach = {"use_custom_distance": True, "cutoff_distance": 1.15}
    return scenes.light(kind, energy, tile.at(*at), **hard, **reach)


@lit.add
def lamp_power(tile):
    sweep(lamp(tile).data, "energy", 15, 2)


@lit.add
def lamp_that_starts_dark(tile):
    key(lamp(tile).data, "energy", {FIRST: 0, 9: 0, END: 15})


@lit.add
def lamp_colour(tile):
    sweep(lamp(tile).data, "color", (1, 0.3, 0.1), (0.1, 0.4, 1))


@lit.add
def lamp_that_is_hidden(tile):
    key(lamp(tile), "hide_render", {FIRST: False, 10: True, 22: False}, "CONSTANT")


@lit.add
def lamp_position_and_its_shadow(tile):
    tile.square(paint(), z=0.25, side=0.4)
    sweep(lamp(tile), "location", tile.at(-0.25, 0, 0.6), tile.at(0.25, 0.1, 0.6))


@lit.add
def spot_size(tile):
    made = lamp(tile, "SPOT", 15).data
    made.spot_blend = 0.3
    sweep(made, "spot_size", 0.7, 2)


@lit.add
def turning_sun(tile):
    tile.square(paint(), z=0.45, side=0.8)


@lit.add
def shadow_of_a_skin_in_the_sun(tile):
    skin, forearm = arm(tile.at(z=0.45))
    skin.parent.scale = (0.7, 0.7, 0.2)
    turning(forearm, 1.4)


@lit.add
def shadow_of_a_skin_under_a_lamp(tile):
    skin, forearm = arm(tile.at(z=0.35))
    skin.parent.scale = (0.4, 0.4, 0.1)
    turning(forearm, 1.4)
    lamp(tile, energy=25, at=(0, 0, 0.7))


# Blender evaluates these frames past the end of the range as the game plays them.
endless = Film(backdrop, frames=(FIRST, FIRST + PERIOD + 3, FIRST + 2 * PERIOD + 3))


@endless.add
def cyclic_curve(tile):
    [curve] = key(flag(tile.at()), "rotation_euler", {FIRST: 0, 16: 2, 27: 0}, index=2)
    curve.modifiers.new("CYCLES")


@endless.add
def cyclic_curve_that_is_longer_than_the_range(tile):
    [curve] = key(flag(tile.at()), "rotation_euler", {FIRST: 0, 45: 3, 55: 0}, index=2)
    curve.modifiers.new("CYCLES")


@endless.add
def extrapolated_rotation(tile):
    [curve] = key(flag(tile.at()), "rotation_euler", {FIRST: 0, 15: 0.7}, index=2)
    curve.extrapolation = "LINEAR"


@cases(moving, lit, endless)
def test_it_moves_as_in_eevee(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)


@cases(moving, lit)
def test_the_frame_that_a_file_is_saved_on_does_not_matter(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path, saved_on=BETWEEN)


def test_the_frame_range_loops(tmp_path):
    wrapped = moving.in_eevee(tmp_path)[1]
    later = moving.in_the_game(tmp_path, moving.frames[1] + 3 * PERIOD)
    errors = {each.__name__: moving.error(each, later, wrapped) for each in moving.features}
    assert {name: str(error) for name, error in errors.items() if not error.is_alike} == {}


@pytest.mark.usefixtures("level")
def test_bake_compare_shows_the_frame_that_is_asked_for(tmp_path):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_current, scene.eevee.use_shadows = FIRST, FIRST, False
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"
    wall = scenes.box(size=(2, 2, 2), material=unlit((1, 0, 0, 1))[0])
    # It passes in front of the spawn's eye on frame 15.
    sweep(wall, "location", (-4, 4, 2.15), (4, 4, 2.15))
    options = ("--frame", 15, "--max-error", 4, "--size=160x96", "--samples=4", "--json")
    done = programs.run("bake", "compare", scenes.save(), *options, cwd=tmp_path)
    assert json.loads(done.stdout)["mean_error"] <= 4
    game, eevee, _ = np.hsplit(np.asarray(Image.open(tmp_path / "level-compare.png")), 3)
    assert tuple(game[48, 80]) == tuple(eevee[48, 80]) == (255, 0, 0)
