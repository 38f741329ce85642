#include <atomic>
#include <bit>
#include <numeric>

#include "mesh/angle.hpp"
#include "mesh/gather.hpp"
#include "mesh/group_by.hpp"
#include "mesh/smooth_normals.hpp"
#include "mesh/vectors.hpp"
#include "process/passes.hpp"

namespace kiln::offline {
namespace {

constexpr glm::vec3 zero(0);

// Faces with no area have no normal, but a shader must never be given a zero one.
glm::vec3 or_up(const glm::vec3& normal) {
    return normal == zero ? glm::vec3(0, 1, 0) : normal;
}

/// Computes the normals of the corners around one position at a time. Faces count by their angle, after Thürmer and
/// Wüthrich, "Computing Vertex Normals from Polygonal Facets" (1998).
class Smoother {
public:
    Smoother(const RawMesh& mesh, const Buffer<std::uint32_t>& faces, const Buffer<glm::vec3>& face_normals)
        : mesh_(mesh), faces_(faces), face_normals_(face_normals) {}

    void smooth(std::span<const std::uint32_t> corners, Buffer<glm::vec3>& normals) {
        join_corners(corners);
        sums_.assign(corners.size(), zero);
        for (std::uint32_t i = 0; i < corners.size(); ++i) {
            sums_[root(i)] += face_normals_[faces_[corners[i]]] * angle_at(corners[i]);
        }
        for (glm::vec3& sum : sums_) sum = unit_or_zero(sum);
        for (std::uint32_t i = 0; i < corners.size(); ++i) {
            const glm::vec3& mean = sums_[root(i)];
            normals[corners[i]] = mean == zero ? or_up(face_normals_[faces_[corners[i]]]) : mean;
        }
    }

private:
    struct Link {
        std::uint32_t key;
        std::uint32_t member;
        bool hard;
    };

    std::uint32_t after(std::uint32_t corner) const {
        return corner + 1 == mesh_.face_start(faces_[corner] + 1) ? mesh_.face_start(faces_[corner]) : corner + 1;
    }

    std::uint32_t before(std::uint32_t corner) const {
        return (corner == mesh_.face_start(faces_[corner]) ? mesh_.face_start(faces_[corner] + 1) : corner) - 1;
    }

    float angle_at(std::uint32_t corner) const {
        const auto point = [&](std::uint32_t c) { return glm::dvec3(mesh_.positions[mesh_.corners[c]]); };
        const glm::vec3 out = unit_or_zero(point(after(corner)) - point(corner));
        const glm::vec3 back = unit_or_zero(point(before(corner)) - point(corner));
        const float angle = angle_from_cosine(glm::dot(out, back));
        const bool concave = mesh_.corners_of(faces_[corner]).size() > 3 &&
                             glm::dot(glm::cross(out, back), face_normals_[faces_[corner]]) < 0;
        return concave ? 2 * std::numbers::pi_v<float> - angle : angle;
    }

    /// Corners that list the same key share a normal, unless one of them calls that key hard.
    void list_links(std::uint32_t corner, std::uint32_t member) {
        const Buffer<std::uint32_t>& data = mesh_.smoothing_data;
        if (mesh_.smoothing == Smoothing::hard_edges) {
            links_.push_back({mesh_.corners[after(corner)], member, data[corner] != 0});
            links_.push_back({mesh_.corners[before(corner)], member, data[before(corner)] != 0});
        } else if (mesh_.smoothing == Smoothing::group_ids) {
            links_.push_back({data[faces_[corner]], member, data[faces_[corner]] == 0});
        } else {
            for (std::uint32_t bits = data[faces_[corner]]; bits != 0; bits &= bits - 1) {
                links_.push_back({static_cast<std::uint32_t>(std::countr_zero(bits)), member, false});
            }
        }
    }

