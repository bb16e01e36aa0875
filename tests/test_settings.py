"""No setting is ignored silently: changed, each one is drawn, refused, or listed as inert."""

import json
from fnmatch import fnmatchcase
from pathlib import Path

import bpy
import programs
import pytest
import scenes
from faults.bodies import hinge
from faults.files import LEAF, cut_out
from faults.sounds import speaker
from faults.table import crate
from rna_settings import CRASHES_BLENDER, read

BODY_PASSED_OVER = {
    "mesh_source": "it has no modifier",
    "use_margin": "its Margin is a new body's",
    **dict.fromkeys(
        ["deactivate_linear_velocity", "deactivate_angular_velocity"],
        "the game has its own measure of rest",
    ),
}
# What a rule passes over, since it cannot show in the scene that is built for its owner here.
PASSED_OVER = {
    "scene": {
        "render.use_compositing": "there is no compositor tree",
        "render.use_sequencer": "there are no strips",
        "eevee.clamp_surface_indirect": "the World is dimmer than it",
        **dict.fromkeys(
            [
                "eevee.clamp_volume_direct",
                "eevee.use_volume_custom_range",
                "eevee.use_volumetric_shadows",
                "eevee.volumetric_end",
                "eevee.volumetric_start",
            ],
            "the World has no volume",
        ),
    },
    "mesh object": dict.fromkeys(
        ["visible_diffuse", "visible_glossy", "visible_transmission", "visible_volume_scatter"],
        "EEVEE reads it only on a light",
    ),
    "light object": {
        "visible_camera": "EEVEE never shows a light itself",
        "visible_shadow": "a light is not in the way of another",
        "is_holdout": "a light has no surface",
        "is_shadow_catcher": "a light has no surface",
    },
    "sun": {
        "cutoff_distance": "a sun reaches everywhere",
        "use_custom_distance": "a sun reaches everywhere",
        "shadow_soft_size": "a sun's size is its angle",
    },
    "world": {
        "color": "only a World with no nodes shows it",
        "probe_resolution": "a World of one colour has no panorama",
        "sun_threshold": "the World is dimmer than it",
        "sun_angle": "the World is too dim to have a sun",
        "use_sun_shadow": "the World is too dim to have a sun",
    },
    "material": {
        "use_transparency_overlap": "only a Blended material has layers",
        "displacement_method": "its Displacement is not linked",
        "max_vertex_displacement": "its Displacement is not linked",
        "pass_index": "only Object Info reads it",
        "use_raytrace_refraction": "it has no glass",
        "use_thickness_from_shadow": "it lets no light through",
    },
    "active body": {
        **BODY_PASSED_OVER,
        "use_deactivation": "the game puts every body at rest to sleep",
        "collision_margin": "a Box reads it only with Collision Margin",
    },
    "passive body": {
        **BODY_PASSED_OVER,
        **dict.fromkeys(
            ["mass", "linear_damping", "angular_damping", "enabled"], "no force moves it"
        ),
        **dict.fromkeys(["use_deactivation", "use_start_deactivated"], "it never sleeps or wakes"),
        "kinematic": "it has no keyframes",
        "use_deform": "its mesh does not deform",
    },
}
CLIPPING = dict.fromkeys(
    [
        "mapping.use_clip",
        *(f"mapping.clip_{end}_{axis}" for end in ("min", "max") for axis in "xy"),
    ],
    "a straight curve is the same in any box",
)
NODES_PASSED_OVER = {
    "ShaderNodeFloatCurve": CLIPPING,
    "ShaderNodeRGBCurve": CLIPPING,
    "ShaderNodeVectorCurve": CLIPPING,
    "ShaderNodeValToRGB": {"color_ramp.hue_interpolation": "an RGB ramp blends no hues"},
    "ShaderNodeVectorRotate": {"invert": "its Angle is zero"},
    "ShaderNodeMix": {"factor_mode": "it is for mixing vectors"},
    "ShaderNodeNormalMap": {"base": "it needs displacement"},
    "ShaderNodeBevel": {"samples": "EEVEE rounds no edges"},
    "ShaderNodeBsdfRefraction": {"distribution": "EEVEE has only GGX"},
    "ShaderNodeBsdfSheen": {"distribution": "EEVEE draws it as diffuse"},
    "ShaderNodeBsdfToon": {"component": "EEVEE draws it as diffuse"},
    "ShaderNodeBsdfPrincipled": {"subsurface_method": "its Subsurface Weight is zero"},
    "ShaderNodeTexWave": {"rings_direction": "it is for Rings"},
    "ShaderNodeBump": {"invert": "its Height is not linked"},
    "ShaderNodeTangent": {"uv_map": "a Radial tangent reads none"},
    "ShaderNodeTexCoord": {"object": "only the Object output reads it"},
    "ShaderNodeTexImage": {"projection_blend": "only a Box is blended"},
}
NEW_DATABLOCK = {
    "Collection": lambda: bpy.data.collections.new("Other"),
    "Material": lambda: scenes.material("Other"),
    "Object": lambda: scenes.add("Other"),
}


