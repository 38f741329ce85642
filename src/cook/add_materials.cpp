#include "add_materials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cook/cook.hpp"
#include "cook/image_settings.hpp"
#include "inputs/placeholder.hpp"
#include "inputs/source_path.hpp"
#include "material/alpha_mode.hpp"
#include "material/find_images.hpp"
#include "material/gpu_textures.hpp"
#include "material/merge.hpp"
#include "material/settle_green.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// An image that the user named in an output's XML stays where it is. Its content is read only for encoding.
Warnings find_beside(SceneBase& scene, std::size_t index, const fs::path& xml, Inputs& inputs) {
    Image& image = scene.images[index];
    const std::string& typed = image.wanted[0];
    const fs::path folder = xml.parent_path();
    std::string plain;
    for (const std::string& part : path_parts(typed)) plain = joined(plain, part);
    if (std::ranges::count(scene.images, plain, &Image::path) != 0) {
        image.path = plain;
        return {};
    }
    // The first try also sees images that kiln wrote for other assets.
    std::optional<fs::path> path = folder / to_path(plain);
    std::optional<std::string> content =
        inputs.kind(*path) == FileKind::folder ? std::nullopt : inputs.read_text(*path);
    if (!content) path = follow_path(inputs, folder, typed);
    if (!content && path) content = inputs.read_text(*path);

    Warnings warnings;
    if (!content) {
        warnings.add({Code::texture_missing,
                      fmt::format("it names {}, which is not there", typed),
                      "put the image beside this file, or give its path from there",
                      {},
                      to_text(xml)});
    } else if (const std::optional<Placeholder> placeholder = find_placeholder(*content)) {
        warnings.add({Code::texture_invalid,
                      fmt::format("it names {}, which is {}", typed, placeholder->kind),
                      placeholder->remedy,
                      {},
                      to_text(xml)});
    } else if (!image_extension(*content, typed)) {
        warnings.add({Code::texture_invalid,
                      fmt::format("it names {}, which is not an image", typed),
                      "save it as PNG, JPEG, TGA or DDS",
                      {},
                      to_text(xml)});
    } else {
        const fs::path found = inputs.real_path(path->parent_path()) / path->filename();
        image.path = printable(to_text(found.lexically_relative(inputs.real_path(folder))));
        image.file = to_text(found);
        image.content = Buffer<char>::copy_of(*content);
    }
    return warnings;
}

/// An image with a bare name may be the user's own, or the very file that was read.
bool is_users_image(const Image& image, const fs::path& path, EarlierOutputs& earlier, Inputs& inputs,
                    Warnings& warnings) {
    if (!earlier.is_foreign_image(path)) return false;
    if (!std::ranges::equal(inputs.read(path), image.content)) {
        warnings.add({Code::texture_ambiguous,
                      "kiln did not write this image, so it stays, though the source's differs",
                      "delete it to get the source's",
                      {},
                      to_text(path)});
    }
    return true;
}

/// Returns the way from a material file to the folder that holds `textures`: "", "../" and so on.
std::string way_to_images(const Plan& plan) {
    std::string way;
    for (std::size_t i = 0; i < plan.image_depth; ++i) way += "../";
    return way;
}

class MaterialBuilder {
public:
    MaterialBuilder(SceneBase& scene, const Job& job, EarlierOutputs& earlier, Inputs& inputs, Report& report)
        : scene_(scene),
          job_(job),
          options_(job.options),
          earlier_(earlier),
          inputs_(inputs),
          report_(report),
          xml_(job.plan.material_file),
          about_images_(find_images(scene, job.source, image_options(job.plan.cook), inputs, report.diagnostics)),
          existing_(read_existing()),
          gpu_textures_(scene, way_to_images(job.plan) + "textures/", recipes(), &inputs.memo()) {}

    void make(CookedAsset& asset) {
        job_.plan.format->place_materials(scene_, job_, report_.diagnostics);
        for (Image& image : scene_.images) {
            if (!image.path.empty()) image.path.insert(0, way_to_images(job_.plan));
        }
        settle_bump_maps();
        gpu_textures_.plan();
        MergedMaterials merged = merge(report_.diagnostics);
        std::vector<SceneMaterial> unedited = scene_.materials;
        const std::size_t first_typed = scene_.images.size();
        std::set<std::string> paths = apply_edits(merged.edits);
        // While every image has its content.
        if (job_.plan.format->traits.embeds_materials) settle_green(scene_, &inputs_.memo());
        warn_of_guessed_normal_maps(scene_, report_.diagnostics);
        for (const std::uint32_t i : used_images(scene_)) report_.diagnostics.merge(about_images_[i]);

        cook_textures(paths);
        show_decisions(unedited, merged);
        if (!options_.materials) return;
        for (const std::uint32_t i : used_images(scene_)) paths.insert(scene_.images[i].path);
        add_textures(paths, asset);
        add_copies(std::span(scene_.images).first(first_typed), std::move(paths), asset);
        asset.files.push_back({xml_, merged.plain ? OutputKind::materials : OutputKind::edited_materials,
                               Buffer<char>::copy_of(merged.text)});
    }

private:
    /// A format whose images keep their bare names takes no GPU textures.
    GpuTextures::RecipeOf recipes() {
        if (job_.plan.format->traits.hashes_image_names)
            return material_recipes(job_.plan.cook, scene_.space, inputs_, report_);
        return [](const Image&) { return std::nullopt; };
    }

