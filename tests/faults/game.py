"""Modes, teams, `game.toml`, weapons, components and scripts."""

import bpy
import programs
import scenes
from keyframes import key
from wiring import node, role

from .routes import pickup, walls
from .table import beside, crate, fault, scene

COIN = "[components.coin]\ndynamic = true\nfields.value = { default = 1, min = 1, max = 10 }"


def game_file(text):
    beside("game.toml").write_text(text)


def flags(red=(-5, 0, 0), blue=(5, 0, 0)):
    scene()["hulken_mode"] = "capture_the_flag"
    return [node(f"{team} flag", at, flag=team) for team, at in (("red", red), ("blue", blue))]


def script(source, **properties):
    text = bpy.data.texts.new("rules.rhai")
    text.from_string(source)
    return node("Rules", controller="script", script=text, **properties)


def weapon_model(name="gun.blend", length=0.8, flickers=False):
    """A green bar that glows, in a file of its own beside the level."""
    held = bpy.data.scenes.new("Gun")
    green = scenes.material(base_color=(0, 0, 0, 1), emission_color=(0, 1, 0, 1))
    scenes.principled(green).inputs["Emission Strength"].default_value = 1
    if flickers:
        key(scenes.principled(green).inputs["Emission Strength"], "default_value", {1: 1, 9: 0})
    scenes.box("Barrel", (0, length / 2, 0), (0.1, length, 0.1), green, into=held.collection)
    # Blender crashes on writing a scene whose view layer is out of date.
    held.view_layers[0].update()
    bpy.data.libraries.write(str(beside(name)), {held})
    bpy.data.batch_remove([held, *held.objects])
    bpy.data.orphans_purge(do_recursive=True)


def with_blender(**options):
    return programs.bake_open_scene(blender=programs.ENVIRONMENT["HULKEN_BLENDER"], **options)


@fault("game-file")
def game_key_mistyped(bad):
    """Each key of game.toml is known."""
    game_file(f"# Faster.\n[player]\n{'walkspeed' if bad else 'walk_speed'} = 6")


@fault("game-file")
def game_value_out_of_range(bad):
    """Each value of game.toml is in its range."""
    game_file(f"[weapons.shotgun]\npellets = {33 if bad else 32}")


@fault("weapon-unknown")
def pickup_of_no_weapon(bad):
    """A pickup's weapon exists."""
    role(pickup((3, 0, 0.7)), weapon="shotgn" if bad else "Shotgun")


@fault("pickup-useless", drafts=False)
def rounds_for_no_weapon(bad):
    """Some weapon needs a pickup's rounds."""
    role(pickup((3, 0, 0.7)), ammo=12)
    game_file("" if bad else '[player]\nweapons = ["launcher"]')


@fault("model-missing")
def weapons_model_missing(bad):
    """A weapon's model is there."""
    weapon_model()
    game_file(f'[weapons.rifle]\nmodel = "{"art/" if bad else ""}gun.blend"')
    return with_blender


@fault("weapon-model")
def weapons_model_too_long(bad):
    """A weapon's model reaches at most 2 m."""
    weapon_model(length=3 if bad else 1)
    game_file('[weapons.rifle]\nmodel = "gun.blend"')
    return with_blender


@fault("weapon-model")
def weapons_material_animated(bad):
    """A weapon's material is not animated."""
    weapon_model(flickers=bad)
    game_file('[weapons.rifle]\nmodel = "gun.blend"')
    return with_blender


@fault("animation")
def component_on_what_moves(bad):
    """An object whose component is not dynamic stands still."""
    game_file(COIN.replace("true", "false") if bad else COIN)
    coin = crate()
    coin["hulken.coin"] = True
    key(coin, "rotation_euler", {1: 0, 20: 3}, index=2)


@fault("animation")
def sensor_on_a_flag(bad):
    """A sensor is no part of a flag."""
    red, _ = flags()
    node("Alarm", sensor="occupied").parent = red if bad else None


@fault("sound-missing")
def weapons_sound_missing(bad):
    """A weapon's sound is there."""
    game_file('[weapons.rifle]\nfire_sound = "bang.wav"' if bad else "[weapons.rifle]")


@fault("mode-spawns")
def team_with_no_spawn(bad):
    """Each team has somewhere to start."""
    scene()["hulken_mode"] = "team_deathmatch"
    role(bpy.data.objects["Spawn"], team="red")
    node("Other", (3, 0, 0), spawn=True, team="red" if bad else "blue")


