#include "base/inputs.hpp"

#include <utility>

#include "base/diagnostics.hpp"
#include "base/text.hpp"

namespace kiln::offline {

// The answer is recorded before the one that the cook uses is got. If they differ, the record is the older, and stale.
void Inputs::ask(Question question, const std::string& path, const std::string& name) {
    const auto [fact, is_new] = facts_.try_emplace({question, path, name});
    if (is_new) fact->second = {question, path, name, disk_.answer(question, path, name)};
}

void Inputs::close(const std::string& path, const Input& input) {
    read_.push_back({.path = path, .stamp = input.status().settled ? input.status().stamp : Stamp()});
    try {
        read_.back().answer = input.content_hash();
    } catch (const Failure&) {
        // It has shrunk, which changed_file() will report.
    }
    facts_.try_emplace({Question::content, path, ""}, read_.back());
}

Input Inputs::open(const std::filesystem::path& path) {
    try {
        Input input = Input::open_hashed(path);
        open_.emplace_back(disk_.absolute(path), input);
        return input;
    } catch (const Failure&) {
        ask(Question::content, disk_.absolute(path));
        throw;
    }
}

Buffer<char> Inputs::read(const std::filesystem::path& path) {
    Buffer<char> bytes = open(path).read_all();
    close(open_.back().first, open_.back().second);
    open_.pop_back();
    return bytes;
}

std::optional<std::string> Inputs::read_text(const std::filesystem::path& path) {
    const std::string whole = disk_.absolute(path);
    if (status_of(whole).kind == FileKind::absent) {
        read_.push_back({.path = whole, .answer = static_cast<std::uint64_t>(FileKind::absent)});
        facts_.try_emplace({Question::content, whole, ""}, read_.back());
        return std::nullopt;
    }
    const Buffer<char> bytes = read(path);
    return std::string(bytes.begin(), bytes.end());
}

FileKind Inputs::kind(const std::filesystem::path& path) {
    const std::string whole = disk_.absolute(path);
    ask(Question::kind, whole);
    return static_cast<FileKind>(facts_.at({Question::kind, whole, ""}).answer);
}

std::filesystem::path Inputs::real_path(const std::filesystem::path& path) {
    ask(Question::real_path, disk_.absolute(path));
    return to_path(disk_.real_path(disk_.absolute(path)));
}

std::vector<FolderEntry> Inputs::named(const std::filesystem::path& folder, std::string_view name) {
    ask(Question::named, disk_.absolute(folder), folded_name(name));
    return disk_.named(disk_.absolute(folder), folded_name(name));
}

std::vector<std::string> Inputs::ending(const std::filesystem::path& folder, std::string_view end) {
    ask(Question::ending, disk_.absolute(folder), folded_name(end));
    return disk_.ending(disk_.absolute(folder), folded_name(end));
}

std::vector<std::string> Inputs::below(const std::filesystem::path& root, std::string_view name) {
    ask(Question::below, disk_.absolute(root), folded_name(name));
    return disk_.below(disk_.absolute(root), folded_name(name));
}

void Inputs::include(const Inputs& other) {
    facts_.insert(other.facts_.begin(), other.facts_.end());
    portable_ = portable_ && other.portable_;
}

std::vector<Fact> Inputs::facts() {
    for (const auto& [path, input] : std::exchange(open_, {})) close(path, input);
    std::vector<Fact> facts;
    facts.reserve(facts_.size());
    for (const auto& [key, fact] : facts_) facts.push_back(fact);
    return facts;
}

std::string Inputs::changed_file() {
    for (const auto& [path, input] : std::exchange(open_, {})) close(path, input);
    for (const Fact& fact : read_) {
        const bool same = fact.stamp == Stamp() ? disk_.content(fact).answer == fact.answer
                                                : status_of(fact.path).stamp == fact.stamp;
        if (!same) return fact.path;
    }
    return {};
}

}  // namespace kiln::offline
