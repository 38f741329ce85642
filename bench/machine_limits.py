"""Prints as JSON the milliseconds that one core needs just to move a conversion's data.

    machine_limits.py SOURCE COOKED
"""
import ctypes
import json
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Callable

import fbx_file


def best(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=5))


def read(source: Path) -> None:
    piece = bytearray(256 << 10)
    with source.open("rb", buffering=0) as file:
        while file.readinto(piece):
            pass


def inflating(source: Path) -> float:
    deflate = ctypes.CDLL("libdeflate.so.0")
    deflate.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
    deflate.libdeflate_zlib_decompress.argtypes = [ctypes.c_void_p, *[ctypes.c_char_p, ctypes.c_size_t] * 2,
                                                   ctypes.c_void_p]
    decompressor = deflate.libdeflate_alloc_decompressor()
    arrays = list(fbx_file.deflated_arrays(fbx_file.read(source)))
    out = ctypes.create_string_buffer(max(size for _, size in arrays))
    return best(lambda: [deflate.libdeflate_zlib_decompress(decompressor, data, len(data), out, size, None)
                         for data, size in arrays])


def main(source: Path, cooked: Path) -> None:
    data = cooked.read_bytes()
    copy = memoryview(bytearray(data))

    def write() -> None:
        with tempfile.TemporaryFile(dir=cooked.parent) as file:
            file.write(data)

    print(json.dumps({"read": best(lambda: read(source)) + (inflating(source) if source.suffix == ".fbx" else 0),
                      "copy": best(lambda: copy.__setitem__(slice(None), data)),
                      "write": best(write)}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
