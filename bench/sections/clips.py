"""Clips: sampling, and agreement with Blender"""
import json

from harness import ROOT, Bench, CommandFailed, output_of, table

# Metres. On a frame it is the default --clip-error; between frames, a straight step stands in for Blender's curve.
TOLERANCES = {"on": 0.0001, "between": 0.005}


def sampling(bench: Bench, name: str) -> str:
    model = bench.cook(bench.input(name))
    info = json.loads(output_of([bench.program("kiln"), "info", model, "--json"]))
    seconds = bench.google_benchmark("bench_sample_clip", model, model.parent / info["clips"][0]["path"])
    rows = [[label, *(f"{seconds[f'{work}/{order}'] / info['nodes'] * 1e9:.1f}" for order in ("forward", "random"))]
            for work, label in (("sample", "Sample"), ("matrices", "Sample, and model-space matrices"),
                                ("palette", "Sample, matrices and palette"), ("fade", "The same, fading between two"))]
    return table([f"{name}, ns a joint", "Forward", "At random times"], rows)


def agreement(bench: Bench, name: str) -> str:
    model = str(bench.cook(bench.input(name), "--influences", "8"))
    log = output_of(["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P",
                     ROOT / "bench/blender_poses.py", "--", bench.program("kiln"), model])
    worst = json.loads(log.split("RESULT")[1].splitlines()[0])[model]
    if any(worst[kind] > limit for kind, limit in TOLERANCES.items()):
        raise CommandFailed(f"{name} is farther from Blender's own poses than {TOLERANCES}: {worst}")
    return table([f"{name} with --influences 8", "Farthest vertex from Blender's, mm", "Tolerance, mm"],
                 [[f"{kind.capitalize()} frames", f"{worst[kind] * 1000:.3f}", f"{limit * 1000:g}"]
                  for kind, limit in TOLERANCES.items()])


def run(bench: Bench) -> str:
    return "\n".join(part(bench, name) for name in bench.chosen("hero.fbx") for part in (sampling, agreement))
