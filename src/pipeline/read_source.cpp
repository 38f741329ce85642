#include "read_source.hpp"

#include "classic.hpp"
#include "import/classic.hpp"
#include "texture/source_path.hpp"

namespace kiln::offline {
namespace {

using Importer = Scene (*)(const Source&, const ImportOptions&, Warnings&);

Importer importer_for(const std::filesystem::path& path) {
    const std::string extension = to_lower(to_text(path.extension()));
    if (is_classic(path)) return is_classic_mesh(path) ? import_classic_mesh : import_classic_clip;
    return extension == ".fbx" ? import_fbx : extension == ".obj" ? import_obj : nullptr;
}

/// Where the path leads or, as it may be another machine's, beside the source.
std::optional<Companion> find_companion(Inputs& inputs, const std::filesystem::path& folder, std::string_view written) {
    const std::vector<std::string> parts = path_parts(written);
    if (parts.empty()) return std::nullopt;
    std::optional<std::filesystem::path> path = follow_path(inputs, folder, written);
    if (!path) path = follow_path(inputs, folder, parts.back());
    if (!path) return std::nullopt;
    const std::filesystem::path base = absolute(*path).parent_path().lexically_relative(absolute(folder / "."));
    return Companion{inputs.open(*path), to_text(*path), base == "." ? "" : to_text(base)};
}

}  // namespace

bool is_source(const std::filesystem::path& path) {
    return importer_for(path) != nullptr;
}

Scene read_source(const std::filesystem::path& path, const ImportOptions& options, Inputs& inputs, Warnings& warnings) {
    const Source source{inputs.open(path), to_text(path.stem()),
                        [&](std::string_view written) { return find_companion(inputs, path.parent_path(), written); }};
    if (is_native(path)) return read_native(source, path, options, inputs);
    if (!is_source(path)) {
        throw Failure({Code::unknown_format, "this is not a kind of file that kiln cooks",
                       "sources end in .fbx, .obj, .mesh or .clip"});
    }
    if (source.input.size() == 0) throw Failure({Code::nothing_to_cook, "the file is empty"});
    Scene scene = importer_for(path)(source, options, warnings);
    if (is_classic_mesh(path)) read_classic_materials(scene, source, path, options.encoding, warnings);
    return scene;
}

}  // namespace kiln::offline
