#include <fmt/core.h>

#include <algorithm>

#include "base/paths.hpp"
#include "formats/formats.hpp"
#include "inputs/confinement.hpp"
#include "pack/steps.hpp"
#include "shared/entry_names.hpp"

namespace kiln::offline {
namespace {

/// Records, temporary files and version control's own files start with a dot. Windows hides its own by an attribute,
/// which a copy loses.
bool is_hidden_entry(std::string_view name) {
    return name.starts_with('.') || format::compare_entry_names(name, "Thumbs.db") == 0 ||
           format::compare_entry_names(name, "desktop.ini") == 0;
}

class LooseFileSearch {
public:
    LooseFileSearch(const PackOptions& options, Warnings& warnings) : options_(options), warnings_(warnings) {
        for (const std::filesystem::path& folder : options.folders) real_roots_.push_back(real(to_text(folder)));
    }

    void add_root(const std::string& root) {
        if (known_status_of(root).kind != FileKind::folder) {
            throw Failure({Code::unreadable, "there is no such folder", "name the output folder of a build", {}, root});
        }
        const std::size_t first = found_.files.size();
        for (std::vector<std::string> folders{""}; !folders.empty();) {
            const std::string inside = std::move(folders.back());
            folders.pop_back();
            for (const FolderEntry& entry : list_folder(joined(root, inside))) {
                if (entry.name == ".kiln") found_.output_folders.push_back(joined(root, inside));
                if (is_hidden_entry(entry.name)) continue;
                std::string name = joined(inside, entry.name);
                if (entry.kind == FileKind::folder) {
                    folders.push_back(std::move(name));
                } else {
                    add_file({name, joined(root, name)});
                }
            }
        }
        check_links(real(root), std::span(found_.files).subspan(first));
    }

    FoundFiles finish() {
        std::ranges::stable_sort(found_.files, [](const LooseFile& a, const LooseFile& b) {
            const int order = format::compare_entry_names(a.name, b.name);
            return order != 0 ? order < 0 : a.name < b.name;
        });
        return std::move(found_);
    }

private:
    std::string real(const std::string& path) { return disk_.real_path(disk_.absolute(to_path(path))); }

    /// Whether every file is a link to the same place in one other tree, as in Bazel's sandbox.
    bool is_mirror(const std::string& real_root, std::span<const LooseFile> files) {
        const std::string first = real(files[0].path);
        if (!first.ends_with('/' + files[0].name)) return false;
        const std::string tree = first.substr(0, first.size() - files[0].name.size());
        return !is_within(real_root, tree) &&
               std::ranges::all_of(files, [&](const LooseFile& file) { return real(file.path) == tree + file.name; });
    }

    /// Keeps a link in a downloaded folder from having a private file shipped.
    void check_links(const std::string& real_root, std::span<const LooseFile> files) {
        const auto stray = std::ranges::find_if(files, [&](const LooseFile& file) {
            if (!is_link(file.path)) return false;
            const std::string target = real(file.path);
            return !is_in_plain_sight(target, real_roots_) && !is_annexed(joined(real_root, file.name), target);
        });
        if (stray == files.end() || is_mirror(real_root, files)) return;
        throw Failure({Code::unreadable,
                       fmt::format("the link leads to {}, which is not among the packed files", real(stray->path)),
                       "put a copy in its place, or pack that folder too",
                       {},
                       stray->path});
    }

    void add_file(LooseFile file) {
        const std::string extension = extension_of(to_path(printable(file.name)));
        if (extension == ".kpak") return;
        const FileStatus status = known_status_of(file.path);
        if (status.kind == FileKind::absent) {
            throw Failure({Code::unreadable, "the link leads nowhere", "mend it or delete it", {}, file.path});
        }
        if (status.kind != FileKind::file) {
            skip(file, status.kind == FileKind::folder ? "a link to a folder is not followed" : "it is not a file");
        } else if (extension == ".xml") {
            if (!is_material_xml(file)) skip(file, "a pack holds no XML");
        } else if (file.name.ends_with('~') || extension == ".bak" || extension == ".orig") {
            skip(file, "it is a backup");
        } else if (file.name == "kiln.toml") {
            refuse_sources(file, "this folder is a project");
        } else if (source_formats().of(to_path("any" + extension)).discovery == SourceFormat::Discovery::always) {
            refuse_sources(file, "this is a source, and a pack would ship the artists' other files around it");
        } else if (!is_utf8(file.name) || !format::is_entry_name(file.name)) {
            throw Failure({Code::name_unportable,
                           "a name in a pack must be UTF-8, with no backslash, drive or control character",
                           "rename it",
                           {},
                           file.path});
        } else if (!is_output(file)) {
            file.size = status.stamp.size;
            found_.files.push_back(std::move(file));
        }
    }

    [[noreturn]] static void refuse_sources(const LooseFile& file, const char* cause) {
        throw Failure(
            {Code::nothing_to_cook, cause, "cook into a folder of its own, and pack that folder", {}, file.path});
    }

    static bool is_material_xml(const LooseFile& file) {
        return Input::open(to_path(file.path)).head(1024).find("<Materials") != std::string::npos;
    }

    bool is_output(const LooseFile& file) const {
        std::error_code absent;
        return extension_of(options_.output) != ".kpak" && equivalent(to_path(file.path), options_.output, absent);
    }

    void skip(const LooseFile& file, const char* cause) {
        warnings_.add({Code::skipped, fmt::format("left out: {}", cause), "", {}, file.path});
    }

    const PackOptions& options_;
    Warnings& warnings_;
    Disk disk_;
    std::vector<std::string> real_roots_;
    FoundFiles found_;
};

}  // namespace

FoundFiles find_loose_files(const PackOptions& options, Warnings& warnings) {
    LooseFileSearch search(options, warnings);
    for (const std::filesystem::path& folder : options.folders) search.add_root(to_text(folder));
    FoundFiles found = search.finish();
    if (found.files.empty()) {
        throw Failure({Code::nothing_to_cook,
                       "there is no file to pack",
                       "name the output folder of a build",
                       {},
                       options.folders.size() == 1 ? to_text(options.folders[0]) : ""});
    }
    return found;
}

}  // namespace kiln::offline
