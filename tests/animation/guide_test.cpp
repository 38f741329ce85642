// Runs the program of docs/characters.md, which the build copies from that page, on a small knight of our own.
#include "characters.hpp"
#include "kiln/vector_math.hpp"
#include "runtime/count_allocations.hpp"
#include "support/files.hpp"
#include "write/write.hpp"

namespace {

/// Runs for three seconds, attacks after one, and is hit after two.
struct Game {
    static constexpr std::size_t frames = 180;

    bool next_frame() {
        if (frame == 0) allocations = kiln::test::allocation_count();
        attack_pressed = frame == 60;
        was_hit = frame == 120;
        if (frame == frames) allocations = kiln::test::allocation_count() - allocations;
        return frame++ < frames;
    }
    void play_sound(std::string_view name, float) { sounds += name[0]; }
    void draw(const kiln::Model&, std::span<const kiln::Matrix> palette) {
        hips[frame - 1] = palette[0].y.w;
        head = world * palette[3];
    }
    void place_sword_trail(const kiln::Matrix& matrix) { hand[frame - 1] = matrix.y.w; }

    float seconds = 1.0F / 60, speed = 2;
    bool attack_pressed = false, was_hit = false;
    kiln::Float3 enemy{4, 1, 11};

    std::size_t frame = 0, allocations = 0;
    std::string sounds;  ///< Short enough not to allocate.
    kiln::Matrix world = kiln::to_matrix({.translation = {0, 0, 6}}), head;
    std::array<float, frames> hips{}, hand{};
};

}  // namespace

#include "guide_program.inc"

namespace kiln::test {
namespace {

void write_knight(const std::filesystem::path& folder) {
    Scene scene = chain(5);
    const char* names[] = {"hips", "spine", "chest", "head", "hand.r"};
    for (std::size_t i = 0; i < 5; ++i) scene.nodes[i].name = names[i];
    scene.nodes[4].parent = 2;
    Character knight(std::move(scene));
    const auto add = [&](const std::string& name, std::uint32_t lifted, float lift,
                         std::vector<offline::ClipEvent> events) {
        offline::CookedClip clip{
            clip_of(knight.cooked, {lifted}, 1, [=](std::uint32_t, float, Trs& t) { t.translation.y += lift; }), name,
            (name == "Run" ? "Run@" : "Knight@") + name + ".kclip"};
        clip.events = std::move(events);
        if (name == "Hit_A") clip.additive.emplace().transforms.resize(knight.cooked.nodes.size());
        knight.add(clip);
        write_file(folder / clip.file, knight.clip_bytes.back());
        if (name != "Run") knight.cooked.clips.push_back(clip);
    };
    add("Idle", 0, 0, {});
    add("Walking_A", 0, 0, {{"left_step", 0.1F}, {"right_step", 0.6F}});
    add("Run", 0, 0, {{"right_step", 0.2F}, {"left_step", 0.7F}});
    add("Chop", 4, 0.3F, {{"hit", 0.55F}});
    add("Hit_A", 0, -0.35F, {});
    write_file(folder / "Knight.kmesh", to_string(offline::write_model(knight.cooked)));
}

TEST(Guide, TheKnightRunsAttacksFlinchesAndLooks) {
    const TempFolder folder;
    write_knight(folder / "out");
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(folder.path());
    Game game;
    play_knight(game);
    std::filesystem::current_path(before);

    EXPECT_EQ(game.allocations, 0);
    EXPECT_THAT(game.sounds, testing::StartsWith("lrlrhlr"));
    EXPECT_NEAR(game.hand[90] - game.hand[30], 0.3, 1e-3);
    EXPECT_NEAR(game.hips[90], 0, 1e-3);
    EXPECT_NEAR(game.hips[150], -0.1, 1e-3);
    EXPECT_GT(dot(transform_direction(game.head, {0, 0, 1}), normalize({4, 0, 5})), 0.9999);
}

}  // namespace
}  // namespace kiln::test
