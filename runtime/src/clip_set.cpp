#include "kiln/clip_set.hpp"

#include <algorithm>
#include <string>

#include "kiln/joints.hpp"

namespace kiln {
namespace {

bool is_named_before(const Animation* animation, std::string_view name) {
    return animation->clip().name() < name;
}

}  // namespace

Result<ClipSet> ClipSet::open(const Model& model, const std::filesystem::path& folder,
                              std::initializer_list<std::string_view> more_files) {
    std::vector<std::string_view> files;
    for (const ClipFile& file : model.clips()) files.push_back(file.path);
    files.insert(files.end(), more_files);
    ClipSet set(model);
    for (const std::string_view file : files) {
        const Result<void> added = set.add_file(folder / std::u8string(file.begin(), file.end()));
        if (added) continue;
        // The subject lies in a file that closes with the set, so the model's name for the joint takes its place.
        Error error = about(added.error(), file);
        const Result<std::uint32_t> joint = find_joint(model, error.subject);
        error.subject = joint && !error.subject.empty() ? model.nodes()[*joint].name : std::string_view();
        return error;
    }
    return set;
}

Result<void> ClipSet::add(std::span<const std::byte> bytes) {
    const Result<Clip> clip = Clip::open(bytes);
    if (!clip) return clip.error();
    Result<Animation> animation = Animation::bind(model_, *clip);
    if (!animation) return animation.error();
    by_name_.insert(std::lower_bound(by_name_.begin(), by_name_.end(), clip->name(), is_named_before),
                    &animations_.emplace_back(std::move(*animation)));
    return {};
}

Result<void> ClipSet::add_file(const std::filesystem::path& file) {
    Result<MappedFile> mapped = MappedFile::open(file);
    if (!mapped) return mapped.error();
    // A file that fails stays mapped too, because the error's subject lies in it.
    return add(files_.emplace_back(std::move(*mapped)).bytes());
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
