"""The robot's bones, in an A pose. Its left is +X."""
import math
from typing import NamedTuple, Optional

import bpy
from mathutils import Vector

from . import scene

SIDES = (("Left", 1), ("Right", -1))
ARM_SPREAD = 30  # Degrees from the vertical.


class Bone(NamedTuple):
    parent: Optional[str]
    head: Vector
    tail: Vector


def _layout() -> dict[str, Bone]:
    bones: dict[str, Bone] = {}

    def chain(parent: Optional[str], prefix: str, names: list[str], joints: list[Vector]) -> None:
        for name, head, tail in zip(names, joints, joints[1:]):
            bones[prefix + name] = Bone(parent, head, tail)
            parent = prefix + name

    chain(None, "", ["Hips", "Spine", "Chest", "Neck", "Head"],
          [Vector((0, 0, z)) for z in (0.84, 0.94, 1.06, 1.29, 1.36, 1.66)])
    for side, sign in SIDES:
        arm = Vector((sign * math.sin(math.radians(ARM_SPREAD)), 0, -math.cos(math.radians(ARM_SPREAD))))
        shoulder = Vector((sign * 0.25, 0, 1.22))
        chain("Chest", side, ["Shoulder", "UpperArm", "LowerArm", "Hand"],
              [Vector((sign * 0.08, 0, 1.22)), *(shoulder + arm * reach for reach in (0, 0.24, 0.47, 0.6))])
        chain("Hips", side, ["UpperLeg", "LowerLeg", "Foot", "Toes"],
              [Vector((sign * 0.105, y, z)) for y, z in
               ((0, 0.82), (0, 0.47), (0, 0.12), (-0.11, 0.03), (-0.19, 0.03))])
    return bones


BONES = _layout()


def add_armature() -> bpy.types.Object:
    rig = scene.add_object("Robot", bpy.data.armatures.new("Robot"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, bone in BONES.items():
        edited = rig.data.edit_bones.new(name)
        edited.head, edited.tail = bone.head, bone.tail
        edited.align_roll((0, 0, 1) if name.endswith(("Foot", "Toes")) else (0, -1, 0))
        if bone.parent:
            edited.parent = rig.data.edit_bones[bone.parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig
