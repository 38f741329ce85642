#pragma once

#include <filesystem>

#include "base/trace.hpp"

namespace kiln::cli {

/// Writes the Trace Event format, which Perfetto and Chrome open.
void write_trace(const offline::Trace& trace, const std::filesystem::path& path);

}  // namespace kiln::cli
