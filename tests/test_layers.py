"""Modules import one way only, so that each layer can be read and changed without those above."""

import graphlib
import re

import programs
import pytest

# `compat.rs` gathers released names from every layer, and a crate's root lists its modules.
EXEMPT = {"compat", "lib", "main"}
# For each folder, the modules that must not import these others, directly or not.
FORBIDDEN = {
    "bake/src": {"rules": {"stages", "encoders"}, "stages": {"rules"}},
    "bounce/src": {"scene": {"space", "transport"}, "space": {"transport"}},
    "bake/src/encoders": {"texture": {"mesh", "collision"}, "mesh": {"texture", "collision"}},
    "runtime/src": {
        "net": {"client", "server"},
        "client": {"server", "render"},
        "server": {"render"},
    },
    "simulation/src": {"sim": {"nav", "game"}, "nav": {"brain"}, "brain": {"game"}},
    "navigation/src": {"tile": {"assembly", "trial"}, "links": {"goals", "audit"}},
    "runtime/src/render": {"layouts": {"frame", "gpu"}},
}


def paths_in(source):
    """Each path that starts at `crate` or `super`, with one level of braces spelt out."""
    code = re.sub(r"//.*", "", source.split("#[cfg(test)]\nmod tests {")[0])
    for stem, group in re.findall(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\};)?", code):
        members = re.sub(r"::\{[^}]*\}", "", group).split(",")
        for member in members:
            yield [*stem.split("::"), *filter(None, member.strip().split("::"))]


def imports(folder):
    """Which of a folder's modules each of them imports. `mod` stands for the folder's own file."""
    root = programs.ROOT / folder
    crate = next(each for each in (root, *root.parents) if each.name == "src")
    prefix = list(root.relative_to(crate).parts)
    graph = {each.stem: set() for each in root.iterdir() if each.is_dir() or each.suffix == ".rs"}
    for file in root.rglob("*.rs"):
        module = [part for part in file.relative_to(crate).with_suffix("").parts if part != "mod"]
        owner = file.relative_to(root).with_suffix("").parts[0]
        if file.name == "tests.rs":
            continue
        for path in paths_in(file.read_text()):
            ups = path.count("super")
            target = module[:-ups] + path[ups:] if ups else path[1:]
            if target[: len(prefix)] == prefix and len(target) > len(prefix):
                name = target[len(prefix)]
                graph[owner].add(name if name in graph else "mod")
        if owner == "mod":
            graph[owner] |= graph.keys()
    return {name: used - EXEMPT - {name} for name, used in graph.items() if name not in EXEMPT}


def reach(graph, name):
    found = set(graph.get(name, ()))
    return found.union(*(reach(graph, each) for each in found))


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_modules_import_one_way(folder):
    graph = imports(folder)
    # It raises an error that names the circle.
    graphlib.TopologicalSorter(graph).prepare()
    for name, forbidden in FORBIDDEN[folder].items():
        assert {name, *forbidden} <= graph.keys()
        assert reach(graph, name) & forbidden == set(), name


def test_each_way_of_writing_an_import_is_seen():
    source = "use crate::{a, b::{C, D}};\nuse super::super::e::F; // crate::g\nlet x = crate::h::I;"
    assert list(paths_in(source)) == [
        ["crate", "a"],
        ["crate", "b"],
        ["super", "super", "e", "F"],
        ["crate", "h", "I"],
    ]


def test_the_table_of_properties_imports_no_rule_that_reads_it():
    assert imports("bake/src/rules")["properties"] <= {"mod", "dependencies"}


def test_the_renderer_knows_nothing_of_the_simulation():
    for file in (programs.ROOT / "runtime/src/render").rglob("*.rs"):
        source = file.read_text()
        assert "simulation::" not in source
        assert ["crate", "sim"] not in [path[:2] for path in paths_in(source)]
