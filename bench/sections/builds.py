"""Building a project"""
import json
import struct
import time
from pathlib import Path

from harness import Bench, Command, CommandFailed, measure, output_of, table

SIZES = (2_000, 20_000)
PER_FOLDER = 100


def model(number: int, height: int = 1) -> str:
    return (f"mtllib prop{number}.mtl\nv 0 0 0\nv {number + 1} 0 0\nv 1 {height} 0\nv 0 1 1\nvt 0 0\nvt 1 0\nvt 1 1\n"
            "usemtl paint\nf 1/1 2/2 3/3\nf 1/1 3/3 4/2\n")


def image(number: int) -> bytes:
    """A TGA of one pixel."""
    return struct.pack("<2xB9xHHBx", 2, 1, 1, 24) + number.to_bytes(3, "little")


def generate(project: Path, count: int) -> None:
    """Each asset has an OBJ, an MTL and a TGA of its own."""
    for number in range(count):
        stem = project / f"art/set{number // PER_FOLDER}/prop{number}"
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".obj").write_text(model(number))
        stem.with_suffix(".mtl").write_text(f"newmtl paint\nKd 1 1 1\nmap_Kd {stem.name}.tga\n")
        stem.with_suffix(".tga").write_bytes(image(number))


def write_ninja_file(project: Path, build: Command) -> None:
    """An edge for each asset, from its three sources to its three outputs. One run gives Ninja its log."""
    lines = ["rule cook", "  command = :"]
    for asset in json.loads(output_of([*build, "--json"]))["assets"]:
        source = Path(asset["source"]).relative_to(project)
        outputs = " ".join(str(Path(output).relative_to(project)) for output in asset["outputs"])
        lines.append(f"build {outputs}: cook {source} {source.with_suffix('.mtl')} {source.with_suffix('.tga')}")
    (project / "build.ninja").write_text("\n".join(lines) + "\n")
    output_of(["ninja", "-C", project])
    if "no work to do" not in output_of(["ninja", "-C", project]):
        raise CommandFailed("ninja still has work to do")


def cooked_by(build: Command) -> int:
    return int(output_of(build).splitlines()[-1].split()[0])


def run(bench: Bench) -> str:
    rows = []
    for count in [size for size in SIZES if bench.chosen(f"{size}.assets")]:
        project = bench.scratch / str(count)
        generate(project, count)
        build: Command = [bench.program("kiln"), "build", project / "art", "-o", project / "out"]
        first = measure(build)
        write_ninja_file(project, build)
        if cooked_by(build) != 0:
            raise CommandFailed("kiln cooked something though nothing had changed")

        # Ninja's paths are relative to the project, and so are those of a user who works there.
        from_inside: Command = ["env", "-C", project, bench.program("kiln"), "build", "art", "-o", "out"]
        turns = [(measure(build), measure(from_inside), measure(["ninja", "-C", project]))
                 for _ in range(3 * bench.rounds)]
        idle, inside, ninja = (min(cost.seconds for cost in costs) for costs in zip(*turns))
        edits = []
        for height in range(2, 2 + bench.rounds):
            (project / "art/set0/prop0.obj").write_text(model(0, height))
            start = time.perf_counter()
            cooked = cooked_by(build)
            edits.append(time.perf_counter() - start)
            if cooked != 1:
                raise CommandFailed(f"one edit cooked {cooked} assets")
        rows.append([f"{count:,}", f"{first.seconds * 1000:.0f}", f"{first.mebibytes:.0f}", f"{ninja * 1000:.1f}",
                     *(f"{seconds * 1000:.1f} ({seconds / ninja:.2f}×)" for seconds in (idle, inside)),
                     f"{min(edits) * 1000:.1f}"])
    return table(["Assets", "First build, ms", "Its memory, MiB", "Ninja, no change, ms", "kiln, no change, ms",
                  "With relative paths", "One edit, ms"], rows)
