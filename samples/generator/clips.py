"""The robot's motion. A clip is a function from a phase in 0..1 to a pose."""
import math
from typing import Callable, NamedTuple

import bpy
from mathutils import Euler, Quaternion, Vector

from .skeleton import ARM_SPREAD, BONES, SIDES

HEEL = 0.085  # Metres behind the ankle.


class Gait(NamedTuple):
    stride: float  # Metres per cycle.
    stance: float  # The part of the cycle that a foot spends on the ground.
    reach: float  # How far ahead of the hips a foot lands.
    lift: float  # How high a foot swings.


WALK = Gait(stride=1.2, stance=0.6, reach=0.28, lift=0.055)
RUN = Gait(stride=2.2, stance=0.3, reach=0.24, lift=0.24)


def smoothstep(start: float, end: float, value: float) -> float:
    t = min(max((value - start) / (end - start), 0), 1)
    return t * t * (3 - 2 * t)


def _degrees(x: float = 0, y: float = 0, z: float = 0) -> Quaternion:
    return Euler([math.radians(angle) for angle in (x, y, z)]).to_quaternion()


class Pose:
    """The hips' offset, and each bone's turn relative to its parent, both along the armature's axes."""

    def __init__(self, offset: Vector) -> None:
        self.offset = offset
        self.turns = {name: Quaternion() for name in BONES}

    def hang_arm(self, side: str, sign: int, spread: float, swing: float, elbow: float) -> None:
        """Angles are degrees: out from the vertical, forwards, and of elbow bend."""
        to_vertical = _degrees(y=sign * ARM_SPREAD)
        self.turns[f"{side}UpperArm"] = _degrees(x=-swing, y=-sign * spread) @ to_vertical
        self.turns[f"{side}LowerArm"] = to_vertical.inverted() @ _degrees(x=-elbow) @ to_vertical

    def plant_leg(self, side: str, ankle: Vector, pitch: float = 0, toe_pitch: float = 0) -> None:
        """Two-bone inverse kinematics, knee forwards. A positive pitch, in degrees, lifts the heel."""
        thigh, hips = BONES[f"{side}UpperLeg"], self.turns["Hips"]
        hip = BONES["Hips"].head + self.offset + hips @ (thigh.head - BONES["Hips"].head)
        rest, reach = thigh.tail - thigh.head, ankle - hip
        if reach.length > 2 * rest.length:  # The thigh and the shin are equally long.
            raise ValueError(f"the {side.lower()} leg cannot reach {ankle}")
        bend = math.sqrt(rest.length_squared - reach.length_squared / 4)
        knee = hip + reach / 2 + reach.cross(Vector((1, 0, 0))).normalized() * bend
        parent = hips
        for name, turn in (("UpperLeg", rest.rotation_difference(knee - hip)),
                           ("LowerLeg", rest.rotation_difference(ankle - knee)),
                           ("Foot", _degrees(x=pitch)), ("Toes", _degrees(x=toe_pitch))):
            self.turns[side + name] = parent.inverted() @ turn
            parent = turn


def idle(phase: float) -> Pose:
    sway, breath = math.sin(math.tau * phase), (1 - math.cos(math.tau * phase)) / 2
    pose = Pose(Vector((0.012 * sway, 0, -0.006 - 0.014 * breath)))
    pose.turns.update(Hips=_degrees(y=-sway), Spine=_degrees(x=1.5 * breath, y=sway), Chest=_degrees(x=2 * breath),
                      Neck=_degrees(x=-2 * breath, z=3 * sway), Head=_degrees(y=3 * sway, z=7 * sway))
    for side, sign in SIDES:
        pose.hang_arm(side, sign, 11 + 3 * breath, -2, 14 + 8 * breath)
        pose.plant_leg(side, BONES[f"{side}Foot"].head)
    return pose


def _step(pose: Pose, side: str, gait: Gait, cycles: float) -> None:
    """Places a foot, `cycles` after a heel strike. On the ground it only rolls, over the heel and then the toes."""
    count, phase = divmod(cycles, 1)
    swing = max(phase - gait.stance, 0) / (1 - gait.stance)
    flat, rising, off = (moment * (gait.stance / WALK.stance) for moment in (0.12, 0.32, 0.68))
    pitch = -16 + 16 * smoothstep(0, flat, phase) + 48 * smoothstep(rising, off, phase) - 64 * smoothstep(off, 1, phase)
    ankle = BONES[f"{side}Foot"].head
    pivot = BONES[f"{side}Toes"].head if pitch > 0 else Vector((ankle.x, HEEL, 0))
    travel = gait.stride * (count - cycles + smoothstep(0, 1, swing)) + gait.reach - pose.offset.y
    lift = gait.lift * math.sin(math.pi * swing)
    target = pivot + _degrees(x=pitch) @ (ankle - pivot) + Vector((0, -travel, lift))
    pose.plant_leg(side, target, pitch, pitch * smoothstep(0, 0.5, swing) if pitch > 0 else pitch)


