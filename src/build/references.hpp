// The models that the nodes of levels stand for, during one run.
//
// A cook only learns of its references as it reads its source. So the outputs of a source with references are held
// back, and written once all that they name is cooked and no circle has been found. A game never meets a model that
// names a missing model, or itself.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "cache/update.hpp"
#include "run_jobs.hpp"

namespace kiln::offline {

class ReferenceGraph {
public:
    ReferenceGraph(const ProjectRun& project, OutputFolder& folder) : project_(project), folder_(folder) {}

    /// The jobs of the first round are those that the command named. All must outlive the graph's use.
    void begin_round(std::span<const Job> jobs) {
        if (assets_.empty()) given_ = jobs;
    }

    /// Returns the path that a job's model stores for a reference. Throws if no job can make that model.
    /// Several threads may call it at once.
    std::string path_for(const Job& user, const SourceReference& reference);

    /// Makes a task that is up to date stale again, if a model that it names now belongs in another place.
    void check(const Job& job, Task& task);

    /// Takes in jobs that have been checked or cooked. Returns the further jobs that those need.
    std::vector<Job> add(std::span<const Job> jobs, std::span<Task> tasks);

    /// Writes the outputs that were held back, or fails their tasks.
    void settle();

private:
    struct Asset {
        const Job* job;
        Task* task;
        std::vector<SourceReference> references = {};
        std::vector<std::string> keys = {};     ///< Of the job for each of those.
        std::vector<std::size_t> targets = {};  ///< And its place in `assets_`.
        std::size_t circle = 0;                 ///< The first of those that leads into a circle.
    };

    std::string real_source(const Job& job);
    std::string key_of(const Job& job);
    const Job& job_for(const Job& user, const SourceReference& reference);
    const Job& job_beside(const Job& user, const SourceReference& reference, const std::filesystem::path& source);
    void refuse_unusable(const Asset& asset);
    void refuse_circle(const Asset& asset);

    const ProjectRun& project_;
    OutputFolder& folder_;
    std::span<const Job> given_;

    std::mutex mutex_;
    std::map<std::string, std::vector<const Job*>> by_source_;
    std::deque<Job> planned_;
    std::map<std::string, const Job*> planned_beside_;

    std::vector<Asset> assets_;
    bool has_references_ = false;
    std::set<std::string> known_;  ///< The keys of `assets_`, and of the jobs that add() has returned.
};

}  // namespace kiln::offline
