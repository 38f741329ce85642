#pragma once

#include <future>
#include <memory>

#include "draw/renderer.hpp"
#include "pipeline/edit_materials.hpp"
#include "pipeline/watcher.hpp"
#include "request.hpp"
#include "ui/gui.hpp"

namespace kiln::viewer {

/// The last model that loaded.
struct Shown {
    Shown(std::unique_ptr<Asset> loaded, offline::Report its_report);

    offline::Preview& preview() { return asset->preview; }
    const Model& model() const { return asset->preview.model(); }
    /// Null for an image that could not be read.
    ImTextureID thumbnail(std::string_view path);

    std::unique_ptr<Asset> asset;
    offline::Report report;
    GpuModel gpu;
    Actor actor;
    std::vector<std::vector<std::uint32_t>> children;  ///< Of each node; last, the roots.
    std::map<const Picture*, GlTexture> thumbnails;
    std::size_t material = 0;  ///< The one being edited.
};

/// All that a window shows, and what its controls do.
class Session {
public:
    Session(const Request& request, Gui& gui);

    /// Loading is done on another thread. A file that holds only clips is added to the model that is shown.
    void open(const std::filesystem::path& file);
    void reload() { reload_wanted_ = true; }
    bool loading() const { return loading_.valid(); }
    /// Takes in changed files and finished loads. Returns whether there is anything new to show.
    bool poll();

    bool animating() const;
    void advance(float seconds);
    void choose_clip(std::optional<std::size_t> clip);
    void toggle_play();
    void step(int frames);
    void set_crowd(bool on);
    /// Takes in the selected node, or else everything.
    void frame();
    /// Notes a change to the material that is being edited, for save_edits().
    void edit_material(const std::string& field, const std::string& value);
    void save_edits();

    /// Into the window, drawing the scene anew only if it has changed.
    void draw(const Area& area);
    std::string title() const;

    std::unique_ptr<Shown> shown;
    std::string error;  ///< Of the last load or save.
    Camera camera;
    Look look;
    bool playing = true;
    float fade_seconds = 0.3F;
    bool crowd_on = false;
    int crowd_size = 500;
    double crowd_seconds = 0;
    bool stale = true;  ///< Set on a change to anything that is drawn, but for the camera and the look.
    DrawCounts counts;
    float frame_milliseconds = 0;

private:
    Box extent(std::optional<std::uint32_t> node) const;
    void start_loading();
    void take(Loaded loaded);
    void show(Loaded loaded);
    void carry_over(Shown& fresh);
    /// Shows a failure in place of throwing it.
    void guarded(const std::function<void()>& work);
    void show_error(const offline::Report& report);

    Request request_;
    Gui& gui_;
    Renderer renderer_;
    std::optional<Canvas> canvas_;
    Camera drawn_camera_;
    Look drawn_look_;
    float aspect_ = 1;
    bool first_load_ = true;  ///< Until a model has been shown, the command line says how.
    bool reload_wanted_ = false;
    bool frame_wanted_ = false;
    std::optional<Request> before_drop_;  ///< Until a dropped file has loaded.
    offline::MaterialFields unsaved_;
    offline::Watcher watcher_;
    std::vector<offline::Fact> facts_;  ///< Of the last load.
    std::future<Loaded> loading_;
};

}  // namespace kiln::viewer
