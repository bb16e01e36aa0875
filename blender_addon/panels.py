"""The Hulken tab of the sidebar, and the Hulken panels of the Properties editor."""

from pathlib import Path
from typing import Any

import bpy

from . import follow_up, game_file, light, live, navigation, preferences, properties, state, tasks
from .adding import Menu
from .bridge.facts import Fact
from .findings import ABOUT_PLACES, why_not_fixable
from .wrapping import paragraph

_ICONS = {"error": "CANCEL", "warning": "ERROR"}


def text_width(context: Any, inset: int = 0) -> float:
    """The width for text in pixels: the region's, less the tabs and the panel's margins."""
    return float(context.region.width - (42 + inset) * context.preferences.system.ui_scale)


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Hulken"
    layout: Any


class LevelPanel(Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_level"
    bl_label = "Level"

    def draw(self, context: Any) -> None:
        layout = self.layout
        shown = state.get()
        buttons = layout.column()
        buttons.scale_y = 1.3
        buttons.enabled = tasks.running is None
        row = buttons.row(align=True)
        row.operator("hulken.bake", icon="RENDER_STILL")
        row.operator("hulken.check", icon="VIEWZOOM")
        is_live = live.running is not None
        row.operator("hulken.live", icon="REC", depress=is_live).on = not is_live
        row = buttons.row(align=True)
        row.operator("hulken.play", icon="PLAY")
        row.operator("hulken.play", text="From View", icon="HIDE_OFF").from_view = True
        row = buttons.row(align=True)
        row.operator("hulken.host", icon="INTERNET")
        row.prop(shown, "password", text="", placeholder="Password")
        if shown.invitation:
            paragraph(layout, shown.invitation, text_width(context), "INTERNET")
        row = layout.row(align=True)
        row.prop(shown, "bots")
        skill = row.row(align=True)
        skill.active = shown.bots > 0
        skill.prop(shown, "skill", text="")
        row = layout.row(align=True)
        row.enabled = tasks.running is None
        row.operator("hulken.playtest", icon="COMMUNITY")
        row.operator("hulken.ship", icon="PACKAGE")
        if shown.shipped:
            row.operator("wm.path_open", text="", icon="FILE_FOLDER").filepath = shown.shipped
        row = layout.split(factor=0.36)
        row.prop(shown, "draft")
        if chosen := preferences.get():
            row.prop(chosen, "bake_on_save")
        light.draw_switch(layout, context.scene)
        if task := tasks.running or follow_up.running:
            stage, share = task.progress()
            row = layout.row(align=True)
            row.progress(text=stage, factor=share)
            row.operator("hulken.cancel", text="", icon="X")
        if shown.result and not tasks.running:
            paragraph(
                layout, shown.result, text_width(context), "ERROR" if shown.failed else "INFO"
            )
        if shown.unfinished and not task:
            paragraph(layout, f"Bake again to finish the {shown.unfinished}.", text_width(context))
        if not bpy.data.filepath:
            note = layout.column()
            note.active = False
            paragraph(
                note, "Until it is saved, it bakes into a temporary folder.", text_width(context)
            )


class FindingList(bpy.types.UIList):
    bl_idname = "HULKEN_UL_findings"

    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
    ) -> None:
        # A button, since a click on the row that is already active would do nothing.
        row = layout.row(align=True)
        look = {"text": item.brief, "icon": _ICONS[item.level], "translate": False, "emboss": False}
        row.operator("hulken.show_finding", **look).index = index
        if item.fixable:
            row.operator("hulken.fix", text="", icon="TOOL_SETTINGS", emboss=False).index = index


