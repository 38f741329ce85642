#include <fmt/core.h>

#include "base/parallel.hpp"
#include "process/shipping.hpp"
#include "scene/values.hpp"
#include "scene/vertex_values.hpp"
#include "shared/vertex.hpp"
#include "shipping/grids.hpp"

namespace kiln::offline {
namespace {

std::uint32_t last_skin_joint(const CookedScene& scene) {
    std::uint32_t last = 0;
    for (const CookedMesh& mesh : scene.meshes) {
        for (const Influence& influence : mesh.weights.influences) last = std::max(last, influence.joint);
    }
    return last;
}

void check_skin_fits(const CookedScene& scene, const VertexSpec& spec, std::uint32_t last_joint) {
    const auto skinned = [](const CookedMesh& mesh) { return !mesh.weights.empty(); };
    if (spec.sets_of(Semantic::joints) == 0 && std::ranges::any_of(scene.meshes, skinned)) {
        throw Failure({Code::vertex_format, "the model is skinned, and the vertex has no joints",
                       "add joints and weights to --vertex"});
    }
    for (const CookedInstance& instance : scene.instances) last_joint = std::max(last_joint, instance.joint);
    for (const VertexAttribute& attribute : spec.attributes) {
        const std::uint32_t most = attribute.format == VertexFormat::uint8x4 ? UINT8_MAX : UINT16_MAX;
        const bool narrow = format::size_of(attribute.format) < 16;
        if (attribute.semantic != Semantic::joints || !narrow || last_joint <= most) continue;
        throw Failure(
            {Code::vertex_format,
             fmt::format("the model has {} joints, too many for {}", last_joint + 1, name_of(attribute.format)),
             "give joints a wider format in --vertex"});
    }
}

/// Says what a mesh lacks for this attribute and what is stored instead, or returns null if the mesh has values for it.
/// Normals are always made, and a rigid mesh's joints and weights place it correctly.
const char* filler_for(const CookedMesh& mesh, const VertexAttribute& attribute) {
    const Semantic semantic = attribute.semantic;
    if (semantic == Semantic::uv && attribute.set >= mesh.uv_sets.size()) return "no such UV set, so it is zero";
    if (semantic == Semantic::color && attribute.set >= mesh.color_sets.size())
        return "no such colour set, so it is white";
    if ((semantic == Semantic::tangent || semantic == Semantic::bitangent) && mesh.tangents.empty())
        return "no UVs, so it is any vector perpendicular to the normal";
    return nullptr;
}

/// Gives one warning for each attribute, which names the first mesh that lacks it and counts them all.
void warn_of_fillers(const CookedScene& scene, const VertexSpec& spec, Warnings& warnings) {
    for (const VertexAttribute& attribute : spec.attributes) {
        const auto lacks = [&](const CookedMesh& mesh) { return filler_for(mesh, attribute) != nullptr; };
        const auto first = std::ranges::find_if(scene.meshes, lacks);
        if (first == scene.meshes.end()) continue;
        warnings.add({.code = Code::vertex_format,
                      .message = fmt::format("--vertex asks for {}, and mesh \"{}\" has {}", name_of(attribute),
                                             first->name, filler_for(*first, attribute)),
                      .hint = "export the mesh with it, or take it out of the list; pad:BYTES keeps the stride",
                      .count = static_cast<std::size_t>(std::ranges::count_if(scene.meshes, lacks))});
    }
}

void set_compact_layout(CookedMesh& mesh, std::size_t influence_sets, std::uint32_t last_joint) {
    using enum VertexFormat;
    const auto add = [&](Semantic semantic, std::size_t set, VertexFormat format) {
        mesh.layout.push_back({semantic, static_cast<std::uint32_t>(set), format, mesh.stride});
        mesh.stride += format::size_of(format);
    };
    add(Semantic::position, 0, unorm16x4);
    add(Semantic::normal, 0, snorm8x4);
    if (!mesh.tangents.empty()) add(Semantic::tangent, 0, snorm8x4);
    for (std::size_t set = 0; set < mesh.uv_sets.size(); ++set) add(Semantic::uv, set, unorm16x2);
    for (std::size_t set = 0; set < mesh.color_sets.size(); ++set) add(Semantic::color, set, unorm8x4);
    for (std::size_t set = 0; set < influence_sets; ++set) {
        add(Semantic::joints, set, last_joint > UINT8_MAX ? uint16x4 : uint8x4);
        add(Semantic::weights, set, unorm8x4);
    }
}

/// A range of nothing still needs a scale that can be divided by.
float scale_for(float range) {
    return std::max(range, 1e-30F);
}

void fit_uvs(const CookedMesh& mesh, VertexAttribute& attribute) {
    if (attribute.set >= mesh.uv_sets.size()) return;
    Box box;
    for (const glm::vec2& uv : mesh.uv_sets[attribute.set].values) box.add(glm::vec3(uv, 0));
    // UVs that fit the format as they are stay so, for a shader that does not scale them.
    if (std::min(box.lower.x, box.lower.y) >= 0 && std::max(box.upper.x, box.upper.y) <= 1) return;
    attribute.scale = {scale_for(box.upper.x - box.lower.x), scale_for(box.upper.y - box.lower.y), 1};
    attribute.bias = stored(box.lower);
}

/// One scale for all axes, which an engine can fold into its matrices without bending normals.
void fit_positions(const Box& grid, VertexAttribute& attribute) {
    const glm::vec3 size = grid.upper - grid.lower;
    attribute.scale = stored(glm::vec3(scale_for(std::max({size.x, size.y, size.z}))));
    attribute.bias = stored(grid.lower);
}

struct Damage {
    float distance = 0;
    std::size_t misshapen = 0;  ///< Triangles with an edge that changed by over a quarter of its length.
};

Damage round_positions(CookedMesh& mesh, const VertexAttribute& attribute) {
    Buffer<glm::vec3> rounded(mesh.positions.size());
    parallel_for(rounded.size(), [&](std::size_t i) {
        std::array<char, 16> bytes{};
        rounded[i] = store(attribute, glm::vec4(mesh.positions[i], 1), bytes.data());
    });
    const auto square = [](const glm::dvec3& v) { return glm::dot(v, v); };
    double most = 0;
    for (std::size_t i = 0; i < rounded.size(); ++i) most = std::max(most, square(rounded[i] - mesh.positions[i]));

    Damage damage{static_cast<float>(std::sqrt(most))};
    const auto changed = [&](std::uint32_t a, std::uint32_t b) {
        const glm::vec3 edge = mesh.positions[a] - mesh.positions[b];
        return 16 * square(rounded[a] - rounded[b] - edge) > square(edge);
    };
    for (MeshSection& section : mesh.sections) {
        section.bounds = {};
        for (std::size_t i = 0; i < section.corner_count; i += 3) {
            const std::uint32_t* v = &mesh.corners[section.first_corner + i];
            if (changed(v[0], v[1]) || changed(v[1], v[2]) || changed(v[2], v[0])) ++damage.misshapen;
            for (int k = 0; k < 3; ++k) section.bounds.add(rounded[v[k]]);
        }
    }
    for (DetailLevel& level : mesh.lods) {
        for (MeshSection& section : level.sections) {
            section.bounds = {};
            for (std::size_t i = 0; i < section.corner_count; ++i)
                section.bounds.add(rounded[level.corners[section.first_corner + i]]);
        }
    }
    mesh.positions = std::move(rounded);
    return damage;
}

/// Names the mesh that is worst off.
void warn_of(const CookedScene& scene, std::span<const Damage> damages, Warnings& warnings) {
    constexpr double visible_metres = 0.005;
    const std::vector<glm::mat4> matrices = model_matrices(scene.nodes);
    std::vector<bool> shows(scene.meshes.size(), false);
    std::uint32_t worst = none;
    double worst_metres = 0;
    for (const CookedInstance& instance : scene.instances) {
        const SkinJoint& joint = scene.joints[instance.joint];
        const Damage& damage = damages[instance.mesh];
        const double metres =
            scene.metres_per_unit * damage.distance * largest_scale(stored(matrices[joint.node] * joint.inverse_bind));
        if (metres <= visible_metres && 20 * damage.misshapen <= scene.meshes[instance.mesh].corners.size() / 3)
            continue;
        shows[instance.mesh] = true;
        if (metres > worst_metres) std::tie(worst, worst_metres) = std::pair(instance.mesh, metres);
    }
    if (worst == none) return;
    const CookedMesh& mesh = scene.meshes[worst];
    warnings.add(
        {.code = Code::vertex_format,
         .message = fmt::format(
             "rounding moves the vertices of mesh \"{}\" by up to {:.3g} mm, and misshapes {} of its {} triangles",
             mesh.name, 1000 * worst_metres, damages[worst].misshapen, mesh.corners.size() / 3),
         .hint = "cook it with --vertex full, or with a list that has position:float3",
         .count = static_cast<std::size_t>(std::count(shows.begin(), shows.end(), true))});
}

}  // namespace

void choose_layouts(CookedScene& scene, const VertexSpec& spec, Warnings& warnings) {
    if (spec.kind == VertexSpec::Kind::full) return;
    const bool compact = spec.kind == VertexSpec::Kind::compact;
    const std::uint32_t last_joint = last_skin_joint(scene);
    if (!compact) check_skin_fits(scene, spec, last_joint);
    warn_of_fillers(scene, spec, warnings);
    const bool on_grids =
        compact || std::ranges::any_of(spec.attributes, [](const VertexAttribute& attribute) {
            return attribute.semantic == Semantic::position && attribute.format == VertexFormat::unorm16x4;
        });
    const std::vector<Box> grids = on_grids ? position_grids(scene) : std::vector<Box>();

    std::vector<Damage> damages(scene.meshes.size());
    for_each_mesh(scene, [&](CookedMesh& mesh, std::size_t i) {
        mesh.layout = spec.attributes;
        mesh.stride = spec.stride;
        if (compact) set_compact_layout(mesh, scene.influence_sets(mesh), last_joint);
        for (VertexAttribute& attribute : mesh.layout) {
            if (attribute.semantic == Semantic::uv && attribute.format == VertexFormat::unorm16x2)
                fit_uvs(mesh, attribute);
            if (attribute.semantic != Semantic::position) continue;
            if (on_grids) fit_positions(grids[i], attribute);
            if (on_grids || attribute.format == VertexFormat::half4) damages[i] = round_positions(mesh, attribute);
            attribute.error = damages[i].distance;
        }
    });
    warn_of(scene, damages, warnings);
}

}  // namespace kiln::offline
