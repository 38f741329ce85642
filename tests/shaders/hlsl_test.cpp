// The HLSL include, translated by glslang and SPIRV-Cross and run on OpenGL, against the runtime's CPU skinning.
#define EGL_NO_X11
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "kiln/player.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace kiln {
namespace {

using namespace test;

template <class T>
T need(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return std::move(*result);
}

std::span<const std::byte> bytes_of(const std::string& text) {
    return std::as_bytes(std::span(text));
}

void start_opengl() {
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    ASSERT_TRUE(eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API));
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    ASSERT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

void use_translated_shader(const char* file) {
    const TempFolder folder;
    const auto quoted = [](const std::filesystem::path& path) { return "'" + path.string() + "'"; };
    const std::string command =
        "cd " + quoted(folder.path()) + " && glslangValidator -D -V -S comp -e main -o skin.spv -I" +
        quoted(in_repository("shaders")) + " " + quoted(in_repository("tests/shaders") / file) +
        " && spirv-cross skin.spv --version 450 --combined-samplers-inherit-bindings --output skin.glsl";
    ASSERT_EQ(std::system(command.c_str()), 0);
    const std::string source = read_file(folder / "skin.glsl");
    const char* text = source.c_str();
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &text);
    char log[2048] = "";
    glGetProgramInfoLog(program, sizeof log, nullptr, log);
    glUseProgram(program);
    ASSERT_EQ(glGetError(), GLenum{GL_NO_ERROR}) << log;
}

struct BufferTexture {
    GLuint buffer = 0, texture = 0;
};

template <class T>
BufferTexture bind_buffer(GLuint unit, std::span<const T> values, GLenum format = GL_RGBA32F) {
    BufferTexture made;
    glCreateBuffers(1, &made.buffer);
    glNamedBufferData(made.buffer, static_cast<GLsizeiptr>(values.size_bytes()), values.data(), GL_STATIC_DRAW);
    glCreateTextures(GL_TEXTURE_BUFFER, 1, &made.texture);
    glTextureBuffer(made.texture, format, made.buffer);
    glBindTextureUnit(unit, made.texture);
    return made;
}

/// In layers of a few rows, as a far longer bone texture would have to be.
void bind_bones(const BoneTexture& bones) {
    constexpr GLsizei height = 7;
    const auto width = static_cast<GLsizei>(bones.width());
    const auto layers = static_cast<GLsizei>(bones.height() * bones.layers() / height + 1);
    std::vector<std::byte> texels(bones.texels().begin(), bones.texels().end());
    texels.resize(sizeof(Float4) * static_cast<std::size_t>(width * height * layers));
    std::ranges::copy_backward(bones.texels().last(sizeof(Float4) * bones.width()), texels.end());  // The links.
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &texture);
    glTextureStorage3D(texture, 1, GL_RGBA32F, width, height, layers);
    glTextureSubImage3D(texture, 0, 0, 0, 0, width, height, layers, GL_RGBA, GL_FLOAT, texels.data());
    glBindTextureUnit(3, texture);
}

/// Five values a vertex, as skin.hlsl takes them.
std::vector<Float4> inputs_of(const Model& model, const Instance& instance) {
    const Mesh mesh = model.meshes()[instance.mesh];
    std::vector<Float4> values;
    for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
        for (const Semantic semantic :
             {Semantic::position, Semantic::normal, Semantic::tangent, Semantic::joints, Semantic::weights}) {
            const std::optional<VertexAttribute> attribute = mesh.attribute(semantic);
            values.push_back(attribute ? mesh.read(*attribute, i) : Float4{});
        }
        if (!instance.skinned) values[values.size() - 2].x = static_cast<float>(instance.joint);
        if (instance.dual_quaternion) values[values.size() - 5].w = -1;
    }
    return values;
}

