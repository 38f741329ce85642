"""Cooks models, exports them as GLB, and has Khronos's validator and Blender judge the results."""
import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parent.parent / "samples"
TEST_MODELS = Path("/usr/share/assimp/models")
VALIDATOR = "gltf-validator@2.0.0-dev.3.10"
EXTENSIONS = {".3ds", ".dae", ".fbx", ".glb", ".gltf", ".obj", ".ply", ".stl", ".x", ".zae"}
# Our samples are cooked in each of these ways, and the other models in one after another.
WAYS = (["--space", "d3d"],
        ["--space", "d3d-z-up", "--units", "cm", "--influences", "8"],
        ["--space", "opengl", "--root-motion", "extract"],
        ["--space", "gltf"])


def sources_in(folders: list[Path]) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in EXTENSIONS)


def export(kiln: Path, source: Path, way: list[str], folder: Path) -> list[Path]:
    """The cooked model, with its GLB beside it. None if kiln refuses the source, or it has no mesh."""
    subprocess.run([kiln, "convert", source, "-o", folder, *way], capture_output=True)
    models = list(folder.glob("*.kmesh"))
    for model in models:
        done = subprocess.run([kiln, "export", model, "-o", model.with_suffix(".glb")], capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stderr)
    return models


def validate(models: list[Path], work: Path) -> bool:
    subprocess.run(["npm", "install", "--silent", "--no-save", "--prefix", work, VALIDATOR], check=True)
    files = [model.with_suffix(".glb") for model in models]
    environment = {**os.environ, "NODE_PATH": str(work / "node_modules")}
    return subprocess.run(["node", HERE / "validate.js", *files], env=environment).returncode == 0


def pose_in_blender(kiln: Path, models: list[Path]) -> bool:
    # Blender takes the first Python on the path for its own.
    path = f"{Path(shutil.which('blender') or '').parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["env", f"PATH={path}", "blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P",
                           HERE / "pose_in_blender.py", "--", kiln, *models], capture_output=True, text=True)
    results = [line.removeprefix("RESULT ") for line in done.stdout.splitlines() if line.startswith("RESULT ")]
    print("\n".join(results) or done.stdout[-2000:] + done.stderr[-2000:])
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("folders", type=Path, nargs="*", help="of models to take instead of assimp-testmodels",
                        default=[TEST_MODELS / name for name in ("glTF2", "Collada", "PLY", "STL", "3DS", "X")])
    parser.add_argument("--work", type=Path, default=Path("build/interop"), help="where to put files")
    arguments = parser.parse_args()
    kiln, cooked = arguments.kiln.resolve(), arguments.work / "cooked"
    shutil.rmtree(cooked, ignore_errors=True)

    jobs = [(source, way) for source in sources_in([SAMPLES]) for way in WAYS]
    jobs += [(source, WAYS[i % len(WAYS)]) for i, source in enumerate(sources_in(arguments.folders))]
    models = [model for i, (source, way) in enumerate(jobs) for model in export(kiln, source, way, cooked / str(i))]
    passed = [validate(models, arguments.work), pose_in_blender(kiln, models)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
