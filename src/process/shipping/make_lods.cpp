#include <optional>

#include "mesh/gather.hpp"
#include "mesh/tipsify.hpp"
#include "mesh/vertices.hpp"
#include "process/shipping.hpp"
#include "shipping/grids.hpp"
#include "shipping/simplifier.hpp"
#include "shipping/surface_distance.hpp"
#include "shipping/trial_pose.hpp"

namespace kiln::offline {
namespace {

// Errors as shares of the mesh's diagonal. A level with over the last would be chosen only for a few pixels.
constexpr float first_error_limit = 1.0F / 64;
constexpr float last_error_limit = 0.25F;

/// Measures the simplifier's levels against the full mesh, in one pose.
class ErrorGauge {
public:
    ErrorGauge(const CookedMesh& mesh, const Simplifier& simplifier, std::span<const glm::vec3> positions)
        : simplifier_(simplifier),
          positions_(positions),
          shape_(positions, mesh.corners, diagonal_of(mesh.bounds())),
          seams_(positions, simplifier.seams(), diagonal_of(mesh.bounds())) {}

    /// `corners` are those of the triangles that the simplifier has left.
    float error_of(std::span<const std::uint32_t> corners, float at_least) {
        const auto sift = [&](std::size_t begin, std::size_t end, double enough, const auto& measure) {
            simplifier_.sift(positions_, begin, end, enough, measure);
        };
        // A border between two colours can move far without leaving the surface.
        return shape_.distance_to(corners, seams_.distance_to(simplifier_.moved_seams(), at_least), sift);
    }

private:
    const Simplifier& simplifier_;
    std::span<const glm::vec3> positions_;
    Surface shape_, seams_;
};

/// The corners of a level that no vertex of the full mesh suits as it is.
struct Misfits {
    Buffer<std::uint32_t> corners;
    Buffer<PlacedLook> looks;
};

/// Gives each corner the vertex with its look, but for the misfits.
Misfits choose_vertices(DetailLevel& level, const Simplifier& simplifier) {
    const std::span<const std::uint32_t> points = simplifier.points();
    const auto look_of = [&](std::size_t corner) { return simplifier.looks()[corner / 3][corner % 3]; };
    const auto find = [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& found) {
        for (std::size_t i = begin; i < end; ++i) {
            const Look look = look_of(i);
            if (look.shading == look.paint && points[look.paint] == points[level.corners[i]]) {
                level.corners[i] = look.paint;
            } else {
                found.push_back(static_cast<std::uint32_t>(i));
            }
        }
    };
    Misfits misfits{find_in_blocks(3 * simplifier.looks().size(), find)};
    for (const std::uint32_t corner : misfits.corners)
        misfits.looks.push_back({points[level.corners[corner]], look_of(corner)});
    return misfits;
}

/// Orders the triangles for the vertex cache, and measures the sections' bounds. Triangles that are near in the full
/// mesh's order are near in space, so runs of them are ordered in parallel.
void order_level(DetailLevel& level, const Buffer<glm::vec3>& positions) {
    constexpr std::uint32_t longest_run = 3 << 14;
    std::vector<std::pair<MeshSection, MeshSection*>> runs;
    for (MeshSection& section : level.sections) {
        for (std::uint32_t done = 0; done < section.corner_count; done += longest_run)
            runs.push_back(
                {{section.first_corner + done, std::min(longest_run, section.corner_count - done)}, &section});
    }
    const auto size_of_run = [&](std::size_t i) { return runs[i].first.corner_count; };
    parallel_batches(runs.size(), size_of_run, [&](std::size_t i) {
        MeshSection& run = runs[i].first;
        const std::span corners(&level.corners[run.first_corner], run.corner_count);
        auto given = Buffer<std::uint32_t>::copy_of(corners);
        Renumbering local(positions.size());
        local.apply(given);
        Tipsifier tipsifier;
        tipsifier.order(given, local.seen().size());
        std::uint32_t* corner = corners.data();
        for (const std::size_t triangle : tipsifier.triangles()) {
            for (std::size_t k = 0; k < 3; ++k) *corner++ = local.seen()[given[3 * triangle + k]];
        }
        for (const std::uint32_t vertex : local.seen()) run.bounds.add(positions[vertex]);
    });
    for (const auto& [run, section] : runs) section->bounds.add(run.bounds);
}

void add_levels(const CookedScene& scene, CookedMesh& mesh, std::size_t count, std::span<const std::uint8_t> shared) {
    const bool deforms = !mesh.weights.empty() || !mesh.targets.empty();
    const Buffer<glm::vec3> bent = deforms ? trial_pose(scene, mesh) : Buffer<glm::vec3>();
    Simplifier simplifier(mesh, deforms ? bent : mesh.positions,
                          [&](std::uint32_t vertex) { return !shared.empty() && shared[vertex] != 0; });
    std::vector<DetailLevel> levels;
    std::vector<Misfits> misfits;
    ErrorGauge at_rest(mesh, simplifier, mesh.positions);
    std::optional<ErrorGauge> in_pose;
    if (deforms) in_pose.emplace(mesh, simplifier, bent);
    std::size_t last_count = mesh.corners.size() / 3;
    // The error of hard-edged art grows in leaps, and a level stops short of half the triangles rather than take one.
    float limit = simplifier.is_hard_edged() ? first_error_limit : last_error_limit;
    for (; levels.size() < count; limit = std::min(2 * limit, last_error_limit)) {
        simplifier.simplify(last_count / 2, limit);
        if (simplifier.triangle_count() == 0) break;
        // A level that saves less than a fifth is not worth its indices.
        if (5 * simplifier.triangle_count() > 4 * last_count) {
            if (limit == last_error_limit) break;
            continue;
        }
        last_count = simplifier.triangle_count();
        DetailLevel level = simplifier.triangles();
        level.error = at_rest.error_of(level.corners, levels.empty() ? 0 : levels.back().error);
        if (in_pose) level.error = in_pose->error_of(level.corners, level.error);
        misfits.push_back(choose_vertices(level, simplifier));
        levels.push_back(std::move(level));
    }

    Buffer<PlacedLook> wanted;
    for (const Misfits& of_level : misfits) wanted.append(of_level.looks);
    const Buffer<std::uint32_t> vertices = vertices_for(mesh, simplifier.points(), wanted);
    for (std::size_t i = 0, next = 0; i < levels.size(); ++i) {
        for (const std::uint32_t corner : misfits[i].corners) levels[i].corners[corner] = vertices[next++];
        order_level(levels[i], mesh.positions);
    }
    mesh.lods = std::move(levels);
}

}  // namespace

void make_lods(CookedScene& scene, std::size_t count) {
    if (count == 0) return;
    const std::vector<Buffer<std::uint8_t>> shared = shared_vertices(scene);
    parallel_tasks(scene.meshes.size(), [&](std::size_t i) {
        if (scene.meshes[i].lods.empty()) add_levels(scene, scene.meshes[i], count, shared[i]);
    });
}

}  // namespace kiln::offline
