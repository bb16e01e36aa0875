"""Rigid bodies, their constraints and their world."""

import bpy
import scenes
from likeness import geometry_node
from mathutils import Matrix

from .table import crate, fault, house_fault, proxy, water


def body(shape="BOX", kind="ACTIVE", **options):
    made = crate(**options)
    scenes.rigid_body(made, kind, shape)
    return made


def ground(shape="MESH"):
    return scenes.rigid_body(bpy.data.objects["Ground"], "PASSIVE", shape)


def world():
    body()
    return bpy.context.scene.rigidbody_world


def hinge(kind="HINGE"):
    """The constraint between a Passive post and an Active crate."""
    first, second = body("MESH", "PASSIVE", name="Post"), body()
    second.location.x += 2
    made = bpy.context.view_layer.objects.active = scenes.add("Hinge", at=(5, 4, 1))
    bpy.ops.rigidbody.constraint_add(type=kind)
    made.rigid_body_constraint.object1, made.rigid_body_constraint.object2 = first, second
    return made.rigid_body_constraint


@house_fault("body-shape")
def body_of_shape_cone(bad):
    """An Active body is a Box, Sphere, Capsule, Cylinder or Convex Hull, where a project asks."""
    body("CONE" if bad else "CYLINDER")


@house_fault("body-shape")
def body_of_shape_mesh(bad):
    """Mesh is a shape for Passive bodies only."""
    body("MESH", "ACTIVE" if bad else "PASSIVE")


@house_fault("body-shape")
def body_of_shape_compound(bad):
    """Nor is it a Compound Parent."""
    parent = body("COMPOUND" if bad else "BOX")
    body(name="Part").parent = parent


@fault("body-size")
def body_that_is_vast(bad):
    """A body is at most 500 km across."""
    scenes.rigid_body(crate(size=(6e5 if bad else 1, 1, 1)))


@fault("body-size")
def compound_without_parts(bad):
    """A Compound Parent has a child that is a rigid body."""
    parent, part = body("COMPOUND"), crate("Part")
    part.parent = parent
    if not bad:
        scenes.rigid_body(part)


@fault("body-size")
def flat_mesh(bad):
    """An Active body of shape Mesh has a volume."""
    body("MESH", size=(1, 1, 0 if bad else 0.1))


@fault("body-size")
def flat_hull(bad):
    """A hull has a volume."""
    body("CONVEX_HULL", size=(1, 1, 0 if bad else 0.01))


@fault("body-size")
def flat_box(bad):
    """A Box has a volume."""
    body(size=(1, 0 if bad else 0.01, 1))


@house_fault("body-option")
def body_animated(bad):
    """A body is not Animated, where a project asks for that."""
    body().rigid_body.kinematic = bad


@house_fault("body-option")
def body_not_dynamic(bad):
    """A body is Dynamic."""
    body().rigid_body.enabled = not bad


@fault("body-setting")
def body_with_a_margin(bad):
    """A body's Margin is no more than a new one's."""
    settings = body().rigid_body
    settings.mass, settings.friction, settings.restitution = 20, 0.9, 0.3
    settings.linear_damping = settings.angular_damping = 0.5
    settings.use_margin, settings.collision_margin = True, 0.1 if bad else 0.04


@fault("body-setting")
def passive_with_a_margin(bad):
    """Nor is a Passive body's. One that Collision Margin does not turn on does nothing."""
    settings = body("CONVEX_HULL", "PASSIVE").rigid_body
    settings.use_margin, settings.collision_margin = bad, 0.1


@fault("body-setting")
def mesh_with_a_margin(bad):
    """The Margin of a Mesh counts whatever Collision Margin says."""
    body("MESH", "PASSIVE").rigid_body.collision_margin = 0.5 if bad else 0.04


@fault("body-setting")
def body_deforming(bad):
    """An Active body is not Deforming."""
    body("MESH", "ACTIVE" if bad else "PASSIVE").rigid_body.use_deform = True


@house_fault("body-option")
def body_deactivated(bad):
    """A body starts awake. Start Deactivated does nothing without Deactivation."""
    settings = body().rigid_body
    settings.use_deactivation, settings.use_start_deactivated = bad, True


@house_fault("body-option")
def body_in_another_collection(bad):
    """A body is in the first collision collection alone."""
    body().rigid_body.collision_collections[1] = bad


@house_fault("body-option")
def passive_friction(bad):
    """The map has a new body's friction."""
    ground().friction = 0.9 if bad else 0.5


@house_fault("body-option")
def passive_bounciness(bad):
    """The map does not bounce."""
    ground().restitution = 0.5 if bad else 0


