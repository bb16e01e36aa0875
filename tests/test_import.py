"""`bake import`: the geometry that it reads, the files that it writes, and what it refuses."""

import hashlib
import json
import math
import struct

import bpy
import gltf
import numpy as np
import programs
import pytest
from gltf import TRIANGLE, Model, compressed
from numpy.testing import assert_allclose
from PIL import Image

RED, BLUE = [[(255, 0, 0)]], [[(0, 0, 255)]]


@pytest.fixture
def project(tmp_path):
    return gltf.new_project(tmp_path / "project")


def in_blender(points):
    return np.array(points, float)[..., [0, 2, 1]] * (1, -1, 1)


def painted(texels=None, **where):
    model = Model()
    texture = model.texture(texels, **where)
    return model.tile(material={"pbrMetallicRoughness": {"baseColorTexture": texture}})


# Each of these adds nodes to a model, and returns the triangles that they mean, in glTF's axes.


def nested(model):
    quarter = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]
    top = model.node(translation=[10, 0, 0], rotation=quarter, scale=[2, 2, 2])
    model.node(top, mesh=model.mesh(), matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1])
    return [[(16, 4, -2), (16, 4, -4), (16, 6, -2)]]


def mirrored(model):
    mesh, mirror = model.mesh(), model.node(scale=[-1, 1, 1])
    model.node(mirror, mesh=mesh)
    model.node(mirror, mesh=mesh, scale=[1, -1, 1])
    return [[(0, 0, 0), (0, 1, 0), (-1, 0, 0)], [(0, 0, 0), (-1, 0, 0), (0, -1, 0)]]


def interleaved(model):
    rows = np.array([(0, 0, 1, *point) for point in TRIANGLE], "float32")
    view = model.view(rows.tobytes(), byteStride=24)
    normals, points = (model.accessor(TRIANGLE, bufferView=view, byteOffset=at) for at in (0, 12))
    model.node(mesh=model.mesh(points, NORMAL=normals))
    return [TRIANGLE]


def sparse(model):
    def replacing(places, points):
        return {
            "count": len(places),
            "indices": {"bufferView": model.view(bytes(places)), "componentType": 5121},
            "values": {"bufferView": model.view(np.array(points, "float32").tobytes())},
        }

    over_data = model.accessor(TRIANGLE, sparse=replacing([2], [(0, 5, 0)]))
    over_zeros = model.accessor(TRIANGLE, sparse=replacing([1, 2], [(3, 0, 0), (0, 4, 0)]))
    del model.json["accessors"][over_zeros]["bufferView"]
    model.node(mesh=model.mesh(over_data))
    model.node(mesh=model.mesh(over_zeros))
    return [[(0, 0, 0), (1, 0, 0), (0, 5, 0)], [(0, 0, 0), (3, 0, 0), (0, 4, 0)]]


def quantised(model):
    shares = model.accessor(
        [(-32768, 0, 0), (32767, 0, 0), (0, 32767, 0)], "int16", normalized=True
    )
    model.node(mesh=model.mesh(shares))
    model.node(mesh=model.mesh(model.accessor([(0, 0, 0), (200, 0, 0), (0, 7, 0)], "uint8")))
    return [[(-1, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 0, 0), (200, 0, 0), (0, 7, 0)]]


def strip_and_fan(model):
    a, b, c, d = points = [*TRIANGLE, (1, 1, 0)]
    model.node(mesh=model.mesh(points, mode=5))
    model.node(mesh=model.mesh(points, [0, 1, 3, 2], mode=6))
    model.node(mesh=model.mesh(points, mode=1))
    return [[a, b, c], [b, d, c], [b, d, a], [d, c, a]]


def both_sides(model):
    model.node(mesh=model.mesh([*TRIANGLE, (99, 99, 99)], [0, 1, 2, 0, 2, 1]))
    a, b, c = TRIANGLE
    return [[a, b, c], [a, c, b]]


