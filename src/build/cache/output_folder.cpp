// The records, and whether they still hold.
#include "cache/output_folder.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "cook/image_settings.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

constexpr std::string_view record_extension = ".record";

std::string changed_option(std::string_view old, std::string_view now) {
    const auto at = static_cast<std::size_t>(std::ranges::mismatch(old, now).in2 - now.begin());
    const std::string_view line = now.substr(now.substr(0, at).rfind('\n') + 1);
    return fmt::format("the option {} changed", line.substr(0, line.find('=')));
}

std::string what_changed(const Dependency& dependency, std::uint64_t answer, const std::string& path) {
    if (dependency.query == Query::real_path) return path + " leads somewhere else";
    if (dependency.query == Query::project) return "the project of " + path + " changed";
    if (dependency.query != Query::content && !dependency.name.empty())
        return fmt::format("a search for {} in {} finds other files", dependency.name, path);
    constexpr auto absent = static_cast<std::uint64_t>(FileKind::absent);
    return path + (answer == absent ? " is gone" : dependency.answer == absent ? " has appeared" : " changed");
}

/// Returns "-HASH.EXT" of a material's image, or an empty string for any other path.
std::string ending_of(const std::string& path) {
    const std::size_t folder = path.rfind("textures/");
    return folder != std::string::npos && is_cooked_image_path(path.substr(folder)) ? path.substr(path.rfind('-')) : "";
}

}  // namespace

bool is_gone(const std::string& path) {
    const FileStatus status = status_of(path);
    return status.kind == FileKind::absent && !status.error && !is_link(path);
}

OutputFolder::OutputFolder(const std::filesystem::path& path)
    : path_(path),
      lock_(path.empty() ? "." : path, ".kiln/lock"),
      disk_(path.empty() ? "." : path, [this](const std::string& file) { return holds_image(file); }) {}

std::string OutputFolder::spelled(const std::filesystem::path& path) const {
    return relative_to(disk_.output(), disk_.absolute(path));
}

std::string OutputFolder::id_of(const std::filesystem::path& source, const std::filesystem::path& output,
                                std::string_view name) {
    const std::string real = disk_.in_real_folder(disk_.absolute(source));
    const std::string stem = joined(disk_.real_folder(disk_.absolute(output)), name);
    return fmt::format("{:016x}",
                       hash_bytes(relative_to(disk_.output(), real) + '\0' + relative_to(disk_.output(), stem)));
}

std::string OutputFolder::record_path(std::string_view id) const {
    return fmt::format("{}/.kiln/{}{}", disk_.output(), id, record_extension);
}

std::string OutputFolder::base_path(const std::string& xml) const {
    return fmt::format("{}/.kiln/{:016x}.base", disk_.output(), hash_bytes(relative_to(disk_.output(), xml)));
}

std::string OutputFolder::inside(const std::filesystem::path& path) const {
    const auto normal = [this](const std::filesystem::path& any) { return normal_path(to_path(disk_.absolute(any))); };
    return joined(disk_.output(), to_text(normal(path).lexically_relative(normal(path_))));
}

std::filesystem::path OutputFolder::shown(const std::string& path) const {
    return to_path(joined(to_text(path_), relative_to(disk_.output(), path)));
}

std::vector<std::string> OutputFolder::ids() const {
    std::vector<std::string> ids;
    for (const FolderEntry& entry : list_folder(disk_.output() + "/.kiln")) {
        if (entry.name.ends_with(record_extension)) ids.push_back(entry.name.substr(0, entry.name.find('.')));
    }
    return ids;
}

std::optional<Record> OutputFolder::load(const std::string& id) const {
    return decode_record(read_if_there(record_path(id)), disk_.output());
}

std::optional<MaterialBase> OutputFolder::load_base(const std::filesystem::path& xml) const {
    return decode_base(read_if_there(base_path(inside(xml))));
}

std::string OutputFolder::source_of(const Record& record) const {
    constexpr std::string_view name = "\nsource=";
    const std::size_t start = record.key.find(name);
    if (start == std::string::npos) return {};
    const std::string_view rest = std::string_view(record.key).substr(start + name.size());
    return resolved_from(disk_.output(), rest.substr(0, std::min(rest.find("\noutput="), rest.size() - 1)));
}

void OutputFolder::copy_material_file(const std::string& from, const std::string& to, std::string_view text) const {
    Outputs outputs;
    const std::string base = read_if_there(base_path(from));
    if (!base.empty()) outputs.stage(to_path(base_path(to)), base, Durable::yes);
    outputs.stage(shown(to), text, Durable::yes);
    outputs.commit();
}

bool OutputFolder::remove_material_file(const std::string& xml) const {
    std::error_code error;
    if (!remove(to_path(xml), error)) return false;
    remove(to_path(base_path(xml)), error);
    return true;
}

