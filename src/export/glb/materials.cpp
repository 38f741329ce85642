#include <cmath>

#include "parts.hpp"
#include "scene/values.hpp"

namespace kiln::offline::glb {
namespace {

int wrap_mode(Wrap wrap) {
    constexpr int repeat = 10497, clamp_to_edge = 33071, mirrored_repeat = 33648;
    return wrap == Wrap::clamp ? clamp_to_edge : wrap == Wrap::mirror ? mirrored_repeat : repeat;
}

Json sampler_of(const TextureValues& texture) {
    constexpr int nearest = 9728, nearest_mipmap_nearest = 9984, nearest_mipmap_linear = 9986;
    const auto with = [](Filter filter, int if_nearest) {
        return filter == Filter::nearest ? if_nearest : if_nearest + 1;
    };
    const int minify = texture.mip_filter == MipFilter::none      ? nearest
                       : texture.mip_filter == MipFilter::nearest ? nearest_mipmap_nearest
                                                                  : nearest_mipmap_linear;
    return {{"magFilter", with(texture.mag_filter, nearest)},
            {"minFilter", with(texture.min_filter, minify)},
            {"wrapS", wrap_mode(texture.wrap_u)},
            {"wrapT", wrap_mode(texture.wrap_v)}};
}

class MaterialWriter {
public:
    MaterialWriter(const Model& model, Document& document) : to_gltf_(model), document_(document) {}

    /// Returns how many UV sets it needs.
    std::uint32_t add(const Material& own, const GlbMaps::MaterialMaps& maps) {
        uv_sets_ = 0;
        Json result{{"name", own.name}};
        Json& pbr = result["pbrMetallicRoughness"];
        pbr["baseColorFactor"] = list_of(glm::clamp(glm::vec4(loaded(own.diffuse), own.opacity), 0.0F, 1.0F));
        pbr["metallicFactor"] = saturate(own.metallic);
        pbr["roughnessFactor"] = maps.holds_roughness ? 1 : saturate(own.roughness);
        if (maps.alpha_mode == AlphaMode::blend) result["alphaMode"] = "BLEND";
        if (maps.alpha_mode == AlphaMode::mask) {
            result["alphaMode"] = "MASK";
            result["alphaCutoff"] = std::max(own.alpha_cutoff, 0.0F);
        }
        if (own.double_sided != 0) result["doubleSided"] = true;
        if (own.unlit != 0) extension(result, "KHR_materials_unlit") = Json::object();
        add_highlight(own, result);
        add_glow(glm::max(loaded(own.emissive), 0.0F), result);

        if (maps.base_color) pbr["baseColorTexture"] = describe(*maps.base_color);
        if (maps.metallic_roughness) pbr["metallicRoughnessTexture"] = describe(*maps.metallic_roughness);
        if (maps.emissive) result["emissiveTexture"] = describe(*maps.emissive);
        if (maps.normal) (result["normalTexture"] = describe(*maps.normal))["scale"] = maps.normal->use.strength;
        if (maps.occlusion) {
            (result["occlusionTexture"] = describe(*maps.occlusion))["strength"] =
                saturate(maps.occlusion->use.strength);
        }
        if (maps.specular && own.unlit == 0)
            extension(result, "KHR_materials_specular")["specularColorTexture"] = describe(*maps.specular);
        add_extras(own.properties(), result);
        document_.add("materials", std::move(result));
        return uv_sets_;
    }

private:
    Json& extension(Json& owner, const char* name) {
        document_.uses_extension(name);
        return owner["extensions"][name];
    }

    /// glTF forbids these extensions on an unlit material.
    void add_highlight(const MaterialValues& own, Json& material) {
        if (own.unlit != 0) return;
        const glm::vec3 specular = glm::max(loaded(own.specular), 0.0F);
        if (specular != glm::vec3(specular.x) || specular.x > 1) {
            extension(material, "KHR_materials_specular")["specularColorFactor"] = list_of(specular);
        } else if (specular.x < 1) {
            extension(material, "KHR_materials_specular")["specularFactor"] = specular.x;
        }
        if (own.reflectance == MaterialValues().reflectance) return;
        constexpr float max_ior = 1000;  // Stands in for the infinite one of a reflectance of 1.
        const float amplitude = std::sqrt(saturate(own.reflectance));
        extension(material, "KHR_materials_ior")["ior"] = (1 + amplitude) / std::max(1 - amplitude, 2 / max_ior);
    }

    void add_glow(const glm::vec3& glow, Json& material) {
        const float strength = std::max({glow.x, glow.y, glow.z, 1.0F});
        if (glow != glm::vec3(0)) material["emissiveFactor"] = list_of(glow / strength);
        if (strength > 1) extension(material, "KHR_materials_emissive_strength")["emissiveStrength"] = strength;
    }

    std::size_t add_once(const char* list, const Json& item) {
        const auto [entry, is_new] = known_.try_emplace(item.dump());
        if (is_new) entry->second = document_.add(list, item);
        return entry->second;
    }

    Json describe(const GlbMaps::Map& map) {
        constexpr std::uint32_t most_uv_sets = 32;
        const Texture& use = map.use;
        const std::size_t sampler = add_once("samplers", sampler_of(use));
        Json result{{"index", add_once("textures", {{"source", map.file}, {"sampler", sampler}})}};
        const std::uint32_t set = use.uv_set < most_uv_sets ? use.uv_set : 0;
        if (set != 0) result["texCoord"] = set;
        uv_sets_ = std::max(uv_sets_, set + 1);

        TextureValues placed = use;
        if (to_gltf_.flips_v()) flip_v(placed);
        if (loaded(placed.offset) != glm::vec2(0) || loaded(placed.scale) != glm::vec2(1) || placed.rotation != 0) {
            // glTF's angle runs from +U towards -V.
            extension(result, "KHR_texture_transform") = {{"offset", list_of(loaded(placed.offset))},
                                                          {"scale", list_of(loaded(placed.scale))},
                                                          {"rotation", 0 - placed.rotation}};
        }
        return result;
    }

    ToGltf to_gltf_;
    Document& document_;
    std::map<std::string, std::size_t> known_;
    std::uint32_t uv_sets_ = 0;
};

}  // namespace

std::vector<std::uint32_t> add_materials(const Model& model, const GlbMaps& maps, Document& document) {
    for (const GlbMaps::File& file : maps.files) {
        document.add("images", {{"name", file.name},
                                {"mimeType", file.content[0] == '\x89' ? "image/png" : "image/jpeg"},
                                {"bufferView", document.add_view(file.content)}});
    }
    MaterialWriter writer(model, document);
    std::vector<std::uint32_t> uv_needs;
    uv_needs.reserve(model.materials().size());
    for (const Material& material : model.materials()) {
        uv_needs.push_back(writer.add(material, maps.materials[uv_needs.size()]));
    }
    return uv_needs;
}

}  // namespace kiln::offline::glb
