// A large mesh is cut into patches of neighbouring triangles, which are ordered independently: they fit the processor's
// cache and run in parallel, and the vertices on their borders cost a few per cent more cache misses.
#include <meshoptimizer.h>

#include <cstring>

#include "mesh/gather.hpp"
#include "mesh/lower_to.hpp"
#include "mesh/patches.hpp"
#include "mesh/tipsify.hpp"
#include "mesh/vertices.hpp"
#include "process/passes.hpp"
#include "skin/deformers.hpp"

namespace kiln::offline {
namespace {

/// Orders the triangles of one patch after another, for a GPU's cache.
class CacheOrderer {
public:
    explicit CacheOrderer(std::size_t vertex_count) : places_(vertex_count / page_size + 1, none) {}

    /// Writes the `given` corners to `ordered`, and returns their vertices in order of first use.
    Buffer<std::uint32_t> order(std::span<const std::uint32_t> given, std::uint32_t* ordered) {
        number_locally(given);
        tipsifier_.order(local_, pages_.size() * page_size);
        for (const std::size_t triangle : tipsifier_.triangles()) {
            std::memcpy(ordered, &given[3 * triangle], 3 * sizeof(std::uint32_t));
            ordered += 3;
        }
        auto vertices = Buffer<std::uint32_t>::copy_of(tipsifier_.vertices());
        for (std::uint32_t& vertex : vertices) vertex = pages_[vertex / page_size] * page_size + vertex % page_size;
        return vertices;
    }

private:
    static constexpr std::uint32_t page_size = 16;

    /// Unlike Renumbering, this numbers whole pages of vertices. That leaves gaps, but takes one look-up for a corner.
    void number_locally(std::span<const std::uint32_t> given) {
        for (const std::uint32_t page : pages_) places_[page] = none;
        local_.clear();
        local_.resize(given.size());
        pages_.clear();
        pages_.resize(given.size());
        std::uint32_t page_count = 0;
        for (std::size_t i = 0; i < given.size(); ++i) {
            const std::uint32_t vertex = given[i];
            std::uint32_t& place = places_[vertex / page_size];
            if (place == none) [[unlikely]] {
                place = page_count * page_size;
                pages_[page_count++] = vertex / page_size;
            }
            local_[i] = place + vertex % page_size;
        }
        pages_.resize(page_count);
    }

    Buffer<std::uint32_t> places_;  ///< For each page of the mesh's vertices, its first local number.
    Buffer<std::uint32_t> pages_;   ///< The pages that have one.
    Buffer<std::uint32_t> local_;
    Tipsifier tipsifier_;
};

/// As CacheOrderer, but in strips, which compress better.
class StripOrderer {
public:
    explicit StripOrderer(std::size_t vertex_count) : local_(vertex_count) {}

    Buffer<std::uint32_t> order(std::span<std::uint32_t> given, std::uint32_t* ordered) {
        local_.clear();
        local_.apply(given);
        Buffer<std::uint32_t> vertices(local_.seen().size());
        meshopt_optimizeVertexCacheStrip(ordered, given.data(), given.size(), vertices.size());
        meshopt_optimizeVertexFetch(vertices.data(), ordered, given.size(), local_.seen().data(), vertices.size(),
                                    sizeof(std::uint32_t));
        for (std::uint32_t& corner : std::span(ordered, given.size())) corner = vertices[corner];
        return vertices;
    }

private:
    Renumbering local_;
};

/// The triangles of one slot in one patch.
struct Batch {
    std::span<const std::uint32_t> triangles;
    std::uint32_t slot = 0;
    std::uint32_t first_corner = 0;
    std::uint32_t first_vertex = 0;
    Buffer<std::uint32_t> vertices = {};  ///< In order of first use; later just those that no earlier batch uses.
    Buffer<std::uint32_t> borrowed = {};  ///< The others.
    Box bounds = {};

    std::uint32_t corner_count() const { return static_cast<std::uint32_t>(3 * triangles.size()); }
};

/// A mesh's batches in their stored order, without the slots whose triangles are all degenerate.
class Batches {
public:
    explicit Batches(const WeldedMesh& mesh) : patches_(cut_into_patches(mesh)) {
        const auto is_drawable = [&](std::size_t triangle) {
            const std::uint32_t* v = &mesh.corners[3 * triangle];
            return v[0] != v[1] && v[1] != v[2] && v[2] != v[0];
        };
        const Groups& groups = patches_.triangles;
        const std::size_t per_slot = patches_.per_slot;
        for (std::size_t first = 0; first < groups.size(); first += per_slot) {
            const std::uint32_t* members = groups.members.data();
            if (std::none_of(members + groups.starts[first], members + groups.starts[first + per_slot], is_drawable))
                continue;
            for (std::size_t i = first; i < first + per_slot; ++i) {
                if (!groups[i].empty()) add(groups[i], static_cast<std::uint32_t>(first / per_slot));
            }
        }
        runs_.push_back(list_.size());
    }

    std::span<Batch> all() { return list_; }
    std::size_t corner_count() const { return corner_count_; }

    /// Calls visit(batches) in parallel, for runs that together hold all batches.
    template <class Visit>
    void for_each_run(const Visit& visit) {
        parallel_tasks(runs_.size() - 1,
                       [&](std::size_t run) { visit(all().subspan(runs_[run], runs_[run + 1] - runs_[run])); });
    }

