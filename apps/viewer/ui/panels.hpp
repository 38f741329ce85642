#pragma once

#include "ui/session.hpp"

namespace kiln::viewer {

/// One frame of the whole window: panels, the picture between them, and the mouse on it.
void draw_window(Session& session);

/// The left panel: clips, blend shapes, levels of detail and nodes.
void draw_outline(Session& session, Shown& shown);
/// The right panel: materials, figures and warnings.
void draw_inspector(Session& session, Shown& shown);

void heading(const char* text);
/// For the last item.
void tooltip(const char* text);
/// Starts a row whose next item fills the room to the right of this label.
void row_label(std::string_view text);
/// A row to choose, with any text on it. Returns whether it was clicked.
bool list_row(std::string_view text, bool chosen, const std::string& note = {});
/// With commas between the thousands.
std::string grouped(std::size_t number);

}  // namespace kiln::viewer
