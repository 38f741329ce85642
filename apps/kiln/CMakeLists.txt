# A library, because kiln-view takes the same cooking flags and prints diagnostics alike.
add_library(kiln_cli STATIC arguments.cpp cooking.cpp print_cooked.cpp print_meshes.cpp print_report.cpp)
target_include_directories(kiln_cli INTERFACE ..)
target_link_libraries(kiln_cli PUBLIC kiln_pipeline CLI11::CLI11 PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(kiln_cli PRIVATE KILN_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 and JSON take three times as long to compile at full optimisation.
target_compile_options(kiln_cli PUBLIC $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1>)
if(WIN32)
    target_sources(kiln_cli PRIVATE viewer_windows.cpp INTERFACE console_windows.cpp)
    if(MSVC)
        target_sources(kiln_cli INTERFACE windows.manifest)
        target_link_options(kiln_cli INTERFACE setargv.obj)  # Expands *.fbx, which Windows' shells do not.
    else()
        target_sources(kiln_cli INTERFACE windows.rc)
    endif()
else()
    target_sources(kiln_cli PRIVATE viewer_posix.cpp)
endif()

add_executable(kiln main.cpp)
target_link_libraries(kiln PRIVATE kiln_cli)
if(TARGET kiln-assimp)
    add_dependencies(kiln kiln-assimp)
endif()
