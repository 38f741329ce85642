// The folders of the two courses.
#include <fmt/core.h>

#include <array>

#include "classic.hpp"
#include "pipeline/commands.hpp"
#include "read_source.hpp"
#include "texture/source_path.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

struct Scheme {
    Course course;
    std::string_view assets, models, textures;
};

constexpr std::array schemes{Scheme{Course::a, "Resources/Assets", "Resources/Models", "Resources/Textures"},
                             Scheme{Course::b, "_Assets", "_Models", "_Textures"}};

const Scheme& scheme_of(Course course) {
    return schemes.at(static_cast<std::size_t>(course));
}

/// In the letter case that it has on disk, as far as it exists: these projects come from Windows.
fs::path folder_in(fs::path folder, std::string_view relative) {
    for (const std::string& part : path_parts(relative)) {
        fs::path found = to_path(part);
        std::error_code error;
        if (!fs::exists(folder / found, error)) {
            for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", error)) {
                if (to_lower(to_text(entry.path().filename())) == to_lower(part)) found = entry.path().filename();
            }
        }
        folder /= found;
    }
    return folder;
}

/// A folder is `project`/(a scheme's folder)/`inside`.
struct Spot {
    Course course;
    fs::path project;
    std::string inside;
};

std::optional<Spot> locate(const fs::path& folder, std::string_view Scheme::*kind) {
    const fs::path whole = normal_path(absolute_path(folder / ".")).parent_path();
    fs::path up = ".";
    for (fs::path at = whole; at.has_relative_path(); at = at.parent_path(), up /= "..") {
        for (const Scheme& scheme : schemes) {
            if (!to_lower(to_text(at)).ends_with("/" + to_lower(scheme.*kind))) continue;
            const fs::path project = normal_path(folder / up / (scheme.course == Course::a ? "../.." : ".."));
            return Spot{scheme.course, project == "." ? "" : project, to_text(whole.lexically_relative(at))};
        }
    }
    return std::nullopt;
}

void place_in(Job& job, Course course, const fs::path& project, const std::string& inside) {
    job.options.classic.course = course;
    job.options.output = folder_in(project, fmt::format("{}/{}", scheme_of(course).models, inside));
    job.options.classic.material_output = folder_in(project, fmt::format("{}/{}", scheme_of(course).textures, inside));
}

/// The folders of sources in or around a folder that the user named.
std::vector<fs::path> asset_folders(const fs::path& folder, std::optional<Course> course) {
    std::vector<fs::path> found;
    for (const std::string_view relative : {schemes[0].assets, std::string_view("Assets"), schemes[1].assets}) {
        const fs::path assets = folder_in(folder, relative);
        const std::optional<Spot> spot = locate(assets, &Scheme::assets);
        if (std::error_code error; fs::is_directory(assets, error) && spot && spot->inside == ".") {
            found.push_back(assets);
        }
    }
    if (found.empty() && (course || locate(folder, &Scheme::assets))) found.push_back(folder);
    return found;
}

/// Never a .mesh or .clip, which is what we write.
std::vector<fs::path> sources_under(const fs::path& folder) {
    std::vector<fs::path> sources;
    std::error_code error;
    for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error), end;
         !error && at != end; at.increment(error)) {
        if (to_text(at->path().filename()).starts_with('.')) {
            at.disable_recursion_pending();
        } else if (std::error_code ignored; is_usual_source(*at) && !at->is_directory(ignored)) {
            sources.push_back(normal_path(at->path()));
        }
    }
    std::ranges::sort(sources);
    return sources;
}

void add_folder(const fs::path& folder, const ConvertOptions& options, std::vector<Job>& jobs) {
    const std::size_t before = jobs.size();
    const std::vector<fs::path> folders = asset_folders(folder, options.classic.course);
    for (const fs::path& assets : folders) {
        const std::optional<Spot> spot = locate(assets, &Scheme::assets);
        ConvertOptions own = options;
        if (!own.classic.course) own.classic.course = spot->course;
        for (const fs::path& source : sources_under(assets)) {
            Job& job = jobs.emplace_back(place_job(source, own));
            if (spot || job.fault) continue;
            const fs::path inside = (source.parent_path() / ".").lexically_relative(normal_path(assets));
            place_in(job, *own.classic.course, options.output, to_text(inside));
        }
    }
    if (jobs.size() != before) return;
    jobs.push_back({folder, options,
                    folders.empty() ? Diagnostic{Code::nothing_to_cook, "the folder has no Resources/Assets or _Assets",
                                                 "name a course project, or give --course and -o"}
                                    : Diagnostic{Code::nothing_to_cook, "the folder holds no sources"}});
}

}  // namespace

