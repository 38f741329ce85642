#pragma once

#include "assimp/reader/files.hpp"

namespace kiln::offline::assimp {

/// As the importers in import/import.hpp.
Scene load(const Request& request, Files& files, Warnings& warnings);

}  // namespace kiln::offline::assimp
