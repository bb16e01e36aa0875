"""`bake import --dummy` fits a rigged humanoid to the template, or says why it cannot."""

import itertools
import tomllib

import bpy
import gltf
import numpy as np
import programs
import pytest
from gltf import Model
from numpy.testing import assert_allclose

# Six bones from the hips to the head, then four of an arm and three of a leg.
NAMES = {
    "mixamo": "mixamorig:Hips mixamorig:Spine mixamorig:Spine1 mixamorig:Spine2 mixamorig:Neck "
    "mixamorig:Head mixamorig:{S}Shoulder mixamorig:{S}Arm mixamorig:{S}ForeArm mixamorig:{S}Hand "
    "mixamorig:{S}UpLeg mixamorig:{S}Leg mixamorig:{S}Foot",
    "rigify": "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006 "
    "DEF-shoulder.{C} DEF-upper_arm.{C} DEF-forearm.{C} DEF-hand.{C} "
    "DEF-thigh.{C} DEF-shin.{C} DEF-foot.{C}",
    "unreal": "pelvis spine_01 spine_02 spine_03 neck_01 head "
    "clavicle_{c} upperarm_{c} lowerarm_{c} hand_{c} thigh_{c} calf_{c} foot_{c}",
    "kaykit": "hips spine chest collar neck head "
    "strap.{c} upperarm.{c} lowerarm.{c} wrist.{c} upperleg.{c} lowerleg.{c} foot.{c}",
    "khronos": "torso_joint_1 torso_joint_2 torso_joint_3 torso_joint_4 neck_joint_1 neck_joint_2 "
    "collar_{C} arm_joint_{C}_1 arm_joint_{C}_2 arm_joint_{C}_3 "
    "leg_joint_{C}_1 leg_joint_{C}_2 leg_joint_{C}_3",
}


@pytest.fixture
def project(tmp_path):
    return gltf.new_project(tmp_path / "project", "# My game\n\n")


def humanoid(names=NAMES["unreal"], hips=0.9, head=0.08, also=()):
    """1.81 m of boxes in a T-pose, given in centimetres. It faces +Z, so its left is +X."""
    model, points, holders, joints = Model(), [], [], []

    def bone(name, parent, at, half=0.03, box=None):
        origin = (0, 0, 0) if parent is None else joints[parent]
        node = model.node(parent, name=name, translation=list(100 * np.subtract(at, origin)))
        joints.append(at)
        signs = itertools.product((-1, 1), repeat=3)
        points.extend(100 * np.add(box or at, np.multiply(each, half)) for each in signs)
        holders.extend([(node, 0, 0, 0)] * 8)
        return node

    trunk = [None]
    for name, y in zip(names.split(), [hips + 0.05, *np.linspace(hips, 1.5, 5)[1:]], strict=False):
        trunk.append(bone(name, trunk[-1], (0, y, 0)))
    bone(names.split()[5], trunk[-1], (0, 1.6, 0), (head, 0.1, 0.08), box=(0, 1.71, 0))
    for x, side in ((1, "Left"), (-1, "Right")):
        own = names.format(S=side, C=side[0], c=side[0].lower()).split()
        arm, leg = trunk[4], trunk[1]
        for name, reach in zip(own[6:10], (0.05, 0.18, 0.43, 0.7), strict=True):
            arm = bone(name, arm, (x * reach, 1.43, 0))
        for name, y in zip(own[10:12], (hips, hips / 2), strict=True):
            leg = bone(name, leg, (x * 0.1, y, 0))
        bone(own[12], leg, (x * 0.1, 0.06, 0), (0.04, 0.03, 0.1), box=(x * 0.1, 0.03, 0.07))

    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    box = [face[at] for face in faces for at in (0, 1, 2, 0, 2, 3)]
    mesh = model.mesh(
        points,
        [*(8 * number + at for number in range(len(joints)) for at in box), *also],
        JOINTS_0=model.accessor(holders, "uint8"),
        WEIGHTS_0=[(1, 0, 0, 0)] * len(points),
    )
    unbind = np.array([np.eye(4)] * len(joints))
    unbind[:, 3, :3] = np.multiply(joints, -100)
    bones = list(range(len(joints)))
    skin = model.add("skins", joints=bones, inverseBindMatrices=model.accessor(unbind))
    model.node(mesh=mesh, skin=skin)
    return model


def points_of(part):
    model = next(each for each in bpy.data.objects if each.type == "MESH")
    group = model.vertex_groups[part].index
    return np.array([each.co for each in model.data.vertices if each.groups[0].group == group])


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
