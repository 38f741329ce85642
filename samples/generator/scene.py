"""Blender objects and materials."""
from pathlib import Path
from typing import Optional, Sequence

import bpy
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper


def reset() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    bpy.context.scene.frame_set(0)


def add_object(name: str, data: Optional[bpy.types.ID], parent: Optional[bpy.types.Object] = None,
               location: Sequence[float] = (0, 0, 0)) -> bpy.types.Object:
    node = bpy.data.objects.new(name, data)
    node.parent = parent
    node.location = location
    bpy.context.scene.collection.objects.link(node)
    return node


def add_material(name: str, color: Sequence[float] = (1, 1, 1), *, roughness: float = 0.8, metallic: float = 0,
                 emission: Sequence[float] = (0, 0, 0), alpha: float = 1, color_map: Optional[Path] = None,
                 normal_map: Optional[Path] = None) -> bpy.types.Material:
    """Makes a Principled BSDF material. Colours are linear."""
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    shader = PrincipledBSDFWrapper(material, is_readonly=False)
    shader.base_color = color
    shader.roughness = roughness
    shader.metallic = metallic
    shader.emission_color = emission
    if alpha < 1:
        shader.alpha = alpha
        material.blend_method = "BLEND"
    if color_map:
        shader.base_color_texture.image = bpy.data.images.load(str(color_map))
    if normal_map:
        shader.normalmap_texture.image = bpy.data.images.load(str(normal_map))
    return material
