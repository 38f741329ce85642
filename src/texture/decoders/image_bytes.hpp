#pragma once

#include "decoders/decoders.hpp"

namespace kiln::offline {

/// Takes bytes from the front of an image file, and refuses the image if there are too few.
struct ImageBytes {
    std::string_view rest;

    std::string_view take(std::size_t count) {
        if (count > rest.size()) refuse_image(image_cut_short);
        return std::exchange(rest, rest.substr(count)).substr(0, count);
    }

    std::uint8_t byte() { return static_cast<std::uint8_t>(take(1)[0]); }

    /// Little-endian.
    std::uint32_t number(std::size_t bytes) {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < bytes; ++i) value |= std::uint32_t{byte()} << (8 * i);
        return value;
    }
};

}  // namespace kiln::offline
