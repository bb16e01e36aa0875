"""Writes the inputs that the fuzzers start from, a folder for each."""

import json
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import bpy
import draco_models as draco
import frozen
import gltf
import programs
import rigid_bodies as bodies
import scenes
import speakers
from faults.routes import curve, ladder
from humanoids import humanoid
from keyframes import key
from wiring import node

from blender_addon.bridge.extract import extract
from blender_addon.changes.tracker import Tracker
from tools import mannequin

SCRIPT = """\
// Comments, so that some mutants still compile: they count the clock's pulses for each player.
const MOST = 3;
let pulses = filled(64, 0);
let phase = 0.5;
fn wave(x) { sin(x) * 2.0 }
fn tick() {
    phase = wave(phase + time());
    for player in players() {
        if rose("Clock") { pulses[player] += 1; }
        if pulses[player] == MOST { add_score(team(player), 1); announce(`${player}: ${phase}`); }
    }
    output(phase > 0);
}
"""

GAME = """\
title = "Moon Base"
[player]
gravity = 6
health = 120
respawn_seconds = 2
weapons = ["plasma", "rifle"]
[weapons.shotgun]
pellets = 12
[weapons.plasma]
like = "launcher"
rate = 8
automatic = true
ammo = 60
fire_sound = "zap.ogg"
[components.coin]
goal = true
fields.value = { default = 1, min = 1, max = 10, help = "Its points" }
fields.metal = { choices = ["gold", "tin"] }
"""
PROJECT = """\
scenes = "levels"
dummy = "model.blend"
cache_megabytes = 10
shared_cache = "http://ci:secret@cache.invalid:8080/hulken"
[rules]
look = "error"
image-packed = "off"
"""
SERVER = """\
name = "Friday night"
baked = "baked"
maps = ["foundry", "docks"]
max_players = 16
minutes_per_map = 2.5
mode = "deathmatch"
bind = "127.0.0.1"
metrics = 9100
"""


def _wishes(blend):
    import hulken_bake

    return json.loads(hulken_bake.Bake(blend).wishes())


def _compact(facts):
    return json.dumps(facts, separators=(",", ":")).encode()


