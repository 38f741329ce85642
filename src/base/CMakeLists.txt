kiln_layer(base
    SOURCES buffer.cpp diagnostics.cpp input.cpp parallel.cpp text.cpp
    PUBLIC fmt::fmt
    PRIVATE kiln_format TBB::tbb Iconv::Iconv)
