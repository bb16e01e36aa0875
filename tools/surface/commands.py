"""The programs' subcommands, arguments and flags, from their help, and the rules' codes."""

import re
from collections.abc import Iterator
from pathlib import Path

from .running import output

PROGRAMS = ("bake", "hulken", "hulken-server", "hulken-bots")
# Each takes in its description, which may start on the next line.
_DESCRIPTION = r"(.*(?:\n {8,}\S.*)*)"
_FLAG = re.compile(r"^ {2,6}(?:(-\w), )?(--[\w-]+)( <[^>]+>| ?\[=?<[^>]+>\])?" + _DESCRIPTION, re.M)
_ARGUMENT = re.compile(r"^  ([<\[])\S+[>\]](\.\.\.)?" + _DESCRIPTION, re.M)


def read(programs: Path) -> dict[str, set[str]]:
    found = {}
    waiting = [[program] for program in PROGRAMS]
    while waiting:
        program, *words = command = waiting.pop(0)
        # The short help has each flag's choices on one line.
        text = output(programs / program, *words, "-h")
        found[" ".join(command)] = set(statements(text))
        waiting += [[*command, name] for name in _subcommands(text) if name != "help"]
    return found


def rule_codes(programs: Path) -> set[str]:
    return set(re.findall(r"^  ([a-z][\w-]+) ", output(programs / "bake", "explain"), re.M))


def statements(text: str) -> Iterator[str]:
    """What one command's help says of it."""
    for name in _subcommands(text):
        yield f"has the subcommand {name}"
    yield _needs(text)
    for short, flag, value, description in _FLAG.findall(text):
        # A value that may be left out suits those who give one and those who do not.
        if value:
            yield f"{flag} takes a value"
        if not value or value.endswith("]"):
            yield f"{flag} takes no value"
        if short:
            yield f"{flag} is also {short}"
        yield from _values(flag, description)
    for at, (_, many, description) in enumerate(_ARGUMENT.findall(text), 1):
        yield f"argument {at} is taken"
        if many:
            yield f"argument {at} may be repeated"
        yield from _values(f"argument {at}", description)


def _subcommands(text: str) -> list[str]:
    section = "".join(re.findall(r"^Commands:\n((?:.+\n)+)", text, re.M))
    return re.findall(r"^  (\S+)", section, re.M)


def _needs(text: str) -> str:
    """One statement for all that is required, so that a new requirement changes it."""
    usage = re.findall(r"^Usage: (.*)", text, re.M)[0]
    flags = sorted(re.findall(r" (--[\w-]+)", usage))
    count = [bracket for bracket, _, _ in _ARGUMENT.findall(text)].count("<")
    return f"needs {count} of its arguments, and {', '.join(flags) or 'no flag'}"


def _values(name: str, description: str) -> Iterator[str]:
    for choices in re.findall(r"\[possible values: ([^\]]+)\]", description):
        for choice in choices.split(", "):
            yield f"{name} may be {choice}"
    # A default of several words is a description, which is free to be reworded.
    for default in re.findall(r"\[default: ([^\s\]]+)\]", description):
        yield f"{name} is {default} by default"
