#include <fmt/core.h>

#include "ui/panels.hpp"

namespace kiln::viewer {
namespace {

/// Starts a list, which scrolls if its rows need over a quarter of the panel.
void begin_list(const char* id, std::size_t rows, float row_height) {
    const float height = std::min(static_cast<float>(rows) * row_height, std::floor(ImGui::GetWindowHeight() / 4));
    ImGui::BeginChild(id, {0, height});
}

void draw_clips(Session& session, LoadedModel& shown) {
    const std::vector<Animation>& animations = shown.preview().animations;
    if (animations.empty()) return;
    heading("Clips");
    begin_list("clips", animations.size() + 1, ImGui::GetTextLineHeightWithSpacing() + 1);
    ImGui::SetCursorPosY(px(3));
    const std::optional<std::size_t> selected = shown.actor.clip_index();
    if (list_row("Rest pose", !selected && !session.crowd_on)) session.choose_clip({});
    for (std::size_t i = 0; i < animations.size(); ++i) {
        const Clip& clip = animations[i].clip();
        ImGui::PushID(static_cast<int>(i));
        if (list_row(clip.name(), i == selected && !session.crowd_on, fmt::format("{:.2f} s", clip.duration())))
            session.choose_clip(i);
        ImGui::PopID();
    }
    ImGui::EndChild();
}

void draw_morphs(Session& session, Actor& actor) {
    const List<Morph> morphs = actor.model().morphs();
    if (morphs.empty()) return;
    heading("Blend shapes");
    begin_list("morphs", morphs.size(), ImGui::GetFrameHeightWithSpacing());
    for (std::size_t i = 0; i < morphs.size(); ++i) {
        ImGui::PushID(static_cast<int>(i));
        row_label(morphs[i].name);
        float weight = actor.pose().morph_weights()[i];
        const bool moved =
            ImGui::SliderFloat("##weight", &weight, 0, 1, actor.weight_override(i) ? "%.2f held" : "%.2f");
        const bool released = ImGui::IsItemClicked(ImGuiMouseButton_Right);
        if (moved || released) actor.override_weight(i, moved ? std::optional(weight) : std::nullopt);
        session.needs_redraw |= moved || released;
        tooltip(fmt::format("{}\nRight-click to follow the clip again", morphs[i].name).c_str());
        ImGui::PopID();
    }
    ImGui::EndChild();
}

void draw_levels(DisplayOptions& display, const Model& model) {
    std::size_t coarsest = 0;
    for (const Mesh& mesh : model.meshes()) coarsest = std::max(coarsest, mesh.lods.size());
    if (coarsest == 0) return;
    heading("Levels of detail");
    if (list_row("By distance", !display.lod)) display.lod.reset();
    tooltip("The coarsest that is right to a pixel");
    for (std::uint32_t level = 0; level <= coarsest; ++level) {
        std::size_t triangles = 0;
        for (const Mesh& mesh : model.meshes()) {
            for (const Section& section : sections_at(mesh, level)) triangles += section.index_count / 3;
        }
        if (list_row(fmt::format("Level {}", level), display.lod == level, with_commas(triangles) + " triangles"))
            display.lod = level;
    }
}

void draw_cameras(Session& session, const Model& model) {
    if (model.cameras().empty()) return;
    heading("Cameras");
    begin_list("cameras", model.cameras().size() + 1, ImGui::GetTextLineHeightWithSpacing() + 1);
    ImGui::SetCursorPosY(px(3));
    if (list_row("Orbit", !session.display.camera)) session.look_through({});
    for (const kiln::Camera& camera : model.cameras()) {
        ImGui::PushID(static_cast<int>(camera.node));
        if (list_row(model.nodes()[camera.node].name, camera.node == session.display.camera))
            session.look_through(camera.node);
        ImGui::PopID();
    }
    ImGui::EndChild();
}

void draw_lighting(DisplayOptions& display) {
    heading("Lights");
    ImGui::Checkbox("Own", &display.own_lights);
    tooltip("The model's lights, in place of the default ones");
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    ImGui::BeginDisabled(!display.own_lights);
    ImGui::SliderFloat("##exposure", &display.exposure, -8, 8, "Exposure %+.1f");
    ImGui::EndDisabled();
}

/// Draws the dot at the end of the last row that hides a node, and returns whether the pointer is over the dot.
bool draw_hiding_dot(bool concealed) {
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    const float right = ImGui::GetWindowPos().x + ImGui::GetWindowContentRegionMax().x + ImGui::GetScrollX();
    const ImVec2 centre(right - px(9), (low.y + high.y) / 2);
    const bool hovered = ImGui::IsItemHovered() && ImGui::GetIO().MousePos.x > right - px(18);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (concealed) list.AddCircle(centre, px(4), theme::accent);
    if (!concealed && ImGui::IsItemHovered()) list.AddCircleFilled(centre, px(4), hovered ? theme::text : theme::faint);
    if (hovered) tooltip(concealed ? "Show (H, or U for all)" : "Hide (H)");
    return hovered;
}

/// Draws a node's row, and returns whether the node is expanded.
bool draw_node(Session& session, const LoadedModel& shown, std::uint32_t index) {
    const Node node = shown.model().nodes()[index];
    const bool concealed = session.display.concealed.contains(index);
    ImGuiTreeNodeFlags flags = ImGuiTreeNodeFlags_OpenOnArrow | ImGuiTreeNodeFlags_SpanFullWidth |
                               ImGuiTreeNodeFlags_DefaultOpen | ImGuiTreeNodeFlags_NoTreePushOnOpen;
    if (shown.children[index].empty()) flags |= ImGuiTreeNodeFlags_Leaf;
    if (session.display.node == index) flags |= ImGuiTreeNodeFlags_Selected;
    ImGui::PushID(static_cast<int>(index));
    ImGui::PushStyleColor(ImGuiCol_Text, node.hidden || node.helper || concealed ? theme::faint : theme::text);
    const bool open = ImGui::TreeNodeEx("node", flags, "%s%s", node.name.data(), node.hidden ? "  (hidden)" : "");
    ImGui::PopStyleColor();
    ImGui::PopID();
    if (session.picked && session.display.node == index && !ImGui::IsItemVisible()) ImGui::SetScrollHereY();
    if (draw_hiding_dot(concealed)) {
        if (ImGui::IsItemClicked()) session.display.conceal(shown.model(), index, !concealed);
    } else if (ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen()) {
        const bool double_click = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        session.display.node = session.display.node == index && !double_click ? std::nullopt : std::optional(index);
        if (double_click) session.frame();
    }
    return open;
}

void draw_nodes(Session& session, const LoadedModel& shown) {
    heading("Nodes");
    ImGui::BeginChild("nodes", {0, 0}, false, ImGuiWindowFlags_HorizontalScrollbar);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(1), px(2)});
    std::vector<std::pair<std::uint32_t, float>> stack;  // A deep hierarchy would overflow the call stack.
    const auto push = [&stack](const std::vector<std::uint32_t>& nodes, float indent) {
        for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) stack.emplace_back(*node, indent);
    };
    std::set<std::uint32_t> above_picked;
    if (session.picked && session.display.node) {
        const List<Node> nodes = shown.model().nodes();
        for (auto at = nodes[*session.display.node].parent; at >= 0; at = nodes[static_cast<std::size_t>(at)].parent)
            above_picked.insert(static_cast<std::uint32_t>(at));
    }
    push(shown.children.back(), 0);
    while (!stack.empty()) {
        const auto [node, indent] = stack.back();
        stack.pop_back();
        ImGui::SetCursorPosX(indent);
        if (above_picked.contains(node)) ImGui::SetNextItemOpen(true);
        if (draw_node(session, shown, node)) push(shown.children[node], indent + px(11));
    }
    ImGui::PopStyleVar(2);
    ImGui::EndChild();
}

}  // namespace

void draw_outline(Session& session, LoadedModel& shown) {
    draw_clips(session, shown);
    draw_morphs(session, shown.actor);
    draw_cameras(session, shown.model());
    if (shown.asset->exposure > 0) draw_lighting(session.display);
    draw_levels(session.display, shown.model());
    draw_nodes(session, shown);
}

}  // namespace kiln::viewer
