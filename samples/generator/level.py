"""A courtyard 12 m across that uses everything in docs/levels.md, and the two props that it places."""
import math
from pathlib import Path
from typing import NamedTuple, Optional, Sequence

import bpy
from mathutils import Matrix, Vector

from . import export, scene, textures
from .additions import Additions, Curve
from .shapes import MeshBuilder, Point, ball, lathe, place

TILE = 2.0  # Metres per repeat of the textures.
TERRACE = 0.8


class Materials(NamedTuple):
    paving: bpy.types.Material
    wall: bpy.types.Material
    stone: bpy.types.Material
    wood: bpy.types.Material
    iron: bpy.types.Material
    clay: bpy.types.Material
    leaves: bpy.types.Material
    water: bpy.types.Material
    flame: bpy.types.Material


def _wood(folder: Path) -> bpy.types.Material:
    return scene.add_material("Wood", color_map=textures.save(folder / "textures/Planks.png", textures.planks(64)))


def _iron() -> bpy.types.Material:
    return scene.add_material("Iron", (0.05, 0.05, 0.06), roughness=0.5)


def _materials(folder: Path) -> Materials:
    def masonry(name: str, columns: int, rows: int, block: Point, mortar: Point) -> bpy.types.Material:
        color, _ = textures.masonry(128, columns, rows, block, mortar)
        return scene.add_material(name, color_map=textures.save(folder / f"textures/{name}.png", color))

    materials = Materials(
        masonry("Paving", 3, 4, (0.62, 0.60, 0.55), (0.40, 0.41, 0.35)),
        masonry("Sandstone", 3, 6, (0.82, 0.68, 0.49), (0.62, 0.52, 0.40)),
        scene.add_material("Marble", (0.74, 0.70, 0.62), roughness=0.6),
        _wood(folder),
        _iron(),
        scene.add_material("Clay", (0.52, 0.17, 0.07)),
        scene.add_material("Leaves", (0.07, 0.22, 0.06)),
        scene.add_material("Water", (0.05, 0.38, 0.55), roughness=0.08, alpha=0.6),
        scene.add_material("Flame", (0.1, 0.03, 0), emission=(1, 0.42, 0.06)))
    materials.paving["footstep"] = "stone"
    materials.paving["friction"] = 0.9
    return materials


def _add(name: str, mesh: MeshBuilder, location: Point = (0, 0, 0),
         parent: Optional[bpy.types.Object] = None) -> bpy.types.Object:
    return scene.add_object(name, mesh.build(name), parent, location)


def _add_collider(name: str, mesh: MeshBuilder, location: Point = (0, 0, 0),
                  parent: Optional[bpy.types.Object] = None) -> None:
    node = _add(name, mesh, location, parent)
    node.data.materials.clear()
    node.display_type = "WIRE"


def _box(material: bpy.types.Material, center: Point, size: Point) -> MeshBuilder:
    mesh = MeshBuilder(TILE)
    mesh.box(material, center, size)
    return mesh


def _turned(material: bpy.types.Material, profile: Sequence[tuple[float, float]], sides: int) -> MeshBuilder:
    mesh = MeshBuilder()
    mesh.loft(material, lathe(profile, sides))
    return mesh


def _ground(materials: Materials) -> None:
    """Godot's names: each suffix once or more."""
    floor = _add("Floor-col", _box(materials.paving, (0, 0, -0.15), (12.8, 12.8, 0.3)))
    floor.data["lightmap_scale"] = 2
    terrace = _box(materials.wall, (0, 4.5, TERRACE / 2 - 0.05), (12, 3, TERRACE - 0.1))
    terrace.box(materials.paving, (0, 4.475, TERRACE - 0.05), (12, 3.05, 0.1))
    _add("Terrace-convcol", terrace)

    steps = MeshBuilder(TILE)
    for step in range(1, 5):
        height = TERRACE * (1 - step / 5)
        steps.box(materials.stone, (0, 3.125 - 0.35 * step, height / 2), (3, 0.35, height))
    _add("Steps", steps)
    slope = MeshBuilder()  # A character glides up this instead of bumping over the steps.
    slope.prism(materials.stone, [(-1.5, 1.2, 0), (-1.5, 2.95, 0), (-1.5, 2.95, TERRACE)], (3, 0, 0))
    _add_collider("StepsSlope-convcolonly", slope)
    ramp = MeshBuilder(TILE)
    ramp.prism(materials.paving, [(4.4, -0.6, 0), (4.4, 2.95, 0), (4.4, 2.95, TERRACE)], (1.6, 0, 0))
    _add("Ramp-convcol", ramp)
    _add_collider("Boundary-colonly", _box(materials.stone, (0, -6.2, 1.5), (12.8, 0.4, 3)))


