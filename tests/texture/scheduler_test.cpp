#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "base/parallel.hpp"
#include "material/texture_scheduler.hpp"
#include "support/files.hpp"

namespace kiln::offline {
namespace {

TEST(TextureScheduler, MakesEachTextureOnceAndKeepsWithinItsBudget) {
    constexpr std::size_t keys = 12, budget = 2;
    const std::string one_texel = test::tga_image(1);
    TextureScheduler scheduler(budget);
    std::atomic<std::size_t> made = 0, told_new = 0, in_flight = 0, over_budget = 0;
    with_threads(6, [&] {
        parallel_tasks(4 * keys, [&](std::size_t i) {
            const std::uint64_t key = i / 2 % keys;
            const ServedTexture served = scheduler.serve({"", key, {{one_texel}}, {}}, [&] {
                if (++in_flight > budget) ++over_budget;
                parallel_tasks(8, [](std::size_t) { std::this_thread::sleep_for(std::chrono::microseconds(200)); });
                --in_flight;
                ++made;
                return ServedTexture{.hash = key, .is_new = true};
            });
            EXPECT_EQ(served.hash, key);
            if (served.is_new) ++told_new;
        });
    });
    EXPECT_EQ(made, keys);
    EXPECT_EQ(told_new, keys);
    EXPECT_EQ(over_budget, 0);
}

TEST(TextureScheduler, GivesEveryRequestTheFailureAndGoesOn) {
    const std::string one_texel = test::tga_image(1);
    TextureScheduler scheduler(0);
    const auto succeed = [] { return ServedTexture{.hash = 7}; };
    EXPECT_THROW(scheduler.serve({"", 1, {{one_texel}}, {}}, []() -> ServedTexture { throw std::bad_alloc(); }),
                 std::bad_alloc);
    EXPECT_THROW(scheduler.serve({"", 1, {{one_texel}}, {}}, succeed), std::bad_alloc);
    EXPECT_EQ(scheduler.serve({"", 2, {{one_texel}}, {}}, succeed).hash, 7);
}

}  // namespace
}  // namespace kiln::offline
