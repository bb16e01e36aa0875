"""Reads the compositor: which nodes reach its output, and those that the picture passes through."""

from typing import Any

from .facts import Fact, plain, text


def kinds(scene: Any) -> list[str]:
    """The kinds of the nodes that feed the compositor's output."""
    return [node.bl_idname for tree in _trees(scene) for node in _upstream(tree) if not node.mute]


def chain(scene: Any, scratch: Any) -> list[Fact]:
    """The nodes from the output back to where the picture comes from, each by its first input.
    `scratch` is a store of datablocks apart from the file's, for making new nodes in."""
    found: list[Fact] = []
    trees = _trees(scene)
    while trees:
        tree = trees.pop()
        outputs = (node for node in tree.nodes if getattr(node, "is_active_output", False))
        output = next((node for node in outputs if node.bl_idname == "NodeGroupOutput"), None)
        source = output and _source(output.inputs[0])
        while source:
            node = source.node
            # In a stack, a tree's input is the result of the one before.
            if trees and node.bl_idname == "NodeGroupInput" and source == node.outputs[0]:
                break
            found.append(_node(source, scene, scratch))
            source = _source(node.inputs[0]) if node.inputs else None
        else:
            break
    return found


def _trees(scene: Any) -> list[Any]:
    """The scene's compositor node trees. From Blender 5.3 a scene has a stack of them."""
    if hasattr(scene, "compositor_effects"):
        trees = [each.node_group for each in scene.compositor_effects if each.enable_for_render]
    else:
        trees = [scene.compositing_node_group]
    return [tree for tree in trees if tree]


def _upstream(tree: Any) -> list[Any]:
    found = [node for node in tree.nodes if node.bl_idname == "NodeGroupOutput"]
    for node in found:
        sources = (link.from_node for socket in node.inputs for link in socket.links)
        found.extend(source for source in sources if source not in found)
    return found


def _source(socket: Any) -> Any:
    """The output that feeds an input, past reroutes and muted nodes. No cycle is valid."""
    while socket:
        link = next((each for each in socket.links if each.is_valid and not each.is_muted), None)
        if link is None:
            break
        node = link.from_node
        if node.bl_idname == "NodeReroute":
            socket = node.inputs[0]
        elif node.mute:
            through = (each for each in node.internal_links if each.to_socket == link.from_socket)
            socket = next((each.from_socket for each in through), None)
        else:
            return link.from_socket
    return None


def _node(output: Any, scene: Any, scratch: Any) -> Fact:
    node = output.node
    values = _values(node)
    defaults = _defaults(node.bl_idname, scratch)
    name = output.name
    if node.bl_idname == "NodeGroupInput":
        name = "Image" if output == node.outputs[0] and output.type == "RGBA" else ""
    elif node.bl_idname == "CompositorNodeRLayers" and node.scene != scene:
        name = ""
    return {
        "name": text(node.name),
        "kind": node.bl_idname,
        "output": text(name),
        "inputs": values,
        "changed": [key for key, value in values.items() if value != defaults.get(key)],
        "linked": [text(socket.name) for socket in node.inputs[1:] if _source(socket)],
    }


def _defaults(kind: str, scratch: Any) -> Fact:
    """A new node's values. Only a Glare node's are of use."""
    if kind != "CompositorNodeGlare":
        return {}
    return _values(scratch.node_groups.new("New", "CompositorNodeTree").nodes.new(kind))


def _values(node: Any) -> Fact:
    return {
        text(socket.identifier): plain(getattr(socket, "default_value", None))
        for socket in node.inputs
    }
