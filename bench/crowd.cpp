// The processor's share of the viewer's frame for a crowd. Nothing is drawn, so no GPU is needed.
//     bench_crowd MODEL.kmesh MEMBERS THREADS
// The model needs a bone texture. Prints a line for each camera: its name, the members in view, the draw calls, the
// triangles, and the least milliseconds of each step and of the whole.
#include "stage/crowd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "base/parallel.hpp"
#include "draw/draw_list.hpp"

namespace {

using namespace kiln;

constexpr glm::vec2 viewport{1920, 1080};
constexpr int frames = 30;

void time_frames(const char* name, const viewer::Asset& asset, const viewer::Crowd& crowd,
                 const viewer::Camera& camera) {
    const viewer::Actor actor(asset);
    const viewer::DisplayOptions display;
    std::vector<BoneState> mapped_buffer;  // Stands for the driver's copy.
    std::vector<double> least(5, 1e9);
    std::size_t calls = 0, triangles = 0;
    for (int frame = 0; frame < frames; ++frame) {
        offline::Timings timings;
        const viewer::SeenMembers seen = viewer::members_in_view(crowd, camera, viewport.x / viewport.y);
        timings.finished("cull and sort");
        const viewer::CrowdInView view = viewer::animate_members(crowd, seen, asset.preview, 10 + frame / 60.0);
        timings.finished("animate and fill");
        const viewer::DrawList list = viewer::list_draws({actor, &view, camera, display}, viewport);
        timings.finished("choose levels");
        mapped_buffer.assign(view.members.begin(), view.members.end());
        timings.finished("copy");

        double whole = 0;
        for (std::size_t i = 0; i < timings.stages().size(); ++i) {
            least[i] = std::min(least[i], timings.stages()[i].milliseconds);
            whole += timings.stages()[i].milliseconds;
        }
        least.back() = std::min(least.back(), whole);
        calls = list.all.size();
        triangles = 0;
        for (const viewer::DrawItem& item : list.all)
            triangles += std::size_t{item.section.index_count} / 3 * item.copies.count;
    }
    fmt::print("{} {} {} {}", name, mapped_buffer.size(), calls, triangles);
    for (const double milliseconds : least) fmt::print(" {}", milliseconds);
    fmt::print("\n");
}

}  // namespace

int main(int argc, char** argv) {
    const auto asset = argc == 4 ? viewer::load_asset(argv[1], {}).asset : nullptr;
    if (!asset || !asset->preview.cooked.bones) {
        std::fputs("usage: bench_crowd MODEL.kmesh MEMBERS THREADS, for a model with a bone texture\n", stderr);
        return 2;
    }
    const auto number = [&](int i) { return static_cast<std::uint32_t>(std::strtoul(argv[i], nullptr, 10)); };
    const viewer::Crowd crowd = viewer::make_crowd(asset->preview, number(2));
    viewer::Camera above;
    above.frame(crowd.bounds, viewport.x / viewport.y);
    offline::with_threads(number(3), [&] {
        time_frames("above", *asset, crowd, above);
        time_frames("among", *asset, crowd, {.target = {0, 1, 0}, .distance = 4, .pitch = 5});
    });
}
