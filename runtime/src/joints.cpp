#include "kiln/joints.hpp"

#include <algorithm>

#include "shared/names.hpp"

namespace kiln {
namespace {

template <class Named>
Result<std::uint32_t> find_by_name(List<Named> list, std::string_view name, const char* message) {
    std::vector<format::Label> labels;
    for (const Named& named : list) labels.push_back({named.name});
    const format::Label wanted{name};
    const std::uint32_t index = format::match_labels({&wanted, 1}, labels)[0];
    if (index == format::unmatched) return Error{ErrorCode::mismatch, message, 0, name};
    return index;
}

constexpr const char* no_such_joint = "the model has no joint of that name";

}  // namespace

Result<std::uint32_t> find_joint(const Model& model, std::string_view name) {
    return find_by_name(model.nodes(), name, no_such_joint);
}

Result<std::uint32_t> find_morph(const Model& model, std::string_view name) {
    return find_by_name(model.morphs(), name, "the model has no morph of that name");
}

JointMask::JointMask(const Model& model, float weight)
    : nodes_(model.nodes()), weights_(nodes_.size(), std::clamp(weight, 0.0F, 1.0F)) {}

Result<JointMask> JointMask::below(const Model& model, std::string_view joint) {
    JointMask mask(model);
    if (const Status status = mask.set_below(joint, 1); !status) return status.error();
    return mask;
}

Status JointMask::set_below(std::string_view joint, float weight) {
    const Result<std::uint32_t> top = find_by_name(nodes_, joint, no_such_joint);
    if (!top) return top.error();
    std::vector<bool> inside(nodes_.size());
    for (std::size_t i = *top; i < nodes_.size(); ++i) {
        const std::int32_t parent = nodes_[i].parent;
        inside[i] = i == *top || (parent >= 0 && inside[static_cast<std::size_t>(parent)]);
        if (inside[i]) weights_[i] = std::clamp(weight, 0.0F, 1.0F);
    }
    return {};
}

}  // namespace kiln
