"""GPU textures, as Pillow decodes them"""
import time
from pathlib import Path

import numpy
from PIL import Image  # type: ignore

from harness import ROOT, Bench, output_of, table

# The key in an MTL file, the format that it leads to, and how many channels that keeps.
USES = (("Brick.png", "map_Kd", "BC1", 3), ("Brick_normal.png", "norm", "BC5", 2), ("Brick.png", "map_Pr", "BC4", 1))
TILES = 16


def psnr(original: Path, decoded: Path, channels: int) -> float:
    a, b = (numpy.asarray(Image.open(path).convert("RGBA"), float)[..., :channels] for path in (original, decoded))
    return float(10 * numpy.log10(255 ** 2 / numpy.mean((a - b) ** 2)))


def row(bench: Bench, name: str, image: Image.Image, key: str, form: str, channels: int) -> list[str]:
    folder = bench.scratch / form
    folder.mkdir()
    image.save(folder / "image.png")
    (folder / "quad.mtl").write_text(f"newmtl m\n{key} image.png\n")
    (folder / "quad.obj").write_text("mtllib quad.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    start = time.perf_counter()
    output_of([bench.program("kiln"), "convert", folder / "quad.obj", "-o", folder / "out", "--textures", "dds"])
    seconds = time.perf_counter() - start
    [dds] = (folder / "out/textures").iterdir()
    return [name, form, f"{image.width}×{image.height}", f"{psnr(folder / 'image.png', dds, channels):.1f}",
            f"{seconds * 1000:.0f}"]


def tiled(name: str) -> Image.Image:
    tile = numpy.asarray(Image.open(ROOT / "samples/house/textures" / name).convert("RGBA"))
    return Image.fromarray(numpy.tile(tile, (TILES, TILES, 1)))


def run(bench: Bench) -> str:
    if bench.only_inputs:
        return ""
    rows = [row(bench, name, tiled(name), key, form, channels) for name, key, form, channels in USES]
    faded = tiled("Brick.png")
    faded.putalpha(faded.convert("L"))
    rows.append(row(bench, "Brick.png with alpha", faded, "map_Kd", "BC3", 4))
    return table(["Image, tiled", "Format", "Size", "PSNR, dB", "Convert, ms"], rows)
