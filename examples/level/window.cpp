#include "window.hpp"

#include <epoxy/gl.h>
// Epoxy has to come first.
#include <GLFW/glfw3.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "draw/renderer.hpp"

namespace {

GLFWwindow* open_window(const std::string& title, int width, int height) {
    if (glfwInit() == 0) throw std::runtime_error("there is no display: pass --script --picture level.png");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SRGB_CAPABLE, GLFW_TRUE);
    glfwWindowHint(GLFW_SAMPLES, 4);
    GLFWwindow* window = glfwCreateWindow(width, height, title.c_str(), nullptr, nullptr);
    if (window == nullptr) throw std::runtime_error("cannot open a window with OpenGL 3.3");
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);  // A tap between two steps counts.
    return window;
}

}  // namespace

void play_in_window(Game& game, const kiln::Assets& assets, int width, int height) {
    const std::string title(game.level().scenery().model().properties().text("title").value_or("meshkiln"));
    GLFWwindow* window = open_window(title, width, height);
    const auto down = [window](int key) { return glfwGetKey(window, key) == GLFW_PRESS; };
    Renderer renderer(assets, game);
    for (double played = glfwGetTime(); glfwWindowShouldClose(window) == 0 && !down(GLFW_KEY_ESCAPE);) {
        const double now = glfwGetTime();
        played = std::max(played, now - 0.25);  // After a stall, the game does not catch up.
        while (played < now) {
            game.step({down(GLFW_KEY_W), down(GLFW_KEY_A), down(GLFW_KEY_S), down(GLFW_KEY_D),
                       down(GLFW_KEY_LEFT_SHIFT), down(GLFW_KEY_SPACE), down(GLFW_KEY_Q), down(GLFW_KEY_E)});
            played += Game::step_seconds;
        }
        glfwGetFramebufferSize(window, &width, &height);
        if (height > 0) renderer.draw(0, width, height);
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    glfwTerminate();
}
