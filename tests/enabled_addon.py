"""Enables the add-on from source in the tests' own Blender, and reads what it shows.

A module that imports the fixture `addon` has it enabled in each of its tests.
"""

import sys

import bpy
import addon_utils
import pytest
import scenes

NAME = "blender_addon"


def _raise(error):
    raise error


@pytest.fixture(autouse=True)
def addon(level):
    """The add-on's package, with ground under the level's spawn."""
    scenes.square()
    yield addon_utils.enable(NAME, default_set=True, handle_error=_raise)
    # Opening another file does not always put the switches back.
    shown().draft, shown().bots, shown().password = False, 0, ""
    while games := sys.modules[f"{NAME}.playing"].games:
        games.popitem()[1].end()
    addon_utils.disable(NAME, default_set=True, handle_error=_raise)


def shown():
    return bpy.context.window_manager.hulken


def preferences():
    return bpy.context.preferences.addons[NAME].preferences


def codes():
    return [each.read()["code"] for each in shown().findings]


def check():
    bpy.ops.hulken.check()
    return codes()


def selected():
    return sorted(each.name for each in bpy.context.selected_objects)


def link_prefab(level, build):
    """Starts the level again, with an instance of a prefab that `build` fills."""
    scenes.new_level()
    prefab = scenes.save(level.with_name("prefab.blend"))
    collection = bpy.data.collections.new("prefab")
    bpy.context.scene.collection.children.link(collection)
    build(collection)
    scenes.save()
    scenes.new_level()
    scenes.save(level)
    scenes.square()
    with bpy.data.libraries.load(str(prefab), link=True, relative=True) as (_, linked):
        linked.collections = ["prefab"]
    instance = scenes.add("Instance", at=(4, 0, 0))
    instance.instance_type, instance.instance_collection = "COLLECTION", linked.collections[0]
    return prefab


def stored(block):
    return dict(block.items())


def node(name, role, kind):
    made = scenes.add(name)
    made.hulken_role_field = role
    setattr(made, f"hulken_{role}_field", kind)
    return made
