"""The plain data that describes a scene, and ways to walk it.

    scene   stage, tiles
    stage   view, world, volume, bloom, suns, settings, camera, distance, antialiased, noisy,
            shadows: what all tiles of a picture share
    tile    surface, displacement, thickness, material, outputs, shape, traits, modifiers,
            placements, lamps, blockers
    node    node, mode, settings, inputs, output, muted, and by kind ramp, points, image,
            attribute, object, or a group's sockets, result and body

An input is a constant or a node. Nodes that are equal but for their `output` are one node in
Blender. `mode` and `settings` both hold a node's properties, but shrinking drops only settings.
"""

import json

LIT_SHADERS = (
    *("BsdfPrincipled", "BsdfDiffuse", "BsdfAnisotropic", "BsdfMetallic", "BsdfGlass"),
    *("BsdfRefraction", "BsdfTranslucent", "BsdfSheen", "SubsurfaceScattering"),
)
SHADERS = (*LIT_SHADERS, "Emission", "BsdfTransparent", "Background")
SHADER_MIXERS = ("MixShader", "AddShader")


def node(kind, inputs=None, output=None, **rest):
    """Leaves out whatever is empty. With no `output`, it is the node's first."""
    return present({"node": kind, **rest, "inputs": inputs, "output": output})


def present(entries):
    return {key: value for key, value in entries.items() if value}


def is_node(value):
    return isinstance(value, dict) and "node" in value


def text(value):
    return json.dumps(value, sort_keys=True)


def identity(described):
    """What two outputs of one node have in common."""
    return text({key: value for key, value in described.items() if key != "output"})


def dictionaries(value):
    """Each one in `value`, outermost first."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from dictionaries(each)


def nodes(value):
    return [each for each in dictionaries(value) if is_node(each)]


def wiring(described):
    """A node tree with its constants left out. Each one costs both renderers a shader."""
    if not is_node(described):
        return None
    kept = {key: described.get(key) for key in ("node", "mode", "settings", "output", "muted")}
    inputs = described.get("inputs", {})
    inputs = {name: wiring(each) for name, each in inputs.items() if is_node(each)}
    return text([kept, inputs, wiring(described.get("body"))]).replace("\\", "")
