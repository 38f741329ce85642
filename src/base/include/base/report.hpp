#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diagnostics.hpp"
#include "base/text.hpp"

namespace kiln::offline {

class Timings {
public:
    struct Stage {
        std::string_view name;
        double milliseconds;
    };

    /// Records the time since the last call, or since construction, as a stage.
    void finished(std::string_view stage);
    /// Records the total of other timings as one stage.
    void add(std::string_view stage, const Timings& other);
    const std::vector<Stage>& stages() const { return stages_; }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
    std::vector<Stage> stages_;
};

/// What the rules of kiln.toml said about one name.
struct RuleAnswer {
    std::string kind;
    std::string name;
    std::uint64_t hash = 0;  ///< Of the values of the rules that match.
};

/// Another source that nodes stand for.
struct SourceReference {
    std::string node;       ///< The first such node.
    std::string source;     ///< Relative to the real folder of the source that has the node.
    std::string name;       ///< The stem that the node asks for, if any.
    std::string path = {};  ///< Of the cooked model, as stored.
};

/// Throws an error that names the node. `why` continues the sentence.
[[noreturn]] void refuse_reference(const SourceReference& reference, std::string_view why, std::string hint);

/// The outcome of the work on one file.
struct Report {
    std::filesystem::path source;
    std::vector<std::filesystem::path> outputs;
    Warnings diagnostics;                   ///< After a failure, the last is the error.
    std::vector<Diagnostic> accepted = {};  ///< Warnings that the user has accepted, and `diagnostics` lacks.
    Timings timings;
    std::vector<RuleAnswer> rule_answers = {};
    std::vector<SourceReference> references = {};  ///< Those that a cook has found, each once.
    bool failed = false;
    bool up_to_date = false;           ///< Nothing had to be cooked. The diagnostics are those of the last cook.
    std::string reason;                ///< Why the source had to be cooked.
    std::vector<std::string> encoded;  ///< The textures that could not be taken from an earlier cook.
    /// The files that were read or looked for, and the folders that were searched, if ConvertOptions::list_inputs.
    /// Of the reports of one run, only the first that searched a tree has its sub-folders.
    std::vector<std::filesystem::path> inputs;

    bool machine_failed() const { return failed && diagnostics.list().back().from_machine; }
};

/// Runs the work on one file. This is the one place where exceptions are caught.
Report attempt(const std::filesystem::path& source, const std::function<void(Report&)>& work);

/// Runs work on a file that a cook can do without. Ignores a fault of the file, but throws if the machine fails.
void attempt_optional(const std::filesystem::path& source, const std::function<void(Report&)>& work);

/// Runs more work on a file whose earlier outputs stay, whether this fails or not.
void continue_attempt(Report& report, const std::function<void(Report&)>& work);

/// Runs work on another file than the asset's own source, and has a failure name it.
template <class Work>
auto about_file(const std::filesystem::path& path, const Work& work) {
    try {
        return work();
    } catch (const Failure& failure) {
        Diagnostic diagnostic = failure.diagnostic();
        if (diagnostic.file.empty()) diagnostic.file = to_text(path);
        throw Failure(std::move(diagnostic));
    }
}

}  // namespace kiln::offline
