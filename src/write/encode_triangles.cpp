// The format is that of glTF's EXT_meshopt_compression, "Mode 1: triangles": a code for each triangle, further bytes
// for some, and a table. The library's own encoder uses one core, and does not tell how it has turned the triangles.
// Here pieces are coded in parallel, each without referring to the edges and vertices of the piece before.
#include "encode_triangles.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/parallel.hpp"

namespace kiln::offline {
namespace {

constexpr std::uint8_t index_codec_header = 0xE1;
/// The commonest codes for the second and third corners of a triangle that starts at a new vertex.
constexpr std::array<std::uint8_t, 16> common_pairs{0x00, 0x76, 0x87, 0x56, 0x67, 0x78, 0xA9, 0x86,
                                                    0x65, 0x89, 0x68, 0x98, 0x01, 0x69, 0x00, 0x00};

/// Stands for one of the decoder's queues. A key that another has displaced is forgotten, which only costs bytes.
class RecentKeys {
public:
    void push(std::uint64_t key) { entries_[slot_of(key)] = {key, ++time_}; }

    /// How many keys were pushed after this one; at least 16 if it is not among the last 16.
    std::uint32_t age_of(std::uint64_t key) const {
        const Entry& entry = entries_[slot_of(key)];
        return (time_ - entry.time) | (entry.key == key ? 0 : 16);
    }

private:
    struct Entry {
        std::uint64_t key = 0;
        std::uint32_t time = 0;
    };

    static std::size_t slot_of(std::uint64_t key) { return static_cast<std::size_t>(key * 0x9E3779B97F4A7C15 >> 55); }

    std::array<Entry, 512> entries_;
    std::uint32_t time_ = 16;
};

void append_difference(Buffer<char>& bytes, std::uint32_t index, std::uint32_t last) {
    const std::uint32_t difference = index - last;
    std::uint32_t rest = difference << 1 ^ (0U - (difference >> 31));
    for (; rest > 127; rest >>= 7) bytes.push_back(static_cast<char>(rest | 128));
    bytes.push_back(static_cast<char>(rest));
}

/// The further bytes of some triangles. The first index that is spelled out is a difference from the last such index of
/// the pieces before, so it is left to the joining, between `head` and `tail`.
struct TrianglePiece {
    std::uint32_t first_next = 0, next = 0;  ///< The new vertex that the decoder expects, before and after.
    std::optional<std::uint32_t> first_spelled = {};
    std::uint32_t last_spelled = 0;
    Buffer<char> head = {}, tail = {};
};

class TriangleCoder {
public:
    explicit TriangleCoder(std::uint32_t next) : piece_{next, next} {}

    /// Turns the triangle, and returns its code.
    template <class Index>
    std::uint32_t add(Index* corners) {
        const std::array<std::uint32_t, 5> v{corners[0], corners[1], corners[2], corners[0], corners[1]};
        const auto choice = [&](std::uint32_t k) {
            return std::min(edges_.age_of(edge(v[k], v[k + 1])), 15U) << 2 | k;
        };
        const std::uint32_t best = std::min(std::min(choice(0), choice(1)), choice(2)), age = best >> 2;
        const std::uint32_t next = piece_.next;
        const std::size_t turn = age < 15 ? best & 3 : v[0] == next ? 0 : v[1] == next ? 1 : v[2] == next ? 2 : 0;
        const std::uint32_t a = v[turn], b = v[turn + 1], c = v[turn + 2];
        corners[0] = static_cast<Index>(a);
        corners[1] = static_cast<Index>(b);
        corners[2] = static_cast<Index>(c);
        const std::uint32_t code = age < 15 ? age << 4 | code_third_corner(c) : code_all_corners(a, b, c);
        edges_.push(edge(c, b));
        edges_.push(edge(a, c));
        return code;
    }

    TrianglePiece finish() { return std::move(piece_); }

private:
    static constexpr std::uint32_t is_next = 0, before_last = 13, after_last = 14, is_spelled = 15;

    static std::uint64_t edge(std::uint32_t from, std::uint32_t to) { return std::uint64_t{from} << 32 | to; }

    Buffer<char>& bytes() { return piece_.first_spelled ? piece_.tail : piece_.head; }

    void spell(std::uint32_t vertex) {
        if (piece_.first_spelled) {
            append_difference(piece_.tail, vertex, piece_.last_spelled);
        } else {
            piece_.first_spelled = vertex;
        }
        piece_.last_spelled = vertex;
    }

