#include <fmt/core.h>

#include "ui/hud.hpp"
#include "ui/panels.hpp"

namespace kiln::viewer {
namespace {

template <class Content>
void panel(const char* name, const Area& area, ImU32 color, const Content& content, ImGuiWindowFlags flags = 0) {
    ImGui::SetNextWindowPos(to_imgui(area.corner));
    ImGui::SetNextWindowSize(to_imgui(area.size));
    ImGui::PushStyleColor(ImGuiCol_WindowBg, color);
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleColor();
    content();
    ImGui::End();
}

/// Draws a toggle button. Returns whether it was clicked.
bool toggle(const char* label, bool on, const char* help) {
    if (on) ImGui::PushStyleColor(ImGuiCol_Button, theme::selected);
    if (on) ImGui::PushStyleColor(ImGuiCol_ButtonHovered, theme::selected);
    const bool clicked = ImGui::Button(label);
    ImGui::PopStyleColor(on ? 2 : 0);
    tooltip(help);
    ImGui::SameLine();
    return clicked;
}

void gap() {
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(14));
}

void draw_view_choice(DisplayOptions& display, const LoadedModel* shown) {
    ImGui::SetNextItemWidth(px(150));
    if (ImGui::BeginCombo("##view", view_mode_names[static_cast<std::size_t>(display.view)].label,
                          ImGuiComboFlags_HeightLarge)) {
        for (std::size_t i = 0; i < view_mode_names.size(); ++i) {
            if (list_row(view_mode_names[i].label, static_cast<ViewMode>(i) == display.view,
                         std::to_string((i + 1) % 10)))
                display.view = static_cast<ViewMode>(i);
            tooltip(view_mode_names[i].help);
        }
        ImGui::EndCombo();
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(96));
    if (display.view != ViewMode::checker && display.view != ViewMode::uv && display.view != ViewMode::colors) {
        display.green_down ^=
            toggle("Green down", display.green_down, "Previews every normal map as one with green down");
        return;
    }
    if (ImGui::BeginCombo("##set", fmt::format("Set {}", display.set).c_str())) {
        std::map<std::uint32_t, std::string> sets{{0, ""}};
        for (const Mesh& mesh : shown ? shown->model().meshes() : List<Mesh>()) {
            for (const VertexAttribute& attribute : mesh.layout) {
                if (attribute.semantic == (display.view == ViewMode::colors ? Semantic::color : Semantic::uv))
                    sets[attribute.set] = attribute.name;
            }
        }
        for (const auto& [set, name] : sets) {
            if (list_row(fmt::format("Set {}  {}", set, name), set == display.set)) display.set = set;
        }
        ImGui::EndCombo();
    }
    ImGui::SameLine();
}

void draw_overlay_choice(DisplayOptions& display) {
    const auto count =
        std::ranges::count_if(overlay_names, [&](const OverlayName& overlay) { return display.*overlay.shown; });
    ImGui::SetNextItemWidth(px(130));
    if (ImGui::BeginCombo("##overlays", count == 0 ? "Overlays" : fmt::format("Overlays ({})", count).c_str(),
                          ImGuiComboFlags_HeightLargest)) {
        for (const auto& [name, shown] : overlay_names) {
            ImGui::Checkbox(name.label, &(display.*shown));
            tooltip(name.help);
        }
        ImGui::EndCombo();
    }
    ImGui::SameLine();
}

void draw_toolbar(Session& session) {
    DisplayOptions& display = session.display;
    draw_view_choice(display, session.shown.get());
    gap();
    draw_overlay_choice(display);
    display.ground ^= toggle("Ground", display.ground, "The grid, shadow, axes and scale");
    gap();
    if (toggle("Frame", false, "Take in the selected node, or everything (F)")) session.frame();
    if (toggle("Reload", false, "Changed files also reload by themselves (R)")) session.reload();
    gap();
    if (toggle("Crowd", session.crowd_on, "Many copies, animated from the bone texture (C)"))
        session.set_crowd(!session.crowd_on);
    if (!session.crowd_on) return;
    ImGui::SetNextItemWidth(px(170));
    session.needs_redraw |= ImGui::SliderInt("##crowd", &session.crowd_size, 1, max_crowd_size, "%d copies",
                                             ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    if (ImGui::IsItemDeactivatedAfterEdit()) session.frame();
}

enum class Icon : std::uint8_t { back, play, pause, forward };

bool icon_button(const char* id, Icon icon, const char* help) {
    const bool clicked = ImGui::Button(id, {px(32), 0});
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    const float x = (low.x + high.x) / 2, y = (low.y + high.y) / 2, r = px(icon == Icon::play ? 6 : 5);
    const float dx = icon == Icon::back ? -r : r;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto bar = [&](float at) { list.AddRectFilled({at - px(1), y - r}, {at + px(2), y + r}, theme::text); };
    if (icon != Icon::pause)
        list.AddTriangleFilled({x - 0.8F * dx, y + dx}, {x - 0.8F * dx, y - dx}, {x + 0.8F * dx, y}, theme::text);
    if (icon != Icon::play) bar(x + (icon == Icon::pause ? px(3) : dx));
    if (icon == Icon::pause) bar(x - px(3));
    tooltip(help);
    ImGui::SameLine();
    return clicked;
}

void draw_timeline(Session& session, Actor& actor) {
    if (icon_button("##back", Icon::back, "A frame back (Left)")) session.step(-1);
    if (icon_button("##play", session.animating() ? Icon::pause : Icon::play, "Play or pause (Space)"))
        session.toggle_play();
    if (icon_button("##on", Icon::forward, "A frame on (Right)")) session.step(1);

    const Clip* clip = session.crowd_on ? nullptr : actor.clip();
    float time = clip ? actor.player().time() : 0;
    const std::string label =
        clip ? fmt::format("%.3f s    frame {:.0f} of {}", time * clip->frame_rate(), clip->frame_count() - 1)
        : session.crowd_on ? "Each copy has its own clip and time"
                           : "Rest pose";
    ImGui::BeginDisabled(!clip);
    ImGui::SetNextItemWidth(-px(310));
    if (ImGui::SliderFloat("##time", &time, 0, clip ? clip->duration() : 1, label.c_str())) {
        actor.seek(time);
        session.needs_redraw = true;
    }
    if (ImGui::IsItemActive()) session.playing = false;
    ImGui::EndDisabled();
    ImGui::SameLine();

    const bool loop = actor.repeat() == Repeat::loop;
    if (toggle("Loop", loop, "Or else stop at the end")) actor.set_repeat(loop ? Repeat::once : Repeat::loop);
    float speed = actor.player().speed();
    ImGui::SetNextItemWidth(px(122));
    if (ImGui::SliderFloat("##speed", &speed, -2, 2, "Speed %.1f")) actor.set_speed(speed);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    ImGui::SliderFloat("##fade", &session.fade_seconds, 0, 2, "Fade %.1f s", ImGuiSliderFlags_AlwaysClamp);
    tooltip("How long one clip takes to give way to the next");
}

void handle_mouse(Session& session, const Area& area) {
    Camera& camera = session.camera;
    const ImGuiIO& io = ImGui::GetIO();
    ImGui::SetCursorPos({0, 0});
    ImGui::InvisibleButton(
        "picture", to_imgui(area.size),
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
        session.look_through({});
        camera.zoom(std::pow(1.15F, io.MouseWheel));
    }
    const bool dragged = io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] > px(3) * px(3);
    if (ImGui::IsItemDeactivated() && io.MouseReleased[ImGuiMouseButton_Left] && !dragged) {
        session.pick(glm::vec2(io.MousePos.x, io.MousePos.y) - area.corner);
        if (io.MouseClickedLastCount[ImGuiMouseButton_Left] == 2) session.frame();
    }
    const glm::vec2 moved(io.MouseDelta.x, io.MouseDelta.y);
    if (!ImGui::IsItemActive() || ImGui::IsItemActivated() || moved == glm::vec2(0)) return;
    if (io.MouseDown[ImGuiMouseButton_Left] && !dragged) return;  // A click that slips must not leave a camera.
    session.look_through({});
    if (io.MouseDown[ImGuiMouseButton_Left] && !io.KeyShift) {
        camera.orbit(glm::vec2(-moved.x, moved.y) * 30.0F / px(100));
    } else {
        camera.pan(moved / area.size.y);
    }
}

void draw_notices(const Session& session, const Area& area) {
    std::string status = session.loading() ? "Loading..." : "";
    if (session.shown && status.empty()) {
        status = fmt::format("{:.1f} ms    {} draws    {} triangles", session.frame_milliseconds,
                             with_commas(session.counts.calls), with_commas(session.counts.triangles));
        if (session.display.view == ViewMode::weights && !session.display.node)
            status += "\nSelect a joint among the nodes";
    }
    draw_caption(area, status);
    if (!session.shown && !session.loading()) {
        const char* text = "Drop a model here to open it";
        ImGui::GetBackgroundDrawList()->AddText(
            to_imgui(
                glm::round(area.corner + glm::vec2(area.size.x - ImGui::CalcTextSize(text).x, area.size.y / 2) / 2.0F)),
            theme::text, text);
    }
    if (session.error.empty()) return;
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const float width = area.size.x - 2 * px(14);
    const float height = ImGui::CalcTextSize(session.error.c_str(), nullptr, false, width).y + 2 * px(10);
    list.AddRectFilled(to_imgui(area.corner), to_imgui(area.corner + glm::vec2(area.size.x, height)), theme::error);
    list.AddText(nullptr, 0, to_imgui(area.corner + glm::vec2(px(14), px(10))), theme::text, session.error.c_str(),
                 nullptr, width);
}

}  // namespace

