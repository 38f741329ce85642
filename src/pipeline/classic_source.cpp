#include <fmt/core.h>

#include "classic.hpp"
#include "import/classic.hpp"
#include "write/material_xml.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

std::optional<Companion> find_material_file(const Source& source, const fs::path& path) {
    std::vector<std::string> folders{""};
    if (const std::optional<fs::path> textures = course_texture_folder(path)) {
        const fs::path from = normal_path(absolute_path(path)).parent_path();
        folders.push_back(to_text(normal_path(absolute_path(*textures)).lexically_relative(from)) + "/");
    }
    for (const std::string& folder : folders) {
        for (const char* extension : {".xml", ".material"}) {
            if (std::optional<Companion> file = source.find_companion(folder + source.stem + extension)) return file;
        }
    }
    return std::nullopt;
}

}  // namespace

bool is_classic_mesh(const fs::path& path) {
    return to_lower(to_text(path.extension())) == ".mesh";
}

bool is_classic_clip(const fs::path& path) {
    return to_lower(to_text(path.extension())) == ".clip";
}

bool is_classic(const fs::path& path) {
    return is_classic_mesh(path) || is_classic_clip(path);
}

std::string_view classic_layout(const fs::path& path) {
    return (is_classic_mesh(path) ? classic_mesh_layout : classic_clip_layout)(Input::open(path));
}

void read_classic_materials(Scene& scene, const Source& source, const fs::path& path, const Encoding& encoding,
                            Warnings& warnings) {
    if (scene.materials.empty()) return;
    const std::optional<Companion> file = find_material_file(source, path);
    if (!file) {
        warnings.add({Code::mtl_missing,
                      fmt::format("there is no {0}.xml or {0}.material, so its materials are plain grey", source.stem),
                      "put it beside the mesh, or in the course's texture folder"});
        return;
    }
    const Buffer<char> bytes = file->input.read_all();
    const std::vector<MaterialFields> listed =
        read_material_xml({bytes.data(), bytes.size()}, file->path, warnings, encoding);
    for (Material& material : scene.materials) {
        const auto found = std::ranges::find(listed, printable(material.name), &MaterialFields::name);
        if (found == listed.end()) {
            warnings.add({Code::material_missing,
                          fmt::format("{} has no material \"{}\", so it is plain grey", file->path, material.name)});
            continue;
        }
        apply_fields(found->fields, material, scene.images);
        if (!found->fields.contains("Roughness")) material.roughness = roughness_from_shininess(material.shininess);
    }
    for (Image& image : scene.images) image.base = file->base;
}

}  // namespace kiln::offline
