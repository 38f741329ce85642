#include "fbx/textures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fbx/arrays.hpp"
#include "fbx/node_maths.hpp"
#include "scene/mesh.hpp"
#include "scene/values.hpp"

namespace kiln::offline::fbx {
namespace {

/// Far more steps than any material needs. The limit stops cycles, and networks that double at each level.
constexpr int max_steps = 1024;

float to_alpha(double alpha) {
    return alpha < 1 ? static_cast<float>(std::max(alpha, 0.0)) : 1.0F;
}

void read_uv_transform(const Properties& properties, SceneTexture& texture) {
    const glm::dvec3 zero(0);
    const NodeValues values{.translation = properties.vector("Translation", zero),
                            .rotation = {0, 0, properties.vector("Rotation", zero).z},
                            .scaling = properties.vector("Scaling", glm::dvec3(1)),
                            .rotation_pivot = properties.vector("TextureRotationPivot", zero),
                            .scaling_pivot = properties.vector("TextureScalingPivot", zero)};
    texture.offset = stored(glm::dvec2(local_transform(values, local_rotation(values)).translation));
    texture.scale = stored(glm::dvec2(values.scaling));
    double degrees = values.rotation.z;
    // Swapping U and V is a mirror and a quarter turn.
    if (properties.integer("UVSwap", 0) != 0) {
        texture.scale = {texture.scale.y, -texture.scale.x};
        degrees += 90;
    }
    texture.rotation = static_cast<float>(degrees * std::numbers::pi / 180);
}

/// Blender writes the reciprocal of its Mapping node's scale, and the negated rotation in radians.
void read_blender_mapping(const Properties& properties, SceneTexture& texture) {
    const glm::dvec3 scaling = properties.vector("Scaling", glm::dvec3(1));
    const auto reciprocal = [](double value) { return std::abs(value) < 1e-30 ? 1 : 1 / value; };
    texture.offset = stored(glm::dvec2(properties.vector("Translation", glm::dvec3(0))));
    texture.scale = stored(glm::dvec2(reciprocal(scaling.x), reciprocal(scaling.y)));
    texture.rotation = static_cast<float>(0 - properties.vector("Rotation", glm::dvec3(0)).z);
}

class LayerCollector {
public:
    LayerCollector(const Objects& objects, ImageTable& images) : objects_(objects), images_(images) {}

    void collect(const Object& object) {
        if (++steps_ > max_steps) {
            fail(Code::damaged, object.record->place,
                 fmt::format("texture \"{}\" contains itself, or is one of over {} layers", object.name, max_steps));
        }
        if (object.kind == "LayeredTexture") return collect_layers(object);
        const std::uint32_t image = images_.image_of(object);
        if (image == none) return follow_inputs(object);

        const Properties& properties = object.properties;
        SceneTexture texture{{.wrap_u = properties.integer("WrapModeU", 0) == 0 ? Wrap::repeat : Wrap::clamp,
                              .wrap_v = properties.integer("WrapModeV", 0) == 0 ? Wrap::repeat : Wrap::clamp,
                              .strength = to_alpha(properties.number("Texture alpha", 1))},
                             image};
        (objects_.from_principled_blender ? read_blender_mapping : read_uv_transform)(properties, texture);
        layers.push_back({texture, objects_.document->decode(properties.text("UVSet"))});
    }

    std::vector<TextureLayer> layers;

private:
    void collect_layers(const Object& layered) {
        const Buffer<std::uint32_t> modes = read_array<std::uint32_t>(layered.record->find("BlendModes"));
        const Buffer<double> alphas = read_array<double>(layered.record->find("Alphas"));
        std::size_t number = 0;
        for (const Link& link : layered.sources) {
            if (!is_texture(objects_[link.object])) continue;
            const std::size_t first = layers.size();
            collect(objects_[link.object]);
            if (first < layers.size()) {
                SceneTexture& texture = layers[first].texture;
                if (number < modes.size() && modes[number] <= static_cast<std::uint32_t>(BlendMode::overlay)) {
                    texture.blend = static_cast<BlendMode>(modes[number]);
                }
                if (number < alphas.size()) texture.strength = to_alpha(alphas[number]);
            }
            ++number;
        }
    }

    /// 3ds Max writes each node of a shader network as a texture without a file. The first image that feeds it stands
    /// in for it.
    void follow_inputs(const Object& node) {
        const std::size_t first = layers.size();
        for (const Link& link : node.sources) {
            if (is_texture(objects_[link.object])) collect(objects_[link.object]);
            if (layers.size() == first) continue;
            const std::string input = to_lower(link.property.substr(link.property.rfind('|') + 1));
            layers[first].is_normal_map |= input.starts_with("normal");
            return;
        }
    }

    const Objects& objects_;
    ImageTable& images_;
    int steps_ = 0;
};

}  // namespace

bool is_texture(const Object& object) {
    return object.kind == "Texture" || object.kind == "LayeredTexture";
}

std::vector<TextureLayer> read_texture_layers(const Objects& objects, ObjectIndex texture, ImageTable& images) {
    LayerCollector collector(objects, images);
    collector.collect(objects[texture]);
    return std::move(collector.layers);
}

BlendMode blend_mode_named(std::string_view name) {
    if (name == "Translucent") return BlendMode::translucent;
    if (name == "Add") return BlendMode::additive;
    if (name == "Modulate") return BlendMode::modulate;
    if (name == "Modulate2") return BlendMode::modulate2;
    return name == "Over" ? BlendMode::over : BlendMode::normal;
}

}  // namespace kiln::offline::fbx
