"""Stand-ins for programs and a Blender that misbehaves, and pictures that no editor writes."""

import json
import struct
import sys
import zlib

from running import until

_BLENDER = """#!{python}
import json, os, struct, sys, time
hello = json.dumps({{"ok": {{"version": {version}, "python": "3.13.0"}}}}).encode()
os.write(1, b"\\0hulken bridge\\0J" + struct.pack("<Q", len(hello)) + hello)
sys.stdin.readline()
{then}
"""
CRASH = "print('Writing: blender.crash.txt', file=sys.stderr, flush=True); os.kill(os.getpid(), 9)"


def program(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def fake_program(path, body):
    """A program that notes its arguments. Returns a function that waits for `count` runs."""
    log = path.with_suffix(".log")
    path.parent.mkdir(parents=True, exist_ok=True)
    note = f"print(json.dumps(sys.argv[1:]), file=open({str(log)!r}, 'a'), flush=True)"
    program(path, f"#!{sys.executable}\nimport json, shutil, sys, time\n{note}\n{body}\n")

    def runs(count):
        until(lambda: log.exists() and log.read_text().count("\n") >= count)
        return [json.loads(line) for line in log.read_text().splitlines()]

    return runs


def blender(folder, version=(5, 2, 0), then=CRASH):
    """Says its version, waits for a request, and runs the Python in `then`."""
    text = _BLENDER.format(python=sys.executable, version=list(version), then=then)
    return program(folder / "stand-in-blender", text)


def png(size, depth, colour_type, scanlines, interlaced=False, **chunks):
    """`scanlines` are packed, and lack their filter bytes."""

    def chunk(name, body):
        named = name.encode() + body
        return len(body).to_bytes(4) + named + zlib.crc32(named).to_bytes(4)

    header = struct.pack(">II5B", *size, depth, colour_type, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + line for line in scanlines))
    parts = {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts.items())
