"""A stylised tank: a node hierarchy, instanced and mirrored meshes, an embedded texture."""
import math
import tempfile
from pathlib import Path
from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from . import export, scene, textures
from .shapes import MeshBuilder, ball, lathe, oval, place

TILE = 3.0  # Metres per repeat of the camouflage.
FORWARD = (0, -1, 0)
HULL_HEIGHT = 0.5  # Of the hull's origin, level with the axles.
AXLES = (-1.52, -0.76, 0, 0.76, 1.52)
WHEEL_RADIUS = 0.36


class Materials(NamedTuple):
    camouflage: bpy.types.Material
    steel: bpy.types.Material
    rubber: bpy.types.Material
    headlight: bpy.types.Material


def _hull(materials: Materials) -> bpy.types.Mesh:
    mesh = MeshBuilder(TILE)
    profile = [(-1.5, -0.18), (1.6, -0.18), (1.9, 0.3), (1.75, 0.8), (-1.05, 0.8), (-1.98, 0.28)]
    mesh.loft(materials.camouflage, [[(x, y * scale, 0.3 + (z - 0.3) * scale) for y, z in profile]
                                     for x, scale in ((-0.88, 0.88), (-0.78, 1), (0.78, 1), (0.88, 0.88))])
    fender = [(-2.1, 0.3), (-1.78, 0.62), (1.78, 0.62), (2.1, 0.3), (2.05, 0.27), (1.75, 0.55), (-1.75, 0.55),
              (-2.05, 0.27)]
    for side in (-1, 1):
        mesh.prism(materials.camouflage, [(side * 0.8, y, z) for y, z in fender], (side * 0.66, 0, 0))
        lamp = (side * 0.55, -1.45, 0.66)
        mesh.loft(materials.steel, place(lathe([(0.07, -0.15), (0.15, 0), (0.15, 0.2)], 12), lamp, FORWARD))
        mesh.loft(materials.headlight, place(lathe([(0.125, 0.2), (0.1, 0.24), (0.04, 0.26)], 12), lamp, FORWARD))
        pipe = lathe([(0.08, 0), (0.08, 0.4), (0.055, 0.4), (0.055, 0.2)], 12)
        mesh.loft(materials.steel, place(pipe, (side * 0.45, 1.7, 0.45), (0, 1, 0.5)))
    for slat in range(4):
        mesh.box(materials.steel, (0, 1.2 + 0.13 * slat, 0.82), (1.1, 0.07, 0.05))
    mesh.box(materials.camouflage, (1.16, 1.1, 0.74), (0.42, 0.85, 0.24))
    drum = lathe([(0.16, 0), (0.19, 0.03), (0.19, 0.72), (0.16, 0.75)], 12)
    mesh.loft(materials.steel, place(drum, (-1.16, 1.55, 0.8), FORWARD))
    return mesh.build("Hull", 32)


def _turret(materials: Materials) -> bpy.types.Mesh:
    mesh = MeshBuilder(TILE)
    mesh.loft(materials.steel, lathe([(0.68, 0), (0.68, 0.1)], 16))
    mesh.loft(materials.camouflage, [oval(0.8 * scale, 0.98 * scale, z, 16, 3, 0.08) for scale, z in
                                     ((0.88, 0.1), (1, 0.26), (0.84, 0.7), (0.7, 0.8))])
    hatch = (0.2, 0.25, 0.8)
    mesh.loft(materials.camouflage, place(lathe([(0.31, 0), (0.29, 0.13)], 12), hatch))
    mesh.loft(materials.steel, place(lathe([(0.26, 0.13), (0.24, 0.18), (0.1, 0.22)], 12), hatch))
    mesh.box(materials.steel, (-0.28, -0.3, 0.85), (0.22, 0.16, 0.12))
    aerial = (-0.38, 0.55, 0.78)
    mesh.loft(materials.steel, place(lathe([(0.05, 0), (0.018, 0.14), (0.012, 0.8)], 6), aerial))
    mesh.loft(materials.rubber, place(ball(0.04, 6, 4), Vector(aerial) + Vector((0, 0, 0.8))))
    return mesh.build("Turret")


