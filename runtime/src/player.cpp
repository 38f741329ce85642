// A player's clocks: times, fades and root motion.
#include "kiln/player.hpp"

#include <algorithm>
#include <cmath>

#include "transforms.hpp"

namespace kiln {
namespace {

/// Composes a step with itself `count` times, by repeated squaring.
Transform repeated(Transform step, double count) {
    Transform total;
    for (auto left = static_cast<std::uint32_t>(std::min(count, 1e9)); left != 0; left /= 2) {
        if (left % 2 != 0) total = format::compose_rigid(total, step);
        step = format::compose_rigid(step, step);
    }
    return total;
}

Transform looped_motion(const Clip& clip, double from, double to, double loops) {
    if (loops == 0) return clip.root_motion(static_cast<float>(from), static_cast<float>(to));
    const float leaves = loops > 0 ? clip.duration() : 0;
    const float enters = clip.duration() - leaves;
    const Transform whole = repeated(clip.root_motion(enters, leaves), std::abs(loops) - 1);
    return format::compose_rigid(format::compose_rigid(clip.root_motion(static_cast<float>(from), leaves), whole),
                                 clip.root_motion(enters, static_cast<float>(to)));
}

/// The weighted mean of root motions.
struct MeanMotion {
    Transform mean;
    double total = 0;

