#include "request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kiln::viewer {
namespace {

/// `named` has a name for each index below its size.
template <class Named>
offline::Failure unknown_name(std::string_view kind, const std::string& name, const Named& named) {
    constexpr std::size_t max_listed = 30;
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < std::min(named.size(), max_listed); ++i) names.push_back(named[i].name);
    if (named.size() > max_listed) names.emplace_back("...");
    return offline::Failure({offline::Code::name_missing, fmt::format("the model has no {} called \"{}\"", kind, name),
                             names.empty() ? "it has none" : fmt::format("it has: {}", fmt::join(names, ", "))});
}

std::uint32_t find_camera(const Model& model, const std::string& name) {
    std::vector<Node> nodes;
    for (const kiln::Camera& camera : model.cameras()) {
        if (nodes.emplace_back(model.nodes()[camera.node]).name == name) return camera.node;
    }
    throw unknown_name("camera", name, nodes);
}

/// Hides every node of this name with all that is under it or, if there is none, the nodes that show such a mesh.
void hide(DisplayOptions& display, const Model& model, const std::string& name) {
    bool found = false;
    for (std::uint32_t i = 0; i < model.nodes().size(); ++i) {
        if (model.nodes()[i].name != name) continue;
        display.conceal(model, i, true);
        found = true;
    }
    if (found) return;
    for (const Instance& instance : model.instances()) {
        if (model.meshes()[instance.mesh].name != name) continue;
        display.concealed.insert(instance.node);
        found = true;
    }
    if (!found) throw unknown_name("node or mesh", name, model.nodes());
}

}  // namespace

Camera requested_camera(const Request& request, const Box& box, glm::vec2 size) {
    Camera camera = request.camera;
    camera.frame(box, size.x / size.y);
    if (request.aim) camera = {*request.aim, request.aim->w, camera.yaw, camera.pitch};
    camera.zoom(request.zoom);
    return camera;
}

DisplayOptions apply_request(const Request& request, const offline::Preview& preview, Actor& actor) {
    const Model& model = preview.model();
    if (!preview.requested_clips.empty()) actor.play(preview.requested_clips[0]);
    actor.seek(request.time.value_or(0));
    for (const auto& [name, weight] : request.morphs) {
        bool found = false;
        for (std::size_t i = 0; i < model.morphs().size(); ++i) {
            if (model.morphs()[i].name != name) continue;
            actor.override_weight(i, weight);
            found = true;
        }
        if (!found) throw unknown_name("blend shape", name, model.morphs());
    }
    DisplayOptions display = request.display;
    if (display.source && !request.output.empty() && !actor.source(display)) {
        throw offline::Failure({offline::Code::clip_missing, "--show source needs a clip with a skeleton of its own",
                                "give --clip a source file, such as Run.fbx"});
    }
    if (!request.camera_name.empty()) display.camera = find_camera(model, request.camera_name);
    for (const std::string& name : request.hide) hide(display, model, name);
    if (request.node.empty()) return display;
    display.node = model.find_node(request.node);
    if (!display.node) throw unknown_name("node", request.node, model.nodes());
    return display;
}

}  // namespace kiln::viewer
