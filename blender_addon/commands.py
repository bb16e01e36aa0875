"""Import and Compare, which the `bake` command does in a Blender of its own."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import math
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import hulken_bake
from bpy.props import BoolProperty, StringProperty

from . import adding, preferences, state, tasks
from .properties import FOOTSTEPS, relative
from .state import UserError
from .viewport import view_arguments, viewport

# The sensor width that the viewport's focal length refers to, in millimetres.
_VIEWPORT_SENSOR = 72
# Width over height, of the pictures that `bake compare` takes by default.
_COMPARED_ASPECT = 640 / 400


class Command(tasks.Task):
    def __init__(self, doing: str, *arguments: str | Path) -> None:
        program = preferences.find_program("bake", _project())
        self._doing = doing
        self._cancelled = False
        self.warnings: list[str] = []
        # Temporary files, since a pipe would fill up while nothing reads it.
        self._out, self._log = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [program, *arguments, "--blender", state.blender()],
            stdin=subprocess.DEVNULL,
            stdout=self._out,
            stderr=self._log,
        )

    def wait(self, seconds: float | None) -> bool:
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        return True

    def progress(self) -> tuple[str, float]:
        return self._doing, 0.0

    def cancel(self) -> None:
        self._cancelled = True
        self._process.terminate()

    def output(self) -> str:
        with self._out, self._log:
            self._out.seek(0)
            self._log.seek(0)
            if self._cancelled:
                raise hulken_bake.CancelledError
            log = self._log.read()
            if self._process.returncode != 0:
                raise UserError(f"{self._doing} failed. {tasks.last_words(log)}")
            self.warnings = re.findall(r"^warning: (.*\S)", log.decode(errors="replace"), re.M)
            return self._out.read().decode(errors="replace").strip()


def _project() -> Path:
    return hulken_bake.Bake(state.source()).project


class Import(tasks.Waiting[Command], bpy.types.Operator):
    """Turn a glTF model into a prefab of this project, and place it at the 3D cursor"""

    bl_idname = "hulken.import_model"
    bl_label = "Import Model"
    bl_options = {"UNDO"}

    filepath: StringProperty(name="Model", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.glb;*.gltf", options={"HIDDEN"})
    centre: BoolProperty(
        name="Centre",
        description="Put the origin at the centre of the bounds, as a physics prop needs",
    )
    dummy: BoolProperty(
        name="As Dummy",
        description="Fit a rigged humanoid as the model that dummies and players are drawn as",
    )
    animated: BoolProperty(
        name="Animated",
        description="Keep its nodes, skins and animations, and loop the first animation",
    )
    character: BoolProperty(
        name="As Character",
        description="Draw players and dummies as this rigged humanoid, with its bones and actions",
    )
    licence: StringProperty(
        name="Licence",
        description="What to note beside the prefab, if the model does not say",
        options={"SKIP_SAVE"},
    )
    replace: BoolProperty(
        name="Replace",
        description="Write over a prefab of this name that is from another file or was edited",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Save the file first, so that the prefab has a project to go in")
        return bool(bpy.data.filepath)

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.use_property_decorate = False
        applying = self._switches()
        for name in ("centre", "animated", "dummy", "character", "licence", "replace"):
            row = layout.row()
            row.active = applying.get(name, True)
            row.prop(self, name)

    def _switches(self) -> dict[str, bool]:
        """Whether each applies. The command refuses two that conflict."""
        is_prop = not (self.dummy or self.character)
        return {
            "centre": is_prop,
            "animated": is_prop,
            "dummy": not self.character,
            "character": True,
            "replace": True,
        }

    def invoke(self, context: Any, event: Any) -> set[str]:
        if self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def start(self, context: Any) -> Command:
        model = Path(bpy.path.abspath(self.filepath)).absolute()
        applying = (name for name, applies in self._switches().items() if applies)
        flags = [f"--{name}" for name in applying if getattr(self, name)]
        if self.licence:
            flags.append(f"--licence={self.licence}")
        return Command(f"Importing {model.name}", "import", model, "--project", _project(), *flags)

    def finish(self, context: Any, task: Command) -> set[str]:
        prefab = Path(task.output().rpartition("\n")[2]).absolute()
        if not (self.dummy or self.character):
            collection = _link(prefab)
            instance = adding.place(context, prefab.stem, None)
            instance.instance_type = "COLLECTION"
            instance.instance_collection = collection
        warnings = (f"Warning: {each.removesuffix('.')}" for each in task.warnings)
        return self.tell(". ".join([f"Imported {prefab.name}", *warnings]))


def _link(prefab: Path) -> Any:
    for library in bpy.data.libraries[:]:
        if Path(bpy.path.abspath(library.filepath)).resolve() == prefab.resolve():
            library.reload()
    with bpy.data.libraries.load(str(prefab), link=True, relative=True) as (held, linked):
        # Take the first collection: it is named for the model, but the file's name may differ.
        linked.collections = held.collections[:1]
    if not linked.collections:
        raise UserError(f"{prefab} holds no collection")
    return linked.collections[0]


class Compare(tasks.Waiting[Command], bpy.types.Operator):
    """Show this view as Blender renders it, as the game draws it, and their difference"""

    bl_idname = "hulken.compare"
    bl_label = "Compare with Blender"

    def start(self, context: Any) -> Command:
        game = preferences.find_program("hulken", _project())
        space = viewport(context)
        self._picture = state.scratch() / "comparison.png"
        options = [*view_arguments(space, "--eye"), f"--fov={_field_of_view(space):.2f}"]
        scene = context.scene
        # The game shows only the frames of the scene's range.
        frame = min(max(scene.frame_current, scene.frame_start), scene.frame_end)
        options.append(f"--frame={frame}")
        if state.get().draft:
            options.append("--draft")
        files = ("--out", self._picture, "--hulken", game)
        return Command("Comparing", "compare", _on_disk(), *files, *options)

    def finish(self, context: Any, task: Command) -> set[str]:
        error = task.output().rpartition("\n")[2]
        image = bpy.data.images.load(str(self._picture), check_existing=True)
        image.reload()
        if not bpy.app.background:
            _show(context, image)
        return self.tell(f"The game, Blender and their difference: {error}")


def _field_of_view(space: Any) -> float:
    """The vertical field of view in degrees, for a picture with the game's aspect ratio."""
    width = _VIEWPORT_SENSOR
    lens = space.lens
    camera = space.camera
    if space.region_3d.view_perspective == "CAMERA" and camera and camera.type == "CAMERA":
        width = camera.data.sensor_width
        lens = camera.data.lens
    return math.degrees(2 * math.atan(width / _COMPARED_ASPECT / 2 / lens))


