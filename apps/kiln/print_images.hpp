#pragma once

#include "json.hpp"
#include "preview/inspect.hpp"

namespace kiln::cli {

/// For a file that is an image.
void print_image(const offline::DescribedImage& image);
Json image_json(const offline::DescribedImage& image);

/// For a model's images. Prints nothing if there are none.
void print_images(std::span<const offline::DescribedImage> images);

}  // namespace kiln::cli
