"""Models that are compressed with Draco, each with its uncompressed twin.

The bpy wheel lacks the library that Blender's exporter compresses with. So each scene is exported
plainly here, and `STREAMS` holds what the exporter made of it with Draco 1.5.7. To make those
again, run this file with `libdraco.so.9` on the library path.
"""

import base64
import tempfile
import textwrap
from pathlib import Path

import bpy
import gltf
import numpy as np
import scenes
from humanoids import humanoid

DRACO = "KHR_draco_mesh_compression"


# Each of these builds a scene, and returns the exporter's options for it.


def ball(_folder):
    """Two primitives, with normals, UVs and colours."""
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, location=(1, 2, 3))
    mesh = bpy.context.object.data
    mesh.shade_smooth()
    colours = mesh.color_attributes.new("Color", "BYTE_COLOR", "POINT")
    for vertex, colour in zip(mesh.vertices, colours.data, strict=True):
        colour.color = (*np.abs(vertex.co), 1)
    mesh.color_attributes.active_color = colours
    for name in ("North", "South"):
        mesh.materials.append(scenes.material(name))
    for face in mesh.polygons:
        face.material_index = int(face.center.z < 0)
    return {"export_vertex_color": "ACTIVE"}


def field(_folder):
    """From 1000 triangles on, Draco codes the edges by valence."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=23, y_subdivisions=23)
    return {"export_normals": False, "export_texcoords": False}


def morphed(_folder):
    """Morph targets stay uncompressed, so Draco must keep the vertices in order."""
    box = scenes.box()
    box.shape_key_add()
    key = box.shape_key_add()
    key.data[0].co.z -= 1
    key.value = 0.5
    return {"export_texcoords": False}


def hero(folder):
    bpy.ops.import_scene.gltf(filepath=str(humanoid().write(folder / "hero.glb")))
    return {"export_normals": False}


def export(scene, folder, **more):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return gltf.export(folder / "twin.glb", **scene(folder), **more)


def primitives(model):
    return [each for mesh in model.json["meshes"] for each in mesh["primitives"]]


def streams_of(scene):
    return [base64.b64decode(each) for each in STREAMS[scene.__name__]]


def compress(twin, streams, required=True):
    """Puts the streams in, as the exporter does."""
    model = gltf.read(twin)
    model.json["extensionsUsed"] = [DRACO]
    for primitive, stream in zip(primitives(model), streams, strict=True):
        ids = {name: at for at, name in enumerate(primitive["attributes"])}
        primitive["extensions"] = {DRACO: {"bufferView": model.view(stream), "attributes": ids}}
        if required:
            model.json["extensionsRequired"] = [DRACO]
            for at in (*primitive["attributes"].values(), primitive["indices"]):
                model.json["accessors"][at].pop("bufferView", None)
    return model


def write_streams():
    """Rewrites `STREAMS` in this file."""
    lines = ["STREAMS = {"]
    for scene in (ball, field, morphed, hero):
        with tempfile.TemporaryDirectory() as folder:
            model = gltf.read(
                export(scene, Path(folder), export_draco_mesh_compression_enable=True)
            )
        lines.append(f'    "{scene.__name__}": [')
        for primitive in primitives(model):
            view = model.json["bufferViews"][primitive["extensions"][DRACO]["bufferView"]]
            stream = model.data[view["byteOffset"] :][: view["byteLength"]]
            rows = textwrap.wrap(base64.b64encode(stream).decode(), 88)
            lines.append("\n".join(f'        "{row}"' for row in rows) + ",")
        lines.append("    ],")
    file = Path(__file__)
    before, rest = file.read_text().split("\nSTREAMS = {\n")
    file.write_text("\n".join([before, *lines, rest[rest.index("}") :]]))


STREAMS = {
    "ball": [
        "RFJBQ08CAgEBAAAAFAoDCgAABN/3fR//AlVA/wJVQP8CVUD/AlVABP8AAAAAAAEAAAIAAAEACQMAAAIBAQkDAAED"
        "AQMJAgACAgECBAQBAwEBAQEADzMBEAEwBADcCkkBwP/vzd+wAEA3Xzwxnt78DZvDQPf/+/9/LjkcAAC6kGfG07PU"
        "YXMYAPx//z/QBQAAAMU08sx4bpYAYA4LABzm/+cs43AAAOgqnhjPbV6HzeEh43j+/wAADgsAbPP9P+MJANywOfxz"
        "AQAAAAD/PwAACflkv1355L6Lw1m/CfnkPw4AAwEACyMBEAEwBAAwM1D/q2agSFGkhnqCUeKbv+zJoeq6hdEOTwCH"
        "euJ/VTE9bf5ypBSpG2npfJlPkaoAGBo2/wMAAP8BAAAKAQEBAA0HARAfzSw1AwVpa6JfisysWGYGQMwSqzJbrJkB"
        "ELPEqswWa2YAxCyxSrPFmhkAMUusymyxZgZAzBKrAAAAAP8PAAAAAAAA+REHPzC6aD8MAQEBABEDaQY3mTkEUr52"
        "gB01AADw4wEAwMFnTgAAAAChjGhO8eMAAMuNt6Pw4wAAj+W4owAAAACQ5bejAAAAAM6NIPLx4wAAzo1lTvDjAACQ"
        "5bejAAAAAODcCCIfPw4AsFEjAAA/DgDwivUhDwAAAPBYjjsKAAAAEMqI5hQ/DgDg3FjmBD8OAAC/wWhOAAAAAB41"
        "AADx4wAAy423o/DjAAAAAAAA//8AAA==",
        "RFJBQ08CAgEBAAAAFAoDCgAABN/3fR//AlVA/wJVQP8CVUD/AlVABP8AAAAAAAEAAAIAAAEACQMAAAIBAQkDAAED"
        "AQMJAgACAgECBAQBAwEBAQEADzcBQAEAOYzjCXTJ4QDAz+V4+v8AwA0DAHiWx5Pj2c3fsACAN4/D+P+dJQAIAABd"
        "/7/jCQDgsAAAN///+f8/FwAIAPxcxrPjyVkCAACAMY3D+P+eZeMJAAgAx5Pjyc3H4QDAz/X/+f9A1w0DAGyWAAAA"
        "AP8/AAAJ+WS/AACAv4vDWb8J+eQ/DgADAQALIzUTzSwFLf5KnYCeHrr5y3yVThGkFEVqPkUxhe2JoQComoGiHYyG"
        "eoLXE08AMT2lCgBFt5u/nDhGkFIE/wMAAP8BAAAKAQEBAA0HARAfaSaZCQaOuenZrYHMrFhmBsDMEps0W6yZATCz"
        "xCbNFmtmAMwsscmZi2VmAMQssZqZi2VmAMQssQoAAAAA/w8AAAYvuj1WYS8/H7poPwwBAQEBAQEBQAEA//8AAP//"
        "AAA=",
    ],
    "field": [
        "RFJBQ08CAgEBAAACwASiCACiCBcA/wERGQECBAPhOpECkQIETDfMgxYBAQQLAUABACsBAgULxR09Iggpbn9/cv5u"
        "geMDAQEECwFAAQDkAwEBAQFAAQAAAf8AAAEACQMAAAIBAQEADwPlM8kLHzgHHDiQuv3XromiCKUk6xrilEeAe4/J"
        "Qde4knjsTBPuKK6hhTANuvm9oKAPDwGpij//L+URU/fwP/9PgDc9AGDTRxYAkpUsAABAAQQDEAIAgggAEKCAACAI"
        "BgIAECAFRAAAgiAYCAEAECAhIAIAAARBEIEQAABAgAQERAAAACAIgkAgBAAAAARIABQQAQgAACAIggADIYAAAABA"
        "gARACogARAAAACAIggDBQAggBAAAAARIACQERAAiAAAAAARBECCIQAggBAAAAAABEgAJUEAEIAICAAAAEARBgCAY"
        "CAGEQAAAAABAgARAAoSACEAEBAAAAAAIgiBAEEQgBBACAQAAAABAgARAAgQAAQEACAgAAQABAiBAAAABggRAIoAQ"
        "AAAAkBACgBAABAIAIBAABAAIAgBBAAAIAiAIEEQEIAIAAAABgkAEAGAAAAAAAP8/AAAAAIC/AAAAAAAAgL8AAABA"
        "Dg==",
    ],
    "morphed": [
        "RFJBQ08CAgEAAAAMGAECBQsCCwgGCRUGFRIUFxEUEQ4MDwMMAwAHEw0HDQEWCgQWBBABAgAJAwAAAQkDAAECAwAB"
        "AQECA1k1OQZxBAo8OpgfCY0fxvuAAAAAAP8/AAAAAwEBA/8HrRL/////////91UdVQ3/////////860CDUKPJNo4"
        "lMORS73EU4D/AwAA/wEAAAAAAL8AAAC/AAAAvwAAgD8OCg==",
    ],
    "hero": [
        "RFJBQ08CAgEBAAAAoAHwAQLcAQAAOl9Lla+lytdS5Wup8rVU+VqqfC1VvpYqX0uVr6XK11Lla6nytVT5Wqp8LVW+"
        "lipfS5WvpcrXUuVrqQIBAkVB/wIDc/8CA3MD/wAAAAAAAQAAAQAJAwAAAgEEAgQAAQEBBAkEAAICAQEBAQbhXhEe"
        "//////////////////8fJMkC///H5RK5Bf//xyQkAyT//8fM//////+jJP//1yT//////////28k///TaP//y0Qk"
        "aP//////////byQk///LzGj//88kJP//0yT/////////////////////////////////ayT//////6Mk////////"
        "/////////////////////6Mk///LRP//////////c0T/////////////////////////////m0T//88k////////"
        "////////////////////////////////////7yT//8skjgEzFCZVdLU/yk7ma+GDACcp3uj9kNldweW7zt0k0+7H"
        "QRXrXj/tXUjt/1yGjc6Zcu7a80fZeyE2OhH8CmEVgbs7QrZX3fSdpSBOj8r3JRp+K79wBV+2lnFlox+rTwkFxwzS"
        "MnNzWxdNpV66PX7zpPDvsSNa2Oqb7bNNtEH9imHqfb55dTP5RLbqaO97+A+BAAAAAP8/AAAAAJLCAAAAAAAAAMEA"
        "ADVDDgEBAQEDEwk+gQEjGAMYBxgYGBYiai9jbp49D6Ww0g1tIK5WQ14giU+DAAAAABMAAAABAQEBAQEBQAEAAAAA"
        "AAAAAAAAAIA/AAAAAAAAAAAAAAAAAACAPww=",
    ],
}

if __name__ == "__main__":
    write_streams()
