#pragma once

#include <nlohmann/json.hpp>

#include "base/numbers.hpp"
#include "kiln/math.hpp"

namespace kiln::cli {

using Json = nlohmann::ordered_json;

/// JSON has only doubles. Returns the double that prints as the float does: 0.6, not 0.6000000238418579.
inline double number(float value) {
    return offline::shortest_decimal(value + 0.0F);
}

inline Json json_of(const Float3& v) {
    return {number(v.x), number(v.y), number(v.z)};
}

inline Json json_of(const Bounds& bounds) {
    return {{"min", json_of(bounds.lower)}, {"max", json_of(bounds.upper)}};
}

}  // namespace kiln::cli
