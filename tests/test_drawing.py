"""What the game draws, against arithmetic and against golden pictures.

`HULKEN_RENEW_GOLDENS=1 tools/test tests/test_drawing.py` renews the goldens.
"""

import os
from pathlib import Path

import bpy
import bmesh
import numpy as np
import programs
import pytest
import scenes
from colours import WHITE, linear, srgb
from likeness import Error, feed, node, sun
from open_level import AS_HARDWARE, bake, from_above, is_all
from PIL import Image
from scenes import material, principled
from shader_nodes import matt

GOLDENS = Path(__file__).with_name("goldens")


def glowing(colour=WHITE):
    return material(
        base_color=(0, 0, 0, 1), specular_ior_level=0, emission_color=colour, emission_strength=1
    )


def cut(made, texels):
    shown = node(made, "TexImage", image=scenes.picture("cut.png", texels))
    feed(principled(made), {"Alpha": shown.outputs["Alpha"]})
    return shown


def test_a_flat_colour_and_a_texture_of_it_draw_alike(level):
    colour, textured = (200, 90, 30), matt()
    scenes.texture(textured, scenes.picture("flat.png", [[colour] * 2] * 2))
    scenes.square(at=(-10, 0, 0), material=matt((*linear(colour), 1)))
    scenes.square(at=(10, 0, 0), material=textured)
    sun()
    assert is_all(from_above(bake()), colour)


@pytest.mark.parametrize(("tilt", "share"), [(0, 1), (60, 0.5)])
def test_white_under_a_sun_of_strength_pi_is_the_suns_colour(level, tilt, share):
    scenes.square(material=matt())
    sun(tilt, color=(0.9, 0.5, 0.1))
    assert is_all(from_above(bake()), srgb(np.array((0.9, 0.5, 0.1)) * share))


def test_ambient_light_comes_from_the_sky_and_the_ground(level):
    sky, ground = np.array((0.2, 0.4, 0.8)), np.array((0.4, 0.2, 0.1))
    world = bpy.context.scene.world
    world["hulken_sky_ambient"], world["hulken_ground_ambient"] = list(sky), list(ground)
    scenes.box(at=(0, 0, -20), size=(8, 8, 8), material=matt())
    baked = bake()
    for eye, light in ((0, 0, -14), sky), ((0, 0, -26), ground), ((6, 0, -20), (sky + ground) / 2):
        assert is_all(programs.screenshot(baked, eye=eye, look_at=(0, 0, -20)), srgb(light))


def test_fog_takes_its_share_of_each_metre(level):
    world, fog, colour = bpy.context.scene.world, np.array((0.1, 0.3, 0.6)), np.array((1, 0.5, 0))
    feed(world.node_tree.nodes["Background"], {"Color": (*fog, 1)})
    world["hulken_fog_density"] = 0.05
    scenes.square(material=glowing((*colour, 1)))
    across = (np.arange(64) + 0.5) / 3.2 - 10
    through = np.exp(-0.05 * np.sqrt(across**2 + across[:, None] ** 2 + 100))[..., None]
    assert is_all(from_above(bake()), srgb(colour * through + fog * (1 - through)))


@pytest.mark.parametrize("quality", ["high", "low"])
def test_a_cut_out_ends_at_one_half(level, quality):
    made = glowing()
    # Between the two middle texels' centres alpha falls from 1 to 0, and is a half at the middle.
    texels = [[(255, 255, 255, alpha) for alpha in [255] * 16 + [0] * 16]]
    cut(made, texels).extension = "EXTEND"
    scenes.square(material=made)
    picture = from_above(bake(), f"--quality={quality}")
    assert is_all(picture[:, :31], 255)
    assert is_all(picture[:, 33:], 0)


@pytest.mark.parametrize("quality", ["high", "low"])
def test_a_dithered_edge_that_filtering_spreads_wide_stays_soft(level, quality):
    made = glowing()
    cut(made, [[(255, 255, 255, alpha) for alpha in (255, 255, 0, 0)]]).extension = "EXTEND"
    scenes.square(material=made)
    # Alpha falls from 1 to 0 between the centres of the two middle texels, 16 pixels apart.
    alphas = ((40 - (np.arange(64) + 0.5)) / 16).clip(0, 1)
    assert np.abs(from_above(bake(), f"--quality={quality}")[32, :, 0] - srgb(alphas)).max() <= 4


def test_water_blends_over_what_lies_under_it(level):
    scenes.square(material=glowing((1, 0, 0, 1)))
    made = glowing((0, 0, 1, 1))
    made.surface_render_method, principled(made).inputs["Alpha"].default_value = "BLENDED", 0.25
    water = scenes.box(at=(0, 0, -0.5), size=(30, 30, 2), material=made)
    water["hulken_water"], water["hulken_underwater_fog_density"] = True, 5.0
    water["hulken_underwater_color"] = (0.0, 1.0, 0.0)
    bpy.data.objects["Spawn"].location.z = 1
    assert is_all(from_above(bake()), srgb(np.array((0.75, 0, 0.25))))


