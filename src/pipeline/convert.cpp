#include <fmt/core.h>

#include <map>

#include "base/output.hpp"
#include "base/parallel.hpp"
#include "cook.hpp"
#include "open_cooked.hpp"
#include "pipeline/commands.hpp"
#include "read_source.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

std::string stem_of(const fs::path& source, const ConvertOptions& options) {
    return options.name.empty() ? to_text(source.stem()) : options.name;
}

void convert_one(const ConvertOptions& options, Report& report) {
    const Scene scene = cook(options.cook, options.output, report);
    if (options.strict && !report.diagnostics.list().empty()) {
        throw Failure({Code::strict, "there were warnings, and --strict was given"});
    }

    // The model comes last, so that whoever sees it also finds what it refers to.
    Outputs outputs;
    const auto stage = [&](const std::string& name, std::span<const char> bytes) {
        const fs::path path = options.output / to_path(name);
        if (std::find(report.outputs.begin(), report.outputs.end(), path) != report.outputs.end()) return;
        outputs.stage(path, bytes);
        report.outputs.push_back(path);
    };
    const std::string stem = stem_of(report.source, options);
    if (options.materials) {
        for (const Image& image : scene.images) {
            if (!image.path.empty()) stage(image.path, image.content);
        }
        stage(stem + ".xml", write_material_xml(scene));
    }
    if (options.mesh) {
        const Buffer<char> model = write_model(scene);
        open_own(model);
        report.timings.finished("pack");
        stage(stem + ".kmesh", model);
    }
    outputs.commit();
    report.timings.finished("write");
}

}  // namespace

std::vector<Report> convert(std::span<const fs::path> sources, const ConvertOptions& options) {
    // Names that differ only in letter case are one file on Windows.
    std::map<std::string, std::size_t> owners;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        std::error_code error;
        if (fs::is_regular_file(sources[i], error) && is_source(sources[i]))
            owners.emplace(to_lower(stem_of(sources[i], options)), i);
    }

    std::vector<Report> reports(sources.size());
    parallel_tasks(sources.size(), [&](std::size_t i) {
        reports[i] = attempt(sources[i], [&](Report& report) {
            const auto owner = owners.find(to_lower(stem_of(sources[i], options)));
            std::error_code error;
            if (owner != owners.end() && owner->second < i && is_source(sources[i]) &&
                !fs::equivalent(sources[owner->second], sources[i], error) && !error) {
                throw Failure({Code::output_clash,
                               fmt::format("its outputs would replace those of {}", to_text(sources[owner->second])),
                               "convert it on its own, with --name or another -o"});
            }
            convert_one(options, report);
        });
    });
    return reports;
}

}  // namespace kiln::offline
