"""Time in each stage, and the gain from threads"""
import json
import os
import sys
import tempfile
from operator import itemgetter
from pathlib import Path

from harness import ROOT, Bench, output_of, table


def stage_times(bench: Bench, source: Path, *options: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as output:
        report = output_of([bench.program("kiln"), "convert", source, "-o", output, "--json", "--timings", *options])
    times: dict[str, float] = json.loads(report)["assets"][0]["timings"]
    return {**times, "Total": sum(times.values())}


def limits(bench: Bench, source: Path) -> dict[str, float]:
    """For each stage that has one, the least that one core could take."""
    least = json.loads(output_of([sys.executable, "-B", ROOT / "bench/machine_limits.py", source, bench.cook(source)]))
    passes = ("validate", "normals", "weld", "space", "tangents", "order", "pack")
    return {"import": least["read"], "write": least["write"], **dict.fromkeys(passes, least["copy"])}


def column(bench: Bench, source: Path) -> dict[str, str]:
    rounds = [(stage_times(bench, source), stage_times(bench, source, "-j", "1")) for _ in range(3 * bench.rounds)]
    threaded, alone = (min(times, key=itemgetter("Total")) for times in zip(*rounds))
    least = limits(bench, source)
    cores = len(os.sched_getaffinity(0))
    gain = alone["Total"] / threaded["Total"]
    serial = max(0, (cores / gain - 1) / max(1, cores - 1))
    return {**{stage: f"{time:.1f}" + (f" ({alone[stage] / least[stage]:.1f}×)" if stage in least else "")
               for stage, time in threaded.items()},
            "Gain from threads": f"{gain:.2f}×",
            "Serial share": f"{serial:.0%}",
            "Gain expected of 16 cores": f"{1 / (serial + (1 - serial) / 16):.1f}×"}


def run(bench: Bench) -> str:
    columns = {name: column(bench, bench.input(name))
               for name in bench.chosen("scan.obj", "scan.fbx", "city.fbx", "hero.fbx")}
    stages: dict[str, str] = max(columns.values(), key=len, default={})
    return table(["Stage, ms", *columns],
                 ([stage, *(cells.get(stage, "") for cells in columns.values())] for stage in stages))
