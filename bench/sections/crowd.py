"""The processor's share of a crowd's frame"""
import os

from harness import ROOT, Bench, output_of, table

SIZES = (10_000, 100_000)
CAMERAS = {"above": "from above", "among": "from among them"}


def run(bench: Bench) -> str:
    if not bench.chosen("Robot.fbx"):
        return ""
    model = bench.cook(ROOT / "samples/robot/Robot.fbx", "--bone-texture", "--lods", "3")

    def frames(size: int, threads: int) -> dict[str, list[float]]:
        """For each camera, what bench_crowd prints in its best round."""
        lines = [line.split() for _ in range(bench.rounds)
                 for line in output_of([bench.program("bench_crowd"), model, str(size), str(threads)]).splitlines()]
        return {camera: min(([float(word) for word in line[1:]] for line in lines if line[0] == camera),
                            key=lambda figures: figures[-1]) for camera in CAMERAS}

    rows = []
    for size in SIZES:
        threaded, alone = frames(size, len(os.sched_getaffinity(0))), frames(size, 1)
        for camera, figures in threaded.items():
            rows.append([f"{size:,}, {CAMERAS[camera]}", *(f"{count:,.0f}" for count in figures[:3]),
                         *(f"{time:.2f}" for time in [*figures[3:], alone[camera][-1]])])
    return table(["Characters", "In view", "Draw calls", "Triangles", "Cull and sort, ms", "Animate and fill",
                  "Choose levels", "Copy for the GPU", "Whole", "On one thread"], rows)
