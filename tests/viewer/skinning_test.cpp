// Reads back what the viewer's own vertex shader, and so shaders/kiln_skinning.glsl, makes of every vertex.
#include "../animation/characters.hpp"
#include "draw/canvas.hpp"
#include "draw/frame.hpp"
#include "draw/gpu_model.hpp"
#include "draw/programs.hpp"
#include "pictures.hpp"
#include "system/headless.hpp"

namespace kiln::test {
namespace {

struct Captured {
    glm::vec3 position, normal, tangent, bitangent;
};

/// 300 joints need 16-bit indices. Each point has `influences` of them.
Scene snake(std::uint32_t influences) {
    constexpr std::uint32_t joints = 300;
    Scene scene = chain(joints, 0.01F);
    std::vector<std::vector<offline::Influence>> weights(scene.meshes[0].positions.size());
    for (std::uint32_t point = 0; point < weights.size(); ++point) {
        for (std::uint32_t i = 0; i < influences; ++i)
            weights[point].push_back(
                {std::min(point / 3, joints - influences) + i, static_cast<float>(1 + (point + i) % 5)});
    }
    set_weights(scene.meshes[0], weights);
    return scene;
}

class GpuSkinning : public testing::Test {
protected:
    void load(const std::filesystem::path& file, offline::PreviewOptions options = {}) {
        options.clips_beside = true;
        viewer::LoadResult loaded = viewer::load_asset(file, options);
        if (!loaded.asset) throw std::runtime_error(loaded.report.diagnostics.list().back().message);
        gpu.reset();
        asset = std::move(loaded.asset);
        add_bone_texture(asset->preview, warnings);
        gpu = std::make_unique<viewer::GpuModel>(*asset, warnings);
    }

    void load(const Character& character) {
        write_file(folder / "it.kmesh", character.bytes);
        for (std::size_t i = 0; i < character.clip_bytes.size(); ++i)
            write_file(folder / (std::to_string(i) + ".kclip"), character.clip_bytes[i]);
        load(folder / "it.kmesh");
    }

    const Model& model() const { return asset->preview.model(); }
    const BoneTexture& bones() const { return asset->preview.cooked.bones->view; }

    /// One copy's vertices after another's, in the model's own space.
    std::vector<Captured> read_back(const Instance& instance, std::size_t copies) {
        constexpr std::array names{"Vertex.position", "Vertex.normal", "Vertex.tangent", "Vertex.bitangent"};
        viewer::ShaderSources sources =
            viewer::mesh_sources({.skinning = gpu->skinning(instance), .baked = gpu->baked()});
        sources.captured = names;
        viewer::Program program = viewer::make_program(sources);
        const viewer::FrameBlock frame;
        const viewer::GlBuffer uniforms, results;
        viewer::fill_buffer(GL_UNIFORM_BUFFER, uniforms, std::as_bytes(std::span(&frame, 1)), GL_STATIC_DRAW);
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, uniforms);

