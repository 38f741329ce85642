"""A brick cottage with a gabled wing: static, several objects, normal-mapped."""
import math
from pathlib import Path
from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from . import export, scene, textures
from .shapes import MeshBuilder, ball, lathe, place

TILE = 2.0  # Metres per repeat of the brick and roof textures.
FLOOR = 0.36
EAVES = 2.9


class Materials(NamedTuple):
    brick: bpy.types.Material
    tiles: bpy.types.Material
    stone: bpy.types.Material
    wood: bpy.types.Material
    trim: bpy.types.Material
    glass: bpy.types.Material


def _materials(folder: Path) -> Materials:
    def bumpy(name: str, color: textures.Pixels, height: textures.Pixels) -> bpy.types.Material:
        normals = textures.normal_map(height, TILE)
        return scene.add_material(name, color_map=textures.save(folder / f"{name}.png", color),
                                  normal_map=textures.save(folder / f"{name}_normal.png", normals))

    stone, _ = textures.masonry(128, 4, 8, (0.60, 0.59, 0.55), (0.40, 0.39, 0.37))
    return Materials(
        bumpy("Brick", *textures.masonry(256, 6, 16, (0.70, 0.37, 0.26), (0.80, 0.75, 0.66))),
        bumpy("RoofTiles", *textures.roof_tiles(256)),
        scene.add_material("Stone", color_map=textures.save(folder / "Stone.png", stone)),
        scene.add_material("Wood", color_map=textures.save(folder / "Wood.png", textures.planks(128))),
        scene.add_material("Trim", (0.85, 0.82, 0.74), roughness=0.6),
        scene.add_material("Glass", (0.06, 0.15, 0.24), roughness=0.1))


def _facing(x: float, y: float, z: float, degrees: float = 0) -> Matrix:
    """A frame whose -Y points out of a wall: 0 is the front, 90 the +X side."""
    return Matrix.Translation((x, y, z)) @ Matrix.Rotation(math.radians(degrees), 4, "Z")


def _walls(materials: Materials) -> MeshBuilder:
    mesh = MeshBuilder(TILE)
    mesh.prism(materials.brick, [(-3.2, -1.8, FLOOR), (-3.2, 2, FLOOR), (-3.2, 2, EAVES), (-3.2, 0, EAVES + 2),
                                 (-3.2, -1.8, EAVES + 0.2)], (6.4, 0, 0))
    # The doorway is a notch in the front wall, which makes that wall a concave n-gon.
    front = [(-3.2, FLOOR), (0.3, FLOOR), (0.3, 2.4), (1.3, 2.4), (1.3, FLOOR), (3.2, FLOOR), (3.2, EAVES)]
    lower = [(x, -2, z) for x, z in front] + [(-3.2, -2, EAVES)]
    mesh.loft(materials.brick, [[(x, -1.8, z + 0.2 * (z == EAVES)) for x, _, z in lower], lower])
    wing = [(-2.9, FLOOR), (-0.3, FLOOR), (-0.3, EAVES), (-1.6, EAVES + 1.3), (-2.9, EAVES)]
    mesh.prism(materials.brick, [(x, -3.4, z) for x, z in wing], (0, 2.6, 0))
    return mesh


def _foundation(materials: Materials) -> MeshBuilder:
    mesh = MeshBuilder(TILE)
    plan = [(-3.3, 2.1), (-3.3, -2.1), (-3, -2.1), (-3, -3.5), (-0.2, -3.5), (-0.2, -2.1), (3.3, -2.1), (3.3, 2.1)]
    mesh.prism(materials.stone, [(x, y, 0) for x, y in plan], (0, 0, FLOOR))
    return mesh


def _roof(materials: Materials) -> MeshBuilder:
    mesh = MeshBuilder(TILE)

    def gable(ridge: Matrix, span: float, length: float) -> None:
        """Two slopes at 45 degrees, running from the frame's origin along its +Y."""
        def along(distance: float) -> Vector:
            return ridge.to_3x3() @ Vector((0, distance, 0))

        chevron = [(0, 0.14), (span, 0.14 - span), (span, -span), (0, 0), (-span, -span), (-span, 0.14 - span)]
        mesh.prism(materials.tiles, [ridge @ Vector((x, 0, z)) for x, z in chevron], along(length))
        for y in (-0.07, length):
            mesh.prism(materials.trim, [ridge @ Vector((x, y, z + (0.03 if index in (0, 1, 5) else -0.12)))
                                        for index, (x, z) in enumerate(chevron)], along(0.07))
        cap = lathe([(0.1, -0.1), (0.1, length + 0.1)], 6)
        mesh.loft(materials.stone, place(cap, ridge @ Vector((0, 0, 0.12)), along(1)))

    gable(_facing(3.5, 0, EAVES + 2, 90), 2.3, 7)
    gable(_facing(-1.6, -3.7, EAVES + 1.3), 1.55, 3.4)
    return mesh


