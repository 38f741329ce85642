#include "fbx/surface.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "fbx/pbr_shaders.hpp"
#include "scene/values.hpp"

namespace kiln::offline::fbx {
namespace {

constexpr MapInput phong_maps[] = {
    {"DiffuseColor", TextureRole::diffuse},
    weight_input("DiffuseFactor", TextureRole::diffuse),
    {"SpecularColor", TextureRole::specular},
    weight_input("SpecularFactor", TextureRole::specular),
    {"NormalMap", TextureRole::normal},
    {"EmissiveColor", TextureRole::emissive},
    weight_input("EmissiveFactor", TextureRole::emissive),
    {"TransparentColor", TextureRole::transparency},
    {"TransparencyFactor", TextureRole::transparency},
    {"ShininessExponent", TextureRole::glossiness},
    {"AmbientColor", TextureRole::ambient},
    weight_input("AmbientFactor", TextureRole::ambient),
    {"Bump", TextureRole::bump, {}, "BumpFactor"},
    {"DisplacementColor", TextureRole::displacement, {}, "DisplacementFactor"},
    {"ReflectionColor", TextureRole::reflection},
    {"ReflectionFactor", TextureRole::reflection},
};

/// Blender and 3ds Max connect maps to the nearest Phong property without converting them.
TextureRole role_for(const Objects& objects, const MapInput& input) {
    const bool maps_opacity = objects.exporter == Exporter::blender || objects.exporter == Exporter::max;
    if (maps_opacity && input.role == TextureRole::transparency) return TextureRole::opacity;
    if (objects.from_principled_blender && input.name == "ShininessExponent") return TextureRole::roughness;
    if (objects.from_principled_blender && input.name == "ReflectionFactor") return TextureRole::metallic;
    return input.role;
}

double mean(glm::dvec3 color) {
    return (color.x + color.y + color.z) / 3;
}

/// Diffuse, Emissive and the like are older names of a colour with its factor applied.
struct PhongColor {
    PhongColor(const Properties& properties, const std::string& name, double fallback) {
        const Record* property = properties.find(name + "Color");
        const bool is_premultiplied = !property && properties.find(name);
        color = is_premultiplied ? properties.vector(name, glm::dvec3(fallback))
                                 : Properties::vector_in(property, glm::dvec3(fallback));
        factor = is_premultiplied ? 1 : properties.number(name + "Factor", 1);
    }

    glm::dvec3 color;
    double factor;
};

/// Maya always writes a factor of 1, and has the transparency in the colour. Other tools write only the factor.
float read_opacity(const Properties& properties) {
    const double factor = properties.number("TransparencyFactor", 0);
    const double color = mean(properties.vector("TransparentColor", glm::dvec3(0)));
    return saturate(properties.number("Opacity", 1 - (color == 0 && factor < 1 ? factor : factor * color)));
}

bool is_lambert(const Object& object) {
    const std::string_view model = object.record->value_of("ShadingModel").text();
    return to_lower(model.empty() ? object.properties.text("ShadingModel") : model) == "lambert";
}

/// Reads the values as classic engines take them. The fallbacks are the FBX SDK's.
SceneMaterial read_phong(const Object& object) {
    const Properties& p = object.properties;
    const PhongColor diffuse(p, "Diffuse", 0.8), emissive(p, "Emissive", 0);
    SceneMaterial material{{.ambient = stored(PhongColor(p, "Ambient", 0.2).color),
                            .diffuse = stored(diffuse.color * diffuse.factor),
                            .emissive = stored(emissive.color * emissive.factor),
                            .opacity = read_opacity(p)},
                           object.name};
    if (is_lambert(object)) return material;
    material.specular = stored(PhongColor(p, "Specular", 0.2).color);
    material.shininess = static_cast<float>(std::max(p.number("ShininessExponent", p.number("Shininess", 20)), 0.0));
    material.roughness = roughness_from_shininess(material.shininess);
    return material;
}

class SurfaceReader {
public:
    SurfaceReader(const Objects& objects, ObjectIndex material, std::span<const PolygonTexture> polygon_textures,
                  ImageTable& images)
        : objects_(objects), images_(images), object_(material == none ? nullptr : &objects[material]) {
        if (object_) {
            properties_ = object_->properties;
            for (const Link& link : object_->sources) {
                if (!is_texture(objects[link.object])) continue;
                // A texture that is connected to the material as a whole is its colour.
                bindings_.push_back({link.property.empty() ? "DiffuseColor" : link.property, link.object});
            }
        }
        bindings_.insert(bindings_.end(), polygon_textures.begin(), polygon_textures.end());
    }