        std::vector<Captured> vertices(copies * model().meshes()[instance.mesh].vertex_count);
        const std::span bytes = std::as_bytes(std::span(vertices));
        viewer::fill_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, results, bytes, GL_STATIC_READ);
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, results);
        const viewer::ColorTarget target({1, 1});
        glEnable(GL_RASTERIZER_DISCARD);
        glBeginTransformFeedback(GL_POINTS);
        gpu->draw_points(program, instance, {0, static_cast<std::uint32_t>(copies)});
        glEndTransformFeedback();
        glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, std::ssize(bytes), vertices.data());
        viewer::check_gl("read vertices back");
        return vertices;
    }

    void expect_as_the_runtime_deforms(const Pose& pose) {
        gpu->upload_pose(pose, {}, {});
        for (const Instance& instance : model().instances()) {
            const std::vector<Captured> drawn = read_back(instance, 1);
            std::vector<PosedVertex> expected(drawn.size());
            pose.deform(instance, expected);
            for (std::size_t i = 0; i < drawn.size(); ++i) {
                const auto& [position, normal, tangent] = expected[i];
                const glm::vec3 along(tangent.x, tangent.y, tangent.z);
                ASSERT_THAT(drawn[i].position, IsNear(to_glm(position))) << i;
                ASSERT_THAT(drawn[i].normal, IsNear(to_glm(normal))) << i;
                ASSERT_THAT(drawn[i].tangent, IsNear(along)) << i;
                ASSERT_THAT(drawn[i].bitangent, IsNear(tangent.w * glm::cross(to_glm(normal), along))) << i;
            }
        }
    }

    static glm::vec3 skinned(const Mesh& mesh, const Instance& instance, std::uint32_t vertex,
                             std::span<const Matrix> palette) {
        const auto read = [&](Semantic semantic, std::uint32_t set) {
            const std::optional<VertexAttribute> attribute = mesh.attribute(semantic, set);
            const Float4 v = attribute ? mesh.read(*attribute, vertex) : Float4{0, 0, 0, 0};
            return glm::vec4(v.x, v.y, v.z, v.w);
        };
        const glm::vec4 point = read(Semantic::position, 0);
        if (!instance.skinned) return viewer::to_glm(palette[instance.joint]) * point;
        glm::vec4 sum(0);
        for (std::uint32_t set = 0; set < mesh.influence_sets(); ++set) {
            const glm::vec4 joints = read(Semantic::joints, set), weights = read(Semantic::weights, set);
            for (int i = 0; i < 4; ++i)
                sum += weights[i] * viewer::to_glm(palette[static_cast<std::size_t>(joints[i])]) * point;
        }
        return sum;
    }

    /// All the states go into one instanced draw.
    void expect_as_the_runtime_mixes(const std::vector<BoneState>& states) {
        gpu->upload_pose(Pose(model()), states, {});
        ASSERT_TRUE(gpu->baked());
        std::vector<Matrix> palette(model().joints().size());
        for (const Instance& instance : model().instances()) {
            const Mesh mesh = model().meshes()[instance.mesh];
            const std::vector<Captured> drawn = read_back(instance, states.size());
            for (std::size_t copy = 0; copy < states.size(); ++copy) {
                bones().mix(states[copy], palette);
                for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
                    ASSERT_THAT(drawn[copy * mesh.vertex_count + i].position,
                                IsNear(skinned(mesh, instance, i, palette)))
                        << "copy " << copy << ", vertex " << i;
                }
            }
        }
    }

    /// On a frame, between frames, and between frames of both clips in the midst of a fade.
    std::vector<BoneState> three_states() const {
        Player player;
        player.play(bones().clips()[0]);
        std::vector states{player.state(bones())};
        player.advance(0.41F);
        states.push_back(player.state(bones()));
        player.fade_to(bones().clips()[1], 0.5F);
        player.advance(0.21F);
        states.push_back(player.state(bones()));
        EXPECT_NEAR(states[1].current.ratio, 0.3, 1e-3);
        EXPECT_NEAR(states[2].current.ratio, 0.6, 1e-3);
        EXPECT_NEAR(states[2].next.ratio, 0.3, 1e-3);
        EXPECT_NEAR(states[2].fade, 0.42, 1e-3);
        return states;
    }

    Pose mid_fade() const {
        Player player;
        player.play(asset->preview.animations[0]);
        player.advance(0.41F);
        player.fade_to(asset->preview.animations[1], 0.5F);
        player.advance(0.21F);
        Pose pose(model());
        EXPECT_TRUE(player.sample(pose));
        return pose;
    }

    const std::shared_ptr<void> context = viewer::make_headless_context();
    TempFolder folder;
    offline::Warnings warnings;
    std::unique_ptr<viewer::Asset> asset;
    std::unique_ptr<viewer::GpuModel> gpu;
};

TEST_F(GpuSkinning, APaletteMatchesTheRuntimeInEverySpace) {
    for (const Space space : {Space::d3d, Space::d3d_z_up, Space::gltf, Space::opengl}) {
        load(in_repository("samples/robot/Robot.fbx"), {.cook = {.space = space}});
        expect_as_the_runtime_deforms(posed(model(), asset->preview.animations[1], 0.41F));
        Pose pose = mid_fade();
        pose.morph_weights()[0] = 0.7F;
        expect_as_the_runtime_deforms(pose);
    }
}

