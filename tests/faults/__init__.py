"""The table of faults: each sentence that refuses something, its rule, and a scene that shows it.

A case starts from a level with ground and a spawn. Called with `bad`, it adds its fault; called
without, it adds the nearest thing that is no fault. Its docstring is the sentence.
"""

from . import bodies, dependencies, files, logic, looks, markers, model  # noqa: F401
from .table import CASES

__all__ = ["CASES"]
