#pragma once

#include <cstdint>

#include "kiln/animation.hpp"
#include "kiln/bone_texture.hpp"
#include "kiln/pose.hpp"

namespace kiln {

enum class Repeat : std::uint8_t { loop, once };

/// One character's clock: which clip it plays, how far it is, and which it is fading to. It is a plain value, and
/// never allocates. It plays either animations, which must outlive it and stay where they are, or a bone texture's
/// clips.
class Player {
public:
    /// A clip of either kind. Both convert to it unasked.
    class Cue {
    public:
        Cue() = default;
        Cue(const Animation& animation) : animation_(&animation), duration_(animation.clip().duration()), set_(true) {}
        Cue(const Animation&&) = delete;
        Cue(const BakedClip& clip) : baked_(clip.index), duration_(clip.duration), set_(true) {}

    private:
        friend class Player;
        const Animation* animation_ = nullptr;
        std::uint32_t baked_ = 0;
        float duration_ = 0;
        bool set_ = false;
    };

    /// Starts a clip at once.
    void play(Cue clip, Repeat repeat = Repeat::loop);
    /// Starts a clip, and gives way to it over this many seconds. During another fade, the clip that counts for less
    /// is dropped.
    void fade_to(Cue clip, float seconds, Repeat repeat = Repeat::loop);

    /// Moves on by `seconds` times the speed. Returns the root motion of that step, as Clip::root_motion() does,
    /// across loops and fades. Baked clips have none.
    Transform advance(float seconds);

    float speed() const { return speed_; }
    /// A negative one plays backwards. Fades take as long at any speed.
    void set_speed(float speed) { speed_ = speed; }

    /// These three are of the clip that was started last.
    float time() const;
    void seek(float time);
    /// A clip that plays once has reached its end.
    bool finished() const;

    /// The share of the clip that is fading in; 0 when there is none.
    float fade() const;

    /// Samples, blends and updates. Returns false if no animation is playing, or it is another model's.
    bool sample(Pose& pose) const;
    /// What a shader needs to know, for a player of this texture's clips.
    BoneState state(const BoneTexture& texture) const;

private:
    struct Playback {
        Cue clip;
        Repeat repeat = Repeat::loop;
        double time = 0;

        /// Returns how many times it looped on the way.
        double move_to(double target);
        Transform advance(double seconds);
    };

    bool fading() const { return fade_length_ > 0; }

    Playback latest_;
    Playback leaving_;
    double fade_elapsed_ = 0;
    float fade_length_ = 0;
    float speed_ = 1;
};

}  // namespace kiln
