# What a MinGW build gives to Visual Studio, which cannot link MinGW's C++: DLLs with a C boundary.
if(TARGET kiln::cook)
    add_library(kiln-cook MODULE src/build/public/dll/exports_windows.cpp)
    target_link_libraries(kiln-cook PRIVATE kiln::cook kiln_build)
    set_target_properties(kiln-cook PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

# An import library in Microsoft's own format, which every Windows linker reads.
find_program(KILN_DLLTOOL llvm-dlltool REQUIRED)
set(exports ${PROJECT_BINARY_DIR}/kiln_c.def)
set(KILN_C_IMPORT_LIBRARY ${PROJECT_BINARY_DIR}/kiln_c.lib)
target_link_options(kiln_c PRIVATE LINKER:--output-def,${exports})
add_custom_command(OUTPUT ${KILN_C_IMPORT_LIBRARY} DEPENDS kiln_c VERBATIM
    COMMAND ${KILN_DLLTOOL} -m i386:x86-64 -d ${exports} -D kiln_c.dll -l ${KILN_C_IMPORT_LIBRARY})
add_custom_target(kiln_c_import_library ALL DEPENDS ${KILN_C_IMPORT_LIBRARY})
