// The first corner at each position decides that position's vertex. Most other corners agree with it, which
// comparing their indices shows, so only the few on a seam are ever hashed.
#include <atomic>
#include <numeric>
#include <tuple>

#include "mesh/first_equal.hpp"
#include "mesh/gather.hpp"
#include "process/passes.hpp"

namespace kiln::offline {
namespace {

Buffer<std::uint32_t> first_equal_positions(const RawMesh& mesh) {
    return first_equal(
        mesh.positions.size(), [&](std::size_t i) { return hash_in(0, mesh.positions[i]); },
        [&](std::uint32_t a, std::uint32_t b) { return mesh.positions[a] == mesh.positions[b]; });
}

/// Points that only touch at rest, as closed lips do, stay apart.
Buffer<std::uint32_t> first_equal_points(const RawMesh& mesh) {
    Buffer<std::uint32_t> moved;
    std::vector<std::tuple<const PointTarget*, glm::vec3, glm::vec3>> moves;
    for (const PointTarget& target : mesh.targets) {
        for (const PointDelta& delta : target.deltas) {
            moved.push_back(delta.index);
            moves.emplace_back(&target, delta.position, delta.normal);
        }
    }
    const Groups moves_of = group_by(moved, mesh.positions.size());
    const auto weights_of = [&](std::size_t i) {
        return mesh.weights.empty() ? std::span<const Influence>() : mesh.weights[i];
    };
    const auto hash = [&](std::size_t i) {
        std::uint64_t value = hash_in(0, mesh.positions[i]);
        for (const Influence& w : weights_of(i))
            value = hash_in(hash_in(value, w.joint), std::bit_cast<std::uint32_t>(w.weight));
        for (const std::uint32_t move : moves_of[i]) value = hash_in(value, std::get<1>(moves[move]));
        return value;
    };
    return first_equal(mesh.positions.size(), hash, [&](std::uint32_t a, std::uint32_t b) {
        return mesh.positions[a] == mesh.positions[b] && std::ranges::equal(weights_of(a), weights_of(b)) &&
               std::ranges::equal(moves_of[a], moves_of[b], [&](auto x, auto y) { return moves[x] == moves[y]; });
    });
}

bool is_deformed(const RawMesh& mesh) {
    return !mesh.weights.empty() || !mesh.targets.empty();
}

/// Points corners at the first of each set of equal positions.
void merge_positions(RawMesh& mesh) {
    const Buffer<std::uint32_t> first = is_deformed(mesh) ? first_equal_points(mesh) : first_equal_positions(mesh);
    std::uint32_t moved = 0;
    for (std::uint32_t i = 0; i < first.size(); ++i) moved |= first[i] ^ i;
    if (moved == 0) return;
    for_each_attribute(mesh, [&](auto& attribute) {
        if (attribute.indices.empty()) attribute.indices = Buffer<std::uint32_t>::copy_of(mesh.corners);
    });
    parallel_for(mesh.corners.size(), [&](std::size_t i) { mesh.corners[i] = first[mesh.corners[i]]; });
}

/// The lowest corner at each position; corner 0 for a position that no face uses.
Buffer<std::uint32_t> first_corners(const RawMesh& mesh) {
    Buffer<std::uint32_t> first(mesh.positions.size(), none);
    parallel_for(mesh.corners.size(), [&](std::size_t corner) {
        const std::atomic_ref<std::uint32_t> lowest(first[mesh.corners[corner]]);
        std::uint32_t seen = lowest.load(std::memory_order_relaxed);
        while (corner < seen &&
               !lowest.compare_exchange_weak(seen, static_cast<std::uint32_t>(corner), std::memory_order_relaxed)) {
        }
    });
    for (std::uint32_t& corner : first) corner = corner == none ? 0 : corner;
    return first;
}

template <class Visit>
void for_each_indexed(const RawMesh& mesh, const Visit& visit) {
    for_each_attribute(mesh, [&](auto& attribute) {
        if (!attribute.indices.empty()) visit(attribute);
    });
}

/// The corners that differ from the first one at their position, in order.
Buffer<std::uint32_t> seam_corners(const RawMesh& mesh, const Buffer<std::uint32_t>& first) {
    std::vector<Buffer<std::uint32_t>> chosen;
    for_each_indexed(mesh, [&](const auto& attribute) { chosen.push_back(gather(attribute.indices, first)); });

    std::vector<Buffer<std::uint32_t>> found(block_count(mesh.corners.size(), default_grain));
    parallel_blocks(mesh.corners.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        Buffer<char> differs(end - begin, 0);
        auto next = chosen.begin();
        for_each_indexed(mesh, [&](const auto& attribute) {
            const std::uint32_t* at_position = next++->data();
            const std::uint32_t* indices = &attribute.indices[begin];
            const std::uint32_t* positions = &mesh.corners[begin];
            const auto* values = attribute.values.data();
            for (std::size_t i = 0, count = end - begin; i < count; ++i) {
                const std::uint32_t other = at_position[positions[i]];
                if (indices[i] != other && values[indices[i]] != values[other]) [[unlikely]]
                    differs[i] = 1;
            }
        });
        const std::string_view flags(differs.data(), differs.size());
        Buffer<std::uint32_t> own;
        for (std::size_t i = flags.find(1); i != std::string_view::npos; i = flags.find(1, i + 1)) {
            own.push_back(static_cast<std::uint32_t>(begin + i));
        }
        found[begin / default_grain] = std::move(own);
    });
    Buffer<std::uint32_t> seams;
    for (const Buffer<std::uint32_t>& block : found) seams.append(block);
    return seams;
}

Buffer<std::uint32_t> first_equal_corners(const RawMesh& mesh, const Buffer<std::uint32_t>& corners) {
    const auto hash = [&](std::size_t i) {
        std::uint64_t value = hash_in(0, mesh.corners[corners[i]]);
        for_each_indexed(mesh, [&](const auto& a) { value = hash_in(value, a.values[a.indices[corners[i]]]); });
        return value;
    };
    const auto equal = [&](std::uint32_t i, std::uint32_t j) {
        bool same = mesh.corners[corners[i]] == mesh.corners[corners[j]];
        for_each_indexed(mesh, [&](const auto& a) {
            same = same && a.values[a.indices[corners[i]]] == a.values[a.indices[corners[j]]];
        });
        return same;
    };
    return first_equal(corners.size(), hash, equal);
}

}  // namespace

