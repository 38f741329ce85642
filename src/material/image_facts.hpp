// What an image's texels show. Hundreds of models may share an image, so a run keeps each answer in its Memo, under the
// hash of the image's content. Without a Memo, each call decodes the image.
#pragma once

#include <fmt/core.h>

#include <span>
#include <string_view>

#include "base/hash.hpp"
#include "base/memo.hpp"
#include "texture/coverage.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {

/// `question` must tell `examine` from every other function that is passed here.
template <class Examine>
auto image_fact(std::string_view question, std::span<const char> content, Memo* memo, const Examine& examine) {
    if (memo == nullptr) return examine(content);
    return *memo->get(fmt::format("texels {} {:x}", question, hash_bytes(content)), [&] { return examine(content); });
}

inline std::optional<Coverage> known_coverage(std::span<const char> content, std::size_t channel, bool inverted,
                                              Memo* memo) {
    const bool needs_texels = channel != alpha_channel || may_have_alpha(content);
    return image_fact(fmt::format("coverage {} {}", channel, inverted), content, needs_texels ? memo : nullptr,
                      [&](std::span<const char> file) { return coverage_of(file, channel, inverted); });
}

}  // namespace kiln::offline
