// The options of a cook. One table serves the command line, kiln.toml, kiln::cook and the cache's key, so an option
// that can be set cannot be missing from the key.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cook/options.hpp"

namespace kiln::offline {

using PathSpeller = std::function<std::string(const std::filesystem::path&)>;

struct Setting {
    /// Each command takes some of these.
    enum class Group : std::uint8_t { space, source, animation, shipping, output };
    enum class Kind : std::uint8_t { flag, number, text, list, table };

    /// How a field is set and shown.
    struct Value {
        Kind kind;
        std::string placeholder;
        /// Takes one word, or any number for a list or a table. A flag's is "true" or "false", and a table's are
        /// "KEY=VALUE". Paths start from `base`. Throws with what is wrong with the value.
        std::function<void(ConvertOptions&, std::span<const std::string>, const std::filesystem::path& base)> set;
        std::function<void(const ConvertOptions&, const PathSpeller&, std::string& key)> show;
    };

    std::string_view name;
    Group group;
    Value value;
    std::string_view help;
    bool shapes_output = true;
};

/// The settings that every output format has.
std::vector<Setting> common_settings();

/// The kinds of rule that kiln.toml may hold.
std::span<const RuleKind> rule_kinds();

/// The setting that chooses among these output formats.
Setting format_choice(const std::vector<std::string_view>& names);

/// Settings of one output format, which are kept in ConvertOptions::format_values.
Setting format_word(std::string_view name, const std::vector<std::string_view>& words, std::string_view help);
Setting format_count(std::string_view name, std::size_t usual, std::string_view help);

/// A setting as someone gave it.
struct Assignment {
    const Setting* setting;
    std::vector<std::string> words;
    std::filesystem::path base = {};

    void apply(ConvertOptions& options) const { setting->value.set(options, words, base); }
};

}  // namespace kiln::offline