TEST_F(GpuSkinning, NormalsAndTangentsSurviveUnevenAndMirroringScales) {
    load(in_repository("samples/house/House.obj"));
    ASSERT_TRUE(model().meshes()[0].attribute(Semantic::tangent));
    Pose pose(model());
    for (Transform& transform : pose.transforms()) transform = {{0.5F, 0.5F, -0.5F, 0.5F}, {1, 2, 3}, {-2, 0.5F, 1.5F}};
    pose.update();
    expect_as_the_runtime_deforms(pose);
}

TEST_F(GpuSkinning, ABoneTextureMatchesTheRuntimeBetweenFramesAndMidFade) {
    load(in_repository("samples/robot/Robot.fbx"));
    expect_as_the_runtime_mixes(three_states());
}

TEST_F(GpuSkinning, FourteenInfluencesOfHundredsOfJoints) {
    Character character(snake(14), Space::d3d);
    for (const float rate : {3.0F, -5.0F}) {
        character.add(clip_of(character.cooked, {0, 100, 256, 290, 295}, 1, [rate](std::uint32_t, float time, Trs& t) {
            t.rotation = turn(20 * std::sin(rate * time), {1, 0, 1});
            t.scale.x = 1 + time / 4;
        }));
    }
    load(character);
    ASSERT_EQ(gpu->skinning(model().instances()[0]).sets, 4);
    expect_as_the_runtime_deforms(mid_fade());
    expect_as_the_runtime_mixes(three_states());
}

TEST_F(GpuSkinning, DualQuaternionsMatchTheRuntimeFromAPaletteAndFromABoneTexture) {
    Scene scene = snake(6);
    scene.instances[0].dual_quaternion = true;
    Character character(std::move(scene), Space::d3d);
    character.add(clip_of(character.cooked, {0, 3, 5}, 1, [](std::uint32_t node, float time, Trs& t) {
        t.rotation = turn(300 * time, {1, float(node), 1});
        t.scale.x = node == 0 ? -1 : 1 + time / 4;
    }));
    load(character);
    const Instance instance = model().instances()[0];
    const Pose pose = posed(model(), asset->preview.animations[0], 0.5F);
    expect_as_the_runtime_deforms(pose);

    const BoneState state{bones().frames(0, 0.5F), bones().frames(0, 0.5F)};
    gpu->upload_pose(Pose(model()), {&state, 1}, {});
    ASSERT_TRUE(gpu->baked());
    const std::vector<Captured> drawn = read_back(instance, 1);
    const std::vector<PosedVertex> expected = character.vertices(pose);
    for (std::size_t i = 0; i < drawn.size(); ++i)
        ASSERT_THAT(drawn[i].position, IsNear(to_glm(expected[i].position))) << i;
}

TEST_F(GpuSkinning, RowsAreFoundInEveryLayerOfATallBoneTexture) {
    Character character(chain(2));
    character.add(clip_of(character.cooked, {0, 1}, 600, [](std::uint32_t, float time, Trs& transform) {
        transform.rotation = turn(40 * std::sin(7 * time), {0, 0, 1});
    }));
    load(character);
    ASSERT_EQ(bones().layers(), 2);
    const float seam = (static_cast<float>(bones().height()) - 0.5F) / 30;
    const BoneFrames across = bones().frames(0, seam), last = bones().frames(0, 599.99F);
    ASSERT_EQ(across.next_row, bones().height());
    expect_as_the_runtime_mixes({{across, across}, {last, last}, {across, last, 0.5F}});
}

TEST_F(GpuSkinning, ACrowdsMembersHaveTheirOwnClipsTimesAndFades) {
    load(in_repository("samples/robot/Robot.fbx"));
    std::set<std::uint32_t> clips, rows;
    std::set<float> fades;
    const viewer::Crowd crowd = viewer::make_crowd(asset->preview, 500);
    const viewer::CrowdInView all = viewer::crowd_in_view(crowd, asset->preview, 2, {.distance = 1000}, 1);
    ASSERT_EQ(all.members.size(), 500);
    for (const BoneState& member : all.members) {
        clips.insert(member.current.clip);
        rows.insert(member.current.row);
        fades.insert(member.fade);
    }
    EXPECT_EQ(clips.size(), 2);
    EXPECT_GT(rows.size(), 80);
    EXPECT_GT(fades.size(), 30);
}

}  // namespace
}  // namespace kiln::test
