#include "kiln/pose.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "shared/hash.hpp"
#include "shared/matrices.hpp"
#include "skeleton.hpp"
#include "transforms.hpp"

namespace kiln {

std::uint64_t format::skeleton_hash(const Model& model) {
    std::uint64_t hash = model.nodes().size();
    const auto add = [&hash](std::string_view name, std::uint32_t number) {
        hash = (std::rotl(hash, 23) + number) * 0x9E3779B97F4A7C15 ^ xxh64(std::as_bytes(std::span(name)));
    };
    for (const Node& node : model.nodes()) add(node.name, static_cast<std::uint32_t>(node.parent));
    for (const Morph& morph : model.morphs()) add(morph.name, morph.node);
    return hash;
}

Pose::Pose(const Model& model)
    : model_(model),
      skeleton_(format::skeleton_hash(model)),
      transforms_(model.nodes().size()),
      morph_weights_(model.morphs().size()),
      visible_(transforms_.size()),
      matrices_(transforms_.size()),
      palette_(model.joints().size()),
      scratch_(transforms_.size()) {
    reset();
    update();
}

void Pose::reset() {
    std::copy(model_.rest_pose().begin(), model_.rest_pose().end(), transforms_.begin());
    for (std::size_t i = 0; i < morph_weights_.size(); ++i) morph_weights_[i] = model_.morphs()[i].default_weight;
    for (std::size_t i = 0; i < visible_.size(); ++i) visible_[i] = model_.nodes()[i].hidden ? 0 : 1;
}

bool Pose::visible(std::uint32_t node) const {
    if (node >= visible_.size()) detail::abort_on_misuse("Pose::visible is out of range", "the model has fewer nodes");
    return visible_[node] != 0;
}

Status Pose::blend(const Pose& other, float weight) {
    if (other.skeleton_ != skeleton_ || other.transforms_.size() != transforms_.size() ||
        other.morph_weights_.size() != morph_weights_.size()) {
        return Error{ErrorCode::mismatch, "Pose::blend was given a pose of another model"};
    }
    for (std::size_t i = 0; i < transforms_.size(); ++i) {
        transforms_[i] = format::blend(transforms_[i], other.transforms_[i], weight);
    }
    for (std::size_t i = 0; i < morph_weights_.size(); ++i) {
        morph_weights_[i] = format::lerp(morph_weights_[i], other.morph_weights_[i], weight);
    }
    if (weight > 0.5F) visible_ = other.visible_;
    return {};
}

void Pose::update() {
    model_.to_model_space(transforms_, matrices_);
    const std::span<const Joint> joints = model_.joints();
    const Matrix* matrices = matrices_.data();
    Matrix* entry = palette_.data();
    for (const Joint& joint : joints) format::multiply(matrices[joint.node], joint.inverse_bind, *entry++);
}

void Pose::update_below(std::uint32_t node) {
    const std::size_t count = transforms_.size();
    if (node >= count) detail::abort_on_misuse("Pose::update_below is out of range", "the model has fewer nodes");
    const List<Node> nodes = model_.nodes();
    Matrix* matrices = matrices_.data();
    const auto top = static_cast<std::int32_t>(node);

    // In depth-first order, which importers give, the nodes below are the run that follows the top one.
    std::size_t end = node + 1;
    while (end < count && nodes[end].parent >= top) ++end;
    format::to_matrices(transforms_.data() + node, end - node, matrices + node);
    for (std::size_t i = node; i < end; ++i) {
        if (nodes[i].parent >= 0) format::multiply(matrices[nodes[i].parent], matrices[i], matrices[i]);
    }
    std::uint32_t strays = 0;
    for (std::size_t i = end; i < count; ++i)
        strays += static_cast<std::uint32_t>(nodes[i].parent - top) < end - node ? 1 : 0;
    if (strays != 0) {
        std::fill(scratch_.begin() + top, scratch_.begin() + static_cast<std::ptrdiff_t>(end), 1.0F);
        for (std::size_t i = end; i < count; ++i) {
            scratch_[i] = nodes[i].parent >= top ? scratch_[static_cast<std::size_t>(nodes[i].parent)] : 0;
            if (scratch_[i] != 0) format::multiply(matrices[nodes[i].parent], to_matrix(transforms_[i]), matrices[i]);
        }
    }
    Matrix* entry = palette_.data();
    for (const Joint& joint : model_.joints()) {
        if (joint.node - node < end - node || (strays != 0 && joint.node >= end && scratch_[joint.node] != 0)) {
            format::multiply(matrices[joint.node], joint.inverse_bind, *entry);
        }
        ++entry;
    }
}

void Pose::update_above(std::uint32_t node) {
    if (node >= transforms_.size()) {
        detail::abort_on_misuse("Pose::update_above is out of range", "the model has fewer nodes");
    }
    const List<Node> nodes = model_.nodes();
    // The walk up notes the way back down in the matrices that are about to be overwritten.
    std::size_t at = node;
    for (std::int32_t parent = nodes[at].parent; parent >= 0; parent = nodes[at].parent) {
        const auto child = static_cast<std::uint32_t>(std::exchange(at, static_cast<std::size_t>(parent)));
        std::memcpy(&matrices_[at].x.x, &child, sizeof child);
    }
    for (const Matrix* above = nullptr;;) {
        Matrix& matrix = matrices_[at];
        std::uint32_t child = 0;
        std::memcpy(&child, &matrix.x.x, sizeof child);
        matrix = to_matrix(transforms_[at]);
        if (above != nullptr) format::multiply(*above, matrix, matrix);
        if (at == node) return;
        above = &matrix;
        at = child;
    }
}

bool Pose::mirrored(const Instance& instance) const {
    if (instance.joint >= palette_.size()) {
        detail::abort_on_misuse("Pose::mirrored is out of range", "the instance belongs to another model");
    }
    return std::signbit(determinant(palette_[instance.joint]));  // The sign survives an underflow to zero.
}

std::optional<Matrix> Pose::matrix(std::string_view node) const {
    const std::optional<std::uint32_t> index = model_.find_node(node);
    return index ? std::optional(matrices_[*index]) : std::nullopt;
}

}  // namespace kiln
