"""The bake, in process. `blender_addon/bridge/extract.py` makes what `Bake.run` takes."""

from collections.abc import Buffer, Sequence
from os import PathLike
from pathlib import Path

__version__: str
# In metres.
PLAYER_HEIGHT: float
PLAYER_RADIUS: float
PLAYER_EYE_HEIGHT: float
DUMMY_HEIGHT: float

class BakeError(Exception):
    """The bake could not run. A scene that is refused is a result, not an error."""

class CancelledError(BakeError):
    """`Bake.cancel` stopped it, and the baked folder is as it was."""

class Bake:
    """One bake of one scene. Another thread may watch it and cancel it while it runs."""

    def __init__(
        self,
        source: str | PathLike[str],
        *,
        out: str | PathLike[str] | None = None,
        draft: bool = False,
        check: bool = False,
        force: bool = False,
        blender: str | PathLike[str] | None = None,
    ) -> None:
        """`source` is the scene's .blend. It names the scene and its project, saved or not.

        With `blender`, the project's model for dummies is baked too, in a child of that program,
        if it has changed. Its findings follow the scene's.
        """
    @property
    def name(self) -> str: ...
    @property
    def out(self) -> Path:
        """The baked folder."""
    @property
    def project(self) -> Path:
        """The project's folder, or else the one that holds the .blend."""
    def wishes(self) -> str:
        """What the extractor is to be told, as JSON."""
    def run(self, facts: str, buffers: Sequence[Buffer]) -> str:
        """Bakes without the GIL. The buffers are borrowed, and must not change meanwhile.

        Returns, as JSON, what `bake --json` gives for one scene, once its navigation is built and
        any bounced light is traced.
        """
    def _trace_light(self, *, rough: bool) -> str:
        """For the add-on alone: returns its figures as JSON, or null if none was needed."""
    def _finish_uploads(self) -> list[str]:
        """For the add-on alone: returns sentences on what the shared cache has done."""
    def _find_routes(self) -> str:
        """For the add-on alone: builds the navigation of the level that the folder holds.

        Returns JSON: the `findings` that a `_Session` left out, and the `navigation`'s figures,
        or null if it had that already.
        """
    def _playtest(self, *, bots: int, seconds: int, seed: int) -> str:
        """For the add-on alone: plays the level that the folder holds.

        Returns JSON: a `summary`, `remarks` with their `text`, `is_fault` and `place` or null, and
        the names of the `pictures` in `_playtest_folder`.
        """
    @property
    def _playtest_folder(self) -> Path: ...
    def _navigation_drawing(self) -> list[bytes] | None:
        """For the add-on alone: the vertices of triangles, and then of lines.

        Each is six 32-bit floats: a place, and a linear colour. It is None with no navigation.
        """
    def progress(self) -> tuple[str, float]:
        """The stage that is running, and the share of it that is done."""
    def cancel(self) -> None: ...

class _Session:
    """For the add-on alone: keeps a scene's facts and archives from one bake to the next.

    Its bakes return what `Bake.run` does, but the level keeps its last navigation and light.
    """

    def __init__(self, blender: str | PathLike[str]) -> None: ...
    def bake(self, job: Bake, facts: str, buffers: Sequence[Buffer]) -> str: ...
    def bake_copy(self, job: Bake, copy: Path, is_saved: bool) -> str:
        """Has a child Blender read a copy of the job's file, which lies beside that."""
    def edit(self, edit: str) -> str | None:
        """Changes the facts, or returns why the scene must be read again."""
    def bake_edits(self, job: Bake) -> str:
        """With Live on, only the game gets the result until `settle` is called."""
    def settle(self, job: Bake) -> str | None:
        """It is None if the folder has the last edit already."""
    def forget(self) -> None:
        """Drops the facts, so that every edit is refused until the next whole bake."""
    def is_stale(self) -> bool:
        """Whether a file that the scene reads has changed."""
    def go_live(self, job: Bake) -> None: ...
    def end_live(self) -> None: ...

def explain(code: str) -> tuple[str, str] | None:
    """A rule's title and its page."""

def _properties() -> str:
    """For the add-on alone: the table of `hulken_*` properties, as JSON."""

def _mover_turn(
    mover: tuple[Sequence[Sequence[float]], Sequence[float]],
    actuator: tuple[Sequence[Sequence[float]], Sequence[float]],
) -> list[float]:
    """For the add-on alone: how a mover turns, as w, x, y, z. Each is a matrix and scale signs."""

def _touch_box(points: Sequence[Sequence[float]], has_model: bool) -> list[list[float]]:
    """For the add-on alone: the ends of the box in which a flag or a control point is touched."""

def _game(root: str | PathLike[str]) -> str:
    """For the add-on alone: the weapons and components of the project in that folder, as JSON."""

def _pad_arc(impulse: Sequence[float], gravity: float) -> list[list[float]]:
    """For the add-on alone: where a jump pad takes a player's feet, from where they were."""
