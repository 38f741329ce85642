#include "cook/image_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "texture/choose_codec.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {

const std::vector<std::string_view> textures_words{"copy", "dds", "ktx2"}, effort_words{"fast", "normal", "best"},
    image_role_words{"color", "data", "normal", "interface", "cube"}, wrap_words{"repeat", "clamp", "mirror"};

namespace {

constexpr std::string_view image_kind = "image";

template <class Enum>
void set_word(std::optional<Enum>& field, const RuleValue& value, const std::vector<std::string_view>& words) {
    field = static_cast<Enum>(value.as_choice(words));
}

const RuleKeys<ImageSettings>& image_keys() {
    using Settings = ImageSettings;
    static const RuleKeys<Settings> keys{
        {"textures", [](Settings& s, const RuleValue& v) { set_word(s.textures, v, textures_words); }},
        {"codec", [](Settings& s, const RuleValue& v) { s.codec = codec_choices()[v.as_choice(codec_choices())]; }},
        {"effort", [](Settings& s, const RuleValue& v) { set_word(s.effort, v, effort_words); }},
        {"zstd", [](Settings& s, const RuleValue& v) { s.zstd = v.as_flag(); }},
        {"max-size", [](Settings& s, const RuleValue& v) { s.max_size = checked_max_size(v.as_number()); }},
        {"mips", [](Settings& s, const RuleValue& v) { s.mips = v.as_flag(); }},
        {"premultiply", [](Settings& s, const RuleValue& v) { s.premultiply = v.as_flag(); }},
        {"role", [](Settings& s, const RuleValue& v) { set_word(s.role, v, image_role_words); }},
        {"wrap", [](Settings& s, const RuleValue& v) { set_word(s.wrap, v, wrap_words); }},
        {"cutoff", [](Settings& s, const RuleValue& v) { s.cutoff = checked_cutoff(v.as_number()); }},
    };
    return keys;
}

bool asks_for_astc(const ImageSettings& settings) {
    return settings.codec.value_or("").starts_with("astc");
}

/// Unless --textures is given, a setting that a copy could not honour asks for a container that can.
Textures container_for(const ImageSettings& settings, bool is_wanted) {
    if (settings.textures) return *settings.textures;
    if (asks_for_astc(settings) || settings.zstd.value_or(false)) return Textures::ktx2;
    const bool is_needed = settings.codec || settings.max_size || settings.mips || settings.premultiply.value_or(false);
    return is_wanted || is_needed ? Textures::dds : Textures::copy;
}

void complete_by_role(const ImageSettings& settings, TextureRecipe& recipe) {
    const ImageRole role = settings.role.value_or(ImageRole::color);
    recipe.usage = role == ImageRole::data     ? TextureUsage::data
                   : role == ImageRole::normal ? TextureUsage::normal
                                               : TextureUsage::color;
    recipe.free_layout = true;
    recipe.srgb = recipe.usage == TextureUsage::color;
    recipe.premultiply = recipe.premultiply && recipe.srgb;
    recipe.cube = role == ImageRole::cube;
    recipe.interface_art = role == ImageRole::interface_art;
    recipe.alpha_is_opacity = recipe.srgb && !recipe.cube;
    recipe.mips = settings.mips.value_or(!recipe.interface_art);
    recipe.wrap_u = recipe.wrap_v = recipe.cube ? Wrap::clamp : settings.wrap.value_or(Wrap::clamp);
    if (recipe.alpha_is_opacity) recipe.cutoff = static_cast<unsigned>(std::ceil(255 * settings.cutoff.value_or(0)));
    // A cube map's faces have their top row first in OpenGL too.
    recipe.bottom_up = recipe.bottom_up && !recipe.cube;
}

}  // namespace

std::uint32_t checked_max_size(double texels) {
    if (texels < 1 || texels > max_image_side || texels != std::floor(texels))
        throw Failure({Code::syntax, fmt::format("must be a whole number from 1 to {}", max_image_side)});
    return static_cast<std::uint32_t>(texels);
}

