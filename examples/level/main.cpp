// A robot walks through a lit level. The models, images, clips and shaders all come from one pack.
//
//     cmake -B build && cmake --build build      # also cooks and packs
//     build/example_level build/level.kpak       # WASD walks, Shift runs, Space attacks, Q and E swing the camera
//     build/example_level build/level.kpak --script --picture level.png --width 1100
//
// --script plays data/script.txt instead of the keyboard, and needs no display. Further packs or folders override the
// first, as a patch or a mod does.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <kiln/assets.hpp>
#include <kiln/decompress.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "game/game.hpp"
#include "picture.hpp"
#include "script.hpp"
#include "window.hpp"

namespace {

struct Arguments {
    std::vector<std::string> mounts;
    bool script = false;
    std::string picture;
    int width = 1100;
};

Arguments parse_arguments(int argc, char** argv) {
    Arguments arguments;
    bool known = true;
    for (int i = 1; i < argc; ++i) {
        const std::string word = argv[i];
        if (word == "--script") {
            arguments.script = true;
        } else if (word == "--picture" && i + 1 < argc) {
            arguments.picture = argv[++i];
        } else if (word == "--width" && i + 1 < argc) {
            const long width = std::strtol(argv[++i], nullptr, 10);
            if (width < 16 || width > 4096) throw std::runtime_error("--width takes a number from 16 to 4096");
            arguments.width = static_cast<int>(width);
        } else if (word.starts_with("--")) {
            known = false;
        } else {
            arguments.mounts.push_back(word);
        }
    }
    if (!known || arguments.mounts.empty())
        throw std::runtime_error("usage: example_level PACK_OR_FOLDER... [--script] [--picture FILE.png] [--width N]");
    return arguments;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const Arguments arguments = parse_arguments(argc, argv);
        kiln::Assets assets(kiln::all_decompressors());
        for (const std::string& path : arguments.mounts) {
            if (const auto mounted = assets.mount(path); !mounted)
                throw std::runtime_error(path + ": " + mounted.error().message);
        }

        Game game(assets);
        const int width = arguments.width, height = width * 9 / 16;
        if (arguments.script) play_script(game, assets);
        if (!arguments.picture.empty()) {
            write_picture(game, assets, arguments.picture, width, height);
        } else if (!arguments.script) {
            play_in_window(game, assets, width, height);
        }
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
