"""Makes the assets again: all of them, or those of the scripts named on the command line."""

import argparse

from .prefabs import plants, props, rocks, shipwreck, skeleton, trees
from .scenes import first_map, foundry, test_scene
from .textures import cut_outs, surfaces

# Each needs only what those before it wrote.
SCRIPTS = (
    *(surfaces, cut_outs),
    *(trees, plants, rocks, props, shipwreck, skeleton),
    *(test_scene, first_map, foundry),
)


def main() -> None:
    makers = {script.__name__.rpartition(".")[2]: script.make for script in SCRIPTS}
    parser = argparse.ArgumentParser(prog="python -m assets", description=__doc__)
    parser.add_argument("scripts", nargs="*", choices=list(makers))
    chosen = parser.parse_args().scripts
    for name, make in makers.items():
        if not chosen or name in chosen:
            make()


main()
