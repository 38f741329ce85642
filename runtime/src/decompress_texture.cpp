// Turns a KTX2 file with Zstandard levels into a plain one, so that there is one view and one set of checks.
#include <zstd.h>

#include <algorithm>

#include "kiln/decompress.hpp"
#include "texture_reader.hpp"

namespace kiln {
namespace {

/// Where the parts of a compressed file go in the plain one.
struct PlainKtx2 {
    format::ktx2::Header header;
    std::array<format::ktx2::LevelEntry, TextureFile::max_levels> coded = {};
    std::array<format::ktx2::LevelEntry, TextureFile::max_levels> plain = {};
    std::size_t head_size = 0;  ///< The header, the level entries, the descriptor and the keys stay in their places.
    std::size_t size = 0;       ///< 0 if the file is not compressed.
};

Result<PlainKtx2> plan_plain_ktx2(std::span<const std::byte> bytes) {
    TextureReader reader(bytes);
    PlainKtx2 plan;
    const Result<TextureFile> file = reader.open();
    if (file) return plan;
    if (file.error().code != ErrorCode::compressed) return file.error();

    format::ktx2::Header& header = plan.header;
    reader.read(0, header);
    header.scheme = format::ktx2::scheme_none;
    header.level_count = std::max(header.level_count, 1U);
    std::uint64_t size = std::max({std::uint64_t{sizeof header + header.level_count * sizeof plan.coded[0]},
                                   std::uint64_t{header.descriptor_offset} + header.descriptor_size,
                                   std::uint64_t{header.keys_offset} + header.keys_size});
    plan.head_size = static_cast<std::size_t>(size);
    for (std::uint32_t level = header.level_count; level-- > 0;) {
        constexpr std::uint64_t alignment = 48;  // A multiple of 4 and of every block's size.
        reader.read(sizeof header + level * sizeof plan.coded[0], plan.coded[level]);
        const std::uint64_t plain_size = plan.coded[level].plain_size;
        plan.plain[level] = {(size + alignment - 1) / alignment * alignment, plain_size, plain_size};
        size = plan.plain[level].offset + plain_size;
    }
    plan.size = static_cast<std::size_t>(size);
    if (plan.size != size) return Error{ErrorCode::no_room, "the texture is too large"};
    return plan;
}

}  // namespace

Result<std::size_t> decompressed_texture_size(std::span<const std::byte> bytes) {
    const Result<PlainKtx2> plan = plan_plain_ktx2(bytes);
    if (!plan) return plan.error();
    return plan->size;
}

Result<TextureFile> decompress_texture(std::span<const std::byte> bytes, std::span<std::byte> memory) {
    const Result<PlainKtx2> plan = plan_plain_ktx2(bytes);
    if (!plan) return plan.error();
    if (plan->size == 0) return TextureFile::open(bytes);
    if (memory.size() < plan->size) return Error{ErrorCode::no_room, "less memory than decompressed_texture_size()"};

    std::memcpy(memory.data(), bytes.data(), plan->head_size);
    std::memcpy(memory.data(), &plan->header, sizeof plan->header);
    std::memcpy(memory.data() + sizeof plan->header, plan->plain.data(),
                plan->header.level_count * sizeof plan->plain[0]);
    std::byte* written = memory.data() + plan->head_size;
    for (std::uint32_t level = plan->header.level_count; level-- > 0;) {
        const format::ktx2::LevelEntry& coded = plan->coded[level];
        const auto size = static_cast<std::size_t>(coded.plain_size);
        std::byte* start = memory.data() + plan->plain[level].offset;
        std::fill(written, start, std::byte{0});
        if (ZSTD_decompress(start, size, bytes.data() + coded.offset, static_cast<std::size_t>(coded.size)) != size)
            return Error{ErrorCode::corrupt, "a compressed level is damaged", coded.offset};
        written = start + size;
    }
    return TextureFile::open(memory.first(plan->size));
}

}  // namespace kiln
