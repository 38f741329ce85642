// Images that are cooked on their own, such as a sky or a button.
#pragma once

#include "cook/output_format.hpp"
#include "material/texture_scheduler.hpp"

namespace kiln::offline {

/// Whether the extension is that of an image.
bool is_image_source(const std::filesystem::path& path);

/// Plans the job of an image. Each face of a cube map gets a job that makes the whole cube map.
/// `format` is only the job's owner: an image's output is the same in every format.
Job plan_image(const std::filesystem::path& source, const ConvertOptions& options, const Destination& destination,
               const OutputFormat& format, Disk& disk);

/// Returns a text that the jobs for the faces of one cube map share, or an empty string for any other job.
std::string cube_map_of(const Job& job);

/// Takes the texture, and the path that its file is to have.
using ServeImage = std::function<ServedTexture(const TextureRequest&, const std::filesystem::path&)>;

/// Returns the job's one output.
OutputFile make_image(const Job& job, const ServeImage& serve, Inputs& inputs, Report& report);

}  // namespace kiln::offline
