"""Opening a pack"""
from harness import Bench, output_of, table

FOLDERS, FILES = 250, 400


def run(bench: Bench) -> str:
    if bench.only_inputs:
        return ""
    loose, pack = bench.scratch / "loose", bench.scratch / "game.kpak"
    for i in range(FOLDERS):
        folder = loose / f"levels/district_{i:03}"
        folder.mkdir(parents=True)
        for k in range(FILES):
            (folder / f"Building_{k:03}.bin").write_text(f"{i} {k}")
    output_of([bench.program("kiln"), "pack", loose, "-o", pack])
    seconds = bench.google_benchmark("bench_open_pack", pack)
    milliseconds = [f"{seconds[name] * 1e3:.2f}" for name in ("map_and_sum", "map_and_check", "mount_and_read")]
    return table(["Entries", "Map and sum the index, ms", "Map and check it, ms", "Mount and read one entry, ms",
                  "Each further search, µs"], [[f"{FOLDERS * FILES:,}", *milliseconds, f"{seconds['find'] * 1e6:.2f}"]])