def _barrel(materials: Materials) -> bpy.types.Mesh:
    mesh = MeshBuilder(TILE)
    sleeve = lathe([(0.27, -0.15), (0.27, 0.2), (0.17, 0.34), (0.15, 0.85)], 12)
    tube = lathe([(0.11, 0.85), (0.1, 1.65), (0.16, 1.7), (0.16, 1.98), (0.09, 2), (0.09, 1.72)], 12)
    mesh.loft(materials.camouflage, place(sleeve, (0, 0, 0), FORWARD))
    mesh.loft(materials.steel, place(tube, (0, 0, 0), FORWARD))
    return mesh.build("Barrel")


def _track(materials: Materials) -> bpy.types.Mesh:
    """Links around two straights and two half circles, with one lying flat on the ground."""
    mesh = MeshBuilder()
    radius, straight, links = WHEEL_RADIUS + 0.04, 2 * AXLES[-1], 18
    pitch = (straight + math.pi * radius) / links
    for half in (0, math.pi):
        for link in range(links):
            travelled = link * pitch
            frame = (Matrix.Rotation(half, 4, "X") @ Matrix.Translation((0, min(travelled, straight) - AXLES[-1], 0))
                     @ Matrix.Rotation(max(travelled - straight, 0) / radius, 4, "X"))
            mesh.box(materials.rubber, (0, 0, -radius), (0.5, pitch * 1.08, 0.08), frame)
            mesh.box(materials.steel, (0, 0, 0.035 - HULL_HEIGHT), (0.54, pitch * 0.45, 0.07), frame)
    return mesh.build("Track")


def _wheel(materials: Materials) -> bpy.types.Mesh:
    """The hub is on the +X face only, so a wrong mirror shows."""
    mesh = MeshBuilder(TILE)
    for material, profile in [
            (materials.rubber, [(WHEEL_RADIUS, -0.18), (WHEEL_RADIUS, 0.15), (0.31, 0.19)]),
            (materials.camouflage, [(0.29, 0.19), (0.27, 0.23), (0.22, 0.2)]),
            (materials.steel, [(0.11, 0.2), (0.1, 0.27), (0.05, 0.29)])]:
        mesh.loft(material, place(lathe(profile, 16), (0, 0, 0), (1, 0, 0)))
    return mesh.build("Wheel")


def _assemble(materials: Materials) -> None:
    hull = scene.add_object("Hull", _hull(materials), location=(0, 0, HULL_HEIGHT))
    turret = scene.add_object("Turret", _turret(materials), hull, (0, -0.05, 0.8))
    turret.rotation_euler.z = math.radians(-15)
    barrel = scene.add_object("Barrel", _barrel(materials), turret, (0, -0.78, 0.43))
    barrel.rotation_euler.x = math.radians(-8)
    track, wheel = _track(materials), _wheel(materials)
    for name, side in (("Left", 1), ("Right", -1)):
        scene.add_object(f"{name}Track", track, hull, (side * 1.14, 0, 0))
        for number, y in enumerate(AXLES, 1):
            scene.add_object(f"{name}Wheel{number}", wheel, hull, (side * 1.14, y, 0)).scale.x = side


def write(folder: Path) -> None:
    scene.reset()
    with tempfile.TemporaryDirectory() as scratch:
        camouflage = textures.save(Path(scratch) / "Camouflage.png", textures.camouflage(256))
        _assemble(Materials(
            scene.add_material("Camouflage", color_map=camouflage),
            scene.add_material("Steel", (0.3, 0.31, 0.33), roughness=0.4, metallic=1),
            scene.add_material("Rubber", (0.03, 0.03, 0.03), roughness=0.9),
            scene.add_material("Headlight", (1, 0.9, 0.6), roughness=0.2, emission=(1, 0.85, 0.45))))
        export.write_fbx(folder / "Tank.fbx", embed_textures=True)
