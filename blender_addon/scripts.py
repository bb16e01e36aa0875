"""A script controller's field, and the buttons that make, choose and open its script."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from . import logic, properties, text_editor
from .logic import SCRIPT
from .property_table import ROWS

FIELD = f"{SCRIPT}_field"

_FIRST_TEXT = """\
// A variable up here keeps its value from tick to tick.
let times = 0;

// Runs 60 times a second. The manual's page on scripts lists what it can call.
fn tick() {
    if rose() {
        times += 1;
        announce(`Set off ${times} times`);
    }
    output(input());
}
"""


def start(block: Any) -> None:
    """Gives a controller a new text block, with a short example in it."""
    text = bpy.data.texts.new(f"{block.name}.rhai")
    text.from_string(_FIRST_TEXT)
    _write(block, text)


def _write(block: Any, value: Any) -> None:
    # A property keeps its type when it is assigned to.
    block.pop(SCRIPT, None)
    if value:
        block[SCRIPT] = value
        options = {} if isinstance(value, str) else {"id_type": "TEXT"}
        block.id_properties_ui(SCRIPT).update(description=ROWS[SCRIPT]["help"], **options)
    block.update_tag()


def _shown(block: Any) -> str:
    value = block.get(SCRIPT)
    if isinstance(value, bpy.types.Text):
        return str(value.name)
    return value if isinstance(value, str) else ""


def _choose(block: Any, typed: str) -> None:
    """`typed` is a text block's name, or else a path."""
    if bpy.data.filepath:
        typed = properties.relative(typed, Path(bpy.data.filepath).parent)
    _write(block, bpy.data.texts.get(typed, typed))


def draw_field(layout: Any, block: Any) -> None:
    row = layout.row(align=True)
    row.alert = not _shown(block)
    row.prop(block, FIELD, icon="TEXT")
    row.alert = False
    if _shown(block):
        row.operator(Edit.bl_idname, text="", icon="GREASEPENCIL")
    else:
        row.operator(New.bl_idname, text="", icon="ADD")
    row.operator(Browse.bl_idname, text="", icon="FILEBROWSER")


class _OfScript:
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and logic.reads(context.object, SCRIPT))


class New(_OfScript, bpy.types.Operator):
    """Give the controller a new script, in a text block"""

    bl_idname = "hulken.new_script"
    bl_label = "New Script"

    def execute(self, context: Any) -> set[str]:
        start(context.object)
        text_editor.show(context, context.object[SCRIPT])
        return {"FINISHED"}


class Edit(_OfScript, bpy.types.Operator):
    """Open the script in the Text Editor"""

    bl_idname = "hulken.edit_script"
    bl_label = "Edit Script"

    def execute(self, context: Any) -> set[str]:
        block = context.object
        if isinstance(script := block.get(SCRIPT), bpy.types.Text):
            text_editor.show(context, script)
            return {"FINISHED"}
        file = Path(bpy.path.abspath(_shown(block), library=block.library))
        if not file.is_file():
            self.report({"ERROR"}, f"There is no file {file}")
            return {"CANCELLED"}
        text_editor.show_file(context, file)
        if block.is_editable:
            # So that the bake takes what the editor shows, saved or not.
            _write(block, text_editor.block_of(file))
        return {"FINISHED"}


class Browse(_OfScript, bpy.types.Operator):
    """Take the script from a file"""

    bl_idname = "hulken.browse_script"
    bl_label = "Choose Script"

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.rhai", options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        _choose(context.object, self.filepath)
        return {"FINISHED"}


def register() -> None:
    field = StringProperty(
        name=ROWS[SCRIPT]["label"],
        description=ROWS[SCRIPT]["help"],
        get=lambda block: _shown(block),
        set=lambda block, typed: _choose(block, typed),
        search=lambda block, context, typed: [each.name for each in bpy.data.texts],
        search_options={"SORT", "SUGGESTION"},
        options=set(),
    )
    setattr(bpy.types.Object, FIELD, field)


def unregister() -> None:
    delattr(bpy.types.Object, FIELD)


CLASSES = (New, Edit, Browse)
