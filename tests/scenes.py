"""Builds small scenes in the tests' own Blender."""

from pathlib import Path

import bpy
import bmesh
import numpy as np
from PIL import Image

RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def new_level():
    """An empty scene on Standard, with a black World and a spawn 0.5 m above the origin."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.preferences.filepaths.save_version = 0
    scene = bpy.context.scene
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("World")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0, 0, 0, 1)
    add("Spawn", at=(0, 0, 0.5))["hulken_spawn"] = True


def save(path=None):
    path = Path(path or bpy.data.filepath)
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), relative_remap=False)
    return path


def add(name, data=None, at=(0, 0, 0), into=None):
    made = bpy.data.objects.new(name, data)
    made.location = at
    (into or bpy.context.scene.collection).objects.link(made)
    return made


def box(name="Box", at=(0, 0, 0), size=(1, 1, 1), material=None, into=None):
    mesh, shape = bpy.data.meshes.new(name), bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    bmesh.ops.create_cube(shape, size=1, calc_uvs=True)
    bmesh.ops.scale(shape, vec=size, verts=shape.verts)
    shape.to_mesh(mesh)
    if material:
        mesh.materials.append(material)
    return add(name, mesh, at, into)


def square(name="Ground", at=(0, 0, 0), side=20, material=None, into=None):
    """Faces +Z, with UVs from 0 to 1 along X and Y."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(*(corner - 0.5) * side, 0) for corner in corners], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().uv.foreach_set("vector", corners.ravel())
    if material:
        mesh.materials.append(material)
    return add(name, mesh, at, into)


def material(name="Material", **inputs):
    """`inputs` are the Principled BSDF's, as `base_color=(1, 0, 0, 1)`."""
    made = bpy.data.materials.new(name)
    sockets = {each.name.lower().replace(" ", "_"): each for each in principled(made).inputs}
    for key, value in inputs.items():
        sockets[key].default_value = value
    return made


def principled(material):
    return material.node_tree.nodes["Principled BSDF"]


def picture(name, texels):
    """Writes rows of bytes, top row first, beside the open file, and loads them as an image."""
    path = Path(bpy.path.abspath(f"//{name}"))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(texels, np.uint8)).save(path)
    image = bpy.data.images.load(str(path))
    image.filepath_raw = f"//{name}"
    return image


def texture(material, image, feeds="Base Color"):
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    if feeds:
        material.node_tree.links.new(node.outputs["Color"], principled(material).inputs[feeds])
    return node


def costly(output):
    """What `output` gives, to the eye, through nodes that take too long to work out."""
    tree = output.id_data
    noise, mix = map(tree.nodes.new, ("ShaderNodeTexNoise", "ShaderNodeMixRGB"))
    noise.inputs["Detail"].default_value = 15
    mix.inputs[0].default_value = 0.001
    tree.links.new(output, mix.inputs[1])
    tree.links.new(noise.outputs["Color"], mix.inputs[2])
    return mix.outputs[0]


def light(kind="SUN", energy=np.pi, at=(0, 0, 0), **settings):
    made = add(kind.title(), bpy.data.lights.new(kind.title(), kind), at)
    for key, value in {"energy": energy, **settings}.items():
        setattr(made.data, key, value)
    return made


def rigid_body(target, kind="ACTIVE", shape="BOX"):
    bpy.context.view_layer.objects.active = target
    bpy.ops.rigidbody.object_add(type=kind)
    target.rigid_body.collision_shape = shape
    return target.rigid_body


def yard_with_a_crate():
    square(side=40)
    rigid_body(box(at=(0, 4, 0.5)))


def prefab(name="Prefab"):
    """A collection that is not in the scene."""
    return bpy.data.collections.new(name)


def instance(collection, at=(0, 0, 0), into=None):
    made = add("Instance", None, at, into)
    made.instance_type, made.instance_collection = "COLLECTION", collection
    return made


def write_library(path, collection):
    """Saves a collection as a file of its own, and takes it out of the open one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.data.libraries.write(str(path), {collection}, path_remap="RELATIVE", fake_user=True)
    bpy.data.batch_remove([*collection.all_objects, collection])
    bpy.data.orphans_purge(do_recursive=True)
    return path


def link(path, name="Prefab", kind="collections", relative=True):
    with bpy.data.libraries.load(str(path), link=True, relative=relative) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def reopen():
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, load_ui=False)


def geometry_nodes(target):
    """Gives `target` an empty tree. Returns the tree, the geometry that enters, and the result."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    target.modifiers.new("Nodes", "NODES").node_group = tree
    ends = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    return tree, ends[0].outputs[0], ends[1].inputs[0]
