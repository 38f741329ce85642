# Each example is also a project of its own, which builds against an installed meshkiln.
add_subdirectory(console)
add_subdirectory(opengl)
if(WIN32)
    add_subdirectory(d3d11)
endif()
