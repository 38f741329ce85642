"""Does Blender pose exported GLBs as the runtime poses the models that they came from?

    blender -b --factory-startup --python-exit-code 1 -P pose_in_blender.py -- KILN MODEL.kmesh...

Each model's GLB lies beside it. The gap is the farthest that a vertex of either is from the other's nearest, as a share
of the model's size.
"""
import json
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import numpy.typing
from mathutils import kdtree

Points = np.typing.NDArray[np.float64]
TOLERANCE = 1e-3
MOMENTS = (0.0, 0.37, 0.81, 1.0)

vars(np).setdefault("bool", bool)  # Blender 3.4's importer uses this name, which NumPy 1.24 lacks.


def blender_points() -> Points:
    """In world space, Y up."""
    parts = []
    for shown in bpy.context.evaluated_depsgraph_get().objects:
        if shown.type != "MESH":
            continue
        points = np.empty(3 * len(shown.data.vertices))
        shown.data.vertices.foreach_get("co", points)
        matrix = np.array(shown.matrix_world)
        x, y, z = matrix[:3, :3] @ points.reshape(-1, 3).T + matrix[:3, 3:]
        parts.append(np.stack([x, z, -y], 1))
    return np.concatenate(parts)


def runtime_points(kiln: str, model: Path, *moment: str) -> Points:
    posed = model.with_suffix(".obj")
    subprocess.run([kiln, "export", model, "-o", posed, *moment], check=True)
    return np.array([line.split()[1:4] for line in posed.read_text().splitlines() if line.startswith("v ")], float)


def farthest(points: Points, others: Points) -> float:
    tree = kdtree.KDTree(len(others))
    for index, point in enumerate(others):
        tree.insert(point, index)
    tree.balance()
    return float(max(tree.find(point)[2] for point in points))


def gap(ours: Points) -> float:
    theirs = blender_points()
    size = float(np.linalg.norm(np.ptp(ours, axis=0)))
    return max(farthest(ours, theirs), farthest(theirs, ours)) / (size or 1)


def play(clip: str | None, time: float) -> None:
    """The importer makes a track of the clip's name on each thing that it moves."""
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        if owner.animation_data:
            strips = [track.strips[0] for track in owner.animation_data.nla_tracks if track.name == clip]
            owner.animation_data.use_nla = False
            owner.animation_data.action = strips[0].action if strips else None
    frame = time * bpy.context.scene.render.fps
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def gaps(kiln: str, model: Path) -> dict[str, float]:
    """On frames of each clip or, if there is none, at rest."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model.with_suffix(".glb")), loglevel=40)
    found = {}
    for path in sorted(model.parent.glob("*.kclip")):
        clip = json.loads(subprocess.run([kiln, "info", path, "--json"], check=True, capture_output=True).stdout)
        for share in MOMENTS:
            time = min(round(share * (clip["frames"] - 1)) / clip["frame_rate"], clip["duration"])
            play(clip["name"], time)
            ours = runtime_points(kiln, model, "--clip", str(path), "--time", str(time))
            found[f"{clip['name']} at {time:.3f} s"] = gap(ours)
    return found or {"rest": gap(runtime_points(kiln, model))}


def main(kiln: str, *models: str) -> None:
    found = {f"{model}: {pose}": size for model in models for pose, size in gaps(kiln, Path(model)).items()}
    failed = {pose: size for pose, size in found.items() if not size <= TOLERANCE}
    for pose, size in failed.items():
        print(f"RESULT {pose} is {size:.2g} of its size off")
    print(f"RESULT Blender {bpy.app.version_string}: {len(found) - len(failed)} of {len(found)} poses of "
          f"{len(models)} models agree; the largest gap is {max(found.values()):.2g} of the model's size")
    if failed:
        raise RuntimeError("some poses differ")


main(*sys.argv[sys.argv.index("--") + 1:])
