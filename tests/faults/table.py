"""Collects the cases, and holds what several of them build."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy
import scenes


@dataclass
class Case:
    code: str
    # It may return a function that bakes, to be used in place of the bake in process.
    build: Callable
    # Whether a draft has something to go on with.
    drafts: bool


CASES = []


def fault(code, *, drafts=True):
    def add(build):
        CASES.append(Case(code, build, drafts))
        return build

    return add


def house_fault(code):
    """A case of a house rule that is off unless a project asks for it, in a project that does."""

    def add(build):
        @functools.wraps(build)
        def in_a_project(bad):
            project(f'[rules]\n{code} = "warning"')
            return build(bad)

        return fault(code, drafts=False)(in_a_project)

    return add


def beside(name):
    return Path(bpy.data.filepath).parent / name


def project(settings=""):
    """Makes the level's folder a project, in which the level has its note."""
    beside("bake.toml").write_text(settings)
    beside("level.blend.md").write_text("CC0")


def crate(name="Crate", **options):
    return scenes.box(name, at=(4, 4, 1), **options)


def textured(name="wood.png", texels=((200, 100, 50),)):
    """A crate that draws a new picture of one row. Returns its material and its Image Texture."""
    material = scenes.material("Wood")
    crate(material=material)
    return material, scenes.texture(material, scenes.picture(name, [texels]))


def water(name="Pond", at=(6, -6, 0), size=(4, 4, 2)):
    material = scenes.material("Water", alpha=0.5)
    material.surface_render_method = "BLENDED"
    made = scenes.box(name, at, size, material)
    made["hulken_water"] = True
    made["hulken_underwater_color"] = (0.0, 0.1, 0.2)
    made["hulken_underwater_fog_density"] = 0.25
    return made


def proxy(made):
    made["hulken_collision"] = True
    for ray in scenes.RAYS:
        setattr(made, f"visible_{ray}", False)
    return made


def scene():
    return bpy.context.scene
