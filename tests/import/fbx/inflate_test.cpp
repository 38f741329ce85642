#include "fbx/inflate/inflate.hpp"

#include <gtest/gtest.h>
#include <libdeflate.h>

#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace kiln::offline {
namespace {

std::string deflated(std::string_view bytes, int level) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(level), libdeflate_free_compressor);
    std::string stream(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
    stream.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), stream.data(), stream.size()));
    return stream;
}

std::optional<std::string> inflated_by_libdeflate(std::string_view stream, std::size_t size) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    std::string bytes(size, '\0');
    if (libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(), bytes.data(), size, nullptr) !=
        LIBDEFLATE_SUCCESS) {
        return std::nullopt;
    }
    return bytes;
}

std::optional<std::string> inflated(std::string_view stream, std::size_t size) {
    const std::vector<char> exact(stream.begin(), stream.end());  // So that a sanitizer sees a read past the end.
    std::string bytes;
    const bool is_valid = inflate_in_pieces({exact.data(), exact.size()}, size, [&](std::string_view piece) {
        EXPECT_EQ(bytes.size() % piece_multiple, 0U);
        bytes += piece;
    });
    EXPECT_LE(bytes.size(), size);
    return is_valid ? std::optional(bytes) : std::nullopt;
}

/// Arrays as FBX holds them, and the extremes of what Deflate can meet.
std::vector<std::string> sample_arrays(std::size_t size) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    std::vector<std::string> arrays;
    const auto add = [&](const auto& element) {
        std::string& bytes = arrays.emplace_back();
        for (std::size_t i = 0; bytes.size() < size; ++i) {
            const auto value = element(i);
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        }
        bytes.resize(size);
    };
    const auto coordinate = [](std::size_t i) { return double{static_cast<float>(std::sin(static_cast<double>(i)))}; };
    add(coordinate);
    add([&](std::size_t i) { return coordinate(i % 3 + 3 * (i / 18 + i / 3 * 7 % 5)); });
    add([&](std::size_t i) { return static_cast<std::uint32_t>(i / 6 + random() % 3 * 500); });
    add([&](std::size_t) { return static_cast<std::uint32_t>(random()); });
    add([](std::size_t) { return '\0'; });
    add([&](std::size_t) {
        return static_cast<char>(std::countr_zero(random()) * 8 + static_cast<int>(random() % 8));
    });
    add([](std::size_t i) { return static_cast<char>(i % (1 + i / 300 % 40) + i / 300); });
    add([&](std::size_t i) { return coordinate(i % 4090); });
    return arrays;
}

TEST(FbxInflate, GivesBackWhatLibdeflateCompressed) {
    for (const std::size_t size : {0U, 1U, 40U, 700U, 5000U, 196608U, 400000U}) {
        std::size_t kind = 0;
        for (const std::string& bytes : sample_arrays(size)) {
            for (const int level : {0, 1, 6}) {
                const std::string stream = deflated(bytes, level);
                EXPECT_TRUE(inflated(stream, size) == bytes) << size << " of " << kind << " at " << level;
                EXPECT_FALSE(inflated(stream, size + 1));
                EXPECT_FALSE(size > 0 && inflated(stream, size - 1));
                if (size <= 5000) test::keep_as_seed("inflate", stream.substr(2));
            }
            ++kind;
        }
    }
}

TEST(FbxInflate, JudgesDamageAsLibdeflateDoes) {
    constexpr std::size_t size = 600;
    for (const std::string& bytes : sample_arrays(size)) {
        const std::string stream = deflated(bytes, 6);
        for (std::size_t at = 0; at < stream.size(); ++at) {
            ASSERT_FALSE(inflated(stream.substr(0, at), size)) << at;
            std::string damaged = stream;
            damaged[at] = static_cast<char>(damaged[at] ^ 1 << at * 3 % 8);
            ASSERT_TRUE(inflated(damaged, size) == inflated_by_libdeflate(damaged, size)) << at;
        }
    }
}

/// Writes a last block by hand.
class BlockWriter {
public:
    explicit BlockWriter(unsigned type) { number(0x0178, 16).number(1, 1).number(type, 2); }

