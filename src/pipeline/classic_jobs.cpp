// What the sources of one command mean for each other.
#include <map>
#include <set>

#include "base/parallel.hpp"
#include "classic_images.hpp"
#include "find_images.hpp"
#include "import/classic.hpp"
#include "pipeline/report.hpp"
#include "process/classic.hpp"
#include "read_source.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

struct Outline {
    fs::path source;
    std::vector<Node> nodes;  ///< None if it cannot be read, which cooking it will report.
    bool has_mesh = false;
};

Outline outline_of(const Job& job, std::vector<ImageWish>* images) {
    Outline outline{job.source};
    attempt(job.source, [&](Report& report) {
        ImportOptions options = job.options.cook.import;
        options.clips = false;
        Disk disk(job.options.classic.material_output);
        Inputs inputs(disk);
        Scene scene = read_source(job.source, options, inputs, report.diagnostics);
        outline.nodes = scene.nodes;
        outline.has_mesh = !scene.instances.empty();
        if (!images || !job.options.materials) return;
        validate(scene);
        find_images(scene, job.source, job.options.cook, inputs, report.diagnostics);
        *images = wished_images(scene, job.options);
    });
    return outline;
}

/// The models that have most of a clip's nodes, the best first.
std::vector<const Outline*> models_for(const Outline& clip, std::span<const Outline* const> candidates) {
    std::multimap<std::size_t, const Outline*, std::greater<>> fits;
    const auto artists = static_cast<std::size_t>(std::ranges::count(clip.nodes, false, &Node::helper));
    for (const Outline* model : candidates) {
        const std::size_t shared = model->has_mesh ? count_shared_names(clip.nodes, model->nodes) : 0;
        if (2 * shared > artists) fits.emplace(shared, model);
    }
    std::vector<const Outline*> models;
    for (const auto& fit : fits) models.push_back(fit.second);
    return models;
}

class MeshFiles {
public:
    /// Those among `files`, then those in `folder`.
    std::vector<const Outline*> list(std::vector<fs::path> files, const fs::path& folder) {
        std::set<fs::path> sorted;
        std::error_code error;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", error)) {
            sorted.insert(entry.path().lexically_normal());
        }
        files.insert(files.end(), sorted.begin(), sorted.end());
        std::vector<const Outline*> meshes;
        for (const fs::path& file : files) {
            if (!is_classic_mesh(file)) continue;
            if (!known_.contains(file)) known_[file] = outline_of({file, {}}, nullptr);
            meshes.push_back(&known_[file]);
        }
        return meshes;
    }

private:
    std::map<fs::path, Outline> known_;
};

/// A .clip has no hierarchy, so it takes that of a .mesh in the command or beside it.
void find_meshes_for_clips(std::span<Job> jobs) {
    MeshFiles meshes;
    std::vector<fs::path> named;
    for (const Job& job : jobs) {
        if (is_classic_mesh(job.source)) named.push_back(job.source);
    }
    for (Job& job : jobs) {
        if (job.fault || !is_classic_clip(job.source) || !job.options.cook.skeleton.empty()) continue;
        const Outline clip = outline_of(job, nullptr);
        if (clip.nodes.empty()) continue;
        const std::vector<const Outline*> models = models_for(clip, meshes.list(named, job.source.parent_path()));
        if (!models.empty()) {
            job.options.cook.skeleton = models[0]->source;
        } else {
            job.fault = {Code::skeleton_mismatch, "a .clip holds no hierarchy, and no .mesh beside it has its bones",
                         "name its model with --skeleton"};
        }
    }
}

bool are_alike(std::span<const Outline* const> models) {
    return !models.empty() && std::ranges::all_of(models, [&](const Outline* model) {
        return std::ranges::equal(model->nodes, models[0]->nodes, {}, &Node::name, &Node::name);
    });
}

/// A bone without a track snaps to its parent, so clips are baked against the model that shares their folder: a source,
/// or in a course project a .mesh that is there already. Where several different ones fit, the clips keep their own
/// file's nodes, as with the old converters.
void find_models_for_clips(std::span<Job> jobs, std::span<const Outline> outlines) {
    MeshFiles meshes;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        ConvertOptions& options = jobs[i].options;
        if (outlines[i].has_mesh || outlines[i].nodes.empty() || !options.cook.skeleton.empty()) continue;
        std::vector<const Outline*> candidates;
        for (std::size_t j = 0; j < jobs.size(); ++j) {
            if (jobs[j].options.output == options.output) candidates.push_back(&outlines[j]);
        }
        std::vector<const Outline*> models = models_for(outlines[i], candidates);
        for (const Outline* model : models) {
            jobs[static_cast<std::size_t>(model - outlines.data())].options.classic.animated = true;
        }
        if (models.empty() && options.classic.course) models = models_for(outlines[i], meshes.list({}, options.output));
        if (are_alike(models)) options.cook.skeleton = models[0]->source;
    }
}

}  // namespace

void relate_jobs(std::span<Job> jobs) {
    find_meshes_for_clips(jobs);
    const auto is_surveyed = [&](const Job& job) {
        if (job.fault || job.options.cook.format == Format::native) return false;
        std::error_code error;
        return jobs.size() > 1 || exists(job.options.output, error) ||
               exists(job.options.classic.material_output, error);
    };
    if (std::ranges::none_of(jobs, is_surveyed)) return;

    std::vector<Outline> outlines(jobs.size());
    std::vector<std::vector<ImageWish>> images(jobs.size());
    parallel_tasks(jobs.size(), [&](std::size_t i) {
        if (is_surveyed(jobs[i])) outlines[i] = outline_of(jobs[i], &images[i]);
    });
    find_models_for_clips(jobs, outlines);
    find_taken_names(jobs, images);
    for (Job& job : jobs) {
        std::error_code error;
        if (fs::equivalent(job.source, job.options.cook.skeleton, error)) job.options.classic.animated = true;
    }
}

}  // namespace kiln::offline
