#include <fmt/core.h>

#include <numeric>

#include "assimp/reader/parts.hpp"
#include "common/vertex_values.hpp"

namespace kiln::offline::assimp {
namespace {

[[noreturn]] void out_of_range(std::string_view what, const std::string& mesh) {
    throw Failure({Code::bad_index, fmt::format("the {} of mesh \"{}\" are out of range", what, mesh)});
}

/// Assimp has a mesh for each material. This joins those of one node.
class Joiner {
public:
    Joiner(const Tree& tree, Warnings& warnings) : tree_(tree), warnings_(warnings) { mesh.face_starts = {0}; }

    void add(const aiMesh& from, std::uint32_t material) {
        if (!from.HasPositions()) return;
        if (mesh.name.empty()) mesh.name = text(from.mName);
        first_ = static_cast<std::uint32_t>(mesh.positions.size());
        add_vertices(from);
        add_faces(from);
        add_bones(from);
        add_targets(from);
        materials.push_back(material);
    }

    void finish() {
        zero_bad_attributes(mesh, warnings_);
        if (!has_normals_) mesh.normals = {};
        if (mesh.corners.size() == 3 * mesh.face_slots.size()) mesh.face_starts = {};
        if (materials.size() == 1) mesh.face_slots = {};
        if (skin.empty()) return;
        std::ranges::stable_sort(weights_, {}, &Weight::point);
        mesh.weights.starts = Buffer<std::uint32_t>(mesh.positions.size() + 1, 0);
        for (const Weight& weight : weights_) {
            ++mesh.weights.starts[weight.point + 1];
            mesh.weights.influences.push_back(weight.influence);
        }
        std::partial_sum(mesh.weights.starts.begin(), mesh.weights.starts.end(), mesh.weights.starts.begin());
    }

    Mesh mesh;
    std::vector<std::uint32_t> materials;
    std::vector<Joint> skin;
    std::vector<Morph> morphs;  ///< One for each target, without their node.

private:
    struct Weight {
        std::uint32_t point;
        Influence influence;
    };

    void add_vertices(const aiMesh& from) {
        const unsigned count = from.mNumVertices;
        for (const aiVector3D& v : list(from.mVertices, count)) mesh.positions.push_back(vector_of(v));
        for (const aiVector3D& v : list(from.mNormals, count)) mesh.normals.values.push_back(vector_of(v));
        has_normals_ |= from.HasNormals();
        for (unsigned set = 0; from.HasTextureCoords(set); ++set) {
            if (set == mesh.uv_sets.size()) mesh.uv_sets.push_back({"", Buffer<glm::vec2>(first_, glm::vec2(0)), {}});
            for (const aiVector3D& v : list(from.mTextureCoords[set], count))
                mesh.uv_sets[set].values.push_back({v.x, v.y});
        }
        for (unsigned set = 0; from.HasVertexColors(set); ++set) {
            if (set == mesh.color_sets.size())
                mesh.color_sets.push_back({"", Buffer<glm::vec4>(first_, glm::vec4(1)), {}});
            for (const aiColor4D& c : list(from.mColors[set], count))
                mesh.color_sets[set].values.push_back({c.r, c.g, c.b, c.a});
        }
        pad_attributes(mesh);
    }

    void add_faces(const aiMesh& from) {
        std::size_t skipped = from.HasFaces() ? 0 : from.mNumVertices;
        for (const aiFace& face : list(from.mFaces, from.mNumFaces)) {
            const std::span indices = list(face.mIndices, face.mNumIndices);
            if (indices.size() < 3) {
                ++skipped;
                continue;
            }
            for (const unsigned index : indices) {
                if (index >= from.mNumVertices) out_of_range("faces", mesh.name);
                mesh.corners.push_back(first_ + index);
            }
            mesh.face_starts.push_back(static_cast<std::uint32_t>(mesh.corners.size()));
            mesh.face_slots.push_back(static_cast<std::uint32_t>(materials.size()));
        }
        if (skipped > 0)
            warnings_.add({.code = Code::skipped, .message = "points and lines were skipped", .count = skipped});
    }

