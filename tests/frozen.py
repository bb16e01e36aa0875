"""The projects that are kept as each version's witnesses. `freeze.py` writes them."""

import lzma
import re
import shutil
from pathlib import Path

import programs

FOLDER = Path(__file__).with_name("frozen")
SHAPES = ("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONVEX_HULL")


def thaw(name, to):
    """Copies a project, with its large files as they were before they were compressed."""
    shutil.copytree(FOLDER / name, to)
    for file in list(to.rglob("*.xz")):
        file.with_suffix("").write_bytes(lzma.decompress(file.read_bytes()))
        file.unlink()
    return to


def layout():
    """The fields and variants of every type that goes into an archive, as `1/` has them."""
    pattern = r"#\[derive\([^)]*(?:rkyv::Archive|Pod)[^)]*\)\]\n(.*?^\})|^(pub type Transform .*?;)"
    found = []
    for file in sorted((programs.ROOT / "schemas/src").rglob("*.rs")):
        source = re.sub(r"^ *(//|#\[serde).*\n", "", file.read_text(), flags=re.M)
        found += map("".join, re.findall(pattern, source, re.M | re.S))
        found += re.findall(
            r"^pub const (?:LEVELS|FIXED|OPEN_EDGE|VIEW_TABLE_\w+):.*", source, re.M
        )
    return "".join(sorted(" ".join(each.replace("pub ", "").split()) + "\n" for each in found))
