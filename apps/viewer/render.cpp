// Draws the image file of `kiln render`.
#include <fmt/core.h>

#include <chrono>

#include "base/output.hpp"
#include "draw/renderer.hpp"
#include "request.hpp"
#include "stage/look_through.hpp"
#include "system/headless.hpp"
#include "ui/gui.hpp"
#include "ui/hud.hpp"

namespace kiln::viewer {
namespace {

/// Returns the columns and rows that make a contact sheet's cells largest, for cells of this aspect ratio.
glm::ivec2 sheet_grid(int count, glm::vec2 size, float aspect) {
    glm::ivec2 best{1, count};
    const auto room = [&](glm::vec2 grid) { return std::min(size.x / grid.x / aspect, size.y / grid.y); };
    for (int columns = 2; columns <= count; ++columns) {
        const int rows = (count + columns - 1) / columns;
        const glm::ivec2 grid((count + rows - 1) / rows, rows);
        if (room(grid) > room(best)) best = grid;
    }
    return best;
}

float ratio(glm::vec2 size) {
    return size.x / size.y;
}

class OffscreenRenderer {
public:
    OffscreenRenderer(const Request& request, const Asset& asset, offline::Warnings& warnings)
        : request_(request),
          preview_(asset.preview),
          actor_(asset),
          display_(apply_request(request, preview_, actor_)),
          size_(request.size.x != 0 ? request.size : default_size()),
          crowd_(make_crowd(preview_, request.crowd)),
          models_(upload_models(asset, warnings)),
          target_(size_) {}

    offline::Pixels render() {
        if (actor_.clip()) gui_.request_glyphs(actor_.clip()->name());
        gui_.begin_without_window(size_);
        request_.sheet != 0 ? draw_sheet() : draw_single();
        gui_.finish(target_.framebuffer());
        return target_.read();
    }

private:
    std::optional<kiln::Camera> own_camera() const {
        return display_.camera ? camera_at(preview_.model(), *display_.camera) : std::nullopt;
    }

    glm::ivec2 default_size() const {
        const float aspect = own_camera().value_or(kiln::Camera()).aspect;
        if (!(aspect > 0)) return {1024, 768};
        return glm::max(glm::round(1024.0F * glm::min(glm::vec2(aspect, 1 / aspect), 1.0F)), 16.0F);
    }

    Camera camera_for(const Box& box, glm::vec2 size) const {
        const std::optional<kiln::Camera> own = own_camera();
        return own ? look_through(actor_, *own, ratio(size), display_) : requested_camera(request_, box, size);
    }

    std::optional<CrowdInView> crowd_at(double time, const Camera& camera) const {
        if (request_.crowd == 0) return std::nullopt;
        return crowd_in_view(crowd_, preview_, time, camera, ratio(size_));
    }

    void draw_single() {
        const Canvas canvas(size_);
        const double time = request_.time.value_or(0);
        const Camera camera =
            camera_for(request_.crowd != 0 ? crowd_.bounds : actor_.shown_bounds(display_, request_.camera), size_);
        const std::optional<CrowdInView> crowd = crowd_at(time, camera);
        renderer_.draw(canvas, models_, {actor_, crowd ? &*crowd : nullptr, camera, display_});
        canvas.copy_to(target_.framebuffer(), {0, 0});
        if (display_.ground) draw_hud({{0, 0}, size_}, camera, preview_.model().space());
        if (request_.timings) time_frames(canvas, camera, time);
    }

    /// Prints mean frame times. Draw one frame first, so that shader compilation is not timed.
    void time_frames(const Canvas& canvas, const Camera& camera, double time) {
        using Clock = std::chrono::steady_clock;
        using Milliseconds = std::chrono::duration<double, std::milli>;
        glFinish();
        const Clock::time_point start = Clock::now();
        Milliseconds animating{0}, total{0};
        DrawCounts counts;
        int frames = 0;
        for (; frames < 200 && total.count() < 2000; ++frames) {
            const Clock::time_point before = Clock::now();
            const std::optional<CrowdInView> crowd = crowd_at(time + frames / 60.0, camera);
            if (request_.crowd == 0) actor_.advance(1.0F / 60);
            animating += Clock::now() - before;
            counts = renderer_.draw(canvas, models_, {actor_, crowd ? &*crowd : nullptr, camera, display_});
            glFinish();
            total = Clock::now() - start;
        }
        fmt::print("renderer: {}\ndraw calls: {}\ntriangles: {}\nanimation ms: {:.3f}\nframe ms: {:.3f}\n",
                   renderer_name(), counts.calls, counts.triangles, animating.count() / frames, total.count() / frames);
    }

    /// Draws a contact sheet. The camera follows the model over the ground, and keeps one height and distance.
    void draw_sheet() {
        const auto time_of = [&](int i) {
            return actor_.clip()->duration() * static_cast<float>(i) / static_cast<float>(request_.sheet - 1);
        };
        std::vector<glm::vec3> positions;
        Box bounds;
        for (int i = 0; i < request_.sheet; ++i) {
            actor_.seek(time_of(i));
            const Box box = actor_.shown_bounds(display_, request_.camera);
            positions.push_back(box.centre() * glm::vec3(1, 0, 1));
            bounds.add(Box{box.lower - positions.back(), box.upper - positions.back()});
        }
        const glm::vec3 view_size = apply(glm::mat4(glm::transpose(request_.camera.axes())), bounds).size();
        const float aspect = own_camera() ? ratio(default_size()) : view_size.y > 0 ? view_size.x / view_size.y : 1;
        const glm::ivec2 grid = sheet_grid(request_.sheet, size_, aspect);
        const glm::ivec2 pitch = (size_ + 2) / grid;
        const Canvas canvas(glm::max(pitch - 2, 1));
        for (int i = 0; i < request_.sheet; ++i) {
            actor_.seek(time_of(i));
            Camera camera = camera_for(bounds, canvas.size());
            if (!camera.lens) camera.target += positions[static_cast<std::size_t>(i)];
            renderer_.draw(canvas, models_, {actor_, nullptr, camera, display_});
            const glm::ivec2 corner = glm::ivec2(i % grid.x, i / grid.x) * pitch;
            canvas.copy_to(target_.framebuffer(), {corner.x, size_.y - corner.y - canvas.size().y});
            draw_caption({corner, canvas.size()},
                         fmt::format("{:.2f} s   {}", time_of(i), i == 0 ? actor_.clip()->name() : ""));
        }
    }

    const Request& request_;
    const offline::Preview& preview_;
    Actor actor_;
    DisplayOptions display_;
    glm::ivec2 size_;
    Crowd crowd_;
    GpuModels models_;
    Renderer renderer_;
    ColorTarget target_;
    Gui gui_{1};
};

}  // namespace

void render_to_file(const Request& request, offline::Report& report) {
    LoadResult loaded = load_asset(request.file, request.load);
    report = std::move(loaded.report);
    if (!loaded.asset) return;
    for (const offline::Dependency& dependency : loaded.dependencies) {
        if (std::error_code error;
            !std::filesystem::equivalent(offline::to_path(dependency.path), request.output, error))
            continue;
        throw offline::Failure({offline::Code::output_clash, "the picture would replace a file that the model uses",
                                "choose another name with -o"});
    }
    if (request.crowd != 0) add_bone_texture(loaded.asset->preview, report.diagnostics);
    const std::shared_ptr<void> context = make_headless_context();
    offline::Outputs outputs;
    outputs.stage(request.output, encode_png(OffscreenRenderer(request, *loaded.asset, report.diagnostics).render()));
    outputs.commit();
}

}  // namespace kiln::viewer
