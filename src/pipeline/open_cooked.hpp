#pragma once

#include <span>

#include "kiln/model.hpp"

namespace kiln::offline {

/// Opens and verifies a file that someone else may have damaged, or throws.
Model open_verified(std::span<const char> bytes);

/// Opens what we have just written, so that no file leaves kiln which the runtime would refuse.
Model open_own(std::span<const char> bytes);

}  // namespace kiln::offline
