#include "project/project_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 16
#include <toml++/toml.h>

#include "base/input.hpp"
#include "formats/formats.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;
using Kind = Setting::Kind;

std::vector<std::string> words_of(const toml::node& node, Kind kind) {
    if (kind == Kind::flag && node.is_boolean()) return {node.value_or(false) ? "true" : "false"};
    if (kind == Kind::number && node.is_number()) return {fmt::format("{}", node.value_or(0.0))};
    if ((kind == Kind::text || kind == Kind::list) && node.is_string()) return {node.value_or(std::string())};
    if (const toml::array* array = node.as_array(); array && kind == Kind::list) {
        std::vector<std::string> words;
        for (const toml::node& item : *array) words.push_back(words_of(item, Kind::text)[0]);
        return words;
    }
    constexpr std::array wanted{"true or false, without quotes", "a number, without quotes", "text in quotes",
                                "text in quotes, or a list of such", "a table, such as { name = \"text\" }"};
    throw Failure({Code::syntax, fmt::format("must be {}", wanted.at(static_cast<std::size_t>(kind)))});
}

/// A project is shared between systems, so either slash will do. TOML reads "art\trees" as holding a tab.
std::vector<std::string> paths_of(const toml::node& node, Kind kind) {
    std::vector<std::string> words = words_of(node, kind);
    for (std::string& word : words) {
        if (printable(word) != word) {
            throw Failure({Code::syntax, "a backslash in it starts an escape", "write paths with forward slashes"});
        }
        std::ranges::replace(word, '\\', '/');
    }
    return words;
}

RuleValue rule_value(const toml::node& node) {
    using Type = RuleValue::Type;
    RuleValue value{.line = node.source().begin.line};
    if (node.is_boolean() || node.is_number()) {
        value.type = node.is_boolean() ? Type::flag : Type::number;
        value.number = node.is_boolean() ? static_cast<double>(node.value_or(false)) : node.value_or(0.0);
    } else if (node.is_string()) {
        value.type = Type::text;
        value.text = node.value_or(std::string());
    } else if (const toml::array* array = node.as_array()) {
        value.type = Type::list;
        for (const toml::node& item : *array) value.items.push_back(rule_value(item));
    } else if (const toml::table* table = node.as_table()) {
        value.type = Type::table;
        for (const auto& [key, item] : *table) value.items.emplace_back(rule_value(item)).key = key.str();
    } else {
        throw Failure({Code::syntax, "must not be a date or a time of day", "write a time as a number of seconds"});
    }
    return value;
}

const RuleKind* rule_kind_named(std::string_view name) {
    const auto kind = std::ranges::find(rule_kinds(), name, &RuleKind::name);
    return kind == rule_kinds().end() ? nullptr : &*kind;
}

const toml::array& tables_in(const toml::node& node, std::string_view key) {
    if (!node.is_array_of_tables()) throw Failure({Code::syntax, fmt::format("each must start with [[{}]]", key)});
    return *node.as_array();
}

/// Returns the offset just past the string that starts at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
    const char quote = text[start];
    const std::string triple(3, quote);
    const bool is_multiline = text.substr(start).starts_with(triple);
    for (std::size_t at = start + (is_multiline ? 3 : 1); at < text.size(); ++at) {
        if (text[at] == '\\' && quote == '"') {
            ++at;
        } else if (is_multiline && text.substr(at).starts_with(triple)) {
            return std::min(text.find_first_not_of(quote, at), text.size());
        } else if (!is_multiline && (text[at] == quote || text[at] == '\n')) {
            return at + 1;
        }
    }
    return text.size();
}

/// toml++ limits the nesting of values, but recurses without limit over the tables that a dotted key makes.
void refuse_deep_keys(std::string_view text, const fs::path& path) {
    constexpr std::size_t most_parts = 16;
    std::size_t dots = 0;
    for (std::size_t at = 0; at < text.size();) {
        const char c = text[at];
        if (c == '\n' || c == '=' || c == ',') dots = 0;
        if (c == '.' && ++dots == most_parts) {
            throw Failure({Code::syntax, fmt::format("the key has more than {} dotted parts", most_parts),
                           "no setting has a dot in its name",
                           Place::line(1 + static_cast<std::uint64_t>(std::ranges::count(text.substr(0, at), '\n'))),
                           to_text(path)});
        }
        at = c == '#' ? text.find('\n', at) : c == '"' || c == '\'' ? end_of_string(text, at) : at + 1;
    }
}

class ProjectReader {
public:
    explicit ProjectReader(const fs::path& path) : file_(to_text(path)), folder_(path.parent_path()) {}

