"""Makes an installed kiln an input of the actions, so that another build of kiln gets other cache keys."""

# kiln starts or loads the others from its own folder.
_PROGRAMS = ["kiln", "kiln.exe"]
_HELPERS = ["kiln-assimp", "kiln-assimp.exe", "kiln-exr.so", "kiln-exr.dll"]

def _present(folder, names):
    return [name for name in names if folder.get_child(name).exists]

def _kiln_programs(ctx):
    if ctx.attr.folder:
        folder = ctx.workspace_root.get_child(ctx.attr.folder)
    else:
        # This file is PREFIX/share/meshkiln/bazel/programs.bzl.
        folder = ctx.path(Label(":programs.bzl")).realpath.dirname.dirname.dirname.dirname.get_child("bin")
    programs = _present(folder, _PROGRAMS)
    if not programs:
        fail("there is no kiln in {}; give kiln_programs the folder that holds it".format(folder))
    helpers = _present(folder, _HELPERS)
    for name in programs + helpers:
        ctx.symlink(folder.get_child(name), "bin/" + name)
    ctx.file("BUILD.bazel", """\
package(default_visibility = ["//visibility:public"])
filegroup(name = "kiln", srcs = {})
filegroup(name = "helpers", srcs = {})
""".format(["bin/" + programs[0]], ["bin/" + name for name in helpers]))

kiln_programs = repository_rule(
    implementation = _kiln_programs,
    doc = "The programs that the rules run. Its name must be kiln.",
    attrs = {"folder": attr.string(doc = "Holds kiln. Default: bin/ of the package that these rules came with.")},
    local = True,
)
