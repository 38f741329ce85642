// Players and layers, and what they play.
#include <array>
#include <variant>
#include <vector>

#include "bridge.hpp"
#include "kiln/player.hpp"

struct kiln_blend_space {
    kiln::BlendSpace space;
};

struct kiln_bone_texture {
    kiln::BoneTexture texture;
};

struct kiln_mask {
    std::shared_ptr<const void> owner;
    kiln::JointMask mask;
};

struct kiln_player {
    std::variant<kiln::Player, kiln::Layer> either;
};

using namespace kiln;
using namespace kiln::bridge;

namespace {

void start(kiln_player* player, Player::Cue cue, float fade, std::uint32_t repeat) {
    std::visit([&](auto& one) { one.fade_to(cue, fade, repeat == KILN_REPEAT_ONCE ? Repeat::once : Repeat::loop); },
               player->either);
}

template <class Use>
kiln_status with_layer(kiln_player* player, Use use) {
    Layer* layer = std::get_if<Layer>(&player->either);
    if (layer == nullptr) return KILN_ERROR_MISMATCH;
    use(*layer);
    return KILN_OK;
}

/// Returns use(Player, span of Layers).
template <class Use>
kiln_status with_stack(const kiln_player* player, std::span<const kiln_player* const> handles, Use use) {
    std::array<const Layer*, KILN_MAX_LAYERS> layers{};
    if (handles.size() > layers.size()) return KILN_ERROR_NO_ROOM;
    for (std::size_t i = 0; i < handles.size(); ++i) {
        layers[i] = std::get_if<Layer>(&handles[i]->either);
        if (layers[i] == nullptr) return KILN_ERROR_MISMATCH;
    }
    const Player* base = std::get_if<Player>(&player->either);
    if (base == nullptr) return KILN_ERROR_MISMATCH;
    return use(*base, std::span<const Layer* const>(layers.data(), handles.size()));
}

}  // namespace

kiln_blend_space* kiln_blend_space_create(const kiln_blend_point* points, uint32_t count, const char* sync_event,
                                          kiln_error* error) {
    std::vector<BlendSpace::Point> places;
    for (const kiln_blend_point& point : std::span(points, count)) {
        if (point.animation == nullptr) {
            report({.message = "a point of the blend space has no animation"}, error);
            if (error != nullptr) error->code = KILN_ERROR_NOT_FOUND;
            return nullptr;
        }
        places.emplace_back(*animation_of(point.animation), point.x, point.y);
    }
    return make_handle<kiln_blend_space>(BlendSpace::make(places, sync_event == nullptr ? "" : sync_event), error);
}

void kiln_blend_space_destroy(kiln_blend_space* space) {
    delete space;
}

kiln_mask* kiln_mask_create(const kiln_model* model, float weight) {
    return new kiln_mask{model->asset.owner, JointMask(model->asset.model, weight)};
}

void kiln_mask_destroy(kiln_mask* mask) {
    delete mask;
}

kiln_status kiln_mask_set_below(kiln_mask* mask, const char* joint, float weight) {
    return mask->mask.set_below(joint, weight) ? KILN_OK : KILN_ERROR_NOT_FOUND;
}

kiln_player* kiln_player_create() {
    return new kiln_player{Player()};
}

kiln_player* kiln_layer_create(const kiln_mask* mask) {
    return new kiln_player{mask == nullptr ? Layer() : Layer(mask->mask)};
}

void kiln_player_destroy(kiln_player* player) {
    delete player;
}

kiln_status kiln_player_play(kiln_player* player, const kiln_animation* animation, float fade, uint32_t repeat) {
    if (animation == nullptr) return KILN_ERROR_NOT_FOUND;
    start(player, *animation_of(animation), fade, repeat);
    return KILN_OK;
}

void kiln_player_play_blend_space(kiln_player* player, const kiln_blend_space* space, float fade, uint32_t repeat) {
    start(player, space->space, fade, repeat);
}

void kiln_player_set_position(kiln_player* player, float x, float y) {
    std::visit([=](auto& one) { one.set_position(x, y); }, player->either);
}

void kiln_player_set_speed(kiln_player* player, float speed) {
    std::visit([=](auto& one) { one.set_speed(speed); }, player->either);
}

void kiln_player_seek(kiln_player* player, float time) {
    std::visit([=](auto& one) { one.seek(time); }, player->either);
}

