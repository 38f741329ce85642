# An independent decoder of the block formats.
find_library(SQUISH_LIBRARY squish REQUIRED)

kiln_test(texture SOURCES block_encoders_test.cpp codec_test.cpp coverage_test.cpp normal_map_test.cpp pixels_test.cpp scheduler_test.cpp texture_test.cpp
    LINK kiln_format kiln_material ${SQUISH_LIBRARY})
target_include_directories(test_texture PRIVATE ${PROJECT_SOURCE_DIR}/src/texture)

kiln_test(image SOURCES container_test.cpp decode_test.cpp filter_test.cpp
    LINK kiln_texture kiln::decompress external::images)
target_include_directories(test_image PRIVATE ${PROJECT_SOURCE_DIR}/src/texture)
