"""Wires up a material that `bake import` has read, with only the nodes that the game draws."""

import json
import math
from pathlib import Path
from typing import Any

import bpy

from .facts import Fact

COLOURS = "Color"
# Between columns and rows of nodes, in the Shader Editor's units.
_SPACING = (300, 320)


def uv_name(number: int) -> str:
    return f"UVMap.{number:03}" if number else "UVMap"


class Images:
    """One image datablock for each file, colour space and alpha mode, which are set per image."""

    def __init__(self, prefabs: Path) -> None:
        self._prefabs = prefabs
        self._loaded: dict[tuple[str, bool, bool], Any] = {}

    def get(self, file: str, *, colour: bool, alpha: bool) -> Any:
        key = (file, colour, alpha)
        if key not in self._loaded:
            image = bpy.data.images.load(str(self._prefabs.parent / "textures" / file))
            image.colorspace_settings.name = "sRGB" if colour else "Non-Color"
            image.alpha_mode = "STRAIGHT" if alpha else "NONE"
            image.filepath_raw = f"//../textures/{file}"
            self._loaded[key] = image
        return self._loaded[key]


def build_material(facts: Fact, images: Images) -> Any:
    material = bpy.data.materials.new(facts["name"])
    material.use_backface_culling = not facts["double_sided"]
    if facts["alpha_mode"] == "BLEND":
        material.surface_render_method = "BLENDED"
    material.diffuse_color = facts["base_colour"]["factor"]
    if facts["not_drawn"]:
        material["gltf_not_drawn"] = json.dumps(facts["not_drawn"])
    for key, value in facts["properties"].items():
        material[key] = value

    graph = _Graph(material.node_tree, images)
    colour, alpha = _base_colour(graph, facts)
    if facts["unlit"]:
        inputs = {"Base Color": (0, 0, 0, 1), "Specular IOR Level": 0}
        inputs |= {"Emission Color": colour, "Emission Strength": 1}
    else:
        inputs = {"Base Color": colour} | _lit(graph, facts)
    shader = material.node_tree.nodes["Principled BSDF"]
    graph.feed(shader, inputs | {"Alpha": alpha})
    if occlusion := facts["occlusion"]["texture"]:
        label = f"Occlusion, strength {facts['occlusion']['factor']:g}"
        graph.sample(occlusion, colour=False).label = label
    graph.arrange(shader)
    return material


def _base_colour(graph: "_Graph", facts: Fact) -> tuple[Any, Any]:
    """The colour and the alpha, each a socket or a value."""
    factor = facts["base_colour"]["factor"]
    texture = facts["base_colour"]["texture"]
    mode = facts["alpha_mode"]
    cutoff = facts["alpha_cutoff"]
    uses_alpha = mode in ("MASK", "BLEND")
    nodes = [graph.sample(texture, colour=True, alpha=uses_alpha)] if texture else []
    if facts["coloured"]:
        nodes.append(graph.node("VertexColor", {}, layer_name=COLOURS))
    colour = graph.tinted(factor[:3], [node.outputs["Color"] for node in nodes])
    if not uses_alpha:
        return colour, 1.0
    alpha = graph.scaled(factor[3], [node.outputs["Alpha"] for node in nodes])
    if mode == "BLEND":
        return colour, alpha
    if not nodes:
        return colour, float(alpha >= cutoff)
    # Linking the image's alpha directly makes it a cut-out whose mips preserve coverage.
    if texture and texture["hard_alpha"] and alpha.node == nodes[0] and cutoff == 0.5:
        return colour, alpha
    return colour, graph.math("SUBTRACT", 1.0, graph.math("LESS_THAN", alpha, cutoff))


def _lit(graph: "_Graph", facts: Fact) -> dict[str, Any]:
    metal = []
    rough = []
    specular = []
    glow = []
    if texture := facts["metallic"]["texture"]:
        packed = graph.sample(texture, colour=False).outputs["Color"]
        channels = graph.node("SeparateColor", {0: packed}).outputs
        metal = [channels["Blue"]]
        rough = [channels["Green"]]
    if texture := facts["specular"]["texture"]:
        specular = [graph.sample(texture, colour=False, alpha=True).outputs["Alpha"]]
    if texture := facts["emission"]["texture"]:
        glow = [graph.sample(texture, colour=True).outputs["Color"]]
    inputs = {
        "Metallic": graph.scaled(facts["metallic"]["factor"], metal),
        "Roughness": graph.scaled(facts["roughness"]["factor"], rough),
        "IOR": facts["ior"],
        # Blender's 0.5 and glTF's 1 both leave the reflectance as the IOR gives it.
        "Specular IOR Level": graph.scaled(facts["specular"]["factor"] / 2, specular),
        "Emission Color": graph.tinted(facts["emission"]["factor"], glow),
        "Emission Strength": facts["emission_strength"],
    }
    if texture := facts["normal"]["texture"]:
        bumps = graph.sample(texture, colour=False).outputs["Color"]
        given = {"Color": bumps, "Strength": facts["normal"]["factor"]}
        normal_map = graph.node("NormalMap", given, uv_map=uv_name(texture["uv_set"]))
        inputs["Normal"] = normal_map.outputs["Normal"]
    for layer in facts["layers"]:
        inputs[layer["name"]] = _layer_input(graph, layer)
    # In glTF a sheen's colour is its strength too.
    if "Sheen Tint" in inputs:
        inputs["Sheen Weight"] = 1
    return inputs


