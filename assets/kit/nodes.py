"""Writes node trees as expressions."""

from collections.abc import Sequence
from typing import Any

import bpy

from . import files
from .palette import Colour


class Nodes:
    """Each input is a socket or a constant. Most methods return the new node's output."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = (*value, 1) if socket.type == "RGBA" else value

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(kind)
        for key, value in settings.items():
            setattr(node, key, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key], value)
        return node

    def math(self, operation: str, *inputs: Any) -> Any:
        return self.node("ShaderNodeMath", dict(enumerate(inputs)), operation=operation).outputs[0]

    def vector(self, operation: str, *inputs: Any) -> Any:
        node = self.node("ShaderNodeVectorMath", dict(enumerate(inputs)), operation=operation)
        return node.outputs[0]

    def split(self, vector: Any) -> Any:
        return self.node("ShaderNodeSeparateXYZ", {0: vector}).outputs

    def join(self, *parts: Any) -> Any:
        return self.node("ShaderNodeCombineXYZ", dict(enumerate(parts))).outputs[0]

    def rise(self, start: float, end: float, value: Any) -> Any:
        """From 0 at `start` to 1 at `end`."""
        return self.node("ShaderNodeMapRange", {0: value, 1: start, 2: end}).outputs[0]

    def mix(self, under: Any, over: Any, share: Any, mode: str = "MIX") -> Any:
        inputs = {0: share, 6: under, 7: over}
        return self.node("ShaderNodeMix", inputs, data_type="RGBA", blend_type=mode).outputs[2]

    def tint(self, colour: Any, by: Any) -> Any:
        return self.mix(colour, by, 1.0, "MULTIPLY")

    def ramp(self, value: Any, stops: Sequence[tuple[float, Colour]]) -> Any:
        node = self.node("ShaderNodeValToRGB", {0: value})
        elements = node.color_ramp.elements
        elements.remove(elements[1])
        elements[0].position, elements[0].color = stops[0][0], (*stops[0][1], 1)
        for position, colour in stops[1:]:
            elements.new(position).color = (*colour, 1)
        return node.outputs[0]

    def geometry(self, output: str) -> Any:
        return self.node("ShaderNodeNewGeometry").outputs[output]

    def attribute(self, name: str) -> Any:
        return self.node("ShaderNodeVertexColor", layer_name=name).outputs["Color"]

    def tiled(self, texture: str, at: Any, metres: float) -> Any:
        """A texture that repeats every `metres` along the X and Y of `at`."""
        inputs = {"Vector": self.vector("MULTIPLY", at, (1 / metres,) * 3)}
        return self.node("ShaderNodeTexImage", inputs, image=files.image(texture)).outputs["Color"]

    def arrange(self) -> None:
        """Puts each node in a column to the left of all that it feeds."""
        depths = dict.fromkeys(self.tree.nodes, 0)
        for _ in self.tree.nodes:
            for link in self.tree.links:
                depths[link.from_node] = max(depths[link.from_node], depths[link.to_node] + 1)
        rows: dict[int, int] = {}
        for node, depth in depths.items():
            rows[depth] = rows.get(depth, -1) + 1
            node.location = (-300 * depth, -320 * rows[depth])