@house_fault("passive-shape")
def passive_hull(bad):
    """The Convex Hull that Add Passive makes has to be Mesh, where a project asks for that."""
    ground("CONVEX_HULL" if bad else "MESH")


@house_fault("passive-shape")
def passive_box(bad):
    """Nor may a Passive body have any other shape."""
    body("BOX", "PASSIVE" if bad else "ACTIVE")


@house_fault("body-placement")
def body_parented(bad):
    """A body has no parent, where a project asks for that."""
    child, parent = body(), scenes.add("Holder")
    if not bad:
        child, parent = parent, child
    child.parent = parent


@house_fault("body-placement")
def body_with_a_child(bad):
    """Nothing that shows is a body's child."""
    holder = scenes.add("Holder")
    holder.parent = body() if bad else body("MESH", "PASSIVE")
    scenes.box("Lid").parent = holder


@house_fault("body-placement")
def body_instanced(bad):
    """A body is not drawn as an instance, though a copy may share its mesh."""
    made, prefab = body(), scenes.prefab()
    prefab.objects.link(made if bad else bpy.data.objects.new("Copy", made.data))
    scenes.instance(prefab, at=(3, 0, 0))


@house_fault("body-placement")
def body_modified(bad):
    """An Active body has no modifier."""
    made = body() if bad else body("MESH", "PASSIVE")
    made.modifiers.new("Bevel", "BEVEL")


@fault("body-scale")
def body_mirrored(bad):
    """A body's Scale does not mirror it. Two mirrors are a turn."""
    body().scale = (-1, 1 if bad else -1, 1)


@fault("body-scale")
def body_mirrored_by_delta(bad):
    """Nor does its Delta Scale."""
    made = body()
    made.delta_scale.x, made.scale.x = -1, 1 if bad else -1


@fault("body-scale")
def body_mirrored_by_constraint(bad):
    """Nor does a constraint."""
    target = scenes.add("Target", at=(4, 4, 1))
    target.scale.z = -1 if bad else 2
    body().constraints.new("COPY_TRANSFORMS").target = target


@fault("body-scale")
def sphere_uneven(bad):
    """A Sphere is scaled evenly, to 1e-5 of the largest part."""
    body("SPHERE").scale = (1, 1, 1.00002 if bad else 1.000005)


@fault("body-scale")
def sphere_uneven_by_delta(bad):
    """Its Delta Scale counts."""
    made = body("SPHERE")
    made.delta_scale.z, made.scale.z = 2, 1 if bad else 0.5


@fault("body-scale")
def capsule_uneven_by_constraint(bad):
    """A Capsule is scaled evenly, and its constraints count."""
    limit = body("CAPSULE").constraints.new("LIMIT_SCALE")
    limit.use_min_z, limit.min_z = True, 2 if bad else 0.5


@fault("body-scale")
def cylinder_oval(bad):
    """A Cylinder is scaled alike along X and Y."""
    body("CYLINDER").scale = (1, 2, 1) if bad else (1, 1, 2)


@fault("body-scale")
def cone_oval(bad):
    """So is a Cone."""
    body("CONE").scale = (1, 2, 1) if bad else (1, 1, 2)


@fault("body-scale")
def part_of_a_compound_uneven(bad):
    """A part of a compound is judged as a body is."""
    parent, part = body("COMPOUND"), body("SPHERE", name="Part")
    part.parent, part.scale.z = parent, 2 if bad else 1


@fault("body-outside-world")
def body_outside_the_world(bad):
    """An Active body is in the rigid body world's collection."""
    settings, other = world(), scenes.prefab("Other")
    if not bad:
        other.objects.link(bpy.data.objects["Crate"])
    settings.collection = other


@fault("body-outside-world")
def passive_outside_the_world(bad):
    """So is a Passive one."""
    ground()
    if bad:
        bpy.context.scene.rigidbody_world.collection = scenes.prefab("Other")


@fault("body-role")
def body_is_water(bad):
    """A rigid body is not a water volume."""
    pond = water()
    scenes.rigid_body(pond if bad else crate(), "PASSIVE", "MESH")


@fault("body-role")
def body_is_a_proxy(bad):
    """A rigid body is not a collision proxy."""
    trunk = proxy(crate("Trunk"))
    scenes.rigid_body(trunk if bad else crate())


@fault("body-role")
def body_is_passable(bad):
    """A body draws no material that does not collide."""
    material = scenes.material("Leaves")
    material["hulken_collide"] = not bad
    body(material=material)


@fault("body-role")
def body_draws_water(bad):
    """A body draws no material of water's."""
    material = water().data.materials[0]
    body(material=material if bad else material.copy())


