#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "import/import.hpp"
#include "kiln/file.hpp"

namespace kiln::offline {

/// All that decides what a source cooks to.
struct CookOptions {
    ImportOptions import;
    Space space = Space::d3d;
    std::optional<double> metres_per_unit = 1;  ///< Nothing keeps the source's unit.
    double scale = 1;
    std::vector<std::filesystem::path> texture_folders;
};

struct ConvertOptions {
    CookOptions cook;
    std::filesystem::path output;
    std::string name;  ///< The outputs' stem; empty for the source's.
    bool mesh = true;
    bool materials = true;
    bool strict = false;  ///< A warning fails the asset.
};

}  // namespace kiln::offline