void draw_window(Session& session) {
    const glm::vec2 all(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y);
    LoadedModel* shown = session.shown.get();
    const float top = px(44), left = shown ? px(240) : 0, right = shown ? px(320) : 0;
    const float bottom = shown && !shown->preview().animations.empty() ? px(44) : 0;
    const Area viewport{{left, top}, glm::max(all - glm::vec2(left + right, top + bottom), 1.0F)};
    constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

    panel(
        "picture", viewport, 0, [&] { handle_mouse(session, viewport); },
        fixed | ImGuiWindowFlags_NoBringToFrontOnFocus);
    panel(
        "toolbar", {{0, 0}, {all.x, top}}, theme::bar, [&] { draw_toolbar(session); }, fixed);
    if (shown) {
        panel("outline", {{0, top}, {left, viewport.size.y}}, theme::panel, [&] { draw_outline(session, *shown); });
        panel("inspector", {{all.x - right, top}, {right, viewport.size.y}}, theme::panel,
              [&] { draw_inspector(session, *shown); });
    }
    if (bottom > 0) {
        panel(
            "timeline", {{0, all.y - bottom}, {all.x, bottom}}, theme::bar,
            [&] { draw_timeline(session, shown->actor); }, fixed);
    }
    session.picked = false;
    session.draw(viewport);
    draw_notices(session, viewport);
}

}  // namespace kiln::viewer
