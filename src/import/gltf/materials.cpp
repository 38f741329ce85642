#include <algorithm>
#include <glm/common.hpp>

#include "common/uri.hpp"
#include "gltf/convert.hpp"
#include "material/fields.hpp"
#include "scene/values.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline::gltf {
namespace {

Wrap read_wrap_mode(const Json& property) {
    constexpr std::uint32_t gl_repeat = 10497, gl_clamp_to_edge = 33071, gl_mirrored_repeat = 33648;
    const std::uint32_t mode = property.integer(gl_repeat);
    if (mode == gl_clamp_to_edge) return Wrap::clamp;
    return mode == gl_mirrored_repeat ? Wrap::mirror : Wrap::repeat;
}

/// OpenGL numbers its filters NEAREST, LINEAR from 9728, and NEAREST_MIPMAP_NEAREST to LINEAR_MIPMAP_LINEAR from 9984.
void read_filters(const Json& sampler, TextureValues& texture) {
    constexpr std::uint32_t gl_nearest = 9728, gl_linear = 9729, first_mipmapped = 9984, last_mipmapped = 9987;
    if (sampler["magFilter"].integer(gl_linear) == gl_nearest) texture.mag_filter = Filter::nearest;
    const std::uint32_t minify = sampler["minFilter"].integer(last_mipmapped);
    const bool is_mipmapped = minify >= first_mipmapped && minify <= last_mipmapped;
    if (!is_mipmapped && minify != gl_nearest && minify != gl_linear) return;
    if (minify % 2 == 0) texture.min_filter = Filter::nearest;
    texture.mip_filter = !is_mipmapped                  ? MipFilter::none
                         : minify < first_mipmapped + 2 ? MipFilter::nearest
                                                        : MipFilter::linear;
}

/// Returns the property that holds a texture's image index. Prefers the PNG or JPEG, which more engines can read.
Json image_reference(const Json& texture) {
    Json source = texture["source"];
    for (const char* name : {"MSFT_texture_dds", "EXT_texture_webp", "KHR_texture_basisu"}) {
        if (!source) source = texture.extension(name)["source"];
    }
    return source;
}

class MaterialReader {
public:
    MaterialReader(const Json& root, BufferViews& views, Budget& budget, std::vector<Image>& images, Warnings& warnings)
        : root_(root),
          views_(views),
          budget_(budget),
          images_(images),
          warnings_(warnings),
          image_remap_(root["images"].size(), none) {}

    /// An absent object gives glTF's default material.
    SceneMaterial read(const Json& from) {
        material_ = {};
        if (from) material_.name = from.name();
        const Json specular_glossiness = from.extension("KHR_materials_pbrSpecularGlossiness");
        if (specular_glossiness) {
            read_specular_glossiness(specular_glossiness);
        } else {
            read_metallic_roughness(from["pbrMetallicRoughness"]);
            read_specular(from);
        }
        read_render_state(from);
        read_transmission(from.extension("KHR_materials_transmission"));
        material_.shininess = shininess_from_roughness(material_.roughness);

        const double emissive_strength =
            from.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
        material_.emissive = stored(from["emissiveFactor"].vector(glm::dvec3(0)) * emissive_strength);
        add_texture(TextureRole::normal, from["normalTexture"], from["normalTexture"]["scale"].number(1));
        add_texture(TextureRole::emissive, from["emissiveTexture"]);
        add_texture(TextureRole::occlusion, from["occlusionTexture"], from["occlusionTexture"]["strength"].number(1));

        // A Phong highlight gets the colour of f0.
        const glm::vec3 dielectric = material_.reflectance * loaded(material_.specular);
        material_.phong = from ? MaterialValues(material_) : MaterialValues();
        if (from)
            material_.phong->specular = stored(glm::mix(dielectric, loaded(material_.diffuse), plain_metalness()));
        return std::move(material_);
    }

private:
    /// With a metalness map, assumes a non-metal.
    float plain_metalness() const {
        return has_map(material_, TextureRole::metallic_roughness) ? 0 : material_.metallic;
    }

