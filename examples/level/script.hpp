#pragma once

#include <kiln/assets.hpp>

#include "game/game.hpp"

/// Plays script.txt. After each line, prints where the robot, its fist and its left foot are.
void play_script(Game& game, const kiln::Assets& assets);
