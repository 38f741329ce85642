// Writing and deleting outputs.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/streamed_file.hpp"
#include "base/text.hpp"
#include "cache/file_set.hpp"
#include "cache/output_folder.hpp"

namespace kiln::offline {
namespace {

bool lists(std::span<const RecordedOutput> files, const std::string& path) {
    return std::ranges::any_of(files, [&](const RecordedOutput& other) { return other.file.path == path; });
}

/// A cook of only the model reads the material file too. An unedited one adds nothing, so sweep() may delete it.
void expect_absent(const Dependency& xml, Record& record, Disk& disk) {
    for (Dependency& input : record.dependencies) {
        if (input.was_read() && input.answer == xml.answer && disk.real_path(input.path) == disk.real_path(xml.path))
            input = {.path = input.path, .answer = static_cast<std::uint64_t>(FileKind::absent)};
    }
}

/// Without this, a folder that lost its permissions would cost a model its images, and then their outputs too.
void refuse_if_inputs_are_denied(const Record& old, const Record& record, Disk& disk) {
    for (const Dependency& input : old.dependencies) {
        const std::string folder = input.was_read() ? disk.denied_folder(input.path) : "";
        const auto is_read_again = [&](const Dependency& now) { return now.was_read() && now.path == input.path; };
        if (folder.empty() || std::ranges::any_of(record.dependencies, is_read_again)) continue;
        throw Failure({.code = Code::unreadable,
                       .message = fmt::format("cannot read the folder {}, where the last cook found {}", folder,
                                              relative_to(folder, input.path)),
                       .hint = "make the folder readable, or pass --force to cook without it",
                       .from_machine = true});
    }
}

bool is_in_place(const OutputFile& file, const RecordedOutput& output, bool force, Disk& disk) {
    const std::uint64_t size = file.streamed ? file.streamed->size : file.bytes.size();
    return (!force || is_material_file(file.kind)) && status_of(output.file.path).stamp.size == size &&
           disk.content(output.file).answer == output.file.answer;
}

/// For parallel_batches(): a task stages 256 KiB or 16 files, so a small asset starts no thread.
std::size_t staging_cost(const OutputFile& file) {
    return file.bytes.size() / 8 + default_grain / 16;
}

}  // namespace

void OutputFolder::claim(const std::string& id, const Record& record, const std::filesystem::path& source) {
    const std::lock_guard lock(mutex_);
    for (const RecordedOutput& output : record.outputs) {
        const Claim& first =
            claims_.try_emplace(folded_name(output.file.path), Claim{id, source, output}).first->second;
        if (first.id == id || (output.kind == OutputKind::image && first.output.file.answer == output.file.answer))
            continue;
        throw Failure(
            {Code::output_clash,
             fmt::format("{} is also an output of {}", to_text(shown(output.file.path)), to_text(first.source)),
             "give one of them another name"});
    }
}

void OutputFolder::inherit(const Record& old, const CookedAsset& asset, Record& record, Warnings& warnings) {
    if (record.project.empty()) record.project = old.project;
    for (const auto* list : {&old.outputs, &old.retained, &old.superseded}) {
        for (const RecordedOutput& output : *list) {
            if (output.kind == OutputKind::edited_materials) continue;
            const bool retained = std::ranges::count(asset.retained, output.kind) != 0 && list != &old.superseded &&
                                  !lists(record.outputs, output.file.path);
            if (retained && record.agrees_with(output)) {
                record.retained.push_back(output);
                continue;
            }
            if (lists(record.superseded, output.file.path)) continue;
            const Dependency now = disk_.content(output.file);
            if (now.answer != output.file.answer && !now.is_unreadable()) continue;
            record.superseded.push_back(output);
            if (output.kind == OutputKind::materials) expect_absent(output.file, record, disk_);
            if (!retained) continue;
            warnings.add({Code::skipped,
                          "earlier outputs were cooked for another space, unit or format, so they are deleted",
                          "convert without --only to get them all again"});
        }
    }
}

void OutputFolder::stage(const OutputFile& file, const RecordedOutput& output, bool force, Outputs& outputs) {
    if (is_in_place(file, output, force, disk_)) return;
    outputs.stage(file.path, file.bytes, file.kind == OutputKind::edited_materials ? Durable::yes : Durable::no);
}

std::optional<Record> OutputFolder::commit(const Target& target, const CookedAsset& asset, Inputs& inputs,
                                           Report& report) {
    Record record{.project = target.project,
                  .version = std::string(tool_version()),
                  .key = target.key,
                  .dependencies = inputs.dependencies(),
                  .warnings = report.diagnostics.list(),
                  .outline = asset.outline,
                  .rule_answers = report.rule_answers};
    // Warnings spell out paths.
    if (!inputs.portable() || !record.warnings.empty()) record.location = disk_.output();
    if (!record.warnings.empty()) record.working_folder = disk_.working_folder();

    // A streamed file has no hash until it is written. Such a file is a model, which takes its name last.
    std::optional<Outputs> streamed(std::in_place);
    const auto hash_of = [&](const OutputFile& file) {
        if (file.streamed) return streamed->stage(file.path, *file.streamed);
        return file.served ? file.served->hash : hash_content(file.bytes);
    };
    for (const OutputFile& file : asset.files) {
        const Dependency output{.path = inside(file.path), .name = file.conventions, .answer = hash_of(file)};
        const std::string spelling = disk_.absolute(file.path);
        const std::size_t read = std::erase_if(record.dependencies, [&](const Dependency& dependency) {
            return dependency.query == Query::content &&
                   (dependency.path == output.path || dependency.path == spelling);
        });
        if (read != 0 && !is_material_file(file.kind) && file.kind != OutputKind::image) {
            throw Failure({Code::output_clash,
                           fmt::format("the output would replace {}, which it is made from", to_text(file.path)),
                           "choose another name or folder"});
        }
        record.outputs.push_back({output, file.kind});
    }
    Warnings of_this_run;
    if (const std::optional<Record> old = load(target.id)) {
        if (!target.force) refuse_if_inputs_are_denied(*old, record, disk_);
        inherit(*old, asset, record, of_this_run);
    }
    claim(target.id, record, report.source);
    if (is_dry_run()) return record;

    Outputs own_record;
    own_record.stage(to_path(record_path(target.id)), encode(record, disk_.output()));
    for (std::size_t i = 0; i < asset.files.size(); ++i) {
        const OutputFile& file = asset.files[i];
        if (file.streamed && is_in_place(file, record.outputs[i], target.force, disk_)) streamed.emplace();
    }
    std::vector<Outputs> outputs(asset.files.size());
    parallel_batches(
        asset.files.size(), [&](std::size_t i) { return staging_cost(asset.files[i]); },
        [&](std::size_t i) {
            const OutputFile& file = asset.files[i];
            if (!file.streamed && !file.served) stage(file, record.outputs[i], target.force, outputs[i]);
        });
    if (!inputs.changed_file().empty()) return std::nullopt;
    {
        const std::lock_guard lock(mutex_);
        for (const RecordedOutput& output : record.outputs) {
            if (output.kind == OutputKind::image || output.kind == OutputKind::lone_image)
                new_images_.insert(output.file.path);
        }
    }
    own_record.commit();
    for (std::size_t i = 0; i < asset.files.size(); ++i) {
        if (const auto& served = asset.files[i].served) textures_.publish(served->key, record.outputs[i].file.path);
    }
    for (Outputs& output : outputs) output.commit();
    streamed->commit();
    report.diagnostics.merge(of_this_run);
    note_superseded(target.id, record);
    for (const RecordedOutput& output : record.outputs) report.outputs.push_back(shown(output.file.path));
    return record;
}

void OutputFolder::note_superseded(const std::string& id, const Record& record) {
    if (std::ranges::all_of(record.superseded,
                            [&](const RecordedOutput& w) { return lists(record.outputs, w.file.path); }))
        return;
    const std::lock_guard lock(mutex_);
    to_sweep_.insert(id);
}

void OutputFolder::retire(const std::string& id) {
    if (status_of(record_path(id)).kind == FileKind::absent) return;
    const std::lock_guard lock(mutex_);
    to_sweep_.insert(id);
    retired_.insert(id);
}

void OutputFolder::retire_all_but(const std::string& id, Record record, const std::string& xml) {
    if (record.version.empty()) return note_superseded(id, record);
    record.superseded.insert(record.superseded.end(), record.outputs.rbegin(), record.outputs.rend());
    record.superseded.insert(record.superseded.end(), record.retained.begin(), record.retained.end());
    record.outputs = {{{.path = xml}, OutputKind::edited_materials}};
    record.retained.clear();
    record.version.clear();
    const std::string source = source_of(record);
    // The edits may name an image of another model, which sweep() spares while a record has read it.
    std::erase_if(record.dependencies, [&](const Dependency& input) {
        return input.path != source && !(input.was_read() && is_within(disk_.real_path(input.path), disk_.output()));
    });
    write_record(id, record);
    note_superseded(id, record);
}

std::vector<std::string> OutputFolder::others_of(const std::string& project,
                                                 const std::unordered_set<std::string>& wanted) const {
    std::vector<std::string> others = ids();
    std::erase_if(others, [&](const std::string& id) {
        if (wanted.contains(id)) return true;
        // Several projects may share the folder. A project that is gone is this one, before it was moved.
        const std::string owner = load(id).value_or(Record()).project;
        if (owner.empty()) return true;
        return owner != project && !is_gone(resolved_from(disk_.output(), owner));
    });
    return others;
}

std::unordered_set<std::string> OutputFolder::unedited_outputs(std::span<const std::string> ids) {
    std::unordered_set<std::string> paths;
    for (const std::string& id : ids) {
        const Record record = load(id).value_or(Record());
        for (const auto* list : {&record.outputs, &record.superseded}) {
            for (const auto& [file, kind] : *list) {
                const Dependency now = disk_.content(file);
                if (now.is_unreadable()) Input::open(to_path(file.path)).read_all();  // Throws with the cause.
                const bool unedited = kind != OutputKind::edited_materials && now.answer == file.answer;
                if (unedited) paths.insert(disk_.real_path(file.path));
            }
        }
    }
    return paths;
}

std::vector<OutputFate> OutputFolder::sweep() {
    if (to_sweep_.empty()) return {};
    FileSet used;
    for (const std::string& id : ids()) {
        const Record record = retired_.contains(id) ? Record() : load(id).value_or(Record());
        for (const RecordedOutput& output : record.outputs) used.insert(output.file.path);
        for (const RecordedOutput& output : record.retained) used.insert(output.file.path);
        for (const RecordedOutput& output : record.superseded) {
            // A cook that failed halfway has left its old model in place.
            if (output.kind == OutputKind::image && !to_sweep_.contains(id)) used.insert(output.file.path);
        }
        for (const Dependency& dependency : record.dependencies) {
            if (dependency.was_read()) used.insert(disk_.real_path(dependency.path));
        }
    }

    std::vector<OutputFate> removed;
    std::string reason;
    // Returns whether nothing is left to do about the file.
    const auto remove_output = [&](const RecordedOutput& output) {
        const auto& [file, kind] = output;
        const bool is_ours = kind != OutputKind::edited_materials && is_within(file.path, disk_.output());
        if (!is_ours || used.contains(file.path)) return true;
        if (const Dependency now = disk_.content(file); now.answer != file.answer) return !now.is_unreadable();
        if (is_dry_run()) {
            if (unremoved_.insert(file.path).second) removed.push_back({shown(file.path), reason});
            return true;
        }
        std::error_code error;
        if (!remove(to_path(file.path), error)) return false;
        if (kind == OutputKind::materials) remove(to_path(base_path(file.path)), error);
        removed.push_back({shown(file.path), reason});
        std::string folder(folder_of(file.path));
        while (folder != disk_.output() && !is_link(folder) && remove(to_path(folder), error)) {
            folder = std::string(folder_of(folder));
        }
        return true;
    };

    // Images go last, and stay while a model that names them cannot be deleted, as one that a game has open.
    const auto is_image = [](const RecordedOutput& output) { return output.kind == OutputKind::image; };
    std::map<std::string, std::vector<RecordedOutput>> left;
    for (const std::string& id : std::exchange(to_sweep_, {})) {
        const Record record = load(id).value_or(Record());
        const std::string source = source_of(record);
        reason = source.empty() ? "its source is gone"
                                : relative_to(disk_.working_folder(), source) +
                                      (is_gone(source) ? " is gone" : " is no longer cooked to this file");
        std::vector<RecordedOutput>& files = left[id] = record.superseded;
        if (retired_.contains(id)) {
            files.insert(files.end(), record.outputs.rbegin(), record.outputs.rend());
            files.insert(files.end(), record.retained.begin(), record.retained.end());
        }
        std::erase_if(files, [&](const RecordedOutput& output) { return !is_image(output) && remove_output(output); });
        if (std::ranges::all_of(files, is_image)) continue;
        for (const RecordedOutput& output : files) {
            if (is_image(output)) used.insert(output.file.path);
        }
    }
    reason = "no cooked model uses it any more";
    for (auto& [id, files] : left) {
        if (std::ranges::all_of(files, is_image)) std::erase_if(files, remove_output);
        if (!files.empty() || is_dry_run()) continue;  // The record stays as it is, so the next run tries again.
        if (std::error_code error; retired_.contains(id)) {
            remove(to_path(record_path(id)), error);
        } else if (std::optional<Record> record = load(id)) {
            record->superseded.clear();
            save(id, *record);
        }
    }
    return removed;
}

}  // namespace kiln::offline
