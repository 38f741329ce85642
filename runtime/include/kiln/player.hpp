#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "kiln/animation.hpp"
#include "kiln/blend_space.hpp"
#include "kiln/bone_texture.hpp"
#include "kiln/joints.hpp"
#include "kiln/pose.hpp"

namespace kiln {

enum class Repeat : std::uint8_t { loop, once };

/// An event that playback has reached.
struct PlayedEvent {
    std::string_view name;
    const Animation* animation;  ///< In a blend space, the heaviest clip that has the event.
    float time;                  ///< The event's time in that clip.
    float weight;                ///< The share of the fades, at that moment, and of the blend space that has the event.
    bool fading_out;             ///< Another clip has been started since.
};

class Layer;

/// One character's playback state: the current clip, its time, and any cross-fades. A player is a plain value and never
/// allocates. It plays either a bone texture's clips, or Animations and BlendSpaces, which must not move or die while
/// they play.
class Player {
public:
    /// Refers to an Animation, a BlendSpace or a BakedClip, and converts implicitly from each.
    class Cue {
    public:
        Cue() = default;
        Cue(const Animation& animation) : animation_(&animation), duration_(animation.clip().duration()) {}
        Cue(const Animation&&) = delete;
        Cue(const BlendSpace& space) : space_(&space) {}
        Cue(const BlendSpace&&) = delete;
        Cue(const BakedClip& clip) : baked_(clip.index), duration_(clip.duration) {}

    private:
        friend class Player;
        static constexpr std::uint32_t not_baked = UINT32_MAX;

        const Animation* animation_ = nullptr;
        const BlendSpace* space_ = nullptr;
        std::uint32_t baked_ = not_baked;
        float duration_ = 0;
    };

    /// Starts a clip at once.
    void play(Cue clip, Repeat repeat = Repeat::loop);
    /// Starts a clip and cross-fades to it over `seconds`, from whatever mixture is playing. At most four clips or
    /// blend spaces are mixed, or two baked clips: to make room, the lightest takes the first part of the fade to
    /// leave.
    void fade_to(Cue clip, float seconds, Repeat repeat = Repeat::loop);

    /// Advances the time by `seconds` times the speed. Returns the root motion of that step, as Clip::root_motion()
    /// does, across loops, fades and blend spaces. Baked clips have none.
    Transform advance(float seconds);
    /// Also calls `on_event` with a PlayedEvent each time that the step reaches an event, in either direction and in
    /// up to 65,536 loops. The first step after starting or seeking includes the events at its start. Each clip's
    /// events come in order, those of older clips first. The step is over by then, so `on_event` may use the player.
    template <class OnEvent>
    Transform advance(float seconds, OnEvent on_event) {
        const Player before = *this;
        const Transform motion = advance(seconds);
        before.report_events(seconds, {&on_event, [](void* function, const PlayedEvent& event) {
                                           (*static_cast<OnEvent*>(function))(event);
                                       }});
        return motion;
    }

    float speed() const { return speed_; }
    /// A negative speed plays backwards. The speed does not change how long a fade takes.
    void set_speed(float speed) { speed_ = speed; }

    Float2 position() const { return position_; }
    /// Sets the position in the current blend space, and in those started later. One that is fading out keeps its own.
    void set_position(float x, float y = 0);

    /// time(), duration(), seek() and finished() refer to the clip that was started last. In a blend space, the time
    /// and the duration both change with the position.
    float time() const;
    float duration() const { return playbacks_[0].clip.duration_; }
    /// Skips the events and the root motion on the way.
    void seek(float time);
    /// Returns whether a clip that plays once has reached its end.
    bool finished() const;

    /// Returns the weight of the clip that is fading in, or 0 when no fade is running.
    float fade() const;

    /// Samples what is playing into `pose`, applies the layers in order, and calls Pose::update(). A player's own
    /// additive clips are added to the rest pose. Fails, and leaves the pose unchanged, if the pose belongs to another
    /// model than a current animation or a mask. With no animation playing, the status is false too, but may be
    /// discarded.
    Status sample(Pose& pose, std::span<const Layer* const> layers = {}) const;
    Status sample(Pose& pose, std::initializer_list<const Layer*> layers) const {
        return sample(pose, std::span(layers.begin(), layers.size()));
    }
    /// As sample(), without Pose::update(), for a game that changes the transforms further.
    Status apply(Pose& pose, std::span<const Layer* const> layers = {}) const;
    Status apply(Pose& pose, std::initializer_list<const Layer*> layers) const {
        return apply(pose, std::span(layers.begin(), layers.size()));
    }
    /// Returns a curve's value, mixed over fades, blend spaces and layers as a morph's weight is. A clip that lacks the
    /// curve counts with the rest value, but a layer's clip that lacks it leaves the value alone. Baked clips have
    /// none.
    float curve(const CurveId& id, std::span<const Layer* const> layers = {}) const;
    float curve(const CurveId& id, std::initializer_list<const Layer*> layers) const {
        return curve(id, std::span(layers.begin(), layers.size()));
    }
    /// Returns the rows and weights that a shader needs, for a player of this texture's clips. The rows always lie in
    /// the texture, as those of BoneTexture::frames() do.
    BoneState state(const BoneTexture& texture) const;

private:
    friend class Layer;

