// The fields of a BC6H block, apart from how its bits hold them.
#pragma once

#include "codecs/bptc.hpp"

namespace kiln::offline::bc6h {

inline unsigned index_bits(unsigned subsets) {
    return subsets == 1 ? 4 : 3;
}

struct Block {
    bptc::Partition partition;
    unsigned endpoint_bits = 0;
    std::array<std::array<int, 3>, 4> endpoints = {};  ///< Two for each subset.
    bptc::Indices indices = 0;
};

/// Writes an unsigned block's 16 bytes. Its endpoints may be in either order. Most modes store endpoints as short
/// differences from the first; returns false if no mode of this precision can. 10 bits for one subset always fit.
bool pack(Block block, char* bytes);

}  // namespace kiln::offline::bc6h
