"""1,000 characters with layers and IK"""
import shutil

from harness import ROOT, Bench, output_of, table

# Three clips for the blend space, the attack, the additive clip, the top of the attack's mask, and the joint that aims.
PARTS = {"Robot.fbx": ("Idle", "Walk", "Walk", "Walk", "Sway", "Spine", "Chest"),
         "Knight.glb": ("Idle", "Running_A", "Running_Strafe_Right", "1H_Melee_Attack_Chop", "Hit_A", "spine", "chest")}
ROBOT_CLIPS = '[[clip]]\nmatch = "Idle"\nsplit = { Idle = [0, "end"], Sway = [0, "end"] }\n'


def frame(bench: Bench, name: str) -> list[str]:
    project = bench.scratch / name
    project.mkdir()
    if name == "Robot.fbx":
        shutil.copytree(ROOT / "samples/robot", project, dirs_exist_ok=True)
    else:
        shutil.copy(bench.inputs / name, project)
    additive = f'[[clip]]\nmatch = "{PARTS[name][4]}"\nadditive = true\n'
    (project / "kiln.toml").write_text((ROBOT_CLIPS if name == "Robot.fbx" else "") + additive)
    output_of([bench.program("kiln"), "build", project])
    model = (project / "cooked" / name).with_suffix(".kmesh")
    seconds = bench.google_benchmark("bench_characters", model, *PARTS[name])
    return [name, f"{seconds['plain'] * 1e3:.2f}", f"{seconds['layered'] * 1e3:.2f}",
            f"{seconds['layered'] / seconds['plain']:.1f}"]


def run(bench: Bench) -> str:
    """The knight is not ours to ship, so it is measured only if it has been put among the inputs."""
    names = [name for name in bench.chosen(*PARTS) if name == "Robot.fbx" or (bench.inputs / name).exists()]
    return table(["ms a frame", "One clip", "Five clips and IK", "Ratio"], [frame(bench, name) for name in names])