WeldedMesh weld(RawMesh mesh) {
    if (mesh.corners.empty()) return {.name = std::move(mesh.name)};
    merge_positions(mesh);
    // Where every attribute belongs to the positions, as in a scan, each position is a vertex already.
    bool any_indexed = false;
    for_each_indexed(mesh, [&](const auto&) { any_indexed = true; });
    Buffer<std::uint32_t> vertex_corners = any_indexed ? first_corners(mesh) : Buffer<std::uint32_t>();
    const Buffer<std::uint32_t> seams = any_indexed ? seam_corners(mesh, vertex_corners) : Buffer<std::uint32_t>();
    const Buffer<std::uint32_t> twins = first_equal_corners(mesh, seams);

    Buffer<std::uint32_t> added_positions;
    for (std::size_t i = 0; i < seams.size(); ++i) {
        std::uint32_t& vertex = mesh.corners[seams[i]];
        if (twins[i] == i) {
            added_positions.push_back(std::exchange(vertex, static_cast<std::uint32_t>(vertex_corners.size())));
            vertex_corners.push_back(seams[i]);
        } else {
            vertex = mesh.corners[seams[twins[i]]];
        }
    }
    const auto stream_of = [&]<class T>(Attribute<T> attribute) {
        if (!attribute.indices.empty()) {
            attribute.values = gather(attribute.values, gather(attribute.indices, vertex_corners));
        } else if (!attribute.empty()) {
            append_copies(attribute.values, added_positions);
        }
        return VertexStream<T>{std::move(attribute.name), std::move(attribute.values)};
    };
    WeldedMesh welded{.name = std::move(mesh.name)};
    if (is_deformed(mesh)) {
        welded.points.resize(mesh.positions.size());
        std::iota(welded.points.begin(), welded.points.end(), 0);
        welded.points.append(added_positions);
    }
    append_copies(mesh.positions, added_positions);
    welded.positions = std::move(mesh.positions);
    welded.normals = stream_of(std::move(mesh.normals));
    welded.tangents = stream_of(std::move(mesh.tangents));
    welded.tangent_uv_set = mesh.tangent_uv_set;
    for (auto& uvs : mesh.uv_sets) welded.uv_sets.push_back(stream_of(std::move(uvs)));
    for (auto& colors : mesh.color_sets) welded.color_sets.push_back(stream_of(std::move(colors)));
    welded.weights = std::move(mesh.weights);
    welded.targets = std::move(mesh.targets);
    welded.properties = std::move(mesh.properties);
    static_cast<Faces&>(welded) = std::move(mesh);
    return welded;
}

}  // namespace kiln::offline