def morphed(model):
    mesh = model.mesh(targets=[{"POSITION": model.accessor([(0, 0, 0), (4, 0, 0), (0, 0, 0)])}])
    model.node(mesh=mesh, weights=[0.5])
    return [[(0, 0, 0), (3, 0, 0), (0, 1, 0)]]


def skinned(model):
    joints = [model.node(), model.node(translation=[0, 5, 0])]
    unbind = np.array([np.eye(4), np.eye(4)])
    unbind[1, 3, 1] = -1
    skin = model.add("skins", joints=joints, inverseBindMatrices=model.accessor(unbind))
    mesh = model.mesh(
        JOINTS_0=model.accessor([(0, 1, 0, 0)] * 3, "uint8"),
        WEIGHTS_0=[(1, 0, 0, 0), (0.5, 0.5, 0, 0), (0, 1, 0, 0)],
    )
    model.node(mesh=mesh, skin=skin, translation=[50, 0, 0])
    return [[(0, 0, 0), (1, 2, 0), (0, 5, 0)]]


def instanced(model):
    moves = {"attributes": {"TRANSLATION": model.accessor([(0, 0, 1), (0, 0, 2)])}}
    model.node(mesh=model.mesh(), extensions={"EXT_mesh_gpu_instancing": moves})
    model.add("nodes", mesh=model.mesh(), name="in no scene")
    return [np.add(TRIANGLE, (0, 0, z)) for z in (1, 2)]


def older_compressed(model):
    return compressed(model, "EXT_meshopt_compression")


FEATURES = [nested, mirrored, interleaved, sparse, quantised, strip_and_fan, both_sides]
FEATURES += [morphed, skinned, instanced, compressed, older_compressed]


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    """One import for all of them: by feature, the triangles found and those that were meant."""
    folder, model, meant = tmp_path_factory.mktemp("features"), Model(), {}
    for feature in FEATURES:
        first = len(model.json.get("meshes", []))
        meant[feature.__name__] = feature(model)
        material = model.add("materials", name=feature.__name__)
        for mesh in model.json["meshes"][first:]:
            mesh["primitives"][0]["material"] = material
    prefab = gltf.imported(model.write(folder / "all.glb"), gltf.new_project(folder / "project"))
    mesh = gltf.open_mesh(prefab)
    assert not mesh.validate()
    assert len(mesh.vertices) == len({loop.vertex_index for loop in mesh.loops})
    names = np.array([mesh.materials[face.material_index].name for face in mesh.polygons])
    return {name: (gltf.corners(mesh)[names == name], meant[name]) for name in meant}


@pytest.mark.parametrize("feature", [each.__name__ for each in FEATURES])
def test_triangles_are_where_the_model_puts_them(features, feature):
    found, meant = features[feature]
    assert_allclose(found, in_blender(meant), atol=1e-5)


def test_a_prefab_is_one_centred_mesh_in_one_collection_with_its_note(tmp_path, project):
    model = Model()
    model.json["asset"]["copyright"] = "CC0, by a test"
    model.node(mesh=model.mesh(NORMAL=[(0.6, 0, 0.8)] * 3), scale=[-2, 1, 1], translation=[5, 5, 5])
    source = model.write(tmp_path / "sail.gltf")
    prefab = gltf.imported(source, project, "--centre")

    assert prefab == project / "assets/prefabs/sail.blend"
    mesh = gltf.open_mesh(prefab)
    (collection,) = bpy.context.scene.collection.children
    assert [collection.name, mesh.name, *collection.objects.keys()] == ["sail"] * 3
    assert bpy.context.scene.view_settings.view_transform == "Standard"
    assert_allclose(gltf.corners(mesh), [[(1, 0, -0.5), (1, 0, 0.5), (-1, 0, -0.5)]], atol=1e-6)
    # A normal is divided by the scale.
    normal = in_blender((0.6 / -2, 0, 0.8)) / math.hypot(0.3, 0.8)
    assert_allclose([each.vector for each in mesh.corner_normals], [normal] * 3, atol=1e-3)
    note = prefab.with_name("sail.blend.md").read_text()
    assert f"`sail.gltf`, SHA-256 `{hashlib.sha256(source.read_bytes()).hexdigest()}`" in note
    assert "Licence: CC0, by a test" in note


