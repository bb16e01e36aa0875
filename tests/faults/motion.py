"""Motion that Blender shows, and that the game does not play."""

import bpy
import scenes
from film_props import arm
from keyframes import key
from likeness import feed, geometry_node, node
from wiring import role

from .characters import guard
from .logic import opener, plate, player
from .sounds import speaker
from .table import crate, fault, scene, water


def slide(made, moves=True):
    """Keys it in either case."""
    key(made, "location", {1: 0, 25: 2 if moves else 0}, index=0)
    return made


def holder(moves):
    return slide(scenes.add("Holder"), moves)


def sheet():
    bpy.ops.mesh.primitive_grid_add(location=(4, 4, 2))
    return bpy.context.active_object


@fault("animation")
def keyframes_on_the_scene(bad):
    """The scene's settings hold still. The camera's need not."""
    key(scene(), "gravity", {1: -9.81, 25: -5 if bad else -9.81}, index=2)
    scene().camera = slide(scenes.add("Camera", bpy.data.cameras.new("Camera")))
    key(scene().camera.data, "lens", {1: 50, 25: 20})


@fault("animation")
def keyframes_on_the_world(bad):
    """A material's nodes may be keyed, but not the World's."""
    material = crate(material=scenes.material()).active_material
    background = scene().world.node_tree.nodes["Background"]
    socket = background.inputs["Strength"] if bad else scenes.principled(material).inputs[1]
    key(socket, "default_value", {1: 0, 25: 1})


@fault("animation")
def keyframes_on_a_ramp(bad):
    """Of a node, only the inputs may be keyed."""
    material = crate(material=scenes.material()).active_material
    ramp = node(material, "ValToRGB")
    feed(scenes.principled(material), {"Base Color": ramp})
    if bad:
        key(ramp.color_ramp.elements[1], "position", {1: 1, 25: 0.6})
    else:
        key(ramp.inputs[0], "default_value", {1: 0.5, 25: 1})


@fault("animation")
def keyframes_on_animated(bad):
    """A body is Animated all the time, or never."""
    key(scenes.rigid_body(crate()), "kinematic", {1: True, 25: not bad})


@fault("animation")
def keyframes_on_the_scenes_volume(bad):
    """A Speaker's Volume may be keyed, but not the scene's."""
    made = speaker().data
    key(scene() if bad else made, "audio_volume" if bad else "volume", {1: 1, 25: 0.5})


@fault("animation")
def keyframes_on_a_property(bad):
    """The game's own properties hold still."""
    clock = role(scenes.add("Clock"), sensor="timer", seconds=1.0)
    for frame, seconds in {1: 1.0, 25: 2.0 if bad else 1.0}.items():
        clock["hulken_seconds"] = seconds
        clock.keyframe_insert('["hulken_seconds"]', frame=frame)


@fault("animation")
def growing_array(bad):
    """A mesh keeps its vertices and its faces."""
    key(crate().modifiers.new("Row", "ARRAY"), "count", {1: 2, 25: 4 if bad else 2})


@fault("animation")
def twisting_modifier(bad):
    """Only bones and shape keys deform a mesh over time."""
    twist = crate().modifiers.new("Twist", "SIMPLE_DEFORM")
    key(twist, "angle", {1: 0.5, 25: 1.5 if bad else 0.5})


@fault("simulation")
def cloth(bad):
    """No cloth is simulated."""
    sheet().modifiers.new("Cloth", "CLOTH").show_render = bad


@fault("animation")
def instances_that_move(bad):
    """The instances that nodes place stay where they are in their object."""
    tree, given, result = scenes.geometry_nodes(slide(crate()))
    placed = geometry_node(tree, "GeometryToInstance", {0: given})
    way = geometry_node(tree, "InputSceneTime") if bad else (1, 0, 0)
    moved = geometry_node(tree, "TranslateInstances", {0: placed, "Translation": way})
    tree.links.new(moved.outputs[0], result)


@fault("animation")
def too_many_frames(bad):
    """There are at most 20,000 frames of animation."""
    scene().frame_end = 20_001 if bad else 20_000
    key(crate(), "location", {1: 0, scene().frame_end: 2}, index=0)


@fault("animation")
def skin_with_too_many_values(bad):
    """The material of a mesh that deforms reads at most four values of each object."""
    made = crate(material=scenes.material())
    material, total = made.active_material, 0.0
    for at in range(5 if bad else 4):
        made[f"tint_{at}"] = 0.1
        tint = node(material, "Attribute", attribute_type="OBJECT", attribute_name=f"tint_{at}")
        total = node(material, "Math", {0: total, 1: tint.outputs["Fac"]})
    feed(scenes.principled(material), {"Base Color": total})
    swell = [made.shape_key_add() for _ in range(2)][1]
    swell.data[0].co.z -= 0.5
    key(swell, "value", {1: 0, 25: 1})


@fault("animation")
def spawn_that_moves(bad):
    """A spawn stays where it starts."""
    slide(bpy.data.objects["Spawn"], bad)


@fault("animation")
def dummy_under_what_moves(bad):
    """So does a dummy."""
    role(scenes.add("Hook", at=(3, 3, 2)), dummy=True).parent = holder(bad)


@fault("animation")
def water_that_moves(bad):
    """So does water."""
    slide(water(), bad)


@fault("animation")
def teleport_on_a_mover(bad):
    """So does a teleport."""
    lift = crate("Lift")
    opener(lift)
    made = role(scenes.add("Exit", at=(0, 0, 1)), actuator="teleport", input=plate())
    made.parent = lift if bad else None


