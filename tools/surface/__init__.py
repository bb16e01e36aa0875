"""What scripts outside the project can rely on, as lists of short statements.

Each statement stays true when things are added, so a tree is compatible with a release when it
still makes all of that release's statements.
"""

import json
from pathlib import Path

from . import addon, commands, documents, features, module

FROZEN = Path(__file__).resolve().parents[2] / "tests/frozen"

type Surface = dict[str, list[str]]


def releases() -> dict[str, Surface]:
    """By their versions."""
    files = sorted(FROZEN.glob("*-surface.json"))
    return {file.name.partition("-")[0]: json.loads(file.read_text()) for file in files}


def read(programs: Path) -> Surface:
    """What this tree offers, with its programs in that folder and its module on `sys.path`."""
    subjects = {
        **commands.read(programs),
        "rules": commands.rule_codes(programs),
        **documents.read(programs),
        "operators": addon.read(),
        "hulken_bake": module.read(),
        "features": features.read(),
    }
    return {subject: sorted(statements) for subject, statements in subjects.items()}


def lost(before: Surface, now: Surface) -> list[str]:
    """The statements that no longer hold."""
    return [
        f"{subject}: {statement}"
        for subject, statements in before.items()
        for statement in statements
        if statement not in now.get(subject, [])
    ]
