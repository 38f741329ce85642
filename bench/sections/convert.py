"""Converting: whole processes, with default options"""
import shlex
import sys
import tempfile
from pathlib import Path

from harness import Bench, CommandFailed, Cost, measure, table

LARGE = ("scan.obj", "medium.obj", "shuffled.obj", "scan.fbx", "city.fbx", "hero.fbx")
SMALL = ("tiny_scan.obj", "tiny_scan.fbx")
SMALL_ROUNDS = 30  # For each round of a large input: a few milliseconds are easily disturbed.


def commands_for(bench: Bench, source: Path) -> dict[str, list[str]]:
    commands = {"kiln": [str(bench.program("kiln")), "convert", "{input}", "-o", "{output}"],
                "Assimp recipe": [str(bench.program("bench_assimp_recipe")), "{input}"]}
    if source.suffix == ".obj":
        commands["gltfpack"] = ["gltfpack", "-noq", "-km", "-i", "{input}", "-o", "{output}/model.glb"]
    for name, command in bench.peers.items():
        commands[name] = shlex.split(command) + ([] if "{input}" in command else ["{input}"])
    return commands


def race(bench: Bench, source: Path, rounds: int) -> dict[str, Cost]:
    """Each converter's least time and greatest memory. They take turns, so that a slow spell falls on all."""
    commands = commands_for(bench, source)
    runs: dict[str, list[Cost]] = {name: [] for name in commands}
    measure(["cksum", source])  # Whoever goes first finds the source in the page cache too.
    for _ in range(rounds):
        for name in list(runs):
            with tempfile.TemporaryDirectory(dir=bench.scratch) as output:
                command = [word.replace("{input}", str(source)).replace("{output}", output) for word in commands[name]]
                try:
                    runs[name].append(measure(command))
                except CommandFailed as error:
                    if name not in bench.peers:
                        raise
                    print(f"{name} is left out for {source.name}: {error}", file=sys.stderr)
                    del runs[name]
    return {name: Cost(min(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
            for name, costs in runs.items()}


def time_cell(costs: dict[str, Cost], name: str) -> str:
    if name not in costs:
        return ""
    seconds = costs[name].seconds
    text = f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f}"
    return text if name == "kiln" else f"{text} ({seconds / costs['kiln'].seconds:.1f}×)"


def memory_cell(costs: dict[str, Cost], name: str) -> str:
    if name not in costs:
        return ""
    text = f"{costs[name].mebibytes:.0f}"
    return text if name == "kiln" else f"{text} ({costs[name].mebibytes / costs['kiln'].mebibytes:.1f}×)"


def run(bench: Bench) -> str:
    sources = [bench.input(name) for name in bench.chosen(*LARGE, *SMALL)]
    results = {source.name: race(bench, source, bench.rounds * (SMALL_ROUNDS if source.name in SMALL else 1))
               for source in sources}
    names = list(dict.fromkeys(name for costs in results.values() for name in costs))
    times = table(["Wall time, ms", *names],
                  ([source, *(time_cell(costs, name) for name in names)] for source, costs in results.items()))
    memory = table(["Peak memory, MiB", *names],
                   ([source, *(memory_cell(costs, name) for name in names)]
                    for source, costs in results.items() if source in LARGE))
    return "\n".join(filter(None, [times, memory]))
