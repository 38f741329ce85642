#include <fmt/core.h>

#include <algorithm>

#include "base/paths.hpp"
#include "formats/formats.hpp"
#include "pack/steps.hpp"
#include "shared/entry_names.hpp"

namespace kiln::offline {
namespace {

class LooseFileSearch {
public:
    LooseFileSearch(const PackOptions& options, Warnings& warnings) : options_(options), warnings_(warnings) {}

    void add_root(const std::string& root) {
        if (known_status_of(root).kind != FileKind::folder) {
            throw Failure({Code::unreadable, "there is no such folder", "name the output folder of a build", {}, root});
        }
        for (std::vector<std::string> folders{""}; !folders.empty();) {
            const std::string inside = std::move(folders.back());
            folders.pop_back();
            for (const FolderEntry& entry : list_folder(joined(root, inside))) {
                // Records, temporary files and version control's own files are all hidden.
                if (entry.name.starts_with('.')) continue;
                std::string name = joined(inside, entry.name);
                if (entry.kind == FileKind::folder) {
                    folders.push_back(std::move(name));
                } else {
                    add_file({name, joined(root, name)});
                }
            }
        }
    }

    std::vector<LooseFile> finish() {
        std::ranges::stable_sort(files_, [](const LooseFile& a, const LooseFile& b) {
            const int order = format::compare_entry_names(a.name, b.name);
            return order != 0 ? order < 0 : a.name < b.name;
        });
        return std::move(files_);
    }

private:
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
        } else if (source_formats().of(to_path("any" + extension)).discovery == SourceFormat::Discovery::always) {
            skip(file, "it is a source, not a cooked file");
        } else if (!is_utf8(file.name) || !format::is_entry_name(file.name)) {
            throw Failure({Code::name_unportable,
                           "a name in a pack must be UTF-8, with no backslash, drive or control character",
                           "rename it",
                           {},
                           file.path});
        } else if (!is_output(file)) {
            file.size = status.stamp.size;
            files_.push_back(std::move(file));
        }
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
    std::vector<LooseFile> files_;
};

}  // namespace

std::vector<LooseFile> find_loose_files(const PackOptions& options, Warnings& warnings) {
    LooseFileSearch search(options, warnings);
    for (const std::filesystem::path& folder : options.folders) search.add_root(to_text(folder));
    std::vector<LooseFile> files = search.finish();

    // A folder of sources would pack without a fault, and ship the artists' files.
    const auto project = std::ranges::find(files, "kiln.toml", &LooseFile::name);
    if (project != files.end()) {
        throw Failure({Code::nothing_to_cook,
                       "this folder is a project",
                       "run kiln build, and pack its output folder",
                       {},
                       project->path});
    }
    if (files.empty()) {
        throw Failure({Code::nothing_to_cook,
                       "there is no file to pack",
                       "name the output folder of a build",
                       {},
                       options.folders.size() == 1 ? to_text(options.folders[0]) : ""});
    }
    return files;
}

}  // namespace kiln::offline
