// The keys of [[clip]].
#pragma once

#include <map>
#include <optional>

#include "inputs/rules.hpp"
#include "scene/clip.hpp"

namespace kiln::offline {

/// Text from a rule, which may turn out not to fit a clip.
struct RuleText {
    std::string text;
    std::uint64_t line = 0;
};

struct ClipTime {
    enum class Unit : std::uint8_t { seconds, frames, end };
    Unit unit = Unit::seconds;
    double value = 0;
    std::uint64_t line = 0;
};

struct ClipRange {
    ClipTime from, to;
};

struct ClipPart {
    RuleText name;
    ClipRange range;
};

/// What an additive clip is a difference from.
struct AdditiveBase {
    std::optional<RuleText> file;  ///< From the project's folder. Without it, the clip's own source.
    std::optional<RuleText> clip;  ///< Without it, that file's only clip or else the clip itself.
    std::optional<ClipTime> time;  ///< Without it, the whole clip.
};

struct ClipSettings {
    bool skip = false;
    std::optional<RuleText> name;
    std::vector<ClipPart> split;
    std::optional<ClipRange> trim;
    bool loop = false;
    std::optional<RootMotion> root_motion, root_travel, root_yaw, root_height;
    std::optional<RuleText> root_joint;
    std::optional<AdditiveBase> additive;
    double error = 0;  ///< In metres; 0 for that of the whole cook.
    std::map<std::string, std::vector<ClipTime>> events;
    std::optional<std::uint64_t> plants_all_feet;    ///< The line that asks for that.
    std::map<std::string, RuleText> planted_joints;  ///< By the names of their events.

    std::string file;  ///< That the lines are in.
};

void check_clip_rule(const Rule& rule);

/// `rules` are in the file's order.
ClipSettings clip_settings(std::span<const Rule* const> rules);

/// Whether the rule gives clips new names. Such a rule matches only the names that come from a source.
bool names_clips(const Rule& rule);

}  // namespace kiln::offline
