// What the simplifier knows of where the full mesh's points and seams have gone, which spares measuring most of them.
#include <cfloat>

#include "mesh/gather.hpp"
#include "shipping/simplifier.hpp"

namespace kiln::offline {
namespace {

/// The triangles of a star, prepared for many questions of whether a position is near them.
class StarSurface {
public:
    /// Lengths are multiplied by `scale`, to keep their powers within the range of floats.
    StarSurface(std::span<const glm::vec3> positions, float scale) : positions_(positions), scale_(scale) {}

    void set(std::uint32_t point, const Star& star) {
        centre_ = positions_[point];
        groups_.clear();
        const FourVectors origin = FourVectors::all(centre_);
        for (std::size_t i = 0; i < star.size(); i += 4) {
            const FourVectors a = (ends_of(star, i, &Blade::ahead, positions_) - origin) * Lanes::all(scale_);
            const FourVectors b = (ends_of(star, i, &Blade::behind, positions_) - origin) * Lanes::all(scale_);
            const Lanes aa = a.dot(a), ab = a.dot(b), bb = b.dot(b);
            const Lanes inverse = Lanes::all(1) / (aa * bb - ab * ab).greater(Lanes::all(1e-30F));
            groups_.push_back({a, b, (a * bb - b * ab) * inverse, (b * aa - a * ab) * inverse});
        }
    }

    /// Returns the squared distance, scaled, to some place on the triangles: the nearest, if the position is over one.
    float bound(const glm::vec3& position) const {
        const FourVectors offset = FourVectors::all((position - centre_) * scale_);
        const Lanes zero = Lanes::all(0), one = Lanes::all(1);
        Lanes least = Lanes::all(std::numeric_limits<float>::infinity());
        for (const Group& group : groups_) {
            const Lanes s = zero.greater(offset.dot(group.along_a)).lesser(one);
            const Lanes t = zero.greater(offset.dot(group.along_b)).lesser(one - s);
            const FourVectors rest = offset - group.a * s - group.b * t;
            least = least.lesser(rest.dot(rest));
        }
        return least_lane(least);
    }

private:
    using Lanes = format::Lanes;

    /// Four triangles: their edges from the centre, and the vectors that give an offset's shares of those edges.
    struct Group {
        FourVectors a, b, along_a, along_b;
    };

    std::span<const glm::vec3> positions_;
    float scale_;
    glm::vec3 centre_{0};
    ShortList<Group, max_star_triangles / 4> groups_;
};

}  // namespace

Buffer<std::uint32_t> Simplifier::moved_seams() const {
    if (seams_.empty()) return {};
    Buffer<std::uint32_t> destinations(points_.size());
    parallel_for(points_.size(), [&](std::size_t i) {
        if (kinds_[i] == Kind::gone) return;
        const auto point = destinations[i] = static_cast<std::uint32_t>(i);
        for (std::uint32_t other = followers_[i]; other != point; other = followers_[other])
            destinations[other] = point;
    });
    return gather(destinations, seams_);
}

void Simplifier::sift(std::span<const glm::vec3> positions, std::size_t begin, std::size_t end, double enough,
                      const std::function<double(std::uint32_t)>& measure) const {
    const auto scale = static_cast<float>(std::min(scale_, double{FLT_MAX}));
    const auto scaled = [&](double squared) { return squared * scale * scale; };
    // Part of a star serves too, and the lists hold no removed triangles between levels.
    const auto look_around = [&](std::uint32_t point, Star& star, StarSurface& surface) {
        star.clear();
        std::uint32_t corner = first_corners_[point];
        for (; corner != none && star.size() < max_star_triangles; corner = triangles_[corner / 4].next[corner % 4])
            star.push_back(blade_at(corner));
        surface.set(point, star);
    };
    Star star, next_star;
    StarSurface surface(positions, scale), next_surface(positions, scale);
    // Later moves may have taken the triangle under a vertex to a neighbour, most likely to one of the nearest.
    const auto is_near_neighbour = [&](const glm::vec3& position) {
        ShortList<std::pair<float, std::uint32_t>, max_star_triangles> neighbours;
        for (const Blade& blade : star)
            neighbours.push_back({squared_length((positions[blade.ahead] - position) * scale), blade.ahead});
        for (std::size_t tries = 0; tries < std::min<std::size_t>(4, star.size()); ++tries) {
            auto& [distance, neighbour] =
                *std::ranges::min_element(neighbours, {}, [](const auto& n) { return n.first; });
            look_around(neighbour, next_star, next_surface);
            if (next_surface.bound(position) <= scaled(enough)) return true;
            distance = no_move;
        }
        return false;
    };
    for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) {
        if (kinds_[point] == Kind::gone) continue;
        if (first_corners_[point] == none) enough = measure(point);
        if (followers_[point] == point) continue;
        look_around(point, star, surface);
        for (std::uint32_t vertex = followers_[point]; vertex != point; vertex = followers_[vertex]) {
            if (surface.bound(positions[vertex]) > scaled(enough) && !is_near_neighbour(positions[vertex]))
                enough = measure(vertex);
        }
    }
}

}  // namespace kiln::offline
