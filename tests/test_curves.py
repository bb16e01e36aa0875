"""Sampled curves that the game cannot draw are refused, and never drawn wrongly."""

import programs
import pytest
import scenes
from likeness import node, show


def curved(count=1):
    """Shows the UVs through a chain of RGB Curves, and returns the last."""
    made = scenes.material()
    colour = node(made, "TexCoord").outputs["UV"]
    for at in range(count):
        colour = node(made, "RGBCurve", {"Color": colour})
        colour.mapping.curves[3].points.new(0.4, 0.5 + at / 100)
        colour.mapping.update()
    scenes.square(material=show(made, colour))
    return colour


def rules_broken(edit=None):
    return [each["code"] for each in programs.bake_open_scene(edit)["findings"]]


def test_more_tables_than_a_material_can_hold_are_refused(level):
    curved(14)
    assert rules_broken() == []
    curved(15)
    assert rules_broken() == ["limit"]


def test_a_curve_setting_that_is_not_sampled_is_refused(level):
    curved().mapping.black_level = (0.2, 0.2, 0.2)
    assert rules_broken() == ["node-not-drawn"]


def test_a_curve_that_is_not_finite_is_refused(level):
    def spoil(facts):
        facts["supplement"]["curves"][0]["curves"][0]["slopes"][0] = {"not_finite": "inf"}

    curved()
    assert rules_broken(spoil) == ["node-not-drawn"]


def test_a_report_with_no_samples_has_its_curves_refused(level):
    curved()
    assert rules_broken(lambda facts: facts["supplement"].pop("curves")) == ["node-not-drawn"]


def test_samples_of_the_wrong_size_are_a_clear_error(level):
    def spoil(facts):
        facts["supplement"]["curves"][0]["curves"][0]["values"] = facts["transforms"]

    curved()
    with pytest.raises(Exception, match="a curve's size"):
        programs.bake_open_scene(spoil)
