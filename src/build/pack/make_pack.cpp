#include "pack/steps.hpp"

namespace kiln::offline {
namespace {

/// Keeps a mistyped -o from replacing a cooked file, a source or a base.
void check_pack_output(const PackOptions& options) {
    std::error_code absent;
    for (const std::filesystem::path& base : options.bases) {
        if (!equivalent(base, options.output, absent)) continue;
        throw Failure({Code::output_clash, "the pack would replace its own base", "give the patch another name"});
    }
    const FileStatus status = status_of(to_text(options.output));
    if (status.kind == FileKind::file && status.stamp.size != 0 && !is_pack(options.output)) {
        throw Failure({Code::output_clash, "this file exists and is not a pack", "delete it, or give another name"});
    }
}

}  // namespace

void refuse_faults(std::span<const Diagnostic> faults, Warnings& errors) {
    if (faults.empty()) return;
    for (const Diagnostic& fault : faults.first(faults.size() - 1)) errors.add(fault);
    throw Failure(faults.back());
}

WrittenPack make_pack(const PackOptions& options) {
    WrittenPack written;
    written.report = attempt(options.output, [&](Report& report) {
        check_pack_output(options);
        std::vector<MappedPack> bases;
        bases.reserve(options.bases.size());
        for (const std::filesystem::path& base : options.bases) bases.push_back(open_pack(base));

        auto [files, output_folders] = find_loose_files(options, report.diagnostics);
        survey_files(files);
        if (!options.force) refuse_faults(find_stale_outputs(output_folders), report.diagnostics);
        if (options.share_clips) share_clips(files);
        find_originals(files);
        std::vector<PlannedEntry> entries = plan_entries(files, bases, report.diagnostics);
        drop_unchanged(entries, bases);
        written.totals = write_pack(entries, options);
        report.outputs.push_back(options.output);
    });
    return written;
}

}  // namespace kiln::offline
