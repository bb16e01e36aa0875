"""A fix changes neither the picture nor the play, and is offered only where it works."""

import bpy
import numpy as np
import programs
import pytest
import scenes
from commands import complaint
from faults.table import beside, crate, proxy, textured
from likeness import Error, eevee_picture, feed, node, show

from blender_addon.bridge import fixes


def misspelt_path():
    textured()[1].image.filepath_raw = "//WOOD.png"


def absolute_path():
    textured()[1].image.filepath_raw = str(beside("wood.png"))


def packed_image():
    textured("wood.tga")[1].image.pack()


def visible_proxy():
    proxy(crate()).visible_camera = True


def flag_as_text():
    crate(material=scenes.material()).active_material["hulken_collide"] = "no"


# The fixes for a Passive shape and a fine sky, and the two that bake a material, are below.
FAULTS = [misspelt_path, absolute_path, packed_image, visible_proxy, flag_as_text]


@pytest.mark.parametrize("build", FAULTS)
def test_a_fix_leaves_the_game_as_the_draft_had_it(level, build):
    scenes.square()
    build()
    [finding] = [each for each in programs.bake_open_scene(draft=True)["findings"] if each["fixes"]]
    before = sorted(level.parent.glob("baked/*.hb?"))
    for fix in finding["fixes"]:
        fixes.apply(fix, reload=True)
    outcome = programs.bake_open_scene(draft=True)
    assert finding["code"] not in [each["code"] for each in outcome["findings"]]
    # An archive is named for its content.
    assert sorted(level.parent.glob("baked/*.hb?")) == before


def test_every_kind_of_fix_is_tested():
    sources = (programs.ROOT / "bake/src/rules").rglob("*.rs")
    assert sum(source.read_text().count(".fix(") for source in sources) == len(FAULTS) + 4


def test_the_fix_for_a_passive_shape_makes_it_collide_as_with_no_rigid_body(level):
    def world():
        programs.bake_open_scene()
        return programs.inspect(level.parent / "baked")["world_hash"]

    beside("bake.toml").write_text('[rules]\npassive-shape = "error"')
    scenes.square()
    made = crate()
    plain = world()
    scenes.rigid_body(made, "PASSIVE", "SPHERE")
    [finding] = programs.bake_open_scene(draft=True)["findings"]
    assert world() != plain
    for fix in finding["fixes"]:
        fixes.apply(fix, reload=True)
    assert world() == plain


def test_the_fix_for_a_fine_sky_brings_it_to_eevees(level):
    world = bpy.context.scene.world
    clouds = node(world, "TexNoise", {"Scale": 150, "Detail": 0})
    steep = node(world, "MapRange", {0: clouds, 1: 0.3, 2: 0.7})
    feed(world.node_tree.nodes["Background"], {"Color": steep})
    scenes.square()
    eye, look_at, size = (0, 0, 2), (0, 8, 3), (64, 64)
    truth = eevee_picture(eye, look_at, 5, size, 4)

    def error():
        view = {"eye": eye, "look_at": look_at, "size": size}
        return Error.between(programs.screenshot(level.parent / "baked", "--fov=5", **view), truth)

    [finding] = programs.bake_open_scene()["findings"]
    assert finding["code"] == "sky-fine"
    assert not error().is_alike
    for fix in finding["fixes"]:
        fixes.apply(fix, reload=True)
    assert programs.bake_open_scene()["findings"] == []
    assert error().is_alike


def costly(given):
    return scenes.costly(given.outputs[0] if isinstance(given, bpy.types.Node) else given)


def painted(colour_of, side=6):
    made = scenes.material("Paint")
    feed(scenes.principled(made), {"Base Color": costly(colour_of(made))})
    return scenes.square(side=side, material=made)


def checker(made, scale=2):
    return node(made, "TexChecker", {"Scale": scale})


def lit_by_the_shader():
    painted(lambda made: node(made, "ShaderToRGB", {0: node(made, "BsdfDiffuse")}))


def colour_of_each_object():
    painted(lambda made: node(made, "ObjectInfo").outputs["Color"])


def noise_by_the_view():
    painted(
        lambda made: node(
            made, "TexNoise", {"Vector": node(made, "NewGeometry").outputs["Incoming"]}
        )
    )


