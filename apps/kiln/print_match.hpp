#pragma once

#include "scene/joint_match.hpp"

namespace kiln::cli {

/// To stdout.
void print_match(const offline::JointMatch& match);
void print_match_json(const offline::JointMatch& match);

}  // namespace kiln::cli