    Surface read() {
        if (object_) surface_.material = read_phong(*object_);
        const PbrShader* shader = find_pbr_shader(properties_);
        if (shader) {
            for (const Record& property : properties_.own()) {
                std::string name = parameter_name(property.value(0).text());
                if (!name.empty()) parameters_.emplace(std::move(name), &property);
            }
            for (const Switch& option : shader->switches) {
                if (number(option.name, 1) == 0) parameters_.erase(std::string(option.parameter));
            }
            read_pbr_maps(*shader);
            read_pbr_values(*shader);
            read_render_state(*shader);
            drop_fallback_bindings();
        }
        const bool is_blenders = objects_.from_principled_blender;
        for (const MapInput& input : phong_maps) {
            const std::string_view amount = is_blenders && input.name == "NormalMap" ? "BumpFactor" : input.amount;
            add_maps(role_for(objects_, input), properties_.number(amount, 1), input.is_weight,
                     [&](std::string_view property) { return property == input.name; });
        }
        if (!shader) convert_phong_values();
        if (object_ && is_blenders) recover_principled_values();
        let_maps_replace_numbers(surface_.material);
        return std::move(surface_);
    }

private:
    const Record* parameter(std::string_view name) const {
        const auto found = parameters_.find(name);
        return found == parameters_.end() ? nullptr : found->second;
    }
    double number(std::string_view name, double fallback) const {
        return Properties::number_in(parameter(name), fallback);
    }
    glm::dvec3 vector(std::string_view name, glm::dvec3 fallback) const {
        return Properties::vector_in(parameter(name), fallback);
    }

    bool has_map(TextureRole role) const { return offline::has_map(surface_.material, role); }

    /// In the source a map replaces its colour or its weight, whose stored value can be anything. Ours multiplies.
    Float3 under_map(TextureRole role, glm::dvec3 color, double weight) const {
        if (!has_map(role)) return stored(color * weight);
        if (!weight_maps_.contains(role)) return stored(glm::dvec3(weight));
        return stored(color == glm::dvec3(0) ? glm::dvec3(1) : color);
    }

    /// Adds the textures on the matching properties, unless the role is taken.
    template <class Matches>
    void add_maps(TextureRole role, double amount, bool is_weight, const Matches& matches) {
        if (has_map(role)) return;
        std::set<ObjectIndex> added;
        for (const PolygonTexture& binding : bindings_) {
            if (!matches(binding.property) || !added.insert(binding.texture).second) continue;
            for (TextureLayer& layer : read_texture_layers(objects_, binding.texture, images_)) {
                SceneTexture& texture = layer.texture;
                texture.role = role == TextureRole::bump && layer.is_normal_map ? TextureRole::normal : role;
                // An image on DiffuseFactor is a colour all the same.
                const bool is_linear = is_weight && role != TextureRole::diffuse;
                texture.color_space = is_linear ? ColorSpace::linear : default_color_space(texture.role);
                if (is_weight) weight_maps_.insert(role);
                texture.channel = default_channel(texture.role);
                texture.strength *= static_cast<float>(amount);
                if (added.size() > 1 && objects_[binding.texture].kind == "Texture") stack(binding, texture);
                surface_.material.textures.push_back(texture);
                surface_.uv_sets.push_back(std::move(layer.uv_set));
            }
        }
    }

