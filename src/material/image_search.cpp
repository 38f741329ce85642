#include "material/image_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "inputs/source_path.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t levels = Disk::deepest_folder + 1;

/// Returns how many of a written path's last parts a file's path shares, in any letter case.
std::size_t common_suffix_length(const std::vector<std::string>& parts, const fs::path& path) {
    const std::vector<std::string> own = path_parts(to_text(path));
    const auto same = [](const std::string& a, const std::string& b) { return folded_name(a) == folded_name(b); };
    return static_cast<std::size_t>(std::mismatch(parts.rbegin(), parts.rend(), own.rbegin(), own.rend(), same).first -
                                    parts.rbegin());
}

/// Returns the pattern for the images that have this name's stem.
std::string with_any_extension(const std::string& name) {
    return name.substr(0, name.rfind('.')) + ".*";
}

/// Fewer files are ranked sooner than it is worth keeping their order for other sources.
constexpr std::size_t fewest_shared_candidates = 16;

std::size_t depth_of(const std::string& relative) {
    return static_cast<std::size_t>(std::ranges::count(relative, '/'));
}

std::string last_parts(std::span<const std::string> parts, std::size_t count) {
    std::string path;
    for (const std::string& part : parts.last(count)) path = joined(path, part);
    return path;
}

}  // namespace

struct ImageSearch::Candidate {
    std::tuple<std::size_t, bool, std::size_t, std::size_t> rank;  ///< Lower is better.
    fs::path file;

    bool operator<(const Candidate& other) const { return std::tie(rank, file) < std::tie(other.rank, other.file); }
    bool operator==(const Candidate&) const = default;
};

ImageSearch::ImageSearch(Inputs& inputs, const fs::path& source, std::span<const fs::path> extra_folders)
    : inputs_(inputs), confinement_(inputs, source), roots_{inputs.real_path(source.parent_path())} {
    const auto add = [this](const fs::path& folder) {
        if (std::find(roots_.begin(), roots_.end(), folder) == roots_.end()) roots_.push_back(folder);
    };
    const fs::path parent = roots_[0].parent_path();
    for (const FolderEntry& sibling : inputs.named(parent, "textures")) {
        const fs::path path = parent / to_path(sibling.name);
        if (sibling.kind == FileKind::folder) add(path);
        if (sibling.kind != FileKind::other || inputs.kind(path) != FileKind::folder) continue;
        if (const fs::path real = inputs.real_path(path); confinement_.allows_link(path, real)) add(real);
    }
    for (const fs::path& folder : extra_folders) add(inputs.real_path(folder));
}

bool ImageSearch::is_in_roots(const fs::path& real) const {
    return std::ranges::any_of(roots_, [&](const fs::path& root) { return is_within(to_text(real), to_text(root)); });
}

bool ImageSearch::accept(const fs::path& path, Outcome& outcome) const {
    const fs::path real = inputs_.real_path(path);
    const bool in_roots = is_in_roots(real);
    if (!in_roots && !confinement_.is_in_project(real)) {
        // The link is the file itself, or else one of its folders.
        const auto is_allowed = [&](const fs::path& link) {
            return (is_in_roots(link) || confinement_.is_in_project(link)) && confinement_.allows_link(link, real);
        };
        if (!is_allowed(inputs_.real_path(path.parent_path()) / path.filename()) && !is_allowed(normal_path(path))) {
            outcome.outside = real;
            return false;
        }
    }
    // An output folder that holds the sources too is searched. kiln's outputs there are excluded by the build
    // records or, if the records are lost, recognised by their names.
    const bool in_output = is_within(to_text(real), inputs_.output());
    const auto reaches = [&](const fs::path& root) {
        return (in_roots ? is_within(to_text(real), to_text(root)) : root == roots_[0]) &&
               is_within(to_text(root), inputs_.output());
    };
    if (in_output && std::none_of(roots_.begin(), roots_.end(), reaches)) return false;

    const std::string name = to_text(path.filename());
    if (inputs_.kind(real) != FileKind::file) return false;
    Buffer<char> content = inputs_.read(real);
    if (!image_extension(content, name)) {
        outcome.not_an_image = real;
        outcome.placeholder = find_placeholder({content.data(), content.size()});
        return false;
    }
    if (in_output && has_cooked_name(name, content)) return false;
    outcome.path = inputs_.real_path(path.parent_path()) / path.filename();
    outcome.content = std::move(content);
    return true;
}

ImageSearch::Outcome ImageSearch::find(std::span<const std::string> written, const std::string& base) {
    Outcome outcome;
    for (const std::string& path : written) {
        const std::optional<fs::path> direct = follow_path(inputs_, roots_[0] / to_path(base), path);
        if (direct && accept(*direct, outcome)) return outcome;
    }
    if (find_named(written, false, outcome) || !outcome.not_an_image.empty()) return outcome;

    for (const std::string& path : written) {
        const std::vector<std::string> parts = path_parts(path);
        const std::optional<fs::path> folder = follow_to_folder(inputs_, roots_[0] / to_path(base), path);
        if (!folder || parts.empty()) continue;
        std::vector<FolderEntry> others = inputs_.named(*folder, with_any_extension(parts.back()));
        std::ranges::stable_sort(others, {}, [](const FolderEntry& other) { return image_extension_rank(other.name); });
        for (const FolderEntry& other : others) {
            if (accept(*folder / to_path(other.name), outcome)) return outcome;
        }
    }
    find_named(written, true, outcome);
    return outcome;
}