class FindingsPanel(Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_findings"
    bl_label = "Findings"
    bl_parent_id = LevelPanel.bl_idname

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(state.get().findings)

    def draw(self, context: Any) -> None:
        layout = self.layout
        shown = state.get()
        rows = min(len(shown.findings), 5)
        layout.template_list(
            FindingList.bl_idname, "", shown, "findings", shown, "active", rows=rows
        )
        if shown.active >= len(shown.findings):
            return
        active = shown.findings[shown.active]
        row = layout.row(align=True)
        one = row.row(align=True)
        every = row.row(align=True)
        one.enabled = active.fixable
        every.enabled = any(each.fixable for each in shown.findings)
        one.operator("hulken.fix", icon="TOOL_SETTINGS")
        every.operator("hulken.fix_all")
        _draw_finding(layout.box(), active.read(), text_width(context, inset=10))


def _draw_finding(layout: Any, finding: Fact, width: float) -> None:
    row = layout.row()
    row.label(text=finding["code"], icon=_ICONS[finding["level"]], translate=False)
    row.operator("hulken.explain", text="", icon="HELP", emboss=False).code = finding["code"]
    paragraph(layout, finding["message"], width)
    paragraph(layout, finding["help"], width)
    if finding["code"] == "no-spawn":
        layout.operator("hulken.add_spawn", text="Add Spawn at 3D Cursor", icon="USER")
    if finding["code"] == "mode-unset":
        layout.prop(bpy.context.scene, properties.MODE.field)
    if finding["file"].endswith(game_file.NAME):
        layout.operator(game_file.Edit.bl_idname, icon="TEXT")
    if finding["code"] == "bounce-off":
        light.draw_switch(layout, bpy.context.scene)
    if finding["code"] in ABOUT_PLACES and (chosen := preferences.get()):
        layout.prop(chosen, "show_navigation")
    notes = layout.column()
    notes.active = False
    if finding["panel"] not in finding["help"]:
        paragraph(notes, " > ".join(filter(None, (finding["panel"], finding["setting"]))), width)
    if finding["instead"]:
        paragraph(notes, f"The bake {finding['instead']}.", width)
    if any(subject["library"] for subject in finding["datablocks"]):
        where = why_not_fixable(finding) or f"It is in {Path(finding['file']).name}."
        paragraph(layout, where, width, "LINKED")


class OverlayPanel(Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_overlay"
    bl_label = "Overlay"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(preferences.get())

    def draw(self, context: Any) -> None:
        chosen = preferences.get()
        column = self.layout.column(align=True)
        column.active = context.space_data.overlay.show_overlays
        column.prop(chosen, "show_markers", text="Figures and Links")
        column.prop(chosen, "show_navigation", text="Navigation")
        if chosen.show_navigation:
            navigation.draw_key(self.layout.box())


class ToolsPanel(Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_tools"
    bl_label = "Tools"

    def draw(self, context: Any) -> None:
        self.layout.menu(Menu.bl_idname, text="Add", icon="ADD")
        column = self.layout.column(align=True)
        column.enabled = tasks.running is None
        column.operator("hulken.import_model", text="Import Model...", icon="IMPORT")
        column.operator("hulken.compare", icon="IMAGE_REFERENCE")


class _Properties:
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_label = "Hulken"
    bl_context: str
    layout: Any

    @staticmethod
    def keys_of(block: Any) -> list[properties.Key]:
        in_logic_panel = (properties.TEAM, properties.WEAPON, properties.ROUNDS)
        shown = (key for key in properties.KEYS if key not in in_logic_panel)
        return [key for key in shown if key.is_shown_on(block)]

    @classmethod
    def poll(cls, context: Any) -> bool:
        block = getattr(context, cls.bl_context)
        return block is not None and bool(cls.keys_of(block))

    def draw(self, context: Any) -> None:
        layout = self.layout
        block = getattr(context, self.bl_context)
        layout.use_property_split = True
        layout.use_property_decorate = False
        for key in self.keys_of(block):
            if key is properties.ACTIONS[0]:
                # Whether it is a character's may be up to another file, which links this one.
                layout.label(text="Actions as a Character")
            if key.automatic:
                row = layout.row(heading=key.label)
                row.prop(block, key.switch, text="")
                value = row.row()
                value.active = key.name in block
                empty = "None" if key.name in block else "By name"
                value.prop(block, key.field, text="", placeholder=empty)
            else:
                layout.prop(block, key.field)


class ObjectPanel(_Properties, bpy.types.Panel):
    bl_idname = "HULKEN_PT_object"
    bl_context = "object"


class MaterialPanel(_Properties, bpy.types.Panel):
    bl_idname = "HULKEN_PT_material"
    bl_context = "material"


class WorldPanel(_Properties, bpy.types.Panel):
    bl_idname = "HULKEN_PT_world"
    bl_context = "world"


CLASSES = (
    *(LevelPanel, FindingList, FindingsPanel, OverlayPanel, ToolsPanel),
    *(ObjectPanel, MaterialPanel, WorldPanel),
)
