"""The fuzzers, briefly and from fixed seeds. `tools/fuzz` runs them in earnest."""

import programs
import pytest
import seeds


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("seeds")
    seeds.write(made)
    return made


@pytest.mark.parametrize(
    ("target", "count"),
    [
        *(("archive", 500), ("facts", 500), ("gltf", 1000), ("datagrams", 500), ("script", 1000)),
        *(("sealed", 500), ("transfer", 2000), ("orders", 2000), ("delta", 500), ("files", 100)),
    ],
)
def test_no_mutant_panics(folder, target, count):
    accepted = int(programs.run("shake", target, folder / target, count).stdout)
    # Enough get past the first checks to try what lies behind them.
    assert accepted > count / 10
