#include "gltf/primitives.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <numeric>

#include "common/vertex_values.hpp"

namespace kiln::offline::gltf {
namespace {

constexpr std::uint32_t gl_triangles = 4, gl_triangle_fan = 6;

/// The name and accessor index of each attribute, for a primitive and then for each of its morph targets.
/// Primitives with equal keys have the same vertices.
using VertexSetKey = std::vector<std::vector<std::pair<std::string_view, std::uint32_t>>>;

VertexSetKey vertex_set_key(const Json& primitive, Budget& budget) {
    VertexSetKey key;
    const auto add = [&](const Json& attributes) {
        key.emplace_back();
        for (const auto& [name, accessor] : attributes.members()) {
            budget.charge(attributes, 1 + name.size());
            key.back().emplace_back(name, accessor.integer());
        }
    };
    add(primitive["attributes"]);
    if (const Json draco = primitive.extension(draco_extension)) {
        add(draco["attributes"]);
        key.back().emplace_back(draco_extension, draco["bufferView"].integer());
    }
    for (const Json& target : primitive["targets"]) add(target);
    return key;
}

class PrimitiveMerger {
public:
    PrimitiveMerger(std::string_view name, bool skinned, Accessors& accessors, const DracoMeshes& draco, Budget& budget,
                    Warnings& warnings)
        : skinned_(skinned), accessors_(accessors), draco_(draco), budget_(budget), warnings_(warnings) {
        mesh_.name = name;
        if (skinned) mesh_.weights.starts = {0};
    }

    void add(const Json& primitive) {
        const std::uint32_t mode = primitive["mode"].integer(gl_triangles);
        if (mode > gl_triangle_fan) primitive["mode"].fail(Code::damaged, "is {}, which is not a primitive mode", mode);
        const Json attributes = primitive["attributes"], positions = attributes["POSITION"];
        if (!has_triangles(primitive)) {
            warnings_.add({Code::skipped,
                           positions ? "points and lines were skipped" : "primitives without positions were skipped"});
            return;
        }
        const DracoMesh* compressed = draco_.find(primitive);
        if (compressed) {
            check_draco_counts(primitive, *compressed);
            accessors_.use_draco(primitive, *compressed);
        }
        vertex_count_ = accessors_.count(positions);
        // The primitives of a mesh often share their vertices, and differ only in indices and material.
        const auto [entry, is_new] = base_vertices_.try_emplace(vertex_set_key(primitive, budget_),
                                                                static_cast<std::uint32_t>(mesh_.positions.size()));
        base_vertex_ = entry->second;
        if (is_new) {
            add_vertices(attributes);
            if (skinned_) add_weights(attributes);
            add_morph_targets(primitive["targets"], static_cast<bool>(attributes["NORMAL"]));
        }
        // Draco gives a list of triangles, even for a strip.
        add_triangles(read_indices(primitive, compressed), compressed ? gl_triangles : mode);
        accessors_.release_draco();
        materials_.push_back(primitive["material"]);
    }

    MergedMesh finish() {
        zero_bad_attributes(mesh_, warnings_);
        if (!has_normals_) mesh_.normals = {};
        if (materials_.size() == 1) mesh_.face_slots = {};
        return {std::move(mesh_), std::move(materials_), joint_count_};
    }

private:
    /// Draco's encoder drops degenerate triangles and splits vertices, and some exporters state the counts from before.
    void check_draco_counts(const Json& primitive, const DracoMesh& compressed) {
        const Json indices = primitive["indices"];
        const bool is_list = indices && primitive["mode"].integer(gl_triangles) == gl_triangles;
        if (accessors_.count(primitive["attributes"]["POSITION"]) == compressed.point_count &&
            (!is_list || accessors_.count(indices) == compressed.indices.size()))
            return;
        warnings_.add({Code::bad_index, "accessors disagree with their Draco streams, whose counts were used"});
    }

    /// Looks up an attribute, which may be absent, and checks that it has one element for each vertex.
    Json find_attribute(const Json& attributes, std::string_view name) const {
        Json attribute = attributes[name];
        if (attribute && accessors_.count(attribute) != vertex_count_) {
            attribute.fail(Code::damaged, "(mesh \"{}\") has {} values for {} vertices", mesh_.name,
                           accessors_.count(attribute), vertex_count_);
        }
        return attribute;
    }

