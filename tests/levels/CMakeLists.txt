file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
if(sources)
    kiln_test(levels SOURCES ${sources} LINK test_command test_models test_use kiln_format kiln_process kiln_write)
endif()
