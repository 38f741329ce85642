#include "gltf/primitives.hpp"

#include <numeric>

#include "common/vertex_values.hpp"

namespace kiln::offline::gltf {
namespace {

using Attributes = std::map<std::string, int>;

int accessor_for(const Attributes& attributes, const std::string& name) {
    const auto found = attributes.find(name);
    return found == attributes.end() ? -1 : found->second;
}

class Joiner {
public:
    Joiner(const std::string& name, bool skinned, Accessors& accessors, Warnings& warnings)
        : skinned_(skinned), accessors_(accessors), warnings_(warnings) {
        mesh_.name = name;
        if (skinned) mesh_.weights.starts = {0};
    }

    void add(const tinygltf::Primitive& primitive) {
        if (primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) fail(Code::damaged, "glTF has no mode {}", primitive.mode);
        const int positions = accessor_for(primitive.attributes, "POSITION");
        if (primitive.mode < TINYGLTF_MODE_TRIANGLES || positions < 0) {
            warnings_.add({Code::skipped, positions < 0 ? "primitives without positions were skipped"
                                                        : "points and lines were skipped"});
            return;
        }
        count_ = accessors_.count(positions);
        // The primitives of a mesh often share their vertices, and differ only in indices and material.
        const auto [shared, is_new] = firsts_.try_emplace({primitive.attributes, primitive.targets},
                                                          static_cast<std::uint32_t>(mesh_.positions.size()));
        first_ = shared->second;
        if (is_new) {
            add_vertices(primitive.attributes);
            if (skinned_) add_weights(primitive.attributes);
            add_targets(primitive.targets);
        }
        add_triangles(primitive);
    }

    Joined finish() {
        zero_bad_attributes(mesh_, warnings_);
        if (!has_normals_) mesh_.normals = {};
        if (materials_.size() == 1) mesh_.face_slots = {};
        return {std::move(mesh_), std::move(materials_), joint_count_};
    }

private:
    /// Negative if there is none.
    int per_vertex(const Attributes& attributes, const std::string& name) const {
        const int accessor = accessor_for(attributes, name);
        if (accessor >= 0 && accessors_.count(accessor) != count_) {
            fail(Code::damaged, "mesh \"{}\" has {} vertices, but {} values of {}", mesh_.name, count_,
                 accessors_.count(accessor), name);
        }
        return accessor;
    }

    template <class T>
    void add_sets(const Attributes& attributes, std::string_view prefix, std::vector<Attribute<T>>& sets, T filler) {
        for (std::size_t set = 0;; ++set) {
            const int accessor = per_vertex(attributes, fmt::format("{}_{}", prefix, set));
            if (accessor < 0 && set >= sets.size()) return;
            accessors_.spend(set == sets.size() ? first_ : count_);
            if (set == sets.size()) sets.push_back({"", Buffer<T>(first_, filler), {}});
            if (accessor >= 0) accessors_.append(accessor, sets[set].values);
        }
    }

    void add_vertices(const Attributes& attributes) {
        if (first_ + count_ >= none / 8) fail(Code::too_large, "mesh \"{}\" has too many vertices", mesh_.name);
        accessors_.append(accessor_for(attributes, "POSITION"), mesh_.positions);
        if (const int normals = per_vertex(attributes, "NORMAL"); normals >= 0) {
            accessors_.append(normals, mesh_.normals.values);
            has_normals_ = true;
        }
        add_sets(attributes, "TEXCOORD", mesh_.uv_sets, glm::vec2(0));
        add_sets(attributes, "COLOR", mesh_.color_sets, glm::vec4(1));
        pad_attributes(mesh_);
        for (Attribute<glm::vec2>& uvs : mesh_.uv_sets) {
            for (glm::vec2& uv : std::span(uvs.values).subspan(first_)) uv.y = 1 - uv.y;
        }
    }

