#pragma once

#include <future>
#include <memory>

#include "build/watcher.hpp"
#include "draw/renderer.hpp"
#include "material/edit_file.hpp"
#include "request.hpp"
#include "ui/gui.hpp"

namespace kiln::viewer {

/// The model that the window shows, with its GPU resources and playback state.
struct LoadedModel {
    LoadedModel(std::unique_ptr<Asset> loaded, offline::Report load_report);

    offline::Preview& preview() { return asset->preview; }
    const Model& model() const { return asset->preview.model(); }
    /// Returns null if the image could not be read.
    ImTextureID thumbnail(std::string_view path);

    std::unique_ptr<Asset> asset;
    offline::Report report;
    GpuModels gpu;
    Actor actor;
    Crowd crowd;                                       ///< As it was last drawn.
    std::vector<std::vector<std::uint32_t>> children;  ///< Indexed by node. The last entry lists the roots.
    std::map<const DecodedImage*, GlTexture> thumbnails;
    std::optional<std::uint32_t> inspected;  ///< The selected node that the inspector last turned to.
    std::size_t material = 0;                ///< The index of the material that is being edited.
};

/// A window's state, and the actions of its controls.
class Session {
public:
    Session(const Request& request, Gui& gui);

    /// Loads a file on another thread. A file that holds only clips is added to the model that is shown.
    void open(const std::filesystem::path& file);
    void reload() { reload_pending_ = true; }
    bool loading() const { return loading_.valid(); }
    /// Handles changed files and finished loads. Returns whether there is anything new to show.
    bool poll();

    bool animating() const;
    void advance(float seconds);
    void choose_clip(std::optional<std::size_t> clip);
    void toggle_play();
    void step(int frames);
    void set_crowd(bool on);
    /// Fits the camera to the selected node, or else to the whole model.
    void frame();
    /// Looks through a node's camera. With no node, goes on from there with the orbit camera.
    void look_through(std::optional<std::uint32_t> node);
    /// Selects the node at a pixel of the viewport, or nothing.
    void pick(glm::ivec2 pixel);
    /// Hides the selected node and those under it, or shows them again.
    void toggle_hidden();
    /// Makes the text's characters ready for the next frame.
    void request_glyphs(std::string_view text) { gui_.request_glyphs(text); }
    /// Records a change to the material that is being edited, for save_edits().
    void edit_material(const std::string& field, const std::string& value);
    void save_edits();

    /// Copies the scene into the window, and first redraws the scene if it has changed.
    void draw(const Area& area);
    std::string title() const;

    std::unique_ptr<LoadedModel> shown;
    std::string error;  ///< The message of the last load or save, if that failed.
    Camera camera;
    DisplayOptions display;
    bool playing = true;
    float fade_seconds = 0.3F;
    bool crowd_on = false;
    int crowd_size = 500;
    double crowd_seconds = 0;
    bool needs_redraw = true;  ///< Set it when the scene changes. draw() itself checks `camera` and `display`.
    bool picked = false;       ///< For one frame after a click in the viewport, so that the outline can show the node.
    DrawCounts counts;
    float frame_milliseconds = 0;

private:
    Box extent(std::optional<std::uint32_t> node);
    const Crowd& crowd();
    void start_loading();
    void finish_load(LoadResult loaded);
    void show(LoadResult loaded);
    void restore_state(LoadedModel& next);
    /// Runs `work`, and shows any failure in the window instead of throwing.
    void catch_errors(const std::function<void()>& work);
    void show_error(const offline::Report& report);

    Request request_;
    Gui& gui_;
    Renderer renderer_;
    std::optional<Canvas> canvas_;
    Camera drawn_camera_;
    DisplayOptions drawn_display_;
    float aspect_ = 1;
    bool first_load_ = true;  ///< The command line's clip, time and selection apply only to the first model.
    bool reload_pending_ = false;
    bool frame_pending_ = false;
    std::optional<Request> before_drop_;  ///< The previous request, kept until a dropped file has loaded.
    offline::MaterialFields unsaved_;
    offline::Watcher watcher_;
    std::vector<offline::Dependency> dependencies_;  ///< The files and searches that the last load depended on.
    std::future<LoadResult> loading_;
};

}  // namespace kiln::viewer
