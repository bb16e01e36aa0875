"""`bake` as its users run it: statuses, freshness, watching, build tools and projects."""

import json
import os
import shutil
import subprocess

import bpy
import programs
import pytest
import scenes
import stand_ins
from commands import NO_BLENDER, bake, complaint, published, status
from faults.files import linked_rock
from faults.table import crate, project, proxy, textured


@pytest.fixture
def good(level):
    scenes.square()
    textured()
    return scenes.save()


def repaint(level, shade):
    level.with_name("wood.png").write_bytes(stand_ins.png((1, 1), 8, 0, [bytes([shade])]))


def test_a_second_bake_starts_no_blender_until_something_changes(good):
    library, baked = linked_rock(), good.with_name("baked")
    assert status(good) == "baked"
    first = published(baked)
    os.utime(good)
    assert status(good, env=NO_BLENDER) == "fresh"
    for flag in ("--force", "--draft"):
        assert "no-such-blender" in complaint(good, flag, env=NO_BLENDER)
    assert published(baked) == first

    repaint(good, 9)
    assert status(good) == "baked"
    assert len(published(baked).keys() - first.keys()) == 1

    scenes.new_level()
    prefab = scenes.prefab()
    scenes.square(into=prefab)
    scenes.write_library(library, prefab)
    assert status(good) == "baked"
    assert programs.inspect(baked)["triangles"] == 2 + 12 + 2
    assert len(published(baked)) == 3


def test_force_encodes_everything_again_to_the_same_bytes(good):
    encoded = programs.bake_open_scene()["encoded"]
    before = published(good.with_name("baked"))
    assert bake(good, "--force")["level"]["encoded"] == encoded > 0
    assert published(good.with_name("baked")) == before


def test_check_writes_nothing(good):
    before = published(good.parent)
    assert "Checked level" in programs.run("bake", good, "--check").stderr
    assert sorted(file.name for file in good.parent.iterdir()) == sorted(before)
    assert published(good.parent) == before


def test_a_refusal_is_told_three_ways_and_keeps_the_last_good_bake(good, snapshot):
    programs.bake_open_scene()
    before = published(good.with_name("baked"))
    bpy.data.objects["Spawn"]["hulken_spawn"] = "100%"
    scenes.save()
    options = {"status": 1, "cwd": good.parent, "env": {"GITHUB_ACTIONS": "true"}}
    done = programs.run("bake", "level.blend", "--json", **options)
    assert done.stderr == snapshot
    assert "::error file=level.blend,title=property-type::" in done.stderr
    assert '"100%25"' in done.stderr
    outcome = json.loads(done.stdout)["scenes"]["level"]
    assert outcome["status"] == "refused"
    for finding in outcome["findings"]:
        assert all(finding[key] for key in ("code", "level", "datablock", "setting", "help"))
        assert finding["message"] in done.stderr
    assert published(good.with_name("baked")) == before
    assert "refused" in programs.inspect(good.with_name("baked"))["out_of_date"]


def test_findings_are_coloured_on_a_terminal(tmp_path):
    (tmp_path / "notes.blend").write_text("notes")
    reader, terminal = os.openpty()
    environment = {"TERM": "xterm"}
    command = [programs.FOLDER / "bake", tmp_path / "notes.blend"]
    subprocess.run(command, stderr=terminal, env=environment, timeout=60)
    assert b"\x1b[31merror[not-a-blend]" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)


@pytest.mark.parametrize(("out", "flags"), [("out", "--out out"), ("baked", "")])
def test_make_bakes_only_after_a_change_and_always_after_a_failure(level, out, flags):
    folder = level.parent / "my $game #1"
    scenes.save(folder / "level.blend")
    scenes.square()
    textured()
    project()
    level = scenes.save()
    recipe = f"'{programs.FOLDER / 'bake'}' level.blend {flags} --depfile out/bake.d"
    (folder / "Makefile").write_text(f"{out}/manifest.json:\n\t{recipe}\n-include out/bake.d\n")

    def make(*flags):
        options = {"cwd": folder, "env": programs.ENVIRONMENT, "capture_output": True}
        return subprocess.run(["make", *flags], timeout=200, **options).returncode

    def change(name, content):
        """A file's time may be as coarse as a second."""
        (folder / name).write_bytes(content)
        earlier = (folder / name).stat().st_mtime - 2
        os.utime(folder / out / "manifest.json", (earlier, earlier))

    assert (make(), make("--question")) == (0, 0)
    picture = (folder / "wood.png").read_bytes()
    for name, bad, mended in (("wood.png", b"?", picture), ("bake.toml", b"?", b"")):
        change(name, bad)
        assert make() != 0
        os.utime(folder / out / "manifest.json")
        assert make("--question") == 1
        change(name, mended)
        assert (make(), make("--question")) == (0, 0)


