#include "read_source.hpp"

#include "classic.hpp"
#include "import/classic.hpp"
#include "texture/source_path.hpp"

namespace kiln::offline {
namespace {

using Importer = Scene (*)(const Source&, const ImportOptions&, Warnings&);

/// Those that only models have, and that tools write for others to read.
constexpr std::string_view usual_extensions = " .3ds .dae .fbx .glb .gltf .obj .ply .stl .x ";
/// The rest of Assimp's, listed here so that it need not be loaded to tell.
constexpr std::string_view rare_extensions =
    " .3d .3mf .ac .ac3d .acc .amf .ase .ask .assbin .b3d .blend .bsp .bvh .cob .csm .dxf .enff .hmp .ifc .ifczip .iqm"
    " .irr .irrmesh .lwo .lws .lxo .md2 .md3 .md5anim .md5mesh .mdc .mdl .mot .ms3d .ndo .nff .off .ogex .pk3 .pmx"
    " .prj .q3o .q3s .raw .scn .sib .smd .step .stp .ter .uc .vta .x3d .x3db .xgl .zae .zgl ";

std::string extension_of(const std::filesystem::path& path) {
    return to_lower(to_text(path.extension()));
}

bool is_among(const std::string& extension, std::string_view list) {
    return extension.find(' ') == std::string::npos && list.find(' ' + extension + ' ') != std::string_view::npos;
}

Importer importer_for(const std::filesystem::path& path) {
    const std::string extension = extension_of(path);
    if (is_classic(path)) return is_classic_mesh(path) ? import_classic_mesh : import_classic_clip;
    if (extension == ".fbx") return import_fbx;
    if (extension == ".obj") return import_obj;
    if (extension == ".gltf" || extension == ".glb") return import_gltf;
    return is_among(extension, usual_extensions) || is_among(extension, rare_extensions) ? import_other : nullptr;
}

/// Assimp knows many formats by their content. Its guesses are loose, so its complaints would mislead.
Scene import_unknown(const Source& source, const ImportOptions& options, Warnings& warnings) {
    try {
        return import_other(source, options, warnings);
    } catch (const Failure&) {
        throw Failure({Code::unknown_format, "this is not a kind of file that kiln cooks",
                       "sources end in .fbx, .obj, .gltf, .glb, .mesh, .clip, or as Assimp's formats do"});
    }
}

/// Whether the file really lies in the folder or below it, wherever links lead.
bool is_inside(Inputs& inputs, const std::filesystem::path& file, const std::filesystem::path& folder) {
    return is_within(to_text(inputs.real_path(file)), to_text(inputs.real_path(folder / ".")));
}

/// Where the path leads or, as it may be another machine's, beside the source.
std::optional<Companion> find_companion(Inputs& inputs, const std::filesystem::path& folder, std::string_view written,
                                        bool only_inside) {
    const auto follow = [&](std::string_view name) {
        const std::optional<std::filesystem::path> path = follow_path(inputs, folder, name);
        return path && only_inside && !is_inside(inputs, *path, folder) ? std::nullopt : path;
    };
    const std::vector<std::string> parts = path_parts(written);
    if (parts.empty()) return std::nullopt;
    std::optional<std::filesystem::path> path = follow(written);
    if (!path) path = follow(parts.back());
    if (!path) return std::nullopt;
    const std::filesystem::path base =
        absolute_path(*path).parent_path().lexically_relative(absolute_path(folder / "."));
    return Companion{inputs.open(*path), to_text(*path), base == "." ? "" : to_text(base)};
}

}  // namespace

bool is_source(const std::filesystem::path& path) {
    return importer_for(path) != nullptr;
}

bool is_usual_source(const std::filesystem::path& path) {
    return is_among(extension_of(path), usual_extensions);
}

Scene read_source(const std::filesystem::path& path, const ImportOptions& options, Inputs& inputs, Warnings& warnings) {
    const Importer importer = importer_for(path);
    // These take any bytes for vertices, so a downloaded model could have a private file cooked into a game.
    const bool only_inside = importer == import_gltf || importer == import_other || (!importer && !is_native(path));
    const Source source{
        inputs.open(path), to_text(path.stem()),
        [&](std::string_view written) { return find_companion(inputs, path.parent_path(), written, only_inside); },
        extension_of(path)};
    if (is_native(path)) return read_native(source, path, options, inputs);
    if (!importer) return import_unknown(source, options, warnings);
    if (source.input.size() == 0) throw Failure({Code::nothing_to_cook, "the file is empty"});
    Scene scene = importer(source, options, warnings);
    if (is_classic_mesh(path)) read_classic_materials(scene, source, path, options.encoding, warnings);
    return scene;
}

}  // namespace kiln::offline