/// Three values a vertex.
std::vector<Float4> run_shader(const std::vector<Float4>& inputs, const BoneState& state) {
    std::vector<Float4> posed(inputs.size() / 5 * 3);
    bind_buffer<Float4>(1, inputs);
    bind_buffer<BoneState>(2, {&state, 1}, GL_RGBA32UI);
    const BufferTexture output = bind_buffer<Float4>(4, posed);
    glBindImageTexture(4, output.texture, 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
    glDispatchCompute(static_cast<GLuint>(posed.size() / 3), 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glGetNamedBufferSubData(output.buffer, 0, static_cast<GLsizeiptr>(posed.size() * sizeof(Float4)), posed.data());
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    return posed;
}

template <class Vector>
bool is_close(const Float4& a, const Vector& b) {
    return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z) < 2e-5F;
}

class Hlsl : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_NO_FATAL_FAILURE(start_opengl());
        ASSERT_NO_FATAL_FAILURE(use_translated_shader("skin.hlsl"));
        const Outcome cooked =
            run_kiln(folder_.path(), {"convert", in_repository("samples/robot/Robot.fbx"),
                                      in_repository("samples/house/House.obj"), "-o", ".", "--bone-texture"});
        ASSERT_EQ(cooked.status, 0) << cooked;
    }

    template <class View>
    View open(const std::string& name) {
        return need(View::open(bytes_of(files_[name] = read_file(folder_ / name))));
    }

    /// Also under a root that mirrors and stretches. Returns how many vertices had tangents.
    static std::size_t expect_as_on_the_cpu(const Model& model, Pose pose, bool dual_quaternion = false) {
        std::size_t tangents = 0;
        for (const Float3 stretch : {Float3{1, 1, 1}, Float3{-0.5F, 1, 0.25F}}) {
            for (std::size_t i = 0; i < model.nodes().size(); ++i) {
                Float3& scale = pose.transforms()[i].scale;
                if (model.nodes()[i].parent < 0)
                    scale = {scale.x * stretch.x, scale.y * stretch.y, scale.z * stretch.z};
            }
            pose.update();
            bind_buffer(0, pose.palette());
            for (Instance instance : model.instances()) {
                instance.dual_quaternion = dual_quaternion && instance.skinned;
                std::vector<PosedVertex> expected(model.meshes()[instance.mesh].vertex_count);
                pose.deform(instance, expected);
                const std::vector<Float4> posed = run_shader(inputs_of(model, instance), {});
                std::size_t wrong = 0;
                for (std::size_t i = 0; i < expected.size(); ++i) {
                    wrong += !is_close(posed[3 * i], expected[i].position) ||
                             !is_close(posed[3 * i + 1], expected[i].normal) ||
                             !is_close(posed[3 * i + 2], expected[i].tangent) ||
                             posed[3 * i + 2].w != expected[i].tangent.w;
                    tangents += expected[i].tangent.w != 0;
                }
                EXPECT_EQ(wrong, 0U) << model.nodes()[instance.node].name << ", x scaled by " << stretch.x;
            }
        }
        return tangents;
    }

private:
    TempFolder folder_;
    std::map<std::string, std::string> files_;
};

TEST_F(Hlsl, SkinsFromAPaletteAsTheCpuDoes) {
    const auto robot = open<Model>("Robot.kmesh");
    Pose pose(robot);
    ASSERT_TRUE(need(Animation::bind(robot, open<Clip>("Robot@Walk.kclip"))).sample(0.31F, pose));
    expect_as_on_the_cpu(robot, pose);
    expect_as_on_the_cpu(robot, pose, true);
    const auto house = open<Model>("House.kmesh");
    EXPECT_GT(expect_as_on_the_cpu(house, Pose(house)), 0U);
}

