"""Inputs made from Blender's: an ASCII version, and versions ten times as large.

    derived.py DIR/scan.fbx DIR/ascii_scan.fbx
    derived.py DIR/scan.obj DIR/large_scan.obj
"""
import re
import sys
from pathlib import Path

import fbx_file

TIMES = 10


def ascii_fbx(source: Path, path: Path) -> None:
    fbx_file.write_text(fbx_file.read(source), path)


def larger_fbx(source: Path, path: Path) -> None:
    """Every object and connection several times over, under other ids."""
    def renamed(record: fbx_file.Record, copy: int) -> fbx_file.Record:
        values = [(letter, bytes([data[0] ^ copy]) + data[1:] if letter == "L" and any(data) else data)
                  for letter, data in record.values]
        return fbx_file.Record(record.name, values, record.children)

    fbx = fbx_file.read(source)
    for section in (fbx.root.child(b"Objects"), fbx.root.child(b"Connections")):
        section.children = [renamed(record, copy) for copy in range(TIMES) for record in section.children]
    fbx_file.write_binary(fbx, path)


def larger_obj(source: Path, path: Path) -> None:
    """One mesh of several copies side by side. The source has its faces last, each corner with three indices."""
    text = source.read_text()
    start = text.index("\nf ")
    pools, faces = text[:start], text[start:]
    sizes = [pools.count(f"\n{keyword} ") for keyword in ("v", "vt", "vn")]
    xs = [float(x) for x in re.findall(r"\nv (\S+)", pools)]
    indices = [int(index) for index in re.findall(r"(?<=[ /])\d+", faces)]
    pools = re.sub(r"\nv \S+", "\nv %.6f", re.sub(r"\no .*", "", pools))
    faces = re.sub(r"(?<=[ /])\d+", "%d", faces)
    with path.open("w") as out:
        for copy in range(TIMES):
            out.write(pools % tuple(x + 4 * copy for x in xs))
            shifted = list(indices)
            for pool, size in enumerate(sizes):
                shifted[pool::3] = [index + copy * size for index in indices[pool::3]]
            out.write(faces % tuple(shifted))


def main(source: Path, path: Path) -> None:
    partial = path.with_suffix(".partial")
    write = ascii_fbx if path.name.startswith("ascii") else larger_fbx if path.suffix == ".fbx" else larger_obj
    write(source, partial)
    partial.rename(path)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
