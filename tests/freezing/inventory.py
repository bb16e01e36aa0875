"""All that a user can store with today's programs, and what a project does store.

Each is a set of short statements, such as `Op::Mix` or `game.toml has player.gravity`.
"""

import json
import re
import tomllib

import bpy
import programs

from . import census

# What the archived types can hold and no project of ours has, with the reason.
LEFT_OUT = {
    "Actuator::Hurt": "A bake stores it as version 1's role",
    "Actuator::Heal": "The same",
    "Actuator::Teleport": "The same",
    "Actuator::Push": "The same",
    "Actuator::Message": "The same",
    "Actuator::Message.text has items": "The same",
    "Input::FaceNormalMap": "It is made only in memory, of a material of version 1",
    "program::Surface.as_version_1 is true": "The same",
    "Flaw::Unreachable.nearest is None": "The place where a search starts is always reached",
    "Presentation.title is None": "All levels of a project share its title",
    "Rigs.usual is None": "All levels of a project share its model",
    "bake.toml has shared_cache": "Every bake would call on it",
}
# These flags of the server say what to do in place of serving.
NO_KEYS = {"config", "command", "completions", "help", "version"}
# Under these keys, the next is a name that the user has chosen.
NAMING = ("weapons", "components", "fields", "rules")
TOML_FILES = ("bake.toml", "game.toml", "server.toml", "user/hulken/settings.toml")


def storable(layout):
    found = census.possible(layout) | declared_properties()
    found |= {f"a script calls {name}" for name in _script_functions()}
    found |= {f"a binding is {name}" for name in _in_rust("runtime/src/app/bindings.rs", "BUTTONS")}
    for file, keys in _keys().items():
        found |= {f"{file} has {key}" for key in keys}
    assert found >= LEFT_OUT.keys(), LEFT_OUT.keys() - found
    return found - LEFT_OUT.keys()


def stored(project, layout):
    """It opens each .blend."""
    found = census.used(layout, project / "baked")
    for blend in project.rglob("*.blend"):
        found |= _properties_in(blend)
    for script in project.rglob("*.rhai"):
        found |= {f"a script calls {name}" for name in re.findall(r"(\w+)\(", script.read_text())}
    for file in (project / each for each in TOML_FILES):
        table = tomllib.loads(file.read_text())
        found |= {f"{file.name} has {key}" for key in _keys_in(table)}
        for names in table.get("keys", {}).values():
            found |= {f"a binding is {name}" for name in names if isinstance(names, list)}
    return found


def declared_properties():
    """Each property, and each word that it may be."""
    import hulken_bake

    found = set()
    for row in json.loads(hulken_bake._properties()):
        found.add(f"property {row['key']}")
        is_choice = row["value"]["type"] == "choice"
        words = row["role"]["kinds"] if is_choice else row["value"].get("words", ())
        found |= {f"property {row['key']} is {each['word']}" for each in words}
    return found


def _properties_in(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    data = bpy.data
    bones = [bone for armature in data.armatures for bone in armature.bones]
    found = set()
    for block in (*data.objects, *data.materials, *data.worlds, *data.scenes, *bones):
        for key, value in block.items():
            found.add(f"property {key}")
            if isinstance(value, str):
                found.add(f"property {key} is {value}")
    return found


def _keys_in(table, parent=None):
    for key, value in table.items():
        name = "*" if parent in NAMING else key
        yield name
        if isinstance(value, dict):
            yield from (f"{name}.{each}" for each in _keys_in(value, name))


def _keys():
    components = "bake/src/game_file/components.rs"
    flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", programs.run("hulken-server", "-h").stdout, re.M)
    actions = re.findall(r'\(Action::\w+, "(\w+)"', _text("runtime/src/app/bindings.rs"))
    return {
        "bake.toml": [*_in_rust("bake/src/project.rs", "KEYS"), "shared_cache"],
        "game.toml": [
            "title",
            *(f"player.{key}" for key in _in_table("game.md", "In `[player]`")),
            *(f"weapons.*.{key}" for key in _in_table("game.md", "In `[weapons.NAME]`")),
            *(f"components.*.{key}" for key in _in_rust(components, "COMPONENT_KEYS")),
            *(f"components.*.fields.*.{key}" for key in _in_rust(components, "FIELD_KEYS")),
        ],
        "server.toml": {flag.replace("-", "_") for flag in flags} - NO_KEYS,
        "settings.toml": [*_in_table("playing.md", "Key |"), *(f"keys.{each}" for each in actions)],
    }


def _script_functions():
    return _in_table("scripts.md", "Function |")


def _text(path):
    return (programs.ROOT / path).read_text()


def _in_rust(path, constant):
    """The texts in an array."""
    items = re.search(rf"const {constant}: [^=]*= \[(.*?)\];", _text(path), re.S)[1]
    return re.findall(r'"([^"]+)"', items)


def _in_table(page, heading):
    """The names in the first column of the manual's table that starts so."""
    table = re.search(rf"^\| {re.escape(heading)}.*\n((?:\|.*\n)+)", _text(f"docs/{page}"), re.M)[1]
    cells = [row.split("|")[1] for row in table.splitlines()]
    return re.findall(r"`(\w+)[^`]*`", " ".join(cells))
