#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "classic.hpp"

namespace kiln::offline {

struct ImageWish {
    std::string name;  ///< In lower case.
    std::uint64_t hash = 0;
};

/// The files that prepare_classic_images() would give if no name were taken.
std::vector<ImageWish> wished_images(Scene& scene, const ConvertOptions& options);

/// Sets each job's hashed_images: the names that another image has too, in `wishes` or already among the outputs.
void find_taken_names(std::span<Job> jobs, std::span<const std::vector<ImageWish>> wishes);

}  // namespace kiln::offline
