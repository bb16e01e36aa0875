"""Starts, links and saves files, and writes the note beside each."""

from pathlib import Path
from typing import Any

import bpy
from PIL import Image

ASSETS = Path(__file__).resolve().parent.parent


def write_note(path: Path, script: str, about: str) -> None:
    """`script` is the `__file__` of the script that made `path`."""
    source = f"- Source: our own work, made by `{Path(script).name}`\n- Licence: CC0-1.0\n"
    path.with_name(f"{path.name}.md").write_text(f"# {path.name}\n\n{about}\n\n{source}", "utf-8")


def save_texture(name: str, picture: Image.Image, script: str, about: str) -> None:
    path = ASSETS / "textures" / f"{name}.png"
    picture.save(path, optimize=True)
    write_note(path, script, about)


def new_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.context.scene.view_settings.view_transform = "Standard"


def new_collection(name: str) -> Any:
    """Makes a collection, which takes the objects added from now on."""
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children[collection.name]
    return collection


def new_prefab(name: str) -> None:
    new_file()
    new_collection(name)


def save(name: str, script: str, about: str) -> None:
    """Saves the open file beside `script`, with relative paths."""
    path = Path(script).with_name(f"{name}.blend")
    for image in bpy.data.images:
        if not image.library:
            image.filepath_raw = f"//../textures/{Path(image.filepath).name}"
    for library in bpy.data.libraries:
        library.filepath = f"//../prefabs/{Path(library.filepath).name}"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, relative_remap=False)
    write_note(path, script, about)


def image(name: str) -> Any:
    local = bpy.data.images.get((f"{name}.png", None))
    return local or bpy.data.images.load(str(ASSETS / "textures" / f"{name}.png"))


def link(prefab: str, kind: str = "collections") -> Any:
    """The collection of a prefab or, with `kind="meshes"`, its mesh."""
    if known := getattr(bpy.data, kind).get(prefab):
        return known
    path = str(ASSETS / "prefabs" / f"{prefab}.blend")
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        setattr(wanted, kind, [prefab])
    return getattr(wanted, kind)[0]
