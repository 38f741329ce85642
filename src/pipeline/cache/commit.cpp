// Writing and deleting outputs.
#include <fmt/core.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "cache/output_folder.hpp"

namespace kiln::offline {
namespace {

bool lists(std::span<const Written> files, const std::string& path) {
    return std::ranges::any_of(files, [&](const Written& other) { return other.file.path == path; });
}

bool is_material_file(Part part) {
    return part == Part::materials || part == Part::edited_materials;
}

/// Files that must stay. After a rename that changed only letter case, Windows has one file under both names.
class UsedFiles {
public:
    void insert(const std::string& path) { paths_[folded_name(path)].insert(path); }

    bool contains(const std::string& path) const {
        const auto alike = paths_.find(folded_name(path));
        return alike != paths_.end() && std::ranges::any_of(alike->second, [&](const std::string& other) {
                   std::error_code error;
                   return other == path || equivalent(to_path(other), to_path(path), error);
               });
    }

private:
    std::unordered_map<std::string, std::set<std::string>> paths_;
};

}  // namespace

void OutputFolder::claim(const std::string& id, const Record& record, const std::filesystem::path& source) {
    const std::lock_guard lock(mutex_);
    for (const Written& output : record.outputs) {
        const Claim& first =
            claims_.try_emplace(folded_name(output.file.path), Claim{id, source, output}).first->second;
        if (first.id == id || (output.part == Part::image && first.output.file.answer == output.file.answer)) continue;
        throw Failure(
            {Code::output_clash,
             fmt::format("{} is also an output of {}", to_text(shown(output.file.path)), to_text(first.source)),
             "give one of them another name"});
    }
}

void OutputFolder::inherit(const Record& old, const Product& product, Record& record) {
    if (record.project.empty()) record.project = old.project;
    for (const auto* list : {&old.outputs, &old.unasked, &old.former}) {
        for (const Written& output : *list) {
            if (output.part == Part::edited_materials) continue;
            const bool unasked = std::ranges::count(product.unasked, output.part) != 0;
            if (unasked && list != &old.former && !lists(record.outputs, output.file.path)) {
                record.unasked.push_back(output);
            } else if (!lists(record.former, output.file.path) &&
                       disk_.content(output.file).answer == output.file.answer) {
                record.former.push_back(output);
            }
        }
    }
}

void OutputFolder::stage(const Product::File& file, const Product& product, const Written& output, bool force,
                         Outputs& outputs) {
    const FileStatus status = status_of(output.file.path);
    const bool same = status.stamp.size == file.bytes.size() && disk_.content(output.file).answer == output.file.answer;
    if (!is_material_file(file.part)) {
        if (force || !same) outputs.stage(file.path, file.bytes);
        return;
    }
    const Durable durable = product.base->plain ? Durable::no : Durable::yes;
    const std::filesystem::path base_file = to_path(base_path(output.file.path));
    const std::optional<MaterialBase> old = status.kind == FileKind::absent ? std::nullopt : load_base(file.path);
    if (!same && status.kind != FileKind::absent) {
        // Until the new text is in place, neither it nor the old may look like an edit.
        MaterialBase both = *product.base;
        both.written.push_back(read_if_there(output.file.path));
        both.plain = false;
        outputs.stage(base_file, encode(both), durable);
    }
    const bool base_first = status.kind == FileKind::absent;
    if (base_first) outputs.stage(base_file, encode(*product.base), durable);
    if (!same) outputs.stage(file.path, file.bytes, durable);
    if (!base_first && (!same || old != product.base)) outputs.stage(base_file, encode(*product.base), durable);
}

std::optional<Record> OutputFolder::commit(const Target& target, const Product& product, Inputs& inputs,
                                           Report& report) {
    Record record{.project = target.project,
                  .version = std::string(tool_version()),
                  .key = target.key,
                  .has_model = product.has_model,
                  .facts = inputs.facts(),
                  .warnings = report.diagnostics.list(),
                  .outline = product.outline};
    // Warnings spell out paths.
    if (!inputs.portable() || !record.warnings.empty()) record.location = disk_.output();
    if (!record.warnings.empty()) record.working_folder = disk_.working_folder();

    for (const Product::File& file : product.files) {
        const Fact output{.path = inside(file.path), .answer = hash_content(file.bytes)};
        const std::string spelling = disk_.absolute(file.path);
        const std::size_t read = std::erase_if(record.facts, [&](const Fact& fact) {
            return fact.question == Question::content && (fact.path == output.path || fact.path == spelling);
        });
        if (read != 0 && !is_material_file(file.part) && file.part != Part::image) {
            throw Failure({Code::output_clash,
                           fmt::format("the output would replace {}, which it is made from", to_text(file.path)),
                           "choose another name or folder"});
        }
        record.outputs.push_back({output, file.part});
    }
    if (const std::optional<Record> old = load(target.id)) inherit(*old, product, record);
    claim(target.id, record, report.source);

    Outputs outputs;
    outputs.stage(to_path(record_path(target.id)), encode(record, disk_.output()));
    for (std::size_t i = 0; i < product.files.size(); ++i) {
        stage(product.files[i], product, record.outputs[i], target.force, outputs);
    }
    if (!inputs.changed_file().empty()) return std::nullopt;
    {
        const std::lock_guard lock(mutex_);
        for (const Written& output : record.outputs) {
            if (output.part == Part::image) new_images_[output.file.path] = output.file.answer;
        }
    }
    outputs.commit();
    note_former(target.id, record);
    for (const Written& output : record.outputs) report.outputs.push_back(shown(output.file.path));
    return record;
}

void OutputFolder::note_former(const std::string& id, const Record& record) {
    if (std::ranges::all_of(record.former, [&](const Written& w) { return lists(record.outputs, w.file.path); }))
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

std::vector<std::string> OutputFolder::others_of(const std::string& project,
                                                 const std::unordered_set<std::string>& wanted) const {
    std::vector<std::string> others = ids();
    std::erase_if(others, [&](const std::string& id) {
        if (wanted.contains(id)) return true;
        // Several projects may share the folder. One that is not there any more is this one, before it was moved.
        const std::string owner = load(id).value_or(Record()).project;
        if (owner.empty()) return true;
        return owner != project && status_of(resolved_from(disk_.output(), owner)).kind != FileKind::absent;
    });
    return others;
}

std::unordered_set<std::string> OutputFolder::unedited_outputs(std::span<const std::string> ids) {
    std::unordered_set<std::string> paths;
    for (const std::string& id : ids) {
        const Record record = load(id).value_or(Record());
        for (const auto* list : {&record.outputs, &record.former}) {
            for (const auto& [file, part] : *list) {
                const bool unedited = part != Part::edited_materials && disk_.content(file).answer == file.answer;
                if (unedited) paths.insert(disk_.real_path(file.path));
            }
        }
    }
    return paths;
}

std::vector<std::filesystem::path> OutputFolder::sweep() {
    if (to_sweep_.empty()) return {};
    UsedFiles used;
    for (const std::string& id : ids()) {
        const Record record = retired_.contains(id) ? Record() : load(id).value_or(Record());
        for (const Written& output : record.outputs) used.insert(output.file.path);
        for (const Written& output : record.unasked) used.insert(output.file.path);
        for (const Written& output : record.former) {
            // A cook that failed halfway has left its old model in place.
            if (output.part == Part::image && !to_sweep_.contains(id)) used.insert(output.file.path);
        }
        for (const Fact& fact : record.facts) {
            if (fact.question == Question::content) used.insert(disk_.real_path(fact.path));
        }
    }

    std::vector<std::filesystem::path> removed;
    // Returns whether nothing is left to do about the file.
    const auto remove_output = [&](const Written& output) {
        const auto& [file, part] = output;
        const bool is_ours = part != Part::edited_materials && is_within(file.path, disk_.output());
        if (!is_ours || used.contains(file.path) || disk_.content(file).answer != file.answer) return true;
        std::error_code error;
        if (!remove(to_path(file.path), error)) return false;
        if (part == Part::materials) remove(to_path(base_path(file.path)), error);
        removed.push_back(shown(file.path));
        std::string folder(folder_of(file.path));
        while (folder != disk_.output() && !is_link(folder) && remove(to_path(folder), error)) {
            folder = std::string(folder_of(folder));
        }
        return true;
    };

    // Images go last, and stay while a model that names them cannot be deleted, as one that a game has open.
    const auto is_image = [](const Written& output) { return output.part == Part::image; };
    std::map<std::string, std::vector<Written>> left;
    for (const std::string& id : std::exchange(to_sweep_, {})) {
        const Record record = load(id).value_or(Record());
        std::vector<Written>& files = left[id] = record.former;
        if (retired_.contains(id)) {
            files.insert(files.end(), record.outputs.rbegin(), record.outputs.rend());
            files.insert(files.end(), record.unasked.begin(), record.unasked.end());
        }
        std::erase_if(files, [&](const Written& output) { return !is_image(output) && remove_output(output); });
        if (std::ranges::all_of(files, is_image)) continue;
        for (const Written& output : files) {
            if (is_image(output)) used.insert(output.file.path);
        }
    }
    for (auto& [id, files] : left) {
        if (std::ranges::all_of(files, is_image)) std::erase_if(files, remove_output);
        if (!files.empty()) continue;  // The record stays as it is, so the next run tries again.
        if (std::error_code error; retired_.contains(id)) {
            remove(to_path(record_path(id)), error);
        } else if (std::optional<Record> record = load(id)) {
            record->former.clear();
            save(id, *record);
        }
    }
    return removed;
}

}  // namespace kiln::offline
