#include "draw/draw_list.hpp"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_transform.hpp>
#include <tuple>

namespace kiln::viewer {
namespace {

/// So many of a crowd's nearest members have their blended sections sorted, at the cost of a draw call for each.
constexpr std::uint32_t sorted_members = 1000;

Matrix to_rows(const glm::mat4& m) {
    const auto row = [&m](int i) { return Float4{m[0][i], m[1][i], m[2][i], m[3][i]}; };
    return {row(0), row(1), row(2)};
}

bool deforms(const Instance& instance, const Mesh& mesh) {
    return instance.skinned || !mesh.targets.empty();
}

class DrawLister {
public:
    DrawLister(const FrameInput& input, glm::vec2 size)
        : input_(input),
          frustum_(input.camera.world_to_clip(size.x / size.y, {})),
          eye_(input.camera.eye()),
          forward_(-input.camera.axes()[2]),
          focal_pixels_(size.y / input.camera.frustum_height()) {}

    DrawList list() && {
        for (const Placement& placement : input_.placements) {
            for (const Instance& instance : placement.model().instances()) {
                if (!placement.shows(input_.display, instance.node)) continue;
                const Mesh mesh = placement.model().meshes()[instance.mesh];
                const glm::mat4 to_world = placement.to_world * to_glm(placement.pose->palette()[instance.joint]);
                input_.crowd ? add_crowd({&placement, instance}, mesh, to_world)
                             : add_single({&placement, instance}, mesh, to_world);
            }
        }
        std::ranges::stable_sort(list_.all, {}, [](const DrawItem& item) {
            return std::tuple(item.blended(), item.placement->asset->index, item.material, item.copies.fading);
        });
        std::ranges::stable_sort(list_.blended, {},
                                 [](const DrawItem& item) { return std::isnan(item.depth) ? 0 : -item.depth; });
        return std::move(list_);
    }

private:
    std::span<const Section> choose_level(const Mesh& mesh, float pixels) const {
        return input_.display.lod ? sections_at(mesh, *input_.display.lod) : mesh.choose_lod(pixels).sections;
    }

    /// Calls visit() with the item for each of a level's sections.
    template <class Visit>
    void for_sections(DrawItem item, std::span<const Section> sections, const Visit& visit) const {
        for (std::size_t i = 0; i < sections.size(); ++i) {
            if (sections[i].index_count == 0) continue;
            item.section = sections[i];
            item.material = item.instance.materials[i];
            if (input_.display.lit()) item.alpha_mode = item.values().alpha_mode;
            visit(item);
        }
    }

    void add_blended(DrawItem item, const glm::mat4& to_world) {
        item.depth = glm::dot(apply(to_world, to_box(item.section.bounds).centre()) - eye_, forward_);
        list_.blended.push_back(item);
    }

    void add_single(const DrawItem& whole, const Mesh& mesh, const glm::mat4& to_world) {
        const float pixels = pixels_per_unit(mesh.bounds, to_rows(to_world), to_float3(eye_), focal_pixels_);
        for_sections(whole, choose_level(mesh, pixels), [&](DrawItem& item) {
            if (deforms(item.instance, mesh)) {
                const Placement& placement = *item.placement;
                item.bounds = apply(placement.to_world, placement.owner ? to_box(placement.model().bounds())
                                                                        : input_.actor.conservative_bounds());
            } else {
                item.bounds = apply(to_world, to_box(item.section.bounds));
                item.in_view = frustum_.touches(item.bounds.centre(), glm::length(item.bounds.size()) / 2);
            }
            list_.all.push_back(item);
            if (item.blended() && item.in_view) add_blended(item, to_world);
        });
    }

