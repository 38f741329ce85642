"""Builds the samples with the tarball's Bazel rules, through an HTTP cache on localhost. `make test-bazel` runs it."""
import argparse
import contextlib
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORKSPACE = """\
local_repository(name = "meshkiln", path = "{prefix}/share/meshkiln/bazel")

load("@meshkiln//:programs.bzl", "kiln_programs")

kiln_programs(name = "kiln")
"""
# Nothing is downloaded: Bazel's own platform would need a repository from the network.
BAZELRC = """\
startup --host_jvm_args=-Xmx512m --host_jvm_args=-XX:TieredStopAtLevel=1 --max_idle_secs=300
common --noenable_bzlmod --repository_disable_download
build --host_platform=//:host --platforms=//:host --spawn_strategy=sandboxed --remote_download_all
build --remote_cache=http://127.0.0.1:{port}
# The sandbox has a /tmp of its own, which would hide a kiln that is installed there.
build --sandbox_add_mount_pair={prefix}
"""
BUILD = """\
load("@meshkiln//:defs.bzl", "kiln_assets", "kiln_pack")
load(":inputs.bzl", "INPUTS")

kiln_assets(name = "assets", inputs = INPUTS)

kiln_pack(name = "game", srcs = [":assets"], compress = True)
"""
PROJECT = """\
space = "opengl"
textures = "dds"
texture-codec = "bc1"
texture-max-size = 64

[[asset]]
files = "robot/Robot.fbx"
bone-texture = true

[[asset]]
files = "robot/Wave.fbx"
skeleton = "robot/Robot.fbx"

[[asset]]
files = "level/props/Barrel.glb"
name = "Keg"

[[image]]
files = "interface/*.png"
role = "interface"
"""
NGINX = """\
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port};
        root cache;
        dav_methods PUT;
        create_full_put_path on;
        client_max_body_size 0;
    }}
}}
"""
TRIANGLE = "mtllib sign.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl board\nf 1/1 2/2 3/3\n"
SIGN = "signs/Old café.obj"


def require(holds, claim, detail=""):
    if not holds:
        sys.exit(f"FAILED: {claim}\n{detail}")
    print(f"ok: {claim}", flush=True)