TEST_F(Hlsl, MixesTheBoneTextureAsTheCpuDoesBetweenFramesAndMidFade) {
    const auto model = open<Model>("Robot.kmesh");
    const auto bones = open<BoneTexture>("Robot.kbones");
    bind_bones(bones);
    for (const float fade : {0.0F, 0.4F}) {
        const BoneState state{bones.frames(1, 0.312F), bones.frames(0, 1.077F), fade};
        ASSERT_TRUE(state.current.ratio > 0.1F && state.next.ratio > 0.1F);
        std::vector<Matrix> palette(model.joints().size());
        bones.mix(state, palette);
        for (const Instance& instance : model.instances()) {
            const std::vector<Float4> inputs = inputs_of(model, instance);
            const std::vector<Float4> posed = run_shader(inputs, state);
            std::size_t wrong = 0;
            for (std::size_t i = 0; i < inputs.size() / 5; ++i) {
                const Float4 &rest = inputs[5 * i], &j = inputs[5 * i + 3];
                const Float4 w = instance.skinned ? inputs[5 * i + 4] : Float4{1, 0, 0, 0};
                Float3 sum;
                for (const auto& [joint, weight] : {std::pair{j.x, w.x}, {j.y, w.y}, {j.z, w.z}, {j.w, w.w}}) {
                    const Float3 p =
                        transform_point(palette[static_cast<std::size_t>(joint)], {rest.x, rest.y, rest.z});
                    sum = {sum.x + p.x * weight, sum.y + p.y * weight, sum.z + p.z * weight};
                }
                wrong += !is_close(posed[3 * i], sum);
            }
            EXPECT_EQ(wrong, 0U) << model.nodes()[instance.node].name << ", fade " << fade;
        }
    }
}

TEST(HlslPacking, UnpacksValuesTangentsAndNormalMaps) {
    ASSERT_NO_FATAL_FAILURE(start_opengl());
    ASSERT_NO_FATAL_FAILURE(use_translated_shader("unpack.hlsl"));
    const Float4 a{0.8F, 0.5F, 0, 0}, up{0, 1, 0, 0}, scale{10, 4, 2, 0}, bias{1, -5, 3, 0};
    const std::vector<Float4> results =
        run_shader({a, up, {0, 0, 1, 0}, scale, bias, a, up, {0, 0, -1, 0}, scale, bias}, {});
    EXPECT_TRUE(is_close(results[0], Float3{9, -3, 3}));
    EXPECT_EQ(results[0].w, -3);
    EXPECT_TRUE(is_close(results[1], up));
    EXPECT_EQ(results[1].w, 1);
    EXPECT_EQ(results[4].w, -1);
    EXPECT_TRUE(is_close(results[2], Float3{0.6F, 0, 0.8F}));
}

TEST(HlslMeshlets, CullAsTheRuntimeDoes) {
    ASSERT_NO_FATAL_FAILURE(start_opengl());
    ASSERT_NO_FATAL_FAILURE(use_translated_shader("meshlets.hlsl"));
    const Meshlet meshlet{.center = {1, 2, 3}, .radius = 0.5F, .cone_axis = {0, 0, 1}, .cone_cutoff = 0.6F};
    const std::vector<Float3> eyes{{1, 2, -5}, {1, 2, 9}, {9, 2, 2}, {1, 2, 2.9F}};
    std::vector<Float4> values;
    for (const Float3& eye : eyes) {
        values.insert(values.end(),
                      {{1, 2, 3, 0.5F}, {0, 0, 1, 0.6F}, {eye.x, eye.y, eye.z, 0}, {0x030201, 6, 0, 0}, {}});
    }
    const std::vector<Float4> results = run_shader(values, {});
    EXPECT_EQ(results[0].x, 1);
    EXPECT_EQ(results[0].y, 3);
    for (std::size_t i = 0; i < eyes.size(); ++i) EXPECT_EQ(results[3 * i].x == 1, meshlet.faces_away(eyes[i])) << i;
}

