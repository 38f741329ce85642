"""The C++ tests that were built for Windows, and what the zip gives a game."""
import re
import shutil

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
        own = {"advapi32", "dbghelp", "gdi32", "imm32", "iphlpapi", "kernel32", "msvcrt", "ole32", "opengl32", "psapi",
               "shell32", "user32", "userenv", "ws2_32"}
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

    def test_a_c_project_builds_against_the_zip(self):
        self.call("cmake", "-G", "Ninja", "-S", ZIP / "share/meshkiln/examples/c", "-B", "game",
                  "--toolchain", REPOSITORY / "cmake/mingw.cmake", f"-DCMAKE_FIND_ROOT_PATH={ZIP}")
        self.call("cmake", "--build", "game")
        self.windows("convert", "원본/robot/Robot.fbx", "-o", "out", "--compress")
        self.assertIn("1.00 s: ", self.call("wine", "game/example_c.exe", "out", "Robot.kmesh", "Walk", "Hips").stdout)

    def test_the_c_library_links_by_microsofts_conventions(self):
        (self.folder / "game.c").write_text("#include <kiln.h>\n"
                                            "int start(void) { return 40 + (kiln_abi_version() == KILN_ABI_VERSION); }")
        self.call("clang", "--target=x86_64-pc-windows-msvc", "-ffreestanding", "-I", ZIP / "include", "-c", "game.c")
        self.call("lld-link", "-entry:start", "-subsystem:console", "-nodefaultlib", "game.o", ZIP / "lib/kiln_c.lib")
        shutil.copy(ZIP / "bin/kiln_c.dll", self.folder)
        self.call("wine", "game.exe", status=41)

    def test_a_game_cooks_through_the_zip(self):
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(game CXX)
            set(CMAKE_UNITY_BUILD ON)  # Only to save time.
            find_package(meshkiln REQUIRED)
            find_package(meshkiln REQUIRED COMPONENTS cook)
            add_executable(game "{REPOSITORY}/tests/windows/cook_windows.cpp")
            target_link_libraries(game PRIVATE kiln::cook)""")
        # A standard library of another layout stands in for another compiler.
        self.call("cmake", "-G", "Ninja", "-B", "game", "--toolchain", REPOSITORY / "cmake/mingw.cmake",
                  f"-DCMAKE_FIND_ROOT_PATH={ZIP}", "-DCMAKE_CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=0")
        self.call("cmake", "--build", "game")
        self.assert_cooks("game/game.exe")

    def test_a_game_cooks_through_the_single_header(self):
        shutil.copy(BUILD / "bin/test_single_header_cook.exe", self.folder / "game.exe")
        self.assertIn("cannot load kiln-cook.dll", self.call("wine", "game.exe", status=1).stdout)
        shutil.copytree(ZIP / "bin", self.folder, dirs_exist_ok=True)
        self.assert_cooks("game.exe")

    def assert_cooks(self, game):
        (self.folder / "원본/면.stl").write_text(
            "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
            "endloop\nendfacet\nendsolid a\n")
        self.call("wine", game)
        self.linux("convert", "원본/robot/Robot.fbx", "-o", "linux", "--space", "opengl")
        for name in ("Robot.kmesh", "Robot@Walk.kclip"):
            self.assertEqual((self.folder / "결과" / name).read_bytes(), (self.folder / "linux" / name).read_bytes())
