// What the sources of one command mean for each other.
#include "classic_jobs.hpp"

#include <map>
#include <set>

#include "base/parallel.hpp"
#include "find_images.hpp"
#include "import/classic.hpp"
#include "pipeline/report.hpp"
#include "process/classic.hpp"
#include "read_source.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

struct Hierarchy {
    fs::path source;
    std::vector<Node> nodes;  ///< None if it cannot be read, which cooking it will report.
    bool has_mesh = false;
};

Hierarchy hierarchy_of(const Job& job) {
    Hierarchy hierarchy{job.source};
    attempt(job.source, [&](Report& report) {
        ImportOptions options = job.options.cook.import;
        options.clips = false;
        Disk disk;
        Inputs inputs(disk);
        Scene scene = read_source(job.source, options, inputs, report.diagnostics);
        hierarchy = {job.source, std::move(scene.nodes), !scene.instances.empty()};
    });
    return hierarchy;
}

/// Its warnings come when the source is cooked.
Product survey(const Job& job, Inputs& inputs) {
    ImportOptions options = job.options.cook.import;
    options.clips = false;
    Warnings later;
    Scene scene = read_source(job.source, options, inputs, later);
    Product product{.has_model = !scene.instances.empty()};
    for (const Node& node : scene.nodes) product.outline.nodes.emplace_back(node.name, node.helper);
    if (!job.options.materials) return product;
    validate(scene);
    find_images(scene, job.source, job.options.cook, inputs, later);
    for (const ImageWish& wish : wished_images(scene, job.options)) {
        product.outline.images.emplace_back(wish.name, wish.hash);
    }
    return product;
}

/// Only those of sources that have changed are made anew.
std::vector<Task> surveyed(std::span<const Job> jobs, std::span<const Target> targets, OutputFolder& folder) {
    const ConvertOptions plain;
    std::vector<Task> tasks(jobs.size());
    const auto is_wanted = [](const Job& job) { return !job.fault && job.options.cook.format != Format::native; };
    parallel_tasks(jobs.size(), [&](std::size_t i) {
        tasks[i] = {targets[i], &plain, {.source = jobs[i].source}};
        if (is_wanted(jobs[i])) check_task(tasks[i], folder);
    });
    std::vector<Task*> stale;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        if (is_wanted(jobs[i]) && !tasks[i].record) stale.push_back(&tasks[i]);
    }
    for_each_within_memory(stale, [&](Task& task) {
        const Job& job = jobs[static_cast<std::size_t>(&task - tasks.data())];
        cook_task(task, folder, [&](Inputs& inputs, Report&) { return survey(job, inputs); });
    });
    for (Task& task : tasks) task.options = nullptr;
    return tasks;
}

/// The models that have most of a clip's nodes, the best first.
std::vector<const Hierarchy*> models_for(const Hierarchy& clip, std::span<const Hierarchy* const> candidates) {
    std::multimap<std::size_t, const Hierarchy*, std::greater<>> fits;
    const auto artists = static_cast<std::size_t>(std::ranges::count(clip.nodes, false, &Node::helper));
    for (const Hierarchy* model : candidates) {
        const std::size_t shared = model->has_mesh ? count_shared_names(clip.nodes, model->nodes) : 0;
        if (2 * shared > artists) fits.emplace(shared, model);
    }
    std::vector<const Hierarchy*> models;
    for (const auto& fit : fits) models.push_back(fit.second);
    return models;
}

class MeshFiles {
public:
    /// Those among `files`, then those in `folder`.
    std::vector<const Hierarchy*> list(std::vector<fs::path> files, const fs::path& folder) {
        std::set<fs::path> sorted;
        std::error_code error;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", error)) {
            sorted.insert(normal_path(entry.path()));
        }
        files.insert(files.end(), sorted.begin(), sorted.end());
        std::vector<const Hierarchy*> meshes;
        for (const fs::path& file : files) {
            if (!is_classic_mesh(file)) continue;
            if (!known_.contains(file)) known_[file] = hierarchy_of({file, {}});
            meshes.push_back(&known_[file]);
        }
        return meshes;
    }

