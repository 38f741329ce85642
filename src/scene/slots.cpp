#include "scene/slots.hpp"

#include "base/parallel.hpp"

namespace kiln::offline {

std::size_t count_slots(const Faces& faces) {
    constexpr std::size_t grain = 4 * default_grain;
    const Buffer<std::uint32_t>& slots = faces.face_slots;
    std::vector<std::uint32_t> highest(slots.size() / grain + 1, 0);
    parallel_blocks(slots.size(), grain, [&](std::size_t begin, std::size_t end) {
        std::uint32_t own = 0;
        for (std::size_t i = begin; i < end; ++i) own = std::max(own, slots[i]);
        highest[begin / grain] = own;
    });
    return std::size_t{*std::ranges::max_element(highest)} + 1;
}

}  // namespace kiln::offline
