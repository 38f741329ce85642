"""The models of a small game, written by Blender's own exporters: 200 props and five characters.

    blender -b --factory-startup --threads 1 -P make_project.py -- OUTDIR

OUTDIR/textures must hold the images of make_textures.py.
"""
import sys
from pathlib import Path

import bpy
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper

sys.path.insert(0, str(Path(__file__).parent))
sys.dont_write_bytecode = True
from make_workloads import Random, hero, node, surface  # noqa: E402

PROPS = 200


def material(color: Path) -> bpy.types.Material:
    """Has the colour map and the other maps of its set or, without a set, the colour map as a cut-out."""
    made = bpy.data.materials.new(color.stem)
    made.use_nodes = True
    shader = PrincipledBSDFWrapper(made, is_readonly=False)
    shader.base_color_texture.image = bpy.data.images.load(str(color))
    if "_color" in color.name:
        for texture, role in ((shader.normalmap_texture, "_normal"), (shader.roughness_texture, "_roughness")):
            texture.image = bpy.data.images.load(str(color.with_name(color.name.replace("_color", role))))
    else:
        made.blend_method = "CLIP"
        made.node_tree.links.new(shader.base_color_texture.node_image.outputs["Alpha"],
                                 shader.node_principled_bsdf.inputs["Alpha"])
    return made


def export(path: Path, animated: bool = False) -> None:
    """Writes the scene, and empties it."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".obj":
        bpy.ops.wm.obj_export(filepath=str(path), path_mode="RELATIVE", export_pbr_extensions=True)
    else:
        bpy.ops.export_scene.fbx(filepath=str(path), path_mode="RELATIVE", add_leaf_bones=False, bake_anim=animated,
                                 bake_anim_use_nla_strips=False)
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.armatures, *bpy.data.actions])


def main(project: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rng = Random(1)
    textures = project / "textures"
    shared = [material(color) for color in [*sorted(textures.glob("surface*_color.*")), textures / "leaves.png"]]
    for number in range(PROPS):
        nu, nv = (12 * 6 ** rng.rand(2)).astype(int)  # From 300 to 10,000 triangles.
        used = [shared[(number + 4 * k) % len(shared)] for k in range(rng.randint(1, 3))]
        node(f"prop{number}", surface(f"prop{number}", rng, nu, nv, used, quads=True))
        export(project / f"props/prop{number}{'.obj' if number % 4 == 0 else '.fbx'}")
    for number, color in enumerate(sorted(textures.glob("character*_color.*"))):
        hero(rng, 125, 80, 3, (30, 91))
        slots = bpy.data.objects["body"].data.materials
        slots[0] = slots[1] = material(color)
        export(project / f"characters/character{number}.fbx", animated=True)


if __name__ == "__main__":
    main(Path(sys.argv[-1]).resolve())
