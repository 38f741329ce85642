"""Vertex cache misses a triangle, in a FIFO of 16"""
from harness import Bench, output_of, table


def run(bench: Bench) -> str:
    rows = []
    for name in bench.chosen("scan.obj", "shuffled.obj", "city.fbx"):
        model = bench.cook(bench.input(name))
        cooked, best = map(float, output_of([bench.program("bench_cache_misses"), model]).split())
        rows.append([name, f"{cooked:.3f}", f"{best:.3f}"])
    return table(["Cooked from", "kiln", "meshopt_optimizeVertexCache"], rows)
