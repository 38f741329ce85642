#include "draw/light_buffer.hpp"

#include <algorithm>

#include "draw/units.hpp"

namespace kiln::viewer {

LightBuffer::LightBuffer(std::vector<WorldLight> lights) : lights_(std::move(lights)) {
    glBindBufferBase(GL_UNIFORM_BUFFER, lights_binding, buffer_);
    glBufferData(GL_UNIFORM_BUFFER, max_lights * sizeof(WorldLight), nullptr, GL_DYNAMIC_DRAW);
}

int LightBuffer::select(const Box& box) {
    std::vector<std::uint32_t> reaching;
    std::vector<float> faintness;
    for (std::uint32_t i = 0; i < lights_.size(); ++i) {
        const WorldLight& light = lights_[i];
        const float gap = glm::distance(light.position, glm::clamp(light.position, box.lower, box.upper));
        if (!light.directional() && light.range > 0 && gap >= light.range) continue;
        reaching.push_back(i);
        faintness.push_back(light.directional() ? -light.strength() : (gap * gap + 0.01F) / light.strength());
    }
    if (reaching.size() > max_lights) {
        std::vector<std::uint32_t> brightest = ascending_order(faintness);
        brightest.resize(max_lights);
        for (std::uint32_t& index : brightest) index = reaching[index];
        std::ranges::sort(brightest);
        reaching = std::move(brightest);
    }
    if (reaching != selected_) {
        selected_ = std::move(reaching);
        std::vector<WorldLight> block;
        block.reserve(selected_.size());
        for (const std::uint32_t index : selected_) block.push_back(lights_[index]);
        glBindBuffer(GL_UNIFORM_BUFFER, buffer_);
        glBufferSubData(GL_UNIFORM_BUFFER, 0, std::ssize(std::as_bytes(std::span(block))), block.data());
    }
    return static_cast<int>(selected_.size());
}

}  // namespace kiln::viewer
