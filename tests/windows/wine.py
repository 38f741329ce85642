"""What the tests of the Windows build share: the zip unpacked, a Wine to run it, and the Linux build to hold it to."""
import atexit
import os
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = REPOSITORY / "build/windows"
LINUX_KILN = Path(os.environ.get("KILN", REPOSITORY / "build/release/bin/kiln")).resolve()
SAMPLES = REPOSITORY / "samples"

# Without the overrides, a new Wine would offer to download .NET and a browser.
WINE_SETTINGS = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
os.environ.update(WINE_SETTINGS, WINEPREFIX=str(REPOSITORY / "build/wine"), LC_ALL="C.UTF-8")


def start():
    """Keeps Wine's server up between programs, and returns the unpacked zip's folder."""
    work = Path(tempfile.mkdtemp(prefix="kiln-wine-"))
    atexit.register(shutil.rmtree, work)
    os.makedirs(os.environ["WINEPREFIX"], exist_ok=True)
    silent = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], **silent)
    atexit.register(subprocess.run, ["wineserver", "--kill"])
    subprocess.run(["wine", "wineboot"], check=True, **silent)
    with zipfile.ZipFile(max(BUILD.glob("packages/*.zip"), key=os.path.getmtime)) as archive:
        archive.extractall(work / "내 프로그램")
    return next((work / "내 프로그램").iterdir())


ZIP = start()
KILN = ["wine", ZIP / "bin/kiln.exe"]


def on_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def files_in(folder):
    """But for the records, which hold the file system's own times and numbers."""
    paths = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {str(name): path.read_bytes() for name, path in paths.items() if ".kiln" not in name.parts}


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "게임 만들기"
        shutil.copytree(SAMPLES, self.folder / "원본", ignore=shutil.ignore_patterns("generator", "*.py"))

    def call(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True,
                              encoding="utf-8", timeout=300)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def windows(self, *arguments, status=0):
        return self.call(*KILN, *arguments, status=status)

    def linux(self, *arguments, status=0):
        return self.call(LINUX_KILN, *arguments, status=status)

    def assert_same_files(self, one, other):
        ones, others = files_in(self.folder / one), files_in(self.folder / other)
        self.assertTrue(ones)
        self.assertEqual([name for name in sorted(ones | others) if ones.get(name) != others.get(name)], [])
