// Sander, Nehab and Barczak, "Fast Triangle Reordering for Vertex Locality and Reduced Overdraw" (2007): draw the whole
// fan round a vertex, then go on to the oldest of its neighbours that will still be cached after its own fan.
#include "mesh/tipsify.hpp"

#include "scene/mesh.hpp"

namespace kiln::offline {

void Tipsifier::link_corners(std::span<const std::uint32_t> corners, std::size_t vertex_count) {
    vertices_.clear();
    vertices_.resize(vertex_count);
    std::fill(vertices_.begin(), vertices_.end(), Vertex{0, 0, none});
    links_.clear();
    links_.resize(corners.size() / 3 * 4);
    Vertex* const vertices = vertices_.data();
    std::uint32_t* const links = links_.data();
    for (std::size_t triangle = corners.size() / 3; triangle-- > 0;) {  // Backwards, so that each list ascends.
        const auto link = [&](Vertex& vertex, std::size_t corner) {
            ++vertex.live;
            links[corner] = std::exchange(vertex.first, static_cast<std::uint32_t>(corner));
        };
        const std::uint32_t a = corners[3 * triangle], b = corners[3 * triangle + 1], c = corners[3 * triangle + 2];
        link(vertices[c], 4 * triangle + 2);
        link(vertices[b], 4 * triangle + 1);
        link(vertices[a], 4 * triangle);
        links[4 * triangle + 3] = 1;
    }
}

void Tipsifier::order(std::span<const std::uint32_t> corners, std::size_t vertex_count) {
    constexpr std::uint32_t cache_size = 16;
    const std::size_t count = corners.size() / 3;
    link_corners(corners, vertex_count);
    const auto room_in = [](Buffer<std::uint32_t>& buffer, std::size_t size) {
        buffer.clear();
        buffer.resize(size);
        return buffer.data();
    };
    Vertex* const vertices = vertices_.data();
    std::uint32_t* const links = links_.data();
    std::uint32_t* const ring = room_in(ring_, 2 * count);
    std::uint32_t* recent = room_in(recent_, 3 * count);
    std::uint32_t* drawn = room_in(triangles_, count);
    std::uint32_t* first_use = room_in(first_uses_, vertex_count + 1);
    std::uint32_t time = cache_size + 1;

    const auto use = [&](std::uint32_t index) {
        Vertex& vertex = vertices[index];
        if (time - vertex.loaded <= cache_size) return;
        *recent++ = *first_use = index;
        first_use += std::exchange(vertex.loaded, time++) == 0 ? 1 : 0;
    };
    // Leaves the two other vertices of each of the fan's triangles in `ring`, and returns their end.
    const auto draw_fan = [&](std::uint32_t centre) {
        std::uint32_t* end = ring;
        for (std::size_t corner = vertices[centre].first; corner != none; corner = links[corner]) {
            if (links[corner | 3] == 0) continue;
            links[corner | 3] = 0;
            const std::uint32_t* triangle = &corners[corner / 4 * 3];
            *drawn++ = static_cast<std::uint32_t>(corner / 4);
            *end++ = triangle[corner % 4 == 0 ? 1 : 0];
            *end++ = triangle[corner % 4 == 2 ? 1 : 2];
        }
        use(centre);
        for (const std::uint32_t* pair = ring; pair != end; pair += 2) {
            for (const std::uint32_t other : {pair[0], pair[1]}) {
                --vertices[other].live;
                use(other);
            }
        }
        vertices[centre].live = 0;
        return end;
    };
    const auto next_centre = [&](const std::uint32_t* end) {
        std::uint32_t best = none, best_rank = 0;
        for (const std::uint32_t* pair = ring; pair != end; pair += 2) {
            for (const std::uint32_t other : {pair[0], pair[1]}) {
                const Vertex& vertex = vertices[other];
                if (vertex.live == 0) continue;
                const std::uint32_t age = time - vertex.loaded;
                const std::uint32_t rank = age + 2 * vertex.live <= cache_size ? age + 1 : 1;
                if (rank > best_rank) {
                    best_rank = rank;
                    best = other;
                }
            }
        }
        while (best == none && recent != recent_.data()) {
            if (vertices[*--recent].live != 0) best = *recent;
        }
        return best;
    };

    for (std::size_t triangle = 0; drawn != triangles_.end(); ++triangle) {
        if (links[4 * triangle + 3] == 0) continue;
        // This triangle heads its first vertex's fan, so using a centre before its ring keeps the order of first use.
        for (std::uint32_t centre = corners[3 * triangle]; centre != none;) centre = next_centre(draw_fan(centre));
    }
    first_uses_.resize(static_cast<std::size_t>(first_use - first_uses_.data()));
}

}  // namespace kiln::offline
