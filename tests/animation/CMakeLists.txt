kiln_test(animation
    SOURCES binding_test.cpp characters.cpp clips_test.cpp commands_test.cpp deform_test.cpp playback_test.cpp
        version1_test.cpp ../runtime/count_allocations.cpp
    LINK test_command test_models kiln_process kiln_write kiln_format)
