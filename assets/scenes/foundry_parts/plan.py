"""The foundry's measures. They describe the red half, in the west: the blue one is that, turned."""

import math
from dataclasses import dataclass

from mathutils import Vector

from ...kit.objects import Point
from ...kit.palette import Colour

WALL = 1.0
# The height of the walkways, and of the ceilings.
UPPER = 4.0
HALL_HEIGHT, BASE_HEIGHT, MILL_HEIGHT, LOCKER_HEIGHT = 12.5, 8.0, 6.0, 4.5
# The hall has five bays. These are their middles, and the trusses between them.
BAYS = (-10.4, -5.2, 0.0, 5.2, 10.4)
TRUSSES = (-7.8, -2.6, 2.6, 7.8)
PLATFORM_RADIUS = 3.2
FURNACE = Vector((-7.8, -9.3, 0))
# The furnace's -Y looks at the middle of the hall.
FURNACE_YAW = math.atan2(-FURNACE.x, FURNACE.y)
FLAG = (-23.0, 0.0, 0.0)
STORE = (-20.0, 13.0, 0.0)
# All motion repeats within this many frames, at 24 a second.
FRAMES = 384


@dataclass(frozen=True)
class Team:
    name: str
    yaw: float
    paint: Colour
    glow: Colour

    def place(self, at: Point) -> Vector:
        """This team's counterpart of a place in the red half."""
        way = round(math.cos(self.yaw))
        return Vector((at[0] * way, at[1] * way, at[2]))


RED = Team("Red", 0, (0.55, 0.028, 0.025), (1, 0.022, 0.016))
BLUE = Team("Blue", math.pi, (0.03, 0.19, 0.7), (0.02, 0.16, 1))
TEAMS = (RED, BLUE)