    void skip(std::string_view what) {
        warnings_.add({Code::skipped, fmt::format("{} of material \"{}\" was skipped", what, material_.name)});
    }

    void read_metallic_roughness(const Json& from) {
        const glm::dvec4 base_color = from["baseColorFactor"].vector(glm::dvec4(1));
        material_.diffuse = stored(glm::dvec3(base_color));
        material_.opacity = saturate(base_color.a);
        material_.metallic = saturate(from["metallicFactor"].number(1));
        material_.roughness = saturate(from["roughnessFactor"].number(1));
        add_texture(TextureRole::diffuse, from["baseColorTexture"]);
        add_texture(TextureRole::metallic_roughness, from["metallicRoughnessTexture"]);
    }

    void read_specular(const Json& material) {
        const Json from = material.extension("KHR_materials_specular");
        material_.specular =
            stored(from["specularColorFactor"].vector(glm::dvec3(1)) * from["specularFactor"].number(1));
        material_.reflectance = reflectance_from_ior(material.extension("KHR_materials_ior")["ior"].number(1.5));
        add_texture(TextureRole::specular, from["specularColorTexture"]);
        if (from["specularTexture"]) skip("the specularTexture");
    }

    /// The specular colour is f0 itself, and its map has the glossiness in alpha.
    void read_specular_glossiness(const Json& from) {
        const glm::dvec4 diffuse = from["diffuseFactor"].vector(glm::dvec4(1));
        material_.diffuse = stored(glm::dvec3(diffuse));
        material_.opacity = saturate(diffuse.a);
        material_.specular = stored(from["specularFactor"].vector(glm::dvec3(1)));
        material_.reflectance = 1;
        material_.roughness = saturate(1 - from["glossinessFactor"].number(1));
        add_texture(TextureRole::diffuse, from["diffuseTexture"]);
        add_texture(TextureRole::specular, from["specularGlossinessTexture"]);
        add_texture(TextureRole::glossiness, from["specularGlossinessTexture"]);
        if (has_map(material_, TextureRole::glossiness)) material_.textures.back().channel = Channel::alpha;
    }

    void read_render_state(const Json& from) {
        const std::string_view mode = from["alphaMode"].string("OPAQUE");
        if (mode == "MASK") material_.alpha_mode = AlphaMode::mask;
        if (mode == "BLEND") material_.alpha_mode = AlphaMode::blend;
        if (material_.alpha_mode == AlphaMode::opaque) material_.opacity = 1;
        material_.alpha_cutoff = static_cast<float>(from["alphaCutoff"].number(0.5));
        material_.double_sided = from["doubleSided"].boolean(false) ? 1 : 0;
        material_.unlit = from.extension("KHR_materials_unlit") ? 1 : 0;
        material_.states_alpha_mode = material_.states_sides = true;
    }

    /// Blending uses the alpha that OPAQUE ignores and that MASK only compares with its cutoff.
    void settle_alpha_before_blending() {
        const bool has_color_map = has_map(material_, TextureRole::diffuse);
        if (material_.alpha_mode == AlphaMode::mask && !has_color_map) {
            material_.opacity = material_.opacity >= material_.alpha_cutoff ? 1 : 0;
        } else if (material_.alpha_mode == AlphaMode::opaque && has_color_map) {
            // An opacity map takes the place of the colour map's alpha.
            const std::string white = encode_png({1, 1, Buffer<Texel>(1, {255, 255, 255, 255})});
            SceneTexture texture{{.role = TextureRole::opacity}, static_cast<std::uint32_t>(images_.size())};
            texture.channel = Channel::red;

            material_.textures.push_back(texture);
            images_.push_back({.wanted = {"opaque.png"}, .content = Buffer<char>::copy_of(white)});
        }
    }

