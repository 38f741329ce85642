#include "moved_edits.hpp"

#include <fmt/core.h>

#include "material/edit_file.hpp"

namespace kiln::offline {

bool MovedEdits::is_used(const std::string& xml) {
    if (!used_) {
        used_.emplace();
        for (const Job& job : jobs_) used_->insert(folder_.inside(job.plan.material_file));
    }
    return used_->contains(xml);
}

/// A file that cannot be read or parsed may hold edits too.
bool MovedEdits::may_hold_edits(const std::string& xml) const {
    bool edited = !is_gone(xml) && !folder_.would_be_removed(xml);
    attempt(to_path(xml), [&](Report&) {
        if (edited) edited = holds_edits({xml, read_if_there(xml), folder_.load_base(folder_.shown(xml))});
    });
    return edited;
}

std::string MovedEdits::abandoned_file(const Record& record) {
    for (const auto* list : {&record.outputs, &record.retained}) {
        for (const auto& [file, kind] : *list) {
            if (!is_material_file(kind) || is_used(file.path)) continue;
            const bool is_plain = kind == OutputKind::materials && folder_.disk().content(file).answer == file.answer;
            if (!is_plain && may_hold_edits(file.path)) return file.path;
        }
    }
    return {};
}

Diagnostic MovedEdits::unused_edits(const std::string& xml) const {
    return {Code::edits_unused,
            "this file holds edits, but no source is cooked to it any more",
            "if its source was renamed, move this file over the new material file; otherwise delete it",
            {},
            to_text(folder_.shown(xml))};
}

void MovedEdits::add_former(const std::string& id, const Record& record) {
    Former former{.id = id, .source = folder_.source_of(record), .xml = abandoned_file(record)};
    for (const Dependency& dependency : record.dependencies) {
        if (dependency.was_read() && dependency.path == former.source) former.source_hash = dependency.answer;
    }
    formers_->push_back(std::move(former));
}

const Dependency& MovedEdits::source_of(const Task& task) {
    const auto [source, is_new] = sources_.try_emplace(&task);
    if (is_new) source->second = folder_.disk().content({.path = folder_.disk().absolute(task.report.source)});
    return source->second;
}

/// Prefers the same source, then the same content under the same file name, then the same content. A tie has no heir.
Task* MovedEdits::heir_of(const Former& former) {
    const auto likeness = [&](const Former& old, const Task& task) {
        const Dependency& source = source_of(task);
        if (source.path == old.source) return 3;
        if (source.answer != old.source_hash) return 0;
        return to_path(source.path).filename() == to_path(old.source).filename() ? 2 : 1;
    };
    std::multimap<int, Task*, std::greater<>> ranked;
    for (Task* task : new_tasks_) {
        if (const int rank = likeness(former, *task); rank != 0) ranked.emplace(rank, task);
    }
    if (ranked.empty() || ranked.count(ranked.begin()->first) > 1) return nullptr;
    const auto is_rival = [&](const Former& other) {
        return other.source != former.source && likeness(other, *ranked.begin()->second) >= ranked.begin()->first;
    };
    return std::ranges::any_of(formers_.value(), is_rival) ? nullptr : ranked.begin()->second;
}

void MovedEdits::hand_over(Former& former, const Task& heir) {
    const Job& job = job_of(heir);
    const std::string xml = folder_.inside(job.plan.material_file);
    former.text = read_if_there(former.xml);
    std::string text = former.text;
    // The cook reports a file that does not parse.
    attempt_optional(to_path(former.xml), [&](Report&) {
        text =
            relocated({former.xml, text, folder_.load_base(folder_.shown(former.xml)), job.plan.cook.import.encoding},
                      relative_to(folder_of(xml), folder_of(former.xml)));
    });
    // The copy may be left from a run whose cook failed.
    if (is_gone(xml)) {
        folder_.copy_material_file(former.xml, xml, text);
    } else if (read_if_there(xml) != text) {
        return;
    }
    former.heir = &heir;
}

void MovedEdits::adopt(std::span<Task* const> stale, const std::function<std::vector<std::string>()>& former_ids) {
    std::vector<std::pair<std::string, Record>> own;
    for (Task* task : stale) {
        if (!task->options->materials || task->options->reset_materials || job_of(*task).plan.is_image) continue;
        std::optional<Record> record = task->has_old_record ? folder_.load(task->target.id) : std::nullopt;
        if (record && abandoned_file(*record).empty()) continue;
        new_tasks_.push_back(task);
        if (record) own.emplace_back(task->target.id, std::move(*record));
    }
    if (new_tasks_.empty()) return;
    if (!formers_) {
        formers_.emplace();
        for (const std::string& id : former_ids()) add_former(id, folder_.load(id).value_or(Record()));
    }
    for (const auto& [id, record] : own) add_former(id, record);
    for (Former& former : *formers_) {
        Task* heir = former.xml.empty() || former.heir ? nullptr : heir_of(former);
        if (heir) continue_attempt(heir->report, [&](Report&) { hand_over(former, *heir); });
    }
}

void MovedEdits::remove_adopted(std::vector<OutputFate>& removed) {
    for (const Former& former : formers_.value_or(std::vector<Former>())) {
        const bool is_done = former.heir && !former.heir->report.failed && read_if_there(former.xml) == former.text;
        if (is_done && folder_.remove_material_file(former.xml))
            removed.push_back(
                {folder_.shown(former.xml), "its edits move to " + to_text(job_of(*former.heir).plan.material_file)});
    }
}

void MovedEdits::warn_of_unrecorded(Warnings& warnings) {
    if (new_tasks_.empty()) return;
    std::set<std::string> extensions, found;
    for (const Task* task : new_tasks_) extensions.insert(to_text(job_of(*task).plan.material_file.extension()));
    // A source may have come from any folder. One with records of its own holds another project's outputs.
    for (std::vector<std::string> folders{folder_.disk().output()}; !folders.empty();) {
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        for (const FolderEntry& entry : list_folder(folder)) {
            const std::string path = joined(folder, entry.name);
            if (entry.kind == FileKind::folder) {
                if (!entry.name.starts_with('.') && status_of(path + "/.kiln").kind == FileKind::absent)
                    folders.push_back(path);
                continue;
            }
            const std::size_t dot = std::min(entry.name.rfind('.'), entry.name.size());
            if (!extensions.contains(entry.name.substr(dot)) || is_override_file(entry.name) || is_used(path)) continue;
            attempt(to_path(path), [&](Report& report) {
                const bool is_kilns = Input::open(report.source).head(1 << 16).find("<Cooked ") != std::string::npos;
                if (is_kilns && may_hold_edits(path)) found.insert(path);
            });
        }
    }
    for (const std::string& id : found.empty() ? std::vector<std::string>() : folder_.ids()) {
        const Record record = folder_.load(id).value_or(Record());
        for (const RecordedOutput& output : record.outputs) found.erase(output.file.path);
    }
    for (const std::string& xml : found) warnings.add(unused_edits(xml));
}

void MovedEdits::warn_of_unadopted() {
    const auto cooked = std::ranges::find_if(new_tasks_, [](const Task* task) { return !task->report.failed; });
    if (cooked == new_tasks_.end()) return;
    Warnings& warnings = (*cooked)->report.diagnostics;
    for (const Former& former : formers_.value()) {
        std::optional<Record> record = folder_.load(former.id);
        if (!record || !is_gone(former.source) || (former.heir && former.heir->report.failed)) continue;
        if (!former.xml.empty() && !former.heir) warnings.add(unused_edits(former.xml));
        const std::string overrides = to_text(override_file(to_path(former.source)));
        const auto was_read = [&](const Dependency& input) { return input.was_read() && input.path == overrides; };
        const auto reads_overrides = [&](const Task& task) {
            return task.record && std::ranges::any_of(task.record->dependencies, was_read);
        };
        const bool left_overrides = std::ranges::any_of(record->dependencies, was_read) && !is_gone(overrides) &&
                                    std::ranges::none_of(tasks_, reads_overrides);
        if (left_overrides) warnings.add(unused_overrides(relative_to(folder_.disk().working_folder(), overrides)));
        if (former.xml.empty() && !left_overrides) continue;
        record->key.clear();  // Without a source, the record is no former target of a later run.
        folder_.save(former.id, *record);
    }
}

}  // namespace kiln::offline
