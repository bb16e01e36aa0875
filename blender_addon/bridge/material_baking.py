"""The fix that has Cycles bake a material's procedural inputs to images."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from . import material_layout
from .fix_error import FixError
from .rendering import own_trees, require_cycles, temporary

_INPUTS = {
    *("Base Color", "Color", "Metallic", "Roughness", "IOR", "Alpha", "Normal", "Fac"),
    *("Specular IOR Level", "Emission Color", "Emission Strength", "Strength"),
    *("Specular Tint", "Transmission Weight", "Subsurface Weight", "Edge Tint"),
    *("Coat Weight", "Coat Roughness", "Coat Tint", "Sheen Weight", "Sheen Tint"),
}
# Node types that only look values up. Baking an input made of these alone would only lose detail.
_LOOKUPS = {
    *("TEX_IMAGE", "UVMAP", "MAPPING", "NORMAL_MAP", "VALUE", "RGB", "REROUTE"),
    *("VERTEX_COLOR", "SEPARATE_COLOR", "INVERT", "GROUP_INPUT"),
}
_TEXELS_PER_METRE = 128
_SIDES = (256, 512, 1024)
_MARGIN = 3
# The largest mean error of a baked image, out of 255 on a display.
_MOST_MEAN_ERROR = 3
# A value that is off by more than this, out of 255, is plainly wrong.
_FAR_OFF = 24
# The fraction of values that may be plainly wrong, as any hard edge is for the width of a texel.
_MOST_FAR_OFF = 0.03
# The side of a reference bake, in texels, whose samples fall between those of the real one.
_CHECK_SIDE = 251


@dataclass(frozen=True)
class _Input:
    """A shader's input, identified by names that are also valid in a copy of the material."""

    # Each group node on the way in, and which of its outputs leads there.
    groups: tuple[tuple[str, int], ...]
    node: str
    index: int
    name: str
    kind: str


def bake_material(material: Any, folder: Path, path: str) -> None:
    """Writes images into `folder`, which the file knows as `path`. If it fails, nothing changes."""
    output = material.node_tree and material.node_tree.get_output_node("EEVEE")
    inputs = list(dict.fromkeys(_procedural(output.inputs["Surface"], ()))) if output else []
    if not inputs:
        # Each of the material's nodes has a finding, and an earlier one's fix has baked them all.
        return
    require_cycles("bake a material")
    with _in_object_mode(), ExitStack() as undo:
        objects = material_layout.users(material)
        wanted = math.sqrt(material_layout.area(material, objects)) * _TEXELS_PER_METRE
        side = next((each for each in _SIDES if each >= wanted), _SIDES[-1])
        uv_map = material_layout.lay_out(material, objects, 2 * _MARGIN / side, undo)
        with _stage(material, objects, uv_map) as (scene, slots):
            baked = [_bake_faithfully(material, each, scene, slots, side) for each in inputs]
        files = [
            _write(material, each, texels, folder, undo)
            for each, (texels, _) in zip(inputs, baked, strict=True)
        ]
        undo.pop_all()
    for each, file, (_, scale) in zip(inputs, files, baked, strict=True):
        image = bpy.data.images.load(str(file))
        image.filepath_raw = f"{path.removesuffix('/')}/{file.name}"
        if each.kind != "RGBA":
            image.colorspace_settings.name = "Non-Color"
        _connect(material, each, image, uv_map, scale)


@contextmanager
def _in_object_mode() -> Iterator[None]:
    """Leaves Edit Mode for a while, since a mesh's data is out of date while it is being edited."""
    if bpy.context.mode != "EDIT_MESH":
        yield
        return
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        bpy.ops.object.mode_set(mode="EDIT")


def _source(socket: Any) -> Any:
    return next((link.from_socket for link in socket.links if not link.is_muted), None)


def _group_output(tree: Any) -> Any:
    outputs = (node for node in tree.nodes if node.type == "GROUP_OUTPUT")
    return next((node for node in outputs if node.is_active_output), None)


