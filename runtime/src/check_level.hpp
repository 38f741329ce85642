#pragma once

#include "reader.hpp"

namespace kiln::format {

struct LevelRecords {
    RecordSpan lights, cameras, colliders, collision_meshes, references;
};

LevelRecords check_level(Reader& reader, std::size_t node_count);

void check_properties(Reader& reader, std::size_t node_count, std::size_t mesh_count, std::size_t material_count);

}  // namespace kiln::format
