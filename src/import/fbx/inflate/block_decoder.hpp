#pragma once

#include "fbx/inflate/block_codes.hpp"
#include "fbx/inflate/window.hpp"

namespace kiln::offline::deflate {

/// Decodes the literals and matches of a block into a window.
class BlockDecoder {
public:
    /// Returns false if the codes are not valid.
    bool assign(const CodeLengths& lengths);

    /// Decodes up to the block's end. Returns false if the stream is damaged.
    bool decode(BitCursor& cursor, Window& window) const;

private:
    /// A literal or a short match, as a copy within the window.
    struct Copy {
        std::uint8_t code_bits;  ///< The bits before the distance's extra bits.
        std::uint8_t length;
        std::int8_t if_match;      ///< All ones or zero.
        std::uint8_t least_extra;  ///< With less, the copy would overlap itself. Out of reach where there is no copy.
        std::uint16_t extra_mask;
        std::int16_t source;  ///< A literal's value, or minus a match's least distance.
    };
    enum class Token : std::uint8_t { played, block_end, invalid };

    void tabulate_literals();
    void tabulate_matches(const CodeLengths& lengths);
    void tabulate_distances(const CodeLengths& lengths, std::uint32_t length, std::uint32_t code, unsigned code_bits);
    template <std::size_t width>
    void play_copies(BitCursor& cursor, Window& window) const;
    Token play_any(BitCursor& cursor, Window& window) const;

    PrefixCode symbols_, distances_;
    /// Both by the next bits of the stream. The counts are apart because the next lookup waits only for those.
    std::array<std::uint8_t, 1 << PrefixCode::most_table_bits> bit_counts_;
    std::array<Copy, 1 << PrefixCode::most_table_bits> copies_;
    bool is_wide_;
};

}  // namespace kiln::offline::deflate
