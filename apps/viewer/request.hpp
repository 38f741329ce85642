#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "stage/actor.hpp"
#include "stage/camera.hpp"

namespace kiln::viewer {

/// What the command line asks for.
struct Request {
    std::filesystem::path file;
    offline::PreviewOptions load;
    glm::ivec2 size{0};
    Camera camera;  ///< Only the yaw and pitch are used. Framing the model sets the rest.
    float zoom = 1;
    std::optional<glm::vec4> aim;  ///< A target and a distance, in place of framing.
    std::optional<float> time;
    DisplayOptions display;
    std::string node;
    std::string camera_name;  ///< The node whose camera to look through, in place of `camera`.
    std::vector<std::string> hide;
    std::vector<std::pair<std::string, float>> morphs;
    std::uint32_t crowd = 0;

    std::filesystem::path output;  ///< Empty for a window, which also ignores the fields below.
    int sheet = 0;
    bool timings = false;
};

/// Returns the request, or the exit status once help or a usage error has been printed.
std::variant<Request, int> parse_request(int argc, const char* const* argv);

/// Sets the actor's clip, time and blend shapes. Returns the display options, with the requested nodes in them.
/// Throws if the model has no node, mesh, camera or blend shape of a requested name.
DisplayOptions apply_request(const Request& request, const offline::Preview& preview, Actor& actor);

/// Returns the requested camera, framing `box` in a viewport of this size.
Camera requested_camera(const Request& request, const Box& box, glm::vec2 size);

/// Writes the PNG file. A load error goes into `report`, and any other failure is thrown.
void render_to_file(const Request& request, offline::Report& report);
/// Runs the window until it is closed. Throws if no window can be opened.
void run_window(const Request& request);

}  // namespace kiln::viewer