    void add(const Transform& motion, double weight) {
        if (!(weight > 0)) return;
        mean = total > 0 ? format::blend(mean, motion, static_cast<float>(weight / (total + weight))) : motion;
        total += weight;
    }
};

}  // namespace

const Animation* Player::Playback::any_animation() const {
    return clip.space_ != nullptr ? clip.space_->points_[0].animation : clip.animation_;
}

void Player::Playback::place(Float2 position) {
    if (clip.space_ == nullptr) return;
    mix = clip.space_->mix(position);
    clip.duration_ = clip.space_->duration(mix);
}

Player::Sweep Player::Playback::move_to(double target) {
    const double from = time, end = period();
    if (std::isnan(target) || (repeat == Repeat::loop && std::abs(target) >= 1e15)) return {from, from};
    const bool wraps = repeat == Repeat::loop && end > 0 && (target < 0 || target >= end);
    const double loops = wraps ? std::floor(target / end) : 0;
    time = std::clamp(target - loops * end, 0.0, std::max(end, 0.0));
    return {from, time, loops};
}

Player::Sweep Player::Playback::advance(double seconds) {
    if (seconds == 0 || !std::isfinite(seconds)) return {time, time};
    const bool forward = seconds > 0, fresh = direction == 0;
    direction = forward ? 1 : -1;
    if (fresh && !forward && repeat == Repeat::loop && time == 0) time = period();
    const double target = time + seconds * rate();
    // A backward step that is too small to change the time must not wrap it from the end to the start.
    const Sweep sweep = !forward && target == time ? Sweep{time, time} : move_to(target);
    if (clip.space_ == nullptr) return sweep;

    // An event's phase changes with the position, so the time alone cannot tell whether the event has been reported.
    std::uint64_t before = 0;
    for (std::size_t event = 0; event < clip.space_->marks_.size(); ++event) {
        const float phase = clip.space_->mark(event, mix).phase;
        if (forward ? phase <= time : phase < time) before |= std::uint64_t{1} << event;
    }
    behind = fresh || sweep.loops != 0 ? before : forward ? behind | before : behind & before;
    return sweep;
}

Transform Player::Playback::root_motion(const Sweep& sweep) const {
    if (clip.space_ == nullptr) {
        const bool moves = clip.animation_ != nullptr && clip.animation_->clip().has_root_motion();
        return moves ? looped_motion(clip.animation_->clip(), sweep.from, sweep.to, sweep.loops) : Transform{};
    }
    MeanMotion motion;
    double still = 0;
    for (std::size_t i = 0; i < mix.points.size(); ++i) {
        const Clip& source = clip.space_->points_[mix.points[i]].animation->clip();
        if (!source.has_root_motion() || !(mix.weights[i] > 0)) {
            still += mix.weights[i];
            continue;
        }
        const double start = clip.space_->starts_[mix.points[i]], from = sweep.from + start, to = sweep.to + start;
        const double left = from > 1 ? 1 : 0, entered = to > 1 ? 1 : 0;
        motion.add(looped_motion(source, (from - left) * source.duration(), (to - entered) * source.duration(),
                                 sweep.loops + entered - left),
                   mix.weights[i]);
    }
    motion.add({}, still);
    return motion.mean;
}

float Player::Playback::envelope() const {
    if (release == 0) return 1;
    const double left = rate() > 0 ? (release > 0 ? period() - time : time) / rate() : 0;
    return static_cast<float>(std::min(left / std::abs(release), 1.0));
}

void Player::play(Cue clip, Repeat repeat) {
    fade_to(clip, 0, repeat);
}

void Player::fade_to(Cue clip, float seconds, Repeat repeat) {
    const Player before = *this;
    Playback& next = playbacks_[0] = {.clip = clip, .repeat = repeat};
    next.place(position_);
    if (speed_ < 0 && repeat == Repeat::once) next.time = next.period();
    count_ = 1;
    leaving_ = 0;
    for (std::size_t i = 0; i < before.count_ && seconds > 0; ++i) {
        const auto share = static_cast<float>(before.weight_at(i, before.fade_elapsed_));
        if (!(share > 0)) continue;
        playbacks_[count_] = before.playbacks_[i];
        playbacks_[count_].share = share;
        if (leaving_ == 0 || share <= playbacks_[leaving_].share) leaving_ = count_;
        ++count_;
    }
    // The new clip has no weight until the lightest has left, so the next call always finds a free place.
    if (count_ <= (clip.baked_ == Cue::not_baked ? max_mixed : max_baked)) leaving_ = 0;
    fade_elapsed_ = 0;
    fade_length_ = fading() ? std::min(seconds, 1e30F) : 0;
    fade_wait_ = leaving_ != 0 ? playbacks_[leaving_].share * fade_length_ : 0;
}

double Player::weight_at(std::size_t playback, double elapsed) const {
    if (!(elapsed < fade_length_)) return playback == 0 ? 1 : 0;
    const double faded = std::max(elapsed - fade_wait_, 0.0) / (double{fade_length_} - fade_wait_);
    if (playback == 0) return faded;
    const double share = playbacks_[playback].share;
    if (leaving_ == 0) return share * (1 - faded);
    const double whole = playbacks_[leaving_].share,
                 left = elapsed < fade_wait_ ? whole * (1 - elapsed / fade_wait_) : 0;
    return playback == leaving_ ? left : share * (1 - left) / (1 - whole) * (1 - faded);
}

/// The mean over the next step, so that the distance covered in a fade does not depend on the frame rate.
double Player::mean_weight(std::size_t playback, double seconds) const {
    const double end = fade_elapsed_ + seconds;
    double from = fade_elapsed_, sum = 0;
    for (const double corner : {double{fade_wait_}, double{fade_length_}, end}) {
        const double to = std::clamp(corner, from, end);
        sum += weight_at(playback, (from + to) / 2) * (to - from);
        from = to;
    }
    return sum / seconds;
}

Transform Player::advance(float seconds) {
    const double step = double{seconds} * speed_, elapsed = std::abs(seconds);
    if (!fading()) return playbacks_[0].root_motion(playbacks_[0].advance(step));
    if (!(elapsed > 0 && std::isfinite(elapsed))) return {};

    MeanMotion motion;
    for (std::size_t i = 0; i < count_; ++i) {
        motion.add(playbacks_[i].root_motion(playbacks_[i].advance(step)), mean_weight(i, elapsed));
    }
    fade_elapsed_ += elapsed;
    if (!(fade_elapsed_ < fade_length_)) count_ = 1;
    return motion.mean;
}

void Player::set_position(float x, float y) {
    position_ = {x, y};
    playbacks_[0].place(position_);
}

float Player::time() const {
    const Playback& current = playbacks_[0];
    return static_cast<float>(current.clip.space_ != nullptr ? current.time * duration() : current.time);
}

void Player::seek(float time) {
    if (std::isnan(time)) return;
    Playback& current = playbacks_[0];
    current.direction = 0;
    // Seeking to the duration stays at the end, where a looping clip would wrap to its start.
    if (time == duration()) {
        current.time = current.period();
    } else {
        current.move_to(time * current.rate());
    }
}

bool Player::finished() const {
    const Playback& current = playbacks_[0];
    return current.repeat == Repeat::once && (duration() == 0 || current.time == (speed_ < 0 ? 0 : current.period()));
}

float Player::fade() const {
    return fading() ? static_cast<float>(weight_at(0, fade_elapsed_)) : 0;
}

BoneState Player::state(const BoneTexture& texture) const {
    const auto frames = [&](std::size_t i) {
        const Playback& playback = playbacks_[i];
        const std::uint32_t clip = playback.clip.baked_;
        return texture.frames(clip == Cue::not_baked ? 0 : clip, static_cast<float>(playback.time));
    };
    if (!fading()) {
        const BoneFrames only = frames(0);
        return {only, only};
    }
    const std::size_t next = fade_elapsed_ < fade_wait_ ? leaving_ : 0;
    return {frames(leaving_ == 1 ? 2 : 1), frames(next), static_cast<float>(weight_at(next, fade_elapsed_))};
}

void Layer::play_once(Cue clip, float fade_in, float fade_out) {
    fade_to(clip, fade_in, Repeat::once);
    playbacks_[0].release = std::copysign(fade_out > 1e-9F ? fade_out : 1e-9F, speed_);
}

bool Layer::active() const {
    return std::any_of(playbacks_.begin(), playbacks_.begin() + count_,
                       [](const Playback& one) { return one.any_animation() != nullptr && one.envelope() > 0; });
}

}  // namespace kiln
