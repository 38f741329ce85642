#pragma once

#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

// These need <cstdio> before them, and each other in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "texture/pixels.hpp"

namespace kiln::offline {

/// libjpeg holds all the coefficients of a progressive file, at 2 bytes for each sample, before it writes a pixel.
/// This stands in for its arrays of them, and keeps as many as fit in the image's own buffer, ahead of the rows that
/// have been written. Its functions must not throw into libjpeg, so all memory is taken here.
class JpegCoefficients {
public:
    JpegCoefficients(const jpeg_decompress_struct& jpeg, Pixels& pixels)
        : arrays_(static_cast<std::size_t>(jpeg.num_components)) {
        // A band is one row of MCUs. libjpeg smooths a band with blocks from as far as two bands above it.
        constexpr std::size_t bands_ahead = 4;
        const auto whole = [](JDIMENSION blocks, int factor) {
            return (blocks + static_cast<std::size_t>(factor) - 1) / static_cast<std::size_t>(factor);
        };
        const std::size_t band_size = DCTSIZE * static_cast<std::size_t>(jpeg.max_v_samp_factor) * pixels.width;
        std::size_t used = 0;  // In texels.
        for (std::size_t band = 0; band < jpeg.total_iMCU_rows; ++band) {
            used = std::max(used, (band + bands_ahead) * band_size);
            for (std::size_t i = 0; i < arrays_.size(); ++i) {
                const jpeg_component_info& component = jpeg.comp_info[i];
                Array& array = arrays_[i];
                array.row_size = whole(component.width_in_blocks, component.h_samp_factor) *
                                 static_cast<std::size_t>(component.h_samp_factor) * sizeof(JBLOCK);
                const std::size_t size = (array.row_size + alignment) / sizeof(Texel);
                for (int row = 0; row < component.v_samp_factor; ++row, used += size) {
                    Texel* room =
                        used + size <= pixels.rgba.size() ? &pixels.rgba[used] : overflow_.emplace_back(size).data();
                    array.rows.push_back(aligned(room, array.row_size));
                }
            }
        }
    }

    /// libjpeg asks for each component's array in turn.
    jvirt_barray_ptr next_array() { return reinterpret_cast<jvirt_barray_ptr>(&arrays_[given_++]); }

    /// Rows are zeroed as they are first reached, so that a file which is cut short touches little memory.
    static JBLOCKARRAY access(j_common_ptr jpeg, jvirt_barray_ptr handle, JDIMENSION first, JDIMENSION count,
                              boolean /*writes*/) {
        Array& array = *reinterpret_cast<Array*>(handle);
        if (first + count > array.rows.size()) ERREXIT(jpeg, JERR_BAD_VIRTUAL_ACCESS);
        for (; array.zeroed < first + count; ++array.zeroed) std::memset(array.rows[array.zeroed], 0, array.row_size);
        return array.rows.data() + first;
    }

private:
    struct Array {
        std::vector<JBLOCKROW> rows;
        std::size_t row_size = 0;
        std::size_t zeroed = 0;
    };

    static constexpr std::size_t alignment = 32;  ///< For libjpeg's vector code.

    static JBLOCKROW aligned(void* room, std::size_t size) {
        std::size_t space = size + alignment;
        return static_cast<JBLOCKROW>(std::align(alignment, size, room, space));
    }

    std::vector<Array> arrays_;
    std::vector<Buffer<Texel>> overflow_;
    std::size_t given_ = 0;
};

}  // namespace kiln::offline
