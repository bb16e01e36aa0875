"""What each release offered to scripts is still there, and what goes missing is reported."""

import types

import bpy
import addon_utils
import programs
import pytest

from tools import surface
from tools.surface import addon, commands, documents, module

FIRST = surface.releases()["1"]


def lost(subject, now):
    return surface.lost({subject: FIRST[subject]}, {subject: list(now)})


@pytest.fixture(scope="module")
def offered():
    return surface.read(programs.FOLDER)


@pytest.mark.parametrize("version", ["1", "2"])
def test_all_that_a_version_offered_is_still_offered(version, offered):
    assert surface.lost(surface.releases()[version], offered) == []


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("--fight", "--brawl", "--fight takes no value"),
        ("--fight", "--fight <WHOM>", "--fight takes no value"),
        ("--stats <FILE>", "--stats", "--stats takes a value"),
        ("fish, ", "", "--completions may be fish"),
        ("[default: 1]", "[default: 2]", "--count is 1 by default"),
        ("[OPTIONS]", "[OPTIONS] --map <NAME>", "needs 0 of its arguments, and --join"),
    ],
)
def test_a_flag_that_is_removed_or_changed_is_reported(old, new, reported):
    text = programs.run("hulken-bots", "-h").stdout.replace(old, new)
    assert f"hulken-bots: {reported}" in lost("hulken-bots", commands.statements(text))


def test_a_new_flag_or_choice_is_no_fault():
    text = programs.run("hulken-bots", "-h").stdout.replace("fish, ", "fish, nu, ")
    assert lost("hulken-bots", commands.statements(text + "      --dance  Dance\n")) == []


def test_a_subcommand_that_is_gone_is_reported():
    now = {name: each for name, each in FIRST.items() if name != "bake new"}
    assert "bake new: argument 1 is taken" in surface.lost(FIRST, now)


def test_a_field_that_is_removed_or_changes_type_is_reported_and_a_new_one_is_not():
    stats = {"ticks": 60, "players_peak": 1, "tick_cpu_ms": {"median": 0.1, "p99": 0.2}}
    stats["bodies"] = [{"position": [0.0], "rotation": [0.0], "asleep": each} for each in (True, 1)]
    stats["weather"] = "fine"
    assert lost("hulken-server --stats", documents.statements(stats)) == [
        "hulken-server --stats: .bodies[].asleep is boolean",
        "hulken-server --stats: .tick_cpu_ms.worst is float",
    ]


def test_an_operator_that_is_removed_is_reported(level):
    addon_utils.enable(addon.PACKAGE, default_set=True)
    lift = bpy.types.HULKEN_OT_add_lift
    bpy.utils.unregister_class(lift)
    try:
        reported = lost("operators", addon.statements())
    finally:
        bpy.utils.register_class(lift)
        addon_utils.disable(addon.PACKAGE, default_set=True)
    assert reported == [
        "operators: hulken.add_lift exists",
        "operators: hulken.add_lift(rise) is 3.0 by default",
        "operators: hulken.add_lift(rise) is FLOAT",
        "operators: hulken.add_lift(size) is 3 of FLOAT",
        "operators: hulken.add_lift(size) is [2.0, 2.0, 0.15] by default",
    ]


def test_a_new_parameter_is_reported_only_if_it_is_required():
    import hulken_bake

    def lost_with(explain):
        changed = types.SimpleNamespace(**vars(hulken_bake) | {"explain": explain})
        return lost("hulken_bake", module.statements(changed))

    assert lost_with(lambda code, language="en": None) == []
    assert lost_with(lambda code, language: None) == ["hulken_bake: explain needs code"]
