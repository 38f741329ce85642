#include "inspect.hpp"

#include "classic.hpp"
#include "cook.hpp"
#include "find_images.hpp"
#include "open_cooked.hpp"
#include "read_source.hpp"

namespace kiln::offline {

Cooked open_or_cook(const CookOptions& options, HeldImages& images, Report& report) {
    const std::filesystem::path& file = report.source;
    Disk disk;
    Inputs inputs(disk);
    if (!is_source(file)) return open_file(file, inputs);
    Scene scene = cook(options, nullptr, to_text(file.stem()), inputs, report);
    const std::vector<Warnings> about_images = find_images(scene, file, options, inputs, report.diagnostics);
    warn_of_guessed_normal_maps(scene, report.diagnostics);
    for (const std::uint32_t i : used_images(scene)) report.diagnostics.merge(about_images[i]);
    Cooked cooked = pack(scene, options, nullptr, report);
    for (Image& image : scene.images) {
        if (!image.content.empty()) images.try_emplace(image.path, std::move(image.content));
    }
    if (is_classic(file)) cooked.classic_layout = classic_layout(file);
    return cooked;
}

Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Cooked&)>& visit) {
    return attempt(file, [&](Report& report) {
        HeldImages images;
        visit(open_or_cook(options, images, report));
    });
}

}  // namespace kiln::offline