def _layer_input(graph: "_Graph", layer: Fact) -> Any:
    channel = layer["channel"]
    sockets = []
    if texture := layer["texture"]:
        outputs = graph.sample(texture, colour=channel == "Color", alpha=channel == "Alpha").outputs
        if channel not in outputs:
            outputs = graph.node("SeparateColor", {0: outputs["Color"]}).outputs
        sockets.append(outputs[channel])
    if channel == "Color":
        return graph.tinted(layer["factor"], sockets)
    return graph.scaled(layer["factor"][0], sockets)


class _Graph:
    def __init__(self, tree: Any, images: Images) -> None:
        self._tree = tree
        self._images = images

    def node(self, kind: str, inputs: dict[Any, Any], **settings: Any) -> Any:
        node = self._tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, inputs)
        return node

    def feed(self, node: Any, inputs: dict[Any, Any]) -> None:
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                self._tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value

    def math(self, operation: str, a: Any, b: Any, kind: str = "Math") -> Any:
        return self.node(kind, {0: a, 1: b}, operation=operation).outputs[0]

    def scaled(self, factor: float, sockets: list[Any]) -> Any:
        first, *rest = sockets if sockets and factor == 1 else [*sockets, factor]
        for each in rest:
            first = self.math("MULTIPLY", first, each)
        return first

    def tinted(self, factor: list[float], sockets: list[Any]) -> Any:
        first, *rest = sockets if sockets and factor == [1, 1, 1] else [*sockets, (*factor, 1)]
        for each in rest:
            # A Mix node repeats its socket names for each data type. These indices are for colours.
            inputs = {0: 1.0, 6: first, 7: each}
            first = self.node("Mix", inputs, data_type="RGBA", blend_type="MULTIPLY").outputs[2]
        return first

    def sample(self, texture: Fact, *, colour: bool, alpha: bool = False) -> Any:
        wraps = [each for each in texture["wrap"] if each != "EXTEND"]
        vector = self._coordinates(texture)
        return self.node(
            "TexImage",
            {"Vector": vector} if vector else {},
            image=self._images.get(texture["file"], colour=colour, alpha=alpha),
            interpolation="Closest" if texture["closest"] else "Linear",
            extension=wraps[0] if wraps else "EXTEND",
        )

    def _coordinates(self, texture: Fact) -> Any:
        (u, v) = texture["offset"]
        turn = texture["rotation"]
        (wide, high) = texture["scale"]
        moved = (u, v, turn, wide, high) != (0, 0, 0, 1, 1)
        uneven = texture["wrap"][0] != texture["wrap"][1]
        if not (moved or uneven or texture["uv_set"]):
            return None
        vector = self.node("UVMap", {}, uv_map=uv_name(texture["uv_set"])).outputs[0]
        if moved:
            # glTF's V runs down from the top, and Blender's up from the bottom.
            location = (u + high * math.sin(turn), 1 - v - high * math.cos(turn), 0)
            inputs = {"Location": location, "Rotation": (0, 0, turn), "Scale": (wide, high, 1)}
            vector = self.node("Mapping", inputs | {"Vector": vector}).outputs[0]
        if uneven:
            # An Image Texture has one wrap mode for both axes, so clamp the EXTEND axis with nodes.
            axis = texture["wrap"].index("EXTEND")
            least = [-1e6] * 3
            most = [1e6] * 3
            least[axis] = 0.5 / texture["size"][axis]
            most[axis] = 1 - least[axis]
            vector = self.math("MAXIMUM", vector, least, "VectorMath")
            vector = self.math("MINIMUM", vector, most, "VectorMath")
        return vector

    def arrange(self, shader: Any) -> None:
        """Puts each node in a column to the left of all that it feeds."""
        made = [node for node in self._tree.nodes if node.type != "OUTPUT_MATERIAL"]
        columns = {shader.name: 0}
        for node in reversed([node for node in made if node != shader]):
            fed = [link.to_node.name for output in node.outputs for link in output.links]
            columns[node.name] = 1 + max((columns[name] for name in fed), default=0)
        rows: dict[int, int] = {}
        left, top = shader.location
        for node in made:
            column = columns[node.name]
            row = rows[column] = rows.get(column, -1) + 1
            node.location = (left - column * _SPACING[0], top - row * _SPACING[1])
