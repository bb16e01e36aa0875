"""`bake import` keeps a material's values, and the game draws them as glTF means them."""

import json
import math

import bpy
import gltf
import numpy as np
import programs
import pytest
import scenes
from gltf import Model
from numpy.testing import assert_allclose

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255,) * 3, (0,) * 3
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
NEAREST, CLAMP, MIRROR = 9728, 33071, 33648


def base(texture=None, factor=(1, 1, 1, 1), **fields):
    colour = {"baseColorFactor": factor} | ({"baseColorTexture": texture} if texture else {})
    return {"pbrMetallicRoughness": colour | {"metallicFactor": 0}, **fields}


def tiles(model):
    """By name: a tile's material, its attributes, and the colours of its quarters from above."""

    def quarters(sampler=None, **transform):
        texture = model.texture(QUARTERS, magFilter=NEAREST, **sampler or {})
        return base(texture | {"extensions": {"KHR_texture_transform": transform}})

    def fading():
        return model.texture(
            [[(*RED, 40), (*RED, 100)], [(*RED, 160), (*RED, 255)]], magFilter=NEAREST
        )

    flat = model.texture([[(200, 100, 50)] * 8] * 8, "JPEG")
    colours = model.accessor([(255, 51, 255, 255)] * 4, "uint8", normalized=True)
    return {
        "plain": (quarters(), {}, QUARTERS),
        "offset": (quarters(offset=[0.5, 0]), {}, [[GREEN, RED], [WHITE, BLUE]]),
        # (u, v) becomes (v, -u).
        "rotated": (quarters(rotation=math.pi / 2), {}, [[BLUE, RED], [WHITE, GREEN]]),
        "scaled": (quarters(scale=[1, 0.5]), {}, [[RED, GREEN]] * 2),
        "mirrored": (
            quarters({"wrapS": MIRROR, "wrapT": MIRROR}, offset=[1, 0]),
            {},
            [[GREEN, RED], [WHITE, BLUE]],
        ),
        "clamped in V": (quarters({"wrapT": CLAMP}, offset=[1, 1]), {}, [[BLUE, WHITE]] * 2),
        "second UVs": (quarters(texCoord=1), {"TEXCOORD_1": [(0.7, 0.2)] * 4}, [[GREEN] * 2] * 2),
        # Linear 0.5 is 188 in sRGB, and 0.2 is 124.
        "tinted": (base(factor=(0.5, 1, 0, 1)), {"COLOR_0": colours}, [[(188, 124, 0)] * 2] * 2),
        "JPEG": (base(flat), {}, [[(200, 100, 50)] * 2] * 2),
        "opaque": (base(fading()), {}, [[RED] * 2] * 2),
        "masked": (
            base(fading(), alphaMode="MASK", alphaCutoff=0.3),
            {},
            [[BLACK, RED], [RED] * 2],
        ),
    }


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """By name, the colours that the game draws on a tile, and those that were meant."""
    folder, model = tmp_path_factory.mktemp("tiles"), Model()
    cases = tiles(model)
    for x, (material, attributes, _) in enumerate(cases.values()):
        model.tile(x, material, **attributes)
    project = gltf.new_project(folder / "project")
    baked = gltf.bake_level(project, [gltf.imported(model.write(folder / "tiles.glb"), project)])
    middle, fov = (len(cases) / 2, 0.5), math.degrees(2 * math.atan(0.5 / 10))
    picture = programs.screenshot(
        *(baked, "--view", "albedo", "--fov", fov),
        eye=(middle[0], middle[1] - 1e-3, 10),
        look_at=(*middle, 0),
        size=(32 * len(cases), 32),
    )
    found = np.split(picture[8::16, 8::16], len(cases), axis=1)
    return {name: (tile, case[2]) for tile, (name, case) in zip(found, cases.items(), strict=True)}


@pytest.mark.parametrize("name", tiles(Model()))
def test_the_game_draws_the_base_colour(drawn, name):
    assert_allclose(*drawn[name], atol=4)


def feeding(socket):
    (link,) = socket.links
    return link.from_node


def test_every_value_is_kept_and_bakes_strictly(tmp_path):
    model, project = Model(), gltf.new_project(tmp_path / "project")
    texture, film = model.texture(QUARTERS), {"iridescenceFactor": 0.7}
    values = {
        "name": "Values",
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4],
            "metallicFactor": 0.6,
            "roughnessFactor": 0.7,
        },
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "BLEND",
        "doubleSided": True,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 3},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [1, 0, 0]},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.7, "clearcoatRoughnessFactor": 0.2},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.3},
            "KHR_materials_iridescence": film,
        },
    }
    maps = {
        "name": "Maps",
        "pbrMetallicRoughness": {"metallicRoughnessTexture": texture, "roughnessFactor": 0.25},
        "normalTexture": texture | {"scale": 2},
        "emissiveTexture": texture,
        "emissiveFactor": [1, 1, 1],
        "occlusionTexture": texture,
        "extensions": {
            "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": texture}
        },
    }
    unlit = base(factor=(0, 1, 0, 1), name="Unlit", extensions={"KHR_materials_unlit": {}})
    source = model.tile(0, values).tile(1, maps).tile(2, unlit).write(tmp_path / "a.glb")
    done = gltf.run_import(source, project)
    assert '"Values", KHR_materials_iridescence is not drawn' in done.stderr
    assert '"Maps", its occlusion texture is not drawn' in done.stderr

    prefab = project / "assets/prefabs/a.blend"
    values, maps, unlit = gltf.open_mesh(prefab).materials
    inputs = scenes.principled(values).inputs
    numbers = {"Alpha": 0.4, "Metallic": 0.6, "Roughness": 0.7, "IOR": 1.33}
    numbers |= {"Emission Strength": 3, "Specular IOR Level": 0.25}
    numbers |= {"Coat Weight": 0.7, "Coat Roughness": 0.2}
    numbers |= {"Sheen Weight": 1, "Sheen Roughness": 0.3}
    assert inputs["Specular Tint"].default_value[:3] == (1, 0, 0)
    assert inputs["Sheen Tint"].default_value[:3] == (0, 0, 1)
    assert {name: inputs[name].default_value for name in numbers} == pytest.approx(numbers)
    assert inputs["Base Color"].default_value[:3] == pytest.approx((0.1, 0.2, 0.3))
    assert inputs["Emission Color"].default_value[:3] == (1, 0.5, 0)
    assert (values.surface_render_method, values.use_backface_culling) == ("BLENDED", False)
    assert json.loads(values["gltf_not_drawn"]) == {"KHR_materials_iridescence": film}

    inputs = scenes.principled(maps).inputs
    assert maps.use_backface_culling
    assert inputs["Metallic"].links[0].from_socket.name == "Blue"
    assert inputs["Transmission Weight"].links[0].from_socket.name == "Red"
    green, factor, _ = feeding(inputs["Roughness"]).inputs
    assert (green.links[0].from_socket.name, factor.default_value) == ("Green", 0.25)
    normal_map = feeding(inputs["Normal"])
    assert normal_map.inputs["Strength"].default_value == 2
    images = [feeding(normal_map.inputs["Color"]).image, feeding(inputs["Emission Color"]).image]
    assert [each.colorspace_settings.name for each in images] == ["Non-Color", "sRGB"]
    assert len({each.filepath for each in bpy.data.images}) == 1

    inputs = scenes.principled(unlit).inputs
    assert inputs["Emission Color"].default_value[:3] == (0, 1, 0)
    assert inputs["Base Color"].default_value[:3] == (0, 0, 0)
    assert programs.inspect(gltf.bake_level(project, [prefab]))["triangles"] == 6
