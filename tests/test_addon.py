"""The add-on's operators and fields, enabled from source in the tests' own Blender."""

# A test names the fixtures that it imports.
# ruff: noqa: F811

import json
import os
import shutil
import sys
from pathlib import Path

import bpy
import addon_utils
import numpy as np
import programs
import pytest
import running
import scenes
from enabled_addon import (  # noqa: F401
    NAME,
    addon,
    check,
    codes,
    link_prefab,
    preferences,
    selected,
    shown,
)
from mathutils import Euler
from PIL import Image
from stand_ins import fake_program


def add_costly_checker(material, feeds):
    node = material.node_tree.nodes.new("ShaderNodeTexChecker")
    costly = scenes.costly(node.outputs[0])
    material.node_tree.links.new(costly, scenes.principled(material).inputs[feeds])


def test_bake_finishes_before_it_returns_and_check_writes_no_level(level):
    assert bpy.ops.hulken.check() == {"FINISHED"}
    assert not (level.parent / "baked" / "manifest.json").exists()
    assert bpy.ops.hulken.bake() == {"FINISHED"}
    assert programs.inspect(level.parent / "baked")["triangles"] == 2
    assert shown().result.startswith("Baked level in ")


def test_from_a_script_bake_waits_for_the_final_light(level):
    bpy.context.scene.eevee.use_raytracing = True
    assert bpy.ops.hulken.bake() == {"FINISHED"}
    assert ". Lit in " in shown().result
    by_button = programs.inspect(level.parent / "baked")["light_hash"]
    programs.run("bake", scenes.save(), "--force")
    assert programs.inspect(level.parent / "baked")["light_hash"] == by_button


def test_a_bake_is_published_with_the_last_light_which_a_cancelled_trace_leaves(level, addon):
    bpy.context.scene.eevee.use_raytracing = True
    bpy.ops.hulken.bake()
    before = programs.inspect(level.parent / "baked")
    scenes.box(at=(3, 0, 0))
    baking = addon.baking.Baking(draft=False)
    assert baking.outcome()["status"] == "baked"
    baking.cancel()
    with pytest.raises(addon.baking.hulken_bake.CancelledError):
        addon.follow_up.FollowUp(baking.job, [addon.light.Tracing(rough_first=True)]).finish()
    assert shown().unfinished == "bounced light"
    after = programs.inspect(level.parent / "baked")
    assert after["triangles"] == before["triangles"] + 12
    assert after["light_hash"] == before["light_hash"]


def test_a_refused_scene_is_listed_and_bakes_as_a_draft(level):
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    assert bpy.ops.hulken.bake() == {"CANCELLED"}
    assert (codes(), shown().result) == (["no-spawn"], "level is refused: 1 error")
    shown().draft = True
    assert bpy.ops.hulken.bake(draft=False) == {"CANCELLED"}
    assert bpy.ops.hulken.bake() == {"FINISHED"}
    assert programs.inspect(level.parent / "baked")["draft"]
    scenes.new_level()
    assert (codes(), shown().result) == ([], "")


def test_a_file_that_was_never_saved_bakes():
    scenes.new_level()
    scenes.box()
    assert bpy.ops.hulken.bake() == {"FINISHED"}
    baked = Path(bpy.app.tempdir, "hulken", "baked")
    assert programs.inspect(baked, "untitled")["triangles"] == 12


def test_a_bake_that_cannot_run_raises(level):
    (level.parent / "baked").write_text("in the way")
    with pytest.raises(RuntimeError, match="baked"):
        bpy.ops.hulken.bake()
    (level.parent / "bake.toml").write_text("scenes = = 1")
    with pytest.raises(RuntimeError, match=r"bake\.toml"):
        bpy.ops.hulken.bake()
    assert shown().failed


def test_a_cancelled_bake_raises_and_writes_nothing(addon, level, monkeypatch):
    import hulken_bake

    run = addon.baking.Baking._run
    monkeypatch.setattr(
        addon.baking.Baking, "_run", lambda task, *given: (task.cancel(), run(task, *given))
    )
    with pytest.raises(hulken_bake.CancelledError):
        addon.baking.Baking(draft=False).outcome()
    assert (bpy.ops.hulken.bake(), shown().result) == ({"CANCELLED"}, "Cancelled")
    assert not (level.parent / "baked" / "manifest.json").exists()


