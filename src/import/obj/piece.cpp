#include "obj/piece.hpp"

namespace kiln::offline::obj {
namespace {

template <class T>
void pad(Buffer<T>& buffer, std::size_t size, const T& value) {
    while (buffer.size() < size) buffer.push_back(value);
}

template <class T>
Buffer<T> take_from(Buffer<T>& buffer) {
    Buffer<T> exact = Buffer<T>::copy_of(buffer);
    buffer.clear();
    return exact;
}

}  // namespace

void Piece::add_color(std::span<const float> components) {
    glm::vec4 color(no_color);
    pad(colors, positions.size() - 1, color);
    for (std::size_t i = 0; i < components.size(); ++i) color[static_cast<int>(i)] = std::max(components[i], 0.0F);
    colors.push_back(color);
}

void Piece::add_colors(std::span<const glm::vec3> rgb) {
    if (rgb.empty()) return;
    pad(colors, positions.size() - rgb.size(), glm::vec4(no_color));
    colors.resize(positions.size());
    std::transform(rgb.begin(), rgb.end(), colors.end() - rgb.size(), [](const glm::vec3& color) {
        return glm::vec4(std::max(color.r, 0.0F), std::max(color.g, 0.0F), std::max(color.b, 0.0F), no_color);
    });
}

void Piece::add_face_sizes(std::span<const std::uint32_t> sizes) {
    pad(face_sizes, face_count, std::uint32_t{3});
    face_sizes.append(sizes);
    face_count += sizes.size();
}

void Piece::add_face(std::span<const Corner> corners) {
    const std::size_t first = corner_count();
    for (std::size_t pool = 0; pool < pool_count; ++pool) {
        if (std::none_of(corners.begin(), corners.end(), [&](const Corner& c) { return c[pool] != 0; })) continue;
        pad(references[pool], first, Reference{0});
        for (const Corner& corner : corners) references[pool].push_back(corner[pool]);
    }
    if (corners.size() != 3) return add_face_sizes(std::array{static_cast<std::uint32_t>(corners.size())});
    ++face_count;
}

Piece Piece::take() {
    return {.positions = take_from(positions),
            .uvs = take_from(uvs),
            .normals = take_from(normals),
            .colors = take_from(colors),
            .polypaint = take_from(polypaint),
            .references = {take_from(references[0]), take_from(references[1]), take_from(references[2])},
            .face_sizes = take_from(face_sizes),
            .face_count = std::exchange(face_count, 0),
            .state_changes = std::exchange(state_changes, {}),
            .warning_counts = std::exchange(warning_counts, {}),
            .line_count = std::exchange(line_count, 0)};
}

}  // namespace kiln::offline::obj
