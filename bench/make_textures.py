"""Tiling colour, normal and roughness maps with the detail of photographs, the same each time.

    python3 make_textures.py OUTDIR

A photograph's amplitudes fall as 1/frequency (Field, "Relations between the statistics of natural images and the
response properties of cortical cells", 1987). These maps have that spectrum, with sharp edges and a sensor's grain.
"""
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image  # type: ignore

SIDE = 2048
# The extension of each set of three maps. Leaves are one more image, with alpha.
CHARACTER_SETS = {f"character{i}": ".png" for i in range(5)}
PROP_SETS = {f"surface{i}": (".png", ".jpg")[i % 2] for i in range(8)}
LEAVES = "leaves.png"

Field = NDArray[np.float32]


class Noise:
    """Fields of unit variance. Each kind is made once and then shifted, since a Fourier transform is slow."""

    def __init__(self) -> None:
        self.random = np.random.RandomState(1)
        frequency = np.hypot(np.fft.fftfreq(SIDE, 1)[:, None], np.fft.rfftfreq(SIDE, 1)) * SIDE
        self.fields = {}
        for kind, slope in {"grain": 0, "detail": 1, "shape": 1.8}.items():
            phases = np.exp(2j * np.pi * self.random.rand(*frequency.shape))
            field = np.fft.irfft2(phases * (frequency > 3) / np.maximum(frequency, 1) ** slope)
            self.fields[kind] = (field / field.std()).astype(np.float32)

    def __call__(self, kind: str) -> Field:
        return np.roll(self.fields[kind], tuple(self.random.randint(SIDE, size=2)), (0, 1))


def step(field: Field) -> Field:
    """From 0 to 1 within a few texels of where the field crosses zero."""
    return np.clip(0.5 + 12 * field, 0, 1)


def save(channels: list[Field], path: Path) -> None:
    texels = np.dstack([np.clip(255 * channel + 0.5, 0, 255).astype(np.uint8) for channel in channels])
    Image.fromarray(texels.squeeze()).save(path, quality=92, compress_level=3)


def colors(noise: Noise, mask: Field) -> list[Field]:
    light = 1 + 0.2 * noise("detail")
    return [(a + (b - a) * mask) * (light + 0.04 * noise("detail")) + 0.004 * noise("grain")
            for a, b in noise.random.uniform(0.2, 0.7, (3, 2)).tolist()]


def write_set(noise: Noise, stem: Path, extension: str) -> None:
    """Patches of one material that stand out from another, as paint does from rust."""
    patches = step(noise("shape") + 0.05 * noise("detail"))
    height = 2 * patches + 8 * noise("shape") + 0.25 * noise("detail")
    across, down = ((np.roll(height, -1, axis) - np.roll(height, 1, axis)) / 2 for axis in (1, 0))
    z = 1 / np.sqrt(across * across + down * down + 1)
    save(colors(noise, patches), Path(f"{stem}_color{extension}"))
    save([0.5 - across * z / 2, 0.5 + down * z / 2, 0.5 + z / 2], Path(f"{stem}_normal{extension}"))
    save([0.4 + 0.3 * patches + 0.08 * noise("detail")], Path(f"{stem}_roughness{extension}"))


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    noise = Noise()
    for name, extension in {**CHARACTER_SETS, **PROP_SETS}.items():
        write_set(noise, folder / name, extension)
    save([*colors(noise, step(noise("shape"))), step(8 * noise("shape"))], folder / LEAVES)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
