#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/paths.hpp"
#include "pack/steps.hpp"
#include "shared/entry_names.hpp"

namespace kiln::offline {
namespace {

Diagnostic broken_link(const LooseFile& model, const ModelLink& link, bool leaves_root) {
    struct Wording {
        const char* noun;
        Code code;
    };
    constexpr std::array<Wording, 3> wordings{
        {{"image", Code::texture_missing}, {"clip", Code::clip_missing}, {"reference", Code::bad_reference}}};
    const Wording wording = wordings.at(static_cast<std::size_t>(link.kind));
    return {.code = wording.code,
            .message = fmt::format("its {} {} {}", wording.noun, link.path,
                                   leaves_root ? "lies outside the packed folder" : "is not among the packed files"),
            .hint = leaves_root ? "pack the whole output folder, or move the file into that folder"
                                : "cook the model again, or name the pack that has the file with --base",
            .file = model.path,
            .fatal = true};
}

}  // namespace

std::vector<PlannedEntry> plan_entries(std::span<const LooseFile> files, std::span<const MappedPack> bases,
                                       Warnings& errors) {
    std::vector<PlannedEntry> entries;
    std::unordered_map<std::string, const LooseFile*> by_folded_name;
    for (const LooseFile& file : files) {
        const LooseFile& first = *by_folded_name.try_emplace(folded_name(file.name), &file).first->second;
        if (first.original != file.original) {
            throw Failure(
                {Code::output_clash,
                 first.name == file.name
                     ? fmt::format("{} has the same name and other content", first.path)
                     : fmt::format("its name differs from {} only in letter case or Unicode form", first.path),
                 "rename or delete one of them",
                 {},
                 file.path});
        }
        entries.push_back({file.name, &files[file.original]});
    }

    std::vector<Diagnostic> broken;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (i != 0 && files[i].name == files[i - 1].name) continue;
        for (const ModelLink& link : files[i].links) {
            const std::optional<std::string> name = format::resolve_entry_name(files[i].name, link.path);
            const auto found = name ? by_folded_name.find(folded_name(*name)) : by_folded_name.end();
            if (found == by_folded_name.end()) {
                if (!name || !find_in_bases(bases, *name)) broken.push_back(broken_link(files[i], link, !name));
            } else if (format::compare_entry_names(found->second->name, *name) != 0) {
                // The runtime has no Unicode tables, so the model's spelling becomes an entry too.
                entries.push_back({*name, &files[found->second->original]});
            }
        }
    }
    refuse_faults(broken, errors);

    std::ranges::stable_sort(entries, [](const PlannedEntry& a, const PlannedEntry& b) {
        return format::compare_entry_names(a.name, b.name) < 0;
    });
    const auto is_repeat = [](const PlannedEntry& a, const PlannedEntry& b) {
        return format::compare_entry_names(a.name, b.name) == 0;
    };
    entries.erase(std::unique(entries.begin(), entries.end(), is_repeat), entries.end());
    return entries;
}

}  // namespace kiln::offline
