find_package(Bullet REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
kiln_test(levels SOURCES ${sources}
    LINK test_command test_models test_use kiln::cook kiln_format kiln_formats kiln_process kiln_write ${BULLET_LIBRARIES})
target_include_directories(test_levels SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