def files_under(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make_project(art, samples):
    for sample in ("house", "level", "robot", "tank"):
        shutil.copytree(samples / sample, art / sample)
    for folder in ("interface", "signs"):
        (art / folder).mkdir()
    shutil.copy(art / "house/textures/Wood.png", art / "interface/Panel.png")
    (art / SIGN).write_text(TRIANGLE)
    (art / "signs/sign.mtl").write_text("newmtl board\nmap_Kd ../house/textures/Brick.png\n")
    (art / SIGN).with_suffix(".materials.xml").write_text(
        "<Materials><Material><Name>board</Name><Roughness>0.125</Roughness></Material></Materials>")
    (art / "kiln.toml").write_text(PROJECT)
    (art / "BUILD.bazel").write_text(BUILD)


@contextlib.contextmanager
def http_cache(folder):
    """Yields the port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "cache").mkdir(parents=True)
    (folder / "nginx.conf").write_text(NGINX.format(port=port))
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with (folder / "log").open("w") as log:
        nginx = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], stderr=log)
    try:
        while not (folder / "nginx.pid").exists():  # It is written once the port is open.
            if nginx.poll() is not None:
                sys.exit((folder / "log").read_text())
            time.sleep(0.05)
        yield port
    finally:
        nginx.terminate()
        nginx.wait()


class Checkout:
    def __init__(self, path, bazel, kiln):
        self.path, self.art, self.kiln = path, path / "art", kiln
        self.bazel = [bazel, "--nohome_rc", f"--output_base={path}.bazel"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run([*self.bazel, "shutdown"], cwd=self.path, capture_output=True)

    def try_build(self):
        command = [*self.bazel, "build", "//art:assets", "//art:game", "--execution_log_json_file=log.json"]
        return subprocess.run(command, cwd=self.path, capture_output=True, text=True)

    def build(self):
        """Returns the sources that were cooked here, and the number of actions that the cache answered."""
        done = self.try_build()
        if done.returncode != 0:
            sys.exit(done.stderr)
        actions = json.loads("[" + (self.path / "log.json").read_text().replace("}{", "},{") + "]")
        run = [action for action in actions if not action["cacheHit"]]
        if not all(action["runner"].endswith("-sandbox") for action in run):
            sys.exit("an action ran outside the sandbox")
        cooked = {action["commandArgs"][2].removeprefix("./art/") for action in run if action["mnemonic"] == "KilnCook"}
        return {as_text(source) for source in cooked}, len(actions) - len(run)

    def compare_with_kiln(self):
        with tempfile.TemporaryDirectory() as scratch:
            out, pack = Path(scratch) / "out", Path(scratch) / "game.kpak"
            subprocess.run([self.kiln, "build", self.art, "-o", out, "--quiet"], check=True)
            subprocess.run([self.kiln, "pack", out, "-o", pack, "--compress", "--quiet"], check=True)
            shutil.rmtree(out / ".kiln")
            expected, packed = files_under(out), pack.read_bytes()
        outputs = self.path / "bazel-bin/art"
        found = {item for folder in (outputs / "assets").iterdir() for item in files_under(folder).items()}
        different = sorted({name for name, _ in found ^ set(expected.items())})
        require(not different, f"the {len(expected)} outputs equal those of kiln build", "\n".join(different))
        require(not list(outputs.rglob(".kiln*")), "there is no .kiln among them")
        require((outputs / "game.kpak").read_bytes() == packed, "the pack equals that of kiln pack")


def as_text(logged):
    """Bazel 7 logs each byte of a path as a character."""
    try:
        return logged.encode("latin-1").decode()
    except UnicodeError:
        return logged


def check(work, prefix, bazel, port):
    kiln, first, second = prefix / "bin/kiln", work / "first", work / "elsewhere/second"
    make_project(first / "art", prefix / "share/meshkiln/samples")
    (first / "WORKSPACE").write_text(WORKSPACE.format(prefix=prefix))
    (first / ".bazelrc").write_text(BAZELRC.format(port=port, prefix=prefix))
    (first / "BUILD.bazel").write_text('platform(name = "host")\n')
    subprocess.run([kiln, "build", "art", "--bazel-inputs", "art/inputs.bzl", "--quiet"], cwd=first, check=True)
    shutil.copytree(first, second, ignore=shutil.ignore_patterns("cooked"))

    with Checkout(first, bazel, kiln) as checkout:
        sources, _ = checkout.build()
        require(len(sources) == 12, f"the first checkout cooks its {len(sources)} sources in the sandbox", sources)
        checkout.compare_with_kiln()

    with Checkout(second, bazel, kiln) as checkout:
        cooked, hits = checkout.build()
        require(not cooked and hits == len(sources) + 1, "a second checkout at another path cooks nothing",
                f"cooked {cooked}, with {hits} hits")
        checkout.compare_with_kiln()
        shutil.copy(second / "art/house/textures/Stone.png", second / "art/house/textures/Brick.png")
        cooked, _ = checkout.build()
        require(cooked == {"house/House.obj", SIGN}, "a changed image cooks only its two users", cooked)
        checkout.compare_with_kiln()

        (second / "art/signs/sign.mtl").write_text("newmtl board\nmap_Kd ../house/textures/Wood.png\n")
        done = checkout.try_build()
        require(done.returncode != 0 and "--bazel-inputs" in done.stderr,
                "an image that inputs.bzl does not list fails the build", done.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tarball", type=Path, help="from `make package`")
    parser.add_argument("--bazel", default="bazel", help="Bazel 7")
    args = parser.parse_args()
    program = shutil.which(args.bazel)
    if not program:
        sys.exit("this needs Bazel 7: put it on the PATH, or run make test-bazel BAZEL=PROGRAM")
    with tempfile.TemporaryDirectory() as scratch, http_cache(Path(scratch) / "nginx") as port:
        shutil.unpack_archive(args.tarball, Path(scratch) / "installed")
        prefix, = (Path(scratch) / "installed").iterdir()
        check(Path(scratch), prefix, Path(program).absolute(), port)


if __name__ == "__main__":
    main()
