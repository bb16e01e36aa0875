"""The bake's table of `hulken_*` properties, in the types of `rules/properties/types.rs`."""

import json
from typing import Any

from hulken_bake import _properties

type Row = dict[str, Any]

ROWS: dict[str, Row] = {row["key"]: row for row in json.loads(_properties())}

# How a field shows and steps a number of each unit.
_UNITS: dict[str, Row] = {
    "seconds": {"step": 10, "unit": "TIME_ABSOLUTE"},
    "health": {"step": 100, "precision": 0},
    "newton_seconds": {"step": 100, "precision": 0},
    "pulses": {"soft_max": 100},
    "rounds": {"soft_max": 100},
    "points": {"soft_max": 500},
    "per_metre": {"soft_max": 1, "precision": 4, "step": 0.1},
}


def default_of(value: Row) -> Any:
    """The default, in the field's type. A link's is None, and a text's is its example, if any."""
    match value["type"]:
        case "link":
            return None
        case "text" | "sound" | "script":
            return value.get("example", "")
        case "word":
            return value["words"][0]["word"]
        case "colour":
            return tuple(value["default"])
        case "number" if value["unit"] in ("pulses", "rounds", "points"):
            return int(value["default"])
    return value["default"]


def number_options(value: Row) -> Row:
    """Keyword arguments for a number's FloatProperty or IntProperty."""
    default = default_of(value)
    return {"default": default, "min": type(default)(value["least"]), **_UNITS[value["unit"]]}


def menu_items(value: Row) -> list[tuple[str, str, str]]:
    """The words that a value may be. Any other type of value has none."""
    return [(each["word"], each["label"], each["help"]) for each in value.get("words", ())]
