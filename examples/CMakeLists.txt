# Each example is also a project of its own, which builds against an installed meshkiln.
add_subdirectory(c)
add_subdirectory(console)
if(KILN_VIEWER AND NOT CMAKE_CROSSCOMPILING)  # It needs the viewer's libraries and Bullet, and it runs kiln.
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(bullet bullet)
    if(bullet_FOUND)
        add_subdirectory(level)
    endif()
endif()
if(WIN32)
    add_subdirectory(d3d11)
endif()