def _procedural(socket: Any, groups: tuple[tuple[str, int], ...]) -> Iterator[_Input]:
    """The inputs to bake among those that feed the shader socket `socket`."""
    source = _source(socket)
    if source is None:
        return
    if source.type != "SHADER":
        # A colour that is wired in as a shader.
        if not _is_lookup(source):
            index = socket.node.inputs[:].index(socket)
            yield _Input(groups, socket.node.name, index, "Color", "RGBA")
        return
    node = source.node
    if node.type == "GROUP" and node.node_tree and (inner := _group_output(node.node_tree)):
        place = node.outputs[:].index(source)
        yield from _procedural(inner.inputs[place], (*groups, (node.name, place)))
    for index, each in enumerate(node.inputs):
        given = _source(each)
        if each.type == "SHADER":
            yield from _procedural(each, groups)
        elif given and not _is_lookup(given):
            named = each.identifier in _INPUTS or each.name in _INPUTS
            if named or (node.type == "GROUP" and each.type != "VECTOR"):
                yield _Input(groups, node.name, index, each.name, each.type)


def _is_lookup(output: Any) -> bool:
    node = output.node
    if node.type == "TEX_COORD":
        return bool(output.identifier == "UV")
    plain = node.type in _LOOKUPS or (node.type == "VECT_MATH" and node.operation == "SCALE")
    return plain and all(_is_lookup(each) for each in map(_source, node.inputs) if each)


@contextmanager
def _stage(material: Any, objects: list[Any], uv_map: str) -> Iterator[tuple[Any, list[Any]]]:
    """Yields a scene of copies, which leaves the user's settings alone, and the slots to bake."""
    with ExitStack() as undo:
        scene = undo.enter_context(temporary(bpy.data.scenes, "Hulken bake"))
        scene.render.engine = "CYCLES"
        scene.cycles.samples = 1
        scene.cycles.use_denoising = False
        # Cycles needs a target image for the faces of other materials too.
        other = undo.enter_context(temporary(bpy.data.materials, "Hulken bake"))
        _aim(other, undo.enter_context(temporary(bpy.data.images, "Hulken bake", 1, 1)))
        slots = []
        for original in objects:
            copy = original.copy()
            mesh = original.data.copy()
            undo.callback(bpy.data.batch_remove, (copy, mesh))
            copy.data = mesh
            copy.hide_render = copy.hide_viewport = copy.hide_select = False
            if uv_map:
                mesh.uv_layers.active = mesh.uv_layers[uv_map]
            else:
                mesh.uv_layers.active = material_layout.render_uv(mesh)
            scene.collection.objects.link(copy)
            for slot in copy.material_slots:
                if slot.material == material:
                    slots.append(slot)
                else:
                    slot.material = other
        yield scene, slots


def _aim(material: Any, image: Any) -> None:
    nodes = material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image
    nodes.active.select = True


