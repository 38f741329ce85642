// The classic course formats as sources. They state no unit or up axis.
#pragma once

#include "import/import.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// One node for each bone, and one more above each that has shear. Its materials have only their names.
Scene import_classic_mesh(const Source& source, const ImportOptions& options, Warnings& warnings);

/// A clip holds no hierarchy, so its nodes are all roots until bind_classic_clip() gives them a skeleton.
Scene import_classic_clip(const Source& source, const ImportOptions& options, Warnings& warnings);

/// Which variant a file is. These throw if it is none.
std::string_view classic_mesh_layout(const Input& input);
std::string_view classic_clip_layout(const Input& input);

/// A .mesh file's bones just as they are: one node for each, with the name's own bytes, in the file's space and
/// unit. The rest pose is the bind pose. The rig's unit is 0, and its flesh only marks the bones with weights.
Rig read_classic_bones(const Input& input);

}  // namespace kiln::offline
