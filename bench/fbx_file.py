"""Binary FBX 7400 as a tree, to make larger and ASCII versions of the benchmark's inputs."""
import array
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Iterator, TextIO

HEADER_SIZE = 27
SCALARS = {"C": "<?", "Y": "<h", "I": "<i", "L": "<q", "F": "<f", "D": "<d"}
ARRAYS = {"b": "b", "i": "i", "l": "q", "f": "f", "d": "d"}
Value = tuple[str, bytes]  # A type's letter, and the bytes that follow it in the file.


@dataclass
class Record:
    name: bytes
    values: list[Value]
    children: list["Record"]

    def child(self, name: bytes) -> "Record":
        return next(child for child in self.children if child.name == name)

    def all_values(self) -> Iterator[Value]:
        yield from self.values
        for child in self.children:
            yield from child.all_values()


@dataclass
class File:
    header: bytes
    root: Record
    footer: bytes


def read_value(file: BinaryIO) -> Value:
    letter = file.read(1).decode()
    if letter in SCALARS:
        return letter, file.read(struct.calcsize(SCALARS[letter]))
    head = file.read(12 if letter in ARRAYS else 4)
    return letter, head + file.read(int.from_bytes(head[-4:], "little"))


def read_records(file: BinaryIO) -> list[Record]:
    records: list[Record] = []
    while True:
        end, count, _, name_size = struct.unpack("<IIIB", file.read(13))
        if end == 0:
            return records
        name, values = file.read(name_size), [read_value(file) for _ in range(count)]
        records.append(Record(name, values, read_records(file) if file.tell() < end else []))


def read(path: Path) -> File:
    with path.open("rb") as file:
        return File(file.read(HEADER_SIZE), Record(b"", [], read_records(file)), file.read())


def add_records(records: list[Record], out: bytearray) -> None:
    for record in records:
        start = len(out)
        values = b"".join(letter.encode() + data for letter, data in record.values)
        out += struct.pack("<IIIB", 0, len(record.values), len(values), len(record.name)) + record.name + values
        if record.children:
            add_records(record.children, out)
        struct.pack_into("<I", out, start, len(out))
    out += bytes(13)


def write_binary(fbx: File, path: Path) -> None:
    out = bytearray(fbx.header)
    add_records(fbx.root.children, out)
    path.write_bytes(out + fbx.footer)


def deflated_arrays(fbx: File) -> Iterator[tuple[bytes, int]]:
    """Each compressed array, and the size that it inflates to. Edges, which a converter can skip, are left out."""
    for record in fbx.root.child(b"Objects").children:
        for part in record.children:
            for letter, data in part.all_values() if part.name != b"Edges" else []:
                if letter in ARRAYS and data[4]:
                    yield data[12:], int.from_bytes(data[:4], "little") * struct.calcsize(ARRAYS[letter])


def value_text(letter: str, data: bytes) -> str:
    if letter in SCALARS:
        number = struct.unpack(SCALARS[letter], data)[0]
        return "FT"[number] if letter == "C" else repr(number)
    if letter in ARRAYS:
        numbers = array.array(ARRAYS[letter], zlib.decompress(data[12:]) if data[4] else data[12:])
        spell = "{:.15g}".format if letter in "fd" else "{}".format  # As Autodesk's writer does, in lines as long.
        lines = (",".join(map(spell, numbers[i:i + 120])) for i in range(0, len(numbers), 120))
        return f"*{len(numbers)} {{\na: " + ",\n".join(lines) + "\n}"
    return '"' + ("" if letter == "R" else "::".join(reversed(data[4:].decode().split("\0\1")))) + '"'


def print_records(records: list[Record], out: TextIO) -> None:
    for record in records:
        out.write(f"{record.name.decode()}: " + ", ".join(value_text(*value) for value in record.values))
        if record.children or not record.values:
            out.write(" {\n")
            print_records(record.children, out)
            out.write("}")
        out.write("\n")


def write_text(fbx: File, path: Path) -> None:
    with path.open("w") as out:
        out.write("; FBX 7.4.0 project file\n")
        print_records(fbx.root.children, out)
