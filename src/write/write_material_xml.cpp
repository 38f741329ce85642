#include <fmt/core.h>

#include <array>
#include <pugixml.hpp>

#include "base/text.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

// Classic engines read a material's children by position, so these and the four colours never move.
constexpr std::array classic_files{std::pair{TextureRole::diffuse, "DiffuseFile"},
                                   std::pair{TextureRole::specular, "SpecularFile"},
                                   std::pair{TextureRole::normal, "NormalFile"}};

/// The fewest digits that read back as the same float.
std::string digits(float value) {
    return fmt::format("{}", value + 0.0F);
}

void add_text(pugi::xml_node parent, const char* name, const std::string& text) {
    parent.append_child(name).append_child(pugi::node_pcdata).set_value(text.c_str());
}

void set(pugi::xml_node element, const char* name, std::string_view value) {
    element.append_attribute(name).set_value(std::string(value).c_str());
}

void add_color(pugi::xml_node parent, const char* name, const glm::vec3& color, float alpha = 1) {
    const pugi::xml_node element = parent.append_child(name);
    set(element, "R", digits(color.r));
    set(element, "G", digits(color.g));
    set(element, "B", digits(color.b));
    set(element, "A", digits(alpha));
}

/// `named_above` is for a layer whose file is in a classic element: each value has one place to be edited.
void add_map(pugi::xml_node parent, const Texture& texture, const Image& image, bool named_above) {
    const pugi::xml_node map = parent.append_child("Map");
    set(map, "Role", name_of(texture.role));
    if (!named_above) set(map, "File", image.path);
    if (image.path.empty() && !image.wanted.empty()) set(map, "Missing", printable(image.wanted.front()));
    set(map, "UVSet", std::to_string(texture.uv_set));
    set(map, "OffsetU", digits(texture.offset.x));
    set(map, "OffsetV", digits(texture.offset.y));
    set(map, "ScaleU", digits(texture.scale.x));
    set(map, "ScaleV", digits(texture.scale.y));
    set(map, "Rotation", digits(texture.rotation));
    set(map, "WrapU", name_of(texture.wrap_u));
    set(map, "WrapV", name_of(texture.wrap_v));
    set(map, "Blend", name_of(texture.blend));
    set(map, "Strength", digits(texture.strength));
}

void add_material(pugi::xml_node parent, const Material& material, const std::vector<Image>& images) {
    const pugi::xml_node element = parent.append_child("Material");
    add_text(element, "Name", material.name);
    std::vector<const Texture*> classic;
    for (const auto& file : classic_files) {
        const auto first = std::find_if(material.textures.begin(), material.textures.end(),
                                        [&](const Texture& texture) { return texture.role == file.first; });
        if (first != material.textures.end()) classic.push_back(&*first);
        add_text(element, file.second, first != material.textures.end() ? images[first->image].path : "");
    }
    add_color(element, "Ambient", material.ambient);
    add_color(element, "Diffuse", material.diffuse);
    add_color(element, "Specular", material.specular, material.shininess);
    add_color(element, "Emissive", material.emissive);

    add_text(element, "Opacity", digits(material.opacity));
    add_text(element, "Metallic", digits(material.metallic));
    add_text(element, "Roughness", digits(material.roughness));
    if (material.bump_holds) add_text(element, "BumpHolds", std::string(name_of(*material.bump_holds)));
    for (const Texture& texture : material.textures) {
        add_map(element, texture, images[texture.image],
                std::find(classic.begin(), classic.end(), &texture) != classic.end());
    }
}

struct StringWriter : pugi::xml_writer {
    std::string text;
    void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
};

}  // namespace

std::string write_material_xml(const Scene& scene) {
    pugi::xml_document document;
    const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
    set(declaration, "version", "1.0");
    set(declaration, "encoding", "UTF-8");
    const pugi::xml_node root = document.append_child("Materials");
    for (const Material& material : scene.materials) add_material(root, material, scene.images);
    StringWriter writer;
    document.save(writer, "    ", pugi::format_default, pugi::encoding_utf8);
    return std::move(writer.text);
}

}  // namespace kiln::offline
