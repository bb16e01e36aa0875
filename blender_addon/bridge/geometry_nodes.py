"""Finds what Geometry Nodes read from outside the file: images, fonts and imported files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

# A socket's possible values: several if a switch chooses among them, or None if it is computed.
type Values = list[Any] | None
# Gives the possible values of a tree's input, by its identifier.
type Inputs = Callable[[str], Values]

_MOST_ALTERNATIVES = 256
_CONSTANTS = {
    "FunctionNodeInputString": "string",
    "FunctionNodeInputBool": "boolean",
    "FunctionNodeInputInt": "integer",
    "FunctionNodeInputMenu": "value",
    "GeometryNodeInputImage": "image",
    "GeometryNodeInputFont": "font",
}
_SWITCHES = {"GeometryNodeSwitch", "GeometryNodeIndexSwitch", "GeometryNodeMenuSwitch"}


@dataclass
class Read:
    # IMAGE, FONT, or STRING for an Import node's path.
    kind: str
    node: Any
    values: Callable[[Inputs], Values]


class Reads:
    """Looks through each tree once, however many modifiers use it."""

    def __init__(self) -> None:
        self._by_tree: dict[Any, list[Read]] = {}

    def of(self, modifier: Any) -> Iterator[tuple[Read, Values]]:
        def given(identifier: str) -> Values:
            found: Any = getattr(modifier.properties.inputs, identifier, None)
            return [found.value] if hasattr(found, "value") else None

        for read in self._of_tree(modifier.node_group):
            yield read, read.values(given)

    def _of_tree(self, tree: Any) -> list[Read]:
        if tree not in self._by_tree:
            self._by_tree[tree] = []
            nodes = _used(tree, lambda _: None)
            self._by_tree[tree] = [
                _unless_switched_off(read, node) for node in nodes for read in self._of_node(node)
            ]
        return self._by_tree[tree]

    def _of_node(self, node: Any) -> Iterator[Read]:
        if node.type == "GROUP":
            for inner in self._of_tree(node.node_tree) if node.node_tree else ():
                yield _lifted(inner, node)
        elif node.bl_idname not in _SWITCHES and node.type not in ("REROUTE", "GROUP_OUTPUT"):
            imports = node.bl_idname.startswith("GeometryNodeImport")
            for socket in node.inputs:
                if socket.type in ("IMAGE", "FONT") or (imports and socket.identifier == "Path"):
                    yield _read(socket)


def _read(socket: Any) -> Read:
    return Read(socket.type, socket.node, lambda inputs: _values(socket, inputs))


def _unless_switched_off(read: Read, node: Any) -> Read:
    def values(inputs: Inputs) -> Values:
        return read.values(inputs) if node in _used(node.id_data, inputs) else []

    has_switches = any(each.bl_idname in _SWITCHES for each in node.id_data.nodes)
    return Read(read.kind, read.node, values) if has_switches else read


def _lifted(read: Read, group: Any) -> Read:
    """A read inside a group, as the tree that holds the group's node sees it."""
    return Read(read.kind, read.node, lambda inputs: read.values(_inputs_of(group, inputs)))


def _inputs_of(group: Any, outer: Inputs) -> Inputs:
    return lambda identifier: _values(_socket(group.inputs, identifier), outer)


def _socket(sockets: Any, identifier: str) -> Any:
    return next(each for each in sockets if each.identifier == identifier)


def _output(tree: Any) -> Any:
    outputs = (node for node in tree.nodes if node.type == "GROUP_OUTPUT")
    return next((node for node in outputs if node.is_active_output), None)


def _used(tree: Any, inputs: Inputs) -> list[Any]:
    """The nodes that lead to the output, and are neither muted nor switched off."""
    switches = (node for node in tree.nodes if node.bl_idname in _SWITCHES and not node.mute)
    passed_over = {
        branch for node in switches for branch in {*node.inputs[1:]} - {*_branches(node, inputs)}
    }
    feeders: dict[Any, list[Any]] = {}
    for link in tree.links:
        if not link.is_muted and link.to_socket.enabled and link.to_socket not in passed_over:
            feeders.setdefault(link.to_node, []).append(link.from_node)
    output = _output(tree)
    found = [output] if output else []
    seen = {output}
    for node in found:
        for feeder in feeders.get(node, ()):
            if feeder not in seen:
                seen.add(feeder)
                found.append(feeder)
    return [node for node in found if not node.mute]


def _links(socket: Any) -> list[Any]:
    return [link for link in socket.links if link.is_valid and not link.is_muted]


def _values(socket: Any, inputs: Inputs) -> Values:
    links = _links(socket)
    if links:
        return _given_by(links[0].from_socket, inputs)
    return [socket.default_value] if hasattr(socket, "default_value") else None


def _given_by(output: Any, inputs: Inputs) -> Values:
    node = output.node
    if node.mute:
        return None
    if node.bl_idname in _CONSTANTS:
        return [getattr(node, _CONSTANTS[node.bl_idname])]
    if node.type == "REROUTE":
        return _values(node.inputs[0], inputs)
    if node.type == "GROUP_INPUT":
        return inputs(output.identifier)
    if node.type == "GROUP" and node.node_tree and (inner := _output(node.node_tree)):
        return _values(_socket(inner.inputs, output.identifier), _inputs_of(node, inputs))
    if node.bl_idname in _SWITCHES:
        return _switched(node, output, inputs)
    if node.bl_idname == "GeometryNodeStringJoin":
        return _joined(node, inputs)
    return None


def _branches(switch: Any, inputs: Inputs) -> list[Any]:
    """The inputs of a switch that its selector may choose."""
    selector, *branches = (each for each in switch.inputs if each.type != "CUSTOM")
    chosen = _values(selector, inputs)
    if chosen is None:
        return branches
    if selector.type == "MENU":
        return [each for each in branches if each.name in chosen] or branches
    # Blender converts selectors of other types by its own rules, so any branch is possible.
    if not all(isinstance(each, bool if selector.type == "BOOLEAN" else int) for each in chosen):
        return branches
    return [each for at, each in enumerate(branches) if at in chosen]


def _switched(node: Any, output: Any, inputs: Inputs) -> Values:
    if output != node.outputs[0]:
        return None
    found = []
    for branch in _branches(node, inputs):
        if (values := _values(branch, inputs)) is None:
            return None
        found += values
    return found


def _joined(node: Any, inputs: Inputs) -> Values:
    delimiter, strings = node.inputs
    links = sorted(_links(strings), key=lambda link: -link.multi_input_sort_id)
    parts = [_values(delimiter, inputs), *(_given_by(link.from_socket, inputs) for link in links)]
    known = [each for each in parts if each is not None]
    if len(known) < len(parts):
        return None
    joined = (between.join(texts) for between, *texts in product(*known))
    return list(islice(joined, _MOST_ALTERNATIVES))
