#pragma once

#include <cstring>

#include "format/ktx2.hpp"
#include "kiln/texture.hpp"

namespace kiln {

/// Checks one DDS or KTX2 file, and fills in its view.
class TextureReader {
public:
    explicit TextureReader(std::span<const std::byte> bytes) : bytes_(bytes) {}

    /// A file with Zstandard levels gets every check too, and only then fails with ErrorCode::compressed.
    Result<TextureFile> open();

    /// Copies a struct from the file, unless the file ends before the struct does.
    template <class T>
    bool read(std::uint64_t offset, T& value) const {
        if (!holds(offset, sizeof value)) return false;
        std::memcpy(&value, bytes_.data() + offset, sizeof value);
        return true;
    }

private:
    bool holds(std::uint64_t offset, std::uint64_t size) const {
        return offset <= bytes_.size() && size <= bytes_.size() - offset;
    }

    Result<void> read_dds();
    Result<void> read_ktx2();
    Result<void> read_ktx2_keys(const format::ktx2::Header& header);
    Result<void> read_ktx2_levels(const format::ktx2::Header& header);
    Result<void> set_shape(std::uint32_t width, std::uint32_t height, std::uint32_t levels, std::uint64_t offset);
    void set_notes(std::uint64_t key, float rms_error, float peak_error);
    std::uint64_t face_size(std::uint32_t level) const;

    std::span<const std::byte> bytes_;
    TextureFile file_;
};

}  // namespace kiln
