// Curves, through the edits of a clip, its file and playback.
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <kiln/player.hpp>

#include "process/clip_edits.hpp"
#include "process/clips.hpp"
#include "process/retarget.hpp"
#include "support/models.hpp"
#include "support/use_everything.hpp"
#include "write/write.hpp"

namespace kiln::test::curves {
namespace {

using namespace offline;

/// Two seconds long. Node 1 is the door.
CookedClip door_clip(std::vector<CurveKey> keys) {
    CookedClip clip{{.take = "Take", .duration = 2, .frame_count = 61}};
    if (!keys.empty()) clip.curves.push_back({1, "open", std::move(keys)});
    return clip;
}

class Curves : public testing::Test {
protected:
    Curves() {
        scene.nodes = {{.name = "Room"}, {.name = "Door", .parent = 0, .properties = {{"open", 10.0}}}};
        files_.push_back(write_model(scene));
        model = *Model::open(std::as_bytes(std::span(files_.back())));
        open = model->find_curve("Door", "open").value();
    }

    const Animation& bound(const CookedClip& clip) {
        const Rig rig = bare_rig(scene);
        const Buffer<char>& file = files_.emplace_back(write_clip(clip, compress_clip(clip, rig, 1e-4), rig));
        const Clip view = *Clip::open(std::as_bytes(std::span(file)));
        use_everything(model.value(), view);
        return animations_.emplace_back(*Animation::bind(model.value(), view));
    }

    CookedScene scene;
    std::optional<Model> model;
    CurveId open;

private:
    std::deque<Buffer<char>> files_;
    std::deque<Animation> animations_;
};

TEST_F(Curves, DropOnlyNeedlessKeys) {
    std::vector<CurveKey> keys;
    for (int i = 0; i <= 2000; ++i) {
        const float time = static_cast<float>(i) / 1000;
        keys.push_back({time, time < 1 ? time : 1 + std::sin(6 * (time - 1))});
    }
    const Animation& animation = bound(door_clip(keys));
    const Curve curve = animation.clip().curves()[0];
    EXPECT_EQ(curve.name, "open");
    EXPECT_EQ(curve.node, "Door");
    EXPECT_EQ(curve.keys[1].time, 1);
    EXPECT_LT(curve.keys.size(), 150);
    for (const CurveKey& key : keys) ASSERT_NEAR(animation.curve(open, key.time).value(), key.value, 2.01e-4);
    EXPECT_EQ(animation.curve(model->find_curve("Room", "open").value(), 0), std::nullopt);
    EXPECT_EQ(animation.curve_nodes()[0], 1);
}

TEST_F(Curves, BlendAcrossFadesAndLayers) {
    const Animation &rising = bound(door_clip({{0, 0}, {2, 4}})), &high = bound(door_clip({{0, 100}}));
    const Animation& without = bound(door_clip({}));
    Player player;
    EXPECT_EQ(player.curve(open), 10);
    player.play(rising);
    player.advance(0.5F);
    EXPECT_FLOAT_EQ(player.curve(open), 1);
    player.fade_to(high, 1);
    player.advance(0.5F);
    EXPECT_FLOAT_EQ(player.curve(open), (2.0F + 100) / 2);
    player.play(high);
    player.fade_to(without, 1);
    player.advance(0.5F);
    EXPECT_FLOAT_EQ(player.curve(open), (100.0F + 10) / 2);

    player.play(high);
    Layer layer;
    layer.play(without);
    EXPECT_EQ(player.curve(open, {&layer}), 100);
    layer.play(rising);
    layer.set_weight(0.25F);
    EXPECT_FLOAT_EQ(player.curve(open, {&layer}), 75);

    const BlendSpace space = *BlendSpace::make({{rising, 0}, {high, 1}});
    player.play(space);
    player.set_position(0.25F);
    EXPECT_FLOAT_EQ(player.curve(open), 25);
}

TEST_F(Curves, AreCutWithTheirSteps) {
    const CookedClip whole = door_clip({{0, 0}, {just_before(1), 1}, {1, 5}, {2, 7}});
    const Animation& middle = bound({cut_clip(whole, 0.5, 1.5)});
    EXPECT_NEAR(middle.curve(open, 0).value(), 0.5, 1e-6);
    EXPECT_NEAR(middle.curve(open, just_before(0.5F)).value(), 1, 1e-6);
    EXPECT_EQ(middle.curve(open, 0.5F), 5);
    EXPECT_EQ(middle.curve(open, 1), 6);
    EXPECT_EQ(bound({cut_clip(whole, 0, 1)}).curve(open, 1), 1);
    EXPECT_EQ(bound({cut_clip(whole, 1, 2)}).curve(open, 0), 5);
}

TEST_F(Curves, CloseInALoop) {
    CookedClip clip = door_clip({{0, 1}, {1, 6}, {2, 3}});
    close_loop(clip, Body(scene, nullptr));
    const Animation& loop = bound(clip);
    EXPECT_EQ(loop.curve(open, 1), 5);
    EXPECT_EQ(loop.curve(open, 2), 1);
}

TEST_F(Curves, AddTheirDifferences) {
    CookedClip clip = door_clip({{0, 3}, {2, 7}});
    make_additive(clip, cut_clip(clip, 0, 0), scene);
    Player player;
    player.play(bound(door_clip({{0, 100}})));
    Layer layer;
    layer.play(bound(clip));
    layer.advance(1);
    EXPECT_FLOAT_EQ(player.curve(open, {&layer}), 102);
}

TEST_F(Curves, FollowTheirNodesToAnotherSkeleton) {
    Scene source;
    source.nodes = {{.name = "Extra"}, {.name = "rig:Room"}, {.name = "rig:Door", .parent = 1}};
    source.clips.push_back(door_clip({}));
    source.clips[0].curves = {{0, "open", {{0, 1}}}, {2, "open", {{0, 2}}}};
    Warnings warnings;
    fit_clips(source, rig_of(model.value()), {}, warnings);
    EXPECT_EQ(bound({source.clips[0]}).curve(open, 0), 2);
    ASSERT_EQ(warnings.list().size(), 1);
    EXPECT_EQ(warnings.list()[0].message, "the model lacks these nodes, so their curves are dropped: Extra");
}

}  // namespace
}  // namespace kiln::test::curves
