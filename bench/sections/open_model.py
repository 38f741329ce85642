"""Opening a cooked model"""
from harness import Bench, table


def run(bench: Bench) -> str:
    rows = []
    for name in bench.chosen("scan.obj"):
        model = bench.cook(bench.input(name))
        seconds = bench.google_benchmark("bench_open_model", model)
        mapped, read = seconds["map_and_check"], seconds["read_into_vectors"]
        rows.append([name, f"{model.stat().st_size / 1e6:.0f}", f"{mapped * 1000:.2f}",
                     f"{read * 1000:.1f} ({read / mapped:.0f}×)"])
    return table(["Cooked from", "Size, MB", "Map and check every index, ms", "Read into vectors, ms"], rows)
