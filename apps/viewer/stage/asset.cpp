#include "stage/asset.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "stage/lights.hpp"
#include "texture/container.hpp"
#include "texture/resize.hpp"

namespace kiln::viewer {
namespace {

namespace fs = std::filesystem;

void decode_images(Asset& asset, offline::Warnings& warnings) {
    std::vector<std::pair<std::string, std::span<const char>>> files(asset.preview.images.begin(),
                                                                     asset.preview.images.end());
    std::vector<std::optional<offline::Pixels>> decoded(files.size());
    std::vector<std::string> causes(files.size());
    offline::parallel_tasks(files.size(), [&](std::size_t i) {
        decoded[i] = offline::decode_image(files[i].second, {.cause = &causes[i]});
    });
    for (std::size_t i = 0; i < files.size(); ++i) {
        const auto& [path, content] = files[i];
        if (std::optional<offline::Pixels>& pixels = decoded[i]) {
            std::optional<offline::EncodedTexture> encoded = offline::parse_texture(content);
            if (encoded && encoded->premultiplied) encoded.reset();  // The shaders take straight alpha.
            asset.images.emplace(path, DecodedImage{std::move(*pixels), std::move(encoded)});
        } else {
            warnings.add({offline::Code::texture_invalid,
                          fmt::format("the viewer cannot decode {}: {}", path, causes[i]),
                          "save it again, as PNG for example"});
        }
    }
}

/// Loads a file without the models that it refers to.
LoadResult load_alone(const fs::path& file, const offline::PreviewOptions& options) {
    offline::PreviewResult result = offline::load_preview(file, options);
    LoadResult loaded{nullptr, std::move(result.report), std::move(result.dependencies), result.only_clips};
    if (!result.preview) return loaded;
    offline::continue_attempt(loaded.report, [&](offline::Report& report) {
        Pose rest_pose(result.preview->model());
        auto asset = std::make_unique<Asset>(Asset{std::move(*result.preview), {}, std::move(rest_pose)});
        decode_images(*asset, report.diagnostics);
        loaded.asset = std::move(asset);
    });
    return loaded;
}

/// Follows references, and loads each file once.
class PropLoader {
public:
    PropLoader(LoadResult& root, const offline::CookOptions& options) : root_(root), options_{options} {}

    void load() {
        files_[identity_of(root_.report.source)] = {root_.asset.get(), 0};
        add_props(*root_.asset, root_.report.source, 0);
    }

private:
    static constexpr std::size_t max_depth = 64, max_copies = 100'000;

    struct File {
        const Asset* asset = nullptr;  ///< Null if the file could not be loaded.
        std::size_t copies = 0;        ///< The model and all that it brings in. Zero while those are being loaded.
    };

    static fs::path identity_of(const fs::path& file) {
        std::error_code error;
        const fs::path real = fs::weakly_canonical(file, error);
        return error ? file : real;
    }

    /// Returns the number of models that drawing the asset takes.
    std::size_t add_props(Asset& asset, const fs::path& file, std::size_t depth) {
        const Model& model = asset.preview.model();
        std::map<std::string_view, const File*> by_path;
        std::size_t copies = 0;
        for (const Reference& reference : model.references()) {
            const std::string_view node = model.nodes()[reference.node].name;
            const auto refuse = [&](offline::Code code, std::string_view cause, const char* hint) {
                offline::Diagnostic error{code, fmt::format("node \"{}\" {}", node, cause), hint};
                error.file = offline::to_text(file);
                return offline::Failure(std::move(error));
            };
            if (depth == max_depth)
                throw refuse(offline::Code::too_large, "is under 64 other references, the most that the viewer follows",
                             "nest fewer models");
            const File*& prop = by_path[reference.path];
            if (!prop) prop = &open(asset.preview.referenced_files.at(std::string(reference.path)), node, file, depth);
            if (!prop->asset) continue;
            if (prop->copies == 0)
                throw refuse(offline::Code::bad_reference, "stands for a model that leads back to this one",
                             "remove a reference from the circle");
            copies += prop->copies;
            if (copies > max_copies)
                throw refuse(offline::Code::too_large,
                             "brings the referenced models to over 100,000, the most that the viewer draws",
                             "open a part of the level");
            asset.props.push_back({reference.node, prop->asset});
        }
        return copies + 1;
    }

    const File& open(const fs::path& path, std::string_view node, const fs::path& from, std::size_t depth) {
        const auto [entry, is_new] = files_.try_emplace(identity_of(path));
        File& file = entry->second;
        if (!is_new) return file;
        LoadResult loaded = load_alone(path, options_);
        root_.dependencies.insert(root_.dependencies.end(), loaded.dependencies.begin(), loaded.dependencies.end());
        for (offline::Diagnostic warning : loaded.report.diagnostics.list()) {
            if (warning.file.empty()) warning.file = offline::to_text(path);
            if (warning.fatal) {
                warning = {offline::Code::bad_reference,
                           fmt::format("node \"{}\" is left empty: {}: {}", node, warning.file, warning.message),
                           warning.hint};
                warning.file = offline::to_text(from);
            }
            root_.report.diagnostics.add(std::move(warning));
        }
        if (!loaded.asset) return file;
        Asset& asset = *root_.asset->referenced.emplace_back(std::move(loaded.asset));
        asset.index = root_.asset->referenced.size();
        file.asset = &asset;
        file.copies = add_props(asset, path, depth + 1);
        return file;
    }

    LoadResult& root_;
    offline::PreviewOptions options_;
    std::map<fs::path, File> files_;
};

}  // namespace

std::size_t DecodedImage::gpu_bytes() const {
    if (!encoded) return pixels.rgba.size() * sizeof(offline::Texel) * 4 / 3;
    std::size_t sum = 0;
    for (const offline::EncodedLevel& level : encoded->levels) sum += level.bytes.size();
    return sum;
}

offline::Pixels downscaled(const offline::Pixels& pixels, std::uint32_t side) {
    const auto [width, height] = offline::fit_within(pixels.width, pixels.height, side);
    return resized(pixels, width, height, offline::ResizeMode::linear);
}

LoadResult load_asset(const fs::path& file, const offline::PreviewOptions& options) {
    LoadResult loaded = load_alone(file, options);
    if (!loaded.asset) return loaded;
    offline::continue_attempt(loaded.report, [&](offline::Report&) {
        PropLoader(loaded, options.cook).load();
        loaded.asset->exposure = metered_exposure(*loaded.asset);
    });
    if (loaded.report.failed) loaded.asset.reset();
    return loaded;
}

}  // namespace kiln::viewer
