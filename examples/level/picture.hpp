#pragma once

#include <kiln/assets.hpp>
#include <string>

#include "game/game.hpp"

/// Draws one frame into a PNG file, with no display. Needs EGL, and so Linux.
void write_picture(const Game& game, const kiln::Assets& assets, const std::string& path, int width, int height);
