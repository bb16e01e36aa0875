"""Each rule fails and passes on a scene built in Blender, and says what a designer can act on."""

import functools
import re

import bpy
import programs
import pytest
import scenes
from faults import CASES
from faults.bodies import part_of_a_compound_uneven
from faults.table import crate, project, proxy, textured

EACH_CASE = pytest.mark.parametrize("case", CASES, ids=lambda case: case.build.__name__)
SHOWN = ("level", "code", "message", "panel", "setting", "found", "wanted", "help", "instead")
# A body that draws water's material also shares it with water.
ALSO = {"body_draws_water": {"water-material"}}


@functools.cache
def groups():
    """Each rule's group, as `bake explain` lists them."""
    listed = {}
    for section in programs.run("bake", "explain").stdout.strip().split("\n\n"):
        codes = re.findall(r"^  (\S+)", section, re.MULTILINE)
        listed |= dict.fromkeys(codes, section.partition(":")[0])
    return listed


@pytest.fixture
def ground(level):
    return scenes.square()


def findings(**options):
    return programs.bake_open_scene(check=True, **options)["findings"]


@EACH_CASE
def test_a_fault_is_found(case, ground, tmp_path, snapshot):
    bake = case.build(bad=True) or programs.bake_open_scene
    strict, draft = bake(check=True), bake(check=True, draft=True)

    codes = {case.code} | ALSO.get(case.build.__name__, set())
    assert {each["code"] for each in strict["findings"]} == codes
    refused = groups()[case.code] in ("broken", "look")
    assert strict["status"] == ("refused" if refused else "baked")
    assert draft["status"] == ("refused" if refused and not case.drafts else "baked")
    assert [each["message"] for each in draft["findings"]] == [
        each["message"] for each in strict["findings"]
    ]
    assert all(bool(each["instead"]) == case.drafts for each in draft["findings"])
    assert all(each["help"] and each["datablock"] for each in strict["findings"])
    lines = (
        f"{field:>8}: {(drafted if field == 'instead' else found)[field]}"
        for found, drafted in zip(strict["findings"], draft["findings"], strict=True)
        for field in SHOWN
        if drafted[field]
    )
    # Blender names a Geometry Nodes bake by a random number.
    said = re.sub(r"bakes/\d+", "bakes/NUMBER", "\n".join(lines))
    assert said.replace(str(tmp_path), "FOLDER") == snapshot


@EACH_CASE
def test_its_sibling_passes(case, ground):
    outcome = (case.build(bad=False) or programs.bake_open_scene)(check=True)
    assert (outcome["status"], outcome["findings"]) == ("baked", [])


def test_every_rule_has_a_case_and_every_case_a_sentence():
    assert {case.code for case in CASES} == set(groups())
    assert all(case.build.__doc__ for case in CASES)


def test_a_draft_waives_every_rule_of_look():
    assert [case.code for case in CASES if groups()[case.code] == "look" and not case.drafts] == []


def test_every_rule_has_a_page_and_the_manual_has_them_all():
    manual = (programs.ROOT / "docs" / "rules.md").read_text()
    assert manual == programs.run("bake", "explain", "--markdown").stdout
    for code in groups():
        _, page, *_ = programs.run("bake", "explain", code).stdout.split("\n\n")
        assert len(page.split()) > 8
        assert " ".join(page.split()) in " ".join(manual.split(f"### {code}\n")[1].split())


def test_one_run_reports_every_fault_with_errors_first(ground):
    bpy.context.scene.unit_settings.scale_length = 2
    bpy.data.objects["Spawn"]["hulken_spawn"] = False
    textured()[1].image.pack()
    for _ in range(5):
        scenes.light()
    found = [(each["level"], each["code"]) for each in findings()]
    assert set(found[:3]) == {
        ("error", "unit-scale"),
        ("error", "no-spawn"),
        ("error", "light-not-drawn"),
    }
    assert found[3:] == [("warning", "image-packed")]


def test_many_instances_of_a_bad_prefab_are_one_finding_in_its_library(ground, tmp_path):
    prefab = scenes.prefab()
    crate("Tree", into=prefab).is_holdout = True
    prefab = scenes.link(scenes.write_library(tmp_path / "tree.blend", prefab))
    for at in range(900):
        scenes.instance(prefab, at=(at, 0, 0))
    [finding] = findings()
    assert (finding["file"], finding["datablock"]) == (str(tmp_path / "tree.blend"), "Tree")
    assert len(finding["datablocks"]) == 1


def test_objects_with_the_same_fault_are_one_finding(ground):
    for name in "DCBA":
        crate(name).is_holdout = True
    [finding] = findings()
    assert [each["name"] for each in finding["datablocks"]] == list("ABCD")
    assert finding["message"].endswith('So do "B" and 2 more.')


def test_a_fault_of_a_compounds_part_names_that_part(ground):
    part_of_a_compound_uneven(bad=True)
    assert [each["datablock"] for each in findings()] == ["Part"]


@pytest.mark.parametrize("ray", scenes.RAYS)
def test_each_ray_gives_a_proxy_away(ground, ray):
    setattr(proxy(crate()), f"visible_{ray}", True)
    [finding] = findings()
    assert finding["code"] == "proxy-visible"
    assert finding["found"].lower().replace(" ", "_") == ray


@pytest.mark.parametrize(
    ("rules", "levels"),
    [
        ("", ["error"]),
        ('look = "warning"\nhouse = "warning"', ["warning", "warning"]),
        ('house = "error"', ["error", "error"]),
        ('house = "error"\nview-transform = "off"\nlight-not-drawn = "warning"', ["warning"]),
    ],
)
def test_a_project_sets_levels_by_group_and_by_code(ground, rules, levels):
    project(f"[rules]\n{rules}")
    for _ in range(5):
        scenes.light()
    bpy.context.scene.view_settings.view_transform = "Raw"
    outcome = programs.bake_open_scene(check=True)
    assert [each["level"] for each in outcome["findings"]] == levels
    assert outcome["status"] == ("refused" if "error" in levels else "baked")