def _walls(materials: Materials) -> None:
    mesh = MeshBuilder(TILE)
    solid = [((-6.2, 0, 1.4), (0.4, 12, 2.8)), ((6.2, 0, 0.8), (0.4, 12, 1.6)), ((0, 6.2, 2.1), (12.8, 0.4, 4.2))]
    parapets = [((x, -6.2, 0.25), (4.9, 0.4, 0.5)) for x in (-3.95, 3.95)]
    for (x, y, z), (width, depth, height) in solid + parapets:
        mesh.box(materials.wall, (x, y, z), (width, depth, height))
        mesh.box(materials.stone, (x, y, height + 0.06), (width + 0.12, depth + 0.12, 0.12))
    for x in (-1.15, 1.15):
        mesh.box(materials.stone, (x, 5.85, TERRACE + 1.2), (0.3, 0.3, 2.4))
    mesh.box(materials.stone, (0, 5.82, TERRACE + 2.55), (2.9, 0.36, 0.3))
    mesh.box(materials.iron, (0, 5.99, TERRACE + 1.2), (2, 0.02, 2.4))
    _add("Walls", mesh)
    for index, (center, size) in enumerate(solid):
        _add_collider(f"UBX_Walls_{index:02}", _box(materials.stone, (0, 0, 0), size), center)


def _pergola(materials: Materials) -> None:
    mesh = MeshBuilder()
    column = [(0.26, 0), (0.26, 0.14), (0.18, 0.2), (0.15, 2.3), (0.24, 2.42), (0.24, 2.5)]
    cap = [(0.22 * math.sin(angle), 0.22 * (1 - math.cos(angle))) for angle in (0.02, math.pi / 6, math.pi / 3)]
    capsule = cap + [(0.22, 0.22), (0.22, 2.28)] + [(radius, 2.5 - z) for radius, z in reversed(cap)]
    for index, y in enumerate((-4.5, -1.75, 1)):
        mesh.loft(materials.stone, place(lathe(column, 12), (-3.8, y, 0)))
        _add_collider(f"UCP_Pergola_{index:02}", _turned(materials.stone, capsule, 8), (-3.8, y, 0))
    mesh.box(materials.wood, (-3.8, -1.75, 2.59), (0.2, 6.4, 0.18))
    for rafter in range(9):
        mesh.box(materials.wood, (-4.7, -4.55 + 0.7 * rafter, 2.74), (2.7, 0.1, 0.12))
    _add("Pergola", mesh)


def _fountain(materials: Materials) -> None:
    basin = _turned(materials.stone, [(1.25, 0), (1.25, 0.4), (1.33, 0.42), (1.33, 0.52), (1.08, 0.52), (1.08, 0.1)], 8)
    basin.loft(materials.stone, lathe([(0.34, 0.1), (0.17, 0.4), (0.14, 0.9), (0.3, 1.02), (0.3, 1.08)], 12))
    fountain = _add("Fountain", basin, (1.6, -2, 0))
    _add_collider("UCX_Fountain_00", _turned(materials.stone, [(1.33, 0), (1.33, 0.52)], 8), parent=fountain)
    _add("Water", _turned(materials.water, [(1.07, 0.12), (1.07, 0.42)], 8), parent=fountain)
    orb, sphere = MeshBuilder(), MeshBuilder()
    orb.loft(materials.water, ball(0.3, 16, 8))
    sphere.loft(materials.stone, ball(0.3, 12, 7))
    _add_collider("USP_Orb_00", sphere, parent=_add("Orb", orb, (0, 0, 1.36), fountain))


