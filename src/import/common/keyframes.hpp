// Animation as glTF, Collada and Assimp have it: keys for a node's whole translation, rotation or scale, or a function
// of time with the times of its keys.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "import/import.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// A `visibility` channel holds the node's own state, 0 for hidden, and always steps. A hidden node hides its children.
/// A node without such a channel counts as visible itself if its parent is hidden at rest.
enum class TargetPath : std::uint8_t { translation, rotation, scale, weight, visibility };
enum class Interpolation : std::uint8_t { step, linear, cubic };

struct KeyedChannel {
    TargetPath property = TargetPath::translation;
    std::uint32_t target = 0;  ///< A node, or for a weight a morph.
    Interpolation interpolation = Interpolation::linear;
    std::vector<double> times = {};  ///< At least one, in seconds, finite and never falling.
    /// One for each time; if cubic, three: the slope before it, the value and the slope after it. A rotation is xyzw.
    std::vector<glm::vec4> values = {};
};

/// A node's whole transform, or a morph's weight, as a function of time. Set one of the two functions. It is called at
/// any time in any order, and at a step it must return the value that starts there.
struct ComputedChannel {
    std::uint32_t target = 0;        ///< A node, or for a weight a morph.
    std::vector<double> times = {};  ///< Those of all keys that the function reads: at least one, finite, in any order.
    std::vector<double> steps = {};  ///< Those of `times` at which the value may jump.
    std::function<SceneTransform(double time)> transform = {};
    std::function<double(double time)> weight = {};
};

/// Evaluates a channel by step, linear or cubic Hermite interpolation. Linear rotations use slerp (Shoemake,
/// "Animating Rotation with Quaternion Curves", 1985).
glm::dvec4 value_at(const KeyedChannel& channel, double time);

/// A number of a node's light, camera or properties, as a function of time. The members are as in ComputedChannel.
struct ComputedCurve {
    std::uint32_t node = 0;
    std::string name = {};
    std::vector<double> times = {};
    std::vector<double> steps = {};
    std::function<double(double time)> value = {};
};

struct KeyedTake {
    std::string name;
    double start = 0;                            ///< In seconds.
    std::vector<KeyedChannel> channels = {};     ///< Of two channels for one property, the later wins.
    std::vector<ComputedChannel> computed = {};  ///< Each replaces the keyed channels of its target.
    std::optional<double> end = {};              ///< Unless given, the take ends at its last key.
    std::vector<ComputedCurve> curves = {};      ///< Of two with one node and name, the later wins.
};

/// Samples each take that has channels into a clip. Unless `options` has a frame rate, picks one that puts the keys on
/// frames.
std::vector<RawClip> sample_takes(std::span<const KeyedTake> takes, std::span<const SceneNode> nodes,
                                  const ImportOptions& options, std::uint64_t source_size);

}  // namespace kiln::offline
