#include "add_materials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cache/material_edits.hpp"
#include "find_images.hpp"
#include "gpu_textures.hpp"
#include "shipping.hpp"
#include "texture/image_file.hpp"
#include "texture/source_path.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

/// An image that the user named in an output's XML stays where it is. Its content is there to be encoded.
Warnings find_beside(Scene& scene, std::size_t index, const fs::path& xml, Inputs& inputs) {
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
    if (!content && (path = follow_path(inputs, folder, typed))) content = inputs.read_text(*path);

    Warnings warnings;
    if (!content) {
        warnings.add({Code::texture_missing,
                      fmt::format("it names {}, which is not there", typed),
                      "put the image beside this file, or give its path from there",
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
        image.content = Buffer<char>::copy_of(*content);
    }
    return warnings;
}

/// Classic images have bare names, so one may be the user's own, or the very file that was read.
bool is_users_image(const Image& image, const fs::path& path, OutputFolder& folder, Inputs& inputs,
                    Warnings& warnings) {
    if (status_of(folder.disk().absolute(path)).kind != FileKind::file || folder.is_our_image(path)) return false;
    if (!std::ranges::equal(inputs.read(path), image.content)) {
        warnings.add({Code::texture_ambiguous,
                      "kiln did not write this image, so it stays, though the source's differs",
                      "delete it to get the source's",
                      {},
                      to_text(path)});
    }
    return true;
}

class MaterialMaker {
public:
    MaterialMaker(Scene& scene, const Job& job, OutputFolder& folder, Inputs& inputs, Report& report)
        : scene_(scene),
          options_(job.options),
          folder_(folder),
          inputs_(inputs),
          report_(report),
          classic_(options_.cook.format != Format::native),
          xml_(classic_ ? classic_material_path(stem_of(job), options_)
                        : options_.output / to_path(stem_of(job) + ".xml")),
          about_images_(find_images(scene, job.source, options_.cook, inputs, report.diagnostics)),
          existing_(options_.reset_materials ? std::nullopt : inputs.read_text(xml_)),
          base_(existing_ ? folder.load_base(xml_) : std::nullopt),
          gpu_textures_([this](const std::string& path) {
              return options_.force ? Buffer<char>() : folder_.written_image(xml_.parent_path() / to_path(path));
          }) {}

    void make(Product& product) {
        if (classic_) prepare_classic_images(scene_, options_, report_.diagnostics);
        settle_bump_maps();
        encode_images();
        MergedMaterials merged = merge(report_.diagnostics);
        std::set<std::string> paths = apply_edits(merged.edits);
        warn_of_guessed_normal_maps(scene_, report_.diagnostics);
        report_.encoded = gpu_textures_.encoded;
        for (const std::uint32_t i : used_images(scene_)) {
            report_.diagnostics.merge(about_images_[i]);
            paths.insert(scene_.images[i].path);
        }
        if (!options_.materials) return;
        add_images(std::move(paths), product);
        product.files.push_back(
            {xml_, merged.base.plain ? Part::materials : Part::edited_materials, Buffer<char>::copy_of(merged.text)});
        product.base = std::move(merged.base);
    }

private:
    MergedMaterials merge(Warnings& warnings) const {
        return merge_materials(write_material_xml(scene_), existing_, base_, to_text(xml_),
                               options_.cook.import.encoding, warnings);
    }

    Material& material_of(const MaterialFields& edits) {
        return *std::ranges::find(scene_.materials, edits.name, &Material::name);
    }

    /// This edit moves a map from one role to another, so it must be made before the source's XML is written.
    void settle_bump_maps() {
        const auto could_be_either = [](const Material& material) { return material.bump_holds.has_value(); };
        if (!existing_ || std::ranges::none_of(scene_.materials, could_be_either)) return;
        Warnings given_later;
        for (const MaterialFields& edits : merge(given_later).edits) {
            if (const auto holds = bump_holds_in(edits.fields)) use_bump_as(*holds, material_of(edits));
        }
    }

    void encode_images() {
        if (shipping_of(options_.cook).textures == Textures::dds) gpu_textures_.convert(scene_, about_images_);
    }

    /// Returns the paths that they name, which may be those of the source's images.
    std::set<std::string> apply_edits(std::span<const MaterialFields> all) {
        const std::size_t first = scene_.images.size();
        for (const MaterialFields& edits : all) apply_fields(edits.fields, material_of(edits), scene_.images);
        const std::size_t end = scene_.images.size();
        std::set<std::string> paths;
        for (std::size_t i = first; i < end; ++i) {
            about_images_.push_back(find_beside(scene_, i, xml_, inputs_));
            paths.insert(scene_.images[i].path);
        }
        encode_images();
        for (std::size_t i = first; i < end; ++i) scene_.images[i].content = {};  // They are not ours to write.
        return paths;
    }

    void add_images(std::set<std::string> paths, Product& product) {
        for (Image& image : scene_.images) {
            if (image.path.empty() || image.content.empty() || paths.erase(image.path) == 0) continue;
            const fs::path path = xml_.parent_path() / to_path(image.path);
            if (classic_ && is_users_image(image, path, folder_, inputs_, report_.diagnostics)) continue;
            product.files.push_back({path, Part::image, std::move(image.content)});
        }
    }

    Scene& scene_;
    const ConvertOptions& options_;
    OutputFolder& folder_;
    Inputs& inputs_;
    Report& report_;
    bool classic_;
    fs::path xml_;
    std::vector<Warnings> about_images_;
    std::optional<std::string> existing_;
    std::optional<MaterialBase> base_;
    GpuTextures gpu_textures_;
};

}  // namespace

void add_materials(Scene& scene, const Job& job, OutputFolder& folder, Inputs& inputs, Product& product,
                   Report& report) {
    MaterialMaker(scene, job, folder, inputs, report).make(product);
}

}  // namespace kiln::offline
