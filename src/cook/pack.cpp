#include <fmt/format.h>

#include "base/parallel.hpp"
#include "cook/cook.hpp"
#include "import/open_cooked.hpp"
#include "process/clips.hpp"
#include "process/shipping.hpp"
#include "shipping.hpp"
#include "write/compress_model.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

std::vector<Opened<Clip>> pack_clips(const CookedScene& scene, const Rig& rig, double tolerance, Warnings& warnings) {
    std::vector<Buffer<char>> files(scene.clips.size());
    parallel_tasks(files.size(), [&](std::size_t i) {
        files[i] = write_clip(scene.clips[i], compress_clip(scene.clips[i], rig, tolerance), rig);
    });
    std::vector<Opened<Clip>> clips;
    for (Buffer<char>& file : files) {
        const Clip& clip = clips.emplace_back(open_own<Clip>(std::move(file))).view;
        const double allowed = scene.clips[clips.size() - 1].tolerance_or(tolerance);
        if (clip.error() <= 1.001 * allowed) continue;
        const double millimetres = 1000 * rig.metres_per_unit;
        warnings.add({Code::clip_error,
                      fmt::format("clip \"{}\" is up to {:.3g} mm off, not {:.3g}: floats are no finer that far out",
                                  clip.name(), clip.error() * millimetres, allowed * millimetres),
                      "move the animation nearer the origin, or allow more with --clip-error"});
    }
    return clips;
}

}  // namespace

Cooked pack(const CookedScene& scene, const CookOptions& options, const Rig* skeleton, Report& report) {
    Cooked cooked{.from_source = true};
    if (!scene.instances.empty() || scene.has_markers) {
        cooked.model = open_own<Model>(write_model(scene));
        check_packing(cooked.model->view, report.diagnostics);
        report.timings.finished("pack");
    }
    if (cooked.model && shipping_of(options).compress) {
        cooked.compressed_model = compress_model(cooked.model->bytes);
        report.timings.finished("compress");
    }
    if (scene.clips.empty()) return cooked;

    const Rig rig = skeleton                  ? *skeleton
                    : scene.instances.empty() ? bare_rig(scene)
                                              : rig_of(cooked.model.value().view);
    const double tolerance = options.clip_error > 0 ? options.clip_error / rig.metres_per_unit : default_tolerance(rig);
    cooked.clips = pack_clips(scene, rig, tolerance, report.diagnostics);
    report.timings.finished("clips");
    return cooked;
}

}  // namespace kiln::offline
