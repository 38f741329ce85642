// The one call from kiln into the module kiln-exr. Only plain data crosses, so each side may have its own C++ library.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln::offline {

enum class ExrOutcome : std::uint8_t { done, refused, out_of_memory };

struct ExrRequest {
    const char* file;
    std::size_t file_size;
    std::uint32_t first_row = 0;
    std::uint32_t row_count = 0;    ///< 0 reads only the header.
    std::uint16_t* rgba = nullptr;  ///< Takes four half floats for each pixel of those rows.

    std::uint32_t width = 0;  ///< The module sets these three.
    std::uint32_t height = 0;
    char cause[256] = {};
};

using ReadExr = ExrOutcome(ExrRequest* request);
inline constexpr const char* read_exr_symbol = "kiln_read_exr";

}  // namespace kiln::offline
