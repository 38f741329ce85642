"""Growth with size"""
import math
from pathlib import Path
from typing import Callable

from harness import Bench, table


def nodes(count: int) -> str:
    return "".join(f"o n{i}\nv {i} 0 0\nv {i} 1 0\nv {i} 0 1\nf -3 -2 -1\n" for i in range(count))


def chain(count: int) -> str:
    """ASCII FBX: each node is the child of the one before, and shows the same triangle."""
    models = "".join(f'Model: {i + 2}, "Model::n{i}", "Mesh" {{\n}}\n' for i in range(count))
    links = "".join(f'C: "OO",{i + 2},{i + 1 if i else 0}\nC: "OO",1,{i + 2}\n' for i in range(count))
    return ('; FBX 7.4.0 project file\nObjects: {\nGeometry: 1, "Geometry::g", "Mesh" {\n'
            "Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }\n}\n"
            f"{models}}}\nConnections: {{\n{links}}}\n")


def cog(count: int) -> str:
    """Points around a circle, of which every other lies further in."""
    polar = ((1000 - i % 2, math.tau * i / count) for i in range(count))
    return "".join(f"v {r * math.cos(a):.6f} {r * math.sin(a):.6f} 0\nvt {math.cos(a):.6f} {math.sin(a):.6f}\n"
                   for r, a in polar)


def polygon(count: int) -> str:
    return cog(count) + "f " + " ".join(f"{i + 1}/{i + 1}" for i in range(count)) + "\n"


def fan(count: int) -> str:
    faces = "".join(f"f -1/-1 {i + 1}/{i + 1} {(i + 1) % count + 1}/{(i + 1) % count + 1}\n" for i in range(count))
    return cog(count) + "v 0 0 100\nvt 0 0\ns 1\n" + faces


SHAPES: dict[str, tuple[str, Callable[[int], str]]] = {
    "100,000 nodes, each with a mesh": (".obj", nodes),
    "100,000 nodes in a chain": (".fbx", chain),
    "A polygon of 100,000 corners": (".obj", polygon),
    "A vertex of 100,000 faces": (".obj", fan)}


def row(bench: Bench, label: str, small: Path, large: Path) -> list[str]:
    before, after = (bench.cost_of_cooking(source, bench.rounds + 1) for source in (small, large))
    return [label, f"{after.seconds * 1000:.0f}", f"{after.seconds / before.seconds:.1f}×",
            f"{after.mebibytes:.0f}", f"{after.mebibytes / before.mebibytes:.1f}×"]


def run(bench: Bench) -> str:
    rows = [row(bench, f"{name}, ten times", bench.input(name), bench.input(f"large_{name}"))
            for name in bench.chosen("scan.obj", "medium.obj", "shuffled.obj", "scan.fbx", "city.fbx", "hero.fbx")]
    for label in bench.chosen(*SHAPES):
        suffix, write = SHAPES[label]
        small, large = bench.scratch / f"small{suffix}", bench.scratch / f"large{suffix}"
        small.write_text(write(10_000))
        large.write_text(write(100_000))
        rows.append(row(bench, label, small, large))
    return table(["Input", "Time, ms", "Of a tenth's", "Memory, MiB", "Of a tenth's"], rows)
