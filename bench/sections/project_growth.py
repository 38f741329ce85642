"""Growth with a project"""
import subprocess
import time
from pathlib import Path
from typing import Callable

from harness import Bench, Command, CommandFailed, measure, output_of, table
from sections.builds import generate, image, model

SMALL, LARGE = 300, 3_000
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def images_of_one_name(art: Path, count: int) -> None:
    """The paths are those of the artist's machine, so each image must be searched for."""
    for i in range(count):
        write(art / f"prop{i}.obj", f"mtllib prop{i}.mtl\nusemtl paint\n{TRIANGLE}")
        write(art / f"prop{i}.mtl", f"newmtl paint\nmap_Kd D:\\work\\prop{i}\\albedo.tga\n")
        write(art / f"maps/prop{i}/albedo.tga", image(i))


def a_rule_each(art: Path, count: int) -> None:
    for i in range(count):
        write(art / f"props/prop{i}.obj", TRIANGLE)
    write(art / "kiln.toml", "".join(f'[[asset]]\nfiles = "props/prop{i}.*"\nscale = 2\n' for i in range(count)))


def one_library(art: Path, count: int) -> None:
    write(art / "all.mtl", "".join(f"newmtl m{i}\nKd 1 0.5 0.25\nKs 0.5 0.5 0.5\nNs 32\n" for i in range(count)))
    for i in range(count):
        write(art / f"prop{i}.obj", f"mtllib all.mtl\nusemtl m{i}\n{TRIANGLE}")


def cube_faces(art: Path, count: int) -> None:
    for i in range(count):
        write(art / f"sky{i // 6}_{('px', 'nx', 'py', 'ny', 'pz', 'nz')[i % 6]}.tga", image(i))
    write(art / "kiln.toml", '[[image]]\nfiles = "*.tga"\nrole = "cube"\n')


SHAPES: dict[str, tuple[str, Callable[[Path, int], None]]] = {
    "albedo.project": ("Props, each with its own albedo.tga", images_of_one_name),
    "rules.project": ("Sources, each with its own [[asset]]", a_rule_each),
    "library.project": ("Sources that share one MTL", one_library),
    "cubes.project": ("Faces of cube maps in one folder", cube_faces)}


def cost_of_building(bench: Bench, project: Path) -> tuple[float, float]:
    """The seconds of a first build, and of one with nothing to do."""
    build: Command = [bench.program("kiln"), "build", project / "art", "-o", project / "out"]
    return measure(build).seconds, min(measure(build).seconds for _ in range(bench.rounds + 1))


def cost_of_one_more(bench: Bench, project: Path) -> float:
    """The seconds of a first convert into a folder that holds the project's outputs."""
    costs = []
    for i in range(bench.rounds + 1):
        write(project / f"more/new{i}.obj", TRIANGLE)
        costs.append(measure([bench.program("kiln"), "convert", project / f"more/new{i}.obj", "-o", project / "out"]))
    return min(cost.seconds for cost in costs)


def wait_until(holds: Callable[[], bool], process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        if process.poll() is not None or time.monotonic() > deadline:
            raise CommandFailed("kiln watch did not cook a saved source")
        time.sleep(0.001)


def cost_of_a_save(bench: Bench, project: Path) -> float:
    """The seconds from a save to its new output under kiln watch, of which 0.15 are the wait for quiet."""
    source, output = project / "art/set0/prop0.obj", project / "out/set0/prop0.kmesh"
    watch: Command = [bench.program("kiln"), "watch", project / "art", "-o", project / "out", "--quiet"]
    delays = []
    with subprocess.Popen(watch) as process:
        try:
            # The first four saves may meet the builds with which a watch starts.
            for height in range(2, 7 + bench.rounds):
                before = output.read_bytes()
                start = time.perf_counter()
                source.write_text(model(0, height))
                wait_until(lambda: output.read_bytes() != before, process)
                delays.append(time.perf_counter() - start)
                time.sleep(0.3)
        finally:
            process.terminate()
    return min(delays[4:])


def row(label: str, small: float, large: float) -> list[str]:
    return [label, f"{small * 1000:.1f}", f"{large * 1000:.1f}", f"{large / small:.1f}×"]


def run(bench: Bench) -> str:
    rows = []
    for name in bench.chosen(*SHAPES):
        label, make = SHAPES[name]
        costs = []
        for count in (SMALL, LARGE):
            make(bench.scratch / f"{name}{count}/art", count)
            costs.append(cost_of_building(bench, bench.scratch / f"{name}{count}"))
        rows += [row(f"{label}: {step}", *pair) for step, pair in zip(("first build", "no change"), zip(*costs))]
    if bench.chosen("edits.project"):
        projects = [bench.scratch / f"edits{count}" for count in (SMALL, LARGE)]
        for project, count in zip(projects, (SMALL, LARGE)):
            generate(project, count)
            output_of([bench.program("kiln"), "build", project / "art", "-o", project / "out"])
        rows.append(row("A first convert into a full folder", *(cost_of_one_more(bench, one) for one in projects)))
        rows.append(row("From a save to its output, watched", *(cost_of_a_save(bench, one) for one in projects)))
    return table(["Project", f"{SMALL} files, ms", f"{LARGE:,} files, ms", "Growth"], rows)
