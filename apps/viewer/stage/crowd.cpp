#include "stage/crowd.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"

namespace kiln::viewer {
namespace {

/// Hashes a member and a stream to a number in [0, 1) with SplitMix64, which is based on Steele, Lea and Flood,
/// "Fast Splittable Pseudorandom Number Generators" (2014).
double random_unit(std::uint64_t member, std::uint64_t stream) {
    std::uint64_t bits = (member << 32 ^ stream) * 0x9E3779B97F4A7C15 + 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

enum RandomStream : std::uint8_t {
    stream_turn_length,
    stream_phase,
    stream_speed,
    stream_x,
    stream_z,
    stream_heading,
    stream_first_clip
};

constexpr float fade_seconds = 0.5F;

/// A member plays each clip for one turn of a few seconds, so its last two turns decide its state.
struct Turn {
    std::uint64_t number;
    float length;
    float elapsed;

    bool is_fading() const { return elapsed < fade_seconds; }
};

Turn turn_of(std::uint32_t member, double seconds) {
    const double length = 3 + 3 * random_unit(member, stream_turn_length);
    const double turns = std::clamp(seconds, 0.0, 1e9) / length + random_unit(member, stream_phase);
    const auto number = static_cast<std::uint32_t>(turns);
    // A fading member's fade is never zero.
    const auto elapsed = static_cast<float>((turns - number) * length);
    return {number, static_cast<float>(length), std::max(elapsed, 1e-6F)};
}

/// Gives what a Player would that had come this way, without replaying the way. `durations` are the clips'.
BoneState state_of(const BoneTexture& bones, std::span<const float> durations, std::uint32_t member, const Turn& turn) {
    const double speed = 0.85 + 0.3 * random_unit(member, stream_speed);
    const auto frames = [&](std::uint64_t number, double played) {
        const auto count = static_cast<double>(durations.size());
        const auto clip = static_cast<std::uint32_t>(random_unit(member, stream_first_clip + number) * count);
        const double duration = durations[clip], time = played * speed;
        return bones.frames(clip, duration > 0 ? static_cast<float>(time - std::floor(time / duration) * duration) : 0);
    };
    const BoneFrames now = frames(turn.number + 1, turn.elapsed);
    if (!turn.is_fading()) return {now, now};
    return {frames(turn.number, double{turn.length} + turn.elapsed), now, turn.elapsed / fade_seconds};
}

}  // namespace

Crowd make_crowd(const offline::Preview& preview, std::uint32_t count) {
    Crowd crowd{.places = std::vector<glm::vec3>(count), .to_world = model_to_world(preview.model())};
    const Box at_rest = apply(crowd.to_world, to_box(preview.model().bounds()));
    crowd.to_world[3] = {-at_rest.centre().x, 0, -at_rest.centre().z, 1};

    Box reach = to_box(preview.model().bounds());
    for (const BakedClip& clip : preview.cooked.bones ? preview.cooked.bones->view.clips() : List<BakedClip>())
        reach.add(to_box(clip.bounds));
    reach = apply(crowd.to_world, reach);
    crowd.centre_height = reach.centre().y;
    for (const glm::vec3& corner : reach.corners())
        crowd.radius = std::max(crowd.radius, glm::distance(corner, {0, crowd.centre_height, 0}));

    const float spacing = 1.25F * std::max({at_rest.size().x, at_rest.size().z, at_rest.size().y / 2});
    const auto columns = static_cast<std::uint32_t>(std::ceil(std::sqrt(count)));
    const std::uint32_t rows = (count + columns - 1) / std::max(columns, 1U);
    for (std::uint32_t i = 0; i < count; ++i) {
        const auto jitter = [i](RandomStream stream) { return static_cast<float>(random_unit(i, stream) - 0.5); };
        const glm::vec2 cell = glm::vec2(i % columns, i / columns) - glm::vec2(columns - 1, rows - 1) / 2.0F;
        const glm::vec2 at = (cell + 0.2F * glm::vec2(jitter(stream_x), jitter(stream_z))) * spacing;
        crowd.places[i] = {at, jitter(stream_heading)};
        crowd.bounds.add(Box{{at.x - spacing / 2, at_rest.lower.y, at.y - spacing / 2},
                             {at.x + spacing / 2, at_rest.upper.y, at.y + spacing / 2}});
    }
    return crowd;
}

SeenMembers members_in_view(const Crowd& crowd, const Camera& camera, float aspect) {
    const Frustum frustum(camera.world_to_clip(aspect, crowd.bounds));
    const glm::vec3 eye = camera.eye();
    std::vector<std::uint32_t> numbers;
    std::vector<float> distances;
    numbers.reserve(crowd.places.size());
    distances.reserve(crowd.places.size());
    for (std::uint32_t i = 0; i < crowd.places.size(); ++i) {
        const glm::vec3 centre(crowd.places[i].x, crowd.centre_height, crowd.places[i].y);
        if (!frustum.touches(centre, crowd.radius)) continue;
        numbers.push_back(i);
        distances.push_back(glm::distance(eye, centre) - crowd.radius);
    }
    SeenMembers seen{ascending_order(distances), std::vector<float>(distances.size())};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        seen.distances[i] = distances[seen.numbers[i]];
        seen.numbers[i] = numbers[seen.numbers[i]];
    }
    return seen;
}

CrowdInView animate_members(const Crowd& crowd, const SeenMembers& seen, const offline::Preview& preview,
                            double seconds) {
    constexpr std::size_t grain = 2048;
    const BoneTexture* bones = preview.cooked.bones ? &preview.cooked.bones->view : nullptr;
    std::vector<float> durations;
    for (const BakedClip& clip : bones ? bones->clips() : List<BakedClip>()) durations.push_back(clip.duration);

    // Counting the fading members first lets each state go straight to its place in the buffer.
    const auto count = static_cast<std::uint32_t>(seen.numbers.size());
    offline::Buffer<Turn> turns(count);
    std::vector<std::uint32_t> fading_before(offline::block_count(count, grain) + 1);
    offline::parallel_blocks(count, grain, [&](std::size_t begin, std::size_t end) {
        std::uint32_t fading = 0;
        for (std::size_t i = begin; i < end; ++i) {
            turns[i] = bones ? turn_of(seen.numbers[i], seconds) : Turn{0, 0, fade_seconds};
            fading += turns[i].is_fading() ? 1U : 0U;
        }
        fading_before[begin / grain + 1] = fading;
    });
    std::partial_sum(fading_before.begin(), fading_before.end(), fading_before.begin());

    const bool blends =
        std::ranges::find(preview.materials, AlphaMode::blend, &MaterialValues::alpha_mode) != preview.materials.end();
    CrowdInView view{&crowd};
    view.steady = {0, count - fading_before.back(), false};
    view.fading = {view.steady.count, fading_before.back(), true};
    view.back_to_front = {count, blends ? count : 0};
    view.members.resize(count + view.back_to_front.count);
    view.distances.resize(view.members.size());
    offline::parallel_blocks(count, grain, [&](std::size_t begin, std::size_t end) {
        std::size_t steady = begin - fading_before[begin / grain];
        std::size_t fading = view.fading.first + fading_before[begin / grain];
        for (std::size_t i = begin; i < end; ++i) {
            const std::uint32_t member = seen.numbers[i];
            BoneState state = bones ? state_of(*bones, durations, member, turns[i]) : BoneState();
            for (int k = 0; k < 3; ++k) state.padding[k] = crowd.places[member][k];
            const auto put = [&](std::size_t at) {
                view.members[at] = state;
                view.distances[at] = seen.distances[i];
            };
            put(turns[i].is_fading() ? fading++ : steady++);
            if (blends) put(view.members.size() - 1 - i);
        }
    });
    return view;
}

CrowdInView crowd_in_view(const Crowd& crowd, const offline::Preview& preview, double seconds, const Camera& camera,
                          float aspect) {
    return animate_members(crowd, members_in_view(crowd, camera, aspect), preview, seconds);
}

}  // namespace kiln::viewer