    /// Returns where an image that the materials name lies.
    fs::path place_of(const std::string& image) const {
        fs::path folder = xml_.parent_path();
        for (std::size_t i = 0; i < job_.plan.image_depth; ++i) folder = folder.parent_path();
        return folder / to_path(image.substr(way_to_images(job_.plan).size()));
    }

    std::optional<ExistingMaterials> read_existing() {
        std::optional<std::string> text = options_.reset_materials ? std::nullopt : inputs_.read_text(xml_);
        if (!text) return std::nullopt;
        return ExistingMaterials{to_text(xml_), std::move(*text), earlier_.load_base(xml_),
                                 options_.cook.import.encoding};
    }

    MergedMaterials merge(Warnings& warnings) const {
        return merge_materials(write_material_xml(scene_), existing_, warnings);
    }

    SceneMaterial& material_of(const MaterialFields& edits) {
        return *std::ranges::find(scene_.materials, edits.name, &SceneMaterial::name);
    }

    /// This edit moves a map from one role to another, so it must be made before the source's XML is written.
    void settle_bump_maps() {
        const auto could_be_either = [](const SceneMaterial& material) { return material.bump_holds.has_value(); };
        if (!existing_ || std::ranges::none_of(scene_.materials, could_be_either)) return;
        Warnings given_later;
        for (const MaterialFields& edits : merge(given_later).edits) {
            if (const auto holds = bump_holds_in(edits.fields)) use_bump_as(*holds, material_of(edits));
        }
    }

    /// An edit may change a material's alpha mode, and so its textures' files. The XML shows those as the source's.
    void show_decisions(std::vector<SceneMaterial>& unedited, MergedMaterials& merged) {
        bool changed = gpu_textures_.follow(unedited);
        for (std::size_t i = 0; i < unedited.size(); ++i) {
            const SceneMaterial& edited = scene_.materials[i];
            const auto take = [&](auto& shown, auto decided) { changed |= std::exchange(shown, decided) != decided; };
            if (!edited.states_alpha_mode) take(unedited[i].alpha_mode, edited.alpha_mode);
            if (!edited.states_sides) take(unedited[i].double_sided, edited.double_sided);
        }
        if (!changed) return;
        Warnings given_already;
        std::swap(scene_.materials, unedited);
        merged = merge(given_already);
        std::swap(scene_.materials, unedited);
    }

    /// Leaves the textures with their source images. Returns the paths that the edits name, which may be those of the
    /// source's images or of their planned files.
    std::set<std::string> apply_edits(std::span<const MaterialFields> all) {
        const std::size_t first = scene_.images.size();
        about_images_.resize(first);
        for (const MaterialFields& edits : all) apply_fields(edits.fields, material_of(edits), scene_.images);
        std::set<std::string> paths;
        for (std::size_t i = first; i < scene_.images.size(); ++i) {
            std::string& typed = scene_.images[i].wanted[0];
            typed = gpu_textures_.present_path(typed);
            about_images_.push_back(find_beside(scene_, i, xml_, inputs_));
            paths.insert(scene_.images[i].path);
        }
        gpu_textures_.restore();
        const auto affects_alpha = [](const auto& field) {
            return field.first == "Opacity" || is_file_field(field.first) || field.first.ends_with("Channel");
        };
        for (const MaterialFields& edits : all) {
            if (std::ranges::any_of(edits.fields, affects_alpha))
                decide_alpha_modes({&material_of(edits), 1}, scene_.images, &inputs_.memo());
        }
        return paths;
    }

    void cook_textures(const std::set<std::string>& named) {
        const auto serve = [this](const TextureRequest& request) {
            return earlier_.serve_texture(request, place_of(request.path), options_.force);
        };
        gpu_textures_.cook(named, serve, report_.diagnostics);
        for (const auto& [path, file] : gpu_textures_.files()) {
            if (file.served && file.served->is_new) report_.encoded.push_back(path.substr(path.find("textures/")));
        }
    }

    void add_textures(const std::set<std::string>& paths, CookedAsset& asset) const {
        for (const auto& [path, file] : gpu_textures_.files()) {
            if (!file.is_written() || !paths.contains(path)) continue;
            asset.files.push_back({place_of(path), OutputKind::image, {}, {}, {{file.key, file.served->hash}}});
        }
    }

    /// `images` are the source's, since kiln does not write the user's.
    void add_copies(std::span<Image> images, std::set<std::string> paths, CookedAsset& asset) {
        for (Image& image : images) {
            if (image.path.empty() || image.content.empty() || paths.erase(image.path) == 0) continue;
            const fs::path path = place_of(image.path);
            const bool may_clash = !job_.plan.format->traits.hashes_image_names;
            if (may_clash && is_users_image(image, path, earlier_, inputs_, report_.diagnostics)) continue;
            asset.files.push_back({path, OutputKind::image, std::move(image.content)});
        }
    }

    SceneBase& scene_;
    const Job& job_;
    const ConvertOptions& options_;
    EarlierOutputs& earlier_;
    Inputs& inputs_;
    Report& report_;

    fs::path xml_;
    std::vector<Warnings> about_images_;
    std::optional<ExistingMaterials> existing_;
    GpuTextures gpu_textures_;
};

}  // namespace

void add_materials(SceneBase& scene, const Job& job, EarlierOutputs& earlier, Inputs& inputs, CookedAsset& asset,
                   Report& report) {
    MaterialBuilder(scene, job, earlier, inputs, report).make(asset);
}

}  // namespace kiln::offline
