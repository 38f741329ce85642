"""How far are hero.fbx's vertices, posed by the runtime, from where Blender has them in the scene that it exported?

    blender -b --factory-startup -P blender_poses.py -- KILN HERO.kmesh...

Prints one line of JSON: for each model, the largest distance in metres on frames and between them.
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
import numpy.typing
from mathutils import kdtree

sys.path.insert(0, str(Path(__file__).parent))
import make_workloads  # noqa: E402

Points = np.typing.NDArray[np.float64]
LINEAR, BEZIER = 1, 2
# The scene's keys are Bézier ones, but Blender's exporter writes a linear key on each frame.
MOMENTS = {"on": (BEZIER, (0, 37, 99)), "bezier": (BEZIER, (12.5, 58.25)), "linear": (LINEAR, (12.5, 58.25))}


def blender_points() -> Points:
    """In world space, Y up."""
    body = bpy.data.objects["body"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty(3 * len(body.data.vertices))
    body.data.vertices.foreach_get("co", points)
    matrix = np.array(body.matrix_world)
    x, y, z = matrix[:3, :3] @ points.reshape(-1, 3).T + matrix[:3, 3:]
    return np.stack([x, z, -y], 1)


def exported(kiln: str, model: str, kind: str, *moment: str) -> Points:
    """The numbers of the OBJ lines of one kind."""
    with tempfile.TemporaryDirectory() as folder:
        posed = Path(folder, "posed.obj")
        subprocess.run([kiln, "export", model, "-o", posed, *moment], check=True)
        return np.array([line.split()[1:] for line in posed.read_text().splitlines() if line.startswith(kind)], float)


def partners(uvs: Points) -> list[int]:
    """Blender's vertex for each of ours, found by UV, which no pose changes."""
    mesh = bpy.data.objects["body"].data
    tree = kdtree.KDTree(len(mesh.loops))
    for loop, corner in zip(mesh.loops, mesh.uv_layers[0].data):
        tree.insert((*corner.uv, 0), loop.vertex_index)
    tree.balance()
    return [tree.find((*uv, 0))[1] for uv in uvs]


def main(kiln: str, *models: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    make_workloads.hero(make_workloads.Random(1))
    scene = bpy.context.scene
    order = {model: partners(exported(kiln, model, "vt ")) for model in models}
    worst = {model: dict.fromkeys(MOMENTS, 0.0) for model in models}
    for action in bpy.data.actions:
        bpy.data.objects["rig"].animation_data.action = action
        for kind, (interpolation, frames) in MOMENTS.items():
            for curve in action.fcurves:
                curve.keyframe_points.foreach_set("interpolation", [interpolation] * len(curve.keyframe_points))
                curve.update()  # Sets the handles, as any edit in Blender's interface would.
            action.update_tag()
            for frame in frames:
                scene.frame_set(int(frame), subframe=frame % 1)
                theirs = blender_points()
                for model in models:
                    ours = exported(kiln, model, "v ", "--clip", action.name, "--time", str(frame / scene.render.fps))
                    gap = float(np.linalg.norm(ours - theirs[order[model]], axis=1).max())
                    worst[model][kind] = max(worst[model][kind], gap)
    print("RESULT", json.dumps(worst))


main(*sys.argv[sys.argv.index("--") + 1:])
