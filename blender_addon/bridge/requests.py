"""What the child Blender does for each request of the `bake` command."""

from importlib import import_module
from typing import Any

import bpy

from . import fixes, starter
from .extract import extract
from .facts import Early, Fact, Send
from .fix_error import FixError


class UnreadableError(Exception):
    """Blender cannot open the file. Rust matches this class by its name."""


def handle(request: Fact, send: Send, early: Early) -> Any:
    match request["request"]:
        case "extract":
            _open(request["path"])
            return extract(request["wishes"], send, early if request.get("early") else None)
        case "fix":
            # Load the file's workspaces too, or saving would replace them with the factory ones.
            _open(request["path"], workspaces=True)
            failures = list(map(_attempt, request["findings"]))
            if None in failures:
                _save(request["path"], compress=request["compress"])
            return failures
        case "starter":
            starter.build()
            _save(request["path"], compress=True)
        case module:
            # The larger requests each have a module, and most bakes need none of them.
            if request.get("open"):
                _open(request["open"])
            return import_module(f".{module}", __package__).handle(request, send)
    return None


def _attempt(wanted: list[Fact]) -> str | None:
    """Applies one finding's fixes. Returns the reason if that fails, and otherwise None."""
    try:
        for fix in wanted:
            fixes.apply(fix)
    except (FixError, OSError) as error:
        return str(error)
    return None


def _open(path: str, *, workspaces: bool = False) -> None:
    if bpy.data.filepath == path:
        bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    try:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=workspaces, use_scripts=False)
    except RuntimeError as error:
        # Blender also raises for a file that it opened with complaints.
        if bpy.data.filepath != path:
            raise UnreadableError(str(error).removeprefix("Error: ")) from error


def _save(path: str, *, compress: bool) -> None:
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=compress, relative_remap=False)