TEST(HlslMaterial, ShadesAndObeysTheRenderState) {
    ASSERT_NO_FATAL_FAILURE(start_opengl());
    ASSERT_NO_FATAL_FAILURE(use_translated_shader("material.hlsl"));
    const Float4 base{0.5F, 0.5F, 0.5F, 0.5F}, color{1, 1, 0, 0.5F};
    const std::vector<Float4> results = run_shader({base,
                                                    color,
                                                    {0.32F, 0.74F, 0.9F, 1},
                                                    {1, 0, 0, 1},
                                                    {1, 0.1F, 0, 0},  // Masked.
                                                    base,
                                                    color,
                                                    {0.32F, 0.74F, 0, 0},
                                                    {0, 1, 0, -1},
                                                    {1, 0.2F, 0, 0},  // The back, with two channels.
                                                    base,
                                                    color,
                                                    {0.5F, 0.5F, 1, 1},
                                                    {},
                                                    {2, 0.2F, 1, 0}},  // Blended and unlit.
                                                   {});
    // Head on, a GGX highlight is f0 / (4 * roughness^4), which is 0.16.
    EXPECT_TRUE(is_close(results[0], Float3{0.66F, 0.41F, 0.41F}));
    EXPECT_EQ(results[0].w, 1);
    EXPECT_TRUE(is_close(results[1], Float3{-0.36F, 0.48F, 0.8F}));
    EXPECT_EQ(results[1].w, 0);
    EXPECT_TRUE(is_close(results[2], Float3{-5.5F, 2, 0}));
    EXPECT_TRUE(is_close(results[4], Float3{-0.48F, 0.36F, -0.8F}));
    EXPECT_EQ(results[4].w, 1);
    EXPECT_TRUE(is_close(results[6], Float3{0.5F, 0.25F, 0}));
    EXPECT_EQ(results[6].w, 0.125F);
    EXPECT_TRUE(is_close(results[7], Float3{0, 0, 1}));
    EXPECT_EQ(results[7].w, 0);
}

TEST(HlslLights, FollowKhrLightsPunctual) {
    ASSERT_NO_FATAL_FAILURE(start_opengl());
    ASSERT_NO_FATAL_FAILURE(use_translated_shader("light.hlsl"));
    // The light is 4 m above the floor, and 5 m from the point.
    std::vector<Float4> inputs;
    for (const float type : {0.0F, 1.0F, 2.0F})
        inputs.insert(inputs.end(),
                      {{0, 0, 4, 10}, {0, 0, -1, type}, {1, 0.5F, 0, 50}, {0.9F, 0.7F, 0, 0}, {3, 0, 0, 0}});
    const std::vector<Float4> results = run_shader(inputs, {});
    constexpr float point = 50.0F / 25 * (1 - 1.0F / 16), pi = 3.14159265F;
    EXPECT_TRUE(is_close(results[0], Float3{-0.6F, 0, 0.8F}));
    EXPECT_TRUE(is_close(results[1], Float3{point, point / 2, 0}));
    EXPECT_TRUE(is_close(results[2], Float3{point * 0.8F / pi, point * 0.4F / pi, 0}));
    EXPECT_TRUE(is_close(results[4], Float3{point / 4, point / 8, 0}));
    EXPECT_TRUE(is_close(results[6], Float3{0, 0, 1}));
    EXPECT_TRUE(is_close(results[8], Float3{50 / pi, 25 / pi, 0}));
}

TEST(Direct3DExample, ItsShadersCompile) {
    const TempFolder folder;
    for (const char* stage :
         {"-S vert -e vertex_main", "-S vert -e vertex_main -DDUAL_QUATERNION=1", "-S frag -e pixel_main"}) {
        const std::string command = "cd '" + folder.path().string() + "' && glslangValidator -D -V " + stage +
                                    " -DSKIN_SETS=3 -DHAS_UV=1 -DHAS_TANGENT=1 -DHAS_COLOR=1 -I'" +
                                    in_repository("shaders").string() + "' '" +
                                    in_repository("examples/d3d11/crowd.hlsl").string() + "'";
        EXPECT_EQ(std::system(command.c_str()), 0) << stage;
    }
}

TEST(ShaderIncludes, DefineTheSameFunctions) {
    const auto functions = [](const char* file) {
        const std::string text = read_file(in_repository("shaders") / file);
        const std::regex definition(R"(\n\w+ (kiln_\w+)\()");
        return std::multiset<std::string>(std::sregex_token_iterator(text.begin(), text.end(), definition, 1), {});
    };
    EXPECT_THAT(functions("kiln_skinning.hlsli"), testing::Contains("kiln_skin").Times(2));
    EXPECT_EQ(functions("kiln_skinning.hlsli"), functions("kiln_skinning.glsl"));
    EXPECT_EQ(functions("kiln_material.hlsli"), functions("kiln_material.glsl"));
    EXPECT_EQ(functions("kiln_meshlets.hlsli"), functions("kiln_meshlets.glsl"));
}

}  // namespace
}  // namespace kiln
