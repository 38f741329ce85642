"""Blender's OBJ and FBX exporters, made repeatable and free of machine paths."""
import datetime
import functools
import hashlib
import re
from pathlib import Path
from unittest import mock

import bpy
from io_scene_fbx import export_fbx_bin, fbx_utils


def _stable_hash(key: object) -> int:
    """Stands in for Python's salted hash(), from which the exporter derives object ids."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:7], "big")


def _texture_paths(image: bpy.types.Image, _scene_data: object) -> tuple[str, str]:
    """Fills both the absolute and the relative FBX file name with the relative one."""
    path = f"textures/{image.name}"
    return path, path


def write_fbx(path: Path, embed_textures: bool = False) -> None:
    """Exports the scene with the default axes and scale. Each NLA strip becomes a take."""
    path.parent.mkdir(parents=True, exist_ok=True)
    header = functools.partial(export_fbx_bin.fbx_header_elements, time=datetime.datetime(2020, 1, 1))
    with mock.patch.multiple(export_fbx_bin, fbx_header_elements=header, _gen_vid_path=_texture_paths), \
            mock.patch.object(fbx_utils, "hash", _stable_hash, create=True):
        bpy.ops.export_scene.fbx(
            filepath=str(path), add_leaf_bones=False, bake_anim_use_all_actions=False, bake_anim_simplify_factor=0,
            embed_textures=embed_textures, path_mode="COPY" if embed_textures else "AUTO")


def write_obj(path: Path) -> None:
    """Exports the scene, with the MTL file pointing into the textures folder beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Relative paths need a saved .blend file, so export bare names and add the folder.
    bpy.ops.wm.obj_export(filepath=str(path), path_mode="STRIP")
    library = path.with_suffix(".mtl")
    library.write_bytes(re.sub(rb"(\S+\.png)", rb"textures/\1", library.read_bytes()))
