"""The names and signatures in the Python module `hulken_bake`."""

import inspect
from collections.abc import Iterator
from importlib import import_module
from typing import Any


def read() -> set[str]:
    return set(statements(import_module("hulken_bake")))


def statements(holder: Any, prefix: str = "") -> Iterator[str]:
    """Of a module, or of a class in it."""
    for key, value in vars(holder).items():
        if key.startswith("_") and key != "__version__":
            continue
        name = prefix + key
        if inspect.isclass(value) and issubclass(value, BaseException):
            for base in value.__mro__[1:-1]:
                yield f"{name} is a subclass of {base.__name__}"
        elif inspect.isclass(value):
            yield f"{name} is a class"
            yield from _signature(name, value)
            yield from statements(value, f"{name}.")
        elif callable(value):
            yield f"{name} is a function"
            yield from _signature(name, value)
        elif inspect.isdatadescriptor(value):
            yield f"{name} is a property"
        else:
            yield f"{name} is a {type(value).__name__}"


def _signature(name: str, function: Any) -> Iterator[str]:
    parameters = inspect.signature(function).parameters.values()
    given = [each for each in parameters if each.name != "self"]
    # One statement for all that is required, so that a new requirement changes it.
    needed = [each.name for each in given if each.default is each.empty]
    yield f"{name} needs {', '.join(needed) or 'nothing'}"
    for at, each in enumerate(given, 1):
        if each.kind != each.KEYWORD_ONLY:
            yield f"{name}({each.name}) may be argument {at}"
        if each.kind != each.POSITIONAL_ONLY:
            yield f"{name}({each.name}) may be given by name"
        if each.default is not each.empty:
            yield f"{name}({each.name}) is {each.default!r} by default"
