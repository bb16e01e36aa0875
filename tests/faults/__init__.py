"""The table of faults: each sentence that refuses something, its rule, and a scene that shows it.

A case starts from a level with ground and a spawn. Called with `bad`, it adds its fault; called
without, it adds the nearest thing that is no fault. Its docstring is the sentence.
"""

from . import (  # noqa: F401
    bodies,
    characters,
    dependencies,
    files,
    game,
    lighting,
    logic,
    markers,
    materials,
    model,
    motion,
    objects,
    routes,
    settings,
    sounds,
)
from .table import CASES

__all__ = ["CASES"]
