"""`python tests/freeze.py NAME` writes `frozen/NAME`, with the programs that are built now.

NAME is a version, such as `2`, or a version's full project, such as `2-full`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import frozen
from freezing import full, plain

if __name__ == "__main__":
    name = sys.argv[1]
    write = full.write if name.endswith("-full") else plain.write
    # A .blend remembers where it was saved.
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        shutil.copytree(folder, frozen.FOLDER / name, ignore=shutil.ignore_patterns(".cache"))
