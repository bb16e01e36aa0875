"""Builds described nodes in a material, a World or a group."""

import bpy
import numpy as np
import scenes

from . import build_images
from .description import identity, is_node, text

# The property in which each node names what it reads.
LAYER_NAMES = {
    "Attribute": "attribute_name",
    "VertexColor": "layer_name",
    "UVMap": "uv_map",
    "NormalMap": "uv_map",
    "Tangent": "uv_map",
}


class Belongings:
    """What one tile's nodes refer to. Its datablocks bear its name, so findings lead back to it."""

    def __init__(self, name, origin=(0, 0, 0)):
        self.name = name
        self.origin = origin
        self.images = {}
        # The name and the description of each, for the mesh to be given.
        self.attributes = {}

    def image(self, described):
        if text(described) not in self.images:
            self.images[text(described)] = build_images.build(described, self.name)
        return self.images[text(described)]

    def empty(self, pose):
        made = scenes.add(self.name, at=np.add(self.origin, pose.get("location", 0)))
        made.rotation_euler = pose.get("rotation", (0, 0, 0))
        made.scale = pose.get("scale", (1, 1, 1))
        return made

    def attribute(self, described):
        entry = (f"Layer {len(self.attributes)}", described)
        name, _ = self.attributes.setdefault(text(described), entry)
        return "" if described.get("is_default") else name


def apply(struct, settings):
    for path, value in settings.items():
        holder, _, name = path.rpartition(".")
        setattr(struct.path_resolve(holder) if holder else struct, name, value)


def _socket(sockets, name):
    """By its identifier, or in a group by its name."""
    found = [each for each in sockets if each.identifier == name]
    return found[0] if found else sockets[name]


def _set_constant(socket, value):
    parts = np.atleast_1d(value).tolist()
    match socket.type:
        case "RGBA":
            socket.default_value = parts if len(parts) == 4 else [*(parts * 3)[:3], 1]
        case "VECTOR":
            socket.default_value = (parts * 3)[:3]
        case "INT":
            socket.default_value = int(parts[0])
        case "BOOLEAN":
            socket.default_value = parts[0] > 0
        case "VALUE":
            socket.default_value = parts[0]


class Builder:
    def __init__(self, tree, belongings):
        self.tree = tree
        self.belongings = belongings
        self.built = {}

    def feed(self, socket, fed):
        if not is_node(fed):
            _set_constant(socket, fed)
        elif fed["node"] == "MutedLink":
            self.feed(socket, fed["inputs"]["Value"])
            self.feed(socket, fed["inputs"]["Link"])
            for link in socket.links:
                link.is_muted = True
        else:
            self.tree.links.new(self._output(fed), socket)

    def _output(self, described):
        if identity(described) not in self.built:
            self.built[identity(described)] = self._node(described)
        outputs = self.built[identity(described)].outputs
        if "output" in described:
            return _socket(outputs, described["output"])
        return next(each for each in outputs if each.enabled)

    def _node(self, described):
        kind = described["node"]
        if kind == "PositionInTile":
            # So that a tile looks the same wherever in a picture it is.
            position = {"node": "NewGeometry", "output": "Position"}
            inputs = {"Vector": position, "Vector_001": self.belongings.origin}
            mode = {"operation": "SUBTRACT"}
            return self._node({"node": "VectorMath", "mode": mode, "inputs": inputs})
        types = {"NodeReroute": "NodeReroute", "GroupInput": "NodeGroupInput"}
        made = self.tree.nodes.new(types.get(kind, f"ShaderNode{kind}"))
        apply(made, described.get("mode", {}) | described.get("settings", {}))
        if kind in ("Value", "RGB"):
            _set_constant(made.outputs[0], described.get("value", 0))
        if kind == "Group":
            made.node_tree = self._group(described)
        if "image" in described:
            made.image = self.belongings.image(described["image"])
        if "attribute" in described:
            setattr(made, LAYER_NAMES[kind], self.belongings.attribute(described["attribute"]))
        if "ramp" in described:
            _set_stops(made.color_ramp.elements, described["ramp"])
        if "points" in described:
            _add_points(made.mapping, described["points"])
        if "object" in described:
            made.object = self.belongings.empty(described["object"])
        for name, fed in described.get("inputs", {}).items():
            self.feed(_socket(made.inputs, name), fed)
        made.mute = described.get("muted", False)
        return made

    def _group(self, described):
        group = bpy.data.node_groups.new(self.belongings.name, "ShaderNodeTree")
        sockets = [(name, "INPUT", each) for name, each in described["sockets"].items()]
        for name, way, each in [*sockets, ("Result", "OUTPUT", described["result"])]:
            kind = f"NodeSocket{each['type']}"
            socket = group.interface.new_socket(name, in_out=way, socket_type=kind)
            socket.hide_value = each.get("hide_value", False)
        result = group.nodes.new("NodeGroupOutput").inputs[0]
        Builder(group, self.belongings).feed(result, described.get("body", 0))
        return group


def _set_stops(elements, stops):
    first, *others = sorted(stops, key=lambda stop: stop["position"])
    elements.remove(elements[1])
    apply(elements[0], first)
    for stop in others:
        elements.new(stop["position"]).color = stop["color"]


def _add_points(mapping, points):
    for point in points:
        made = mapping.curves[point["curve"]].points.new(*point["location"])
        made.handle_type = point["handle_type"]
    mapping.update()


def material(tile, belongings):
    made = bpy.data.materials.new(belongings.name)
    apply(made, tile.get("material", {}))
    nodes = made.node_tree.nodes
    nodes.remove(nodes["Principled BSDF"])
    builder = Builder(made.node_tree, belongings)
    for name in ("surface", "displacement", "thickness"):
        if name in tile:
            builder.feed(nodes["Material Output"].inputs[name.title()], tile[name])
    for described in tile.get("outputs", []):
        output = nodes.new("ShaderNodeOutputMaterial")
        output.target, output.mute = described["target"], described.get("muted", False)
        builder.feed(output.inputs["Surface"], described["surface"])
        if described.get("is_active"):
            output.is_active_output = True
    return made


def world(stage):
    tree = bpy.context.scene.world.node_tree
    builder = Builder(tree, Belongings("World"))
    for key, name in (("world", "Surface"), ("volume", "Volume")):
        if key in stage:
            builder.feed(tree.nodes["World Output"].inputs[name], stage[key])


def bloom(inputs):
    scene = bpy.context.scene
    tree = scene.compositing_node_group = bpy.data.node_groups.new("Bloom", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("CompositorNodeRLayers", "CompositorNodeGlare", "NodeGroupOutput")
    render, glare, output = map(tree.nodes.new, kinds)
    for name, value in {"Type": "Bloom", **inputs}.items():
        glare.inputs[name].default_value = value
    tree.links.new(render.outputs["Image"], glare.inputs["Image"])
    tree.links.new(glare.outputs["Image"], output.inputs["Image"])
    scene.render.compositor_device = "CPU"
