# CPack: the installed tree as a zip for Windows, or as a .deb and a tarball.
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_VENDOR "The meshkiln project")
set(CPACK_STRIP_FILES ON)

if(WIN32)
    set(CPACK_GENERATOR ZIP)
else()
    set(CPACK_GENERATOR DEB TGZ)
    set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR} CACHE STRING "The .deb's maintainer")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
    set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
        "kiln cooks models into meshes, clips and textures that a GPU takes as they are.\nA C++ runtime opens and plays them.")
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # The programs open these as they run, so dpkg-shlibdeps cannot see them.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1, libgl1-mesa-dri")
    if(TARGET astcenc::astcenc)
        get_target_property(soname astcenc::astcenc IMPORTED_SONAME_NONE)
        if(soname MATCHES "^(.+)\\.so\\.(.+)$")  # Debian names the package after it.
            string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
        endif()
    endif()
    # What kiln::decompress and kiln::cook link to.
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS
        "libdeflate-dev, libdraco-dev, libfmt-dev, libmeshoptimizer-dev, libpugixml-dev, libtbb-dev, libutf8proc-dev, libuv1-dev")
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libjpeg-dev, libpng-dev, libqhull-dev, libtiff-dev, libwebp-dev, libzstd-dev")
endif()
include(CPack)
