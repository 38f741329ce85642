// Encodes and decodes ASTC of low dynamic range with Arm's astcenc. Where that is a shared library, it is loaded at the
// first use, as each one that is linked slows every start.
#ifdef KILN_ASTC
#include <astcenc.h>
#include <fmt/core.h>
#include <uv.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "base/diagnostics.hpp"
#include "texture/codec.hpp"

#ifdef KILN_ASTCENC_SONAME
#define KILN_ASTCENC(function) reinterpret_cast<decltype(&(function))>(find_in_astcenc(#function))
#else
#define KILN_ASTCENC(function) (&(function))
#endif

namespace kiln::offline {
namespace {

#ifdef KILN_ASTCENC_SONAME
/// The library stays loaded.
void* find_in_astcenc(const char* name) {
    uv_lib_t library{};
    void* function = nullptr;
    if (uv_dlopen(KILN_ASTCENC_SONAME, &library) == 0 && uv_dlsym(&library, name, &function) == 0) return function;
    std::string message = fmt::format("ASTC needs the astcenc library: {}", uv_dlerror(&library));
    uv_dlclose(&library);
    throw Failure({.code = Code::unreadable,
                   .message = std::move(message),
                   .hint = "install it; Debian's package is libastcenc3d",
                   .from_machine = true});
}
#endif

struct Astcenc {
    decltype(&astcenc_config_init) config_init = KILN_ASTCENC(astcenc_config_init);
    decltype(&astcenc_context_alloc) context_alloc = KILN_ASTCENC(astcenc_context_alloc);
    decltype(&astcenc_context_free) context_free = KILN_ASTCENC(astcenc_context_free);
    decltype(&astcenc_compress_image) compress_image = KILN_ASTCENC(astcenc_compress_image);
    decltype(&astcenc_decompress_image) decompress_image = KILN_ASTCENC(astcenc_decompress_image);
    decltype(&astcenc_get_error_string) get_error_string = KILN_ASTCENC(astcenc_get_error_string);
};

const Astcenc& astcenc() {
    static const Astcenc functions;
    return functions;
}

void check(astcenc_error error) {
    if (error == ASTCENC_ERR_OUT_OF_MEM) throw std::bad_alloc();
    if (error != ASTCENC_SUCCESS)
        throw Failure({.message = fmt::format("astcenc failed: {}", astcenc().get_error_string(error))});
}

struct Settings {
    unsigned side;
    astcenc_profile profile;
    float quality;
    unsigned flags;

    bool operator==(const Settings&) const = default;
};

/// A context serves one thread at a time and takes milliseconds to make, so idle ones are kept.
class Contexts {
public:
    template <class Work>
    void use(const Settings& settings, const Work& work) {
        Context context = take(settings);
        check(work(context.get()));
        const std::lock_guard lock(mutex_);
        idle_.emplace_back(settings, std::move(context));
    }

private:
    using Context = std::unique_ptr<astcenc_context, decltype(&astcenc_context_free)>;

    Context take(const Settings& settings) {
        const std::lock_guard lock(mutex_);  // Making a context also fills tables that all of them share.
        const auto found = std::ranges::find(idle_, settings, &std::pair<Settings, Context>::first);
        if (found != idle_.end()) {
            Context context = std::move(found->second);
            idle_.erase(found);
            return context;
        }
        astcenc_config config{};
        check(astcenc().config_init(settings.profile, settings.side, settings.side, 1, settings.quality, settings.flags,
                                    &config));
        astcenc_context* made = nullptr;
        check(astcenc().context_alloc(&config, 1, &made));
        return {made, astcenc().context_free};
    }

    std::mutex mutex_;
    std::vector<std::pair<Settings, Context>> idle_;
};

Contexts& contexts() {
    static Contexts all;
    return all;
}

constexpr astcenc_swizzle unswizzled{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};

/// A run of blocks is an image that is one block wide.
astcenc_image as_column(unsigned side, std::size_t texels, void** slice) {
    return {side, static_cast<unsigned>(texels / side), 1, ASTCENC_TYPE_U8, slice};
}

void compress_astc(unsigned side, std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks) {
    const std::array qualities{ASTCENC_PRE_FAST, ASTCENC_PRE_MEDIUM, ASTCENC_PRE_THOROUGH};
    const Settings settings{side, options.srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR,
                            qualities[static_cast<std::size_t>(options.effort)], ASTCENC_FLG_SELF_DECOMPRESS_ONLY};
    void* slice = const_cast<Texel*>(texels.data());
    astcenc_image image = as_column(side, texels.size(), &slice);
    contexts().use(settings, [&](astcenc_context* context) {
        return astcenc().compress_image(context, &image, &unswizzled, reinterpret_cast<std::uint8_t*>(blocks.data()),
                                        blocks.size(), 0);
    });
}

}  // namespace

void decode_astc(unsigned side, std::span<const char> blocks, std::span<Texel> texels) {
    void* slice = texels.data();
    astcenc_image image = as_column(side, texels.size(), &slice);
    contexts().use({side, ASTCENC_PRF_LDR, ASTCENC_PRE_FAST, ASTCENC_FLG_DECOMPRESS_ONLY},
                   [&](astcenc_context* context) {
                       return astcenc().decompress_image(context, reinterpret_cast<const std::uint8_t*>(blocks.data()),
                                                         blocks.size(), &image, &unswizzled, 0);
                   });
}

namespace {

/// astcenc knows nothing of an alpha test. So each value that lands on the wrong side of the cutoff is moved away from
/// it, further each round, and the block is encoded again. The attempt with the fewest such values is kept.
void keep_to_cutoff(unsigned side, std::span<const Texel> texels, const EncodeOptions& options, std::size_t channel,
                    std::span<char> block) {
    const auto passes = [&](const Texel& texel) { return texel[channel] >= options.cutoff; };
    std::vector<Texel> moved(texels.begin(), texels.end()), decoded(texels.size());
    std::vector<char> attempt(block.begin(), block.end());
    std::size_t fewest = SIZE_MAX;
    for (const int step : {3, 6, 12, 24, 48, 96, 0}) {
        decode_astc(side, attempt, decoded);
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < texels.size(); ++i) {
            if (passes(decoded[i]) == passes(texels[i])) continue;
            ++wrong;
            const int value = moved[i][channel] + (passes(texels[i]) ? step : -step);
            moved[i][channel] = static_cast<std::uint8_t>(std::clamp(value, 0, 255));
        }
        if (wrong < fewest) std::ranges::copy(attempt, block.begin());
        fewest = std::min(fewest, wrong);
        if (wrong == 0 || step == 0) return;
        compress_astc(side, moved, options, attempt);
    }
}

}  // namespace

void encode_astc(unsigned side, std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks) {
    compress_astc(side, texels, options, blocks);
    if (!options.alpha_test_channel) return;
    const std::size_t area = std::size_t{side} * side, size = blocks.size() / (texels.size() / area);
    for (std::size_t i = 0; i * area < texels.size(); ++i) {
        keep_to_cutoff(side, texels.subspan(i * area, area), options, *options.alpha_test_channel,
                       blocks.subspan(i * size, size));
    }
}

}  // namespace kiln::offline
#endif