def walk(phase: float) -> Pose:
    """The left heel strikes at phase 0. The hips advance at a constant speed."""
    sway, lead = math.sin(math.tau * phase), math.cos(math.tau * phase)
    dip = math.cos(2 * math.tau * (phase - 0.02))
    pose = Pose(Vector((0.016 * sway, -WALK.stride * phase, -0.03 - 0.019 * dip)))
    pose.turns.update(Hips=_degrees(z=-6 * lead), Spine=_degrees(x=3, z=5 * lead), Chest=_degrees(x=dip, z=6 * lead),
                      Neck=_degrees(x=-2, z=-2 * lead), Head=_degrees(x=-dip, y=1.5 * sway, z=-3 * lead))
    for side, sign in SIDES:
        pose.hang_arm(side, sign, 11, -3 - 26 * sign * lead, 28 - 13 * sign * lead)
        _step(pose, side, WALK, phase + (0 if sign > 0 else 0.5))
    return pose


def run(phase: float) -> Pose:
    """As walk, with both feet off the ground between steps."""
    lead, dip = math.cos(math.tau * (phase + 0.08)), math.cos(2 * math.tau * (phase - 0.14))
    pose = Pose(Vector((0, -RUN.stride * phase, -0.065 - 0.025 * dip)))
    pose.turns.update(Hips=_degrees(x=4, z=-8 * lead), Spine=_degrees(x=7, z=8 * lead),
                      Chest=_degrees(x=2 * dip, z=10 * lead), Neck=_degrees(x=-6, z=-5 * lead),
                      Head=_degrees(x=-2 * dip, z=-5 * lead))
    for side, sign in SIDES:
        pose.hang_arm(side, sign, 14, -8 - 42 * sign * lead, 82 - 14 * sign * lead)
        _step(pose, side, RUN, phase + (0 if sign > 0 else 0.5))
    return pose


def attack(phase: float) -> Pose:
    """A punch with the right fist, which lands at phase 0.5. Starts and ends in the first pose of idle."""
    ready = smoothstep(0, 0.25, phase) * (1 - smoothstep(0.7, 1, phase))
    thrust = smoothstep(0.3, 0.5, phase)
    twist = -16 + 34 * thrust
    punch = Pose(Vector((0, 0, 0)))
    punch.turns.update(Spine=_degrees(x=6 * thrust, z=twist), Chest=_degrees(z=twist), Neck=_degrees(z=-twist),
                       Head=_degrees(z=-0.7 * twist))
    punch.hang_arm("Left", 1, 18, 35 - 60 * thrust, 105)
    punch.hang_arm("Right", -1, 20 + 12 * thrust, -45 + 145 * thrust, 120 - 114 * thrust)
    pose = idle(0)
    pose.offset.z -= 0.08 * ready
    for name, turn in punch.turns.items():
        pose.turns[name] = pose.turns[name].slerp(turn, ready)
    for side, _ in SIDES:
        pose.plant_leg(side, BONES[f"{side}Foot"].head)
    return pose


def wave(phase: float) -> Pose:
    """Starts and ends in the first pose of idle."""
    raised = smoothstep(0, 0.22, phase) * (1 - smoothstep(0.78, 1, phase))
    beat = math.tau * 4 * phase
    pose = idle(0)
    # The forearm twists about its own length to turn the palm forwards.
    forearm = BONES["RightLowerArm"]
    twist = Quaternion(forearm.tail - forearm.head, math.radians(-90))
    greeting = {
        "Spine": _degrees(y=3), "Chest": _degrees(y=3), "Head": _degrees(x=-3, y=6, z=-6),
        "RightShoulder": _degrees(y=8), "RightUpperArm": _degrees(y=55, z=18),
        "RightLowerArm": _degrees(y=52 + 22 * math.sin(beat)) @ Quaternion().slerp(twist, 0.4),
        "RightHand": Quaternion().slerp(twist, 0.6),
    }
    for name, turn in greeting.items():
        pose.turns[name] = pose.turns[name].slerp(turn, raised)
    return pose


def add_take(rig: bpy.types.Object, name: str, clip: Callable[[float], Pose], start: int, frames: int) -> None:
    """Bakes a clip into an NLA strip. Outside its strips the rig stays in the rest pose."""
    animation = rig.animation_data or rig.animation_data_create()
    action = animation.action = bpy.data.actions.new(name)
    for frame in range(frames + 1):
        pose = clip(frame / frames)
        for bone in rig.pose.bones:
            rest = bone.bone.matrix_local.to_quaternion()
            bone.rotation_quaternion = rest.inverted() @ pose.turns[bone.name] @ rest
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            if not bone.parent:
                bone.location = rest.inverted() @ pose.offset
                bone.keyframe_insert("location", frame=frame)
    animation.action = None
    strip = animation.nla_tracks.new().strips.new(name, start, action)
    strip.name = name
    strip.extrapolation = "NOTHING"
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
