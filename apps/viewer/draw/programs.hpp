// Puts shaders together from the files in glsl/ and shaders/, which the build embeds.
#pragma once

#include <map>
#include <string>

#include "draw/gpu_mesh.hpp"
#include "stage/look.hpp"

namespace kiln::viewer {

enum class Pass : std::uint8_t { shadow, surface, wireframe, vectors };

/// All that a program for meshes is specialised by.
struct Variant {
    Pass pass = Pass::surface;
    View view = View::lit;
    Skinning skinning;
    bool baked = false;
    bool see_through = false;
    bool v_from_top = true;
    std::string material = "#define LAYERS 0\n";  ///< GpuMaterial::defines.

    auto operator<=>(const Variant&) const = default;  // NOLINT(modernize-use-nullptr)
};

ShaderSources mesh_sources(const Variant& variant);

/// Links it, and tells its samplers their units.
Program make_program(const ShaderSources& sources);

/// Compiles each variant once.
class Programs {
public:
    Programs();
    Program& for_meshes(const Variant& variant);

    Program backdrop, ground, lines;

private:
    std::map<Variant, Program> variants_;
};

}  // namespace kiln::viewer
