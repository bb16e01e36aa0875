"""A few random scenes, and each case that has once differed, are drawn as EEVEE draws them."""

import pytest
from random_scenes import case_files, judging, make_scenes, shrinking
from random_scenes.description import node, nodes
from random_scenes.fairness import settle
from random_scenes.make_nodes import fitted

# Each with its share of a whole scene's wirings.
SEEDS = {0: 0.2, 1: 0.1, 3: 0.3, 6: 0.3, 8: 0.25, 9: 0.3, 10: 0.2, 11: 1, 12: 1, 13: 1, 15: 1}
BATCHES = case_files.read(sorted(case_files.KEPT.glob("*.json")))
UV = node("TexCoord", output="UV")


def math(operation, a, b):
    return node("Math", {"Value": a, "Value_001": b}, mode={"operation": operation})


def differences(stage, tiles, verdicts, folder):
    """Writes each as a case, with its pictures."""
    found = []
    for (name, tile), verdict in zip(tiles.items(), verdicts, strict=True):
        if verdict.differs:
            case_files.write(folder / name, stage, tile, verdict)
            found.append(f"{folder / name}: {verdict.error}")
    return found


@pytest.mark.parametrize("seed", SEEDS, ids=make_scenes.theme_of)
def test_a_random_scene_is_drawn_as_in_eevee_or_refused(seed, tmp_path):
    scene = make_scenes.scene(seed, SEEDS[seed])
    verdicts = judging.judge(scene["stage"], scene["tiles"], tmp_path)
    tiles = {f"{seed}-{at}.json": tile for at, tile in enumerate(scene["tiles"])}
    assert differences(scene["stage"], tiles, verdicts, tmp_path) == []
    telling = [each for each in verdicts if not each.refused and not each.is_blank]
    assert len(telling) > len(verdicts) / 2


@pytest.mark.parametrize("batch", BATCHES, ids=lambda batch: next(iter(batch[1])).stem)
def test_a_kept_case_is_drawn_as_in_eevee_or_refused(batch, tmp_path):
    stage, tiles = batch
    verdicts = judging.judge(stage, list(tiles.values()), tmp_path)
    named = {path.name: tile for path, tile in tiles.items()}
    assert differences(stage, named, verdicts, tmp_path) == []


def test_a_wrong_tile_is_told_from_a_right_one_and_a_refused_one(tmp_path, monkeypatch):
    screenshot = judging.programs.screenshot

    def with_no_blue(*arguments, **options):
        return screenshot(*arguments, **options) * (1, 1, 0)

    monkeypatch.setattr(judging.programs, "screenshot", with_no_blue)
    surfaces = [node("Wireframe"), UV, node("RGB", value=[0.5, 0.5, 0.02, 1])]
    refused, right, wrong = judging.judge({}, [{"surface": each} for each in surfaces], tmp_path)
    assert refused.refused == {"node-not-drawn"}
    assert right.error.is_alike
    assert wrong.differs


def test_a_difference_shrinks_to_its_cause(tmp_path, monkeypatch):
    def powers_differ(stage, tiles, look, folder):
        def has_power(tile):
            return any(each.get("mode") == {"operation": "POWER"} for each in nodes(tile))

        return [judging.Verdict(error=judging.Error(9 * has_power(each), 0)) for each in tiles]

    monkeypatch.setattr(judging, "compare", powers_differ)
    tree = math("ADD", math("POWER", math("MULTIPLY", UV, 0.7), 3), math("MAXIMUM", UV, 0.2))
    tile = settle({}, {"surface": fitted(tree), "shape": {"kind": "dome"}})
    stage, tile, _ = shrinking.shrink({"view": {"exposure": 1}}, tile, None, tmp_path, 60)
    assert stage == {}
    assert list(tile) == ["surface"]
    (power,) = [each for each in nodes(tile) if "fit" not in each]
    assert power["mode"] == {"operation": "POWER"}


def test_what_blender_does_not_define_is_not_made():
    for unfair in (math("POWER", 0, -1), math("LESS_THAN", math("MULTIPLY", 0.1, 3), 0.3)):
        assert settle({}, {"surface": unfair}) is None


def test_a_seed_always_makes_the_same_scene():
    for seed in range(len(make_scenes.THEMES)):
        assert make_scenes.scene(seed, 0.2) == make_scenes.scene(seed, 0.2)