std::optional<fs::path> course_texture_folder(const fs::path& mesh) {
    if (!is_classic_mesh(mesh)) return std::nullopt;
    const std::optional<Spot> spot = locate(mesh.parent_path(), &Scheme::models);
    if (!spot) return std::nullopt;
    return folder_in(spot->project, fmt::format("{}/{}", scheme_of(spot->course).textures, spot->inside));
}

fs::path classic_material_path(const std::string& stem, const ConvertOptions& options) {
    const Course usual = options.cook.format == Format::classic ? Course::a : Course::b;
    const bool is_xml = options.classic.course.value_or(usual) == Course::a;
    return options.classic.material_output / to_path(stem + (is_xml ? ".xml" : ".material"));
}

std::string format_conflict(const ConvertOptions& options) {
    const CookOptions& cook = options.cook;
    if (cook.format == Format::native) {
        const ClassicOptions& given = options.classic;
        const ClassicOptions usual;
        const bool used = given.course || given.max_bones != usual.max_bones || given.max_frames != usual.max_frames;
        return used ? "--course, --max-bones and --max-frames need --format classic or classic-parts" : "";
    }
    if (cook.space.value_or(Space::d3d) != Space::d3d) return "--space: classic files are always d3d";
    if (cook.influences > 4) return "--influences: a classic vertex holds 4";
    if (cook.vertex && cook.vertex->kind != VertexSpec::Kind::full) return "--vertex: a classic vertex is fixed";
    if (cook.lods.value_or(0) > 0) return "--lods: classic files have no levels of detail";
    if (cook.meshlets) return "--meshlets: classic files have none";
    if (cook.compress.value_or(false)) return "--compress: classic engines read only plain files";
    if (cook.textures == Textures::dds) return "--textures: classic engines cannot read two-channel normal maps";
    if (options.bone_texture) return "--bone-texture: classic engines bake their own when they load a clip";
    if (cook.root_motion == RootMotion::extract) {
        return "--root-motion: a classic clip has no place for extracted motion; use keep or in-place";
    }
    return {};
}

Job place_job(const fs::path& source, const ConvertOptions& options) {
    Job job{source, options};
    if (options.cook.format == Format::native) {
        if (is_native(source)) job.fault = {Code::unknown_format, "this file is cooked already", "name its source"};
        return job;
    }
    // A .kmesh does not say what unit its source had, which is the unit of the .mesh that the engine loads.
    if (is_native(options.cook.skeleton) && !is_native(source)) {
        job.fault = {Code::skeleton_mismatch, "for classic output, --skeleton takes the model that the engine loads",
                     "name the character's .mesh or its source"};
    }
    const std::string stem = to_text(source.stem());
    if (const std::string half = stem.substr(0, stem.size() / 2); is_native(source) && stem == half + "@" + half) {
        if (options.name.empty()) job.options.name = half;  // Run@Run.kclip came from a file called Run.
    }
    job.options.classic.material_output = options.output;
    if (options.classic.course || options.output.empty()) {
        const std::optional<Spot> spot = locate(source.parent_path(), &Scheme::assets);
        if (!spot && options.output.empty()) {
            job.fault = {Code::unwritable, "it is not under Resources/Assets or _Assets, so its outputs have no place",
                         "give them a folder with -o"};
            return job;
        }
        place_in(job, options.classic.course ? *options.classic.course : spot->course,
                 options.output.empty() ? spot->project : options.output, spot ? spot->inside : "");
    }
    const fs::path twin = job.options.output / to_path(options.name.empty() ? stem : options.name);
    for (const char* extension : {".mesh", ".clip"}) {
        if (std::error_code error; !fs::equivalent(source, fs::path(twin) += extension, error)) continue;
        job.fault = {Code::output_clash, "the output would replace this file", "choose another folder with -o"};
    }
    return job;
}

std::vector<Job> plan_jobs(std::span<const fs::path> sources, const ConvertOptions& options) {
    std::vector<Job> jobs;
    for (const fs::path& source : sources) {
        if (std::error_code error; options.cook.format != Format::native && fs::is_directory(source, error)) {
            add_folder(source, options, jobs);
        } else {
            jobs.push_back(place_job(source, options));
        }
    }
    return jobs;
}

}  // namespace kiln::offline
