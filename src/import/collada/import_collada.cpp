// Collada 1.4.1 and 1.5, from Khronos's "COLLADA - Digital Asset Schema" specifications.
#include "collada/animations.hpp"
#include "collada/level.hpp"

namespace kiln::offline {

Scene import_collada(const Source& source, const ImportOptions& options, Warnings& warnings) {
    using namespace collada;
    Document document(source, options.encoding, warnings);
    Sources sources(document);
    Hierarchy hierarchy(document);
    AnimationLibrary animations = read_channels(document, hierarchy);

    Scene scene;
    const auto is_skin = [](Element controller) { return !controller.child("skin").empty(); };
    hierarchy.add_nodes(!animations.channels.empty() || std::ranges::any_of(document.all("controller"), is_skin),
                        scene.nodes);
    const std::vector<DrivenValue<std::string>> values = add_level(document, hierarchy, animations, scene);
    const PlacedMorphs morphs = add_instances(document, sources, hierarchy, scene);
    if (document.is_from("Blender")) state_green(Green::up, scene.materials);
    if (options.clips) {
        scene.clips = sample_animations(document, sources, std::move(animations), hierarchy, morphs, values, scene,
                                        options, source.input.size());
    }
    for (const char* library : {"library_physics_models", "library_kinematics_models"}) {
        if (const Element models = document.root().child(library); models.first_child())
            document.skip(models, "physics and kinematics models");
    }
    change_basis(scene, document.basis());
    scene.source_metres_per_unit = document.basis().scale;
    return scene;
}

}  // namespace kiln::offline
