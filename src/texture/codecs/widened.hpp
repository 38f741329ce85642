#pragma once

#include <cstdint>

namespace kiln::offline {

/// Widens an endpoint's value of four to eight bits to eight, by repeating its highest bits.
inline std::uint8_t widened(unsigned value, unsigned bits) {
    return static_cast<std::uint8_t>(value << (8 - bits) | value >> (2 * bits - 8));
}

}  // namespace kiln::offline
