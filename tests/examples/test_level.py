"""Plays examples/level by scripts. The expected places are those that samples/generator gives the level."""
import itertools
import math
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

EXAMPLE = Path(os.environ["KILN_EXAMPLE"])
ASSETS = Path(os.environ["KILN_ASSETS"])
RADIUS = 0.35  # Of the robot's capsule.
TO_THE_GATE = "1.2 W\n0.6 W D Shift\n4 W Shift\n"


def read_png(path):
    """Returns the rows of an RGB file of stb_image_write's, as lists of pixels."""
    data = path.read_bytes()
    width, height = struct.unpack_from(">II", data, 16)
    stored, stride = zlib.decompress(data[data.index(b"IDAT") + 4:]), 3 * width + 1
    rows, above = [], [0] * (stride + 2)
    for y in range(height):
        row = [0, 0, 0]
        for x, byte in enumerate(stored[y * stride + 1:(y + 1) * stride]):
            left, up, corner = row[x], above[x + 3], above[x]
            paeth = min((left, up, corner), key=lambda value: abs(left + up - corner - value))
            row.append((byte + (0, left, up, (left + up) // 2, paeth)[stored[y * stride]]) % 256)
        rows.append([row[x:x + 3] for x in range(3, len(row), 3)])
        above = row
    return rows


def places(lines, name):
    return [[float(word) for word in line.split()[1:]] for line in lines if line.startswith(name + " ")]


class Level(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def play(self, script, *options, source="level.kpak"):
        """The script is in a folder that is mounted over the pack."""
        (self.folder / "script.txt").write_text(script)
        command = [EXAMPLE, ASSETS / source, self.folder, "--script", *options]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()

    def test_speed_picks_the_gait_and_each_step_is_heard(self):
        for keys, seconds, speed, steps in (("", 2, 0, 0), ("W", 2, 1.2, 4), ("W Shift", 1, 3.3, 3)):
            lines = self.play(f"0.6 {keys}\n{seconds} {keys}\n")
            start, end = places(lines, "robot")
            self.assertAlmostEqual(end[0], -1.5, delta=0.01)
            self.assertAlmostEqual(start[2] - end[2], speed * seconds, delta=0.01)
            later = itertools.dropwhile(lambda line: not line.startswith("robot"), lines)
            heard = [line for line in later if "_step" in line]
            self.assertEqual(len(heard), steps)
            self.assertTrue(all(line.endswith("_step on stone, at volume 1.00") for line in heard), heard)
            self.assertTrue(all(first != second for first, second in zip(heard, heard[1:])), heard)

    def test_the_robot_climbs_the_steps_and_stops_at_the_wall(self):
        lines = self.play(TO_THE_GATE)
        _, y, z = places(lines, "robot")[-1]
        self.assertAlmostEqual(y, 0.8, delta=0.01)
        self.assertAlmostEqual(z, -6 + RADIUS, delta=0.01)
        self.assertEqual(self.play(TO_THE_GATE, source="cooked"), lines)

    def test_a_prop_stops_the_robot(self):
        x, _, z = places(self.play("1 S\n6 D\n"), "robot")[-1]
        # Crate2 is 0.8 m wide, and is turned by 15 degrees.
        turn = math.radians(15)
        self.assertLess(x, 4.35)
        self.assertAlmostEqual((4.35 - x) * math.cos(turn) + (z - 5.3) * math.sin(turn), 0.4 + RADIUS, delta=0.01)

    def test_the_attack_moves_only_the_upper_body(self):
        calm, angry = (self.play(f"1 W\n0.4 W {key}\n1 W\n") for key in ("", "Space"))
        for part in ("robot", "foot"):
            self.assertEqual(places(angry, part), places(calm, part))
        self.assertLess(places(angry, "fist")[1][2], places(angry, "robot")[1][2] - 0.45)
        self.assertGreater(math.dist(places(angry, "fist")[1], places(calm, "fist")[1]), 0.4)
        self.assertEqual(places(angry, "fist")[2], places(calm, "fist")[2])

    def test_a_punch_at_the_gate_takes_its_hit_points(self):
        lines = self.play("0.1 Space\n" + TO_THE_GATE + "4 Space\n")
        self.assertEqual([line for line in lines if line.startswith("struck")],
                         [f"struck Gate, which has {hp} hp left" for hp in (20, 10, 0)])

    def test_the_picture_shows_the_robot_and_its_shadow_on_sunlit_paving(self):
        self.play("1.2 W\n0.6 W D Shift\n0.2 Q\n0.6\n", "--picture", self.folder / "level.png", "--width", "160")
        rows = read_png(self.folder / "level.png")
        self.assertEqual((len(rows[0]), len(rows)), (160, 90))
        around = [pixel for row in rows[39:70] for pixel in row[56:83]]
        sunlit = sum(120 < blue <= green <= red < blue + 30 for red, green, blue in around)
        shaded = sum(red < green < blue < 110 for red, green, blue in around)
        teal = sum(green > red + 40 for red, green, _ in around)
        self.assertGreater(sunlit, len(around) / 2)
        self.assertGreater(shaded, 20)
        self.assertGreater(teal, 3)


if __name__ == "__main__":
    unittest.main()
