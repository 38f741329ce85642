// The first corner at each position decides that position's vertex. Most other corners agree with it, which
// comparing their indices shows, so only the few on a seam are ever hashed.
#include <cstring>
#include <numeric>
#include <tuple>

#include "mesh/first_equal.hpp"
#include "mesh/gather.hpp"
#include "mesh/lower_to.hpp"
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

/// The items that are not their own first.
Buffer<std::uint32_t> repeats_in(const Buffer<std::uint32_t>& first) {
    return find_in_blocks(first.size(), [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& found) {
        for (std::size_t i = begin; i < end; ++i) {
            if (first[i] != i) found.push_back(static_cast<std::uint32_t>(i));
        }
    });
}

/// Parts equal positions again where an attribute that belongs to the positions differs.
void keep_different_apart(const RawMesh& mesh, std::span<const std::uint32_t> repeats, Buffer<std::uint32_t>& first) {
    const auto agree = [&](std::uint32_t a, std::uint32_t b) {
        bool same = first[a] == first[b];
        for_each_attribute(mesh, [&](const auto& attribute) {
            same = same && (!attribute.indices.empty() || attribute.values[a] == attribute.values[b]);
        });
        return same;
    };
    const Buffer<std::uint32_t> others =
        find_in_blocks(repeats.size(), [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& found) {
            for (const std::uint32_t i : repeats.subspan(begin, end - begin)) {
                if (!agree(i, first[i])) found.push_back(i);
            }
        });
    const auto hash = [&](std::size_t i) {
        std::uint64_t value = hash_in(0, first[others[i]]);
        for_each_attribute(mesh, [&](const auto& attribute) {
            if (attribute.indices.empty()) value = hash_in(value, attribute.values[others[i]]);
        });
        return value;
    };
    const Buffer<std::uint32_t> twins =
        first_equal(others.size(), hash, [&](std::uint32_t a, std::uint32_t b) { return agree(others[a], others[b]); });
    parallel_for(others.size(), [&](std::size_t i) { first[others[i]] = others[twins[i]]; });
}

/// Points corners at the first of each set of equal positions.
void merge_positions(RawMesh& mesh) {
    Buffer<std::uint32_t> first = is_deformed(mesh) ? first_equal_points(mesh) : first_equal_positions(mesh);
    const Buffer<std::uint32_t> repeats = repeats_in(first);
    if (repeats.empty()) return;
    if (is_deformed(mesh)) {  // Vertices must share their point even so, for blend shapes to shade them alike.
        for_each_attribute(mesh, [&](auto& attribute) {
            if (attribute.indices.empty()) attribute.indices = Buffer<std::uint32_t>::copy_of(mesh.corners);
        });
    } else {
        keep_different_apart(mesh, repeats, first);
    }
    parallel_for(mesh.corners.size(), [&](std::size_t i) { mesh.corners[i] = first[mesh.corners[i]]; });
}

/// The lowest corner at each position; corner 0 for a position that no face uses.
Buffer<std::uint32_t> first_corners(const RawMesh& mesh) {
    Buffer<std::uint32_t> first = filled(mesh.positions.size(), none);
    parallel_blocks(mesh.corners.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        const std::uint32_t* const positions = mesh.corners.data();
        std::uint32_t* const lowest = first.data();
        for (std::size_t i = begin; i < end; ++i) lower_to(lowest[positions[i]], static_cast<std::uint32_t>(i));
    });
    parallel_for(first.size(), [&](std::size_t i) { first[i] = first[i] == none ? 0 : first[i]; });
    return first;
}

template <class AnyMesh, class Visit>
void for_each_indexed(AnyMesh& mesh, const Visit& visit) {
    for_each_attribute(mesh, [&](auto& attribute) {
        if (!attribute.indices.empty()) visit(attribute);
    });
}

/// For each attribute that has indices, and for each vertex, the vertex's element of the attribute's values.
using Choices = std::vector<Buffer<std::uint32_t>>;

