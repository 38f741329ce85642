target_sources(kiln_import PRIVATE import_clip.cpp import_mesh.cpp mesh_file.cpp nodes.cpp)
