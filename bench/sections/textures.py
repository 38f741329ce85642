"""GPU textures, as Pillow decodes them"""
import subprocess
import time
from pathlib import Path

import numpy
from PIL import Image, ImageFilter  # type: ignore

from harness import ROOT, Bench, output_of, table

PHOTOGRAPHS = ("astronaut", "coffee", "chelsea", "ihc", "motorcycle_left")
SKIMAGE_DATA = "usr/lib/python3/dist-packages/skimage/data"
# For each codec: Pillow's mode, how many channels are compared, and the encoders.
CODECS = {"bc7": ("RGBA", 4, ("fast", "normal", "best")),
          "bc1": ("RGBA", 3, ("stb_dxt", "normal", "best")),
          "bc3": ("RGBA", 4, ("stb_dxt", "normal")),
          "bc4": ("L", 1, ("stb_dxt", "normal")),
          "bc5": ("RGB", 2, ("stb_dxt", "normal"))}
# The key in an MTL file, and the codec to ask for.
USES = (("Brick.png", "map_Kd", "bc7"), ("Brick.png", "map_Kd", "bc1"), ("Brick_normal.png", "norm", "bc5"),
        ("Brick.png", "map_Pr", "bc4"))
TILES = 16


def photographs(bench: Bench) -> Path:
    """The data folder of Debian's python3-skimage, unpacked without its many dependencies."""
    folder = bench.inputs / "skimage"
    if not (folder / SKIMAGE_DATA).exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", "python3-skimage"], cwd=folder, check=True)
        output_of(["dpkg", "-x", next(folder.glob("*.deb")), folder])
    return folder / SKIMAGE_DATA


def normal_map(heights: Image.Image) -> Image.Image:
    down, across = numpy.gradient(numpy.asarray(heights.filter(ImageFilter.GaussianBlur(1)), float) / 40)
    normals = numpy.dstack([-across, down, numpy.ones_like(down)])
    normals /= numpy.linalg.norm(normals, axis=2, keepdims=True)
    return Image.fromarray(numpy.rint(normals * 127.5 + 127.5).astype(numpy.uint8))


def test_images(bench: Bench) -> dict[str, Path]:
    data = photographs(bench)
    faded = Image.open(data / "astronaut.png")
    faded.putalpha(Image.open(data / "camera.png"))
    faded.save(bench.scratch / "alpha.png")
    normal_map(Image.open(data / "gravel.png")).save(bench.scratch / "normals.png")
    return {**{name: data / f"{name}.png" for name in PHOTOGRAPHS},
            **{name: bench.scratch / f"{name}.png" for name in ("alpha", "normals")}}


def psnr(path: Path, codec: str, blocks: bytes) -> float:
    source = Image.open(path)
    mode, channels, _ = CODECS[codec]
    channels = min(channels, len(source.getbands()))
    decoded = Image.frombytes(mode, source.size, blocks, "bcn", int(codec[2]), codec.upper())
    a, b = (numpy.asarray(image.convert("RGBA"), float)[..., :channels] for image in (source, decoded))
    return float(10 * numpy.log10(255 ** 2 / numpy.mean((a - b) ** 2)))


def encoder_row(bench: Bench, images: dict[str, Path], codec: str, encoder: str) -> list[str]:
    program, output = bench.program("bench_encode_blocks"), bench.scratch / "blocks"
    speeds, qualities = [], []
    for path in images.values():
        speeds.append(float(output_of([program, path, codec, encoder, str(bench.rounds), output])))
        qualities.append(f"{psnr(path, codec, output.read_bytes()):.2f}")
    return [f"{codec.upper()}, {encoder}", *qualities, f"{numpy.median(speeds):.3g}"]


def convert_row(bench: Bench, name: str, key: str, codec: str) -> list[str]:
    folder = bench.scratch / codec
    folder.mkdir()
    tile = numpy.asarray(Image.open(ROOT / "samples/house/textures" / name).convert("RGB"))
    image = Image.fromarray(numpy.tile(tile, (TILES, TILES, 1)))
    image.save(folder / "image.png")
    (folder / "quad.mtl").write_text(f"newmtl m\n{key} image.png\n")
    (folder / "quad.obj").write_text("mtllib quad.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    start = time.perf_counter()
    output_of([bench.program("kiln"), "convert", folder / "quad.obj", "-o", folder / "out", "--textures", "dds",
               "--texture-codec", codec])
    seconds = time.perf_counter() - start
    return [name, codec.upper(), f"{image.width}×{image.height}", f"{seconds * 1000:.0f}"]


def run(bench: Bench) -> str:
    if bench.only_inputs:
        return ""
    images = test_images(bench)
    encoders = [encoder_row(bench, images, codec, encoder) for codec, row in CODECS.items() for encoder in row[2]]
    converts = [convert_row(bench, *use) for use in USES]
    return "\n".join([table(["PSNR, dB", *images, "Million texels a second"], encoders),
                      table(["Image, tiled", "Codec", "Size", "Convert, ms"], converts)])
