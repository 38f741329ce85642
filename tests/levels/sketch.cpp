#include "sketch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "cook/cook.hpp"
#include "formats/formats.hpp"
#include "support/files.hpp"

namespace kiln::test {

Soup box_soup(const glm::vec3& half_extents, const glm::vec3& centre) {
    Soup soup;
    for (int axis = 0; axis < 3; ++axis) {
        for (const float side : {-1.0F, 1.0F}) {
            for (const glm::vec2 at : {glm::vec2(-1, -1), {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}}) {
                glm::vec3 corner;
                corner[axis] = side;
                corner[(axis + 1) % 3] = at.x * side;
                corner[(axis + 2) % 3] = at.y;
                soup.push_back(centre + corner * half_extents);
            }
        }
    }
    return soup;
}

Soup capsule_soup(float radius, float half_height, int sides) {
    const int equator = sides / 4, rings = 2 * equator + 1;
    const auto point = [&](int ring, int side) {
        const float step = 2 * std::numbers::pi_v<float> / static_cast<float>(sides);
        const float down = step * static_cast<float>(ring > equator ? ring - 1 : ring);
        const float around = step * static_cast<float>(side % sides), reach = ring == rings ? 0 : std::sin(down);
        return radius * glm::vec3(reach * std::cos(around), std::cos(down), reach * std::sin(around)) +
               glm::vec3(0, ring > equator ? -half_height : half_height, 0);
    };
    Soup soup;
    for (int ring = 0; ring < rings; ++ring) {
        for (int side = 0; side < sides; ++side) {
            soup.insert(soup.end(), {point(ring, side), point(ring, side + 1), point(ring + 1, side + 1),
                                     point(ring, side), point(ring + 1, side + 1), point(ring + 1, side)});
        }
    }
    return soup;
}

Soup floor_soup(float half_side) {
    const float h = half_side;
    return {{-h, 0, -h}, {-h, 0, h}, {h, 0, h}, {-h, 0, -h}, {h, 0, h}, {h, 0, -h}};
}

Soup turned_soup(Soup soup, const glm::quat& rotation) {
    for (glm::vec3& corner : soup) corner = rotation * corner;
    return soup;
}

Soup joined_soup(Soup a, const Soup& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

void Sketch::save(const std::filesystem::path& path) const {
    std::string bytes;
    std::vector<std::string> accessors, mesh_list, node_list;
    const auto add_accessor = [&](const auto& values, const char* type) {
        accessors.push_back(
            fmt::format(R"({{"bufferView":0,"byteOffset":{},"componentType":5126,"count":{},"type":"{}"}})",
                        bytes.size(), values.size(), type));
        bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
        return accessors.size() - 1;
    };
    const std::size_t times = add_accessor(std::vector<float>{0, 1}, "SCALAR");
    const std::size_t places = add_accessor(Soup{{0, 0, 0}, {1, 0, 0}}, "VEC3");
    for (const Soup& soup : meshes) {
        const bool is_textured = static_cast<int>(mesh_list.size()) == textured_mesh;
        mesh_list.push_back(fmt::format(R"({{"primitives":[{{"attributes":{{"POSITION":{}}},"material":{}}}]}})",
                                        add_accessor(soup, "VEC3"), is_textured ? 1 : 0));
    }
    std::vector<std::vector<std::size_t>> children(nodes.size() + 1);
    for (std::size_t i = 0; i < nodes.size(); ++i)
        children[nodes[i].parent < 0 ? nodes.size() : static_cast<std::size_t>(nodes[i].parent)].push_back(i);
    for (const SketchNode& node : nodes) {
        const glm::vec3 &t = node.translation, &s = node.scale;
        const glm::quat& r = node.rotation;
        node_list.push_back(fmt::format(
            R"({{"name":"{}","translation":[{},{},{}],"rotation":[{},{},{},{}],"scale":[{},{},{}],"children":[{}]{}{}}})",
            node.name, t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z, fmt::join(children[node_list.size()], ","),
            node.mesh < 0 ? "" : fmt::format(R"(,"mesh":{})", node.mesh), node.more.empty() ? "" : "," + node.more));
    }
    const std::string take = fmt::format(
        R"({{"samplers":[{{"input":{},"output":{}}}],"channels":[{{"sampler":0,"target":{{"node":{},"path":"translation"}}}}]}})",
        times, places, sliding_node);
    const std::filesystem::path buffer = std::filesystem::path(path).replace_extension(".bin");
    write_file(buffer, bytes);
    write_file(path, fmt::format(R"({{"asset":{{"version":"2.0"}},"scene":0,"scenes":[{{"nodes":[{}]}}],"nodes":[{}],
        "meshes":[{}],"accessors":[{}],"animations":[{}],"buffers":[{{"uri":"{}","byteLength":{size}}}],
        "bufferViews":[{{"buffer":0,"byteLength":{size}}}],"images":[{{"uri":"gone.png"}}],"textures":[{{"source":0}}],
        "materials":[{{"name":"Plain"}},{{"name":"Checker","emissiveTexture":{{"index":0}}}}]}})",
                                 fmt::join(children.back(), ","), fmt::join(node_list, ","), fmt::join(mesh_list, ","),
                                 fmt::join(accessors, ","), sliding_node < 0 ? "" : take, buffer.filename().string(),
                                 fmt::arg("size", bytes.size())));
}

CookedSketch cook_sketch(const Sketch& sketch, offline::CookOptions options) {
    const TempFolder folder;
    sketch.save(folder / "Level.gltf");
    options.space = options.space.value_or(Space::gltf);
    offline::Disk disk;
    offline::Inputs inputs(disk);
    offline::Report report{.source = folder / "Level.gltf"};
    offline::CookedScene scene = cook(offline::source_formats(), options, nullptr, "Level", inputs, report);
    for (const offline::Warnings& about_image : find_images(scene, report.source, {}, inputs, report.diagnostics))
        report.diagnostics.merge(about_image);
    finish_normal_maps(scene, report.diagnostics);
    const offline::Cooked cooked = pack(scene, options, nullptr, report);
    CookedSketch result{{cooked.model.value().bytes.begin(), cooked.model.value().bytes.end()}, ""};
    for (const offline::Diagnostic& warning : report.diagnostics.list()) result.warnings += describe(warning, "Level");
    return result;
}

}  // namespace kiln::test