    /// Several textures on one property are layers too. A plain texture can name only the first five blend modes.
    void stack(const PolygonTexture& binding, SceneTexture& texture) const {
        if (binding.blend_mode.empty()) {
            const std::int64_t mode = objects_[binding.texture].properties.integer("CurrentTextureBlendMode", 1);
            if (mode >= 0 && mode <= static_cast<int>(BlendMode::over)) texture.blend = static_cast<BlendMode>(mode);
        } else {
            texture.blend = blend_mode_named(binding.blend_mode);
            texture.strength = saturate(binding.alpha);
        }
    }

    void read_pbr_maps(const PbrShader& shader) {
        for (const MapInput& input : shader.maps) {
            if (number(input.switch_name, 1) == 0) continue;
            TextureRole role = input.role;
            if (role == TextureRole::roughness && number(shader.is_glossiness, 0) == 1) role = TextureRole::glossiness;
            if (role == TextureRole::bump && number(shader.bump_is_normal, 0) != 0) role = TextureRole::normal;
            add_maps(role, number(input.amount, 1), input.is_weight,
                     [&](std::string_view property) { return parameter_name(property) == input.name; });
        }
        for (SceneTexture& texture : surface_.material.textures) {
            texture.offset = stored(loaded(texture.offset) + glm::vec2(vector(shader.uv_offset, glm::dvec3(0))));
            texture.scale = stored(loaded(texture.scale) * glm::vec2(vector(shader.uv_scale, glm::dvec3(1))));
        }
    }

    void read_pbr_values(const PbrShader& shader) {
        SceneMaterial& material = surface_.material;
        const auto color = [&](TextureRole role, std::string_view name, Float3 fallback, double weight) {
            return under_map(role, vector(name, loaded(fallback)), weight);
        };
        const Float3 phong_specular = material.specular;
        material.diffuse =
            color(TextureRole::diffuse, shader.base_color, material.diffuse, number(shader.base_weight, 1));
        material.specular =
            color(TextureRole::specular, shader.specular_color, {1, 1, 1}, number(shader.specular_weight, 1));
        material.reflectance = shader.specular_is_f0 ? 1 : reflectance_from_ior(number(shader.ior, 1.5));
        material.emissive = color(TextureRole::emissive, shader.emission_color, {},
                                  number(shader.emission_weight, shader.emission_weight.empty() ? 1 : 0));
        material.metallic = saturate(number(shader.metallic, 0));
        const double roughness = number(shader.roughness, material.roughness);
        material.roughness = saturate(number(shader.is_glossiness, 0) == 1 ? 1 - roughness : roughness);
        material.shininess = shininess_from_roughness(material.roughness);
        const double opacity = has_map(TextureRole::opacity) ? 1 : mean(vector(shader.opacity, glm::dvec3(1)));
        const double transmission = has_map(TextureRole::transparency) ? 0 : number(shader.transmission, 0);
        material.opacity = saturate(opacity * (1 - clear_glass_transparency * transmission * (1 - material.metallic)));
        for (SceneTexture& texture : material.textures) {
            if (texture.role == TextureRole::transparency) texture.strength *= clear_glass_transparency;
        }
        material.phong = material;
        if (!parameter(shader.specular_color) && !has_map(TextureRole::specular))
            material.phong->specular = phong_specular;
    }

    void read_render_state(const PbrShader& shader) {
        SceneMaterial& material = surface_.material;
        material.states_sides = parameter(shader.double_sided) != nullptr;
        material.double_sided = number(shader.double_sided, 0) != 0 ? 1 : 0;
        material.unlit = number(shader.unlit, 0) != 0 ? 1 : 0;
        material.alpha_cutoff = saturate(number(shader.alpha_cutoff, material.alpha_cutoff));
        const double mode = number(shader.alpha_mode, 0);
        const bool transmits = material.opacity < 1 || has_map(TextureRole::transparency);
        material.states_alpha_mode = mode != 0 && !transmits;
        if (mode > 1) material.alpha_mode = mode == 2 ? AlphaMode::mask : AlphaMode::blend;
    }

