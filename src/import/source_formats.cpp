#include "import/source_formats.hpp"

#include <array>

#include "inputs/confinement.hpp"
#include "inputs/placeholder.hpp"
#include "inputs/source_path.hpp"

namespace kiln::offline {
namespace {

using enum SourceFormat::Discovery;

// Assimp's extensions are listed here so that Assimp need not be loaded to recognise a source.
constexpr std::string_view rare_extensions =
    " .3d .3mf .ac .ac3d .acc .amf .ase .ask .assbin .b3d .blend .bsp .bvh .cob .csm .dxf .enff .hmp .ifc .ifczip .iqm"
    " .irr .irrmesh .lwo .lws .lxo .md2 .md3 .md5anim .md5mesh .mdc .mdl .mot .ms3d .ndo .nff .off .ogex .pk3 .pmx"
    " .prj .q3o .q3s .raw .scn .sib .smd .step .stp .ter .uc .vta .x3d .x3db .xgl .zae .zgl ";

constexpr std::array built_in{
    SourceFormat{.extensions = " .fbx ", .import = import_fbx},
    SourceFormat{.extensions = " .obj ", .import = import_obj},
    SourceFormat{.extensions = " .ply ", .import = import_ply},
    SourceFormat{.extensions = " .glb .gltf ", .import = import_gltf, .is_confined = true},
    SourceFormat{.extensions = " .dae ", .import = import_collada},
    SourceFormat{.extensions = " .kclip .kmesh ", .import = import_native, .discovery = never, .is_cooked = true},
    SourceFormat{.extensions = " .3ds .stl .x ", .import = import_other, .is_confined = true},
    SourceFormat{.extensions = rare_extensions, .import = import_other, .discovery = by_rule, .is_confined = true},
};

/// Assimp knows many formats by their content. Its guesses are loose, so its complaints would mislead.
Scene import_unknown(const Source& source, const ImportOptions& options, Warnings& warnings) {
    if (source.input.head(1024).find("<COLLADA") != std::string::npos) return import_collada(source, options, warnings);
    try {
        return import_other(source, options, warnings);
    } catch (const Failure& failure) {
        if (failure.diagnostic().from_machine) throw;
        throw Failure({Code::unknown_format, "this is not a kind of file that kiln cooks",
                       "sources end in .fbx, .obj, .ply, .gltf, .glb, .dae, .mesh, .clip, or as Assimp's formats do"});
    }
}

constexpr SourceFormat unknown{.extensions = "", .import = import_unknown, .discovery = by_rule, .is_confined = true};

/// Finds a companion where its path leads or, as the path may be another machine's, beside the source.
std::optional<Companion> find_companion(Inputs& inputs, const std::filesystem::path& source, std::string_view written,
                                        bool only_inside) {
    const std::filesystem::path folder = source.parent_path();
    const auto follow = [&](std::string_view name) {
        const std::optional<std::filesystem::path> path = follow_path(inputs, folder, name);
        return path && only_inside && !Confinement(inputs, source).allows_companion(*path) ? std::nullopt : path;
    };
    const std::vector<std::string> parts = path_parts(written);
    if (parts.empty()) return std::nullopt;
    std::optional<std::filesystem::path> path = follow(written);
    if (!path) path = follow(parts.back());
    if (!path) return std::nullopt;
    const std::filesystem::path base =
        absolute_path(*path).parent_path().lexically_relative(absolute_path(folder / "."));
    Companion companion{inputs.open(*path), to_text(*path), base == "." ? "" : to_text(base), &inputs.memo()};
    refuse_placeholder(companion.input, companion.path);
    return companion;
}

}  // namespace

SourceFormats::SourceFormats(std::span<const SourceFormat> extra) : rows_(built_in.begin(), built_in.end()) {
    rows_.insert(rows_.end(), extra.begin(), extra.end());
}

const SourceFormat& SourceFormats::of(const std::filesystem::path& path) const {
    const std::string extension = extension_of(path);
    if (extension.find(' ') != std::string::npos) return unknown;
    const std::string word = ' ' + extension + ' ';
    for (const SourceFormat& row : rows_) {
        if (row.extensions.find(word) != std::string_view::npos) return row;
    }
    return unknown;
}

bool SourceFormats::is_source(const std::filesystem::path& path) const {
    const SourceFormat& format = of(path);
    return &format != &unknown && !format.is_cooked;
}

Scene SourceFormats::read(const std::filesystem::path& path, const ImportOptions& options, Inputs& inputs,
                          Warnings& warnings) const {
    const SourceFormat& format = of(path);
    const std::filesystem::path folder = path.parent_path();
    const Source source{
        .input = inputs.open(path),
        .stem = to_text(path.stem()),
        .find_companion =
            [&](std::string_view written) { return find_companion(inputs, path, written, format.is_confined); },
        .extension = extension_of(path),
        .path = path,
        .list_companions = [&](std::string_view extension) { return inputs.ending(folder, extension); }};
    if (source.input.size() == 0 && &format != &unknown) throw Failure({Code::nothing_to_cook, "the file is empty"});
    refuse_placeholder(source.input, "");
    return format.import(source, options, warnings);
}

}  // namespace kiln::offline
