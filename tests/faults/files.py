"""The .blend, its libraries, its images, and their paths."""

import json
from functools import partial

import bpy
import programs
import scenes
import stand_ins

from .table import beside, crate, fault, project, textured

ASKS_FOR_NOTES = '[rules]\nsource-note = "warning"'
GLASS = [(200, 100, 50, 128)] * 4
LEAF = [(200, 100, 50, 255), (0, 0, 0, 0)]


def by_command(*arguments, draft=False, check=False):
    flags = ["--draft"] * draft + ["--check"] * check
    done = programs.run("bake", beside("level.blend"), "--json", *arguments, *flags, status=None)
    return json.loads(done.stdout)["scenes"]["level"]


def linked_rock(name="rock.blend", relative=True):
    prefab = scenes.prefab()
    scenes.box("Rock", into=prefab)
    library = scenes.write_library(beside(name), prefab)
    scenes.instance(scenes.link(library, relative=relative), at=(4, 4, 1))
    scenes.save()
    return library


def cut_out(texels):
    material, node = textured(texels=texels)
    material.node_tree.links.new(node.outputs["Alpha"], scenes.principled(material).inputs["Alpha"])
    return material, node.image


@fault("not-a-blend", drafts=False)
def another_kind_of_file(bad):
    """A scene is a .blend file."""
    path = scenes.save()
    if bad:
        path.write_text("solid cube")
    return by_command


@fault("blender-failed", drafts=False)
def blender_crashes(bad):
    """A Blender that crashes is reported with its last words."""
    scenes.save()
    blender = stand_ins.blender(beside(""))
    return partial(by_command, "--blender", blender) if bad else by_command


@fault("library-missing")
def library_gone(bad):
    """A library that the render needs is there."""
    library = linked_rock()
    bpy.data.objects["Instance"].hide_render = not bad
    scenes.save()
    library.unlink()
    scenes.reopen()


@fault("library-missing")
def collection_renamed_in_its_library(bad):
    """It still holds what is linked from it."""
    library = linked_rock()
    scenes.new_level()
    prefab = scenes.prefab("Boulder" if bad else "Prefab")
    scenes.box("Another rock", into=prefab)
    scenes.write_library(library, prefab)
    bpy.ops.wm.open_mainfile(filepath=str(library.with_name("level.blend")))


@fault("path-spelling")
def library_in_another_case(bad):
    """A library's path has the letter case of its file."""
    library = linked_rock()
    if bad:
        library.rename(beside("Rock.blend"))
    scenes.reopen()


@fault("absolute-path", drafts=False)
def library_by_absolute_path(bad):
    """A prefab is linked by a relative path."""
    linked_rock(relative=not bad)


@fault("image-missing")
def image_gone(bad):
    """An image that is rendered is there."""
    material, _ = textured()
    beside("wood.png").unlink()
    if not bad:
        # A slot that no face uses is not rendered.
        slots = bpy.data.meshes["Crate"].materials
        slots[0] = None
        slots.append(material)
        material["hulken_colide"] = False


@fault("image-missing")
def height_map_gone(bad):
    """So is one that a modifier reads."""
    hills = crate().modifiers.new("Hills", "DISPLACE")
    hills.texture, hills.show_render = bpy.data.textures.new("Hills", "IMAGE"), bad
    hills.texture.image = scenes.picture("hills.png", [[0]])
    beside("hills.png").unlink()


@fault("image-missing")
def scatter_mask_gone(bad):
    """So is one that Geometry Nodes read."""
    tree, given, result = scenes.geometry_nodes(crate())
    mask, move = map(tree.nodes.new, ("GeometryNodeImageTexture", "GeometryNodeSetPosition"))
    mask.inputs["Image"].default_value = scenes.picture("mask.png", [[0]])
    beside("mask.png").unlink()
    tree.links.new(given, move.inputs["Geometry"])
    tree.links.new(move.outputs[0], result)
    if bad:
        tree.links.new(mask.outputs["Color"], move.inputs["Offset"])


@fault("image-missing")
def modifier_input_gone(bad):
    """So is one that their modifier hands to them."""
    made = crate()
    tree, given, result = scenes.geometry_nodes(made)
    socket = tree.interface.new_socket("Mask", socket_type="NodeSocketImage")
    inputs = made.modifiers["Nodes"].properties.inputs
    getattr(inputs, socket.identifier).value = scenes.picture("mask.png", [[0]])
    beside("mask.png").unlink()
    mask, move = map(tree.nodes.new, ("GeometryNodeImageTexture", "GeometryNodeSetPosition"))
    tree.links.new(given, move.inputs["Geometry"])
    tree.links.new(move.outputs[0], result)
    tree.links.new(mask.outputs["Color"], move.inputs["Offset"])
    if bad:
        tree.links.new(given.node.outputs["Mask"], mask.inputs["Image"])


