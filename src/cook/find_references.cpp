#include "find_references.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/output.hpp"
#include "inputs/confinement.hpp"
#include "inputs/source_path.hpp"
#include "markers.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

std::string_view trimmed_text(const SceneNode& node, std::string_view property) {
    const SceneProperty* found = find_property(node.properties, property);
    const std::string* text = found ? std::get_if<std::string>(&found->value) : nullptr;
    if (text == nullptr) return {};
    // Windows' "Copy as path" adds quotes.
    constexpr std::string_view padding = " \t\r\n\"";
    const std::size_t first = text->find_first_not_of(padding);
    if (first == std::string::npos) return {};
    return std::string_view(*text).substr(first, text->find_last_not_of(padding) + 1 - first);
}

/// `source` also holds credits, addresses and the files of sounds.
bool names_model(std::string_view written, const SourceFormats& sources) {
    if (written.find("://") != std::string_view::npos || !is_utf8(written)) return false;
    const std::vector<std::string> parts = path_parts(written);
    return !parts.empty() &&
           (sources.is_source(to_path(parts.back())) || extension_of(to_path(parts.back())) == ".kmesh");
}

bool is_absolute(std::string_view path) {
    return path.starts_with('/') || path.starts_with('\\') || path.find(':') == 1;
}

/// A node whose `source` names a model.
struct Claim {
    std::uint32_t node;
    SourceReference reference;
};

std::vector<Claim> claims_of(const Scene& scene, const SourceFormats& sources) {
    std::vector<Claim> claims;
    for (std::uint32_t i = 0; i < scene.nodes.size(); ++i) {
        const SceneNode& node = scene.nodes[i];
        const std::string_view written = trimmed_text(node, "source");
        if (written.empty() || !names_model(written, sources)) continue;
        // Blender starts a path from the scene's folder with two slashes.
        claims.push_back({i,
                          {node.name, std::string(written.substr(written.starts_with("//") ? 2 : 0)),
                           std::string(trimmed_text(node, "source_name"))}});
    }
    return claims;
}

/// Whether each of these nodes holds a mesh or a skeleton, and the file has no mesh besides.
bool hold_everything(const Scene& scene, std::span<const Claim> claims) {
    const std::vector<SceneNode>& nodes = scene.nodes;
    std::vector<bool> is_claimed(nodes.size(), false);
    for (const Claim& claim : claims) is_claimed[claim.node] = true;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (nodes[i].parent != none && is_claimed[nodes[i].parent]) is_claimed[i] = true;
    }
    std::vector<bool> holds = find_limbs(scene);
    for (std::size_t i = 0; i < nodes.size() && scene.instances.empty(); ++i) {
        if (holds[i] && !is_claimed[i]) return false;
    }
    for (const RawInstance& instance : scene.instances) {
        bool is_held = is_claimed[instance.node];
        holds[instance.node] = true;
        // A skinned mesh often lies beside its skeleton. A hand that holds a prop is not the whole of that.
        if (!instance.skin.empty() &&
            std::ranges::all_of(instance.skin, [&](const SkinJoint& joint) { return is_claimed[joint.node]; })) {
            is_held = true;
            holds[instance.skin[0].node] = true;
        }
        if (!is_held) return false;
    }
    for (std::size_t i = nodes.size(); i-- > 0;) {
        if (nodes[i].parent != none && holds[i]) holds[nodes[i].parent] = true;
    }
    return std::ranges::all_of(claims, [&](const Claim& claim) { return holds[claim.node]; });
}

class ReferenceFinder {
public:
    ReferenceFinder(const SourceFormats& sources, const CookOptions& options, Inputs& inputs, Report& report)
        : sources_(sources),
          options_(options),
          inputs_(inputs),
          report_(report),
          folder_(report.source.parent_path()) {}

    /// Returns the path to store.
    std::string resolve(SourceReference reference, bool only_links) {
        const std::string& name = reference.name;
        if (!name.empty() && (!is_utf8(name) || safe_stem(name) != name))
            refuse_reference(reference, "but its source_name is no plain file name", "give a stem such as Rock_far");
        reference.source = locate(reference, only_links);
        const fs::path source = to_path(reference.source);
        reference.path =
            joined(to_text(source.parent_path()), (name.empty() ? to_text(source.stem()) : reference.name) + ".kmesh");
        if (only_links) return reference.path;
        if (options_.place_model) reference.path = options_.place_model(reference);
        if (listed_.emplace(reference.source, reference.name).second) report_.references.push_back(reference);
        return reference.path;
    }

