#include "cook/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "clip_rules.hpp"
#include "cook/accepted_warnings.hpp"
#include "cook/image_settings.hpp"
#include "texture/choose_codec.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;
using Words = std::span<const std::string>;
using Kind = Setting::Kind;

[[noreturn]] void refuse(std::string message, std::string hint = {}) {
    throw Failure({Code::syntax, std::move(message), std::move(hint)});
}

template <class T>
void show(const T& value, const PathSpeller& /*spell*/, std::string& key) {
    if constexpr (std::is_enum_v<T>) {
        key += std::to_string(static_cast<int>(value));
    } else {
        fmt::format_to(std::back_inserter(key), "{}", value);
    }
}

void show(const Encoding& encoding, const PathSpeller& /*spell*/, std::string& key) {
    key += to_lower(encoding.name());
}

void show(const VertexSpec& spec, const PathSpeller& /*spell*/, std::string& key) {
    key += to_string(spec);
}

void show(const fs::path& path, const PathSpeller& spell, std::string& key) {
    if (!path.empty()) key += '"' + spell(path) + '\0';
}

void show(const std::vector<fs::path>& paths, const PathSpeller& spell, std::string& key) {
    for (const fs::path& path : paths) show(path, spell, key);
}

template <class T>
void show(const std::optional<T>& value, const PathSpeller& spell, std::string& key) {
    if (value) show(*value, spell, key);
}

/// `field` picks the member out of the options, and `parse(words, base)` gives its value.
template <class Field, class Parse>
Setting::Value value(Field field, Kind kind, std::string placeholder, Parse parse) {
    return {kind, std::move(placeholder),
            [field, parse = std::move(parse)](ConvertOptions& options, Words words, const fs::path& base) {
                field(options) = parse(words, base);
            },
            [=](const ConvertOptions& options, const PathSpeller& spell, std::string& key) {
                show(field(options), spell, key);
            }};
}

#define FIELD(member) ([](auto& options) -> auto& { return options.member; })

std::string placeholder_for(std::span<const std::string_view> words) {
    return fmt::format("{{{}}}", fmt::join(words, ","));
}

std::size_t index_of(const std::string& word, std::span<const std::string_view> words) {
    const auto found = std::ranges::find(words, to_lower(word));
    if (found == words.end()) refuse(word + " not in " + placeholder_for(words));
    return static_cast<std::size_t>(found - words.begin());
}

/// The words stand for `values` or, if there are none, for an enumeration's in order.
template <class T, class Field>
Setting::Value choice(Field field, const std::vector<std::string_view>& words, const std::vector<T>& values = {}) {
    const Kind kind = std::is_integral_v<T> ? Kind::number : Kind::text;
    return value(field, kind, placeholder_for(words), [=](Words given, const fs::path&) {
        const std::size_t index = index_of(given[0], words);
        return values.empty() ? static_cast<T>(index) : values[index];
    });
}

double number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    const double parsed = parse_finite<double>(word).value_or(0);
    if (parsed <= 0) refuse("must be a positive number");
    return parsed;
}

template <class Field>
Setting::Value positive(Field field, const char* placeholder, double unit = 1) {
    return value(field, Kind::number, placeholder,
                 [=](Words given, const fs::path&) { return number(given[0]) * unit; });
}

template <class Field>
Setting::Value flag(Field field) {
    return value(field, Kind::flag, "", [](Words given, const fs::path&) {
        return index_of(given[0], std::array<std::string_view, 2>{"false", "true"}) == 1;
    });
}

fs::path path(Words given, const fs::path& base) {
    if (given[0].empty()) refuse("must not be empty");
    return base / to_path(given[0]);
}

std::vector<fs::path> folders(Words given, const fs::path& base) {
    std::vector<fs::path> paths;
    for (const std::string& word : given) {
        if (std::error_code error; !is_directory(paths.emplace_back(path({&word, 1}, base)), error)) {
            refuse("there is no folder " + to_text(paths.back()));
        }
    }
    return paths;
}

Encoding encoding(Words given, const fs::path& /*base*/) {
    return Encoding(given[0]);
}

VertexSpec vertex(Words given, const fs::path& /*base*/) {
    return parse_vertex_spec(to_lower(given[0]));
}

std::size_t levels(Words given, const fs::path& /*base*/) {
    constexpr std::size_t most = 16;
    for (std::size_t count = 0; count <= most; ++count) {
        if (given[0] == std::to_string(count)) return count;
    }
    refuse(fmt::format("must be a whole number from 0 to {}", most));
}

std::string texture_codec(Words given, const fs::path& /*base*/) {
    return std::string(codec_choices()[index_of(given[0], codec_choices())]);
}

std::uint32_t texture_side(Words given, const fs::path& /*base*/) {
    return checked_max_size(number(given[0]));
}

double texture_cutoff(Words given, const fs::path& /*base*/) {
    return checked_cutoff(number(given[0]));
}

