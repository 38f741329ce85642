kiln_layer(base
    SOURCES buffer.cpp diagnostics.cpp file_status.cpp hash.cpp input.cpp output.cpp parallel.cpp spelling.cpp text.cpp
    PUBLIC fmt::fmt
    PRIVATE kiln_format xxhash_headers TBB::tbb Iconv::Iconv)