    BlockWriter& number(unsigned value, unsigned count) {
        for (unsigned i = 0; i < count; ++i, ++bit_count_) {
            if (bit_count_ % 8 == 0) stream_ += '\0';
            stream_.back() = static_cast<char>(stream_.back() | static_cast<int>((value >> i & 1) << bit_count_ % 8));
        }
        return *this;
    }
    BlockWriter& codeword(unsigned value, unsigned count) {
        while (count-- > 0) number(value >> count, 1);
        return *this;
    }
    /// The header of a dynamic block, in which 'a', the block's end and a length of 3 have these codeword lengths.
    BlockWriter& codes(unsigned literal, unsigned end, unsigned match, const std::vector<unsigned>& distances) {
        number(1, 5).number(static_cast<unsigned>(distances.size()) - 1, 5).number(15, 4).number(0, 9);
        for (int i = 0; i < 16; ++i) number(4, 3);
        for (unsigned symbol = 0; symbol < 256; ++symbol) codeword(symbol == 'a' ? literal : 0, 4);
        codeword(end, 4).codeword(match, 4);
        for (const unsigned length : distances) codeword(length, 4);
        return *this;
    }
    /// Whether the stream, with the checksum of these bytes, gives them. Spare bytes let the fast loop read all of it.
    bool gives(const std::string& bytes) const {
        std::string stream = stream_;
        const std::uint32_t checksum = libdeflate_adler32(1, bytes.data(), bytes.size());
        for (int shift = 24; shift >= 0; shift -= 8) stream += static_cast<char>(checksum >> shift);
        const bool does = inflated(stream, bytes.size()) == bytes;
        EXPECT_EQ(inflated(stream + std::string(32, '\0'), bytes.size()) == bytes, does);
        EXPECT_EQ(inflated_by_libdeflate(stream, bytes.size()) == bytes, does);
        return does;
    }

private:
    std::string stream_;
    unsigned bit_count_ = 0;
};

TEST(FbxInflate, ACodeIsCompleteOrHasAtMostOneSymbol) {
    EXPECT_TRUE(BlockWriter(2).codes(1, 1, 0, {0}).codeword(0b001, 3).gives("aa"));
    EXPECT_TRUE(BlockWriter(2).codes(0, 1, 0, {0}).codeword(0, 1).gives(""));
    EXPECT_TRUE(BlockWriter(2).codes(1, 2, 2, {1}).codeword(0b0'11'0'10, 6).gives("aaaa"));
    EXPECT_FALSE(BlockWriter(2).codes(1, 2, 0, {0}).codeword(0b0'10, 3).gives("a"));
    EXPECT_FALSE(BlockWriter(2).codes(1, 1, 1, {0}).codeword(0b0'1, 2).gives("a"));
    EXPECT_FALSE(BlockWriter(3).gives(""));
}

TEST(FbxInflate, AMatchCannotReachBeforeTheStart) {
    const auto match_after_three = [](unsigned distance_code) {
        return BlockWriter(2)
            .codes(1, 2, 2, {0, 0, 1, 1})
            .codeword(0b000'11, 5)
            .codeword(distance_code, 1)
            .codeword(2, 2);
    };
    EXPECT_TRUE(match_after_three(0).gives("aaaaaa"));
    // What lies before the window's start would pass for this.
    EXPECT_FALSE(match_after_three(1).gives("aaa\xFF" + std::string("aa")));
}

TEST(FbxInflate, TheFarthestMatchReachesAcrossPieces) {
    BlockWriter block(1);
    std::string bytes;
    for (unsigned i = 0; i < 32768; ++i) {
        block.codeword(0x30 + i % 139, 8);
        bytes += static_cast<char>(i % 139);
    }
    for (int match = 0; match < 1500; ++match) {
        block.codeword(0xC5, 8).codeword(29, 5).number(8191, 13);
        bytes += bytes.substr(bytes.size() - 32768, 258);
    }
    EXPECT_TRUE(block.codeword(0, 7).gives(bytes));
}

}  // namespace
}  // namespace kiln::offline
