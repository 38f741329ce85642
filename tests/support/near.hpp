#pragma once

#include <gmock/gmock.h>

#include <glm/geometric.hpp>

namespace glm {

template <length_t Size, class T>
void PrintTo(const vec<Size, T>& v, std::ostream* stream) {
    for (length_t i = 0; i < Size; ++i) *stream << (i == 0 ? "(" : ", ") << v[i];
    *stream << ")";
}

}  // namespace glm

namespace kiln::test {

/// Matches a glm vector of floats but for rounding.
MATCHER_P(IsNear, expected, "") {
    return glm::distance(arg, expected) <= 1e-5F * (1 + glm::length(expected));
}

}  // namespace kiln::test
