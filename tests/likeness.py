"""Measures a feature's picture in the game against EEVEE's.

A feature is a function that builds itself on a `Tile`, with or without the thing under test.
EEVEE is slow to start a picture, so features that cannot affect each other share one `Sheet`.
"""

import io
import math
from dataclasses import dataclass, field

import bpy
import numpy as np
import programs
import pytest
import scenes
from PIL import Image

from blender_addon.bridge import photograph

MOST_MEAN_ERROR = 4
FAR_OFF = 24
MOST_FAR_OFF = 0.02
# Of a tile, in metres.
SIDE = 2


@dataclass
class Error:
    mean: float
    far_off: float

    @classmethod
    def between(cls, a, b):
        difference = np.abs(a - b)
        return cls(difference.mean(), (difference > FAR_OFF).mean())

    @property
    def is_alike(self):
        return self.mean <= MOST_MEAN_ERROR and self.far_off <= MOST_FAR_OFF

    def __str__(self):
        return f"{self.mean:.2f}/255, {self.far_off:.2%} far off"


def eevee_picture(*view, **options):
    """The open scene, as rows of sRGB triples."""
    return np.asarray(
        Image.open(io.BytesIO(photograph.render(*view, **options))).convert("RGB")
    ).astype(int)


@dataclass
class Tile:
    """A square of the ground, from -1 to 1 about its own origin."""

    origin: np.ndarray
    on: bool

    def either(self, with_it, without):
        return with_it if self.on else without

    def at(self, x=0, y=0, z=0):
        return self.origin + np.array((x, y, z))

    def square(self, material, z=0, side=SIDE):
        return scenes.square(at=self.at(z=z), side=side, material=material)

    def dome(self, material):
        """Covers the tile, and is shaded as a ball would be, with no outline to antialias."""
        steps = np.linspace(-1, 1, 13)
        corners = [(x, y, 0) for y in steps for x in steps]
        cells = [13 * y + x for y in range(12) for x in range(12)]
        mesh = bpy.data.meshes.new("Dome")
        mesh.from_pydata(corners, [], [(at, at + 1, at + 14, at + 13) for at in cells])
        mesh.shade_smooth()
        normals = np.array(corners) * 0.68
        normals[:, 2] = np.sqrt(1 - (normals**2).sum(axis=1))
        mesh.normals_split_custom_set_from_vertices(normals)
        uvs = np.array([corners[loop.vertex_index][:2] for loop in mesh.loops]) / 2 + 0.5
        mesh.uv_layers.new().uv.foreach_set("vector", uvs.ravel())
        mesh.materials.append(material)
        return scenes.add("Dome", mesh, self.at())


