#include <memory>

#include "classic/classic.hpp"
#include "files.hpp"
#include "images.hpp"
#include "plan.hpp"
#include "relate.hpp"

namespace kiln::offline {
namespace {

OutputFormat::Traits classic_traits() {
    return {.names = {"classic", "classic-parts"},
            .settings =
                {format_word("course", {"a", "b"},
                             "Classic folders: a for Resources/Models, b for _Models (default: those of the source)"),
                 format_count("max-bones", default_max_bones, "Bones that a classic engine takes (default: 250)"),
                 format_count("max-frames", default_max_frames, "Frames that a classic engine takes (default: 500)")},
            .needs_output = false,
            .embeds_materials = false,
            .lists_clips = false,
            .hashes_image_names = false};
}

class ClassicFormat final : public OutputFormat {
public:
    explicit ClassicFormat(const SourceFormats& readable) : OutputFormat(classic_traits(), readable) {}

    std::string check(const ConvertOptions& options) const override {
        const CookOptions& cook = options.cook;
        if (cook.space.value_or(Space::d3d) != Space::d3d) return "--space: classic files are always d3d";
        if (cook.influences.value_or(4) > 4) return "--influences: a classic vertex holds 4";
        if (cook.vertex && cook.vertex->kind != VertexSpec::Kind::full) return "--vertex: a classic vertex is fixed";
        if (cook.lods.value_or(0) > 0) return "--lods: classic files have no levels of detail";
        if (cook.meshlets) return "--meshlets: classic files have none";
        if (cook.compress.value_or(false)) return "--compress: classic engines read only plain files";
        if (cook.images.textures.value_or(Textures::copy) != Textures::copy)
            return "--textures: classic engines cannot read two-channel normal maps";
        if (options.bone_texture) return "--bone-texture: classic engines bake their own when they load a clip";
        if (cook.root_motion == RootMotion::extract) {
            return "--root-motion: a classic clip has no place for extracted motion; use keep or in-place";
        }
        return {};
    }

    std::vector<Job> plan(const std::filesystem::path& source, const ConvertOptions& options,
                          const Destination& destination) const override {
        return plan_classic(*this, source, options, destination);
    }

    std::vector<std::filesystem::path> record_folders(const Destination& destination) const override {
        const std::filesystem::path project = destination.given.value_or(destination.project.value() / ".");
        return {CourseLocation{Course::a, project}.root(), CourseLocation{Course::b, project}.root()};
    }

    void relate(std::span<Job> jobs, RunCache& cache) const override {
        find_meshes_for_clips(jobs, sources);
        relate_classic_jobs(jobs, *this, cache);
    }

    Skeleton load_skeleton(const CookOptions& options, bool /*with_clips*/, Inputs& inputs) const override {
        return load_classic_skeleton(sources, options, inputs);
    }

    void place_materials(SceneBase& scene, const Job& job, Warnings& warnings) const override {
        prepare_classic_images(scene, job.plan, warnings);
    }

    std::vector<OutputFile> write(const CookedScene& scene, const Job& job, const Skeleton* skeleton,
                                  Report& report) const override {
        std::vector<OutputFile> files = classic_files(scene, job, skeleton, report.diagnostics);
        report.timings.finished("pack");
        return files;
    }
};

}  // namespace

std::unique_ptr<OutputFormat> make_classic_format(const SourceFormats& sources) {
    return std::make_unique<ClassicFormat>(sources);
}

}  // namespace kiln::offline
