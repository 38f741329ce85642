// The interface between the scheduler and an output format.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/report.hpp"
#include "cook/asset.hpp"
#include "cook/job.hpp"
#include "cook/settings.hpp"
#include "cook/skeleton.hpp"
#include "import/source_formats.hpp"

namespace kiln::offline {

/// Where a command wants the outputs of a source.
struct Destination {
    std::optional<std::filesystem::path> given;  ///< By -o or kiln.toml.
    std::filesystem::path usual;  ///< For a format without folders of its own. In a project it mirrors the source's.
    std::optional<std::filesystem::path> project = {};  ///< The project's folder, for `kiln build`.
    std::size_t depth = 0;  ///< How many folders `usual` lies below the project's output folder.
};

/// What the build cache offers a format whose jobs depend on each other.
class RunCache {
public:
    using Survey = std::function<Outline(const Job& job, Inputs& inputs)>;

    /// Returns an outline for each job of the run, which is empty unless the job is this format's and can be read.
    /// Calls `survey` only for those whose sources have changed.
    virtual std::vector<Outline> outlines(const OutputFormat& format, const Survey& survey) = 0;

    /// Whether a file is an unedited output that this run updates or deletes, so that a clean build would not find it.
    virtual bool is_regenerated(const std::filesystem::path& file) = 0;

protected:
    ~RunCache() = default;
};

/// A family of output files, with its folders and its limits. Jobs call the members in the order given here.
class OutputFormat {
public:
    struct Traits {
        std::vector<std::string_view> names;  ///< What --format calls its variants.
        std::vector<Setting> settings = {};   ///< Those that no other format has.
        bool needs_output = true;             ///< It cannot tell from a source where the outputs belong.
        bool embeds_materials = true;         ///< Its models hold their materials' values.
        bool lists_clips = true;              ///< Its models name their clips' files.
        bool hashes_image_names = true;       ///< An image's name comes from its content, so it is never a user's file.
    };

    OutputFormat(Traits own, const SourceFormats& readable) : traits(std::move(own)), sources(readable) {}
    virtual ~OutputFormat() = default;

    /// Returns why the format cannot honour these options, or an empty string.
    virtual std::string check(const ConvertOptions& /*options*/) const { return {}; }

    /// Returns one job for a file. Outside a project, a format may also take a folder, for several.
    virtual std::vector<Job> plan(const std::filesystem::path& source, const ConvertOptions& options,
                                  const Destination& destination) const = 0;

    /// Returns every Plan::record_folder that an earlier build of this project may have used.
    virtual std::vector<std::filesystem::path> record_folders(const Destination& /*destination*/) const { return {}; }

    /// Completes the plans that depend on other sources. It sees all jobs of a run, those of other formats too.
    virtual void relate(std::span<Job> /*jobs*/, RunCache& /*cache*/) const {}

    /// Opens options.skeleton, or cooks it in memory. Its own clips come too if `with_clips` is set.
    virtual Skeleton load_skeleton(const CookOptions& options, bool with_clips, Inputs& inputs) const = 0;

    /// Drops what the format cannot hold, and may give the images other paths and types. The images have been found.
    virtual void place_materials(SceneBase& /*scene*/, const Job& /*job*/, Warnings& /*warnings*/) const {}

    /// Returns the clips, then the model, as far as the options ask for them. `skeleton` is the one that cook() had.
    virtual std::vector<OutputFile> write(const CookedScene& scene, const Job& job, const Skeleton* skeleton,
                                          Report& report) const = 0;

    const Traits traits;
    const SourceFormats& sources;
};

/// The format of .kmesh, .kclip and material XML.
std::unique_ptr<OutputFormat> make_native_format(const SourceFormats& sources);

}  // namespace kiln::offline
