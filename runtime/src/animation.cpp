// Sampling.
#include "kiln/animation.hpp"

#include <array>

#include "frames.hpp"

namespace kiln {

/// Decodes nodes in order, as many at a time as the caller has room for.
class Animation::Sampler {
public:
    Sampler(const Animation& animation, const format::FrameReader& frames)
        : animation_(animation),
          frames_(frames),
          channel_(animation.transform_channels_.begin()),
          turning_(animation.turning_nodes_.begin()) {}

    void decode(std::size_t first, std::span<Transform> out) {
        const std::size_t last = first + out.size();
        std::copy_n(animation_.transforms_.data() + first, out.size(), out.data());
        // Copies, since writing bytes might otherwise change any member.
        const format::FrameReader frames = frames_;
        auto channel = channel_;
        for (const auto end = animation_.transform_channels_.end();
             channel != end && channel->target < last * format::transform_floats; ++channel) {
            format::set_float_at(out.data(), channel->target - first * format::transform_floats,
                                 channel->low + channel->step * frames.steps(channel->bit, channel->mask));
        }
        channel_ = channel;
        for (; turning_ != animation_.turning_nodes_.end() && *turning_ < last; ++turning_) {
            Float4& rotation = out[*turning_ - first].rotation;
            rotation = format::unit_rotation(rotation);
        }
    }

private:
    const Animation& animation_;
    format::FrameReader frames_;
    std::vector<Channel>::const_iterator channel_;
    std::vector<std::uint32_t>::const_iterator turning_;
};

bool Animation::sample(float time, Pose& pose, float weight) const {
    if (pose.skeleton_ != skeleton_ || pose.transforms_.size() != transforms_.size() ||
        pose.morph_weights_.size() != weights_.size()) {
        return false;
    }
    const format::FrameReader frames(format::records_in<format::ClipRecord>(clip_.info_)[0], clip_.frames_.data(),
                                     time);
    Sampler sampler(*this, frames);
    if (weight >= 1) {
        sampler.decode(0, pose.transforms_);
    } else {
        std::array<Transform, 32> batch;
        for (std::size_t first = 0; first < transforms_.size(); first += batch.size()) {
            const std::size_t count = std::min(batch.size(), transforms_.size() - first);
            sampler.decode(first, std::span(batch).first(count));
            for (std::size_t i = 0; i < count; ++i) {
                pose.transforms_[first + i] = format::blend(pose.transforms_[first + i], batch[i], weight);
            }
        }
    }

    auto channel = weight_channels_.begin();
    for (std::size_t i = 0; i < weights_.size(); ++i) {
        float value = weights_[i];
        if (channel != weight_channels_.end() && channel->target == i) {
            value += channel->step * frames.steps(channel->bit, channel->mask);
            ++channel;
        }
        pose.morph_weights_[i] = weight >= 1 ? value : format::lerp(pose.morph_weights_[i], value, weight);
    }
    return true;
}

}  // namespace kiln
