"""Fonts, imported files, caches and drivers: what Blender carries on without."""

import shutil
from pathlib import Path

import bpy
import scenes

from .table import beside, crate, fault

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def font(name="sign.woff2"):
    fonts = Path(bpy.utils.system_resource("DATAFILES"), "fonts")
    made = bpy.data.fonts.load(str(shutil.copy(fonts / "DejaVuSansMono.woff2", beside(name))))
    made.filepath = f"//{name}"
    return made


def sign():
    made = scenes.add("Sign", bpy.data.curves.new("Sign", "FONT"), at=(4, 4, 1))
    made.data.body = "Exit"
    return made.data


def importer(target):
    """An Import OBJ node that gives `target` its mesh, from a wall.obj that is there."""
    beside("wall.obj").write_text(TRIANGLE)
    tree, _, result = scenes.geometry_nodes(target)
    node = tree.nodes.new("GeometryNodeImportOBJ")
    node.inputs["Path"].default_value = "//wall.obj"
    tree.links.new(node.outputs[0], result)
    return tree, node.inputs["Path"]


def string(tree, text):
    node = tree.nodes.new("FunctionNodeInputString")
    node.string = text
    return node.outputs[0]


def computed_path(tree, path, text):
    replace = tree.nodes.new("FunctionNodeReplaceString")
    replace.inputs["String"].default_value = text
    tree.links.new(replace.outputs[0], path)


def bake_on_disk(target):
    """Gives it a Bake node, and bakes that into a folder, which it returns."""
    tree, given, result = scenes.geometry_nodes(target)
    node = tree.nodes.new("GeometryNodeBake")
    if not node.bake_items:
        node.bake_items.new("GEOMETRY", "Geometry")
    tree.links.new(given, node.inputs[0])
    tree.links.new(node.outputs[0], result)
    modifier = target.modifiers["Nodes"]
    modifier.bake_target, modifier.bake_directory = "DISK", "//bakes"
    bpy.context.view_layer.objects.active = target
    bpy.context.view_layer.update()
    bpy.ops.object.geometry_node_bake_single(
        session_uid=target.session_uid, modifier_name="Nodes", bake_id=modifier.bakes[0].bake_id
    )
    return beside("bakes")


def drive(owner, path, expression, index=-1):
    driver = owner.driver_add(path, index).driver
    driver.expression = expression
    return driver


@fault("font-missing")
def font_gone(bad):
    """A font in which a letter is set is there."""
    text = sign()
    setattr(text, "font" if bad else "font_bold", font())
    beside("sign.woff2").unlink()


@fault("font-missing")
def font_of_a_node_gone(bad):
    """So is one that Geometry Nodes use, unless it is packed."""
    tree, given, result = scenes.geometry_nodes(crate())
    kinds = ("GeometryNodeStringToCurves", "GeometryNodeFillCurve", "GeometryNodeJoinGeometry")
    letters, fill, join = map(tree.nodes.new, kinds)
    letters.inputs["Font"].default_value = font()
    tree.links.new(letters.outputs[0], fill.inputs[0])
    for geometry in (given, fill.outputs[0]):
        tree.links.new(geometry, join.inputs[0])
    tree.links.new(join.outputs[0], result)
    if not bad:
        letters.inputs["Font"].default_value.pack()
    beside("sign.woff2").unlink()


@fault("font-missing")
def font_damaged(bad):
    """Its file is a font."""
    sign().font = font()
    if bad:
        beside("sign.woff2").write_text("<html>Not found</html>")


@fault("import-missing")
def imported_file_gone(bad):
    """An Import node's file is there."""
    importer(crate())
    if bad:
        beside("wall.obj").unlink()


@fault("import-missing")
def imported_path_joined_from_strings(bad):
    """So is one whose path is put together from String nodes and the modifier's input."""
    made = crate()
    tree, path = importer(made)
    name = tree.interface.new_socket("Name", socket_type="NodeSocketString")
    inputs = made.modifiers["Nodes"].properties.inputs
    getattr(inputs, name.identifier).value = "gate" if bad else "wall"
    join = tree.nodes.new("GeometryNodeStringJoin")
    # The link that is made last comes first.
    for part in (
        string(tree, ".obj"),
        tree.nodes["Group Input"].outputs["Name"],
        string(tree, "//"),
    ):
        tree.links.new(part, join.inputs["Strings"])
    tree.links.new(join.outputs[0], path)


@fault("import-missing")
def imported_by_a_hidden_object(bad):
    """So is one that a hidden object reads, if a rendered one is made from that."""
    cutter = scenes.box("Cutter")
    cutter.hide_render = True
    importer(cutter)
    beside("wall.obj").unlink()
    crate().modifiers.new("Cut", "BOOLEAN").object = cutter if bad else None