    std::uint32_t code_third_corner(std::uint32_t vertex) {
        if (vertex == piece_.next) {
            vertices_.push(piece_.next++);
            return is_next;
        }
        if (const std::uint32_t age = vertices_.age_of(vertex); age >= 1 && age < before_last) return age;
        vertices_.push(vertex);
        if (const std::uint32_t step = vertex - piece_.last_spelled;
            piece_.first_spelled && (step == 1 || step == UINT32_MAX)) {
            piece_.last_spelled = vertex;
            return step == 1 ? after_last : before_last;
        }
        spell(vertex);
        return is_spelled;
    }

    /// If any corner is the next vertex, `a` must be: a spelled `a` before two new vertices would mean a restart.
    std::uint32_t code_all_corners(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        const auto code_of = [&](std::uint32_t vertex, std::uint32_t age) {
            if (vertex != piece_.next) return std::min(age + 1, is_spelled);
            ++piece_.next;
            return is_next;
        };
        const std::array corners{a, b, c};
        const std::array codes{code_of(a, is_spelled), code_of(b, vertices_.age_of(b)),
                               code_of(c, vertices_.age_of(c))};
        const std::uint32_t pair = codes[1] << 4 | codes[2];
        auto place = static_cast<std::uint32_t>(std::ranges::find(common_pairs, pair) - common_pairs.begin());
        if (codes[0] == is_spelled || place == common_pairs.size()) {
            place = codes[0] == is_spelled ? 15 : 14;
            bytes().push_back(static_cast<char>(pair));
        }
        for (std::size_t k = 0; k < 3; ++k) {
            if (codes[k] == is_spelled) spell(corners[k]);
            if (codes[k] == is_spelled || codes[k] == is_next) vertices_.push(corners[k]);
        }
        edges_.push(edge(b, a));
        return 0xF0 | place;
    }

    TrianglePiece piece_;
    RecentKeys edges_, vertices_;
};

template <class Index>
TrianglePiece encode_piece(std::span<Index> indices, std::uint32_t next, char* codes) {
    TriangleCoder coder(next);
    for (std::size_t i = 0; i < indices.size(); i += 3) *codes++ = static_cast<char>(coder.add(&indices[i]));
    return coder.finish();
}

template <class Index>
Buffer<char> encode_in_pieces(std::span<Index> indices) {
    constexpr std::size_t grain = 3 << 14;
    const std::size_t count = block_count(indices.size(), grain);
    const auto indices_of = [&](std::size_t i) {
        return indices.subspan(i * grain, std::min(grain, indices.size() - i * grain));
    };
    // Where vertices are numbered by first use, the next is the one after the greatest so far.
    std::vector<std::uint32_t> nexts(count + 1, 0);
    parallel_tasks(count, [&](std::size_t i) {
        Index greatest = 0;
        for (const Index index : indices_of(i)) greatest = std::max(greatest, index);
        nexts[i + 1] = greatest + 1U;
    });
    for (std::size_t i = 1; i < count; ++i) nexts[i] = std::max(nexts[i], nexts[i - 1]);

    Buffer<char> coded(1 + indices.size() / 3);
    coded[0] = static_cast<char>(index_codec_header);
    std::vector<TrianglePiece> pieces(count);
    const auto encode = [&](std::size_t i, std::uint32_t next) {
        pieces[i] = encode_piece(indices_of(i), next, &coded[1 + i * grain / 3]);
    };
    parallel_tasks(count, [&](std::size_t i) { encode(i, nexts[i]); });

    std::uint32_t next = 0, last_spelled = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const TrianglePiece& piece = pieces[i];
        if (piece.next != piece.first_next && piece.first_next != next) encode(i, next);  // The guess was wrong.
        next += piece.next - piece.first_next;
        coded.append(piece.head);
        if (!piece.first_spelled) continue;
        append_difference(coded, *piece.first_spelled, last_spelled);
        coded.append(piece.tail);
        last_spelled = piece.last_spelled;
    }
    for (const std::uint8_t pair : common_pairs) coded.push_back(static_cast<char>(pair));
    return coded;
}

}  // namespace

Buffer<char> encode_triangles(std::span<std::uint16_t> indices) {
    return encode_in_pieces(indices);
}

Buffer<char> encode_triangles(std::span<std::uint32_t> indices) {
    return encode_in_pieces(indices);
}

}  // namespace kiln::offline
