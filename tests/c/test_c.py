"""The C interface: its header against the C++ headers, its example, and calls from Python against `kiln info`."""
import ctypes
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import binding
from binding import ROOT


def kiln(*arguments):
    return subprocess.run([os.environ["KILN"], *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def xyz(value):
    return [value.x, value.y, value.z]


def place(matrix):
    return [matrix.x.w, matrix.y.w, matrix.z.w]


class Header(unittest.TestCase):
    def test_each_enumeration_has_the_members_of_its_twin_in_order(self):
        text = "".join(path.read_text() for path in (ROOT / "runtime/include/kiln").glob("*.hpp"))
        twins = {re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower(): re.findall(r"\w+", re.sub("//.*", "", body))
                 for name, body in re.findall(r"enum class (\w+) : [\w:]+ {(.*?)};", text, re.DOTALL)}
        twins["error_code"] = ["ok", *twins["error_code"], "not_found = 100"]
        self.assertGreater(len(binding.enums()), 15)
        for name, members in binding.enums().items():
            with self.subTest(name):
                ours = [re.sub(r"KILN_([A-Z]+_)?", "", member, count=1).lower() for member in members]
                self.assertEqual(ours, twins[name[5:]])


class Example(unittest.TestCase):
    def test_plays_the_walk_from_a_folder_and_from_a_pack(self):
        with tempfile.TemporaryDirectory() as work:
            kiln("convert", ROOT / "samples/robot/Robot.fbx", "-o", f"{work}/out", "--space", "gltf")
            kiln("pack", f"{work}/out", "-o", f"{work}/game.kpak", "--compress")
            loose, packed, missing = (
                subprocess.run([os.environ["KILN_EXAMPLE"], f"{work}/{root}", model, "Walk", "Hips"],
                               capture_output=True, text=True)
                for root, model in (("out", "Robot.kmesh"), ("game.kpak", "Robot.kmesh"), ("game.kpak", "No.kmesh")))
        self.assertEqual((loose.returncode, packed.returncode, missing.returncode), (0, 0, 1))
        self.assertEqual(loose.stdout, packed.stdout)
        self.assertIn("140 triangles of RobotPaint, textures/Robot-", packed.stdout)
        path = [float(line.split()[-1]) for line in packed.stdout.splitlines() if " s: " in line]
        self.assertAlmostEqual(path[-1] - path[0], 1.2, delta=0.002)  # As the sample's generator has it.
        self.assertIn("No.kmesh: ", missing.stderr)


class Calls(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.api = binding.load(os.environ["KILN_C"])
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "samples/robot", cls.work / "art/로봇")
        shutil.copytree(ROOT / "samples/level", cls.work / "art/level", ignore=shutil.ignore_patterns("Courtyard.fbx"))
        (cls.work / "art/kiln.toml").write_text(
            '[[clip]]\nmatch = "Walk"\nroot-motion = "extract"\nevents = { step = [0.25, 0.75] }\n')
        cls.out = cls.work / "out"
        kiln("build", cls.work / "art", "-o", cls.out, "--space", "gltf", "--preset", "ship", "--textures", "dds",
             "--texture-codec", "bc1", "--bone-texture")
        kiln("pack", cls.out, "-o", cls.work / "게임.kpak", "--compress")

    def setUp(self):
        api = self.api
        self.error = api.error()
        self.assets = self.own("assets", api.assets_create())
        self.assertEqual(api.assets_mount(self.assets, str(self.work / "게임.kpak").encode(), self.error), api.OK)
        self.robot = self.own("model", api.assets_model(self.assets, None, "로봇/Robot.kmesh".encode(), self.error))
        self.clips = self.own("clip_set", api.assets_clips(self.assets, self.robot, self.error))
        self.walk, self.idle = (api.clip_set_find(self.clips, name) for name in (b"Walk", b"Idle"))
        self.pose = self.own("pose", api.pose_create(self.robot))
        self.arrays = self.get("pose_get_arrays", self.pose)

    def own(self, kind, handle):
        self.assertTrue(handle, self.error.message)
        self.addCleanup(getattr(self.api, kind + "_destroy"), handle)
        return handle

    def get(self, name, *arguments):
        """What a function writes to its last argument, or None where it finds nothing."""
        function = getattr(self.api, name)
        out = function.argtypes[-1]._type_()
        status = function(*arguments, out)
        self.assertIn(status, (None, self.api.OK, self.api.ERROR_NOT_FOUND))
        return None if status else out

    def each(self, name, *arguments):
        found = []
        while (one := self.get(name, *arguments, len(found))) is not None:
            found.append(one)
        return found

    def near(self, actual, expected, delta=1e-5):
        self.assertLess(math.dist(actual, expected), delta, (actual, expected))

    def value(self, prop):
        api, items = self.api, self.each("properties_get", prop.items)
        if prop.type == api.PROPERTY_TABLE:
            return self.table(prop.items)
        return {api.PROPERTY_BOOLEAN: bool(prop.boolean), api.PROPERTY_INTEGER: prop.integer,
                api.PROPERTY_NUMBER: prop.number, api.PROPERTY_TEXT: prop.text.decode()
                }.get(prop.type, [self.value(item) for item in items])

    def table(self, properties):
        return {prop.name.decode(): self.value(prop) for prop in self.each("properties_get", properties)}

    def test_meshes_materials_and_textures_are_those_that_info_shows(self):
        api, shown = self.api, json.loads(kiln("info", "--json", self.out / "로봇/Robot.kmesh"))
        self.assertEqual(api.abi_version(), 1)
        info = self.get("model_get_info", self.robot)
        self.assertEqual((info.node_count, info.joint_count, info.space),
                         (shown["nodes"], shown["joints"], api.SPACE_GLTF))
        self.near(xyz(info.bounds.upper), shown["bounds"]["max"])
        meshes = self.each("model_get_mesh", self.robot)
        for index, (mesh, right) in enumerate(zip(meshes, shown["meshes"], strict=True)):
            self.assertEqual((mesh.index_count // 3, mesh.vertex_count, mesh.vertex_stride, mesh.section_count),
                             (right["triangles"], right["vertices"], right["vertex_stride"], right["sections"]))
            self.assertEqual([one.offset for one in self.each("mesh_get_attribute", self.robot, index)],
                             [one["offset"] for one in right["layout"]])
            errors = [lod.error for lod in self.each("mesh_get_lod", self.robot, index)]
            self.near(errors, [lod["error"] for lod in right["lods"]])
            self.assertEqual(self.get("mesh_choose_lod", self.robot, index, 1e-3, 1).error, max(errors, default=0))
        for index, right in enumerate(shown["materials"]):
            material = self.get("model_get_material", self.robot, index)
            self.near([*xyz(material.diffuse), material.roughness], [*right["diffuse"], right["roughness"]])
            self.assertEqual([one.path.decode() for one in self.each("material_get_texture", self.robot, index)],
                             [one["path"] for one in right["maps"]])

        image = self.get("material_find_texture", self.robot, 0, api.ROLE_DIFFUSE)
        texture = self.own("texture", api.assets_texture(self.assets, self.robot, image.path, self.error))
        self.assertEqual(self.get("texture_get_format", texture, image.color_space).dxgi, 72)  # BC1_UNORM_SRGB
        top = self.get("texture_get_level", texture, 0, 0)
        file = (self.out / "로봇" / image.path.decode()).read_bytes()
        self.assertEqual(ctypes.string_at(top.bytes, top.row_pitch * top.row_count), file[148:148 + 256 * 256 // 2])
        self.assertIsNone(self.get("texture_get_level", texture, 9, 0))

    def test_a_level_has_what_info_shows(self):
        api, name = self.api, "level/Courtyard_glTF.kmesh"
        level = self.own("model", api.assets_model(self.assets, None, name.encode(), self.error))
        shown = json.loads(kiln("info", "--nodes", "--json", self.out / name))["hierarchy"]
        nodes = self.each("model_get_node", level)
        self.assertEqual([(node.name.decode(), self.table(node.properties)) for node in nodes],
                         [(node["name"], node["properties"]) for node in shown])
        lights, cameras = self.each("model_get_light", level), self.each("model_get_camera", level)
        self.assertEqual((len(lights), len(cameras)), (3, 2))
        for light in lights:
            right = shown[light.node]["light"]
            self.assertEqual(light.type, getattr(api, "LIGHT_" + right["type"].upper()))
            self.near([*xyz(light.color), light.intensity], [*right["color"], right["intensity"]], 1e-3)
        self.assertTrue(all("camera" in shown[camera.node] for camera in cameras))
        self.assertEqual([(one.node, one.shape) for one in self.each("model_get_collider", level)],
                         [(index, getattr(api, "SHAPE_" + one["shape"].upper()))
                          for index, node in enumerate(shown) for one in node.get("colliders", [])])
        props = [self.own("model", api.assets_model(self.assets, level, one.path, self.error))
                 for one in self.each("model_get_reference", level)]
        self.assertEqual({self.get("model_get_info", prop).name for prop in props},
                         {b"level/props/Barrel.kmesh", b"level/props/Crate.kmesh"})
        resolved = ctypes.create_string_buffer(b"?" * 30)
        for path, size, status, text in ((b"../../a.dds", 30, api.ERROR_UNREADABLE, b"?" * 30),
                                         (b"props/../a.dds", 11, api.ERROR_NO_ROOM, b"?" * 30),
                                         (b"props/../a.dds", 12, api.OK, b"level/a.dds")):
            self.assertEqual(api.assets_resolve(level, path, resolved, size, self.error), status)
            self.assertEqual(resolved.value, text)

    def test_a_blend_space_gives_root_motion_and_each_event_once(self):
        api, heard = self.api, []
        points = (api.blend_point * 2)((self.idle, 0), (self.walk, 1))
        player = self.own("player", api.player_create())
        api.player_set_position(player, 1, 0)
        space = self.own("blend_space", api.blend_space_create(points, 2, None, self.error))
        api.player_play_blend_space(player, space, 0, api.REPEAT_LOOP)
        listen = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(api.played_event))(
            lambda _, event: heard.append((event[0].name, event[0].time)))
        motion = api.transform()
        api.player_advance(player, 1.5, motion, listen, None)
        self.assertEqual(heard, [(b"step", 0.25), (b"step", 0.75), (b"step", 0.25)])
        self.near(xyz(motion.translation), (0, 0, 1.8), 0.01)

    def test_a_masked_layer_moves_only_its_joints(self):
        api, mask = self.api, self.own("mask", self.api.mask_create(self.robot, 0))
        self.assertEqual(api.mask_set_below(mask, b"Spine", 1), api.OK)
        player, layer = self.own("player", api.player_create()), self.own("player", api.layer_create(mask))
        for one, clip in ((player, self.idle), (layer, self.walk)):
            api.player_play(one, clip, 0, api.REPEAT_LOOP)
            api.player_seek(one, 0.3)
        self.assertEqual(api.player_sample(player, (ctypes.c_void_p * 1)(layer), 1, self.pose), api.OK)
        mixed = [bytes(one) for one in self.arrays.transforms[:self.arrays.node_count]]
        for clip, joint in ((self.idle, b"LeftUpperLeg"), (self.walk, b"LeftUpperArm")):
            node = self.get("model_find_node", self.robot, joint).value
            api.animation_sample(clip, 0.3, 1, self.pose)
            self.near(memoryview(mixed[node]).cast("f"), memoryview(bytes(self.arrays.transforms[node])).cast("f"))
        self.assertEqual(api.player_sample(layer, None, 0, self.pose), api.ERROR_MISMATCH)
        self.assertEqual(api.layer_stop(player, 0), api.ERROR_MISMATCH)

    def test_a_leg_reaches_its_goal(self):
        api = self.api
        leg = (b"LeftUpperLeg", b"LeftLowerLeg", b"LeftFoot")
        ik = self.own("two_bone_ik", api.two_bone_ik_create(self.robot, *leg, self.error))
        goal = api.float3(0.15, 0.4, 0.2)
        self.assertEqual(api.two_bone_ik_solve(ik, self.pose, goal, None, None, 1, 0), api.OK)
        foot = self.get("model_find_node", self.robot, b"LeftFoot").value
        self.near(place(self.arrays.matrices[foot]), xyz(goal), 1e-4)
        self.assertFalse(api.aim_ik_create(self.robot, (ctypes.c_char_p * 1)(b"Tail"), 1, None, self.error))
        self.assertIn(b"Tail: ", self.error.message)

    def test_a_bone_texture_holds_the_palette(self):
        api = self.api
        file = self.own("file", api.assets_read(self.assets, self.robot, b"Robot.kbones", self.error))
        bones = self.own("bone_texture",
                         api.bone_texture_open(self.robot, api.file_bytes(file), api.file_size(file), self.error))
        player = self.own("player", api.player_create())
        names = [clip.name for clip in self.each("bone_texture_get_clip", bones)]
        self.assertEqual(api.player_play_baked(player, bones, names.index(b"Idle"), 0, api.REPEAT_LOOP), api.OK)
        row = self.get("player_get_bone_state", player, bones).current.row
        info = self.get("bone_texture_get_info", bones)
        api.animation_sample(self.idle, 0, 1, self.pose)
        api.pose_update(self.pose)
        size = info.width * 16
        self.near(memoryview(ctypes.string_at(info.texels + row * size, size)).cast("f"),
                  memoryview(ctypes.string_at(self.arrays.palette, size)).cast("f"), 1e-3)

    def test_a_pose_outlives_its_model(self):
        api, file = self.api, (self.out / "로봇/Robot.kmesh").read_bytes()
        memory = ctypes.create_string_buffer(file, len(file))
        model = api.model_open(memory, len(file), self.error)  # It is compressed, so the model has its own bytes.
        pose, mesh = self.own("pose", api.pose_create(model)), self.get("model_get_mesh", model, 0)
        api.model_destroy(model)
        instance = [one.mesh for one in self.each("model_get_instance", self.robot)].index(0)
        ours, theirs = ((api.posed_vertex * mesh.vertex_count)() for _ in range(2))
        self.assertEqual(api.pose_deform(pose, instance, ours, len(ours) - 1), api.ERROR_NO_ROOM)
        self.assertEqual(api.pose_deform(pose, instance, ours, len(ours)), api.OK)
        api.pose_deform(self.pose, instance, theirs, len(theirs))
        self.assertEqual(bytes(ours), bytes(theirs))

    def test_no_index_and_no_handle_of_another_model_stops_the_program(self):
        api = self.api
        crate = self.own("model", api.assets_model(self.assets, None, b"level/props/Crate.kmesh", self.error))
        handles = {"kiln_model*": self.robot, "kiln_pose*": self.pose, "kiln_animation*": self.walk}
        tried = 0
        for result, name, text in binding.FUNCTIONS:
            kinds = [one.split()[-2] for one in text.split(",") if one != "void"]
            if result != "kiln_status" or kinds[0] not in handles or kinds[1] != "uint32_t":
                continue
            function = getattr(api, name[5:])
            rest = [b"x" if kind is ctypes.c_char_p else kind._type_() if hasattr(kind, "contents") else 0
                    for kind in function.argtypes[2:]]
            self.assertEqual(function(handles[kinds[0]], 2 ** 32 - 1, *rest), api.ERROR_NOT_FOUND, name)
            tried += 1
        self.assertGreater(tried, 20)

        pose, player = self.own("pose", api.pose_create(crate)), self.own("player", api.player_create())
        self.assertEqual(api.player_sample(player, None, 0, pose), api.ERROR_MISMATCH)
        api.player_play(player, self.walk, 0, api.REPEAT_LOOP)
        self.assertEqual(api.player_sample(player, None, 0, pose), api.ERROR_MISMATCH)
        self.assertEqual(api.animation_sample(self.walk, 0, 1, pose), api.ERROR_MISMATCH)
        layer = self.own("player", api.layer_create(self.own("mask", api.mask_create(crate, 1))))
        self.assertEqual(api.player_sample(player, (ctypes.c_void_p * 1)(layer), 1, self.pose), api.ERROR_MISMATCH)
        aim = self.own("aim_ik", api.aim_ik_create(self.robot, (ctypes.c_char_p * 1)(b"Head"), 1, None, self.error))
        self.assertEqual(api.aim_ik_solve(aim, pose, api.float3(), 1, 1), api.ERROR_MISMATCH)

    def test_faults_are_error_values(self):
        api, file = self.api, bytearray((self.work / "게임.kpak").read_bytes())
        memory = (ctypes.c_char * len(file)).from_buffer(file)
        pack = self.own("pack", api.pack_open(memory, len(file), self.error))
        self.assertIn("로봇/Robot.kmesh".encode(), [entry.name for entry in self.each("pack_get_entry", pack)])
        self.assertEqual(api.pack_verify(pack, None), api.OK)
        file[len(file) // 2] ^= 1
        self.assertEqual(api.pack_verify(pack, None), api.ERROR_CORRUPT)
        self.assertFalse(api.model_open(memory, len(file), self.error))
        self.assertEqual(self.error.code, api.ERROR_WRONG_KIND)
        self.assertEqual(api.assets_mount(self.assets, b"\xff", self.error), api.ERROR_UNREADABLE)
        self.assertFalse(api.assets_model(self.assets, None, ("가" * 900).encode(), self.error))
        self.assertRegex(self.error.message.decode(), "^가+: no mounted")
        self.assertEqual(api.player_play(self.own("player", api.player_create()), None, 0, 0), api.ERROR_NOT_FOUND)
        self.assertEqual(api.properties_text(api.properties(), b"hp", b"none"), b"none")


if __name__ == "__main__":
    unittest.main()
