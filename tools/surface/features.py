"""The crates' features, which rustdoc does not show to cargo-semver-checks."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CRATES = ("schemas", "bake", "runtime")


def read() -> set[str]:
    found = set()
    for crate in CRATES:
        features = tomllib.loads((ROOT / crate / "Cargo.toml").read_text()).get("features", {})
        found |= {f"{crate} has {name}" for name in features}
        found |= {f"{crate} has {name} by default" for name in features.get("default", ())}
    return found