@fault("body-world")
def world_speed(bad):
    """Beyond what tunes Blender's preview, the rigid body world is set as a new one is."""
    settings = world()
    settings.substeps_per_frame = settings.solver_iterations = 30
    settings.use_split_impulse = True
    settings.point_cache.frame_end = 50
    settings.time_scale = 2 if bad else 1


@fault("body-world")
def world_gravity_weight(bad):
    """Gravity is the scene's, and is not weighted."""
    world().effector_weights.gravity = 0.5 if bad else 1
    bpy.context.scene.gravity.z = -4.9


@fault("body-world")
def cache_baked(bad):
    """The rigid body cache is not baked."""
    cache = world().point_cache
    cache.frame_end = 3
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
        if not bad:
            bpy.ops.ptcache.free_bake()


@fault("marked-but-not-rendered")
def body_disabled_in_renders(bad):
    """A body that only Blender's simulation has is pointed out."""
    body().hide_render = bad


@fault("body-size")
def body_of_loose_vertices(bad):
    """A body has faces."""
    mesh = body("CONVEX_HULL").data
    if bad:
        corners = [vertex.co[:] for vertex in mesh.vertices]
        mesh.clear_geometry()
        mesh.from_pydata(corners, [], [])


@house_fault("body-constraint")
def constraint(bad):
    """There are no rigid body constraints, where a project asks for that."""
    hinge()
    if not bad:
        bpy.ops.rigidbody.constraint_remove()


@fault("constraint-idle")
def constraint_without_a_first(bad):
    """A constraint has a First object."""
    made = hinge()
    if bad:
        made.object1 = None


@fault("constraint-idle")
def constraint_without_a_second(bad):
    """It has a Second object, unless it is not Enabled."""
    made = hinge()
    made.object2, made.enabled = None, bad


@fault("constraint-idle")
def constraint_with_no_world(bad):
    """No constraint is left behind by its world."""
    bpy.ops.rigidbody.world_add()
    bpy.context.view_layer.objects.active = scenes.add("Hinge")
    if bad:
        bpy.ops.rigidbody.constraint_add(type="HINGE")
    bpy.ops.rigidbody.world_remove()


@fault("constraint-idle")
def constraint_outside_the_world(bad):
    """A constraint is in the rigid body world's Constraints collection."""
    made = hinge().id_data
    other = bpy.context.scene.rigidbody_world.constraints = scenes.prefab("Other")
    if not bad:
        other.objects.link(made)


@fault("constraint-idle")
def constraint_on_scenery(bad):
    """Each of its objects is a rigid body."""
    made, wall = hinge(), crate("Wall")
    made.object1 = wall
    if not bad:
        scenes.rigid_body(wall, "PASSIVE")


@fault("constraint-idle")
def constraint_on_a_body_outside_the_scene(bad):
    """Each of them is in the scene."""
    post = hinge().object1
    if bad:
        bpy.context.scene.collection.objects.unlink(post)


@fault("body-world")
def force_field(bad):
    """No force field pushes the bodies."""
    body() if bad else ground()
    bpy.ops.object.effector_add(type="WIND")


@fault("body-size")
def body_of_instances(bad):
    """Its faces are its own, and not those of instances that its nodes place."""
    tree, given, result = scenes.geometry_nodes(body())
    placed = geometry_node(tree, "GeometryToInstance", {0: given})
    realized = geometry_node(tree, "RealizeInstances", {0: placed})
    tree.links.new((placed if bad else realized).outputs[0], result)


@fault("limit", drafts=False)
def too_many_constraints(bad):
    """A level has at most 16,384 constraints."""
    made, prefab = hinge().id_data, scenes.prefab()
    bpy.context.scene.collection.objects.unlink(made)
    bpy.context.scene.rigidbody_world.constraints = None
    for _ in range(128):
        prefab.objects.link(made.copy())
    for _ in range(129 if bad else 128):
        scenes.instance(prefab)


@fault("limit", drafts=False)
def too_many_bodies(bad):
    """A level has at most 16,384 bodies, and a dummy is 12."""
    row = scenes.add("Row", bpy.data.meshes.new("Row"))
    row.data.from_pydata([(at, 5, 3) for at in range(1366 if bad else 1365)], [], [])
    row.instance_type = "VERTS"
    hook = scenes.add("Hook")
    hook.parent, hook["hulken_dummy"] = row, True


@fault("body-off-centre", drafts=False)
def body_off_centre(bad):
    """A body that is centred on its origin draws there."""
    body("BOX" if bad else "CONVEX_HULL").data.transform(Matrix.Translation((0, 0, 0.5)))
