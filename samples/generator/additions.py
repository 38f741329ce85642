"""Adds to an export what both formats can hold and Blender 3.4's exporters leave out.

Neither exporter writes a true or false property, or the animation of a light or a property. The FBX exporter also
leaves out a light's range, the scene's properties and the members of a table. Everything else is as Blender wrote it.
"""
import math
import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
from io_scene_fbx import export_fbx_bin, fbx_utils as fbx

FBX_TICKS_PER_SECOND = 46186158000
FBX_LINEAR_KEY = 4
GLTF_FLOAT = 5126


class Curve(NamedTuple):
    node: str
    name: str  # "energy" for a point light's watts, or a custom property.
    keys: list[tuple[float, float]]  # Seconds and values, joined by straight lines.


@dataclass
class Additions:
    take: str
    flags: dict[str, dict[str, bool]] = field(default_factory=dict)  # By node.
    curves: list[Curve] = field(default_factory=list)


def _child(element: Any, name: bytes) -> Any:
    return next(child for child in element.elems if child.id == name)


def _fbx_object(root: Any, kind: bytes, name: str) -> Any:
    full_name = fbx.fbx_name_class(name.encode(), kind)
    return next(child for child in _child(root, b"Objects").elems
                if child.id == kind and child.props[1][4:] == full_name)


def _add_fbx_table(properties: Any, name: str, members: dict[str, Any]) -> None:
    # The exporter has written the table's address in memory as text.
    properties.elems[:] = [child for child in properties.elems if child.props[0][4:] != name.encode()]
    compound = fbx.elem_data_single_string(properties, b"P", name.encode())
    for text in (b"Compound", b"", b"U"):
        compound.add_string(text)
    for key, value in members.items():
        kind = {int: "p_integer", float: "p_double", str: "p_string"}[type(value)]
        fbx.elem_props_set(properties, kind, f"{name}|{key}".encode(), value, custom=True)


def _add_fbx_take(root: Any, additions: Additions) -> None:
    def add(kind: bytes, short_kind: bytes, name: str) -> Any:
        objects = _child(root, b"Objects")
        element = fbx.elem_data_single_int64(objects, kind, len(objects.elems))
        element.add_string(fbx.fbx_name_class(name.encode(), short_kind))
        element.add_string(b"")
        return element

    def connect(source: Any, destination: Any, name: bytes = b"") -> None:
        connection = fbx.elem_data_single_string(_child(root, b"Connections"), b"C", b"OP" if name else b"OO")
        for element in (source, destination):
            connection.add_int64(struct.unpack("<q", element.props[0])[0])
        if name:
            connection.add_string(name)

    stack = add(b"AnimationStack", b"AnimStack", additions.take)
    end = max(curve.keys[-1][0] for curve in additions.curves)
    fbx.elem_props_set(fbx.elem_properties(stack), "p_timestamp", b"LocalStop", round(end * FBX_TICKS_PER_SECOND))
    layer = add(b"AnimationLayer", b"AnimLayer", additions.take)
    connect(layer, stack)
    for curve in additions.curves:
        kind, name, scale = b"Model", curve.name, 1
        if curve.name == "energy":
            kind, name, scale = b"NodeAttribute", "Intensity", 100
        channel = f"d|{name}".encode()
        node = add(b"AnimationCurveNode", b"AnimCurveNode", name)
        fbx.elem_props_set(fbx.elem_properties(node), "p_number", channel, float(curve.keys[0][1] * scale))
        keys = add(b"AnimationCurve", b"AnimCurve", "")
        fbx.elem_data_single_int32(keys, b"KeyVer", fbx.FBX_ANIM_KEY_VERSION)
        fbx.elem_data_single_int64_array(keys, b"KeyTime", [round(t * FBX_TICKS_PER_SECOND) for t, _ in curve.keys])
        fbx.elem_data_single_float32_array(keys, b"KeyValueFloat", [value * scale for _, value in curve.keys])
        fbx.elem_data_single_int32_array(keys, b"KeyAttrFlags", [FBX_LINEAR_KEY])
        fbx.elem_data_single_float32_array(keys, b"KeyAttrDataFloat", [0, 0, 0, 0])
        fbx.elem_data_single_int32_array(keys, b"KeyAttrRefCount", [len(curve.keys)])
        connect(node, layer)
        connect(node, _fbx_object(root, kind, curve.node), name.encode())
        connect(keys, node, channel)


def add_to_fbx(root: Any, additions: Additions) -> None:
    """Edits the exporter's tree of records."""
    scene_info = _child(_child(root, b"FBXHeaderExtension"), b"SceneInfo")
    export_fbx_bin.fbx_data_element_custom_properties(_child(scene_info, b"Properties70"), bpy.context.scene)
    for node in bpy.context.scene.objects:
        properties = _child(_fbx_object(root, b"Model", node.name), b"Properties70")
        for name, flag in additions.flags.get(node.name, {}).items():
            fbx.elem_props_set(properties, "p_bool", name.encode(), flag, custom=True)
        for name, value in node.items():
            if hasattr(value, "to_dict"):
                _add_fbx_table(properties, name, value.to_dict())
        if node.type == "LIGHT" and node.data.use_custom_distance:
            light = _child(_fbx_object(root, b"NodeAttribute", node.data.name), b"Properties70")
            fbx.elem_props_set(light, "p_bool", b"EnableFarAttenuation", True)
            fbx.elem_props_set(light, "p_number", b"FarAttenuationEnd", node.data.cutoff_distance * 100)
    _add_fbx_take(root, additions)


def add_to_gltf(document: dict[str, Any], buffer: bytearray, additions: Additions) -> None:
    """Edits a GLB file's two chunks. The animation uses KHR_animation_pointer."""
    def accessor(values: list[float]) -> int:
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(buffer), "byteLength": 4 * len(values)})
        buffer.extend(struct.pack(f"<{len(values)}f", *values))
        document["accessors"].append({"bufferView": len(document["bufferViews"]) - 1, "componentType": GLTF_FLOAT,
                                      "count": len(values), "type": "SCALAR"})
        return len(document["accessors"]) - 1

    nodes = document["nodes"]
    index_of = {node["name"]: index for index, node in enumerate(nodes)}
    for name, flags in additions.flags.items():
        nodes[index_of[name]]["extras"].update(flags)
    channels: list[dict[str, Any]] = []
    samplers = []
    for curve in additions.curves:
        pointer, scale = f"/nodes/{index_of[curve.node]}/extras/{curve.name}", 1.0
        if curve.name == "energy":
            light = nodes[index_of[curve.node]]["extensions"]["KHR_lights_punctual"]["light"]
            pointer, scale = f"/extensions/KHR_lights_punctual/lights/{light}/intensity", 683 / (4 * math.pi)
        times = accessor([time for time, _ in curve.keys])
        document["accessors"][times].update(min=[curve.keys[0][0]], max=[curve.keys[-1][0]])
        samplers.append({"input": times, "output": accessor([value * scale for _, value in curve.keys])})
        channels.append({"sampler": len(channels),
                         "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}})
    document["animations"] = [{"name": additions.take, "channels": channels, "samplers": samplers}]
    document["extensionsUsed"].append("KHR_animation_pointer")
    document["buffers"][0]["byteLength"] = len(buffer)
