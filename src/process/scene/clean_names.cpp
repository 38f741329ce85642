#include <fmt/core.h>

#include "base/text.hpp"
#include "process/passes.hpp"

namespace kiln::offline {
namespace {

/// Text that is UTF-8 stays as it is, line ends and all.
template <class Clean>
void clean_properties(std::vector<SceneProperty>& properties, const Clean& clean) {
    for (SceneProperty& property : properties) {
        clean(property.name);
        if (auto* text = std::get_if<std::string>(&property.value); text && !is_utf8(*text)) clean(*text);
        if (auto* items = property.items()) clean_properties(*items, clean);
    }
}

}  // namespace

void clean_names(Scene& scene, Warnings& warnings) {
    std::string example;
    std::size_t invalid = 0;
    const auto note = [&](const std::string& name) {
        if (!is_utf8(name) && invalid++ == 0) example = name;
    };
    const auto clean = [&](std::string& name) {
        note(name);
        name = printable(name);
    };
    const auto clean_owner = [&](auto& owner) {
        clean(owner.name);
        clean_properties(owner.properties, clean);
    };
    clean_properties(scene.properties, clean);
    for (SceneNode& node : scene.nodes) clean_owner(node);
    for (SceneMaterial& material : scene.materials) clean_owner(material);
    for (SceneMorph& morph : scene.morphs) clean(morph.name);
    for (RawClip& clip : scene.clips) {
        clean(clip.take);
        for (KeyedCurve& curve : clip.curves) clean(curve.name);
    }
    for (RawMesh& mesh : scene.meshes) {
        clean_owner(mesh);
        for_each_attribute(mesh, [&](auto& attribute) { clean(attribute.name); });
    }
    // Paths keep their bytes, which may be just what the file on disk is called.
    for (const Image& image : scene.images) {
        if (!image.wanted.empty()) note(image.wanted.front());
    }
    if (invalid == 0) return;
    warnings.add({.code = Code::encoding,
                  .message = fmt::format("a name is not UTF-8, so its bytes are spelled out, as in \"{}\"", example),
                  .hint = "name the source's encoding, as in --encoding cp949 for Korean Windows",
                  .count = invalid});
}

}  // namespace kiln::offline
