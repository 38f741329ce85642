"""Binds kiln.h to Python with ctypes, by reading the header as any binding generator would."""
import ctypes
import re
import types
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "runtime/c/include/kiln.h").read_text(), flags=re.DOTALL)
FUNCTIONS = re.findall(r"^KILN_API (.+?) (kiln_\w+)\((.*?)\);", HEADER, re.MULTILINE | re.DOTALL)


def enums():
    return {name: re.findall(r"KILN_\w+(?: = \d+)?", body)
            for name, body in re.findall(r"enum (\w+) {(.*?)}", HEADER, re.S)}


def load(path):
    """A namespace of the header's names, without their prefixes."""
    known = {name + "_t": getattr(ctypes, "c_" + name) for name in ("uint8", "uint32", "int32", "uint64", "int64")}
    known.update(float=ctypes.c_float, double=ctypes.c_double, char=ctypes.c_char, size_t=ctypes.c_size_t, void=None,
                 kiln_status=ctypes.c_uint32, kiln_on_event=ctypes.c_void_p)

    def ctype(text):
        text = re.sub(r"\bconst\b|\s", "", text)
        if not text.endswith("*"):
            return known[text]
        if text == "char*":
            return ctypes.c_char_p
        target = ctype(text[:-1]) if text[:-1].endswith("*") else known.get(text[:-1])
        return ctypes.POINTER(target) if target else ctypes.c_void_p

    for name, body in re.findall(r"typedef struct (\w+) {(.*?)}", HEADER, re.DOTALL):
        fields = []
        for kind, names in re.findall(r"((?:const )?\w+\*?) ([^;]+);", body):
            for field, count in re.findall(r"(\w+)(?:\[(\d+)\])?", names):
                fields.append((field, ctype(kind) * int(count) if count else ctype(kind)))
        known[name] = type(name, (ctypes.Structure,), {"_fields_": fields})

    api = {name[5:]: struct for name, struct in known.items() if name.startswith("kiln_")}
    for members in enums().values():
        for index, member in enumerate(members):
            name, _, value = member.partition(" = ")
            api[name[5:]] = int(value or index)
    library = ctypes.CDLL(path)
    for result, name, parameters in FUNCTIONS:
        function = api[name[5:]] = getattr(library, name)
        function.restype = ctype(result)
        function.argtypes = [ctype(re.sub(r"\w+$", "", one)) for one in parameters.split(",") if one != "void"]
    return types.SimpleNamespace(**api)
