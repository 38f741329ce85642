#pragma once

#include "ui/session.hpp"

namespace kiln::viewer {

/// Draws one frame of the panels and the viewport between them, and handles the mouse.
void draw_window(Session& session);

/// Draws the left panel: clips, blend shapes, cameras, lights, levels of detail and nodes.
void draw_outline(Session& session, LoadedModel& shown);
/// Draws the right panel: materials, the selected node, statistics and warnings.
void draw_inspector(Session& session, LoadedModel& shown);
/// Draws all that the selected node holds or, with no selection, the scene's properties.
void draw_node_details(Session& session, const LoadedModel& shown);
/// Draws properties under a heading, if there are any. A `node`'s numbers are shown as the clip animates them.
void draw_properties(Session& session, const char* title, const Properties& properties,
                     std::optional<std::uint32_t> node = {});

void heading(const char* text);
/// Gives the previous item a tooltip.
void tooltip(const char* text);
/// Starts a row whose next item fills the room to the right of this label.
void row_label(std::string_view text);
/// Draws a selectable row with any text. Returns whether it was clicked.
bool list_row(std::string_view text, bool selected, const std::string& note = {});
void wrapped(ImU32 color, const std::string& text);
/// Draws a label and a value. A long label takes a line of its own.
void stat_row(const char* label, const std::string& value);
std::string triple_text(float x, float y, float z, const char* between = ", ");
/// Formats a number with commas between the thousands.
std::string with_commas(std::size_t number);

}  // namespace kiln::viewer
