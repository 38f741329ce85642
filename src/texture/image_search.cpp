#include "texture/image_search.hpp"

#include <algorithm>
#include <tuple>

#include "base/diagnostics.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "texture/image_file.hpp"
#include "texture/source_path.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

// A source that lies in a home folder must not start a walk of the whole disk.
constexpr std::size_t deepest_folder = 6;

/// Absolute, without links and without a final slash.
fs::path real_path(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, error), error);
    return real.has_filename() ? real : real.parent_path();
}

bool is_within(const fs::path& path, const fs::path& folder) {
    return !folder.empty() &&
           std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::vector<fs::directory_entry> sorted_entries(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator(); at.increment(error)) {
        entries.push_back(*at);
    }
    std::sort(entries.begin(), entries.end());
    return entries;
}

bool is_real_folder(const fs::directory_entry& entry) {
    std::error_code error;
    return !entry.is_symlink(error) && entry.is_directory(error);
}

/// How many of a written path's last parts a file's path shares, in any letter case.
std::size_t shared_ending(const std::vector<std::string>& parts, const fs::path& path) {
    const std::vector<std::string> own = path_parts(to_text(path));
    const auto same = [](const std::string& a, const std::string& b) { return folded_name(a) == folded_name(b); };
    return static_cast<std::size_t>(std::mismatch(parts.rbegin(), parts.rend(), own.rbegin(), own.rend(), same).first -
                                    parts.rbegin());
}

}  // namespace

ImageSearch::ImageSearch(const fs::path& source_folder, std::span<const fs::path> extra_folders, const fs::path& output)
    : roots_{real_path(source_folder)}, output_(output.empty() ? fs::path() : real_path(output)) {
    const auto add = [this](const fs::path& folder) {
        if (std::find(roots_.begin(), roots_.end(), folder) == roots_.end()) roots_.push_back(folder);
    };
    for (const fs::directory_entry& sibling : sorted_entries(roots_[0].parent_path())) {
        if (to_lower(to_text(sibling.path().filename())) == "textures" && is_real_folder(sibling)) add(sibling.path());
    }
    for (const fs::path& folder : extra_folders) add(real_path(folder));
}

bool ImageSearch::accept(const fs::path& path, Outcome& outcome) const {
    const fs::path real = real_path(path);
    const auto holds = [&](const fs::path& root) { return is_within(real, root); };
    if (std::none_of(roots_.begin(), roots_.end(), holds)) {
        outcome.outside = real;
        return false;
    }
    // An output folder that holds the sources too is searched, and our files in it are known by their names.
    const bool in_output = is_within(real, output_);
    const auto reaches = [&](const fs::path& root) { return holds(root) && is_within(root, output_); };
    if (in_output && std::none_of(roots_.begin(), roots_.end(), reaches)) return false;

    const std::string name = to_text(real.filename());
    std::error_code error;
    if (!fs::is_regular_file(real, error)) return false;
    const Input input = Input::open(real);
    if (!image_extension(input.head(image_head_size), name)) {
        outcome.no_image = real;
        return false;
    }
    Buffer<char> content = input.read_all();
    if (in_output && has_cooked_name(name, content)) return false;
    outcome.path = real_path(path.parent_path()) / path.filename();
    outcome.content = std::move(content);
    return true;
}

void ImageSearch::index_folders() {
    index_.emplace();
    for (std::size_t root = 0; root < roots_.size(); ++root) {
        std::vector<fs::path> level{roots_[root]};
        for (std::size_t depth = 0; depth <= deepest_folder; ++depth) {
            for (const fs::path& folder : std::exchange(level, {})) {
                for (const fs::directory_entry& entry : sorted_entries(folder)) {
                    const std::string name = folded_name(to_text(entry.path().filename()));
                    if (!is_real_folder(entry)) {
                        (*index_)[name].emplace_back(root * (deepest_folder + 1) + depth, entry.path());
                    } else if (!name.starts_with('.') && entry.path() != output_) {
                        level.push_back(entry.path());
                    }
                }
            }
        }
    }
}

ImageSearch::Outcome ImageSearch::find(std::span<const std::string> written, const std::string& base) {
    Outcome outcome;
    for (const std::string& path : written) {
        const std::optional<fs::path> direct = follow_path(roots_[0] / to_path(base), path);
        if (direct && accept(*direct, outcome)) return outcome;
    }

    if (!index_) index_folders();
    using Rank = std::tuple<std::size_t, bool, std::size_t>;  // Lower is better.
    std::vector<std::pair<Rank, fs::path>> candidates;
    for (const std::string& path : written) {
        const std::vector<std::string> parts = path_parts(path);
        const auto named = parts.empty() ? index_->end() : index_->find(folded_name(parts.back()));
        if (named == index_->end()) continue;
        for (const auto& [distance, file] : named->second) {
            // Only the folders from a root down count, so that the choice does not depend on where the project lies.
            const fs::path inside = file.lexically_relative(roots_[distance / (deepest_folder + 1)].parent_path());
            const std::size_t shared =
                shared_ending(parts, distance <= deepest_folder ? to_path(relative(file)) : inside);
            candidates.emplace_back(Rank{SIZE_MAX - shared, to_text(file.filename()) != parts.back(), distance}, file);
        }
    }
    std::sort(candidates.begin(), candidates.end());
    const auto best = std::find_if(candidates.begin(), candidates.end(),
                                   [&](const auto& candidate) { return accept(candidate.second, outcome); });
    for (auto other = best; other != candidates.end() && other->first == best->first; ++other) {
        Outcome rival;
        if (other->second == best->second || !accept(other->second, rival)) continue;
        if (!std::equal(rival.content.begin(), rival.content.end(), outcome.content.begin(), outcome.content.end())) {
            outcome.rival = rival.path;
            break;
        }
    }
    return outcome;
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
