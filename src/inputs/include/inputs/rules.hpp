// The rules of kiln.toml, such as [[clip]]: settings for the things inside a source, chosen by globs over their names.
// A cook asks for the rules of each name, and its record keeps the answers. So an edit of a rule makes stale only the
// assets that hold a name which the rule matches, or matched.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/report.hpp"
#include "inputs/glob.hpp"

namespace kiln::offline {

/// A value as the file has it. Each as_ function throws, with the line, if the value is of another type.
struct RuleValue {
    enum class Type : std::uint8_t { flag, number, text, list, table };

    Type type = Type::flag;
    std::string key = {};  ///< Empty in a list.
    double number = 0;
    std::string text = {};
    std::vector<RuleValue> items = {};
    std::uint64_t line = 0;

    bool as_flag() const;
    double as_number() const;  ///< Finite.
    double as_positive() const;
    const std::string& as_text() const;
    /// Returns the index of the text among `words`, which are in lower case.
    std::size_t as_choice(const std::vector<std::string_view>& words) const;
    /// A value that is no list stands for a list of one.
    std::span<const RuleValue> as_list() const;
    std::span<const RuleValue> as_table() const;

    [[noreturn]] void refuse(std::string message, std::string hint = {}) const;
};

/// A key of one kind of rule, and how it goes into that kind's settings.
template <class Settings>
struct RuleKey {
    std::string_view name;
    void (*set)(Settings&, const RuleValue&);
};

template <class Settings>
using RuleKeys = std::vector<RuleKey<Settings>>;

struct Rule;

struct RuleKind {
    std::string_view name;       ///< That of its tables, and of what they are about.
    GlobStyle style;             ///< Of its `match`.
    void (*check)(const Rule&);  ///< Throws if the rule is wrong whatever it matches.
};

struct Rule {
    const RuleKind* kind = nullptr;
    std::vector<std::string> files = {};  ///< Globs of sources; empty for all.
    std::vector<std::string> match = {};  ///< Globs of names; empty for all.
    std::vector<RuleValue> values = {};   ///< The other keys.
    std::string file = {};
    std::uint64_t line = 0;
    std::size_t order = 0;  ///< Among all rules of the file.

    /// Throws, with the file, the line and the key, for an unknown key or a bad value.
    template <class Settings>
    void apply(const RuleKeys<Settings>& keys, Settings& settings) const {
        std::vector<std::string_view> names;
        names.reserve(keys.size());
        for (const RuleKey<Settings>& key : keys) names.push_back(key.name);
        for_values(names, [&](std::size_t key, const RuleValue& value) { keys[key].set(settings, value); });
    }

    /// Calls `visit` with the index of each value's key among `names`.
    void for_values(std::vector<std::string_view> names,
                    const std::function<void(std::size_t, const RuleValue&)>& visit) const;
};

/// The rules of one kind that have the same `files`.
struct RuleGroup {
    const RuleKind* kind;
    GlobSet names;  ///< Its ids index `rules`.
    std::vector<Rule> rules = {};
    std::uint64_t hash = 0;
};

/// The rules that can touch one source. Copies share them.
class Rules {
public:
    Rules() = default;
    Rules(std::vector<std::shared_ptr<const RuleGroup>> groups, std::string folder)
        : groups_(std::move(groups)), folder_(std::move(folder)) {}

    /// Returns the rules for a name in the file's order, and notes the answer in the report. Ask about each name, even
    /// without rules, or a rule that is added later goes unnoticed. An answer does not cover line numbers, so only an
    /// error may quote one.
    std::vector<const Rule*> matching(std::string_view kind, std::string_view name, Report& report) const;
    /// The same for a thing that has two names. The answer also covers the order between the rules of the two.
    std::vector<const Rule*> matching_either(std::string_view kind, std::string_view name, std::string_view other_name,
                                             Report& report) const;

    bool still_give(const RuleAnswer& answer) const;

    /// Changes with any rule of this kind.
    std::uint64_t hash(std::string_view kind) const;

    /// The real path of the project's folder, which globs of paths start from. Empty outside a project.
    const std::string& folder() const { return folder_; }

private:
    std::vector<const Rule*> find(std::string_view kind, std::string_view name) const;
    std::vector<const Rule*> find_either(std::string_view kind, std::string_view name,
                                         std::string_view other_name) const;

    std::vector<std::shared_ptr<const RuleGroup>> groups_;
    std::string folder_;
};

/// Returns a hash of a rule's values, chained to `earlier`.
std::uint64_t hash_values(const Rule& rule, std::uint64_t earlier);

}  // namespace kiln::offline