def test_a_turned_body_is_lit_and_cut_out_as_the_same_mesh_standing_still(level):
    made = matt()
    cut(made, [[(255, 255, 255, 255 * ((x + y) % 2)) for x in range(4)] for y in range(4)])
    scenes.square(material=matt((0, 0, 0, 1)))
    box = scenes.box(at=(3, 3, 4), size=(3, 4, 2), material=made)
    box.rotation_euler = (0.5, 0.8, 0.3)
    sun(30, 40)
    still = from_above(bake())
    scenes.rigid_body(box)
    assert len(np.unique(still)) > 3
    assert Error.between(from_above(bake()), still).mean < 0.1


def test_the_collision_view_shows_what_is_solid_and_not_what_is_drawn(level):
    scenes.square()
    leaves = matt()
    leaves["hulken_collide"] = False
    scenes.box(at=(-5, 0, 0.5), size=(4, 4, 1), material=leaves)
    scenes.rigid_body(scenes.box("Crate", at=(5, 0, 0.5), size=(4, 4, 1)))
    picture = from_above(bake(), "--view=collision")
    (red, green, blue), ground = picture[32, 48], picture[4, 32]
    assert red > green > blue
    assert is_all(picture[32, 16], ground)


def test_albedo_has_no_light_fog_or_view_transform(level):
    scene, colour = bpy.context.scene, (0.6, 0.3, 0.1)
    scene.view_settings.view_transform = "AgX"
    scene.world["hulken_fog_density"] = 0.2
    scenes.square(material=material(base_color=(*colour, 1), emission_strength=2))
    sun(40, color=(0, 0, 1))
    baked = bake()
    assert is_all(from_above(baked, "--view=albedo"), srgb(colour))
    assert not Error.between(from_above(baked), srgb(colour)).is_alike


@pytest.mark.parametrize("env", [None, AS_HARDWARE], ids=["decoded", "as BC"])
def test_a_large_texture_is_compressed_and_still_itself(level, env):
    y, x = np.mgrid[:256, :256]
    texels = np.dstack([x, y, 127 + 127 * np.sin(x / 9) * np.cos(y / 14)]).astype(int)
    made = matt()
    scenes.texture(made, scenes.picture("large.png", texels))
    scenes.square(material=made)
    baked = bake()
    # At low quality, since Mesa's anisotropic filter distorts an image that is not minified.
    picture = from_above(baked, "--view=albedo", "--quality=low", size=(256, 256), env=env)
    error = Error.between(picture, texels)
    assert (error.mean < 1.5, error.far_off) == (True, 0), error
    # A byte a texel and a third more for the mips, where the plain texels alone would take four.
    assert max(file.stat().st_size for file in baked.glob("*.*")) < 2 * 256 * 256


