"""Three levels and a model that use all that can be stored, and the game's pictures of them."""

import json

import bpy
import programs
import scenes

from . import day, figure, night, swatches

SETTINGS = """scenes = "levels"
dummy = "model.blend"

[rules]
house = "off"
"""
LEVELS = {"day": day, "night": night, "swatches": swatches}


def save(path, build):
    scenes.new_level()
    scenes.save(path)
    build()
    # A file browser remembers the home folder, and a shorter path leaves its end in the file.
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "FILE_BROWSER" and area.spaces.active.params:
                area.spaces.active.params.directory = b"/" * 200
                area.spaces.active.params.directory = b"//"
    scenes.save()


def take_pictures(project, levels):
    """`views.json` holds the arguments that took each, so the tests need nothing of this file."""
    folder = project / "pictures"
    folder.mkdir()
    views = {
        f"{level}-{view}": f"--map={level} {arguments}"
        for level, module in levels.items()
        for view, arguments in module.VIEWS.items()
    }
    for name, arguments in views.items():
        out = folder / f"{name}.png"
        programs.run(
            "hulken", "--baked", project / "baked", "--screenshot", out, *arguments.split()
        )
    (folder / "views.json").write_text(json.dumps(views, indent=2) + "\n")


def write(project):
    save(project / "model.blend", figure.build)
    (project / "level.blend.md").unlink()
    (project / "bake.toml").write_text(SETTINGS)
    for name, module in LEVELS.items():
        save(project / f"levels/{name}.blend", module.build)
    # Archives say whether they are drafts.
    programs.run("bake", project / "levels/swatches.blend", "--draft")
    programs.run("bake", project / "levels/day.blend", project / "levels/night.blend")
    take_pictures(project, LEVELS)
