// Writing over a picture, behind any panel.
#pragma once

#include "stage/camera.hpp"
#include "ui/gui.hpp"

namespace kiln::viewer {

/// The axes that the model is stored in, and a bar as long as a grid square is at the camera's target.
void draw_hud(const Area& area, const Camera& camera, Space space);

void draw_caption(const Area& area, const std::string& text);

}  // namespace kiln::viewer
