"""Lists what a release offered and this tree does not. `tools/compat` runs it."""

import argparse
import json
import sys
from pathlib import Path

from tools import surface


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the programs and the module")
    parser.add_argument("--record", type=Path, metavar="FILE", help="write all that is offered")
    arguments = parser.parse_args()
    programs = arguments.programs.resolve()
    sys.path.insert(0, str(programs))
    now = surface.read(programs)
    if arguments.record:
        arguments.record.write_text(json.dumps(now, indent=2) + "\n")
        return 0
    lost = [
        f"since version {version}: {statement}"
        for version, released in surface.releases().items()
        for statement in surface.lost(released, now)
    ]
    for statement in lost:
        print(f"removed or changed {statement}", file=sys.stderr)
    if not lost:
        print("The commands, JSON, rules, operators and module are compatible.", file=sys.stderr)
    return 1 if lost else 0


sys.exit(main())
