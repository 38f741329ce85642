kiln_test(exchange SOURCES assimp_test.cpp export_test.cpp gltf_draco_test.cpp gltf_keys_test.cpp gltf_level_test.cpp
    gltf_limits_test.cpp gltf_test.cpp map_coordinates_test.cpp normal_maps_test.cpp samples_test.cpp support.cpp
    surface_test.cpp tangents_test.cpp
    LINK test_command kiln::runtime kiln_import kiln_texture glm::glm external::draco)
target_compile_definitions(test_exchange PRIVATE KILN_PROGRAM="$<TARGET_FILE:kiln>")
