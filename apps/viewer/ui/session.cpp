#include "ui/session.hpp"

#include <fmt/core.h>

#include "common/print.hpp"
#include "draw/gpu_texture.hpp"
#include "stage/look_through.hpp"
#include "ui/hud.hpp"

namespace kiln::viewer {
namespace {

namespace fs = std::filesystem;

void request_name_glyphs(Gui& gui, const LoadedModel& shown) {
    const offline::Preview& preview = shown.asset->preview;
    for (const Node& node : preview.model().nodes()) gui.request_glyphs(node.name);
    for (const Morph& morph : preview.model().morphs()) gui.request_glyphs(morph.name);
    for (const Animation& animation : preview.animations) gui.request_glyphs(animation.clip().name());
    for (const Mesh& mesh : preview.model().meshes()) gui.request_glyphs(mesh.name);
    for (const offline::SceneMaterial& material : preview.materials) {
        gui.request_glyphs(material.name);
        for (const offline::SceneTexture& texture : material.textures) gui.request_glyphs(preview.path_of(texture));
    }
    for (const offline::Diagnostic& warning : shown.report.diagnostics.list())
        gui.request_glyphs(describe(warning, offline::to_text(shown.report.source)));
}

}  // namespace

LoadedModel::LoadedModel(std::unique_ptr<Asset> loaded, offline::Report load_report)
    : asset(std::move(loaded)),
      report(std::move(load_report)),
      gpu(upload_models(*asset, report.diagnostics)),
      actor(*asset),
      children(model().nodes().size() + 1) {
    for (std::uint32_t node = 0; node < model().nodes().size(); ++node) {
        const std::int32_t parent = model().nodes()[node].parent;
        (parent < 0 ? children.back() : children[static_cast<std::size_t>(parent)]).push_back(node);
    }
}

ImTextureID LoadedModel::thumbnail(std::string_view path) {
    const auto found = asset->images.find(path);
    if (found == asset->images.end()) return nullptr;
    const DecodedImage* image = &found->second;
    if (!thumbnails.contains(image)) thumbnails.emplace(image, upload_pixels(downscaled(image->pixels, 256), false));
    return reinterpret_cast<ImTextureID>(std::uintptr_t{thumbnails.at(image)});  // NOLINT(performance-no-int-to-ptr)
}

Session::Session(const Request& request, Gui& gui)
    : camera(request.camera), display(request.display), playing(!request.time), request_(request), gui_(gui) {
    if (request.crowd != 0) crowd_size = static_cast<int>(request.crowd);
    reload_pending_ = !request.file.empty();
}

void Session::open(const fs::path& file) {
    if (loading()) finish_load(loading_.get());
    before_drop_ = request_;
    request_.file = file;
    request_.load.clips.clear();
    start_loading();
}

void Session::start_loading() {
    reload_pending_ = false;
    loading_ = std::async(std::launch::async, load_asset, request_.file, request_.load);
}

bool Session::poll() {
    if (!loading() && watcher_.changed() && !are_unchanged(dependencies_)) reload_pending_ = true;
    if (!unsaved_.fields.empty()) return false;  // A reload would reset the control that is being dragged.
    if (loading() && loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        finish_load(loading_.get());
        return true;
    }
    if (loading() || !reload_pending_ || request_.file.empty()) return false;
    start_loading();
    return true;
}

void Session::finish_load(LoadResult loaded) {
    std::optional<Request> before = std::exchange(before_drop_, std::nullopt);
    if (loaded.only_clips && before && shown) {
        const std::string clip = offline::to_text(request_.file);
        Request with_clip = *before;
        with_clip.load.clips.insert(with_clip.load.clips.begin(), clip);
        LoadResult playing_it = load_asset(with_clip.file, with_clip.load);
        if (playing_it.asset) {
            request_ = with_clip;
            const std::size_t index = playing_it.asset->preview.requested_clips[0];
            finish_load(std::move(playing_it));
            if (error.empty()) choose_clip(index);
            return;
        }
        if (!loaded.asset) {  // Otherwise the file is shown for its own markers.
            request_ = *before;
            return show_error(playing_it.report);
        }
    }
    cli::print_diagnostics(loaded.report);
    dependencies_ = std::move(loaded.dependencies);
    error.clear();
    loaded.asset ? catch_errors([&] { show(std::move(loaded)); }) : show_error(loaded.report);
    catch_errors([&] { watcher_.watch(paths_to_watch(request_.file, dependencies_)); });
}

void Session::show(LoadResult loaded) {
    auto next = std::make_unique<LoadedModel>(std::move(loaded.asset), std::move(loaded.report));
    request_name_glyphs(gui_, *next);
    if (shown && shown->report.source == next->report.source) {
        restore_state(*next);
    } else {
        display.node.reset();
        display.concealed.clear();
        look_through({});
        frame_pending_ = true;
    }
    shown = std::move(next);
    needs_redraw = true;
    if (first_load_) {
        crowd_seconds = request_.time.value_or(0);
        crowd_on = request_.crowd != 0;
        catch_errors([&] { display = apply_request(request_, shown->preview(), shown->actor); });
        first_load_ = false;
    }
    if (crowd_on) set_crowd(true);
}

/// Matches the clip, blend shapes and nodes by name, because an edit may have changed their indices.
void Session::restore_state(LoadedModel& next) {
    const Actor& old = shown->actor;
    const Model& model = next.model();
    next.actor.set_speed(old.player().speed());
    next.actor.set_repeat(old.repeat());
    const std::vector<Animation>& animations = next.preview().animations;
    for (std::size_t i = 0; i < animations.size() && old.clip(); ++i) {
        if (animations[i].clip().name() == old.clip()->name() && (!next.actor.clip() || i == old.clip_index()))
            next.actor.play(i);
    }
    next.actor.seek(old.player().time());
    for (std::size_t old_index = 0; old_index < old.model().morphs().size(); ++old_index) {
        for (std::size_t i = 0; i < model.morphs().size() && old.weight_override(old_index); ++i) {
            if (model.morphs()[i].name == old.model().morphs()[old_index].name)
                next.actor.override_weight(i, old.weight_override(old_index));
        }
    }
    std::map<std::string_view, std::uint32_t> by_name;
    for (std::uint32_t i = 0; i < model.nodes().size(); ++i) by_name.emplace(model.nodes()[i].name, i);
    const auto renumbered = [&](std::uint32_t node) -> std::optional<std::uint32_t> {
        const std::string_view name = old.model().nodes()[node].name;
        if (node < model.nodes().size() && model.nodes()[node].name == name) return node;
        const auto found = by_name.find(name);
        return found == by_name.end() ? std::nullopt : std::optional(found->second);
    };
    if (display.node) display.node = renumbered(*display.node);
    if (display.camera) display.camera = renumbered(*display.camera);
    if (!display.camera || !camera_at(model, *display.camera)) look_through({});
    for (const std::uint32_t node : std::exchange(display.concealed, {})) {
        if (const std::optional<std::uint32_t> same = renumbered(node)) display.concealed.insert(*same);
    }
    next.inspected = display.node;
    next.material = shown->material < model.materials().size() ? shown->material : 0;
}

void Session::catch_errors(const std::function<void()>& work) {
    const offline::Report report = offline::attempt(request_.file, [&](offline::Report&) { work(); });
    if (!report.failed) return;
    cli::print_diagnostics(report);
    show_error(report);
}

void Session::show_error(const offline::Report& report) {
    error = describe(report.diagnostics.list().back(), offline::to_text(report.source.filename()));
    gui_.request_glyphs(error);
}

bool Session::animating() const {
    if (!shown || !playing) return false;
    return crowd_on ? shown->preview().cooked.bones.has_value() : shown->actor.clip() != nullptr;
}

void Session::advance(float seconds) {
    if (!animating()) return;
    needs_redraw = true;
    if (crowd_on) {
        crowd_seconds = std::max(crowd_seconds + seconds * shown->actor.player().speed(), 0.0);
        return;
    }
    shown->actor.advance(seconds);
    if (shown->actor.player().finished() && shown->actor.player().fade() == 0) playing = false;
}

void Session::choose_clip(std::optional<std::size_t> clip) {
    if (crowd_on) set_crowd(false);
    if (shown->actor.clip() && shown->actor.player().finished()) playing = true;
    shown->actor.play(clip, playing ? fade_seconds : 0);
    needs_redraw = true;
}

void Session::toggle_play() {
    if (!shown || shown->preview().animations.empty()) return;
    Actor& actor = shown->actor;
    playing = !animating();
    if (playing && !crowd_on && (!actor.clip() || actor.player().finished()))
        actor.play(actor.clip_index().value_or(0));
}

void Session::step(int frames) {
    if (!shown) return;
    playing = false;
    needs_redraw = true;
    if (crowd_on) crowd_seconds = std::max(crowd_seconds + frames / 30.0, 0.0);
    if (!crowd_on) shown->actor.step(frames);
}

void Session::set_crowd(bool on) {
    if (!shown) return;
    if (on) look_through({});
    frame_pending_ |= on != crowd_on;
    crowd_on = on;
    needs_redraw = true;
    if (on) catch_errors([&] { add_bone_texture(shown->preview(), shown->report.diagnostics); });
}

const Crowd& Session::crowd() {
    const auto size = static_cast<std::uint32_t>(crowd_size);
    if (shown->crowd.places.size() != size) shown->crowd = make_crowd(shown->preview(), size);
    return shown->crowd;
}

Box Session::extent(std::optional<std::uint32_t> node) {
    if (crowd_on) return crowd().bounds;
    return node ? shown->actor.posed_bounds(display, node) : shown->actor.shown_bounds(display, camera);
}

void Session::frame() {
    look_through({});
    if (shown) camera.frame(extent(display.node), aspect_);
}

void Session::look_through(std::optional<std::uint32_t> node) {
    if (node && crowd_on) set_crowd(false);
    display.camera = node;
    camera = camera.freed();
}

void Session::pick(glm::ivec2 pixel) {
    if (!shown || !canvas_ || crowd_on) return;
    catch_errors([&] {
        display.node = renderer_.pick(canvas_->size(), pixel, shown->gpu, {shown->actor, nullptr, camera, display});
    });
    picked = true;
}

void Session::toggle_hidden() {
    if (shown && display.node)
        display.conceal(shown->model(), *display.node, !display.concealed.contains(*display.node));
}

void Session::edit_material(const std::string& field, const std::string& value) {
    const std::string_view name = shown->preview().materials[shown->material].name;
    if (name != unsaved_.name) save_edits();
    unsaved_.name = name;
    unsaved_.fields[field] = value;
    needs_redraw = true;
}

void Session::save_edits() {
    if (unsaved_.fields.empty()) return;
    const offline::MaterialFields change = std::exchange(unsaved_, {});
    catch_errors([&] {
        offline::edit_materials(shown->preview().material_file, {&change, 1});
        reload();
    });
}

void Session::draw(const Area& area) {
    const glm::ivec2 size = glm::max(area.size, 1.0F);
    aspect_ = static_cast<float>(size.x) / static_cast<float>(size.y);
    if (std::exchange(frame_pending_, false)) {
        request_.camera = camera;
        camera = requested_camera(request_, extent({}), size);
        request_.zoom = 1;
        request_.aim.reset();
    }
    if (const auto own = display.camera ? camera_at(shown->model(), *display.camera) : std::nullopt)
        camera = viewer::look_through(shown->actor, *own, aspect_, display);
    if (!canvas_ || canvas_->size() != size) {
        canvas_.emplace(size);
        needs_redraw = true;
    }
    if (std::exchange(needs_redraw, false) || camera != drawn_camera_ || display != drawn_display_) {
        drawn_camera_ = camera;
        drawn_display_ = display;
        const auto start = std::chrono::steady_clock::now();
        catch_errors([&] {
            if (!shown) return renderer_.draw_empty(*canvas_, camera);
            std::optional<CrowdInView> members;
            if (crowd_on) members = crowd_in_view(crowd(), shown->preview(), crowd_seconds, camera, aspect_);
            counts =
                renderer_.draw(*canvas_, shown->gpu, {shown->actor, members ? &*members : nullptr, camera, display});
        });
        glFinish();  // Times the drawing itself, without the wait for vsync.
        const float elapsed =
            std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
        frame_milliseconds = glm::mix(frame_milliseconds, elapsed, animating() && elapsed < 50 ? 0.1F : 1.0F);
    }
    canvas_->copy_to(0, {area.corner.x, ImGui::GetIO().DisplaySize.y - area.corner.y - area.size.y});
    if (display.ground) draw_hud(area, camera, shown ? shown->model().space() : Space::gltf);
}

std::string Session::title() const {
    std::string text;
    if (shown) {
        text = offline::printable(offline::to_text(shown->report.source.filename())) + " - ";
        const Clip* clip = shown->actor.clip();
        if (crowd_on) {
            text += fmt::format("crowd of {} - ", crowd_size);
        } else if (clip) {
            text += fmt::format("{}{} - ", clip->name(),
                                playing ? "" : fmt::format(" at {:.3f} s", shown->actor.player().time()));
        }
    }
    return text + (error.empty() ? "kiln" : "error - kiln");
}

}  // namespace kiln::viewer