def test_other_files_are_found_by_any_name_and_the_project_can_move(tmp_path, project):
    model, pack = painted(uri="Tex%20ü/100%25 ❤.png"), tmp_path / "pack"
    source = model.write(pack / "Kiste ❤ 1.5.gltf", buffer_uri="a%20b.bin")
    (pack / "a b.bin").write_bytes(model.data)
    (pack / "Tex ü").mkdir()
    (pack / "Tex ü/100% ❤.png").write_bytes(gltf.encoded(RED))
    (pack / "License.txt").write_text("Free for tests.")
    prefab = gltf.imported(source, project)

    moved = project.rename(tmp_path / "moved")
    prefab = moved / prefab.relative_to(project)
    assert prefab.name == "Kiste ❤ 1.5.blend"
    notes = [each.read_text() for each in moved.rglob("*.md")]
    assert ["> Free for tests." in each and "`a b.bin`" in each for each in notes] == [True] * 2
    assert programs.inspect(gltf.bake_level(moved, [prefab]))["triangles"] == 2


def test_a_texture_is_reused_by_its_texels_and_never_written_over(tmp_path, project):
    textures = project / "assets/textures"
    (textures / "old").mkdir(parents=True)
    (textures / "old/red.png").write_bytes(gltf.encoded([[(255, 0, 0, 255)]]))
    (textures / "flag_1.png").write_bytes(gltf.encoded([[(1, 2, 3)]]))
    before, model = gltf.contents(textures), painted(RED, kind="WEBP")
    for x in (1, 2):
        model.tile(x, {"emissiveTexture": model.texture(BLUE), "emissiveFactor": [1, 1, 1]})
    gltf.open_mesh(gltf.imported(model.write(tmp_path / "flag.glb"), project, "--licence", "MIT"))

    paths = sorted(image.filepath for image in bpy.data.images)
    assert paths == ["//../textures/flag_1-2.png", "//../textures/old/red.png"]
    assert before.items() <= gltf.contents(textures).items()
    assert Image.open(textures / "flag_1-2.png").getpixel((0, 0)) == (0, 0, 255)
    assert "Licence: MIT" in (textures / "flag_1-2.png.md").read_text()


def test_a_texture_for_which_blender_found_no_uv_map_reads_the_first(tmp_path, project):
    model = painted(RED)
    model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = -1
    done = gltf.run_import(model.write(tmp_path / "a.glb"), project)
    assert "reads the first UV map instead of TEXCOORD_-1" in done.stderr


def test_only_an_untouched_import_of_the_same_model_is_replaced(tmp_path, project):
    ours, theirs = (Model().tile(x).write(tmp_path / f"{x}/wall.glb") for x in (0, 1))
    prefab = gltf.imported(ours, project)
    assert "Licence: unknown" in prefab.with_name("wall.blend.md").read_text()
    assert gltf.imported(ours, project) == prefab
    kept = prefab.read_bytes()
    assert gltf.imported(theirs, project).name == "wall-2.blend"
    assert prefab.read_bytes() == kept

    prefab.write_bytes(b"edited")
    assert "wall-3.blend. --replace" in gltf.run_import(ours, project).stderr
    assert prefab.read_bytes() == b"edited"
    assert gltf.imported(theirs, project, "--replace") == prefab
    assert gltf.corners(gltf.open_mesh(prefab))[..., 0].max() == 2


def test_a_failure_to_write_takes_back_what_was_written(tmp_path, project):
    (project / "assets").mkdir()
    (project / "assets/prefabs").write_text("a file where the folder should be")
    before = gltf.contents(project)
    done = gltf.run_import(painted(RED).write(tmp_path / "a.glb"), project, status=2)
    assert "cannot write" in done.stderr
    assert gltf.contents(project) == before


