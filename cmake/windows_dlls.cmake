# What a MinGW build gives to Visual Studio, which cannot link MinGW's C++: DLLs with a C boundary.
if(TARGET kiln::cook)
    add_library(kiln-cook MODULE src/build/public/dll/exports_windows.cpp)
    target_link_libraries(kiln-cook PRIVATE kiln::cook kiln_build)
    set_target_properties(kiln-cook PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
