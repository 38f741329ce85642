// Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex Hulls" (1996), through their library.
#include "level/convex_hull.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <glm/geometric.hpp>
#include <memory>
#include <optional>

#include "base/diagnostics.hpp"
#include "mesh/vertices.hpp"
#include "scene/origin.hpp"

extern "C" {
#include <libqhull_r/libqhull_r.h>
}

namespace kiln::offline {
namespace {

/// The corners of a convex face, counter-clockwise from outside.
using HullFace = std::vector<std::uint32_t>;

/// One run of Qhull. Only qh_new_qhull() catches the library's errors, which would otherwise end the process, so
/// nothing else that can fail is called.
class QhullRun {
public:
    QhullRun() : state_(std::make_unique<qhT>()) {
        // Qhull has no way to be silent.
        sink_ = std::fopen(std::filesystem::path::preferred_separator == '\\' ? "NUL" : "/dev/null", "w");
        if (sink_ == nullptr)
            throw Failure({.code = Code::unwritable, .message = "cannot open the null device", .from_machine = true});
        qh_zero(state_.get(), sink_);
    }
    QhullRun(const QhullRun&) = delete;
    QhullRun& operator=(const QhullRun&) = delete;
    ~QhullRun() {
        int blocks = 0, bytes = 0;
        qh_freeqhull(state_.get(), False);
        qh_memfreeshort(state_.get(), &blocks, &bytes);
        std::fclose(sink_);
    }

    /// Returns no faces if Qhull gives up.
    std::vector<HullFace> faces(std::vector<glm::dvec3> points, std::string command) {
        qhT* qh = state_.get();
        const int status =
            qh_new_qhull(qh, 3, static_cast<int>(points.size()), &points[0].x, False, command.data(), nullptr, sink_);
        if (status == qh_ERRmem) throw std::bad_alloc();
        std::vector<HullFace> faces;
        if (status != qh_ERRnone) return faces;
        for (const facetT* facet = qh->facet_list; facet != nullptr && facet->next != nullptr; facet = facet->next) {
            HullFace& face = faces.emplace_back();
            for (const setelemT* element = facet->vertices->e; element->p != nullptr; ++element) {
                const pointT* point = static_cast<const vertexT*>(element->p)->point;
                face.push_back(static_cast<std::uint32_t>((point - qh->first_point) / 3));
            }
            order_corners(face, points, {facet->normal[0], facet->normal[1], facet->normal[2]});
        }
        std::ranges::sort(faces);
        return faces;
    }

private:
    static void order_corners(HullFace& face, std::span<const glm::dvec3> points, const glm::dvec3& normal) {
        std::ranges::sort(face);
        glm::dvec3 centre(0);
        for (const std::uint32_t corner : face) centre += points[corner] / static_cast<double>(face.size());
        const glm::dvec3 u = points[face[0]] - centre, v = glm::cross(normal, u);
        // Grows with the angle from the first corner, and needs no arc tangent, whose rounding varies.
        const auto turn = [&](std::uint32_t corner) {
            const double x = glm::dot(points[corner] - centre, u), y = glm::dot(points[corner] - centre, v);
            const double cosine = x == 0 ? 0 : x / (std::abs(x) + std::abs(y));
            return y < 0 ? 3 + cosine : 1 - cosine;
        };
        std::ranges::stable_sort(face.begin() + 1, face.end(), {}, turn);
    }

