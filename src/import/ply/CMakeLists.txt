target_sources(kiln_import PRIVATE
    attributes.cpp binary_body.cpp body.cpp faces.cpp header.cpp import_ply.cpp materials.cpp shaped_records.cpp text_body.cpp
    vertices.cpp)