def _facts(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    for image in bpy.data.images:
        # Encoding it would take most of each run.
        image.scale(8, 8)
        image.pack()
    frames = []

    def send(buffer):
        data = bytes(memoryview(buffer))
        frames.append(b"B" + struct.pack("<Q", len(data)) + data)
        return len(frames) - 1

    report = extract(_wishes(blend), send)
    return b"".join(frames) + _compact(report)


def _edited_facts(folder):
    """Those of a small level, and a line of Live's edits to it."""
    scenes.new_level()
    scenes.box("Rock", (2, 0, 0), material=scenes.material("Stone"))
    bodies.body("Crate", (0, 2, 1))
    scenes.light("POINT", at=(0, 0, 3))
    blend = scenes.save(folder / "edited.blend")
    facts = _facts(blend)
    bpy.context.view_layer.update()
    tracker = Tracker(_wishes(blend)["inert"])
    for _ in tracker.record():
        pass
    tracker.record_meshes()

    for name in ("Rock", "Crate"):
        bpy.data.objects[name].location.x += 1
    bpy.data.lights["Point"].energy = 20
    scenes.principled(bpy.data.materials["Stone"]).inputs["Roughness"].default_value = 0.25
    bpy.context.view_layer.update()
    tracker.compare_all()
    edit = tracker.take_edit()
    assert all(edit.values())
    return facts + b"\n" + _compact(edit)


def _lit_box(folder):
    """Bakes one box and its light with the command, which leaves a stamp. Returns the folder."""
    scenes.new_level()
    scenes.box(size=(0.1, 0.1, 0.1))
    bpy.context.scene.eevee.use_raytracing = True
    programs.run("bake", scenes.save(folder / "level.blend"))
    return folder / "baked"


def _write_files(folder, baked):
    """One good file of each kind that `fuzz/src/files.rs` reads."""
    folder.mkdir(exist_ok=True)
    for pattern in ("manifest.json", "index.json", "origins.json", "*.stamp"):
        shutil.copy(next(baked.rglob(pattern)), folder)

    def scene(stem, digit):
        return {"render": f"{stem}-{digit * 64}.hbs", "world": f"{stem}-{digit * 64}.hbw"}

    live = {"base": scene("level", "0"), "edited": scene(".live-level", "1")}
    (folder / "live.json").write_bytes(_compact(live))
    (folder / "bake.toml").write_text(PROJECT)
    (folder / "game.toml").write_text(GAME)
    (folder / "server.toml").write_text(SERVER)
    (folder / "server.key").write_text("0123456789abcdef" * 4 + "\n")
    (folder / "blender.pin").write_text("5.2.0\r\n", encoding="utf-16")


def _write_compressed_models(folder, temporary):
    twin = draco.export(draco.ball, temporary)
    draco.compress(twin, draco.streams_of(draco.ball)).write(folder / "draco.glb")
    model = gltf.Model()
    gltf.compressed(model)
    model.write(folder / "meshopt.glb")


def _moving_level(folder):
    """It has each section of version 2. Returns its .blend, once that is baked."""
    scenes.new_level()
    blend = scenes.save(folder / "moving.blend")
    bpy.context.scene.frame_end = 6
    floor = bodies.body("Floor", (0, 0, -0.5), (20, 20, 1), "PASSIVE", friction=0.2)
    gate = bodies.table((3, 0, 2))
    bodies.constrain("HINGE", floor, gate, (2, 0, 2), use_breaking=True, **bodies.limit("ang_z"))
    fan, door = scenes.box("Fan", (0, 1, 0.5)), scenes.box("Door", (0, -1, 0.5))
    for each in (fan, door):
        key(each, "rotation_euler", {1: 0, 6: 1}, index=2)
    node("Play", actuator="play", input=node("Clock", sensor="timer", seconds=0.05), target=door)
    key(scenes.light("POINT", at=(0, 0, 3)).data, "energy", {1: 1, 6: 200})
    sound = speakers.tone(seconds=0.01)
    sound.pack()
    speakers.speaker(sound).parent = fan
    guard = node("Guard", (0, 4, 0), character="guard", target=curve([(0, 4, 0), (3, 4, 0)]))
    mannequin.add(scenes.material()).parent = guard
    scenes.box("Ledge", (-4, 4, 1), (2, 2, 2))
    ladder((-4, 2.95, 1), height=2)
    node("Pad", actuator="push", input=node("Zone", (-4, -4, 0), sensor="entered"), amount=300)
    bpy.context.scene["hulken_mode"] = "capture_the_flag"
    for team, x in (("red", -7), ("blue", 7)):
        node(f"{team} flag", (x, 7, 0), flag=team)
    text = bpy.data.texts.new("count")
    text.from_string(SCRIPT)
    node("Count", controller="script", input=bpy.data.objects["Clock"], script=text)
    scenes.box("Launcher", (7, -7, 1)).id_properties_ensure().update(
        {"hulken_pickup": True, "hulken_weapon": "launcher"}
    )
    scenes.save()
    assert programs.bake_open_scene()["status"] == "baked"
    return blend


def write(folder):
    project = frozen.FOLDER / "1"
    shutil.copytree(project / "baked", folder / "archive", dirs_exist_ok=True)
    (folder / "archive/manifest.json").unlink()
    with tempfile.TemporaryDirectory() as temporary:
        baked = _lit_box(Path(temporary))
        shutil.copy(next(baked.rglob("*.hbl")), folder / "archive/light.hbl")
        _write_files(folder / "files", baked)
    (folder / "facts").mkdir(exist_ok=True)
    for blend in project.rglob("*.blend"):
        (folder / "facts" / blend.stem).write_bytes(_facts(blend))
    with tempfile.TemporaryDirectory() as temporary:
        blend = _moving_level(Path(temporary))
        (folder / "facts/moving").write_bytes(_facts(blend))
        for archive in blend.with_name("baked").rglob("*.hb?"):
            shutil.copy(archive, folder / "archive")
        (folder / "facts/edited").write_bytes(_edited_facts(Path(temporary)))
        _write_compressed_models(folder / "gltf", Path(temporary))
    model = gltf.Model()
    texture = model.texture([[(255, 0, 0, 255), (0, 0, 255, 0)]], wrapS=33071)
    texture["extensions"] = {"KHR_texture_transform": {"scale": [2, 2], "rotation": 1}}
    surface = {"baseColorTexture": texture, "roughnessFactor": 0.5}
    material = {"pbrMetallicRoughness": surface, "normalTexture": texture, "alphaMode": "MASK"}
    model.tile(material=material, COLOR_0=[(1, 1, 1, 1)] * 4).tile(x=2)
    for name in ("tiles.gltf", "tiles.glb"):
        model.write(folder / "gltf" / name)
    turns = [(0, 0, 0, 1), (0, 1, 0, 0)]
    humanoid().animation("Idle", (1, "rotation", [0, 1], turns)).write(folder / "gltf/humanoid.glb")
    (folder / "script").mkdir(exist_ok=True)
    (folder / "script/count.rhai").write_text(SCRIPT)
    (folder / "orders").mkdir(exist_ok=True)
    (folder / "orders/kick").write_text('ban "Zoë 2" for being too good at it')
    (folder / "orders/bans").write_text(
        "203.0.113.7  # Zoë, for camping\n\n# A note\n2001:db8::1\n"
    )
    for target in ("delta", "datagrams", "sealed", "transfer"):
        programs.run("shake", target, folder / target, 0)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
