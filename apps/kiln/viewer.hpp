// The commands that need graphics libraries are another program's, kiln-view, so that kiln runs without them.
#pragma once

#include <string_view>

#include "pipeline/options.hpp"

namespace CLI {
class App;
}

namespace kiln::cli {

struct ViewerCommand {
    const char* name;
    const char* help;
};

inline constexpr ViewerCommand view_command{"view", "Show a model in a window, just as a game will get it"};
inline constexpr ViewerCommand render_command{"render", "Draw a model to a PNG file, with no display"};

inline bool is_viewer_command(std::string_view word) {
    return word == view_command.name || word == render_command.name;
}

/// Hands this process and its arguments to the kiln-view beside this program. Returns an exit status if it cannot.
int start_viewer(char** argv);

/// The flags that decide what a source cooks to, for kiln-view to take as kiln does.
void add_cook_options(CLI::App& command, offline::CookOptions& options);

}  // namespace kiln::cli
