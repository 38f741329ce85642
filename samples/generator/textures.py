"""Procedural textures. Arrays are indexed [v, u], bottom row first, and colours are sRGB in 0..1."""
import struct
import zlib
from pathlib import Path
from typing import Sequence

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float64]


def save(path: Path, pixels: Pixels) -> Path:
    """Writes an 8-bit RGB PNG file."""
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = np.rint(np.clip(pixels[::-1], 0, 1) * 255).astype(np.uint8)
    rows[:, 1:] = np.diff(rows, axis=1)  # PNG filter 1, "Sub".
    header = struct.pack(">IIBBBBB", rows.shape[1], rows.shape[0], 8, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\1" + row.tobytes() for row in rows), 9)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b""))
    return path


def grid(size: int) -> tuple[Pixels, Pixels]:
    """The U and V of each pixel's centre."""
    u, v = np.meshgrid((np.arange(size) + 0.5) / size, (np.arange(size) + 0.5) / size)
    return u, v


def fill(size: int, color: Sequence[float]) -> Pixels:
    return np.full((size, size, 3), color, dtype=np.float64)


def paint(pixels: Pixels, color: Sequence[float], coverage: Pixels) -> None:
    pixels += (np.array(color) - pixels) * np.clip(coverage, 0, 1)[..., None]


def normal_map(height: Pixels, tile: float) -> Pixels:
    """A tangent-space map with green along +V (the OpenGL convention). Height and tile are in metres."""
    slopes = [(np.roll(height, 1, axis) - np.roll(height, -1, axis)) * len(height) / (2 * tile) for axis in (1, 0)]
    normals = np.stack([*slopes, np.ones_like(height)], -1)
    return np.asarray(normals / np.linalg.norm(normals, axis=-1, keepdims=True) / 2 + 0.5)


def _noise(size: int, cells_u: int, cells_v: int, seed: int) -> Pixels:
    """Tileable value noise in -1..1."""
    def weights(cells: int) -> Pixels:
        offset = (np.arange(size)[:, None] * cells / size - np.arange(cells)) % cells
        near = np.clip(1 - np.minimum(offset, cells - offset), 0, 1)
        return np.asarray(near * near * (3 - 2 * near))

    return weights(cells_v) @ np.random.RandomState(seed).uniform(-1, 1, (cells_v, cells_u)) @ weights(cells_u).T


def _courses(size: int, columns: int, rows: int, seed: int) -> tuple[Pixels, Pixels, Pixels]:
    """Staggered cells: the position within the cell, in 0..1 each way, and a value per cell in -1..1."""
    u, v = grid(size)
    row = (v * rows).astype(int)
    along = (u * columns + row % 2 / 2) % columns
    tones = np.random.RandomState(seed).uniform(-1, 1, (rows, columns))
    return np.mod(along, 1), np.mod(v * rows, 1), tones[row, along.astype(int)]


def masonry(size: int, columns: int, rows: int, block: Sequence[float],
            mortar: Sequence[float]) -> tuple[Pixels, Pixels]:
    """The colour and height of a wall in running bond."""
    x, y, tone = _courses(size, columns, rows, 1)
    grain = _noise(size, size // 4, size // 4, 2)
    inset = np.minimum(np.minimum(x, 1 - x) * size / columns, np.minimum(y, 1 - y) * size / rows) + 0.4 * grain
    color = fill(size, block) * (1 + 0.13 * tone + 0.04 * grain + 0.04 * _noise(size, 5, 5, 3))[..., None]
    paint(color, mortar, 1.7 - inset)
    return color, 0.009 * np.clip((inset - 0.6) / 2, 0, 1) + 0.001 * grain


def roof_tiles(size: int) -> tuple[Pixels, Pixels]:
    """The colour and height of overlapping round-ended tiles."""
    x, y, tone = _courses(size, 8, 8, 4)
    above_edge = y - 0.45 * np.abs(2 * x - 1) ** 3
    on_tile = above_edge >= 0
    tone = np.where(on_tile, tone, np.roll(tone, size // 16, 0))
    along = np.where(on_tile, above_edge, y + 1)
    rim = np.clip(np.abs(above_edge) * 9, 0, 1) * np.clip(np.minimum(x, 1 - x) * 18 + ~on_tile, 0, 1)
    shade = (1.1 + 0.12 * tone - 0.25 * along + 0.03 * _noise(size, 32, 32, 5)) * (0.55 + 0.45 * rim)
    return fill(size, (0.31, 0.40, 0.49)) * shade[..., None], 0.016 * (1 - along) + 0.005 * rim


def planks(size: int) -> Pixels:
    u, _ = grid(size)
    gap = np.abs(u * 8 % 1 - 0.5) > 0.44
    shade = 1 + 0.12 * _noise(size, 64, 4, 6) + 0.08 * np.sin(np.floor(u * 8) * 2.4) - 0.35 * gap
    return np.asarray(fill(size, (0.47, 0.30, 0.17)) * shade[..., None])


def camouflage(size: int) -> Pixels:
    color = fill(size, (0.40, 0.47, 0.26))
    for seed, patch in enumerate([(0.68, 0.62, 0.41), (0.22, 0.30, 0.18), (0.36, 0.28, 0.19)]):
        blobs = _noise(size, 5, 7, 10 + seed) + 0.35 * _noise(size, 13, 15, 20 + seed)
        paint(color, patch, (blobs - 0.25 - 0.1 * seed) * 25)
    return color