    /// Whether the properties only tell where an ordinary model or clip came from.
    bool are_credits(const Scene& scene, std::span<const Claim> claims) {
        if (!hold_everything(scene, claims)) return false;
        const std::string own_stem = folded_name(to_text(report_.source.stem()));
        const auto has_own_stem = [&](const SourceReference& reference) {
            return folded_name(to_text(to_path(path_parts(reference.source).back()).stem())) == own_stem;
        };
        if (std::ranges::all_of(claims, has_own_stem, &Claim::reference)) return true;
        // A skeleton is linked only to spare its props, and must get the nodes that its own cook does.
        const bool only_links = options_.references == References::link && report_.source != options_.skeleton;
        std::set<std::string_view> tried;
        Warnings doubts;
        for (const auto& [node, reference] : claims) {
            if (!tried.insert(reference.source).second) continue;
            try {
                locate(reference, only_links);
                return false;
            } catch (const Failure& failure) {
                const Diagnostic& cause = failure.diagnostic();
                if (cause.code != Code::bad_reference) throw;
                if (scene.instances.empty() || is_absolute(reference.source) || has_own_stem(reference)) continue;
                doubts.add({cause.code, cause.message + "; the node keeps its own meshes", cause.hint});
            }
        }
        report_.diagnostics.merge(doubts);
        return true;
    }

private:
    std::string locate(const SourceReference& reference, bool only_links) {
        if (!sources_.is_source(to_path(path_parts(reference.source).back())))
            refuse_reference(reference, "which is cooked already", "name its source");
        return only_links ? as_written(reference) : find(reference);
    }

    static std::string as_written(const SourceReference& reference) {
        if (is_absolute(reference.source))
            refuse_reference(reference, "which is an absolute path", "give the path from this file's folder");
        return to_text(normal_path(to_path(fmt::format("{}", fmt::join(path_parts(reference.source), "/")))));
    }

    std::string real_folder(const fs::path& folder) { return to_text(inputs_.real_path(folder / ".")); }

    /// Returns the folders of the project being built, or else the nearest folder above the source with a kiln.toml.
    const std::vector<std::string>& project_folders() {
        if (project_folders_) return *project_folders_;
        std::vector<std::string>& folders = project_folders_.emplace(inputs_.project_folders(folder_));
        for (std::string folder = real_folder(folder_); folders.empty(); folder = std::string(folder_of(folder))) {
            if (inputs_.kind(to_path(joined(folder, "kiln.toml"))) == FileKind::file) folders.push_back(folder);
            if (folder == folder_of(folder)) break;
        }
        return folders;
    }

    bool is_allowed(const fs::path& file) {
        if (Confinement(inputs_, report_.source).allows_companion(file)) return true;
        return is_in_plain_sight(to_text(inputs_.real_path(file)), project_folders());
    }

    /// Windows finds a file in any letter case, and the stored path must not depend on the system.
    std::string respelled(const std::string& path) {
        if (to_path(path).has_root_path()) return path;
        const std::string start = real_folder(folder_);
        std::string spelled;
        for (std::string part : path_parts(path)) {
            if (part != "..") {
                const std::vector<FolderEntry> alike = inputs_.named(to_path(resolved_from(start, spelled)), part);
                if (alike.size() == 1) part = alike[0].name;
            }
            spelled += part + '/';
        }
        spelled.pop_back();
        return spelled;
    }

    /// Returns the source's path from this one's folder, as the disk spells it.
    std::string find(const SourceReference& reference) {
        std::optional<fs::path> file = follow_path(inputs_, folder_, reference.source);
        for (std::size_t i = 0; !file && i < project_folders().size(); ++i)
            file = follow_path(inputs_, to_path(project_folders()[i]), reference.source);
        if (!file) {
            refuse_reference(reference, "and there is no such file",
                             "give the path from this file's folder or from the project's; if `source` means "
                             "something else here, pass --references ignore");
        }
        if (!is_allowed(*file)) {
            refuse_reference(reference, "which lies outside this file's folder and outside the project",
                             "put a kiln.toml, which may be empty, in a folder that holds both files");
        }
        std::string path = respelled(
            relative_to(real_folder(folder_), joined(real_folder(file->parent_path()), to_text(file->filename()))));
        if (path == to_text(report_.source.filename()))
            refuse_reference(reference, "which is this very file", "remove the node's property `source`");
        return path;
    }

    const SourceFormats& sources_;
    const CookOptions& options_;
    Inputs& inputs_;
    Report& report_;
    fs::path folder_;
    std::optional<std::vector<std::string>> project_folders_;
    std::set<std::pair<std::string, std::string>> listed_;
};

}  // namespace

void find_references(Scene& scene, const SourceFormats& sources, const CookOptions& options, bool only_clips,
                     Inputs& inputs, Report& report) {
    if (options.references == References::ignore || sources.of(report.source).is_cooked) return;
    const std::vector<Claim> claims = claims_of(scene, sources);
    if (claims.empty()) return;
    ReferenceFinder finder(sources, options, inputs, report);
    if (finder.are_credits(scene, claims)) return;
    std::map<std::pair<std::string_view, std::string_view>, std::string> paths;
    for (const auto& [node, reference] : claims) {
        const auto [known, is_new] = paths.try_emplace({reference.source, reference.name});
        // A clip stores no path, so no path can be wrong for it.
        if (is_new && !only_clips) known->second = finder.resolve(reference, options.references == References::link);
        scene.references.push_back({node, known->second});
    }
}

}  // namespace kiln::offline
