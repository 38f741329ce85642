#pragma once

#include "cache/file_set.hpp"
#include "cache/update.hpp"
#include "cook/job.hpp"

namespace kiln::offline {

/// Takes an edited material file along when its source is renamed or moved, or its outputs get another name. Where
/// that cannot be done, says where the edits are.
class MovedEdits {
public:
    /// `tasks` has an entry for each job.
    MovedEdits(std::span<const Job> jobs, std::span<Task> tasks, OutputFolder& folder)
        : jobs_(jobs), tasks_(tasks), folder_(folder) {}

    /// Gives each stale task that is new the edits of a former target with the same source content. `former_ids`
    /// returns the records that may be such targets. Call it before the tasks are cooked.
    void adopt(std::span<Task* const> stale, const std::function<std::vector<std::string>()>& former_ids);

    /// For a project: deletes each adopted file whose new asset is cooked, and adds it to `removed`.
    void remove_adopted(std::vector<OutputFate>& removed);

    /// For a project: warns of edited files beside new outputs that no record lists, as in a fresh clone.
    void warn_of_unrecorded(Warnings& warnings);

    /// For `kiln convert`, which deletes nothing: warns once of the edits of a vanished source that nothing adopted.
    void warn_of_unadopted();

    /// Returns the path of a record's material file if it holds edits and no job uses it, and otherwise nothing.
    std::string abandoned_file(const Record& record);
    Diagnostic unused_edits(const std::string& xml) const;

private:
    struct Former {
        std::string id;
        std::string source;
        std::uint64_t source_hash = 0;
        std::string xml;
        std::string text = {};  ///< As it was when it was adopted.
        const Task* heir = nullptr;
    };

    const Job& job_of(const Task& task) const { return jobs_[static_cast<std::size_t>(&task - tasks_.data())]; }
    bool is_used(const std::string& xml);
    bool may_hold_edits(const std::string& xml) const;
    void add_former(const std::string& id, const Record& record);
    const Dependency& source_of(const Task& task);
    Task* heir_of(const Former& former);
    void hand_over(Former& former, const Task& heir);

    std::span<const Job> jobs_;
    std::span<Task> tasks_;
    OutputFolder& folder_;
    std::optional<FileSet> used_;
    std::vector<Task*> new_tasks_;
    std::map<const Task*, Dependency> sources_;
    std::optional<std::vector<Former>> formers_;
};

}  // namespace kiln::offline
