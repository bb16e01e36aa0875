"""Rigid bodies and their world."""

import bpy
import scenes
from mathutils import Matrix

from .table import crate, fault, proxy, water


def body(shape="BOX", kind="ACTIVE", **options):
    made = crate(**options)
    scenes.rigid_body(made, kind, shape)
    return made


def ground(shape="MESH"):
    return scenes.rigid_body(bpy.data.objects["Ground"], "PASSIVE", shape)


def world():
    body()
    return bpy.context.scene.rigidbody_world


@fault("body-shape")
def body_of_shape_cone(bad):
    """An Active body is a Box, Sphere, Capsule, Cylinder or Convex Hull."""
    body("CONE" if bad else "CYLINDER")


@fault("body-shape")
def body_of_shape_mesh(bad):
    """Mesh is a shape for Passive bodies only."""
    body("MESH", "ACTIVE" if bad else "PASSIVE")


@fault("body-size")
def flat_hull(bad):
    """A hull has a volume."""
    body("CONVEX_HULL", size=(1, 1, 0 if bad else 0.01))


@fault("body-size")
def flat_box(bad):
    """A Box has a volume."""
    body(size=(1, 0 if bad else 0.01, 1))


@fault("body-setting")
def body_animated(bad):
    """A body is not Animated."""
    body().rigid_body.kinematic = bad


@fault("body-setting")
def body_not_dynamic(bad):
    """A body is Dynamic."""
    body().rigid_body.enabled = not bad


@fault("body-setting")
def body_with_a_margin(bad):
    """Beyond its shape, mass, friction, bounciness and dampings, a body is set as a new one is."""
    settings = body().rigid_body
    settings.mass, settings.friction, settings.restitution = 20, 0.9, 0.3
    settings.linear_damping = settings.angular_damping = 0.5
    settings.use_margin = bad


@fault("body-setting")
def passive_friction(bad):
    """The map has a new body's friction."""
    ground().friction = 0.9 if bad else 0.5


@fault("body-setting")
def passive_bounciness(bad):
    """The map does not bounce."""
    ground().restitution = 0.5 if bad else 0


@fault("passive-shape")
def passive_hull(bad):
    """The Convex Hull that Add Passive makes has to be changed to Mesh."""
    ground("CONVEX_HULL" if bad else "MESH")


@fault("passive-shape")
def passive_box(bad):
    """Nor may a Passive body have any other shape."""
    body("BOX", "PASSIVE" if bad else "ACTIVE")


@fault("body-placement")
def body_parented(bad):
    """A body has no parent."""
    child, parent = body(), scenes.add("Holder")
    if not bad:
        child, parent = parent, child
    child.parent = parent


@fault("body-placement")
def body_with_a_child(bad):
    """Nothing that shows is a body's child."""
    holder = scenes.add("Holder")
    holder.parent = body() if bad else body("MESH", "PASSIVE")
    scenes.box("Lid").parent = holder


@fault("body-placement")
def body_instanced(bad):
    """A body is not drawn as an instance, though a copy may share its mesh."""
    made, prefab = body(), scenes.prefab()
    prefab.objects.link(made if bad else bpy.data.objects.new("Copy", made.data))
    scenes.instance(prefab, at=(3, 0, 0))


@fault("body-placement")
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
        bpy.context.scene.rigidbody_world.collection = None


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


@fault("body-world")
def constraint(bad):
    """There are no rigid body constraints."""
    body()
    bpy.context.view_layer.objects.active = scenes.add("Hinge")
    bpy.ops.rigidbody.constraint_add(type="HINGE")
    if not bad:
        bpy.ops.rigidbody.constraint_remove()


@fault("body-world")
def constraint_with_no_world(bad):
    """Nor is there one that its world has left behind."""
    bpy.ops.rigidbody.world_add()
    bpy.context.view_layer.objects.active = scenes.add("Hinge")
    if bad:
        bpy.ops.rigidbody.constraint_add(type="HINGE")
    bpy.ops.rigidbody.world_remove()


@fault("body-world")
def force_field(bad):
    """No force field pushes the bodies."""
    body() if bad else ground()
    bpy.ops.object.effector_add(type="WIND")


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
