#include "script.hpp"

#include <cmath>
#include <cstdio>
#include <kiln/vector_math.hpp>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

#include "need.hpp"

namespace {

void print_place(const char* name, const kiln::Float3& place) {
    std::printf("%s %.3f %.3f %.3f\n", name, place.x, place.y, place.z);
}

}  // namespace

void play_script(Game& game, const kiln::Assets& assets) {
    const kiln::Asset file = need(assets.read("script.txt"));
    std::istringstream lines{std::string(file.text())};
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line.substr(0, line.find('#')));
        if ((words >> std::ws).eof()) continue;
        float seconds = 0;
        words >> seconds;
        std::set<std::string> keys;
        for (std::string key; words >> key;) keys.insert(key);
        const auto take = [&](const char* key) { return keys.erase(key) != 0; };
        const Input input{take("W"),     take("A"),     take("S"), take("D"),
                          take("Shift"), take("Space"), take("Q"), take("E")};
        if (seconds <= 0 || seconds > 3600 || !keys.empty()) {
            throw std::runtime_error("script.txt: \"" + line +
                                     "\" must be up to 3600 seconds, then any of W, A, S, D, Q, E, Shift and Space");
        }

        for (long steps = std::lround(seconds / Game::step_seconds); steps > 0; --steps) game.step(input);
        print_place("robot", kiln::translation_of(game.robot().object().world));
        print_place("fist", game.robot().fist());
        print_place("foot", game.robot().left_foot());
    }
}
