"""A skinned robot with a blend shape and a rigid prop, and a separate file with one more take for it."""
from pathlib import Path
from typing import Callable, Sequence

import bpy
from mathutils import Matrix, Vector

from . import atlas, clips, export, scene, textures
from .shapes import MeshBuilder, Point, Ring, UvRect, ball, lathe, oval, place
from .skeleton import BONES, SIDES, add_armature

FORWARD = (0, -1, 0)
EYE_HEIGHT = 1.535
BLEND_RADIUS = 0.06  # Weights fade from one bone to the next within this distance of their joint.


def _chain_weights(point: Vector, chain: Sequence[str]) -> dict[str, float]:
    weights = {chain[0]: 1.0}
    for parent, child in zip(chain, chain[1:]):
        bone = BONES[child]
        radius = BLEND_RADIUS / 2 if child.endswith("Toes") else BLEND_RADIUS
        past_joint = (point - bone.head).dot((bone.tail - bone.head).normalized())
        weights[child] = weights[parent] * clips.smoothstep(-radius, radius, past_joint)
        weights[parent] -= weights[child]
    return {name: weight for name, weight in weights.items() if weight > 1e-4}


def _front_projection(rect: UvRect, height: float, half_x: float, half_z: float) -> Callable[[Vector], Point]:
    return lambda point: (rect[0] + rect[2] * (0.5 + point.x / half_x / 2),
                          rect[1] + rect[3] * (0.5 + (point.z - height) / half_z / 2))


class Body:
    """The skinned mesh, built part by part. Ring counts match the spans of atlas.STRIPS."""

    def __init__(self, material: bpy.types.Material) -> None:
        self._material = material
        self._mesh = MeshBuilder()
        self._parts: list[tuple[range, Sequence[str]]] = []
        self._eyes: list[int] = []
        self._add_torso()
        self._add_head()
        for side, _ in SIDES:
            self._add_arm(side)
            self._add_leg(side)

    def attach(self, rig: bpy.types.Object) -> bpy.types.Object:
        body = scene.add_object("Body", self._mesh.build("Body", 55), rig)
        body.modifiers.new("Skin", "ARMATURE").object = rig
        groups = {name: body.vertex_groups.new(name=name) for name in BONES}
        for vertices, chain in self._parts:
            for vertex in vertices:
                for name, weight in _chain_weights(self._mesh.points[vertex], chain).items():
                    groups[name].add([vertex], weight, "REPLACE")
        body.shape_key_add(name="Basis")
        blink = body.shape_key_add(name="Blink")
        for vertex in self._eyes:
            position = blink.data[vertex].co
            position.z = EYE_HEIGHT - 0.01 + (position.z - EYE_HEIGHT) * 0.12
        return body

    def _add(self, strip: str, rings: Sequence[Ring], *chain: str) -> range:
        vertices = self._mesh.loft(self._material, rings, atlas.strip(strip))
        self._parts.append((vertices, chain))
        return vertices

    def _add_screen(self, rect: UvRect, y: float, z: float, half_x: float, half_z: float, bone: str) -> None:
        rings = [oval(half_x * scale, half_z * scale, depth, 24, 4) for scale, depth in ((1, -0.05), (0.96, 0))]
        projection = _front_projection(rect, z, half_x, half_z)
        vertices = self._mesh.loft(self._material, place(rings, (0, y, z), FORWARD), uv_of=projection)
        self._parts.append((vertices, [bone]))

    def _add_torso(self) -> None:
        sections = [(0.09, 0.06, 0.755), (0.165, 0.105, 0.8), (0.175, 0.115, 0.87), (0.14, 0.1, 0.91),
                    (0.12, 0.088, 0.94), (0.115, 0.085, 0.97), (0.12, 0.088, 1), (0.13, 0.095, 1.03),
                    (0.17, 0.12, 1.06), (0.195, 0.135, 1.13), (0.205, 0.135, 1.23), (0.18, 0.115, 1.285),
                    (0.1, 0.07, 1.305)]
        self._add("torso", [oval(x, y, z, 16, 3) for x, y, z in sections], "Hips", "Spine", "Chest")
        self._add_screen(atlas.PANEL, -0.145, 1.185, 0.093, 0.062, "Chest")
        pack = [oval(0.12 * scale, 0.06 * scale, z, 12, 4, 0.15) for scale, z in
                ((0.8, 1.1), (1, 1.12), (1, 1.24), (0.8, 1.26))]
        self._add("orange", pack, "Chest")
        self._add("dark", lathe([(0.055, 1.29), (0.05, 1.33), (0.055, 1.38)], 12), "Neck")

    def _add_head(self) -> None:
        sections = [(0.55, 1.35), (0.82, 1.362), (0.95, 1.39), (1, 1.43), (1, 1.51), (1, 1.59), (0.95, 1.635),
                    (0.82, 1.668), (0.6, 1.69), (0.25, 1.7)]
        self._add("head", [oval(0.205 * scale, 0.16 * scale, z, 24, 4) for scale, z in sections], "Head")
        self._add_screen(atlas.FACE, -0.168, 1.512, 0.153, 0.102, "Head")
        for _, sign in SIDES:
            ear = lathe([(0.07, 0), (0.068, 0.035), (0.045, 0.052)], 12)
            self._add("orange", place(ear, (sign * 0.195, 0, 1.51), (sign, 0, 0)), "Head")
            eye = [oval(0.026 * scale, 0.036 * scale, depth, 12) for scale, depth in ((1, 0), (0.8, 0.007))]
            self._eyes += self._add("glow", place(eye, (sign * 0.062, -0.167, EYE_HEIGHT), FORWARD), "Head")

    def _add_limb(self, upper: str, lower: str, girth: float) -> None:
        """One tube over both bones, with a ribbed hose across the joint."""
        root, joint, end = BONES[upper].head, BONES[lower].head, BONES[lower].tail
        above, below = (joint - root).length, (end - joint).length
        profile = [(0.8, -above), (1, 0.06 - above), (0.95, -0.075), (0.7, -0.055), (0.7, -0.028), (0.7, 0),
                   (0.7, 0.028), (0.7, 0.055), (1.02, 0.08), (1.15, below - 0.06), (0.95, below - 0.025),
                   (0.5, below + 0.02)]
        # Built hanging down, since the shortest arc onto a straight-down axis is undefined.
        rings = [oval(girth * radius, girth * radius, -z, 12)[::-1] for radius, z in profile]
        self._add("limb", place(rings, joint, root - joint), upper, lower)

    def _add_arm(self, side: str) -> None:
        self._add("teal", place(ball(0.075), BONES[f"{side}UpperArm"].head), f"{side}Shoulder")
        self._add_limb(f"{side}UpperArm", f"{side}LowerArm", 0.05)
        hand = BONES[f"{side}Hand"]
        along = (hand.tail - hand.head).normalized()
        mitten = [oval(0.034 * scale, 0.056 * scale, z, 12, 2.5) for scale, z in
                  ((0.45, -0.135), (0.88, -0.11), (1, -0.06), (0.9, -0.02), (0.6, 0))]
        self._add("orange", place(mitten, hand.head, -along), f"{side}Hand")
        thumb = lathe([(0.022, 0), (0.02, 0.055), (0.01, 0.07)], 8)
        knuckle = hand.head + along * 0.03 + Vector(FORWARD) * 0.03
        self._add("orange", place(thumb, knuckle, along + Vector(FORWARD) * 1.4), f"{side}Hand")

    def _add_leg(self, side: str) -> None:
        self._add_limb(f"{side}UpperLeg", f"{side}LowerLeg", 0.07)
        sections = [(0.055, 0.08, 0.085), (0.075, 0.12, 0.06), (0.08, 0.13, -0.02), (0.08, 0.11, -0.08),
                    (0.08, 0.098, -0.11), (0.077, 0.088, -0.14), (0.066, 0.07, -0.18), (0.042, 0.04, -0.2)]
        boot = [oval(half_width, height / 2, -y, 12, 3.5, height / 2) for half_width, height, y in sections]
        origin = (BONES[f"{side}Foot"].head.x, 0, 0)
        self._add("foot", place(boot, origin, FORWARD), f"{side}Foot", f"{side}Toes")


