"""A level past a limit is refused for that alone, before the work that the limit bounds."""

import bpy
import numpy as np
import programs
import scenes
import stand_ins


def refusal():
    outcome = programs.bake_open_scene()
    [error] = [each for each in outcome["findings"] if each["level"] == "error"]
    assert (outcome["status"], error["code"], outcome["encoded"]) == ("refused", "limit", 0)
    return error["message"]


def test_too_many_instances(level):
    # Each of the 1500 vertices of a sheet places a prefab of 1500 boxes.
    prefab, box = scenes.prefab(), scenes.box().data
    for at in range(1500):
        scenes.add(f"Box {at}", box, into=prefab)
    sheet = bpy.data.meshes.new("Sheet")
    sheet.from_pydata([(at, 0, 0) for at in range(1500)], [], [])
    scatter = scenes.add("Scatter", sheet)
    scatter.instance_type = "VERTS"
    scenes.instance(prefab).parent = scatter
    assert "instances, and the most is 2000000" in refusal()


def test_too_many_triangles(level):
    # One face of many corners is the cheapest way to have them.
    corners, mesh = 20_000_003, bpy.data.meshes.new("Huge")
    mesh.vertices.add(3)
    mesh.loops.add(corners)
    mesh.polygons.add(1)
    mesh.polygons.foreach_set("loop_start", np.zeros(1, np.int32))
    scenes.add("Huge", mesh)
    assert "has 20000001 distinct triangles, and the most is 20000000" in refusal()


def test_too_many_bytes_of_textures(level):
    # With its mips, each would take 8192 * 8192 * 4 / 3 bytes, so 23 pass 2 GB.
    for at in range(23):
        image = scenes.picture(f"{at}.png", [[(0, 0, 0)]])
        level.with_name(f"{at}.png").write_bytes(stand_ins.png((8192, 8192), 8, 2, [bytes([at])]))
        material = scenes.material(f"Material {at}")
        scenes.texture(material, image)
        scenes.box(f"Box {at}", (4 + at, 4, 0), material=material)
    assert "bytes of textures and instances, and the most is 2000000000" in refusal()
