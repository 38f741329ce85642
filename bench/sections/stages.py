"""Time in each stage, and the gain from threads"""
import json
import tempfile
from operator import itemgetter
from pathlib import Path

from harness import Bench, output_of, table


def stage_times(bench: Bench, source: Path, *options: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as output:
        report = output_of([bench.program("kiln"), "convert", source, "-o", output, "--json", "--timings", *options])
    times: dict[str, float] = json.loads(report)["assets"][0]["timings"]
    return {**times, "Total": sum(times.values())}


def run(bench: Bench) -> str:
    columns = {}
    for name in bench.chosen("scan.obj", "scan.fbx", "city.fbx", "hero.fbx"):
        source = bench.input(name)
        rounds = [(stage_times(bench, source), stage_times(bench, source, "-j", "1")) for _ in range(bench.rounds)]
        threaded = min((pair[0] for pair in rounds), key=itemgetter("Total"))
        alone = min(pair[1]["Total"] for pair in rounds)
        columns[name] = {**{stage: f"{time:.1f}" for stage, time in threaded.items()},
                         "Gain from threads": f"{alone / threaded['Total']:.2f}×"}
    stages: dict[str, str] = max(columns.values(), key=len, default={})
    return table(["Stage, ms", *columns],
                 ([stage, *(cells.get(stage, "") for cells in columns.values())] for stage in stages))
