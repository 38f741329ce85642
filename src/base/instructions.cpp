#include "base/instructions.hpp"

#include "platform/system.hpp"

namespace kiln::offline {

bool runs_avx2(Instructions instructions) {
    static const bool is_there = has_avx2();
    return instructions == Instructions::best && is_there;
}

}  // namespace kiln::offline
