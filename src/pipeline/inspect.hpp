#pragma once

#include <map>

#include "pipeline/commands.hpp"

namespace kiln::offline {

/// The bytes of a source's images, by the paths that its model has for them.
using HeldImages = std::map<std::string, Buffer<char>, std::less<>>;

/// What inspect() shows.
Cooked open_or_cook(const CookOptions& options, HeldImages& images, Report& report);

}  // namespace kiln::offline
