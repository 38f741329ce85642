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
    Camera camera;  ///< Only its angles: the rest comes from framing the model.
    float zoom = 1;
    std::optional<glm::vec4> aim;  ///< A target and a distance, in place of framing.
    std::optional<float> time;
    Look look;
    std::string node;
    std::vector<std::pair<std::string, float>> morphs;
    std::uint32_t crowd = 0;

    std::filesystem::path output;  ///< Empty for a window. The rest is only for a file.
    int sheet = 0;
    bool timings = false;
};

/// The request, or the exit status once help or a usage error has been printed.
std::variant<Request, int> parse_request(int argc, const char* const* argv);

/// Gives the actor the clip, time and blend shapes that were asked for. Returns the look, with its node.
/// Throws if the model lacks a name.
Look stage_request(const Request& request, const offline::Preview& preview, Actor& actor);

/// The camera that was asked for, on this box and for a picture of this size.
Camera requested_camera(const Request& request, const Box& box, glm::vec2 size);

/// Throws if it cannot.
void render_to_file(const Request& request, offline::Report& report);
/// Returns when the window is closed. Throws if there can be none.
void run_window(const Request& request);

}  // namespace kiln::viewer
