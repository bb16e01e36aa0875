"""Runs one of the built programs."""

import os
import subprocess
import sys
from pathlib import Path

# Only a program that has gone wrong takes this long, in seconds.
PATIENCE = 600


def output(program: Path, *arguments: str | Path, status: int = 0) -> str:
    done = subprocess.run(
        [program, *arguments],
        capture_output=True,
        text=True,
        env=os.environ | {"HULKEN_BLENDER": sys.executable},
        timeout=PATIENCE,
    )
    if done.returncode != status:
        raise RuntimeError(f"{done.args} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout
