"""The tests run inside Blender, as a Python module, and start the built programs."""

import sys

import programs
import pytest
import scenes

sys.path.insert(0, str(programs.FOLDER))


@pytest.fixture
def level(tmp_path):
    """The path of an open level with a spawn and nothing else, saved once so `//` has a meaning."""
    scenes.new_level()
    return scenes.save(tmp_path / "level.blend")
