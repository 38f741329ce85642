"""kiln_assets cooks a project, each source as one hermetic action, and kiln_pack packs what it cooked."""

# What `kiln build` cooks without a rule in kiln.toml.
_MODEL_EXTENSIONS = ["3ds", "dae", "fbx", "glb", "gltf", "obj", "ply", "stl", "x"]

_NOT_ASSETS = ["**/.*", "**/.*/**", "**/*.bzl", "BUILD", "BUILD.bazel", "bazel-*/**"]

_KILN = attr.label(default = "@kiln//:kiln", allow_single_file = True, cfg = "exec")

def _extension(path):
    return path.rpartition(".")[2].lower()

def _folder_name(source):
    """Bazel 7 takes an output folder from a remote cache to the wrong place unless its name is ASCII."""
    plain = "".join([c if c.isalnum() and c <= "z" else "_" for c in source.rpartition("/")[2].elems()])
    return "%s-%x" % (plain, hash(source) & 0xFFFFFFFF)

def _cook(ctx):
    project = "/".join([part for part in [ctx.label.workspace_root, ctx.label.package] if part])
    files = {file.path.removeprefix(project + "/") if project else file.path: file for file in ctx.files.files}
    everything = depset(ctx.files.files)

    outputs = []
    for source in ctx.attr.sources:
        if source not in files:
            fail("{} is not among the files of the project".format(source))
        if source in ctx.attr.inputs:
            # An override file needs no listing, because nothing would fail if a new one were overlooked.
            wanted = [source, "kiln.toml", source.rpartition(".")[0] + ".materials.xml"] + ctx.attr.inputs[source]
            inputs = depset([files[path] for path in wanted if path in files])
        else:
            inputs = everything
        output = ctx.actions.declare_directory("{}/{}".format(ctx.label.name, _folder_name(source)))
        outputs.append(output)
        ctx.actions.run(
            executable = ctx.file._kiln,
            arguments = ["convert", "./" + files[source].path, "--project", "./" + project, "--hermetic"] +
                        ["--output", output.path] + ctx.attr.options,
            inputs = inputs,
            tools = ctx.files._helpers,
            outputs = [output],
            mnemonic = "KilnCook",
            progress_message = "Cooking " + files[source].short_path,
        )
    return [DefaultInfo(files = depset(outputs))]

_kiln_assets = rule(
    implementation = _cook,
    attrs = {
        "files": attr.label_list(allow_files = True),
        "inputs": attr.string_list_dict(),
        "options": attr.string_list(),
        "sources": attr.string_list(),
        "_helpers": attr.label(default = "@kiln//:helpers", cfg = "exec"),
        "_kiln": _KILN,
    },
)

def kiln_assets(name, inputs = {}, exclude = ["cooked/**"], options = [], **kwargs):
    """Cooks the project in this package, as `kiln build` does. Gives one folder for each source.

    Args:
        name: The target's name.
        inputs: For a source, the other files that it reads, as `kiln build --bazel-inputs` writes them. A source that
            is not listed depends on every file of the project.
        exclude: Globs of the package's files that no cook may read, such as the outputs of `kiln build`.
        options: Flags for kiln, which override the top-level keys of kiln.toml.
        **kwargs: Attributes that every rule has, such as visibility.
    """
    files = native.glob(["**"], exclude = exclude + _NOT_ASSETS)
    _kiln_assets(
        name = name,
        files = [":" + path for path in files],
        sources = [path for path in files if path in inputs or _extension(path) in _MODEL_EXTENSIONS],
        inputs = inputs,
        options = options,
        **kwargs
    )

def _pack(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".kpak")
    arguments = ctx.actions.args()
    arguments.add_all(["pack", "--quiet", "--output", output])
    arguments.add_all(ctx.files.bases, before_each = "--base")
    if ctx.attr.compress:
        arguments.add("--compress")
    if ctx.attr.share_clips:
        arguments.add("--share-clips")
    arguments.add_all(ctx.files.srcs, expand_directories = False)
    ctx.actions.run(
        executable = ctx.file._kiln,
        arguments = [arguments],
        inputs = ctx.files.srcs + ctx.files.bases,
        outputs = [output],
        mnemonic = "KilnPack",
        progress_message = "Packing %{output}",
    )
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

kiln_pack = rule(
    implementation = _pack,
    doc = "Writes NAME.kpak, as `kiln pack` does.",
    attrs = {
        "bases": attr.label_list(allow_files = [".kpak"], doc = "For a patch, the packs that a game mounts before it."),
        "compress": attr.bool(doc = "Compresses entries with Zstandard."),
        "share_clips": attr.bool(doc = "Stores one set of clips for characters with one rig and different shapes."),
        "srcs": attr.label_list(mandatory = True, doc = "kiln_assets targets, whose folders are joined into one root."),
        "_kiln": _KILN,
    },
)
