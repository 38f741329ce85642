#include "kiln/clip_set.hpp"

#include <algorithm>
#include <string>

namespace kiln {
namespace {

bool is_named_before(const Animation* animation, std::string_view name) {
    return animation->clip().name() < name;
}

}  // namespace

Result<void> ClipSet::add(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
    const Result<Clip> clip = Clip::open(bytes);
    if (!clip) return clip.error();
    Result<Animation> animation = Animation::bind(model_, *clip);
    if (!animation) return animation.error();
    owners_.push_back(std::move(owner));
    by_name_.insert(std::lower_bound(by_name_.begin(), by_name_.end(), clip->name(), is_named_before),
                    &animations_.emplace_back(std::move(*animation)));
    return {};
}

const Animation* ClipSet::find(std::string_view name) const {
    const auto found = std::lower_bound(by_name_.begin(), by_name_.end(), name, is_named_before);
    return found != by_name_.end() && (*found)->clip().name() == name ? *found : nullptr;
}

const Animation& ClipSet::operator[](std::string_view name) const {
    const Animation* animation = find(name);
    if (animation == nullptr) detail::abort_on_misuse("a ClipSet has no clip of this name", std::string(name).c_str());
    return *animation;
}

}  // namespace kiln
