#include <fmt/core.h>

#include "base/parallel.hpp"
#include "mesh/gather.hpp"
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
    const Buffer<glm::vec2>& uvs = mesh.uv_sets[attribute.set].values;
    std::vector<Box> boxes(block_count(uvs.size(), default_grain));
    parallel_blocks(uvs.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        Box own;
        for (std::size_t i = begin; i < end; ++i) own.add(glm::vec3(uvs[i], 0));
        boxes[begin / default_grain] = own;
    });
    Box box;
    for (const Box& own : boxes) box.add(own);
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

double square_of(const glm::dvec3& v) {
    return glm::dot(v, v);
}

/// Fills `rounded`, and returns the square of the farthest move.
double round_all(const VertexAttribute& attribute, std::span<const glm::vec3> positions, glm::vec3* rounded) {
    std::array<glm::vec4, 256> given, stored;
    std::array<char, sizeof stored> bytes;
    double most = 0;
    for (std::size_t first = 0; first < positions.size(); first += given.size()) {
        const std::size_t length = std::min(given.size(), positions.size() - first);
        for (std::size_t i = 0; i < length; ++i) given[i] = glm::vec4(positions[first + i], 1);
        store(attribute, {given.data(), length}, bytes.data(), stored.data());
        for (std::size_t i = 0; i < length; ++i) {
            most = std::max(most, square_of(glm::vec3(stored[i] - given[i])));
            rounded[first + i] = stored[i];
        }
    }
    return most;
}

/// `farthest` is the square of the farthest move.
std::size_t count_misshapen(const CookedMesh& mesh, std::span<const glm::vec3> rounded, double farthest) {
    const auto changed = [&](std::uint32_t a, std::uint32_t b) {
        const glm::vec3 edge = mesh.positions[a] - mesh.positions[b];
        // An edge changes by at most twice the farthest move, which settles it for nearly all.
        const float length = glm::dot(edge, edge);
        if (length > 65 * farthest && length < HUGE_VALF) return false;
        return 16 * square_of(rounded[a] - rounded[b] - edge) > square_of(edge);
    };
    const auto find = [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& found) {
        for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
            const std::uint32_t* v = &mesh.corners[std::size_t{3} * i];
            if (changed(v[0], v[1]) || changed(v[1], v[2]) || changed(v[2], v[0])) found.push_back(i);
        }
    };
    return find_in_blocks(mesh.corners.size() / 3, find).size();
}

Damage round_positions(CookedMesh& mesh, const VertexAttribute& attribute) {
    Buffer<glm::vec3> rounded(mesh.positions.size());
    std::vector<double> moves(block_count(rounded.size(), default_grain) + 1, 0);
    parallel_blocks(rounded.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        moves[begin / default_grain] = round_all(attribute, {&mesh.positions[begin], end - begin}, &rounded[begin]);
    });
    const double farthest = std::ranges::max(moves);
    const Damage damage{static_cast<float>(std::sqrt(farthest)), count_misshapen(mesh, rounded, farthest)};
    mesh.positions = std::move(rounded);

    // Rounding keeps the order along each axis, so the outermost vertices stay so.
    const auto round_bounds = [&](std::vector<MeshSection>& sections) {
        for (MeshSection& section : sections) {
            if (section.bounds.empty()) continue;
            std::array ends{section.bounds.lower, section.bounds.upper};
            round_all(attribute, ends, ends.data());
            section.bounds = {ends[0], ends[1]};
        }
    };
    round_bounds(mesh.sections);
    for (DetailLevel& level : mesh.lods) round_bounds(level.sections);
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