/// Returns the files with a written name, the best first. With `only_best`, returns just those that share the most
/// folders with a written path, without a look at the others: each prop of a pack may have its own albedo.png.
ImageSearch::Candidates ImageSearch::candidates_for(std::span<const std::string> written, bool any_extension,
                                                    bool only_best) const {
    struct Group {
        std::vector<std::string> parts;
        std::size_t root;
        std::span<const std::string> files;
    };
    const auto candidate = [&](const Group& group, const std::string& inside) {
        const fs::path file = roots_[group.root] / to_path(inside);
        std::vector<std::string> parts = group.parts;
        if (any_extension) parts.back().replace(parts.back().size() - 2, 2, to_text(file.extension()));
        // Only the folders from a root down count, so that the choice does not depend on where the project lies.
        const std::size_t shared =
            common_suffix_length(parts, (group.root == 0 ? "" : roots_[group.root].filename()) / to_path(inside));
        return Candidate{{SIZE_MAX - shared, to_text(file.filename()) != parts.back(),
                          group.root * levels + depth_of(inside), image_extension_rank(inside).value_or(0)},
                         file};
    };

    std::vector<Group> groups;
    for (const std::string& path : written) {
        std::vector<std::string> parts = path_parts(path);
        if (parts.empty()) continue;
        if (any_extension) parts.back() = with_any_extension(parts.back());
        const std::size_t most = only_best ? std::min(parts.size(), levels) : 1;
        for (std::size_t root = 0; root < roots_.size(); ++root) {
            groups.push_back({parts, root, inputs_.below(roots_[root], last_parts(parts, most))});
            // The root's own name counts too, for a file whose whole path follows that name in the written one.
            for (std::size_t count = 1; root != 0 && count <= most && count < parts.size(); ++count) {
                if (folded_name(parts[parts.size() - count - 1]) != folded_name(to_text(roots_[root].filename())))
                    continue;
                const std::span<const std::string> files = inputs_.below(roots_[root], last_parts(parts, count));
                const auto deeper = std::ranges::partition_point(
                    files, [&](const std::string& inside) { return depth_of(inside) < count; });
                groups.push_back({parts, root, {files.begin(), deeper}});
            }
        }
    }
    std::erase_if(groups, [](const Group& group) { return group.files.empty(); });

    // No file of a group shares more folders than the group's shallowest.
    const auto shared_by = [&](const Group& group) {
        return SIZE_MAX - std::get<0>(candidate(group, group.files[0]).rank);
    };
    std::size_t most_shared = 0, count = 0;
    for (const Group& group : groups) most_shared = std::max(most_shared, shared_by(group));
    if (only_best) std::erase_if(groups, [&](const Group& group) { return shared_by(group) < most_shared; });
    for (const Group& group : groups) count += group.files.size();

    const auto rank_all = [&] {
        std::vector<Candidate> candidates;
        for (const Group& group : groups) {
            for (const std::string& inside : group.files) candidates.push_back(candidate(group, inside));
        }
        if (only_best)
            std::erase_if(candidates, [&](const Candidate& c) { return SIZE_MAX - std::get<0>(c.rank) < most_shared; });
        std::sort(candidates.begin(), candidates.end());
        candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
        return candidates;
    };
    if (!only_best || count < fewest_shared_candidates)
        return std::make_shared<const std::vector<Candidate>>(rank_all());
    std::string key = fmt::format("images {} {}", any_extension, most_shared);
    for (const Group& group : groups) {
        key += fmt::format("\n{} {} {} {}", group.root, group.files.size(), to_text(roots_[group.root]) + '\0',
                           last_parts(group.parts, most_shared) + '\0');
    }
    return inputs_.memo().get(key, rank_all);
}

bool ImageSearch::take_first(std::span<const Candidate> candidates, Outcome& outcome) const {
    const auto best = std::find_if(candidates.begin(), candidates.end(),
                                   [&](const Candidate& candidate) { return accept(candidate.file, outcome); });
    for (auto other = best; other != candidates.end() && other->rank == best->rank; ++other) {
        Outcome tied;
        if (other->file == best->file || !accept(other->file, tied)) continue;
        if (!std::equal(tied.content.begin(), tied.content.end(), outcome.content.begin(), outcome.content.end())) {
            outcome.ambiguous_with = tied.path;
            break;
        }
    }
    return best != candidates.end();
}

bool ImageSearch::find_named(std::span<const std::string> written, bool any_extension, Outcome& outcome) const {
    const Candidates best = candidates_for(written, any_extension, true);
    if (best->empty()) return false;
    return take_first(*best, outcome) || take_first(*candidates_for(written, any_extension, false), outcome);
}

std::string ImageSearch::relative(const fs::path& path) const {
    return to_text(path.lexically_relative(roots_[0]));
}

std::string ImageSearch::describe() const {
    std::string text = to_text(roots_[0]);
    for (std::size_t i = 1; i < roots_.size(); ++i) text += ", " + to_text(roots_[i]);
    return text + (roots_.size() == 1 ? " and its sub-folders" : " and their sub-folders");
}

}  // namespace kiln::offline
