#include "write/write_pack_index.hpp"

#include <cstring>

#include "container.hpp"

namespace kiln::offline {

Buffer<char> write_pack_index(std::span<const IndexedName> names, std::span<const format::ContentRecord> contents) {
    Container index(format::Kind::pack, Space::d3d, 1, [&](Container& file) {
        for (const IndexedName& entry : names) {
            file.add(format::entries_tag, format::EntryRecord{file.add_string(entry.name), entry.content});
        }
        file.add_all(format::contents_tag, contents);
        file.reserve(format::pack_data_tag, 0);
    });

    // The data is not in memory, so the header and the table's last row get its size here.
    format::Header header{};
    std::memcpy(&header, index.at(0), sizeof header);
    const std::uint64_t data_size = contents.empty() ? 0 : contents.back().offset + contents.back().stored_size;
    header.file_size += data_size;
    std::memcpy(index.at(0), &header, sizeof header);
    const std::size_t last_row = sizeof header + (header.block_count - 1) * sizeof(format::Block);
    std::memcpy(index.at(last_row + offsetof(format::Block, size)), &data_size, sizeof data_size);
    return index.finish();
}

}  // namespace kiln::offline
