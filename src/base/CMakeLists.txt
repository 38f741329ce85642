kiln_layer(base
    SOURCES buffer.cpp diagnostics.cpp disk.cpp hash.cpp input.cpp inputs.cpp output.cpp parallel.cpp spelling.cpp
        text.cpp
    PUBLIC fmt::fmt
    PRIVATE kiln_format xxhash_headers TBB::tbb PkgConfig::utf8proc)
add_library(kiln_plain_workers OBJECT EXCLUDE_FROM_ALL workers_plain.cpp)
target_include_directories(kiln_plain_workers PRIVATE include)
if(KILN_SANITIZE STREQUAL thread)
    target_sources(kiln_base PRIVATE $<TARGET_OBJECTS:kiln_plain_workers>)
else()
    target_sources(kiln_base PRIVATE workers_tbb.cpp)
endif()
if(WIN32)
    target_sources(kiln_base PRIVATE file_status_windows.cpp system_windows.cpp text_windows.cpp writers_windows.cpp)
else()
    find_package(Iconv REQUIRED)
    target_sources(kiln_base PRIVATE file_status_posix.cpp system_posix.cpp text_posix.cpp writers_posix.cpp)
    target_link_libraries(kiln_base PRIVATE Iconv::Iconv)
endif()
