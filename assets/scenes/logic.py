"""What acts on the first map: the fort's gate, the beacon's lift, a flask, a guard and a guide."""

import math
from itertools import pairwise
from typing import Any

from mathutils import Vector

from ..kit import materials, objects, palette
from ..kit.objects import Point
from ..kit.shapes import UP, Shape
from .island import LIFT, SPAWN, Island
from .ruins import BEACON, FLOOR, PODIUM

# The gate's leaves fill an arch of this radius, which springs at this height.
GATE_RADIUS, GATE_SPRING = 1.74, 3.0
# The middle of the lift's deck when it is down, and how far it rises to the beacon's gallery.
DECK = Vector(LIFT)
LIFT_RISE = 11.9
# It is on the path north of the lake, and farther from each spawn than a guard can see.
PATROL = ((-35.5, -2.8), (-44, -2))
GUIDE_LINES = (
    "hello, hi, help: Welcome. Ask me about the fort, the lift, health, the guard or the lake.",
    "fort, gate, door, switch, lever: The fort is up the path. Use the lever beside its gate.",
    "lift, beacon, tower: Stand on the lift at the beacon, on the cliff, and use its lever.",
    "health, heal, hurt, flask: A red flask floats before the altar in the fort.",
    "guard, enemy, fight: A guard walks the path north of the lake. Five shots bring him down.",
    "lake, swim, water: The lake is west of here. Your breath lasts half a minute.",
    "ship, wreck, shipwreck: The wreck lies in the bay to the east. Walk in by the breach.",
    "bye, goodbye, thanks: Go well.",
)


def role(made: Any, **properties: Any) -> Any:
    for key, value in properties.items():
        made[f"hulken_{key}"] = value
    return made


def empty(name: str, at: Point, yaw: float = 0, **properties: Any) -> Any:
    made = objects.add(name, None, at, yaw)
    made.empty_display_type = "ARROWS"
    return role(made, **properties)


