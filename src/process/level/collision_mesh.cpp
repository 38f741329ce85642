#include "level/collision_mesh.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <iterator>
#include <utility>

#include "base/diagnostics.hpp"
#include "mesh/first_equal.hpp"
#include "mesh/vertices.hpp"

namespace kiln::offline {
namespace {

using IndexTriple = std::array<std::uint32_t, 3>;

/// A triangle whose height is lost in the rounding of its longest edge has no normal in floats.
bool has_area(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
    const double longest_squared = std::max({glm::dot(b - a, b - a), glm::dot(c - b, c - b), glm::dot(a - c, a - c)});
    return glm::length(glm::cross(b - a, c - a)) > 1e-6 * longest_squared;
}

Buffer<std::uint32_t> first_equal_triples(const std::vector<IndexTriple>& triples) {
    return first_equal(
        triples.size(),
        [&](std::size_t i) { return hash_in(hash_in(hash_in(0, triples[i][0]), triples[i][1]), triples[i][2]); },
        [&](std::uint32_t a, std::uint32_t b) { return triples[a] == triples[b]; });
}

void take_vertices(CollisionMesh& mesh, std::span<const glm::vec3> positions, Renumbering& numbers) {
    numbers.clear();
    numbers.apply(mesh.indices);
    mesh.vertices.reserve(numbers.seen().size());
    for (const std::uint32_t vertex : numbers.seen()) mesh.vertices.push_back(positions[vertex]);
}

/// Returns, for each triangle, the lowest that it reaches across edges which exactly two triangles share.
std::vector<std::uint32_t> piece_leaders(const CollisionMesh& mesh) {
    std::vector<IndexTriple> triangles(mesh.indices.size() / 3);
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        std::copy_n(&mesh.indices[3 * i], 3, triangles[i].begin());
        std::ranges::sort(triangles[i]);
    }
    // The two sides of a two-sided face count once.
    const Buffer<std::uint32_t> twins = first_equal_triples(triangles);
    std::vector<std::uint32_t> leaders(twins.begin(), twins.end());
    std::vector<IndexTriple> edges;
    for (std::uint32_t i = 0; i < triangles.size(); ++i) {
        const auto [a, b, c] = triangles[i];
        if (twins[i] == i) edges.insert(edges.end(), {{a, b, i}, {b, c, i}, {a, c, i}});
    }
    std::ranges::sort(edges);
    const auto find = [&](std::uint32_t i) {
        while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
        return i;
    };
    for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
        while (end < edges.size() && edges[end][0] == edges[first][0] && edges[end][1] == edges[first][1]) ++end;
        if (end - first != 2) continue;
        const std::uint32_t a = find(edges[first][2]), b = find(edges[first + 1][2]);
        leaders[std::max(a, b)] = std::min(a, b);
    }
    for (std::uint32_t& leader : leaders) leader = leaders[leader];
    return leaders;
}

}  // namespace

void check_collision_size(const glm::dvec3& vector) {
    if (!(glm::dot(vector, vector) < 1e36))
        throw Failure({Code::bad_number, "a collider is too large for floats", "check its node's scale"});
}

glm::vec3 collision_point(const glm::dvec3& point) {
    check_collision_size(point);
    return glm::vec3(point) + 0.0F;
}

CollisionMesh weld_triangles(std::span<const glm::vec3> positions, std::span<const std::uint32_t> corners,
                             const glm::dmat3& matrix) {
    Buffer<glm::vec3> points(positions.size());
    parallel_for(points.size(), [&](std::size_t i) { points[i] = collision_point(matrix * glm::dvec3(positions[i])); });
    const Buffer<std::uint32_t> same = first_equal(
        points.size(), [&](std::size_t i) { return hash_in(0, points[i]); },
        [&](std::uint32_t a, std::uint32_t b) { return points[a] == points[b]; });

    const bool mirrors = glm::determinant(matrix) < 0;
    std::vector<IndexTriple> triangles;
    triangles.reserve(corners.size() / 3);
    for (std::size_t i = 0; i < corners.size(); i += 3) {
        IndexTriple triangle{same[corners[i]], same[corners[i + 1]], same[corners[i + 2]]};
        if (!has_area(points[triangle[0]], points[triangle[1]], points[triangle[2]])) continue;
        if (mirrors) std::swap(triangle[1], triangle[2]);
        std::rotate(triangle.begin(), std::ranges::min_element(triangle), triangle.end());
        triangles.push_back(triangle);
    }
    const Buffer<std::uint32_t> firsts = first_equal_triples(triangles);
    CollisionMesh mesh;
    mesh.indices.reserve(3 * triangles.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        if (firsts[i] == i) mesh.indices.insert(mesh.indices.end(), triangles[i].begin(), triangles[i].end());
    }
    Renumbering numbers(points.size());
    take_vertices(mesh, points, numbers);
    return mesh;
}

std::vector<CollisionMesh> split_into_pieces(const CollisionMesh& mesh) {
    std::vector<std::uint32_t> numbers = piece_leaders(mesh);
    std::vector<CollisionMesh> pieces;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        numbers[i] = numbers[i] == i ? static_cast<std::uint32_t>(pieces.size()) : numbers[numbers[i]];
        if (numbers[i] == pieces.size()) pieces.emplace_back();
        std::copy_n(&mesh.indices[3 * i], 3, std::back_inserter(pieces[numbers[i]].indices));
    }
    Renumbering vertices(mesh.vertices.size());
    for (CollisionMesh& piece : pieces) take_vertices(piece, mesh.vertices, vertices);
    return pieces;
}

glm::dvec3 facing_of(const CollisionMesh& mesh) {
    glm::dvec3 sum(0);
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        const auto corner = [&](std::size_t k) { return glm::dvec3(mesh.vertices[mesh.indices[i + k]]); };
        sum += glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    }
    return sum;
}

}  // namespace kiln::offline
