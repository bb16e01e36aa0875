"""`changed_types.py BEFORE NOW` lists a crate's public items whose types differ between two of
rustdoc's JSON files. `tools/compat` runs it, since cargo-semver-checks compares no types.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# They differ between builds, or are free to change.
IGNORED = ("id", "lifetime")
# Each renamed type, and the name that it keeps as an alias.
RENAMED = {
    "AiState": "Mind",
    "CollisionWorld": "Scenery",
    "EntityId": "Thing",
    "FrameStats": "Work",
    "InterpolatedState": "Sight",
    "OverlayItem": "Mark",
    "PlayerInput": "Order",
    "Snapshot": "View",
}


def released_name(path: str) -> str:
    name = path.rpartition("::")[2]
    return RENAMED.get(name, name)


def plain(value: Any) -> Any:
    """A type without what depends on how it was written: `glam::Vec3` is `Vec3`."""
    if isinstance(value, list):
        return [plain(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: released_name(each) if key == "path" else plain(each)
        for key, each in value.items()
        if key not in IGNORED
    }


def members(kind: str, inner: Any) -> list[int | None]:
    """The ids of the items directly inside one."""
    if kind in ("module", "impl", "trait"):
        return list(inner["items"])
    if kind == "enum":
        return [*inner["variants"], *inner["impls"]]
    if kind not in ("struct", "variant"):
        return []
    shape = inner["kind"] if isinstance(inner["kind"], dict) else {}
    named = shape.get("plain") or shape.get("struct") or {}
    return [*shape.get("tuple", ()), *named.get("fields", ()), *inner.get("impls", ())]


def types(index: dict[str, Any], item: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Of `item` and all that is public in it, under the paths by which users name them."""
    ((kind, inner),) = item["inner"].items()
    if kind == "function":
        signature = inner["sig"]
        yield path, plain([[each for _, each in signature["inputs"]], signature["output"]])
    elif kind == "struct_field":
        yield path, plain(inner)
    elif kind == "type_alias" and item["name"] in RENAMED.values():
        yield from types(index, index[str(inner["type"]["resolved_path"]["id"])], path)
    elif kind in ("constant", "static", "type_alias", "assoc_const", "assoc_type"):
        yield path, plain(inner["type"])
    elif kind == "use" and (target := index.get(str(inner["id"]))):
        yield from types(index, target, path if inner["is_glob"] else f"{path}::{inner['name']}")
    # A trait fixes the types in its implementations.
    if kind == "impl" and inner["trait"]:
        return
    for member in filter(None, (index.get(str(each)) for each in members(kind, inner))):
        if member["visibility"] in ("public", "default"):
            yield from types(index, member, f"{path}::{member['name']}" if member["name"] else path)


def read(file: str) -> dict[str, Any]:
    crate = json.loads(Path(file).read_text())
    root = crate["index"][str(crate["root"])]
    return dict(types(crate["index"], root, root["name"]))


def main() -> int:
    before, now = map(read, sys.argv[1:])
    changed = [path for path in before if path in now and now[path] != before[path]]
    for path in changed:
        print(f"its type has changed: {path}", file=sys.stderr)
    print(f"Compared the types of {len(before.keys() & now.keys())} items", file=sys.stderr)
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