    std::unique_ptr<qhT> state_;
    std::FILE* sink_ = nullptr;
};

/// Qhull's tolerances suit points that fill a box of size 1, and stretching changes no face of a hull.
std::vector<glm::dvec3> normalised_points(std::span<const glm::vec3> points, const std::array<glm::dvec3, 3>& axes) {
    std::vector<glm::dvec3> turned;
    turned.reserve(points.size());
    PreciseBox box;
    for (const glm::dvec3 point : points)
        box.add(turned.emplace_back(glm::dot(point, axes[0]), glm::dot(point, axes[1]), glm::dot(point, axes[2])));
    const glm::dvec3 size = glm::max(box.upper - box.lower, std::max(box.size() / 16, 1e-30));
    for (glm::dvec3& point : turned) point = (point - (box.lower + box.upper) / 2.0) / size;
    return turned;
}

std::vector<HullFace> hull_faces(const std::vector<glm::dvec3>& points) {
    // Q9 adds the furthest point first, and TA stops at the limit, which also bounds the time. C- merges faces that
    // only the rounding of floats has parted. No number has a decimal point, as Qhull reads those by the locale.
    const std::string limit =
        points.size() > most_hull_vertices ? fmt::format("Q9 TA{}", most_hull_vertices - 4) : std::string();
    std::vector<HullFace> faces = QhullRun().faces(points, "qhull Pp C-2e-6 " + limit);
    // Joggling always succeeds, and has a fixed seed.
    return faces.empty() ? QhullRun().faces(points, "qhull Pp QJ " + limit) : faces;
}

/// Returns axes along the points' length, width and thickness, or nothing if they lie on a line.
std::optional<std::array<glm::dvec3, 3>> spread_axes(std::span<const glm::vec3> points) {
    const auto furthest = [&](const auto& distance) { return glm::dvec3(std::ranges::max(points, {}, distance)); };
    const glm::dvec3 a = furthest([&](const glm::dvec3& p) { return glm::distance(p, glm::dvec3(points[0])); });
    const glm::dvec3 b = furthest([&](const glm::dvec3& p) { return glm::distance(p, a); });
    const glm::dvec3 c = furthest([&](const glm::dvec3& p) { return glm::length(glm::cross(b - a, p - a)); });
    const glm::dvec3 normal = glm::cross(b - a, c - a);
    if (!(glm::length(normal) > 1e-6 * glm::dot(b - a, b - a))) return std::nullopt;
    const glm::dvec3 length = glm::normalize(b - a), thickness = glm::normalize(normal);
    return std::array{length, glm::cross(thickness, length), thickness};
}

double extent_along(std::span<const glm::vec3> points, const glm::dvec3& axis) {
    const auto height = [&](const glm::dvec3& point) { return glm::dot(point, axis); };
    const auto [lowest, highest] = std::ranges::minmax(points, {}, height);
    return height(highest) - height(lowest);
}

bool lie_flat(std::span<const glm::vec3> points, const std::array<glm::dvec3, 3>& axes) {
    return extent_along(points, axes[2]) < 2e-5 * extent_along(points, axes[0]);
}

}  // namespace

double slab_thickness(double size, double units_per_metre) {
    return std::clamp(0.01 * units_per_metre, size / 1000, size / 10);
}

CollisionMesh convex_hull(std::span<const glm::vec3> points, const glm::dvec3& facing, double units_per_metre) {
    const auto axes = points.empty() ? std::nullopt : spread_axes(points);
    if (!axes) return {};
    std::vector<glm::vec3> slab;
    if (lie_flat(points, *axes)) {
        const glm::dvec3& normal = (*axes)[2];
        const double size = extent_along(points, (*axes)[0]);
        const glm::dvec3 back =
            normal * (glm::dot(normal, facing) < 0 ? 1.0 : -1.0) * slab_thickness(size, units_per_metre);
        slab.assign(points.begin(), points.end());
        for (const glm::dvec3 point : points) slab.emplace_back(point + back);
        points = slab;
    }
    CollisionMesh hull;
    if (points.size() < 4) return hull;
    for (const HullFace& face : hull_faces(normalised_points(points, *axes))) {
        for (std::size_t i = 2; i < face.size(); ++i)
            hull.indices.insert(hull.indices.end(), {face[0], face[i - 1], face[i]});
    }
    Renumbering numbers(points.size());
    numbers.apply(hull.indices);
    for (const std::uint32_t vertex : numbers.seen()) hull.vertices.push_back(points[vertex]);
    return hull;
}

std::vector<glm::vec3> hull_points(std::span<const glm::vec3> points) {
    if (points.size() <= most_hull_vertices) return {points.begin(), points.end()};
    const auto axes = spread_axes(points);
    if (!axes) return {};
    // A cone over flat points has their outline for its base.
    std::vector<glm::vec3> solid(points.begin(), points.end());
    if (lie_flat(points, *axes))
        solid.emplace_back(glm::dvec3(points[0]) + (*axes)[2] * extent_along(points, (*axes)[0]));
    std::vector<bool> is_used(solid.size(), false);
    for (const HullFace& face : hull_faces(normalised_points(solid, *axes))) {
        for (const std::uint32_t corner : face) is_used[corner] = true;
    }
    std::vector<glm::vec3> used;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (is_used[i]) used.push_back(points[i]);
    }
    return used;
}

}  // namespace kiln::offline
