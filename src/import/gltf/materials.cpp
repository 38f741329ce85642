#include <glm/common.hpp>

#include "gltf/parts.hpp"

namespace kiln::offline::gltf {
namespace {

Wrap wrap_of(int mode) {
    if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::clamp;
    return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::mirror : Wrap::repeat;
}

/// The plain image if there is one, as more engines can read it.
int source_of(const tinygltf::Texture& texture) {
    int source = texture.source;
    for (const char* name : {"MSFT_texture_dds", "EXT_texture_webp", "KHR_texture_basisu"}) {
        if (source < 0) source = index_in(member(extension(texture.extensions, name), "source"));
    }
    return source;
}

class MaterialReader {
public:
    MaterialReader(const Document& document, Views& views, std::vector<Image>& images)
        : document_(document), views_(views), images_(images), places_(document.images.size(), none) {}

    Material read(const tinygltf::Material& from) {
        material_ = {.name = from.name};
        const tinygltf::Value& glossy = extension(from.extensions, "KHR_materials_pbrSpecularGlossiness");
        glossy.IsObject() ? read_specular_glossiness(glossy) : read_metallic_roughness(from.pbrMetallicRoughness);
        if (from.alphaMode == "OPAQUE") material_.opacity = 1;
        material_.shininess = shininess_from_roughness(material_.roughness);

        const tinygltf::Value& strength = extension(from.extensions, "KHR_materials_emissive_strength");
        const std::vector<double>& glow = from.emissiveFactor;
        material_.emissive = glm::dvec3(glow[0], glow[1], glow[2]) * number(member(strength, "emissiveStrength"), 1);
        add_map(TextureRole::normal, from.normalTexture, from.normalTexture.scale);
        add_map(TextureRole::emissive, from.emissiveTexture);
        add_map(TextureRole::occlusion, from.occlusionTexture, from.occlusionTexture.strength);
        return std::move(material_);
    }

private:
    void read_metallic_roughness(const tinygltf::PbrMetallicRoughness& from) {
        const std::vector<double>& base = from.baseColorFactor;
        material_.diffuse = {base[0], base[1], base[2]};
        material_.opacity = static_cast<float>(base[3]);
        material_.metallic = static_cast<float>(from.metallicFactor);
        material_.roughness = static_cast<float>(from.roughnessFactor);
        // What it reflects when seen head-on. Under a map the metalness is unknown, and most surfaces have none.
        const float metal = from.metallicRoughnessTexture.index < 0 ? material_.metallic : 0;
        material_.specular = glm::mix(glm::vec3(0.04F), material_.diffuse, metal);
        add_map(TextureRole::diffuse, from.baseColorTexture);
        add_map(TextureRole::metallic_roughness, from.metallicRoughnessTexture);
    }

    void read_specular_glossiness(const tinygltf::Value& from) {
        const glm::vec4 diffuse = numbers(member(from, "diffuseFactor"), glm::vec4(1));
        material_.diffuse = diffuse;
        material_.opacity = diffuse.a;
        material_.specular = numbers(member(from, "specularFactor"), glm::vec4(1));
        material_.roughness = static_cast<float>(1 - number(member(from, "glossinessFactor"), 1));
        for (const auto& [role, key] : {std::pair(TextureRole::diffuse, "diffuseTexture"),
                                        std::pair(TextureRole::specular, "specularGlossinessTexture")}) {
            const tinygltf::Value& map = member(from, key);
            tinygltf::TextureInfo info;
            info.index = index_in(member(map, "index"));
            info.texCoord = index_in(member(map, "texCoord"), 0);
            info.extensions = member(map, "extensions").Get<tinygltf::Value::Object>();
            add_map(role, info);
        }
    }

    template <class Info>
    void add_map(TextureRole role, const Info& info, double strength = 1) {
        if (info.index < 0) return;
        const tinygltf::Texture& from = element(info.index, document_.model.textures, "texture");
        if (source_of(from) < 0) return;
        const tinygltf::Value& transform = extension(info.extensions, "KHR_texture_transform");
        Texture texture{.image = image_for(source_of(from), role),
                        .role = role,
                        .uv_set = static_cast<std::uint32_t>(index_in(member(transform, "texCoord"), info.texCoord)),
                        .offset = numbers(member(transform, "offset"), glm::vec4(0)),
                        .scale = numbers(member(transform, "scale"), glm::vec4(1)),
                        // glTF's angle runs from +U towards -V.
                        .rotation = static_cast<float>(0 - number(member(transform, "rotation"), 0)),
                        .strength = static_cast<float>(strength)};
        if (from.sampler >= 0) {
            const tinygltf::Sampler& sampler = element(from.sampler, document_.model.samplers, "sampler");
            texture.wrap_u = wrap_of(sampler.wrapS);
            texture.wrap_v = wrap_of(sampler.wrapT);
        }
        flip_v(texture);
        material_.textures.push_back(texture);
    }

    std::uint32_t image_for(int source, TextureRole role) {
        std::uint32_t& place = places_[checked(source, document_.images, "image")];
        if (place != none) return place;
        place = static_cast<std::uint32_t>(images_.size());
        const ImageSource& from = element(source, document_.images, "image");
        Image& image = images_.emplace_back();
        if (from.view < 0 && !is_data_uri(from.uri)) {
            image.wanted = paths_of(from.uri);
            return place;
        }
        image.wanted = {from.name.empty() ? std::string(name_of(role)) : from.name};
        if (from.view >= 0) {
            views_.spend(views_.bytes_of(from.view).size());
            image.content = Buffer<char>::copy_of(views_.bytes_of(from.view));
        } else if (std::optional<Buffer<char>> content = decode_data_uri(from.uri)) {
            image.content = std::move(*content);
        } else {
            fail(Code::damaged, "the data of image {} is not base64", source);
        }
        return place;
    }

    const Document& document_;
    Views& views_;
    std::vector<Image>& images_;
    std::vector<std::uint32_t> places_;
    Material material_;
};

}  // namespace

void add_materials(const Document& document, Views& views, Scene& scene) {
    MaterialReader reader(document, views, scene.images);
    for (const tinygltf::Material& material : document.model.materials)
        scene.materials.push_back(reader.read(material));
    scene.materials.emplace_back();
}

}  // namespace kiln::offline::gltf
