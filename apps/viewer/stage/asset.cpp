#include "stage/asset.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "texture/container.hpp"
#include "texture/resize.hpp"

namespace kiln::viewer {
namespace {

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

LoadResult load_asset(const std::filesystem::path& file, const offline::PreviewOptions& options) {
    offline::PreviewResult result = offline::load_preview(file, options);
    LoadResult loaded{nullptr, std::move(result.report), std::move(result.dependencies), result.only_clips};
    if (!result.preview) return loaded;
    offline::continue_attempt(loaded.report, [&](offline::Report& report) {
        auto asset = std::make_unique<Asset>(Asset{std::move(*result.preview), {}});
        decode_images(*asset, report.diagnostics);
        loaded.asset = std::move(asset);
    });
    return loaded;
}

}  // namespace kiln::viewer