    void convert_phong_values() {
        SceneMaterial& material = surface_.material;
        const PhongColor diffuse(properties_, "Diffuse", 0.8), specular(properties_, "Specular", 0.2),
            emissive(properties_, "Emissive", 0);
        // A classic engine multiplies a map by the stored colour, which is kept unless it would black the map out.
        MaterialValues& phong = material.phong.emplace(material);
        if (has_map(TextureRole::diffuse) && diffuse.color == glm::dvec3(0))
            phong.diffuse = stored(glm::dvec3(diffuse.factor));
        if (has_map(TextureRole::emissive) && emissive.color == glm::dvec3(0))
            phong.emissive = stored(glm::dvec3(emissive.factor));

        if (has_map(TextureRole::diffuse))
            material.diffuse = under_map(TextureRole::diffuse, diffuse.color, diffuse.factor);
        // 3ds Max leaves the factor at zero under a self-illumination map.
        const bool is_stale =
            has_map(TextureRole::emissive) && emissive.factor == 0 && objects_.exporter != Exporter::blender;
        material.emissive = under_map(TextureRole::emissive, emissive.color, is_stale ? 1 : emissive.factor);
        if (has_map(TextureRole::opacity) || has_map(TextureRole::transparency)) material.opacity = 1;
        if (!object_ || is_lambert(*object_)) return;
        // Blender halves the factor.
        material.specular = under_map(TextureRole::specular, specular.color,
                                      specular.factor * (objects_.exporter == Exporter::blender ? 2 : 1));
        // Before the Principled BSDF, it wrote (exponent - 1) / 5.1 as the shininess.
        if (objects_.exporter == Exporter::blender)
            material.roughness = roughness_from_shininess(5.1F * material.shininess + 1);
    }

    /// Blender writes its base colour as the specular colour, and half of its specular level, whose default is 0.5, as
    /// the factor. It uses an image's alpha only where the artist has connected that.
    void recover_principled_values() {
        SceneMaterial& material = surface_.material;
        const double level = has_map(TextureRole::specular) ? 1 : 2 * properties_.number("SpecularFactor", 0.25);
        material.specular = stored(glm::dvec3(2 * level));
        material.ambient = {};
        material.roughness = saturate(1 - std::sqrt(double{material.shininess}) / 10);
        // A material that Blender cannot describe has no properties, and the template would make it metal.
        if (!properties_.own().empty()) material.metallic = saturate(properties_.number("ReflectionFactor", 0));
        material.states_alpha_mode = material.opacity == 1 && !has_map(TextureRole::opacity);
    }

    /// 3ds Max connects a shader's textures to Phong properties as well.
    void drop_fallback_bindings() {
        std::set<ObjectIndex> shaders_own;
        for (const PolygonTexture& binding : bindings_) {
            if (!parameter_name(binding.property).empty()) shaders_own.insert(binding.texture);
        }
        std::erase_if(bindings_, [&](const PolygonTexture& binding) { return shaders_own.contains(binding.texture); });
    }

    const Objects& objects_;
    ImageTable& images_;
    const Object* object_;
    Properties properties_;
    std::map<std::string, const Record*, std::less<>> parameters_;
    std::vector<PolygonTexture> bindings_;
    std::set<TextureRole> weight_maps_;
    Surface surface_;
};

}  // namespace

Surface read_surface(const Objects& objects, ObjectIndex material, std::span<const PolygonTexture> polygon_textures,
                     ImageTable& images) {
    return SurfaceReader(objects, material, polygon_textures, images).read();
}

}  // namespace kiln::offline::fbx
