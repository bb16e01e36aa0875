"""Play and Host: they bake, and start the game unless it already runs as they would start it."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import os
import re
import socket
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import hulken_bake
from bpy.app.handlers import persistent
from bpy.props import BoolProperty

from . import preferences, state
from .baking import Baking, BakingOperator
from .tasks import last_words
from .viewport import view_arguments, viewport

_WATCH_SECONDS = 0.5
_QUIT_SECONDS = 3
_LAN_PORTS = range(27960, 27964)
# The part of its log in which a game says where it is hosted.
_START_BYTES = 20_000


@dataclass(frozen=True)
class Company:
    """Who plays beside the designer."""

    bots: tuple[str, ...]
    is_hosted: bool
    password: str


class Game:
    def __init__(self, command: list[str | Path], company: Company) -> None:
        self.company = company
        # A pipe would stall the game once it was full, and break when Blender quits.
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._invitation = ""
        self.process = subprocess.Popen(
            [*command, *company.bots],
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            # Other users of the computer can read a program's arguments.
            env=os.environ | {"HULKEN_PASSWORD": company.password},
        )

    def invitation(self) -> str:
        """Where friends can join it, once it has said so."""
        if self.company.is_hosted and not self._invitation:
            self._log.seek(0)
            found = re.search(rb"^Friends can join at .*\S", self._log.read(_START_BYTES), re.M)
            self._log.seek(0, os.SEEK_END)
            self._invitation = found[0].decode(errors="replace") if found else ""
        return self._invitation

    def end(self) -> str:
        """Ends the game if it still runs. Returns its last error, or else its last line."""
        self.process.terminate()
        try:
            self.process.wait(_QUIT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        with self._log:
            self._log.seek(0)
            return last_words(self._log.read())


# By baked folder and level.
games: dict[tuple[Path, str], Game] = {}


class Play(BakingOperator, bpy.types.Operator):
    bl_idname = "hulken.play"
    bl_label = "Play"

    from_view: BoolProperty(
        name="From View",
        description="Start where the viewport is, and not at the first spawn",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        start = "where the viewport is" if properties.from_view else "at the first spawn"
        return f"Bake, and start the game {start}"

    def start(self, context: Any) -> Baking:
        self._place = view_arguments(viewport(context), "--start-at") if self.from_view else []
        return super().start(context)

    def follow(self, job: hulken_bake.Bake) -> str:
        game = _running(job)
        if game and game.company.is_hosted:
            # Starting it again would send the friends home.
            return ". The hosted game is loading it"
        return _launch(job, _company(is_hosted=False), self._place)


class Host(BakingOperator, bpy.types.Operator):
    """Bake, and start a game that friends can join. Each later bake reaches them too"""

    bl_idname = "hulken.host"
    bl_label = "Host"

    def follow(self, job: hulken_bake.Bake) -> str:
        return _launch(job, _company(is_hosted=True), [])


def _running(job: hulken_bake.Bake) -> Game | None:
    game = games.get((job.out, job.name))
    return game if game and game.process.poll() is None else None


def _free_port() -> int:
    """Of those at which games are looked for. A game may outlive the Blender that started it."""
    for port in _LAN_PORTS:
        with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    return 0


def _company(*, is_hosted: bool) -> Company:
    shown = state.get()
    bots = ("--bots", str(shown.bots), "--skill", shown.skill) if shown.bots else ()
    return Company(bots, is_hosted, shown.password if is_hosted else "")


def _launch(job: hulken_bake.Bake, company: Company, place: list[str]) -> str:
    level = (job.out, job.name)
    game = _running(job)
    if game and game.company == company and not place:
        return ". The running game is loading it"
    program = preferences.find_program("hulken", job.project)
    for key, other in list(games.items()):
        # Two hosted games would want the same port.
        if key == level or (company.is_hosted and other.company.is_hosted):
            games.pop(key).end()
    if company.is_hosted:
        where = ["--port", str(_free_port())]
    else:
        where = ["--port", "0", "--bind", "127.0.0.1"]
    games[level] = Game([program, "--baked", job.out, "--map", job.name, *where, *place], company)
    if not bpy.app.timers.is_registered(watch):
        bpy.app.timers.register(watch, first_interval=_WATCH_SECONDS, persistent=True)
    return ". Hosting the game" if company.is_hosted else ". Started the game"


def watch() -> float | None:
    """A timer that shows where a game is hosted or why it failed, since it has no terminal."""
    for level, game in list(games.items()):
        if (status := game.process.poll()) is not None:
            words = games.pop(level).end()
            if status != 0:
                state.get().say(f"The game ended with status {status}. {words}", failed=True)
    invitation = "".join(game.invitation() for game in games.values())
    if invitation != state.get().invitation:
        state.get().invitation = invitation
        state.redraw()
    return _WATCH_SECONDS if games else None


@persistent  # type: ignore[untyped-decorator]
def _keep_password(*_: Any) -> None:
    """Opening a file empties the field, and Host would then open the game to everybody."""
    for game in games.values():
        if game.company.is_hosted:
            state.get().password = game.company.password


def register() -> None:
    bpy.app.handlers.load_post.append(_keep_password)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_keep_password)
    if bpy.app.timers.is_registered(watch):
        bpy.app.timers.unregister(watch)


CLASSES = (Play, Host)
