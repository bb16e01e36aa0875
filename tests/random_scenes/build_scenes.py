"""Builds a described scene in Blender, with its tiles in a grid, and says how to look at it."""

import math
import re
from collections import defaultdict

import bpy
import numpy as np
import scenes
from likeness import SIDE, node, show

from . import build_meshes, build_nodes

BACKDROP = (0.1, 0.16, 0.22, 1)
# In metres. It keeps the middles of pixels off the lines where a comparison or a texel changes.
OFF_CENTRE = (0.0031, 0.0073)
# The camera's height over the grid's side. From so far, a tile looks much the same in any place.
DISTANCE = 8


class Grid:
    def __init__(self, count):
        self.columns = math.ceil(math.sqrt(count))
        self.rows = math.ceil(count / self.columns)

    def origin(self, at):
        row, column = divmod(at, self.columns)
        return [SIDE * (column - (self.columns - 1) / 2), SIDE * ((self.rows - 1) / 2 - row), 0]

    def view(self, stage):
        """An eye, a target and a field of view."""
        if "camera" in stage:
            return stage["camera"]["eye"], (0, 0, 0), stage["camera"]["fov"]
        height = stage.get("distance", DISTANCE) * SIDE * self.columns
        fov = math.degrees(2 * math.atan(self.rows * SIDE / 2 / height))
        return (*OFF_CENTRE, height), (*OFF_CENTRE, 0), fov

    def cut(self, picture, at):
        row, column = divmod(at, self.columns)
        side = len(picture) // self.rows
        return picture[row * side : (row + 1) * side, column * side : (column + 1) * side]


def tile_of(name):
    """The index of the tile that a datablock belongs to, if any."""
    found = re.match(r"Tile (\d+)", name)
    return int(found[1]) if found else None


def build(stage, tiles, path):
    """Opens and saves the scene. Returns its grid."""
    scenes.new_level()
    scenes.save(path)
    grid = Grid(len(tiles))
    _build_stage(stage, grid)
    roots = {at: _build_tile(tile, f"Tile {at}", grid.origin(at)) for at, tile in enumerate(tiles)}
    if stage.get("antialiased") and "camera" not in stage:
        _fit({at: root for at, root in roots.items() if _may_overhang(tiles[at])})
    scenes.save()
    return grid


def remove(indices):
    """Takes tiles out of the open scene, and leaves the others where they are."""
    bpy.data.batch_remove([each for each in bpy.data.objects if tile_of(each.name) in indices])
    scenes.save()


def _build_stage(stage, grid):
    scene = bpy.context.scene
    bpy.data.objects["Spawn"].location.z = 50
    scene.eevee.use_shadows = stage.get("shadows", False)
    # With fewer steps, EEVEE's rays pass through thin blockers.
    scene.eevee.shadow_step_count, scene.eevee.shadow_ray_count = 16, 4
    # With so fine a grid, EEVEE needs few samples to smooth a volume.
    scene.eevee.volumetric_tile_size, scene.eevee.volumetric_samples = "1", 128
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"
    # A look is one of its view transform's.
    view = sorted(stage.get("view", {}).items(), key=lambda entry: entry[0] != "view_transform")
    build_nodes.apply(scene.view_settings, dict(view))
    build_nodes.apply(scene, stage.get("settings", {}))
    build_nodes.world(stage)
    if "bloom" in stage:
        build_nodes.bloom(stage["bloom"])
    for sun in stage.get("suns", []):
        _build_light(sun, "Sun")
    if "camera" not in stage:
        backdrop = scenes.material("Backdrop")
        show(backdrop, node(backdrop, "Emission", {"Color": BACKDROP}))
        scenes.square("Backdrop", (0, 0, -SIDE), SIDE * (grid.columns + 2), backdrop)


def _build_light(described, name):
    made = scenes.light(described["type"], described["energy"], **described.get("settings", {}))
    made.name = made.data.name = name
    # EEVEE's filter would blur a shadow by a pixel more than the light's size does.
    made.data.shadow_filter_radius = 0
    if "reach" in described:
        made.data.use_custom_distance, made.data.cutoff_distance = True, described["reach"]
    build_meshes.set_transform(made, described)
    return made


def _build_tile(tile, name, origin):
    belongings = build_nodes.Belongings(name, origin)
    shape = tile.get("shape", {"kind": "square"})
    made = scenes.add(name, build_meshes.shape(shape, name))
    build_meshes.pose(made, shape.get("pose", {}))
    build_meshes.set_traits(made, tile.get("traits", {}))
    made.data.materials.append(build_nodes.material(tile, belongings))
    for layer, described in belongings.attributes.values():
        build_meshes.add_attribute(made, layer, described)
    for described in tile.get("modifiers", []):
        build_meshes.add_modifier(made, described)
    for described in tile.get("placements", []):
        made = build_meshes.place(made, described, name)
    root = made.parent = scenes.add(name, at=origin)
    for described in tile.get("lamps", []):
        _build_light(described, name).parent = root
    for described in tile.get("blockers", []):
        blocker = scenes.add(name, build_meshes.shape(described, name))
        blocker.data.materials.append(scenes.material(name, base_color=(0, 0, 0, 1), roughness=1))
        build_meshes.set_transform(blocker, described)
        blocker.parent = root
    return root


def _may_overhang(tile):
    is_solid = tile.get("shape", {}).get("kind") in build_meshes.SOLIDS
    return is_solid or "modifiers" in tile or "placements" in tile


def _fit(roots):
    """Scales and moves each, with all of its instances, so that it fills its tile and no more."""
    if not roots:
        return
    points = defaultdict(list)
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        at = tile_of(each.object.name)
        if at in roots and each.object.type == "MESH" and each.object.data.polygons:
            positions = np.empty(3 * len(each.object.data.vertices), np.float32)
            each.object.data.vertices.foreach_get("co", positions)
            matrix = np.array(each.matrix_world)
            points[at].append(positions.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    for at, found in points.items():
        root, found = roots[at], np.vstack(found)
        least, most = found.min(axis=0), found.max(axis=0)
        scale = 0.85 * SIDE / max((most - least).max(), 1e-3)
        origin = np.array(root.location)
        root.scale = [scale] * 3
        root.location = origin - scale * ((least + most) / 2 - origin)
