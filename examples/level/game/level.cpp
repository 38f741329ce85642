#include "game/level.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <kiln/vector_math.hpp>
#include <stdexcept>
#include <string>

#include "need.hpp"

namespace {

float distance_to_box(const kiln::Float3& point, const kiln::Bounds& box, const kiln::Matrix& box_to_world) {
    const kiln::Float3 local = kiln::transform_point(kiln::inverse(box_to_world), point);
    const kiln::Float3 nearest{std::clamp(local.x, box.lower.x, box.upper.x),
                               std::clamp(local.y, box.lower.y, box.upper.y),
                               std::clamp(local.z, box.lower.z, box.upper.z)};
    return kiln::length(kiln::transform_point(box_to_world, nearest) - point);
}

}  // namespace

Level::Level(const kiln::Assets& assets, std::string_view name)
    : objects_{Object(need(assets.model(name)))}, clips_(need(assets.clips(scenery().asset))) {
    if (scenery().model().space() != kiln::Space::opengl) throw std::runtime_error("cook with --space opengl");
    place_props(assets);

    const kiln::Model& model = scenery().model();
    for (const kiln::Light& light : model.lights()) {
        lights_.push_back(light);
        if (const auto curve = model.find_curve(light.node, kiln::curve_names::light_intensity))
            intensities_.push_back(*curve);
    }
    for (std::uint32_t node = 0; node < model.nodes().size(); ++node) {
        const kiln::Properties properties = model.nodes()[node].properties();
        if (const auto hp = properties.integer("hp")) hit_points_[node] = *hp;
        if (const auto curve = model.find_curve(node, "glow"); curve && properties.number("glow"))
            glows_.push_back(*curve);
    }
    if (const kiln::Animation* clip = clips_.find("Ambience")) ambience_.play(*clip);
}

void Level::place_props(const kiln::Assets& assets) {
    std::map<std::string, kiln::ModelAsset> opened;
    // The list grows meanwhile, since a prop may refer to further props.
    for (std::size_t parent = 0; parent < objects_.size(); ++parent) {
        if (objects_.size() > 100'000) throw std::runtime_error("the level has too many props, or they form a circle");
        const kiln::ModelAsset from = objects_[parent].asset;
        for (const kiln::Reference& reference : from.model.references()) {
            const std::string name = need(kiln::Assets::resolve(from, reference.path));
            if (!opened.contains(name)) opened.emplace(name, need(assets.model(name)));
            objects_.emplace_back(opened.at(name), objects_[parent].matrix_of(reference.node));
        }
    }
}

kiln::Matrix Level::marker(std::string_view name) const {
    if (const auto matrix = scenery().pose.matrix(name)) return *matrix;
    throw std::runtime_error("the level has no node " + std::string(name));
}

void Level::advance(float seconds) {
    Object& level = objects_.front();
    ambience_.advance(seconds);
    ambience_.sample(level.pose);
    for (std::size_t i = 0; i < lights_.size(); ++i) lights_[i].intensity = ambience_.curve(intensities_[i]);
    for (const kiln::CurveId& glow : glows_) level.glow[glow.node] = ambience_.curve(glow);
    for (const auto& [node, hp] : hit_points_) {
        if (hp <= 0) level.pose.spans().visible[node] = 0;
    }
}

void Level::strike(const kiln::Float3& point) {
    constexpr float reach = 0.3F;
    const kiln::Model& model = scenery().model();
    for (const kiln::Instance& instance : model.instances()) {
        const auto hp = hit_points_.find(instance.node);
        if (hp == hit_points_.end() || hp->second <= 0) continue;
        if (distance_to_box(point, model.meshes()[instance.mesh].bounds, scenery().matrix_of(instance.node)) > reach)
            continue;
        hp->second -= 10;
        std::printf("struck %s, which has %s hp left\n", std::string(model.nodes()[instance.node].name).c_str(),
                    std::to_string(hp->second).c_str());
    }
}
