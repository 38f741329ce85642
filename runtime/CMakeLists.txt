# The disk structs, which the runtime shares with the writer and with nobody else.
add_library(kiln_format INTERFACE)
target_include_directories(kiln_format INTERFACE format)

add_library(kiln_runtime
    src/animation.cpp src/animation_bind.cpp src/bone_texture.cpp src/clip.cpp src/deform.cpp src/mapped_file.cpp
    src/math.cpp src/model.cpp src/model_open.cpp src/names.cpp src/player.cpp src/pose.cpp src/reader.cpp
    src/xxh64.cpp)
add_library(kiln::runtime ALIAS kiln_runtime)
target_include_directories(kiln_runtime PUBLIC include PRIVATE format)
target_compile_features(kiln_runtime PUBLIC cxx_std_20)
if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(kiln_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions -fno-rtti>)
endif()
