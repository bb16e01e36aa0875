"""Lists what the render depends on beyond the file: other files, and Python for its drivers.

Blender carries on without any of them. It goes by the dependency graph, so a hidden object counts
if a rendered one is made from it.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import bpy
import blf

from .facts import Fact, text
from .geometry_nodes import Reads
from .images import Images

_KINDS = {"OBJECT", "MATERIAL", "LIGHT", "WORLD", "SCENE"}


class Dependencies:
    def __init__(self, images: Images, library_of: Callable[[Any], int | None]) -> None:
        self._images = images
        self._library_of = library_of
        self._reads = Reads()
        self._files: list[Fact] = []
        self._shaping_images: list[int | None] = []

    def read(self, depsgraph: Any) -> Fact:
        drivers = []
        keys = []
        blocks = _evaluated_blocks(depsgraph)
        for evaluated in blocks:
            block = evaluated.original
            if block.id_type == "OBJECT":
                self._object(block, evaluated)
            tree = block if block.id_type == "NODETREE" else getattr(block, "node_tree", None)
            for owner in {block: None, tree: None}:
                drivers += [self._owner(block) | each for each in _python_drivers(owner, blocks)]
            if tree:
                keys += [self._owner(block) | each for each in _keys_in(tree)]
        return {
            "files": self._files,
            "shaping_images": self._shaping_images,
            "drivers": drivers,
            "node_keys": keys,
        }

    def _owner(self, block: Any) -> Fact:
        kind = block.id_type.lower() if block.id_type in _KINDS else "object_data"
        return {"kind": kind, "name": text(block.name), "library": self._library_of(block.library)}

    def _add(
        self, user: Any, use: str, by: str, path: str | None, holder: Any, **more: Any
    ) -> None:
        """Records a file. `by` names the modifier or node that reads it; `holder` has its path."""
        file: Fact = {"use": use, "by": text(by), "path": path and text(path)}
        file["holder"] = self._library_of(holder.library)
        self._files.append(self._owner(user) | file | more)

    def _object(self, source: Any, evaluated: Any) -> None:
        if source.type == "FONT":
            for font in _fonts(source.data):
                self._font(source, "", font)
        for constraint in source.constraints:
            if constraint.type == "TRANSFORM_CACHE" and constraint.enabled:
                self._cache_file(source, constraint.name, constraint.cache_file)
        for modifier, copy in zip(source.modifiers, evaluated.modifiers, strict=False):
            if copy.show_render:
                self._modifier(source, modifier, copy)

    def _modifier(self, source: Any, modifier: Any, copy: Any) -> None:
        name = modifier.name
        for texture in (getattr(copy, each, None) for each in ("texture", "mask_texture")):
            self._image(getattr(texture, "image", None), getattr(texture, "image_user", None))
        match modifier.type:
            case "NODES" if modifier.node_group:
                self._nodes(source, modifier)
            case "MESH_CACHE" if modifier.filepath and copy.factor > 0:
                self._add(source, "cache", name, modifier.filepath, source)
            case "MULTIRES" if modifier.is_external:
                self._add(source, "cache", name, modifier.filepath, source.data)
            case "MESH_SEQUENCE_CACHE":
                self._cache_file(source, name, modifier.cache_file)
            case "OCEAN" if modifier.is_cached:
                self._add(source, "cache_folder", name, modifier.filepath, source)
            case "FLUID" if (domain := modifier.domain_settings) and domain.has_cache_baked_any:
                self._add(source, "cache_folder", name, domain.cache_directory, source)
        for cache in _point_caches(modifier):
            if cache.use_external:
                self._add(source, "cache_folder", name, cache.filepath, source)
            elif cache.use_disk_cache:
                holder = source.library.filepath if source.library else bpy.data.filepath
                use = "cache_folder" if cache.is_baked else "spare_folder"
                self._add(source, use, name, f"//blendcache_{Path(holder).stem}", source)

    def _nodes(self, source: Any, modifier: Any) -> None:
        errors = [text(each.message) for each in modifier.node_warnings if each.type == "ERROR"]
        for read, values in self._reads.of(modifier):
            if read.kind == "STRING" and values is None:
                self._add(source, "import", read.node.name, None, source, errors=errors)
            for value in filter(None, values or ()):
                if read.kind == "IMAGE":
                    self._image(value, None)
                elif read.kind == "FONT":
                    self._font(source, read.node.name, value)
                else:
                    # A switch with a computed selector may choose any, so only one has to exist.
                    others = (each for each in values or () if each and each != value)
                    library = read.node.id_data.library
                    is_spare = any(_exists(each, library) for each in others)
                    use = "spare_file" if is_spare else "import"
                    # An error does not say which node it is from, but an importer names its file.
                    own = [each for each in errors if "Import" in each and Path(value).stem in each]
                    self._add(source, use, read.node.name, value, read.node.id_data, errors=own)
        for bake in modifier.bakes:
            target = modifier.bake_target if bake.bake_target == "INHERIT" else bake.bake_target
            folder = modifier.bake_directory and f"{modifier.bake_directory}/{bake.bake_id}"
            if folder := bake.directory if bake.use_custom_path else folder:
                use = "bake_folder" if target == "DISK" else "spare_folder"
                self._add(source, use, modifier.name, folder, source)

    def _image(self, image: Any, user: Any) -> None:
        if image and image.source in ("FILE", "SEQUENCE", "TILED", "MOVIE"):
            self._shaping_images.append(self._images.of(image, user))

    def _font(self, source: Any, by: str, font: Any) -> None:
        if font and font.filepath != "<builtin>" and not font.packed_file:
            errors = [] if _loads(font) else ["it is not a font"]
            self._add(source, "font", by, font.filepath, font, errors=errors)

    def _cache_file(self, source: Any, by: str, cache: Any) -> None:
        if cache and cache.filepath:
            self._add(
                source, "cache_series" if cache.is_sequence else "cache", by, cache.filepath, cache
            )
            for layer in cache.layers:
                if not layer.hide_layer:
                    self._add(source, "cache", by, layer.filepath, cache)


def _evaluated_blocks(depsgraph: Any) -> list[Any]:
    """Every evaluated datablock. `depsgraph.ids` omits hidden ones that others depend on."""
    data = bpy.data
    others = chain(data.objects, data.node_groups, data.shape_keys, data.armatures, data.curves)
    found = chain(depsgraph.ids, (each.evaluated_get(depsgraph) for each in others))
    return list(
        dict.fromkeys(each for each in found if each.is_evaluated and not each.is_embedded_data)
    )


def _exists(path: str, library: Any) -> bool:
    return Path(bpy.path.abspath(path, library=library)).exists()


def _loads(font: Any) -> bool:
    path = bpy.path.abspath(font.filepath, library=font.library)
    if blf.load(path) == -1:
        return False
    blf.unload(path)
    return True


def _fonts(curve: Any) -> list[Any]:
    """The fonts that at least one character of the text uses."""
    styles = sorted({(each.use_bold, each.use_italic) for each in curve.body_format})
    fonts = [[curve.font, curve.font_italic], [curve.font_bold, curve.font_bold_italic]]
    return [fonts[bold][italic] for bold, italic in styles]


def _point_caches(modifier: Any) -> list[Any]:
    canvas = getattr(modifier, "canvas_settings", None)
    owners: list[Any] = [modifier, getattr(modifier, "particle_system", None)]
    owners += canvas.canvas_surfaces if canvas else ()
    return [each.point_cache for each in owners if getattr(each, "point_cache", None)]


def _drivers(block: Any) -> Any:
    animation = getattr(block, "animation_data", None)
    return animation.drivers if animation else ()


def _is_idle(block: Any, path: str, blocks: list[Any]) -> bool:
    """Whether a driver is on a custom property or an Empty that nothing reads."""
    if path.startswith('["') and not path.startswith('["hulken_'):
        owners = (owner for each in blocks for owner in (each, getattr(each, "node_tree", None)))
        curves = (curve for owner in owners for curve in _drivers(owner))
        variables = (each for curve in curves for each in curve.driver.variables)
        return not any(path in target.data_path for each in variables for target in each.targets)
    if block.id_type != "OBJECT" or block.type != "EMPTY":
        return False
    has_field = block.field and block.field.type != "NONE"
    has_role = block.keys() or block.instance_collection or block.rigid_body_constraint or has_field
    users = bpy.data.user_map(subset=[block])[block]
    return not has_role and all(each.id_type in ("SCENE", "COLLECTION") for each in users)


def _python_drivers(block: Any, blocks: list[Any]) -> Iterator[Fact]:
    """The drivers that Blender's simple expression evaluator rejects, with the names each uses."""
    for curve in _drivers(block):
        driver = curve.driver
        if curve.mute or driver.type != "SCRIPTED" or driver.is_simple_expression:
            continue
        if _is_idle(block, curve.data_path, blocks):
            continue
        try:
            code = compile(driver.expression.strip(), "driver", "eval")
        except (SyntaxError, ValueError):  # It fails for its author too.
            continue
        names = set(code.co_names) - {variable.name for variable in driver.variables}
        # A lambda or a generator is a nested code object, whose names `co_names` does not list.
        names |= {each.co_name for each in code.co_consts if isinstance(each, type(code))}
        yield {
            "path": text(curve.data_path),
            "on": block.id_type,
            "expression": text(driver.expression),
            "names": sorted(names),
        }


def _keys_in(tree: Any) -> Iterator[Fact]:
    for holder in (tree, *tree.nodes):
        place = f'the node "{holder.name}"' if holder != tree else "its node tree"
        yield from ({"place": text(place), "key": text(key)} for key in holder.keys())  # noqa: SIM118