    /// The way that a playback's time went in one step.
    struct Sweep {
        double from = 0, to = 0;
        double loops = 0;  ///< Negative when playing backwards.
    };

    struct Playback {
        Cue clip;
        double time = 0;           ///< In seconds, or in cycles for a blend space.
        std::uint64_t behind = 0;  ///< A bit for each of a blend space's events that the time has passed in this cycle.
        BlendSpace::Mix mix = {};
        float share = 0;    ///< The weight when the fade began.
        float release = 0;  ///< The seconds over which to fade out before the end; if negative, before the start.
        Repeat repeat = Repeat::loop;
        std::int8_t direction = 0;  ///< The sign of the last step, or 0 after starting or seeking.

        double period() const { return clip.space_ != nullptr ? 1 : clip.duration_; }
        /// Returns the units of `time` in a second.
        double rate() const { return clip.space_ == nullptr ? 1 : clip.duration_ > 0 ? 1.0 / clip.duration_ : 0; }
        const Animation* any_animation() const;
        void place(Float2 position);
        Sweep move_to(double target);
        Sweep advance(double seconds);
        Transform root_motion(const Sweep& sweep) const;
        float envelope() const;
    };

    struct EventSink {
        void* function;
        void (*call)(void* function, const PlayedEvent& event);
    };
    class Mixture;

    static constexpr std::size_t max_mixed = 4, max_baked = 2;

    bool fading() const { return count_ > 1; }
    /// Returns a playback's weight at a time after the start of the fade.
    double weight_at(std::size_t playback, double elapsed) const;
    double mean_weight(std::size_t playback, double seconds) const;
    /// Reports the events that advance(seconds) would reach.
    void report_events(float seconds, EventSink sink) const;
    void report_events(std::size_t playback, float seconds, EventSink sink) const;
    bool fits(const Pose& pose) const;

    double fade_elapsed_ = 0;
    float fade_length_ = 0;
    float fade_wait_ = 0;  ///< The time that playback `leaving_` takes to make room.
    float speed_ = 1;
    Float2 position_;
    std::uint8_t count_ = 0, leaving_ = 0;
    std::array<Playback, max_mixed + 1> playbacks_;  ///< The newest first.
};

/// A player whose clips go on top of a pose: an ordinary clip replaces the pose, and an additive clip adds to it. A
/// layer fades in from nothing and out to nothing. Like a player, it is a plain value and never allocates.
class Layer : private Player {
public:
    /// Makes a layer for all joints.
    Layer() { count_ = 1; }
    /// Makes a layer for the joints of a mask, which must outlive it.
    explicit Layer(const JointMask& mask) : mask_(mask.weights()) { count_ = 1; }
    explicit Layer(const JointMask&&) = delete;

    using Player::advance, Player::fade_to, Player::play, Player::seek, Player::set_position, Player::set_speed;
    using Player::duration, Player::fade, Player::finished, Player::position, Player::speed, Player::time;

    /// Fades a clip in, plays it once, and fades it out over its last `fade_out` seconds. By contrast, fade_to() with
    /// Repeat::once holds the clip's last pose.
    void play_once(Cue clip, float fade_in, float fade_out);
    /// Fades out whatever is playing.
    void stop(float seconds) { fade_to({}, seconds); }
    /// Returns whether a clip is playing or holding its last pose, or has yet to fade out.
    bool active() const;

    float weight() const { return weight_; }
    /// Scales the layer's effect on the pose, from 0 to 1.
    void set_weight(float weight) { weight_ = weight; }

    /// Applies the layer to a pose that the game has sampled itself. Call Pose::update() afterwards. Fails as
    /// Player::sample() does.
    Status apply(Pose& pose) const;

private:
    friend class Player;
    bool fits(const Pose& pose) const;

    std::span<const float> mask_;
    float weight_ = 1;
};

}  // namespace kiln