@dataclass
class Sheet:
    """Features side by side, seen from above unless there is a `view`: an eye, a target, a fov."""

    stage: object = None
    view: tuple = None
    height: float = 40
    pixels: int = 48
    samples: int = 8
    # They take EEVEE a second for each sample, even where no light casts one.
    shadows: bool = False
    # The side of the blocks of pixels that are averaged, where EEVEE's picture is noisy.
    averaged: int = 1
    features: list = field(default_factory=list)
    _pictures: tuple = None

    def add(self, feature):
        self.features.append(feature)
        return feature

    @property
    def _columns(self):
        return math.ceil(math.sqrt(len(self.features)))

    @property
    def _rows(self):
        return math.ceil(len(self.features) / self._columns)

    @property
    def _camera(self):
        """An eye, a target, a fov and the picture's size."""
        from_above = math.degrees(2 * math.atan(self._rows * SIDE / 2 / self.height))
        view = self.view or ((0, 0, self.height), (0, 0, 0), from_above)
        return *view, (self._columns * self.pixels, self._rows * self.pixels)

    def _new_level(self):
        scenes.new_level()
        # Clear of whatever the features put up.
        bpy.data.objects["Spawn"].location.z = 50
        scene = bpy.context.scene
        scene.eevee.use_shadows = self.shadows
        scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"

    def _open(self, path, on):
        self._new_level()
        scenes.save(path)
        if self.stage:
            self.stage()
        for at, feature in enumerate(self.features):
            row, column = divmod(at, self._columns)
            place = (column - (self._columns - 1) / 2, (self._rows - 1) / 2 - row, 0)
            feature(Tile(np.array(place) * SIDE, on))

    def _crop(self, picture, feature):
        row, column = divmod(self.features.index(feature), self._columns)
        # The outermost pixels are shared with the neighbours.
        rows, columns = (
            slice(at * self.pixels + 1, (at + 1) * self.pixels - 1) for at in (row, column)
        )
        return _averaged(picture[rows, columns], self.averaged)

    def _build(self, path, on):
        self._open(path, on)
        scenes.save()
        result = programs.bake_open_scene()
        assert result["status"] == "baked", result["findings"]

    def _draw(self, folder):
        eye, look_at, fov, size = self._camera
        pictures = []
        for on in (False, True):
            path = folder / ("on" if on else "off") / "level.blend"
            self._build(path, on)
            view = {"eye": eye, "look_at": look_at, "size": size}
            pictures.append(programs.screenshot(path.parent / "baked", f"--fov={fov}", **view))
        # EEVEE lights a point where its depth says that it is, which a close near plane coarsens.
        near = eye[2] / 4
        pictures.append(eevee_picture(eye, look_at, fov, size, self.samples, near))
        shown = folder / "off-on-eevee.png"
        Image.fromarray(np.hstack(pictures).astype(np.uint8)).save(shown)
        return (*pictures, shown)

    def tile_of(self, feature):
        """Once the sheet is drawn: a feature switched off, switched on, and in EEVEE."""
        return [self._crop(picture, feature) for picture in self._pictures[:3]]

    def check(self, feature, folder):
        self._pictures = self._pictures or self._draw(folder)
        shown = self._pictures[-1]
        off, on, truth = self.tile_of(feature)
        with_it, without = Error.between(on, truth), Error.between(off, truth)
        print(f"{feature.__name__}: {with_it}; switched off: {without}")
        assert with_it.is_alike, f"the game is {with_it}: see {shown}"
        assert not without.is_alike, f"it passes with its feature off too: see {shown}"


def _averaged(picture, side):
    count = len(picture) // side
    whole = picture[: count * side, : count * side]
    return whole.reshape(count, side, count, side, 3).mean(axis=(1, 3))


def cases(*sheets):
    """Parametrises a test by `sheet` and `feature`."""
    found = [
        pytest.param(sheet, feature, id=feature.__name__)
        for sheet in sheets
        for feature in sheet.features
    ]
    return pytest.mark.parametrize(("sheet", "feature"), found)


def node(tree, kind, inputs=None, **settings):
    """A ShaderNode of that kind, in a tree or a material's. An input is a value, an output, or a
    node, which stands for its first output."""
    tree = getattr(tree, "node_tree", tree)
    name = kind if kind.startswith("Node") else f"ShaderNode{kind}"
    return _new_node(tree, name, inputs, settings)


def geometry_node(tree, kind, inputs=None, **settings):
    return _new_node(tree, f"GeometryNode{kind}", inputs, settings)


def _new_node(tree, name, inputs, settings):
    made = tree.nodes.new(name)
    for key, value in settings.items():
        setattr(made, key, value)
    return feed(made, inputs or {})


def feed(target, inputs):
    for name, value in inputs.items():
        socket = target.inputs[name]
        if isinstance(value, bpy.types.Node):
            value = next(each for each in value.outputs if each.enabled)
        if isinstance(value, bpy.types.NodeSocket):
            target.id_data.links.new(value, socket)
        else:
            socket.default_value = value
    return target


def show(material, shader):
    """Wires a shader, or a colour, to the output of a material or a World."""
    feed(material.node_tree.get_output_node("EEVEE"), {"Surface": shader})
    return material


def sun(tilt=0, turn=0, **settings):
    """Leans `tilt` degrees from straight above toward -Y, then is turned about Z."""
    made = scenes.light(**settings)
    made.rotation_euler = (math.radians(tilt), 0, math.radians(turn))
    return made
