#pragma once

#include <imgui.h>

#include <set>
#include <string>
#include <string_view>

#include "draw/gl.hpp"

namespace kiln::viewer {

namespace theme {
inline constexpr ImU32 bar = IM_COL32(24, 26, 31, 255);
inline constexpr ImU32 panel = IM_COL32(31, 33, 39, 255);
inline constexpr ImU32 text = IM_COL32(222, 225, 231, 255);
inline constexpr ImU32 faint = IM_COL32(143, 149, 162, 255);
inline constexpr ImU32 accent = IM_COL32(240, 150, 70, 255);
inline constexpr ImU32 chosen = IM_COL32(112, 72, 40, 255);
inline constexpr ImU32 warning = IM_COL32(240, 200, 90, 255);
inline constexpr ImU32 error = IM_COL32(104, 34, 38, 255);
}  // namespace theme

/// In pixels, from the upper left.
struct Area {
    glm::vec2 corner, size;
};

inline ImVec2 to_imgui(glm::vec2 v) {
    return {v.x, v.y};
}

/// A length that was designed for 96 dots an inch, in the screen's own pixels.
float px(float length);

/// Dear ImGui, with our theme and fonts, drawing into the current OpenGL context.
class Gui {
public:
    explicit Gui(float scale);
    Gui(const Gui&) = delete;
    Gui& operator=(const Gui&) = delete;
    ~Gui();

    /// From the next frame on, this text's characters can be shown if any font of the system's has them.
    void need_glyphs(std::string_view text);
    void need_glyph(char32_t character);

    /// Once a window has given ImGui its size and input.
    void begin();
    void begin_without_window(glm::vec2 size);
    void finish(GLuint framebuffer);

private:
    void load_fonts();

    float scale_;
    std::set<char32_t> characters_;  ///< Beyond Latin-1.
    bool fonts_stale_ = true;
    ImVector<ImWchar> ranges_;
};

}  // namespace kiln::viewer