@fault("image-missing")
def udim_tile_gone(bad):
    """So is each tile of a UDIM."""
    _, node = textured("wood.1001.png")
    node.image.source, node.image.filepath_raw = "TILED", "//wood.<UDIM>.png"
    node.image.tiles.new(1012)
    scenes.picture("wood.1002.png" if bad else "wood.1012.png", [[0]])


@fault("property-unknown")
def key_on_a_prefab(bad):
    """A prefab's collection holds no key that is read elsewhere."""
    prefab = scenes.prefab()
    scenes.box(into=prefab)
    prefab["hulken_collide" if bad else "author"] = False
    for x in (3, 6):
        scenes.instance(prefab, at=(x, 0, 1))


@fault("path-spelling")
def folder_in_another_case(bad):
    """An image's path has the letter case of its folders, and may have backslashes."""
    _, node = textured("Art/wood.png")
    node.image.filepath_raw = "//art\\wood.png" if bad else "//Art\\wood.png"


@fault("path-spelling")
def accent_in_another_form(bad):
    """It has the Unicode form of its file's name."""
    _, node = textured("caf\u00e9.png")
    node.image.filepath_raw = "//cafe\u0301.png" if bad else "//caf\u00e9.png"


@fault("absolute-path", drafts=False)
def image_by_absolute_path(bad):
    """A texture is linked by a relative path."""
    _, node = textured()
    node.image.filepath_raw = str(beside("wood.png")) if bad else "//./wood.png"


@fault("image-packed", drafts=False)
def image_packed(bad):
    """A texture is not packed into the .blend."""
    _, node = textured()
    node.image.pack()
    if not bad:
        node.image.unpack(method="REMOVE")


@fault("image-packed", drafts=False)
def image_generated(bad):
    """Nor is it generated."""
    _, node = textured()
    grid = bpy.data.images.new("Grid", 4, 4)
    node.image = grid if bad else node.image


@fault("image-format", drafts=False)
def image_is_a_jpeg(bad):
    """A texture is a PNG, whatever its name says."""
    _, node = textured("wood.jpg" if bad else "wood.png")
    beside(node.image.name).rename(beside("wood.data"))
    node.image.filepath_raw = "//wood.data"


@fault("texture-folder", drafts=False)
def texture_elsewhere(bad):
    """A project's textures are under assets/textures."""
    name = "assets/wood.png" if bad else "assets/textures/trees/wood.png"
    project()
    textured(name)
    beside(f"{name}.md").write_text("CC0")


@fault("source-note", drafts=False)
def texture_without_a_note(bad):
    """Each texture has a note of its source and licence."""
    project(ASKS_FOR_NOTES)
    textured("assets/textures/wood.png")
    beside("assets/textures/wood.png" + (".txt" if bad else ".md")).write_text("CC0")


@fault("source-note", drafts=False)
def blend_without_a_note(bad):
    """So has each .blend."""
    project(ASKS_FOR_NOTES)
    linked_rock()
    beside("stone.md" if bad else "rock.md").write_text("CC0")


@fault("image-unreadable")
def image_cut_short(bad):
    """An image's file is whole."""
    textured()
    whole = beside("wood.png").read_bytes()
    beside("wood.png").write_bytes(whole[:45] if bad else whole + b"and more")


@fault("image-unreadable")
def image_of_no_format(bad):
    """It is a picture."""
    textured()
    if bad:
        beside("wood.png").write_text("<html>Not found</html>")


@fault("limit")
def tiny_file_of_a_huge_image(bad):
    """An image's size is judged before it is decoded."""
    textured()
    size = (60000, 60000) if bad else (8192, 1)
    beside("wood.png").write_bytes(stand_ins.png(size, 8, 0, [bytes(8192)]))


@fault("image-unsaved")
def image_painted_on(bad):
    """Paint on an image is saved."""
    _, node = textured()
    node.image.pixels[0] = 0.0
    if not bad:
        node.image.save()


@fault("texels-not-opaque", drafts=False)
def alpha_that_is_not_used(bad):
    """Only a cut-out draws an image with a texel that is not opaque."""
    textured(texels=LEAF) if bad else cut_out(LEAF)


@fault("cut-out-alpha-mode", drafts=False)
def cut_out_premultiplied(bad):
    """A cut-out's image has Straight alpha."""
    cut_out(LEAF)[1].alpha_mode = "PREMUL" if bad else "STRAIGHT"


@fault("cut-out-soft", drafts=False)
def glass_as_a_cut_out(bad):
    """What is half transparent is Blended."""
    cut_out(GLASS)[0].surface_render_method = "DITHERED" if bad else "BLENDED"