@pytest.mark.parametrize(("ending", "frame"), [("baked", 17), ("refused", -3), ("crashed", 17)])
def test_a_bake_leaves_the_file_as_it_was(addon, ending, frame, monkeypatch):
    def snapshot():
        scene, render = bpy.context.scene, bpy.context.scene.render
        return (
            (bpy.context.mode, selected(), bpy.context.object, bpy.data.is_dirty),
            (scene.frame_current, scene.camera, render.engine, render.resolution_x),
            sorted(map(repr, bpy.data.user_map())),
            bpy.data.filepath,
        )

    scene = bpy.context.scene
    scene.frame_set(frame)
    scene.view_settings.view_transform = "AgX"
    scene.render.engine = "CYCLES"
    bpy.context.view_layer.objects.active = box = scenes.box(at=(3, 0, 0))
    box.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    before = snapshot()
    if ending == "crashed":
        monkeypatch.setattr(addon.bridge.extract, "read_placements", lambda *_, **__: 1 / 0)
        with pytest.raises(RuntimeError, match="ZeroDivisionError"):
            bpy.ops.hulken.bake()
    else:
        bpy.data.objects["Spawn"]["hulken_spawn"] = ending == "baked"
        assert (bpy.ops.hulken.bake() == {"FINISHED"}) == (ending == "baked")
    assert snapshot() == before


def test_bake_on_save(level):
    scenes.save()
    preferences().bake_on_save = True
    bpy.ops.wm.save_as_mainfile(filepath=str(level.with_name("copy.blend")), copy=True)
    assert not (level.parent / "baked").exists()
    scenes.save()
    assert programs.inspect(level.parent / "baked")["triangles"] == 2


def test_each_add_entry_passes_the_rules(level):
    add = bpy.ops.hulken
    entries = [(each, {}) for each in (add.add_spawn, add.add_dummy, add.add_water, add.add_proxy)]
    entries += [(add.add_prop, {"shape": shape}) for shape in ("BOX", "SPHERE", "CYLINDER")]
    for at, (entry, options) in enumerate(entries):
        bpy.context.scene.cursor.location = (3 * at - 9, 5, 0)
        assert entry(**options) == {"FINISHED"}
        assert bpy.context.selected_objects == [bpy.context.object]
    assert (bpy.ops.hulken.bake(), codes()) == ({"FINISHED"}, [])
    baked = programs.inspect(level.parent / "baked")
    assert [len(baked[each]) for each in ("spawns", "dummies", "water", "bodies")] == [2, 1, 1, 3]
    assert baked["collision_triangles"] == 2 + 12


def test_fields_write_real_custom_properties(addon):
    world, leaves = bpy.context.scene.world, scenes.material()
    box = scenes.box(at=(3, 0, 0))
    scenes.box(at=(6, 0, 0), material=leaves)
    world["hulken_fog_density"] = "thick"
    world.hulken_fog_density_field, world.hulken_sky_ambient_field = 0.5, (0.25, 0.5, 1)
    world.hulken_ground_ambient_is_set = True
    leaves.hulken_collide_field, box.hulken_collision_field = False, True
    assert (world["hulken_fog_density"], world["hulken_sky_ambient"][:]) == (0.5, (0.25, 0.5, 1))
    assert leaves["hulken_collide"] is False and box["hulken_collision"] is True
    assert "collides" in box.id_properties_ui("hulken_collision").as_dict()["description"]
    assert check() == []
    world.hulken_ground_ambient_is_set = box.hulken_collision_field = False
    assert "hulken_ground_ambient" not in world and not box.keys() and box.visible_camera


def test_the_overlay_stands_a_player_on_each_spawn_of_a_prefab(addon, level):
    def build(collection):
        marker = scenes.add("Inner", at=(0, 0, 1), into=collection)
        marker["hulken_spawn"], marker.scale, marker.rotation_euler.z = True, (3, 3, 3), np.pi / 2

    link_prefab(level, build)
    bpy.context.view_layer.update()
    ends = np.array(addon.overlay.lines([bpy.data.objects["Instance"]])[addon.properties.SPAWN])
    assert ends.min(axis=0) == pytest.approx([3, -0.35, 1], abs=1e-4)
    assert ends.max(axis=0) == pytest.approx([4.35, 0.35, 2.8], abs=1e-4)


def test_a_finding_selects_the_users_of_its_material_or_image():
    wood = scenes.material("Wood")
    scenes.texture(wood, scenes.picture("wood.jpg", np.zeros((4, 4, 3))))
    add_costly_checker(wood, "Roughness")
    for name in ("A", "B"):
        scenes.box(name, at=(3, 0, 0), material=wood)
    assert check() == ["material-costly", "image-format"]
    for index in range(2):
        bpy.ops.object.select_all(action="INVERT")
        bpy.ops.hulken.show_finding(index=index)
        assert selected() == ["A", "B"]


