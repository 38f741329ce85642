#include "cook/bake.hpp"

#include <fmt/core.h>

#include <set>

#include "import/open_cooked.hpp"
#include "write/write.hpp"

namespace kiln::offline {

Buffer<char> bake(const Cooked& model, std::span<const Clip> separate, Warnings& warnings) {
    std::vector<Clip> clips;
    clips.reserve(model.clips.size());
    for (const Opened<Clip>& clip : model.clips) clips.push_back(clip.view);
    clips.insert(clips.end(), separate.begin(), separate.end());

    std::vector<Animation> animations;
    std::set<std::string_view> names;
    for (const Clip& clip : clips) {
        if (clip.additive()) {
            warnings.add(
                {Code::skipped, fmt::format("the bone texture leaves out clip \"{}\", which is additive", clip.name()),
                 "the texture holds only whole poses; play the clip on a Pose, or take additive out of its rule"});
            continue;
        }
        Result<Animation> animation = Animation::bind(model.model->view, clip);
        if (!animation) {
            const std::string_view joint = animation.error().subject;
            warnings.add(
                {Code::skeleton_mismatch,
                 fmt::format("the bone texture leaves out clip \"{}\": {}{}", clip.name(), animation.error().message,
                             joint.empty() ? "" : fmt::format(", at joint \"{}\"", joint)),
                 "cook the clip with --skeleton"});
            continue;
        }
        if (!names.insert(clip.name()).second) {
            warnings.add({Code::duplicate_name,
                          fmt::format("the bone texture has two clips called \"{}\"", clip.name()),
                          "rename one's take or file; a search by name finds the first"});
        }
        animations.push_back(std::move(*animation));
    }
    if (animations.empty()) {
        warnings.add({Code::clip_missing, "there are no clips for a bone texture",
                      "name the files that hold its clips in the same command"});
        return {};
    }
    return open_own<BoneTexture>(write_bones(model.model->view, animations)).bytes;
}

}  // namespace kiln::offline
