"""What Windows programs draw, against the Linux build's `kiln render`."""
import json
import os
import shutil

from PIL import Image, ImageChops, ImageStat
from wine import BUILD, REPOSITORY, WINE_SETTINGS, Case

# Debian 12's Wine 8 cannot compile HLSL that has functions.
WINE_10 = [REPOSITORY / "tools/debian_root.sh", REPOSITORY / "build/wine10", "trixie",
           "wine wine64 libgl1 libgl1-mesa-dri xauth xvfb",
           *(f"{name}={value}" for name, value in WINE_SETTINGS.items()),
           "WINEPREFIX=/here/wine", "xvfb-run"]  # A new one each time: its server ends before saving the registry.


def outline(picture):
    """Where it differs from its corner."""
    difference = ImageChops.difference(picture, Image.new("RGB", picture.size, picture.getpixel((0, 0))))
    return difference.convert("L").point(lambda value: 255 * (value > 0)).convert("1")


def overlap(one, other):
    """The intersection of two outlines over their union."""
    a, b = outline(one), outline(other)
    return ImageChops.logical_and(a, b).histogram()[-1] / ImageChops.logical_or(a, b).histogram()[-1]


class Pictures(Case):
    def setUp(self):
        super().setUp()
        self.windows("convert", "원본/robot/Robot.fbx", "-o", "결과", "--bone-texture")

    def picture(self, name):
        """A copy stays in build/windows/pictures."""
        os.makedirs(BUILD / "pictures", exist_ok=True)
        with Image.open(shutil.copy(self.folder / name, BUILD / "pictures")) as image:
            return image.convert("RGB")

    def test_kiln_render(self):
        pose = ("결과/Robot.kmesh", "--clip", "Walk", "--time", "0.3")
        self.windows("render", *pose, "-o", "윈도.png")
        self.linux("render", *pose, "-o", "linux.png")
        difference = ImageChops.difference(self.picture("윈도.png"), self.picture("linux.png"))
        self.assertLess(max(ImageStat.Stat(difference).mean), 0.5)  # The captions' fonts differ.
        self.assertIn("Swim", self.windows("render", pose[0], "--clip", "Swim", "-o", "no.png", status=1).stderr)

    def test_the_direct3d_example(self):
        for name in ("example_d3d11.exe", "crowd.hlsl", "kiln_material.hlsli", "kiln_skinning.hlsli"):
            shutil.copy(BUILD / "bin" / name, self.folder)
        # It plays Idle, then fades to Walk from 3.0 to 3.3 seconds.
        frames = ((1, 0.5), (1, 3.5), (1, 3.15), (16, 3.15))
        self.call(*WINE_10, "sh", "-ec", "\n".join(
            f"wine example_d3d11.exe '결과\\Robot.kmesh' {count} {time} d3d-{count}-{time}.png"
            for count, time in frames))
        idle, walk, fading, crowd = (self.picture(f"d3d-{count}-{time}.png") for count, time in frames)

        bounds = json.loads(self.linux("info", "결과/Robot.kmesh", "--json").stdout)["bounds"]
        sides = list(zip(bounds["min"], bounds["max"]))
        x, y, z = ((low + high) / 2 for low, high in sides)
        camera = ("--camera", "0,20", "--aim", f"{x},{y},{-z},{3 * max(high - low for low, high in sides)}")

        def render(clip, time):
            self.linux("render", "결과/Robot.kmesh", "--clip", clip, "--time", time, *camera, "--size", "960x720",
                       "--no-ground", "-o", f"{clip}-{time}.png")
            return self.picture(f"{clip}-{time}.png")

        same = overlap(idle, render("Idle", "0.5")), overlap(walk, render("Walk", "0.5"))
        other = overlap(walk, render("Walk", "0.4"))
        print(f"outlines overlap by {same[0]:.3f} and {same[1]:.3f}, and by {other:.3f} a tenth of a second apart")
        self.assertGreater(min(same), 0.97)
        self.assertLess(other, 0.9)
        self.assertLess(max(overlap(fading, render("Walk", "0.15")), overlap(fading, idle)), 0.95)
        left, _, right, _ = outline(crowd).getbbox()
        self.assertGreater(right - left, crowd.width / 3)

    def test_the_direct3d_example_draws_bc7(self):
        for name in ("example_d3d11.exe", "crowd.hlsl", "kiln_material.hlsli", "kiln_skinning.hlsli"):
            shutil.copy(BUILD / "bin" / name, self.folder)
        kinds = {"plain": ("dds", "none"), "dds": ("dds", "bc7"), "ktx2": ("ktx2", "bc7")}
        for name, (container, codec) in kinds.items():
            self.windows("convert", "원본/robot/Robot.fbx", "-o", name, "--bone-texture", "--textures", container,
                         "--texture-codec", codec)
        self.call(*WINE_10, "sh", "-ec", "\n".join(
            f"wine example_d3d11.exe {name}/Robot.kmesh 1 0.5 d3d-{name}.png" for name in kinds))
        plain, dds, ktx2 = (self.picture(f"d3d-{name}.png") for name in kinds)
        self.assertIsNone(ImageChops.difference(dds, ktx2).getbbox())
        self.assertLess(max(ImageStat.Stat(ImageChops.difference(dds, plain), outline(plain)).mean), 2)