def test_a_finding_in_a_prefab_selects_its_instance_and_is_not_fixed_here(level):
    link_prefab(level, lambda into: scenes.box(into=into).__setitem__("hulken_collision", True))
    assert check() == ["proxy-visible"]
    bpy.ops.hulken.show_finding()
    assert selected() == ["Instance"]
    with pytest.raises(RuntimeError, match=r"Open prefab\.blend"):
        bpy.ops.hulken.fix()
    assert bpy.ops.hulken.fix_all() == {"CANCELLED"}
    assert "Open prefab.blend" in shown().result


def test_fix_and_fix_all_can_be_undone(level):
    level.with_name("bake.toml").write_text('[rules]\npassive-shape = "error"')
    scenes.rigid_body(scenes.box("Wall", at=(9, 0, 0)), "PASSIVE", "BOX")
    bpy.data.objects["Spawn"]["hulken_spawn"] = "yes"
    scenes.box(at=(3, 0, 0))["hulken_collision"] = True
    wood = scenes.material("Wood")
    scenes.texture(wood, scenes.picture("wood.png", np.zeros((4, 4, 3)))).image.pack()
    scenes.box("Crate", at=(6, 0, 0), material=wood)
    add_costly_checker(wood, "Roughness")
    faults = ["image-packed", "material-costly", "passive-shape", "property-type", "proxy-visible"]
    assert sorted(check()) == faults
    bpy.ops.ed.undo_push(message="Before")
    # True asks for the undo step that a button makes.
    bpy.ops.hulken.fix("EXEC_DEFAULT", True, index=codes().index("proxy-visible"))
    assert sorted(codes()) == faults[:4]
    bpy.ops.hulken.fix_all("EXEC_DEFAULT", True)
    assert (codes(), shown().result) == ([], "Fixed 4 findings, with 0 left.")
    bpy.ops.ed.undo()
    assert sorted(check()) == faults[:4]
    bpy.ops.ed.undo()
    assert sorted(check()) == faults


def test_a_material_that_cannot_be_baked_says_what_to_do(level):
    paint = scenes.material("Paint")
    add_costly_checker(paint, "Base Color")
    scenes.box(at=(3, 0, 1), material=paint)
    # The bake does not see it, and its picture would change too.
    sign = scenes.add("Sign", bpy.data.curves.new("Sign", "FONT"))
    sign.data.materials.append(paint)
    sign.hide_render = True
    assert check() == ["material-costly"]
    with pytest.raises(RuntimeError, match="Convert > Mesh"):
        bpy.ops.hulken.fix()
    assert not (level.parent / "textures").exists()


def look_from_above():
    view = sys.modules[f"{NAME}.viewport"].viewport(bpy.context).region_3d
    view.view_location, view.view_distance = (-1, 2, 0), 5
    view.view_rotation = Euler().to_quaternion()