def inert():
    import hulken_bake

    return json.loads(hulken_bake.Bake(bpy.data.filepath).wishes())["inert"]


def settings(struct, patterns, prefix=""):
    """Each setting's holder, path and RNA, and the patterns that list it as inert."""
    of_every_datablock = bpy.types.ID.bl_rna.properties if isinstance(struct, bpy.types.ID) else ()
    for rna in struct.bl_rna.properties:
        path = prefix + rna.identifier
        if rna.identifier == "rna_type" or rna.identifier in of_every_datablock or rna.is_runtime:
            continue
        matches = [pattern for pattern in patterns if fnmatchcase(path, pattern)]
        inner = getattr(struct, rna.identifier) if rna.type == "POINTER" else None
        if matches or not rna.is_readonly:
            yield struct, path, rna, matches
        elif inner is not None and not isinstance(inner, bpy.types.ID):
            yield from settings(inner, patterns, f"{path}.")


def other_values(rna, value):
    if rna.type == "POINTER":
        return [None if value else NEW_DATABLOCK[rna.fixed_type.identifier]()]
    if rna.type == "ENUM":
        # The menus of colour management and of engines are not in RNA.
        unlisted = ["Display P3", "Raw", "High Contrast", "ACEScg", "CYCLES"]
        return [each.identifier for each in rna.enum_items] + unlisted
    if rna.type == "STRING":
        return [value + "other"]
    if getattr(rna, "is_array", False):
        return [[other, *value[1:]] for other in other_numbers(value[0])]
    return other_numbers(value)


def other_numbers(value):
    return [not value] if isinstance(value, bool) else [value + 1, value - 1, 0.5]


def change(holder, rna):
    """Gives it the first other value that it takes, and returns the one that it had."""
    before = read(holder, rna)
    for value in other_values(rna, before):
        try:
            setattr(holder, rna.identifier, value)
        except TypeError:
            continue
        if read(holder, rna) != before:
            return before
    raise AssertionError(f"{rna.identifier} takes no other value")


def verdict():
    """The findings, or with none the manifest's scenes, which hold the archives' hashes."""
    outcome = programs.bake_open_scene()
    manifest = Path(bpy.path.abspath("//baked/manifest.json"))
    return outcome["findings"] or json.dumps(json.loads(manifest.read_text())["scenes"])


def ignored(owner, struct, start):
    """The settings whose change leaves the archives as they are at `start`, with no finding."""
    walked = [
        (holder, path, rna, read(holder, rna))
        for holder, path, rna, matches in settings(struct, inert().get(owner, []))
        if not matches and path not in CRASHES_BLENDER
    ]
    found = set()
    for holder, path, rna, _ in walked:
        change(holder, rna)
        if verdict() == start:
            found.add(path)
        # One setting can change others.
        for holder, _, rna, value in walked:
            if read(holder, rna) != value:
                setattr(holder, rna.identifier, value)
    assert not walked or verdict() == start
    return found


@pytest.fixture
def furnished(level):
    """One of each owner, set so that as many settings as can have an effect do."""
    ground = scenes.square()
    ground.data.vertices[0].co.z = -1
    scenes.rigid_body(ground, "PASSIVE", "MESH")
    cut_out(LEAF)
    props = scenes.prefab("Props")
    bpy.context.scene.collection.children.link(props)
    scenes.rigid_body(crate("Body", into=props)).use_deactivation = True
    speaker()
    for kind in ("SUN", "POINT", "SPOT"):
        scenes.light(kind, 100, at=(0, 0, 3), shadow_soft_size=0.2, use_temperature=True)
    bpy.data.lights["Spot"].use_custom_distance = bpy.data.lights["Point"].use_custom_distance = 1
    scenes.light("POINT", 50, at=(1, 0, 3))


OWNERS = {
    "scene": ("scene", lambda: bpy.context.scene),
    "view layer": ("view_layer", lambda: bpy.context.view_layer),
    "collection": ("collection", lambda: bpy.context.view_layer.layer_collection.children[0]),
    "world": ("world", lambda: bpy.context.scene.world),
    "mesh object": ("object", lambda: bpy.data.objects["Crate"]),
    "light object": ("object", lambda: bpy.data.objects["Point"]),
    "sun": ("light", lambda: bpy.data.lights["Sun"]),
    "point light": ("light", lambda: bpy.data.lights["Point"]),
    "spot light": ("light", lambda: bpy.data.lights["Spot"]),
    "material": ("material", lambda: bpy.data.materials["Wood"]),
    "image": ("image", lambda: bpy.data.images["wood.png"]),
    "active body": ("rigid_body", lambda: bpy.data.objects["Body"].rigid_body),
    "passive body": ("rigid_body", lambda: bpy.data.objects["Ground"].rigid_body),
    "speaker": ("speaker", lambda: bpy.data.speakers["Hum"]),
    "rigid body world": ("rigid_body_world", lambda: bpy.context.scene.rigidbody_world),
}


