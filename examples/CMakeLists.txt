# Each example is also a project of its own, which builds against an installed meshkiln.
add_subdirectory(c)
add_subdirectory(console)
if(KILN_VIEWER)  # It needs the same libraries.
    add_subdirectory(opengl)
endif()
if(WIN32)
    add_subdirectory(d3d11)
endif()
