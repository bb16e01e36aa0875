"""`bake import` gives a Draco model the prefab of its uncompressed twin, or refuses it."""

import bpy
import gltf
import numpy as np
import pytest
from draco_models import DRACO, ball, compress, export, field, hero, morphed, primitives, streams_of
from numpy.testing import assert_allclose


@pytest.fixture
def project(tmp_path):
    return gltf.new_project(tmp_path / "project")


def triangles(prefab):
    """For each corner: its place, normal, material, UVs, colour and weights."""
    mesh = gltf.open_mesh(prefab)
    groups = next(each for each in bpy.data.objects if each.data == mesh).vertex_groups

    def corner(face, at):
        vertex = mesh.vertices[mesh.loops[at].vertex_index]
        weights = {each.group: each.weight for each in vertex.groups}
        return [
            *vertex.co,
            *mesh.corner_normals[at].vector,
            face.material_index,
            *(part for layer in mesh.uv_layers for part in layer.uv[at].vector),
            *(part for layer in mesh.color_attributes for part in layer.data[vertex.index].color),
            *(weights.get(group.index, 0) for group in groups),
        ]

    return np.array([[corner(face, at) for at in face.loop_indices] for face in mesh.polygons])


@pytest.mark.parametrize(
    ("scene", "flags"), [(ball, []), (field, []), (morphed, []), (hero, ["--dummy"])]
)
def test_a_compressed_model_imports_as_its_twin_does(tmp_path, project, scene, flags):
    twin = export(scene, tmp_path)
    packed = compress(twin, streams_of(scene)).write(tmp_path / "packed.glb")
    meant = triangles(gltf.imported(twin, project, *flags))
    found = triangles(gltf.imported(packed, project, *flags))

    # Draco reorders the triangles, and may start each at another corner.
    assert found.shape == meant.shape
    turned = np.concatenate([np.roll(found, turn, axis=1) for turn in range(3)])
    nearest = [turned[np.abs(turned - each).sum(axis=(1, 2)).argmin()] for each in meant]
    # Places have 14 bits over 2 m, and normals and colours have 10.
    assert_allclose(np.array(nearest)[..., :3], meant[..., :3], atol=5e-4)
    assert_allclose(nearest, meant, atol=1e-2)


def test_an_uncompressed_copy_is_preferred(tmp_path, project):
    twin = export(field, tmp_path)
    both = compress(twin, streams_of(field), required=False).write(tmp_path / "both.glb")
    found, meant = (triangles(gltf.imported(each, project)) for each in (both, twin))
    assert (found == meant).all()


@pytest.mark.parametrize(
    "damage",
    [
        lambda stream: b"",
        lambda stream: stream[:20],
        lambda stream: stream[:-1],
        lambda stream: b"DRACU" + stream[5:],
        lambda stream: stream[:5] + b"\x09" + stream[6:],
        lambda stream: stream[:12] + b"\xff\xff\xff\x7f" * 2 + stream[16:],
        lambda stream: stream[:11] + bytes(len(stream) - 11),
    ],
    ids=["empty", "cut early", "cut late", "magic", "version", "huge counts", "zeroed"],
)
def test_a_damaged_stream_is_refused(tmp_path, project, damage):
    model = compress(export(field, tmp_path), map(damage, streams_of(field)))
    said = gltf.refusal(model.write(tmp_path / "a.glb"), project)
    assert 'the Draco compression of the mesh "Grid"' in said


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"bufferView": 99}, "buffer view 99"),
        ({"attributes": {}}, "lacks the attribute POSITION"),
        ({"attributes": {"POSITION": 9}}, "has no attribute 9"),
        ({"attributes": {"POSITION": 2}}, "its POSITION: it has 2 numbers an element"),
    ],
)
def test_a_stream_that_is_wrongly_described_is_refused(tmp_path, project, changes, said):
    model = compress(export(ball, tmp_path), streams_of(ball))
    primitives(model)[0]["extensions"][DRACO] |= changes
    assert said in gltf.refusal(model.write(tmp_path / "a.glb"), project)


def test_a_stream_far_larger_than_its_accessors_say_is_refused(tmp_path, project):
    model = compress(export(field, tmp_path), streams_of(field))
    model.json["accessors"][primitives(model)[0]["indices"]]["count"] = 3
    assert "1058 faces" in gltf.refusal(model.write(tmp_path / "a.glb"), project)
