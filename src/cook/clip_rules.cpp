#include "clip_rules.hpp"

namespace kiln::offline {
namespace {

const RuleKeys<ClipSettings> clip_keys{
    {"skip", [](ClipSettings& settings, const RuleValue& value) { settings.skip = value.as_flag(); }},
};

}  // namespace

void check_clip_rule(const Rule& rule) {
    ClipSettings trial;
    rule.apply(clip_keys, trial);
}

ClipSettings clip_settings(const Rules& rules, std::string_view name, Report& report) {
    ClipSettings settings;
    for (const Rule* rule : rules.matching("clip", name, report)) rule->apply(clip_keys, settings);
    return settings;
}

}  // namespace kiln::offline
