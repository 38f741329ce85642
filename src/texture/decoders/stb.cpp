// TGA, BMP, GIF, PSD and binary Netpbm files, through stb_image.
#include <algorithm>
#include <cstring>
#include <vector>

#include "decoders/decoders.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

/// Gives stb its memory as buffers of texels, so that its result becomes the image's buffer without a copy.
class StbMemory {
public:
    StbMemory() { current = this; }
    StbMemory(const StbMemory&) = delete;
    StbMemory& operator=(const StbMemory&) = delete;
    ~StbMemory() { current = nullptr; }

    /// A damaged file can leave texels unwritten, and those must not expose old memory.
    void* allocate(std::size_t size) try {
        const std::size_t count = size / sizeof(Texel) + 1;
        Buffer<Texel> block;
        block.reserve(count + spare_texels);
        block.resize(count);
        std::memset(block.data(), 0, count * sizeof(Texel));
        return blocks_.emplace_back(std::move(block)).data();
    } catch (const std::bad_alloc&) {
        is_exhausted = true;
        return nullptr;
    }

    Buffer<Texel> take(const void* start) {
        const auto block = std::ranges::find_if(blocks_, [&](const Buffer<Texel>& b) { return b.data() == start; });
        return block == blocks_.end() ? Buffer<Texel>() : std::move(*block);
    }

    /// Only the reader of animations grows a block, and kiln does not call it.
    static void* reallocate(void* /*start*/, std::size_t /*old_size*/, std::size_t /*size*/) { return nullptr; }

    static inline thread_local StbMemory* current = nullptr;
    std::size_t spare_texels = 0;
    bool is_exhausted = false;  ///< stb fails in the same way for a damaged image as for a lack of memory.

private:
    std::vector<Buffer<Texel>> blocks_;
};

}  // namespace
}  // namespace kiln::offline

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_PNM
#define STBI_ONLY_PSD
#define STBI_ONLY_TGA
#define STBI_MALLOC(size) kiln::offline::StbMemory::current->allocate(size)
#define STBI_REALLOC_SIZED kiln::offline::StbMemory::reallocate
#define STBI_FREE(block) kiln::offline::StbMemory::current->take(block)
#include <stb_image.h>

namespace kiln::offline {
namespace {

/// From memory, stb reads zeros past the end of a file and reports success. Reading through callbacks detects that.
struct Stream {
    std::span<const char> rest;
    const char* read_ahead = nullptr;  ///< stb's own buffer. stb asks to fill all of it, however little it needs.
    bool truncated = false;
};

constexpr stbi_io_callbacks callbacks{
    .read =
        [](void* user, char* data, int size) {
            Stream& stream = *static_cast<Stream*>(user);
            if (!stream.read_ahead) stream.read_ahead = data;
            const std::size_t count = std::min(stream.rest.size(), static_cast<std::size_t>(std::max(size, 0)));
            stream.truncated |= static_cast<int>(count) < (data == stream.read_ahead ? 1 : size);
            std::copy_n(stream.rest.begin(), count, data);
            stream.rest = stream.rest.subspan(count);
            return static_cast<int>(count);
        },
    .skip =
        [](void* user, int count) {
            std::span<const char>& rest = static_cast<Stream*>(user)->rest;
            rest = rest.subspan(std::min(rest.size(), static_cast<std::size_t>(count)));
        },
    .eof = [](void* user) { return static_cast<int>(static_cast<Stream*>(user)->rest.empty()); },
};

ImageSize stb_size(std::string_view file) {
    StbMemory memory;
    int width = 0, height = 0;
    // Unlike callbacks, memory can be rewound past a long header after each format that does not match.
    const int size = static_cast<int>(std::min<std::size_t>(file.size(), 1 << 20));
    if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), size, &width, &height, nullptr) == 0) {
        if (memory.is_exhausted) throw std::bad_alloc();
        refuse_image("the header is damaged, or is of a variant that kiln does not read");
    }
    // A BMP file whose top row is first has a negative height.
    return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(std::abs(std::int64_t{height}))};
}

/// A pixel has a fourth byte, but no attribute bits. stb takes that byte for alpha.
bool tga_ignores_alpha(std::string_view file) {
    return image_extension(file, "") == ".tga" && file[16] == 32 && (file[17] & 15) == 0;
}

/// Turns grey, grey with alpha or RGB into RGBA where it lies. stb would make a second image.
void widen_to_rgba(Buffer<Texel>& texels, std::size_t channels) {
    const std::uint8_t* bytes = reinterpret_cast<const std::uint8_t*>(texels.data());
    const std::size_t step = channels >= 3 ? 1 : 0;
    for (std::size_t i = texels.size(); i-- > 0;) {
        const std::uint8_t* from = bytes + i * channels;
        texels[i] = {from[0], from[step], from[2 * step], channels == 2 ? from[1] : std::uint8_t{255}};
    }
}

void decode_with_stb(std::string_view file, Pixels& pixels) {
    // stb would fill the whole image before it noticed. A run of 128 pixels takes two bytes in TGA and in PSD.
    const std::size_t count = pixels.rgba.size(), max_pixels_per_byte = file.starts_with("GIF") ? 4096 : 64;
    if (count > max_pixels_per_byte * file.size()) refuse_image(image_cut_short);

    pixels.rgba = {};
    StbMemory memory;
    // stb decodes the other formats straight to RGBA.
    const bool keeps_channels = file.starts_with('P') || image_extension(file, "") == ".tga";
    memory.spare_texels = texel_capacity(pixels.width, pixels.height) - (keeps_channels ? count / 4 : count);
    Stream stream{file};
    int width = 0, height = 0, stored = 0;
    pixels.rgba =
        memory.take(stbi_load_from_callbacks(&callbacks, &stream, &width, &height, &stored, keeps_channels ? 0 : 4));
    const std::size_t channels = keeps_channels ? static_cast<std::size_t>(stored) : 4;
    if (memory.is_exhausted) throw std::bad_alloc();
    if (stream.truncated) refuse_image(image_cut_short);
    if (pixels.rgba.empty() || pixels.rgba.size() * sizeof(Texel) < count * channels ||
        std::cmp_not_equal(width, pixels.width) || std::cmp_not_equal(height, pixels.height))
        refuse_image("the file is damaged, or is of a variant that kiln does not read");
    pixels.rgba.resize(count);
    if (channels < 4) widen_to_rgba(pixels.rgba, channels);
    if (tga_ignores_alpha(file)) {
        for (Texel& texel : pixels.rgba) texel[3] = 255;
    }
}

}  // namespace

const ImageDecoder stb_decoder{stb_size, decode_with_stb};

}  // namespace kiln::offline
