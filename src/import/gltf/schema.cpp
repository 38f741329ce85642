// The tables follow the glTF 2.0 specification's "Properties Reference", and each extension's own.
#include "gltf/schema.hpp"

#include <algorithm>
#include <array>

namespace kiln::offline::gltf {
namespace schema {
namespace {

using Check = void (*)(const Json&);

struct Property {
    std::string_view name;
    Check check;
    bool required = false;
};

constexpr bool required = true;

void check_object(const Json& value, std::span<const Property> properties);

void boolean(const Json& value) {
    value.boolean();
}

void number(const Json& value) {
    value.number();
}

void integer(const Json& value) {
    value.integer();
}

void byte_count(const Json& value) {
    value.byte_count();
}

void string(const Json& value) {
    value.string();
}

template <std::size_t N>
void numbers(const Json& value) {
    std::array<double, N> values{};
    value.numbers(values);
}

template <Check check>
void array(const Json& value) {
    for (const Json& element : value) check(element);
}

template <const auto& properties>
void object(const Json& value) {
    check_object(value, properties);
}

void any_object(const Json& value) {
    check_object(value, {});
}

void attributes(const Json& value) {
    for (const auto& member : value.members()) member.second.integer();
}

void byte_stride(const Json& value) {
    if (value.integer() > 252 || value.integer() % 4 != 0) {
        value.fail(Code::damaged, "must be a multiple of 4, up to 252");
    }
}

/// Accepts all of OpenGL's types. Those that glTF lacks, such as INT, are refused only in an accessor that is read.
void component_type(const Json& value) {
    if (value.integer() < 5120 || value.integer() > 5130) {
        value.fail(Code::damaged, "is {}, which is not a component type", value.integer());
    }
}

void accessor_type(const Json& value) {
    constexpr std::string_view types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"};
    if (std::ranges::count(types, value.string()) == 0) {
        value.fail(Code::damaged, "must be SCALAR, VEC2, VEC3, VEC4, MAT2, MAT3 or MAT4");
    }
}

// clang-format off
constexpr Property buffer[] = {{"byteLength", byte_count}, {"uri", string}};
constexpr Property buffer_view[] = {
    {"buffer", integer, required}, {"byteLength", byte_count, required}, {"byteOffset", byte_count},
    {"byteStride", byte_stride}};
constexpr Property sparse_indices[] = {
    {"bufferView", integer, required}, {"byteOffset", byte_count}, {"componentType", integer, required}};
constexpr Property sparse_values[] = {{"bufferView", integer, required}, {"byteOffset", byte_count}};
constexpr Property sparse[] = {
    {"count", integer, required}, {"indices", object<sparse_indices>, required},
    {"values", object<sparse_values>, required}};
constexpr Property accessor[] = {
    {"bufferView", integer}, {"byteOffset", byte_count}, {"componentType", component_type, required},
    {"count", integer, required}, {"normalized", boolean}, {"sparse", object<sparse>},
    {"type", accessor_type, required}};

constexpr Property image[] = {{"bufferView", integer}, {"uri", string}};
constexpr Property sampler[] = {{"magFilter", integer}, {"minFilter", integer}, {"wrapS", integer}, {"wrapT", integer}};
constexpr Property texture[] = {{"sampler", integer}, {"source", integer}};
constexpr Property texture_info[] = {
    {"index", integer}, {"scale", number}, {"strength", number}, {"texCoord", integer}};
constexpr Property metallic_roughness[] = {
    {"baseColorFactor", numbers<4>}, {"baseColorTexture", object<texture_info>}, {"metallicFactor", number},
    {"metallicRoughnessTexture", object<texture_info>}, {"roughnessFactor", number}};
constexpr Property material[] = {
    {"alphaCutoff", number}, {"alphaMode", string}, {"doubleSided", boolean},
    {"emissiveFactor", numbers<3>}, {"emissiveTexture", object<texture_info>},
    {"normalTexture", object<texture_info>}, {"occlusionTexture", object<texture_info>},
    {"pbrMetallicRoughness", object<metallic_roughness>}};

constexpr Property primitive[] = {
    {"attributes", attributes, required}, {"indices", integer}, {"material", integer}, {"mode", integer},
    {"targets", array<attributes>}};
constexpr Property mesh[] = {{"primitives", array<object<primitive>>}, {"weights", array<number>}};
constexpr Property skin[] = {{"inverseBindMatrices", integer}, {"joints", array<integer>, required}};
constexpr Property camera[] = {{"type", string}};
constexpr Property node[] = {
    {"children", array<integer>}, {"matrix", numbers<16>}, {"mesh", integer}, {"rotation", numbers<4>},
    {"scale", numbers<3>}, {"skin", integer}, {"translation", numbers<3>}, {"weights", array<number>}};
constexpr Property scene[] = {{"nodes", array<integer>}};

constexpr Property channel_target[] = {{"node", integer}, {"path", string}};
constexpr Property channel[] = {{"sampler", integer}, {"target", object<channel_target>}};
constexpr Property animation_sampler[] = {
    {"input", integer, required}, {"interpolation", string}, {"output", integer, required}};
constexpr Property animation[] = {{"channels", array<object<channel>>}, {"samplers", array<object<animation_sampler>>}};

constexpr Property top_level[] = {
    {"accessors", array<object<accessor>>}, {"animations", array<object<animation>>}, {"asset", any_object},
    {"bufferViews", array<object<buffer_view>>}, {"buffers", array<object<buffer>>}, {"cameras", array<object<camera>>},
    {"extensionsRequired", array<string>}, {"extensionsUsed", array<string>}, {"images", array<object<image>>},
    {"materials", array<object<material>>}, {"meshes", array<object<mesh>>}, {"nodes", array<object<node>>},
    {"samplers", array<object<sampler>>}, {"scene", integer}, {"scenes", array<object<scene>>},
    {"skins", array<object<skin>>}, {"textures", array<object<texture>>}};

constexpr Property draco_stream[] = {{"attributes", attributes, required}, {"bufferView", integer, required}};
constexpr Property emissive_strength[] = {{"emissiveStrength", number}};
constexpr Property gpu_instancing[] = {{"attributes", attributes}};
constexpr Property image_source[] = {{"source", integer}};
constexpr Property ior[] = {{"ior", number}};
constexpr Property light[] = {{"type", string}};
constexpr Property lights[] = {{"lights", array<object<light>>}};
constexpr Property lod[] = {{"ids", array<integer>}};
constexpr Property meshopt[] = {
    {"buffer", integer}, {"byteLength", byte_count}, {"byteOffset", byte_count}, {"byteStride", integer},
    {"count", integer}, {"filter", string}, {"mode", string}};
constexpr Property specular[] = {
    {"specularColorFactor", numbers<3>}, {"specularColorTexture", object<texture_info>}, {"specularFactor", number},
    {"specularTexture", object<texture_info>}};
constexpr Property specular_glossiness[] = {
    {"diffuseFactor", numbers<4>}, {"diffuseTexture", object<texture_info>}, {"glossinessFactor", number},
    {"specularFactor", numbers<3>}, {"specularGlossinessTexture", object<texture_info>}};
constexpr Property texture_transform[] = {
    {"offset", numbers<2>}, {"rotation", number}, {"scale", numbers<2>}, {"texCoord", integer}};
constexpr Property transmission[] = {{"transmissionFactor", number}, {"transmissionTexture", object<texture_info>}};
constexpr Property visibility[] = {{"visible", boolean}};
// clang-format on

constexpr Property supported_extensions[] = {
    {"EXT_mesh_gpu_instancing", object<gpu_instancing>},
    {"EXT_meshopt_compression", object<meshopt>},
    {"EXT_texture_webp", object<image_source>},
    {"KHR_animation_pointer", any_object},
    {"KHR_draco_mesh_compression", object<draco_stream>},
    {"KHR_lights_punctual", object<lights>},
    {"KHR_materials_emissive_strength", object<emissive_strength>},
    {"KHR_materials_ior", object<ior>},
    {"KHR_materials_pbrSpecularGlossiness", object<specular_glossiness>},
    {"KHR_materials_specular", object<specular>},
    {"KHR_materials_transmission", object<transmission>},
    {"KHR_materials_unlit", any_object},
    {"KHR_mesh_quantization", any_object},
    {"KHR_node_visibility", object<visibility>},
    {"KHR_texture_basisu", object<image_source>},
    {"KHR_texture_transform", object<texture_transform>},
    {"KILN_colliders", any_object},
    {"MSFT_lod", object<lod>},
    {"MSFT_texture_dds", object<image_source>},
};

void check_properties(const Json& value, std::span<const Property> properties) {
    for (const Property& property : properties) {
        if (const Json member = value[property.name]) {
            property.check(member);
        } else if (property.required) {
            member.fail(Code::damaged, "is missing");
        }
    }
}

/// Checks the listed properties, and the name and extensions that any object may have.
void check_object(const Json& value, std::span<const Property> properties) {
    value.name();
    if (const Json extensions = value["extensions"]) check_properties(extensions, supported_extensions);
    check_properties(value, properties);
}

}  // namespace
}  // namespace schema

bool is_supported_extension(std::string_view name) {
    return std::ranges::count(schema::supported_extensions, name, &schema::Property::name) > 0;
}

void validate_schema(const Json& root) {
    schema::check_object(root, schema::top_level);
}

}  // namespace kiln::offline::gltf
