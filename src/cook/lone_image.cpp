#include "cook/lone_image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/hash.hpp"
#include "cook/image_settings.hpp"
#include "inputs/placeholder.hpp"
#include "texture/image_file.hpp"
#include "texture/texture_faults.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t face_count = 6;
using FaceNames = std::array<std::string_view, face_count>;

/// The ends of the faces' stems, in the order +X, -X, +Y, -Y, +Z, -Z.
constexpr std::array face_spellings{
    FaceNames{"px", "nx", "py", "ny", "pz", "nz"},
    FaceNames{"posx", "negx", "posy", "negy", "posz", "negz"},
    FaceNames{"+x", "-x", "+y", "-y", "+z", "-z"},
    FaceNames{"right", "left", "top", "bottom", "front", "back"},
    FaceNames{"right", "left", "up", "down", "front", "back"},
};

std::string face_key(std::size_t face) {
    return fmt::format("face{}", face);
}

struct CubeFiles {
    std::string prefix;  ///< What the stems have before the faces' names.
    std::vector<std::string> present = {}, absent = {};
};

/// Returns the faces beside `source` in the spelling that finds the most, or nothing if its name is no face's.
std::optional<CubeFiles> find_faces(const fs::path& source, Disk& disk) {
    const std::string stem = to_text(source.stem()), extension = to_text(source.extension());
    const std::string folder(folder_of(disk.absolute(source)));
    std::optional<CubeFiles> best;
    for (const FaceNames& faces : face_spellings) {
        const auto own = std::ranges::find_if(faces, [&](auto face) { return to_lower(stem).ends_with(face); });
        if (own == faces.end()) continue;
        CubeFiles cube{stem.substr(0, stem.size() - own->size())};
        for (const std::string_view face : faces) {
            const std::string name = fmt::format("{}{}{}", cube.prefix, face, extension);
            const std::vector<FolderEntry> found = disk.named(folder, folded_name(name));
            found.empty() ? cube.absent.push_back(name) : cube.present.push_back(found[0].name);
        }
        if (!best || cube.present.size() > best->present.size()) best = std::move(cube);
    }
    if (best && !best->absent.empty() && disk.denied_folder(disk.real_folder(folder)) == disk.real_folder(folder))
        fail_to_read(folder, "folder", make_error_code(std::errc::permission_denied));
    return best;
}

void plan_cube_map(Job& job, Disk& disk) {
    const std::optional<CubeFiles> cube = find_faces(job.source, disk);
    if (!cube || cube->present.size() < 2) return;  // A panorama, which may be called street_front.
    for (std::size_t i = 0; i < cube->present.size(); ++i) job.plan.values[face_key(i)] = cube->present[i];
    if (!cube->absent.empty()) {
        job.fault = {Code::texture_missing, fmt::format("the cube map lacks {}", fmt::join(cube->absent, ", ")),
                     "put all six faces into one folder"};
    }
    if (!job.options.name.empty()) return;
    job.plan.stem = cube->prefix.substr(0, cube->prefix.find_last_not_of("_-. ") + 1);
    if (job.plan.stem.empty()) job.plan.stem = to_text(normal_path(absolute_path(job.source)).parent_path().filename());
}

Buffer<char> read_image(const fs::path& path, Inputs& inputs) {
    const Input input = inputs.open(path);
    refuse_placeholder(input, "");
    Buffer<char> content = input.read_all();
    if (!image_extension(content, to_text(path.filename())))
        throw Failure({Code::texture_invalid, "the file is not an image", "save it as PNG, JPEG, TGA, HDR or EXR"});
    return content;
}

std::vector<Buffer<char>> read_images(const Job& job, Inputs& inputs) {
    std::vector<Buffer<char>> files;
    for (std::size_t i = 0; job.plan.values.contains(face_key(i)); ++i) {
        const fs::path path = job.source.parent_path() / to_path(job.plan.values.at(face_key(i)));
        files.push_back(about_file(path, [&] { return read_image(path, inputs); }));
    }
    if (files.empty()) files.push_back(read_image(job.source, inputs));
    return files;
}

}  // namespace

bool is_image_source(const fs::path& path) {
    return image_extension_rank(to_text(path.filename())).has_value();
}

Job plan_image(const fs::path& source, const ConvertOptions& options, const Destination& destination,
               const OutputFormat& format, Disk& disk) {
    Job job(source, options, format);
    job.plan.is_image = true;
    job.plan.output = destination.usual;
    job.plan.cook.skeleton.clear();
    Report unrecorded;
    const fs::path real = to_path(disk.in_real_folder(disk.absolute(source)));
    if (image_settings(options.cook, real, unrecorded).role == ImageRole::cube) plan_cube_map(job, disk);
    return job;
}

std::string cube_map_of(const Job& job) {
    const auto face = job.plan.values.find(face_key(0));
    return face == job.plan.values.end() ? "" : to_text(job.source.parent_path() / to_path(face->second));
}

OutputFile make_image(const Job& job, const ServeImage& serve, Inputs& inputs, Report& report) {
    const CookOptions& options = job.plan.cook;
    const std::string name = to_text(job.source.filename());
    std::vector<Buffer<char>> files = read_images(job, inputs);
    report.timings.finished("import");
    const ImageSettings settings =
        image_settings(options, inputs.real_path(job.source.parent_path()) / job.source.filename(), report);
    const std::optional<TextureRecipe> recipe =
        recipe_from(settings, options, options.space.value_or(Space::d3d), true);
    if (!recipe && settings.role == ImageRole::cube)
        throw Failure({Code::syntax, "a cube map cannot be a copy of its images", "set textures to dds or ktx2"});

    const Treatment treatment = !recipe             ? Treatment::copy
                                : files.size() == 1 ? treatment_of(files[0], *recipe)
                                                    : Treatment::encode;
    const std::string extension = treatment == Treatment::copy ? image_extension(files[0], name).value()
                                                               : std::string(extension_of(recipe->container));
    OutputFile output{job.plan.output / to_path(job.plan.stem + extension), OutputKind::lone_image, {}};
    if (treatment == Treatment::copy) {
        output.bytes = std::move(files[0]);
        return output;
    }

    std::vector<std::uint64_t> hashes;
    TextureSource source{.release = [&files] { files.clear(); }, .is_disposable = true};
    for (const Buffer<char>& file : files) {
        hashes.push_back(hash_content(file));
        source.files.emplace_back(file);
    }
    const ImageInfo before = describe_image(files[0], name).value();
    const std::uint64_t key = texture_key(hash_of_blocks(hashes), *recipe, treatment);
    const ServedTexture served = serve({to_text(output.path.filename()), key, source, *recipe}, output.path);
    report.timings.finished("images");
    if (served.outcome != TextureOutcome::written) {
        throw Failure({Code::texture_invalid, "the image cannot be decoded: " + served.cause,
                       fmt::format("save it as PNG, JPEG, TGA or HDR, at most {} pixels a side", max_image_side)});
    }
    if (treatment == Treatment::encode) warn_of_losses(name, before, *recipe, served.info, report.diagnostics);
    if (served.is_new) report.encoded.push_back(to_text(output.path.filename()));
    output.served = {key, served.hash};
    return output;
}

}  // namespace kiln::offline
