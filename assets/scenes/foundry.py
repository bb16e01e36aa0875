"""Builds the foundry, a team arena, from the parts in `foundry_parts`.

The file stands alone, since it is also a template: it links no library, image or sound.
"""

import bpy

from ..kit import files
from .foundry_parts import building, dressing, lighting, looks, machinery, pieces, play, walkways
from .foundry_parts.forms import ORIGIN, collection, place
from .foundry_parts.plan import BLUE, FRAMES, TEAMS

ABOUT = "An indoor arena for two teams, in one file that needs no other."
# What both halves have, by collection.
HALF = {
    "Building": building.add_building,
    "Walkways": walkways.add_walkways,
    "Machinery": machinery.add_machinery,
    "Cover": dressing.add_cover,
    "Dressing": dressing.add_dressing,
    "Doors and jump pad": play.add_doors_and_pad,
}
WHOLE = {
    "Control points": play.add_control_points,
    "Pickups": play.add_pickups,
    "Crates": play.add_crates,
    "Light": lighting.add_lighting,
}


def make() -> None:
    files.new_file()
    scene = bpy.context.scene
    scene.frame_end, scene.audio_distance_model = FRAMES, "LINEAR_CLAMPED"
    play.set_rules()
    looks.add_materials()
    with collection("Pieces"):
        pieces.add_pieces()
    with collection("Half"):
        for name, add in HALF.items():
            with collection(name):
                add()
    with collection("Other half"):
        place("Half", ORIGIN, BLUE.yaw, "Half, turned")
    with collection("Middle"):
        building.add_hall_roof()
        walkways.add_platform()
        machinery.add_casting_ring()
        machinery.add_crane()
    for team in TEAMS:
        with collection(f"{team.name} team"):
            play.add_team(team)
    for name, add in WHOLE.items():
        with collection(name):
            add()
    bpy.context.view_layer.layer_collection.children["Pieces"].exclude = True
    scene.frame_set(1)
    files.save("foundry", __file__, ABOUT)
