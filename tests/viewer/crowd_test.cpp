// Which members of a crowd are drawn, and at which level of detail.
#include <glm/ext/matrix_transform.hpp>
#include <random>

#include "draw/draw_list.hpp"
#include "pictures.hpp"

namespace kiln::test {
namespace {

TEST(AscendingOrder, IsThatOfAStableSort) {
    std::mt19937 random(3);
    std::vector<float> keys(2000);
    std::vector<std::uint32_t> expected;
    for (float& key : keys) {
        key = std::ldexp(static_cast<float>(random() % 100) - 49.5F, static_cast<int>(random() % 20) - 10) / 3;
        expected.push_back(static_cast<std::uint32_t>(expected.size()));
    }
    std::ranges::stable_sort(expected, {}, [&](std::uint32_t i) { return keys[i]; });
    EXPECT_EQ(viewer::ascending_order(keys), expected);
}

TEST(CrowdDraws, LeaveOutWhatIsOutOfViewAndGiveEachMemberItsLevel) {
    const TempFolder folder;
    ASSERT_EQ(run_kiln(folder.path(), {"convert", in_repository("samples/robot/Robot.fbx"), "-o", ".", "--lods", "3",
                                       "--bone-texture"})
                  .status,
              0);
    const std::unique_ptr<viewer::Asset> asset = viewer::load_asset(folder / "Robot.kmesh", {}).asset;
    const viewer::Crowd crowd = viewer::make_crowd(asset->preview, 10'000);
    const viewer::Camera camera{.target = {0, 1, 0}, .distance = 4, .pitch = 5};
    const viewer::CrowdInView view = viewer::crowd_in_view(crowd, asset->preview, 2, camera, 1.5F);
    EXPECT_LT(view.members.size(), 2000);

    std::set<std::pair<float, float>> listed;
    for (const BoneState& member : view.members) listed.emplace(member.padding[0], member.padding[1]);
    EXPECT_EQ(listed.size(), view.members.size());
    const glm::mat4 to_clip = camera.world_to_clip(1.5F, crowd.bounds);
    const viewer::Box body = viewer::apply(crowd.to_world, viewer::to_box(asset->preview.model().bounds()));
    for (const glm::vec3& place : crowd.places) {
        const glm::mat4 matrix = glm::rotate(glm::translate(to_clip, {place.x, 0, place.y}), place.z, {0, 1, 0});
        for (const glm::vec3& corner : body.corners()) {
            const glm::vec4 at = matrix * glm::vec4(corner, 1);
            ASSERT_TRUE(std::max(std::abs(at.x), std::abs(at.y)) > at.w || listed.contains({place.x, place.y}));
        }
    }

    const viewer::Actor actor(*asset);
    const viewer::DisplayOptions display;
    const viewer::FrameInput input(actor, &view, camera, display);
    const double focal_pixels = 400 / std::tan(glm::radians(16.0));
    std::set<std::size_t> levels;
    std::size_t copies = 0;
    for (const viewer::DrawItem& item : viewer::list_draws(input, {1200, 800}).all) {
        const Mesh mesh = actor.model().meshes()[item.instance.mesh];
        std::size_t level = 0;
        while (viewer::sections_at(mesh, level)[0].first_index != item.section.first_index) ++level;
        levels.insert(level);
        copies += item.copies.count;
        const float scale = glm::length(glm::vec3(viewer::to_glm(actor.pose().palette()[item.instance.joint])[0]));
        for (const BoneState& member : std::span(view.members).subspan(item.copies.first, item.copies.count)) {
            ASSERT_EQ(member.fade != 0, item.copies.fading);
            const float distance = glm::distance(camera.eye(), {member.padding[0], 1, member.padding[1]});
            const auto error_over = [&](std::size_t i) { return mesh.lods[i].error * scale * focal_pixels; };
            ASSERT_TRUE(level == 0 || error_over(level - 1) <= distance);
            ASSERT_TRUE(level == mesh.lods.size() || error_over(level) > distance - 3);
        }
    }
    EXPECT_GE(levels.size(), 3);
    EXPECT_EQ(copies, view.members.size() * actor.model().instances().size());
}

}  // namespace
}  // namespace kiln::test