private:
    std::map<fs::path, Hierarchy> known_;
};

bool are_alike(std::span<const Hierarchy* const> models) {
    return !models.empty() && std::ranges::all_of(models, [&](const Hierarchy* model) {
        return std::ranges::equal(model->nodes, models[0]->nodes, {}, &Node::name, &Node::name);
    });
}

/// A bone without a track snaps to its parent, so clips are baked against the model that shares their folder: a source,
/// or in a course project a .mesh that is there already. Where several different ones fit, the clips keep their own
/// file's nodes, as with the old converters.
void find_models_for_clips(std::span<Job> jobs, std::span<const Hierarchy> hierarchies, const IsRenewed& is_renewed) {
    MeshFiles meshes;
    std::map<fs::path, std::vector<const Hierarchy*>> by_folder;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        if (hierarchies[i].has_mesh) by_folder[jobs[i].options.output].push_back(&hierarchies[i]);
    }
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        ConvertOptions& options = jobs[i].options;
        if (hierarchies[i].has_mesh || hierarchies[i].nodes.empty() || !options.cook.skeleton.empty()) continue;
        std::vector<const Hierarchy*> models = models_for(hierarchies[i], by_folder[options.output]);
        for (const Hierarchy* model : models) {
            jobs[static_cast<std::size_t>(model - hierarchies.data())].options.classic.animated = true;
        }
        if (models.empty() && options.classic.course) {
            models = models_for(hierarchies[i], meshes.list({}, options.output));
            std::erase_if(models, [&](const Hierarchy* model) { return is_renewed(model->source); });
        }
        if (are_alike(models)) options.cook.skeleton = models[0]->source;
    }
}

}  // namespace

void find_meshes_for_clips(std::span<Job> jobs) {
    MeshFiles meshes;
    std::vector<fs::path> named;
    for (const Job& job : jobs) {
        if (is_classic_mesh(job.source)) named.push_back(job.source);
    }
    for (Job& job : jobs) {
        if (job.fault || !is_classic_clip(job.source) || !job.options.cook.skeleton.empty()) continue;
        const Hierarchy clip = hierarchy_of(job);
        if (clip.nodes.empty()) continue;
        const std::vector<const Hierarchy*> models = models_for(clip, meshes.list(named, job.source.parent_path()));
        if (!models.empty()) {
            job.options.cook.skeleton = models[0]->source;
        } else {
            job.fault = {Code::skeleton_mismatch, "a .clip holds no hierarchy, and no .mesh beside it has its bones",
                         "name its model with --skeleton"};
        }
    }
}

void relate_classic_jobs(std::span<Job> jobs, std::span<const Target> surveys, OutputFolder& folder,
                         const IsRenewed& is_renewed) {
    const auto is_bare = [&](const fs::path& path) {
        const std::vector<FolderEntry> entries = list_folder(folder.disk().absolute(path));
        return std::ranges::all_of(entries, [](const FolderEntry& entry) { return entry.name == ".kiln"; });
    };
    if (jobs.size() == 1 && is_bare(jobs[0].options.output) && is_bare(jobs[0].options.classic.material_output)) return;

    const std::vector<Task> tasks = surveyed(jobs, surveys, folder);
    std::vector<Hierarchy> hierarchies(jobs.size());
    std::vector<std::vector<ImageWish>> images(jobs.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const Record record = tasks[i].record.value_or(Record());
        hierarchies[i] = {jobs[i].source, {}, record.has_model};
        for (const auto& [name, helper] : record.outline.nodes) {
            hierarchies[i].nodes.push_back({.name = name, .helper = helper});
        }
        for (const auto& [name, hash] : record.outline.images) images[i].push_back({name, hash});
    }
    find_models_for_clips(jobs, hierarchies, is_renewed);
    find_taken_names(jobs, images, is_renewed);
    for (Job& job : jobs) {
        std::error_code error;
        if (fs::equivalent(job.source, job.options.cook.skeleton, error)) job.options.classic.animated = true;
    }
}

}  // namespace kiln::offline
