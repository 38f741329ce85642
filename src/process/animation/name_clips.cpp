#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "base/output.hpp"
#include "base/text.hpp"
#include "process/clips.hpp"

namespace kiln::offline {
namespace {

/// What tools call a take when nobody has named it, without any number at its end.
bool is_generic(std::string_view take) {
    constexpr std::array names{"", "take", "default take", "unreal take", "animstack", "layer", "baselayer", "scene"};
    std::string name = to_lower(take);
    if (name.find("mixamo.com") != std::string::npos) return true;
    name.erase(name.find_last_not_of("0123456789 _") + 1);
    return std::find(names.begin(), names.end(), name) != names.end();
}

std::string preferred_name(std::string_view take, std::string_view stem) {
    // Blender writes "Armature|Walk", and a file called "Hero@Walk" holds Hero's walk.
    const std::string_view action = take.substr(take.rfind('|') + 1);
    if (!is_generic(action) && !is_generic(take)) return std::string(action);
    const std::string_view after = stem.substr(stem.rfind('@') + 1);
    return printable(after.empty() ? stem : after);
}

std::string file_for(std::string_view stem, std::string_view safe_name) {
    return fmt::format("{}@{}.kclip", stem, safe_name);
}

}  // namespace

std::string clip_file_name(std::string_view stem, std::string_view name) {
    return file_for(stem, safe_file_name(name));
}

std::vector<CookedClip> name_clips(std::vector<RawClip> takes, std::string_view stem) {
    std::map<std::string, int> uses;
    for (const RawClip& clip : takes) ++uses[preferred_name(clip.take, stem)];

    std::set<std::string> files;  // In lower case, as Windows compares them.
    std::map<std::string, std::size_t> repeats;
    std::vector<CookedClip> clips;
    clips.reserve(takes.size());
    for (RawClip& take : takes) {
        CookedClip& clip = clips.emplace_back(CookedClip{std::move(take)});
        const std::string preferred = preferred_name(clip.take, stem);
        const std::string base = uses[preferred] == 1 || clip.take.empty() ? preferred : clip.take;
        clip.name = base;
        std::string part = safe_file_name(base);
        std::size_t& number = repeats.try_emplace(to_lower(part), 1).first->second;
        while (!files.insert(to_lower(part)).second) {
            ++number;
            clip.name = fmt::format("{}_{}", base, number);
            part = fmt::format("{}_{}", safe_file_name(base), number);
        }
        clip.file = file_for(stem, part);
    }
    return clips;
}

}  // namespace kiln::offline
