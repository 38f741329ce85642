#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <map>

#include "names.hpp"
#include "pipeline/commands.hpp"
#include "viewer.hpp"

namespace kiln::cli {
namespace {

using offline::to_lower;
using offline::to_path;

/// An option that takes one of these words.
template <class Value, class Target>
void add_choice(CLI::App& command, const std::string& flag, Target& value, std::map<std::string, Value> choices,
                const std::string& help) {
    const CLI::Validator known = CLI::IsMember(choices);
    command
        .add_option_function<std::string>(
            flag, [&value, choices](const std::string& word) { value = choices.at(word); }, help)
        ->check(known)
        ->type_name("");
}

/// An option that may be repeated, with one value each time, so that it never swallows a source.
CLI::Option* add_list(CLI::App& command, const std::string& flag, const std::string& help,
                      const std::function<void(const std::vector<std::string>&)>& take) {
    return command.add_option_function<std::vector<std::string>>(flag, take, help)->allow_extra_args(false);
}

/// An option that takes a positive number, and stores it times `unit`.
CLI::Option* add_positive(CLI::App& command, const std::string& flag, double& value, double unit,
                          const std::string& help) {
    const auto set = [&value, flag, unit](double number) {
        if (!(number > 0 && std::isfinite(number))) throw CLI::ValidationError(flag, "must be a positive number");
        value = number * unit;
    };
    return command.add_option_function<double>(flag, set, help);
}

CLI::Option* add_path(CLI::App& command, const std::string& flag, std::filesystem::path& value,
                      const std::string& help) {
    const auto set = [&value, flag](const std::string& path) {
        if (path.empty()) throw CLI::ValidationError(flag, "must not be empty");
        value = to_path(path);
    };
    return command.add_option_function<std::string>(flag, set, help);
}

void add_source_options(CLI::App& command, offline::CookOptions& options) {
    const auto set_encoding = [&options](const std::string& name) {
        try {
            options.import.encoding = offline::Encoding(name);
        } catch (const offline::Failure& failure) {
            throw CLI::ValidationError("--encoding", failure.diagnostic().message + "; " + failure.diagnostic().hint);
        }
    };
    command
        .add_option_function<std::string>("--encoding", set_encoding,
                                          "Encoding of the sources' text, such as cp949 (default: utf-8)")
        ->type_name("NAME");
    add_choice<double>(command, "--source-units", options.import.source_metres_per_unit,
                       {{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}, {"ft", 0.3048}},
                       "Unit of OBJ and classic sources, which state none (default: m)");
    add_choice<offline::UpAxis>(command, "--source-up", options.import.source_up,
                                {{"y", offline::UpAxis::y}, {"z", offline::UpAxis::z}},
                                "Up axis of OBJ and classic sources (default: y)");
    add_list(command, "--texture-dir", "Another folder to look for images in; may be repeated",
             [&options](const std::vector<std::string>& folders) {
                 for (const std::string& folder : folders) options.texture_folders.push_back(to_path(folder));
             })
        ->check(CLI::ExistingDirectory.description(""))
        ->type_name("DIR");
}

void add_space_options(CLI::App& command, offline::CookOptions& options) {
    std::map<std::string, Space> spaces;
    for (std::size_t i = 0; i < space_names.size(); ++i) spaces.emplace(space_names[i], static_cast<Space>(i));
    add_choice(command, "--space", options.space, spaces, "Coordinate conventions to cook for (default: d3d)");
    using offline::Units;
    add_choice<Units>(command, "--units", options.units,
                      {{"m", Units::metres}, {"cm", Units::centimetres}, {"source", Units::source}},
                      "Unit of the cooked lengths (default: m; for classic output, source)");
    add_positive(command, "--scale", options.scale, 1, "Multiply the model's size")->type_name("FACTOR");
}

void add_animation_options(CLI::App& command, offline::CookOptions& options) {
    using offline::RootMotion;
    add_choice<std::size_t>(command, "--influences", options.influences, {{"4", 4}, {"8", 8}},
                            "Most joints for one vertex (default: 4)");
    add_positive(command, "--fps", options.import.frame_rate, 1,
                 "Frames a second to sample clips at (default: the file's)")
        ->type_name("RATE");
    add_positive(command, "--clip-error", options.clip_error, 0.001,
                 "Millimetres that compression may move any point (default: 0.1, less for a small model)")
        ->type_name("MM");
    add_choice<RootMotion>(
        command, "--root-motion", options.root_motion,
        {{"keep", RootMotion::keep}, {"in-place", RootMotion::in_place}, {"extract", RootMotion::extract}},
        "What becomes of a clip's travel over the ground (default: keep)");
}

void add_format_options(CLI::App& command, offline::ConvertOptions& options) {
    using offline::Course;
    using offline::Format;
    add_choice<Format>(
        command, "--format", options.cook.format,
        {{"native", Format::native}, {"classic", Format::classic}, {"classic-parts", Format::classic_parts}},
        "The kind of files to write (default: native)");
    add_choice<Course>(command, "--course", options.classic.course, {{"a", Course::a}, {"b", Course::b}},
                       "Classic folders: a for Resources/Models, b for _Models (default: those of the source)");
    const CLI::Validator count = CLI::Range(1, 1 << 24).description("");
    command.add_option("--max-bones", options.classic.max_bones, "Bones that a classic engine takes (default: 250)")
        ->check(count)
        ->type_name("N");
    command.add_option("--max-frames", options.classic.max_frames, "Frames that a classic engine takes (default: 500)")
        ->check(count)
        ->type_name("N");
}

void add_output(CLI::App& command, Arguments& arguments, const std::string& kind, const std::string& help) {
    add_path(command, "-o,--output", arguments.options.output, help)->required()->type_name(kind);
}

void add_file(CLI::App& command, Arguments& arguments, const std::string& name, const std::string& help) {
    const auto set = [&arguments](const std::string& path) { arguments.files = {to_path(path)}; };
    command.add_option_function<std::string>(name, set, help)->required()->type_name("");
}

void add_convert(CLI::App& app, Arguments& arguments) {
    CLI::App& command = *app.add_subcommand("convert", "Cook FBX, OBJ and classic files");
    offline::ConvertOptions& options = arguments.options;
    const auto set_sources = [&arguments](const std::vector<std::string>& sources) {
        for (const std::string& source : sources) arguments.files.push_back(to_path(source));
    };
    command
        .add_option_function<std::vector<std::string>>("SOURCE", set_sources,
                                                       "The files to cook, or a course project's folder")
        ->required()
        ->type_name("");
    add_path(command, "-o,--output", options.output, "The folder to write to; a course project needs none")
        ->type_name("DIR");
    add_format_options(command, options);
    add_space_options(command, options.cook);
    add_source_options(command, options.cook);
    add_animation_options(command, options.cook);
    add_path(command, "--skeleton", options.cook.skeleton, "Cook only clips, for this cooked model or source")
        ->type_name("MODEL");
    command.add_flag("--bone-texture", options.bone_texture,
                     "Also bake the model's clips, and those of the other sources, into a .kbones");
    const CLI::Option* name =
        command.add_option("--name", options.name, "The outputs' stem (default: the source's)")->type_name("STEM");
    add_list(command, "--only", "Write only these, with commas between",
             [&options](const std::vector<std::string>& parts) {
                 const auto has = [&](const char* part) { return std::count(parts.begin(), parts.end(), part) != 0; };
                 options.mesh = has("mesh");
                 options.materials = has("materials");
                 options.clips = has("clips");
             })
        ->delimiter(',')
        ->check(CLI::IsMember({"mesh", "materials", "clips"}))
        ->type_name("");
    command.add_flag("--force")->description("Cook even what is up to date");
    command.add_flag("--strict", options.strict, "Fail a source that has warnings, and write nothing for it");
    command.add_flag("--timings", arguments.timings, "Report the time that each stage took");
    command.add_flag("--json", arguments.json, "Print the results as JSON");
    command.add_option("-j,--jobs", arguments.threads, "Threads to use (default: one a core)")
        ->check(CLI::Range(1, 256).description(""))
        ->type_name("N");
    command.callback([&arguments, &options, name] {
        if (options.output.empty() && options.cook.format == offline::Format::native) {
            throw CLI::RequiredError("--output");
        }
        if (const std::string conflict = format_conflict(options); !conflict.empty()) {
            throw CLI::ValidationError(conflict);
        }
        if (name->count() == 0) return;
        if (std::error_code error; arguments.files.size() > 1 || is_directory(arguments.files[0], error)) {
            throw CLI::ValidationError("--name", "takes a single source");
        }
        if (options.name.empty() || options.name.find_first_of("/\\") != std::string::npos) {
            throw CLI::ValidationError("--name", "takes a file name without folders; -o sets the folder");
        }
    });
}

void add_info(CLI::App& app, Arguments& arguments) {
    CLI::App& command = *app.add_subcommand("info", "Describe a source or cooked file, and check it for damage");
    add_file(command, arguments, "FILE", "A cooked file, or a source to cook in memory");
    command.add_flag("--json", arguments.json, "Print JSON");
    add_space_options(command, arguments.options.cook);
    add_source_options(command, arguments.options.cook);
    add_animation_options(command, arguments.options.cook);
    command.callback([&arguments] { arguments.command = Command::info; });
}

void add_export(CLI::App& app, Arguments& arguments) {
    CLI::App& command = *app.add_subcommand("export", "Write a model as OBJ, just as the runtime poses it");
    add_file(command, arguments, "MODEL", "A cooked model, or a source to cook in memory");
    add_output(command, arguments, "FILE.obj", "The file to write");
    CLI::Option* clip =
        command.add_option("--clip", arguments.clip, "A clip's file, or the name of a clip or take of the model")
            ->type_name("CLIP");
    command.add_option("--time", arguments.time, "The moment in that clip (default: 0)")
        ->needs(clip)
        ->type_name("SECONDS");
    add_source_options(command, arguments.options.cook);
    add_animation_options(command, arguments.options.cook);
    command.callback([&arguments] {
        arguments.command = Command::export_obj;
        if (std::isnan(arguments.time)) throw CLI::ValidationError("--time", "must be a number");
        if (to_lower(offline::to_text(arguments.options.output.extension())) != ".obj") {
            throw CLI::ValidationError("--output", "must end in .obj");
        }
    });
}

}  // namespace

void add_cook_options(CLI::App& command, offline::CookOptions& options) {
    add_space_options(command, options);
    add_source_options(command, options);
    add_animation_options(command, options);
}

std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv) {
    Arguments arguments;
    CLI::App app("Cooks 3D models into files that a game loads without parsing.", "kiln");
    app.set_version_flag("--version", "kiln " KILN_VERSION);
    app.require_subcommand(0, 1);
    add_convert(app, arguments);
    add_info(app, arguments);
    add_export(app, arguments);
    for (const ViewerCommand& command : {view_command, render_command}) app.add_subcommand(command.name, command.help);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? exit_done : exit_usage;
    }
    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return exit_usage;
    }
    return arguments;
}

}  // namespace kiln::cli
