kiln_test(write SOURCES material_xml_test.cpp model_test.cpp stream_test.cpp
    LINK test_models kiln_process kiln_write pugixml::pugixml)
