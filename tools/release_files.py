"""Packs what has been built: the module's wheel, the programs, and the add-on around both."""

import argparse
import base64
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ("bake", "hulken", "hulken-server", "hulken-bots")
# `bake ship` looks for it beside itself.
CRATES = "THIRD-PARTY-LICENSES.txt"
ARCHIVE = "zip" if os.name == "nt" else "gztar"
# The name under which each shell looks for a program's completions.
COMPLETIONS = {"bash": "{}.bash", "zsh": "_{}", "fish": "{}.fish", "powershell": "{}.ps1"}
# The oldest Python whose stable ABI has the buffer protocol.
PYTHON_TAG = "cp311-abi3"


def version() -> str:
    workspace = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))
    return str(workspace["workspace"]["package"]["version"])


def platforms() -> tuple[str, str]:
    """This computer, as Blender names it and as a wheel does."""
    arm = platform.machine().lower() in ("arm64", "aarch64")
    processor = "arm64" if arm else "x64"
    system, tag = {
        "win32": ("windows", "win_arm64" if arm else "win_amd64"),
        "darwin": ("macos", "macosx_11_0_arm64" if arm else "macosx_11_0_x86_64"),
    }.get(sys.platform, ("linux", "linux_aarch64" if arm else "linux_x86_64"))
    return f"{system}-{processor}", tag


def write_zip(path: Path, files: dict[str, bytes], *, compress: bool = True) -> Path:
    """The same files give the same bytes."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, method)
    return path


def write_wheel(module: Path, out: Path, *, compress: bool = True) -> Path:
    name = f"hulken_bake-{version()}"
    tag = f"{PYTHON_TAG}-{platforms()[1]}"
    about = f"Metadata-Version: 2.1\nName: hulken_bake\nVersion: {version()}\n"
    about += "Summary: Bakes Blender scenes for hulken\nRequires-Python: >=3.11\n"
    layout = f"Wheel-Version: 1.0\nGenerator: hulken\nRoot-Is-Purelib: false\nTag: {tag}\n"
    # A package, since Blender tracks a wheel's files by folder and type checkers want `py.typed`.
    files = {
        f"hulken_bake/__init__.{'pyd' if os.name == 'nt' else 'abi3.so'}": module.read_bytes(),
        "hulken_bake/__init__.pyi": (ROOT / "bake" / "hulken_bake.pyi").read_bytes(),
        "hulken_bake/py.typed": b"",
        f"{name}.dist-info/METADATA": about.encode(),
        f"{name}.dist-info/WHEEL": layout.encode(),
        f"{name}.dist-info/licenses/LICENSE-FONT": _font_licence().read_bytes(),
    }
    record = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{name}.dist-info/RECORD"] = "".join([*record, f"{name}.dist-info/RECORD,,\n"]).encode()
    return write_zip(out / f"{name}-{tag}.whl", files, compress=compress)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def write_addon(
    wheel: Path, out: Path, programs: Path | None = None, *, compress: bool = True
) -> Path:
    source = ROOT / "blender_addon"
    system = platforms()[0]
    built = {"version": version(), "platforms": [system], "wheels": [f"./wheels/{wheel.name}"]}
    manifest = "".join(f"{key} = {json.dumps(value)}\n" for key, value in built.items()).encode()
    files = {
        "blender_manifest.toml": manifest + (source / "blender_manifest.toml").read_bytes(),
        **{
            path.relative_to(source).as_posix(): path.read_bytes()
            for path in sorted(source.rglob("*.py"))
        },
        **{path.name: path.read_bytes() for path in sorted(ROOT.glob("LICENSE*"))},
        f"wheels/{wheel.name}": wheel.read_bytes(),
    }
    if programs:
        files |= {f"programs/{file.name}": file.read_bytes() for file in _programs_in(programs)}
        files[f"programs/{CRATES}"] = _crates_licences(programs)
    return write_zip(out / f"hulken-addon-{version()}-{system}.zip", files, compress=compress)


def _programs_in(folder: Path) -> list[Path]:
    return [folder / (f"{name}.exe" if os.name == "nt" else name) for name in PROGRAMS]


def _crates_licences(programs: Path) -> bytes:
    return subprocess.check_output([programs / "bake", "licenses"])


def _write_completions(program: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    ask = "completions" if program.stem == "bake" else "--completions"
    for shell, name in COMPLETIONS.items():
        script = subprocess.check_output([program, ask, shell])
        (folder / name.format(program.stem)).write_bytes(script)


def _font_licence() -> Path:
    """The game and the bake embed this font, whose licence must go with them."""
    command = [
        "cargo",
        "metadata",
        "--locked",
        "--format-version",
        "1",
        "--filter-platform",
        "host-tuple",
    ]
    crates = json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
    [fonts] = (each for each in crates if each["name"] == "epaint_default_fonts")
    return Path(fonts["manifest_path"]).with_name("fonts") / "UFL.txt"


def write_programs(programs: Path, baked: Path, out: Path) -> Path:
    """One folder, in which `hulken` plays the baked levels."""
    name = f"hulken-{version()}-{platforms()[0]}"
    with tempfile.TemporaryDirectory() as staging:
        folder = Path(staging, name)
        # The cache, the stamps and the lock are hidden files.
        shutil.copytree(baked, folder / "baked", ignore=shutil.ignore_patterns(".*", "playtest"))
        (folder / "baked").chmod(0o755)
        (folder / CRATES).write_bytes(_crates_licences(programs))
        for file in _programs_in(programs):
            _write_completions(Path(shutil.copy(file, folder)), folder / "completions")
        shutil.copytree(ROOT / "docs", folder / "docs")
        for document in (*ROOT.glob("README.md"), *ROOT.glob("LICENSE*")):
            shutil.copy(document, folder)
        shutil.copy(_font_licence(), folder / "LICENSE-FONT")
        return Path(shutil.make_archive(str(out.absolute() / name), ARCHIVE, staging, name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path, help="the built hulken_bake library")
    parser.add_argument("out", type=Path, help="the folder to write to")
    parser.add_argument("--programs", type=Path, help="the folder of the built programs")
    parser.add_argument("--baked", type=Path, default=ROOT / "baked", help="the levels to ship")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    wheel = write_wheel(arguments.module, arguments.out)
    written = [wheel, write_addon(wheel, arguments.out, arguments.programs)]
    if arguments.programs:
        written.append(write_programs(arguments.programs, arguments.baked, arguments.out))
    print(*written, sep="\n")


if __name__ == "__main__":
    main()
