target_sources(kiln_import PRIVATE
    corner_indices.cpp cuts.cpp fast_lines.cpp geometry.cpp import_obj.cpp materials.cpp mtl.cpp mtl_values.cpp numbers.cpp
    parsed_file.cpp parser.cpp piece.cpp shaped_lines.cpp structure.cpp words.cpp)
