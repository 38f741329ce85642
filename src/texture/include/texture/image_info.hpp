#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace kiln::offline {

struct Codec;

/// What `info` and the warnings say of an image file.
struct ImageInfo {
    std::string format;  ///< The file's usual extension, without the dot.
    std::uint64_t bytes = 0;
    std::uint32_t width = 0;  ///< Zero if kiln cannot read the header.
    std::uint32_t height = 0;
    bool is_hdr = false;

    const Codec* codec = nullptr;  ///< Null unless the file is a GPU texture, which the rest is about.
    std::size_t levels = 1;
    std::uint32_t faces = 1;
    bool srgb = false;
    bool premultiplied = false;
    bool opaque = false;  ///< Known to be.
    std::uint64_t key = 0;

    /// What encoding did to the largest level, in steps of 1/255. Only kiln's own files say.
    struct Error {
        float rms;
        float peak;  ///< The largest change of any channel of any texel.

        /// In decibels. Infinite for no error.
        double psnr() const;
    };
    std::optional<Error> error = {};
};

/// Returns nothing if the file is no image.
std::optional<ImageInfo> describe_image(std::span<const char> content, std::string_view name = {});

}  // namespace kiln::offline
