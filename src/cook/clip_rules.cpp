#include "clip_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

namespace kiln::offline {
namespace {

using ValueType = RuleValue::Type;

RuleText checked_name(const std::string& text, const RuleValue& value) {
    if (text.empty() || printable(text) != text) value.refuse("a name cannot be empty, or hold control characters");
    return {text, value.line};
}

RuleText name_in(const RuleValue& value) {
    return checked_name(value.as_text(), value);
}

ClipTime time_in(const RuleValue& value) {
    if (value.type == ValueType::number && value.as_number() >= 0)
        return {ClipTime::Unit::seconds, value.number, value.line};
    const std::string text = to_lower(value.text);
    if (text == "end") return {ClipTime::Unit::end, 0, value.line};
    const double frame = text.ends_with('f') ? parse_finite<double>(text.substr(0, text.size() - 1)).value_or(-1) : -1;
    if (frame < 0) {
        value.refuse("a time must be seconds from 0, such as 0.5, or a frame, such as \"15f\", or \"end\"");
    }
    return {ClipTime::Unit::frames, frame, value.line};
}

ClipRange range_in(const RuleValue& value) {
    if (value.as_list().size() != 2) value.refuse("a range must be two times, such as [0.5, 2] or [\"15f\", \"end\"]");
    return {time_in(value.items[0]), time_in(value.items[1])};
}

RootMotion mode_in(const RuleValue& value) {
    return static_cast<RootMotion>(value.as_choice({"keep", "in-place", "extract"}));
}

void set_split(ClipSettings& settings, const RuleValue& value) {
    if (value.type != ValueType::table || value.items.empty()) {
        value.refuse("must be a table of names and ranges, such as { Walk = [0, 1], Run = [1, 1.7] }");
    }
    settings.split.clear();
    for (const RuleValue& part : value.items) settings.split.push_back({checked_name(part.key, part), range_in(part)});
}

void set_additive(ClipSettings& settings, const RuleValue& value) {
    settings.additive.reset();
    if (value.type == ValueType::flag && !value.as_flag()) return;
    if (value.type != ValueType::flag && value.type != ValueType::table) {
        value.refuse("must be true, false or a table, such as { clip = \"Idle\", time = 0 }");
    }
    AdditiveBase base;
    for (const RuleValue& item : value.items) {
        if (item.key == "file") {
            base.file = name_in(item);
            std::ranges::replace(base.file->text, '\\', '/');
        } else if (item.key == "clip") {
            base.clip = name_in(item);
        } else if (item.key == "time") {
            base.time = time_in(item);
        } else {
            item.refuse(fmt::format("there is no key \"{}\"", item.key), "the keys are clip, time and file");
        }
    }
    if (!base.file && !base.clip && !base.time) base.time = ClipTime();
    settings.additive = base;
}

void set_events(ClipSettings& settings, const RuleValue& value) {
    if (value.type != ValueType::table)
        value.refuse("must be a table of names and times, such as { step = [0.1, 0.6] }");
    for (const RuleValue& event : value.items) {
        std::vector<ClipTime>& times = settings.events[checked_name(event.key, event).text] = {};
        for (const RuleValue& time : event.as_list()) times.push_back(time_in(time));
    }
}

void set_foot_plants(ClipSettings& settings, const RuleValue& value) {
    if (value.type != ValueType::flag && value.type != ValueType::table) {
        value.refuse("must be true, false or a table of events and joints, such as { step_left = \"LeftFoot\" }");
    }
    settings.plants_all_feet.reset();
    settings.planted_joints.clear();
    if (value.type == ValueType::flag && value.as_flag()) settings.plants_all_feet = value.line;
    for (const RuleValue& foot : value.items)
        settings.planted_joints[checked_name(foot.key, foot).text] = name_in(foot);
}

const RuleKeys<ClipSettings>& clip_keys() {
    using To = ClipSettings&;
    using From = const RuleValue&;
    static const RuleKeys<ClipSettings> keys{
        {"skip", [](To clip, From value) { clip.skip = value.as_flag(); }},
        {"name",
         [](To clip, From value) {
             clip.name = name_in(value);
             clip.split.clear();
         }},
        {"split", set_split},
        {"trim", [](To clip, From value) { clip.trim = range_in(value); }},
        {"loop", [](To clip, From value) { clip.loop = value.as_flag(); }},
        {"root-motion", [](To clip, From value) { clip.root_motion = mode_in(value); }},
        {"root-travel", [](To clip, From value) { clip.root_travel = mode_in(value); }},
        {"root-yaw", [](To clip, From value) { clip.root_yaw = mode_in(value); }},
        {"root-height", [](To clip, From value) { clip.root_height = mode_in(value); }},
        {"root-joint", [](To clip, From value) { clip.root_joint = name_in(value); }},
        {"additive", set_additive},
        {"error", [](To clip, From value) { clip.error = value.as_positive() / 1000; }},
        {"events", set_events},
        {"foot-plants", set_foot_plants},
    };
    return keys;
}

bool has_key(const Rule& rule, std::string_view key) {
    return std::ranges::count(rule.values, key, &RuleValue::key) != 0;
}

}  // namespace

void check_clip_rule(const Rule& rule) {
    ClipSettings trial;
    rule.apply(clip_keys(), trial);
    if (has_key(rule, "name") && has_key(rule, "split")) {
        throw Failure({Code::syntax, "the [[clip]] has both a name and a split",
                       "the split names its parts, so delete the name", Place::line(rule.line), rule.file});
    }
}

ClipSettings clip_settings(std::span<const Rule* const> rules) {
    ClipSettings settings;
    for (const Rule* rule : rules) {
        rule->apply(clip_keys(), settings);
        settings.file = rule->file;
    }
    return settings;
}

bool names_clips(const Rule& rule) {
    return has_key(rule, "name") || has_key(rule, "split");
}

}  // namespace kiln::offline
