#include "obj/mtl.hpp"

#include <cmath>

#include "base/text.hpp"
#include "obj/numbers.hpp"
#include "obj/words.hpp"
#include "scene/values.hpp"

namespace kiln::offline::obj {
namespace {

template <class T>
struct Key {
    std::string_view keyword;
    T meaning;
};

constexpr auto color_keys = std::to_array<Key<std::optional<glm::vec3> MtlMaterial::*>>({
    {"ka", &MtlMaterial::ambient},
    {"kd", &MtlMaterial::diffuse},
    {"ks", &MtlMaterial::specular},
    {"ke", &MtlMaterial::emissive},
});

constexpr auto number_keys = std::to_array<Key<std::optional<float> MtlMaterial::*>>({
    {"ns", &MtlMaterial::shininess},
    {"d", &MtlMaterial::dissolve},
    {"tr", &MtlMaterial::transparency},
    {"pr", &MtlMaterial::roughness},
    {"pm", &MtlMaterial::metallic},
});

/// Keys that only refine the others. A value that cannot be read is ignored.
constexpr auto hint_keys = std::to_array<Key<std::optional<float> MtlMaterial::*>>({
    {"ni", &MtlMaterial::ior},
    {"illum", &MtlMaterial::illumination},
});

constexpr auto channel_keys = std::to_array<Key<Channel>>({
    {"r", Channel::red},
    {"g", Channel::green},
    {"b", Channel::blue},
    {"m", Channel::alpha},
    {"l", Channel::red},
});

constexpr auto color_space_keys = std::to_array<Key<ColorSpace>>({
    {"linear", ColorSpace::linear},
    {"srgb", ColorSpace::srgb},
});

constexpr auto map_keys = std::to_array<Key<TextureRole>>({
    {"map_ka", TextureRole::ambient},
    {"map_kd", TextureRole::diffuse},
    {"map_ks", TextureRole::specular},
    {"map_ke", TextureRole::emissive},
    {"map_ns", TextureRole::glossiness},
    {"map_d", TextureRole::opacity},
    {"map_tr", TextureRole::transparency},
    {"map_pr", TextureRole::roughness},
    {"map_pm", TextureRole::metallic},
    {"map_ao", TextureRole::occlusion},
    {"norm", TextureRole::normal},
    {"map_kn", TextureRole::normal},
    {"bump", TextureRole::bump},
    {"map_bump", TextureRole::bump},
    {"disp", TextureRole::displacement},
    {"map_disp", TextureRole::displacement},
    {"refl", TextureRole::reflection},
    {"map_refl", TextureRole::reflection},
});

/// Blender writes its PBR inputs under the nearest Phong keys.
constexpr auto blender_map_keys = std::to_array<Key<TextureRole>>({
    {"map_ns", TextureRole::roughness},
    {"map_refl", TextureRole::metallic},
    {"refl", TextureRole::metallic},
});

template <class T, std::size_t size>
std::optional<T> look_up(const std::array<Key<T>, size>& keys, std::string_view keyword) {
    for (const Key<T>& key : keys) {
        if (key.keyword == keyword) return key.meaning;
    }
    return std::nullopt;
}

/// What was wrong with the numbers of one statement.
struct Slips {
    bool missing = false;
    bool unreadable = false;
    bool decimal_comma = false;
};

std::string with_decimal_point(std::string_view word) {
    std::string changed(word);
    if (const std::size_t comma = word.find(','); comma < word.size() - 1) changed[comma] = '.';
    return changed;
}

std::optional<float> take_number(Words& words, Slips& slips) {
    const std::string_view word = words.next();
    const std::string plain = with_decimal_point(word);
    const std::optional<float> value = to_float(plain);
    if (value && std::isfinite(*value)) {
        slips.decimal_comma |= plain != word;
        return value;
    }
    (word.empty() ? slips.missing : slips.unreadable) = true;
    return std::nullopt;
}

std::optional<glm::vec3> parse_color(Words words, Slips& slips) {
    const std::string form = to_lower(words.peek());
    if (form == "spectral") return std::nullopt;
    if (form == "xyz") words.next();
    const std::optional<float> first = take_number(words, slips);
    const bool is_grey = words.peek().empty();
    const std::optional<float> second = is_grey ? first : take_number(words, slips);
    const std::optional<float> third = is_grey ? first : take_number(words, slips);
    if (!first || !second || !third) return std::nullopt;
    if (form != "xyz") return glm::vec3(*first, *second, *third);
    return glm::vec3(3.2406F, -0.9689F, 0.0557F) * *first + glm::vec3(-1.5372F, 1.8758F, -0.2040F) * *second +
           glm::vec3(-0.4986F, 0.0415F, 1.0570F) * *third;
}

std::optional<float> parse_number(Words words, Slips& slips) {
    if (to_lower(words.peek()) == "-halo") words.next();
    return take_number(words, slips);
}

/// Reads an option's one to `most` numbers and returns the first two, or `values` for those that are bad. The line's
/// last word is never a later number: it is the file's name, or the end of it.
glm::vec2 take_numbers(Words& words, int most, glm::vec2 values, Slips& slips) {
    const auto is_number = [&] { return to_float(with_decimal_point(words.peek())).has_value(); };
    const auto is_last = [&] { return words.peek().size() >= words.name().size(); };
    if (is_last() && !is_number()) {
        slips.missing = true;
        return values;
    }
    values.x = take_number(words, slips).value_or(values.x);
    if (most > 1 && !is_last() && is_number()) values.y = take_number(words, slips).value_or(values.y);
    if (most > 2 && !is_last() && is_number()) take_number(words, slips);
    return values;
}

/// Reads one texture option. Returns false, and consumes nothing, at the start of the file's name.
bool take_option(Words& words, SceneTexture& texture, Slips& slips) {
    constexpr std::array<std::string_view, 6> unused{"-blendu", "-blendv", "-boost", "-texres", "-type", "-cc"};
    Words after = words;
    const std::string option = to_lower(after.next());
    if (option == "-o") {
        texture.offset = stored(take_numbers(after, 3, glm::vec2(0), slips));
    } else if (option == "-s") {
        texture.scale = stored(take_numbers(after, 3, glm::vec2(1), slips));
    } else if (option == "-t" || option == "-mm") {
        take_numbers(after, option == "-t" ? 3 : 2, glm::vec2(0), slips);
    } else if (option == "-bm") {
        texture.strength = take_numbers(after, 1, glm::vec2(texture.strength), slips).x;
    } else if (option == "-clamp") {
        texture.wrap_u = texture.wrap_v = to_lower(after.next()) == "on" ? Wrap::clamp : Wrap::repeat;
    } else if (option == "-imfchan") {
        texture.channel = look_up(channel_keys, to_lower(after.next())).value_or(texture.channel);
    } else if (option == "-colorspace") {
        texture.color_space = look_up(color_space_keys, to_lower(after.next())).value_or(texture.color_space);
    } else if (std::find(unused.begin(), unused.end(), option) != unused.end()) {
        after.next();
    } else {
        return false;
    }
    words = after;
    return true;
}

/// Some exporters put -bm after the file's name.
std::string_view take_trailing_strength(std::string_view path, SceneTexture& texture, Slips& slips) {
    const std::size_t at = path.rfind(" -bm ");
    if (at == std::string_view::npos) return path;
    Words words(path.substr(at));
    take_option(words, texture, slips);
    return trim(path.substr(0, at));
}

void parse_map(Words words, TextureRole role, MtlMaterial& material, Slips& slips) {
    SceneTexture texture{{.role = role}};
    while (take_option(words, texture, slips)) {
    }
    const std::string_view path = unquote(take_trailing_strength(words.name(), texture, slips));
    if (path.empty()) return;
    std::erase_if(material.maps, [&](const MtlMap& map) { return map.texture.role == role; });
    if (material.writer.blender != 0 && role == TextureRole::normal) texture.green = Green::up;
    material.maps.push_back({texture, std::string(path)});
}

std::optional<float> parse_hint(Words& words) {
    const std::optional<float> value = to_float(words.next());
    return value && std::isfinite(*value) ? value : std::nullopt;
}

TextureRole role_for(const MtlWriter& writer, std::string_view keyword, TextureRole usual) {
    if (writer.blender != 0 && keyword == "map_bump") return TextureRole::normal;
    return writer.is_principled() ? look_up(blender_map_keys, keyword).value_or(usual) : usual;
}

/// Unused keywords, such as sharpness, are common and give no warning.
Slips parse_property(const std::string& keyword, Words words, MtlMaterial& material) {
    Slips slips;
    if (const auto color = look_up(color_keys, keyword)) {
        material.** color = parse_color(words, slips);
    } else if (const auto number = look_up(number_keys, keyword)) {
        material.** number = parse_number(words, slips);
    } else if (const auto hint = look_up(hint_keys, keyword)) {
        material.** hint = parse_hint(words);
    } else if (keyword == "tf") {
        const std::optional<float> red = parse_hint(words), green = parse_hint(words), blue = parse_hint(words);
        if (red) material.filter = glm::vec3(*red, green.value_or(*red), blue.value_or(*red));
    } else if (const auto role = look_up(map_keys, keyword)) {
        parse_map(words, role_for(material.writer, keyword, *role), material, slips);
    }
    return slips;
}

/// Other tools forgive such slips, and a default in place of one value leaves the rest of the model usable.
void report_slips(const Slips& slips, const Line& line, Place place, const std::string& file, Warnings& warnings) {
    if (slips.missing && !line.ended) {
        throw Failure({Code::damaged, "the file ends in the middle of " + quote(line.text),
                       "it was cut short; copy or export it again", place, file});
    }
    const auto warn = [&](const char* message) {
        warnings.add({Code::bad_number, message, "the first is in " + quote(line.text), place, file});
    };
    if (slips.missing || slips.unreadable) warn("ignored a value that is missing or not a finite number");
    if (slips.decimal_comma) warn("read a decimal comma as a point");
}

std::string first_comment(std::string_view text) {
    std::string joined;
    while (!text.empty()) {
        const std::string_view line = take_line(text, joined).text;
        if (line.starts_with('#')) return std::string(trim(line.substr(1)));
    }
    return {};
}

MtlWriter find_writer(std::string_view text, std::string_view obj_head) {
    const std::string signature = first_comment(text);
    if (!signature.starts_with("Blender")) return {.is_max = signature.starts_with("3ds Max")};
    if (signature.starts_with("Blender3D")) return {.blender = 249};  // The name that it had until then.
    return {.blender = blender_version(signature).value_or(blender_version_of_obj(obj_head))};
}

}  // namespace

int blender_version_of_obj(std::string_view obj_head) {
    const std::string signature = first_comment(obj_head);
    return signature.starts_with("Blender") ? blender_version(signature).value_or(first_principled_blender)
                                            : first_principled_blender;
}

std::vector<MtlMaterial> parse_mtl(std::string_view text, const std::string& file, std::string_view obj_head,
                                   Warnings& warnings) {
    text = without_padding(text);
    const MtlWriter writer = find_writer(text, obj_head);
    std::vector<MtlMaterial> materials;
    std::string joined;
    for (std::uint64_t number = 1; !text.empty();) {
        const Line line = take_line(text, joined);
        Words words(line.text);
        const std::string keyword = to_lower(words.next());
        if (!keyword.empty() && line.text.find('\0') != std::string_view::npos) {
            throw Failure({Code::damaged, "the line holds zero bytes", "the file is damaged, or is not MTL text",
                           Place::line(number), file});
        }
        if (keyword == "newmtl") {
            materials.push_back({.name = std::string(words.name()), .line = number, .writer = writer});
        } else if (!materials.empty()) {
            report_slips(parse_property(keyword, words, materials.back()), line, Place::line(number), file, warnings);
        }
        number += line.count;
    }
    return materials;
}

}  // namespace kiln::offline::obj