Choices choose_by_first_corners(const RawMesh& mesh) {
    Choices choices;
    Buffer<std::uint32_t> first;
    for_each_indexed(mesh, [&](const auto& attribute) {
        if (first.empty()) first = first_corners(mesh);
        choices.push_back(gather(attribute.indices, first));
    });
    return choices;
}

/// As a != b, but quicker where the two have the same bits.
template <class T>
bool differ(const T& a, const T& b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    return std::memcmp(&a, &b, sizeof(T)) != 0 && a != b;
}

/// The corners that differ from the choices for their position, in order.
Buffer<std::uint32_t> seam_corners(const RawMesh& mesh, const Choices& choices) {
    return find_in_blocks(mesh.corners.size(), [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& found) {
        Buffer<char> differs(end - begin, 0);
        auto next = choices.begin();
        for_each_indexed(mesh, [&](const auto& attribute) {
            const std::uint32_t* at_position = next++->data();
            const std::uint32_t* indices = &attribute.indices[begin];
            const std::uint32_t* positions = &mesh.corners[begin];
            const auto* values = attribute.values.data();
            char* const flags = differs.data();
            for (std::size_t i = 0, count = end - begin; i < count; ++i) {
                const std::uint32_t other = at_position[positions[i]];
                if (indices[i] != other && differ(values[indices[i]], values[other])) [[unlikely]]
                    flags[i] = 1;
            }
        });
        const std::string_view flags(differs.data(), differs.size());
        for (std::size_t i = flags.find(1); i != std::string_view::npos; i = flags.find(1, i)) {
            // In a mesh of flat faces most corners differ, so one search is followed by a plain scan.
            std::size_t count = found.size();
            found.resize(count + 32);
            for (const std::size_t last = std::min(i + 32, flags.size()); i < last; ++i) {
                found[count] = static_cast<std::uint32_t>(begin + i);
                count += static_cast<std::size_t>(flags[i]);
            }
            found.resize(count);
        }
    });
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

/// Gives each kind of seam corner a vertex after the positions, and adds its choices. Returns each one's position.
Buffer<std::uint32_t> split_seams(RawMesh& mesh, Choices& choices) {
    const Buffer<std::uint32_t> seams = seam_corners(mesh, choices);
    const Buffer<std::uint32_t> twins = first_equal_corners(mesh, seams);
    const Buffer<std::uint32_t> leaders =
        find_in_blocks(seams.size(), [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& found) {
            for (std::size_t i = begin; i < end; ++i) {
                if (twins[i] == i) found.push_back(seams[i]);
            }
        });
    auto next = choices.begin();
    for_each_indexed(mesh, [&](const auto& attribute) { append_gathered(*next++, attribute.indices, leaders); });
    Buffer<std::uint32_t> positions(leaders.size());
    parallel_for(leaders.size(), [&](std::size_t i) {
        positions[i] = std::exchange(mesh.corners[leaders[i]], static_cast<std::uint32_t>(mesh.positions.size() + i));
    });
    parallel_for(seams.size(), [&](std::size_t i) {
        if (twins[i] != i) mesh.corners[seams[i]] = mesh.corners[seams[twins[i]]];
    });
    return positions;
}

}  // namespace

WeldedMesh weld(RawMesh mesh) {
    if (mesh.corners.empty()) return {.name = std::move(mesh.name)};
    merge_positions(mesh);
    Choices choices = choose_by_first_corners(mesh);
    // Where every attribute belongs to the positions, as in a scan, each position is a vertex already.
    const Buffer<std::uint32_t> added_positions =
        choices.empty() ? Buffer<std::uint32_t>() : split_seams(mesh, choices);
    // Freeing the corners' indices first lets the vertices take their memory.
    auto next = choices.begin();
    for_each_indexed(mesh, [&](auto& attribute) { attribute.indices = std::move(*next++); });

    const auto stream_of = [&]<class T>(Attribute<T> attribute) {
        if (!attribute.indices.empty()) {
            attribute.values = gather(attribute.values, attribute.indices);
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
