#include "request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kiln::viewer {
namespace {

template <class Named>
offline::Failure unknown_name(std::string_view kind, const std::string& name, const List<Named>& list) {
    constexpr std::size_t max_listed = 30;
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < std::min(list.size(), max_listed); ++i) names.push_back(list[i].name);
    if (list.size() > max_listed) names.emplace_back("...");
    return offline::Failure({offline::Code::name_missing, fmt::format("the model has no {} called \"{}\"", kind, name),
                             names.empty() ? "it has none" : fmt::format("it has: {}", fmt::join(names, ", "))});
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
    if (request.node.empty()) return display;
    display.node = model.find_node(request.node);
    if (!display.node) throw unknown_name("node", request.node, model.nodes());
    return display;
}

}  // namespace kiln::viewer
