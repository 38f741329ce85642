#include "common/flags.hpp"

#include <algorithm>

#include "formats/formats.hpp"

namespace kiln::cli {

using Group = offline::Setting::Group;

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
