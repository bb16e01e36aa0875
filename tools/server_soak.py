"""Soaks the real server with matches, map changes and downloads. `tools/soak` runs it.

It fails if the server logs an error, falls behind or leaks, or if a bot cannot play. It reads
Linux's `/proc`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

_MAPS = ("foundry", "first_map")
# All are in seconds.
_VISIT = 20
_REPORT_EVERY = 600
# The most that the last third of the run may have, over the most of the first third.
_MOST_GROWTH = 1.25
_POOR_LINK = ("--lag", "150", "--loss", "5", "--jitter", "30")


class _Usage(NamedTuple):
    megabytes: float
    files: int
    threads: int


def _usage(pid: int) -> _Usage:
    process = Path("/proc", str(pid))
    pages = int((process / "statm").read_text().split()[1])
    files, threads = (len(list((process / each).iterdir())) for each in ("fd", "task"))
    return _Usage(pages * os.sysconf("SC_PAGESIZE") / 1e6, files, threads)


def _most(usages: list[_Usage]) -> _Usage:
    return _Usage(*map(max, zip(*usages, strict=True)))


class _Soak:
    def __init__(self, programs: Path, baked: Path, folder: Path) -> None:
        self._programs = programs
        self._folder = folder
        self.events: Counter[str] = Counter()
        self.faults: list[str] = []
        # The bytes of each visitor that had to download.
        self.downloads: list[int] = []
        settings = f'maps = {json.dumps(_MAPS)}\nminutes_per_map = 2\nbots = 4\nlog = "json"\n'
        (folder / "server.toml").write_text(f'{settings}max_players = 16\nbind = "127.0.0.1"\n')
        flags = ("--config", folder / "server.toml", "--baked", baked, "--port", "0")
        self.server = self._start("server", "hulken-server", *flags, stderr=subprocess.PIPE)
        assert self.server.stderr
        self._address = json.loads(self.server.stderr.readline())["address"]
        self.listener = threading.Thread(target=self._listen)
        self.listener.start()

    def _start(self, name: str, program: str, *flags: Any, stderr: int) -> subprocess.Popen[bytes]:
        """Each has folders of its own, so a bot starts with no level."""
        home = self._folder / name
        home.mkdir()
        env = os.environ | {"XDG_CACHE_HOME": str(home), "XDG_CONFIG_HOME": str(home)}
        command = [self._programs / program, *flags, "--stats", home / "stats.json"]
        return subprocess.Popen(command, env=env, cwd=home, stdin=subprocess.DEVNULL, stderr=stderr)

    def _listen(self) -> None:
        for line in self.server.stderr or ():
            entry = json.loads(line)
            self.events[entry["event"]] += 1
            if entry["event"] == "error":
                self.faults.append(entry["message"])

    def bots(self, name: str, seconds: float, *flags: str) -> subprocess.Popen[bytes]:
        joining = ("--join", self._address, "--count", "2", "--fight", "--seconds", str(seconds))
        # Or they would find the levels that lie beside a packaged program.
        flags += ("--baked", ".")
        return self._start(name, "hulken-bots", *joining, *flags, stderr=subprocess.DEVNULL)

    def stats(self, name: str) -> Any:
        return json.loads((self._folder / name / "stats.json").read_text())

    def visit(self, number: int) -> None:
        """Every other visitor has a poor link, and every fifth vanishes without a goodbye."""
        name = f"visitor {number}"
        bots = self.bots(name, _VISIT, *(_POOR_LINK if number % 2 else ()))
        if number % 5 == 4:
            time.sleep(0.05 * (number % 7) ** 3)
            bots.kill()
            bots.wait()
        elif status := bots.wait():
            self.faults.append(f"{name} exited with {status}")
        elif fetched := self.stats(name)["bytes_fetched"]:
            self.downloads.append(fetched)
        shutil.rmtree(self._folder / name)


def _run(soak: _Soak, seconds: float) -> None:
    start = reported = time.monotonic()
    residents = soak.bots("residents", seconds)
    usages: list[_Usage] = []
    while time.monotonic() < start + seconds and soak.server.poll() is None:
        soak.visit(len(usages))
        usages.append(_usage(soak.server.pid))
        if time.monotonic() > reported + _REPORT_EVERY:
            reported = time.monotonic()
            print(f"{(reported - start) / 60:.0f} min: {usages[-1]}", flush=True)
    if status := residents.wait():
        soak.faults.append(f"the bots that stayed exited with {status}")
    soak.server.terminate()
    if status := soak.server.wait():
        soak.faults.append(f"the server exited with {status}")
        return
    elapsed = time.monotonic() - start
    soak.listener.join()
    stats = soak.stats("server")
    third = max(len(usages) // 3, 1)
    first, last = _most(usages[:third]), _most(usages[-third:])
    print(f"{stats['ticks']} ticks in {elapsed:.0f} s, which took {stats['tick_cpu_ms']} ms")
    print(f"{len(stats['matches'])} matches, {soak.events['map']} changes of map")
    megabytes = sum(soak.downloads) / 1e6
    print(f"{soak.events['joined']} joins, {len(soak.downloads)} downloads, {megabytes:.0f} MB")
    print(f"The most in the first third: {first}\nThe most in the last third: {last}")
    if stats["ticks"] < 0.99 * 60 * elapsed:
        soak.faults.append("the server fell behind")
    if any(late > _MOST_GROWTH * early for early, late in zip(first, last, strict=True)):
        soak.faults.append("the server leaks")
    if not (stats["matches"] and soak.events["map"] and soak.downloads):
        soak.faults.append("there was no match, change of map or download. Run it for longer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    parser.add_argument("baked", type=Path)
    parser.add_argument("minutes", type=float, nargs="?", default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        soak = _Soak(arguments.programs.resolve(), arguments.baked.resolve(), Path(folder))
        try:
            _run(soak, 60 * arguments.minutes)
        finally:
            soak.server.kill()
    if soak.faults:
        sys.exit("\n".join(soak.faults))


if __name__ == "__main__":
    main()
