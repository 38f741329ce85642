#include "draw/programs.hpp"

#include <fmt/core.h>

#include "draw/units.hpp"
#include "embedded_glsl.hpp"

namespace kiln::viewer {
namespace {

std::string assemble_shader(std::initializer_list<std::string_view> parts) {
    std::string text = "#version 330 core\n";
    text += glsl::frame_glsl;
    for (const std::string_view part : parts) text += part;
    return text;
}

std::string defines_of(const ShaderVariant& variant) {
    return fmt::format(
        "#define VERTEX_FIELDS vec3 position, normal, tangent, bitangent; vec4 color; vec2 uv0, uv1, uv2; "
        "float weight;\n"
        "#define SKIN_SETS {}\n#define JOINTS {}\n#define DUAL_QUATERNION {:d}\n"
        "#define BAKED {:d}\n#define FADING {}\n#define USES_ALPHA {:d}\n#define SHADOW_PASS {}\n"
        "#define OWN_LIGHTS {:d}\n#define MAX_LIGHTS {}\n"
        "#define PHONG {}\n#define V_FROM_TOP {}\n#define VIEW show_{}\n{}",
        variant.skinning.sets, variant.skinning.float_joints ? "vec4" : "uvec4", variant.skinning.dual_quaternion,
        variant.baked, variant.fading, variant.uses_alpha, variant.pass == Pass::shadow, variant.own_lights, max_lights,
        variant.view == ViewMode::phong, variant.v_from_top,
        variant.pass == Pass::wireframe ? "lines" : view_mode_names[static_cast<std::size_t>(variant.view)].keyword,
        variant.material);
}

}  // namespace

ShaderSources mesh_sources(const ShaderVariant& variant) {
    using namespace glsl;
    const std::string common = defines_of(variant).append(kiln_skinning_glsl);
    const std::string material = std::string(kiln_material_glsl).append(blend_glsl).append(material_glsl);
    ShaderSources sources{.vertex = assemble_shader({common, mesh_vert})};
    if (variant.pass == Pass::vectors) {
        sources.geometry = assemble_shader({common, vectors_geom});
        sources.fragment = assemble_shader({lines_frag});
    } else if (variant.pass == Pass::shadow || variant.pass == Pass::pick) {
        sources.fragment = assemble_shader({common, fragment_glsl, material, silhouette_frag});
    } else if (variant.pass == Pass::surface && DisplayOptions{variant.view}.lit()) {
        sources.fragment = assemble_shader({common, fragment_glsl, material, shadow_glsl, lit_frag});
    } else {
        sources.fragment = assemble_shader({common, fragment_glsl, debug_frag});
    }
    return sources;
}

Program make_program(const ShaderSources& sources) {
    Program program(sources);
    program.use();
    program.set("shadow_map", unit_shadow);
    program.set("palette", unit_palette);
    program.set("bones", unit_bones);
    program.set("selected_joints", unit_selected_joints);
    program.set("morph_deltas", unit_morph_deltas);
    program.set("more_influences", unit_more_influences);
    for (int unit = 0; unit < max_layers; ++unit)
        glUniform1i(glGetUniformLocation(program.name(), fmt::format("maps[{}]", unit).c_str()), unit);
    if (const GLuint lights = glGetUniformBlockIndex(program.name(), "Lights"); lights != GL_INVALID_INDEX)
        glUniformBlockBinding(program.name(), lights, lights_binding);
    return program;
}

Programs::Programs()
    : backdrop(make_program({assemble_shader({glsl::backdrop_vert}), assemble_shader({glsl::lines_frag})})),
      ground(make_program(
          {assemble_shader({glsl::ground_vert}), assemble_shader({glsl::shadow_glsl, glsl::ground_frag})})),
      lines(make_program({assemble_shader({glsl::lines_vert}), assemble_shader({glsl::lines_frag})})) {}

Program& Programs::for_meshes(const ShaderVariant& variant) {
    const auto known = variants_.find(variant);
    if (known != variants_.end()) return known->second;
    return variants_.emplace(variant, make_program(mesh_sources(variant))).first->second;
}

}  // namespace kiln::viewer