def _on_disk() -> Path:
    """A file that holds the scene as it is now, without saving over the user's file."""
    # With no window, Blender does not keep track of changes.
    if bpy.data.filepath and not bpy.data.is_dirty and not bpy.app.background:
        return Path(bpy.data.filepath)
    copy = state.scratch() / "compared" / state.source().name
    copy.parent.mkdir(exist_ok=True)
    copy.unlink(missing_ok=True)
    with _footsteps_from(copy.parent):
        bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, relative_remap=True)
    return copy


@contextmanager
def _footsteps_from(folder: Path) -> Iterator[None]:
    """Makes the footsteps' paths start at `folder`. Blender remaps no custom property."""
    with ExitStack() as undo:
        for material in bpy.data.materials:
            path = material.get(FOOTSTEPS.name)
            if path and isinstance(path, str) and not material.library:
                file = state.source().parent / bpy.path.native_pathsep(path.removeprefix("//"))
                undo.callback(material.__setitem__, FOOTSTEPS.name, path)
                material[FOOTSTEPS.name] = relative(str(file), folder)
        yield


def _show(context: Any, image: Any) -> None:
    windows = context.window_manager.windows
    spaces = [area.spaces.active for window in windows for area in window.screen.areas]
    if not any(getattr(space, "image", None) == image for space in spaces):
        bpy.ops.wm.window_new()
        area = windows[-1].screen.areas[0]
        area.ui_type = "IMAGE_EDITOR"
        area.spaces.active.image = image
        region = next(each for each in area.regions if each.type == "WINDOW")
        with context.temp_override(window=windows[-1], area=area, region=region):
            bpy.ops.image.view_all(fit_view=True)


CLASSES = (Import, Compare)