def _bake(
    material: Any, wanted: _Input, scene: Any, slots: list[Any], side: int
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Bakes one input. Returns the texels' colours, and a mask of those that a face covers."""
    with ExitStack() as undo:
        image = undo.enter_context(
            temporary(bpy.data.images, "Hulken bake", side, side, alpha=True, float_buffer=True)
        )
        is_normal = wanted.kind == "VECTOR"
        image.generated_color = (0, 0, 0, 0)
        probe = _probe(material, wanted, undo)
        _aim(probe, image)
        for slot in slots:
            slot.material = probe
        objects = scene.collection.objects[:]
        with material_layout.working_in(scene, objects):
            try:
                bpy.ops.object.bake(
                    type="NORMAL" if is_normal else "EMIT",
                    margin=_MARGIN,
                    margin_type="EXTEND",
                    use_clear=False,
                )
            except RuntimeError as error:
                reason = str(error).removeprefix("Error: ").strip()
                raise FixError(f"Blender could not bake {material.name}: {reason}") from error
        texels = np.empty(side * side * 4, np.float32)
        image.pixels.foreach_get(texels)
    rows = np.nan_to_num(texels.reshape(side, side, 4))
    colours = rows[:, :, :3]
    covered = rows[:, :, 3] > 0
    if not covered.any():
        raise FixError(f"the faces of {material.name} are too small to bake. Unwrap them larger")
    return colours, covered


def _fitted(
    colours: NDArray[np.float32], covered: NDArray[np.bool_], baked: _Input
) -> tuple[NDArray[np.float32], float]:
    """Returns the texels scaled into 0 to 1, and the factor that restores them."""
    # Fill the gaps between UV islands with the mean, since mips blend them in.
    colours[~covered] = colours[covered].mean(axis=0)
    # A PNG holds nothing above 1, but an emission or an IOR may exceed that.
    scale = float(colours.max()) if colours.max() > 1.01 and baked.kind != "VECTOR" else 1.0
    return np.clip(colours / scale, 0, 1), scale


def _bake_faithfully(
    material: Any, wanted: _Input, scene: Any, slots: list[Any], least_side: int
) -> tuple[NDArray[np.float32], float]:
    """Bakes at the smallest size that reproduces the pattern. Returns what `_fitted` does."""
    truth, covered = _bake(material, wanted, scene, slots, _CHECK_SIDE)
    for side in _SIDES[_SIDES.index(least_side) :]:
        texels, scale = _fitted(*_bake(material, wanted, scene, slots, side), wanted)
        if _is_faithful(wanted, texels * scale, truth, covered):
            return texels, scale
    raise FixError(
        f"an image cannot hold the {wanted.name} of {material.name}, whose pattern is too fine "
        "or below zero. Use an image that tiles"
    )


def _is_faithful(
    baked: _Input, image: NDArray[Any], truth: NDArray[Any], covered: NDArray[np.bool_]
) -> bool:
    """Whether the image, filtered, gives the nodes' values between its texels."""
    # A face's edge shifts with the image's size, so only texels well inside a face count.
    inside = covered.copy()
    for axis, step in product((0, 1), (-_MARGIN - 1, _MARGIN + 1)):
        inside &= np.roll(covered, step, axis)
    at = ((np.arange(len(truth)) + 0.5) / len(truth) * len(image) - 0.5).clip(0, len(image) - 1.001)
    low = at.astype(int)
    share = (at % 1)[:, None, None]
    for _ in range(2):
        image = (image[low] * (1 - share) + image[low + 1] * share).swapaxes(0, 1)
    shown, true = (
        _encoded(each.clip(0, 1)) if baked.kind == "RGBA" else each for each in (image, truth)
    )
    errors = np.abs(shown - true)[inside if inside.any() else covered] * 255
    return bool(errors.mean() <= _MOST_MEAN_ERROR and (errors > _FAR_OFF).mean() <= _MOST_FAR_OFF)


def _encoded(linear: NDArray[Any]) -> NDArray[Any]:
    """Encodes linear values as sRGB."""
    curved: NDArray[Any] = 1.055 * linear ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curved)


def _probe(material: Any, wanted: _Input, undo: ExitStack) -> Any:
    """A copy of the material that shows nothing but that input."""
    probe = material.copy()
    undo.callback(bpy.data.materials.remove, probe)
    tree = probe.node_tree
    for own in own_trees(tree, undo):
        for node in own.nodes:
            if node.type == "TEX_IMAGE" and node.image:
                node.image = _filtered_as_in_eevee(node.image, undo)
    shown = tree.nodes.new("ShaderNodeOutputMaterial")
    stale = [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node != shown]
    socket = shown.inputs["Surface"]
    for name, place in wanted.groups:
        node = tree.nodes[name]
        # Another use of the same group must stay as it is.
        node.node_tree = node.node_tree.copy()
        undo.callback(bpy.data.node_groups.remove, node.node_tree)
        tree.links.new(node.outputs[place], socket)
        tree = node.node_tree
        socket = _group_output(tree).inputs[place]
    source = _source(tree.nodes[wanted.node].inputs[wanted.index])
    if wanted.kind == "VECTOR":
        shader = tree.nodes.new("ShaderNodeBsdfDiffuse")
        tree.links.new(source, shader.inputs["Normal"])
    else:
        shader = tree.nodes.new("ShaderNodeEmission")
        shader.inputs["Color"].default_value = (1, 1, 1, 1)
        tree.links.new(source, shader.inputs["Color" if wanted.kind == "RGBA" else "Strength"])
    tree.links.new(shader.outputs[0], socket)
    for node in stale:
        probe.node_tree.nodes.remove(node)
    return probe


