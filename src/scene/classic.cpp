#include "scene/classic.hpp"

#include <glm/matrix.hpp>

namespace kiln::offline {

Pivot pivot_of(std::string_view name) {
    constexpr std::string_view mark = "_$AssimpFbx$_";
    const std::size_t at = name.rfind(mark);
    return at == std::string_view::npos ? Pivot{name, {}} : Pivot{name.substr(0, at), name.substr(at + mark.size())};
}

glm::dmat4 invertible(const glm::dmat4& matrix) {
    constexpr double flattest = 1e-5;
    constexpr double smallest = 1e-8;
    const glm::dmat3 axes(matrix);
    const glm::dvec3 lengths(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
    const double longest = std::max({lengths.x, lengths.y, lengths.z});
    const auto is_flat = [&](double length) { return length <= flattest * longest || length <= smallest; };
    if (!is_flat(std::min({lengths.x, lengths.y, lengths.z})) &&
        std::abs(glm::determinant(axes)) > flattest * lengths.x * lengths.y * lengths.z) {
        return matrix;
    }
    Transform whole = decompose(matrix);
    for (int i = 0; i < 3; ++i) {
        if (is_flat(lengths[i])) whole.scale[i] = longest > smallest ? static_cast<float>(longest) : 1;
    }
    return to_precise_matrix(whole);
}

}  // namespace kiln::offline
