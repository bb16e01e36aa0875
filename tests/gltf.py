"""Writes small glTF models, imports them, and reads the prefabs back."""

import base64
import io
import json
import struct
from pathlib import Path

import bpy
import numpy as np
import programs
import scenes
from PIL import Image

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
# In glTF's axes it faces +Z, which is Blender's -Y.
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


class Model:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.data = b""

    def add(self, kind, **fields):
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def store(self, data):
        place = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data + bytes(-len(data) % 4)
        return place

    def view(self, data, **fields):
        return self.add("bufferViews", **self.store(data), **fields)

    def accessor(self, rows, kind="float32", **fields):
        """Stores the rows, unless `fields` say where they are."""
        rows = np.array(rows, kind).reshape(len(rows), -1)
        if "bufferView" not in fields:
            fields["bufferView"] = self.view(rows.tobytes())
        shape = {"componentType": COMPONENTS.get(kind, 5126), "type": SHAPES[rows.shape[1]]}
        return self.add("accessors", count=len(rows), **shape, **fields)

    def mesh(self, points=TRIANGLE, indices=None, **fields):
        """Fields in capitals are attributes. Each is rows of floats, or an accessor."""
        given = {"POSITION": points} | {key: fields.pop(key) for key in [*fields] if key.isupper()}
        attributes = {
            key: rows if isinstance(rows, int) else self.accessor(rows)
            for key, rows in given.items()
        }
        if indices is not None:
            fields["indices"] = (
                indices if isinstance(indices, int) else self.accessor(indices, "uint16")
            )
        return self.add("meshes", primitives=[{"attributes": attributes, **fields}])

    def node(self, parent=None, **fields):
        made = self.add("nodes", **fields)
        if parent is None:
            self.json["scenes"][0]["nodes"].append(made)
        else:
            self.json["nodes"][parent].setdefault("children", []).append(made)
        return made

    def animation(self, name, *tracks):
        """Each track is a node, a path, times, values and perhaps an interpolation."""
        samplers, channels = [], []
        for node, path, times, values, *interpolation in tracks:
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            keys = {"input": self.accessor(times), "output": self.accessor(values)}
            samplers.append(keys | {"interpolation": [*interpolation, "LINEAR"][0]})
        self.add("animations", name=name, samplers=samplers, channels=channels)
        return self

    def texture(self, texels=None, kind="PNG", uri=None, **sampler):
        where = {"uri": uri} if uri else {"bufferView": self.view(encoded(texels, kind))}
        image, sampler = self.add("images", **where), self.add("samplers", **sampler)
        return {"index": self.add("textures", source=image, sampler=sampler)}

    def tile(self, x=0, material=None, **attributes):
        """A square metre that faces up from Blender's (x, 0) to (x + 1, 1), with V down its Y."""
        points = [(x, 0, 0), (x + 1, 0, 0), (x + 1, 0, -1), (x, 0, -1)]
        attributes = {"TEXCOORD_0": [(0, 1), (1, 1), (1, 0), (0, 0)]} | attributes
        if material is not None:
            attributes["material"] = self.add("materials", **material)
        self.node(mesh=self.mesh(points, [0, 1, 2, 0, 2, 3], **attributes))
        return self

    def write(self, path, buffer_uri=None):
        path.parent.mkdir(parents=True, exist_ok=True)
        buffer = {"byteLength": len(self.data)}
        if path.suffix == ".gltf":
            buffer["uri"] = buffer_uri or data_uri(self.data)
        whole = self.json | {"buffers": [buffer, *self.json.get("buffers", [])]}
        text = json.dumps(whole).encode()
        if path.suffix == ".glb":
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text
            chunks += struct.pack("<I4s", len(self.data), b"BIN\0") + self.data
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path


def export(path, **options):
    """Writes the open scene as a .glb with Blender's own exporter."""
    bpy.ops.export_scene.gltf(filepath=str(path), export_extras=True, **options)
    return path


