"""Exports one animated scene as Collada and as FBX, into this folder. The tests compare their poses.
Also exports a second scene, of a light and two cameras, as Collada.

    blender --background --factory-startup --python make_fixtures.py
"""
import math
import re
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
LAST_FRAME = 7


def add_object(name, data, parent=None):
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    added.parent = parent
    return added


def add_mesh(name, points, faces, parent=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    return add_object(name, mesh, parent)


def animate(target, path, first, last):
    for frame, value in ((1, first), (LAST_FRAME, last)):
        setattr(target, path, value)
        target.keyframe_insert(path, frame=frame)


def add_rig():
    """Two bones with a roll, in an armature that travels."""
    rig = add_object("Rig", bpy.data.armatures.new("Rig"))
    rig.rotation_euler = (0, 0, 0.4)
    animate(rig, "location", (0.5, 0.25, 0), (1, 0.25, 0.5))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    upper, lower = rig.data.edit_bones.new("Upper"), rig.data.edit_bones.new("Lower.L")
    upper.tail, upper.roll = (0, 0, 1), 0.3
    lower.head, lower.tail, lower.parent = (0, 0, 1), (0.2, 0, 2), upper
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone, angles in zip(rig.pose.bones, ((0.3, 0.2, 0), (0.9, 0, -0.5))):
        bone.rotation_mode = "XYZ"
        animate(bone, "rotation_euler", (0, 0, 0), angles)
    animate(rig.pose.bones["Upper"], "location", (0, 0, 0), (0.1, 0.3, 0))
    return rig


def add_arm(rig):
    """A skinned prism, with a shape key that is partly on."""
    points = [(x, y, z) for z in (0, 1, 2) for x, y in ((0.2, 0), (0, 0.3), (-0.1, -0.1))]
    faces = [(i + j, i + (j + 1) % 3, i + 3 + (j + 1) % 3, i + 3 + j) for i in (0, 3) for j in range(3)]
    arm = add_mesh("Arm", points, faces, rig)
    arm.location = (0.05, 0, 0.1)
    for name, weights in (("Upper", (1, 0.6, 0)), ("Lower.L", (0, 0.4, 1))):
        group = arm.vertex_groups.new(name=name)
        for ring, weight in enumerate(weights):
            group.add(range(3 * ring, 3 * ring + 3), weight, "REPLACE")
    arm.modifiers.new("Skin", "ARMATURE").object = rig
    arm.shape_key_add(name="Basis")
    bulge = arm.shape_key_add(name="Bulge")
    bulge.data[3].co.x += 0.5
    bulge.value = 0.5


def add_props():
    """A wedge that moves, turns and grows, and carries a mirrored copy of itself."""
    wedge = add_mesh("Wedge", [(0, 0, 0), (1, 0, 0), (0, 0.5, 0), (0, 0, 0.25)], [(0, 2, 1), (0, 1, 3), (0, 3, 2)])
    animate(wedge, "location", (-2, 0, 0), (-2, 1, 0.5))
    animate(wedge, "rotation_euler", (0, 0, 0), (0.4, -0.3, math.radians(200)))
    animate(wedge, "scale", (1, 1, 1), (1.5, 1.5, 1.5))
    copy = add_object("Mirrored", wedge.data, wedge)
    copy.location, copy.rotation_euler, copy.scale = (0, 1, 0), (0.5, 0, 0), (1, -2, 1)


def add_optics():
    def animate(data, name, first, last):
        for frame, value in ((2, last), (1, first)):
            setattr(data, name, value)
            data.keyframe_insert(name, frame=frame)

    lamp = add_object("Lamp-a.001", bpy.data.lights.new("Bulb-b 2", "SPOT")).data
    lamp.spot_blend = 0.25
    animate(lamp, "energy", 40, 60)
    animate(lamp, "color", (1, 0.5, 0.25), (1, 1, 0.25))
    animate(lamp, "spot_size", 1, 0.5)
    animate(add_object("View", bpy.data.cameras.new("Lens")).data, "lens", 32, 50)
    plan = add_object("Map", bpy.data.cameras.new("Plan")).data
    plan.type = "ORTHO"
    animate(plan, "ortho_scale", 16, 32)


def export_collada(name, **options):
    path = HERE / name
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.collada_export(filepath=str(path), include_shapekeys=True, triangulate=False, **options)
    text = re.sub(r"<(created|modified)>[^<]*", r"<\1>2000-01-01T00:00:00", path.read_text())
    path.write_text(re.sub(r"(?m)^ +", "", text))


bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.frame_end = LAST_FRAME
add_arm(add_rig())
add_props()
export_collada("scene.dae")
# Blender's decomposed transforms lose mirrors and the rest poses of bones, so that file holds the wedge alone.
bpy.data.objects["Wedge"].select_set(True)
export_collada("curves.dae", selected=True, export_object_transformation_type_selection="decomposed",
               export_animation_transformation_type_selection="decomposed", export_animation_type_selection="keys",
               keep_smooth_curves=True)
bpy.context.scene.frame_set(1)
# These axes are what turning Collada's Z up to Y up gives.
bpy.ops.export_scene.fbx(filepath=str(HERE / "scene.fbx"), axis_forward="-Z", axis_up="Y", add_leaf_bones=False,
                         bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0)

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.frame_end = 2
add_optics()
export_collada("optics.dae")
