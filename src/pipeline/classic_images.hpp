#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "classic.hpp"

namespace kiln::offline {

struct ImageWish {
    std::string name;  ///< In lower case.
    std::uint64_t hash = 0;
};

/// Whether a file is an unedited output that this run keeps up to date or deletes. A clean build would not find it
/// there.
using IsRenewed = std::function<bool(const std::filesystem::path&)>;

/// The files that prepare_classic_images() would give if no name were taken.
std::vector<ImageWish> wished_images(Scene& scene, const ConvertOptions& options);

/// Sets each job's hashed_images: the names that another image has too, in `wishes` or already among the outputs.
void find_taken_names(std::span<Job> jobs, std::span<const std::vector<ImageWish>> wishes, const IsRenewed& is_renewed);

}  // namespace kiln::offline