def test_play_starts_one_game_for_a_level(addon, level, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(RuntimeError, match="Preferences > Add-ons > Hulken"):
        bpy.ops.hulken.play()
    runs = fake_program(level.parent / "target" / "debug" / "hulken", "time.sleep(60)")
    bpy.ops.hulken.play()
    baked = str(level.parent / "baked")
    plain = ["--baked", baked, "--map", "level", "--port", "0", "--bind", "127.0.0.1"]
    assert runs(1) == [plain]
    [first] = addon.playing.games.values()
    bpy.ops.hulken.play()
    assert list(addon.playing.games.values()) == [first]
    look_from_above()
    bpy.ops.hulken.play(from_view=True)
    assert runs(2)[1] == [*plain, "--start-at=-1.000,2.000,5.000", "--look-at=-1.000,2.000,-5.000"]
    assert first.process.poll() is not None


def test_host_opens_the_game_to_friends_and_play_leaves_them_in_it(addon, level):
    invite = "print('Friends can join at', os.environ['HULKEN_PASSWORD'], flush=True)"
    runs = fake_program(level.with_name("game"), f"import os; {invite}; time.sleep(60)")
    preferences().hulken_path = str(level.with_name("game"))
    bpy.ops.hulken.play()
    runs(1)
    shown().password = "open sesame"
    bpy.ops.hulken.host()
    *hosted, port = runs(2)[1]
    assert hosted == ["--baked", str(level.parent / "baked"), "--map", "level", "--port"]
    assert 27960 <= int(port) <= 27963
    running.until(lambda: addon.playing.watch() and shown().invitation)
    assert shown().invitation == "Friends can join at open sesame"
    [game] = addon.playing.games.values()
    scenes.save()
    scenes.reopen()
    assert shown().password == "open sesame"
    shown().bots = 2
    bpy.ops.hulken.play(from_view=True)
    assert shown().result.endswith("The hosted game is loading it") and game.process.poll() is None


def test_ship_saves_the_file_and_writes_the_game(level):
    fake_program(level.with_name("game"), "")
    preferences().hulken_path = str(level.with_name("game"))
    preferences().bake_path = str(programs.FOLDER / "bake")
    scenes.box(at=(3, 0, 1))
    assert bpy.ops.hulken.ship() == {"FINISHED"}
    [archive] = (level.parent / "dist").iterdir()
    assert archive.name in shown().result
    assert programs.inspect(level.parent / "baked")["triangles"] == 2 + 12


def test_a_game_that_fails_says_why(addon, level):
    fake_program(level.with_name("game"), "sys.exit('error: there is no GPU')")
    preferences().hulken_path = str(level.with_name("game"))
    bpy.ops.hulken.play()
    next(iter(addon.playing.games.values())).process.wait(20)
    assert addon.playing.watch() is None
    assert shown().result.endswith("error: there is no GPU")


def test_import_places_the_prefab(level):
    prefab = link_prefab(level, lambda into: scenes.box(into=into))
    bpy.data.libraries.remove(bpy.data.libraries[0])
    runs = fake_program(level.with_name("bake"), f"print({str(prefab)!r})")
    preferences().bake_path = str(level.parent)
    model = str(level.with_name("rock.glb"))
    bpy.ops.hulken.import_model(filepath=model, centre=True)
    assert runs(1)[0][:5] == ["import", model, "--project", str(level.parent), "--centre"]
    assert bpy.context.object.instance_collection.library.filepath == "//prefab.blend"
    fake_program(level.with_name("bake"), "sys.exit('error: it is not a model')")
    with pytest.raises(RuntimeError, match="it is not a model"):
        bpy.ops.hulken.import_model(filepath=model)


def test_import_places_a_prefab_whose_name_was_taken_and_says_so(level):
    preferences().bake_path = str(programs.FOLDER)
    (level.parent / "assets/prefabs").mkdir(parents=True)
    (level.parent / "assets/prefabs/rock.blend").write_text("Another")
    scenes.box("Rock")
    model = str(level.with_name("rock.glb"))
    bpy.ops.export_scene.gltf(filepath=model)
    bpy.ops.hulken.import_model(filepath=model, licence="CC0-1.0")
    assert bpy.context.object.instance_collection.library.filepath.endswith("rock-2.blend")
    assert "Warning: rock.blend is another prefab" in shown().result
    assert "licence" not in shown().result


def test_bake_brings_the_projects_model_and_forgets_a_level_that_has_gone(level):
    shutil.copy(programs.ROOT / "tests/frozen/1/model.blend", level.parent)
    level.with_name("bake.toml").write_text('dummy = "model.blend"\nscenes = "."')

    def manifest(folder="baked"):
        return json.loads((level.parent / folder / "manifest.json").read_text())

    scenes.save()
    bpy.ops.hulken.bake()
    programs.run("bake", level, "--out", level.with_name("command"))
    assert manifest()["dummy"]
    assert manifest() == manifest("command")
    level.rename(level.with_name("renamed.blend"))
    programs.run("bake", level.parent)
    assert list(manifest()["scenes"]) == ["renamed"]


def test_without_cycles_a_sky_says_how_to_have_it(level):
    tree = bpy.context.scene.world.node_tree
    tree.links.new(
        tree.nodes.new("ShaderNodeTexSky").outputs[0], tree.nodes["Background"].inputs[0]
    )
    addon_utils.disable("cycles")
    try:
        with pytest.raises(RuntimeError, match="Enable Cycles"):
            bpy.ops.hulken.bake()
    finally:
        addon_utils.enable("cycles")


def test_compare_takes_the_scene_as_it_is_now(level):
    Image.new("RGB", (6, 2)).save(picture := level.with_name("picture.png"))
    write = f"shutil.copy({str(picture)!r}, sys.argv[sys.argv.index('--out') + 1]); print('1.5')"
    runs = fake_program(level.with_name("bake"), write)
    fake_program(level.with_name("hulken"), "")
    preferences().hulken_path = str(level.with_name("hulken"))
    look_from_above()
    bpy.ops.hulken.compare()
    [arguments] = runs(1)
    assert "--eye=-1.000,2.000,5.000" in arguments
    assert shown().result.endswith(": 1.5")
    assert bpy.data.images["comparison.png"].size[:] == (6, 2)
    assert bpy.data.filepath == str(level)
    with bpy.data.libraries.load(arguments[1]) as (compared, _):
        assert "Ground" in compared.objects
