#pragma once

#include <gmock/gmock.h>

#include <map>

#include "obj/import_obj.hpp"
#include "support/files.hpp"

namespace kiln::offline::obj {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline const std::string three_positions = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

struct Given {
    std::map<std::string, std::string> files = {};
    ImportOptions options = {};
    std::size_t piece_size = 1 << 20;
};

struct Imported {
    Scene scene;
    std::vector<Diagnostic> warnings;

    const RawMesh& mesh() const { return scene.meshes.at(0); }
};

/// Imports `text` as model.obj.
inline Imported import_text(const std::string& text, const Given& given = {}) {
    const auto find = [&](std::string_view name) -> std::optional<Companion> {
        const auto file = given.files.find(std::string(name));
        if (file == given.files.end()) return std::nullopt;
        return Companion{Input::from_memory(file->second), file->first, to_text(to_path(name).parent_path())};
    };
    if (given.files.empty()) test::keep_as_seed("obj", text);
    for (const auto& file : given.files) {
        test::keep_as_seed("obj", "mtllib model.mtl\n" + text + std::string(test::next_file) + file.second);
    }
    Warnings warnings;
    Scene scene =
        import_in_pieces({Input::from_memory(text), "model", find}, given.options, given.piece_size, warnings);
    validate(scene);
    return {std::move(scene), warnings.list()};
}

/// What a user would read.
inline std::string error_of(const std::string& text, const Given& given = {}) {
    try {
        import_text(text, given);
    } catch (const Failure& failure) {
        return describe(failure.diagnostic(), "model.obj");
    }
    return "no error";
}

inline std::vector<std::string> warnings_of(const Imported& imported) {
    std::vector<std::string> texts;
    texts.reserve(imported.warnings.size());
    for (const Diagnostic& warning : imported.warnings) texts.push_back(describe(warning, "model.obj"));
    return texts;
}

template <class T>
void append_bytes(std::string& bytes, const Buffer<T>& buffer) {
    bytes += std::to_string(buffer.size()) + ':';
    bytes.append(reinterpret_cast<const char*>(buffer.begin()), reinterpret_cast<const char*>(buffer.end()));
}

inline std::string geometry_of(const Imported& imported) {
    const RawMesh& mesh = imported.mesh();
    std::string bytes;
    append_bytes(bytes, mesh.positions);
    for (const auto* indices :
         {&mesh.corners, &mesh.face_starts, &mesh.face_slots, &mesh.face_nodes, &mesh.smoothing_data}) {
        append_bytes(bytes, *indices);
    }
    for_each_attribute(mesh, [&](const auto& attribute) {
        append_bytes(bytes, attribute.values);
        append_bytes(bytes, attribute.indices);
    });
    for (const SceneNode& node : imported.scene.nodes) bytes += node.name;
    for (const SceneMaterial& material : imported.scene.materials) bytes += material.name;
    return bytes;
}

template <class T>
std::vector<T> at_corners(const RawMesh& mesh, const Attribute<T>& attribute) {
    std::vector<T> values;
    for (const std::uint32_t index : mesh.indices_of(attribute)) values.push_back(attribute.values[index]);
    return values;
}

}  // namespace kiln::offline::obj
