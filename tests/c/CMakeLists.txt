find_package(Python3 REQUIRED)

set(suites Header)
if(KILN_EXAMPLES)
    list(APPEND suites Example)
    set(example $<TARGET_FILE:example_c>)
endif()
if(NOT KILN_SANITIZE)  # Python cannot load a library that needs the sanitizers' runtime.
    list(APPEND suites Calls)
endif()
foreach(suite IN LISTS suites)
    add_test(NAME CInterface.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_c.py ${suite})
    set_tests_properties(CInterface.${suite} PROPERTIES
        ENVIRONMENT "KILN=$<TARGET_FILE:kiln>;KILN_C=$<TARGET_FILE:kiln_c>;KILN_EXAMPLE=${example}")
endforeach()