    void join_corners(std::span<const std::uint32_t> corners) {
        parents_.assign(corners.size(), 0);
        if (mesh_.smoothing == Smoothing::smooth) return;
        std::iota(parents_.begin(), parents_.end(), 0);
        links_.clear();
        for (std::uint32_t i = 0; i < corners.size(); ++i) list_links(corners[i], i);
        std::sort(links_.begin(), links_.end(), [](const Link& a, const Link& b) { return a.key < b.key; });
        for (auto first = links_.begin(); first != links_.end();) {
            const auto last =
                std::find_if(first, links_.end(), [&](const Link& link) { return link.key != first->key; });
            if (std::none_of(first, last, [](const Link& link) { return link.hard; })) {
                for (auto link = first; link != last; ++link) parents_[root(link->member)] = root(first->member);
            }
            first = last;
        }
    }

    std::uint32_t root(std::uint32_t member) {
        while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
        return member;
    }

    const RawMesh& mesh_;
    const Buffer<std::uint32_t>& faces_;
    const Buffer<glm::vec3>& face_normals_;
    std::vector<Link> links_;
    std::vector<std::uint32_t> parents_;
    std::vector<glm::vec3> sums_;
};

Attribute<glm::vec3> generate(const RawMesh& mesh) {
    Buffer<glm::vec3> face_normals(mesh.face_count());
    Buffer<std::uint32_t> faces(mesh.corners.size());
    const bool flat = mesh.smoothing == Smoothing::flat;
    parallel_for(mesh.face_count(), [&](std::size_t face) {
        const glm::vec3 normal = unit_or_zero(area_vector(mesh.positions, mesh.corners_of(face)));
        face_normals[face] = flat ? or_up(normal) : normal;
        std::fill(faces.begin() + mesh.face_start(face), faces.begin() + mesh.face_start(face + 1), face);
    });
    if (flat) return {.values = std::move(face_normals), .indices = std::move(faces)};

    Buffer<glm::vec3> normals(mesh.corners.size());
    const Groups around = group_by(mesh.corners, mesh.positions.size());
    parallel_blocks(around.size(), default_grain / 4, [&](std::size_t begin, std::size_t end) {
        Smoother smoother(mesh, faces, face_normals);
        for (std::size_t position = begin; position < end; ++position) smoother.smooth(around[position], normals);
    });
    parallel_for(faces.size(), [&](std::size_t i) { faces[i] = static_cast<std::uint32_t>(i); });
    return {.values = std::move(normals), .indices = std::move(faces)};
}

/// Returns whether any is zero.
bool normalise(Buffer<glm::vec3>& normals) {
    std::atomic<bool> missing = false;
    parallel_for(normals.size(), [&](std::size_t i) {
        // Normals that already have unit length, as in most files, keep their bits.
        if (std::abs(glm::dot(normals[i], normals[i]) - 1) < 1e-6F) return;
        normals[i] = unit_or_zero(normals[i]);
        if (normals[i] == zero) missing.store(true, std::memory_order_relaxed);
    });
    return missing;
}

}  // namespace

void make_normals(RawMesh& mesh) {
    Attribute<glm::vec3>& normals = mesh.normals;
    if (normals.empty()) {
        if (mesh.smoothing == Smoothing::smooth && mesh.face_starts.empty())
            normals = {.values = smooth_triangle_normals(mesh)};
        if (normals.empty()) normals = generate(mesh);
    } else if (normalise(normals.values)) {
        Attribute<glm::vec3> made = generate(mesh);
        const std::span<const std::uint32_t> given = mesh.indices_of(normals);
        const auto first_made = static_cast<std::uint32_t>(normals.values.size());
        parallel_for(given.size(), [&](std::size_t i) {
            made.indices[i] = normals.values[given[i]] == zero ? first_made + made.indices[i] : given[i];
        });
        normals.values.append(made.values);
        normals.indices = std::move(made.indices);
    }
    mesh.smoothing = Smoothing::flat;
    mesh.smoothing_data = {};
}

}  // namespace kiln::offline