std::string stem(Words given, const fs::path& /*base*/) {
    if (given[0].empty() || given[0].find_first_of("/\\") != std::string::npos)
        refuse("takes a file name without folders");
    return given[0];
}

/// `parse(word)` gives the value to keep, or nothing for the default.
template <class Parse>
Setting::Value format_value(std::string_view name, Kind kind, std::string placeholder, const Parse& parse) {
    return {kind, std::move(placeholder),
            [=](ConvertOptions& options, Words given, const fs::path&) {
                std::string value = parse(given[0]);
                options.format_values.erase(std::string(name));
                if (!value.empty()) options.format_values.emplace(name, std::move(value));
            },
            [=](const ConvertOptions& options, const PathSpeller&, std::string& key) {
                if (const auto value = options.format_values.find(name); value != options.format_values.end())
                    key += value->second;
            }};
}

/// Entries add to those that the field has, so that an [[asset]] can mend a table of the whole project.
template <class Field>
Setting::Value table(Field field, const char* placeholder) {
    return {Kind::table, placeholder,
            [=](ConvertOptions& options, Words given, const fs::path&) {
                for (const std::string& word : given) {
                    const std::size_t equals = word.find('=');
                    if (equals == 0 || equals == std::string::npos) refuse(fmt::format("takes {}", placeholder));
                    field(options)[word.substr(0, equals)] = word.substr(equals + 1);
                }
            },
            [=](const ConvertOptions& options, const PathSpeller&, std::string& key) {
                for (const auto& [name, entry] : field(options)) key += fmt::format("{}={}", name, entry) + '\0';
            }};
}

/// Entries add to earlier ones.
Setting::Value acceptances() {
    return {Kind::list, "CODE[:GLOB]",
            [](ConvertOptions& options, Words given, const fs::path& base) {
                options.accepted = std::make_shared<AcceptedWarnings>(given, base, options.accepted);
            },
            [](const ConvertOptions&, const PathSpeller&, std::string&) {}};
}

Setting::Value parts() {
    return {Kind::list, "{mesh,materials,clips}",
            [](ConvertOptions& options, Words given, const fs::path&) {
                const std::array wanted{&options.mesh, &options.materials, &options.clips};
                for (bool* part : wanted) *part = false;
                for (const std::string& word : given) {
                    *wanted.at(index_of(word, std::array<std::string_view, 3>{"mesh", "materials", "clips"})) = true;
                }
            },
            [](const ConvertOptions& options, const PathSpeller&, std::string& key) {
                for (const bool part : {options.mesh, options.materials, options.clips}) key += part ? '1' : '0';
            }};
}

}  // namespace