def test_it_cannot_run_without_a_model_or_a_project(tmp_path, project):
    assert "no such file" in gltf.run_import(tmp_path / "none.glb", project, status=2).stderr
    model = Model().tile().write(tmp_path / "a.glb")
    assert "no project" in programs.run("bake", "import", model, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [
        ("extensionsRequired", ["KHR_texture_basisu"], "extension KHR_texture_basisu"),
        ("asset.version", "1.0", "only glTF 2"),
        ("scenes.0.nodes", [], "no triangles"),
        ("scenes.0.nodes", [7], "node 7"),
        ("nodes.0.children", [0], "own ancestor"),
        ("nodes.0.scale", [0, 0, 0], "any area"),
        ("nodes.0.translation", [1e30, 0, 0], "further than"),
        ("meshes.0.primitives.0.attributes.POSITION", 99, "accessor 99"),
        ("meshes.0.primitives.0.material", 3, "material 3"),
        ("accessors.0.count", 2**40, "too many"),
        ("accessors.0.byteOffset", 2**63, "48 bytes from byte"),
        ("accessors.1.count", 3, "3 elements for 4 vertices"),
        ("accessors.2.count", 5, "whole triangles"),
        ("bufferViews.0.byteLength", 20, "image 0"),
        ("bufferViews.1.byteLength", 10**6, "buffer view 1"),
        ("materials.0.alphaCutoff", "half", "its alphaCutoff"),
        ("images.0", {"uri": "gone.png"}, '"gone.png" is missing'),
        ("images.0", {"uri": "data:image/png;base64,@@"}, "damaged"),
        ("images.0", {"uri": "../outside.png"}, "not in the model's folder"),
        ("images.0", {"uri": "%2E%2E%5Coutside.png"}, "not in the model's folder"),
        ("images.0", {"uri": "link.png"}, "not in the model's folder"),
        ("images.0", {"uri": "{folder}/outside.png"}, "not in the model's folder"),
        ("images.0", {"uri": "file://{folder}/outside.png"}, "not in the model's folder"),
    ],
)
def test_a_broken_model_is_refused_with_the_reason(tmp_path, project, path, value, said):
    model = painted(RED)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    holder = model.json
    for step in steps:
        holder = holder[step]
    holder[last] = json.loads(json.dumps(value).replace("{folder}", tmp_path.as_posix()))
    source = model.write(tmp_path / "pack/broken.glb")
    (tmp_path / "outside.png").write_bytes(gltf.encoded(RED))
    (tmp_path / "pack/link.png").symlink_to(tmp_path / "outside.png")
    assert said in gltf.refusal(source, project)


@pytest.mark.parametrize(
    ("points", "indices", "said"),
    [(TRIANGLE, [0, 1, 3], "vertex 3"), ([(math.nan, 0, 0)] * 3, None, "NaN")],
)
def test_impossible_numbers_are_refused(tmp_path, project, points, indices, said):
    model = Model()
    model.node(mesh=model.mesh(points, indices))
    assert said in gltf.refusal(model.write(tmp_path / "a.glb"), project)


@pytest.mark.parametrize(
    "changes",
    [{"byteStride": 6}, {"count": 10**12}, {"mode": "TRIANGLES", "byteStride": 2, "count": 4}],
)
def test_damaged_compression_is_refused(tmp_path, project, changes):
    model = Model()
    compressed(model, **changes)
    assert "buffer view 0" in gltf.refusal(model.write(tmp_path / "a.glb"), project)


def test_a_file_that_is_cut_short_or_is_no_model_is_refused(tmp_path, project):
    source = painted(RED).write(tmp_path / "a.glb")
    whole = source.read_bytes()
    no_length = whole[:8] + struct.pack("<I", 3) + whole[12:]
    for data in [b"", b"[]", b"solid cube", whole[:6], whole[:40], whole[:-1], no_length]:
        source.write_bytes(data)
        assert "a.glb: it is " in gltf.refusal(source, project)
