"""The fields of the JSON that the programs write, and their types, from real runs."""

import json
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from .running import PATIENCE, output

# It has one of everything that is listed, so no list is empty.
PROJECT = Path(__file__).resolve().parents[2] / "tests/frozen/1"
# It has what that lacks: bounced light, matches, weapons, components and scripts.
GAME = PROJECT.with_name("2")
# Their keys are the user's names.
NAMED = ("scenes", "models", "spawn_teams", "fields")
# What these hold depends on how bots play, or on which findings there are.
UNSTEADY = re.compile(r"\.(findings|stuck|fell|deaths|never_\w+|shut_in|reasons)\[")
# Their values are words that scripts compare with.
WORDS = ("status", "level", "kind", "action", "shape")
TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "float",
    str: "string",
    list: "list",
    dict: "object",
}


def read(programs: Path) -> dict[str, set[str]]:
    bake = programs / "bake"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        project = shutil.copytree(PROJECT, folder / "project")
        server, bots = _stats(programs, project / "baked", folder)
        inspected = [output(bake, "inspect", project, "--json")]
        baked = [output(bake, project, "--json") for _ in ("baked", "fresh")]
        _spoil(project / "levels/level.blend")
        baked.append(output(bake, project, "--json", status=1))
        inspected.append(output(bake, "inspect", project, "--json"))
        baked.append(output(bake, project, "--json", "--draft"))
        texts = {
            "bake --json": baked,
            "bake inspect --json": inspected,
            "bake compare --json": [_compare(bake, folder)],
            "hulken-server --stats": [server],
            "hulken-bots --stats": [bots],
        }
        of_a_game = _of_a_game(programs, folder)
    found = {subject: statements(*map(json.loads, each)) for subject, each in texts.items()}
    for subject, text in of_a_game.items():
        steady = {each for each in statements(json.loads(text)) if not UNSTEADY.search(each)}
        found[f"{subject}, of a game"] = steady
    return found


def _of_a_game(programs: Path, folder: Path) -> dict[str, str]:
    bake = programs / "bake"
    project = shutil.copytree(GAME, folder / "game", ignore=shutil.ignore_patterns("baked"))
    baked = output(bake, project, "--json")
    # It has teams, and its match ends in a draw after 2 s.
    level = ("--map", "surfaces")
    served = folder / "match.json"
    serve: list[str | Path] = ["--baked", project / "baked", *level, "--stats", served]
    serve += ["--bind", "127.0.0.1", "--port", "0", "--key", project / "server.key"]
    output(programs / "hulken-server", *serve, "--bots=1", "--ticks=150")
    playtest = (project / "baked", *level, "--bots=2", "--seconds=12", "--json")
    return {
        "bake --json": baked,
        "bake inspect --json": output(bake, "inspect", project, "--json"),
        "bake playtest --json": output(bake, "playtest", *playtest),
        "hulken-server --stats": served.read_text(),
    }


def statements(*documents: Any) -> set[str]:
    """One statement names all of a field's types, so that gaining a type changes it."""
    types: defaultdict[str, set[str]] = defaultdict(set)
    found = set()
    for document in documents:
        for path, value in _fields("", document):
            types[path].add(TYPES[type(value)])
            if path.rpartition(".")[2] in WORDS:
                found.add(f"{path} may be {value}")
    return found | {
        f"{path} is {' or '.join(sorted(each))}" for path, each in types.items() if path
    }


def _fields(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    yield path, value
    if isinstance(value, list):
        for item in value:
            yield from _fields(f"{path}[]", item)
    elif isinstance(value, dict):
        is_named = path.rpartition(".")[2] in NAMED
        for key, item in value.items():
            yield from _fields(f"{path}.{'*' if is_named else key}", item)


def _spoil(level: Path) -> None:
    """Gives it faults that no later version will accept, with fixes of both common kinds."""
    bpy.ops.wm.open_mainfile(filepath=str(level))
    bpy.data.objects["Dummy"]["hulken_dummy"] = "true"
    bpy.data.objects["Trunk"].visible_camera = True
    bpy.ops.wm.save_mainfile()


def _compare(bake: Path, folder: Path) -> str:
    """Of a cube, with the settings at which EEVEE is quickest."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.scene.eevee.use_shadows = False
    bpy.context.scene.eevee.gi_cubemap_resolution = "128"
    level = folder / "cube.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(level))
    options = ("--draft", "--size=16x16", "--samples=1", "--json")
    return output(bake, "compare", level, "--out", folder / "cube.png", *options)


def _stats(programs: Path, baked: Path, folder: Path) -> tuple[str, str]:
    """The server's and the bots', after a second's game on loopback."""
    served = folder / "server.json"
    played = folder / "bots.json"
    serve: list[str | Path] = [programs / "hulken-server", "--baked", baked, "--stats", served]
    serve += ["--bind", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            join = ("--join", _address(server), "--seconds=1")
            output(programs / "hulken-bots", "--baked", baked, "--stats", played, *join)
        finally:
            server.terminate()
            server.communicate(timeout=PATIENCE)
    return served.read_text(), played.read_text()


def _address(server: subprocess.Popen[str]) -> str:
    said = ""
    for line in server.stderr or ():
        said += line
        if found := re.match(r"Serving .* on (\S+)", line):
            return found[1]
    raise RuntimeError(f"the server did not start:\n{said}")
