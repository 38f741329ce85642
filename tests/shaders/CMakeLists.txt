# HLSL to SPIR-V to GLSL, so that OpenGL can run it. The test does that itself, so that building needs neither tool.
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)
kiln_test(shaders SOURCES hlsl_test.cpp LINK test_command kiln::runtime PkgConfig::epoxy)
