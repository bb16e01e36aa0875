"""What can be done with a finding: show it, explain it, and fix it."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import json
from pathlib import Path
from typing import Any

import bpy
import hulken_bake
from bpy.props import IntProperty, StringProperty

from . import places, state, subjects, tasks
from .baking import Baking
from .bridge import fixes
from .bridge.facts import Fact
from .bridge.fix_error import FixError
from .state import UserError, counted
from .wrapping import paragraph

# As in `bake fix`, several rounds, since one fix can reveal further findings.
_ROUNDS = 3
_PAGE_WIDTH = 460
# The findings whose `found` is a place.
ABOUT_PLACES = ("unreachable", "trap")


class _OnFinding:
    report: Any

    index: IntProperty(
        name="Finding",
        description="Its place in the list. The default is the active one",
        default=-1,
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def act(self, context: Any, finding: Fact) -> set[str]:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        shown = state.get()
        index = shown.active if self.index < 0 else self.index
        if index >= len(shown.findings):
            self.report({"ERROR"}, "There is no such finding. Press Check")
            return {"CANCELLED"}
        shown.active = index
        return self.act(context, shown.findings[index].read())


class Show(_OnFinding, bpy.types.Operator):
    """Select and frame what this finding is about"""

    bl_idname = "hulken.show_finding"
    bl_label = "Show Finding"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        findings = state.get().findings
        return findings[properties.index].name if 0 <= properties.index < len(findings) else ""

    def act(self, context: Any, finding: Fact) -> set[str]:
        state.redraw()
        if finding["code"] in ABOUT_PLACES:
            return self._show_place(context, finding)
        objects = subjects.objects_of(finding["datablocks"], context.view_layer)
        if not objects:
            return {"CANCELLED"}
        is_selected = self._select(context, objects)
        _activate_material(objects[0], finding)
        if is_selected and context.area and context.area.type == "VIEW_3D":
            region = next(each for each in context.area.regions if each.type == "WINDOW")
            with context.temp_override(region=region):
                bpy.ops.view3d.view_selected()
        return {"FINISHED"}

    def _show_place(self, context: Any, finding: Fact) -> set[str]:
        for subject in finding["datablocks"]:
            name = subject["name"] if subject["kind"] == "object" else ""
            if objects := subjects.object_named(name, context.view_layer):
                self._select(context, objects)
        try:
            places.frame(context, json.loads(finding["found"]))
        except UserError as error:
            self.report({"WARNING"}, str(error))
        return {"FINISHED"}

    def _select(self, context: Any, objects: list[Any]) -> bool:
        """Returns whether the first of them could be selected."""
        _leave_edit_mode(context)
        for each in context.view_layer.objects.selected[:]:
            each.select_set(False)
        for each in objects:
            each.hide_set(False)
            each.select_set(True)
        context.view_layer.objects.active = objects[0]
        if not objects[0].select_get():
            self.report({"WARNING"}, f"{objects[0].name} is hidden or locked in the Outliner")
        return bool(objects[0].select_get())


def _activate_material(target: Any, finding: Fact) -> None:
    names = {each["name"] for each in finding["datablocks"] if each["kind"] == "material"}
    for index, slot in enumerate(target.material_slots):
        if slot.name in names and target.is_editable:
            target.active_material_index = index
            return


class Explain(bpy.types.Operator):
    """Read why this rule exists"""

    bl_idname = "hulken.explain"
    bl_label = "Explain"
    bl_options = {"INTERNAL"}

    code: StringProperty(name="Rule")

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_popup(self, width=_PAGE_WIDTH)

    def draw(self, context: Any) -> None:
        title, page = hulken_bake.explain(self.code) or ("There is no such rule", "")
        self.layout.label(text=title, icon="HELP")
        width = _PAGE_WIDTH * context.preferences.system.ui_scale
        for part in page.replace("`", "").split("\n\n"):
            paragraph(self.layout, part, width)

    def execute(self, context: Any) -> set[str]:
        return {"FINISHED"}


class Fix(_OnFinding, bpy.types.Operator):
    """Make the change that this finding asks for. It can be undone"""

    bl_idname = "hulken.fix"
    bl_label = "Fix"
    bl_options = {"UNDO", "INTERNAL"}

    def act(self, context: Any, finding: Fact) -> set[str]:
        if not state.own_fixes(finding):
            self.report({"ERROR"}, why_not_fixable(finding) or "This has to be changed by hand")
            return {"CANCELLED"}
        fixing = _Fixing(context)
        fixing.fix(finding)
        fixing.check()
        return fixing.tell(self)


class FixAll(bpy.types.Operator):
    """Make every change that is safe to make for you. It can be undone"""

    bl_idname = "hulken.fix_all"
    bl_label = "Fix All"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        fixing = _Fixing(context)
        # The list may be older than the scene.
        findings = fixing.check()
        tried: list[Fact] = []
        for _ in range(_ROUNDS):
            new = [each for each in findings if state.own_fixes(each) and each not in tried]
            if not new:
                break
            for finding in new:
                fixing.fix(finding)
            tried += new
            findings = fixing.check()
        fixing.notes += sorted({why_not_fixable(each) for each in findings} - {""})
        return fixing.tell(self)


def why_not_fixable(finding: Fact) -> str:
    if not finding["fixes"] or state.own_fixes(finding):
        return ""
    return f"Linked data cannot be fixed here. Open {Path(finding['file']).name} and fix it there."


class _Fixing:
    """One undo step's worth of fixes. One that fails does not keep the others from being made."""

    def __init__(self, context: Any) -> None:
        tasks.stop()
        self._context = context
        self._made: list[Fact] = []
        self._changed = False
        self._errors: list[str] = []
        self.notes: list[str] = []

    def fix(self, finding: Fact) -> None:
        _leave_edit_mode(self._context)
        try:
            for fix in state.own_fixes(finding):
                fixes.apply(fix, reload=True)
                self._changed = True
            self._made.append(finding)
        except (FixError, *tasks.EXPECTED) as error:
            self._errors.append(f"Cannot fix {finding['datablock']}: {error}.")

    def check(self) -> list[Fact]:
        try:
            return list(Baking(draft=state.get().draft, check=True).outcome()["findings"])
        except tasks.EXPECTED as error:
            self._errors.append(str(error))
            return []

    def tell(self, operator: Any) -> set[str]:
        shown = state.get()
        left = [each.read() for each in shown.findings]
        stayed = [made for made in self._made if any(_is_same_fault(made, each) for each in left)]
        self._errors += [f"The fix did not mend {each['datablock']}." for each in stayed]
        mended = counted(len(self._made) - len(stayed), "finding")
        done = f"Fixed {mended}, with {len(shown.findings)} left."
        result = " ".join([done, *dict.fromkeys(self._errors), *self.notes])
        shown.say(result, failed=bool(self._errors))
        level = "INFO" if not self._errors else "WARNING" if self._changed else "ERROR"
        operator.report({level}, result)
        return {"FINISHED" if self._changed else "CANCELLED"}


def _is_same_fault(before: Fact, after: Fact) -> bool:
    alike = all(before[field] == after[field] for field in ("code", "setting"))
    return alike and any(each in after["datablocks"] for each in before["datablocks"])


def _leave_edit_mode(context: Any) -> None:
    """An undo step of any other mode holds only what that mode edits."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


CLASSES = (Show, Explain, Fix, FixAll)
