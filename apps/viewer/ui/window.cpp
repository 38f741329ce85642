// The window and event loop of `kiln view`.
#include <epoxy/gl.h>

// GLFW must follow epoxy, or it includes the system's OpenGL header.
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <fmt/core.h>

#include "ui/panels.hpp"

namespace kiln::viewer {
namespace {

offline::Failure no_window(const char* cause) {
    const char* detail = nullptr;
    glfwGetError(&detail);
    return offline::Failure({offline::Code::graphics,
                             fmt::format("{} ({})", cause, detail ? detail : "no reason given"),
                             "`kiln render FILE -o picture.png` draws the same picture with no display or GPU"});
}

using Window = std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)>;

Window open_window(glm::ivec2 size) {
    if (!glfwInit()) throw no_window("there is no display to open a window on");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, size.x == 0);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    if (size.x == 0) size = {1280, 800};
    Window window(glfwCreateWindow(size.x, size.y, "kiln", nullptr, nullptr), [](GLFWwindow*) { glfwTerminate(); });
    if (!window) throw no_window("the display has no driver for OpenGL 3.3");
    glfwMakeContextCurrent(window.get());
    glfwSwapInterval(1);
    return window;
}

float content_scale(GLFWwindow* window) {
    float scale = 1;
    glfwGetWindowContentScale(window, &scale, nullptr);
    return std::max(scale, 1.0F);
}

/// Before 1.87, ImGui polls keys once a frame, and would miss a key that was pressed and released within a slow frame.
/// Later versions queue the events, and stop the program if the polled keys are set too.
void set_polled_key([[maybe_unused]] int key, [[maybe_unused]] bool is_down) {
#if IMGUI_VERSION_NUM < 18700
    ImGui::GetIO().KeysDown[key] = is_down;
#endif
}

class EventLoop {
public:
    EventLoop(GLFWwindow* window, const Request& request)
        : window_(window), gui_(content_scale(window)), session_(request, gui_) {
        glfwSetWindowUserPointer(window, this);
        // ImGui's own callbacks, which come next, pass events on to these.
        glfwSetKeyCallback(window, [](GLFWwindow* w, int key, int, int action, int modifiers) {
            EventLoop& loop = wake(w);
            if (action != GLFW_RELEASE && !ImGui::GetIO().WantTextInput &&
                !(modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER))) {
                loop.keys_.push_back(key);
            }
            if (action == GLFW_PRESS && key != GLFW_KEY_UNKNOWN) loop.pressed_.push_back(key);
        });
        glfwSetCharCallback(window, [](GLFWwindow* w, unsigned character) { wake(w).gui_.request_glyph(character); });
        glfwSetDropCallback(window, [](GLFWwindow* w, int count, const char** paths) {
            wake(w).dropped_.assign(paths, paths + count);
        });
        glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int, int, int) { wake(w); });
        glfwSetCursorPosCallback(window, [](GLFWwindow* w, double, double) { wake(w); });
        glfwSetCursorEnterCallback(window, [](GLFWwindow* w, int) { wake(w); });
        glfwSetScrollCallback(window, [](GLFWwindow* w, double, double) { wake(w); });
        glfwSetFramebufferSizeCallback(window, [](GLFWwindow* w, int, int) { wake(w); });
        glfwSetWindowRefreshCallback(window, [](GLFWwindow* w) { wake(w); });
        ImGui_ImplGlfw_InitForOpenGL(window, true);
    }
    EventLoop(const EventLoop&) = delete;
    EventLoop& operator=(const EventLoop&) = delete;
    ~EventLoop() { ImGui_ImplGlfw_Shutdown(); }

    /// Draws only while something changes, so a window that is left open costs nothing.
    void run() {
        for (double before = glfwGetTime(); !glfwWindowShouldClose(window_);) {
            const bool visible = !glfwGetWindowAttrib(window_, GLFW_ICONIFIED);
            const bool animating = session_.animating() && visible;
            (frames_due_ > 0 && visible) || animating ? glfwPollEvents() : glfwWaitEventsTimeout(0.05);
            for (const std::string& path : std::exchange(dropped_, {})) session_.open(offline::to_path(path));
            if (session_.poll()) frames_due_ = settling_frames;
            for (const int key : std::exchange(keys_, {})) press(key);
            const double now = glfwGetTime();
            if (animating) session_.advance(static_cast<float>(now - before));
            before = now;
            if (visible && (frames_due_ > 0 || animating)) draw();
        }
    }

private:
    static constexpr int settling_frames = 3;  // ImGui lays out from what it measured in the frame before.

    static EventLoop& wake(GLFWwindow* window) {
        EventLoop& loop = *static_cast<EventLoop*>(glfwGetWindowUserPointer(window));
        loop.frames_due_ = settling_frames;
        return loop;
    }

    void press(int key) {
        if (key >= GLFW_KEY_1 && key <= GLFW_KEY_9) session_.display.view = static_cast<ViewMode>(key - GLFW_KEY_1);
        if (key == GLFW_KEY_0) session_.display.view = ViewMode::meshlets;
        if (key == GLFW_KEY_SPACE) session_.toggle_play();
        if (key == GLFW_KEY_LEFT || key == GLFW_KEY_RIGHT) session_.step(key == GLFW_KEY_LEFT ? -1 : 1);
        if (key == GLFW_KEY_F) session_.frame();
        if (key == GLFW_KEY_R) session_.reload();
        if (key == GLFW_KEY_C) session_.set_crowd(!session_.crowd_on);
        if (key == GLFW_KEY_W) session_.display.wireframe ^= true;
        if (key == GLFW_KEY_H) session_.toggle_hidden();
        if (key == GLFW_KEY_U) session_.display.concealed.clear();
        if (key == GLFW_KEY_ESCAPE) session_.display.node.reset();
    }

    void draw() {
        frames_due_ = std::max(frames_due_ - 1, 0);
        const std::vector<int> pressed = std::exchange(pressed_, {});
        for (const int key : pressed) set_polled_key(key, true);
        ImGui_ImplGlfw_NewFrame();
        gui_.begin();
        draw_window(session_);
        if (!ImGui::IsAnyItemActive()) session_.save_edits();
        gui_.finish(0);
        for (const int key : pressed) set_polled_key(key, glfwGetKey(window_, key) == GLFW_PRESS);
        glfwSwapBuffers(window_);
        if (const std::string title = session_.title(); title != title_)
            glfwSetWindowTitle(window_, (title_ = title).c_str());
    }

    GLFWwindow* window_;
    Gui gui_;
    Session session_;
    int frames_due_ = settling_frames;
    std::vector<int> keys_, pressed_;
    std::vector<std::string> dropped_;
    std::string title_;
};

}  // namespace

void run_window(const Request& request) {
    const Window window = open_window(request.size);
    EventLoop(window.get(), request).run();
}

}  // namespace kiln::viewer
