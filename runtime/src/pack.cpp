#include "kiln/pack.hpp"

#include <algorithm>

#include "format/pack.hpp"
#include "reader.hpp"
#include "shared/entry_names.hpp"
#include "shared/hash.hpp"

namespace kiln {
namespace format {
namespace {

/// The file's table must have been checked, and have a row.
const Block& last_block(const std::byte* file) {
    const std::uint32_t count = reinterpret_cast<const Header*>(file)->block_count;
    return array_at<Block>(file, {sizeof(Header), count}).back();
}

std::span<const std::byte> stored_bytes(const std::byte* file, const ContentRecord& content) {
    return {file + last_block(file).offset + content.offset, static_cast<std::size_t>(content.stored_size)};
}

void check_contents(Reader& reader, const Records<ContentRecord>& contents, std::uint64_t data_size) {
    std::uint64_t end = 0;
    for (const auto content : contents) {
        reader.check(content.offset % alignment == 0 && content.offset >= end && content.offset <= data_size &&
                         content.stored_size <= data_size - content.offset,
                     content.place, "an entry's bytes are misplaced");
        end = content.offset + content.stored_size;
        reader.check(content.codec <= ContentCodec::zstandard, content.place, "unknown codec", ErrorCode::unsupported);
        reader.check(content.codec == ContentCodec::copy ? content.size == content.stored_size
                                                         : content.size / max_zstandard_ratio < content.stored_size,
                     content.place, "an entry's sizes disagree");
    }
}

void check_entries(Reader& reader, const std::byte* file, const Records<EntryRecord>& entries, std::size_t contents) {
    std::string_view previous;
    std::uint64_t names_end = 0;  // Names that overlapped could make this check quadratic.
    for (const auto entry : entries) {
        reader.check_string(entry.name, entry.place);
        reader.check(entry.name.offset >= names_end, entry.place, "a string is misplaced");
        if (reader.error()) return;
        names_end = std::uint64_t{entry.name.offset} + entry.name.count;
        const std::string_view name = string_at(file, entry.name);
        reader.check(is_entry_name(name), entry.place, "an entry's name is not a plain relative path");
        reader.check(compare_entry_names(previous, name) < 0, entry.place, "the entries are out of order");
        reader.check(entry.content < contents, entry.place, "an entry's content is out of range");
        previous = name;
    }
}

}  // namespace
}  // namespace format

template <>
PackEntry List<PackEntry>::operator[](std::size_t index) const {
    const auto entry = format::read_record<format::EntryRecord>(records_, index);
    const auto content = format::read_record<format::ContentRecord>(extras_, entry.content);
    return {format::string_at(file_, entry.name), format::stored_bytes(file_, content), content.size,
            content.codec != format::ContentCodec::copy, content.hash};
}

Result<Pack> Pack::open(std::span<const std::byte> bytes) {
    using namespace format;
    Reader reader(bytes, Kind::pack, {entries_tag, contents_tag, pack_data_tag});
    if (reader.error()) return *reader.error();
    reader.check(reader.header().version > oldest_version && reader.header().block_count != 0 &&
                     last_block(bytes.data()).tag == pack_data_tag,
                 bytes.data() + sizeof(Header), "the pack does not end with its data");
    const auto entries = reader.records<EntryRecord>(entries_tag);
    const auto contents = reader.records<ContentRecord>(contents_tag);
    check_contents(reader, contents, reader.array<std::byte>(pack_data_tag).size());
    check_entries(reader, bytes.data(), entries, contents.size());
    if (reader.error()) return *reader.error();

    Pack pack;
    pack.bytes_ = bytes;
    pack.contents_ = contents;
    pack.entries_ = {bytes.data(), entries, contents};
    return pack;
}

std::optional<PackEntry> Pack::find(std::string_view name) const {
    for (std::size_t low = 0, high = entries_.size(); low < high;) {
        const std::size_t middle = low + (high - low) / 2;
        const PackEntry entry = entries_[middle];
        const int order = format::compare_entry_names(entry.name, name);
        if (order == 0) return entry;
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return std::nullopt;
}

Result<void> Pack::verify() const {
    using namespace format;
    const std::byte* file = bytes_.data();
    const std::byte* checked = file + last_block(file).offset;
    if (xxh64({file + hashed_from, checked}) != reinterpret_cast<const Header*>(file)->hash) {
        return Error{ErrorCode::corrupt, "the index does not match its hash", offsetof(Header, hash)};
    }
    const auto damage_at = [&](const std::byte* place, const char* message) {
        return Error{ErrorCode::corrupt, message, static_cast<std::uint64_t>(place - file)};
    };
    const auto check_padding = [&](const std::byte* end) -> Result<void> {
        const std::byte* stray = std::find_if(checked, end, [](std::byte byte) { return byte != std::byte{0}; });
        if (stray != end) return damage_at(stray, "the padding between entries is not zero");
        return {};
    };
    for (const auto content : Records<ContentRecord>{contents_}) {
        const std::span<const std::byte> stored = stored_bytes(file, content);
        if (const Result<void> padding = check_padding(stored.data()); !padding) return padding;
        checked = stored.data() + stored.size();
        if (xxh64(stored) == content.hash) continue;
        Error error = damage_at(stored.data(), "the content does not match its hash");
        for (const PackEntry& entry : entries_) {
            if (entry.stored.data() != stored.data() || entry.stored.size() != stored.size()) continue;
            error.file = entry.name;
            break;
        }
        return error;
    }
    return check_padding(file + bytes_.size());
}

}  // namespace kiln