void kiln_player_advance(kiln_player* player, float seconds, kiln_transform* root_motion, kiln_on_event on_event,
                         void* user) {
    const auto forward = [=](const PlayedEvent& event) {
        const kiln_played_event played{c_text(event.name), handle_of(event.animation), event.time, event.weight,
                                       event.fading_out};
        on_event(user, &played);
    };
    const Transform motion = std::visit(
        [&](auto& one) { return on_event == nullptr ? one.advance(seconds) : one.advance(seconds, forward); },
        player->either);
    if (root_motion != nullptr) *root_motion = twin<kiln_transform>(motion);
}

void kiln_player_get_state(const kiln_player* player, kiln_player_state* out) {
    const Layer* layer = std::get_if<Layer>(&player->either);
    const bool active = layer != nullptr && layer->active();
    std::visit(
        [=](const auto& one) { *out = {one.time(), one.duration(), one.speed(), one.fade(), one.finished(), active}; },
        player->either);
}

kiln_status kiln_player_sample(const kiln_player* player, const kiln_player* const* layers, uint32_t layer_count,
                               kiln_pose* pose) {
    return with_stack(player, {layers, layer_count}, [pose](const Player& base, std::span<const Layer* const> above) {
        return status_of(base.sample(pose->pose, above));
    });
}

kiln_status kiln_player_curve(const kiln_player* player, const kiln_player* const* layers, uint32_t layer_count,
                              const kiln_curve_id* id, float* value) {
    return with_stack(player, {layers, layer_count}, [=](const Player& base, std::span<const Layer* const> above) {
        *value = base.curve(twin<CurveId>(*id), above);
        return KILN_OK;
    });
}

kiln_status kiln_layer_play_once(kiln_player* layer, const kiln_animation* animation, float fade_in, float fade_out) {
    if (animation == nullptr) return KILN_ERROR_NOT_FOUND;
    return with_layer(layer, [=](Layer& one) { one.play_once(*animation_of(animation), fade_in, fade_out); });
}

kiln_status kiln_layer_stop(kiln_player* layer, float seconds) {
    return with_layer(layer, [=](Layer& one) { one.stop(seconds); });
}

kiln_status kiln_layer_set_weight(kiln_player* layer, float weight) {
    return with_layer(layer, [=](Layer& one) { one.set_weight(weight); });
}

kiln_bone_texture* kiln_bone_texture_open(const kiln_model* model, const void* bytes, size_t size, kiln_error* error) {
    Result<BoneTexture> texture = BoneTexture::open(bytes_of(bytes, size));
    if (texture && !texture->fits(model->asset.model)) {
        texture = Error{ErrorCode::mismatch, "the bone texture was baked for another model"};
    }
    return make_handle<kiln_bone_texture>(texture, error);
}

void kiln_bone_texture_destroy(kiln_bone_texture* bones) {
    delete bones;
}

void kiln_bone_texture_get_info(const kiln_bone_texture* bones, kiln_bone_texture_info* out) {
    const BoneTexture& texture = bones->texture;
    *out = {texture.texels().data(), texture.width(), texture.height(), texture.layers(), count_of(texture.clips())};
}

kiln_status kiln_bone_texture_get_clip(const kiln_bone_texture* bones, uint32_t index, kiln_baked_clip* out) {
    return with_element(bones->texture.clips(), index, [out](const BakedClip& clip) {
        *out = {c_text(clip.name), clip.duration, twin<kiln_bounds>(clip.bounds)};
    });
}

kiln_status kiln_player_play_baked(kiln_player* player, const kiln_bone_texture* bones, uint32_t clip, float fade,
                                   uint32_t repeat) {
    if (!std::holds_alternative<Player>(player->either)) return KILN_ERROR_MISMATCH;
    return with_element(bones->texture.clips(), clip,
                        [=](const BakedClip& found) { start(player, found, fade, repeat); });
}

kiln_status kiln_player_get_bone_state(const kiln_player* player, const kiln_bone_texture* bones,
                                       kiln_bone_state* out) {
    const Player* base = std::get_if<Player>(&player->either);
    if (base == nullptr) return KILN_ERROR_MISMATCH;
    *out = twin<kiln_bone_state>(base->state(bones->texture));
    return KILN_OK;
}
