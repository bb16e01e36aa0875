"""Reads shader node trees as they stand: nodes, sockets and links."""

from itertools import islice
from typing import Any

from .curves import Curves
from .facts import Fact, Numbering, Send, plain, text
from .images import Images
from .settings import Settings


class Trees:
    """Numbers node trees, and then reads them with the groups that they use."""

    def __init__(self, settings: Settings, images: Images, scratch: Any, send: Send) -> None:
        """`scratch` is a store of datablocks apart from the file's, for making new nodes in."""
        self.numbering = Numbering(originals=False)
        # The sampled curves of the materials' nodes.
        self.curves: list[Fact] = []
        self._sampler = Curves(scratch, send)
        self._facts: list[Fact] = []
        self._settings = settings
        self._images = images
        self._new_tree = scratch.node_groups.new("New", "ShaderNodeTree")
        self._new_nodes: dict[str, Any] = {}

    def read(self, *, drawn: bool) -> list[Fact]:
        """Reads newly numbered trees, and returns all. `drawn` marks the new ones as materials'."""
        for tree in islice(self.numbering, len(self._facts), None):
            self._facts.append(self._tree(tree, drawn))
        return self._facts

    def _tree(self, tree: Any, drawn: bool) -> Fact:
        outputs = {
            socket.as_pointer(): [at, place]
            for at, node in enumerate(tree.nodes)
            for place, socket in enumerate(node.outputs)
        }
        links = {
            link.to_socket.as_pointer(): outputs[link.from_socket.as_pointer()]
            for link in tree.links
            if link.is_valid and not link.is_muted and link.from_socket.enabled
        }
        output = tree.get_output_node("EEVEE")
        feeding = {at for at, _ in links.values()}
        for at, node in enumerate(tree.nodes):
            if drawn and at in feeding and (curves := self._sampler.of(node)):
                self.curves.append({"tree": len(self._facts), "node": at, "curves": curves})
        return {
            "name": text(tree.name),
            "nodes": [
                self._node(node, links, drawn and at in feeding)
                for at, node in enumerate(tree.nodes)
            ],
            "output": list(tree.nodes).index(output) if output else None,
        }

    def _node(self, node: Any, links: dict[int, list[int]], drawn: bool) -> Fact:
        new = self._new_node(node.bl_idname)
        defaults = {socket.identifier: _value(socket) for socket in new.inputs} if new else {}
        inputs = [
            _socket(socket)
            | {"default": defaults.get(socket.identifier), "link": links.get(socket.as_pointer())}
            for socket in node.inputs
        ]
        bypass = {
            link.to_socket.as_pointer(): list(node.inputs).index(link.from_socket)
            for link in (node.internal_links if node.mute else ())
        }
        ramp = getattr(node, "color_ramp", None)
        return {
            "name": text(node.name),
            "kind": node.bl_idname,
            "label": node.bl_label,
            "muted": node.mute,
            "active": getattr(node, "is_active_output", False),
            "settings": self._settings.of("node", node, lambda: new),
            "inputs": inputs,
            "outputs": [
                _socket(socket) | {"bypass": bypass.get(socket.as_pointer())}
                for socket in node.outputs
            ],
            "image": self._images.of(
                getattr(node, "image", None), getattr(node, "image_user", None), drawn=drawn
            ),
            "group": self.numbering.of(getattr(node, "node_tree", None)),
            "ramp": [plain([stop.position, *stop.color]) for stop in ramp.elements] if ramp else [],
        }

    def _new_node(self, kind: str) -> Any:
        if kind not in self._new_nodes:
            try:
                self._new_nodes[kind] = self._new_tree.nodes.new(kind)
            except RuntimeError:  # A node of an add-on that is not there.
                self._new_nodes[kind] = None
        return self._new_nodes[kind]


def _socket(socket: Any) -> Fact:
    return {
        "id": text(socket.identifier),
        "name": text(socket.name),
        "kind": socket.type,
        "enabled": socket.enabled,
        "hides_value": socket.hide_value,
        "value": _value(socket),
    }


def _value(socket: Any) -> Any:
    return plain(getattr(socket, "default_value", None))
