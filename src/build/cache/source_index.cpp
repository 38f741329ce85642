// .kiln/sources lists the source of each record, so that a convert into a full folder reads one file instead of all
// records. A record's id is a hash of its source's path, so an entry never goes out of date. The file may be absent.
#include <algorithm>
#include <map>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "cache/output_folder.hpp"

namespace kiln::offline {
namespace {

constexpr std::string_view index_name = "sources";
/// The index is written anew once it lacks this many records.
constexpr std::size_t most_unindexed = 16;
/// From this many files on, listing their folder takes fewer system calls than asking about each.
constexpr std::size_t fewest_listed = 8;

using SourceIndex = std::unordered_map<std::string, std::string>;

/// The file has a checksum on its first line, then each id and its source, each ended by a zero byte.
SourceIndex decode_index(std::string_view bytes) {
    const std::size_t line_end = bytes.find('\n');
    const std::string_view checksum = bytes.substr(0, line_end);
    bytes.remove_prefix(line_end + 1);
    SourceIndex index;
    if (checksum != std::to_string(hash_bytes(bytes))) return index;
    const auto take = [&bytes] {
        std::string word(bytes.substr(0, bytes.find('\0')));
        bytes.remove_prefix(std::min(word.size() + 1, bytes.size()));
        return word;
    };
    while (!bytes.empty()) {
        const std::string id = take();
        index[id] = take();
    }
    return index;
}

}  // namespace

std::vector<std::string> OutputFolder::ids_without_source() {
    const std::string path = joined(disk_.output() + "/.kiln", index_name);
    const std::vector<std::string> all = ids();
    const SourceIndex index = all.size() < most_unindexed ? SourceIndex() : decode_index(read_if_there(path));
    std::map<std::string, std::vector<std::pair<std::string, std::string>>> by_folder;
    std::string entries;
    std::size_t unindexed = 0;
    for (const std::string& id : all) {
        const auto known = index.find(id);
        const std::string source = known != index.end() ? resolved_from(disk_.output(), known->second)
                                                        : source_of(load(id).value_or(Record()));
        if (source.empty()) continue;
        if (known == index.end()) ++unindexed;
        entries += id + '\0' + relative_to(disk_.output(), source) + '\0';
        by_folder[std::string(folder_of(source))].emplace_back(id, source);
    }
    if (unindexed >= most_unindexed && !is_dry_run()) {
        // Without the file, the next run is only slower.
        attempt(path_,
                [&](Report&) { replace_file(to_path(path), std::to_string(hash_bytes(entries)) + '\n' + entries); });
    }

    std::vector<std::string> gone;
    for (const auto& [folder, sources] : by_folder) {
        std::error_code ignored;
        const auto listed = sources.size() < fewest_listed ? std::vector<FolderEntry>() : list_folder(folder, ignored);
        for (const auto& [id, source] : sources) {
            const std::string name = source.substr(source.rfind('/') + 1);
            if (std::ranges::binary_search(listed, name, {}, &FolderEntry::name) || !is_gone(source)) continue;
            // The record itself decides: it may have given up its source, or spell the source in another way by now.
            const std::string recorded = source_of(load(id).value_or(Record()));
            if (!recorded.empty() && is_gone(recorded)) gone.push_back(id);
        }
    }
    std::ranges::sort(gone);
    return gone;
}

void OutputFolder::remove_if_unused(const std::filesystem::path& path) {
    const std::filesystem::path records = path / ".kiln";
    std::error_code ignored;
    const std::vector<FolderEntry> entries = list_folder(to_text(records), ignored);
    if (entries.size() == 1 && entries[0].name == index_name) remove(records / index_name, ignored);
    if (!is_link(to_text(records))) remove(records, ignored);
}

}  // namespace kiln::offline
