kiln_test(cli SOURCES commands_test.cpp sources_test.cpp LINK test_command)
