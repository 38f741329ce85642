#include "ui/session.hpp"

#include <fmt/core.h>

#include "draw/gpu_texture.hpp"
#include "kiln/print.hpp"
#include "ui/hud.hpp"

namespace kiln::viewer {
namespace {

namespace fs = std::filesystem;

void need_names(Gui& gui, const Shown& shown) {
    const offline::Preview& preview = shown.asset->preview;
    for (const Node& node : preview.model().nodes()) gui.need_glyphs(node.name);
    for (const Morph& morph : preview.model().morphs()) gui.need_glyphs(morph.name);
    for (const Animation& animation : preview.animations) gui.need_glyphs(animation.clip().name());
    for (const Mesh& mesh : preview.model().meshes()) gui.need_glyphs(mesh.name);
    for (const offline::PreviewMaterial& material : preview.materials) {
        gui.need_glyphs(material.values.name);
        for (const Texture& texture : material.textures) gui.need_glyphs(texture.path);
    }
    for (const offline::Diagnostic& warning : shown.report.diagnostics.list())
        gui.need_glyphs(describe(warning, offline::to_text(shown.report.source)));
}

}  // namespace

Shown::Shown(std::unique_ptr<Asset> loaded, offline::Report its_report)
    : asset(std::move(loaded)),
      report(std::move(its_report)),
      gpu(*asset, report.diagnostics),
      actor(asset->preview),
      children(model().nodes().size() + 1) {
    for (std::uint32_t node = 0; node < model().nodes().size(); ++node) {
        const std::int32_t parent = model().nodes()[node].parent;
        (parent < 0 ? children.back() : children[static_cast<std::size_t>(parent)]).push_back(node);
    }
}

ImTextureID Shown::thumbnail(std::string_view path) {
    const auto found = asset->pictures.find(path);
    if (found == asset->pictures.end()) return nullptr;
    const Picture* picture = &found->second;
    if (!thumbnails.contains(picture)) thumbnails.emplace(picture, upload_pixels(shrunk(picture->pixels, 256), false));
    return reinterpret_cast<ImTextureID>(std::uintptr_t{thumbnails.at(picture)});  // NOLINT(performance-no-int-to-ptr)
}

Session::Session(const Request& request, Gui& gui)
    : camera(request.camera), look(request.look), playing(!request.time), request_(request), gui_(gui) {
    if (request.crowd != 0) crowd_size = static_cast<int>(request.crowd);
    reload_wanted_ = !request.file.empty();
}

void Session::open(const fs::path& file) {
    if (loading()) take(loading_.get());
    before_drop_ = request_;
    request_.file = file;
    request_.load.clips.clear();
    start_loading();
}

void Session::start_loading() {
    reload_wanted_ = false;
    loading_ = std::async(std::launch::async, load_asset, request_.file, request_.load);
}

bool Session::poll() {
    if (!loading() && watcher_.changed() && !still_hold(facts_)) reload_wanted_ = true;
    if (!unsaved_.fields.empty()) return false;  // A fresh model would take the value from under the mouse.
    if (loading() && loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        take(loading_.get());
        return true;
    }
    if (loading() || !reload_wanted_ || request_.file.empty()) return false;
    start_loading();
    return true;
}

void Session::take(Loaded loaded) {
    std::optional<Request> before = std::exchange(before_drop_, std::nullopt);
    if (loaded.only_clips && before && shown) {
        const std::string clip = offline::to_text(request_.file);
        request_ = *before;
        before->load.clips.insert(before->load.clips.begin(), clip);
        loaded = load_asset(before->file, before->load);
        if (!loaded.asset) return show_error(loaded.report);
        request_ = *before;
        const std::size_t index = loaded.asset->preview.asked[0];
        take(std::move(loaded));
        if (error.empty()) choose_clip(index);
        return;
    }
    cli::print_diagnostics(loaded.report);
    facts_ = std::move(loaded.facts);
    error.clear();
    loaded.asset ? guarded([&] { show(std::move(loaded)); }) : show_error(loaded.report);
    guarded([&] { watcher_.watch(paths_to_watch(request_.file, facts_)); });
}

void Session::show(Loaded loaded) {
    auto fresh = std::make_unique<Shown>(std::move(loaded.asset), std::move(loaded.report));
    need_names(gui_, *fresh);
    if (shown && shown->report.source == fresh->report.source) {
        carry_over(*fresh);
    } else {
        look.node.reset();
        frame_wanted_ = true;
    }
    shown = std::move(fresh);
    stale = true;
    if (first_load_) {
        crowd_seconds = request_.time.value_or(0);
        crowd_on = request_.crowd != 0;
        guarded([&] { look = stage_request(request_, shown->preview(), shown->actor); });
        first_load_ = false;
    }
    if (crowd_on) set_crowd(true);
}

/// By name, as an edit may have moved things.
void Session::carry_over(Shown& fresh) {
    const Actor& old = shown->actor;
    const Model& model = fresh.model();
    fresh.actor.set_speed(old.player().speed());
    fresh.actor.set_repeat(old.repeat());
    const std::vector<Animation>& animations = fresh.preview().animations;
    for (std::size_t i = 0; i < animations.size() && old.clip(); ++i) {
        if (animations[i].clip().name() == old.clip()->name() && (!fresh.actor.clip() || i == old.clip_index()))
            fresh.actor.play(i);
    }
    fresh.actor.seek(old.player().time());
    for (std::size_t was = 0; was < old.model().morphs().size(); ++was) {
        for (std::size_t i = 0; i < model.morphs().size() && old.held_weight(was); ++i) {
            if (model.morphs()[i].name == old.model().morphs()[was].name)
                fresh.actor.hold_weight(i, old.held_weight(was));
        }
    }
    if (look.node) {
        const std::string_view name = old.model().nodes()[*look.node].name;
        if (*look.node >= model.nodes().size() || model.nodes()[*look.node].name != name)
            look.node = model.find_node(name);
    }
    fresh.material = shown->material < model.materials().size() ? shown->material : 0;
}

void Session::guarded(const std::function<void()>& work) {
    const offline::Report report = offline::attempt(request_.file, [&](offline::Report&) { work(); });
    if (!report.failed) return;
    cli::print_diagnostics(report);
    show_error(report);
}

void Session::show_error(const offline::Report& report) {
    error = describe(report.diagnostics.list().back(), offline::to_text(report.source.filename()));
    gui_.need_glyphs(error);
}

bool Session::animating() const {
    if (!shown || !playing) return false;
    return crowd_on ? shown->preview().cooked.bones.has_value() : shown->actor.clip() != nullptr;
}

void Session::advance(float seconds) {
    if (!animating()) return;
    stale = true;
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
    stale = true;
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
    stale = true;
    if (crowd_on) crowd_seconds = std::max(crowd_seconds + frames / 30.0, 0.0);
    if (!crowd_on) shown->actor.step(frames);
}

void Session::set_crowd(bool on) {
    if (!shown) return;
    frame_wanted_ |= on != crowd_on;
    crowd_on = on;
    stale = true;
    if (on) guarded([&] { add_bone_texture(shown->preview(), shown->report.diagnostics); });
}

Box Session::extent(std::optional<std::uint32_t> node) const {
    if (!crowd_on) return shown->actor.measure(look, node);
    return crowd_at(shown->preview(), static_cast<std::uint32_t>(crowd_size), 0).bounds;
}

void Session::frame() {
    if (shown) camera.frame(extent(look.node), aspect_);
}

void Session::edit_material(const std::string& field, const std::string& value) {
    const std::string_view name = shown->preview().materials[shown->material].values.name;
    if (name != unsaved_.name) save_edits();
    unsaved_.name = name;
    unsaved_.fields[field] = value;
    stale = true;
}

void Session::save_edits() {
    if (unsaved_.fields.empty()) return;
    const offline::MaterialFields change = std::exchange(unsaved_, {});
    guarded([&] {
        offline::edit_materials(shown->preview().material_file, {&change, 1});
        reload();
    });
}

void Session::draw(const Area& area) {
    const glm::ivec2 size = glm::max(area.size, 1.0F);
    aspect_ = static_cast<float>(size.x) / static_cast<float>(size.y);
    if (std::exchange(frame_wanted_, false)) {
        request_.camera = camera;
        camera = requested_camera(request_, extent({}), size);
        request_.zoom = 1;
        request_.aim.reset();
    }
    if (!canvas_ || canvas_->size() != size) {
        canvas_.emplace(size);
        stale = true;
    }
    if (std::exchange(stale, false) || camera != drawn_camera_ || look != drawn_look_) {
        drawn_camera_ = camera;
        drawn_look_ = look;
        const auto start = std::chrono::steady_clock::now();
        guarded([&] {
            if (!shown) return renderer_.draw_empty(*canvas_, camera);
            const Crowd crowd =
                crowd_at(shown->preview(), crowd_on ? static_cast<std::uint32_t>(crowd_size) : 0, crowd_seconds);
            counts = renderer_.draw(*canvas_, shown->gpu, {shown->actor, crowd_on ? &crowd : nullptr, camera, look});
        });
        glFinish();  // So that the time is the drawing's, and not the wait for the screen.
        const float taken = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
        frame_milliseconds = glm::mix(frame_milliseconds, taken, animating() && taken < 50 ? 0.1F : 1.0F);
    }
    canvas_->copy_to(0, {area.corner.x, ImGui::GetIO().DisplaySize.y - area.corner.y - area.size.y});
    if (look.ground) draw_hud(area, camera, shown ? shown->model().space() : Space::gltf);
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
