add_library(fault_shim MODULE fault_shim.cpp read_fault_shim.cpp)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})

kiln_test(builds
    SOURCES build_systems_test.cpp clip_rules_test.cpp clean_test.cpp cook_test.cpp edits_test.cpp faults_test.cpp
        growth_test.cpp inputs_test.cpp messages_test.cpp project_test.cpp property_test.cpp
        provenance_test.cpp rules_test.cpp staleness_test.cpp watch_test.cpp
    LINK test_command kiln::cook kiln_build kiln_inputs)
add_dependencies(test_builds fault_shim)
file(GENERATE OUTPUT paths.hpp CONTENT "#pragma once
#define FAULT_SHIM \"$<TARGET_FILE:fault_shim>\"
#define KILN_PROGRAM \"$<TARGET_FILE:kiln>\"
#define CMAKE_PROGRAM \"${CMAKE_COMMAND}\"\n")
target_include_directories(test_builds PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