def _filtered_as_in_eevee(image: Any, undo: ExitStack) -> Any:
    """A linear copy of a small sRGB image, so that Cycles filters it as EEVEE does.

    Cycles filters the stored sRGB values, and EEVEE linear ones. It shows on large texels.
    """
    is_stored = image.colorspace_settings.name == "sRGB" and not image.is_float
    if not is_stored or image.source != "FILE" or not 0 < max(image.size) <= _SIDES[0]:
        return image
    texels = np.array(image.pixels, np.float32).reshape(-1, 4)
    stored = texels[:, :3]
    linear = np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    texels[:, :3] = linear * texels[:, 3:] if image.alpha_mode == "STRAIGHT" else linear
    copy = undo.enter_context(
        temporary(bpy.data.images, "Hulken bake", *image.size, alpha=True, float_buffer=True)
    )
    copy.alpha_mode = image.alpha_mode
    copy.pixels.foreach_set(texels.ravel())
    return copy


def _write(
    material: Any, baked: _Input, texels: NDArray[np.float32], folder: Path, undo: ExitStack
) -> Path:
    if baked.kind == "RGBA":
        texels = _encoded(texels)
    stem = bpy.path.clean_name(f"{material.name} {baked.name}").lower()
    names = (folder / f"{stem}{f'_{number}' if number > 1 else ''}.png" for number in count(1))
    file = next(each for each in names if not each.exists() and not _note(each).exists())
    folder.mkdir(parents=True, exist_ok=True)
    file.touch(exist_ok=False)
    undo.callback(file.unlink)
    side = len(texels)
    with temporary(bpy.data.images, "Hulken bake", side, side) as image:
        image.pixels.foreach_set(np.dstack([texels, np.ones((side, side), np.float32)]).ravel())
        image.file_format = "PNG"
        image.save(filepath=str(file))
    scene = Path(bpy.data.filepath)
    if bpy.data.filepath and _note(scene).exists():
        undo.callback(_note(file).unlink, missing_ok=True)
        _note(file).write_text(
            f"Baked from the material {material.name} of `{scene.name}`. Its source and licence "
            f"are in `{_note(scene).name}`.\n",
            encoding="utf-8",
        )
    return file


def _note(file: Path) -> Path:
    return file.with_name(f"{file.name}.md")


def _connect(material: Any, baked: _Input, image: Any, uv_map: str, scale: float) -> None:
    """The old nodes stay, unlinked, so that the user can go back to them."""
    tree = material.node_tree
    for name, _ in baked.groups:
        group = tree.nodes[name]
        if group.node_tree.users > 1 or group.node_tree.library:
            group.node_tree = group.node_tree.copy()
        tree = group.node_tree
    target = tree.nodes[baked.node]
    row = min(node.location.y for node in tree.nodes) - 320

    def add(kind: str, column: int) -> Any:
        node = tree.nodes.new(kind)
        node.location = (target.location.x - 300 * column, row)
        return node

    texture = add("ShaderNodeTexImage", 2)
    texture.image = image
    texture.extension = "EXTEND"
    result = texture.outputs["Color"]
    if uv_map:
        coordinates = add("ShaderNodeUVMap", 3)
        coordinates.uv_map = uv_map
        tree.links.new(coordinates.outputs["UV"], texture.inputs["Vector"])
    if baked.kind == "VECTOR":
        normal = add("ShaderNodeNormalMap", 1)
        normal.uv_map = uv_map
        tree.links.new(result, normal.inputs["Color"])
        result = normal.outputs["Normal"]
    elif scale != 1:
        gain = add("ShaderNodeVectorMath", 1)
        gain.operation = "SCALE"
        gain.inputs["Scale"].default_value = scale
        tree.links.new(result, gain.inputs[0])
        result = gain.outputs["Vector"]
    tree.links.new(result, target.inputs[baked.index])