def test_stripes_that_run_into_the_distance_stay_sharp_at_high_quality(level):
    made = matt()
    stripes = np.broadcast_to(np.arange(256)[:, None] // 4 % 2 * 255, (256, 256, 3))
    scenes.texture(made, scenes.picture("stripes.png", stripes))
    scenes.square(material=made)
    baked, view = bake(), {"eye": (0, -40, 4), "look_at": (0, 0, 0), "env": AS_HARDWARE}

    def contrast(quality):
        options = ("--view=albedo", "--fov=10", f"--quality={quality}")
        return np.ptp(programs.screenshot(baked, *options, **view)[32])

    # A pixel spans 1.4 texels across and 14 along, and a stripe is 4 wide.
    assert contrast("high") > 150
    assert contrast("low") < 50


@pytest.mark.parametrize("quality", ["high", "low"])
def test_leaves_keep_their_coverage_with_distance(level, quality):
    leaves = np.kron(np.random.default_rng(1).random((128, 128)) < 0.3, np.ones((4, 4)))
    made = glowing()
    cut(made, np.dstack([np.full((512, 512, 3), 255), leaves * 255]))
    scenes.square(material=made)
    baked = bake()
    for height in (10, 40, 160):
        picture = from_above(baked, f"--quality={quality}", height=height, size=(256, 256))
        covered = linear(picture[picture > 0]).sum() / picture.size * (height / 10) ** 2
        # Antialiasing thickens leaves of about a pixel a little. Plain mips would leave none.
        assert -0.03 < covered - leaves.mean() < 0.08, height


def test_the_edge_of_a_shadow_stands_still_as_the_view_moves(level):
    scenes.square(side=400, material=matt())
    scenes.box(at=(0, 0, 6), size=(0.5, 0.7, 0.5)).rotation_euler.z = 0.4
    sun(1, 30)
    baked, pixel = bake(), 2 / 128
    pictures = []
    # By whole pixels of the ground, which are far smaller than the shadow's texels.
    for pixels in (0, 7):
        x = pixels * pixel
        view = {"eye": (x, 0, 1), "look_at": (x, 0, 0), "size": (128, 128)}
        picture = programs.screenshot(baked, "--quality=low", "--fov=90", **view)
        pictures.append(picture[:, 10 - pixels : 120 - pixels])
    assert (pictures[0].min(), pictures[0].max()) == (0, 255)
    assert np.abs(pictures[0] - pictures[1]).max() <= 8


def hills(made, side=200, cuts=160):
    shape, mesh = bmesh.new(), bpy.data.meshes.new("Hills")
    bmesh.ops.create_grid(shape, x_segments=cuts, y_segments=cuts, size=side / 2)
    for corner in shape.verts:
        x, y, _ = corner.co
        corner.co.z = 2 * np.sin(x / 7) * np.cos(y / 5) + 0.3 * np.sin(x + 2 * y) - 3
    shape.to_mesh(mesh)
    mesh.shade_smooth()
    for each in made:
        mesh.materials.append(each)
    bands = [int(face.center.x + face.center.y) // 20 % len(made) for face in mesh.polygons]
    mesh.polygons.foreach_set("material_index", bands)
    return scenes.add("Hills", mesh)


def test_levels_of_detail_meet_without_cracks(level):
    # Whatever shows through a crack, the sky or a back face, is black.
    made = [glowing(), glowing((1, 1, 0, 1))]
    for each in made:
        each.use_backface_culling = True
    hills(made)
    baked = bake()
    for eye, look_at in ((0, 0, 90), (0, 0, 0)), ((-60, -60, 30), (-35, -35, 0)):
        view = {"eye": eye, "look_at": look_at, "size": (400, 400)}
        assert programs.screenshot(baked, "--quality=low", "--fov=45", **view)[..., 0].min() == 255


def test_the_collision_view_shows_all_of_a_large_mesh(level):
    hills([matt()])
    picture = from_above(bake(), "--view=collision", height=90)
    # Its background is 44 in green.
    assert picture[..., 1].min() > 100


def meadow():
    """A sun's shadows, a sky, fog and AgX."""
    scene = bpy.context.scene
    scene.view_settings.view_transform = "AgX"
    sky = node(scene.world, "TexSky", sun_elevation=0.6)
    feed(scene.world.node_tree.nodes["Background"], {"Color": sky, "Strength": 0.06})
    scene.world["hulken_fog_density"] = 0.01
    hills([material(base_color=(0.1, 0.3, 0.05, 1), roughness=0.9)], cuts=60)
    for at in range(4):
        brick = material(base_color=(0.6, 0.2 * at, 0.1, 1))
        scenes.box(at=(4 * at - 5, 4 * at * at + 4, 0), size=(2, 2, 9), material=brick)
    sun(55, 70, energy=4)


def cellar():
    """Lamps and their shadows, on metal and through glass."""
    scenes.square(material=material(roughness=0.35))
    gold = material(base_color=(0.9, 0.6, 0.2, 1), metallic=1)
    scenes.box(at=(-2, 2, 1), size=(2, 2, 2), material=gold).rotation_euler.z = 0.6
    glass = material(base_color=(0.2, 0.5, 0.9, 1), alpha=0.5)
    glass.surface_render_method = "BLENDED"
    scenes.box(at=(2, 0, 1.1), size=(2, 0.2, 2), material=glass)
    scenes.light("POINT", 300, (-2, -2, 3), color=(1, 0.7, 0.4), shadow_soft_size=0.2)
    scenes.light("SPOT", 900, (3, 3, 5), color=(0.5, 0.7, 1), spot_size=1)


@pytest.mark.parametrize(
    ("build", "quality"), [(meadow, "high"), (meadow, "low"), (cellar, "high")]
)
def test_golden(level, build, quality):
    build()
    view = {"eye": (0, -8, 4), "look_at": (0, 2, 1), "size": (160, 100)}
    picture = programs.screenshot(bake(), f"--quality={quality}", **view)
    golden = GOLDENS / f"{build.__name__}-{quality}.png"
    if os.environ.get("HULKEN_RENEW_GOLDENS"):
        Image.fromarray(picture.astype(np.uint8)).save(golden, optimize=True)
    error = Error.between(picture, np.asarray(Image.open(golden)).astype(int))
    # GPUs differ a little along edges.
    assert error.mean <= 1, f"{error}: see {level.with_name('screenshot.png')}"
    assert error.far_off <= 0.005, f"{error}: see {level.with_name('screenshot.png')}"


def test_far_from_the_origin_the_edges_of_a_sunlit_walls_triangles_do_not_show(level):
    wall = scenes.square(at=(300, 300, 0), material=matt())
    wall.rotation_euler.x = np.radians(90)
    scenes.square(at=(0, 0, -50))
    sun(60, color=(0.5, 0.5, 0.5))
    view = {"eye": (298, 298, 0), "look_at": (300, 300, 0), "size": (200, 200)}
    picture = programs.screenshot(bake(), "--quality=high", "--fov=30", **view)
    assert is_all(picture, srgb(0.5 * np.sin(np.radians(60))))
