"""A crowd in the viewer"""
from harness import ROOT, Bench, output_of, table

SIZES = (500, 10_000)


def frame(bench: Bench, *arguments: str) -> dict[str, str]:
    """What `kiln render --timings` prints in its best round."""
    command = [str(bench.program("kiln")), "render", *arguments, "--size", "1280x720", "--timings",
               "-o", str(bench.scratch / "crowd.png")]
    rounds = [dict(line.split(": ", 1) for line in output_of(command).splitlines()) for _ in range(bench.rounds)]
    return min(rounds, key=lambda figures: float(figures["frame ms"]))


def run(bench: Bench) -> str:
    if not bench.chosen("Robot.fbx"):
        return ""
    model = bench.cook(ROOT / "samples/robot/Robot.fbx", "--bone-texture")
    frames = {size: frame(bench, str(model), "--crowd", str(size)) for size in SIZES}
    rows = [[f"{size:,}", figures["draw calls"], f"{int(figures['triangles']):,}",
             f"{float(figures['animation ms']):.2f}", f"{float(figures['frame ms']):,.0f}"]
            for size, figures in frames.items()]
    return (f"Renderer: {frames[SIZES[0]]['renderer']}.\n\n"
            + table(["Instances", "Draw calls", "Triangles", "Animating, ms", "Frame, ms"], rows))