def _add_antenna(rig: bpy.types.Object, material: bpy.types.Material) -> None:
    mesh = MeshBuilder()
    mesh.loft(material, lathe([(0.026, 0), (0.009, 0.025), (0.007, 0.085)], 8), atlas.strip("dark"))
    mesh.loft(material, place(ball(0.026, 10, 5), (0, 0, 0.1)), atlas.strip("orange"))
    antenna = scene.add_object("Antenna", mesh.build("Antenna", 55), rig)
    antenna.parent_type = "BONE"
    antenna.parent_bone = "Head"
    bpy.context.view_layer.update()
    antenna.matrix_world = Matrix.Translation((0.07, 0, 1.685)) @ Matrix.Rotation(0.25, 4, "Y")


def write_character(folder: Path) -> None:
    scene.reset()
    texture = textures.save(folder / "textures" / "Robot.png", atlas.pixels())
    material = scene.add_material("RobotPaint", roughness=0.45, color_map=texture)
    rig = add_armature()
    body = Body(material).attach(rig)
    _add_antenna(rig, material)
    clips.add_take(rig, "Idle", clips.idle, start=10, frames=60)
    clips.add_take(rig, "Walk", clips.walk, start=100, frames=30)
    # The exporter bakes a take by playing the scene over its strip, so keys within Idle's frames join that take.
    blink = body.data.shape_keys.key_blocks["Blink"]
    for frame, value in ((46, 0), (49, 1), (50, 1), (54, 0)):
        blink.value = value
        blink.keyframe_insert("value", frame=frame)
    bpy.context.scene.frame_set(0)
    export.write_fbx(folder / "Robot.fbx")


def write_clips(folder: Path) -> None:
    """Writes a file for each further take, with the skeleton alone."""
    for stem, clip, frames in (("Wave", clips.wave, 60), ("Run", clips.run, 20), ("Attack", clips.attack, 24)):
        scene.reset()
        clips.add_take(add_armature(), "Take 001", clip, start=10, frames=frames)
        bpy.context.scene.frame_set(0)
        export.write_fbx(folder / f"{stem}.fbx")