std::vector<Setting> common_settings() {
    using enum Setting::Group;
    return {

        {"space", space, choice<Space>(FIELD(cook.space), {"d3d", "d3d-z-up", "gltf", "opengl"}),
         "Coordinate conventions to cook for (default: d3d)"},
        {"units", space, choice<Units>(FIELD(cook.units), {"m", "cm", "source"}),
         "Unit of the cooked lengths (default: m; for classic output, source)"},
        {"scale", space, positive(FIELD(cook.scale), "FACTOR"), "Multiply the model's size"},
        {"encoding", source, value(FIELD(cook.import.encoding), Kind::text, "NAME", encoding),
         "Encoding of the sources' text, such as cp949 (default: utf-8)"},
        {"source-units", source,
         choice<double>(FIELD(cook.import.source_metres_per_unit), {"m", "cm", "mm", "in", "ft"},
                        {1, 0.01, 0.001, 0.0254, 0.3048}),
         "Unit of sources that state none, such as OBJ and STL (default: m)"},
        {"source-up", source, choice<UpAxis>(FIELD(cook.import.source_up), {"y", "z"}),
         "Up axis of sources that state none (default: y)"},
        {"assimp-limits", source, positive(FIELD(cook.import.assimp_limits), "FACTOR"),
         "Multiplies the time and memory that Assimp gets for a file (default: 1)"},
        {"texture-dir", source, value(FIELD(cook.texture_folders), Kind::list, "DIR", folders),
         "Another folder to look for images in; may be repeated"},
        {"collision", source, choice<Collision>(FIELD(cook.collision), {"named", "hull", "box", "mesh", "off"}),
         "A collider for each mesh that names such as UCX_ leave without one; off ignores the names (default: named)"},
        {"references", source, choice<References>(FIELD(cook.references), {"cook", "link", "ignore"}),
         "Cook the model that a node's property source names, only store its path, or neither (default: cook)"},
        {"influences", animation, choice<std::size_t>(FIELD(cook.influences), {"4", "8", "12", "16"}, {4, 8, 12, 16}),
         "Most joints for one vertex; more are refitted to the clips (default: as many as each mesh needs)"},
        {"fps", animation, positive(FIELD(cook.import.frame_rate), "RATE"),
         "Frames a second to resample clips at, evenly (default: follow the file's keys)"},
        {"clip-error", animation, positive(FIELD(cook.clip_error), "MM", 0.001),
         "Millimetres that compression may move any point (default: 0.1, less for a small model)"},
        {"root-motion", animation, choice<RootMotion>(FIELD(cook.root_motion), {"keep", "in-place", "extract"}),
         "What becomes of a clip's travel over the ground (default: keep)"},
        {"preset", shipping, choice<Preset>(FIELD(cook.preset), {"lossless", "ship"}),
         "ship is --vertex compact --lods 3 --compress and DDS textures, each unless given (default: lossless)"},
        {"vertex", shipping, value(FIELD(cook.vertex), Kind::text, "LAYOUT", vertex),
         "full, compact, or exact attributes such as position,normal:snorm8x4,uv:half2 (default: full)"},
        {"lods", shipping, value(FIELD(cook.lods), Kind::number, "N", levels),
         "Most levels of detail to add, each with half the triangles of the last (default: 0)"},
        {"meshlets", shipping, flag(FIELD(cook.meshlets)), "Group triangles into meshlets with culling bounds"},
        {"compress", shipping, flag(FIELD(cook.compress)), "Compress models; the game then needs kiln::decompress"},
        {"textures", shipping, choice<Textures>(FIELD(cook.images.textures), textures_words),
         "Copy images as they are, or make GPU textures in this container (default: copy; for an image alone, dds)"},
        {"texture-codec", shipping,
         value(FIELD(cook.images.codec), Kind::text, placeholder_for(codec_choices()), texture_codec),
         "The textures' codec; auto goes by each image's role and measured error (default: auto)"},
        {"texture-effort", shipping, choice<Effort>(FIELD(cook.images.effort), effort_words),
         "How long the encoders search (default: normal)"},
        {"texture-zstd", shipping, flag(FIELD(cook.images.zstd)), "Compress KTX2 files with Zstandard"},
        {"texture-max-size", shipping, value(FIELD(cook.images.max_size), Kind::number, "N", texture_side),
         "Scale textures down until no side has more than N texels"},
        {"texture-mips", shipping, flag(FIELD(cook.images.mips)),
         "Give textures mip levels; --texture-mips=false for none (default: all but interface images)"},
        {"texture-premultiply", shipping, flag(FIELD(cook.images.premultiply)), "Multiply textures' colours by alpha"},
        {"texture-role", shipping, choice<ImageRole>(FIELD(cook.images.role), image_role_words),
         "What an image on its own holds (default: color)"},
        {"texture-wrap", shipping, choice<Wrap>(FIELD(cook.images.wrap), wrap_words),
         "How the game's sampler wraps an image on its own (default: clamp)"},
        {"texture-cutoff", shipping, value(FIELD(cook.images.cutoff), Kind::number, "ALPHA", texture_cutoff),
         "Where the game alpha-tests an image on its own, so that its mip levels keep their coverage"},
        {"skeleton", output, value(FIELD(cook.skeleton), Kind::text, "MODEL", path),
         "Cook only clips, for this cooked model or source"},
        {"joint-map", animation, table(FIELD(cook.joint_map), "FROM=TO"),
         "Pairs a joint of the clips with one of the skeleton; may be repeated"},
        {"bone-texture", output, flag(FIELD(bone_texture)),
         "Also bake the model's clips, and those of the other sources, into a .kbones", false},
        {"name", output, value(FIELD(name), Kind::text, "STEM", stem), "The outputs' stem (default: the source's)"},
        {"only", output, parts(), "Write only these, with commas between"},
        {"strict", output, flag(FIELD(strict)), "Fail a source that has warnings, and write nothing for it", false},
        {"accept", output, acceptances(),
         "Neither print this warning nor let it fail --strict, for the files of the glob; may be repeated", false},
    };
}

std::span<const RuleKind> rule_kinds() {
    static const std::array kinds{
        RuleKind{"clip", GlobStyle::name, check_clip_rule},
        RuleKind{"image", GlobStyle::path, check_image_rule},
    };
    return kinds;
}

Setting format_choice(const std::vector<std::string_view>& names) {
    const auto parse = [=](Words given, const fs::path&) { return names[index_of(given[0], names)]; };
    return {"format", Setting::Group::output, value(FIELD(format), Kind::text, placeholder_for(names), parse),
            "The kind of files to write (default: native)"};
}

Setting format_word(std::string_view name, const std::vector<std::string_view>& words, std::string_view help) {
    const auto parse = [=](const std::string& word) { return std::string(words[index_of(word, words)]); };
    return {name, Setting::Group::output, format_value(name, Kind::text, placeholder_for(words), parse), help};
}

Setting format_count(std::string_view name, std::size_t usual, std::string_view help) {
    const auto parse = [=](const std::string& word) {
        const double parsed = number(word);
        if (parsed != std::floor(parsed) || parsed > 1 << 24) refuse("must be a whole number up to 16777216");
        const auto count = static_cast<std::size_t>(parsed);
        return count == usual ? std::string() : std::to_string(count);
    };
    return {name, Setting::Group::output, format_value(name, Kind::number, "N", parse), help};
}

}  // namespace kiln::offline
