"""The extractor: turns the open scene, as it renders, into facts and flat buffers."""

import json
from typing import Any

import bpy

from . import compositor, cycles, sampling, sky
from .datablocks import Datablocks
from .facts import Early, Fact, Numbering, Send, text
from .motion import Motion, Visit
from .placements import read_placements
from .plain_meshes import PlainMeshes
from .rendering import Seek, rendered_layers, visit_frames
from .transforms import packed


def extract(wishes: Fact, send: Send, early: Early | None = None) -> Fact:
    """`wishes` comes from Rust, and says which settings to leave out and how finely to sample."""
    scene = bpy.context.scene
    layers = rendered_layers(scene)
    objects = Numbering()
    materials = Numbering()
    world = layers[0].world_override or scene.world
    # The new datablocks that supply default values are made outside the user's file.
    with bpy.data.temp_data() as scratch:
        reader = Datablocks(scratch, objects, send, wishes)
        plain_meshes = PlainMeshes()
        if early:
            early(reader.preview_materials())
            plain_meshes.send_ahead(layers[0], send, early, wishes)
        motion = Motion(scene, layers[0], wishes, send)

        def visit(depsgraph: Any, seek: Seek) -> Fact:
            facts, placed = read_placements(
                depsgraph, objects, materials, motion.deformed, (send, early, plain_meshes), wishes
            )
            motion.number_rigs(objects)
            facts |= reader.read_evaluated(depsgraph, world, materials)
            if motion.is_wanted:
                facts["supplement"] |= reader.read_motion(
                    motion, Visit(depsgraph, seek, placed, facts["shading"]), world, materials
                )
            facts["transforms"] = send(packed(placed.matrices).ravel())
            return facts

        with motion.posed():
            facts = visit_frames(scene, layers[0], visit, seeks=motion.seeks)
        # Read after the render, which temporarily overrides some of the scene's settings.
        facts |= reader.read_scene(scene, layers)
        facts["supplement"]["compositor"] = compositor.chain(scene, scratch)
    facts["supplement"]["cycles"] |= cycles.settings(scene)
    facts["supplement"]["shading"] = facts.pop("shading")
    if world and not sky.is_one_colour(world):
        rendered, image_width = sky.render(world, wishes["sky_width"], wishes["image_sky_width"])
        facts["supplement"]["sky_image_width"] = image_width
        pictures = {ray: send(each) for ray, each in rendered.items()}
        facts["sky"] = pictures.pop("camera")
        facts["supplement"] |= {f"{ray}_sky": each for ray, each in pictures.items()}
    if not sampling.is_standard_view(scene):
        gain = facts["supplement"]["view_gain"] = 2**scene.view_settings.exposure
        steps = [step / gain for step in wishes["view_steps"]]
        facts["view_table"] = send(sampling.view_table(scene, steps))
    bones = facts.pop("bones")
    if wishes["rigs"]:
        _add_rigs(facts, bones, scene, objects)
    return facts


def extract_in_memory(wishes: Fact) -> tuple[str, list[Any]]:
    """The facts as JSON, and their buffers."""
    buffers: list[Any] = []

    def send(buffer: Any) -> int:
        buffers.append(buffer)
        return len(buffers) - 1

    return json.dumps(extract(wishes, send)), buffers


def _add_rigs(facts: Fact, bones: dict[int, list[Fact]], scene: Any, objects: Numbering) -> None:
    hidden = [each for each in scene.objects if each.type == "MESH" and each not in objects]
    facts["scene"]["hidden_meshes"] = [text(each.name) for each in hidden]
    for number, (fact, source) in enumerate(zip(facts["objects"], objects, strict=True)):
        rigs = [
            each.object for each in source.modifiers if each.type == "ARMATURE" and each.show_render
        ]
        fact["armatures"] = [objects.of(rig) if rig and rig in objects else None for rig in rigs]
        fact["vertex_groups"] = [text(group.name) for group in source.vertex_groups]
        fact["bones"] = bones.get(number, [])