    template <class Visit>
    void for_each(const Visit& visit) {
        for_each_run([&](std::span<Batch> run) { std::for_each(run.begin(), run.end(), visit); });
    }

private:
    void add(std::span<const std::uint32_t> triangles, std::uint32_t slot) {
        // Each run sets up a table for the whole mesh, so their number is limited.
        const std::size_t least = 3 * std::max(patch_triangles / 2, patches_.triangles.members.size() / 256);
        if (runs_.empty() || corner_count_ - list_[runs_.back()].first_corner >= least) runs_.push_back(list_.size());
        list_.push_back({triangles, slot, corner_count_});
        corner_count_ += list_.back().corner_count();
    }

    Patches patches_;
    std::vector<Batch> list_;
    std::vector<std::size_t> runs_;
    std::uint32_t corner_count_ = 0;
};

/// Puts the mesh's corners in their final order. Returns, for each vertex, the first corner of the first batch to use
/// it.
template <class Orderer>
Buffer<std::uint32_t> order_triangles(WeldedMesh& mesh, Batches& batches) {
    Buffer<std::uint32_t> ordered(batches.corner_count());
    Buffer<std::uint32_t> first_users = filled(mesh.positions.size(), none);
    batches.for_each_run([&](std::span<Batch> run) {
        Orderer orderer(mesh.positions.size());
        Buffer<std::uint32_t> given;
        for (Batch& batch : run) {
            given.clear();
            given.resize(batch.corner_count());
            std::uint32_t* to = given.data();
            const std::uint32_t* const from = mesh.corners.data();
            for (const std::size_t triangle : batch.triangles) {
                std::memcpy(to, from + 3 * triangle, 3 * sizeof(std::uint32_t));
                to += 3;
            }
            batch.vertices = orderer.order(given, &ordered[batch.first_corner]);
            for (const std::uint32_t vertex : batch.vertices) lower_to(first_users[vertex], batch.first_corner);
        }
    });
    mesh.corners = std::move(ordered);
    return first_users;
}

/// Numbers the vertices by first use. Returns the old number of each, and leaves in `table`, which starts as the result
/// of order_triangles(), the new number of each.
Buffer<std::uint32_t> number_vertices(Batches& batches, Buffer<std::uint32_t>& table) {
    batches.for_each([&](Batch& batch) {
        std::size_t own = 0;
        for (const std::uint32_t vertex : batch.vertices) {
            if (table[vertex] == batch.first_corner) {
                batch.vertices[own++] = vertex;
            } else {
                batch.borrowed.push_back(vertex);
            }
        }
        batch.vertices.resize(own);
    });
    std::uint32_t count = 0;
    for (Batch& batch : batches.all())
        batch.first_vertex = std::exchange(count, count + static_cast<std::uint32_t>(batch.vertices.size()));

    Buffer<std::uint32_t> sources(count);
    batches.for_each([&](const Batch& batch) {
        std::uint32_t number = batch.first_vertex;
        std::ranges::copy(batch.vertices, sources.data() + number);
        for (const std::uint32_t vertex : batch.vertices) table[vertex] = number++;
    });
    return sources;
}

void add_sections(std::span<const Batch> batches, OrderedMesh& ordered) {
    std::vector<MeshSection>& sections = ordered.mesh.sections;
    for (const Batch& batch : batches) {
        if (sections.empty() || ordered.slots.back() != batch.slot) {
            ordered.slots.push_back(batch.slot);
            sections.push_back({batch.first_corner});
        }
        sections.back().corner_count += batch.corner_count();
        sections.back().bounds.add(batch.bounds);
    }
}

template <class Orderer>
OrderedMesh order_with(WeldedMesh mesh) {
    Batches batches(mesh);
    mesh.face_slots = {};
    Buffer<std::uint32_t> numbers = order_triangles<Orderer>(mesh, batches);
    const Buffer<std::uint32_t> sources = number_vertices(batches, numbers);
    keep_vertices(mesh, sources);
    batches.for_each([&](Batch& batch) {
        for (std::uint32_t& corner : std::span(&mesh.corners[batch.first_corner], batch.corner_count()))
            corner = numbers[corner];
        Box bounds;
        for (std::size_t i = 0; i < batch.vertices.size(); ++i) bounds.add(mesh.positions[batch.first_vertex + i]);
        for (const std::uint32_t vertex : batch.borrowed) bounds.add(mesh.positions[numbers[vertex]]);
        batch.bounds = bounds;
    });

    OrderedMesh ordered{{std::move(static_cast<Vertices&>(mesh)), std::move(mesh.name), std::move(mesh.corners)}};
    ordered.mesh.properties = std::move(mesh.properties);
    add_sections(batches.all(), ordered);
    if (!mesh.points.empty()) {
        ordered.skin_weights = select_weights(mesh.weights, mesh.points);
        ordered.mesh.targets = targets_by_vertex(mesh.targets, mesh.points, ordered.mesh);
    }
    return ordered;
}

}  // namespace

OrderedMesh optimize_vertex_cache(WeldedMesh mesh) {
    return order_with<CacheOrderer>(std::move(mesh));
}

OrderedMesh optimize_for_compression(WeldedMesh mesh) {
    return order_with<StripOrderer>(std::move(mesh));
}

}  // namespace kiln::offline
