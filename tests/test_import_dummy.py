"""`bake import --dummy` fits a rigged humanoid to the template, or says why it cannot."""

import tomllib

import bpy
import gltf
import numpy as np
import programs
import pytest
from gltf import Model
from humanoids import NAMES, humanoid, points_of
from numpy.testing import assert_allclose


@pytest.fixture
def project(tmp_path):
    return gltf.new_project(tmp_path / "project", "# My game\n\n")


@pytest.mark.parametrize("family", NAMES)
def test_the_usual_bone_names_give_the_parts(tmp_path, project, family):
    source = humanoid(NAMES[family]).write(tmp_path / "hero.glb")
    mesh = gltf.open_mesh(gltf.imported(source, project, "--dummy"))

    names = NAMES[family].format(S="Left", C="L", c="l").split()
    found = {bone["hulken_part"]: bone["gltf_bone"] for bone in bpy.data.armatures[0].bones}
    meant = {"pelvis": 0, "abdomen": 1, "chest": 2, "head": 4, "upper_arm_left": 7}
    meant |= {"forearm_left": 8, "thigh_left": 10, "shin_left": 11}
    assert {part: names.index(found[part]) for part in meant} == meant
    heights = gltf.corners(mesh)[..., 2]
    assert_allclose([heights.min(), heights.max()], [0, 1.81], atol=1e-4)
    # The box at the elbow is on the template's, and the hand's hangs 0.27 m below it.
    elbow, hand = points_of("forearm_left").reshape(2, 8, 3).mean(axis=1)
    assert_allclose(elbow, (-0.23, 0, 1.16), atol=1e-4)
    assert_allclose(hand, (-0.244, 0, 0.89), atol=2e-3)
    toes = points_of("shin_right")[:, 1]
    assert_allclose([toes.min(), toes.max()], [-0.03, 0.17], atol=1e-4)


def test_a_triangle_that_spans_a_limb_is_cut_at_the_joint(tmp_path, project):
    # From the box at the left hip to that at the foot.
    model = humanoid(also=[8 * 10, 8 * 10 + 1, 8 * 12])
    gltf.open_mesh(gltf.imported(model.write(tmp_path / "hero.glb"), project, "--dummy"))
    points = gltf.corners(bpy.data.meshes[0])
    assert np.linalg.norm(points - np.roll(points, 1, axis=1), axis=2).max() <= 0.1 + 1e-6


def test_the_project_then_bakes_it_as_its_dummy(tmp_path, project):
    model = humanoid()
    hand = [node.get("name") for node in model.json["nodes"]].index("hand_r")
    model.node(hand, name="Lance", mesh=model.mesh(), scale=[5, 200, 1])
    done = gltf.run_import(model.write(tmp_path / "hero.glb"), project, "--dummy")
    assert '"Lance" is left out' in done.stderr
    settings = (project / "bake.toml").read_text()
    assert settings.startswith("# My game\n")
    assert tomllib.loads(settings) == {
        "dummy": "assets/prefabs/hero.blend",
        "rules": {"house": "error"},
    }
    assert "warning" not in programs.run("bake", done.stdout.strip()).stderr
    assert len(list(project.glob("baked/*.hbm"))) == 1

    done = gltf.run_import(humanoid().write(tmp_path / "rival.glb"), project, "--dummy")
    assert 'put `dummy = "assets/prefabs/rival.blend"` in bake.toml' in done.stderr
    assert (project / "bake.toml").read_text() == settings


@pytest.mark.parametrize(
    ("model", "said"),
    [
        (humanoid(hips=0.5), '"thigh_l" starts 0.43 m from the joint of thigh_left'),
        # The head shrinks by 0.28 / 0.31, which leaves a corner 0.67 m from the capsule.
        (humanoid(head=0.85), 'head 0.669 m from its capsule, on the bone "neck_01"'),
        (humanoid(NAMES["unreal"].replace("calf", "peg")), "no bone for shin_left, shin_right"),
        (Model().tile(), "no skinned mesh"),
    ],
    ids=["short legs", "wide head", "no knees", "no rig"],
)
def test_a_misfit_is_refused_with_its_bone_and_distance(tmp_path, project, model, said):
    assert said in gltf.refusal(model.write(tmp_path / "a.glb"), project, "--dummy")