def read(path):
    """A .glb with one buffer, as a model that can be changed."""
    model, whole = Model(), path.read_bytes()
    end = 20 + struct.unpack_from("<I", whole, 12)[0]
    model.json, model.data = json.loads(whole[20:end]), whole[end + 8 :]
    del model.json["buffers"]
    return model


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def encoded(texels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(np.array(texels, np.uint8)).save(file, kind, lossless=True)
    return file.getvalue()


def new_project(folder, settings=""):
    """Every convention is an error in it."""
    folder.mkdir()
    (folder / "bake.toml").write_text(f'{settings}[rules]\nhouse = "error"\n')
    return folder


def run_import(model, project, *flags, status=0):
    return programs.run("bake", "import", model, "--project", project, *flags, status=status)


def imported(model, project, *flags):
    return Path(run_import(model, project, *flags).stdout.rstrip("\n"))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refusal(model, project, *flags):
    """What the import says, having refused the model and left the project as it was."""
    before = contents(project)
    done = run_import(model, project, *flags, status=1)
    assert (contents(project), done.stdout) == (before, "")
    return done.stderr


def open_mesh(prefab):
    bpy.ops.wm.open_mainfile(filepath=str(prefab))
    (mesh,) = bpy.data.meshes
    return mesh


def corners(mesh):
    """Each triangle's three points."""
    return np.array([[mesh.vertices[at].co for at in face.vertices] for face in mesh.polygons])


def bake_level(project, prefabs, spacing=0):
    """Strictly bakes a level that links the prefabs in a row, and returns the baked folder."""
    scenes.new_level()
    level = scenes.save(project / "assets/scenes/level.blend")
    level.with_name("level.blend.md").write_text("A test's level. Licence: CC0-1.0.\n")
    for number, prefab in enumerate(prefabs):
        with bpy.data.libraries.load(str(prefab), link=True, relative=True) as (there, here):
            here.collections = there.collections
        instance = scenes.add(prefab.stem, at=(number * spacing, 0, 0))
        instance.instance_type, (instance.instance_collection,) = "COLLECTION", here.collections
    scenes.save()
    findings = json.loads(programs.run("bake", project, "--json").stdout)["scenes"]["level"]
    assert [each for each in findings["findings"] if each["code"] != "spawn-place"] == []
    return project / "baked"


def compressed(model, extension="KHR_meshopt_compression", **changes):
    """Meshopt's plainest streams: each difference is a whole byte."""

    def packed(data, **fields):
        packing = model.store(data) | {"count": 3, **fields} | changes
        return model.add("bufferViews", buffer=1, byteLength=36, extensions={extension: packing})

    # The exponential filter's numbers, here halves: 24 bits of mantissa, then the exponent.
    rows = np.array(TRIANGLE, "uint32") * 3 | np.uint32(0xFF << 24)
    rows = rows.view("uint8").astype(int)
    steps = np.diff(rows, axis=0, prepend=rows[:1]).astype("int8").astype(int)
    zigzag = ((steps << 1) ^ (steps >> 7)).astype("uint8")
    columns = b"".join(b"\x03" + column.tobytes().ljust(16, b"\0") for column in zigzag.T)
    stream = b"\xa0" + columns + rows[0].astype("uint8").tobytes().rjust(32, b"\0")
    points = packed(stream, mode="ATTRIBUTES", byteStride=12, filter="EXPONENTIAL")
    indices = packed(bytes([0xD1, 0, 4, 4, 0, 0, 0, 0]), mode="INDICES", byteStride=2)
    model.json["buffers"] = [{"byteLength": 36, "extensions": {extension: {"fallback": True}}}]
    model.json["extensionsRequired"] = [extension]
    indices = model.accessor([0, 1, 2], "uint16", bufferView=indices)
    model.node(mesh=model.mesh(model.accessor(TRIANGLE, bufferView=points), indices))
    return [np.multiply(TRIANGLE, 1.5)]
