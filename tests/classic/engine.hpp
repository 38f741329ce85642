// A course engine in small. It shares no code with kiln, and is as trusting as the real ones: materials are read by
// position, a bone without a track gets the identity, and a bone's transform is its bind pose.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <glm/glm.hpp>

#include "cli/project.hpp"

namespace kiln::test::engine {

struct Bone {
    std::string name;
    int parent = -1;
    glm::mat4 transform{1};
    int index = 0;
};

struct Vertex {
    glm::vec3 position{0};
    glm::vec2 uv{0};
    glm::vec3 normal{0}, tangent{0};
    glm::vec4 bones{0}, weights{0};
};

struct Part {
    std::string material;
    std::uint32_t first_vertex = 0, vertex_count = 0, first_index = 0, index_count = 0;
};

struct Mesh {
    int bone = 0;
    std::vector<Vertex> vertices;
    std::vector<std::uint32_t> indices;
    std::vector<Part> parts;  ///< One in the flat layout.
};

struct Model {
    std::vector<Bone> bones;
    std::vector<Mesh> meshes;

    std::vector<std::string> bone_names() const;
    const Bone& bone(const std::string& name) const;
};

struct Key {
    float time = 0;
    glm::vec3 scale{1};
    glm::vec4 rotation{0, 0, 0, 1};
    glm::vec3 translation{0};
};

struct Clip {
    std::string name;
    float duration = 0, frame_rate = 1;
    std::uint32_t frame_count = 0;
    std::vector<std::pair<std::string, std::vector<Key>>> tracks;
};

struct Material {
    std::string name;
    std::array<std::string, 3> files;  ///< Diffuse, specular, normal.
    std::array<glm::vec4, 4> colors;   ///< Ambient, diffuse, specular, emissive.
};

/// These throw unless they end on the last byte.
Model load_model(const std::filesystem::path& path, bool parts = false);
Clip load_clip(const std::filesystem::path& path);
std::vector<Material> load_materials(const std::filesystem::path& path);

/// As the old converters write them, in a layout by its name.
std::string bytes_of(const Model& model, const std::string& layout = "flat");
std::string bytes_of(const Clip& clip, bool with_duration = true);

/// As `kiln export` gives it: in metres, right-handed and counter-clockwise, with V from the bottom.
struct Triangle {
    std::string material;
    std::array<glm::vec3, 3> points;
    std::array<glm::vec2, 3> uvs;
};
using Picture = std::vector<Triangle>;

/// The still path, or with a clip the animated one. `unit` is the file's, in metres.
Picture draw(const Model& model, float unit = 1, const Clip* clip = nullptr, std::uint32_t frame = 0);

Picture read_obj(const std::filesystem::path& path);

/// Whether each triangle has a partner with its material, corners, UVs and winding, within 0.5 mm.
testing::AssertionResult same(const Picture& a, const Picture& b);

class Classic : public Project {
protected:
    /// Runs kiln, and expects it to succeed.
    Outcome run(const Arguments& arguments) const;

    /// What the native runtime shows. The arguments are those of `kiln export`.
    Picture exported(Arguments arguments) const;

    /// Expects the engine to show every `step`th frame as `kiln export` does with these arguments.
    void expect_plays(const Model& model, const std::string& clip_file, const Arguments& native, float unit = 1,
                      std::uint32_t step = 1) const;

    Model model(const std::string& path) const { return load_model(root / path); }
};

}  // namespace kiln::test::engine
