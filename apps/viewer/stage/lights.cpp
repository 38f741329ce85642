#include "stage/lights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kiln::viewer {
namespace {

static_assert(sizeof(WorldLight) == 64);

/// A point of a surface, and the area that it stands for.
struct Patch {
    glm::vec3 position, normal;
    float area;
};

/// Appends points that are spread evenly over an instance's triangles. A skin goes by its main joint.
void add_patches(const Placement& placement, const Instance& instance, std::size_t count, std::vector<Patch>& patches) {
    const Mesh mesh = placement.model().meshes()[instance.mesh];
    const std::optional<VertexAttribute> position = mesh.attribute(Semantic::position);
    const std::size_t triangles = mesh.index_count / 3;
    if (!position || triangles == 0) return;
    const glm::mat4 matrix = placement.to_world * to_glm(placement.pose->palette()[instance.joint]);
    for (std::size_t i = 0; i < count; ++i) {
        const auto first = static_cast<std::uint32_t>((2 * i + 1) * triangles / (2 * count) * 3);
        const auto corner = [&](std::uint32_t k) {
            return apply(matrix, read_vector(mesh, *position, mesh.index(first + k)));
        };
        const glm::vec3 a = corner(0), b = corner(1) - a, c = corner(2) - a, across = glm::cross(b, c);
        // Roberts's R2 sequence, folded into the triangle.
        glm::vec2 at = glm::fract(0.5F + static_cast<float>(patches.size()) * glm::vec2(0.7548777F, 0.5698403F));
        if (at.x + at.y > 1) at = 1.0F - at;
        const float area = glm::length(across) * static_cast<float>(triangles) / static_cast<float>(2 * count);
        if (area > 0 && std::isfinite(area)) patches.push_back({a + b * at.x + c * at.y, glm::normalize(across), area});
    }
}

std::vector<Patch> sample_surfaces(std::span<const Placement> placements, const DisplayOptions& display) {
    constexpr std::size_t wanted = 4096;
    std::size_t instances = 0, index = 0;
    for (const Placement& placement : placements) instances += placement.model().instances().size();
    std::vector<Patch> patches;
    for (const Placement& placement : placements) {
        for (const Instance& instance : placement.model().instances()) {
            const std::size_t count = (index + 1) * wanted / instances - index * wanted / instances;
            ++index;
            if (placement.shows(display, instance.node)) add_patches(placement, instance, count, patches);
        }
    }
    return patches;
}

/// Returns the illuminance that nine tenths of the lit area stay below, or 0 if nothing is lit. Shadows do not count.
float bright_illuminance(std::span<const Patch> patches, std::span<const WorldLight> lights) {
    std::vector<float> lux(patches.size());
    double lit_area = 0;
    for (std::size_t i = 0; i < patches.size(); ++i) {
        const auto& [position, normal, area] = patches[i];
        for (const WorldLight& light : lights) {
            const glm::vec3 along = light.directional() ? light.direction : direction_of(position - light.position);
            lux[i] += light.illuminance(position) * std::abs(glm::dot(normal, along));
        }
        if (lux[i] > 0) lit_area += area;
    }
    double area = 0;
    for (const std::uint32_t i : ascending_order(lux)) {
        if (lux[i] > 0) area += patches[i].area;
        if (area > 0.9 * lit_area) return lux[i];
    }
    return 0;
}

/// Returns every light of the placements at the greatest intensity that a clip gives it.
std::vector<WorldLight> lights_at_their_peaks(std::span<const Placement> placements) {
    std::vector<WorldLight> lights;
    for (const Placement& placement : placements) {
        const std::vector<Animation>& animations = placement.asset->preview.animations;
        for (Light light : placement.model().lights()) {
            if (animations.empty() && !placement.pose->visible(light.node)) continue;
            const std::optional<CurveId> id = placement.model().find_curve(light.node, curve_names::light_intensity);
            for (const Animation& animation : animations) {
                const Clip& clip = animation.clip();
                for (std::uint32_t frame = 0; id && frame < clip.frame_count(); ++frame) {
                    const float time = static_cast<float>(frame) / clip.frame_rate();
                    light.intensity = std::max(light.intensity, animation.curve(*id, time).value_or(0));
                }
            }
            lights.push_back(to_world(placement, light));
        }
    }
    return lights;
}

}  // namespace

float WorldLight::illuminance(const glm::vec3& at) const {
    if (directional()) return strength();
    const float square = std::max(glm::dot(at - position, at - position), 1e-8F);
    const float reach = range > 0 ? square / (range * range) : 0;
    const float cosine = glm::dot(at - position, direction) / std::sqrt(square);
    const float cone = type == static_cast<std::int32_t>(LightType::spot)
                           ? std::clamp((cosine - cos_outer) / std::max(cos_inner - cos_outer, 1e-3F), 0.0F, 1.0F)
                           : 1;
    return strength() * std::max(1 - reach * reach, 0.0F) / square * cone * cone;
}

WorldLight to_world(const Placement& placement, const Light& light) {
    const glm::mat4 matrix = placement.node_to_world(light.node);
    return {.position = matrix[3],
            .range = light.range * placement.model().metres_per_unit(),
            .direction = direction_of(glm::mat3(matrix) * to_glm(light.direction)),
            .type = static_cast<std::int32_t>(light.type),
            .color = to_glm(light.color),
            .intensity = light.intensity,
            .cos_inner = std::cos(light.inner_cone),
            .cos_outer = std::cos(light.outer_cone)};
}

std::vector<WorldLight> shining_lights(const Actor& actor, std::span<const Placement> placements,
                                       const DisplayOptions& display) {
    std::vector<WorldLight> lights;
    for (const Placement& placement : placements) {
        for (const Light& stored : placement.model().lights()) {
            const WorldLight light = to_world(placement, placement.owner ? stored : actor.animated(stored));
            if (light.strength() > 0 && placement.shows(display, stored.node)) lights.push_back(light);
        }
    }
    const auto key = std::ranges::max_element(
        lights, {}, [](const WorldLight& light) { return light.directional() ? light.strength() : 0; });
    if (key != lights.end()) std::swap(*key, lights.front());
    return lights;
}

float metered_exposure(const Asset& asset) {
    const auto has_lights = [](const auto& one) { return !one->preview.model().lights().empty(); };
    if (!has_lights(&asset) && std::ranges::none_of(asset.referenced, has_lights)) return 0;
    const Actor actor(asset);
    const DisplayOptions display;
    const std::vector<Placement> placements = actor.placements(display);
    const std::vector<Patch> patches = sample_surfaces(placements, display);
    float lux = bright_illuminance(patches, shining_lights(actor, placements, display));
    if (!(lux > 0)) {
        const std::vector<WorldLight> lights = lights_at_their_peaks(placements);
        lux = bright_illuminance(patches, lights);
        if (!(lux > 0) && !lights.empty()) lux = std::ranges::max(lights, {}, &WorldLight::strength).strength();
    }
    return lux > 1e-30F ? std::numbers::pi_v<float> / lux : 0;
}

}  // namespace kiln::viewer