    /// Calls visit() for each section of each stretch of members that share a level of detail.
    template <class Visit>
    void for_levels(DrawItem item, const Mesh& mesh, const glm::mat4& to_world, Copies run, const Visit& visit) const {
        const Matrix linear = to_rows(glm::mat4(glm::mat3(to_world)));
        const auto level_at = [&](float distance) {
            return choose_level(mesh, pixels_per_unit({}, linear, {std::max(distance, 0.0F), 0, 0}, focal_pixels_));
        };
        while (run.count != 0) {
            const auto distances = std::span(input_.crowd->distances).subspan(run.first, run.count);
            const std::span<const Section> level = level_at(distances[0]);
            const auto end = std::ranges::partition_point(
                distances.subspan(1), [&](float distance) { return level_at(distance).data() == level.data(); });
            item.copies = {run.first, static_cast<std::uint32_t>(end - distances.subspan(1).begin()) + 1, run.fading};
            for_sections(item, level, visit);
            run.first += item.copies.count;
            run.count -= item.copies.count;
        }
    }

    void add_crowd(const DrawItem& whole, const Mesh& mesh, const glm::mat4& to_world) {
        const CrowdInView& crowd = *input_.crowd;
        bool blends = false;
        for (const Copies& run : {crowd.steady, crowd.fading}) {
            for_levels(whole, mesh, to_world, run, [&](const DrawItem& item) {
                list_.all.push_back(item);
                blends |= item.blended();
            });
        }
        if (!blends) return;

        // One draw blends its copies in the order of the buffer.
        const auto& [first, count, fading] = crowd.back_to_front;
        const std::uint32_t distant = count - std::min(count, sorted_members);
        for_levels(whole, mesh, to_world, {first, distant}, [&](DrawItem& item) {
            item.depth = crowd.distances[item.copies.first] + 2 * crowd.crowd->radius;
            if (item.blended()) list_.blended.push_back(item);
        });
        for (std::uint32_t i = first + distant; i < first + count; ++i) {
            const auto& [x, z, heading] = crowd.members[i].padding;
            const glm::mat4 placed =
                glm::rotate(glm::translate(glm::mat4(1), {x, 0, z}), heading, {0, 1, 0}) * to_world;
            for_levels(whole, mesh, to_world, {i, 1, crowd.members[i].fade != 0}, [&](const DrawItem& item) {
                if (item.blended()) add_blended(item, placed);
            });
        }
    }

    const FrameInput& input_;
    Frustum frustum_;
    glm::vec3 eye_, forward_;
    float focal_pixels_;
    DrawList list_;
};

}  // namespace

DrawList list_draws(const FrameInput& input, glm::vec2 size) {
    return DrawLister(input, size).list();
}

std::vector<std::uint32_t> back_to_front(const DrawItem& item, const Camera& camera) {
    const Pose& pose = *item.placement->pose;
    const Mesh mesh = pose.model().meshes()[item.instance.mesh];
    const VertexAttribute stored = mesh.attribute(Semantic::position).value_or(VertexAttribute{});
    std::vector<PosedVertex> deformed(deforms(item.instance, mesh) ? mesh.vertex_count : 0);
    glm::mat4 to_world = item.placement->to_world;
    if (deformed.empty()) to_world *= to_glm(pose.palette()[item.instance.joint]);
    if (!deformed.empty()) pose.deform(item.instance, deformed);
    const glm::vec3 back = camera.axes()[2] * glm::mat3(to_world);

    std::vector<float> nearness(item.section.index_count / 3);
    for (std::uint32_t corner = 0; corner < item.section.index_count; ++corner) {
        const std::uint32_t vertex = mesh.index(item.section.first_index + corner);
        const glm::vec3 position =
            deformed.empty() ? read_vector(mesh, stored, vertex) : to_glm(deformed[vertex].position);
        nearness[corner / 3] += glm::dot(position, back);
    }
    std::vector<std::uint32_t> indices;
    indices.reserve(item.section.index_count);
    for (const std::uint32_t triangle : ascending_order(nearness)) {
        for (std::uint32_t i = 0; i < 3; ++i)
            indices.push_back(mesh.index(item.section.first_index + 3 * triangle + i));
    }
    return indices;
}

}  // namespace kiln::viewer
