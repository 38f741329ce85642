// Assembles shaders from the files in glsl/ and shaders/, which the build embeds.
#pragma once

#include <map>
#include <string>

#include "draw/gpu_mesh.hpp"
#include "stage/display_options.hpp"

namespace kiln::viewer {

enum class Pass : std::uint8_t { shadow, pick, surface, wireframe, vectors };

/// The compile-time options of a mesh shader program.
struct ShaderVariant {
    Pass pass = Pass::surface;
    ViewMode view = ViewMode::lit;
    Skinning skinning;
    bool baked = false;
    bool fading = true;
    bool own_lights = false;
    bool uses_alpha = false;
    bool v_from_top = true;
    std::string material = "#define LAYERS 0\n";  ///< GpuMaterial::defines.

    auto operator<=>(const ShaderVariant&) const = default;  // NOLINT(modernize-use-nullptr)
};

ShaderSources mesh_sources(const ShaderVariant& variant);

/// Links a program and assigns its samplers' texture units.
Program make_program(const ShaderSources& sources);

/// Compiles each variant once.
class Programs {
public:
    Programs();
    Program& for_meshes(const ShaderVariant& variant);

    Program backdrop, ground, lines;

private:
    std::map<ShaderVariant, Program> variants_;
};

}  // namespace kiln::viewer