def vast_ground():
    painted(checker, side=500)


def copies_by_a_modifier():
    painted(checker).modifiers.new("Row", "ARRAY")


def shared_mesh_by_position():
    first = painted(lambda made: node(made, "TexNoise", {"Vector": node(made, "NewGeometry")}))
    scenes.add("Second", first.data, at=(7, 0, 0))


def feeds_what_is_not_drawn():
    made = scenes.material()
    feed(scenes.principled(made), {"Thin Film Thickness": node(made, "RadialTiling")})
    scenes.square(side=6, material=made)


def displaced_by_the_pattern():
    made = painted(checker).active_material
    height = node(made, "Displacement", {"Height": checker(made)})
    feed(made.node_tree.get_output_node("EEVEE"), {"Displacement": height})


def another_view_transform():
    beside("bake.toml").write_text('[rules]\nview-transform = "error"')
    bpy.context.scene.view_settings.view_transform = "AgX"
    scenes.square()


@pytest.mark.parametrize(
    "build",
    [
        lit_by_the_shader,
        colour_of_each_object,
        noise_by_the_view,
        vast_ground,
        copies_by_a_modifier,
        shared_mesh_by_position,
        feeds_what_is_not_drawn,
        displaced_by_the_pattern,
        another_view_transform,
    ],
)
def test_no_fix_is_offered_that_would_change_the_picture(level, build):
    build()
    outcome = programs.bake_open_scene(check=True)
    assert outcome["findings"]
    assert [each["fixes"] for each in outcome["findings"] if each["fixes"]] == []


def test_a_pattern_finer_than_its_image_is_left_as_it_was(level):
    painted(lambda made: checker(made, 700))
    before = scenes.save().read_bytes()
    said = complaint("fix", level, status=0)
    assert "too fine" in said
    assert "0 fixed" in said
    assert level.read_bytes() == before
    assert not list(level.parent.glob("textures/*"))


@pytest.mark.parametrize("is_drawn", [True, False])
def test_a_baked_material_looks_as_eevee_showed_it(level, is_drawn):
    texels = np.random.default_rng(1).integers(30, 255, (4, 4, 3))
    picture = scenes.picture("wood.png", texels)

    def saturation(made):
        colour = node(made, "TexImage", image=picture)
        return node(made, "SeparateColor", {0: colour}, mode="HSV").outputs[1]

    def radial_tiles(made):
        return node(made, "RadialTiling", {"Vector": node(made, "TexCoord").outputs["UV"]})

    made = painted(saturation).active_material
    if not is_drawn:
        feed(scenes.principled(made), {"Base Color": radial_tiles(made)})
    scenes.light(use_shadow=False)
    view = {"eye": (0, 0, 4), "look_at": (0, 0, 0), "size": (48, 48)}
    truth = eevee_picture(fov=70, samples=4, **view)
    assert "1 fixed; left: nothing" in programs.run("bake", "fix", scenes.save()).stderr
    programs.run("bake", level)
    game = programs.screenshot(level.with_name("baked"), "--fov=70", **view)
    assert Error.between(game, truth).is_alike


def test_a_fix_that_leaves_its_fault_is_not_called_done(level):
    # A group's vector is not among the inputs that are baked.
    group = bpy.data.node_groups.new("Tint", "ShaderNodeTree")
    group.interface.new_socket("Colour", socket_type="NodeSocketVector")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    node(group, "NodeGroupOutput", {0: node(group, "Emission", {0: node(group, "NodeGroupInput")})})
    made = scenes.material()
    scenes.square(
        material=show(made, node(made, "Group", {0: costly(checker(made))}, node_tree=group))
    )
    before = scenes.save().read_bytes()
    said = complaint("fix", level, status=0)
    assert "Fixed" not in said
    assert "the fault is still there" in said
    assert (level.read_bytes(), list(level.parent.glob("*.bak*"))) == (before, [])


def test_blenders_default_file_gets_no_warning(tmp_path):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    scenes.add("Spawn", at=(0, 0, 1.1))["hulken_spawn"] = True
    (tmp_path / "bake.toml").touch()
    scenes.save(tmp_path / "assets/scenes/level.blend")
    assert programs.bake_open_scene()["findings"] == []
