"""The robot's texture: the face and chest panel above, and eight strips that wrap around parts below."""
import numpy as np

from .shapes import UvRect
from .textures import Pixels, fill, grid, paint

CELL = 128
WHITE = (0.92, 0.92, 0.89)
ORANGE = (0.97, 0.52, 0.14)
TEAL = (0.13, 0.62, 0.66)
DARK = (0.23, 0.26, 0.31)
RIB = (0.38, 0.42, 0.48)
SCREEN = (0.06, 0.10, 0.17)
GLOW = (0.45, 0.96, 1.0)

FACE: UvRect = (0.01, 0.51, 0.48, 0.48)
PANEL: UvRect = (0.51, 0.51, 0.48, 0.48)

# One colour for each span between two rings of the part; DARK spans are ribbed.
STRIPS = {
    "torso": [TEAL] * 3 + [DARK] * 4 + [TEAL] + [WHITE] * 4,
    "limb": [WHITE] * 3 + [DARK] * 4 + [ORANGE] + [WHITE] * 2 + [DARK],
    "head": [WHITE] * 7 + [TEAL] * 2,
    "foot": [ORANGE] * 4 + [WHITE] * 3,
    "orange": [ORANGE],
    "teal": [TEAL],
    "dark": [DARK],
    "glow": [GLOW],
}


def strip(name: str) -> UvRect:
    """A strip's rectangle, less a margin that keeps filtering from reaching its neighbours."""
    return ((list(STRIPS).index(name) + 0.25) / len(STRIPS), 4 / (2 * CELL), 0.5 / len(STRIPS), 120 / (2 * CELL))


def _face() -> Pixels:
    u, v = grid(CELL)
    x, y = (u - 0.5) * 1.5, v - 0.5  # The screen is half as wide again as it is tall.
    pixels = fill(CELL, SCREEN)
    angle = np.clip(np.arctan2(x, 0.03 - y), -0.75, 0.75)
    paint(pixels, GLOW, (0.03 - np.hypot(x - 0.32 * np.sin(angle), y - 0.03 + 0.32 * np.cos(angle))) * CELL)
    paint(pixels, (0.95, 0.45, 0.5), (0.07 - np.hypot((np.abs(x) - 0.48) * 0.75, y + 0.17)) * 40)
    return pixels


def _panel() -> Pixels:
    u, v = grid(CELL)
    x, y = (u - 0.5) * 1.5, v - 0.5
    pixels = fill(CELL, SCREEN)
    for index, color in enumerate((ORANGE, (1.0, 0.85, 0.3), GLOW)):
        paint(pixels, color, (0.11 - np.hypot(x - 0.36 * (index - 1), y - 0.18)) * CELL)
    for index in range(5):
        bar = np.minimum(0.075 - np.abs(x - 0.2 * (index - 2)), 0.1 - np.abs(y + 0.18))
        paint(pixels, (0.4, 0.9, 0.5) if index < 4 else RIB, bar * CELL)
    return pixels


def pixels() -> Pixels:
    image = fill(2 * CELL, WHITE)
    image[CELL:, :CELL] = _face()
    image[CELL:, CELL:] = _panel()
    width = 2 * CELL // len(STRIPS)
    for column, spans in enumerate(STRIPS.values()):
        for row in range(CELL):
            color = spans[min(max(int((row - 3.5) / 120 * len(spans)), 0), len(spans) - 1)]
            image[row, column * width:(column + 1) * width] = RIB if color == DARK and row % 10 < 3 else color
    return image
