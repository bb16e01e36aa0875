"""Markers, custom properties, collision proxies and water."""

import math

import bpy
import bmesh
import scenes

from .table import crate, fault, proxy, water


def spawn():
    return bpy.data.objects["Spawn"]


def without_faces(made, *faces):
    shape = bmesh.new()
    shape.from_mesh(made.data)
    bmesh.ops.delete(shape, geom=[list(shape.faces)[at] for at in faces], context="FACES_ONLY")
    shape.to_mesh(made.data)


@fault("no-spawn")
def no_spawn(bad):
    """A scene needs a spawn marker."""
    spawn()["hulken_spawn"] = not bad


@fault("marker-not-empty")
def spawn_on_a_mesh(bad):
    """Only an Empty can be a spawn marker."""
    crate()["hulken_spawn"] = bad


@fault("marker-not-empty")
def dummy_on_a_light(bad):
    """Only an Empty can be a dummy marker."""
    (scenes.light("POINT") if bad else scenes.add("Hook", at=(3, 0, 2)))["hulken_dummy"] = True


@fault("marker-facing")
def marker_faces_up(bad):
    """A marker's +Y axis can be levelled."""
    spawn().rotation_euler.x = math.radians(90 if bad else 80)


@fault("marked-but-not-rendered")
def marker_disabled_in_renders(bad):
    """A marker that the render leaves out is pointed out."""
    second = scenes.add("Second spawn", at=(2, 0, 0))
    second["hulken_spawn"] = True
    second.hide_render, second.hide_viewport = bad, not bad


@fault("spawn-place", drafts=False)
def spawn_in_a_post(bad):
    """A player fits at each spawn."""
    scenes.box("Post", at=(0 if bad else 0.5, 0, 1), size=(0.2, 0.2, 2))


@fault("spawn-place", drafts=False)
def spawn_deep_in_a_block(bad):
    """A spawn is not inside a solid, though a room with faces turned inward is fine."""
    bpy.context.scene.eevee.use_raytracing = True
    block = scenes.box("Block", at=(0, 0, 2), size=(6, 6, 6))
    if not bad:
        block.data.flip_normals()


@fault("spawn-place", drafts=False)
def spawn_under_water(bad):
    """A spawn's eye is above the water."""
    water(at=(0, 0, 0), size=(4, 4, 6 if bad else 2))


@fault("spawn-place", drafts=False)
def spawn_over_nothing(bad):
    """A spawn has ground below it."""
    spawn().location.x = 11 if bad else 9


@fault("property-type")
def collide_as_text(bad):
    """A material's hulken_collide is true or false."""
    material = scenes.material("Leaves")
    material["hulken_collide"] = "no" if bad else False
    crate(material=material)


@fault("property-type")
def collision_as_number(bad):
    """An object's hulken_collision is true or false."""
    made = proxy(crate())
    del made["hulken_collision"]
    made["hulken_collision"] = 1 if bad else True


@fault("property-type")
def colour_as_number(bad):
    """An ambient colour is three numbers."""
    bpy.context.scene.world["hulken_sky_ambient"] = 0.5 if bad else (0.5, 0.5, 0.5)


@fault("property-type")
def negative_fog(bad):
    """A fog's density is not negative."""
    bpy.context.scene.world["hulken_fog_density"] = -0.1 if bad else 0


@fault("property-unknown")
def misspelt_key(bad):
    """A misspelt key is refused with the nearest right one."""
    scenes.add("Hook")["hulken_dumy" if bad else "dummy"] = True


@fault("property-unknown")
def misspelt_prefix(bad):
    """So is a key whose slip is in its prefix."""
    scenes.add("Hook")["Hulkn_dummy" if bad else "other_dummy"] = True


@fault("property-unknown")
def key_on_the_mesh(bad):
    """A key belongs on the kind of datablock that it is read from."""
    made = crate()
    (made.data if bad else made)["hulken_collision"] = False


@fault("property-unknown")
def key_on_a_collection(bad):
    """Marking a collection does not mark what is in it."""
    walls = scenes.prefab("Walls")
    bpy.context.scene.collection.children.link(walls)
    crate(into=walls)
    walls["hulken_collision" if bad else "note"] = True


@fault("proxy-object")
def proxy_on_an_empty(bad):
    """Only a mesh can be a collision proxy."""
    proxy(scenes.add("Trunk") if bad else crate("Trunk"))


@fault("proxy-object")
def proxy_on_water(bad):
    """A water volume cannot be a collision proxy."""
    water()["hulken_collision"] = bad


@fault("proxy-visible")
def proxy_with_a_shadow(bad):
    """Every ray visibility of a collision proxy is off."""
    proxy(crate("Trunk")).visible_shadow = bad


@fault("water-shape")
def water_turned(bad):
    """A water volume is a box along the axes."""
    water().rotation_euler.z = math.radians(30 if bad else 90)


@fault("water-shape")
def water_with_an_open_side(bad):
    """Its triangles cover each side of its box, however finely they are cut."""
    made = water()
    if bad:
        without_faces(made, 0)
    made.modifiers.new("Cut", "SUBSURF").subdivision_type = "SIMPLE"


@fault("water-shape")
def water_flat(bad):
    """A plane is no volume."""
    made = water()
    if bad:
        without_faces(made, 0, 1, 2, 3, 4)
        made.scale.z = 0


@fault("water-shape")
def water_on_an_empty(bad):
    """Only a mesh can be a water volume."""
    scenes.add("Pond")["hulken_water"] = bad


@fault("water-material")
def water_dithered(bad):
    """Water's material is Blended."""
    water().data.materials[0].surface_render_method = "DITHERED" if bad else "BLENDED"


@fault("water-material")
def water_without_a_material(bad):
    """Water has a material."""
    slots = water().data.materials
    slots.append(None)
    if bad:
        slots[0] = None


@fault("water-material")
def water_material_shared(bad):
    """Nothing but water draws water's material."""
    material = water().data.materials[0]
    crate(material=material if bad else material.copy())


@fault("water-properties")
def water_without_its_colour(bad):
    """Water says what colour is seen inside it."""
    made = water()
    if bad:
        del made["hulken_underwater_color"]


@fault("water-properties")
def water_without_its_fog(bad):
    """Water says how dense the fog inside it is."""
    made = water()
    made["hulken_underwater_fog_density"] = 0.0
    if bad:
        del made["hulken_underwater_fog_density"]