@fault("import-missing")
def imported_path_chosen_from_a_menu(bad):
    """So is the one that a Menu Switch chooses."""
    tree, path = importer(crate())
    menu = tree.nodes.new("GeometryNodeMenuSwitch")
    menu.data_type = "STRING"
    menu.inputs["A"].default_value, menu.inputs["B"].default_value = "//wall.obj", "//gate.obj"
    menu.inputs[0].default_value = "B" if bad else "A"
    tree.links.new(menu.outputs[0], path)


@fault("import-missing")
def imported_on_the_chosen_side_of_a_switch(bad):
    """So is one whose geometry a Switch lets through."""
    tree, path = importer(crate())
    switch, choice = map(tree.nodes.new, ("GeometryNodeSwitch", "FunctionNodeInputBool"))
    choice.boolean = bad
    given = (choice, tree.nodes["Group Input"], path.node)
    for node, socket in zip(given, switch.inputs, strict=True):
        tree.links.new(node.outputs[0], socket)
    tree.links.new(switch.outputs[0], tree.nodes["Group Output"].inputs[0])
    beside("wall.obj").unlink()


@fault("import-missing")
def imported_file_not_pulled(bad):
    """It is the file itself, and not a Git LFS pointer."""
    importer(crate())
    if bad:
        beside("wall.obj").write_text("version https://git-lfs.github.com/spec/v1\n")


@fault("import-missing")
def imported_file_damaged(bad):
    """Blender's importer reads it."""
    made = crate()
    made.select_set(True)
    bpy.ops.wm.ply_export(filepath=str(beside("wall.ply")), export_selected_objects=True)
    if bad:
        beside("wall.ply").write_text("<html>Not found</html>")
    tree, _, result = scenes.geometry_nodes(made)
    node = tree.nodes.new("GeometryNodeImportPLY")
    node.inputs["Path"].default_value = "//wall.ply"
    tree.links.new(node.outputs[0], result)
    # Nodes show their errors once a viewport has evaluated them, as it does on opening a file.
    bpy.context.view_layer.update()


@fault("path-computed", drafts=False)
def imported_path_computed(bad):
    """An Import node's path can be followed."""
    tree, path = importer(crate())
    computed_path(tree, path, "//wall.obj") if bad else tree.links.new(
        string(tree, "//wall.obj"), path
    )


@fault("cache-missing")
def mesh_cache_gone(bad):
    """A Mesh Cache's file is there."""
    modifier = crate().modifiers.new("Wave", "MESH_CACHE")
    modifier.filepath, modifier.show_render = "//wave.mdd", bad


@fault("cache-missing")
def alembic_file_gone(bad):
    """So is an Alembic file."""
    made = crate()
    bpy.ops.wm.alembic_export(filepath=str(beside("crate.abc")), end=1)
    bpy.ops.cachefile.open(filepath=str(beside("crate.abc")))
    modifier = made.modifiers.new("Played", "MESH_SEQUENCE_CACHE")
    modifier.cache_file, modifier.object_path = bpy.data.cache_files[0], "/Crate/Crate"
    if bad:
        beside("crate.abc").unlink()


@fault("bake-missing")
def geometry_nodes_bake_gone(bad):
    """A Geometry Nodes bake is on the disk."""
    folder = bake_on_disk(crate())
    if bad:
        shutil.rmtree(folder)


@fault("driver-python")
def driver_reads_bpy(bad):
    """A driver needs no more of Python than arithmetic."""
    drive(crate(), "location", "len(bpy.data.objects)" if bad else "hypot(3, 4) ** 0.5", 2)


@fault("driver-python")
def driver_on_a_parent(bad):
    """Nor does one on an Empty, unless nothing follows that."""
    made, empty = crate(), scenes.add("Pivot")
    drive(empty, "location", "len(bpy.data.objects)", 2)
    made.parent = empty if bad else None


@fault("driver-python")
def driver_on_a_property_that_is_read(bad):
    """Nor does one on a custom property, unless nothing reads that."""
    made = crate()
    made["wear"] = 0.0
    drive(made, '["wear"]', "len(bpy.data.objects)")
    if bad:
        [target] = drive(made, "location", "var", 2).variables.new().targets
        target.id, target.data_path = made, '["wear"]'


@fault("driver-python")
def driver_on_a_node_calls_a_function(bad):
    """Nor does one on a node. One that only the viewport feels may."""
    made = crate(material=scenes.material())
    roughness = scenes.principled(made.active_material).inputs["Roughness"]
    drive(*((roughness, "default_value") if bad else (made, "hide_viewport")), "wear()")