    /// Metal transmits no light.
    void read_transmission(const Json& from) {
        const float transparency =
            clear_glass_transparency * saturate(from["transmissionFactor"].number(0)) * (1 - plain_metalness());
        if (transparency == 0 || material_.unlit != 0) return;
        const Json map = from["transmissionTexture"];
        // A transparency map would take the place of the base colour's alpha.
        if (map && material_.alpha_mode != AlphaMode::opaque && has_map(material_, TextureRole::diffuse))
            return skip("the transmission");
        add_texture(TextureRole::transparency, map, transparency);
        if (has_map(material_, TextureRole::transparency)) {
            material_.textures.back().channel = Channel::red;
        } else {
            settle_alpha_before_blending();
            material_.opacity *= 1 - transparency;
        }
        material_.alpha_mode = AlphaMode::blend;
        warnings_.add({Code::skipped,
                       fmt::format("material \"{}\" is blended in place of its transmission", material_.name),
                       "set its Opacity in the XML to make it more or less clear"});
    }

    /// Adds the texture that a textureInfo object refers to, if there is one.
    void add_texture(TextureRole role, const Json& info, double strength = 1) {
        if (!info["index"]) return;
        const Json from = info["index"].resolve(root_["textures"]), image = image_reference(from);
        if (!image) return;
        const Json transform = info.extension("KHR_texture_transform");
        SceneTexture texture{{.role = role,
                              .uv_set = transform["texCoord"].integer(info["texCoord"].integer(0)),
                              .offset = stored(transform["offset"].vector(glm::dvec2(0))),
                              .scale = stored(transform["scale"].vector(glm::dvec2(1))),
                              // glTF's angle runs from +U towards -V.
                              .rotation = static_cast<float>(0 - transform["rotation"].number(0)),
                              .strength = static_cast<float>(strength)},
                             add_image(image, role)};
        if (from["sampler"]) {
            const Json sampler = from["sampler"].resolve(root_["samplers"]);
            texture.wrap_u = read_wrap_mode(sampler["wrapS"]);
            texture.wrap_v = read_wrap_mode(sampler["wrapT"]);
            read_filters(sampler, texture);
        }
        flip_v(texture);
        material_.textures.push_back(texture);
    }

    /// Adds an image on its first use, and returns its index in the Scene.
    std::uint32_t add_image(const Json& reference, TextureRole role) {
        std::uint32_t& index = image_remap_[reference.index_into(root_["images"])];
        if (index != none) return index;
        index = static_cast<std::uint32_t>(images_.size());
        const Json from = reference.resolve(root_["images"]), view = from["bufferView"], uri = from["uri"];
        Image& image = images_.emplace_back();
        if (!view && !is_data_uri(uri.string(""))) {
            image.wanted = candidate_paths(uri.string(""));
            return index;
        }
        image.wanted = {std::string(from.name().empty() ? name_of(role) : from.name())};
        if (view) {
            const std::span<const char> bytes = views_.bytes(view);
            budget_.charge(view, bytes.size());
            image.content = Buffer<char>::copy_of(bytes);
        } else {
            image.content = decode_data_uri(uri);
        }
        return index;
    }

    const Json& root_;
    BufferViews& views_;
    Budget& budget_;
    std::vector<Image>& images_;
    Warnings& warnings_;
    std::vector<std::uint32_t> image_remap_;  ///< From glTF's image indices to the Scene's.
    SceneMaterial material_;
};

}  // namespace

void add_materials(const Json& root, BufferViews& views, Budget& budget, Scene& scene, Warnings& warnings) {
    MaterialReader reader(root, views, budget, scene.images, warnings);
    const Json materials = root["materials"];
    // The last one, past the array's end, is for primitives that name none.
    for (std::size_t i = 0; i <= materials.size(); ++i) scene.materials.push_back(reader.read(materials.at(i)));
}

}  // namespace kiln::offline::gltf