    void add_bones(const aiMesh& from) {
        for (const aiBone* bone : list(from.mBones, from.mNumBones)) {
            const auto named = tree_.by_name.find(text(bone->mName));
            if (named == tree_.by_name.end()) {
                warnings_.add(
                    {Code::skipped, fmt::format("the file has no node for bone \"{}\", so its weights were skipped",
                                                text(bone->mName))});
                continue;
            }
            for (const aiVertexWeight& weight : list(bone->mWeights, bone->mNumWeights)) {
                if (weight.mVertexId >= from.mNumVertices) out_of_range("skin weights", mesh.name);
                weights_.push_back(
                    {first_ + weight.mVertexId, {static_cast<std::uint32_t>(skin.size()), weight.mWeight}});
            }
            skin.push_back({tree_.placed[named->second.front()].node, matrix_of(bone->mOffsetMatrix)});
        }
    }

    void add_targets(const aiMesh& from) {
        std::uint32_t i = 0;
        for (const aiAnimMesh* shape : list(from.mAnimMeshes, from.mNumAnimMeshes)) {
            if (i == mesh.targets.size()) {
                const std::string name = text(shape->mName);
                mesh.targets.push_back({i, 1, {}});
                morphs.push_back({name.empty() ? fmt::format("target{}", i) : name, 0, shape->mWeight});
            }
            Buffer<Delta>& deltas = mesh.targets[i++].deltas;
            if (!shape->HasPositions()) continue;
            if (shape->mNumVertices != from.mNumVertices) out_of_range("blend shapes", mesh.name);
            for (std::uint32_t k = 0; k < from.mNumVertices; ++k) {
                glm::vec3 move = vector_of(shape->mVertices[k]);
                if (from.mMethod != aiMorphingMethod_MORPH_RELATIVE) move -= vector_of(from.mVertices[k]);
                if (move != glm::vec3(0)) deltas.push_back({first_ + k, move});
            }
        }
    }

    const Tree& tree_;
    Warnings& warnings_;
    std::vector<Weight> weights_;
    std::uint32_t first_ = 0;  ///< Of the vertices of the part in hand.
    bool has_normals_ = false;
};

}  // namespace

void add_meshes(const aiScene& from, Tree& tree, Scene& scene, Warnings& warnings) {
    // Each node has morph weights of its own, so only a mesh without targets can be shared.
    std::map<std::vector<unsigned>, Instance> shared;
    for (Placed& placed : tree.placed) {
        const std::span own = list(placed.from->mMeshes, placed.from->mNumMeshes);
        const std::vector<unsigned> parts(own.begin(), own.end());
        if (const auto known = shared.find(parts); known != shared.end()) {
            scene.instances.emplace_back(known->second).node = placed.node;
            continue;
        }
        Joiner joiner(tree, warnings);
        for (const unsigned part : parts) {
            if (part >= from.mNumMeshes) out_of_range("parts", scene.nodes[placed.node].name);
            const auto last_material = static_cast<std::uint32_t>(scene.materials.size() - 1);
            joiner.add(*from.mMeshes[part], std::min(from.mMeshes[part]->mMaterialIndex, last_material));
        }
        joiner.finish();
        if (joiner.mesh.corners.empty()) continue;

        placed.first_morph = static_cast<std::uint32_t>(scene.morphs.size());
        placed.morph_count = static_cast<std::uint32_t>(joiner.morphs.size());
        for (const Morph& morph : joiner.morphs)
            scene.morphs.push_back({morph.name, placed.node, morph.default_weight});
        for (MorphTarget& target : joiner.mesh.targets) target.morph += placed.first_morph;
        if (joiner.mesh.name.empty()) joiner.mesh.name = scene.nodes[placed.node].name;
        scene.instances.push_back(
            {placed.node, static_cast<std::uint32_t>(scene.meshes.size()), joiner.materials, joiner.skin});
        scene.meshes.push_back(std::move(joiner.mesh));
        if (placed.morph_count == 0) shared[parts] = scene.instances.back();
    }
}

}  // namespace kiln::offline::assimp
