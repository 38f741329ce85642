#pragma once

#include <kiln/assets.hpp>

#include "game/game.hpp"

/// Plays by the keyboard until the window is closed or Escape is pressed.
void play_in_window(Game& game, const kiln::Assets& assets, int width, int height);
