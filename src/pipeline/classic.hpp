// The classic course formats in the pipeline: as sources, as outputs, and their projects' folders.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/options.hpp"
#include "skeleton.hpp"

namespace kiln::offline {

/// By the extension, in any letter case.
bool is_classic_mesh(const std::filesystem::path& path);
bool is_classic_clip(const std::filesystem::path& path);
bool is_classic(const std::filesystem::path& path);

std::string_view classic_layout(const std::filesystem::path& path);

/// Where the material file and images of a .mesh are, if it lies in a course's model folder.
std::optional<std::filesystem::path> course_texture_folder(const std::filesystem::path& mesh);

/// Fills in the materials of the .mesh at `path` from its material file.
void read_classic_materials(Scene& scene, const Source& source, const std::filesystem::path& path,
                            const Encoding& encoding, Warnings& warnings);

/// A .kmesh or .kclip, which is a source for classic output alone.
bool is_native(const std::filesystem::path& path);

/// A .kmesh gives no clips. A .kclip takes its nodes from a .kmesh beside it.
Scene read_native(const Source& source, const std::filesystem::path& path, const ImportOptions& options,
                  Inputs& inputs);

/// One source with options of its own, which hold all that other sources and existing outputs mean for it.
struct Job {
    std::filesystem::path source;
    ConvertOptions options;
    std::optional<Diagnostic> fault = {};  ///< Why it cannot be cooked.
};

/// place_job() for each source, or for classic output each one in a course's folder.
std::vector<Job> plan_jobs(std::span<const std::filesystem::path> sources, const ConvertOptions& options);

/// For classic output, sets the course and the folders that the outputs go to.
Job place_job(const std::filesystem::path& source, const ConvertOptions& options);

/// load_skeleton() for classic output.
Skeleton load_classic_skeleton(const CookOptions& options, Inputs& inputs);

/// After find_images(): keeps the three maps that the engines know, in a type that they load. The path of each image
/// that is left is then a bare name, for ClassicOptions::material_output.
void prepare_classic_images(Scene& scene, const ConvertOptions& options, Warnings& warnings);

std::filesystem::path classic_material_path(const std::string& stem, const ConvertOptions& options);

struct OutputFile {
    std::filesystem::path path;
    Buffer<char> bytes;
};

/// The clips, then the mesh, as far as the options ask for them. `skeleton` is the one that cook() had.
std::vector<OutputFile> classic_files(const Scene& scene, const Skeleton* skeleton, const std::string& stem,
                                      const ConvertOptions& options, Warnings& warnings);

}  // namespace kiln::offline
