"""Opening a cooked model"""
from harness import Bench, measure, table


def run(bench: Bench) -> str:
    rows = []
    for name in bench.chosen("scan.obj"):
        model = bench.cook(bench.input(name))
        seconds = bench.google_benchmark("bench_open_model", model)
        mapped, read = seconds["map_and_check"], seconds["read_into_vectors"]
        assimp = min(measure([bench.program("bench_assimp_recipe"), bench.input(name)]).seconds for _ in range(2))
        rows.append([name, f"{model.stat().st_size / 1e6:.0f}", f"{mapped * 1000:.2f}",
                     f"{read * 1000:.1f} ({read / mapped:.0f}×)", f"{assimp * 1000:.0f} ({assimp / mapped:.0f}×)"])
    return table(["Cooked from", "Size, MB", "Map and check every index, ms", "Read into vectors, ms",
                  "Assimp recipe, ms"], rows)
