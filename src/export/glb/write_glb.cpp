#include "parts.hpp"

namespace kiln::offline {

Buffer<char> write_glb(const Model& model, std::span<const Animation> animations, const GlbMaps& maps,
                       const std::string& name) {
    const bool has_root_motion =
        std::ranges::any_of(animations, [](const Animation& animation) { return animation.clip().has_root_motion(); });
    glb::Document document;
    const glb::Nodes nodes =
        glb::add_nodes(model, has_root_motion, glb::find_toggled_nodes(model, animations), name, document);
    const std::vector<std::uint32_t> uv_needs = glb::add_materials(model, maps, document);
    const glb::Skins skins = glb::add_skins(model, document);
    glb::add_meshes(model, nodes, skins, uv_needs, document);
    glb::add_level(model, document);
    glb::add_animations(model, animations, nodes, document);
    glb::add_lods(model, nodes, document);
    return document.finish();
}

}  // namespace kiln::offline
