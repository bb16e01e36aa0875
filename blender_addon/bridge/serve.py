"""The child Blender's main loop: takes requests from the `bake` command, and answers them.

A request is one line of JSON on standard input. Answers go to standard output as frames: a kind
(`B` for a buffer, `J` for JSON), a 64-bit length and the bytes. The first
follows a greeting, since Blender may have printed before this script started. JSON ends an answer,
unless its key is `early`.
"""

import json
import os
import struct
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any

if sys.platform == "linux":
    import fcntl

GREETING = b"\0hulken bridge\0"


class _Channel:
    def __init__(self) -> None:
        # All that Blender prints from here on goes to standard error.
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        if sys.platform == "linux":
            # Blender then waits less for the reader. The system may allow no pipe so large.
            with suppress(OSError):
                fcntl.fcntl(self._out, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._out.write(GREETING)
        self._buffers = 0

    def send(self, buffer: Any) -> int:
        self._frame(b"B", buffer)
        self._buffers += 1
        return self._buffers - 1

    def early(self, fact: dict[str, Any]) -> None:
        self._json({"early": fact})

    def answer(self, answer: dict[str, Any]) -> None:
        self._json(answer)
        self._buffers = 0

    def _json(self, message: dict[str, Any]) -> None:
        self._frame(b"J", json.dumps(message, allow_nan=False, separators=(",", ":")).encode())
        self._out.flush()

    def _frame(self, kind: bytes, buffer: Any) -> None:
        self._out.write(kind + struct.pack("<Q", memoryview(buffer).nbytes))
        self._out.write(buffer)


def main() -> None:
    channel = _Channel()
    try:
        bpy = import_module("bpy")
    except ImportError as error:
        channel.answer({"error": ["ImportError", f"it cannot import bpy: {error}"]})
        return
    hello = {"version": bpy.app.version, "python": sys.version.split()[0]}
    # The bake watches `file` to notice when this Blender is replaced by another.
    channel.answer({"ok": hello | {"file": bpy.app.binary_path or bpy.__file__}})
    for line in sys.stdin.buffer:
        try:
            # Imported late, so that a Blender too old to load it can still report its version.
            requests = import_module(".requests", __package__)
            channel.answer({"ok": requests.handle(json.loads(line), channel.send, channel.early)})
        except Exception as error:
            traceback.print_exc()
            channel.answer({"error": [type(error).__name__, str(error).strip()]})
    # Blender's own shutdown takes time, and nothing here needs it.
    os._exit(0)
