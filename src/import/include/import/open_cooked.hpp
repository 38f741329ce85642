#pragma once

#include <filesystem>

#include "base/diagnostics.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "import/cooked.hpp"
#include "inputs/inputs.hpp"

namespace kiln::offline {

/// Decodes a compressed model, or throws. Nothing for any other file.
std::optional<Opened<Model>> open_compressed(std::span<const char> file);

/// Opens and verifies a file of any cooked kind that someone else may have damaged, or throws.
Cooked open_file(const std::filesystem::path& path, Inputs& inputs);

/// As open_file(), for a file that has been read.
Cooked open_bytes(Buffer<char> bytes);

/// As open_file(), for one that must be a clip. A failure names the file.
Opened<Clip> open_clip(const std::filesystem::path& path, Inputs& inputs);

/// The clips that were cooked with the model in this file.
std::vector<Opened<Clip>> open_own_clips(const Model& model, const std::filesystem::path& path, Inputs& inputs);

/// Opens what we have just written, so that no file leaves kiln which the runtime would refuse.
template <class View>
View view_own(std::span<const char> bytes) {
    const Result<View> view = View::open(std::as_bytes(bytes));
    if (!view) {
        throw Failure({Code::bad_number, std::string("the cooked file would not open: ") + view.error().message,
                       "check the source's sizes and transforms, and --scale"});
    }
    return *view;
}

/// As view_own(), and keeps the bytes.
template <class View>
Opened<View> open_own(Buffer<char> bytes) {
    const View view = view_own<View>(bytes);
    return {std::move(bytes), view};
}

}  // namespace kiln::offline