class Workshop:
    def __init__(self) -> None:
        self.wood = materials.textured("planks")
        self.iron = materials.plain("ironwork", palette.linear(palette.IRON), 0.6)
        self.glow = materials.glowing("signal", palette.WHITE, 1.0)

    def lever(self, name: str, foot: Point, yaw: float) -> Any:
        """A post with a lever on its -Y side. All of it can be used."""
        shape = Shape(self.wood)
        shape.tint = (0.75, 0.72, 0.7)
        shape.beam((0, 0, -0.2), (0, 0, 1.6), 0.24, 0.2)
        shape.material, shape.tint = self.iron, palette.WHITE
        shape.box((0, -0.12, 1.2), (0.34, 0.05, 0.55))
        shape.box((0, 0, 1.62), (0.3, 0.26, 0.05))
        shape.tube([(-0.08, -0.16, 1.15), (0.08, -0.16, 1.15)], 0.07, 8)
        shape.tube([(0, -0.15, 1.15), (0, -0.38, 1.48)], 0.022)
        shape.material, shape.tint = self.glow, (1, 0.55, 0.06)
        shape.ball((0, -0.4, 1.51), (0.07, 0.07, 0.07))
        made = shape.add(name)
        made.location, made.rotation_euler.z = foot, yaw
        return role(made, sensor="used")

    def leaf(self, name: str, way: int) -> Any:
        """Half the gate, which reaches from its hinge, at the origin, along X times `way`."""
        shape, boards = Shape(self.wood), 6
        edges = [(GATE_RADIUS - 0.01) * k / boards for k in range(boards + 1)]
        for k, ends in enumerate(pairwise(edges)):
            left, right = sorted(way * end for end in ends)
            bed = [(left, -0.06), (right, -0.06), (right, 0.06), (left, 0.06)]
            arch = [math.sqrt(abs(x) * (2 * GATE_RADIUS - abs(x))) for x, _ in bed]
            top = [(*at, GATE_SPRING + rise) for at, rise in zip(bed, arch, strict=True)]
            shape.tint = palette.shade((0.85, 0.74, 0.66), 1 - 0.16 * (k % 2))
            shape.solid([(*at, 0.03) for at in bed], top, 1.6)
        shape.material, shape.tint = self.iron, palette.WHITE
        for z in (0.5, 1.75, 2.9):
            shape.box((way * 0.82, 0, z), (1.64, 0.15, 0.14))
            for x in edges[1:-1]:
                shape.box((way * x, 0, z), (0.05, 0.19, 0.05), (0, math.pi / 4, 0))
        return shape.add(name)

    def gate(self) -> None:
        outer = self.lever("Outer gate lever", FLOOR + Vector((2.3, -10.72, 0)), 0)
        inner = self.lever("Inner gate lever", FLOOR + Vector((2.9, -9.35, 0)), math.pi)
        either = empty(
            "Either gate lever",
            FLOOR + Vector((2.6, -10, 2.5)),
            controller="or",
            input=outer,
            input_2=inner,
        )
        for side, way in (("West", 1), ("East", -1)):
            leaf = self.leaf(f"{side} gate", way)
            leaf.location = FLOOR + Vector((-way * GATE_RADIUS, -9.6, 0))
            opener = empty(f"Open {side.lower()} gate", leaf.location, way * math.pi / 2)
            role(opener, actuator="move", input=either, target=leaf, seconds=1.5, wait=8.0)

    def lift(self) -> None:
        """It is open to the west, to walk on by, and to the north, where the gallery is."""
        deck = Shape(self.wood)
        for k in range(6):
            deck.tint = palette.shade(palette.WHITE, 1 - 0.15 * (k % 2))
            deck.box(((k - 2.5) * 0.36, 0, -0.1), (0.36, 2.2, 0.2), metres=1.2)
        deck.tint = (0.95, 0.3, 0.25)
        rail = [Vector((x, y, 0)) for x, y in ((-1, -1.02), (1, -1.02), (1, 1.02))]
        for at in rail:
            deck.beam(at, at + UP * 1.1, 0.11, 0.11)
        for start, end in pairwise(rail):
            for z in (0.5, 1.0):
                deck.beam(start + UP * z, end + UP * z, 0.07, 0.09)
        platform = deck.add("Lift")
        platform.location = DECK

        frame, top = Shape(self.wood), LIFT_RISE + 2.7
        frame.tint = (0.75, 0.72, 0.7)
        posts = [Vector((x, y, 0)) for x, y in ((-1.3, 1), (-1.3, -1.3), (1.3, -1.3), (1.3, 1))]
        levels = [2.7 + (LIFT_RISE * k / 4) for k in range(5)]
        for at in posts:
            frame.beam(at - UP * 0.6, at + UP * (top + 0.2), 0.22, 0.22)
        for start, end in pairwise(posts):
            for z in levels:
                frame.beam(start + UP * z, end + UP * z, 0.14, 0.16)
            for k, (low, high) in enumerate(pairwise(levels[:-1])):
                a, b = (start, end) if k % 2 else (end, start)
                frame.beam(a + UP * low, b + UP * high, 0.1, 0.1)
        frame.material, frame.tint = self.iron, palette.WHITE
        frame.tube([(-1.5, 0, top + 0.2), (1.5, 0, top + 0.2)], 0.12, 8)
        for x in (-1.14, 1.14):
            frame.tube([(x - 0.04, 0, top + 0.2), (x + 0.04, 0, top + 0.2)], 0.45, 12)
        frame.add("Lift frame").location = DECK

        lower = self.lever("Lower lift lever", DECK + Vector((0, 1.62, -0.1)), 0)
        upper = self.lever("Upper lift lever", BEACON + Vector((1.35, -2.9, 12)), -math.pi / 2)
        hoist = empty("Raise lift", DECK + UP * LIFT_RISE, actuator="move", target=platform)
        role(hoist, input=lower, input_2=upper, seconds=5.0, wait=9.0)

    def flask(self) -> None:
        shape = Shape(self.glow)
        shape.tint = (0.9, 0.03, 0.05)
        shape.lathe([(0.08, -0.25), (0.17, -0.19), (0.2, -0.08), (0.16, 0.03), (0.06, 0.1)], 12)
        shape.retint(lambda at, tint: palette.blend((0.35, 0, 0.02), tint, at.z * 4 + 1))
        shape.tint = (0.75, 0.8, 0.8)
        shape.lathe([(0.06, 0.1), (0.05, 0.18), (0.075, 0.2)], 12)
        shape.tint = (0.3, 0.16, 0.06)
        shape.lathe([(0.045, 0.2), (0.055, 0.26)], 8)
        made = shape.add("Health flask")
        made.location = FLOOR + Vector((1, 6.4, PODIUM + 0.9))
        role(made, pickup=True, amount=50.0)


def add_characters(island: Island) -> None:
    start, end = (island.ground(x, y, 0.05) for x, y in PATROL)
    empty("Guard", start, math.pi / 2, character="guard", target=empty("End of patrol", end))
    beside = Vector(SPAWN) + Vector((-3, 3, 0))
    empty("Guide", beside, math.radians(-135), character="guide", text="\n".join(GUIDE_LINES))


def add_logic(island: Island) -> None:
    workshop = Workshop()
    workshop.gate()
    workshop.lift()
    workshop.flask()
    add_characters(island)