    void add_weights(const Attributes& attributes) {
        std::vector<std::pair<Buffer<std::uint32_t>, Buffer<glm::vec4>>> sets;
        for (;;) {
            const int joints = per_vertex(attributes, fmt::format("JOINTS_{}", sets.size()));
            const int weights = per_vertex(attributes, fmt::format("WEIGHTS_{}", sets.size()));
            if (joints < 0 && weights < 0) break;
            if (joints < 0 || weights < 0) {
                fail(Code::damaged, "mesh \"{}\" has only one of JOINTS_{} and its WEIGHTS", mesh_.name, sets.size());
            }
            Buffer<std::uint32_t> indices = accessors_.integers(joints, 4);
            sets.emplace_back(std::move(indices), accessors_.read<glm::vec4>(weights));
        }
        for (std::size_t vertex = 0; vertex < count_; ++vertex) {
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

    void add_targets(const std::vector<Attributes>& targets) {
        for (std::uint32_t i = 0; i < targets.size(); ++i) {
            if (i == mesh_.targets.size()) mesh_.targets.push_back({i, 1, {}});
            const int moves = per_vertex(targets[i], "POSITION");
            if (moves >= 0) accessors_.append_deltas(moves, first_, mesh_.targets[i].deltas);
        }
    }

    Buffer<std::uint32_t> indices_of(const tinygltf::Primitive& primitive) {
        if (primitive.indices < 0) {
            accessors_.spend(count_);
            Buffer<std::uint32_t> all(count_);
            std::iota(all.begin(), all.end(), first_);
            return all;
        }
        Buffer<std::uint32_t> indices = accessors_.integers(primitive.indices, 1);
        for (std::uint32_t& index : indices) {
            if (index >= count_) {
                fail(Code::bad_index, "mesh \"{}\" uses vertex {}, but has only {}", mesh_.name, index, count_);
            }
            index += first_;
        }
        return indices;
    }

    void add_triangles(const tinygltf::Primitive& primitive) {
        const Buffer<std::uint32_t> indices = indices_of(primitive);
        if (primitive.mode == TINYGLTF_MODE_TRIANGLES) {
            mesh_.corners.append(std::span(indices).first(indices.size() / 3 * 3));
            if (indices.size() % 3 != 0) warnings_.add({Code::skipped, "an incomplete triangle was skipped"});
        }
        for (std::size_t i = 0; primitive.mode != TINYGLTF_MODE_TRIANGLES && i + 2 < indices.size(); ++i) {
            const bool fan = primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN;
            const std::size_t odd = fan ? 0 : i % 2;
            const std::uint32_t a = indices[fan ? 0 : i], b = indices[i + 1 + odd], c = indices[i + 2 - odd];
            if (a != b && b != c && c != a) mesh_.corners.append(std::array{a, b, c});  // Strips are joined by those.
        }
        const std::size_t before = mesh_.face_slots.size();
        mesh_.face_slots.resize(mesh_.face_count());
        std::fill(mesh_.face_slots.begin() + before, mesh_.face_slots.end(), materials_.size());
        materials_.push_back(primitive.material);
    }

    bool skinned_;
    Accessors& accessors_;
    Warnings& warnings_;
    Mesh mesh_;
    std::vector<int> materials_;
    std::size_t joint_count_ = 0;
    bool has_normals_ = false;
    std::map<std::pair<Attributes, std::vector<Attributes>>, std::uint32_t> firsts_;
    std::uint32_t first_ = 0;  ///< Of the vertices of the primitive in hand.
    std::size_t count_ = 0;
};

}  // namespace

Joined join_primitives(const tinygltf::Mesh& from, bool skinned, Accessors& accessors, Warnings& warnings) {
    Joiner joiner(from.name, skinned, accessors, warnings);
    for (const tinygltf::Primitive& primitive : from.primitives) {
        accessors.spend(64 * (1 + primitive.targets.size()));
        joiner.add(primitive);
    }
    return joiner.finish();
}

}  // namespace kiln::offline::gltf
