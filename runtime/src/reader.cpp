#include "reader.hpp"

#include <algorithm>

#include "format/compressed.hpp"
#include "kiln/pack.hpp"
#include "shared/hash.hpp"
#include "shared/utf8.hpp"

namespace kiln::format {
namespace {

Result<Header> read_header(std::span<const std::byte> bytes) {
    if (!bytes.empty() && std::memcmp(bytes.data(), magic.data(), std::min(bytes.size(), magic.size())) != 0) {
        return Error{ErrorCode::not_cooked, "not a cooked file", 0};
    }
    Header header{};
    if (bytes.size() < sizeof header) return Error{ErrorCode::truncated, "the file is cut short", bytes.size()};
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.version < oldest_version || header.version > version) {
        return Error{ErrorCode::unsupported, "unknown format version", offsetof(Header, version)};
    }
    if (bytes.size() < header.file_size) return Error{ErrorCode::truncated, "the file is cut short", bytes.size()};
    if (bytes.size() > header.file_size) {
        return Error{ErrorCode::corrupt, "the file is longer than its header says", header.file_size};
    }
    return header;
}

}  // namespace

Reader::Reader(std::span<const std::byte> bytes, Kind kind, std::initializer_list<Tag> known) : bytes_(bytes) {
    const Result<Header> header = read_header(bytes);
    if (!header) {
        error_ = header.error();
        return;
    }
    header_ = *header;
    const std::byte* start = bytes.data();
    check(reinterpret_cast<std::uintptr_t>(start) % 8 == 0, start, "the bytes are not aligned to 8",
          ErrorCode::misaligned);
    check(header_.kind == kind, start + offsetof(Header, kind), "a cooked file of another kind", ErrorCode::wrong_kind);
    check(header_.space <= Space::opengl, start + offsetof(Header, space), "unknown space", ErrorCode::unsupported);
    const std::byte* unit = start + offsetof(Header, metres_per_unit);
    check_finite(header_.metres_per_unit, unit);
    check(header_.metres_per_unit > 0, unit, "the unit is not a positive number");
    check(header_.block_count <= max_blocks && sizeof(Header) + header_.block_count * sizeof(Block) <= bytes.size(),
          start + offsetof(Header, block_count), "the block table does not fit");
    if (error_) return;

    check_table(known);
    strings_ = array<std::byte>(strings_tag);
    check(is_utf8({reinterpret_cast<const char*>(strings_.data()), strings_.size()}), strings_.data(),
          "the strings are not UTF-8");
}

void Reader::check_table(std::initializer_list<Tag> known) {
    const auto blocks = array_at<Block>(bytes_.data(), {sizeof(Header), header_.block_count});
    std::uint64_t end = sizeof(Header) + blocks.size_bytes();
    for (const Block& block : blocks) {
        check(block.offset % alignment == 0 && block.offset >= end && block.offset <= bytes_.size() &&
                  block.size <= bytes_.size() - block.offset,
              &block, "a block is misplaced");
        end = block.offset + block.size;
        check(std::none_of(blocks.data(), &block, [&](const Block& other) { return other.tag == block.tag; }), &block,
              "a block appears twice");
        check((block.record_size == 0) == (header_.version == 1), &block, "a block's record size is wrong");
        const bool understood =
            block.tag == strings_tag || std::find(known.begin(), known.end(), block.tag) != known.end();
        check(understood || (block.tag != segments_tag && block.tag != coded_tag), &block,
              "the model is compressed: link kiln::decompress, and open it with kiln::decompress()",
              ErrorCode::compressed);
        check(understood || (block.flags & block_required) == 0, &block, "the file needs a newer runtime",
              ErrorCode::unsupported);
    }
    if (!error_) blocks_ = blocks;
}

void Reader::fail(const void* place, const char* message, ErrorCode code) {
    if (!error_) error_ = Error{code, message, offset_of(place)};
}

void Reader::check_string(Range range, const void* place) {
    if (range.offset == 0 && range.count == 0) return;
    const std::uint64_t first = std::uint64_t{range.offset} - offset_of(strings_.data());
    const bool inside = first < strings_.size() && range.count < strings_.size() - first;
    const auto at = [&](std::uint64_t i) { return static_cast<unsigned>(strings_[static_cast<std::size_t>(i)]); };
    check(inside && at(first + range.count) == 0 && (at(first) & 0xC0) != 0x80, place, "a string is misplaced");
}

const Block* Reader::find_block(Tag tag) const {
    for (const Block& block : blocks_) {
        if (block.tag == tag) return &block;
    }
    return nullptr;
}

RecordSpan Reader::record_block(Tag tag) {
    const RecordSpan none{bytes_.data(), 0, 4};
    const Block* block = find_block(tag);
    if (block == nullptr) return none;
    const std::uint32_t record_size = record_size_of(*block);
    if (!check(record_size != 0 && record_size % 4 == 0, block, "a block's record size is wrong") ||
        !check(block->offset + block->size <= UINT32_MAX, block, "a block is misplaced")) {
        return none;
    }
    const auto size = static_cast<std::uint32_t>(block->size);
    if (!check(size % record_size == 0, block, "a block does not hold whole records")) return none;
    return {bytes_.data() + block->offset, size / record_size, record_size};
}

std::span<const std::byte> Reader::array_block(Tag tag, std::size_t element_size) {
    const Block* block = find_block(tag);
    if (block == nullptr ||
        !check(block->record_size == 0 || block->record_size == element_size, block,
               "a block's record size is wrong") ||
        !check(block->size % element_size == 0, block, "a block does not hold whole records")) {
        return bytes_.first(0);
    }
    return bytes_.subspan(static_cast<std::size_t>(block->offset), static_cast<std::size_t>(block->size));
}

}  // namespace kiln::format

namespace kiln {

Result<void> verify(std::span<const std::byte> bytes) {
    const Result<format::Header> header = format::read_header(bytes);
    if (!header) return header.error();
    if (header->kind == format::Kind::pack) {
        const Result<Pack> pack = Pack::open(bytes);
        return pack ? pack->verify() : pack.error();
    }
    if (format::xxh64(bytes.subspan(format::hashed_from)) != header->hash) {
        return Error{ErrorCode::corrupt, "the content does not match its hash", offsetof(format::Header, hash)};
    }
    return {};
}

}  // namespace kiln