    /// Reads PREFIX_0, PREFIX_1 and so on. The vertices of earlier primitives get `padding` in a set that they lack.
    template <class T>
    void add_attribute_sets(const Json& attributes, std::string_view prefix, std::vector<Attribute<T>>& sets,
                            T padding) {
        for (std::size_t set = 0;; ++set) {
            const Json attribute = find_attribute(attributes, fmt::format("{}_{}", prefix, set));
            if (!attribute && set >= sets.size()) return;
            budget_.charge(attributes, 32 + (set == sets.size() ? base_vertex_ : vertex_count_));
            if (set == sets.size()) sets.push_back({"", Buffer<T>(base_vertex_, padding), {}});
            if (attribute) accessors_.append(attribute, sets[set].values);
        }
    }

    void add_vertices(const Json& attributes) {
        if (base_vertex_ + vertex_count_ >= none / 8) {
            attributes.fail(Code::too_large, "gives mesh \"{}\" too many vertices", mesh_.name);
        }
        accessors_.append(attributes["POSITION"], mesh_.positions);
        if (const Json normals = find_attribute(attributes, "NORMAL")) {
            accessors_.append(normals, mesh_.normals.values);
            has_normals_ = true;
            add_tangents(attributes);  // glTF says to ignore the tangents of a primitive without normals.
        }
        add_attribute_sets(attributes, "TEXCOORD", mesh_.uv_sets, glm::vec2(0));
        add_attribute_sets(attributes, "COLOR", mesh_.color_sets, glm::vec4(1));
        pad_attributes(mesh_);
        for (Attribute<glm::vec2>& uvs : mesh_.uv_sets) {
            for (glm::vec2& uv : std::span(uvs.values).subspan(base_vertex_)) uv.y = 1 - uv.y;
        }
    }

    void add_tangents(const Json& attributes) {
        const Json tangents = find_attribute(attributes, "TANGENT");
        if (!tangents) return;
        if (mesh_.tangents.empty()) mesh_.tangents.values = Buffer<glm::vec4>(base_vertex_, glm::vec4(0));
        accessors_.append(tangents, mesh_.tangents.values);
    }

    void add_weights(const Json& attributes) {
        std::vector<std::pair<Buffer<std::uint32_t>, Buffer<glm::vec4>>> sets;
        for (;;) {
            const Json joints = find_attribute(attributes, fmt::format("JOINTS_{}", sets.size()));
            const Json weights = find_attribute(attributes, fmt::format("WEIGHTS_{}", sets.size()));
            if (!joints && !weights) break;
            if (!joints || !weights) {
                attributes.fail(Code::damaged, "(mesh \"{0}\") has only one of JOINTS_{1} and WEIGHTS_{1}", mesh_.name,
                                sets.size());
            }
            Buffer<std::uint32_t> indices = accessors_.read_integers(joints, 4);
            sets.emplace_back(std::move(indices), accessors_.read<glm::vec4>(weights));
        }
        for (std::size_t vertex = 0; vertex < vertex_count_; ++vertex) {
            for (const auto& [joints, weights] : sets) {
                for (int k = 0; k < 4; ++k) {
                    const Influence influence{joints[4 * vertex + static_cast<std::size_t>(k)], weights[vertex][k]};
                    if (influence.weight == 0) continue;
                    mesh_.weights.influences.push_back(influence);
                    joint_count_ = std::max(joint_count_, std::size_t{influence.joint} + 1);
                }
            }
            mesh_.weights.starts.push_back(static_cast<std::uint32_t>(mesh_.weights.influences.size()));
        }
    }

