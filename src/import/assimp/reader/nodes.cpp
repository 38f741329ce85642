#include <fmt/core.h>

#include <glm/matrix.hpp>
#include <set>

#include "assimp/reader/convert.hpp"
#include "base/numbers.hpp"
#include "import/placement.hpp"

namespace kiln::offline::assimp {
namespace {

std::set<std::string> animated_names(const aiScene& from) {
    std::set<std::string> names;
    for (const aiAnimation* animation : as_span(from.mAnimations, from.mNumAnimations)) {
        for (const aiNodeAnim* channel : as_span(animation->mChannels, animation->mNumChannels)) {
            names.insert(to_string(channel->mNodeName));
        }
    }
    return names;
}

bool is_bone(const aiScene& from, const aiNode& node) {
    return std::ranges::any_of(as_span(from.mMeshes, from.mNumMeshes), [&](const aiMesh* mesh) {
        return std::ranges::any_of(as_span(mesh->mBones, mesh->mNumBones),
                                   [&](const aiBone* bone) { return bone->mName == node.mName; });
    });
}

/// Returns the matrix as a Basis if it only permutes axes without mirroring and, if `may_scale`, scales uniformly.
std::optional<Basis> as_basis(const glm::dmat4& matrix, bool may_scale) {
    Basis basis;
    if (may_scale) basis.scale = shortest_decimal(static_cast<float>(glm::length(glm::dvec3(matrix[0]))));
    if (!(basis.scale > 1e-9 && basis.scale < 1e9 && glm::determinant(matrix) > 0)) return std::nullopt;
    for (int row = 0; row < 3; ++row) {
        int ones = 0;
        for (int column = 0; column < 4; ++column) {
            const double value = matrix[column][row] / basis.scale;
            if (std::abs(value) < 1e-6) continue;
            if (column == 3 || !(std::abs(std::abs(value) - 1) < 1e-6)) return std::nullopt;
            basis.axis[static_cast<std::size_t>(row)] = column;
            basis.sign[static_cast<std::size_t>(row)] = value < 0 ? -1 : 1;
            ++ones;
        }
        if (ones != 1) return std::nullopt;
    }
    return basis;
}

/// Returns whether Assimp generated the name, as it does "<STL_BINARY>" and "$dummy_root".
bool is_generated_name(const std::string& name) {
    return name.empty() || name[0] == '<' || name[0] == '$';
}

}  // namespace

Hierarchy add_nodes(const aiScene& from, std::string_view format, const std::string& stem, Scene& scene) {
    const std::set<std::string> animated = animated_names(from);
    const aiNode& root = *from.mRootNode;
    const std::string root_name = to_string(root.mName);
    const bool root_is_generated = format == "dae" || is_generated_name(root_name);
    std::optional<Basis> basis;
    if (root_is_generated && !animated.contains(root_name)) {
        basis = as_basis(to_mat4(root.mTransformation), format == "dae");
    }
    const bool drops_root = basis && root.mNumMeshes == 0 && !is_bone(from, root);

    Hierarchy hierarchy{.basis = basis.value_or(Basis())};
    for (std::vector<std::pair<const aiNode*, std::uint32_t>> stack{{&root, none}}; !stack.empty();) {
        const auto [source, parent] = stack.back();
        stack.pop_back();
        std::uint32_t index = none;
        if (source != &root || !drops_root) {
            const std::string name = to_string(source->mName);
            const glm::dmat4 local = source == &root && basis ? glm::dmat4(1) : to_mat4(source->mTransformation);
            const bool is_sole_root = source == &root || (parent == none && root.mNumChildren == 1);
            SceneNode node{is_sole_root && is_generated_name(name) ? stem : name, parent, decompose(local)};
            if (node.name.empty()) node.name = fmt::format("node{}", hierarchy.nodes.size());
            // Keys replace a node's whole transform, so an animated node must not leave a part of it in a helper node.
            index = add_node(scene.nodes, node, animated.contains(name) ? to_precise_matrix(node.rest) : local);
            hierarchy.by_name[name].push_back(hierarchy.nodes.size());
            hierarchy.nodes.push_back({source, index});
        }
        const std::span children = as_span(source->mChildren, source->mNumChildren);
        for (auto child = children.rbegin(); child != children.rend(); ++child) stack.emplace_back(*child, index);
    }
    return hierarchy;
}

}  // namespace kiln::offline::assimp