def _plants(materials: Materials) -> None:
    """A cypress in an urn, with three levels of detail."""
    urn = [(0.26, 0), (0.2, 0.08), (0.38, 0.34), (0.42, 0.52), (0.35, 0.68), (0.42, 0.76)]
    tree = [(0.1, 0.76), (0.36, 1), (0.45, 1.35), (0.4, 1.8), (0.24, 2.35), (0.02, 2.8)]
    every, fewer, fewest = range(6), (0, 2, 3, 5), (0, 2, 5)
    group = scene.add_object("Cypress", None, location=(-3.2, 4.9, TERRACE))
    for level, (sides, rings) in enumerate([(20, every), (10, fewer), (5, fewest)]):
        mesh = _turned(materials.clay, [urn[ring] for ring in rings], sides)
        mesh.loft(materials.leaves, lathe([tree[ring] for ring in rings], sides))
        _add(f"Cypress_LOD{level}", mesh, parent=group)


def _gate(materials: Materials, additions: Additions) -> None:
    mesh = _box(materials.wood, (1, 0, 1.2), (2, 0.1, 2.4))
    for z in (0.4, 1.2, 2):
        mesh.box(materials.iron, (1, -0.06, z), (1.96, 0.03, 0.1))
    gate = _add("Gate", mesh, (-1, 5.9, TERRACE))
    scene.add_object("SOCKET_Handle", None, gate, (1.75, -0.1, 1.05))
    gate["hp"] = 30
    gate["mass"] = 12.5
    gate["key"] = "007"
    gate["exit"] = (0.0, 1.5, -8.0)
    gate["waves"] = [2, 3, 5, 8]
    gate["reward"] = {"gold": 25, "item": "map"}
    gate["glow"] = 0.0
    additions.flags["Gate"] = {"locked": True}
    additions.curves.append(Curve("Gate", "glow", [(0, 0), (1, 1), (2, 0)]))


def _aim(node: bpy.types.Object, target: Point) -> None:
    node.rotation_euler = (Vector(target) - node.location).to_track_quat("-Z", "Y").to_euler()


def _lights(materials: Materials, additions: Additions) -> None:
    def add(name: str, kind: str, watts: float, color: Point, location: Point) -> bpy.types.Object:
        light = bpy.data.lights.new(name, kind)
        light.energy, light.color = watts, color
        return scene.add_object(name, light, location=location)

    _aim(add("Sun", "SUN", 3, (1, 0.9, 0.75), (6, -7, 8)), (0, 0, 0))

    brazier = _turned(materials.iron, [(0.25, 0), (0.06, 0.1), (0.06, 0.7), (0.36, 0.95), (0.3, 0.95)], 10)
    brazier.loft(materials.flame, lathe([(0.24, 0.95), (0.17, 1.12), (0.01, 1.4)], 5))
    _add("Brazier-convcol", brazier, (2.6, 4.2, TERRACE))
    fire = add("Fire", "POINT", 40, (1, 0.5, 0.15), (2.6, 4.2, 2.5))
    fire.data.use_custom_distance, fire.data.cutoff_distance = True, 8
    additions.curves.append(Curve("Fire", "energy", [(0, 40), (0.5, 60), (0.8, 30), (1.5, 55), (2, 40)]))

    lamp = add("GateLamp", "SPOT", 120, (0.55, 0.75, 1), (0, 4.6, 4))
    lamp.data.spot_size, lamp.data.spot_blend = math.radians(60), 0.25
    _aim(lamp, (0, 5.4, TERRACE))
    bracket = _box(materials.iron, (0, 5.3, 4.12), (0.06, 1.5, 0.06))
    bracket.loft(materials.iron, place(lathe([(0.16, 0.02), (0.05, 0.16)], 8), lamp.location))
    _add("Bracket", bracket)


