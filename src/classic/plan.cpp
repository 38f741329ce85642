#include "plan.hpp"

#include <algorithm>

#include "inputs/source_path.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;
using Values = decltype(Plan::values);

std::string value_in(const Values& values, std::string_view name) {
    const auto found = values.find(name);
    return found == values.end() ? std::string() : found->second;
}

std::optional<Course> course_in(const Values& values) {
    const std::string word = value_in(values, "course");
    return word.empty() ? std::nullopt : std::optional(word == "a" ? Course::a : Course::b);
}

std::size_t count_in(const Values& values, std::string_view name, std::size_t usual) {
    const std::string digits = value_in(values, name);
    return digits.empty() ? usual : std::stoul(digits);
}

void place_in(Job& job, const CourseLocation& location) {
    Plan& plan = job.plan;
    plan.values["course"] = location.course == Course::a ? "a" : "b";
    plan.output = location.models();
    plan.material_file =
        location.textures() / to_path(plan.stem + (location.course == Course::a ? ".xml" : ".material"));
    plan.record_folder = location.root();
}

/// An empty `output` stands for the course project that the source lies in.
Job plan_file(const OutputFormat& format, const fs::path& source, const ConvertOptions& options, const fs::path& output,
              std::optional<Course> course) {
    Job job(source, options, format);
    Plan& plan = job.plan;
    plan.cook.default_units = Units::source;
    plan.cook.preset = Preset::lossless;
    plan.cook.import.even_frames = true;  // A .clip holds no key times.
    plan.cook.influences = 4;
    plan.cook.references = References::ignore;  // So the placeholders are drawn.
    plan.cook.holds_lods = false;

    const bool is_cooked = format.sources.of(source).is_cooked;
    // A .kmesh does not say what unit its source had, which is the unit of the .mesh that the engine loads.
    if (format.sources.of(options.cook.skeleton).is_cooked && !is_cooked) {
        job.fault = {Code::skeleton_mismatch, "for classic output, --skeleton takes the model that the engine loads",
                     "name the character's .mesh or its source"};
    }
    const std::string half = plan.stem.substr(0, plan.stem.size() / 2);
    // Run@Run.kclip came from a file called Run.
    if (is_cooked && options.name.empty() && plan.stem == half + "@" + half) plan.stem = half;

    plan.output = output;
    plan.material_file = output / to_path(plan.stem + (has_parts(options) ? ".material" : ".xml"));
    if (course || output.empty()) {
        const std::optional<CourseLocation> found = locate_assets(source.parent_path());
        if (!found && output.empty()) {
            job.fault = {Code::unwritable, "it is not under Resources/Assets or _Assets, so its outputs have no place",
                         "give them a folder with -o"};
            return job;
        }
        place_in(job, {course ? *course : found->course, output.empty() ? found->project : output,
                       found ? found->inside : ""});
    }
    for (const char* extension : {".mesh", ".clip"}) {
        if (std::error_code error; !fs::equivalent(source, plan.output / to_path(plan.stem + extension), error))
            continue;
        job.fault = {Code::output_clash, "the output would replace this file", "choose another folder with -o"};
    }
    return job;
}

/// Also returns each folder that cannot be read, so that its job fails with the reason.
void add_sources_under(const fs::path& folder, const SourceFormats& formats, std::vector<fs::path>& sources) {
    std::error_code error;
    for (const FolderEntry& entry : list_folder(to_text(folder / "."), error)) {
        if (entry.name.starts_with('.')) continue;
        const fs::path path = normal_path(folder / to_path(entry.name));
        if (entry.kind == FileKind::folder) {
            add_sources_under(path, formats, sources);
        } else if (formats.of(path).discovery == SourceFormat::Discovery::always &&
                   status_of(to_text(path)).kind != FileKind::folder) {
            sources.push_back(path);
        }
    }
    if (error) sources.push_back(folder);
}

std::vector<fs::path> sources_under(const fs::path& folder, const SourceFormats& formats) {
    std::vector<fs::path> sources;
    add_sources_under(folder, formats, sources);
    std::ranges::sort(sources);
    return sources;
}

std::vector<Job> plan_folder(const OutputFormat& format, const fs::path& folder, const ConvertOptions& options,
                             const fs::path& output) {
    const std::optional<Course> given = course_in(options.format_values);
    const std::vector<fs::path> folders = asset_folders(folder, given);
    std::vector<Job> jobs;
    for (const fs::path& assets : folders) {
        const std::optional<CourseLocation> location = locate_assets(assets);
        const Course course = given ? *given : location.value().course;
        for (const fs::path& source : sources_under(assets, format.sources)) {
            Job& job = jobs.emplace_back(plan_file(format, source, options, output, course));
            if (location || job.fault) continue;
            const fs::path inside = (source.parent_path() / ".").lexically_relative(normal_path(assets));
            place_in(job, {course, output, to_text(inside)});
        }
    }
    if (!jobs.empty()) return jobs;
    Job& job = jobs.emplace_back(folder, options, format);
    job.plan.output = output;
    job.fault = folders.empty() ? Diagnostic{Code::nothing_to_cook, "the folder has no Resources/Assets or _Assets",
                                             "name a course project, or give --course and -o"}
                                : Diagnostic{Code::nothing_to_cook, "the folder holds no sources"};
    return jobs;
}

}  // namespace

std::vector<Job> plan_classic(const OutputFormat& format, const fs::path& source, const ConvertOptions& options,
                              const Destination& destination) {
    const std::optional<Course> course = course_in(options.format_values);
    const fs::path given = destination.given.value_or("");
    if (!destination.project) {
        if (std::error_code error; fs::is_directory(source, error)) return plan_folder(format, source, options, given);
        return {plan_file(format, source, options, given, course)};
    }
    if (!destination.given || course) {
        if (Job in_course = plan_file(format, source, options, given, course); !in_course.fault)
            return {std::move(in_course)};
    }
    const fs::path output = course ? destination.given.value_or(*destination.project / ".") : destination.usual;
    return {plan_file(format, source, options, output, course)};
}

bool has_parts(const ConvertOptions& options) {
    return options.format == "classic-parts";
}

std::size_t max_bones(const ConvertOptions& options) {
    return count_in(options.format_values, "max-bones", default_max_bones);
}

std::size_t max_frames(const ConvertOptions& options) {
    return count_in(options.format_values, "max-frames", default_max_frames);
}

std::optional<Course> course_of(const Plan& plan) {
    return course_in(plan.values);
}

bool is_animated(const Plan& plan) {
    return plan.values.contains("clips");
}

void set_animated(Plan& plan) {
    plan.values["clips"] = "elsewhere";
}

std::vector<std::string> hashed_images(const Plan& plan) {
    return path_parts(value_in(plan.values, "image-names"));
}

void add_hashed_image(Plan& plan, const std::string& name) {
    plan.values["image-names"] += name + '/';
}

}  // namespace kiln::offline