    ProjectFile read(const toml::table& table) const {
        ProjectFile project;
        std::vector<std::string_view> names{"sources", "output", "exclude", "asset"};
        for (const RuleKind& kind : rule_kinds()) names.push_back(kind.name);
        for_keys(table, [&](std::string_view key, const toml::node& node) {
            if (key == "sources" || key == "output") {
                (key == "output" ? project.output : project.sources) = folder_ / to_path(paths_of(node, Kind::text)[0]);
            } else if (key == "exclude") {
                project.exclude = paths_of(node, Kind::list);
            } else if (key == "asset") {
                for (const toml::node& one : tables_in(node, key))
                    project.assets.push_back(read_asset(*one.as_table()));
            } else if (const RuleKind* kind = rule_kind_named(key)) {
                for (const toml::node& one : tables_in(node, key))
                    project.rules.push_back(read_rule(*kind, *one.as_table()));
            } else if (key == "name" || key == "files" || key == "variant") {
                throw Failure({Code::syntax, "is for single assets", "put it under [[asset]]"});
            } else {
                project.defaults.push_back(choice(key, node, names));
            }
        });
        return project;
    }

private:
    /// Visits the keys in the file's order, and adds the key and its line to a failure.
    void for_keys(const toml::table& table,
                  const std::function<void(std::string_view, const toml::node&)>& visit) const {
        std::vector<const toml::key*> keys;
        for (const auto& entry : table) keys.push_back(&entry.first);
        std::ranges::stable_sort(keys, {}, [](const toml::key* key) { return key->source().begin.line; });
        for (const toml::key* key : keys) {
            try {
                visit(key->str(), *table.get(key->str()));
            } catch (const Failure& failure) {
                Diagnostic fault = failure.diagnostic();
                if (!fault.file.empty()) throw;
                if (!fault.message.starts_with("there is no setting")) {
                    fault.message = fmt::format("{}: {}", key->str(), fault.message);
                }
                throw Failure({fault.code, fault.message, fault.hint, Place::line(key->source().begin.line), file_});
            }
        }
    }

    Assignment choice(std::string_view key, const toml::node& node,
                      std::span<const std::string_view> other_names) const {
        const Setting& setting = setting_named(key, other_names);
        const bool is_table = setting.value.kind == Kind::table && node.is_table();
        Assignment chosen{&setting, is_table ? entries_of(*node.as_table()) : paths_of(node, setting.value.kind),
                          folder_};
        ConvertOptions trial;
        chosen.apply(trial);
        return chosen;
    }

    std::vector<std::string> entries_of(const toml::table& table) const {
        std::vector<std::string> words;
        for_keys(table, [&](std::string_view key, const toml::node& node) {
            if (key.find('=') != std::string_view::npos) throw Failure({Code::syntax, "a key cannot hold an ="});
            words.push_back(fmt::format("{}={}", key, words_of(node, Kind::text)[0]));
        });
        return words;
    }

    Rule read_rule(const RuleKind& kind, const toml::table& table) const {
        Rule rule{.kind = &kind, .file = file_, .line = table.source().begin.line};
        for_keys(table, [&](std::string_view key, const toml::node& node) {
            if (key == "files" || key == "match") {
                const bool is_path = key == "files" || kind.style == GlobStyle::path;
                std::vector<std::string>& globs = key == "files" ? rule.files : rule.match;
                globs = is_path ? paths_of(node, Kind::list) : words_of(node, Kind::list);
                if (globs.empty()) throw Failure({Code::syntax, "the list is empty", "leave the key out to take all"});
            } else {
                rule.values.emplace_back(rule_value(node)).key = key;
            }
        });
        kind.check(rule);
        return rule;
    }

    ProjectFile::Asset read_asset(const toml::table& table) const {
        ProjectFile::Asset asset{.line = table.source().begin.line};
        for_keys(table, [&](std::string_view key, const toml::node& node) {
            if (key == "files") {
                asset.files = paths_of(node, Kind::list);
            } else if (key == "variant") {
                asset.variant = choice("name", node, {}).words[0];
                if (table.contains("name")) throw Failure({Code::syntax, "is a name itself", "leave out name"});
            } else if (key == "sources" || key == "output" || key == "exclude") {
                throw Failure({Code::syntax, "is for the whole project", "put it above the first [[asset]]"});
            } else if (rule_kind_named(key)) {
                throw Failure({Code::syntax, "is a table of its own",
                               fmt::format("start it with [[{}]], and give it the files", key)});
            } else {
                asset.choices.push_back(choice(key, node, std::array<std::string_view, 2>{"files", "variant"}));
            }
        });
        if (!asset.files.empty()) return asset;
        throw Failure({Code::syntax, "the [[asset]] has no files", "add a line such as files = \"props/*.fbx\"",
                       Place::line(asset.line), file_});
    }

    std::string file_;
    fs::path folder_;
};

}  // namespace

ProjectFile read_project_file(const fs::path& path) {
    std::string text = Input::open(path).head(SIZE_MAX);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = Encoding("utf-16").decode(text);
    refuse_deep_keys(text, path);
    try {
        return ProjectReader(path).read(toml::parse(text));
    } catch (const toml::parse_error& error) {
        throw Failure({Code::syntax, std::string(error.description()),
                       "the file must be TOML, in UTF-8: text in straight quotes, and paths with forward slashes",
                       Place::line(error.source().begin.line), to_text(path)});
    }
}

}  // namespace kiln::offline