def _cameras() -> None:
    def add(name: str, location: Point, near: float, far: float) -> bpy.types.Object:
        camera = bpy.data.cameras.new(name)
        camera.clip_start, camera.clip_end = near, far
        return scene.add_object(name, camera, location=location)

    overview = add("Overview", (5, -13, 6.5), 0.1, 100)
    overview.data.lens = 32
    _aim(overview, (0, -0.5, 0.6))
    bpy.context.scene.camera = overview
    plan = add("Map", (0, 0, 20), 1, 40)
    plan.data.type, plan.data.ortho_scale = "ORTHO", 24


def _markers() -> None:
    spawn = scene.add_object("Spawn", None, location=(-1.5, -4.5, 0))
    spawn.rotation_euler.z = math.pi  # A model faces -Y, so this faces the gate.
    spawn["team"] = "red"
    for name, source, location, degrees in [
            ("Barrel1", "Barrel.glb", (-5.4, 2.3, 0), 0), ("Barrel2", "Barrel.glb", (-4.6, 2.45, 0), 40),
            ("Barrel3", "Barrel.glb", (5.2, 5.3, TERRACE), 0), ("Crate1", "Crate.fbx", (5.3, -5.2, 0), 0),
            ("Crate2", "Crate.fbx", (4.35, -5.3, 0), 15), ("Crate3", "Crate.fbx", (5.25, -5.2, 0.8), 25)]:
        node = scene.add_object(name, None, location=location)
        node.rotation_euler.z = math.radians(degrees)
        node["source"] = f"props/{source}"


def _write_barrel(folder: Path) -> None:
    scene.reset()
    wood, iron = _wood(folder), _iron()
    staves = [(0.29, 0), (0.35, 0.25), (0.37, 0.47), (0.35, 0.7), (0.29, 0.95)]
    mesh = MeshBuilder()
    mesh.loft(wood, lathe(staves + [(0.26, 0.95), (0.26, 0.91)], 14), uv_rect=(0, 0, 2, 1))
    for hoop in ([(0.34, 0.16), (0.356, 0.23)], [(0.356, 0.72), (0.34, 0.79)]):
        mesh.loft(iron, lathe(hoop, 14))
    _add("Barrel", mesh)["mass"] = 40.0
    _add_collider("UCX_Barrel_00", _turned(wood, staves[::2], 8))
    export.write_glb(folder / "props/Barrel.glb")


def _write_crate(folder: Path) -> None:
    scene.reset()
    wood, batten = _wood(folder), scene.add_material("Batten", (0.36, 0.2, 0.08))
    mesh = MeshBuilder()
    mesh.box(wood, (0, 0, 0.4), (0.74, 0.74, 0.74))
    for turn in (Matrix(), Matrix.Rotation(math.pi / 2, 4, "X"), Matrix.Rotation(math.pi / 2, 4, "Y")):
        length = 0.8 if turn == Matrix() else 0.6
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
            mesh.box(batten, (0.35 * x, 0.35 * y, 0), (0.1, 0.1, length), Matrix.Translation((0, 0, 0.4)) @ turn)
    _add("Crate", mesh)
    _add_collider("UBX_Crate_00", _box(wood, (0, 0, 0.4), (0.8, 0.8, 0.8)))
    export.write_fbx(folder / "props/Crate.fbx", embed_textures=True)


def write(folder: Path) -> None:
    _write_barrel(folder)
    _write_crate(folder)
    scene.reset()
    bpy.context.scene["title"] = "The courtyard"
    bpy.context.scene["par_time"] = 42.5
    materials, additions = _materials(folder), Additions(take="Ambience")
    _ground(materials)
    _walls(materials)
    _pergola(materials)
    _fountain(materials)
    _plants(materials)
    _gate(materials, additions)
    _lights(materials, additions)
    _cameras()
    _markers()
    export.write_fbx(folder / "Courtyard.fbx", additions=additions)
    export.write_glb(folder / "Courtyard_glTF.glb", additions)
