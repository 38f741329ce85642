// What the parts of validate() share.
#pragma once

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

#include "base/diagnostics.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// For one small value that is made of floats alone.
template <class T>
bool is_finite(const T& value) {
    const auto floats = std::bit_cast<std::array<float, sizeof(T) / sizeof(float)>>(value);
    return std::ranges::all_of(floats, [](float x) { return std::isfinite(x); });
}

class Checker {
public:
    Checker(std::string_view kind, std::string_view name) : kind_(kind), name_(name) {}

    void indices(bool holds, std::string_view what) const { require(holds, Code::bad_index, what, "are out of range"); }
    void length(bool holds, std::string_view what) const { require(holds, Code::damaged, what, "are malformed"); }
    void finite(bool holds, std::string_view what) const {
        require(holds, Code::bad_number, what, "are not all finite");
    }
    [[noreturn]] void too_deep() const;

private:
    void require(bool holds, Code code, std::string_view what, std::string_view fault) const {
        if (!holds) throw Failure({code, fmt::format("the {} of {} \"{}\" {}", what, kind_, name_, fault)});
    }

    std::string_view kind_;
    std::string_view name_;
};

/// The part of validate() for properties, curves, and what a level ties to nodes.
void validate_level(const Scene& scene);

}  // namespace kiln::offline
