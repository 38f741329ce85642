kiln_layer(inputs
    SOURCES confinement.cpp dependencies.cpp disk.cpp glob.cpp inputs.cpp placeholder.cpp rule_book.cpp rules.cpp source_path.cpp
    PUBLIC kiln_base)
