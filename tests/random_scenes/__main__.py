"""Lets Python run this folder."""

import sys
from pathlib import Path

if __name__ == "__main__":
    TESTS = Path(__file__).resolve().parent.parent
    sys.path[:0] = [str(TESTS), str(TESTS.parent)]

    import bpy  # noqa: F401 (Blender's other modules exist only once it is imported.)

    from random_scenes import command

    sys.exit(command.main())
