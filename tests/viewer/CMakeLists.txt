kiln_test(viewer
    SOURCES block_decoders_test.cpp crowd_test.cpp level_test.cpp material_test.cpp pictures.cpp render_test.cpp
        session_test.cpp skinning_test.cpp upload_test.cpp visibility_test.cpp window_test.cpp
        ../animation/characters.cpp ../exchange/support.cpp
    LINK test_command test_models kiln_viewer kiln_process kiln_texture)
add_dependencies(test_viewer kiln-view)
