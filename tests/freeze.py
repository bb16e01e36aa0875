"""`python tests/freeze.py NAME` writes `frozen/NAME`, with the programs that are built now.

It is run once, with a release's own programs, and does not write over a folder that is there.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import frozen
import programs


def main(name):
    # The scripts' helpers need the add-on and the bake's module.
    sys.path[:0] = [str(programs.ROOT), str(programs.FOLDER)]
    from freezing import full, plain, version_2

    write = {"1": plain.write, "1-full": full.write, "2": version_2.write}[name]
    # A .blend remembers where it was saved.
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        shutil.copytree(folder, frozen.FOLDER / name, ignore=shutil.ignore_patterns(".cache"))


if __name__ == "__main__":
    main(sys.argv[1])
