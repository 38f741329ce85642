kiln_test(animation
    SOURCES binding_test.cpp characters.cpp clip_edits_test.cpp clips_test.cpp deform_test.cpp dual_quaternion_test.cpp influences_test.cpp
        clip_codec_test.cpp playback_test.cpp sampling_test.cpp version1_test.cpp ../runtime/count_allocations.cpp
    LINK test_models test_use kiln_process kiln_write kiln_format)
target_sources(test_animation PRIVATE guide_test.cpp ik_test.cpp mixing_test.cpp events_test.cpp)

# The guide's program, from the page itself.
set(guide ${PROJECT_SOURCE_DIR}/docs/characters.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide})
file(READ ${guide} page)
string(REGEX MATCH "The tests compile and run this block. -->[\r\n]+```cpp([^`]*)" _ "${page}")
set(program "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT guide/guide_program.inc CONTENT "@program@" @ONLY)
target_include_directories(test_animation PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/guide)

target_sources(test_animation PRIVATE retarget/humanoids.cpp retarget/retarget_test.cpp)
if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)  # These start kiln.
    target_sources(test_animation PRIVATE commands_test.cpp skin_commands_test.cpp)
    target_link_libraries(test_animation PRIVATE test_command)
endif()
