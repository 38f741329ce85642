#include "stage/display_options.hpp"

namespace kiln::viewer {

std::vector<bool> subtree(const Model& model, std::uint32_t root) {
    std::vector<bool> inside(model.nodes().size());
    for (std::size_t i = root; i < inside.size(); ++i) {
        const std::int32_t parent = model.nodes()[i].parent;
        inside[i] = i == root || (parent >= 0 && inside[static_cast<std::size_t>(parent)]);
    }
    return inside;
}

void DisplayOptions::conceal(const Model& model, std::uint32_t root, bool hide) {
    const std::vector<bool> inside = subtree(model, root);
    for (std::uint32_t i = root; i < inside.size(); ++i) {
        if (inside[i] && hide) concealed.insert(i);
        if (inside[i] && !hide) concealed.erase(i);
    }
}

}  // namespace kiln::viewer
