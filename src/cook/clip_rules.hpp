// The keys of [[clip]].
#pragma once

#include "inputs/rules.hpp"

namespace kiln::offline {

struct ClipSettings {
    bool skip = false;
};

void check_clip_rule(const Rule& rule);
ClipSettings clip_settings(const Rules& rules, std::string_view name, Report& report);

}  // namespace kiln::offline
