kiln_test(animation
    SOURCES binding_test.cpp characters.cpp clip_edits_test.cpp clips_test.cpp deform_test.cpp dual_quaternion_test.cpp influences_test.cpp
        playback_test.cpp sampling_test.cpp version1_test.cpp ../runtime/count_allocations.cpp
    LINK test_models kiln_process kiln_write kiln_format)
target_sources(test_animation PRIVATE ik_test.cpp mixing_test.cpp)
if(NOT WIN32)
    target_sources(test_animation PRIVATE commands_test.cpp skin_commands_test.cpp)
    target_link_libraries(test_animation PRIVATE test_command)
endif()