@pytest.mark.parametrize("name", OWNERS)
def test_each_setting_is_accounted_for(furnished, name):
    (owner, find), start = OWNERS[name], verdict()
    assert isinstance(start, str), start
    assert ignored(owner, find(), start) == set(PASSED_OVER.get(name, ()))


def test_each_setting_of_a_constraint_counts_in_some_type(level):
    scenes.square()
    constraint = hinge()
    for rna in constraint.bl_rna.properties:
        if rna.identifier.startswith(("use_limit", "use_spring", "use_motor", "use_breaking")):
            setattr(constraint, rna.identifier, True)
    found = []
    for kind in ("GENERIC_SPRING", "MOTOR"):
        constraint.type = kind
        start = verdict()
        assert isinstance(start, str), start
        found.append(ignored("rigid_body_constraint", constraint, start))
    # These tune Blender's own solver.
    assert set.intersection(*found) == {"use_override_solver_iterations", "solver_iterations"}


def new_nodes(tree):
    """One of each kind of node that a material can hold."""
    for kind in dir(bpy.types):
        if kind.startswith("ShaderNode"):
            try:
                yield tree.nodes.new(kind)
            except RuntimeError:
                continue


def test_each_setting_of_each_node_is_accounted_for(level):
    material = scenes.material()
    scenes.square(material=material).data.color_attributes.new("other", "FLOAT_COLOR", "POINT")
    bpy.data.meshes["Ground"].color_attributes.default_color_name = ""
    tree, shader = material.node_tree, scenes.principled(material)
    images = [scenes.picture(f"{at}.png", [[(at, 9, 9)]]) for at in range(3)]
    pictures = [scenes.texture(material, image, feeds=None) for image in images]
    surface, found = tree.nodes["Material Output"].inputs["Surface"], {}
    for node in new_nodes(tree):
        if node.bl_idname == "ShaderNodeMix":
            node.data_type = "RGBA"
        if hasattr(node, "image"):
            node.image = images[0]
        output = next((each for each in node.outputs if each.enabled), None)
        tree.links.new(shader.outputs[0], surface)
        if output and output.type == "SHADER":
            tree.links.new(output, surface)
        elif output:
            tree.links.new(output, shader.inputs["Base Color"])
            # What is constant is folded away, and most of a node's settings with it.
            inputs = [each for each in node.inputs if each.enabled]
            for picture, socket in zip(pictures, inputs, strict=False):
                tree.links.new(picture.outputs["Color"], socket)
        # A node that is refused as it comes has no setting to lose.
        if output and isinstance(start := verdict(), str):
            found[node.bl_idname] = ignored("node", node, start)
        tree.nodes.remove(node)
    assert len(found) > 20
    assert {kind: paths for kind, paths in found.items() if paths} == {
        kind: set(paths) for kind, paths in NODES_PASSED_OVER.items()
    }


def test_each_input_of_the_principled_bsdf_is_accounted_for(level):
    material = scenes.material(emission_strength=1, emission_color=(0.5, 0.5, 0.5, 1))
    scenes.square(material=material)
    start, found = verdict(), set()
    for socket in scenes.principled(material).inputs:
        if socket.enabled and not socket.hide_value:
            before = change(socket, socket.bl_rna.properties["default_value"])
            if verdict() == start:
                found.add(socket.name)
            socket.default_value = before
    # These act only through a weight or a thickness that is zero.
    layers = ("Subsurface", "Coat", "Sheen", "Thin Film IOR", "Thin Wall")
    left = {name for name in found if not name.startswith(layers) or "Weight" in name}
    # EEVEE does not read these.
    assert left == {"Anisotropic", "Anisotropic Rotation", "Diffuse Roughness"}


def test_each_inert_pattern_names_a_setting(furnished):
    tree = bpy.data.node_groups.new("Every node", "ShaderNodeTree")
    kinds = ("NodeReroute", "NodeGroupOutput", "GeometryNodeMenuSwitch")
    others = [tree.nodes.new(kind) for kind in kinds]
    structs = [(owner, find()) for owner, find in OWNERS.values()]
    structs += [("node", node) for node in (*new_nodes(tree), *others)]
    structs.append(("light", bpy.data.lights.new("Area", "AREA")))
    structs.append(("rigid_body_constraint", hinge()))
    patterns = inert()
    used = {
        (owner, pattern)
        for owner, struct in structs
        for *_, matches in settings(struct, patterns.get(owner, []))
        for pattern in matches
    }
    unused = {each for owner in patterns for each in patterns[owner] if (owner, each) not in used}
    source = (programs.ROOT / "bake/src/rules/inert.rs").read_text()
    of_later_blenders = source.split("const INERT_SINCE_")[1].split("];")[0]
    assert {each for each in unused if each not in of_later_blenders} == set()