@fault("mode-flags")
def flag_missing(bad):
    """Capture the flag has a flag of each team."""
    _, blue = flags()
    if bad:
        bpy.data.objects.remove(blue)


@fault("mode-flags")
def flag_twice(bad):
    """It has only one of each."""
    flags()
    node("Spare", (0, 5, 0), flag="red" if bad else "none")


@fault("mode-flags")
def flags_together(bad):
    """Its flags stand apart."""
    flags(blue=(-3 if bad else -1, 0, 0))


@fault("mode-points")
def no_control_point(bad):
    """Control points has a point."""
    scene()["hulken_mode"] = "control_points"
    node("Hill", (4, 0, 1), control_point=not bad)


@fault("animation")
def control_point_moves(bad):
    """A control point stays where it is."""
    scene()["hulken_mode"] = "control_points"
    made = role(crate(), control_point=True)
    if bad:
        key(made, "location", {1: 4, 20: 6}, index=0)


@fault("mode-unset", drafts=False)
def flags_with_no_mode(bad):
    """A level with flags has a mode."""
    flags()
    if bad:
        del scene()["hulken_mode"]


@fault("mode-unset", drafts=False)
def score_with_no_mode(bad):
    """A level whose script gives score has a mode."""
    script('fn tick() {\n  add_score("red", 1);\n}')
    if not bad:
        scene()["hulken_mode"] = "team_custom"


@fault("mode-unset", drafts=False)
def team_score_with_no_teams(bad):
    """A level whose script scores for a team has teams."""
    script('fn tick() {\n  end_match("red");\n}')
    scene()["hulken_mode"] = "custom" if bad else "team_custom"


@fault("property-type")
def mode_mistyped(bad):
    """A mode is one of the words."""
    scene()["hulken_mode"] = "Deathmatch!" if bad else "deathmatch"


@fault("next-map-missing")
def next_map_missing(bad):
    """The next map is a scene of the project."""
    scene()["hulken_mode"], scene()["hulken_next_map"] = "deathmatch", "levle" if bad else "level"


@fault("unreachable", drafts=False)
def flag_walled_in(bad):
    """A flag can be reached."""
    flags()
    walls((5, 0), height=3 if bad else 0.3)


@fault("unreachable", drafts=False)
def flag_behind_its_teams_door(bad):
    """Each team can reach each flag."""
    flags()
    walls((5, 0))
    door = next(each for each in bpy.data.objects if each.location.x == 3)
    near = node("Near", (3, 0, 1), sensor="occupied", team="blue" if bad else "none")
    node("Open", (3, 0, 4.5), actuator="move", input=near, target=door)


@fault("entity-moved")
def flag_is_a_body(bad):
    """Only the game moves a flag."""
    red, _ = flags()
    bpy.data.objects.remove(red)
    flag = role(crate(), flag="red")
    if bad:
        scenes.rigid_body(flag)


@fault("property-unknown")
def component_mistyped(bad):
    """An object's component is declared."""
    game_file(COIN)
    crate()["hulken.cion" if bad else "hulken.coin"] = True


@fault("property-type")
def field_out_of_range(bad):
    """A component's field is in its range."""
    game_file(COIN)
    coin = crate()
    coin["hulken.coin"], coin["hulken.coin.value"] = True, 11 if bad else 10


@fault("script-missing")
def script_file_missing(bad):
    """A script's file is there."""
    beside("rules.rhai").write_text("fn tick() {}")
    node("Rules", controller="script", script="//rulez.rhai" if bad else "//rules.rhai")


@fault("script-missing")
def script_too_long(bad):
    """A script has at most 32,768 bytes."""
    script("fn tick() {}//".ljust(32768 + bad, "-"))


@fault("script-error")
def script_does_not_compile(bad):
    """A script compiles."""
    script(f"let n = 0;\nfn tick() {{\n  n {'+' if bad else '+= 1'};\n}}")


@fault("script-error")
def script_names_no_input(bad):
    """A script names only its own inputs."""
    clock = node("Clock", sensor="timer")
    script(f'fn tick() {{\n  output(rose("{"Clokc" if bad else "Clock"}"));\n}}', input=clock)


@fault("script-error")
def script_runs_away(bad):
    """A script's tick ends within its budget."""
    script(f"fn tick() {{\n  for i in 0..{100_000 if bad else 100} {{ output(i > 5); }}\n}}")