void OutputFolder::save(const std::string& id, const Record& record) const {
    try {
        replace_file(to_path(record_path(id)), encode(record, disk_.output()));
    } catch (const Failure&) {
        // The record that is there is still true. This one would only have saved the next run some time.
    }
}

bool OutputFolder::holds_image(const std::string& path) {
    const std::lock_guard lock(mutex_);
    if (!images_) {
        std::unordered_map<std::string, std::uint64_t> images;
        for (const std::string& id : ids()) {
            const Record record = load(id).value_or(Record());
            for (const auto* list : {&record.outputs, &record.retained, &record.superseded}) {
                for (const RecordedOutput& output : *list) {
                    if (output.kind != OutputKind::image && output.kind != OutputKind::lone_image) continue;
                    std::uint64_t& hash = images[output.file.path];
                    if (list == &record.outputs && record.version == tool_version()) hash = output.file.answer;
                }
            }
        }
        for (const auto& [image, hash] : images) {
            if (hash != 0 && !ending_of(image).empty()) images_by_ending_.emplace(ending_of(image), image);
        }
        images_ = std::move(images);
    }
    return images_->contains(path) || new_images_.contains(path);
}

bool OutputFolder::is_foreign_image(const std::filesystem::path& path) {
    return known_status_of(disk_.absolute(path)).kind == FileKind::file && !holds_image(inside(path));
}

/// Returns the bytes of an undamaged texture with this key that this version of kiln wrote: at `path`, or under the
/// name of another image with the same content. Returns none if there is no such file.
Buffer<char> OutputFolder::earlier_texture(const std::string& path, std::uint64_t key) {
    holds_image(path);  // Loads the two tables, which do not change afterwards.
    std::vector<std::string> paths{path};
    for (auto [other, end] = images_by_ending_.equal_range(ending_of(path)); other != end; ++other) {
        if (other->second != path) paths.push_back(other->second);
    }
    for (const std::string& candidate : paths) {
        const auto recorded = images_.value().find(candidate);
        if (recorded == images_.value().end() || recorded->second == 0) continue;
        if (status_of(candidate).kind != FileKind::file) continue;
        Buffer<char> bytes = Input::open(to_path(candidate)).read_all();
        if (hash_content(bytes) == recorded->second && describe_image(bytes).value_or(ImageInfo()).key == key)
            return bytes;
    }
    return {};
}

ServedTexture OutputFolder::serve_texture(const TextureRequest& request, const std::filesystem::path& path,
                                          bool force) {
    const std::string file = inside(path);
    return textures_.serve(request, {file, path, force}, [&] { return earlier_texture(file, request.key); });
}

std::string OutputFolder::check(const Target& target, Record& record, Report& report) {
    if (record.version != tool_version()) return "kiln itself changed";
    if (record.key != target.key) return changed_option(record.key, target.key);
    for (const RuleAnswer& answer : record.rule_answers) {
        if (is_outdated(answer, target.rules))
            return fmt::format("the [[{}]] rules for {} changed", answer.kind.substr(0, answer.kind.find(' ')),
                               answer.name.empty() ? "it" : answer.name);
    }
    if (!record.location.empty() && record.location != disk_.output()) return "the project has moved";

    bool renewed = !target.project.empty() && std::exchange(record.project, target.project) != target.project;
    const auto ask_again = [&](Dependency& dependency) {
        if (dependency.query != Query::content) return disk_.answer(dependency.query, dependency.path, dependency.name);
        const Dependency now = disk_.content(dependency);
        if (now.answer == dependency.answer && now.stamp != dependency.stamp && now.stamp != Stamp()) {
            dependency.stamp = now.stamp;
            renewed = true;
        }
        return now.answer;
    };
    const auto why = [&](const Dependency& dependency, std::uint64_t answer) {
        return what_changed(dependency, answer, relative_to(disk_.working_folder(), dependency.path));
    };
    for (Dependency& dependency : record.dependencies) {
        if (const std::uint64_t answer = ask_again(dependency); answer != dependency.answer)
            return why(dependency, answer);
    }
    for (RecordedOutput& output : record.outputs) {
        if (const std::uint64_t answer = ask_again(output.file); answer != output.file.answer) {
            return "the output " + why(output.file, answer);
        }
    }
    if (renewed) save(target.id, record);
    note_superseded(target.id, record);

    for (const RecordedOutput& output : record.outputs) report.outputs.push_back(shown(output.file.path));
    report.rule_answers = record.rule_answers;
    for (Diagnostic warning : record.warnings) {
        if (!warning.file.empty() && record.working_folder != disk_.working_folder()) {
            warning.file = to_text(to_path(record.working_folder) / to_path(warning.file));
        }
        report.diagnostics.add(std::move(warning));
    }
    return {};
}

}  // namespace kiln::offline
