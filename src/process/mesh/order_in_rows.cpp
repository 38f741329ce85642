// Draws the fan round a vertex, then goes on to the neighbour with the fewest triangles left. That walk hugs what is
// drawn, and lays one row of triangles beside the last. Each new vertex is then a neighbour of the one before, which
// the vertex codec rewards, and each old vertex is numbered next to the old one before, which costs the index codec no
// byte. Linear time comes from the stack of Sander, Nehab and Barczak, "Fast Triangle Reordering", 2007.
#include "mesh/order_in_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/buffer.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline {
namespace {

class RowWalk {
public:
    RowWalk(std::span<const std::uint32_t> corners, std::size_t vertex_count, std::uint32_t* ordered)
        : corners_(corners),
          vertices_(vertex_count, {}),
          links_(corners.size() / 3 * 4),
          trail_(corners.size() / 3 * 2),
          out_(ordered) {
        for (std::size_t triangle = corners.size() / 3; triangle-- > 0;) {
            for (std::size_t k = 3; k-- > 0;) {
                Vertex& vertex = vertices_[corners[3 * triangle + k]];
                links_[4 * triangle + k] =
                    std::exchange(vertex.first_corner, static_cast<std::uint32_t>(4 * triangle + k));
                ++vertex.waiting;
            }
            links_[4 * triangle + 3] = 1;
        }
    }

    /// Draws all that is left of the vertex's connected part.
    void start_at(std::uint32_t centre) {
        while (centre != none) {
            const std::size_t ring = trail_size_;
            draw_fan(centre);
            centre = next_centre(ring);
        }
    }

private:
    struct Vertex {
        std::uint32_t first_corner = none;
        std::uint32_t waiting = 0;  ///< How many of its corners are still to be drawn.
        std::uint32_t used = 0;     ///< When it was last drawn, counted in triangles; 0 for never.
    };

    /// The edge of a triangle that is across from the fan's centre.
    struct Rim {
        std::uint32_t from, to;
    };

    /// Puts each edge after the one that leads to it.
    static void chain(Rim* first, Rim* last) {
        for (Rim* place = first; last - place > 1; ++place) {
            const auto starts = [&](const Rim& rim) {
                return std::ranges::find(place, last, rim.from, &Rim::to) == last;
            };
            Rim* next = place == first ? last : std::ranges::find(place, last, place[-1].to, &Rim::from);
            if (next == last) next = std::find_if(place, last, starts);
            if (next != last) std::swap(*place, *next);
        }
    }

    void draw_fan(std::uint32_t centre) {
        std::array<Rim, 16> rims;  // A larger fan is drawn in parts, which bounds the time of chaining.
        for (std::uint32_t corner = vertices_[centre].first_corner; corner != none;) {
            std::size_t count = 0;
            for (; corner != none && count < rims.size(); corner = links_[corner]) {
                const std::uint32_t* triangle = &corners_[std::size_t{corner / 4} * 3];
                rims[count] = {triangle[0x021 >> corner % 4 * 4 & 3],
                               triangle[0x102 >> corner % 4 * 4 & 3]};  // The next two.
                count += std::exchange(links_[corner | 3], 0);
            }
            if (count == 0) break;
            chain(rims.data(), rims.data() + count);
            if (vertices_[rims[count - 1].to].used > vertices_[rims[0].from].used)
                std::reverse(rims.data(), rims.data() + count);
            for (const Rim& rim : std::span(rims.data(), count)) {
                *out_++ = centre;
                ++time_;
                for (const std::uint32_t other : {rim.from, rim.to}) {
                    *out_++ = trail_[trail_size_++] = other;
                    --vertices_[other].waiting;
                    vertices_[other].used = time_;
                }
            }
        }
        vertices_[centre] = {};
    }

    /// The last fan's vertices are in the trail from `ring` on. Where they are all done, goes back along the trail.
    std::uint32_t next_centre(std::size_t ring) {
        std::uint64_t best = UINT64_MAX;
        for (std::size_t i = ring; i < trail_size_; ++i)  // With none waiting, the subtraction gives `none`.
            best = std::min(best, std::uint64_t{vertices_[trail_[i]].waiting - 1} << 32 | i);
        if (best >> 32 != none) return trail_[static_cast<std::uint32_t>(best)];
        while (trail_size_ > 0) {
            if (const std::uint32_t vertex = trail_[--trail_size_]; vertices_[vertex].waiting != 0) return vertex;
        }
        return none;
    }

    std::span<const std::uint32_t> corners_;
    Buffer<Vertex> vertices_;
    /// Four for each triangle: at each of its corners the vertex's next corner, then whether it is still to be drawn.
    Buffer<std::uint32_t> links_;
    Buffer<std::uint32_t> trail_;
    std::size_t trail_size_ = 0;
    std::uint32_t* out_;
    std::uint32_t time_ = 0;
};

}  // namespace

void order_in_rows(std::span<const std::uint32_t> given, std::size_t vertex_count, std::uint32_t* ordered) {
    RowWalk walk(given, vertex_count, ordered);
    for (std::uint32_t vertex = 0; vertex < vertex_count; ++vertex) walk.start_at(vertex);
}

}  // namespace kiln::offline
