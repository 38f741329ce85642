#include "game/game.hpp"

#include <cstdio>
#include <kiln/vector_math.hpp>
#include <string>

Game::Game(const kiln::Assets& assets)
    : level_(assets, "level/Courtyard.kmesh"), collision_(level_.objects()), robot_(assets, level_.marker("Spawn")) {
    for (const Object& object : level_.objects()) objects_.push_back(&object);
    objects_.push_back(&robot_.object());
}

kiln::Float4 Game::orbit() const {
    return kiln::axis_angle({0, 1, 0}, orbit_angle_);
}

void Game::step(const Input& input) {
    orbit_angle_ += 1.5F * step_seconds * (float(input.orbit_right) - float(input.orbit_left));
    const kiln::Float3 way{float(input.right) - float(input.left), 0, float(input.back) - float(input.forward)};
    const Order order{kiln::rotate(orbit(), way), input.run, input.attack};

    level_.advance(step_seconds);
    robot_.advance(step_seconds, order, collision_, [this](const kiln::PlayedEvent& event) {
        if (event.name == "hit") {
            level_.strike(robot_.fist());
        } else if (event.weight > 0) {
            const std::string ground(robot_.ground_sound().empty() ? "ground" : robot_.ground_sound());
            std::printf("%s on %s, at volume %.2f\n", std::string(event.name).c_str(), ground.c_str(), event.weight);
        }
    });
}