    void add_morph_targets(const Json& targets, bool with_normals) {
        for (std::uint32_t i = 0; i < targets.size(); ++i) {
            if (i == mesh_.targets.size()) mesh_.targets.push_back({i, 1, {}});
            PointTarget& target = mesh_.targets[i];
            if (const Json positions = find_attribute(targets.at(i), "POSITION"))
                accessors_.append_deltas(positions, base_vertex_, &PointDelta::position, target.deltas);
            const Json normals = find_attribute(targets.at(i), "NORMAL");
            if (!normals || !with_normals) continue;
            const std::size_t position_deltas = target.deltas.size();
            accessors_.append_deltas(normals, base_vertex_, &PointDelta::normal, target.deltas);
            const auto is_bad = [](const PointDelta& delta) { return !std::isfinite(glm::length(delta.normal)); };
            if (std::any_of(target.deltas.begin() + position_deltas, target.deltas.end(), is_bad)) {
                warnings_.add({Code::bad_number, "morph normals that are not finite were computed again"});
                target.deltas.resize(position_deltas);
                continue;
            }
            target.states_normals = true;
        }
    }

    /// Returns indices into the merged mesh's vertices. A non-indexed primitive uses its vertices in order.
    Buffer<std::uint32_t> read_indices(const Json& primitive, const DracoMesh* compressed) {
        const Json reference = compressed ? primitive.extension(draco_extension) : primitive["indices"];
        if (!reference) {
            budget_.charge(primitive, vertex_count_);
            Buffer<std::uint32_t> all(vertex_count_);
            std::iota(all.begin(), all.end(), base_vertex_);
            return all;
        }
        if (compressed) budget_.charge(reference, compressed->indices.size());
        Buffer<std::uint32_t> indices =
            compressed ? Buffer<std::uint32_t>::copy_of(compressed->indices) : accessors_.read_integers(reference, 1);
        for (std::uint32_t& index : indices) {
            if (index >= vertex_count_) {
                reference.fail(Code::bad_index, "(mesh \"{}\") uses vertex {}, but has only {}", mesh_.name,
                               std::uint32_t{index}, vertex_count_);
            }
            index += base_vertex_;
        }
        return indices;
    }

    /// Adds a triangle list, strip or fan in the next material slot.
    void add_triangles(std::span<const std::uint32_t> indices, std::uint32_t mode) {
        if (mode == gl_triangles) {
            mesh_.corners.append(indices.first(indices.size() / 3 * 3));
            if (indices.size() % 3 != 0) warnings_.add({Code::skipped, "an incomplete triangle was skipped"});
        }
        for (std::size_t i = 0; mode != gl_triangles && i + 2 < indices.size(); ++i) {
            const bool fan = mode == gl_triangle_fan;
            const std::size_t odd = fan ? 0 : i % 2;
            const std::uint32_t a = indices[fan ? 0 : i], b = indices[i + 1 + odd], c = indices[i + 2 - odd];
            // Degenerate triangles only stitch strips together.
            if (a != b && b != c && c != a) mesh_.corners.append(std::array{a, b, c});
        }
        const std::size_t first_face = mesh_.face_slots.size();
        mesh_.face_slots.resize(mesh_.face_count());
        std::fill(mesh_.face_slots.begin() + first_face, mesh_.face_slots.end(), materials_.size());
    }

    bool skinned_;
    Accessors& accessors_;
    const DracoMeshes& draco_;
    Budget& budget_;
    Warnings& warnings_;
    RawMesh mesh_;
    std::vector<Json> materials_;
    std::size_t joint_count_ = 0;
    bool has_normals_ = false;
    std::map<VertexSetKey, std::uint32_t> base_vertices_;
    std::uint32_t base_vertex_ = 0;  ///< The current primitive's first vertex in the merged mesh.
    std::size_t vertex_count_ = 0;   ///< The current primitive's vertex count.
};

}  // namespace

bool has_triangles(const Json& primitive) {
    return primitive["mode"].integer(gl_triangles) >= gl_triangles && primitive["attributes"]["POSITION"];
}

MergedMesh merge_primitives(const Json& from, bool skinned, Accessors& accessors, const DracoMeshes& draco,
                            Budget& budget, Warnings& warnings) {
    budget.charge(from, from.name().size());
    PrimitiveMerger merger(from.name(), skinned, accessors, draco, budget, warnings);
    for (const Json& primitive : from["primitives"]) {
        budget.charge(primitive, 64 * (1 + primitive["targets"].size()));
        merger.add(primitive);
    }
    return merger.finish();
}

}  // namespace kiln::offline::gltf
