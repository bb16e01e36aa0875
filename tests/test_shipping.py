"""`bake ship`: what its archive holds, and that it runs from anywhere with nothing else."""

import re
import shutil
import subprocess
import zipfile

import bpy
import programs
import pytest
import running
import scenes
import stand_ins

TITLE = "Rust & Ruin: 2"
FOLDER = "Rust & Ruin 2"


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    (root / "bake.toml").write_text("")
    (root / "game.toml").write_text(f'title = "{TITLE}"')
    (root / "LICENSE").write_text("All ours.")
    (root / "yard.blend.md").write_text("The yard is CC0.")
    scenes.new_level()
    scenes.yard_with_a_crate()
    scenes.save(root / "yard.blend")
    return root


@pytest.fixture
def own_game(tmp_path):
    """It is quick to compress."""
    return stand_ins.program(tmp_path / "coins", "#!/bin/sh\n")


def test_it_is_unpacked_anywhere_and_plays_with_no_blender_python_or_rust(project, tmp_path):
    out = tmp_path / "game.tar"
    assert programs.run("bake", "ship", project, "--out", out).stdout == f"{out}\n"
    shutil.rmtree(project)
    shutil.unpack_archive(out, tmp_path / "ünpacked here", filter="data")
    out.unlink()
    [game] = (tmp_path / "ünpacked here").iterdir()
    assert game.name == FOLDER and TITLE in (game / "README.txt").read_text()
    assert not list(game.rglob(".*"))

    bare = {"PATH": "", "HULKEN_BLENDER": ""} | running.home(tmp_path / "baked")
    programs.run(
        game / "hulken", "--screenshot", "view.png", "--size=32x32", cwd=tmp_path, env=bare
    )
    local = ("--config", game / "server.toml", "--bind", "127.0.0.1", "--port", 0)
    with running.Running(
        game / "hulken-server", *local, env=bare, under=["/bin/env", "-C/"]
    ) as server:
        address = server.expect(r"Serving yard on (\S+)")[1]
        programs.run(game / "hulken-bots", "--join", address, "--seconds", 1, cwd="/", env=bare)
    for program in game.glob("hulken*"):
        headers = subprocess.check_output(["objdump", "-p", program], text=True)
        needed = set(re.findall(r"NEEDED\s+([a-z_+]+)", headers))
        assert needed <= {"libc", "libm", "libgcc_s", "ld"}

    licences = game / "licenses"
    assert (licences / "LICENSE").read_text() == "All ours."
    assert "The yard is CC0." in (licences / "ASSETS.txt").read_text()
    crates = (licences / "hulken/THIRD-PARTY-LICENSES.txt").read_text()
    for words in ("\nrapier3d 0.", "UBUNTU FONT LICENCE", "Sam Lantinga"):
        assert words in crates
    shutil.rmtree(game)


def test_a_game_of_ones_own_is_zipped_the_same_each_time_with_no_stale_level(project, own_game):
    programs.run("bake", shutil.copy(project / "yard.blend", project / "old.blend"))
    (project / "old.blend").unlink()
    outs = [project / "a.zip", project / "b.ZIP"]
    for out in outs:
        programs.run("bake", "ship", "--hulken", own_game, "--out", out, cwd=project)
    assert outs[0].read_bytes() == outs[1].read_bytes()
    with zipfile.ZipFile(outs[0]) as archive:
        assert archive.getinfo(f"{FOLDER}/coins").external_attr >> 16 & 0o111 == 0o111
        assert not any("old" in name or "hulken-server" in name for name in archive.namelist())
        assert (
            '"coins server --config server.toml"' in archive.read(f"{FOLDER}/README.txt").decode()
        )


def test_a_level_that_is_refused_ships_nothing_and_leaves_the_last_archive(project, own_game):
    ship = ("bake", "ship", project, "--hulken", own_game)
    programs.run(*ship)
    [archive] = (project / "dist").iterdir()
    shipped = archive.read_bytes()
    assert archive.match(f"{FOLDER}-linux-*.tar.gz")
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    scenes.save()
    assert "no-spawn" in programs.run(*ship, status=1).stderr
    assert ".zip, .tar.gz" in programs.run(*ship, "--out", project / "x.rar", status=2).stderr
    assert archive.read_bytes() == shipped
