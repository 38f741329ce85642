#include "draw/gpu_colliders.hpp"

#include <algorithm>
#include <map>

#include "draw/gizmos.hpp"

namespace kiln::viewer {
namespace {

void add_triangle_edges(std::vector<glm::vec3>& lines, const Collider& collider) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
    edges.reserve(collider.indices.size());
    for (std::size_t i = 0; i < collider.indices.size(); ++i)
        edges.emplace_back(std::minmax(collider.indices[i], collider.indices[i - i % 3 + (i + 1) % 3]));
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    for (const auto& [from, to] : edges)
        lines.insert(lines.end(), {to_glm(collider.vertices[from]), to_glm(collider.vertices[to])});
}

/// A sphere is a capsule of no height.
void add_capsule_edges(std::vector<glm::vec3>& lines, float radius, float half_height) {
    const glm::vec3 x(radius, 0, 0), y(0, radius, 0), z(0, 0, radius), top(0, half_height, 0);
    for (const float sign : {-1.0F, 1.0F}) {
        add_arc(lines, top * sign, x, z);
        for (const glm::vec3& side : {x, z}) {
            add_arc(lines, top * sign, side, y * sign, 0.5F);
            lines.insert(lines.end(), {side * sign - top, side * sign + top});
        }
    }
}

}  // namespace

GpuColliders::GpuColliders(const Model& model) {
    std::vector<glm::vec3> lines;
    std::map<std::uint32_t, Range> geometries;
    for (const Collider& collider : model.colliders()) {
        const auto first = static_cast<GLint>(lines.size());
        const bool has_triangles = collider.shape == ColliderShape::hull || collider.shape == ColliderShape::mesh;
        if (collider.shape == ColliderShape::box) {
            add_box_edges(lines, {-to_glm(collider.half_extents), to_glm(collider.half_extents)});
        } else if (!has_triangles) {
            add_capsule_edges(lines, collider.radius, collider.half_height);
        } else if (!geometries.contains(collider.geometry)) {
            add_triangle_edges(lines, collider);
        }
        const Range added{first, static_cast<GLsizei>(lines.size()) - first};
        ranges_.push_back(has_triangles ? geometries.try_emplace(collider.geometry, added).first->second : added);
    }
    glBindVertexArray(array_);
    fill_buffer(GL_ARRAY_BUFFER, vertices_, std::as_bytes(std::span(lines)), GL_STATIC_DRAW);
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
}

void GpuColliders::draw(Program& program, const Placement& placement, const DisplayOptions& display,
                        float alpha) const {
    glBindVertexArray(array_);
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
        const Collider collider = placement.model().colliders()[i];
        const std::uint32_t node = placement.selects(collider.node);
        if (display.concealed.contains(node)) continue;
        const glm::vec3 color = to_linear(node == display.node ? selection_color : glm::vec3(0.2F, 1.0F, 0.4F));
        glVertexAttrib4f(1, color.r, color.g, color.b, alpha);
        program.set("model_to_world", placement.node_to_world(collider.node) * to_glm(collider.offset));
        glDrawArrays(GL_LINES, ranges_[i].first, ranges_[i].count);
    }
}

}  // namespace kiln::viewer
