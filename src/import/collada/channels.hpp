// A <channel> names what its curve drives with a path such as "Arm/rotateZ.ANGLE", "Arm/matrix(3)(0)" or "weights(2)".
#pragma once

#include "collada/hierarchy.hpp"

namespace kiln::offline::collada {

struct ChannelTarget {
    enum class Kind : std::uint8_t { other, step, visibility, weight, value };

    Kind kind = Kind::other;
    std::uint32_t definition = none;  ///< The node, for a step or a visibility.
    std::uint32_t step = 0;
    Element morph = {};            ///< For a weight.
    std::uint32_t first = 0;       ///< The first number of the step, or the first weight, that the curve sets.
    bool is_whole = true;          ///< Otherwise the curve sets that number alone.
    bool has_two_indices = false;  ///< A matrix's number, which `first` takes to be named by column and then row.
    std::string path = {};         ///< For any other value, such as a light's: the target without its index or member.
};

struct AnimationChannel {
    Element element;
    ChannelTarget target;
};

/// The channels of one `<animation>` and of those inside it.
struct ChannelRange {
    std::size_t begin = 0, end = 0;
};

struct AnimationLibrary {
    std::vector<AnimationChannel> channels;  ///< In the file's order.
    std::map<Element, ChannelRange> ranges;
    std::vector<Element> outermost;  ///< The `<animation>` elements that have channels and lie in no other.
};

/// Finds every channel and its target, and marks the nodes that move. Reads no keys.
AnimationLibrary read_channels(Document& document, Hierarchy& hierarchy);

}  // namespace kiln::offline::collada