@fault("animation")
def pickup_under_what_moves(bad):
    """A pickup goes along with nothing, though it may be keyed itself."""
    slide(role(crate("Flask"), pickup=True)).parent = holder(bad)


@fault("animation")
def mover_on_a_body(bad):
    """A mover goes along with what is keyed, but not with an Active body."""
    door, cart = crate("Door"), crate("Cart")
    opener(door)
    door.parent = cart
    scenes.rigid_body(cart) if bad else slide(cart)


@fault("animation")
def constraint_follows_a_body(bad):
    """No constraint follows what only the game moves."""
    target = crate()
    scenes.rigid_body(target) if bad else slide(target)
    scenes.box("Sign", at=(0, 4, 3)).constraints.new("TRACK_TO").target = target


@fault("animation")
def driver_follows_a_mover(bad):
    """Nor does a driver."""
    door = crate("Door")
    opener(door if bad else crate("Hatch"))
    driver = scenes.box("Wheel", at=(0, 4, 3)).driver_add("rotation_euler", 0).driver
    height = driver.variables.new()
    height.targets[0].id, height.targets[0].data_path = door, "location.z"
    driver.type = "SUM"


@fault("animation")
def cutter_that_passes_briefly(bad):
    """A mesh keeps its shape on every frame."""
    cutter = crate("Cutter")
    cutter.hide_render = True
    key(cutter, "location", {100: 8, 105: 4.5 if bad else 7, 110: 8}, index=0)
    crate().modifiers.new("Cut", "BOOLEAN").object = cutter


@fault("animation")
def subdivision_after_the_armature(bad):
    """The bones come last."""
    skin, forearm = arm((4, 4, 2), scenes.material(), sides=4, rings=3)
    key(forearm, "rotation_euler", {1: 0, 25: 2}, index=2)
    skin.modifiers.new("Subdivision", "SUBSURF")
    if not bad:
        skin.modifiers.move(1, 0)


@fault("animation")
def driver_that_grows_without_end(bad):
    """Animated values stay within bounds."""
    driver = crate().driver_add("scale", 2).driver
    driver.expression = "exp(frame / 5)" if bad else "1 + frame / 100"


@fault("animation")
def played_object_shares_its_material(bad):
    """A keyed material that an actuator plays has one user."""
    material = scenes.material()
    key(scenes.principled(material).inputs[1], "default_value", {1: 0, 25: 1})
    player(crate(material=material))
    crate("Other", material=material if bad else None)


@fault("animation")
def body_that_grows(bad):
    """An Active body keeps its size."""
    made = crate()
    scenes.rigid_body(made).kinematic = not bad
    key(made, "scale", {1: (1, 1, 1), 25: (2, 2, 2)})


@fault("animation")
def keyframes_on_a_characters_bone_child(bad):
    """What is keyed is not itself on a character's bone."""
    propeller, hub = slide(scenes.box("Propeller")), scenes.add("Hub")
    on_bone = propeller if bad else hub
    propeller.parent = hub
    on_bone.parent, on_bone.parent_type, on_bone.parent_bone = guard(), "BONE", "head"


@fault("animation")
def body_that_blinks(bad):
    """An Active body is there all the time."""
    made = crate()
    scenes.rigid_body(made).kinematic = not bad
    key(made, "hide_render", {1: False, 25: True})


@fault("animation")
def follower_of_a_played_object(bad):
    """What follows a played object has no other motion."""
    door, sign = slide(crate("Door")), scenes.box("Sign", at=(0, 4, 3))
    player(door)
    sign.constraints.new("COPY_LOCATION").target = door
    key(sign, "rotation_euler", {1: 0, 25: 1 if bad else 0}, index=2)


@fault("animation")
def armature_in_edit_mode(bad):
    """An armature that is animated is not being edited."""
    skin, forearm = arm((4, 4, 2), scenes.material())
    key(forearm, "rotation_euler", {1: 0, 25: 1}, index=2)
    bpy.context.view_layer.objects.active = skin.parent
    bpy.ops.object.mode_set(mode="EDIT" if bad else "POSE")


@fault("animation")
def power_keyed_below_zero(bad):
    """A lamp's Power stays at zero or above."""
    key(scenes.light("POINT", at=(0, 0, 3)).data, "energy", {1: 10, 25: -10 if bad else 0})


@fault("animation")
def keyed_material_under_a_played_parent(bad):
    """An actuator plays only its own target's materials."""
    made = slide(crate(material=scenes.material()))
    key(scenes.principled(made.active_material).inputs[1], "default_value", {1: 0, 25: 1})
    made.parent = scenes.add("Parent")
    player(made.parent if bad else made)


@fault("animation")
def mirror_after_a_characters_armature(bad):
    """A character's bones come last too."""
    rig = guard()
    rig.animation_data.use_nla = False
    rig.pose.bones["upper_arm_left"].rotation_quaternion.x = 0.5
    rig.children[0].modifiers.new("Mirror", "MIRROR")
    if not bad:
        rig.children[0].modifiers.move(1, 0)


@fault("mover-object")
def mover_is_a_character(bad):
    """No actuator moves a character."""
    rig = guard()
    opener(rig.parent if bad else crate())


@fault("limit", drafts=False)
def too_many_animated_parents(bad):
    """At most 512 animated objects hang from each other in a row."""
    action = holder(moves=True).animation_data.action
    parent = bpy.data.objects["Holder"]
    for _ in range(512 if bad else 511):
        child = scenes.add("Link")
        child.parent, child.animation_data_create().action = parent, action
        child.animation_data.action_slot = action.slots[0]
        parent = child
    scene().frame_end = 3
    crate().parent = parent
