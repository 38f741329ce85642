#include "ui/hud.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "draw/frame.hpp"

namespace kiln::viewer {
namespace {

void draw_axes(ImDrawList& list, glm::vec2 centre, const glm::mat3& view_axes) {
    std::array order{0, 1, 2};
    std::ranges::sort(order, {}, [&](int axis) { return view_axes[axis].z; });
    for (const int axis : order) {
        const glm::vec3 rgb = axis_colors[static_cast<std::size_t>(axis)];
        const ImU32 color = ImGui::ColorConvertFloat4ToU32({rgb.r, rgb.g, rgb.b, 1});
        const glm::vec2 tip = centre + glm::vec2(view_axes[axis].x, -view_axes[axis].y) * px(30);
        const std::string letter(1, "XYZ"[axis]);
        const ImVec2 size = ImGui::CalcTextSize(letter.c_str());
        list.AddLine(to_imgui(centre), to_imgui(tip), color, px(2));
        list.AddCircleFilled(to_imgui(tip), px(9), color);
        list.AddText(to_imgui(glm::round(tip - glm::vec2(size.x, size.y) / 2.0F)), theme::bar, letter.c_str());
    }
}

std::string length_text(float metres) {
    if (metres > 500) return fmt::format("{:.4g} km", metres / 1000);
    if (metres > 0.5F) return fmt::format("{:.4g} m", metres);
    return metres > 0.005F ? fmt::format("{:.4g} cm", metres * 100) : fmt::format("{:.4g} mm", metres * 1000);
}

}  // namespace

void draw_hud(const Area& area, const Camera& camera, Space space) {
    if (std::min(area.size.x, area.size.y) < px(240)) return;  // The HUD would hide the model.
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    draw_axes(list, area.corner + glm::vec2(px(52), area.size.y - px(52)),
              glm::transpose(camera.axes()) * axes_of(space));

    const float length = std::round(camera.grid_spacing() / camera.view_height(camera.target) * area.size.y);
    const glm::vec2 end = area.corner + area.size - px(20);
    const std::array<ImVec2, 4> bar{
        {{end.x - length, end.y - px(5)}, {end.x - length, end.y}, {end.x, end.y}, {end.x, end.y - px(5)}}};
    for (std::size_t i = 1; i < bar.size(); ++i) list.AddLine(bar[i - 1], bar[i], theme::faint, px(1));
    const std::string label = length_text(camera.grid_spacing());
    list.AddText({end.x - ImGui::CalcTextSize(label.c_str()).x, end.y - px(26)}, theme::faint, label.c_str());
}

void draw_caption(const Area& area, const std::string& text) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.PushClipRect(to_imgui(area.corner), to_imgui(area.corner + area.size));
    list.AddText(to_imgui(area.corner + glm::vec2(px(10), px(6))), theme::text, text.c_str());
    list.PopClipRect();
}

}  // namespace kiln::viewer
