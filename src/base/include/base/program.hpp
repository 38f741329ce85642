#pragma once

#include <filesystem>

namespace kiln::offline {

/// Returns the folder of the running program, or on Windows that of the DLL that holds this code. kiln's other programs
/// and its module lie there. Empty if the system does not tell.
std::filesystem::path program_folder();

}  // namespace kiln::offline
