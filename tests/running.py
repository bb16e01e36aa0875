"""Programs that keep running during a test: a display, the game in a window, and a server."""

import fcntl
import os
import queue
import re
import signal
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import programs

# Only a program that has gone wrong keeps a test waiting this long, in seconds.
PATIENCE = 120
# Where Mesa usually keeps what it has compiled, so that not every game compiles it again.
_SHADERS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))


class Running:
    def __init__(self, program, *arguments, env=None, under=()):
        """`under` is a command that runs it, such as `nohup`."""
        self.process = subprocess.Popen(
            [*map(str, under), programs.FOLDER / program, *map(str, arguments)],
            stderr=subprocess.PIPE,
            text=True,
            env=programs.ENVIRONMENT | (env or {}),
        )
        self.said = []
        self._lines = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in self.process.stderr:
            self.said.append(line)
            self._lines.put(line)
        self._lines.put(None)

    def expect(self, pattern):
        """Waits for a line that matches, and returns the match."""
        while (line := self._lines.get(timeout=PATIENCE)) is not None:
            if found := re.search(pattern, line):
                return found
        raise AssertionError(f"it ended without saying {pattern!r}: {self.said}")

    def finish(self, by=None):
        """Sends the signal, if there is one, and returns the exit status."""
        if by:
            self.process.send_signal(by)
        return self.process.wait(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        assert not any("panicked" in line for line in self.said), self.said


@contextmanager
def server(baked, *arguments, bind="127.0.0.1", under=(), env=None):
    """A dedicated server on loopback. Its `address` is what `--join` takes."""
    listening = ("--bind", bind, "--port", 0)
    arguments = ("--baked", baked, *listening, *arguments)
    with Running(
        "hulken-server", *arguments, under=under, env=home(baked) | (env or {})
    ) as running:
        running.address = running.expect(r"Serving .* on ([][\w.:]+)")[1]
        yield running


def bots(baked, address, *arguments, under=()):
    arguments = ("--baked", baked, "--join", address, *arguments)
    return Running("hulken-bots", *arguments, under=under, env=home(baked))


@contextmanager
def leased(path):
    """Holds up any other process that opens the file, as a slow disk would. It gives a function
    that says whether one is waiting."""
    usual = signal.signal(signal.SIGIO, signal.SIG_IGN)
    try:
        with Path(path).open("r+b") as file:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            yield lambda: fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_WRLCK
    finally:
        signal.signal(signal.SIGIO, usual)


@contextmanager
def display():
    """An X server with a window manager, and the variables that lead to it."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
    screen = subprocess.Popen([*command, "-noreset"], pass_fds=[write], stderr=subprocess.DEVNULL)
    os.close(write)
    with os.fdopen(read) as number:
        env = {"DISPLAY": f":{number.readline().strip()}", "SDL_VIDEO_DRIVER": "x11"}
    command = ["openbox", "--startup", "echo ready"]
    manager = subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    try:
        # A window that opens while it is starting may never be shown.
        assert b"ready\n" in iter(manager.stdout.readline, b"")
        yield env
    finally:
        for process in (manager, screen):
            process.send_signal(signal.SIGTERM)
            process.wait()


def home(baked):
    """The variables that put a program's settings, keys, log and cache beside its baked folder."""
    kinds = ("config", "state", "cache")
    return {f"XDG_{kind.upper()}_HOME": str(baked.parent / kind) for kind in kinds} | {
        "MESA_SHADER_CACHE_DIR": str(_SHADERS)
    }


class Game(Running):
    """`hulken` in a real window, with real keys."""

    def __init__(self, env, baked, *arguments):
        hosting = () if "--join" in arguments else ("--bind", "127.0.0.1", "--port", 0)
        size = () if "--size" in arguments else ("--size", "320x200")
        self._env = os.environ | env
        env = env | home(baked)
        super().__init__("hulken", "--baked", baked, *hosting, *size, *arguments, env=env)

    def __enter__(self):
        try:
            self.wait_for_window()
        except BaseException:
            self.process.kill()
            raise
        return self

    def wait_for_window(self):
        self.expect("Joining|joined")
        self.find_window("^hulken: ")

    def find_window(self, title):
        self.window = self.do("search", "--sync", "--onlyvisible", "--name", title).split()[-1]
        self.do("windowactivate", "--sync", self.window)

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self._env, text=True, timeout=PATIENCE)

    def view(self):
        """Its eye and the way that it looks, as F2 prints them."""
        self.do("key", "F2")
        found = self.expect(r"--eye=(\S+) --look-at=(\S+)").groups()
        eye, target = (np.array(text.split(","), float) for text in found)
        return eye, target - eye

    def walk_until_stopped(self, key="w"):
        """Holds a key until the player has moved and then stands still, and returns its eye."""
        start = self.view()[0]
        self.do("keydown", key)
        try:
            until(lambda: np.linalg.norm(self.view()[0] - start) > 0.3)
            seen = []

            def is_still():
                seen.append(self.view()[0])
                return len(seen) > 8 and np.linalg.norm(seen[-1] - seen[-8]) < 0.002

            until(is_still)
        finally:
            self.do("keyup", key)
        return seen[-1]

    def picture(self):
        """What is on the screen in its window, as rows of sRGB triples."""
        command = ["xwd", "-silent", "-nobdrs", "-id", self.window]
        dump = subprocess.check_output(command, env=self._env)
        header = np.frombuffer(dump, ">u4", 25).tolist()
        width, height, pitch, depth = header[4], header[5], header[12], header[11] // 8
        rows = np.frombuffer(dump[-height * pitch :], np.uint8).reshape(height, pitch)
        return rows[:, : width * depth].reshape(height, width, depth)[..., 2::-1].astype(int)


class Menus(Game):
    """`hulken` as it is started from its icon, in a folder that may hold `baked`."""

    def __init__(self, env, folder, *arguments, under=(), program="hulken"):
        folder.mkdir(exist_ok=True)
        self._env = os.environ | env
        under = [*under, "env", f"--chdir={folder}"]
        Running.__init__(self, program, *arguments, env=env | home(folder / "baked"), under=under)

    def wait_for_window(self):
        self.find_window(".")
        until(self.focus)

    def focus(self):
        """The top and the height of the row that is outlined in amber, in pixels, or None."""
        is_amber = np.abs(self.picture() - (255, 204, 90)).max(axis=2) < 60
        lines = np.flatnonzero(is_amber.mean(axis=1) > 0.3)
        return (int(lines[0]), int(lines[-1] - lines[0])) if len(lines) > 1 else None

    def press(self, *keys):
        """Waits after each for the focus to be somewhere else."""
        for key in keys:
            before = self.focus()
            self.do("key", key)
            until(lambda before=before: self.focus() not in (before, None))


def until(condition, pause=0.05):
    """Returns its first true value. `pause` is the time between two tries, in seconds."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return value
