"""Blender's OBJ, FBX and glTF exporters, made repeatable and free of machine paths."""
import datetime
import functools
import hashlib
import json
import re
import struct
from pathlib import Path
from typing import Any, Optional
from unittest import mock

import bpy
from io_scene_fbx import encode_bin, export_fbx_bin, fbx_utils

from .additions import Additions, add_to_fbx, add_to_gltf


def _stable_hash(key: object) -> int:
    """Stands in for Python's salted hash(), from which the exporter derives object ids."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:7], "big")


def _texture_paths(image: bpy.types.Image, _scene_data: object) -> tuple[str, str]:
    """Fills both the absolute and the relative FBX file name with the relative one."""
    path = f"textures/{image.name}"
    return path, path


def write_fbx(path: Path, embed_textures: bool = False, additions: Optional[Additions] = None) -> None:
    """Exports the scene with the default axes and scale. Each NLA strip becomes a take."""
    write_records = encode_bin.write

    def write(filename: str, root: Any, version: int) -> None:
        if additions:
            add_to_fbx(root, additions)
        write_records(filename, root, version)

    path.parent.mkdir(parents=True, exist_ok=True)
    header = functools.partial(export_fbx_bin.fbx_header_elements, time=datetime.datetime(2020, 1, 1))
    with mock.patch.multiple(export_fbx_bin, fbx_header_elements=header, _gen_vid_path=_texture_paths), \
            mock.patch.object(fbx_utils, "hash", _stable_hash, create=True), \
            mock.patch.object(encode_bin, "write", write):
        bpy.ops.export_scene.fbx(
            filepath=str(path), add_leaf_bones=False, bake_anim_use_all_actions=False, bake_anim_simplify_factor=0,
            use_custom_props=True, embed_textures=embed_textures, path_mode="COPY" if embed_textures else "AUTO")


def write_glb(path: Path, additions: Optional[Additions] = None) -> None:
    """Exports the scene with its custom properties, lights and cameras."""
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.export_scene.gltf(filepath=str(path), export_extras=True, export_lights=True, export_cameras=True)
    if not additions:
        return
    data = path.read_bytes()
    json_end = 20 + struct.unpack_from("<I", data, 12)[0]
    document, buffer = json.loads(data[20:json_end]), bytearray(data[json_end + 8:])
    add_to_gltf(document, buffer, additions)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_obj(path: Path) -> None:
    """Exports the scene, with the MTL file pointing into the textures folder beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Relative paths need a saved .blend file, so export bare names and add the folder.
    bpy.ops.wm.obj_export(filepath=str(path), path_mode="STRIP")
    library = path.with_suffix(".mtl")
    library.write_bytes(re.sub(rb"(\S+\.png)", rb"textures/\1", library.read_bytes()))
