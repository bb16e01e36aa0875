"""The dummy's model: a box on each bone, large enough to count in a picture."""

import bmesh
import scenes
from faults.model import PARTS, model
from mathutils import Matrix

# In metres.
THICKNESS = 0.09


def build():
    _, skin = model()
    shape = bmesh.new()
    weights = shape.verts.layers.deform.new()
    for group, (_, (x0, z0), (x1, z1)) in enumerate(PARTS.values()):
        middle = Matrix.Translation(((x0 + x1) / 2, 0, (z0 + z1) / 2))
        size = Matrix.Diagonal((THICKNESS, THICKNESS, abs(z1 - z0) + 0.1, 1))
        for corner in bmesh.ops.create_cube(shape, size=1, matrix=middle @ size)["verts"]:
            corner[weights][group] = 1
    shape.to_mesh(skin.data)
    skin.data.materials.append(scenes.material("Skin", base_color=(0.8, 0.05, 0.5, 1)))
