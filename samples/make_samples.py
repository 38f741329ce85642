"""Generates the sample models. Written for Blender 3.4.

    blender -b --factory-startup -P samples/make_samples.py -- samples
"""
import subprocess
import sys
from pathlib import Path

import bpy


def generate(out_dir: Path) -> None:
    # Blender does not put the script's folder on the module path.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    sys.dont_write_bytecode = True
    from generator import house, level, robot, tank

    house.write(out_dir / "house")
    tank.write(out_dir / "tank")
    robot.write_character(out_dir / "robot")
    robot.write_clips(out_dir / "robot")
    level.write(out_dir / "level")


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[-2] != "--":
        sys.exit("usage: blender -b --factory-startup -P make_samples.py -- OUT_DIR")
    if "--threads" not in sys.argv:
        # Blender sums vertex normals in thread order, so only one thread gives repeatable bytes.
        sys.exit(subprocess.call([bpy.app.binary_path, "--threads", "1", "--python-exit-code", "1", *sys.argv[1:]]))
    generate(Path(sys.argv[-1]).resolve())


if __name__ == "__main__":
    main()
