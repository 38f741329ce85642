"""The C++ tests that were built for Windows, and what the zip gives a game."""
import re

from wine import BUILD, REPOSITORY, ZIP, Case


class Programs(Case):
    def test_the_runtime_and_the_system_layer(self):
        for name in ("runtime", "animation", "base", "windows"):
            with self.subTest(name):
                self.assertRegex(self.call("wine", BUILD / f"bin/test_{name}.exe").stdout, r"PASSED  \] [1-9]")

    def test_the_single_header_after_windows_h(self):
        self.call("wine", BUILD / "bin/kiln.exe", "convert", "원본/robot/Robot.fbx", "-o", "결과")
        self.call("wine", BUILD / "bin/test_single_header.exe", "결과\\Robot.kmesh")

    def test_the_zip_needs_only_windows_own_libraries(self):
        own = {"advapi32", "gdi32", "imm32", "iphlpapi", "kernel32", "msvcrt", "ole32", "opengl32", "psapi", "shell32",
               "user32", "userenv", "ws2_32"}
        for program in (ZIP / "bin").iterdir():
            listing = self.call("x86_64-w64-mingw32-objdump", "-p", program).stdout.lower()
            self.assertLessEqual(set(re.findall(r"dll name: (.+)\.dll", listing)), own)

    def test_the_zip_holds_licences_runtime_and_shaders(self):
        for name in ("share/doc/meshkiln/LICENSE", "share/doc/meshkiln/licences/onetbb.txt", "include/meshkiln.hpp",
                     "share/meshkiln/shaders/kiln_skinning.hlsli"):
            self.assertTrue((ZIP / name).is_file(), name)

    def test_an_outside_project_builds_against_the_zip(self):
        self.call("cmake", "-G", "Ninja", "-S", ZIP / "share/meshkiln/examples/console", "-B", "game",
                  "--toolchain", REPOSITORY / "cmake/mingw.cmake", f"-DCMAKE_FIND_ROOT_PATH={ZIP}")
        self.call("cmake", "--build", "game")
        self.windows("convert", "원본/robot/Robot.fbx", "-o", "out")
        arguments = ("out/Robot.kmesh", "out/Robot@Walk.kclip", "Head")
        path = self.call("wine", "game/example_console.exe", *arguments).stdout
        self.assertEqual([line.split()[0] for line in path.splitlines()], ["0.00", "0.25", "0.50", "0.75", "1.00"])
