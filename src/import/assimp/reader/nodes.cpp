#include <fmt/core.h>

#include <charconv>
#include <glm/matrix.hpp>
#include <set>

#include "assimp/reader/parts.hpp"
#include "common/placement.hpp"

namespace kiln::offline::assimp {
namespace {

std::set<std::string> animated_names(const aiScene& from) {
    std::set<std::string> names;
    for (const aiAnimation* animation : list(from.mAnimations, from.mNumAnimations)) {
        for (const aiNodeAnim* channel : list(animation->mChannels, animation->mNumChannels)) {
            names.insert(text(channel->mNodeName));
        }
    }
    return names;
}

bool is_bone(const aiScene& from, const aiNode& node) {
    return std::ranges::any_of(list(from.mMeshes, from.mNumMeshes), [&](const aiMesh* mesh) {
        return std::ranges::any_of(list(mesh->mBones, mesh->mNumBones),
                                   [&](const aiBone* bone) { return bone->mName == node.mName; });
    });
}

/// The double that the file spelled, as 0.01 is for the float nearest to it.
double as_written(float value) {
    const std::string digits = fmt::format("{}", value);
    double written = value;
    std::from_chars(digits.data(), digits.data() + digits.size(), written);
    return written;
}

/// Nothing unless the matrix only swaps axes without mirroring and, if it `may_scale`, scales them alike.
std::optional<Basis> as_basis(const glm::dmat4& matrix, bool may_scale) {
    Basis basis;
    if (may_scale) basis.scale = as_written(static_cast<float>(glm::length(glm::dvec3(matrix[0]))));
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

/// Such as "<STL_BINARY>" and "$dummy_root".
bool is_made_up(const std::string& name) {
    return name.empty() || name[0] == '<' || name[0] == '$';
}

}  // namespace

Tree add_nodes(const aiScene& from, std::string_view format, const std::string& stem, Scene& scene) {
    const std::set<std::string> animated = animated_names(from);
    const aiNode& root = *from.mRootNode;
    const std::string root_name = text(root.mName);
    const bool is_assimps = format == "dae" || is_made_up(root_name);
    std::optional<Basis> basis;
    if (is_assimps && !animated.contains(root_name)) {
        basis = as_basis(matrix_of(root.mTransformation), format == "dae");
    }
    const bool drops_root = basis && root.mNumMeshes == 0 && !is_bone(from, root);

    Tree tree{.basis = basis.value_or(Basis())};
    for (std::vector<std::pair<const aiNode*, std::uint32_t>> waiting{{&root, none}}; !waiting.empty();) {
        const auto [own, parent] = waiting.back();
        waiting.pop_back();
        std::uint32_t index = none;
        if (own != &root || !drops_root) {
            const std::string name = text(own->mName);
            const glm::dmat4 local = own == &root && basis ? glm::dmat4(1) : matrix_of(own->mTransformation);
            const bool is_alone = own == &root || (parent == none && root.mNumChildren == 1);
            Node node{is_alone && is_made_up(name) ? stem : name, parent, decompose(local)};
            if (node.name.empty()) node.name = fmt::format("node{}", tree.placed.size());
            // Keys replace the whole transform, so there a helper would keep its share.
            index = add_node(scene.nodes, node, animated.contains(name) ? to_precise_matrix(node.rest) : local);
            tree.by_name[name].push_back(tree.placed.size());
            tree.placed.push_back({own, index});
        }
        const std::span children = list(own->mChildren, own->mNumChildren);
        for (auto child = children.rbegin(); child != children.rend(); ++child) waiting.emplace_back(*child, index);
    }
    return tree;
}

}  // namespace kiln::offline::assimp
