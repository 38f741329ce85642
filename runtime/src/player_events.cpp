// Finding the events that a step of a player reaches.
#include <algorithm>
#include <cmath>

#include "kiln/player.hpp"

namespace kiln {

void Player::report_events(float seconds, EventSink sink) const {
    const double step = double{seconds} * speed_;
    if (step == 0 || !std::isfinite(step)) return;
    for (std::size_t i = count_; i-- > 0;) report_events(i, seconds, sink);
}

void Player::report_events(std::size_t playback, float seconds, EventSink sink) const {
    const Playback& before = playbacks_[playback];
    const BlendSpace* space = before.clip.space_;
    const Animation* single = before.clip.animation_;
    const std::size_t count = space != nullptr    ? space->marks_.size()
                              : single != nullptr ? single->clip().events().size()
                                                  : 0;
    if (count == 0) return;
    Playback after = before;
    const Sweep sweep = after.advance(double{seconds} * speed_);
    const bool forward = after.direction > 0, fresh = before.direction == 0;
    const bool turned = before.direction == -after.direction;

    std::array<std::pair<float, std::size_t>, BlendSpace::max_events> order;
    if (space != nullptr) {
        for (std::size_t i = 0; i < count; ++i) order[i] = {space->mark(i, before.mix).phase, i};
        std::sort(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(count));
    }

    const double life = playback == 0 ? HUGE_VAL : playback == leaving_ ? fade_wait_ : fade_length_;
    const auto last = static_cast<std::uint32_t>(std::min(std::abs(sweep.loops), 65536.0));
    for (std::uint32_t cycle = 0; cycle <= last; ++cycle) {
        for (std::size_t k = 0; k < count; ++k) {
            const std::size_t i = forward ? k : count - 1 - k;
            const BlendSpace::Mark mark = space != nullptr ? space->mark(order[i].second, before.mix)
                                                           : BlendSpace::Mark{single->clip().events()[i].time, 1,
                                                                              single, static_cast<std::uint32_t>(i)};
            const double ahead =
                (forward ? mark.phase - sweep.from : sweep.from - mark.phase) + cycle * before.period();
            bool pending = cycle > 0 || ahead > 0 || (ahead == 0 && fresh);
            if (space != nullptr && cycle == 0 && !fresh)
                pending = ((before.behind >> order[i].second & 1) != 0) != forward;
            const bool reached = cycle < last || (forward ? mark.phase <= sweep.to : mark.phase >= sweep.to);
            // The step before, in the other direction, has reported an event that it stopped on.
            if (!pending || !reached || (turned && ahead == 0) || mark.animation == nullptr) continue;

            const double moment = fade_elapsed_ + (ahead > 0 ? ahead / std::abs(before.rate() * speed_) : 0);
            if (moment > life) return;
            const Event event = mark.animation->clip().events()[mark.event];
            after.time = mark.phase;
            const float weight = mark.weight * after.envelope() * static_cast<float>(weight_at(playback, moment));
            sink.call(sink.function, {event.name, mark.animation, event.time, weight, playback != 0});
        }
    }
}

}  // namespace kiln
