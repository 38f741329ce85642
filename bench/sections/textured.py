"""A textured project, from cold to packed"""
import os
import shutil
import sys
import tempfile
from pathlib import Path

import trace_file
from harness import ROOT, Bench, Command, blender, measure, output_of, table
from trace_file import MANY_CORES, total

# The kinds of work that the trace's stages belong to. Every other stage is a pass over a model.
KINDS = {"Decoding images": ("decode",),
         "Mip levels": ("mips",),
         "Encoding blocks": ("encode",),
         "Measuring their error": ("measure",),
         "Other work on textures, and writing them": ("texture",),
         "Finding and hashing images; materials": ("images",),
         "Importing models": ("import",),
         "Levels of detail": ("lods",),
         "Other passes over models": (),
         "Planning, checking and writing assets": ("other", "check", "write"),
         "Packing": ("kiln pack",)}


def project(bench: Bench) -> Path:
    folder = bench.inputs / "textured"
    if not folder.exists():
        print(f"generating {folder}", file=sys.stderr)
        bench.inputs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=bench.inputs) as staging:
            made = Path(staging) / "project"
            output_of([sys.executable, "-B", ROOT / "bench/make_textures.py", made / "textures"])
            blender("make_project.py", made)
            made.rename(folder)
    return folder


def run(bench: Bench) -> str:
    if not bench.chosen("textured.project"):
        return ""
    kiln, output, pack = bench.program("kiln"), bench.scratch / "cooked", bench.scratch / "game.kpak"
    commands: dict[str, Command] = {"kiln build": [kiln, "build", project(bench), "-o", output, "--preset", "ship"],
                                    "kiln pack": [kiln, "pack", output, "-o", pack]}
    costs = {name: measure(command) for name, command in commands.items()}
    size = pack.stat().st_size
    shutil.rmtree(output)
    pack.unlink()
    graphs = {}
    for name, command in commands.items():
        measure([*command, "-j", "1", "--trace", bench.scratch / "trace.json"])
        graphs[name] = trace_file.graph_of(trace_file.read(bench.scratch / "trace.json"))

    steps = [[name, f"{cost.seconds:.2f}", f"{cost.mebibytes:.0f}", f"{(work := total(graphs[name].work)) / 1000:.2f}",
              f"{total(graphs[name].serial) / work:.1%}", f"{total(graphs[name].path) / work:.1%}",
              f"{work / graphs[name].on_many_cores:.1f}×"] for name, cost in costs.items()]
    stages = graphs["kiln build"].work.copy()
    stages["kiln pack"] = total(graphs["kiln pack"].work)
    named = {stage for kind in KINDS.values() for stage in kind}
    times = {kind: sum(stages.get(stage, 0) for stage in own or set(stages) - named) for kind, own in KINDS.items()}
    return (f"One run on {len(os.sched_getaffinity(0))} cores, and one traced on one thread. "
            f"The pack has {size / 1e6:.0f} MB.\n\n"
            + table(["Step", "Time, s", "Memory, MiB", "On one thread, s", "Serial share", "Critical path",
                     f"Most gain from {MANY_CORES} cores"], steps) + "\n"
            + table(["Work on one thread", "ms", "Share"],
                    ([kind, f"{time:,.0f}", f"{time / total(stages):.1%}"] for kind, time in times.items())))