def test_a_new_project_bakes_clean_and_follows_its_scenes(tmp_path):
    root = tmp_path / "my game"
    programs.run("bake", "new", root)
    assert "already has" in complaint("new", root)
    (root / "bake.toml").write_text('[rules]\nhouse = "error"\nadvice = "error"')
    folder = root / "assets" / "scenes"
    for ending in ("blend", "blend.md"):
        shutil.copy(folder / f"first_map.{ending}", folder / f"second.{ending}")
    outcomes = bake(cwd=folder)
    assert {name: each["findings"] for name, each in outcomes.items()} == {
        "first_map": [],
        "second": [],
    }
    assert "6 archives" in programs.run("bake", "verify", cwd=root).stderr
    doctor = programs.run("bake", "doctor", cwd=root).stdout
    assert bpy.app.version_string.split()[0] in doctor
    assert f"{root}, with 2 scenes" in doctor

    (folder / "second.blend").unlink()
    assert bake(root, env=NO_BLENDER)["first_map"]["status"] == "fresh"
    listing = programs.run("bake", "inspect", root).stdout
    assert listing.startswith("first_map\n")
    assert "second" not in listing
    assert "PROBLEM" in programs.run("bake", "doctor", cwd=root, env=NO_BLENDER, status=2).stdout


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('scene = "maps"', "Did you mean `scenes`?"),
        ('[rules]\nimage-paked = "off"', "Did you mean `image-packed`?"),
        ('[rules]\nhouse = "warn"', "Did you mean `warning`?"),
        ('[rules]\nno-spawn = "off"', "cannot be lowered"),
        ("[rules]\nhouse = error", "line 2"),
        ('dummy = "../dummy.blend"', "inside the project"),
        ('dummy = "gone.blend"', "gone.blend"),
    ],
)
def test_a_slip_in_bake_toml_is_named(tmp_path, settings, said):
    (tmp_path / "bake.toml").write_text(settings)
    (tmp_path / "level.blend").write_text("?")
    assert said in complaint(tmp_path / "level.blend", env=NO_BLENDER)


def test_usage(tmp_path):
    assert "--depfile" in programs.run("bake", "--help").stdout
    assert programs.run("bake", "--version").stdout.startswith("bake ")
    assert "--draft" in complaint("--drat")
    assert "gone.blend" in complaint(tmp_path / "gone.blend")
    assert "bake new" in complaint(tmp_path)
    assert "Did you mean `no-spawn`?" in complaint("explain", "no_spawn")
    assert "nothing is baked" in complaint("inspect", tmp_path)
    for twin in "ab":
        (tmp_path / twin).mkdir()
        (tmp_path / twin / "x.blend").touch()
    assert "Rename one" in complaint("a/x.blend", "b/x.blend", "--out", "out", cwd=tmp_path)


def test_fix_makes_each_safe_fix_and_keeps_backups(good, tmp_path):
    prefab = scenes.prefab()
    proxy(crate("Trunk", into=prefab)).visible_camera = True
    library = scenes.write_library(tmp_path / "tree.blend", prefab)
    scenes.instance(scenes.link(library, relative=False))
    bpy.data.images["wood.png"].filepath_raw = "//WOOD.png"
    textured("packed.png")[1].image.pack()
    picture = (tmp_path / "packed.png").read_bytes()
    (tmp_path / "packed.png").unlink()
    textured("far.png")[1].image.filepath_raw = str(tmp_path / "far.png")
    scenes.rigid_body(bpy.data.objects["Ground"], "PASSIVE", "CONVEX_HULL")
    bpy.data.objects["Spawn"]["hulken_spawn"] = "yes"
    before = {file: file.read_bytes() for file in (scenes.save(), library)}

    assert "left: nothing" in programs.run("bake", "fix", good).stderr
    for file, content in before.items():
        assert file.with_name(f"{file.name}.bak").read_bytes() == content
    scenes.reopen()
    assert programs.bake_open_scene()["findings"] == []
    assert bpy.data.objects["Spawn"]["hulken_spawn"] is True
    assert bpy.data.objects["Ground"].rigid_body.collision_shape == "CONVEX_HULL"
    assert not bpy.data.objects["Trunk"].visible_camera
    assert bpy.data.libraries[0].filepath == "//tree.blend"
    paths = {image.filepath for image in bpy.data.images}
    assert paths == {"//wood.png", "//far.png", "//textures/packed.png"}
    assert (tmp_path / "textures/packed.png").read_bytes() == picture


def test_a_fix_that_fails_leaves_the_others_made_and_the_workspaces_kept(good):
    made = scenes.material()
    checker = made.node_tree.nodes.new("ShaderNodeTexChecker")
    checker.inputs["Scale"].default_value = 700
    costly = scenes.costly(checker.outputs[0])
    made.node_tree.links.new(costly, scenes.principled(made).inputs["Base Color"])
    scenes.square("Sign", at=(5, 5, 1), side=1, material=made)
    bpy.data.objects["Spawn"]["hulken_spawn"] = "yes"
    bpy.data.workspaces[0].name = "My own"
    scenes.save()
    for count in (1, 0):
        said = complaint("fix", good, status=0)
        assert "Cannot fix [material-costly]" in said
        assert f"{count} fixed" in said
    assert len(list(good.parent.glob("*.bak*"))) == 1
    with bpy.data.libraries.load(str(shutil.copy(good, good.with_name("copy.blend")))) as (held, _):
        assert "My own" in held.workspaces


def test_fix_leaves_alone_what_it_cannot_mend(good):
    bpy.data.objects["Spawn"]["hulken_spawn"] = "perhaps"
    scenes.save()
    before = published(good.parent)
    assert "0 fixed" in complaint("fix", good, status=1)
    assert published(good.parent) == before