def _chimney(materials: Materials) -> MeshBuilder:
    mesh = MeshBuilder(TILE)
    mesh.box(materials.brick, (2, 0.55, 4.75), (0.9, 0.7, 1.7))
    mesh.box(materials.stone, (2, 0.55, 5.67), (1.06, 0.86, 0.14))
    for x, height in ((1.8, 0.42), (2.22, 0.3)):
        pot = lathe([(0.15, 0), (0.12, height), (0.09, height), (0.09, 0.05)], 12)
        mesh.loft(materials.trim, place(pot, (x, 0.55, 5.74)))
    return mesh


def _door(materials: Materials) -> MeshBuilder:
    mesh = MeshBuilder()
    frame = _facing(0.8, -2, FLOOR)
    mesh.box(materials.wood, (0, 0.14, 1.02), (1, 0.08, 2.04), frame)
    mesh.box(materials.trim, (0, 0.03, 2.08), (1.3, 0.2, 0.14), frame)
    for x in (-0.52, 0.52):
        mesh.box(materials.trim, (x, 0.04, 1.005), (0.1, 0.16, 2.01), frame)
    mesh.box(materials.trim, (0, 0.1, 1.5), (0.42, 0.03, 0.42), frame)
    mesh.box(materials.glass, (0, 0.1, 1.5), (0.32, 0.05, 0.32), frame)
    mesh.loft(materials.trim, place(ball(0.05, 8, 4), frame @ Vector((0.34, 0.06, 0.98))))
    return mesh


def _windows(materials: Materials) -> MeshBuilder:
    mesh = MeshBuilder()
    for frame, width, height, shutters in [
            (_facing(-1.6, -3.4, 1.7), 1.1, 1.1, True), (_facing(-1.6, -3.4, 3.15), 0.45, 0.5, False),
            (_facing(2.3, -2, 1.7), 0.9, 1, False), (_facing(3.2, 0, 1.7, 90), 1.1, 1.1, True),
            (_facing(3.2, 0, 3.55, 90), 0.6, 0.7, False), (_facing(-3.2, 0.3, 1.7, -90), 1.1, 1.1, True),
            (_facing(1.5, 2, 1.7, 180), 1.1, 1, True), (_facing(-1.6, 2, 1.8, 180), 0.7, 0.8, False)]:
        mesh.box(materials.glass, (0, -0.01, 0), (width, 0.02, height), frame)
        mesh.box(materials.stone, (0, -0.08, -height / 2 - 0.09), (width + 0.26, 0.16, 0.1), frame)
        for step in (-1, 0, 1):
            bar, depth = (0.08, 0.08) if step else (0.04, 0.04)
            mesh.box(materials.trim, (step * width / 2, -depth / 2, 0), (bar, depth, height), frame)
            mesh.box(materials.trim, (0, -depth * 0.6, step * height / 2), (width + 0.1 * abs(step), depth * 1.2, bar),
                     frame)
            if step and shutters:
                mesh.box(materials.wood, (step * (width / 2 + 0.26), -0.025, 0), (0.4, 0.05, height + 0.06), frame)
    return mesh


def _steps(materials: Materials) -> MeshBuilder:
    mesh = MeshBuilder(TILE)
    stairs = [(-2.1, 0), (-2.95, 0), (-2.95, 0.16), (-2.6, 0.16), (-2.6, 0.32), (-2.1, 0.32)]
    mesh.prism(materials.stone, [(0.1, y, z) for y, z in stairs], (1.4, 0, 0))
    return mesh


def write(folder: Path) -> None:
    scene.reset()
    materials = _materials(folder / "textures")
    for name, part in [("Foundation", _foundation), ("Walls", _walls), ("Roof", _roof), ("Chimney", _chimney),
                       ("Door", _door), ("Windows", _windows), ("Steps", _steps)]:
        scene.add_object(name, part(materials).build(name))
    export.write_obj(folder / "House.obj")