double checked_cutoff(double alpha) {
    if (alpha <= 0 || alpha > 1) throw Failure({Code::syntax, "must be above 0 and at most 1"});
    return alpha;
}

void check_image_rule(const Rule& rule) {
    if (rule.files.empty() || !rule.match.empty()) {
        throw Failure({Code::syntax, "an [[image]] names its images with files",
                       "add a line such as files = \"ui/*.png\"", Place::line(rule.line), rule.file});
    }
    ImageSettings trial;
    rule.apply(image_keys(), trial);
    if (const std::string conflict = image_conflict(trial); !conflict.empty())
        throw Failure({Code::syntax, conflict, "", Place::line(rule.line), rule.file});
}

std::string image_conflict(const ImageSettings& settings) {
    if (settings.textures == Textures::dds && asks_for_astc(settings))
        return "a DDS file cannot hold ASTC; set textures to ktx2";
    if (settings.textures == Textures::dds && settings.zstd.value_or(false))
        return "a DDS file cannot be compressed with Zstandard; set textures to ktx2";
    return {};
}

ImageSettings image_settings(const CookOptions& options, const std::filesystem::path& image, Report& report) {
    ImageSettings settings = options.images;
    // Outside a project, an image has no path that a glob could match. The answer then has no name.
    const std::string& project = options.rules.folder();
    const std::string name = project.empty() ? "" : relative_to(project, to_text(image));
    for (const Rule* rule : options.rules.matching(image_kind, name, report)) rule->apply(image_keys(), settings);
    return settings;
}

bool is_outdated(const RuleAnswer& answer, const Rules& rules) {
    if (answer.kind == image_kind && answer.name.empty()) return rules.hash(image_kind) != Rules().hash(image_kind);
    return !rules.still_give(answer);
}

std::optional<TextureRecipe> recipe_from(const ImageSettings& settings, const CookOptions& options, Space space,
                                         bool on_its_own) {
    if (const std::string conflict = image_conflict(settings); !conflict.empty())
        throw Failure({Code::syntax, "an [[image]] rule and the other settings disagree: " + conflict});
    const bool ships = options.preset == Preset::ship;
    const Textures textures = container_for(settings, ships || on_its_own);
    if (textures == Textures::copy) return std::nullopt;

    TextureRecipe recipe;
    recipe.container = textures == Textures::dds ? Container::dds : Container::ktx2;
    recipe.zstd = settings.zstd.value_or(false);
    recipe.codec = settings.codec.value_or(recipe.codec);
    recipe.effort = settings.effort.value_or(recipe.effort);
    recipe.max_side = settings.max_size.value_or(recipe.max_side);
    recipe.mips = settings.mips.value_or(true);
    recipe.premultiply = settings.premultiply.value_or(false);
    recipe.bottom_up = space == Space::opengl;
    recipe.whole_blocks = textures == Textures::dds || space == Space::d3d || space == Space::d3d_z_up;
    recipe.may_keep_png = ships && !on_its_own && !settings.textures && textures == Textures::dds && !settings.mips;
    if (on_its_own) complete_by_role(settings, recipe);
    if (recipe.cube) recipe.panorama_space = space;
    return recipe;
}

GpuTextures::RecipeOf material_recipes(const CookOptions& options, Space space, Inputs& inputs, Report& report) {
    return [&options, space, &inputs, &report](const Image& image) {
        // To a glob, a source is a folder that holds its embedded images.
        std::filesystem::path path = to_path(image.file);
        if (path.empty() && !options.rules.folder().empty()) {
            path = inputs.real_path(report.source.parent_path()) / report.source.filename() /
                   to_path(uncooked_stem(image.path, image.content) + extension_of(to_path(image.path)));
        }
        return recipe_from(image_settings(options, path, report), options, space, false);
    };
}

}  // namespace kiln::offline
