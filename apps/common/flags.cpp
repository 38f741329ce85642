#include "common/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "common/commands.hpp"
#include "formats/formats.hpp"

namespace kiln::cli {

using Group = offline::Setting::Group;

namespace {

/// Returns a question, or an empty string if no word is near enough to have been meant.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
    const std::vector<std::string_view> words(known.begin(), known.end());
    const offline::Nearest nearest = offline::nearest_word(typed, words);
    if (nearest.distance > 2) {
        const auto longer = std::ranges::find_if(words, [&](std::string_view word) { return word.starts_with(typed); });
        if (longer != words.end() && typed.size() > 2) return fmt::format("did you mean \"{}\"?", *longer);
    }
    const bool is_near = nearest.distance <= std::max<std::size_t>(2, typed.size() / 3);
    return is_near ? fmt::format("did you mean \"{}\"?", nearest.word) : "";
}

/// Returns what to say of the first word that is no command or flag, or an empty string if there is none.
std::string unknown_word(const CLI::App& app) {
    const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
    std::vector<std::string> commands, flags;
    for (const CLI::App* other : command.get_subcommands({})) commands.push_back(other->get_name());
    for (const CLI::Option* option : command.get_options()) {
        for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    }
    for (const std::string& given : command.remaining()) {
        if (given == "--") break;
        const std::string word = offline::printable(given.substr(0, given.find('=')));
        if (word.starts_with('-') && word.size() > 1) {
            const std::string hint = word.size() > 2 ? suggestion(word, flags) : "";
            return fmt::format("{} has no flag \"{}\"; {}", command.get_name(), word,
                               hint.empty() ? "--help lists its flags" : hint);
        }
        if (commands.empty()) continue;
        const std::string hint = suggestion(word, commands);
        return fmt::format("there is no command \"{}\"; {}", word,
                           hint.empty() ? fmt::format("the commands are {}", fmt::join(commands, ", ")) : hint);
    }
    return {};
}

}  // namespace

int explain_usage(const CLI::App& app, const CLI::ParseError& error) {
    // A mistyped flag comes first, as it may be why a required one is missing.
    const std::string unknown = error.get_exit_code() == 0 ? "" : unknown_word(app);
    if (unknown.empty()) return app.exit(error) == 0 ? exit_done : exit_usage;
    fmt::print(stderr, "kiln: {}\n", unknown);
    return exit_usage;
}

void add_setting(CLI::App& command, const offline::Setting& setting,
                 const std::function<void(const offline::Assignment&)>& take) {
    const std::string flag = "--" + std::string(setting.name);
    const std::string help(setting.help);
    const auto set = [&setting, flag, take](const std::vector<std::string>& words) {
        try {
            take({&setting, words});
        } catch (const offline::Failure& failure) {
            const offline::Diagnostic& fault = failure.diagnostic();
            throw CLI::ValidationError(flag, fault.message + (fault.hint.empty() ? "" : "; " + fault.hint));
        }
    };
    if (setting.value.kind == offline::Setting::Kind::flag) {
        // --flag=false, which counts as -1, undoes a preset or kiln.toml.
        command.add_flag_function(
            flag, [set](std::int64_t count) { set({count > 0 ? "true" : "false"}); }, help);
    } else if (setting.value.kind >= offline::Setting::Kind::list) {
        // One value each time, so that it never swallows a source. Paths may hold commas, and words cannot.
        command.add_option_function<std::vector<std::string>>(flag, set, help)
            ->allow_extra_args(false)
            ->delimiter(setting.value.placeholder.starts_with('{') ? ',' : '\0')
            ->type_name(setting.value.placeholder);
    } else {
        command
            .add_option_function<std::string>(
                flag, [set](const std::string& word) { set({word}); }, help)
            ->type_name(setting.value.placeholder);
    }
}

void add_settings(CLI::App& command, offline::CookOptions& options, std::initializer_list<Group> groups) {
    for (const offline::Setting& setting : offline::settings()) {
        if (std::ranges::count(groups, setting.group) == 0) continue;
        add_setting(command, setting, [&options](const offline::Assignment& choice) {
            offline::ConvertOptions whole{.cook = options};
            choice.apply(whole);
            options = whole.cook;
        });
    }
}

void add_cook_options(CLI::App& command, offline::CookOptions& options) {
    add_settings(command, options, {Group::space, Group::source, Group::animation, Group::shipping});
}

}  // namespace kiln::cli
